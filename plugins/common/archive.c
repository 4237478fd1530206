/* A full archive sheds a solution from the most crowded cell of a grid over the objectives, as in
 * PAES. plugins/moea/paes.c lists the departures. */
#include "archive.h"

#include <math.h>
#include <string.h>

int fos_archive_open(fos_archive *self, const fos_problem *problem, size_t capacity,
                     size_t divisions, size_t spares, fos_random *random, fos_arena *arena,
                     fos_error *error)
{
    if (fos_pareto_check_capacity("archive", capacity, problem, error))
        return -1;
    size_t slots = capacity + 2;
    *self = (fos_archive){
        .pool = fos_pool_take(problem, slots + spares, 0, random, arena),
        .capacity = capacity,
        .slots = FOS_TAKE(arena, size_t, slots),
        .grid = {.divisions = divisions,
                 .cell = FOS_TAKE(arena, uint32_t, slots),
                 .crowd = FOS_TAKE(arena, uint32_t, slots),
                 .subcells = fos_arena_take(arena, slots, divisions * sizeof(uint32_t)),
                 .is_best = FOS_TAKE(arena, bool, slots),
                 .tied = FOS_TAKE(arena, size_t, slots)}};
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < slots; i++)
        self->slots[i] = i;
    return 0;
}

static double objective(const fos_archive *self, size_t place, size_t k)
{
    return fos_pool_point(&self->pool, self->slots[place])[k];
}

static void swap_places(fos_archive *self, size_t first, size_t second)
{
    size_t slot = self->slots[first];
    self->slots[first] = self->slots[second];
    self->slots[second] = slot;
}

/* Cuts each of `cells` cells along objective k. Returns how many of the parts are occupied. */
static uint32_t divide_cells(fos_archive *self, size_t k, uint32_t cells)
{
    fos_grid *grid = &self->grid;
    size_t best = 0, last = grid->divisions - 1;
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        double value = objective(self, i, k);
        best = value < least ? i : best;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    grid->is_best[best] = true;

    memset(grid->subcells, 0, cells * grid->divisions * sizeof *grid->subcells);
    double scale = (double)grid->divisions / (most - least);
    uint32_t parts = 0;
    for (size_t i = 0; i < self->count; i++) {
        /* An empty range gives NaN, which fails the comparison: all share the last division. */
        double position = (objective(self, i, k) - least) * scale;
        size_t division = position < (double)last ? (uint32_t)position : last;
        uint32_t *part = &grid->subcells[grid->cell[i] * grid->divisions + division];
        if (!*part)
            *part = ++parts;
        grid->cell[i] = *part - 1;
    }
    return parts;
}

/* The place of the member to shed: the newest, last one if no cell is more crowded than its own. */
static size_t most_crowded(fos_archive *self)
{
    fos_grid *grid = &self->grid;
    memset(grid->cell, 0, self->count * sizeof *grid->cell);
    memset(grid->is_best, 0, self->count * sizeof *grid->is_best);
    uint32_t cells = 1;
    for (size_t k = 0; k < self->pool.problem->objectives; k++)
        cells = divide_cells(self, k, cells);
    memset(grid->crowd, 0, cells * sizeof *grid->crowd);
    for (size_t i = 0; i < self->count; i++)
        grid->crowd[grid->cell[i]]++;

    size_t ties = 0, newest = self->count - 1;
    uint32_t worst = 0;
    for (size_t i = 0; i < self->count; i++) {
        uint32_t crowd = grid->is_best[i] ? 0 : grid->crowd[grid->cell[i]];
        ties = crowd > worst ? 0 : ties;
        worst = crowd > worst ? crowd : worst;
        grid->tied[ties] = i;
        ties += crowd == worst;
    }
    return grid->tied[ties - 1] == newest ? newest
                                          : grid->tied[fos_random_below(self->pool.random, ties)];
}

void fos_archive_offer(fos_archive *self, size_t child)
{
    size_t place = self->count;
    while (self->slots[place] != child)
        place++;
    /* No member dominates another, so none has been removed when one dominates or equals it. */
    for (size_t i = self->count; i-- > 0;) {
        switch (fos_pool_compare(&self->pool, child, self->slots[i])) {
        case FOS_DOMINATED:
            return;
        case FOS_EQUAL:
            swap_places(self, i, place);
            return;
        case FOS_DOMINATES:
            swap_places(self, i, --self->count);
            break;
        case FOS_INCOMPARABLE:
            break;
        }
    }
    swap_places(self, self->count++, place);
    if (self->count > self->capacity) {
        size_t shed = most_crowded(self);
        swap_places(self, shed, --self->count);
    }
}

void fos_archive_breed(fos_archive *self)
{
    fos_pool *pool = &self->pool;
    size_t places[2];
    fos_pool_draw_pair(pool, self->count, places);
    const size_t parents[] = {self->slots[places[0]], self->slots[places[1]]};
    const size_t children[] = {self->slots[self->count], self->slots[self->count + 1]};
    size_t born = fos_pool_breed(pool, parents, children);
    /* A parent that the first child displaces stays readable until the next breeding. */
    for (size_t i = 0; i < FOS_COUNT(children) && i < born; i++)
        if (fos_pool_compare(pool, children[i], parents[0]) != FOS_DOMINATED &&
            fos_pool_compare(pool, children[i], parents[1]) != FOS_DOMINATED)
            fos_archive_offer(self, children[i]);
}
