/* The output is each pixel's p = exp(x) / sum(exp(x)). With t 1 for a pixel's class and 0 for the
 * others, w that class's weight, s the smoothing, and sums over the batch's labelled pixels,
 *
 *     loss = cross_entropy sum(-w log p[class]) / sum(w) + dice (1 - mean of D over the classes),
 *     D = (2 sum(p t) + s) / (sum(p) + sum(t) + s).
 *
 * Class 0 is the background, and has no D. Pooling the batch lets an image with no lesion teach.
 * Equal scores for one pixel of each of two classes give log 2 and, with s = 1, D = 2 / 3.
 *
 * Sums are in double precision, by tile, and the tiles are added in order. */
#include "common/exponential.h"
#include "spans.h"

#include <math.h>
#include <string.h>

enum { BACKGROUND, FIRST_OUTLINED };

/* Pixels that are normalised side by side, since a pixel's classes are too few to fill a vector. */
enum { BLOCK = 256 };

/* Less is flushed to 0, since subnormal numbers would slow every layer before this one. */
#define LEAST_GRADIENT 1e-30

typedef struct settings {
    double cross_entropy, dice, smoothing;
} settings;

/* Sums of one class: of p, and then over the pixels that are truly its own. */
typedef struct tally {
    double predicted, pixels, overlap, surprise;
} tally;

/* What the loss's gradient takes from one class. */
typedef struct slopes {
    double share;         /* of each of its pixels in the cross-entropy term */
    double anywhere, own; /* of the Dice term in its p; in its own pixels, the sum of both */
} slopes;

typedef struct scoring {
    const int *labels;
    size_t classes;
    slopes *slopes; /* by class */
    tally *tallies; /* by tile and class */
    float *p;
} scoring;

static size_t tile_count(fos_shape shape, size_t batch)
{
    return span_count(batch * fos_shape_pixels(shape), span_length(shape.channels));
}

static int plan_loss(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params;
    fos_shape in = plan->inputs[0];
    if (in.channels <= FIRST_OUTLINED)
        return fos_fail(error,
                        "it takes a score for the background and for each class, not %s; put "
                        "fos.layer.convolution { channels = 2, kernel = 1 } before it",
                        fos_shape_text(in).text);
    plan->target = (fos_target_plan){
        FOS_TARGET_PIXEL_CLASSES, {in.depth, in.height, in.width, 1}, .classes = in.channels};
    plan->output = in;
    plan->needs = FOS_NEEDS_OUTPUT;
    plan->scratch[FOS_FORWARD] =
        in.channels * (sizeof(slopes) + tile_count(in, plan->batch) * sizeof(tally)) +
        plan->batch * fos_shape_count(in) * sizeof(float);
    return 0;
}

/* log p = x - largest - log(sum). Kept apart, since a huge score would swallow the logarithm. */
typedef struct normalisers {
    double largest[BLOCK], sum[BLOCK];
} normalisers;

FOS_INLINE void normalise(const float *restrict x, size_t pixels, size_t classes, float *restrict p,
                          normalisers *restrict by)
{
    for (size_t i = 0; i < pixels; i++) {
        by->largest[i] = x[i * classes];
        by->sum[i] = 0;
    }
    for (size_t c = 1; c < classes; c++)
        for (size_t i = 0; i < pixels; i++)
            by->largest[i] = fos_greater(by->largest[i], x[i * classes + c]);
    for (size_t c = 0; c < classes; c++)
        for (size_t i = 0; i < pixels; i++) {
            double gap = x[i * classes + c] - by->largest[i];
            double power = isnan(gap) ? gap : fos_exp(gap);
            p[i * classes + c] = (float)power;
            by->sum[i] += power;
        }
    for (size_t c = 0; c < classes; c++)
        for (size_t i = 0; i < pixels; i++)
            p[i * classes + c] /= (float)by->sum[i];
}

FOS_INLINE size_t block_at(const span *part, size_t first)
{
    return part->end - first < BLOCK ? part->end - first : BLOCK;
}

FOS_VECTORISED static void normalise_pixels(const span *part)
{
    size_t classes = part->pass->plan->output.channels;
    const float *x = part->pass->inputs[0];
    float *p = part->pass->output;
    normalisers by;
    for (size_t first = part->first; first < part->end; first += BLOCK)
        normalise(x + first * classes, block_at(part, first), classes, p + first * classes, &by);
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_pixels(params, pass, normalise_pixels);
    return 0;
}

static void pass_through_softmax(const span *part)
{
    size_t classes = part->pass->plan->output.channels;
    const float *p = part->pass->output, *dp = part->pass->output_gradient;
    float *dx = part->pass->input_gradients[0];
    for (size_t at = part->first * classes; at < part->end * classes; at += classes) {
        double expected = 0;
        for (size_t i = at; i < at + classes; i++)
            expected += (double)p[i] * dp[i];
        for (size_t i = at; i < at + classes; i++)
            dx[i] = (float)(p[i] * (dp[i] - expected));
    }
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_on_pixels(params, pass, pass_through_softmax);
    return 0;
}

