/* What layer.h promises. Gradients are compared with finite differences of the layer's own forward
 * pass, so a new layer needs no twin. */
#include "suite.h"
#include "trial.h"

#include <foschia/tasks.h>

#include <math.h>
#include <stdio.h>

/* Awkward sizes, and a last one that is large enough for several tiles. */
static const trial_size sizes[] = {{{1, 1, 1}, 2},  {{1, 1, 19}, 5}, {{5, 7, 3}, 3},
                                   {{6, 4, 16}, 2}, {{8, 8, 1}, 1},  {{32, 34, 17}, 2}};

/* In inference and in training, on each shape that the layer takes, up to `most` values. */
static void for_each_trial(subject *on, size_t most, void (*check)(trial *with, bool training))
{
    size_t count = on->example ? 1 : FOS_COUNT(sizes), taken = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        trial_size size = on->example ? *on->example : sizes[i / 2];
        subject round = subject_round(on, fos_random_bits(&on->random));
        trial with;
        if (trial_open(&with, &round, size)) {
            on->error = round.error;
            subject_must_refuse(&round, true, "a shape");
        } else {
            taken++;
            if (with.counts[0] <= most)
                check(&with, i % 2);
        }
        subject_close(&round);
    }
    MUST(taken, "it takes none of the shapes that were tried: %s", on->error.message);
}

#define WHERE "on %zu x %zu x %zu, %s, "
#define WHERE_OF(with, training)                                                                   \
    (with)->plan.inputs[0].height, (with)->plan.inputs[0].width, (with)->plan.inputs[0].channels,  \
        (training) ? "training" : "frozen"

static const char *name_of(const trial *with, size_t array)
{
    static const char *const inputs[] = {"the input", "the second input"};
    return array < FIRST_TENSOR ? inputs[array] : with->plan.tensors[array - FIRST_TENSOR].name;
}

static double largest(const float *values, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, fabsf(values[i]));
    return most;
}

static void check_written(trial *with, bool training)
{
    uint64_t before = hashed(0, with->arrays[0], with->counts[0] * sizeof(float));
    outcome got = trial_run(with, (manner){.training = training});
    for (size_t i = 0; i < with->output_count; i++)
        MUST(isfinite(got.output[i]), WHERE "output %zu is unwritten or not finite",
             WHERE_OF(with, training), i);
    for (size_t a = 0; a < ARRAYS; a++)
        for (size_t i = 0; got.gradients[a] && i < with->counts[a]; i++)
            MUST(isfinite(got.gradients[a][i]),
                 WHERE "gradient %zu of %s is unwritten, added to, or not finite",
                 WHERE_OF(with, training), i, name_of(with, a));
    MUST(hashed(0, with->arrays[0], with->counts[0] * sizeof(float)) == before,
         "it changed its input");
}

static void magnify_input(trial *with, float factor)
{
    for (size_t i = 0; i < with->counts[0]; i++)
        with->arrays[0][i] *= factor;
}

/* Also beyond 88, where expf overflows. */
static void check_written_widely(trial *with, bool training)
{
    check_written(with, training);
    magnify_input(with, 64);
    check_written(with, training);
}

static void writes_everything(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_written_widely);
}

/* A scalar of the layer's arrays, and the size of its terms, which sets its rounding error. */
typedef double objective(trial *with, bool training, double *bulk);

/* The scalar whose gradient at the output is the trial's. */
static double weighted_output(trial *with, bool training, double *bulk)
{
    subject round = subject_round(with->on, 0);
    trial brief = *with;
    brief.on = &round;
    const float *output = trial_run(&brief, (manner){training, .forward_only = true}).output;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < with->output_count; i++) {
        double term = (double)output[i] * with->output_gradient[i];
        sum += term;
        squares += term * term;
    }
    subject_close(&round);
    *bulk = sqrt(squares);
    return sum;
}

/* Single precision needs a long step, which may cross a kink. So the slope on either side will do,
 * at any of three steps. */
static void check_slope(trial *with, bool training, objective *value, size_t array, size_t i,
                        const float *gradient)
{
    float *at = &with->arrays[array][i], centre = *at;
    double bulk, middle = value(with, training, &bulk), shown = NAN;
    for (int halvings = 5; halvings <= 9; halvings += 2) {
        float step = ldexpf(1, -halvings);
        *at = centre + step;
        double right = (value(with, training, &bulk) - middle) / step;
        *at = centre - step;
        double left = (middle - value(with, training, &bulk)) / step;
        *at = centre;
        double allowed = 0.005 * fabsf(gradient[i]) + 1e-4 + 3e-7 * bulk / step;
        if (fmin(fabs(gradient[i] - (left + right) / 2),
                 fmin(fabs(gradient[i] - left), fabs(gradient[i] - right))) <= allowed)
            return;
        shown = halvings == 7 ? (left + right) / 2 : shown;
    }
    broken(WHERE "gradient %zu of %s is %g, and finite differences give %g",
           WHERE_OF(with, training), i, name_of(with, array), gradient[i], shown);
}

