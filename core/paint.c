/* Reads a mask as one paint on one paper.
 *
 * The paper is transparency where there is any, otherwise black, otherwise (in a colour mask) the
 * colour of the first pixel. A pixel's strength is its distance from the paper in luma and alpha.
 * The paint is the median of the strong pixels, and the region is what reaches half its strength.
 *
 * Other values are either an edge's blend of the two, or ringing, or a second label. A blend lies
 * within REACH of the region's edge, and ringing averages out; what does neither is refused. */
#include "paint.h"

#include "colour.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REACH = 2,            /* pixels */
    FEWEST_BLENDED = 4,   /* paints that anti-aliasing leaves; fewer are labels */
    FEWEST_RINGING = 16,  /* paints that show a mask was once compressed with loss */
    LEAST_SOFT_PAINT = 32 /* small whole numbers are labels, or lost in compression's noise */
};

/* The most that ringing shifts a window's mean, as a part of the paint's contrast. */
static const float RINGING = 0.125F;

typedef struct canvas {
    const fos_image *mask;
    box box;
    size_t width, height, count; /* of the box; `count` is pixels */
    colour *colours;             /* of the box; once the paper is known, relative to it */
    uint8_t *inside;
    colour paper, paint;
    colour paints[FEWEST_RINGING]; /* the first distinct colours other than the paper's */
    size_t paint_count;
} canvas;

static bool same(colour a, colour b)
{
    return a.of[RED] == b.of[RED] && a.of[GREEN] == b.of[GREEN] && a.of[BLUE] == b.of[BLUE] &&
           a.of[ALPHA] == b.of[ALPHA];
}

static float strength(colour c)
{
    return fabsf(luma(c)) + fabsf(c.of[ALPHA]);
}

static float contrast(colour c)
{
    return fos_max(fos_max(fabsf(c.of[RED]), fabsf(c.of[GREEN])),
                   fos_max(fabsf(c.of[BLUE]), fabsf(c.of[ALPHA])));
}

/* The index in the mask of the first pixel in a row of the box. */
static size_t row_start(const canvas *on, size_t row)
{
    size_t y = on->box.low[1] + row % on->height, z = on->box.low[2] + row / on->height;
    return (z * on->mask->size[1] + y) * on->mask->size[0] + on->box.low[0];
}

static int load_colours(canvas *on, fos_error *error)
{
    bool transparent = false, black = false, coloured = false;
    for (size_t row = 0; row < on->count / on->width; row++)
        for (size_t x = 0, start = row_start(on, row); x < on->width; x++) {
            colour c = on->colours[row * on->width + x] = colour_at(on->mask, start + x);
            if (!isfinite(strength(c)))
                return fos_fail(error, "the mask holds a value that is not a finite number");
            transparent |= c.of[ALPHA] == 0;
            black |= is_grey(c) && c.of[GREEN] == 0;
            coloured |= !is_grey(c);
        }
    if (!transparent && !black && coloured)
        on->paper = on->colours[0];
    on->paper.of[ALPHA] = transparent ? 0 : full_scale(on->mask);
    return 0;
}

static void note_paint(canvas *on, colour c)
{
    for (size_t i = 0; i < on->paint_count; i++)
        if (same(on->paints[i], c))
            return;
    on->paints[on->paint_count++] = c;
}

static void subtract_paper(canvas *on)
{
    float opaque = full_scale(on->mask);
    for (colour *c = on->colours; c < on->colours + on->count; c++) {
        colour stored = *c;
        if (on->paper.of[ALPHA] != 0)
            c->of[ALPHA] = opaque;
        float opacity = c->of[ALPHA] / opaque;
        for (int k = 0; k < COMPONENTS; k++)
            c->of[k] = c->of[k] * (k == ALPHA ? 1 : opacity) - on->paper.of[k];
        if (contrast(*c) > 0 && on->paint_count < FEWEST_RINGING)
            note_paint(on, stored);
    }
}

/* The median rather than the strongest, which ringing overshoots. */
static colour find_paint(const canvas *on)
{
    enum { BINS = 256 };
    size_t counts[BINS] = {0}, examples[BINS] = {0}, strong = 0;
    float peak = 0;
    for (size_t i = 0; i < on->count; i++)
        peak = fos_max(peak, strength(on->colours[i]));
    for (size_t i = 0; i < on->count; i++) {
        float own = strength(on->colours[i]);
        if (own > peak / 2) {
            size_t bin = (size_t)(fos_min(own / peak, 1) * (BINS - 1));
            counts[bin]++;
            examples[bin] = i;
            strong++;
        }
    }
    size_t bin = BINS - 1;
    for (size_t above = counts[bin]; 2 * above < strong; above += counts[bin])
        bin--;
    return on->colours[examples[bin]];
}