FOS_VECTORISED static void tally_pixels(const span *part)
{
    const scoring *job = part->params;
    size_t classes = job->classes;
    tally *restrict tallies = job->tallies + part->number * classes;
    memset(tallies, 0, classes * sizeof *tallies);
    for (size_t first = part->first; first < part->end; first += BLOCK) {
        const float *x = (const float *)part->pass->inputs[0] + first * classes;
        float *p = job->p + first * classes;
        size_t pixels = block_at(part, first);
        normalisers by;
        double log_sum[BLOCK];
        normalise(x, pixels, classes, p, &by);
        for (size_t i = 0; i < pixels; i++)
            log_sum[i] = fos_log(by.sum[i]); /* a NaN reaches the loss through p */
        for (size_t i = 0; i < pixels; i++, x += classes, p += classes) {
            int label = job->labels[first + i];
            if (label == FOS_UNLABELLED)
                continue;
            for (size_t c = FIRST_OUTLINED; c < classes; c++)
                tallies[c].predicted += p[c];
            tallies[label].pixels++;
            tallies[label].overlap += p[label];
            tallies[label].surprise += by.largest[i] - x[label] + log_sum[i];
        }
    }
}

/* Into the first tile's. */
static void add_tallies(const scoring *job, size_t tiles)
{
    for (size_t tile = 1; tile < tiles; tile++)
        for (size_t c = 0; c < job->classes; c++) {
            tally *total = &job->tallies[c], more = job->tallies[tile * job->classes + c];
            total->predicted += more.predicted;
            total->pixels += more.pixels;
            total->overlap += more.overlap;
            total->surprise += more.surprise;
        }
}

/* This and the next return their term of the loss, and set their part of the slopes. */
static double cross_entropy_term(const settings *with, const scoring *job, const double *weights)
{
    double total_weight = 0, term = 0;
    for (size_t c = 0; c < job->classes; c++)
        total_weight += (weights ? weights[c] : 1) * job->tallies[c].pixels;
    double scale = total_weight > 0 ? with->cross_entropy / total_weight : 0;
    for (size_t c = 0; c < job->classes; c++) {
        job->slopes[c].share = (weights ? weights[c] : 1) * scale;
        term += job->slopes[c].share * job->tallies[c].surprise;
    }
    return term;
}

static double dice_term(const settings *with, const scoring *job)
{
    double weight = with->dice / (double)(job->classes - FIRST_OUTLINED), term = 0;
    job->slopes[BACKGROUND].anywhere = job->slopes[BACKGROUND].own = 0;
    for (size_t c = FIRST_OUTLINED; c < job->classes; c++) {
        tally sums = job->tallies[c];
        double sizes = sums.predicted + sums.pixels + with->smoothing;
        double dice = (2 * sums.overlap + with->smoothing) / sizes;
        job->slopes[c].anywhere = weight * dice / sizes;
        job->slopes[c].own = -2 * weight / sizes;
        term += weight * (1 - dice);
    }
    return term;
}

static void differentiate_pixels(const span *part)
{
    const scoring *job = part->params;
    size_t classes = job->classes;
    const slopes *of = job->slopes;
    for (size_t pixel = part->first; pixel < part->end; pixel++) {
        const float *p = job->p + pixel * classes;
        float *dx = (float *)part->pass->input_gradients[0] + pixel * classes;
        if (job->labels[pixel] == FOS_UNLABELLED) {
            memset(dx, 0, classes * sizeof *dx);
            continue;
        }
        size_t label = (size_t)job->labels[pixel];
        double share = of[label].share, own = p[label] * of[label].own, expected = own;
        for (size_t c = FIRST_OUTLINED; c < classes; c++)
            expected += p[c] * of[c].anywhere;
        for (size_t c = 0; c < classes; c++) {
            double slope =
                p[c] * (share + of[c].anywhere - expected) + (c == label ? own - share : 0);
            dx[c] = fabs(slope) < LEAST_GRADIENT ? 0 : (float)slope;
        }
    }
}

static int loss(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                double *value, fos_error *error)
{
    (void)error;
    size_t classes = pass->plan->output.channels;
    size_t tiles = tile_count(pass->plan->output, pass->batch);
    scoring job = {.labels = targets->labels, .classes = classes, .slopes = pass->scratch};
    job.tallies = (tally *)(job.slopes + classes);
    job.p = (float *)(job.tallies + tiles * classes);
    run_on_pixels(&job, pass, tally_pixels);
    add_tallies(&job, tiles);
    *value = cross_entropy_term(params, &job, targets->class_weights) + dice_term(params, &job);
    if (pass->input_gradients[0])
        run_on_pixels(&job, pass, differentiate_pixels);
    return 0;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    if (with->cross_entropy == 0 && with->dice == 0)
        return fos_fail(error, "cross_entropy and dice are both 0, so nothing would be learnt; "
                               "raise either");
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, cross_entropy, 1, 0, 1000, "the weight of the pixels' mean cross-entropy"),
    FOS_NUMBER(settings, dice, 1, 0, 1000, "the weight of 1 minus the soft Dice"),
    FOS_NUMBER(settings, smoothing, 1, 1e-6, 1e6, "pixels added above and below Dice's fraction"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_loss,
                              .forward = forward,
                              .backward = backward,
                              .loss = loss};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "cross_entropy_dice",
    .summary = "Ends a network that outlines: gives each pixel's probabilities, and the loss",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
