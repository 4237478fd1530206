/* Prints the best processor time, in seconds, to read an image or a mask into fresh memory, with
 * the reader's library already loaded. Driven by reading.py. */
#include <foschia/reader.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { ROUNDS = 3 };

/* With that of children, since DICOM is decoded in one. */
static double seconds_used(void)
{
    double total = 0;
    for (int children = 0; children < 2; children++) {
        struct rusage used;
        getrusage(children ? RUSAGE_CHILDREN : RUSAGE_SELF, &used);
        total += (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                 1e-6 * (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    }
    return total;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: %s image|mask PATH\n", arguments[0]);
        return EXIT_FAILURE;
    }
    fos_error error;
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &error);
    int status = registry ? 0 : -1;
    double best = INFINITY;
    for (int round = 0; status == 0 && round < ROUNDS; round++) {
        fos_image image = {0};
        double start = seconds_used();
        status = (strcmp(arguments[1], "mask") == 0 ? fos_read_mask : fos_read_image)(
            registry, arguments[2], &image, &error);
        fos_image_free(&image);
        best = fmin(best, seconds_used() - start);
    }
    if (status == 0)
        printf("%.6f\n", best);
    else
        fprintf(stderr, "%s\n", error.message);
    fos_registry_close(registry);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
