/* y = max(x, 0). The slope at 0 is 0, as in PyTorch. */
#include "spans.h"

static int plan_relu(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params, (void)error;
    plan->output = plan->inputs[0];
    plan->needs = FOS_NEEDS_OUTPUT;
    plan->in_place = true;
    plan->effect = FOS_EFFECT_RECTIFY;
    return 0;
}

FOS_VECTORISED static void rectify(const span *part)
{
    const float *x = part->pass->inputs[0];
    float *y = part->pass->output;
    INDEPENDENT
    for (size_t i = part->first; i < part->end; i++)
        y[i] = rectified(x[i]);
}

FOS_VECTORISED static void pass_where_active(const span *part)
{
    const float *y = part->pass->output, *dy = part->pass->output_gradient;
    float *dx = part->pass->input_gradients[0];
    INDEPENDENT
    for (size_t i = part->first; i < part->end; i++) {
        float gradient = dy[i];
        dx[i] = y[i] <= 0 ? 0 : gradient;
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, rectify);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, pass_where_active);
    return 0;
}

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_relu,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "relu",
    .summary = "Sets negative values to 0",
    .state_version = 1,
};

FOS_MODULE(&plugin);
