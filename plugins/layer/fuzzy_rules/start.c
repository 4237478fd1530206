/* Where the rules start. The sample is cut into a group for each rule, as a tree would cut it: each
 * cut is on one input, at a group's mean or to either side of it, and is the one that explains most
 * of the wanted answers. A rule tests the inputs that were cut on the way to its group, and then
 * those in which the group is most unusual. Its sets lie on the group, and it says the group's mean
 * answer. */
#include "rules.h"

#include <math.h>
#include <string.h>

typedef struct group {
    size_t first, count; /* of `order` */
    size_t parent;       /* the first group is its own */
    size_t input;        /* of its best cut */
    double threshold, gain;
    bool is_cut;
} group;

typedef struct tree {
    const fos_layer_sample *sample;
    size_t inputs;
    size_t *order; /* the rows, group by group */
    group *groups;
    size_t count;
    double *means, *variances; /* of each input, in the whole sample */
    double *sums, *merits;     /* room for two answers, and for a number for each input */
} tree;

static double value_at(const tree *self, size_t position, size_t input)
{
    return self->sample->inputs[self->order[position] * self->inputs + input];
}

static double mean_in(const tree *self, const group *of, size_t input)
{
    double sum = 0;
    for (size_t p = of->first; p < of->first + of->count; p++)
        sum += value_at(self, p, input);
    return sum / (double)of->count;
}

static double variance_in(const tree *self, const group *of, size_t input, double mean)
{
    double sum = 0;
    for (size_t p = of->first; p < of->first + of->count; p++)
        sum += (value_at(self, p, input) - mean) * (value_at(self, p, input) - mean);
    return sum / (double)of->count;
}

/* Sums the answers of the rows up to the threshold, and then of those above, which it counts. */
static size_t sum_answers(const tree *self, const group *of, size_t input, double threshold)
{
    size_t width = self->sample->width, above = 0;
    memset(self->sums, 0, 2 * width * sizeof *self->sums);
    for (size_t p = of->first; p < of->first + of->count; p++) {
        bool is_above = value_at(self, p, input) > threshold;
        above += is_above;
        for (size_t c = 0; c < width; c++)
            self->sums[is_above * width + c] += self->sample->answers[self->order[p] * width + c];
    }
    return above;
}

/* The fall in the answers' squared error. Where there is none, the most even cut of the largest
 * group still gains a little. */
static double gain_of(const tree *self, const group *of, size_t input, double threshold)
{
    size_t width = self->sample->width;
    double above = (double)sum_answers(self, of, input, threshold);
    double below = (double)of->count - above, distance = 1e-9;
    if (above == 0 || below == 0)
        return 0;
    for (size_t c = 0; c < width; c++) {
        double gap = self->sums[c] / below - self->sums[width + c] / above;
        distance += gap * gap;
    }
    return above * below / (double)of->count * distance;
}

static void add_group(tree *self, group made)
{
    /* In standard deviations. A cut at the mean alone would be blind to a symmetric effect. */
    static const double cuts[] = {0, -0.8, 0.8};
    for (size_t input = 0; input < self->inputs; input++) {
        double mean = mean_in(self, &made, input);
        double deviation = sqrt(variance_in(self, &made, input, mean));
        for (size_t c = 0; c < FOS_COUNT(cuts); c++) {
            double threshold = mean + cuts[c] * deviation;
            double gain = gain_of(self, &made, input, threshold);
            if (gain > made.gain) {
                made.gain = gain;
                made.input = input;
                made.threshold = threshold;
            }
        }
    }
    self->groups[self->count++] = made;
}

/* False if the rows of every group are all alike. */
static bool cut_best(tree *self)
{
    group *best = NULL;
    for (group *each = self->groups; each < self->groups + self->count; each++)
        if (!each->is_cut && each->gain > (best ? best->gain : 0))
            best = each;
    if (!best)
        return false;
    size_t middle = best->first, end = best->first + best->count;
    for (size_t p = best->first; p < end; p++)
        if (value_at(self, p, best->input) <= best->threshold) {
            size_t row = self->order[p];
            self->order[p] = self->order[middle];
            self->order[middle++] = row;
        }
    best->is_cut = true;
    size_t parent = (size_t)(best - self->groups);
    add_group(self, (group){best->first, middle - best->first, .parent = parent});
    add_group(self, (group){middle, end - middle, .parent = parent});
    return true;
}

