/* Prints the processor time, in seconds, that it takes on average to read an image or a mask into
 * fresh memory, once the reader's library is loaded. Driven by reading.py. */
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

/* A short job is repeated for this long, since one round of it is mostly noise. */
static const double LEAST_SECONDS = 0.1;
enum { WARMING_ROUNDS = 2 };

static double seconds_of(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* With that of children, since DICOM is decoded in one, which may have ended or may be waiting. */
static double seconds_used(void)
{
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    double total = seconds_of(CLOCK_PROCESS_CPUTIME_ID) +
                   (double)(ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) +
                   1e-6 * (double)(ended.ru_utime.tv_usec + ended.ru_stime.tv_usec);
    char list[256] = "";
    FILE *file = fopen("/proc/thread-self/children", "r");
    if (!file) {
        perror("the list of children");
        exit(EXIT_FAILURE);
    }
    char *at = fgets(list, sizeof list, file);
    clockid_t clock;
    for (pid_t child; at && (child = (pid_t)strtol(at, &at, 10));)
        total += clock_getcpuclockid(child, &clock) ? 0 : seconds_of(clock);
    fclose(file);
    return total;
}

static int read_once(const fos_registry *registry, char **arguments, fos_error *error)
{
    fos_image image = {0};
    int status = (strcmp(arguments[1], "mask") == 0 ? fos_read_mask : fos_read_image)(
        registry, arguments[2], &image, error);
    fos_image_free(&image);
    return status;
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fprintf(stderr, "usage: %s image|mask PATH\n", arguments[0]);
        return EXIT_FAILURE;
    }
    fos_error error;
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &error);
    int status = registry ? 0 : -1, rounds = 0;
    for (int round = 0; status == 0 && round < WARMING_ROUNDS; round++)
        status = read_once(registry, arguments, &error);
    double start = seconds_used(), end = seconds_of(CLOCK_MONOTONIC) + LEAST_SECONDS;
    for (; status == 0 && (!rounds || seconds_of(CLOCK_MONOTONIC) < end); rounds++)
        status = read_once(registry, arguments, &error);
    if (status == 0)
        printf("%.7f\n", (seconds_used() - start) / rounds);
    else
        fprintf(stderr, "%s\n", error.message);
    fos_registry_close(registry);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
