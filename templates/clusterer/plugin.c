/* Fuzzy c-means with a fuzzifier of 2, on each point set alone. A point's memberships are in
 * proportion to 1 / distance^2, and a centre is the mean of the points, weighed by membership^2.
 * The contract is in foschia/clusterer.h. */
#include <foschia/clusterer.h>

#include <math.h>

typedef struct settings {
    int sweeps;
} settings;

/* Evenly along the diagonal of the points' box. */
static void start_centres(const fos_point_set *point_set, size_t clusters)
{
    for (size_t f = 0; f < point_set->features; f++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < point_set->points; i++) {
            low = fmin(low, point_set->values[f * point_set->points + i]);
            high = fmax(high, point_set->values[f * point_set->points + i]);
        }
        for (size_t c = 0; c < clusters; c++)
            point_set->centres[c * point_set->features + f] =
                low + (high - low) * ((double)c + 0.5) / (double)clusters;
    }
}

/* For type-1 the lower and upper memberships are equal. */
static void share_points(const fos_point_set *point_set, size_t clusters)
{
    for (size_t i = 0; i < point_set->points; i++) {
        double nearness[FOS_MAX_CLUSTERS], total = 0;
        for (size_t c = 0; c < clusters; c++) {
            double squares = 1e-300; /* for a point that lies on a centre */
            for (size_t f = 0; f < point_set->features; f++)
                squares += pow(point_set->values[f * point_set->points + i] -
                                   point_set->centres[c * point_set->features + f],
                               2);
            total += nearness[c] = 1 / squares;
        }
        for (size_t c = 0; c < clusters; c++)
            point_set->lower[c * point_set->points + i] =
                point_set->upper[c * point_set->points + i] = (float)(nearness[c] / total);
    }
}

static void move_centre(const fos_point_set *point_set, size_t c)
{
    for (size_t f = 0; f < point_set->features; f++) {
        double sum = 0, mass = 0;
        for (size_t i = 0; i < point_set->points; i++) {
            double weight = pow(point_set->upper[c * point_set->points + i], 2);
            sum += weight * point_set->values[f * point_set->points + i];
            mass += weight;
        }
        if (mass > 0)
            point_set->centres[c * point_set->features + f] = sum / mass;
    }
}

/* Clusters are numbered in the order of their first feature. */
static void sink_centre(const fos_point_set *point_set, size_t c)
{
    size_t features = point_set->features;
    for (double *at = point_set->centres + c * features; c-- > 0 && at[0] < (at - features)[0];
         at -= features) {
        for (size_t f = 0; f < features; f++) {
            double moved = at[f];
            at[f] = (at - features)[f];
            (at - features)[f] = moved;
        }
    }
}

static int cluster(const void *params, fos_point_set *point_sets, size_t count, size_t clusters,
                   fos_error *error)
{
    (void)error;
    const settings *with = params;
    for (fos_point_set *point_set = point_sets; point_set < point_sets + count; point_set++) {
        if (point_set->points == 0)
            continue;
        start_centres(point_set, clusters);
        share_points(point_set, clusters);
        for (point_set->sweeps = 0; point_set->sweeps < (size_t)with->sweeps; point_set->sweeps++) {
            for (size_t c = 0; c < clusters; c++) {
                move_centre(point_set, c);
                sink_centre(point_set, c);
            }
            share_points(point_set, clusters);
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, sweeps, 20, 1, 10000, "how many times the centres move"),
};

static const fos_clusterer api = {.cluster = cluster};

static const fos_plugin plugin = {
    FOS_CLUSTERER(&api), .name = "PLUGIN_NAME",
    .summary = "Fuzzy c-means with a fuzzifier of 2, on each site alone",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "fuzzy c-means of {sweeps} sweeps", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
