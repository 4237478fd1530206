/* y = a + b, where a residual branch joins its shortcut. */
#include "spans.h"

#include <string.h>

static int plan_add(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params;
    fos_shape a = plan->inputs[0], b = plan->inputs[1];
    if (!fos_shape_equal(a, b))
        return fos_fail(error,
                        "cannot add %s to %s; match them, as with a convolution of size 1 on the "
                        "shortcut",
                        fos_shape_text(a).text, fos_shape_text(b).text);
    plan->output = a;
    plan->in_place = true;
    plan->absorbs = FOS_EFFECT_RECTIFY;
    plan->effect = FOS_EFFECT_ADD;
    return 0;
}

FOS_VECTORISED static void sum(const span *part)
{
    const float *a = part->pass->inputs[0], *b = part->pass->inputs[1];
    float *y = part->pass->output;
    bool rectifies = part->pass->epilogue.effects & FOS_EFFECT_RECTIFY;
    INDEPENDENT
    for (size_t i = part->first; i < part->end; i++)
        y[i] = rectifies ? rectified(a[i] + b[i]) : a[i] + b[i];
}

static void hand_to_both(const span *part)
{
    const float *dy = part->pass->output_gradient;
    for (size_t k = 0; k < 2; k++) {
        float *dx = part->pass->input_gradients[k];
        if (dx && dx != dy)
            memcpy(dx + part->first, dy + part->first, (part->end - part->first) * sizeof *dx);
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, sum);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_values(params, pass, hand_to_both);
    return 0;
}

static const fos_layer api = {.inputs = 2,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_add,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "add",
    .summary = "The sum of the two layers that `from` names",
    .state_version = 1,
};

FOS_MODULE(&plugin);
