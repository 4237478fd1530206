#include "coarse.h"

#include "common/transpose.h"

#include <math.h>

/* Cell j covers the pixels from j width - offset on, where pixel i reaches from i to i + 1. */
typedef struct cells {
    double width, offset;
    size_t count;
} cells;

/* A place along one axis takes so much of another. */
typedef struct tap {
    uint32_t to, from;
    float share;
} tap;

/* From `inputs` places to `outputs`. Every output has a tap, and they come in order. */
typedef struct mixing {
    tap *taps;
    size_t count, inputs, outputs;
} mixing;

static mixing averaging(size_t length, cells of, fos_arena *arena)
{
    mixing made = {FOS_TAKE(arena, tap, length + 2 * of.count), 0, length, of.count};
    for (uint32_t j = 0; made.taps && j < of.count; j++) {
        double start = j * of.width - of.offset, end = start + of.width;
        start = start > 0 ? start : 0;
        end = end < (double)length ? end : (double)length;
        for (uint32_t i = (uint32_t)start; i < end; i++) {
            double covered = (i + 1 < end ? i + 1 : end) - (i > start ? i : start);
            made.taps[made.count++] = (tap){j, i, (float)(covered / (end - start))};
        }
    }
    return made;
}

static mixing interpolating(size_t length, cells of, fos_arena *arena)
{
    mixing made = {FOS_TAKE(arena, tap, 2 * length), 0, of.count, length};
    for (uint32_t i = 0; made.taps && i < length; i++) {
        double at = (i + 0.5 + of.offset) / of.width - 0.5;
        at = at > 0 ? at : 0;
        uint32_t j = (uint32_t)at;
        float share = (float)(at - j);
        made.taps[made.count++] = (tap){i, j, 1 - share};
        made.taps[made.count++] = (tap){i, j + 1 < of.count ? j + 1 : j, share};
    }
    return made;
}

/* Each place along the axis holds `run` values, which are treated alike. A mean may be
 * written over its input, since no later one reads so far back. */
FOS_INLINE void mix(const mixing *how, const float *from, size_t run, float *to)
{
    for (const tap *t = how->taps, *end = t ? t + how->count : t; t != end;) {
        float *out = to + t->to * run;
        const float *in = from + t->from * run, share = t->share;
        uint32_t output = t++->to;
        if (t < end && t->to == output) {
            const float *next = from + t->from * run, next_share = t++->share;
            for (size_t k = 0; k < run; k++)
                out[k] = share * in[k] + next_share * next[k];
        } else {
            for (size_t k = 0; k < run; k++)
                out[k] = share * in[k];
        }
        for (; t < end && t->to == output; t++) {
            const float *next = from + t->from * run, next_share = t->share;
            for (size_t k = 0; k < run; k++)
                out[k] += next_share * next[k];
        }
    }
}

/* Averages each of `lines` lines in place, and interpolates it back if `up` has taps. Rows are too
 * short to be vectors themselves, so they go a lane each. */
FOS_VECTORISED static void remix(float *pixels, size_t lines, size_t run, mixing down, mixing up,
                                 float *restrict coarse, float *restrict lanes)
{
    size_t inputs = down.inputs, outputs = up.taps ? inputs : down.outputs, line = 0;
    for (; run == 1 && line + FOS_LANES <= lines; line += FOS_LANES) {
        floats_to_lanes(pixels + line * inputs, inputs, inputs, lanes);
        mix(&down, lanes, FOS_LANES, coarse);
        mix(&up, coarse, FOS_LANES, lanes);
        floats_from_lanes(up.taps ? lanes : coarse, outputs, pixels + line * outputs, outputs);
    }
    for (; line < lines; line++) {
        float *result = pixels + line * outputs * run;
        mix(&down, pixels + line * inputs * run, run, up.taps ? coarse : result);
        mix(&up, coarse, run, result);
    }
}

/* As remix, for rows whose cells are two pixels wide. That is the default, and needs no lanes. */
FOS_VECTORISED static void halve_rows(float *pixels, size_t lines, size_t length, cells of,
                                      bool goes_back, float *restrict coarse)
{
    size_t offset = (size_t)of.offset, last = of.count - 1;
    for (size_t line = 0; line < lines; line++) {
        float *row = pixels + line * length;
        /* A cell at either end may hold one pixel, which then stays as it is. */
        coarse[0] = row[0];
        coarse[last] = row[length - 1];
        for (size_t j = offset; j < (length + offset) / 2; j++)
            coarse[j] = 0.5F * row[2 * j - offset] + 0.5F * row[2 * j + 1 - offset];
        if (!goes_back) {
            memcpy(pixels + line * of.count, coarse, of.count * sizeof *coarse);
            continue;
        }
        row[0] = coarse[0];
        row[length - 1] = coarse[last];
        for (size_t j = 0; j < last; j++) {
            row[2 * j + 1 - offset] = 0.75F * coarse[j] + 0.25F * coarse[j + 1];
            row[2 * j + 2 - offset] = 0.25F * coarse[j] + 0.75F * coarse[j + 1];
        }
    }
}

static int coarsen(fos_image *image, int axis, cells of, bool goes_back, fos_error *error)
{
    fos_arena arena = {0};
    size_t length = image->size[axis];
    size_t run = (axis > 0 ? image->size[0] : 1) * (axis > 1 ? image->size[1] : 1);
    size_t lines = (axis < 1 ? image->size[1] : 1) * (axis < 2 ? image->size[2] : 1);
    mixing down = averaging(length, of, &arena);
    mixing up = goes_back ? interpolating(length, of, &arena) : (mixing){0};
    float *lanes = FOS_TAKE(&arena, float, length *FOS_LANES);
    float *coarse =
        FOS_TAKE(&arena, float, of.count *(run > FOS_LANES && goes_back ? run : FOS_LANES));
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (status == 0) {
        if (run == 1 && of.width == 2)
            halve_rows(image->pixels, lines, length, of, goes_back, coarse);
        else
            remix(image->pixels, lines, run, down, up, coarse, lanes);
        image->size[axis] = goes_back ? length : of.count;
    }
    fos_arena_free(&arena);
    return status;
}

/* Of a cell along an axis, in pixels. */
static double width_along(const fos_image *image, int axis, double factor)
{
    double finest = INFINITY;
    for (int a = 0; a < 3; a++)
        finest = image->size[a] > 1 ? fmin(finest, image->spacing[a]) : finest;
    return image->size[axis] > 1 ? factor * (finest / image->spacing[axis]) : 1;
}

int coarse_blur(fos_image *image, double factor, fos_random *random, fos_error *error)
{
    for (int a = 0; a < 3; a++) {
        cells of = {.width = width_along(image, a, factor)};
        if (of.width <= 1)
            continue;
        /* The last cell holds the centre of the last pixel, so none is empty. */
        of.offset = floor(fos_random_unit(random) * of.width);
        of.count = (size_t)(((double)image->size[a] - 0.5 + of.offset) / of.width) + 1;
        if (coarsen(image, a, of, true, error))
            return -1;
    }
    return 0;
}

/* The first axis is the slowest to average, so it comes last, when least is left. */
int coarse_regrid(fos_image *image, double factor, fos_error *error)
{
    for (int a = 2; a >= 0; a--) {
        double length = (double)image->size[a];
        double count = fmax(2, rint(length / width_along(image, a, factor)));
        cells of = {.width = length / count, .count = (size_t)count};
        if (count < length && coarsen(image, a, of, false, error))
            return -1;
    }
    return 0;
}
