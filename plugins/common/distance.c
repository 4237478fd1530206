/* The transform is separable. Two sweeps find g, the distance to the other kind along each column.
 * Then d(x)^2 = min over s of g(x + s)^2 + s^2 along each row. A shift s cannot win once it passes
 * g(x), so a row needs few shifts, and each is one vector loop. On grids of this size that does
 * less work than a lower envelope of parabolas. */
#include "distance.h"

#include <foschia/vector.h>

#include <math.h>

/* Along each column, the distance to the nearest cell that is `kind`. */
FOS_INLINE void sweep_columns(const uint8_t *restrict inside, uint8_t kind, int width, int height,
                              float *restrict gaps)
{
    float beyond = (float)(width + height);
    for (int i = 0; i < width * height; i++)
        gaps[i] = inside[i] == kind ? 0 : beyond;
    for (int y = 1; y < height; y++)
        for (int i = y * width; i < (y + 1) * width; i++)
            gaps[i] = fos_min(gaps[i], gaps[i - width] + 1);
    for (int y = height - 2; y >= 0; y--)
        for (int i = y * width; i < (y + 1) * width; i++)
            gaps[i] = fos_min(gaps[i], gaps[i + width] + 1);
}

FOS_INLINE void sweep_row(const float *restrict gaps, int width, int reach, float *restrict squares)
{
    int shifts = 0;
    for (int x = 0; x < width; x++) {
        squares[x] = gaps[x] * gaps[x];
        shifts = (int)gaps[x] > shifts ? (int)gaps[x] : shifts;
    }
    shifts = shifts < reach ? shifts : reach;
    for (int shift = 1; shift <= shifts; shift++) {
        float cost = (float)(shift * shift);
        for (int x = shift; x < width; x++)
            squares[x] = fos_min(squares[x], gaps[x - shift] * gaps[x - shift] + cost);
        for (int x = shift; x < width; x++)
            squares[x - shift] = fos_min(squares[x - shift], gaps[x] * gaps[x] + cost);
    }
}

FOS_VECTORISED static void square_distances(const uint8_t *inside, uint8_t kind, int width,
                                            int height, int reach, float *gaps, float *squares)
{
    sweep_columns(inside, kind, width, height, gaps);
    for (int start = 0; start < width * height; start += width)
        sweep_row(gaps + start, width, reach, squares + start);
}

void ctx_signed_distance(const uint8_t *inside, int width, int height, int reach, float *distance,
                         float *scratch)
{
    int cells = width * height;
    float *to_outside = scratch + cells;
    square_distances(inside, 1, width, height, reach + 1, scratch, distance);
    square_distances(inside, 0, width, height, width, scratch, to_outside);
    for (int i = 0; i < cells; i++)
        distance[i] = (sqrtf(distance[i] + to_outside[i]) - 0.5F) * (inside[i] ? -1.0F : 1.0F);
}
