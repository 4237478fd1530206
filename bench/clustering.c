/* Times a clusterer on one point set of one feature, for bench/clustering.py.
 *
 *     clustering SPECIFICATION CLUSTERS < doubles
 *
 * Prints the least processor time of several runs in seconds, the sweeps, and the centres. */
#include <foschia/clusterer.h>
#include <foschia/registry.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_POINTS = 1 << 20, RUNS = 7 };

static int run(const fos_component *clusterer, size_t clusters, fos_arena *arena, fos_error *error)
{
    double *values = FOS_TAKE(arena, double, MOST_POINTS), least = INFINITY;
    size_t points = values ? fread(values, sizeof *values, MOST_POINTS, stdin) : 0;
    fos_point_set point_set = {.points = points,
                               .features = 1,
                               .values = values,
                               .centres = FOS_TAKE(arena, double, clusters),
                               .lower = FOS_TAKE(arena, float, clusters *points),
                               .upper = FOS_TAKE(arena, float, clusters *points)};
    if (arena->failed)
        return fos_fail_memory(error);
    const fos_clusterer *api = clusterer->plugin->api;
    for (int round = 0; round < RUNS; round++) {
        clock_t start = clock();
        if (api->cluster(clusterer->params, &point_set, 1, clusters, error))
            return -1;
        least = fmin(least, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    printf("%g %zu", least, point_set.sweeps);
    for (size_t i = 0; i < clusters; i++)
        printf(" %.17g", point_set.centres[i]);
    puts("");
    return 0;
}

int main(int count, char **words)
{
    fos_error error = {.message = "usage: clustering SPECIFICATION CLUSTERS < doubles"};
    json_t *spec = count == 3 ? json_loads(words[1], JSON_DECODE_ANY, NULL) : NULL;
    fos_registry *registry = spec ? fos_registry_open(BUILT_PLUGINS, &error) : NULL;
    fos_component *clusterer =
        registry ? fos_component_new(registry, "clusterer", spec, &error) : NULL;
    fos_arena arena = {0};
    bool failed = !clusterer || run(clusterer, strtoul(words[2], NULL, 10), &arena, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    fos_arena_free(&arena);
    fos_component_free(clusterer);
    fos_registry_close(registry);
    json_decref(spec);
    return failed;
}
