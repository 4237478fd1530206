/* Proximal Newton steps on a working set of coefficients. Each step minimises a quadratic model of
 * the loss. The model's Hessian is kept for several steps, since it costs more than they do.
 *
 * A coefficient outside the set is 0, and may stay so while its gradient is within l1. Few of those
 * gradients need computing: when the rows' slopes move by a distance d, none moves by more than d
 * times its column's length. So screening never loses a coefficient, and needs no second check. */
#include "descent.h"

#include "common/numbers.h"

#include <foschia/vector.h>

#include <string.h>

#define DAMPING 1e-9 /* keeps the Hessian definite where columns or functions depend on others */
#define ROUNDING 1e-13

enum { FIRST_CAPACITY = 32, MOST_STEPS = 1000, MOST_HALVINGS = 50, FEWEST_ADMITTED = 8 };
enum { CURVE_COST = 3, LOSS_COST = 25 }; /* multiplications for a row and a function, roughly */

typedef struct member {
    size_t function, column;
    double value, gradient;
} member;

struct lasso_descent {
    const lasso_sample *sample;
    fos_arena *arena;
    lasso_loss loss;
    double value;
    /* A vector for each function */
    double *linear, *slopes, *screened_slopes, *probe, *direction;
    /* Of each function's inputs: no less than the size of the gradient, or -infinity in the set */
    double *bounds;
    member *members;
    lasso_quadratic model; /* has as many coefficients as there are members */
    double spent;          /* multiplications, roughly, on steps since its Hessian was taken */
    /* Scratch */
    double *vector, *products, *violations;
    size_t *columns, *violators, *worst;
};

