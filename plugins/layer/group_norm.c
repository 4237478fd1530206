/* y = gamma z + beta, by channel, with z = (x - mean) / sqrt(variance + epsilon). The mean and the
 * variance are of one image's group of consecutive channels, in training and in inference alike, as
 * in PyTorch's GroupNorm. With g = gamma dy, and means over the same values,
 *
 *     dx = (g - mean(g) - z mean(g z)) / sd.
 *
 * Sums are in double precision, by tile, and the tiles are added in order. No tile spans two
 * images, so an image's output has the same bits in any batch. */
#include "spans.h"

#include <math.h>
#include <string.h>

enum { GAMMA, BETA };

typedef struct settings {
    int groups;
    double epsilon;
} settings;

typedef struct layout {
    size_t channels, groups, group_channels;
    size_t pixels, tile_pixels, tiles; /* of one image */
} layout;

/* Of one image's group. */
typedef struct moments {
    double mean, inverse_sd;
} moments;

/* out = (x - centre) scale + shift + dy gradient_scale. Each image has these for each channel. */
enum { CENTRE, SCALE, SHIFT, GRADIENT_SCALE, FACTORS };

static const layout *layout_of(const fos_layer_pass *pass)
{
    return pass->plan->state;
}

/* The scratch holds two sums a channel for each tile, and then the factors. */
static double *tile_sums(const fos_layer_pass *pass, size_t image, size_t tile)
{
    const layout *of = layout_of(pass);
    return (double *)pass->scratch + (image * of->tiles + tile) * 2 * of->channels;
}

static float *factors_of(const fos_layer_pass *pass, size_t image, size_t factor)
{
    return (float *)tile_sums(pass, pass->batch, 0) +
           (image * FACTORS + factor) * layout_of(pass)->channels;
}

static int plan_norm(const void *params, fos_layer_plan *plan, fos_error *error)
{
    fos_shape in = plan->inputs[0];
    size_t given = (size_t)((const settings *)params)->groups, groups = given ? given : in.channels;
    if (in.channels % groups)
        return fos_fail(error,
                        "%zu groups cannot share %zu channels evenly; give a number that divides "
                        "them, or 0 for a group for each",
                        groups, in.channels);
    if (fos_shape_count(in) == groups)
        return fos_fail(error,
                        "on %s each group has one value, which it would erase; give fewer groups "
                        "or larger images",
                        fos_shape_text(in).text);
    layout *made = FOS_TAKE(plan->arena, layout, 1);
    if (!made)
        return fos_fail_memory(error);
    *made = (layout){.channels = in.channels,
                     .groups = groups,
                     .group_channels = in.channels / groups,
                     .pixels = fos_shape_pixels(in),
                     .tile_pixels = span_length(in.channels)};
    made->tiles = span_count(made->pixels, made->tile_pixels);
    plan->state = made;
    plan->output = in;
    plan->tensors[GAMMA] = (fos_tensor_plan){"weight", 1, {in.channels}, .centre = 1};
    plan->tensors[BETA] = (fos_tensor_plan){"bias", 1, {in.channels}, .centre = 0};
    plan->tensor_count = 2;
    plan->scratch[FOS_FORWARD] = plan->scratch[FOS_BACKWARD] =
        plan->batch * in.channels * (made->tiles * 2 * sizeof(double) + FACTORS * sizeof(float));
    plan->kept = plan->batch * groups * sizeof(moments);
    plan->needs = FOS_NEEDS_INPUT;
    plan->in_place = true;
    plan->absorbs = FOS_EFFECT_RECTIFY;
    return 0;
}

/* The values of a tile, as places in the batch. */
typedef struct stretch {
    size_t image, first, end;
} stretch;

