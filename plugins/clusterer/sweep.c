/* Type-1 centres are v_i = sum_k u_ik^m x_k / sum_k u_ik^m.
 *
 * Type-2 solves at two fuzzifiers, and a membership is the interval between the answers (Hwang and
 * Rhee 2007). A centre is then the midpoint of the Karnik-Mendel interval, feature by feature, with
 * weights from lower^2 to upper^2. That departs from (32) of Zarinbal et al. 2015, which depends on
 * the origin and can leave the range of the data. An empty cluster keeps its centre. */
#include "sweep.h"

#include "common/exponential.h"

#include <math.h>

enum { MOST_SWITCHES = 50 };
static const double EMPTY = 1e-90;

static size_t block_size(const sample *points, size_t first)
{
    return points->points - first < BLOCK ? points->points - first : BLOCK;
}

/* A short block is padded with `filler`, in `padded`. */
FOS_INLINE const double *block_of(const double *numbers, size_t count, double filler, strip *padded)
{
    if (count == BLOCK)
        return numbers;
    for (size_t k = 0; k < BLOCK; k++)
        padded->at[k] = k < count ? numbers[k] : filler;
    return padded->at;
}

FOS_VECTORISED static void square_gaps(const sample *points, size_t first, const double *centres,
                                       size_t clusters, double scale, strip *restrict distances)
{
    for (size_t f = 0; f < points->features; f++) {
        const double *start = points->values + f * points->points + first;
        strip padded;
        const double *restrict x = block_of(start, block_size(points, first), *start, &padded);
        for (size_t i = 0; i < clusters; i++) {
            double centre = centres[i * points->features + f];
            for (size_t k = 0; k < BLOCK; k++)
                distances[i].at[k] = (f ? distances[i].at[k] : LEAST_DISTANCE) +
                                     scale * (x[k] - centre) * (x[k] - centre);
        }
    }
}

void measure_distances(const sample *points, size_t first, const double *centres, size_t clusters,
                       double variance, strip *distances)
{
    square_gaps(points, first, centres, clusters, 1 / variance, distances);
}

FOS_INLINE void add_products(const double *restrict a, const double *restrict b, double offset,
                             double *restrict lanes)
{
    FOS_EACH_LANE (lane) {
        double sum = lanes[lane];
        for (size_t start = 0; start < BLOCK; start += FOS_LANES)
            sum += a[start + lane] * (b[start + lane] - offset);
        lanes[lane] = sum;
    }
}

