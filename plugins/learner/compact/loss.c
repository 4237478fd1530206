/* A row's probabilities are the softmax of its classes' votes times a sharpness, and its loss is
 * -ln of its own class's. That is least for the true probabilities, however many or noisy the
 * classes are. A hinge on the best rival is not: where no class has a majority, it prefers a tie.
 *
 * Without tuned weights there is no default, so a row also pays if its rules fire only faintly.
 *
 * A row counts as one over the square root of its patient's rows, halfway between weighing rows
 * equally and weighing patients equally. Its perturbed copies share that weight, and add none. Each
 * class keeps its share of the class weights. */
#include "loss.h"

#include "common/bell.h"
#include "common/order.h"

#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The sum of a row's log odds below which it is faint. */
#define FAINT 0.3F
/* Odds are kept times 2^-HALVINGS, and stop at 1, so that neither they nor their ratios overflow.
 */
#define HALVINGS 100.0F
/* Less counts as this much in slopes, whose products would otherwise be denormal, and slow. */
#define SLIGHT 1e-6F
/* The correlation that is assumed among the rows of a patient. */
#define ALIKE 0.25

enum { GROUP = 8 };

/* What a row shares with the others of its patient. */
typedef struct kin {
    double say;
    uint32_t number;
} kin;

/* Also counts the patients, and what they are worth in independent rows. */
static void find_kin(judge *self, kin *of_row, fos_arena *arena)
{
    const fos_table *table = self->view->table;
    double *groups = FOS_TAKE(arena, double, table->rows);
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * table->rows), met[FOS_MAX_CLASSES] = {0};
    if (arena->failed)
        return;
    for (size_t r = 0; r < table->rows; r++)
        groups[r] = table->group[r];
    fos_order_column(groups, order, table->rows, order + table->rows);
    for (size_t first = 0, end = 0; first < table->rows; first = end) {
        double cases = 0;
        while (end < table->rows && table->group[order[end]] == table->group[order[first]])
            cases += !table->is_copy[order[end++]];
        cases = fmax(cases, 1); /* a sample may hold only a patient's copies */
        kin patient = {cases / (double)(end - first) / sqrt(cases),
                       met[table->label[order[first]]]++};
        for (size_t i = first; i < end; i++)
            of_row[order[i]] = patient;
        self->patients++;
        self->evidence += cases / (1 + ALIKE * (cases - 1));
    }
}

/* The view keeps the order of a class's rows. */
static void weigh_rows(judge *self, const kin *of_row)
{
    const fos_view *view = self->view;
    const fos_table *table = view->table;
    size_t placed[FOS_MAX_CLASSES] = {0};
    double sums[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < table->rows; r++) {
        size_t c = table->label[r], at = view->start[c] + placed[c]++;
        sums[c] += self->say[at] = (float)of_row[r].say;
        self->patient[at] = of_row[r].number;
    }
    for (size_t c = 0; c < table->classes; c++) {
        double share = view->weight[c] * (double)view->count[c] / (double)table->rows;
        self->blind_loss -= share > 0 ? share * log(share) : 0;
        for (size_t i = 0; i < view->count[c]; i++)
            self->say[view->start[c] + i] *= (float)(share / sums[c]);
    }
}

/* Kish's design effect: the mean class weight of a row, when rows count by those weights. */
static double unevenness(const fos_view *view)
{
    double sum = 0;
    for (size_t c = 0; c < view->table->classes; c++)
        sum += (double)view->count[c] * view->weight[c] * view->weight[c];
    return sum / (double)view->table->rows;
}

/* The first class's votes from three rules that fire alike, of which two are its own. */
static float try_votes(const fos_logic *logic, float degree)
{
    const fos_inference *api = logic->inference.plugin->api;
    float firing[FOS_LANES], scores[FOS_LANES], confidence[] = {0.5F, 0.5F};
    FOS_EACH_LANE (l)
        firing[l] = degree;
    fos_fired rules[3];
    for (size_t r = 0; r < FOS_COUNT(rules); r++) {
        rules[r] = (fos_fired){firing, r / 2, confidence, 0.25F, 0.125F * (float)(r + 1), 0};
        rules[r].weight = api->weigh(logic->inference.params, &rules[r]);
    }
    const fos_set_layout type1 = {.planes = 1, .plane_weight = {1}};
    api->combine(logic->inference.params, &type1, rules, FOS_COUNT(rules), 0, FOS_LANES, scores);
    return scores[0];
}

static bool are_grouped(size_t classes, size_t terms)
{
    return classes > FEW_CLASSES && terms > 2 * (size_t)GROUP;
}

