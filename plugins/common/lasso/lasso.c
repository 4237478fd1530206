/* The path starts at the penalty that keeps nothing, and falls by a factor of ten in twenty steps.
 * The inner folds go down it side by side, and stop once their held-out loss has stopped falling.
 * That spares the smallest penalties, which are the slowest to fit. With many classes or many rows
 * the steps are longer, since each costs far more, and the held-out loss is smoother. */
#include "lasso.h"

#include "descent.h"

#include "common/order.h"

#include <foschia/caller.h>

#define FALL 0.8912509381337456
#define LEAST_GAIN 1e-4 /* a smaller fall in the mean held-out loss, as a share, is no progress */
/* Of the slopes, as shares of the L1 penalty */
#define ROUGH 3e-3
#define FINE 1e-6
#define FINEST 1e-10 /* on its own: what rounding allows */

enum { WIDE_STEPS = 40, TALL_STEPS = 80, PATIENCE = 10, STEPS_IN_A_STRIDE = 4 };
enum { MANY_ROWS = 10000 };

const char *const lasso_choices[] = {"best", "simplest", NULL};

typedef struct path {
    const lasso_sample *sample;
    double top;   /* the least l1 that keeps nothing */
    double ridge; /* l2 over l1 */
} path;

typedef struct trial {
    double l1, loss, error; /* the mean held-out loss, and its standard error among the folds */
} trial;

typedef struct inner_fold {
    lasso_descent *descent;
    double weight, start; /* of its held-out rows; their mean loss without features */
} inner_fold;

static lasso_ending descend(const path *along, lasso_descent *descent, double l1, double tolerance)
{
    return lasso_descent_run(descent, (lasso_penalty){l1, l1 * along->ridge},
                             fmax(tolerance * l1, FINEST));
}

/* A fold's loss counts from that without features, so that the error reflects the penalty's effect
 * and not how the classes or events fell. */
static trial judge(const inner_fold *folds, size_t count, const lasso_loss *all, double l1)
{
    double losses[FOS_MAX_FOLDS], weight = 0, mean = 0, squares = 0;
    for (size_t f = 0; f < count; f++) {
        losses[f] = lasso_descent_test(folds[f].descent, all) / folds[f].weight - folds[f].start;
        weight += folds[f].weight;
        mean += folds[f].weight * losses[f];
    }
    mean /= weight;
    for (size_t f = 0; f < count; f++)
        squares += folds[f].weight * (losses[f] - mean) * (losses[f] - mean);
    return (trial){l1, mean, count > 1 ? sqrt(squares / weight / (double)(count - 1)) : 0};
}

/* Returns how many folds hold any rows out, or 0 if the arena fails. */
static size_t start_folds(const lasso_sample *sample, const lasso_loss *all, inner_fold *folds,
                          fos_arena *arena)
{
    size_t count = 0;
    for (uint32_t f = 0; f < sample->folds; f++) {
        double weight = sample->fold_weight[f];
        if (weight == 0 || weight == all->total)
            continue;
        lasso_descent *descent = lasso_descent_new(sample, f, arena);
        if (!descent)
            return 0;
        folds[count++] = (inner_fold){descent, weight, lasso_descent_test(descent, all) / weight};
    }
    return count;
}

/* One step down the path, the scores are nearly those of no features, but they still rank the
 * cases. So the best penalty is never the top one. */
static trial pick(const trial *trials, size_t count, int choose)
{
    size_t best = count > 1, simplest = 0;
    for (size_t s = best; s < count; s++)
        best = trials[s].loss < trials[best].loss ? s : best;
    while (trials[simplest].loss > trials[best].loss + trials[best].error)
        simplest++;
    return trials[choose == LASSO_SIMPLEST ? simplest : best];
}

/* How many steps the inner folds take at once. */
static size_t pace_for(const lasso_sample *sample)
{
    size_t rows = sample->design.rows;
    return rows >= 10 * (size_t)MANY_ROWS   ? 5
           : rows >= MANY_ROWS              ? 3
           : lasso_has_many_classes(sample) ? 2
                                            : 1;
}

static trial cross_validate(const path *along, size_t steps, int choose, fos_arena *arena)
{
    inner_fold folds[FOS_MAX_FOLDS];
    lasso_loss all = lasso_loss_of(along->sample, UINT32_MAX, arena);
    size_t count = start_folds(along->sample, &all, folds, arena), tried = 1, last_gain = 0;
    trial trials[TALL_STEPS + 1] = {{.l1 = along->top}};
    /* The loss of a number starts at a half. What is left of that sets the scale of a gain. */
    double start = along->sample->outcome == FOS_OUTCOME_NUMBER ? 0.5 : INFINITY;
    size_t pace = pace_for(along->sample);
    double fall = 1;
    for (size_t s = 0; s < pace; s++)
        fall *= FALL;
    for (; count > 0 && tried <= steps / pace && tried <= last_gain + PATIENCE / pace; tried++) {
        double l1 = trials[tried - 1].l1 * fall;
        for (size_t f = 0; f < count; f++)
            if (descend(along, folds[f].descent, l1, ROUGH) != LASSO_REACHED)
                return pick(trials, tried, choose);
        double loss = (trials[tried] = judge(folds, count, &all, l1)).loss;
        if (loss < trials[last_gain].loss - LEAST_GAIN * fmin(start + loss, 1))
            last_gain = tried;
    }
    return pick(trials, tried, choose);
}

