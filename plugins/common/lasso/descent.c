/* Proximal Newton steps on a working set of coefficients. Each step minimises a quadratic model of
 * the loss. The model's Hessian is kept for several steps, since it costs more than they do.
 *
 * With many classes that Hessian is too large. Each class then has a block of its own, and
 * secants.c makes up for what lies between the blocks.
 *
 * A coefficient outside the set is 0, and may stay so while its gradient is within l1. Few of those
 * gradients need computing: when the rows' slopes move by a distance d, none moves by more than d
 * times its column's length. So screening never loses a coefficient, and needs no second check. */
#include "descent.h"

#include "secants.h"

#include <foschia/caller.h>

#include "common/numbers.h"

#include <foschia/vector.h>

#include <string.h>

#define DAMPING 1e-9 /* keeps the Hessian definite where columns or functions depend on others */
#define ROUNDING 1e-13

enum { MOST_STEPS = 1000, MOST_HALVINGS = 50, FEWEST_ADMITTED = 8, SPLIT_LIFE = 3 };
enum { CURVE_COST = 3, LOSS_COST = 25 }; /* multiplications for a row and a function, roughly */

struct lasso_descent {
    const lasso_sample *sample;
    fos_arena *arena;
    lasso_loss loss;
    double value;
    /* A vector for each function */
    double *linear, *slopes, *screened_slopes, *probe, *direction;
    /* Of each function's inputs: no less than the size of the gradient, or -infinity in the set */
    double *bounds;
    lasso_block *blocks, *end; /* one for all the functions, or one for each */
    lasso_secants secants;
    double spent; /* multiplications, roughly, on steps since its Hessian was taken */
    /* Scratch */
    double *vector, *products, *violations;
    size_t *columns, *violators, *worst;
};

static bool is_split(const lasso_descent *self)
{
    return self->end > self->blocks + 1;
}

/* Lists the columns of a function's members among the first `count`, and returns how many. */
static size_t list_columns(const lasso_descent *self, const lasso_block *block, size_t function,
                           size_t count)
{
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (block->members[i].function == function)
            self->columns[listed++] = block->members[i].column;
    return listed;
}

/* Fills the Hessian between a member and those up to it. */
static void add_curvature(lasso_descent *self, lasso_block *block, size_t index)
{
    const fos_design *design = &self->sample->design;
    const lasso_member *own = &block->members[index];
    double *hessian = block->model.hessian;
    size_t line = block->model.capacity;
    for (size_t k = block->first; k < block->end; k++) {
        size_t count = list_columns(self, block, k, index + 1);
        lasso_loss_curve(&self->loss, fos_design_column(design, own->column), own->function, k,
                         self->vector);
        fos_design_products(design, self->columns, count, self->vector, self->products);
        for (size_t i = 0, found = 0; i <= index; i++)
            if (block->members[i].function == k)
                hessian[index * line + i] = hessian[i * line + index] = self->products[found++];
    }
    double *diagonal = &hessian[index * line + index];
    *diagonal += DAMPING * (fabs(*diagonal) + DAMPING);
}

static double *bound_of(const lasso_descent *self, const lasso_member *of)
{
    return &self->bounds[of->function * self->sample->inputs + of->column];
}

/* Takes the Hessian afresh, without the members that are at rest on 0. */
static void renew(lasso_descent *self, double l1)
{
    self->spent = 0;
    lasso_loss_pin(&self->loss, self->linear);
    for (lasso_block *block = self->blocks; block < self->end; block++) {
        size_t count = block->model.intercepts;
        for (size_t i = count; i < block->model.count; i++) {
            const lasso_member *own = &block->members[i];
            if (own->value != 0 || fabs(own->gradient) > l1)
                block->members[count++] = *own;
            else
                *bound_of(self, own) = fabs(own->gradient);
        }
        block->model.count = count;
        for (size_t i = 0; i < count; i++)
            add_curvature(self, block, i);
    }
}

