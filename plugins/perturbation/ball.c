#include "ball.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

/* A region shrinks by less than is asked, if it would keep less than this share of its pixels. */
#define LEAST_KEPT 0.25
/* About how much of each side of an outline fraying covers. */
#define FRAYED 0.5
/* So that rounding does not decide on a pixel at exactly the distance. */
#define SLACK (1 + 1e-6)

/* The indices within `distance` of `centre` along an axis, from `low` to just before `high`. */
typedef struct stretch {
    size_t low, high;
} stretch;

static stretch around(size_t centre, size_t length, double distance, const fos_image *box, int axis)
{
    double most = distance / box->spacing[axis];
    size_t size = box->size[axis], pixels = most < (double)size ? (size_t)most : size;
    return (stretch){centre > pixels ? centre - pixels : 0,
                     centre + length + pixels < size ? centre + length + pixels : size};
}

/* Around each of `length` pixels of a row, from `centre` on. */
static void paint_balls(const fos_image *box, const size_t centre[3], size_t length, double radius,
                        uint8_t mark, uint8_t *to)
{
    stretch deep = around(centre[2], 1, radius, box, 2),
            high = around(centre[1], 1, radius, box, 1);
    for (size_t z = deep.low; z < deep.high; z++)
        for (size_t y = high.low; y < high.high; y++) {
            double dz = ((double)z - (double)centre[2]) * box->spacing[2];
            double dy = ((double)y - (double)centre[1]) * box->spacing[1];
            double left = radius * radius - dz * dz - dy * dy;
            if (left < 0)
                continue;
            stretch row = around(centre[0], length, sqrt(left), box, 0);
            memset(to + (z * box->size[1] + y) * box->size[0] + row.low, mark, row.high - row.low);
        }
}

static bool is_on_surface(const fos_image *box, const uint8_t *pixel, const size_t at[3])
{
    size_t stride = 1;
    for (int a = 0; a < 3; stride *= box->size[a++])
        if ((at[a] > 0 && *(pixel - stride) != *pixel) ||
            (at[a] + 1 < box->size[a] && pixel[stride] != *pixel))
            return true;
    return false;
}

/* Spreads the pixels that hold `mark`, a run of them at a time. */
static void spread(const fos_image *box, uint8_t mark, double distance, uint8_t *to)
{
    const uint8_t *row = box->pixels;
    for (size_t z = 0; z < box->size[2]; z++)
        for (size_t y = 0; y < box->size[1]; y++, row += box->size[0]) {
            const uint8_t *end = row + box->size[0], *at = row;
            while ((at = memchr(at, mark, (size_t)(end - at)))) {
                const uint8_t *past = memchr(at, !mark, (size_t)(end - at));
                size_t length = (size_t)((past ? past : end) - at);
                paint_balls(box, (size_t[]){(size_t)(at - row), y, z}, length, SLACK * distance,
                            mark, to);
                at += length;
            }
        }
}

FOS_VECTORISED static size_t count_marks(const uint8_t *marks, size_t pixels)
{
    uint32_t count = 0;
    for (size_t i = 0; i < pixels; i++)
        count += marks[i];
    return count;
}

void ball_dilate(const fos_region *from, double distance, uint8_t *to)
{
    spread(&from->inside, 1, distance, to);
}

void ball_erode(const fos_region *from, double distance, uint8_t *to)
{
    size_t pixels = fos_image_pixels(&from->inside), kept = 0;
    for (int halvings = 0; (double)kept < LEAST_KEPT * (double)from->count; halvings++) {
        memcpy(to, from->inside.pixels, pixels);
        spread(&from->inside, 0, ldexp(distance, -halvings), to);
        kept = count_marks(to, pixels);
    }
}

/* Each size of ball covers about as much of the outline, so small ones are many. */
void ball_fray(const fos_region *from, double distance, fos_random *random, uint8_t *to)
{
    const fos_image *box = &from->inside;
    const uint8_t *pixel = box->pixels;
    size_t at[3];
    for (at[2] = 0; at[2] < box->size[2]; at[2]++)
        for (at[1] = 0; at[1] < box->size[1]; at[1]++)
            for (at[0] = 0; at[0] < box->size[0]; at[0]++, pixel++) {
                if (!is_on_surface(box, pixel, at))
                    continue;
                double radius = distance * fos_random_unit(random), covered = 1;
                for (int a = 1; a < 3; a++)
                    covered *= box->size[a] > 1 ? 1 + 2 * radius / box->spacing[a] : 1;
                if (fos_random_chance(random, FRAYED / covered))
                    paint_balls(box, at, 1, radius, !*pixel, to);
            }
}