/* Both ends of the array, and some places between. */
static void check_slopes(trial *with, bool training, objective *value, size_t array,
                         const float *gradient)
{
    size_t count = with->counts[array];
    for (size_t s = 0; s < 16 && s < 2 * count; s++)
        check_slope(with, training, value, array,
                    s < 2 ? s * (count - 1) : fos_random_below(&with->on->random, count), gradient);
}

static void check_gradients(trial *with, bool training)
{
    outcome got = trial_run(with, (manner){.training = training});
    for (size_t a = 0; a < ARRAYS; a++)
        if (got.gradients[a])
            check_slopes(with, training, weighted_output, a, got.gradients[a]);
}

/* Also beyond the knees of activations that saturate, such as ReLU6. */
static void check_gradients_widely(trial *with, bool training)
{
    check_gradients(with, training);
    magnify_input(with, 8);
    check_gradients(with, training);
}

static void has_true_gradients(subject *on)
{
    for_each_trial(on, 2000, check_gradients_widely);
}

static double loss_into(trial *with, float *gradient)
{
    size_t classes = fos_shape_count(with->plan.inputs[0]);
    int *labels = BUFFER(with->on, int, with->batch);
    double *weights = BUFFER(with->on, double, classes);
    for (size_t i = 0; i < with->batch; i++)
        labels[i] = (int)(i % classes);
    for (size_t c = 0; c < classes; c++)
        weights[c] = (double)(1 + c % 3);
    fos_layer_pass pass = {&with->plan, with->batch, true, .inputs = {with->arrays[0]}};
    pass.input_gradients[0] = gradient;
    for (size_t t = 0; t < with->plan.tensor_count; t++)
        pass.tensors[t] = with->arrays[FIRST_TENSOR + t];
    return CALL(with->api, loss)(with->on->params, &pass, &(fos_targets){labels, weights});
}

static double loss_alone(trial *with, bool training, double *bulk)
{
    (void)training;
    double loss = loss_into(with, NULL);
    *bulk = fabs(loss);
    return loss;
}

static void check_loss(trial *with, bool training)
{
    float *gradient = BUFFER(with->on, float, with->counts[0]);
    MUST(isfinite(loss_into(with, gradient)), WHERE "the loss is not finite",
         WHERE_OF(with, training));
    check_slopes(with, training, loss_alone, 0, gradient);
}

static void has_a_true_loss(subject *on)
{
    if (((const fos_layer *)on->api)->loss)
        for_each_trial(on, 2000, check_loss);
    else if (!on->example)
        excused("it has no loss");
}

/* In all that the second has. */
static void check_same(trial *with, outcome usual, manner how, const char *when)
{
    outcome got = trial_run(with, how);
    MUST(same_bits(usual.output, got.output, with->output_count * sizeof(float)),
         WHERE "the output differs %s", WHERE_OF(with, how.training), when);
    for (size_t a = 0; a < ARRAYS; a++) {
        size_t size = with->counts[a] * sizeof(float), t = a - FIRST_TENSOR;
        MUST(!got.gradients[a] || same_bits(usual.gradients[a], got.gradients[a], size),
             WHERE "the gradient of %s differs %s", WHERE_OF(with, how.training), name_of(with, a),
             when);
        MUST(a < FIRST_TENSOR || same_bits(usual.tensors[t], got.tensors[t], size),
             WHERE "%s differs %s", WHERE_OF(with, how.training), name_of(with, a), when);
    }
}

static void check_threads(trial *with, bool training)
{
    outcome alone = trial_run(with, (manner){.training = training});
    for (size_t threads = 3; threads >= 1; threads--) {
        MUST_SUCCEED(fos_tiles_grant(threads, &with->on->error), &with->on->error);
        check_same(with, alone, (manner){.training = training}, "from one run to the next");
    }
}

static void ignores_the_thread_count(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_threads);
}

static void check_savings(trial *with, bool training)
{
    outcome full = trial_run(with, (manner){.training = training});
    check_same(with, full, (manner){training, .forward_only = true}, "when nothing is kept");
    if (with->plan.in_place)
        check_same(with, full, (manner){training, .in_place = true}, "in place");
    if (training && with->plan.tensor_count)
        check_same(with, full, (manner){training, .is_first = true}, "in the first layer");
}

static void allows_savings(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_savings);
}

static void check_last_image(trial *with, bool training)
{
    if (training)
        return;
    manner how = {.forward_only = true};
    const float *together = trial_run(with, how).output;
    trial alone = *with;
    alone.batch = 1;
    alone.output_count /= with->batch;
    for (size_t k = 0; k < with->api->inputs; k++)
        alone.arrays[k] += with->counts[k] - with->counts[k] / with->batch;
    const float *output = trial_run(&alone, how).output;
    together += with->output_count - alone.output_count;
    double allowed = 1e-4 * largest(together, alone.output_count) + 1e-6;
    for (size_t i = 0; i < alone.output_count; i++)
        MUST(fabsf(output[i] - together[i]) <= allowed,
             WHERE "an output is %g alone, and %g in a batch", WHERE_OF(with, training), output[i],
             together[i]);
}

