/* A set whose terms fall from 1 at their core to 0 at their neighbours' along a smooth step:
 *
 *     membership = s^2 (3 - 2 s),  where s = 1 - |x - core| / |neighbour - core|.
 *
 * Halfway to a neighbour it is 0.5. fos.set.interval { over = ... } makes it type-2.
 * The contract is in foschia/set.h. */
#include <foschia/set.h>

#include <math.h>

typedef struct settings {
    int terms;
} settings;

/* To let learners tune the shape, ask for `genes` here, and place the points by them below. */
static fos_set_layout layout(const void *params)
{
    const settings *with = params;
    return (fos_set_layout){.terms = (size_t)with->terms,
                            .points = 3,
                            .parameters = 3,
                            .planes = 1,
                            .plane_weight = {1}};
}

/* Points are ascending positions on the feature's axis. A model saves nothing else of a term. */
static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params, (void)genes;
    points[0] = span.left;
    points[1] = span.core;
    points[2] = span.right;
}

/* A neighbour may be infinite, which makes a shoulder, or may lie on the core itself. */
static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    (void)params;
    float core = points[1];
    for (size_t i = 0; i < rows; i++) {
        float distance = fabsf(values[i] - core);
        float reach = values[i] < core ? core - points[0] : points[2] - core;
        float s = distance == 0 ? 1 : fos_max(0, 1 - distance / reach);
        planes[i] = fos_min(1, s * s * (3 - 2 * s));
    }
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, terms, 5, 2, FOS_MAX_TERMS, "terms for each feature"),
};

static const fos_set api = {.layout = layout, .define = define, .membership = membership};

static const fos_plugin plugin = {
    FOS_SET(&api), .name = "PLUGIN_NAME", .summary = "Type-1 terms that fall along a smooth step",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "up to {terms} smooth terms a feature",
    .templates = "PLUGIN_NAME", /* `foschia export` reads PLUGIN_NAME.c.in */
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
