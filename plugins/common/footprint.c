#include "footprint.h"

#include <math.h>

const char *const uncertain_names[] = {"width", "mean", NULL};

/* The points of a bound whose sides have a top each. */
enum { LEFT_FOOT, LEFT_TOP, RIGHT_TOP, RIGHT_FOOT, SIDE_POINTS };

enum { TILE = 32 * FOS_LANES };

static const fos_set *base_of(const footprint_settings *with)
{
    return with->over.plugin->api;
}

static fos_set_layout base_layout(const footprint_settings *with)
{
    return base_of(with)->layout(with->over.params);
}

static size_t points_a_bound(const footprint_settings *with, size_t base_points)
{
    return with->uncertain == UNCERTAIN_MEAN ? SIDE_POINTS : base_points;
}

int footprint_check(const void *params, fos_error *error)
{
    const footprint_settings *with = params;
    fos_set_layout base = base_layout(with);
    if (base_of(with)->input_width) {
        fos_error_set(error, "set.%s must be the outer set; put this one in its `over`",
                      with->over.plugin->name);
        return fos_fail_on(error, "over");
    }
    if (base.planes != 1 || 2 * base.points > FOS_MAX_POINTS || base.genes >= FOS_MAX_GENES) {
        fos_error_set(error,
                      "over must be a type-1 set of at most %d points and %d genes, such as "
                      "set.triangle; set.%s is not",
                      FOS_MAX_POINTS / 2, FOS_MAX_GENES - 1, with->over.plugin->name);
        return fos_fail_on(error, "over");
    }
    if (with->uncertain == UNCERTAIN_MEAN && base.points < 3)
        return fos_fail(error,
                        "an uncertain mean needs terms of 3 or 4 points, and those of set.%s have "
                        "%zu; use uncertain = \"width\"",
                        with->over.plugin->name, base.points);
    return 0;
}

fos_set_layout footprint_layout(const void *params)
{
    const footprint_settings *with = params;
    fos_set_layout own = base_layout(with);
    own.points = 2 * points_a_bound(with, own.points);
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

/* Moves the sides of a term of `count` points outwards. */
static void slide(const float *term, size_t count, fos_span span, float by, float *bound)
{
    float left = isfinite(span.left) ? by * (span.core - span.left) / 2 : 0;
    float right = isfinite(span.right) ? by * (span.right - span.core) / 2 : 0;
    bound[LEFT_FOOT] = term[0] - left;
    bound[LEFT_TOP] = term[1] - left;
    bound[RIGHT_TOP] = term[count - 2] + right;
    bound[RIGHT_FOOT] = term[count - 1] + right;
}

void footprint_define(const void *params, fos_span span, const float *genes, float *points)
{
    const footprint_settings *with = params;
    fos_set_layout base = base_layout(with);
    float footprint = with->tune ? genes[base.genes] : (float)with->footprint;
    float *upper = points + points_a_bound(with, base.points), term[FOS_MAX_POINTS];
    if (with->uncertain == UNCERTAIN_MEAN) {
        base_of(with)->define(with->over.params, span, genes, term);
        slide(term, base.points, span, -footprint, points);
        slide(term, base.points, span, footprint, upper);
    } else {
        base_of(with)->define(with->over.params, widened(span, -footprint), genes, points);
        base_of(with)->define(with->over.params, widened(span, footprint), genes, upper);
    }
}

/* Scales the values, and then keeps them below their limits. */
FOS_VECTORISED static void keep_below(const float *restrict limits, float scale, size_t rows,
                                      float *restrict values)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        values[i] = fos_min(scale * values[i], limits[i]);
}

FOS_VECTORISED static void keep_above(const float *restrict limits, size_t rows,
                                      float *restrict values)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        values[i] = fos_max(values[i], limits[i]);
}

/* Where the tops have crossed, a non-singleton input meets each side only up to the place where the
 * sides meet, and the better side counts. A vertical side has no length there. */
static bool part_input(const float *bound, fos_input *on_left, fos_input *on_right)
{
    float rise = bound[LEFT_TOP] - bound[LEFT_FOOT], fall = bound[RIGHT_FOOT] - bound[RIGHT_TOP];
    float crossed = bound[LEFT_TOP] - bound[RIGHT_TOP];
    if (!(on_left->width > 0 && crossed > 0 && isfinite(rise + fall)))
        return false;
    float meeting = bound[RIGHT_TOP] + crossed * (fall / (rise + fall));
    on_left->most = rise > 0 ? meeting : -INFINITY;
    on_right->least = fall > 0 ? meeting : INFINITY;
    return true;
}

/* Each side is a base term with a shoulder in place of its other side. */
static void measure_sides(fos_component base, size_t base_points, const float *bound,
                          fos_input input, const float *values, size_t rows, float *plane)
{
    float left[] = {bound[LEFT_FOOT], bound[LEFT_TOP], bound[LEFT_TOP], 0};
    float right[] = {-INFINITY, bound[RIGHT_TOP], bound[RIGHT_TOP], 0}, other[TILE];
    left[base_points - 1] = INFINITY;
    right[base_points - 1] = bound[RIGHT_FOOT];
    fos_input on_left = input, on_right = input;
    bool is_parted = part_input(bound, &on_left, &on_right);
    fos_set_measure(base, left, on_left, values, rows, plane);
    for (size_t first = 0; first < rows; first += TILE) {
        size_t count = rows - first < TILE ? rows - first : TILE;
        fos_set_measure(base, right, on_right, values + first, count, other);
        if (is_parted)
            keep_above(other, count, plane + first);
        else
            keep_below(other, 1, count, plane + first);
    }
}

static void measure_bound(const footprint_settings *with, size_t base_points, const float *bound,
                          fos_input input, const float *values, size_t rows, float *plane)
{
    if (points_a_bound(with, base_points) == SIDE_POINTS &&
        (base_points < SIDE_POINTS || bound[LEFT_TOP] > bound[RIGHT_TOP]))
        measure_sides(with->over, base_points, bound, input, values, rows, plane);
    else
        fos_set_measure(with->over, bound, input, values, rows, plane);
}

void footprint_bounds(const void *params, const float *points, fos_input input, const float *values,
                      size_t rows, float *planes)
{
    const footprint_settings *with = params;
    size_t base_points = base_layout(with).points;
    const float *upper = points + points_a_bound(with, base_points);
    measure_bound(with, base_points, points, input, values, rows, planes);
    measure_bound(with, base_points, upper, input, values, rows, planes + rows);
    /* Where the bounds all but meet, rounding can swap them. */
    keep_below(planes + rows, (float)with->lower_height, rows, planes);
}

bool footprint_can_overlap(const void *params)
{
    return fos_set_overlaps(((const footprint_settings *)params)->over);
}
