/* What set.h promises. */
#include "suite.h"
#include "terms.h"

#include <math.h>
#include <string.h>

enum { ROWS = TERM_ROWS, DRAWS = 2000 };

#define SPAN "the span (%g, %g, %g)"
#define SPAN_OF(at) (at)->span.left, (at)->span.core, (at)->span.right

static void check_count(const char *name, size_t count, size_t least, size_t most)
{
    MUST(count >= least && count <= most, "its layout has %zu %s, outside %zu to %zu", count, name,
         least, most);
}

static fos_set_layout layout_of(const subject *on)
{
    const fos_set *api = on->api;
    fos_set_layout layout = CALL(api, layout)(on->params);
    check_count("terms", layout.terms, 2, FOS_MAX_TERMS);
    check_count("points", layout.points, 1, FOS_MAX_POINTS);
    check_count("parameters", layout.parameters, 1, layout.points);
    check_count("genes", layout.genes, 0, FOS_MAX_GENES);
    check_count("planes", layout.planes, 1, FOS_MAX_PLANES);
    return layout;
}

static void has_a_valid_layout(subject *on)
{
    fos_set_layout layout = layout_of(on);
    MUST(layout.planes == 1 || layout.planes % 2 == 0, "%zu planes do not pair up", layout.planes);
    double total = 0;
    for (size_t p = 0; p < layout.planes; p++) {
        total += layout.plane_weight[p];
        MUST(layout.plane_weight[p] >= 0 &&
                 layout.plane_weight[p] == layout.plane_weight[p - p % 2],
             "the weight of plane %zu is negative, or not that of its pair", p);
    }
    MUST(fabs(total - 1) <= 1e-6, "the planes' weights sum to %g", total);
    for (size_t g = 0; g < layout.genes; g++)
        MUST(layout.first_genes[g] >= 0 && layout.first_genes[g] <= 1, "gene %zu starts at %g", g,
             layout.first_genes[g]);
}

static void for_each_draw(subject *on, void (*check)(const fos_set_layout *, const term_sample *))
{
    fos_set_layout layout = layout_of(on);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        term_sample drawn = draw_term(&on->random);
        /* Outliers, on either side. */
        drawn.values[ROWS - 1] = powf(10, (float)(9 * fos_random_unit(&on->random)));
        drawn.values[ROWS - 2] = -drawn.values[ROWS - 1];
        measure_term(on->component, &drawn, ROWS);
        check(&layout, &drawn);
    }
}

static void check_points(const fos_set_layout *layout, const term_sample *at)
{
    for (size_t p = 0; p < FOS_MAX_POINTS; p++) {
        bool is_own = p < layout->points;
        bool starts_a_bound = p == 0 || (layout->planes > 1 && p == layout->points / 2);
        bool may_cross = layout->planes > 1 && layout->points == 8 && p == 2;
        MUST(isnan(at->points[p]) != is_own, "point %zu of %zu is %g for " SPAN, p, layout->points,
             at->points[p], SPAN_OF(at));
        MUST(!is_own || starts_a_bound || may_cross || at->points[p - 1] <= at->points[p],
             "point %zu is %g, after %g, for " SPAN, p, at->points[p], at->points[p - 1],
             SPAN_OF(at));
    }
}

static void points_ascend(subject *on)
{
    for_each_draw(on, check_points);
}

static void check_bounds(const fos_set_layout *layout, const term_sample *at)
{
    for (size_t p = 0; p < layout->planes; p++) {
        const float *plane = at->planes + p * ROWS;
        for (size_t i = 0; i < ROWS; i++) {
            MUST(plane[i] >= 0 && plane[i] <= 1,
                 "the membership of %g is %.9g in plane %zu of " SPAN, at->values[i], plane[i], p,
                 SPAN_OF(at));
            MUST(p % 2 == 0 || (plane - ROWS)[i] <= plane[i],
                 "the membership of %g is from %.9g to %.9g in " SPAN, at->values[i],
                 (plane - ROWS)[i], plane[i], SPAN_OF(at));
        }
    }
}

static void stays_within_0_and_1(subject *on)
{
    for_each_draw(on, check_bounds);
}

static bool is_on_a_shoulder(const term_sample *at, size_t row)
{
    float x = at->values[row], core = at->span.core;
    return x != core && isinf(x < core ? at->span.left : at->span.right);
}

static float highest(const fos_set_layout *layout, const term_sample *at, size_t row)
{
    float most = 0;
    for (size_t p = 0; p < layout->planes; p++)
        most = fmaxf(most, at->planes[p * ROWS + row]);
    return most;
}

