/* Dilation finds each cell's gap to the mask along its column. A cell is then within r of the mask
 * if, for some shift s along its row, the gap there is at most sqrt(r^2 - s^2). That is exact, and
 * each shift is one loop over bytes. Erosion is dilation of the background. */
#include "canvas.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { FAR = UINT8_MAX - 1, MOST_TAPS = 48 };
static const uint32_t UNLABELLED = UINT32_MAX;

void fos_canvas_open(fos_canvas *canvas, int width, int height, fos_arena *arena)
{
    size_t cells = (size_t)width * (size_t)height;
    *canvas = (fos_canvas){.width = width,
                           .height = height,
                           .cells = cells,
                           .labels = FOS_TAKE(arena, uint32_t, cells),
                           .queue = FOS_TAKE(arena, uint32_t, cells),
                           .gaps = FOS_TAKE(arena, uint8_t, cells),
                           .rows = FOS_TAKE(arena, float, cells),
                           .line = FOS_TAKE(arena, float, (size_t)(width + 2 * MOST_TAPS))};
}

FOS_INLINE void approach(uint8_t *restrict gaps, const uint8_t *restrict beside, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        uint8_t through = (uint8_t)(beside[x] + 1);
        gaps[x] = through < gaps[x] ? through : gaps[x];
    }
}

FOS_INLINE void mark_within(uint8_t *restrict marks, const uint8_t *left, const uint8_t *right,
                            size_t count, uint8_t most)
{
    for (size_t x = 0; x < count; x++)
        marks[x] |= (left[x] < right[x] ? left[x] : right[x]) <= most;
}

/* Spreads the cells that are `kind`. */
FOS_VECTORISED static void spread(const fos_canvas *canvas, const uint8_t *from, uint8_t kind,
                                  double radius, uint8_t *to)
{
    size_t width = (size_t)canvas->width, cells = canvas->cells;
    uint8_t *gaps = canvas->gaps;
    for (size_t i = 0; i < cells; i++)
        gaps[i] = from[i] == kind ? 0 : FAR;
    for (size_t row = width; row < cells; row += width)
        approach(gaps + row, gaps + row - width, width);
    for (size_t row = cells - width; row > 0; row -= width)
        approach(gaps + row - width, gaps + row, width);
    uint8_t most[FAR];
    size_t reach = 0;
    for (; (double)reach <= radius && reach < width && reach < FAR; reach++)
        most[reach] = (uint8_t)sqrt(radius * radius - (double)(reach * reach));
    /* A row with margins, so that every shift has the same length. */
    uint8_t *line = (uint8_t *)canvas->queue, *middle = line + reach;
    memset(line, UINT8_MAX, 2 * reach + width);
    for (size_t row = 0; row < cells; row += width) {
        uint8_t least = FAR, greatest = 0;
        for (size_t x = 0; x < width; x++) {
            middle[x] = gaps[row + x];
            least = middle[x] < least ? middle[x] : least;
            greatest = middle[x] > greatest ? middle[x] : greatest;
        }
        bool is_full = reach && greatest <= most[0];
        memset(to + row, is_full, width);
        for (size_t shift = 0; !is_full && shift < reach && least <= most[shift]; shift++)
            mark_within(to + row, middle - shift, middle + shift, width, most[shift]);
    }
    for (size_t i = 0; !kind && i < cells; i++)
        to[i] ^= 1;
}

void fos_dilate(const fos_canvas *canvas, const uint8_t *from, double radius, uint8_t *to)
{
    spread(canvas, from, 1, radius, to);
}

void fos_erode(const fos_canvas *canvas, const uint8_t *from, double radius, uint8_t *to)
{
    spread(canvas, from, 0, radius, to);
}