judge judge_new(fos_evaluator *evaluator, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    size_t rows = view->table->rows, classes = view->table->classes;
    size_t sums = classes + 1;
    for (size_t terms = classes; are_grouped(classes, terms); sums += terms)
        terms = (terms + GROUP - 1) / GROUP;
    kin *of_row = FOS_TAKE(arena, kin, rows);
    judge made = {.evaluator = evaluator,
                  .view = view,
                  .is_additive =
                      view->logic->tunes_weights && try_votes(view->logic, 1) == 0.125F + 0.25F,
                  .is_mean = try_votes(view->logic, 1) == try_votes(view->logic, 0.5F),
                  .say = FOS_TAKE(arena, float, view->length),
                  .patient = FOS_TAKE(arena, uint32_t, view->length),
                  .kept = fos_arena_take(arena, sums, sizeof *made.kept)};
    float *floats = fos_arena_take(arena, sums * KEPT_ODDS, view->length * sizeof *floats);
    find_kin(&made, of_row, arena);
    if (arena->failed)
        return made;
    made.patients /= unevenness(view);
    made.evidence /= unevenness(view);
    for (size_t i = 0; i < sums * KEPT_ODDS; i++)
        made.kept[i / KEPT_ODDS][i % KEPT_ODDS].of_row = floats + i * view->length;
    weigh_rows(&made, of_row);
    return made;
}

FOS_VECTORISED static void exponentiate(const float *votes, float sharpness, size_t length,
                                        float *restrict of_row)
{
    float doublings = sharpness * (float)M_LOG2E;
    for (size_t i = 0; i < fos_whole_lanes(length); i++)
        of_row[i] = halved(fos_max(HALVINGS - doublings * votes[i], 0));
}

/* Adds up the latest of those from `first` to before `end`. All are read side by side, since they
 * are seldom in the cache. */
FOS_VECTORISED static void sum_odds(const judge *self, size_t first, size_t end, bool inverts,
                                    float *restrict total)
{
    const float *terms[FEW_CLASSES];
    size_t count = end - first, length = self->view->length;
    for (size_t c = 0; c < count; c++)
        terms[c] = self->kept[first + c]->of_row;
    for (size_t i = 0; i < length; i += FOS_LANES) {
        float sums[FOS_LANES];
        FOS_EACH_LANE (l)
            sums[l] = terms[0][i + l];
        size_t c = 1;
        for (; c + 3 <= count; c += 3)
            FOS_EACH_LANE (l)
                sums[l] += terms[c][i + l] + terms[c + 1][i + l] + terms[c + 2][i + l];
        for (; c < count; c++)
            FOS_EACH_LANE (l)
                sums[l] += terms[c][i + l];
        FOS_EACH_LANE (l)
            total[i + l] = sums[l];
    }
    for (size_t i = 0; i < (inverts ? length : 0); i++)
        total[i] = 1 / total[i];
}

/* Moves the class's odds of that key to the front, or else the oldest, which are then stale. */
static bool recall(odds *kept, uint64_t key)
{
    if (kept->key == key)
        return true;
    size_t at = 1;
    while (at + 1 < KEPT_ODDS && kept[at].key != key)
        at++;
    odds found = kept[at];
    for (; at > 0; at--)
        kept[at] = kept[at - 1];
    kept[0] = (odds){key, found.of_row};
    return found.key == key;
}

/* Brings the odds at `to` up to date, as the sum of those from `first` to before `end`. */
static void add_up(judge *self, uint64_t *keys, size_t first, size_t end, size_t to, bool inverts)
{
    keys[to] = XXH3_64bits(keys + first, (end - first) * sizeof *keys);
    if (!recall(self->kept[to], keys[to]))
        sum_odds(self, first, end, inverts, self->kept[to]->of_row);
}

/* `keys` holds the classes', and has room for the sums'. */
static void find_totals(judge *self, uint64_t *keys)
{
    size_t classes = self->view->table->classes, first = 0, end = classes, next = end;
    for (; are_grouped(classes, end - first); first = end, end = next)
        for (size_t at = first; at < end; at += GROUP)
            add_up(self, keys, at, at + GROUP < end ? at + GROUP : end, next++, false);
    add_up(self, keys, first, end, next, true);
    self->per_total = self->kept[next]->of_row;
}

