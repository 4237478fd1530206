/* Prints the processor time, in seconds, that a perturbation takes on average for one
 * image or region in memory. Driven by steps.py.
 *
 *     steps IMAGE MASK SPECIFICATION
 *
 * A step works in place, so each round gets a new copy of the pixels, which is not timed. */
#include <foschia/perturbation.h>
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct bench {
    fos_component *step;
    fos_image image, copy;
    fos_region region; /* its box is the whole image */
    fos_random random;
    clock_t spent;
    fos_error error;
} bench;

static int run_once(bench *b)
{
    const fos_perturbation *api = b->step->plugin->api;
    const void *params = b->step->params;
    const fos_image *from = api->mask ? &b->region.inside : &b->image;
    if (fos_image_shape(&b->copy, from->type, from->size, 1, &b->error))
        return -1;
    memcpy(b->copy.pixels, from->pixels, fos_image_bytes(from));
    clock_t start = clock();
    int status;
    if (api->mask)
        status = api->mask(params, &b->region, b->copy.pixels, &b->random, &b->error);
    else
        status = (api->image ? api->image : api->regrid)(params, &b->copy, &b->random, &b->error);
    b->spent += clock() - start;
    return status;
}

int main(int count, char **words)
{
    if (count != 4) {
        fprintf(stderr, "usage: %s IMAGE MASK SPECIFICATION\n", words[0]);
        return EXIT_FAILURE;
    }
    bench b = {.random = fos_random_start(1)};
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &b.error);
    json_t *spec = json_loads(words[3], 0, NULL);
    b.step = registry ? fos_component_new(registry, "perturbation", spec, &b.error) : NULL;
    bool failed = !b.step || fos_read_image(registry, words[1], &b.image, &b.error) ||
                  fos_image_convert(&b.image, FOS_FLOAT32, &b.error) ||
                  fos_read_mask(registry, words[2], &b.region.inside, &b.error);
    for (size_t i = 0; !failed && i < fos_image_pixels(&b.region.inside); i++)
        b.region.count += ((const uint8_t *)b.region.inside.pixels)[i];
    failed = failed || run_once(&b);
    int rounds = 0;
    for (b.spent = 0; !failed && b.spent < CLOCKS_PER_SEC / 10; rounds++)
        failed = run_once(&b);
    if (failed)
        fprintf(stderr, "%s\n", b.error.message);
    else
        printf("%.7f\n", (double)b.spent / CLOCKS_PER_SEC / rounds);
    fos_region_free(&b.region);
    fos_image_free(&b.image);
    fos_image_free(&b.copy);
    fos_component_free(b.step);
    json_decref(spec);
    fos_registry_close(registry);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
