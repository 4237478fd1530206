/* Four clusterers, each in type-1 and interval type-2. */
#include "procedure.h"

static const double LEAST_FUZZIFIER = 1.05;

#define SHARED_PARAMS(most_sweeps, least_movement)                                                 \
    FOS_INTEGER(settings, type, 1, 1, 2, "1, or 2 for interval type-2 memberships"),               \
        FOS_NUMBER(settings, fuzzifier, 2, 1.05, 10, "m: the higher, the fuzzier"),                \
        FOS_NUMBER(settings, spread, 0.5, 0, 5, "type-2 solves at m - spread and m + spread"),     \
        FOS_INTEGER(settings, sweeps, most_sweeps, 1, 100000, "the most updates of the centres"),  \
        FOS_NUMBER(settings, tolerance, least_movement, 0, 1,                                      \
                   "stops when no centre moves this many standard deviations")

#define STRENGTH(value)                                                                            \
    FOS_NUMBER(settings, strength, value, 1e-9, 1e9,                                               \
               "the weight of the relative entropy, against the mean cost of a point")

#define REACH                                                                                      \
    FOS_INTEGER(settings, reach, 1, 1, 10000, "how many point sets on each side are peers")

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    if (with->type == 1 || with->fuzzifier - with->spread >= LEAST_FUZZIFIER)
        return 0;
    fos_error_set(error, "fuzzifier - spread must be at least %g, and is %g; lower the spread",
                  LEAST_FUZZIFIER, with->fuzzifier - with->spread);
    return fos_fail_on(error, "spread");
}

#define METHODS(method)                                                                            \
    "{type=2?interval type-2|type-1}{-type} " method " with a fuzzifier of {fuzzifier}"            \
    "{type=2? ± {spread} {@Hwang C, Rhee FC. Uncertain fuzzy clustering: interval type-2 fuzzy "  \
    "approach to C-means. IEEE Transactions on Fuzzy Systems 2007;15:107–120.}}"

#define CLUSTERER(title, shared, about, words, ...)                                                \
    static int run_##title(const void *params, fos_point_set *point_sets, size_t count,            \
                           size_t clusters, fos_error *error)                                      \
    {                                                                                              \
        return cluster_point_sets(params, shared, point_sets, count, clusters, error);             \
    }                                                                                              \
    static const fos_param title##_schema[] = {__VA_ARGS__};                                       \
    static const fos_clusterer title##_api = {run_##title};                                        \
    static const fos_plugin title = {FOS_CLUSTERER(&title##_api),                                  \
                                     .name = #title,                                               \
                                     .summary = (about),                                           \
                                     .methods = (words),                                           \
                                     FOS_SCHEMA(settings, title##_schema),                         \
                                     .check = check,                                               \
                                     .state_version = 1}

CLUSTERER(cmeans, SHARE_NOTHING, "Fuzzy c-means, in type-1 or interval type-2",
          METHODS("c-means {@Bezdek JC, Ehrlich R, Full W. FCM: the fuzzy c-means clustering "
                  "algorithm. Computers & Geosciences 1984;10(2–3):191–203.}"),
          SHARED_PARAMS(200, 1e-4));

CLUSTERER(entropy, SHARE_SIZES,
          "Relative-entropy c-means: memberships lean towards the clusters' sizes",
          METHODS("relative-entropy c-means {@Zarinbal M, Fazel Zarandi MH, Turksen I. Relative "
                  "entropy fuzzy c-means clustering. Information Sciences 2014;260:74–97.}"),
          SHARED_PARAMS(30, 1e-3), STRENGTH(0.3));

CLUSTERER(horizontal, SHARE_MEMBERSHIPS,
          "Collaborative c-means: point sets share their memberships of the same points",
          METHODS("c-means in which neighbouring slices collaborate {@Pedrycz W. Collaborative "
                  "fuzzy clustering. Pattern Recognition Letters 2002;23:1675–1686.},"),
          SHARED_PARAMS(4, 1e-3), STRENGTH(1), REACH);

CLUSTERER(
    vertical, SHARE_CENTRES,
    "Collaborative c-means: point sets with the same features share their centres",
    METHODS("c-means in which neighbouring slices share their centres {@Pedrycz W. Collaborative "
            "fuzzy clustering. Pattern Recognition Letters 2002;23:1675–1686.},"),
    SHARED_PARAMS(30, 1e-3), STRENGTH(1), REACH);

FOS_MODULE(&cmeans, &entropy, &horizontal, &vertical);
