/* What a rule base for a number adds to one for classes. Its output is one more variable, after
 * those that its size counts. */
#ifndef LIB_RULES_REGRESSION_H
#define LIB_RULES_REGRESSION_H

#include "rulebase.h"

#include <foschia/regression.h>

/* No constant or slope is further from 0 on the axes, so that their sums stay finite. */
#define FARTHEST_ON_AXIS 1e15

/* Some doubt is left everywhere, since an interval has no width where one rule decides. */
#define MOST_WIDTH_SHARE 0.75

/* Of one rule, in own units. A Mamdani rule has only its `consequent`, a term of the output. */
typedef struct line {
    double constant;
    size_t count;
    size_t *variables;
    double *slopes;
} line;

typedef struct regression {
    line *lines;
    fos_conclusion *conclusions; /* the same on the axes, without firings and inputs */
    double mean;                 /* of the target on the training rows */
    double usual_width;          /* the mean of the type-reduced interval's on those rows */
    double width_share;          /* of a usual row's doubt: the part that follows that width */
    bool are_hazards;            /* a rule's share is then its mean firing */
} regression;

static inline size_t output_of(const rulebase *base)
{
    return base->model.size.features;
}

static inline bool concludes_terms(const rulebase *base)
{
    return base->variables[output_of(base)].count > 0;
}

/* Makes a rule base without classes one for a number, whose rules have no conclusions yet. */
int regression_open(rulebase *base, fos_error *error);

/* Makes room for a rule's slopes, and leaves its `count` at 0. */
int regression_reserve(rulebase *base, size_t rule, size_t slopes, fos_error *error);

/* Puts the conclusions on the axes, once the lines, the output and the weights are set. */
int regression_close(rulebase *base, fos_error *error);

/* Writes an end for each plane. */
int regression_centroid(const rulebase *base, size_t term_index, float *ends, fos_error *error);

/* NaN if the bounds are 0 everywhere. */
double centroid_end(const float *places, size_t count, const float *lower, const float *upper,
                    bool is_left);

/* In place of the output processor, if the inference method aggregates. The caller checks
 * the arena. A row whose aggregate is 0 at every place gets the `strength` 0. */
fos_reduced regression_aggregate(const rulebase *base, const fos_view *view,
                                 const fos_conclusion *rules, float *strength, fos_arena *arena);

json_t *regression_save(const fos_model *model, const char *const *class_names);
void regression_describe(const fos_model *model, const char *const *class_names, FILE *out);

#endif
