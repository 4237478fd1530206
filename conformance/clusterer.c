/* What clusterer.h promises. */
#include "suite.h"

#include <foschia/clusterer.h>

#include <math.h>

/* Point i lies near (i % groups) times 10 in every feature. */
static fos_point_set draw_point_set(subject *on, size_t points, size_t features, size_t groups,
                                    double spread)
{
    double *values = BUFFER(on, double, points *features);
    for (size_t i = 0; i < points * features; i++)
        values[i] = 10 * (double)(i % points % groups) + spread * fos_random_normal(&on->random);
    return (fos_point_set){points, features, .values = values};
}

static void check_point_set(const fos_point_set *point_set, size_t clusters)
{
    for (size_t i = 0; point_set->points && i < clusters * point_set->features; i++)
        MUST(isfinite(point_set->centres[i]), "a centre is unwritten or not finite");
    for (size_t i = 0; i < point_set->points; i++) {
        double total = 0;
        for (size_t c = 0; c < clusters; c++) {
            float lower = point_set->lower[c * point_set->points + i],
                  upper = point_set->upper[c * point_set->points + i];
            MUST(lower >= 0 && lower <= upper && upper <= 1 + 1e-6F,
                 "a membership is from %g to %g", lower, upper);
            total += (lower + upper) / 2;
        }
        MUST(fabs(total - 1) <= 1e-4, "the memberships of point %zu add up to %g", i, total);
    }
}

static void cluster(subject *on, fos_point_set *point_sets, size_t count, size_t clusters)
{
    const fos_clusterer *api = on->api;
    for (fos_point_set *point_set = point_sets; point_set < point_sets + count; point_set++) {
        point_set->centres = BUFFER(on, double, clusters * point_set->features);
        point_set->lower = BUFFER(on, float, clusters * point_set->points);
        point_set->upper = BUFFER(on, float, clusters * point_set->points);
    }
    MUST_SUCCEED(CALL(api, cluster)(on->params, point_sets, count, clusters, &on->error),
                 &on->error);
    for (size_t s = 0; s < count; s++)
        check_point_set(&point_sets[s], clusters);
}

static void shares_each_point_out(subject *on)
{
    const size_t counts[] = {2, 3, FOS_MAX_CLUSTERS};
    for (size_t i = 0; i < FOS_COUNT(counts); i++) {
        fos_point_set point_sets[] = {draw_point_set(on, 101, 1 + i, 3, 2),
                                      draw_point_set(on, 0, 1 + i, 3, 2),
                                      draw_point_set(on, 77, 1 + i, 3, 2)};
        cluster(on, point_sets, FOS_COUNT(point_sets), counts[i]);
    }
}

static void takes_few_distinct_points(subject *on)
{
    for (size_t points = 1; points < 100; points *= 7) {
        fos_point_set point_set = draw_point_set(on, points, 2, points % 2 + (points > 7), 0);
        cluster(on, &point_set, 1, 4);
    }
}

static void finds_plain_clusters(subject *on)
{
    fos_point_set point_set = draw_point_set(on, 300, 2, 3, 0.5);
    cluster(on, &point_set, 1, 3);
    for (size_t c = 0; c < 3; c++) {
        MUST(fabs(point_set.centres[2 * c] - 10 * (double)c) < 2,
             "centre %zu is at %g, and not near %zu", c, point_set.centres[2 * c], 10 * c);
        MUST(point_set.upper[c * point_set.points + c] > 0.5,
             "a point belongs to its own cluster by %g", point_set.upper[c * point_set.points + c]);
    }
}

static uint64_t digest(subject *on)
{
    fos_point_set point_set = draw_point_set(on, 2000, 2, 3, 3);
    cluster(on, &point_set, 1, 3);
    return hashed(0, point_set.upper, 3 * point_set.points * sizeof(float));
}

static const promise promises[] = {
    PROMISE(shares_each_point_out, "gives each point memberships whose midpoints add up to 1"),
    PROMISE(takes_few_distinct_points, "takes fewer distinct points than clusters"),
    PROMISE(finds_plain_clusters, "finds three plain clusters, in the order of the first feature"),
};

SUITE(clusterer, promises, digest);