static bool make_room(lasso_descent *self, size_t count)
{
    lasso_quadratic old = self->model, made = old;
    if (count <= old.capacity)
        return true;
    for (made.capacity = FIRST_CAPACITY; made.capacity < count;)
        made.capacity *= 2;
    member *members = FOS_TAKE(self->arena, member, made.capacity);
    made.hessian = fos_arena_take(self->arena, made.capacity, made.capacity * sizeof(double));
    made.factor = fos_arena_take(self->arena, made.capacity, made.capacity * sizeof(double));
    made.point = FOS_TAKE(self->arena, double, made.capacity);
    made.gradient = FOS_TAKE(self->arena, double, made.capacity);
    made.step = FOS_TAKE(self->arena, double, made.capacity);
    made.support = FOS_TAKE(self->arena, size_t, made.capacity);
    if (self->arena->failed)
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

/* Lists the columns of a function's members among the first `count`, and returns how many. */
static size_t list_columns(const lasso_descent *self, size_t function, size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (self->members[i].function == function)
            self->columns[listed++] = self->members[i].column;
    return listed;
}

/* Fills the Hessian between a member and those up to it. */
static void add_curvature(lasso_descent *self, size_t index)
{
    const fos_design *design = &self->sample->design;
    const member *own = &self->members[index];
    double *hessian = self->model.hessian;
    size_t line = self->model.capacity;
    for (size_t k = 0; k < self->sample->functions; k++) {
        size_t count = list_columns(self, k, index + 1);
        lasso_loss_curve(&self->loss, fos_design_column(design, own->column), own->function, k,
                         self->vector);
        fos_design_products(design, self->columns, count, self->vector, self->products);
        for (size_t i = 0, found = 0; i <= index; i++)
            if (self->members[i].function == k)
                hessian[index * line + i] = hessian[i * line + index] = self->products[found++];
    }
    double *diagonal = &hessian[index * line + index];
    *diagonal += DAMPING * (fabs(*diagonal) + DAMPING);
}

static double *bound_of(const lasso_descent *self, const member *of)
{
    return &self->bounds[of->function * self->sample->inputs + of->column];
}

/* Takes the Hessian afresh, without the members that are at rest on 0. */
static void renew(lasso_descent *self, double l1)
{
    size_t count = self->model.intercepts;
    for (size_t i = count; i < self->model.count; i++) {
        const member *own = &self->members[i];
        if (own->value != 0 || fabs(own->gradient) > l1)
            self->members[count++] = *own;
        else
            *bound_of(self, own) = fabs(own->gradient);
    }
    self->model.count = count;
    self->spent = 0;
    lasso_loss_pin(&self->loss, self->linear);
    for (size_t i = 0; i < count; i++)
        add_curvature(self, i);
}

static void find_gradients(lasso_descent *self)
{
    const fos_design *design = &self->sample->design;
    for (size_t k = 0; k < self->sample->functions; k++) {
        fos_design_products(design, self->columns, list_columns(self, k, self->model.count),
                            self->slopes + k * design->stride, self->products);
        for (size_t i = 0, found = 0; i < self->model.count; i++)
            if (self->members[i].function == k)
                self->members[i].gradient = self->products[found++];
    }
}

/* Brings `old` up to date, and returns how far it moved. */
FOS_VECTORISED static double catch_up(double *restrict old, const double *restrict now,
                                      size_t length)
{
    double squares[FOS_LANES] = {0}, sum = 0;
    for (size_t r = 0; r < length; r += FOS_LANES)
        FOS_EACH_LANE (lane) {
            double change = now[r + lane] - old[r + lane];
            squares[lane] += change * change;
            old[r + lane] = now[r + lane];
        }
    FOS_EACH_LANE (lane)
        sum += squares[lane];
    return sqrt(sum);
}

/* Lists the coefficients outside the set whose gradients exceed `limit`, and returns how many. */
static size_t screen(lasso_descent *self, double limit)
{
    const fos_design *design = &self->sample->design;
    size_t inputs = self->sample->inputs, found = 0, *columns = self->columns;
    for (size_t k = 0; k < self->sample->functions; k++) {
        const double *slopes = self->slopes + k * design->stride;
        double drift = self->sample->length *
                       catch_up(self->screened_slopes + k * design->stride, slopes, design->stride);
        double *bounds = self->bounds + k * inputs;
        size_t count = 0;
        for (size_t c = 0; c < inputs; c++) {
            columns[count] = c;
            count += (bounds[c] += drift) > limit;
        }
        fos_design_products(design, columns, count, slopes, self->products);
        for (size_t i = 0; i < count; i++) {
            self->violators[found] = k * inputs + columns[i];
            self->violations[found] = self->products[i];
            found += (bounds[columns[i]] = fabs(self->products[i])) > limit;
        }
    }
    return found;
}

/* Correlated features cross the limit together, and few of them stay. So only the worst enter. */
static bool admit(lasso_descent *self, size_t violators)
{
    size_t count = self->model.count, room = LASSO_MAX_COEFFICIENTS - count;
    size_t wanted = FEWEST_ADMITTED + count / 4;
    wanted = wanted < room ? wanted : room;
    wanted = wanted ? fos_numbers_largest(self->violations, violators, self->worst, wanted) : 0;
    if (wanted == 0 || !make_room(self, count + wanted))
        return false;
    for (size_t i = 0; i < wanted; i++) {
        size_t index = self->violators[self->worst[i]], inputs = self->sample->inputs;
        self->members[count + i] =
            (member){index / inputs, index % inputs, 0, self->violations[self->worst[i]]};
        self->bounds[index] = -INFINITY;
        add_curvature(self, self->model.count++);
    }
    return true;
}

/* Puts the model at the members' point, and returns its steepest slope there. */
static double centre_model(lasso_descent *self, lasso_penalty penalty)
{
    for (size_t i = 0; i < self->model.count; i++) {
        self->model.point[i] = self->members[i].value;
        self->model.gradient[i] = self->members[i].gradient;
    }
    return lasso_quadratic_slope(&self->model, penalty);
}

/* A member's value, some of the way to the model's point. */
static double value_along(const lasso_descent *self, size_t i, double length)
{
    return self->members[i].value + length * (self->model.point[i] - self->members[i].value);
}

static double penalty_along(const lasso_descent *self, lasso_penalty penalty, double length)
{
    double sum = 0;
    for (size_t i = self->model.intercepts; i < self->model.count; i++) {
        double value = value_along(self, i, length);
        sum += penalty.l1 * fabs(value) + penalty.l2 * value * value / 2;
    }
    return sum;
}

/* Goes as much of the way to the model's point as lowers the objective enough, and returns that
 * share. At 0 nothing has changed. */
static double advance(lasso_descent *self, lasso_penalty penalty)
{
    const fos_design *design = &self->sample->design;
    size_t size = self->sample->functions * design->stride;
    double before = penalty_along(self, penalty, 0);
    double promised = penalty_along(self, penalty, 1) - before;
    memset(self->direction, 0, size * sizeof(double));
    for (size_t i = 0; i < self->model.count; i++) {
        const member *own = &self->members[i];
        double change = self->model.point[i] - own->value;
        promised += own->gradient * change;
        if (change != 0)
            fos_design_add(design, own->column, change,
                           self->direction + own->function * design->stride);
    }
    double allowed = self->value + before + ROUNDING * (1 + fabs(self->value));
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings), *probe = self->probe;
        for (size_t r = 0; r < size; r++)
            probe[r] = self->linear[r] + length * self->direction[r];
        double value = lasso_loss_at(&self->loss, probe, self->slopes);
        if (value + penalty_along(self, penalty, length) <= allowed + length * promised / 100) {
            for (size_t i = 0; i < self->model.count; i++)
                self->members[i].value = value_along(self, i, length);
            self->value = value;
            self->probe = self->linear;
            self->linear = probe;
            find_gradients(self);
            return length;
        }
    }
    lasso_loss_at(&self->loss, self->linear, self->slopes);
    return 0;
}