/* Gives `label` to the unlabelled cells that are joined to `seed`, a run of a row at a time. */
static void flood(const fos_canvas *canvas, size_t seed, uint32_t label)
{
    uint32_t *labels = canvas->labels;
    size_t width = (size_t)canvas->width, waiting = 0;
    labels[seed] = label;
    canvas->queue[waiting++] = (uint32_t)seed;
    while (waiting) {
        size_t first = canvas->queue[--waiting], last = first, row = first - first % width;
        while (first > row && labels[first - 1] == UNLABELLED)
            labels[--first] = label;
        while (last + 1 < row + width && labels[last + 1] == UNLABELLED)
            labels[++last] = label;
        /* Above the first row, the subtraction wraps round to beyond the last cell. */
        const size_t starts[] = {first - width, first + width};
        for (size_t side = 0; side < FOS_COUNT(starts); side++) {
            bool in_run = false;
            size_t end = starts[side] < canvas->cells ? starts[side] + last - first + 1 : 0;
            for (size_t cell = starts[side]; cell < end; cell++) {
                bool is_new = labels[cell] == UNLABELLED;
                if (is_new && !in_run) {
                    labels[cell] = label;
                    canvas->queue[waiting++] = (uint32_t)cell;
                }
                in_run = is_new;
            }
        }
    }
}

FOS_VECTORISED static void unlabel(const fos_canvas *canvas, const uint8_t *restrict mask,
                                   uint8_t kind)
{
    uint32_t *restrict labels = canvas->labels;
    for (size_t i = 0, cells = canvas->cells; i < cells; i++)
        labels[i] = mask[i] == kind ? UNLABELLED : 0;
}

size_t fos_label(const fos_canvas *canvas, const uint8_t *mask)
{
    uint32_t count = 0;
    unlabel(canvas, mask, 1);
    for (size_t i = 0; i < canvas->cells; i++)
        if (canvas->labels[i] == UNLABELLED)
            flood(canvas, i, ++count);
    return count;
}

void fos_fill_holes(const fos_canvas *canvas, uint8_t *mask)
{
    size_t width = (size_t)canvas->width, cells = canvas->cells;
    const uint32_t *labels = canvas->labels;
    unlabel(canvas, mask, 0);
    for (size_t row = 0; row < cells; row += width) {
        size_t step = row == 0 || row + width == cells || width == 1 ? 1 : width - 1;
        for (size_t i = row; i < row + width; i += step)
            if (labels[i] == UNLABELLED)
                flood(canvas, i, 1);
    }
    for (size_t i = 0; i < cells; i++)
        mask[i] = labels[i] != 1;
}

void fos_close_and_fill(const fos_canvas *canvas, uint8_t *mask, double radius)
{
    fos_dilate(canvas, mask, radius, mask);
    fos_erode(canvas, mask, radius, mask);
    fos_fill_holes(canvas, mask);
}

FOS_INLINE void add_pair(float *restrict sums, const float *restrict one,
                         const float *restrict other, float weight, int count)
{
    for (int x = 0; x < count; x++)
        sums[x] += weight * (one[x] + other[x]);
}

/* The middle tap is paired with itself, so its weight is halved. */
FOS_VECTORISED static void convolve(const fos_canvas *canvas, const float *from,
                                    const float *weights, int reach, float *to)
{
    int width = canvas->width, last = canvas->height - 1;
    size_t stride = (size_t)width;
    memset(canvas->rows, 0, canvas->cells * sizeof(float));
    for (int y = 0; y <= last; y++)
        for (int t = 0; t <= reach; t++)
            add_pair(canvas->rows + (size_t)y * stride, from + (size_t)(y > t ? y - t : 0) * stride,
                     from + (size_t)(y + t < last ? y + t : last) * stride, weights[t], width);
    memset(to, 0, canvas->cells * sizeof(float));
    float *line = canvas->line + MOST_TAPS;
    for (size_t row = 0; row < canvas->cells; row += stride) {
        memcpy(line, canvas->rows + row, stride * sizeof(float));
        for (int t = 1; t <= reach; t++) {
            line[-t] = line[0];
            line[width - 1 + t] = line[width - 1];
        }
        for (int t = 0; t <= reach; t++)
            add_pair(to + row, line - t, line + t, weights[t], width);
    }
}

void fos_blur(const fos_canvas *canvas, const float *from, double sigma, float *to)
{
    int reach = (int)fmin(ceil(3 * sigma), MOST_TAPS);
    float weights[MOST_TAPS + 1] = {0.5F}, total = 1;
    for (int t = 1; t <= reach; t++) {
        weights[t] = (float)exp(-0.5 * t * t / (sigma * sigma));
        total += 2 * weights[t];
    }
    for (int t = 0; t <= reach; t++)
        weights[t] /= total;
    convolve(canvas, from, weights, reach, to);
}
