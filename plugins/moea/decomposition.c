/* The simplex lattice with H divisions holds every vector of m multiples of 1/H that sum to 1.
 * There are C(H + m - 1, m - 1) of them: 91 for three objectives and 12 divisions. */
#include "decomposition.h"

#include "nearest.h"

#include <math.h>
#include <string.h>

static size_t finest_divisions(size_t objectives, size_t count)
{
    size_t divisions = 1, vectors = objectives;
    while (objectives > 1 &&
           (vectors = vectors * (divisions + objectives) / (divisions + 1)) <= count)
        divisions++;
    return divisions;
}

/* Steps to the next way to share out the parts, from all in the first to all in the last. */
static bool next_shares(double *parts, size_t objectives)
{
    size_t last = objectives - 1, giver = last;
    while (giver > 0 && parts[giver - 1] == 0)
        giver--;
    if (giver-- == 0)
        return false;
    double gathered = parts[last] + 1;
    parts[last] = 0;
    parts[giver]--;
    parts[giver + 1] = gathered;
    return true;
}

static void spread_weights(fos_decomposition *self, double *parts, fos_random *random)
{
    size_t objectives = self->objectives;
    parts[0] = (double)finest_divisions(objectives, self->count);
    bool on_lattice = true;
    for (size_t i = 0; i < self->count; i++) {
        double *weights = self->weights + i * objectives, sum = 0;
        /* Exponential draws, scaled to a sum of 1, are uniform on the simplex. None is 0. */
        for (size_t k = 0; k < objectives; k++)
            sum += weights[k] = on_lattice ? parts[k] : 1e-9 - log(1 - fos_random_unit(random));
        for (size_t k = 0; k < objectives; k++)
            weights[k] /= sum;
        on_lattice = on_lattice && next_shares(parts, objectives);
    }
}

static void find_neighbours(fos_decomposition *self, fos_arena *arena)
{
    size_t *order = FOS_TAKE(arena, size_t, self->count);
    size_t *scratch = FOS_TAKE(arena, size_t, self->count);
    fos_neighbour *nearest = FOS_TAKE(arena, fos_neighbour, self->neighbourhood);
    if (arena->failed)
        return;
    fos_keys weights = {self->weights, self->objectives, self->objectives};
    for (size_t i = 0; i < self->count; i++)
        order[i] = i;
    fos_order_by_keys(weights, order, self->count, scratch);
    for (size_t place = 0; place < self->count; place++) {
        fos_nearest(weights, order, self->count, place, self->neighbourhood, nearest);
        for (size_t n = 0; n < self->neighbourhood; n++)
            self->neighbours[order[place] * self->neighbourhood + n] = nearest[n].index;
    }
}

fos_decomposition fos_decomposition_take(size_t objectives, size_t count, size_t neighbourhood,
                                         fos_random *random, fos_arena *arena)
{
    fos_decomposition self = {.objectives = objectives,
                              .count = count,
                              .neighbourhood = neighbourhood,
                              .weights = fos_arena_take(arena, count, objectives * sizeof(double)),
                              .neighbours =
                                  fos_arena_take(arena, count, neighbourhood * sizeof(size_t)),
                              .ideal = FOS_TAKE(arena, double, objectives),
                              .nadir = FOS_TAKE(arena, double, objectives)};
    double *parts = FOS_TAKE(arena, double, objectives);
    if (arena->failed)
        return self;
    for (size_t k = 0; k < objectives; k++)
        self.ideal[k] = INFINITY;
    spread_weights(&self, parts, random);
    find_neighbours(&self, arena);
    return self;
}

void fos_decomposition_survey(fos_decomposition *self, const double *points)
{
    memcpy(self->nadir, points, self->objectives * sizeof *points);
    for (size_t i = 0; i < self->count; i++, points += self->objectives)
        for (size_t k = 0; k < self->objectives; k++) {
            self->ideal[k] = points[k] < self->ideal[k] ? points[k] : self->ideal[k];
            self->nadir[k] = points[k] > self->nadir[k] ? points[k] : self->nadir[k];
        }
}

void fos_decomposition_observe(fos_decomposition *self, const double *point)
{
    for (size_t k = 0; k < self->objectives; k++) {
        if (point[k] < self->ideal[k])
            self->ideal[k] = point[k];
        else if (self->nadir[k] == self->ideal[k])
            self->nadir[k] = point[k];
    }
}

double fos_tchebycheff(const fos_decomposition *self, size_t subproblem, const double *point)
{
    const double *weights = self->weights + subproblem * self->objectives;
    double most = 0;
    for (size_t k = 0; k < self->objectives; k++) {
        /* An objective with no range gives NaN, which fails the comparison. */
        double term = weights[k] * fos_pareto_gap(self->ideal[k], point[k]) /
                      fos_pareto_gap(self->ideal[k], self->nadir[k]);
        most = term > most ? term : most;
    }
    return most;
}
