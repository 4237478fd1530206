#include "../support.h"

#include "lib/metrics/hausdorff.h"

#include <foschia/random.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIDE = 24, MOST_PIXELS = 12 * 12 * 12 };

typedef struct pair {
    fos_image grid; /* whose pixels are `found` */
    uint8_t found[MOST_PIXELS], truth[MOST_PIXELS];
} pair;

static void start(pair *masks, const size_t size[3], const double spacing[3])
{
    *masks = (pair){.grid = {.type = FOS_UINT8, .channels = 1}};
    masks->grid.pixels = masks->found;
    memcpy(masks->grid.size, size, sizeof masks->grid.size);
    memcpy(masks->grid.spacing, spacing, sizeof masks->grid.spacing);
}

static void locate(const fos_image *grid, size_t index, long at[3])
{
    for (int axis = 0; axis < 3; axis++) {
        const size_t side = grid->size[axis] ? grid->size[axis] : 1;
        at[axis] = (long)(index % side);
        index /= side;
    }
}

static bool is_marked(const fos_image *grid, const uint8_t *mask, const long at[3])
{
    size_t index = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (at[axis] < 0 || at[axis] >= (long)grid->size[axis])
            return false;
        index = index * grid->size[axis] + (size_t)at[axis];
    }
    return mask[index];
}

static bool is_on_surface(const fos_image *grid, const uint8_t *mask, size_t index)
{
    for (int face = 0; mask[index] && face < (grid->size[2] > 1 ? 6 : 4); face++) {
        long at[3];
        locate(grid, index, at);
        at[face / 2] += face % 2 ? 1 : -1;
        if (!is_marked(grid, mask, at))
            return true;
    }
    return false;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The definition, by every pair of points. */
static double plain_hd95(const pair *masks)
{
    static long points[2][MOST_PIXELS][3];
    static double distances[2 * MOST_PIXELS];
    size_t counts[2] = {0}, count = 0;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < fos_image_pixels(&masks->grid); i++)
            if (is_on_surface(&masks->grid, side ? masks->truth : masks->found, i))
                locate(&masks->grid, i, points[side][counts[side]++]);
    if (!counts[0] || !counts[1])
        return NAN;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < counts[side]; i++) {
            double least = INFINITY;
            for (size_t j = 0; j < counts[!side]; j++) {
                double square = 0;
                for (int axis = 0; axis < 3; axis++) {
                    double gap = (double)(points[side][i][axis] - points[!side][j][axis]) *
                                 masks->grid.spacing[axis];
                    square += gap * gap;
                }
                least = square < least ? square : least;
            }
            distances[count++] = sqrt(least);
        }
    qsort(distances, count, sizeof *distances, ascending);
    size_t rank = 95 * (count - 1) / 100;
    double part = (double)(95 * (count - 1) % 100) / 100;
    return (1 - part) * distances[rank] + part * distances[rank + 1];
}

/* With the true mask cropped to its box, as a region is. */
static double hd95(const pair *masks)
{
    static uint8_t inside[MOST_PIXELS];
    fos_region truth = {.corner = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, .inside = {.pixels = inside}};
    size_t end[3] = {0};
    long at[3];
    for (size_t i = 0; i < fos_image_pixels(&masks->grid); i++) {
        truth.count += masks->truth[i];
        locate(&masks->grid, i, at);
        for (int axis = 0; masks->truth[i] && axis < 3; axis++) {
            size_t here = (size_t)at[axis];
            truth.corner[axis] = here < truth.corner[axis] ? here : truth.corner[axis];
            end[axis] = here >= end[axis] ? here + 1 : end[axis];
        }
    }
    for (int axis = 0; truth.count && axis < 3; axis++)
        truth.inside.size[axis] = end[axis] - truth.corner[axis];
    for (size_t i = 0; i < fos_image_pixels(&truth.inside); i++) {
        locate(&truth.inside, i, at);
        for (int axis = 0; axis < 3; axis++)
            at[axis] += (long)truth.corner[axis];
        inside[i] = is_marked(&masks->grid, masks->truth, at);
    }
    fos_error error;
    double distance;
    assert_succeeds(fos_hd95(&masks->grid, &truth, &distance, &error), error);
    return distance;
}

static void gives_known_distances(void **state)
{
    (void)state;
    pair masks;
    start(&masks, (size_t[]){10, 10, 1}, (double[]){1, 1, 9});
    masks.found[11] = 1;
    assert_true(isnan(hd95(&masks)));
    masks.truth[54] = 1;
    assert_close(hd95(&masks), 5, 1e-15, 0);
    masks.found[11] = 0;
    assert_true(isnan(hd95(&masks)));

    /* MedPy 0.5.2: hd95(found, truth, voxelspacing=(3, 0.7, 0.5)), on arrays indexed [z, y, x]. */
    start(&masks, (size_t[]){12, 11, 7}, (double[]){0.5, 0.7, 3});
    for (size_t i = 0; i < fos_image_pixels(&masks.grid); i++) {
        long at[3];
        locate(&masks.grid, i, at);
        masks.found[i] = at[0] * at[0] + at[1] * at[1] + 4 * at[2] * at[2] < 90;
        masks.truth[i] = labs(at[0] - 7) + labs(at[1] - 6) + labs(at[2] - 4) < 5;
    }
    assert_close(hd95(&masks), 5.314284966680116, 1e-14, 0);
}

/* A few balls, which may reach the frame, and then some noise. */
static void draw(const fos_image *grid, uint8_t *mask, fos_random *random)
{
    for (int ball = (int)fos_random_below(random, 4); ball > 0; ball--) {
        long centre[3], at[3], radius = (long)fos_random_below(random, 8);
        locate(grid, fos_random_below(random, fos_image_pixels(grid)), centre);
        for (size_t i = 0; i < fos_image_pixels(grid); i++) {
            long square = 0;
            locate(grid, i, at);
            for (int axis = 0; axis < 3; axis++)
                square += (at[axis] - centre[axis]) * (at[axis] - centre[axis]);
            mask[i] |= square <= radius * radius;
        }
    }
    double noise = (const double[]){0, 0, 0.01, 0.3}[fos_random_below(random, 4)];
    for (size_t i = 0; i < fos_image_pixels(grid); i++)
        mask[i] ^= fos_random_chance(random, noise);
}

static void equals_the_definition_on_random_masks(void **state)
{
    (void)state;
    fos_random random = fos_random_start(95);
    int defined = 0;
    for (int round = 0; round < 1500; round++) {
        const bool is_slice = round % 2;
        size_t size[3];
        double spacing[3];
        for (int axis = 0; axis < 3; axis++) {
            size[axis] = 1 + fos_random_below(&random, is_slice ? MOST_SIDE : MOST_SIDE / 2);
            spacing[axis] = round % 3 ? exp(fos_random_normal(&random)) : 1;
        }
        size[2] = is_slice ? 1 : size[2];
        pair masks;
        start(&masks, size, spacing);
        draw(&masks.grid, masks.found, &random);
        draw(&masks.grid, masks.truth, &random);
        const double expected = plain_hd95(&masks), actual = hd95(&masks);
        assert_int_equal(!isnan(expected), !isnan(actual));
        if (!isnan(expected)) {
            assert_close(actual, expected, 1e-12, 1e-12);
            defined++;
        }
    }
    assert_in_range(defined, 800, 1400);
}

TEST_MAIN(cmocka_unit_test(gives_known_distances),
          cmocka_unit_test(equals_the_definition_on_random_masks))
