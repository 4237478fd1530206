/* The output is the input: an estimate of each number. The loss is the mean of the squared errors,
 * as PyTorch's MSELoss. Estimates of 1 and 5 for targets of 0 and 2 give 5. */
#include <foschia/layer.h>

#include <string.h>

static int plan_loss(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params, (void)error;
    plan->target = (fos_target_plan){FOS_TARGET_NUMBERS, .shape = plan->inputs[0]};
    plan->output = plan->inputs[0];
    return 0;
}

static size_t count_of(const fos_layer_pass *pass)
{
    return pass->batch * fos_shape_count(pass->plan->output);
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    memcpy(pass->output, pass->inputs[0], count_of(pass) * sizeof(float));
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    memcpy(pass->input_gradients[0], pass->output_gradient, count_of(pass) * sizeof(float));
    return 0;
}

static int loss(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                double *value, fos_error *error)
{
    (void)params, (void)error;
    const float *x = pass->inputs[0];
    float *dx = pass->input_gradients[0];
    size_t count = count_of(pass);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double miss = (double)x[i] - targets->numbers[i];
        total += miss * miss;
        if (dx)
            dx[i] = (float)(2 * miss / (double)count);
    }
    *value = total / (double)count;
    return 0;
}

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_loss,
                              .forward = forward,
                              .backward = backward,
                              .loss = loss};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "squared_error",
    .summary = "Ends a network that predicts a number, and gives the mean squared error",
    .state_version = 1,
};

FOS_MODULE(&plugin);
