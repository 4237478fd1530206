/* A cell is the sum of the pixels under it, each weighed by the area that they share. Lengths are
 * counted in 1/SIDE of a pixel, so the weights are whole numbers and a flat image stays flat. */
#include <foschia/lookalikes.h>

#include <foschia/vector.h>

#include <math.h>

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
