/* The output is p = exp(x) / sum(exp(x)). The loss is the mean of -log p[label] over the batch,
 * weighted by class and divided by the sum of those weights, as in PyTorch. It comes from the
 * scores, so it stays finite where p underflows. Equal scores for 4 classes give log 4. */
#include <foschia/layer.h>

#include <math.h>

static int plan_loss(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params;
    fos_shape in = plan->inputs[0];
    if (fos_shape_pixels(in) != 1)
        return fos_fail(error,
                        "it takes a score for each class, not %s; put fos.layer.dense() before it",
                        fos_shape_text(in).text);
    plan->target = (fos_target_plan){FOS_TARGET_CLASS, .classes = in.channels};
    plan->output = in;
    plan->needs = FOS_NEEDS_OUTPUT;
    return 0;
}

/* log p = x - largest - log_sum. Kept apart, since a huge score would swallow the logarithm. */
typedef struct normaliser {
    double largest, log_sum;
} normaliser;

static normaliser normalise(const float *x, size_t classes)
{
    double largest = x[0], sum = 0;
    for (size_t c = 1; c < classes; c++)
        largest = fmax(largest, x[c]);
    for (size_t c = 0; c < classes; c++)
        sum += exp(x[c] - largest);
    return (normaliser){largest, log(sum)};
}

static double log_probability(normaliser by, float score)
{
    return score - by.largest - by.log_sum;
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    size_t classes = pass->plan->output.channels;
    const float *x = pass->inputs[0];
    float *p = pass->output;
    for (size_t at = 0; at < pass->batch * classes; at += classes) {
        normaliser by = normalise(x + at, classes);
        for (size_t i = at; i < at + classes; i++)
            p[i] = (float)exp(log_probability(by, x[i]));
    }
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    size_t classes = pass->plan->output.channels;
    const float *p = pass->output, *dp = pass->output_gradient;
    float *dx = pass->input_gradients[0];
    for (size_t at = 0; at < pass->batch * classes; at += classes) {
        double expected = 0;
        for (size_t i = at; i < at + classes; i++)
            expected += (double)p[i] * dp[i];
        for (size_t i = at; i < at + classes; i++)
            dx[i] = (float)(p[i] * (dp[i] - expected));
    }
    return 0;
}

static double weight_of(const fos_targets *targets, size_t image)
{
    return targets->class_weights ? targets->class_weights[targets->labels[image]] : 1;
}

static int loss(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                double *value, fos_error *error)
{
    (void)params, (void)error;
    float *dx = pass->input_gradients[0];
    size_t classes = pass->plan->output.channels;
    double total_weight = 0, total = 0;
    for (size_t image = 0; image < pass->batch; image++)
        total_weight += weight_of(targets, image);
    for (size_t image = 0; image < pass->batch; image++) {
        const float *x = (const float *)pass->inputs[0] + image * classes;
        size_t label = (size_t)targets->labels[image];
        double share = total_weight > 0 ? weight_of(targets, image) / total_weight : 0;
        normaliser by = normalise(x, classes);
        total -= share * log_probability(by, x[label]);
        for (size_t c = 0; dx && c < classes; c++)
            dx[image * classes + c] =
                (float)(share * (exp(log_probability(by, x[c])) - (c == label)));
    }
    *value = total;
    return 0;
}

static const fos_layer api = {
    .inputs = 1, .plan = plan_loss, .forward = forward, .backward = backward, .loss = loss};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "softmax_cross_entropy",
    .summary = "Ends a network: turns scores into probabilities, and gives the loss",
    .state_version = 1,
};

FOS_MODULE(&plugin);