/* Whether the window around a pixel holds an edge, or is near enough to pure paper or paint. */
static bool is_explained(const canvas *on, size_t pixel, float tolerance)
{
    bool inside = on->inside[pixel];
    colour pure = inside ? on->paint : (colour){{0}}, drift = {{0}};
    if (same(on->colours[pixel], pure))
        return true;
    size_t x = pixel % on->width, y = pixel / on->width % on->height;
    size_t plane = pixel - y * on->width - x, seen = 0;
    for (size_t j = y > REACH ? y - REACH : 0; j <= y + REACH && j < on->height; j++)
        for (size_t i = x > REACH ? x - REACH : 0; i <= x + REACH && i < on->width; i++, seen++) {
            size_t near = plane + j * on->width + i;
            if (on->inside[near] != inside)
                return true;
            for (int k = 0; k < COMPONENTS; k++)
                drift.of[k] += on->colours[near].of[k] - pure.of[k];
        }
    return contrast(drift) <= tolerance * (float)seen;
}

static bool is_one_region(const canvas *on)
{
    if (on->paint_count <= 1)
        return true;
    if (!on->mask->lossy && on->paint_count < FEWEST_BLENDED)
        return false;
    bool ringing = on->mask->lossy || on->paint_count == FEWEST_RINGING;
    float tolerance = ringing ? RINGING * contrast(on->paint) : 0;
    for (size_t i = 0; i < on->count; i++)
        if (!is_explained(on, i, tolerance))
            return false;
    return true;
}

static int by_luma(const void *first, const void *second)
{
    float a = luma(*(const colour *)first), b = luma(*(const colour *)second);
    return (a > b) - (a < b);
}

static int refuse_labels(canvas *on, fos_error *error)
{
    enum { SHOWN = 8 };
    char list[640] = "";
    qsort(on->paints, on->paint_count, sizeof(colour), by_luma);
    for (size_t i = 0; i < on->paint_count && i < SHOWN; i++) {
        const float *of = on->paints[i].of;
        char *end = list + strlen(list);
        size_t room = sizeof list - strlen(list);
        const char *joint = i == 0 ? "" : i + 1 == on->paint_count ? " and " : ", ";
        if (of[ALPHA] != full_scale(on->mask))
            snprintf(end, room, "%srgba(%g, %g, %g, %g)", joint, of[RED], of[GREEN], of[BLUE],
                     of[ALPHA]);
        else if (is_grey(on->paints[i]))
            snprintf(end, room, "%s%g", joint, of[GREEN]);
        else
            snprintf(end, room, "%srgb(%g, %g, %g)", joint, of[RED], of[GREEN], of[BLUE]);
    }
    return fos_fail(error,
                    "the mask has several values, %s%s, so its region is ambiguous; %ssave a mask "
                    "with one value for the region and 0 elsewhere",
                    list, on->paint_count > SHOWN ? " and more" : "",
                    on->paint_count == FEWEST_RINGING
                        ? "check that image and mask are not swapped, or "
                        : "choose which label you mean, and ");
}

static int threshold(canvas *on, fos_error *error)
{
    if (load_colours(on, error))
        return -1;
    subtract_paper(on);
    if (on->paint_count == 0)
        return 0;
    on->paint = find_paint(on);
    float half = strength(on->paint) / 2;
    for (size_t i = 0; i < on->count; i++)
        on->inside[i] = contrast(on->colours[i]) > 0 && strength(on->colours[i]) >= half;

    bool faint = on->mask->type != FOS_FLOAT32 && contrast(on->paint) < LEAST_SOFT_PAINT;
    if (faint && on->mask->lossy)
        return fos_fail(error,
                        "the mask's value of %g is too faint to survive lossy compression; save "
                        "the original mask without loss",
                        contrast(on->paint));
    if ((faint && on->paint_count > 1) || !is_one_region(on))
        return refuse_labels(on, error);
    return 0;
}

int fos_paint_threshold(fos_image *mask, box marked, fos_error *error)
{
    /* A margin brings in some paper, and makes room for the windows. */
    for (int axis = 0; axis < 3; axis++) {
        marked.low[axis] = marked.low[axis] > REACH ? marked.low[axis] - REACH : 0;
        size_t high = marked.high[axis] + REACH;
        marked.high[axis] = high < mask->size[axis] ? high : mask->size[axis];
    }
    canvas on = {.mask = mask,
                 .box = marked,
                 .width = marked.high[0] - marked.low[0],
                 .height = marked.high[1] - marked.low[1]};
    size_t rows = on.height * (marked.high[2] - marked.low[2]);
    on.count = rows * on.width;
    fos_arena arena = {0};
    on.colours = FOS_TAKE(&arena, colour, on.count);
    on.inside = FOS_TAKE(&arena, uint8_t, on.count);

    int status = arena.failed ? fos_fail_memory(error) : threshold(&on, error);
    if (status == 0) {
        mask->type = FOS_UINT8;
        mask->channels = 1;
        mask->lossy = false;
        memset(mask->pixels, 0, fos_image_bytes(mask));
        for (size_t row = 0; row < rows; row++)
            memcpy((uint8_t *)mask->pixels + row_start(&on, row), on.inside + row * on.width,
                   on.width);
    }
    fos_arena_free(&arena);
    return status;
}
