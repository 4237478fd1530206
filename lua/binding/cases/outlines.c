/* The grey scale runs from the slice's least value to its 99.5th percentile, so that a few bright
 * pixels do not darken the rest. The two colours stay apart in colour blindness. */
#include "outlines.h"

#include <foschia/reader.h>

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BINS = 4096, MOST_SIDE = 768 };
static const double WHITE_SHARE = 0.005;
static const uint8_t ORANGE[] = {255, 140, 0}, BLUE[] = {60, 180, 255};

int save_file(void *bytes, const size_t *size, const char *folder, const char *name,
              const char *extension, fos_error *error)
{
    if (!bytes)
        return -1;
    char path[PATH_MAX], draft[PATH_MAX + sizeof ".partial"];
    bool fits = snprintf(path, sizeof path, "%s/%s%s", folder, name, extension) < PATH_MAX;
    snprintf(draft, sizeof draft, "%s.partial", path);
    FILE *file = fits ? fopen(draft, "wbe") : NULL;
    bool is_saved = file && fwrite(bytes, 1, *size, file) == *size;
    is_saved = file && fclose(file) == 0 && is_saved && rename(draft, path) == 0;
    int cause = fits ? errno : ENAMETOOLONG;
    free(bytes);
    return is_saved ? 0 : fos_fail(error, "%s: cannot write: %s", path, strerror(cause));
}

void *encode_labels(const fos_registry *registry, const fos_image *labels, size_t *size,
                    fos_error *error)
{
    return labels->size[2] > 1
               ? fos_encode_image(registry, "nifti", labels, size, error)
               : encode_png(labels->pixels, labels->size[0], labels->size[1], 1, size, error);
}

static void paint_grey(const double *values, size_t area, size_t channels, uint8_t *pixels)
{
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < area; i++)
        if (isfinite(values[i])) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
    double scale = (BINS - 1) / (most - least);
    if (!isnormal(scale))
        return;
    size_t counts[BINS] = {0}, white = BINS - 1, above = 0;
    for (size_t i = 0; i < area; i++)
        if (isfinite(values[i]))
            counts[(size_t)((values[i] - least) * scale)]++;
    for (; white > 0 && (double)(above += counts[white]) < WHITE_SHARE * (double)area;)
        white--;
    scale *= UINT8_MAX / (double)(white ? white : BINS - 1);
    for (size_t i = 0; i < area; i++) {
        double grey = isfinite(values[i]) ? (values[i] - least) * scale : 0;
        for (size_t c = 0; c < channels; c++)
            pixels[channels * i + c] = grey < UINT8_MAX ? (uint8_t)grey : UINT8_MAX;
    }
}

/* Each new pixel is the mean of the old ones that fall in it. */
static void reduce(const fos_image *slice, const size_t size[2], double *row, double *means)
{
    const size_t *old = slice->size;
    for (size_t y = 0; y < size[1]; y++, means += size[0]) {
        size_t top = y * old[1] / size[1], bottom = (y + 1) * old[1] / size[1];
        for (size_t v = top; v < bottom; v++) {
            fos_image_doubles(slice, v * old[0], old[0], row);
            for (size_t x = 0; x < size[0]; x++) {
                size_t left = x * old[0] / size[0], right = (x + 1) * old[0] / size[0];
                for (size_t u = left; u < right; u++)
                    means[x] += row[u] / (double)((right - left) * (bottom - top));
            }
        }
    }
}

void *encode_grey(const fos_image *slice, size_t *size, fos_error *error)
{
    size_t sides[2];
    for (int axis = 0; axis < 2; axis++)
        sides[axis] = slice->size[axis] / ((slice->size[axis] + MOST_SIDE - 1) / MOST_SIDE);
    size_t area = sides[0] * sides[1];
    double *values = calloc(area + slice->size[0], sizeof *values);
    uint8_t *pixels = calloc(area, 1);
    void *bytes = NULL;
    if (values && pixels) {
        if (area == fos_image_pixels(slice))
            fos_image_doubles(slice, 0, area, values);
        else
            reduce(slice, sides, values + area, values);
        paint_grey(values, area, 1, pixels);
        bytes = encode_png(pixels, sides[0], sides[1], 1, size, error);
    } else {
        (void)fos_fail_memory(error);
    }
    free(values);
    free(pixels);
    return bytes;
}

/* A mask of `size` whose first pixel lies at `corner` of the picture. */
static void paint_outline(const uint8_t *mask, const size_t *size, const size_t *corner,
                          const uint8_t *colour, size_t width, uint8_t *pixels)
{
    for (size_t y = 0; y < size[1]; y++)
        for (size_t x = 0; x < size[0]; x++, mask++)
            if (*mask && (x == 0 || y == 0 || x + 1 == size[0] || y + 1 == size[1] || !mask[-1] ||
                          !mask[1] || !*(mask - size[0]) || !mask[size[0]]))
                memcpy(pixels + 3 * ((y + corner[1]) * width + x + corner[0]), colour, 3);
}

/* NULL if the region does not reach the slice. */
static const uint8_t *slice_of(const fos_region *region, size_t z)
{
    if (!region || z < region->corner[2] || z - region->corner[2] >= region->inside.size[2])
        return NULL;
    const size_t *size = region->inside.size;
    return (const uint8_t *)region->inside.pixels + (z - region->corner[2]) * size[0] * size[1];
}

static size_t count_marks(const uint8_t *mask, const size_t *size)
{
    size_t count = 0;
    for (size_t i = 0; i < size[0] * size[1]; i++)
        count += mask[i] != 0;
    return count;
}

static size_t choose_slice(const fos_image *image, const uint8_t *found, const fos_region *truth)
{
    size_t best = image->size[2] / 2, largest = 0, area = image->size[0] * image->size[1];
    for (size_t z = 0; z < image->size[2]; z++) {
        const uint8_t *true_slice = slice_of(truth, z);
        size_t marks = (found ? count_marks(found + z * area, image->size) : 0) +
                       (true_slice ? count_marks(true_slice, truth->inside.size) : 0);
        best = marks > largest ? z : best;
        largest = marks > largest ? marks : largest;
    }
    return best;
}

void *encode_outlines(const fos_image *image, const uint8_t *found, const fos_region *truth,
                      size_t *size, fos_error *error)
{
    size_t width = image->size[0], area = width * image->size[1];
    double *values = malloc(area * sizeof *values);
    uint8_t *pixels = calloc(area, 3);
    void *bytes = NULL;
    if (values && pixels) {
        size_t z = choose_slice(image, found, truth);
        fos_image_doubles(image, z * area, area, values);
        paint_grey(values, area, 3, pixels);
        const uint8_t *true_slice = slice_of(truth, z);
        if (true_slice)
            paint_outline(true_slice, truth->inside.size, truth->corner, BLUE, width, pixels);
        if (found)
            paint_outline(found + z * area, image->size, (size_t[]){0, 0}, ORANGE, width, pixels);
        bytes = encode_png(pixels, width, image->size[1], 3, size, error);
    } else {
        (void)fos_fail_memory(error);
    }
    free(values);
    free(pixels);
    return bytes;
}
