#include "partitions.h"

#include <math.h>
#include <string.h>

const char *const spacing_names[] = {"uniform", "quantiles", NULL};

/* A skewed feature's range grows with its rows, until nearly all lie under one uniform term. So one
 * row in this many, at each end, is left to the shoulder of the end term. */
enum { ROWS_FOR_AN_EXTREME = 4096 };

size_t partition_floats(const fos_view *view)
{
    const fos_set_layout *layout = &view->logic->layout;
    return view->table->columns * layout->terms * (1 + layout->genes);
}

void partitions_point(const fos_view *view, const float *floats, fos_partition *partitions)
{
    const fos_set_layout *layout = &view->logic->layout;
    const float *genes = floats + view->table->columns * layout->terms;
    for (size_t f = 0; f < view->table->columns; f++) {
        partitions[f].cores = floats + f * layout->terms;
        partitions[f].genes = genes + f * layout->terms * layout->genes;
    }
}

size_t remove_repeats(float *sorted, size_t count)
{
    size_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || sorted[i] != sorted[distinct - 1])
            sorted[distinct++] = sorted[i];
    return distinct;
}

static size_t spread_cores(const float *sorted, size_t count, spacing how, size_t terms,
                           float *cores)
{
    size_t extremes = count / ROWS_FOR_AN_EXTREME;
    double least = sorted[extremes], most = sorted[count - 1 - extremes];
    for (size_t t = 0; t < terms; t++) {
        double share = (double)t / (double)(terms - 1);
        cores[t] = how == SPACING_UNIFORM ? (float)((1 - share) * least + share * most)
                                          : sorted[lround(share * (double)(count - 1))];
    }
    return remove_repeats(cores, terms);
}

static size_t place_cores(float *sorted, size_t count, spacing how, size_t terms, float *cores)
{
    if (count == 0)
        return 1;
    size_t placed = spread_cores(sorted, count, how, terms, cores);
    size_t distinct = remove_repeats(sorted, count);
    if (distinct <= terms) {
        memcpy(cores, sorted, distinct * sizeof *cores);
        return distinct;
    }
    /* One value, such as 0, fills several quantiles: give every distinct value the same say. */
    return placed < terms ? spread_cores(sorted, distinct, how, terms, cores) : placed;
}

fos_partition *partitions_start(const fos_evaluator *evaluator, spacing how, float *floats,
                                fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    size_t features = view->table->columns;
    fos_partition *partitions = FOS_TAKE(arena, fos_partition, features);
    float *sorted = FOS_TAKE(arena, float, view->table->rows);
    if (arena->failed)
        return NULL;
    for (size_t f = 0; f < features; f++) {
        fos_names categories = view->table->categories[f];
        partitions[f].crisp = categories.items;
        partitions[f].terms = categories.items
                                  ? categories.count
                                  : place_cores(sorted, fos_evaluator_sorted(evaluator, f, sorted),
                                                how, layout->terms, floats + f * layout->terms);
    }
    float *genes = floats + features * layout->terms;
    for (size_t i = 0; i < features * layout->terms * layout->genes; i++)
        genes[i] = layout->first_genes[i % layout->genes];
    partitions_point(view, floats, partitions);
    return partitions;
}
