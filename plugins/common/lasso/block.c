#include "block.h"

#include <string.h>

enum { FIRST_CAPACITY = 32 };

bool lasso_block_make_room(lasso_block *self, size_t count, fos_arena *arena)
{
    lasso_quadratic old = self->model, made = old;
    if (count <= old.capacity)
        return true;
    for (made.capacity = FIRST_CAPACITY; made.capacity < count;)
        made.capacity *= 2;
    lasso_member *members = FOS_TAKE(arena, lasso_member, made.capacity);
    made.hessian = fos_arena_take(arena, made.capacity, made.capacity * sizeof(double));
    made.factor = fos_arena_take(arena, made.capacity, made.capacity * sizeof(double));
    made.point = FOS_TAKE(arena, double, made.capacity);
    made.gradient = FOS_TAKE(arena, double, made.capacity);
    made.step = FOS_TAKE(arena, double, made.capacity);
    made.support = FOS_TAKE(arena, size_t, made.capacity);
    if (arena->failed)
        return false;
    for (size_t i = 0; i < old.count; i++) {
        members[i] = self->members[i];
        memcpy(made.hessian + i * made.capacity, old.hessian + i * old.capacity,
               old.count * sizeof(double));
    }
    self->members = members;
    self->model = made;
    return true;
}

double lasso_block_centre(lasso_block *self, lasso_penalty penalty)
{
    for (size_t i = 0; i < self->model.count; i++) {
        self->model.point[i] = self->members[i].value;
        self->model.gradient[i] = self->members[i].gradient;
    }
    return lasso_quadratic_slope(&self->model, penalty);
}