/* Merits below 1 are for being unusual. A constant input has the least. */
static void rank_inputs(const tree *self, const group *leaf)
{
    for (size_t i = 0; i < self->inputs; i++) {
        double gap = mean_in(self, leaf, i) - self->means[i];
        self->merits[i] =
            self->variances[i] > 0 ? gap * gap / (gap * gap + self->variances[i]) : -1;
    }
    for (const group *at = leaf; at > self->groups;) {
        at = &self->groups[at->parent];
        self->merits[at->input] += 1;
    }
}

static size_t take_best_input(const tree *self)
{
    size_t best = 0;
    for (size_t i = 1; i < self->inputs; i++)
        best = self->merits[i] > self->merits[best] ? i : best;
    self->merits[best] = -INFINITY;
    return best;
}

static void start_rule(const tree *self, const group *leaf, const layout *shape, size_t rule,
                       const parts *tensors)
{
    rank_inputs(self, leaf);
    for (size_t k = 0; k < shape->length; k++) {
        size_t at = rule * shape->length + k,
               input = tensors->of[INPUT] ? take_best_input(self) : k;
        if (tensors->of[INPUT])
            tensors->of[INPUT][at] = (float)input;
        double mean = mean_in(self, leaf, input);
        /* A small group's own spread is too narrow. Longer rules need wider sets, or else one rule
         * would take each row alone, and no gradient would reach the sets. */
        double variance = (variance_in(self, leaf, input, mean) + self->variances[input]) / 2;
        tensors->of[CENTRE][at] = (float)mean;
        tensors->of[LOG_WIDTH][at] =
            (float)(log((variance > 1e-12 ? variance : 1) * sqrt((double)shape->length)) / 2);
    }
    if (!self->sample->gives_answers)
        return;
    sum_answers(self, leaf, 0, INFINITY);
    for (size_t c = 0; c < shape->outputs; c++)
        tensors->of[BIAS][rule * shape->outputs + c] = (float)(self->sums[c] / (double)leaf->count);
}

static void grow(tree *self, size_t leaves)
{
    for (size_t r = 0; r < self->sample->count; r++)
        self->order[r] = r;
    add_group(self, (group){.count = self->sample->count});
    for (size_t i = 0; i < self->inputs; i++) {
        self->means[i] = mean_in(self, self->groups, i);
        self->variances[i] = variance_in(self, self->groups, i, self->means[i]);
    }
    while (self->count < 2 * leaves - 1 && cut_best(self))
        continue;
}

/* Rules for which the sample has no group stay as they were drawn. */
int rules_start(const void *params, const fos_layer_plan *plan, const fos_layer_sample *sample,
                float *const *tensors, fos_error *error)
{
    (void)params;
    const layout *shape = plan->state;
    fos_arena arena = {0};
    tree self = {sample,
                 shape->inputs,
                 FOS_TAKE(&arena, size_t, sample->count),
                 FOS_TAKE(&arena, group, 2 * shape->rules),
                 .means = FOS_TAKE(&arena, double, shape->inputs),
                 .variances = FOS_TAKE(&arena, double, shape->inputs),
                 .sums = FOS_TAKE(&arena, double, 2 * sample->width),
                 .merits = FOS_TAKE(&arena, double, shape->inputs)};
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (!status)
        grow(&self, shape->rules);
    parts own = parts_of(shape, tensors);
    for (size_t g = 0, rule = 0; g < self.count; g++)
        if (!self.groups[g].is_cut)
            start_rule(&self, &self.groups[g], shape, rule++, &own);
    fos_arena_free(&arena);
    return status;
}
