/* Of the hundreds of conditions that could join a rule, few would help. The scout draws some rows
 * of the rule's class and as many of the others, and picks the condition whose memberships differ
 * most between the two. That costs about as much as one evaluation, and the draw makes it propose
 * another good condition each time. */
#include "scout.h"

#include <string.h>

/* On each side. Sums of that many degrees fit 16 bits. */
enum { FEWEST_DRAWS = 4, MOST_DRAWS = 32 };
enum { BYTE_LANES = 4 * FOS_LANES };

static void list_clauses(scout *self, const encoding *code, uint32_t feature)
{
    size_t terms = genome_tuning(code, code->blank, feature)->ruler.terms;
    for (int relation = FOS_IS; relation <= FOS_AT_MOST; relation++) {
        term_range range = terms_for(&code->scales[feature], terms, (fos_relation)relation);
        for (size_t term = range.first; term < range.first + range.count; term++)
            self->clauses[self->count++] = (clause){feature, (uint16_t)term, (uint16_t)relation};
    }
}

static void measure_degrees(scout *self, fos_evaluator *evaluator, encoding *code, size_t index)
{
    const clause *of = &self->clauses[index];
    const fos_set_layout *layout = &self->view->logic->layout;
    size_t length = self->view->length;
    genome_decode_partition(code, code->blank, of->feature);
    fos_condition condition = fos_condition_of(self->view->logic, code->partitions, of->feature,
                                               of->term, (fos_relation)of->relation);
    const float *planes = fos_evaluator_membership(evaluator, &condition);
    for (size_t i = 0; i < length; i++)
        self->degrees[i * self->stride + index] =
            (uint8_t)(UINT8_MAX *
                      fos_mean_of_planes(planes, i, length, layout->planes, layout->plane_weight));
}

scout scout_new(fos_evaluator *evaluator, encoding *code, fos_arena *arena)
{
    size_t features = code->view->table->columns, most = 0;
    for (size_t f = 0; f < features; f++)
        most += 3 * code->scales[f].most_terms;
    scout made = {.view = code->view, .clauses = FOS_TAKE(arena, clause, most)};
    if (arena->failed)
        return made;
    for (uint32_t f = 0; f < features; f++)
        if (code->scales[f].most_terms > 1)
            list_clauses(&made, code, f);
    /* If no feature varies, a constant's only term makes rules that hold everywhere. */
    for (uint32_t f = 0; f < features && made.count == 0; f++)
        list_clauses(&made, code, f);

    made.stride = (made.count + BYTE_LANES - 1) / BYTE_LANES * BYTE_LANES;
    made.degrees = fos_arena_take(arena, made.view->length, made.stride);
    made.merits = FOS_TAKE(arena, int16_t, made.stride);
    for (size_t i = 0; i < made.count && !arena->failed; i++)
        measure_degrees(&made, evaluator, code, i);
    return made;
}

const clause *scout_any(const scout *self, fos_random *random, const coded_rule *rule)
{
    const clause *drawn = &self->clauses[fos_random_below(random, self->count)];
    return rule_uses(rule, drawn->feature) ? NULL : drawn;
}

FOS_INLINE void add_row(int16_t *restrict merits, const uint8_t *restrict degrees, size_t stride,
                        int16_t sign)
{
    for (size_t i = 0; i < stride / BYTE_LANES * BYTE_LANES; i++)
        merits[i] = (int16_t)(merits[i] + sign * degrees[i]);
}

FOS_INLINE float sum(const float *values, size_t from, size_t to)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = from; i < to; i += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += values[i + l];
    return fos_lanes_sum(lanes);
}

/* Systematic sampling: a row is drawn each time the running interest passes another `step`. */
typedef struct comb {
    float step, ahead;
    size_t left;
    int16_t sign;
} comb;

FOS_INLINE void draw_rows(scout *self, comb *by, const float *interest, size_t from, size_t to)
{
    float ahead = by->ahead;
    for (size_t block = from; block < to && by->left > 0; block += FOS_LANES) {
        const float *at = interest + block;
        float whole = 0; /* most blocks hold no draw */
        for (size_t l = 0; l < FOS_LANES; l += 4)
            whole += (at[l] + at[l + 2]) + (at[l + 1] + at[l + 3]);
        if (whole <= ahead) {
            ahead -= whole;
            continue;
        }
        for (size_t i = block; i < block + FOS_LANES; i++)
            for (ahead -= interest[i]; ahead < 0 && by->left > 0; ahead += by->step, by->left--)
                add_row(self->merits, self->degrees + i * self->stride, self->stride, by->sign);
    }
    by->ahead = ahead;
}

static comb comb_new(fos_random *random, float total, size_t draws, int16_t sign)
{
    float step = total / (float)draws;
    return (comb){step, step * (float)fos_random_unit(random), draws, sign};
}

FOS_VECTORISED static void score_clauses(scout *self, fos_random *random, size_t class_index,
                                         const float *interest)
{
    size_t start = self->view->start[class_index], length = self->view->length;
    size_t end = start + fos_whole_lanes(self->view->count[class_index]);
    size_t draws = FEWEST_DRAWS + fos_random_below(random, MOST_DRAWS - FEWEST_DRAWS + 1);
    comb own = comb_new(random, sum(interest, start, end), draws, 1);
    comb others = comb_new(random, sum(interest, 0, start) + sum(interest, end, length), draws, -1);
    memset(self->merits, 0, self->stride * sizeof *self->merits);
    draw_rows(self, &others, interest, 0, start);
    draw_rows(self, &own, interest, start, end);
    draw_rows(self, &others, interest, end, length);
}

const clause *scout_best(scout *self, fos_random *random, const coded_rule *rule,
                         const float *interest)
{
    score_clauses(self, random, rule->consequent, interest);
    const clause *best = NULL;
    int most = INT16_MIN;
    for (size_t i = 0; i < self->count; i++) {
        if (self->merits[i] > most && !rule_uses(rule, self->clauses[i].feature)) {
            most = self->merits[i];
            best = &self->clauses[i];
        }
    }
    return best;
}
