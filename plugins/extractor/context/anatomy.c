#include "anatomy.h"

#include <foschia/mask.h>

#include <math.h>
#include <string.h>

ctx_anatomy ctx_anatomy_of(const fos_image *image)
{
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    ctx_anatomy nearest = {.axis = {0, 1, 2}};
    double best = 0;
    for (size_t i = 0; image->has_place && i < FOS_COUNT(orders); i++) {
        ctx_anatomy tried;
        double fit = 0;
        for (int k = 0; k < 3; k++) {
            double cosine = image->direction[orders[i][k]][k];
            tried.axis[k] = orders[i][k];
            tried.reversed[k] = cosine < 0;
            fit += fabs(cosine);
        }
        if (fit > best) {
            best = fit;
            nearest = tried;
        }
    }
    return nearest;
}

/* A volume's pixels, walked by the patient's directions. */
typedef struct walk {
    size_t size[3], bytes;
    ptrdiff_t step[3]; /* in bytes */
    const char *first;
} walk;

static walk walk_of(const fos_image *volume, const ctx_anatomy *anatomy)
{
    walk through = {.bytes = fos_pixel_bytes(volume->type), .first = volume->pixels};
    const size_t strides[] = {1, volume->size[0], volume->size[0] * volume->size[1]};
    for (int k = 0; k < 3; k++) {
        through.size[k] = volume->size[anatomy->axis[k]];
        through.step[k] = (ptrdiff_t)(strides[anatomy->axis[k]] * through.bytes);
        if (anatomy->reversed[k]) {
            through.first += (ptrdiff_t)(through.size[k] - 1) * through.step[k];
            through.step[k] = -through.step[k];
        }
    }
    return through;
}

static const char *pixel_at(const walk *through, size_t x, size_t y, size_t z)
{
    return through->first + ((ptrdiff_t)x * through->step[0] + (ptrdiff_t)y * through->step[1] +
                             (ptrdiff_t)z * through->step[2]);
}

static size_t middle_of(const walk *through)
{
    return through->size[CTX_SUPERIOR] / 2;
}

static int copy_slice(const walk *through, size_t z, fos_pixel type, fos_image *slice,
                      fos_error *error)
{
    if (fos_image_shape(slice, type, (size_t[]){through->size[0], through->size[1], 1}, 1, error))
        return -1;
    char *to = slice->pixels;
    for (size_t y = 0; y < through->size[1]; y++)
        for (size_t x = 0; x < through->size[0]; x++, to += through->bytes)
            memcpy(to, pixel_at(through, x, y, z), through->bytes);
    return 0;
}

/* The lowest of equals. */
static size_t fullest_slice(const walk *marks)
{
    size_t fullest = 0, most = 0;
    for (size_t z = 0; z < marks->size[2]; z++) {
        size_t count = 0;
        for (size_t y = 0; y < marks->size[1]; y++)
            for (size_t x = 0; x < marks->size[0]; x++)
                count += *pixel_at(marks, x, y, z) != 0;
        fullest = count > most ? z : fullest;
        most = count > most ? count : most;
    }
    return fullest;
}

/* Sets `level` to the slice's index, counted from the feet. */
static int cut_region(ctx_slice *slice, const fos_image *volume, const fos_region *region,
                      const ctx_anatomy *anatomy, size_t *level, fos_error *error)
{
    walk marks = walk_of(&region->inside, anatomy);
    size_t corner[3], fullest = fullest_slice(&marks);
    for (int k = 0; k < 3; k++) {
        int axis = anatomy->axis[k];
        corner[k] = anatomy->reversed[k] ? volume->size[axis] - region->corner[axis] - marks.size[k]
                                         : region->corner[axis];
    }
    *level = corner[CTX_SUPERIOR] + fullest;
    const size_t size[] = {volume->size[anatomy->axis[0]], volume->size[anatomy->axis[1]], 1};
    if (fos_image_shape(&slice->mask, FOS_UINT8, size, 1, error))
        return -1;
    char *mask = memset(slice->mask.pixels, 0, size[0] * size[1]);
    for (size_t y = 0; y < marks.size[1]; y++)
        for (size_t x = 0; x < marks.size[0]; x++)
            mask[(corner[1] + y) * size[0] + corner[0] + x] = *pixel_at(&marks, x, y, fullest);
    return fos_region_from_mask(&slice->region, &slice->mask, &slice->mask, error);
}

int ctx_cut_slice(ctx_slice *slice, const fos_image *volume, const fos_region *region,
                  fos_error *error)
{
    ctx_anatomy anatomy = ctx_anatomy_of(volume);
    walk through = walk_of(volume, &anatomy);
    size_t level = middle_of(&through);
    if ((region && cut_region(slice, volume, region, &anatomy, &level, error)) ||
        copy_slice(&through, level, volume->type, &slice->image, error))
        return -1;
    for (int k = 0; k < 2; k++)
        slice->image.spacing[k] = volume->spacing[anatomy.axis[k]];
    slice->image.has_spacing = volume->has_spacing;
    return 0;
}

void ctx_return_marks(const fos_image *volume, const uint8_t *of_middle, size_t z, uint8_t *marks)
{
    ctx_anatomy anatomy = ctx_anatomy_of(volume);
    walk through = walk_of(volume, &anatomy);
    size_t area = volume->size[0] * volume->size[1];
    for (size_t y = 0; y < through.size[1]; y++)
        for (size_t x = 0; x < through.size[0]; x++, of_middle++) {
            const char *pixel = pixel_at(&through, x, y, middle_of(&through));
            size_t index = (size_t)(pixel - (const char *)volume->pixels) / through.bytes;
            if (index / area == z)
                marks[index % area] = *of_middle;
        }
}

void ctx_slice_free(ctx_slice *slice)
{
    fos_image_free(&slice->image);
    fos_image_free(&slice->mask);
    fos_region_free(&slice->region);
}