FOS_INLINE stretch stretch_of(const layout *of, size_t tile)
{
    size_t image = tile / of->tiles, first = tile % of->tiles * of->tile_pixels;
    size_t end = of->pixels - first > of->tile_pixels ? first + of->tile_pixels : of->pixels;
    return (stretch){image, (image * of->pixels + first) * of->channels,
                     (image * of->pixels + end) * of->channels};
}

static void run_on_tiles(const void *params, const fos_layer_pass *pass,
                         void (*run)(const span *part))
{
    run_spans(params, pass, pass->batch * layout_of(pass)->tiles, 1, run);
}

/* Several pixels at once, so that a sum does not wait for its own store at each. */
FOS_INLINE void add_pixels(double *restrict sums, const float *a, const float *x, size_t channels,
                           size_t pixels)
{
    INDEPENDENT
    for (size_t c = 0; c < channels; c++) {
        double plain = sums[c], with_input = sums[channels + c];
        for (size_t pixel = 0; pixel < pixels; pixel++) {
            plain += a[pixel * channels + c];
            with_input += (double)a[pixel * channels + c] * x[pixel * channels + c];
        }
        sums[c] = plain;
        sums[channels + c] = with_input;
    }
}

FOS_VECTORISED static void sum_tile(const span *part)
{
    enum { AT_ONCE = 4 };
    size_t channels = layout_of(part->pass)->channels;
    stretch values = stretch_of(layout_of(part->pass), part->number);
    const float *a = part->params, *x = part->pass->inputs[0];
    double *sums = tile_sums(part->pass, 0, part->number);
    memset(sums, 0, 2 * channels * sizeof *sums);
    size_t at = values.first;
    for (; at + AT_ONCE * channels <= values.end; at += AT_ONCE * channels)
        add_pixels(sums, a + at, x + at, channels, AT_ONCE);
    for (; at < values.end; at += channels)
        add_pixels(sums, a + at, x + at, channels, 1);
}

/* Leaves in each image's first tile each channel's sum of a, and then of a times the input. */
static void sum_with_input(const fos_layer_pass *pass, const float *a)
{
    const layout *of = layout_of(pass);
    run_on_tiles(a, pass, sum_tile);
    for (size_t image = 0; image < pass->batch; image++) {
        double *total = tile_sums(pass, image, 0);
        for (size_t tile = 1; tile < of->tiles; tile++)
            for (size_t i = 0; i < 2 * of->channels; i++)
                total[i] += total[tile * 2 * of->channels + i];
    }
}

/* `dy` is NULL in the forward pass. */
FOS_INLINE void mix_tile(const span *part, const float *dy, bool rectifies, float *out)
{
    size_t channels = layout_of(part->pass)->channels;
    stretch values = stretch_of(layout_of(part->pass), part->number);
    const float *x = part->pass->inputs[0], *factors = factors_of(part->pass, values.image, 0);
    for (size_t at = values.first; at < values.end; at += channels) {
        INDEPENDENT
        for (size_t c = 0; c < channels; c++) {
            float sum =
                (x[at + c] - factors[CENTRE * channels + c]) * factors[SCALE * channels + c] +
                factors[SHIFT * channels + c];
            if (dy)
                sum += dy[at + c] * factors[GRADIENT_SCALE * channels + c];
            out[at + c] = rectifies ? rectified(sum) : sum;
        }
    }
}

FOS_VECTORISED static void mix_values(const span *part)
{
    mix_tile(part, NULL, part->pass->epilogue.effects & FOS_EFFECT_RECTIFY, part->pass->output);
}

FOS_VECTORISED static void mix_gradients(const span *part)
{
    mix_tile(part, part->pass->output_gradient, false, part->pass->input_gradients[0]);
}

