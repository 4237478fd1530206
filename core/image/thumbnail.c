/* A cell is the sum of the pixels under it, each weighed by the area that they share. Lengths are
 * counted in 1/SIDE of a pixel, so the weights are whole numbers and a flat image stays flat. */
#include <foschia/lookalikes.h>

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

static void sum_row(const fos_image *image, size_t plane, size_t row, double *cells)
{
    size_t width = image->size[0], height = image->size[1];
    for (size_t left = 0; left < width; left += STRIP) {
        size_t count = width - left < STRIP ? width - left : STRIP;
        double sums[STRIP] = {0};
        for (size_t y = row * height / SIDE; y * SIDE < (row + 1) * height; y++)
            add_pixels(sums, image, (plane * height + y) * width + left, count,
                       overlap(y, row, height));
        for (size_t x = left, cell = left * SIDE / width; x < left + count;) {
            cells[cell] += sums[x - left] * overlap(x, cell, width);
            size_t pixel_end = (x + 1) * SIDE, cell_end = (cell + 1) * width;
            x += pixel_end <= cell_end;
            cell += cell_end <= pixel_end;
        }
    }
}

void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail)
{
    double cells[CELLS] = {0}, least = INFINITY, most = -INFINITY;
    size_t planes = image->size[2];
    for (size_t plane = planes / 3; plane < planes - planes / 3; plane++)
        for (size_t row = 0; row < SIDE; row++)
            sum_row(image, plane, row, cells + row * SIDE);
    for (size_t i = 0; i < CELLS; i++) {
        least = cells[i] < least ? cells[i] : least;
        most = cells[i] > most ? cells[i] : most;
    }
    double scale = most > least ? UINT8_MAX / (most - least) : 0;
    for (size_t i = 0; i < CELLS; i++)
        thumbnail->pixels[i] = (uint8_t)lrint((cells[i] - least) * scale);
}

/* The sum of two by two cells, at half the resolution. */
static int halved(const fos_thumbnail *thumbnail, size_t x, size_t y)
{
    const uint8_t *at = thumbnail->pixels + 2 * (y * SIDE + x);
    return at[0] + at[1] + at[SIDE] + at[SIDE + 1];
}

void fos_perceptual_hash_of(const fos_thumbnail *thumbnail, fos_perceptual_hash *hash)
{
    enum { CLEAR = 3 }; /* less than this is the thumbnail's rounding */
    int total = 0, bright = 0, textured = 0;
    for (size_t i = 0; i < CELLS; i++)
        total += thumbnail->pixels[i];
    *hash = (fos_perceptual_hash){0};
    for (size_t y = 0; y < FOS_HASH_SIDE; y++) {
        for (size_t x = 0; x < FOS_HASH_SIDE; x++) {
            int falling = halved(thumbnail, x, y) + halved(thumbnail, x + 1, y + 1);
            int rising = halved(thumbnail, x + 1, y) + halved(thumbnail, x, y + 1);
            bool is_clear = abs(falling - rising) >= CLEAR;
            bool is_bright = (falling + rising) * (CELLS / 16) > total;
            uint8_t *plane = falling > rising ? hash->positive : hash->negative;
            plane[4 * y + x / 8] |= (uint8_t)(is_clear << x % 8);
            bright += is_bright;
            textured += is_bright && is_clear;
        }
    }
    /* Otherwise only its edges would count, which all drawings on one template share. */
    if (2 * textured < bright)
        *hash = (fos_perceptual_hash){0};
}
