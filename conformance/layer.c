/* What layer.h promises. Gradients are compared with finite differences of the layer's own forward
 * pass, so a new layer needs no twin. */
#include "layer_fixture.h"
#include "suite.h"

#include <foschia/tasks.h>

#include <math.h>
#include <stdio.h>

/* Awkward sizes, and a last one that is large enough for several tiles. */
static const fixture_size sizes[] = {{{1, 1, 1, 1}, 2},   {{1, 1, 1, 19}, 5}, {{1, 5, 7, 3}, 3},
                                     {{1, 6, 4, 16}, 2},  {{1, 8, 8, 1}, 1},  {{3, 4, 5, 2}, 2},
                                     {{1, 32, 34, 17}, 2}};

/* In inference and in training, on each shape that the layer takes, up to `most` values. */
static void for_each_fixture(subject *on, size_t most, void (*check)(fixture *with, bool training))
{
    size_t count = on->example ? 1 : FOS_COUNT(sizes), taken = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        fixture_size size = on->example ? *on->example : sizes[i / 2];
        subject round = subject_round(on, fos_random_bits(&on->random));
        fixture with;
        if (fixture_open(&with, &round, size)) {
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

#define WHERE "on %s, %s, "
#define WHERE_OF(with, training)                                                                   \
    fos_shape_text((with)->plan.inputs[0]).text, (training) ? "training" : "frozen"

static const char *name_of(const fixture *with, size_t array)
{
    static const char *const inputs[FOS_MAX_INPUTS] = {"the input", "the second input",
                                                       "the third input", "the fourth input"};
    return array < FIRST_TENSOR ? inputs[array] : with->plan.tensors[array - FIRST_TENSOR].name;
}

static double largest(const float *values, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, fabsf(values[i]));
    return most;
}

static void check_written(fixture *with, bool training)
{
    uint64_t before = hashed(0, with->arrays[0], with->counts[0] * sizeof(float));
    run_result got = fixture_run(with, (run_options){.training = training});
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

static void magnify_input(fixture *with, float factor)
{
    for (size_t i = 0; i < with->counts[0]; i++)
        with->arrays[0][i] *= factor;
}

/* Also beyond 88, where expf overflows. */
static void check_written_widely(fixture *with, bool training)
{
    check_written(with, training);
    magnify_input(with, 64);
    check_written(with, training);
}

static void writes_everything(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_written_widely);
}

/* A scalar of the layer's arrays, and the size of its terms, which sets its rounding error. */
typedef double objective(fixture *with, bool training, double *bulk);

/* The scalar whose gradient at the output is the fixture's. */
static double weighted_output(fixture *with, bool training, double *bulk)
{
    subject round = subject_round(with->on, 0);
    fixture brief = *with;
    brief.on = &round;
    const float *output = fixture_run(&brief, (run_options){training, .forward_only = true}).output;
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
static void check_slope(fixture *with, bool training, objective *value, size_t array, size_t i,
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
static void check_slopes(fixture *with, bool training, objective *value, size_t array,
                         const float *gradient)
{
    size_t count = with->counts[array];
    for (size_t s = 0; s < 16 && s < 2 * count; s++)
        check_slope(with, training, value, array,
                    s < 2 ? s * (count - 1) : fos_random_below(&with->on->random, count), gradient);
}

static void check_gradients(fixture *with, bool training)
{
    run_result got = fixture_run(with, (run_options){.training = training});
    for (size_t a = 0; a < ARRAYS; a++)
        if (got.gradients[a])
            check_slopes(with, training, weighted_output, a, got.gradients[a]);
}

/* Also beyond the knees of activations that saturate, such as ReLU6. */
static void check_gradients_widely(fixture *with, bool training)
{
    check_gradients(with, training);
    magnify_input(with, 8);
    check_gradients(with, training);
}

static void has_true_gradients(subject *on)
{
    for_each_fixture(on, 2000, check_gradients_widely);
}

static double loss_alone(fixture *with, bool training, double *bulk)
{
    (void)training;
    double loss = fixture_loss(with, (float *[FOS_MAX_INPUTS]){0});
    *bulk = fabs(loss);
    return loss;
}

static void check_loss(fixture *with, bool training)
{
    float *gradients[FOS_MAX_INPUTS] = {0};
    size_t inputs = with->api->inputs;
    for (size_t k = 0; k < inputs; k++)
        gradients[k] = BUFFER(with->on, float, with->counts[k]);
    MUST(isfinite(fixture_loss(with, gradients)), WHERE "the loss is unwritten or not finite",
         WHERE_OF(with, training));
    for (size_t k = 0; k < inputs; k++)
        check_slopes(with, training, loss_alone, k, gradients[k]);
}

static void has_a_true_loss(subject *on)
{
    if (((const fos_layer *)on->api)->loss)
        for_each_fixture(on, 2000, check_loss);
    else if (!on->example)
        excused("it has no loss");
}

/* In all that the second has. */
static void check_same(fixture *with, run_result usual, run_options how, const char *when)
{
    run_result got = fixture_run(with, how);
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

/* Of the loss and its gradients; 0 if it has none. */
static uint64_t hash_of_loss(fixture *with)
{
    if (!with->api->loss)
        return 0;
    float *gradients[FOS_MAX_INPUTS] = {0};
    size_t inputs = with->api->inputs;
    for (size_t k = 0; k < inputs; k++)
        gradients[k] = BUFFER(with->on, float, with->counts[k]);
    double loss = fixture_loss(with, gradients);
    uint64_t hash = hashed(0, &loss, sizeof loss);
    for (size_t k = 0; k < inputs; k++)
        hash = hashed(hash, gradients[k], with->counts[k] * sizeof(float));
    return hash;
}

static void check_threads(fixture *with, bool training)
{
    run_result alone = fixture_run(with, (run_options){.training = training});
    uint64_t loss = hash_of_loss(with);
    for (size_t threads = 3; threads >= 1; threads--) {
        MUST_SUCCEED(fos_tiles_grant(threads, &with->on->error), &with->on->error);
        check_same(with, alone, (run_options){.training = training}, "from one run to the next");
        MUST(hash_of_loss(with) == loss,
             WHERE "the loss or its gradient differs from one run to the next",
             WHERE_OF(with, training));
    }
}

static void ignores_the_thread_count(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_threads);
}

static void check_savings(fixture *with, bool training)
{
    run_result full = fixture_run(with, (run_options){.training = training});
    check_same(with, full, (run_options){training, .forward_only = true}, "when nothing is kept");
    if (with->plan.in_place)
        check_same(with, full, (run_options){training, .in_place = true}, "in place");
    if (training && with->plan.tensor_count)
        check_same(with, full, (run_options){training, .is_first = true}, "in the first layer");
}

static void allows_savings(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_savings);
}

static void check_last_image(fixture *with, bool training)
{
    if (training)
        return;
    run_options how = {.forward_only = true};
    const float *together = fixture_run(with, how).output;
    fixture alone = *with;
    alone.batch = 1;
    alone.output_count /= with->batch;
    for (size_t k = 0; k < with->api->inputs; k++)
        alone.arrays[k] += with->counts[k] - with->counts[k] / with->batch;
    const float *output = fixture_run(&alone, how).output;
    together += with->output_count - alone.output_count;
    double allowed = 1e-4 * largest(together, alone.output_count) + 1e-6;
    for (size_t i = 0; i < alone.output_count; i++)
        MUST(fabsf(output[i] - together[i]) <= allowed,
             WHERE "an output is %g alone, and %g in a batch", WHERE_OF(with, training), output[i],
             together[i]);
}

static void treats_images_apart(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_last_image);
}

static double after_epilogue(const fixture *with, const float *y, fos_epilogue then, size_t i)
{
    size_t c = i % with->plan.output.channels;
    double value = then.effects & FOS_EFFECT_SCALE ? y[i] * then.scale[c] + then.shift[c] : y[i];
    value += then.effects & FOS_EFFECT_ADD ? ((const float *)then.addend)[i] : 0;
    return then.effects & FOS_EFFECT_RECTIFY ? fmax(value, 0) : value;
}

static double after_halving(const fixture *with, const float *y, fos_epilogue then, size_t i)
{
    size_t channels = with->plan.output.channels, line = with->plan.output.width * channels;
    size_t pixel = i % (line / 2) / channels;
    size_t corner = i / (line / 2) * 2 * line + 2 * pixel * channels + i % channels;
    double best = -INFINITY;
    for (size_t k = 0; k < 4; k++)
        best = fmax(best, after_epilogue(with, y, then, corner + k / 2 * line + k % 2 * channels));
    return best;
}

static void check_fusion(fixture *with, bool training)
{
    fos_shape out = with->plan.output;
    run_options how = {training, .forward_only = true};
    const float *alone = fixture_run(with, how).output;
    double allowed = 1e-6 * largest(alone, with->output_count) + 1e-8;
    how.epilogue =
        (fos_epilogue){0, fixture_draw(with, out.channels), fixture_draw(with, out.channels),
                       fixture_draw(with, with->output_count)};
    for (unsigned effects = 1; effects <= with->plan.absorbs; effects++) {
        bool halves = effects & FOS_EFFECT_HALVE;
        if (effects & ~with->plan.absorbs || (halves && (out.height % 2 || out.width % 2)))
            continue;
        how.epilogue.effects = effects;
        const float *fused = fixture_run(with, how).output;
        for (size_t i = 0; i < with->output_count / (halves ? 4 : 1); i++) {
            double plain = (halves ? after_halving : after_epilogue)(with, alone, how.epilogue, i);
            MUST(fabs(fused[i] - plain) <= allowed + 2e-7 * fabs(plain),
                 WHERE "with effects %u an output is %g, not %g", WHERE_OF(with, training), effects,
                 fused[i], plain);
        }
    }
    /* The engine may skip a layer that declares an effect, and have another apply it. */
    how.epilogue = (fos_epilogue){with->plan.effect, .addend = with->arrays[1]};
    for (size_t i = 0; with->plan.effect == FOS_EFFECT_RECTIFY && i < with->output_count; i++)
        MUST(alone[i] == after_epilogue(with, with->arrays[0], how.epilogue, i),
             "it declares FOS_EFFECT_RECTIFY, and turns %g into %g", with->arrays[0][i], alone[i]);
}

static void fuses_truly(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_fusion);
}

static void check_nan(fixture *with, bool training)
{
    for (size_t i = 0; i < with->counts[0]; i += with->plan.inputs[0].channels)
        with->arrays[0][i] = NAN;
    run_options how = {training, .forward_only = true,
                       .epilogue = {.effects = with->plan.absorbs & FOS_EFFECT_RECTIFY}};
    MUST(isnan(fixture_run(with, how).output[0]), WHERE "it turns NaN into a number",
         WHERE_OF(with, training));
}

static void passes_nan_on(subject *on)
{
    for_each_fixture(on, SIZE_MAX, check_nan);
}

static uint64_t digest(subject *on)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < FOS_COUNT(sizes); i++) {
        fixture with;
        if (fixture_open(&with, on, sizes[i]))
            continue;
        run_result got = fixture_run(&with, (run_options){.training = true});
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
