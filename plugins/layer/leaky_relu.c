/* y = x where x > 0, and else slope x. At 0 the gradient is `slope`, as in PyTorch. */
#include "spans.h"

typedef struct settings {
    double slope;
} settings;

static int plan_leaky(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params, (void)error;
    plan->output = plan->inputs[0];
    plan->needs = FOS_NEEDS_OUTPUT; /* positive just where the input is, as no slope is negative */
    plan->in_place = true;
    return 0;
}

/* Copies `from`, times the slope wherever `sign` is not positive. */
FOS_INLINE void leak(const span *part, const float *sign, const float *from, float *to)
{
    float slope = (float)((const settings *)part->params)->slope;
    INDEPENDENT
    for (size_t i = part->first; i < part->end; i++)
        to[i] = from[i] * (sign[i] > 0 ? 1 : slope);
}

FOS_VECTORISED static void leak_values(const span *part)
{
    leak(part, part->pass->inputs[0], part->pass->inputs[0], part->pass->output);
}

FOS_VECTORISED static void leak_gradients(const span *part)
{
    leak(part, part->pass->output, part->pass->output_gradient, part->pass->input_gradients[0]);
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, leak_values);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, leak_gradients);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, slope, 0.01, 0, 1, "what negative values are multiplied by"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_leaky,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "leaky_relu",
    .summary = "Shrinks negative values",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
