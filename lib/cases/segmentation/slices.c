/* A segmenter expects x to cross the head, and prefers axial slices. A volume that is stored
 * otherwise is turned first, and its mask is turned back. One of thick slices keeps its slices. */
#include "slices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double THICK = 2;

int fos_hint_of(const fos_segmentation_case *given, const fos_image *image, fos_hint *hint,
                fos_error *error)
{
    *hint = (fos_hint){.is_box = given->hint == FOS_BOX};
    const char *name = hint->is_box ? "box" : "seed";
    for (int axis = 0; axis < (image->size[2] > 1 ? 3 : 2); axis++) {
        double one = given->corners[0][axis], other = given->corners[1][axis];
        if (isnan(one) || isnan(other))
            return fos_fail(error, "this is a volume, so its %s needs %s too", name,
                            hint->is_box ? "the columns z0 and z1" : "the column z");
        double low = round(fmin(one, other)), high = round(fmax(one, other));
        double last = (double)image->size[axis] - 1;
        if (high < 0 || low > last)
            return fos_fail(error,
                            "the %s is outside the image: it lies at %c = %g, and the image runs "
                            "from 0 to %g. Count in pixels from 0 at the top left",
                            name, "xyz"[axis], high < 0 ? high : low, last);
        hint->low[axis] = (size_t)fmax(low, 0);
        hint->high[axis] = (size_t)fmin(high, last);
    }
    return 0;
}

/* Writes the stored axes that are to be x, y and z. */
static void choose_axes(const fos_image *volume, int axes[3])
{
    int upright = 2, thickest = 2;
    for (int a = 0; a < 2; a++) {
        upright = fabs(volume->direction[a][2]) > fabs(volume->direction[upright][2]) ? a : upright;
        thickest = volume->spacing[a] > volume->spacing[thickest] ? a : thickest;
    }
    int z = volume->spacing[thickest] >= THICK * volume->spacing[upright] ? thickest : upright;
    int first = z == 0 ? 1 : 0, second = 3 - z - first;
    bool swaps = fabs(volume->direction[second][0]) > fabs(volume->direction[first][0]);
    axes[0] = swaps ? second : first;
    axes[1] = swaps ? first : second;
    axes[2] = z;
}

/* Axis a of `to` is axis axes[a] of `from`, which has `size`. */
static void turn(const void *from, const size_t size[3], const int axes[3], size_t bytes, void *to)
{
    const size_t strides[] = {bytes, bytes * size[0], bytes * size[0] * size[1]};
    char *next = to;
    for (size_t z = 0; z < size[axes[2]]; z++)
        for (size_t y = 0; y < size[axes[1]]; y++) {
            const char *row = (const char *)from + z * strides[axes[2]] + y * strides[axes[1]];
            for (size_t x = 0; x < size[axes[0]]; x++, next += bytes)
                memcpy(next, row + x * strides[axes[0]], bytes);
        }
}

int fos_segment_volume(const fos_component *segmenter, const fos_image *volume,
                       const fos_hint *hint, uint8_t *mask, fos_error *error)
{
    const fos_segmenter *api = segmenter->plugin->api;
    int axes[3], back[3];
    choose_axes(volume, axes);
    if (axes[0] == 0 && axes[1] == 1)
        return api->segment(segmenter->params, &(fos_series){volume, hint, hint != NULL}, mask,
                            error);
    fos_image turned = *volume;
    fos_hint moved = {.is_box = hint && hint->is_box};
    for (int a = 0; a < 3; a++) {
        back[axes[a]] = a;
        turned.size[a] = volume->size[axes[a]];
        turned.spacing[a] = volume->spacing[axes[a]];
        memcpy(turned.direction[a], volume->direction[axes[a]], sizeof turned.direction[a]);
        moved.low[a] = hint ? hint->low[axes[a]] : 0;
        moved.high[a] = hint ? hint->high[axes[a]] : 0;
    }
    turned.pixels = malloc(fos_image_bytes(volume));
    uint8_t *found = calloc(fos_image_pixels(volume), 1);
    int status = turned.pixels && found ? 0 : fos_fail_memory(error);
    if (status == 0) {
        turn(volume->pixels, volume->size, axes, fos_pixel_bytes(volume->type), turned.pixels);
        status = api->segment(segmenter->params, &(fos_series){&turned, &moved, hint != NULL},
                              found, error);
    }
    if (status == 0)
        turn(found, turned.size, back, 1, mask);
    free(turned.pixels);
    free(found);
    return status;
}