/* One to one, and far cheaper than a hash of its own, which each rule has had already. */
static uint64_t stirred(uint64_t key)
{
    key *= UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

/* A move seldom changes more than one class's rules, and only that class's odds are found again. */
const fos_fired *judge_hear(judge *self, const fos_rule *rules, size_t count, float sharpness)
{
    const fos_fired *fired = fos_evaluator_fire(self->evaluator, rules, count);
    size_t classes = self->view->table->classes;
    uint64_t keys[2 * FOS_MAX_CLASSES];
    keys[0] = 0;
    for (size_t c = 0; c < classes; c++)
        keys[c] = (uint64_t)(word){sharpness}.bits << 32;
    const uint64_t *of_rules = fos_evaluator_keys(self->evaluator);
    for (size_t r = 0; r < count; r++) {
        uint64_t *key = &keys[self->is_additive ? rules[r].consequent : 0];
        uint64_t vote = (uint64_t)rules[r].consequent << 32 | (word){rules[r].gene}.bits;
        *key = stirred(stirred(*key ^ of_rules[r]) + vote);
    }
    for (size_t c = 0; c < classes; c++) {
        keys[c] = keys[self->is_additive ? c : 0];
        if (!recall(self->kept[c], keys[c]))
            exponentiate(fos_evaluator_scores(self->evaluator, fired, count, c), sharpness,
                         self->view->length, self->kept[c]->of_row);
    }
    find_totals(self, keys);
    return fired;
}

/* For a normal x > 0, to 1e-6. With x = 2^n m and m near 1, ln x = n ln 2 + 2 atanh((m-1)/(m+1)).
 */
FOS_INLINE float logarithm(float x)
{
    int32_t n =
        ((int32_t)(word){x}.bits - (int32_t)(word){(float)M_SQRT1_2}.bits) >> (FLT_MANT_DIG - 1);
    float m = (word){.bits = (word){x}.bits - ((uint32_t)n << (FLT_MANT_DIG - 1))}.number;
    float s = (m - 1) / (m + 1), s2 = s * s;
    return (float)n * (float)M_LN2 + s * (2 + s2 * (2 / 3.0F + s2 * (2 / 5.0F)));
}

static size_t end_of(const fos_view *view, size_t class_index)
{
    return view->start[class_index] + fos_whole_lanes(view->count[class_index]);
}

FOS_VECTORISED static float sum_surprise(const judge *self)
{
    float lanes[FOS_LANES] = {0};
    for (size_t c = 0; c < self->view->table->classes; c++) {
        const float *own = self->kept[c]->of_row;
        for (size_t i = self->view->start[c], end = end_of(self->view, c); i < end; i += FOS_LANES)
            FOS_EACH_LANE (l)
                lanes[l] -= self->say[i + l] * logarithm(own[i + l] * self->per_total[i + l]);
    }
    return fos_lanes_sum(lanes);
}

FOS_VECTORISED static float sum_faintness(const judge *self)
{
    float lanes[FOS_LANES] = {0}, unit = halved(HALVINGS),
          classes = (float)self->view->table->classes;
    for (size_t i = 0; i < self->view->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            float heard = 1 / (unit * self->per_total[i + l]) - classes;
            lanes[l] += self->say[i + l] * fos_max(1 - (1 / FAINT) * heard, 0);
        }
    return fos_lanes_sum(lanes);
}

double judge_loss(const judge *self)
{
    return sum_surprise(self) + (self->view->logic->tunes_weights ? 0 : sum_faintness(self));
}

FOS_INLINE float probability(const judge *self, const float *of_class, size_t row)
{
    return fos_max(of_class[row] * self->per_total[row], SLIGHT);
}

FOS_INLINE float truth_at(size_t row, size_t start, size_t end)
{
    return row >= start && row < end ? 1 : 0;
}

FOS_VECTORISED static void find_misses(const judge *self, size_t class_index,
                                       float *restrict misses)
{
    const float *own = self->kept[class_index]->of_row;
    size_t start = self->view->start[class_index], end = end_of(self->view, class_index);
    for (size_t i = 0; i < self->view->length; i += FOS_LANES) {
        float truth = truth_at(i, start, end);
        FOS_EACH_LANE (l)
            misses[i + l] = self->say[i + l] * fabsf(truth - probability(self, own, i + l));
    }
}

void judge_misses(const judge *self, size_t class_index, float *misses)
{
    find_misses(self, class_index, misses);
}

FOS_INLINE slopes sum_slopes(const judge *self, const fos_fired *rule, size_t planes)
{
    const fos_view *view = self->view;
    const float *own = self->kept[rule->consequent]->of_row;
    size_t start = view->start[rule->consequent], end = end_of(view, rule->consequent);
    float sums[5][FOS_LANES] = {{0}};
    for (size_t i = 0; i < view->length; i += FOS_LANES) {
        float truth = truth_at(i, start, end), firing[FOS_LANES];
        fos_means_of_planes(rule->firing, i, view->length, planes, view->logic->layout.plane_weight,
                            firing);
        FOS_EACH_LANE (l) {
            float p = probability(self, own, i + l), fired = fos_max(firing[l], SLIGHT);
            float miss = self->say[i + l] * (truth - p), bend = self->say[i + l] * p * (1 - p);
            sums[0][l] += miss * fired;
            sums[1][l] += miss;
            sums[2][l] += bend * fired * fired;
            sums[3][l] += bend * fired;
            sums[4][l] += bend;
        }
    }
    return (slopes){fos_lanes_sum(sums[0]), fos_lanes_sum(sums[1]), fos_lanes_sum(sums[2]),
                    fos_lanes_sum(sums[3]), fos_lanes_sum(sums[4])};
}

FOS_VECTORISED static slopes sum_slopes_on_any_planes(const judge *self, const fos_fired *rule)
{
    slopes found;
    FOS_WITH_PLANES(self->view->logic->layout.planes, found = sum_slopes(self, rule, planes));
    return found;
}

slopes judge_slopes(const judge *self, const fos_fired *rule)
{
    return sum_slopes_on_any_planes(self, rule);
}
