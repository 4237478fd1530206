/* Each voxel of the image takes the mask's voxel that is nearest to its centre, and of two that are
 * as near the higher, as in ITK and so in PyRadiomics' `correctMask`. */
#include "resample.h"

#include <math.h>
#include <string.h>

/* In voxels: enough that arithmetic does not decide a tie. */
static const double NUDGE = 1e-9, ROUNDING = 1e-3;

static void map_index(const index_map *map, const double from[3], double to[3])
{
    for (int k = 0; k < 3; k++)
        to[k] = map->first[k] + from[0] * map->steps[0][k] + from[1] * map->steps[1][k] +
                from[2] * map->steps[2][k];
}

/* The least and the greatest index in the image of a marked voxel's centre. In a row of the mask,
 * those are at its first and last mark. */
static void find_reach(const fos_image *marks, box marked, const index_map *onto, double least[3],
                       double most[3])
{
    const size_t *size = marks->size;
    const uint8_t *row = marks->pixels;
    for (size_t z = marked.low[2]; z < marked.high[2]; z++)
        for (size_t y = marked.low[1]; y < marked.high[1]; y++, row += size[0]) {
            const uint8_t *ends[] = {memchr(row, 1, size[0]), memrchr(row, 1, size[0])};
            for (int end = 0; ends[0] && end < 2; end++) {
                double at[3], x = (double)(marked.low[0] + (size_t)(ends[end] - row));
                map_index(onto, (double[]){x, (double)y, (double)z}, at);
                for (int k = 0; k < 3; k++) {
                    least[k] = fmin(least[k], at[k]);
                    most[k] = fmax(most[k], at[k]);
                }
            }
        }
}

static int find_box(const fos_image *marks, box marked, const fos_image *mask,
                    const fos_image *image, box *under, fos_error *error)
{
    const index_map onto = fos_index_map(mask, image);
    double least[] = {INFINITY, INFINITY, INFINITY}, most[] = {-INFINITY, -INFINITY, -INFINITY};
    find_reach(marks, marked, &onto, least, most);
    for (int k = 0; k < 3; k++) {
        double size = (double)image->size[k];
        if (!(least[k] >= -0.5 - ROUNDING && most[k] <= size - 0.5 + ROUNDING))
            return fos_overlay_refuse_outside(mask, image, error);
        double reach =
            (fabs(onto.steps[0][k]) + fabs(onto.steps[1][k]) + fabs(onto.steps[2][k])) / 2;
        under->low[k] = (size_t)fmax(floor(least[k] - reach), 0);
        under->high[k] = (size_t)fmin(ceil(most[k] + reach) + 1, size);
    }
    return 0;
}

static void take_nearest(uint8_t *to, box under, const fos_image *marks, box marked,
                         const index_map *back)
{
    const uint8_t *from = marks->pixels;
    const size_t *size = marks->size;
    for (size_t z = under.low[2]; z < under.high[2]; z++)
        for (size_t y = under.low[1]; y < under.high[1]; y++) {
            double start[3];
            map_index(back, (double[]){0, (double)y, (double)z}, start);
            for (int k = 0; k < 3; k++)
                start[k] += 0.5 + NUDGE - (double)marked.low[k];
            for (size_t x = under.low[0]; x < under.high[0]; x++, to++) {
                double at[3];
                bool is_within = true;
                for (int k = 0; k < 3; k++) {
                    at[k] = start[k] + (double)x * back->steps[0][k];
                    is_within &= at[k] >= 0 && at[k] < (double)size[k];
                }
                if (is_within)
                    *to = from[((size_t)at[2] * size[1] + (size_t)at[1]) * size[0] + (size_t)at[0]];
            }
        }
}

int fos_resample_marks(fos_image *marks, box *marked, const fos_image *mask, const fos_image *image,
                       fos_error *error)
{
    box under;
    fos_image taken = {0};
    if (find_box(marks, *marked, mask, image, &under, error) || fos_box_shape(&taken, under, error))
        return -1;
    const index_map back = fos_index_map(image, mask);
    take_nearest(taken.pixels, under, marks, *marked, &back);
    fos_image_free(marks);
    *marks = taken;
    *marked = under;
    return 0;
}