static void measure_group(const settings *chosen, const fos_layer_pass *pass, size_t image,
                          size_t group)
{
    const layout *of = layout_of(pass);
    size_t first = group * of->group_channels, end = first + of->group_channels;
    const double *sums = tile_sums(pass, image, 0);
    double n = (double)(of->pixels * of->group_channels), sum = 0, squares = 0;
    for (size_t c = first; c < end; c++) {
        sum += sums[c];
        squares += sums[of->channels + c];
    }
    double mean = sum / n, variance = fmax(squares / n - mean * mean, 0);
    double inverse_sd = 1 / sqrt(variance + chosen->epsilon);
    if (pass->kept)
        ((moments *)pass->kept)[image * of->groups + group] = (moments){mean, inverse_sd};
    for (size_t c = first; c < end; c++) {
        double scale = pass->tensors[GAMMA][c] * inverse_sd, rounding = (float)mean - mean;
        factors_of(pass, image, CENTRE)[c] = (float)mean;
        factors_of(pass, image, SCALE)[c] = (float)scale;
        factors_of(pass, image, SHIFT)[c] = (float)(pass->tensors[BETA][c] + rounding * scale);
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    sum_with_input(pass, pass->inputs[0]);
    for (size_t image = 0; image < pass->batch; image++)
        for (size_t group = 0; group < layout_of(pass)->groups; group++)
            measure_group(params, pass, image, group);
    run_on_tiles(NULL, pass, mix_values);
    return 0;
}

/* Sets the factors of dx, and turns the group's sums of dy x into sums of dy z. */
static void differentiate_group(const fos_layer_pass *pass, size_t image, size_t group)
{
    const layout *of = layout_of(pass);
    size_t first = group * of->group_channels, end = first + of->group_channels;
    moments kept = ((const moments *)pass->kept)[image * of->groups + group];
    const float *gamma = pass->tensors[GAMMA];
    double *dbeta = tile_sums(pass, image, 0), *dgamma = dbeta + of->channels;
    double n = (double)(of->pixels * of->group_channels), sum_g = 0, sum_gz = 0;
    for (size_t c = first; c < end; c++) {
        dgamma[c] = (dgamma[c] - kept.mean * dbeta[c]) * kept.inverse_sd;
        sum_g += gamma[c] * dbeta[c];
        sum_gz += gamma[c] * dgamma[c];
    }
    float scale = (float)(-kept.inverse_sd * kept.inverse_sd * sum_gz / n);
    float shift = (float)(-kept.inverse_sd * sum_g / n);
    for (size_t c = first; c < end; c++) {
        factors_of(pass, image, CENTRE)[c] = (float)kept.mean;
        factors_of(pass, image, SCALE)[c] = scale;
        factors_of(pass, image, SHIFT)[c] = shift;
        factors_of(pass, image, GRADIENT_SCALE)[c] = (float)(gamma[c] * kept.inverse_sd);
    }
}

static void learn(const fos_layer_pass *pass)
{
    size_t channels = layout_of(pass)->channels;
    for (size_t c = 0; c < channels; c++) {
        double dbeta = 0, dgamma = 0;
        for (size_t image = 0; image < pass->batch; image++) {
            dbeta += tile_sums(pass, image, 0)[c];
            dgamma += tile_sums(pass, image, 0)[channels + c];
        }
        pass->tensor_gradients[GAMMA][c] = (float)dgamma;
        pass->tensor_gradients[BETA][c] = (float)dbeta;
    }
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    sum_with_input(pass, pass->output_gradient);
    for (size_t image = 0; image < pass->batch; image++)
        for (size_t group = 0; group < layout_of(pass)->groups; group++)
            differentiate_group(pass, image, group);
    if (pass->tensor_gradients[GAMMA])
        learn(pass);
    if (pass->input_gradients[0])
        run_on_tiles(NULL, pass, mix_gradients);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, groups, 0, 0, 65536,
                "how many groups share the channels; 0 gives each its own, which is instance norm"),
    FOS_NUMBER(settings, epsilon, 1e-5, 1e-12, 1, "added to the variance"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_norm,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "group_norm",
    .summary = "Standardises each image's groups of channels, then scales and shifts each channel",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
