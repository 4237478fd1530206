/* With a hundred patients and a thousand features, the best rules on the training rows are mostly
 * luck, and so are tuned terms. What holds on new patients is an average of several weak signs.
 *
 * Each feature offers one sign: a ramp between two fixed percentiles, or each of its categories.
 * Forward stagewise regression takes small steps along the sign that best fits what is left of the
 * class, until one more sign would be too many. A ridge makes it share the weight among correlated
 * signs, so it follows the elastic net's path.
 *
 * The sum is overfitted or shrunk by an unknown amount. So the path is also run in folds of whole
 * patients, and a logistic line through the held-out sums turns the sum into log odds. */
#include "signature.h"

#include "price.h"

#include <math.h>
#include <string.h>

/* STEPS are the most for each sign that the path may hold. */
enum { FOLDS = 5, STEPS = 25, NEWTON_STEPS = 25 };

/* The share of the marks that the ramp leaves out at each end. */
#define RAMP_INSET 0.15
#define STEP 0.1
/* Times the share of the class's variance that the best sign leaves. */
#define RIDGE 0.6
/* The path ends early where the best fit that is left falls below this share of the first. */
#define SPENT 0.25
/* A sign with less variance is constant. */
#define LEAST_VARIANCE 1e-4
/* The prior of the line's slope, in which 1 takes the sum at its word. A slope stays above 0, so
 * that the scores still rank where the folds found nothing. */
#define USUAL_SLOPE 0.7
#define SLOPE_VARIANCE 0.5
#define LEAST_SLOPE 0.1

typedef struct sign {
    clause clause;
    double mean, per_deviation; /* on the rows of the last path; the latter is 0 for a constant */
    double fit;                 /* its covariance with what is left of the class, standardised */
} sign;

typedef struct signs {
    const judge *by;
    size_t count, length, most;
    size_t classes[2];
    sign *each;
    float *degrees;   /* sign after sign, on each row of the view */
    float *truth;     /* 1 on the rows of the second class */
    float *say;       /* on the rows of the last path */
    float *weighted;  /* scratch for the rows */
    double *overlaps; /* of each sign on the path with all signs */
} signs;

/* Log odds, before their calibration, are the sum of weight x (degree - mean). */
typedef struct path {
    size_t count, signs[LONGEST_SIGNATURE];
    double weights[LONGEST_SIGNATURE];
} path;

/* Log odds are intercept + slope x the path's sum. */
typedef struct line {
    double intercept, slope, loss;
} line;

FOS_VECTORISED static float dot(const float *first, const float *second, size_t length)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += first[i + l] * second[i + l];
    return fos_lanes_sum(lanes);
}

static const float *degrees_of(const signs *of, size_t index)
{
    return of->degrees + index * of->length;
}

/* Fills `weighted` with the rows' say times their distance from the mean. */
static void centre(signs *of, const float *values, double mean)
{
    for (size_t i = 0; i < of->length; i++)
        of->weighted[i] = of->say[i] * (values[i] - (float)mean);
}

static void measure_signs(signs *of, double share)
{
    for (size_t s = 0; s < of->count; s++) {
        const float *degrees = degrees_of(of, s);
        of->each[s].mean = dot(of->say, degrees, of->length);
        centre(of, degrees, of->each[s].mean);
        double variance = dot(of->weighted, degrees, of->length);
        of->each[s].per_deviation = variance > LEAST_VARIANCE ? 1 / sqrt(variance) : 0;
    }
    centre(of, of->truth, share);
    for (size_t s = 0; s < of->count; s++)
        of->each[s].fit =
            of->each[s].per_deviation * dot(of->weighted, degrees_of(of, s), of->length);
}

static void join_path(signs *of, path *found, size_t index, double ridge)
{
    double *overlaps = of->overlaps + found->count * of->count;
    centre(of, degrees_of(of, index), of->each[index].mean);
    for (size_t s = 0; s < of->count; s++)
        overlaps[s] = of->each[index].per_deviation * of->each[s].per_deviation *
                      dot(of->weighted, degrees_of(of, s), of->length);
    overlaps[index] += ridge;
    found->signs[found->count++] = index;
}

static size_t best_sign(const signs *of)
{
    size_t best = 0;
    for (size_t s = 1; s < of->count; s++)
        best = fabs(of->each[s].fit) > fabs(of->each[best].fit) ? s : best;
    return best;
}