static double sum_of(const double *lanes)
{
    double sum = 0;
    for (size_t lane = 0; lane < FOS_LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* Each cluster sums its weights, its share of the objective, and its pull along each feature. */
enum { WEIGHT, OBJECTIVE, PULLS };

size_t sweep_scratch(size_t clusters, size_t features)
{
    return clusters * (PULLS + features) * FOS_LANES;
}

static double *lanes_of(const sweep *job, size_t cluster, size_t sum)
{
    return job->scratch + (cluster * (PULLS + job->points->features) + sum) * FOS_LANES;
}

/* Turns `memberships` into u^m. */
FOS_VECTORISED static void accumulate(const sweep *job, size_t first, const strip *distances,
                                      strip *restrict memberships)
{
    const sample *points = job->points;
    size_t count = block_size(points, first);
    double m = job->fuzzifiers[0];
    strip each, padded;
    for (size_t k = 0; k < BLOCK; k++)
        each.at[k] = k < count ? 1 : 0;
    const double *counts =
        points->counts ? block_of(points->counts + first, count, 0, &each) : each.at;
    for (size_t i = 0; i < job->clusters; i++) {
        double *restrict u = memberships[i].at;
        if (m == 2)
            for (size_t k = 0; k < BLOCK; k++)
                u[k] *= u[k];
        else
            for (size_t k = 0; k < BLOCK; k++)
                u[k] = fos_exp(m * fos_log(u[k]));
        add_products(u, counts, 0, lanes_of(job, i, WEIGHT));
        for (size_t k = 0; k < BLOCK; k++)
            u[k] *= counts[k];
        add_products(u, distances[i].at, 0, lanes_of(job, i, OBJECTIVE));
        for (size_t f = 0; f < points->features; f++)
            add_products(u,
                         block_of(points->values + f * points->points + first, count, 0, &padded),
                         job->centres[i * points->features + f], lanes_of(job, i, PULLS + f));
    }
}

FOS_VECTORISED static void store(const sweep *job, size_t first, const strip *one,
                                 const strip *other)
{
    size_t count = block_size(job->points, first);
    for (size_t i = 0; i < job->clusters; i++) {
        float *restrict lower = job->points->lower + i * job->points->points + first;
        float *restrict upper = job->points->upper + i * job->points->points + first;
        for (size_t k = 0; k < count; k++) {
            lower[k] = (float)fos_lesser(one[i].at[k], other[i].at[k]);
            upper[k] = (float)fos_greater(one[i].at[k], other[i].at[k]);
        }
    }
}

FOS_INLINE double switched_weight(float lower, float upper, double beyond)
{
    double bound = beyond >= 0 ? upper : lower;
    return bound * bound;
}

/* How far from `at` the mean lies, when the points on `side` (-1 or 1) of it weigh their most and
 * the others their least. */
FOS_VECTORISED static double switched_pull(const sample *points, size_t cluster, size_t feature,
                                           double at, double side)
{
    const double *x = points->values + feature * points->points, *counts = points->counts;
    const float *lower = points->lower + cluster * points->points;
    const float *upper = points->upper + cluster * points->points;
    double weights[FOS_LANES] = {0}, pulls[FOS_LANES] = {0};
    size_t k = 0;
    for (; !counts && k + FOS_LANES <= points->points; k += FOS_LANES)
        FOS_EACH_LANE (lane) {
            double gap = x[k + lane] - at;
            double weight = switched_weight(lower[k + lane], upper[k + lane], side * gap);
            weights[lane] += weight;
            pulls[lane] += weight * gap;
        }
    for (; k < points->points; k++) {
        double gap = x[k] - at;
        double weight = switched_weight(lower[k], upper[k], side * gap) * (counts ? counts[k] : 1);
        weights[0] += weight;
        pulls[0] += weight * gap;
    }
    return sum_of(weights) > EMPTY ? sum_of(pulls) / sum_of(weights) : 0;
}

static double interval_end(const sweep *job, size_t cluster, size_t feature, double side)
{
    double end = job->centres[cluster * job->points->features + feature];
    for (int round = 0; round < MOST_SWITCHES; round++) {
        double pull = switched_pull(job->points, cluster, feature, end, side);
        end += pull;
        if (pull * pull < 1e-20 * job->variance)
            break;
    }
    return end;
}

static double move_centre(const sweep *job, size_t cluster, bool is_interval)
{
    double *centre = job->centres + cluster * job->points->features, moved = 0;
    double weight = sum_of(lanes_of(job, cluster, WEIGHT));
    for (size_t f = 0; f < job->points->features; f++) {
        double step = weight > EMPTY ? sum_of(lanes_of(job, cluster, PULLS + f)) / weight : 0;
        if (is_interval)
            step = (interval_end(job, cluster, f, -1) + interval_end(job, cluster, f, 1)) / 2 -
                   centre[f];
        centre[f] += step;
        moved += step * step;
    }
    return sqrt(moved / job->variance);
}

sweep_result run_sweep(const sweep *job)
{
    const sample *points = job->points;
    size_t bounds = job->fuzzifiers[0] == job->fuzzifiers[1] ? 1 : 2;
    strip distances[FOS_MAX_CLUSTERS], memberships[2][FOS_MAX_CLUSTERS];
    advice peers;
    memset(job->scratch, 0, sweep_scratch(job->clusters, points->features) * sizeof(double));
    for (size_t first = 0; first < points->points; first += BLOCK) {
        measure_distances(points, first, job->centres, job->clusters, job->variance, distances);
        if (job->advise)
            job->advise(job->context, first, &peers);
        for (size_t b = 0; b < bounds; b++)
            if (job->advise)
                solve_advised(distances, &peers, job->clusters, job->fuzzifiers[b], memberships[b]);
            else
                solve_alone(distances, job->clusters, job->fuzzifiers[b], memberships[b]);
        store(job, first, memberships[0], memberships[bounds - 1]);
        if (bounds == 1)
            accumulate(job, first, distances, memberships[0]);
    }
    sweep_result result = {0};
    for (size_t i = 0; i < job->clusters; i++) {
        result.movement = fmax(result.movement, move_centre(job, i, bounds == 2));
        result.objective += sum_of(lanes_of(job, i, OBJECTIVE));
    }
    return result;
}