/* Alpha-planes lie inside the footprint, so under a low lower bound none of them reaches 1. */
static void check_shoulders(const fos_set_layout *layout, const term_sample *at)
{
    float full = layout->planes > 2 ? highest(layout, at, 0) : 1; /* row 0 is the core */
    for (size_t i = 0; i < ROWS; i++)
        MUST(!is_on_a_shoulder(at, i) || highest(layout, at, i) >= full - 1e-6F,
             "the membership of %g is %g in " SPAN, at->values[i], highest(layout, at, i),
             SPAN_OF(at));
}

static void has_shoulders(subject *on)
{
    for_each_draw(on, check_shoulders);
}

static void check_cores(const fos_set_layout *layout, const term_sample *at)
{
    for (size_t i = 0; i < ROWS; i++)
        if (layout->planes <= 2 && (at->values[i] == at->span.core || is_on_a_shoulder(at, i)))
            MUST(highest(layout, at, i) == 1, "the membership of %g is %.9g in " SPAN,
                 at->values[i], highest(layout, at, i), SPAN_OF(at));
}

static void is_full_at_the_core(subject *on)
{
    for_each_draw(on, check_cores);
}

/* Cores at -1, 0 and 2 of `unit` from `origin`, and values from the core outwards on both sides. */
static term_sample plain_term(subject *on, float origin, float unit)
{
    term_sample at = {.span = {origin - unit, origin, origin + 2 * unit}};
    memcpy(at.genes, layout_of(on).first_genes, sizeof at.genes);
    for (size_t i = 1; i < ROWS; i++)
        at.values[i] = unit * (float)i * (i % 2 ? -0.0437F : 0.0871F);
    for (size_t i = 0; i < ROWS; i++)
        at.values[i] += origin;
    measure_term(on->component, &at, ROWS);
    return at;
}

static void falls_away(subject *on)
{
    fos_set_layout layout = layout_of(on);
    term_sample at = plain_term(on, 0, 1);
    for (size_t far = ROWS - 2; far < ROWS; far++)
        MUST(highest(&layout, &at, far) < highest(&layout, &at, 0),
             "the membership is %g at the core and %g at %g, in " SPAN, highest(&layout, &at, 0),
             highest(&layout, &at, far), at.values[far], SPAN_OF(&at));
}

static void has_no_unit(subject *on)
{
    fos_set_layout layout = layout_of(on);
    term_sample plain = plain_term(on, 0, 1), moved = plain_term(on, 24, 8);
    for (size_t p = 0; p < layout.points; p++) {
        float expected = 24 + 8 * plain.points[p];
        MUST(moved.points[p] == expected || fabsf(moved.points[p] - expected) <= 1e-3F,
             "point %zu is not a position: it is %g for " SPAN ", and %g for " SPAN, p,
             plain.points[p], SPAN_OF(&plain), moved.points[p], SPAN_OF(&moved));
    }
    for (size_t i = 0; i < layout.planes * ROWS; i++)
        MUST(fabsf(moved.planes[i] - plain.planes[i]) <= 1e-3F,
             "the membership of %g is %g, and %g in another unit", plain.values[i % ROWS],
             plain.planes[i], moved.planes[i]);
}

static void takes_any_length(subject *on)
{
    size_t planes = layout_of(on).planes;
    for (size_t rows = 0; rows < ROWS; rows += FOS_LANES) {
        term_sample whole = draw_term(&on->random), part = whole;
        memmove(part.values, part.values + ROWS - rows, rows * sizeof(float));
        measure_term(on->component, &whole, ROWS);
        measure_term(on->component, &part, rows);
        for (size_t p = 0; p < planes; p++)
            MUST(same_bits(part.planes + p * rows, whole.planes + (p + 1) * ROWS - rows,
                           rows * sizeof(float)),
                 "%zu values have other memberships on their own than among %d", rows, ROWS);
        MUST(isnan(part.planes[planes * rows]), "it wrote past the last plane of %zu rows", rows);
    }
}

static void needs_overlap(const subject *on)
{
    const fos_set *api = on->api;
    bool overlaps = fos_set_overlaps(*on->component);
    MUST(overlaps || !api->input_width, "it has `input_width`, but no `overlap` to call");
    if (!overlaps)
        excused("it takes only singleton inputs");
}

static term_sample overlapped(subject *on, term_sample at, fos_input input)
{
    const fos_set *api = on->api;
    memset(at.planes, 0xff, sizeof at.planes);
    CALL(api, overlap)(on->params, at.points, input, at.values, ROWS, at.planes);
    return at;
}

static void overlaps_within_0_and_1(subject *on)
{
    needs_overlap(on);
    fos_set_layout layout = layout_of(on);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        term_sample drawn = draw_term(&on->random);
        measure_term(on->component, &drawn, ROWS);
        float width = powf(10, (float)(42 * fos_random_unit(&on->random) - 30));
        drawn = overlapped(on, drawn, fos_input_of(width));
        check_bounds(&layout, &drawn);
    }
}

/* The grid holds the plain term's points, so that it misses no peak. */
enum { GRID_A_UNIT = 512, GRID = 20 * GRID_A_UNIT };