static double choose_l1(const path *along, int choose, size_t rows, lasso_fit *fit,
                        fos_arena *arena)
{
    fos_arena scratch = {0};
    size_t steps = rows < along->sample->inputs ? WIDE_STEPS : TALL_STEPS;
    trial chosen = cross_validate(along, steps, choose, &scratch);
    arena->failed |= scratch.failed;
    fos_arena_free(&scratch);
    fit->is_idle = chosen.loss >= 0;
    return chosen.l1;
}

/* From the last answer, a penalty is reached sooner in a few strides than in one. */
static lasso_ending reach(const path *along, lasso_descent *descent, double wanted)
{
    double l1 = along->top;
    for (size_t s = 1; s <= TALL_STEPS && (l1 *= FALL) > wanted; s++)
        if (s % STEPS_IN_A_STRIDE == 0 && descend(along, descent, l1, 10 * ROUGH) != LASSO_REACHED)
            break;
    return wanted < along->top ? descend(along, descent, wanted, FINE) : LASSO_REACHED;
}

/* In the target's own unit. Several classes' intercepts may shift together, so they sum to 0. */
static void write_coefficients(const lasso_sample *sample, const lasso_descent *descent,
                               double *coefficients)
{
    size_t width = sample->inputs + 1, size = sample->functions * width;
    lasso_descent_write(descent, coefficients);
    double shift = sample->target_mean;
    for (size_t i = sample->inputs; i < size && sample->functions > 1; i += width)
        shift -= coefficients[i] / (double)sample->functions;
    for (size_t i = 0; i < size; i++)
        coefficients[i] =
            coefficients[i] * sample->target_deviation + (i % width == sample->inputs ? shift : 0);
}

static int follow_path(const lasso_settings *with, const lasso_sample *sample, size_t rows,
                       lasso_fit *fit, fos_arena *arena, fos_error *error)
{
    lasso_descent *descent = lasso_descent_new(sample, UINT32_MAX, arena);
    if (!descent)
        return fos_fail_memory(error);
    /* The penalty for an l1 of 1, on a target in standard scores. */
    double unit = sample->target_deviation / with->l1_ratio;
    path along = {sample, lasso_descent_threshold(descent, &fit->first),
                  unit * (1 - with->l1_ratio)};
    double l1 = along.top;
    if (along.top > FINEST)
        l1 = with->penalty > 0 ? with->penalty / unit
                               : choose_l1(&along, with->choose, rows, fit, arena);
    lasso_ending ending = reach(&along, descent, l1);
    if (arena->failed)
        return fos_fail_memory(error);
    if (fos_check_interrupt(error))
        return -1;
    fit->penalty = with->penalty > 0 ? with->penalty : l1 * unit;
    if (ending == LASSO_CROWDED && with->penalty > 0)
        return fos_fail(error,
                        "a penalty of %g keeps over %d coefficients, which is the limit. Raise "
                        "penalty or l1_ratio, or leave the penalty out to have it chosen",
                        with->penalty, LASSO_MAX_COEFFICIENTS);
    fit->converged = ending == LASSO_REACHED;
    write_coefficients(sample, descent,
                       fit->coefficients + pinned_count(&fit->seen) * (sample->inputs + 1));
    return 0;
}

int lasso_regress(const lasso_settings *with, const fos_table *training, fos_random *random,
                  lasso_fit *fit, fos_arena *arena, fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    *fit = (lasso_fit){.seen = classes_in(training), .penalty = with->penalty, .converged = true};
    if (training->rows == 0 || training->rows > INT32_MAX ||
        (!training->target && !fit->seen.count))
        return fos_fail(error, "a regression needs rows with an outcome");
    if ((!training->target && fos_weigh_classes(with->class_weights, training, weights, error)) ||
        fos_inputs_of(training, &fit->inputs, arena, error))
        return -1;
    size_t count = fit->inputs.count;
    fit->scale = (standard){FOS_TAKE(arena, double, count), FOS_TAKE(arena, double, count)};
    fit->coefficients = FOS_TAKE(arena, double, function_count(&fit->seen) * (count + 1));
    const fos_table *inputs = fos_inputs_encode(&fit->inputs, training, arena, error);
    if (!inputs)
        return -1;
    lasso_sample sample = lasso_sample_of(
        inputs, weights, with->penalty > 0 ? 0 : (uint32_t)with->folds, &fit->scale, random, arena);
    if (with->l1_ratio == 1)
        lasso_sample_drop_copies(&sample, arena);
    lasso_sample_condense(&sample, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    if (fabs(sample.target_mean) + sample.target_deviation > sqrt(FARTHEST))
        return fos_fail(error, "'%s' has values beyond %g; give it in a larger unit",
                        training->target_name, sqrt(FARTHEST));
    return sample.functions ? follow_path(with, &sample, training->rows, fit, arena, error) : 0;
}

size_t lasso_features(const lasso_fit *fit, size_t *features, fos_arena *arena)
{
    const fos_inputs *inputs = &fit->inputs;
    double *keys = FOS_TAKE(arena, double, inputs->features);
    size_t *scratch = FOS_TAKE(arena, size_t, inputs->features), count = 0;
    if (arena->failed)
        return 0;
    for (size_t k = 0; k < function_count(&fit->seen); k++)
        for (size_t i = 0; i < inputs->count; i++)
            keys[inputs->feature_of[i]] -= fabs(fit->coefficients[k * (inputs->count + 1) + i]);
    for (size_t f = 0; f < inputs->features; f++)
        if (keys[f] < 0)
            features[count++] = f;
    if (count == 0)
        features[count++] = inputs->feature_of[fit->first];
    fos_order_by_keys((fos_keys){keys, 1, 1}, features, count, scratch);
    return count;
}
