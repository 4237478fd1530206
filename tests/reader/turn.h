/* The same voxels in the same places, stored in another order. */
#ifndef TESTS_READER_TURN_H
#define TESTS_READER_TURN_H

#include "../support.h"

#include <foschia/image.h>

#include <string.h>

enum { TURNS = 48 };

/* The box of `size` at `low`, with its axes permuted and flipped in one of TURNS ways; 0 is none.
 */
static inline fos_image turned_part(const fos_image *from, const size_t low[3],
                                    const size_t size[3], int turn)
{
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    const int *axes = orders[turn / 8];
    fos_image to = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&to, from->type,
                                    (size_t[]){size[axes[0]], size[axes[1]], size[axes[2]]}, 1,
                                    &error),
                    error);
    fos_image_copy_geometry(&to, from);
    double first[3];
    for (int own = 0; own < 3; own++) {
        bool flipped = turn >> own & 1;
        first[axes[own]] = (double)(low[axes[own]] + (flipped ? to.size[own] - 1 : 0));
        to.spacing[own] = from->spacing[axes[own]];
        for (int k = 0; k < 3; k++)
            to.direction[own][k] = (flipped ? -1 : 1) * from->direction[axes[own]][k];
    }
    fos_image_locate(from, first, to.origin);
    size_t bytes = fos_pixel_bytes(from->type);
    for (size_t i = 0; i < fos_image_pixels(&to); i++) {
        size_t at[3], rest = i;
        for (int own = 0; own < 3; rest /= to.size[own++]) {
            size_t step = rest % to.size[own];
            at[axes[own]] = low[axes[own]] + (turn >> own & 1 ? to.size[own] - 1 - step : step);
        }
        size_t source = (at[2] * from->size[1] + at[1]) * from->size[0] + at[0];
        memcpy((char *)to.pixels + i * bytes, (const char *)from->pixels + source * bytes, bytes);
    }
    return to;
}

static inline fos_image turned(const fos_image *from, int turn)
{
    return turned_part(from, (size_t[]){0, 0, 0}, from->size, turn);
}

#endif
