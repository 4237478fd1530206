/* The output is p = exp(x) / sum(exp(x)). The loss is the mean of -log p[label] over the batch,
 * weighted by class and divided by the sum of those weights, as in PyTorch. It comes from the
 * scores, so it stays finite where p underflows. Equal scores for 4 classes give log 4. */
#include <foschia/layer.h>

#include <math.h>

static int plan_loss(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params;
    fos_shape in = plan->inputs[0];
    if (in.height != 1 || in.width != 1)
        return fos_fail(error,
                        "it takes a score for each class, not %zu x %zu x %zu; put "
                        "fos.layer.dense() before it",
                        in.height, in.width, in.channels);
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

static void forward(const void *params, const fos_layer_pass *pass)
{
    (void)params;
    size_t classes = pass->plan->output.channels;
    for (size_t at = 0; at < pass->batch * classes; at += classes) {
        normaliser by = normalise(pass->inputs[0] + at, classes);
        for (size_t i = at; i < at + classes; i++)
            pass->output[i] = (float)exp(log_probability(by, pass->inputs[0][i]));
    }
}

static void backward(const void *params, const fos_layer_pass *pass)
{
    (void)params;
    size_t classes = pass->plan->output.channels;
    const float *p = pass->output, *dp = pass->output_gradient;
    for (size_t at = 0; at < pass->batch * classes; at += classes) {
        double expected = 0;
        for (size_t i = at; i < at + classes; i++)
            expected += (double)p[i] * dp[i];
        for (size_t i = at; i < at + classes; i++)
            pass->input_gradients[0][i] = (float)(p[i] * (dp[i] - expected));
    }
}

static double weight_of(const fos_targets *targets, size_t image)
{
    return targets->class_weights ? targets->class_weights[targets->labels[image]] : 1;
}

static double loss(const void *params, const fos_layer_pass *pass, const fos_targets *targets)
{
    (void)params;
    size_t classes = pass->plan->output.channels;
    double total_weight = 0, total = 0;
    for (size_t image = 0; image < pass->batch; image++)
        total_weight += weight_of(targets, image);
    for (size_t image = 0; image < pass->batch; image++) {
        const float *x = pass->inputs[0] + image * classes;
        size_t label = (size_t)targets->labels[image];
        double share = total_weight > 0 ? weight_of(targets, image) / total_weight : 0;
        normaliser by = normalise(x, classes);
        total -= share * log_probability(by, x[label]);
        for (size_t c = 0; pass->input_gradients[0] && c < classes; c++)
            pass->input_gradients[0][image * classes + c] =
                (float)(share * (exp(log_probability(by, x[c])) - (c == label)));
    }
    return total;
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
