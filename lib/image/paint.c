/* Reads a mask as one paint on one paper.
 *
 * The paper is transparency where there is any, otherwise black, otherwise (in a colour mask) the
 * colour of the first pixel. A pixel's strength is its distance from the paper in luma and alpha.
 * The paint is the median of the strong pixels, and the region is what reaches half its strength.
 *
 * Other values are either an edge's blend of the two, or ringing, or a second label. A blend lies
 * within REACH of the region's edge, and ringing is uneven and averages out; the rest is refused.
 */
#include "paint.h"

#include "colour.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REACH = 2,            /* pixels */
    FEWEST_BLENDED = 4,   /* values that anti-aliasing or ringing leaves; fewer are labels */
    LISTED = 9,           /* values; a message shows all but the last */
    LEAST_SOFT_PAINT = 32 /* small whole numbers are labels, or lost in compression's noise */
};

/* As parts of the paint: the least that strength climbs across an edge's window, and the most that
 * ringing shifts a window's mean. JPEG keeps hue at half the resolution, so it bleeds further. */
static const float EDGE_RISE = 0.25F, LUMA_RINGING = 0.125F, HUE_RINGING = 0.5F;

typedef struct canvas {
    const fos_image *mask;
    box box;
    size_t width, height, count; /* of the box; `count` is pixels */
    colour *colours;             /* of the box; once the paper is known, relative to it */
    uint8_t *inside;
    colour paper, paint;
    colour paints[LISTED]; /* the first distinct colours other than the paper's */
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

static int load_colours(canvas *on, fos_error *error)
{
    bool transparent = false, black = false, coloured = false;
    for (size_t row = 0; row < on->count / on->width; row++)
        for (size_t x = 0, start = fos_box_row_start(on->mask, on->box, row); x < on->width; x++) {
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
        if (contrast(*c) > 0 && on->paint_count < LISTED)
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

/* What lies within REACH of a pixel, in its slice. */
typedef struct window {
    colour mean;
    float weakest, strongest;
} window;

static window look_around(const canvas *on, size_t pixel)
{
    size_t x = pixel % on->width, y = pixel / on->width % on->height;
    const colour *slice = on->colours + (pixel - y * on->width - x);
    window around = {.weakest = INFINITY};
    float seen = 0;
    for (size_t j = y > REACH ? y - REACH : 0; j <= y + REACH && j < on->height; j++)
        for (size_t i = x > REACH ? x - REACH : 0; i <= x + REACH && i < on->width; i++) {
            colour c = slice[j * on->width + i];
            around.weakest = fos_min(around.weakest, strength(c));
            around.strongest = fos_max(around.strongest, strength(c));
            for (int k = 0; k < COMPONENTS; k++)
                around.mean.of[k] += c.of[k];
            seen++;
        }
    for (int k = 0; k < COMPONENTS; k++)
        around.mean.of[k] /= seen;
    return around;
}

/* Whether a pixel is paper, paint, an edge's blend of the two, or ringing. */
static bool is_explained(const canvas *on, size_t pixel)
{
    colour pure = on->inside[pixel] ? on->paint : (colour){{0}};
    if (same(on->colours[pixel], pure))
        return true;
    window around = look_around(on, pixel);
    float full = strength(on->paint), rise = around.strongest - around.weakest;
    if (around.weakest < full / 2 && around.strongest >= full / 2 && rise > EDGE_RISE * full)
        return true;
    if (rise == 0 && !on->mask->lossy)
        return false;
    colour drift = around.mean;
    for (int k = 0; k < COMPONENTS; k++)
        drift.of[k] -= pure.of[k];
    return strength(drift) <= LUMA_RINGING * contrast(on->paint) &&
           contrast(drift) <= HUE_RINGING * contrast(on->paint);
}

static bool is_one_region(const canvas *on)
{
    if (on->paint_count <= 1)
        return true;
    if (!on->mask->lossy && on->paint_count < FEWEST_BLENDED)
        return false;
    for (size_t i = 0; i < on->count; i++)
        if (!is_explained(on, i))
            return false;
    return true;
}

static int by_luma(const void *first, const void *second)
{
    float a = luma(*(const colour *)first), b = luma(*(const colour *)second);
    return (a > b) - (a < b);
}

static void append_colour(char *text, size_t size, const char *joint, colour c, float opaque)
{
    size_t used = strlen(text);
    if (c.of[ALPHA] != opaque)
        snprintf(text + used, size - used, "%srgba(%g, %g, %g, %g)", joint, c.of[RED], c.of[GREEN],
                 c.of[BLUE], c.of[ALPHA]);
    else if (is_grey(c))
        snprintf(text + used, size - used, "%s%g", joint, c.of[GREEN]);
    else
        snprintf(text + used, size - used, "%srgb(%g, %g, %g)", joint, c.of[RED], c.of[GREEN],
                 c.of[BLUE]);
}

static int refuse_labels(canvas *on, fos_error *error)
{
    char list[640] = "";
    bool many = on->paint_count == LISTED;
    qsort(on->paints, on->paint_count, sizeof(colour), by_luma);
    for (size_t i = 0; i < on->paint_count - many; i++) {
        const char *joint = i + 1 == on->paint_count ? " and " : ", ";
        append_colour(list, sizeof list, i ? joint : "", on->paints[i], full_scale(on->mask));
    }
    return fos_fail(error,
                    "the mask has several values, %s%s, so its region is ambiguous; %s save a mask "
                    "with one value for the region and 0 elsewhere",
                    list, many ? " and more" : "",
                    many ? "check that image and mask are not swapped, or"
                         : "choose which label you mean with label=, or");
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

    bool is_fraction = fos_pixel_is_float(on->mask->type) && contrast(on->paint) <= 1;
    bool faint = !is_fraction && contrast(on->paint) < LEAST_SOFT_PAINT;
    if (faint && on->mask->lossy)
        return fos_fail(error,
                        "the mask's value of %g is too faint to survive lossy compression; save "
                        "the original mask without loss",
                        contrast(on->paint));
    if ((faint && on->paint_count > 1) || !is_one_region(on))
        return refuse_labels(on, error);
    return 0;
}

int fos_paint_threshold(const fos_image *mask, fos_image *inside, box *marked, fos_error *error)
{
    /* A margin brings in some paper, and makes room for the windows. */
    for (int axis = 0; axis < 3; axis++) {
        marked->low[axis] = marked->low[axis] > REACH ? marked->low[axis] - REACH : 0;
        size_t high = marked->high[axis] + REACH;
        marked->high[axis] = high < mask->size[axis] ? high : mask->size[axis];
    }
    if (fos_box_shape(inside, *marked, error))
        return -1;
    canvas on = {.mask = mask,
                 .box = *marked,
                 .width = inside->size[0],
                 .height = inside->size[1],
                 .count = fos_image_pixels(inside),
                 .colours = calloc(fos_image_pixels(inside), sizeof(colour)),
                 .inside = inside->pixels};
    int status = on.colours ? threshold(&on, error) : fos_fail_memory(error);
    free(on.colours);
    return status;
}