/* On the rows outside a fold; FOLDS for all of them. */
static path follow_path(signs *of, size_t fold)
{
    double total = 0;
    for (size_t i = 0; i < of->length; i++)
        total += of->say[i] = of->by->patient[i] % FOLDS == fold ? 0 : of->by->say[i];
    for (size_t i = 0; i < of->length && total > 0; i++)
        of->say[i] /= (float)total;
    double share = dot(of->say, of->truth, of->length), variance = share * (1 - share);
    path found = {0};
    if (variance < LEAST_VARIANCE)
        return found;
    measure_signs(of, share);
    double first = fabs(of->each[best_sign(of)].fit),
           ridge = RIDGE * (1 - first * first / variance);
    for (size_t step = 0; step < STEPS * of->most; step++) {
        size_t best = best_sign(of), at = 0;
        while (at < found.count && found.signs[at] != best)
            at++;
        if (at == of->most || fabs(of->each[best].fit) <= SPENT * first)
            break;
        if (at == found.count)
            join_path(of, &found, best, ridge);
        double by = STEP * of->each[best].fit / (1 + ridge);
        found.weights[at] += by * of->each[best].per_deviation / variance;
        for (size_t s = 0; s < of->count; s++)
            of->each[s].fit -= by * of->overlaps[at * of->count + s];
    }
    return found;
}

static void hold_out(signs *of, double *sums)
{
    for (size_t fold = 0; fold < FOLDS; fold++) {
        path found = follow_path(of, fold);
        for (size_t i = 0; i < of->length; i++)
            for (size_t k = 0; k < found.count && of->by->patient[i] % FOLDS == fold; k++)
                sums[i] += found.weights[k] *
                           (degrees_of(of, found.signs[k])[i] - of->each[found.signs[k]].mean);
    }
}

/* Newton's method, with steps of at most 1. */
static line calibrate(const signs *of, const double *sums)
{
    double prior = 1 / (SLOPE_VARIANCE * of->by->evidence);
    line at = {.slope = USUAL_SLOPE};
    for (size_t step = 0; step < NEWTON_STEPS; step++) {
        double fall[2] = {0, prior * (USUAL_SLOPE - at.slope)}, bend[3] = {1e-9, 0, prior};
        at.loss = 0;
        for (size_t i = 0; i < of->length; i++) {
            double p = 1 / (1 + exp(-at.intercept - at.slope * sums[i]));
            double say = of->by->say[i], miss = say * (of->truth[i] - p),
                   spread = say * p * (1 - p);
            at.loss -= say * log(fmax(of->truth[i] > 0 ? p : 1 - p, 1e-12));
            fall[0] += miss;
            fall[1] += miss * sums[i];
            bend[0] += spread;
            bend[1] += spread * sums[i];
            bend[2] += spread * sums[i] * sums[i];
        }
        double by =
            (fall[1] - bend[1] * fall[0] / bend[0]) / (bend[2] - bend[1] * bend[1] / bend[0]);
        by = fmax(fmax(fmin(by, 1), -1), LEAST_SLOPE - at.slope);
        double shift = fmax(fmin((fall[0] - bend[1] * by) / bend[0], 1), -1);
        if (fabs(by) + fabs(shift) < 1e-4)
            break;
        at.slope += by;
        at.intercept += shift;
    }
    return at;
}

static void list_signs(signs *of, encoding *code, genome *made)
{
    const fos_set_layout *layout = &code->view->logic->layout;
    for (uint32_t f = 0; f < code->view->table->columns; f++) {
        const scale *on = &code->scales[f];
        if (on->most_terms < 2)
            continue;
        if (!on->crisp)
            genome_tuning(code, made, f)->ruler = scale_spread(on, 2, RAMP_INSET);
        genome_decode_partition(code, made, f);
        fos_relation relation = on->crisp ? FOS_IS : FOS_AT_LEAST;
        for (size_t term = on->crisp && on->most_terms > 2 ? 0 : 1;
             term < (on->crisp ? on->most_terms : 2); term++) {
            fos_condition condition =
                fos_condition_of(code->view->logic, code->partitions, f, term, relation);
            const float *planes = fos_evaluator_membership(of->by->evaluator, &condition);
            for (size_t i = 0; i < of->length; i++)
                of->degrees[of->count * of->length + i] =
                    fos_mean_of_planes(planes, i, of->length, layout->planes, layout->plane_weight);
            of->each[of->count++].clause = (clause){f, (uint16_t)term, (uint16_t)relation};
        }
    }
}

