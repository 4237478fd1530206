/* The transform is separable. Two sweeps find g, the distance to the other kind along each column.
 * Then d(x)^2 = min over s of g(x + s)^2 + s^2 along each row. A shift s cannot win once it passes
 * g(x), so a row needs few shifts, and each is one vector loop. On grids of this size that does
 * less work than a lower envelope of parabolas. A volume is swept across its slices first, and
 * then shifted along both other axes. */
#include "distance.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdbool.h>

/* Along each column, the distance to the nearest cell that is `kind`. */
FOS_INLINE void sweep_columns(const uint8_t *restrict inside, uint8_t kind, int width, int height,
                              float beyond, float *restrict gaps)
{
    for (int i = 0; i < width * height; i++)
        gaps[i] = inside[i] == kind ? 0 : beyond;
    for (int y = 1; y < height; y++)
        for (int i = y * width; i < (y + 1) * width; i++)
            gaps[i] = fos_min(gaps[i], gaps[i - width] + 1);
    for (int y = height - 2; y >= 0; y--)
        for (int i = y * width; i < (y + 1) * width; i++)
            gaps[i] = fos_min(gaps[i], gaps[i + width] + 1);
}

/* Spreads squared distances along the axis whose cells are `stride` apart. */
FOS_INLINE void spread(const float *restrict from, int count, int stride, int reach,
                       float *restrict squares)
{
    int largest = 0;
    for (int i = 0; i < count; i++) {
        squares[i] = from[i];
        largest = (int)from[i] > largest ? (int)from[i] : largest;
    }
    for (int shift = 1; shift <= reach && shift * shift < largest; shift++) {
        float cost = (float)(shift * shift);
        int apart = shift * stride;
        for (int i = apart; i < count; i++)
            squares[i] = fos_min(squares[i], from[i - apart] + cost);
        for (int i = apart; i < count; i++)
            squares[i - apart] = fos_min(squares[i - apart], from[i] + cost);
    }
}

FOS_VECTORISED static void square_distances(const uint8_t *inside, uint8_t kind, const int size[3],
                                            int reach, float *gaps, float *squares)
{
    int width = size[0], area = width * size[1], cells = area * size[2];
    bool is_volume = size[2] > 1;
    float *swept = is_volume ? squares : gaps;
    sweep_columns(inside, kind, is_volume ? area : width, size[is_volume ? 2 : 1],
                  (float)(width + size[1] + size[2] - 1), swept);
    for (int i = 0; i < cells; i++)
        swept[i] *= swept[i];
    for (int start = 0; is_volume && start < cells; start += area)
        spread(swept + start, area, width, reach, gaps + start);
    for (int start = 0; start < cells; start += width)
        spread(gaps + start, width, 1, reach, squares + start);
}

void ctx_signed_distance(const uint8_t *inside, const int size[3], int reach, float *distance,
                         float *scratch)
{
    int cells = size[0] * size[1] * size[2];
    float *to_outside = scratch + cells;
    square_distances(inside, 1, size, reach + 1, scratch, distance);
    square_distances(inside, 0, size, size[0] > size[1] ? size[0] : size[1], scratch, to_outside);
    for (int i = 0; i < cells; i++)
        distance[i] = (sqrtf(distance[i] + to_outside[i]) - 0.5F) * (inside[i] ? -1.0F : 1.0F);
}
