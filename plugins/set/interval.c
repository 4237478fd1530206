/* An interval type-2 set over any type-1 set, whose uncertainty is in the terms' width. With a
 * footprint u, the lower bound is the base term with its neighbours 1 - u times as far from its
 * core, and the upper bound has them 1 + u times as far. Over the triangle (0, 2, 6) with u = 0.5,
 * the bounds are (1, 2, 4) and (-1, 2, 8). At u = 0 both are the base term exactly.
 *
 * The points are the lower bound's, then the upper bound's. */
#include <foschia/set.h>
#include <foschia/vector.h>

#include <math.h>

typedef struct settings {
    fos_component over;
    double footprint;
    bool tune;
} settings;

static const fos_set *base_of(const settings *with)
{
    return with->over.plugin->api;
}

static fos_set_layout base_layout(const settings *with)
{
    return base_of(with)->layout(with->over.params);
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    fos_set_layout base = base_layout(with);
    if (base.planes != 1 || 2 * base.points > FOS_MAX_POINTS || base.genes >= FOS_MAX_GENES)
        return fos_fail(error,
                        "over must be a type-1 set of at most %d points and %d genes, such as "
                        "set.triangle; set.%s is not",
                        FOS_MAX_POINTS / 2, FOS_MAX_GENES - 1, with->over.plugin->name);
    return 0;
}

static fos_set_layout layout(const void *params)
{
    const settings *with = params;
    fos_set_layout own = base_layout(with);
    own.points *= 2;
    own.parameters += with->tune; /* the footprint */
    if (with->tune)
        own.first_genes[own.genes++] = (float)with->footprint;
    own.planes = 2;
    own.plane_weight[0] = own.plane_weight[1] = 0.5F;
    return own;
}

static fos_span widened(fos_span span, float by)
{
    if (isfinite(span.left))
        span.left = fos_min(span.left - by * (span.core - span.left), span.core);
    if (isfinite(span.right))
        span.right = fos_max(span.right + by * (span.right - span.core), span.core);
    return span;
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    const settings *with = params;
    fos_set_layout base = base_layout(with);
    float footprint = with->tune ? genes[base.genes] : (float)with->footprint;
    base_of(with)->define(with->over.params, widened(span, -footprint), genes, points);
    base_of(with)->define(with->over.params, widened(span, footprint), genes, points + base.points);
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    const settings *with = params;
    const float *upper = points + base_layout(with).points;
    base_of(with)->membership(with->over.params, points, values, rows, planes);
    base_of(with)->membership(with->over.params, upper, values, rows, planes + rows);
}

static const fos_param schema[] = {
    FOS_COMPONENT(settings, over, "set", "triangle", "the type-1 set whose terms are blurred"),
    FOS_NUMBER(settings, footprint, 0.25, 0, 1,
               "how much narrower the lower bound is, and how much wider the upper"),
    FOS_BOOLEAN(settings, tune, true, "let the learner tune each term's footprint"),
};

static const fos_set api = {.layout = layout, .define = define, .membership = membership};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "interval",
    .summary = "Interval type-2 over any type-1 set",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