/* "High speaks for one class" and "low speaks for the other" differ only by a constant. A rule is
 * for the rarer class, as in a risk score, unless it would mislead: it then fires on too many of
 * the others. */
static void turn_rule(const signs *of, encoding *code, genome *made, coded_rule *rule)
{
    const scale *on = &code->scales[rule->clauses->feature];
    size_t rarer = of->classes[dot(of->say, of->truth, of->length) <= 0.5F];
    if (on->crisp && on->most_terms > 2)
        return;
    for (size_t tried = 0; tried < 2; tried++) {
        const fos_rule *decoded = genome_decode(code, made) + (rule - made->rules);
        if (rule->consequent == rarer ? doubt_of(fos_evaluator_fire(of->by->evaluator, decoded, 1),
                                                 code->view->table->classes) == 0
                                      : tried > 0)
            return;
        rule->consequent = (uint16_t)(of->classes[0] + of->classes[1] - rule->consequent);
        rule->clauses->term = (uint16_t)(1 - rule->clauses->term);
        if (!on->crisp)
            rule->clauses->relation = rule->clauses->term ? FOS_AT_LEAST : FOS_AT_MOST;
    }
}

static void write_rules(signs *of, encoding *code, const path *found, line at, genome *made)
{
    made->count = 1;
    made->sharpness = HEAVIEST;
    for (size_t k = 0; k < found->count; k++) {
        coded_rule *rule = &made->rules[made->count++];
        *rule = (coded_rule){(uint16_t)of->classes[found->weights[k] > 0],
                             1,
                             (float)fabs(at.slope * found->weights[k]),
                             {of->each[found->signs[k]].clause}};
        made->conditions++;
        turn_rule(of, code, made, rule);
    }
    /* The default makes the mean log odds the line's intercept. */
    const fos_set_layout *layout = &code->view->logic->layout;
    const fos_fired *fired =
        fos_evaluator_fire(of->by->evaluator, genome_decode(code, made), made->count);
    double rest = at.intercept;
    for (size_t r = 1; r < made->count; r++) {
        double weight =
            made->rules[r].weight * (made->rules[r].consequent == of->classes[1] ? 1.0 : -1);
        for (size_t p = 0; p < layout->planes; p++)
            rest -= weight * layout->plane_weight[p] *
                    dot(of->say, fired[r].firing + p * of->length, of->length);
    }
    made->rules[0] = (coded_rule){.consequent = (uint16_t)of->classes[rest > 0],
                                  .weight = fos_max((float)fabs(rest), LIGHTEST)};
}

signature signature_fit(encoding *code, const judge *by, size_t most, fos_arena *arena)
{
    const fos_view *view = by->view;
    signs of = {.by = by, .length = view->length, .most = most};
    size_t present = 0, room = 0;
    for (size_t c = 0; c < view->table->classes; c++)
        if (view->count[c] > 0 && present++ < 2)
            of.classes[present - 1] = c;
    if (present != 2 || !by->is_additive || most == 0)
        return (signature){0};
    for (size_t f = 0; f < view->table->columns; f++)
        room += code->scales[f].crisp ? code->scales[f].most_terms : 1;
    of.each = FOS_TAKE(arena, sign, room);
    of.degrees = fos_arena_take(arena, room, of.length * sizeof(float));
    of.truth = FOS_TAKE(arena, float, of.length);
    of.say = FOS_TAKE(arena, float, of.length);
    of.weighted = FOS_TAKE(arena, float, of.length);
    of.overlaps = fos_arena_take(arena, room, most * sizeof(double));
    double *sums = FOS_TAKE(arena, double, of.length);
    genome *made = fos_arena_take(arena, 1, code->size);
    if (arena->failed)
        return (signature){0};

    for (size_t i = 0; i < view->count[of.classes[1]]; i++)
        of.truth[view->start[of.classes[1]] + i] = 1;
    list_signs(&of, code, memcpy(made, code->blank, code->size));
    if (of.count == 0)
        return (signature){0};
    hold_out(&of, sums);
    line at = calibrate(&of, sums);
    path found = follow_path(&of, FOLDS);
    write_rules(&of, code, &found, at, made);
    return (signature){found.count ? made : NULL, at.loss};
}
