/* A random rule of several conditions fires on few rows, and a short search cannot mend many of
 * them. So each first rule describes a training row: it takes the row's class and, for a few
 * features, the term that the row fits best. Features win their places in tournaments on
 *
 *     merit(term, class) = mean membership in the class - mean membership in the other rows.
 *
 * This takes one pass over each term, and scores no rule base. */
#include "founders.h"

#include <math.h>
#include <string.h>

/* The slots that a first rule switches on. It has fewer conditions if a feature wins twice. */
enum { SHORTEST = 2, LONGEST = 4 };

static float *merits(const survey *rows, size_t index, size_t term)
{
    return rows->merit + (index * rows->most_terms + term) * rows->code->class_count;
}

/* `best` holds each row's highest membership in the variable's earlier terms. */
static void survey_term(survey *made, size_t index, size_t term, const float *planes, float *best)
{
    const encoding *code = made->code;
    const fos_view *view = code->view;
    const fos_set_layout *layout = &view->logic->layout;
    double sums[FOS_MAX_CLASSES] = {0}, total = 0;
    for (size_t k = 0; k < code->class_count; k++) {
        size_t start = view->start[code->classes[k]];
        for (size_t i = start; i < start + view->count[code->classes[k]]; i++) {
            float membership =
                fos_mean_of_planes(planes, i, view->length, layout->planes, layout->plane_weight);
            sums[k] += membership;
            if (term == 0 || membership > best[i]) {
                best[i] = membership;
                made->term[index * view->length + i] = (uint8_t)term;
            }
        }
        total += sums[k];
    }
    for (size_t k = 0; k < code->class_count; k++) {
        double own = (double)view->count[code->classes[k]],
               others = (double)view->table->rows - own;
        merits(made, index, term)[k] = (float)(sums[k] / own - (total - sums[k]) / fmax(others, 1));
    }
}

int survey_rows(survey *made, encoding *code, fos_evaluator *evaluator, fos_arena *arena,
                fos_error *error)
{
    const fos_view *view = code->view;
    *made = (survey){.code = code,
                     .untuned = FOS_TAKE(arena, float, code->length),
                     .term = fos_arena_take(arena, code->variable_count, view->length)};
    for (size_t f = 0; f < view->table->columns; f++)
        if (code->partitions[f].terms > made->most_terms)
            made->most_terms = code->partitions[f].terms;
    made->merit =
        FOS_TAKE(arena, float, code->variable_count * made->most_terms * code->class_count);
    float *best = FOS_TAKE(arena, float, view->length);
    if (arena->failed)
        return fos_fail_memory(error);

    encode_partitions(code, made->untuned);
    for (size_t v = 0; v < code->variable_count; v++) {
        size_t feature = code->variables[v].feature;
        decode_partition(code, &code->variables[v], made->untuned);
        for (size_t t = 0; t < code->partitions[feature].terms; t++) {
            fos_condition is = fos_condition_of(view->logic, code->partitions, feature, t, FOS_IS);
            survey_term(made, v, t, fos_evaluator_membership(evaluator, &is), best);
        }
    }
    return 0;
}

static struct slot hold_tournament(const survey *rows, fos_random *random, size_t row,
                                   size_t class_index)
{
    const encoding *code = rows->code;
    struct slot winner = {0};
    float record = -INFINITY;
    /* Slower than the features grow, so that a wide table still gets varied founders. */
    size_t draws = (size_t)ceil(2 * sqrt((double)code->variable_count));
    for (size_t i = 0; i < draws; i++) {
        size_t index = fos_random_below(random, code->variable_count);
        size_t term = rows->term[index * code->view->length + row];
        float merit = merits(rows, index, term)[class_index];
        if (merit > record) {
            record = merit;
            winner = (struct slot){index, term};
        }
    }
    return winner;
}

/* Classes take turns, so a place in the vector has the same class in every founder, and crossover
 * trades like for like. With too few rules for that, the larger classes get more of them. */
static size_t choose_class(const encoding *code, fos_random *random, size_t rule_index)
{
    if (code->max_rules >= code->class_count)
        return rule_index % code->class_count;
    size_t row = fos_random_below(random, code->view->table->rows), k = 0;
    while (code->classes[k] != code->view->table->label[row])
        k++;
    return k;
}

void found_on_rows(const survey *rows, fos_random *random, float *genes)
{
    const encoding *code = rows->code;
    memcpy(genes, rows->untuned, code->length * sizeof *genes);
    for (size_t r = 0; r < code->max_rules; r++) {
        draft rule = {.class_index = choose_class(code, random, r)};
        size_t label = code->classes[rule.class_index];
        size_t row = code->view->start[label] + fos_random_below(random, code->view->count[label]);
        rule.length = SHORTEST + fos_random_below(random, LONGEST - SHORTEST + 1);
        for (size_t s = 0; s < code->antecedents; s++)
            rule.slots[s] = hold_tournament(rows, random, row, rule.class_index);
        encode_rule(code, r, &rule, genes);
    }
}
