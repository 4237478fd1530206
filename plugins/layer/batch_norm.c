/* y = gamma (x - mean) / sqrt(variance + epsilon) + beta, by channel. Training takes the mean and
 * the variance over the batch's n pixels, and moves the running ones towards them, the variance
 * times n / (n - 1), as PyTorch does. Otherwise the running ones serve. With z = (x - mean) / sd,
 *
 *     dx = gamma / sd (dy - mean(dy) - z mean(dy z))   in training, and else gamma / sd dy.
 *
 * Sums are in double precision, by tile, and the tiles are added in order. */
#include "spans.h"

#include <math.h>
#include <string.h>

enum { GAMMA, BETA, RUNNING_MEAN, RUNNING_VARIANCE };

typedef struct settings {
    double epsilon, momentum;
} settings;

/* out = scale first + shift + other_scale other, by channel. `other` may be NULL. */
typedef struct mixture {
    const float *first, *scale, *shift;
    const float *other, *other_scale;
    bool rectifies;
    float *out;
} mixture;

/* The scratch holds these, then two sums a channel for each tile. */
enum { SCALE, SHIFT, OTHER_SCALE, FACTORS };

static size_t pixels_in(const fos_layer_plan *plan, size_t batch)
{
    return batch * fos_shape_pixels(plan->output);
}

static size_t factors_size(size_t channels)
{
    return fos_whole_lanes(FACTORS * channels) * sizeof(float);
}

static double *tile_sums(const fos_layer_pass *pass, size_t tile)
{
    size_t channels = pass->plan->output.channels;
    return (double *)((char *)pass->scratch + factors_size(channels)) + tile * 2 * channels;
}

static int plan_norm(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params, (void)error;
    static const char *const names[] = {"weight", "bias", "running_mean", "running_var"};
    plan->output = plan->inputs[0];
    size_t channels = plan->output.channels;
    for (size_t t = 0; t < FOS_COUNT(names); t++)
        plan->tensors[plan->tensor_count++] = (fos_tensor_plan){
            .name = names[t],
            .rank = 1,
            .shape = {channels},
            .centre = t == GAMMA || t == RUNNING_VARIANCE ? 1 : 0,
            .is_statistic = t >= RUNNING_MEAN,
        };
    size_t tiles = span_count(pixels_in(plan, plan->batch), span_length(channels));
    plan->scratch[FOS_FORWARD] = plan->scratch[FOS_BACKWARD] =
        factors_size(channels) + tiles * 2 * channels * sizeof(double);
    plan->prepared[FOS_FORWARD] = plan->prepared[FOS_BACKWARD] = 2 * channels * sizeof(float);
    plan->kept = 2 * channels * sizeof(double); /* the batch's means, then its 1 / sd */
    plan->needs_to_learn = FOS_NEEDS_INPUT;
    plan->in_place = true;
    plan->absorbs = FOS_EFFECT_ADD | FOS_EFFECT_RECTIFY;
    plan->effect = FOS_EFFECT_SCALE;
    return 0;
}

/* Writes a channel's scale and shift, and returns its 1 / sd. */
static double fold(const settings *chosen, const fos_layer_pass *pass, size_t c, double mean,
                   double variance, float *factors)
{
    double inverse_sd = 1 / sqrt(variance + chosen->epsilon);
    double scale = pass->tensors[GAMMA][c] * inverse_sd;
    factors[c] = (float)scale;
    factors[pass->plan->output.channels + c] = (float)(pass->tensors[BETA][c] - mean * scale);
    return inverse_sd;
}

static int prepare(const void *params, const fos_layer_pass *pass, fos_direction direction,
                   void *prepared, fos_error *error)
{
    (void)error;
    size_t channels = pass->plan->output.channels;
    for (size_t c = 0; c < channels; c++)
        fold(params, pass, c, pass->tensors[RUNNING_MEAN][c], pass->tensors[RUNNING_VARIANCE][c],
             prepared);
    if (direction == FOS_BACKWARD) /* a gradient is scaled, and not shifted */
        memset((float *)prepared + channels, 0, channels * sizeof(float));
    return 0;
}

FOS_VECTORISED static void sum_pixels(const span *part)
{
    size_t channels = part->pass->plan->output.channels;
    double *restrict sums = tile_sums(part->pass, part->number);
    memset(sums, 0, 2 * channels * sizeof *sums);
    for (size_t pixel = part->first; pixel < part->end; pixel++) {
        const float *a = (const float *)part->params + pixel * channels;
        const float *x = (const float *)part->pass->inputs[0] + pixel * channels;
        INDEPENDENT
        for (size_t c = 0; c < channels; c++) {
            sums[c] += a[c];
            sums[channels + c] += (double)a[c] * x[c];
        }
    }
}