static void treats_images_apart(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_last_image);
}

static double after_epilogue(const trial *with, const float *y, fos_epilogue then, size_t i)
{
    size_t c = i % with->plan.output.channels;
    double value = then.effects & FOS_EFFECT_SCALE ? y[i] * then.scale[c] + then.shift[c] : y[i];
    value += then.effects & FOS_EFFECT_ADD ? then.addend[i] : 0;
    return then.effects & FOS_EFFECT_RECTIFY ? fmax(value, 0) : value;
}

static double after_halving(const trial *with, const float *y, fos_epilogue then, size_t i)
{
    size_t channels = with->plan.output.channels, line = with->plan.output.width * channels;
    size_t pixel = i % (line / 2) / channels;
    size_t corner = i / (line / 2) * 2 * line + 2 * pixel * channels + i % channels;
    double best = -INFINITY;
    for (size_t k = 0; k < 4; k++)
        best = fmax(best, after_epilogue(with, y, then, corner + k / 2 * line + k % 2 * channels));
    return best;
}

static void check_fusion(trial *with, bool training)
{
    fos_shape out = with->plan.output;
    manner how = {training, .forward_only = true};
    const float *alone = trial_run(with, how).output;
    double allowed = 1e-6 * largest(alone, with->output_count) + 1e-8;
    how.epilogue = (fos_epilogue){0, trial_draw(with, out.channels), trial_draw(with, out.channels),
                                  trial_draw(with, with->output_count)};
    for (unsigned effects = 1; effects <= with->plan.absorbs; effects++) {
        bool halves = effects & FOS_EFFECT_HALVE;
        if (effects & ~with->plan.absorbs || (halves && (out.height % 2 || out.width % 2)))
            continue;
        how.epilogue.effects = effects;
        const float *fused = trial_run(with, how).output;
        for (size_t i = 0; i < with->output_count / (halves ? 4 : 1); i++) {
            double plain = (halves ? after_halving : after_epilogue)(with, alone, how.epilogue, i);
            MUST(fabs(fused[i] - plain) <= allowed + 2e-7 * fabs(plain),
                 WHERE "with effects %u an output is %g, not %g", WHERE_OF(with, training), effects,
                 fused[i], plain);
        }
    }
    /* The executor may skip a layer that declares an effect, and have another apply it. */
    how.epilogue = (fos_epilogue){with->plan.effect, .addend = with->arrays[1]};
    for (size_t i = 0; with->plan.effect == FOS_EFFECT_RECTIFY && i < with->output_count; i++)
        MUST(alone[i] == after_epilogue(with, with->arrays[0], how.epilogue, i),
             "it declares FOS_EFFECT_RECTIFY, and turns %g into %g", with->arrays[0][i], alone[i]);
}

static void fuses_truly(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_fusion);
}

static void check_nan(trial *with, bool training)
{
    for (size_t i = 0; i < with->counts[0]; i += with->plan.inputs[0].channels)
        with->arrays[0][i] = NAN;
    manner how = {training, .forward_only = true,
                  .epilogue = {.effects = with->plan.absorbs & FOS_EFFECT_RECTIFY}};
    MUST(isnan(trial_run(with, how).output[0]), WHERE "it turns NaN into a number",
         WHERE_OF(with, training));
}

static void passes_nan_on(subject *on)
{
    for_each_trial(on, SIZE_MAX, check_nan);
}

static uint64_t digest(subject *on)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < FOS_COUNT(sizes); i++) {
        trial with;
        if (trial_open(&with, on, sizes[i]))
            continue;
        outcome got = trial_run(&with, (manner){.training = true});
        hash = hashed(hash, got.output, with.output_count * sizeof(float));
        hash = hashed(hash, got.gradients[0], with.counts[0] * sizeof(float));
    }
    return hash;
}

static const promise promises[] = {
    PROMISE(writes_everything, "writes every output and gradient, from what its plan needs"),
    PROMISE(has_true_gradients, "has the gradients that finite differences give"),
    PROMISE(has_a_true_loss, "has the loss's gradient that finite differences give"),
    PROMISE(ignores_the_thread_count, "gives the same bits on any number of threads"),
    PROMISE(allows_savings, "gives the same bits when memory or work is saved"),
    PROMISE(treats_images_apart, "treats each image on its own when it is not training"),
    PROMISE(fuses_truly, "applies the effects that its plan declares"),
    AIM(passes_nan_on, "lets NaN through, so that a trainer sees divergence"),
};

SUITE(layer, promises, digest);
