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
/* Pixels of a row, from x to just before `end`. */
typedef struct run {
    ptrdiff_t x, end, y, z;
} run;

/* How many pixels along an axis lie within a distance of one. */
static ptrdiff_t pixels_within(double distance, const fos_image *box, int axis)
{
    return (ptrdiff_t)fmin(distance / box->spacing[axis], (double)box->size[axis] - 1);
}

/* Lengthens the runs by `extra` pixels at each end, and paints them dy rows and dz slices away. */
static void paint_runs(const fos_image *box, const run *runs, size_t count, ptrdiff_t extra,
                       ptrdiff_t dy, ptrdiff_t dz, uint8_t mark, uint8_t *to)
{
    size_t width = box->size[0], height = box->size[1], depth = box->size[2];
    for (const run *r = runs; r < runs + count; r++) {
        size_t y = (size_t)(r->y + dy), z = (size_t)(r->z + dz); /* huge if negative */
        size_t x = r->x > extra ? (size_t)(r->x - extra) : 0, end = (size_t)(r->end + extra);
        if (y < height && z < depth)
            memset(to + (z * height + y) * width + x, mark, (end < width ? end : width) - x);
    }
}

/* Around each pixel of the runs. */
static void paint_balls(const fos_image *box, const run *runs, size_t count, double radius,
                        uint8_t mark, uint8_t *to)
{
    ptrdiff_t deep = pixels_within(radius, box, 2), high = pixels_within(radius, box, 1);
    for (ptrdiff_t dz = -deep; dz <= deep; dz++)
        for (ptrdiff_t dy = -high; dy <= high; dy++) {
            double z = (double)dz * box->spacing[2], y = (double)dy * box->spacing[1];
            double left = radius * radius - z * z - y * y;
            if (left >= 0)
                paint_runs(box, runs, count, pixels_within(sqrt(left), box, 0), dy, dz, mark, to);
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

/* Spreads the pixels that hold `mark`, a batch of runs at a time. */
static void spread(const fos_image *box, uint8_t mark, double distance, uint8_t *to)
{
    run runs[256];
    size_t count = 0;
    const uint8_t *row = box->pixels;
    for (ptrdiff_t z = 0; z < (ptrdiff_t)box->size[2]; z++)
        for (ptrdiff_t y = 0; y < (ptrdiff_t)box->size[1]; y++, row += box->size[0]) {
            const uint8_t *end = row + box->size[0], *at = row;
            while ((at = memchr(at, mark, (size_t)(end - at)))) {
                const uint8_t *past = memchr(at, !mark, (size_t)(end - at));
                past = past ? past : end;
                runs[count++] = (run){at - row, past - row, y, z};
                at = past;
                if (count == FOS_COUNT(runs)) {
                    paint_balls(box, runs, count, SLACK * distance, mark, to);
                    count = 0;
                }
            }
        }
    paint_balls(box, runs, count, SLACK * distance, mark, to);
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
                run one = {(ptrdiff_t)at[0], (ptrdiff_t)at[0] + 1, (ptrdiff_t)at[1],
                           (ptrdiff_t)at[2]};
                if (fos_random_chance(random, FRAYED / covered))
                    paint_balls(box, &one, 1, radius, !*pixel, to);
            }
}