/* Returns each channel's sum of a, and then each one's sum of a times the input. */
static const double *sum_with_input(const fos_layer_pass *pass, const float *a)
{
    size_t channels = pass->plan->output.channels, pixels = pixels_in(pass->plan, pass->batch);
    run_spans(a, pass, pixels, span_length(channels), sum_pixels);
    double *total = tile_sums(pass, 0);
    for (size_t tile = 1; tile < span_count(pixels, span_length(channels)); tile++)
        for (size_t i = 0; i < 2 * channels; i++)
            total[i] += total[tile * 2 * channels + i];
    return total;
}

FOS_VECTORISED static void mix_pixels(const span *part)
{
    mixture mix = *(const mixture *)part->params;
    size_t channels = part->pass->plan->output.channels;
    for (size_t at = part->first * channels; at < part->end * channels; at += channels) {
        INDEPENDENT
        for (size_t c = 0; c < channels; c++) {
            float sum = mix.first[at + c] * mix.scale[c] + mix.shift[c];
            if (mix.other)
                sum += mix.other[at + c] * mix.other_scale[c];
            mix.out[at + c] = mix.rectifies ? rectified(sum) : sum;
        }
    }
}

static void run_mixture(const fos_layer_pass *pass, mixture mix)
{
    size_t channels = pass->plan->output.channels;
    mix.shift = mix.scale + SHIFT * channels;
    mix.other_scale = (const float *)pass->scratch + OTHER_SCALE * channels;
    run_spans(&mix, pass, pixels_in(pass->plan, pass->batch), span_length(channels), mix_pixels);
}

static void measure_batch(const settings *chosen, const fos_layer_pass *pass)
{
    size_t channels = pass->plan->output.channels;
    double n = (double)pixels_in(pass->plan, pass->batch), *kept = pass->kept;
    const double *sums = sum_with_input(pass, pass->inputs[0]);
    float *means = pass->tensors[RUNNING_MEAN], *variances = pass->tensors[RUNNING_VARIANCE];
    for (size_t c = 0; c < channels; c++) {
        double mean = sums[c] / n, variance = fmax(sums[channels + c] / n - mean * mean, 0);
        double inverse_sd = fold(chosen, pass, c, mean, variance, pass->scratch);
        if (kept) {
            kept[c] = mean;
            kept[channels + c] = inverse_sd;
        }
        means[c] += (float)(chosen->momentum * (mean - means[c]));
        if (n > 1) /* one value says nothing of the spread */
            variances[c] += (float)(chosen->momentum * (variance * n / (n - 1) - variances[c]));
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    size_t channels = pass->plan->output.channels;
    float *factors = pass->scratch;
    if (pass->training)
        measure_batch(params, pass);
    for (size_t c = 0; c < channels; c++)
        factors[OTHER_SCALE * channels + c] = 1;
    unsigned effects = pass->epilogue.effects;
    run_mixture(pass, (mixture){.first = pass->inputs[0],
                                .scale = pass->training ? factors : pass->prepared,
                                .other = effects & FOS_EFFECT_ADD ? pass->epilogue.addend : NULL,
                                .rectifies = effects & FOS_EFFECT_RECTIFY,
                                .out = pass->output});
    return 0;
}

static void learn(const fos_layer_pass *pass)
{
    size_t channels = pass->plan->output.channels;
    double n = (double)pixels_in(pass->plan, pass->batch);
    const double *sums = sum_with_input(pass, pass->output_gradient), *kept = pass->kept;
    float *factors = pass->scratch;
    for (size_t c = 0; c < channels; c++) {
        double mean = kept[c], inverse_sd = kept[channels + c];
        double dbeta = sums[c], dgamma = (sums[channels + c] - mean * dbeta) * inverse_sd;
        double scale = pass->tensors[GAMMA][c] * inverse_sd;
        double input_scale = -scale * inverse_sd * dgamma / n;
        pass->tensor_gradients[GAMMA][c] = (float)dgamma;
        pass->tensor_gradients[BETA][c] = (float)dbeta;
        factors[SCALE * channels + c] = (float)scale;
        factors[SHIFT * channels + c] = (float)(-scale * dbeta / n - input_scale * mean);
        factors[OTHER_SCALE * channels + c] = (float)input_scale;
    }
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    if (pass->training)
        learn(pass);
    if (pass->input_gradients[0])
        run_mixture(pass, (mixture){.first = pass->output_gradient,
                                    .scale = pass->training ? pass->scratch : pass->prepared,
                                    .other = pass->training ? pass->inputs[0] : NULL,
                                    .out = pass->input_gradients[0]});
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, epsilon, 1e-5, 1e-12, 1, "added to the variance"),
    FOS_NUMBER(settings, momentum, 0.1, 0, 1, "a batch's share in the running statistics"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_norm,
                              .prepare = prepare,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "batch_norm",
    .summary = "Standardises each channel, then scales and shifts it",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
