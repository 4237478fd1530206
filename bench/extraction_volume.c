/* Times extractor.radiomics on one case in memory, on one thread.
 *
 *     extraction_volume IMAGE MASK [PARAMETERS]
 *
 * PARAMETERS is a JSON object. Prints, as JSON, the best processor time in milliseconds from a
 * decoded image and a whole mask, so it includes finding the region and any normalisation;
 * and the same from their files. */
#include "lib/cases/extraction.h"

#include <foschia/extractor.h>
#include <foschia/reader.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct bench {
    fos_registry *registry;
    fos_component *component;
    const fos_extractor *api;
    void *workspace;
    double *values;
    fos_image image, mask;
    const char *image_path, *mask_path;
    fos_region region;
    fos_error error;
} bench;

static int read_case(bench *b)
{
    fos_image_free(&b->mask);
    fos_image_free(&b->image);
    return fos_read_image(b->registry, b->image_path, &b->image, &b->error) ||
           fos_read_mask(b->registry, b->mask_path, &b->mask, &b->error);
}

static int set_up(bench *b, const char *parameters)
{
    b->registry = fos_registry_open(BUILT_PLUGINS, &b->error);
    if (!b->registry || read_case(b))
        return -1;
    json_t *given = json_loads(parameters, 0, NULL);
    bool is_volume = json_is_true(json_object_get(given, "one_slice_3d")) && b->image.has_depth;
    json_t *spec = json_pack("{ssso}", "plugin", "radiomics", "params", given);
    if (!spec)
        return fos_fail(&b->error, "the parameters are not JSON");
    b->component = fos_component_new(b->registry, "extractor", spec, &b->error);
    json_decref(spec);
    if (!b->component)
        return -1;
    b->api = b->component->plugin->api;
    b->workspace = b->api->open(b->component->params,
                                is_volume ? 3 : fos_image_dimensions(&b->image), &b->error);
    if (!b->workspace)
        return -1;
    b->values = calloc(b->api->features(b->workspace).count, sizeof *b->values);
    return b->values ? 0 : fos_fail_memory(&b->error);
}

static int time_rounds(bench *b, bool from_files, double *best)
{
    double spent = 0;
    *best = INFINITY;
    for (int round = 0; round < 3 || spent < 300; round++) {
        clock_t start = clock();
        if ((from_files && read_case(b)) ||
            fos_region_from_mask(&b->region, &b->mask, &b->image, &b->error) ||
            b->api->extract(b->workspace, &b->image, &b->region, b->values, &b->error) < 0)
            return -1;
        double milliseconds = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
        *best = fmin(*best, milliseconds);
        spent += milliseconds;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4) {
        fprintf(stderr, "usage: %s IMAGE MASK [PARAMETERS]\n", argv[0]);
        return 2;
    }
    bench b = {.image_path = argv[1], .mask_path = argv[2]};
    double in_memory, from_files;
    bool failed = set_up(&b, argc == 4 ? argv[3] : "{}") || time_rounds(&b, false, &in_memory) ||
                  time_rounds(&b, true, &from_files);
    if (failed)
        fprintf(stderr, "%s\n", b.error.message);
    else
        printf("{\"voxels\": %zu, \"features\": %zu, \"in_memory\": %.3f, \"from_files\": %.3f}\n",
               b.region.count, b.api->features(b.workspace).count, in_memory, from_files);
    fos_region_free(&b.region);
    fos_image_free(&b.mask);
    fos_image_free(&b.image);
    free(b.values);
    if (b.workspace)
        b.api->close(b.workspace);
    fos_component_free(b.component);
    fos_registry_close(b.registry);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
