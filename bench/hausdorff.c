/* Times the 95% Hausdorff distance of two whole masks, for bench/hausdorff.py.
 *
 *     hausdorff WIDTH HEIGHT DEPTH X_SPACING Y_SPACING Z_SPACING RUNS < two masks of bytes
 *
 * Prints the least processor time of the runs in seconds, and the distance. */
#include "lib/metrics/hausdorff.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int read_mask(fos_image *mask, char **words, fos_error *error)
{
    size_t size[3];
    for (int axis = 0; axis < 3; axis++)
        size[axis] = strtoul(words[1 + axis], NULL, 10);
    if (fos_image_shape(mask, FOS_UINT8, size, 1, error))
        return -1;
    for (int axis = 0; axis < 3; axis++)
        mask->spacing[axis] = strtod(words[4 + axis], NULL);
    size_t pixels = fos_image_pixels(mask);
    return fread(mask->pixels, 1, pixels, stdin) == pixels ? 0 : fos_fail(error, "too few bytes");
}

int main(int count, char **words)
{
    fos_error error = {.message = "usage: hausdorff SIZE{3} SPACING{3} RUNS < masks"};
    fos_image found = {0};
    fos_region truth = {.count = 1}; /* not cropped, since the peers' is not */
    bool failed =
        count != 8 || read_mask(&found, words, &error) || read_mask(&truth.inside, words, &error);
    double least = INFINITY, distance = NAN;
    for (long run = failed ? 0 : strtol(words[7], NULL, 10); !failed && run > 0; run--) {
        clock_t start = clock();
        failed = fos_hd95(&found, &truth, &distance, &error);
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%g %.17g\n", least, distance);
    fos_image_free(&found);
    fos_region_free(&truth);
    return failed;
}
