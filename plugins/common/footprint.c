#include "footprint.h"

#include <math.h>

static const fos_set *base_of(const footprint_settings *with)
{
    return with->over.plugin->api;
}

static fos_set_layout base_layout(const footprint_settings *with)
{
    return base_of(with)->layout(with->over.params);
}

int footprint_check(const void *params, fos_error *error)
{
    const footprint_settings *with = params;
    fos_set_layout base = base_layout(with);
    if (base.planes != 1 || 2 * base.points > FOS_MAX_POINTS || base.genes >= FOS_MAX_GENES)
        return fos_fail(error,
                        "over must be a type-1 set of at most %d points and %d genes, such as "
                        "set.triangle; set.%s is not",
                        FOS_MAX_POINTS / 2, FOS_MAX_GENES - 1, with->over.plugin->name);
    return 0;
}

fos_set_layout footprint_layout(const void *params)
{
    const footprint_settings *with = params;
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

void footprint_define(const void *params, fos_span span, const float *genes, float *points)
{
    const footprint_settings *with = params;
    fos_set_layout base = base_layout(with);
    float footprint = with->tune ? genes[base.genes] : (float)with->footprint;
    base_of(with)->define(with->over.params, widened(span, -footprint), genes, points);
    base_of(with)->define(with->over.params, widened(span, footprint), genes, points + base.points);
}

/* Where the bounds all but meet, rounding can swap them. */
FOS_VECTORISED static void keep_below(const float *restrict upper, size_t rows,
                                      float *restrict lower)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        lower[i] = fos_min(lower[i], upper[i]);
}

void footprint_bounds(const void *params, const float *points, const float *values, size_t rows,
                      float *planes)
{
    const footprint_settings *with = params;
    const float *upper = points + base_layout(with).points;
    base_of(with)->membership(with->over.params, points, values, rows, planes);
    base_of(with)->membership(with->over.params, upper, values, rows, planes + rows);
    keep_below(planes + rows, rows, planes);
}
