/* A cell is the sum of the pixels under it, each weighed by the area that they share. Lengths are
 * counted in 1/SIDE of a pixel, so the weights are whole numbers and a flat image stays flat. */
#include "lib/cases/lookalikes.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>

enum { SIDE = FOS_THUMBNAIL_SIDE, CELLS = SIDE * SIDE, STRIP = 512 };

/* Along an axis of `length` pixels, for a pixel and a cell that meet. */
static double overlap(size_t pixel, size_t cell, size_t length)
{
    size_t start = pixel * SIDE > cell * length ? pixel * SIDE : cell * length;
    size_t end =
        (pixel + 1) * SIDE < (cell + 1) * length ? (pixel + 1) * SIDE : (cell + 1) * length;
    return (double)(end - start);
}

FOS_VECTORISED static void add_pixels(double *restrict sums, const fos_image *image, size_t start,
                                      size_t count, double weight)
{
    if (image->type == FOS_UINT8) {
        const uint8_t *restrict pixels = (const uint8_t *)image->pixels + start;
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * pixels[i];
        return;
    }
    double values[STRIP];
    fos_image_doubles(image, start, count, values);
    for (size_t i = 0; i < count; i++)
        sums[i] += isfinite(values[i]) ? weight * values[i] : 0;
}

/* Adds the columns' sums, of `count` columns from `left` on, to the cells that they meet. */
static void add_columns(double *cells, const double *sums, size_t left, size_t count, size_t width)
{
    size_t end = left + count;
    for (size_t cell = left * SIDE / width; cell * width < end * SIDE; cell++) {
        size_t first = cell * width / SIDE, last = ((cell + 1) * width - 1) / SIDE;
        first = first > left ? first : left;
        last = last < end ? last : end - 1;
        double sum = cells[cell] + sums[first - left] * overlap(first, cell, width);
        for (size_t x = first + 1; x < last; x++)
            sum += sums[x - left] * SIDE;
        cells[cell] = last > first ? sum + sums[last - left] * overlap(last, cell, width) : sum;
    }
}

static void sum_row(const fos_image *image, size_t slice, size_t row, double *cells)
{
    size_t width = image->size[0], height = image->size[1];
    for (size_t left = 0; left < width; left += STRIP) {
        size_t count = width - left < STRIP ? width - left : STRIP;
        double sums[STRIP] = {0};
        for (size_t y = row * height / SIDE; y * SIDE < (row + 1) * height; y++)
            add_pixels(sums, image, (slice * height + y) * width + left, count,
                       overlap(y, row, height));
        add_columns(cells, sums, left, count, width);
    }
}

void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail)
{
    double cells[CELLS] = {0}, least = INFINITY, most = -INFINITY;
    size_t slices = image->size[2];
    for (size_t slice = slices / 3; slice < slices - slices / 3; slice++)
        for (size_t row = 0; row < SIDE; row++)
            sum_row(image, slice, row, cells + row * SIDE);
    for (size_t i = 0; i < CELLS; i++) {
        least = cells[i] < least ? cells[i] : least;
        most = cells[i] > most ? cells[i] : most;
    }
    double scale = most > least ? UINT8_MAX / (most - least) : 0;
    for (size_t i = 0; i < CELLS; i++)
        thumbnail->pixels[i] = (uint8_t)lrint((cells[i] - least) * scale);
}

/* Of the cells in a square block, which `x` and `y` count in blocks. */
static int block_sum(const fos_thumbnail *thumbnail, size_t side, size_t x, size_t y)
{
    int sum = 0;
    for (size_t v = y * side; v < (y + 1) * side; v++)
        for (size_t u = x * side; u < (x + 1) * side; u++)
            sum += thumbnail->pixels[v * SIDE + u];
    return sum;
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

void fos_perceptual_hash_of(const fos_thumbnail *thumbnail, fos_perceptual_hash *hash)
{
    enum { COARSE = FOS_HASH_COARSE_SIDE, BLOCK = SIDE / COARSE };
    /* In sums of four cells: what exceeds their rounding, and a quarter of their range. */
    enum { CLEAR = 3, EDGE = 256 };
    int total = block_sum(thumbnail, SIDE, 0, 0), bright = 0, textured = 0;
    *hash = (fos_perceptual_hash){0};
    for (size_t i = 0; i < sizeof hash->coarse; i++)
        hash->coarse[i] =
            (uint8_t)(block_sum(thumbnail, BLOCK, i % COARSE, i / COARSE) / (BLOCK * BLOCK));
    for (size_t y = 0; y < FOS_HASH_SIDE; y++) {
        int a = block_sum(thumbnail, 2, 0, y), c = block_sum(thumbnail, 2, 0, y + 1);
        for (size_t x = 0; x < FOS_HASH_SIDE; x++) {
            int b = block_sum(thumbnail, 2, x + 1, y), d = block_sum(thumbnail, 2, x + 1, y + 1);
            int range = larger(larger(a, b), larger(c, d)) + larger(larger(-a, -b), larger(-c, -d));
            bool is_clear = abs(a + d - b - c) >= CLEAR;
            bool is_bright = (a + b + c + d) * (CELLS / 16) > total;
            uint8_t *slice = a + d > b + c ? hash->positive : hash->negative;
            slice[4 * y + x / 8] |= (uint8_t)((is_clear && range < EDGE) << x % 8);
            bright += is_bright;
            textured += is_bright && is_clear;
            a = b;
            c = d;
        }
    }
    /* Otherwise only its outline would count, which all drawings on one template share. */
    if (2 * textured < bright)
        *hash = (fos_perceptual_hash){0};
}