/* Once the steps on a Hessian have cost as much as a new one. */
static bool is_stale(const lasso_descent *self)
{
    double count = (double)self->model.count, functions = (double)self->sample->functions;
    return self->spent >
           (double)self->sample->design.rows * count * (count / 2 + CURVE_COST * functions);
}

static double cost_of_step(const lasso_descent *self)
{
    return (double)(self->sample->design.rows *
                    (2 * self->model.count + LOSS_COST * self->sample->functions));
}

lasso_ending lasso_descent_run(lasso_descent *self, lasso_penalty penalty, double tolerance)
{
    for (size_t steps = 0; steps < MOST_STEPS; steps++) {
        size_t violators = screen(self, penalty.l1 + tolerance);
        if (violators == 0 && centre_model(self, penalty) <= tolerance)
            return LASSO_REACHED;
        if (is_stale(self) || self->model.count == LASSO_MAX_COEFFICIENTS)
            renew(self, penalty.l1);
        if (violators && !admit(self, violators))
            return LASSO_CROWDED;
        double slope = centre_model(self, penalty);
        bool is_fresh = self->spent == 0;
        self->spent +=
            cost_of_step(self) +
            lasso_quadratic_minimise(&self->model, penalty, fmax(tolerance / 3, slope / 100));
        double length = advance(self, penalty);
        if (length == 0 && is_fresh)
            break;
        self->spent = length < 1 ? INFINITY : self->spent;
    }
    return LASSO_STALLED;
}

lasso_descent *lasso_descent_new(const lasso_sample *sample, uint32_t held_out, fos_arena *arena)
{
    size_t functions = sample->functions, bytes = sample->design.stride * sizeof(double);
    size_t columns = sample->design.columns;
    lasso_descent parts = {
        .sample = sample, .arena = arena, .loss = lasso_loss_of(sample, held_out, arena)};
    double **vectors[] = {&parts.linear, &parts.slopes, &parts.screened_slopes, &parts.probe,
                          &parts.direction};
    for (size_t v = 0; v < FOS_COUNT(vectors); v++)
        *vectors[v] = fos_arena_take(arena, functions, bytes);
    parts.vector = fos_arena_take(arena, 1, bytes);
    parts.bounds = fos_arena_take(arena, functions, columns * sizeof(double));
    parts.violations = fos_arena_take(arena, functions, columns * sizeof(double));
    parts.violators = fos_arena_take(arena, functions, columns * sizeof(size_t));
    parts.products = FOS_TAKE(arena, double, columns);
    parts.columns = FOS_TAKE(arena, size_t, columns);
    parts.worst = FOS_TAKE(arena, size_t, FEWEST_ADMITTED + LASSO_MAX_COEFFICIENTS / 4);
    lasso_descent *self = FOS_TAKE(arena, lasso_descent, 1);
    if (arena->failed || !make_room(&parts, functions + 1))
        return NULL;
    *self = parts;
    /* A hazard is relative, so it has no intercept. */
    self->model.count = self->model.intercepts = sample->event ? 0 : functions;
    for (size_t k = 0; k < self->model.intercepts; k++)
        self->members[k] = (member){.function = k, .column = sample->inputs};
    self->value = lasso_loss_at(&self->loss, self->linear, self->slopes);
    find_gradients(self);
    renew(self, 0);
    lasso_descent_run(self, (lasso_penalty){.l1 = 1e100}, 1e-9);
    return self;
}

double lasso_descent_threshold(lasso_descent *self, size_t *input)
{
    size_t worst = 0;
    bool has_any = fos_numbers_largest(self->violations, screen(self, 0), &worst, 1);
    *input = has_any ? self->violators[worst] % self->sample->inputs : 0;
    return has_any ? fabs(self->violations[worst]) : 0;
}

double lasso_descent_test(const lasso_descent *self, const lasso_loss *all)
{
    return all->total * lasso_loss_at(all, self->linear, self->direction) -
           self->loss.total * self->value;
}

void lasso_descent_write(const lasso_descent *self, double *coefficients)
{
    for (const member *own = self->members; own < self->members + self->model.count; own++)
        coefficients[own->function * self->sample->design.columns + own->column] = own->value;
}