static void find_gradients(lasso_descent *self)
{
    const fos_design *design = &self->sample->design;
    for (lasso_block *block = self->blocks; block < self->end; block++)
        for (size_t k = block->first, count = block->model.count; k < block->end; k++) {
            fos_design_products(design, self->columns, list_columns(self, block, k, count),
                                self->slopes + k * design->stride, self->products);
            for (size_t i = 0, found = 0; i < count; i++)
                if (block->members[i].function == k)
                    block->members[i].gradient = self->products[found++];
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

/* Correlated features cross the limit together, and few of them stay. So only the worst enter, of
 * the block's violators, which are `violators` from `first` on. */
static bool admit_to(lasso_descent *self, lasso_block *block, size_t first, size_t violators)
{
    size_t count = block->model.count, room = LASSO_MAX_COEFFICIENTS - count;
    size_t wanted = FEWEST_ADMITTED + count / 4;
    const double *violations = self->violations + first;
    wanted = wanted < room ? wanted : room;
    wanted = wanted ? fos_numbers_largest(violations, violators, self->worst, wanted) : 0;
    if (wanted == 0 || !lasso_block_make_room(block, count + wanted, self->arena))
        return false;
    for (size_t i = 0; i < wanted; i++) {
        size_t index = self->violators[first + self->worst[i]], inputs = self->sample->inputs;
        block->members[count + i] = (lasso_member){.function = index / inputs,
                                                   .column = index % inputs,
                                                   .gradient = violations[self->worst[i]]};
        self->bounds[index] = -INFINITY;
        add_curvature(self, block, block->model.count++);
    }
    return true;
}

static bool admit(lasso_descent *self, size_t violators)
{
    size_t end = 0;
    for (lasso_block *block = self->blocks; block < self->end; block++) {
        size_t first = end;
        while (end < violators && self->violators[end] < block->end * self->sample->inputs)
            end++;
        if (end > first && !admit_to(self, block, first, end - first))
            return false;
    }
    return true;
}

static double centre_models(lasso_descent *self, lasso_penalty penalty)
{
    double steepest = 0;
    for (lasso_block *block = self->blocks; block < self->end; block++)
        steepest = fmax(steepest, lasso_block_centre(block, penalty));
    return steepest;
}

/* A member's value, some of the way to the model's point. */
static double value_along(const lasso_block *block, size_t i, double length)
{
    return block->members[i].value + length * (block->model.point[i] - block->members[i].value);
}

static double penalty_along(const lasso_descent *self, lasso_penalty penalty, double length)
{
    double sum = 0;
    for (const lasso_block *block = self->blocks; block < self->end; block++)
        for (size_t i = block->model.intercepts; i < block->model.count; i++) {
            double value = value_along(block, i, length);
            sum += penalty.l1 * fabs(value) + penalty.l2 * value * value / 2;
        }
    return sum;
}

/* Finds how the functions change on the way to the models' points, and adds the loss's first-order
 * change to `promised`. */
static double find_direction(lasso_descent *self, double promised)
{
    const fos_design *design = &self->sample->design;
    for (const lasso_block *block = self->blocks; block < self->end; block++)
        for (size_t i = 0; i < block->model.count; i++)
            promised +=
                block->members[i].gradient * (block->model.point[i] - block->members[i].value);
    for (const lasso_block *block = self->blocks; block < self->end; block++)
        for (size_t k = block->first; k < block->end; k++) {
            size_t count = 0;
            for (size_t i = 0; i < block->model.count; i++) {
                const lasso_member *own = &block->members[i];
                if (own->function != k || block->model.point[i] == own->value)
                    continue;
                self->columns[count] = own->column;
                self->products[count++] = block->model.point[i] - own->value;
            }
            fos_design_combine(design, self->columns, count, self->products,
                               self->direction + k * design->stride);
        }
    return promised;
}

static void settle(lasso_descent *self, double length)
{
    if (is_split(self))
        lasso_secants_leave(&self->secants);
    for (lasso_block *block = self->blocks; block < self->end; block++)
        for (size_t i = 0; i < block->model.count; i++)
            block->members[i].value = value_along(block, i, length);
    find_gradients(self);
    if (is_split(self))
        lasso_secants_arrive(&self->secants);
}

/* Goes as much of the way to the models' points as lowers the objective enough, and returns that
 * share. At 0 nothing has changed. */
static double advance(lasso_descent *self, lasso_penalty penalty)
{
    size_t size = self->sample->functions * self->sample->design.stride;
    double before = penalty_along(self, penalty, 0);
    double promised = find_direction(self, penalty_along(self, penalty, 1) - before);
    double rounding = ROUNDING * (1 + fabs(self->value)), allowed = self->value + before + rounding;
    if (self->secants.count && promised > rounding)
        return 0;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        double length = ldexp(1, -halvings), *probe = self->probe;
        for (size_t r = 0; r < size; r++)
            probe[r] = self->linear[r] + length * self->direction[r];
        double value = lasso_loss_at(&self->loss, probe, self->slopes);
        if (value + penalty_along(self, penalty, length) <= allowed + length * promised / 100) {
            self->value = value;
            self->probe = self->linear;
            self->linear = probe;
            settle(self, length);
            return length;
        }
    }
    lasso_loss_at(&self->loss, self->linear, self->slopes);
    return 0;
}

/* Once the steps on a Hessian have cost as much as a new one, or a block is full. Secants keep a
 * split one good for longer. */
static bool is_stale(const lasso_descent *self)
{
    double cost = 0;
    for (const lasso_block *block = self->blocks; block < self->end; block++) {
        if (block->model.count == LASSO_MAX_COEFFICIENTS)
            return true;
        double count = (double)block->model.count, functions = (double)(block->end - block->first);
        cost += (double)self->sample->design.rows * count * (count / 2 + CURVE_COST * functions);
    }
    return self->spent > (is_split(self) ? SPLIT_LIFE : 1) * cost;
}

/* Minimises the models, and returns roughly how many multiplications the whole step takes. */
static double propose(lasso_descent *self, lasso_penalty penalty, double tolerance)
{
    double cost = 0, slope = centre_models(self, penalty);
    lasso_secants_before(&self->secants, penalty);
    for (lasso_block *block = self->blocks; block < self->end; block++)
        cost += (double)(self->sample->design.rows *
                         (2 * block->model.count + LOSS_COST * (block->end - block->first))) +
                lasso_quadratic_minimise(&block->model, penalty,
                                         fmax(is_split(self) ? 0 : tolerance / 3, slope / 100));
    lasso_secants_after(&self->secants, penalty);
    return cost;
}

lasso_ending lasso_descent_run(lasso_descent *self, lasso_penalty penalty, double tolerance)
{
    for (size_t steps = 0; steps < MOST_STEPS && !fos_is_interrupted(); steps++) {
        size_t violators = screen(self, penalty.l1 + tolerance);
        if (violators == 0 && centre_models(self, penalty) <= tolerance)
            return LASSO_REACHED;
        if (is_stale(self))
            renew(self, penalty.l1);
        if (!admit(self, violators))
            return LASSO_CROWDED;
        bool is_fresh = self->spent == 0, is_recalled = self->secants.count > 0;
        self->spent += propose(self, penalty, tolerance);
        double length = advance(self, penalty);
        if (length == 0 && is_fresh && !is_recalled)
            break;
        /* A split model may overshoot by twice, however fresh it is. */
        if (length < (is_split(self) ? 0.25 : 1)) {
            self->spent = is_recalled ? self->spent : INFINITY;
            self->secants.count = 0;
        }
    }
    return LASSO_STALLED;
}

static bool start_blocks(lasso_descent *self)
{
    const lasso_sample *sample = self->sample;
    size_t width = lasso_has_many_classes(sample) ? 1 : sample->functions;
    size_t count = sample->functions / width;
    if (!(self->blocks = FOS_TAKE(self->arena, lasso_block, count)))
        return false;
    self->end = self->blocks + count;
    self->secants = (lasso_secants){.blocks = self->blocks, .end = self->end};
    for (size_t b = 0; b < count; b++) {
        lasso_block *block = &self->blocks[b];
        *block = (lasso_block){.first = b * width, .end = (b + 1) * width};
        if (!lasso_block_make_room(block, width + 1, self->arena))
            return false;
        /* A hazard is relative, so it has no intercept. */
        block->model.count = block->model.intercepts =
            sample->outcome == FOS_OUTCOME_SURVIVAL ? 0 : width;
        for (size_t i = 0; i < block->model.count; i++)
            block->members[i] =
                (lasso_member){.function = block->first + i, .column = sample->inputs};
    }
    return true;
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
    if (arena->failed || !start_blocks(&parts))
        return NULL;
    *self = parts;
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
    for (const lasso_block *block = self->blocks; block < self->end; block++)
        for (const lasso_member *own = block->members; own < block->members + block->model.count;
             own++)
            coefficients[own->function * self->sample->design.columns + own->column] = own->value;
}
