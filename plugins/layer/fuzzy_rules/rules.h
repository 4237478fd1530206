/* What the files of layer.fuzzy_rules share. fuzzy_rules.c has the mathematics. */
#ifndef FUZZY_RULES_RULES_H
#define FUZZY_RULES_RULES_H

#include <foschia/layer.h>

#include <math.h>

typedef struct settings {
    int rules, length, order, units;
    double footprint;
} settings;

/* Every layer has the first three tensors. Those of the rest that it has follow them in order. */
typedef enum part { CENTRE, LOG_WIDTH, BIAS, SLOPE, FOOTPRINT, INPUT, PARTS } part;

/* A plan's state. */
typedef struct layout {
    size_t rules, length, inputs, outputs; /* `length` counts the conditions of one rule */
    float footprint;
    bool has[PARTS];
    size_t place[PARTS]; /* among the plan's tensors */
    const struct kernels *kernels;
} layout;

/* The tensors, or their gradients, by part; NULL for one that the layer lacks. */
typedef struct parts {
    float *of[PARTS];
} parts;

static inline parts parts_of(const layout *shape, float *const *tensors)
{
    parts found = {{tensors[CENTRE], tensors[LOG_WIDTH], tensors[BIAS]}};
    for (size_t p = SLOPE; p < PARTS; p++)
        found.of[p] = shape->has[p] ? tensors[shape->place[p]] : NULL;
    return found;
}

/* The input that a condition tests. Conditions are numbered rule after rule. Whatever a file holds,
 * the answer is an input. */
static inline size_t input_of(const layout *shape, const parts *tensors, size_t condition)
{
    if (!tensors->of[INPUT])
        return condition % shape->length;
    float given = tensors->of[INPUT][condition];
    return given >= (float)shape->inputs ? shape->inputs - 1 : given >= 0 ? (size_t)given : 0;
}

/* How far a condition's log width is uncertain either way. Its tensor holds the logarithm of a
 * ratio to the starting footprint, so that weight decay does not turn type-2 into type-1. */
static inline float footprint_of(const layout *shape, const parts *tensors, size_t condition)
{
    return tensors->of[FOOTPRINT] ? shape->footprint * expf(tensors->of[FOOTPRINT][condition]) : 0;
}

/* The word for a set with that centre, as fos_traced_condition has it. */
const char *term_of(const fos_layer_input *input, double score);

/* fos_layer's `start` and `describe`. */
int rules_start(const void *params, const fos_layer_plan *plan, const fos_layer_sample *sample,
                float *const *tensors, fos_error *error);
fos_layer_size rules_describe(const void *params, const fos_layer_plan *plan, float *const *tensors,
                              const fos_layer_terms *terms, FILE *out);

#endif
