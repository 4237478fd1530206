/* Times extractor.radiomics, with its defaults and on one thread.
 *
 *     extraction INDEX.csv [EVERY]
 *
 * INDEX.csv has `image` and `mask` columns; every EVERY-th row is used. Prints, as JSON, the mean
 * processor time for a slice in milliseconds. "In memory" starts from a decoded image and a whole
 * mask, so it includes finding the region and normalising the image. */
#include <foschia/extractor.h>
#include <foschia/random.h>
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct bench {
    fos_registry *registry;
    fos_component *component;
    const fos_extractor *api;
    void *workspace;
    double *values;
    const char *index_path;
    fos_sheet *index;
    fos_image image, mask, converted;
    fos_region region;
    fos_random random;
    double reading, as_stored, as_uint16, as_float32; /* milliseconds so far */
    fos_error error;
} bench;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int read_listed(bench *b, size_t row, const char *column_name, fos_image *image)
{
    for (size_t column = 0; column < fos_sheet_columns(b->index); column++) {
        if (strcmp(fos_sheet_name(b->index, column), column_name) != 0)
            continue;
        const char *name = fos_sheet_cell(b->index, row, column);
        const char *slash = strrchr(b->index_path, '/');
        int folder = slash && name[0] != '/' ? (int)(slash + 1 - b->index_path) : 0;
        char path[4096];
        snprintf(path, sizeof path, "%.*s%s", folder, b->index_path, name);
        return fos_read_image(b->registry, path, image, &b->error);
    }
    return fos_fail(&b->error, "%s has no column \"%s\"", b->index_path, column_name);
}

/* An 8-bit image gains four random bits, for as many distinct values as a scanner gives. */
static int convert(bench *b, fos_pixel type)
{
    if (b->image.type == FOS_FLOAT32)
        return fos_fail(&b->error, "the benchmark needs images of 8 or 16 bits");
    if (fos_image_shape(&b->converted, type, b->image.size, 1, &b->error))
        return -1;
    for (size_t i = 0; i < fos_image_pixels(&b->image); i++) {
        uint16_t value = b->image.type == FOS_UINT16
                             ? ((const uint16_t *)b->image.pixels)[i]
                             : (uint16_t)(((const uint8_t *)b->image.pixels)[i] << 4 |
                                          fos_random_bits(&b->random) >> 60);
        if (type == FOS_UINT16)
            ((uint16_t *)b->converted.pixels)[i] = value;
        else
            ((float *)b->converted.pixels)[i] = value;
    }
    return 0;
}

static int time_extraction(bench *b, const fos_image *image, double *total)
{
    double start = milliseconds();
    if (fos_region_from_mask(&b->region, &b->mask, image, &b->error) ||
        b->api->extract(b->workspace, image, &b->region, b->values, &b->error) < 0)
        return -1;
    *total += milliseconds() - start;
    return 0;
}

static int time_slice(bench *b, size_t row)
{
    double start = milliseconds();
    if (read_listed(b, row, "image", &b->image) || fos_image_to_grey(&b->image, &b->error) < 0 ||
        read_listed(b, row, "mask", &b->mask))
        return -1;
    b->reading += milliseconds() - start;
    if (time_extraction(b, &b->image, &b->as_stored) || convert(b, FOS_UINT16) ||
        time_extraction(b, &b->converted, &b->as_uint16) || convert(b, FOS_FLOAT32))
        return -1;
    return time_extraction(b, &b->converted, &b->as_float32);
}

static int set_up(bench *b)
{
    b->registry = fos_registry_open(BUILT_PLUGINS, &b->error);
    if (!b->registry)
        return -1;
    json_t *spec = json_string("radiomics");
    b->component = fos_component_new(b->registry, "extractor", spec, &b->error);
    json_decref(spec);
    if (!b->component)
        return -1;
    b->api = b->component->plugin->api;
    b->workspace = b->api->open(b->component->params, 2, &b->error);
    if (!b->workspace)
        return -1;
    b->values = calloc(b->api->features(b->workspace).count, sizeof *b->values);
    if (!b->values)
        return fos_fail_memory(&b->error);
    b->index = fos_read_sheet(b->registry, b->index_path, &b->error);
    return b->index ? 0 : -1;
}

static void tear_down(bench *b)
{
    fos_region_free(&b->region);
    fos_image_free(&b->converted);
    fos_image_free(&b->mask);
    fos_image_free(&b->image);
    fos_sheet_free(b->index);
    free(b->values);
    if (b->workspace)
        b->api->close(b->workspace);
    fos_component_free(b->component);
    fos_registry_close(b->registry);
}

static int run(bench *b, size_t every)
{
    if (set_up(b))
        return -1;
    size_t slices = 0;
    for (size_t row = 0; row < fos_sheet_rows(b->index); row += every, slices++)
        if (time_slice(b, row))
            return fos_fail_at(&b->error, "line %zu", fos_sheet_line(b->index, row));
    double n = (double)slices;
    printf("{\"slices\": %zu, \"from_files\": %.4f, \"in_memory\": %.4f, "
           "\"in_memory_uint16\": %.4f, \"in_memory_float32\": %.4f}\n",
           slices, (b->reading + b->as_stored) / n, b->as_stored / n, b->as_uint16 / n,
           b->as_float32 / n);
    return 0;
}

int main(int argc, char **argv)
{
    long every = argc == 3 ? strtol(argv[2], NULL, 10) : 1;
    if (argc < 2 || argc > 3 || every < 1) {
        fprintf(stderr, "usage: %s INDEX.csv [EVERY]\n", argv[0]);
        return 2;
    }
    bench b = {.index_path = argv[1], .random = fos_random_start(1)};
    int status = run(&b, (size_t)every);
    if (status)
        fprintf(stderr, "%s\n", b.error.message);
    tear_down(&b);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
