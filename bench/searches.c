/* Runs a search on a standard problem, for bench/searches.py.
 *
 *     searches SPECIFICATION zdt1|zdt3|dtlz2 SEED
 *
 * Prints the processor time in seconds, and then the front, a point to a line. */
#include <foschia/moea.h>
#include <foschia/registry.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { GENES = 30, INDEX = 20 };

#define PI 3.14159265358979323846

static void create(void *context, fos_random *random, void *genome)
{
    (void)context;
    for (size_t g = 0; g < GENES; g++)
        ((float *)genome)[g] = (float)fos_random_unit(random);
}

/* SBX and polynomial mutation in the bounded forms that pymoo uses, so that only the searches
 * differ. Those of common/variation.h mirror at the bounds, where ZDT's optima lie. */
static double spread(double room, double distance, double u)
{
    double scaled = u * (2 - pow(1 + 2 * room / distance, -(INDEX + 1)));
    return pow(scaled <= 1 ? scaled : 1 / (2 - scaled), 1.0 / (INDEX + 1));
}

static void blend(fos_random *random, float *first, float *second)
{
    double low = fminf(*first, *second), high = fmaxf(*first, *second), distance = high - low;
    double u = fos_random_unit(random);
    bool swaps = fos_random_chance(random, 0.5);
    *(swaps ? second : first) =
        (float)fmax(0, (low + high - spread(low, distance, u) * distance) / 2);
    *(swaps ? first : second) =
        (float)fmin(1, (low + high + spread(1 - high, distance, u) * distance) / 2);
}

static float mutated(fos_random *random, double gene)
{
    double u = fos_random_unit(random);
    bool falls = fos_random_chance(random, 0.5);
    double step = 1 - pow(u + (1 - u) * pow(falls ? 1 - gene : gene, INDEX + 1), 1.0 / (INDEX + 1));
    return (float)(falls ? fmax(0, gene - step) : fmin(1, gene + step));
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    (void)context;
    float *children[] = {memcpy(first_child, first_parent, GENES * sizeof(float)),
                         memcpy(second_child, second_parent, GENES * sizeof(float))};
    for (size_t g = 0; g < GENES; g++) {
        if (children[0][g] != children[1][g] && fos_random_chance(random, 0.5))
            blend(random, &children[0][g], &children[1][g]);
        for (size_t c = 0; c < 2; c++)
            if (fos_random_chance(random, 1.0 / GENES))
                children[c][g] = mutated(random, children[c][g]);
    }
}

/* The context is the problem's name. */
static void zdt(void *context, const void *genome, double *point)
{
    const float *x = genome;
    double sum = 0;
    for (size_t i = 1; i < GENES; i++)
        sum += x[i];
    double g = 1 + 9 * sum / (GENES - 1), share = x[0] / g;
    bool is_broken = !strcmp(context, "zdt3");
    point[0] = x[0];
    point[1] = g * (1 - sqrt(share) - (is_broken ? share * sin(10 * PI * x[0]) : 0));
}

static void dtlz2(void *context, const void *genome, double *point)
{
    (void)context;
    const float *x = genome;
    double radius = 1;
    for (size_t i = 2; i < GENES; i++)
        radius += (x[i] - 0.5) * (x[i] - 0.5);
    point[0] = radius * cos(x[0] * PI / 2) * cos(x[1] * PI / 2);
    point[1] = radius * cos(x[0] * PI / 2) * sin(x[1] * PI / 2);
    point[2] = radius * sin(x[0] * PI / 2);
}

static int run(const fos_component *search, char *name, uint64_t seed, fos_arena *arena,
               fos_error *error)
{
    bool is_zdt = !strcmp(name, "zdt1") || !strcmp(name, "zdt3");
    if (!is_zdt && strcmp(name, "dtlz2") != 0)
        return fos_fail(error, "the problem must be zdt1, zdt3 or dtlz2, not %s", name);
    fos_problem problem = {.genome_size = GENES * sizeof(float),
                           .objectives = is_zdt ? 2 : 3,
                           .context = name,
                           .create = create,
                           .vary = vary,
                           .evaluate = is_zdt ? zdt : dtlz2};
    const fos_moea *api = search->plugin->api;
    fos_random random = fos_random_start(seed);
    fos_front front;
    clock_t start = clock();
    if (api->search(search->params, &problem, &random, arena, &front, error))
        return -1;
    printf("%g\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (size_t i = 0; i < front.count * problem.objectives; i++)
        printf("%.17g%c", front.objectives[i], (i + 1) % problem.objectives ? ' ' : '\n');
    return 0;
}

int main(int count, char **words)
{
    fos_error error = {.message = "usage: searches SPECIFICATION PROBLEM SEED"};
    json_t *spec = count == 4 ? json_loads(words[1], JSON_DECODE_ANY, NULL) : NULL;
    fos_registry *registry = spec ? fos_registry_open(BUILT_PLUGINS, &error) : NULL;
    fos_component *search = registry ? fos_component_new(registry, "moea", spec, &error) : NULL;
    fos_arena arena = {0};
    bool failed = !search || run(search, words[2], strtoull(words[3], NULL, 10), &arena, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    fos_arena_free(&arena);
    fos_component_free(search);
    fos_registry_close(registry);
    json_decref(spec);
    return failed;
}