static void compare_with_grid(subject *on, fos_input input)
{
    const fos_set *api = on->api;
    size_t planes = layout_of(on).planes;
    term_sample at = overlapped(on, plain_term(on, 0, 1), input);
    float *places = BUFFER(on, float, GRID), *heights = BUFFER(on, float, planes *GRID);
    for (size_t g = 0; g < GRID; g++)
        places[g] = (float)g / GRID_A_UNIT - 8;
    CALL(api, membership)(on->params, at.points, places, GRID, heights);
    for (size_t i = 0; i < planes * ROWS; i += 3) {
        float value = at.values[i % ROWS], greatest = 0;
        for (size_t g = 0; g < GRID; g++) {
            float z = (places[g] - value) / input.width, height = heights[i / ROWS * GRID + g];
            if (height > greatest && places[g] >= input.least && places[g] <= input.most)
                greatest = fmaxf(greatest, height * expf(-z * z / 2));
        }
        MUST(fabsf(at.planes[i] - greatest) <= 5e-3F,
             "an input at %g of width %g, from %g to %g, has the membership %g in plane %zu, but "
             "the greatest product is %g",
             value, input.width, input.least, input.most, at.planes[i], i / ROWS, greatest);
    }
}

static void covers_its_width(subject *on)
{
    enum { STEPS = 2 * GRID_A_UNIT + 1, PLACES = STEPS + FOS_LANES - 1 };
    const fos_set *api = on->api;
    if (!api->width_is_footprint)
        excused("it has no width that is a footprint");
    MUST(api->input_width && layout_of(on).planes == 2, "it needs `input_width` and two planes");
    term_sample at = overlapped(on, plain_term(on, 0, 1), fos_input_of(0.5F));
    float *places = BUFFER(on, float, PLACES), *bounds = BUFFER(on, float, (size_t)2 * PLACES);
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t g = 0; g < PLACES; g++)
            places[g] = at.values[i] - 0.5F + fminf((float)g / (STEPS - 1), 1);
        CALL(api, membership)(on->params, at.points, places, PLACES, bounds);
        float least = 1, greatest = 0;
        for (size_t g = 0; g < PLACES; g++) {
            least = fminf(least, bounds[g]);
            greatest = fmaxf(greatest, bounds[PLACES + g]);
        }
        MUST(fabsf(at.planes[i] - least) <= 5e-3F && fabsf(at.planes[ROWS + i] - greatest) <= 5e-3F,
             "with a width of 0.5, %g has the membership [%g, %g], but its bounds cover [%g, %g]",
             at.values[i], at.planes[i], at.planes[ROWS + i], least, greatest);
    }
}

static void overlaps_by_the_greatest_product(subject *on)
{
    needs_overlap(on);
    if (((const fos_set *)on->api)->width_is_footprint)
        excused("its width is a footprint");
    size_t planes = layout_of(on).planes;
    if (planes > 2)
        excused("its bounds are not among its planes");
    const fos_input inputs[] = {fos_input_of(0.5F),      fos_input_of(2),
                                {1, -INFINITY, -0.25F},  {1, 0.5F, INFINITY},
                                {1, INFINITY, INFINITY}, {1, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < (planes == 1 ? FOS_COUNT(inputs) : 2); i++)
        compare_with_grid(on, inputs[i]);
}

static uint64_t digest(subject *on)
{
    uint64_t hash = 0;
    for (size_t draw = 0; draw < DRAWS; draw++) {
        term_sample drawn = draw_term(&on->random);
        measure_term(on->component, &drawn, ROWS);
        if (draw % 2 && fos_set_overlaps(*on->component))
            drawn = overlapped(on, drawn, fos_input_of(0.5F));
        hash = hashed(hash, drawn.planes, layout_of(on).planes * ROWS * sizeof(float));
    }
    return hash;
}

static const promise promises[] = {
    PROMISE(has_a_valid_layout, "has a layout within the limits"),
    PROMISE(points_ascend, "writes its points in ascending order, for any cores and genes"),
    PROMISE(stays_within_0_and_1, "keeps memberships within [0, 1], lower bounds below upper"),
    PROMISE(has_shoulders, "gives full membership towards an infinite neighbour"),
    PROMISE(falls_away, "gives less membership far from the core than on it"),
    PROMISE(has_no_unit, "does not depend on the feature's unit or origin"),
    PROMISE(takes_any_length, "measures each value on its own, at any length"),
    PROMISE(overlaps_within_0_and_1, "keeps to those limits for non-singleton inputs of any width"),
    PROMISE(overlaps_by_the_greatest_product, "meets such an input at their greatest product"),
    PROMISE(covers_its_width, "spans its bounds within a width that is a footprint"),
    AIM(is_full_at_the_core, "gives cores and shoulders exactly 1, or an upper bound of 1"),
};

SUITE(set, promises, digest);
