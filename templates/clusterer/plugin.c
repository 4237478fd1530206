/* Fuzzy c-means with a fuzzifier of 2, on each site alone. A point's memberships are in proportion
 * to 1 / distance^2, and a centre is the mean of the points, weighed by membership^2.
 * The contract is in foschia/clusterer.h. */
#include <foschia/clusterer.h>

#include <math.h>

typedef struct settings {
    int sweeps;
} settings;

/* Evenly along the diagonal of the points' box. */
static void start_centres(const fos_site *site, size_t clusters)
{
    for (size_t f = 0; f < site->features; f++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < site->points; i++) {
            low = fmin(low, site->values[f * site->points + i]);
            high = fmax(high, site->values[f * site->points + i]);
        }
        for (size_t c = 0; c < clusters; c++)
            site->centres[c * site->features + f] =
                low + (high - low) * ((double)c + 0.5) / (double)clusters;
    }
}

/* For type-1 the lower and upper memberships are equal. */
static void share_points(const fos_site *site, size_t clusters)
{
    for (size_t i = 0; i < site->points; i++) {
        double nearness[FOS_MAX_CLUSTERS], total = 0;
        for (size_t c = 0; c < clusters; c++) {
            double squares = 1e-300; /* for a point that lies on a centre */
            for (size_t f = 0; f < site->features; f++)
                squares += pow(
                    site->values[f * site->points + i] - site->centres[c * site->features + f], 2);
            total += nearness[c] = 1 / squares;
        }
        for (size_t c = 0; c < clusters; c++)
            site->lower[c * site->points + i] = site->upper[c * site->points + i] =
                (float)(nearness[c] / total);
    }
}

static void move_centre(const fos_site *site, size_t c)
{
    for (size_t f = 0; f < site->features; f++) {
        double sum = 0, mass = 0;
        for (size_t i = 0; i < site->points; i++) {
            double weight = pow(site->upper[c * site->points + i], 2);
            sum += weight * site->values[f * site->points + i];
            mass += weight;
        }
        if (mass > 0)
            site->centres[c * site->features + f] = sum / mass;
    }
}

/* Clusters are numbered in the order of their first feature. */
static void sink_centre(const fos_site *site, size_t c)
{
    size_t features = site->features;
    for (double *at = site->centres + c * features; c-- > 0 && at[0] < (at - features)[0];
         at -= features) {
        for (size_t f = 0; f < features; f++) {
            double moved = at[f];
            at[f] = (at - features)[f];
            (at - features)[f] = moved;
        }
    }
}

static int cluster(const void *params, fos_site *sites, size_t count, size_t clusters,
                   fos_error *error)
{
    (void)error;
    const settings *with = params;
    for (fos_site *site = sites; site < sites + count; site++) {
        if (site->points == 0)
            continue;
        start_centres(site, clusters);
        share_points(site, clusters);
        for (site->sweeps = 0; site->sweeps < (size_t)with->sweeps; site->sweeps++) {
            for (size_t c = 0; c < clusters; c++) {
                move_centre(site, c);
                sink_centre(site, c);
            }
            share_points(site, clusters);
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
    FOS_CLUSTERER(&api),
    .name = "PLUGIN_NAME",
    .summary = "Fuzzy c-means with a fuzzifier of 2, on each site alone",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
