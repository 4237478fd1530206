/* Simulated binary crossover (SBX) and polynomial mutation, each with a distribution index n and a
 * uniform draw u.
 *
 * SBX keeps the mean of two genes, and scales their distance by (2u)^(1/(n+1)) if u < 1/2, or else
 * by (2 - 2u)^(-1/(n+1)). Mutation steps either way by 1 - u^(1/(n+1)), which is 1/(n+2) on
 * average. A result outside [0, 1] is mirrored back, so genes do not pile up at the bounds.
 *
 * Children trade parents at cuts, so neighbouring genes tend to be inherited together. A cut with
 * chance 1/2 at each gene makes them independent, as in the textbook operator. */
#include "variation.h"

#include <math.h>
#include <string.h>

const fos_variation fos_usual_variation = {.crossover = FOS_USUAL_CROSSOVER,
                                           .cut = FOS_USUAL_CUT,
                                           .blend = FOS_USUAL_BLEND,
                                           .crossover_index = FOS_USUAL_CROSSOVER_INDEX,
                                           .mutation = FOS_USUAL_MUTATION,
                                           .mutation_index = FOS_USUAL_MUTATION_INDEX};

static float mirrored(double gene)
{
    return (float)(gene >= 0 && gene <= 1 ? gene : fabs(remainder(gene, 2)));
}

/* The first gene at or after `from` to be picked, or `length`. Drawing the geometric gap costs one
 * number for each pick, not one for each gene. */
static size_t next_pick(fos_random *random, double chance, size_t from, size_t length)
{
    if (chance == 0)
        return length;
    double at = (double)from + log(1 - fos_random_unit(random)) / log1p(-chance);
    return at < (double)length ? (size_t)at : length;
}

static void blend(double index, fos_random *random, float *first, float *second)
{
    if (*first == *second)
        return;
    double u = fos_random_unit(random);
    double spread = pow(u < 0.5 ? 2 * u : 1 / (2 - 2 * u), 1 / (index + 1));
    double mean = ((double)*first + *second) / 2, reach = spread * (*first - mean);
    *first = mirrored(mean + reach);
    *second = mirrored(mean - reach);
}

static void cross(const fos_variation *how, size_t length, fos_random *random,
                  const float *const parents[2], float *const children[2])
{
    for (size_t start = 0, side = 0; start < length; side = !side) {
        size_t end = next_pick(random, how->cut, start + 1, length);
        for (size_t c = 0; c < 2; c++)
            memcpy(children[c] + start, parents[c ^ side] + start, (end - start) * sizeof(float));
        start = end;
    }
    for (size_t g = 0; (g = next_pick(random, how->blend, g, length)) < length; g++)
        blend(how->crossover_index, random, &children[0][g], &children[1][g]);
}

static void mutate(const fos_variation *how, size_t length, fos_random *random, float *genes)
{
    size_t g = next_pick(random, how->mutation, 0, length);
    bool forced = g == length && how->mutation > 0;
    if (forced)
        g = fos_random_below(random, length);
    while (g < length) {
        double u = 2 * fos_random_unit(random) - 1;
        genes[g] =
            mirrored(genes[g] + copysign(1 - pow(fabs(u), 1 / (how->mutation_index + 1)), u));
        g = forced ? length : next_pick(random, how->mutation, g + 1, length);
    }
}

void fos_vary_vectors(const fos_variation *how, size_t length, fos_random *random,
                      const float *const parents[2], float *const children[2])
{
    if (fos_random_chance(random, how->crossover))
        cross(how, length, random, parents, children);
    else
        for (size_t c = 0; c < 2; c++)
            memcpy(children[c], parents[c], length * sizeof(float));
    for (size_t c = 0; c < 2; c++)
        mutate(how, length, random, children[c]);
}
