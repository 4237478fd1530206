#include "population.h"

#include <string.h>

fos_population fos_population_take(const fos_problem *problem, size_t size, size_t brood,
                                   size_t budget, fos_random *random, fos_arena *arena)
{
    size_t room = size + brood + 1; /* children come in pairs, and the brood may be odd */
    fos_population self = {.size = size, .brood = brood, .room = room};
    self.pool = fos_pool_take(problem, room, budget, random, arena);
    self.slots = FOS_TAKE(arena, size_t, room);
    self.scratch = FOS_TAKE(arena, size_t, room);
    for (size_t i = 0; self.slots && i < room; i++)
        self.slots[i] = i;
    return self;
}

void fos_population_found(fos_population *self)
{
    while (self->count < self->brood && self->pool.budget > 0)
        fos_pool_create(&self->pool, self->slots[self->count++]);
}

static size_t survivors_of(const fos_population *self)
{
    return self->count < self->size ? self->count : self->size;
}

static size_t hold_tournament(const fos_population *self, size_t tournament)
{
    size_t survivors = survivors_of(self), best = survivors;
    for (size_t i = 0; i < tournament; i++) {
        size_t rival = fos_random_below(self->pool.random, survivors);
        best = rival < best ? rival : best;
    }
    return self->slots[best];
}

void fos_population_breed(fos_population *self, size_t tournament)
{
    size_t survivors = survivors_of(self);
    size_t born = 0, *children = self->slots + survivors;
    while (born < self->brood && self->pool.budget > 0) {
        size_t parents[2]; /* assigned in turn: C leaves an initialiser's order open */
        parents[0] = hold_tournament(self, tournament);
        parents[1] = hold_tournament(self, tournament);
        born += fos_pool_breed(&self->pool, parents, children + born);
    }
    /* Children go first, to win their ties. */
    memcpy(self->scratch, children, born * sizeof *children);
    memmove(self->slots + born, self->slots, survivors * sizeof *children);
    memcpy(self->slots, self->scratch, born * sizeof *children);
    self->count = survivors + born;
}

size_t fos_population_sort(fos_population *self)
{
    size_t *slots = self->slots, distinct = 1, copies = 0;
    fos_order_by_keys(fos_pool_keys(&self->pool), slots, self->count, self->scratch);
    for (size_t i = 1; i < self->count; i++) {
        if (fos_pool_compare(&self->pool, slots[distinct - 1], slots[i]) == FOS_EQUAL)
            self->scratch[copies++] = slots[i];
        else
            slots[distinct++] = slots[i];
    }
    memcpy(slots + distinct, self->scratch, copies * sizeof *slots);
    return distinct;
}

int fos_population_search(fos_population *self, void (*rank)(void *context), void *context,
                          fos_arena *arena, fos_front *front, fos_error *error)
{
    fos_population_found(self);
    rank(context);
    while (self->pool.budget > 0) {
        fos_population_breed(self, 2);
        rank(context);
    }
    return fos_pool_front(&self->pool, self->slots, survivors_of(self), arena, front, error);
}
