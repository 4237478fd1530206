/* Limited-memory BFGS. The last few steps, and the changes they made to the gradient, stand in for
 * the inverse Hessian. Near the minimum, rounding hides a fall in value long before it hides the
 * slope, so the line search goes by slope and only asks that the value has not clearly risen. */
#include "lbfgs.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { MAX_ITERATIONS = 5000, MAX_PROBES = 40 };

typedef struct descent {
    const objective *function;
    double value, *point, *gradient;
    double *direction, *probe_point, *probe_gradient;
    size_t taken, memory;    /* step i is remembered in slot i % memory */
    double *steps, *changes; /* a vector in each slot */
    double curvatures[LBFGS_MAX_MEMORY];
} descent;

FOS_VECTORISED static double dot(const double *a, const double *b, size_t size)
{
    double lanes[FOS_LANES] = {0}, sum = 0;
    for (size_t i = 0; i < size; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            lanes[lane] += a[i + lane] * b[i + lane];
    FOS_EACH_LANE (lane)
        sum += lanes[lane];
    return sum;
}

/* sum = a + factor b */
FOS_VECTORISED static void add(double *sum, const double *a, double factor, const double *b,
                               size_t size)
{
    for (size_t i = 0; i < size; i++)
        sum[i] = a[i] + factor * b[i];
}

/* The two-loop recursion. */
static void choose_direction(descent *self)
{
    size_t size = self->function->size;
    size_t oldest = self->taken > self->memory ? self->taken - self->memory : 0;
    double *direction = self->direction, shares[LBFGS_MAX_MEMORY], scale = 1;
    for (size_t i = 0; i < size; i++)
        direction[i] = -self->gradient[i];
    for (size_t i = self->taken; i-- > oldest;) {
        size_t slot = i % self->memory;
        const double *change = self->changes + slot * size;
        shares[slot] = dot(self->steps + slot * size, direction, size) / self->curvatures[slot];
        add(direction, direction, -shares[slot], change, size);
        if (i + 1 == self->taken)
            scale = self->curvatures[slot] / dot(change, change, size);
    }
    for (size_t i = 0; i < size; i++)
        direction[i] *= scale;
    for (size_t i = oldest; i < self->taken; i++) {
        size_t slot = i % self->memory;
        double undone = dot(self->changes + slot * size, direction, size) / self->curvatures[slot];
        add(direction, direction, shares[slot] - undone, self->steps + slot * size, size);
    }
}

/* Leaves the probe point where the slope has flattened, if it finds such a place. */
static bool search_line(descent *self)
{
    const objective *function = self->function;
    size_t size = function->size;
    double fall = -dot(self->gradient, self->direction, size);
    double too_short = 0, too_long = INFINITY, length = 1;
    for (size_t probe = 0; probe < MAX_PROBES && fall > 0; probe++) {
        add(self->probe_point, self->point, length, self->direction, size);
        double value =
            function->evaluate(function->context, self->probe_point, self->probe_gradient);
        double slope = dot(self->probe_gradient, self->direction, size);
        bool in_reach =
            value <= self->value + 1e-6 * (1 + fabs(self->value)) && slope <= 0.8 * fall;
        if (in_reach && slope >= -0.9 * fall) {
            self->value = value;
            return true;
        }
        *(in_reach ? &too_short : &too_long) = length;
        length = isinf(too_long) ? 4 * length : (too_short + too_long) / 2;
    }
    return false;
}

static void take_step(descent *self)
{
    size_t size = self->function->size, slot = self->taken++ % self->memory;
    double *step = self->steps + slot * size, *change = self->changes + slot * size;
    add(step, self->probe_point, -1, self->point, size);
    add(change, self->probe_gradient, -1, self->gradient, size);
    self->curvatures[slot] = dot(step, change, size);
    memcpy(self->point, self->probe_point, size * sizeof(double));
    memcpy(self->gradient, self->probe_gradient, size * sizeof(double));
}

static bool is_flat(const descent *self, double tolerance)
{
    for (size_t i = 0; i < self->function->size; i++)
        if (fabs(self->gradient[i]) > tolerance)
            return false;
    return true;
}

bool lbfgs_minimise(const objective *function, double tolerance, size_t memory, double *point,
                    fos_arena *arena)
{
    size_t size = function->size;
    descent self = {.function = function, .point = point, .memory = memory};
    self.gradient = FOS_TAKE(arena, double, size);
    self.direction = FOS_TAKE(arena, double, size);
    self.probe_point = FOS_TAKE(arena, double, size);
    self.probe_gradient = FOS_TAKE(arena, double, size);
    self.steps = fos_arena_take(arena, memory, size * sizeof(double));
    self.changes = fos_arena_take(arena, memory, size * sizeof(double));
    if (arena->failed)
        return false;
    self.value = function->evaluate(function->context, point, self.gradient);
    while (!is_flat(&self, tolerance)) {
        choose_direction(&self);
        if (self.taken == MAX_ITERATIONS || !search_line(&self))
            return false;
        take_step(&self);
    }
    return true;
}
