/* Runs a correlation in one of two orders, so that the larger of V and U is never whole in memory.
 *
 * By rows, for few channels: U is made once. A thread takes a block of rows from the input to the
 * output, within its own cache.
 *
 * By panels, for many channels: V is made for a slab of rows, which may span images. A thread makes
 * one panel of U, a little at a time, and multiplies the slab by it.
 *
 * Each output is one sum in the order of depth. So neither the order, the threads nor the other
 * images of the batch change a bit of it. */
#include "correlation.h"

#include <foschia/tasks.h>

typedef struct schedule {
    const correlation *job;
    const fos_layer_pass *pass;
    size_t depth;
    bool by_rows, skips_v, has_few;
    size_t most_rows; /* in a block or a slab */
    size_t stretch;   /* the depth that is multiplied at once */
    size_t width;     /* the columns of U that are made at once; 0 unless tiles go by panels */
    range slab;
    size_t part; /* the rows of a slab that a thread multiplies */
} schedule;

/* Tuned for a megabyte of cache to each core. */
enum {
    SMALL_U = 700000,   /* floats; a larger U goes by panels */
    BLOCK_POINTS = 900, /* by rows: of all a block's tiles, */
    LEAST_TILES = 12,   /* which are a multiple of this */
    BLOCK_PIXELS = 96,
    WIDE_OUTPUT = 16,      /* enough pixels in a line for a product of their own */
    SLAB_ROWS = 200,       /* by panels: enough to repay making U again for each slab, */
    SLAB_POINTS = 7200,    /* and few enough that M stays near */
    SLAB_FLOATS = 8000000, /* bounds the memory of very deep rows */
    LOWERED_AT_ONCE = 12,
    STRETCH = 256, /* the depth of patches that is multiplied at once */
    SOME_ROWS = 24 /* so few tiles that U must be made in the first cache */
};

/* A stretch of tiles divides a panel. */
static void cut_weights(schedule *plan, size_t rows)
{
    const correlation *job = plan->job;
    plan->has_few = job->form->multiply_few && !job->kernel->rounds && rows <= FEW_ROWS;
    plan->width = rows <= FEW_ROWS ? PANEL / 2 : PANEL;
    plan->stretch = plan->most_rows <= SOME_ROWS ? PANEL / 2 : PANEL;
    if (plan->has_few) {
        plan->most_rows = FEW_ROWS;
        plan->stretch = FEW_STRETCH;
    }
}

static schedule schedule_for(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = {.job = job, .pass = pass, .depth = full_depth(job)};
    bool has_tiles = job->form->side > 1;
    size_t rows = count_rows(job, job->largest_batch), points = job->form->points;
    size_t row_floats = points * larger(plan.depth, PANEL);
    plan.by_rows =
        row_floats * count_panels(job) * PANEL <= SMALL_U && rows >= job->output.channels;
    if (plan.by_rows) {
        plan.most_rows =
            has_tiles ? larger(BLOCK_POINTS / points / LEAST_TILES, 1) * LEAST_TILES : BLOCK_PIXELS;
        plan.stretch = plan.depth;
        plan.skips_v = job->form->multiply_input && job->stride < job->kernel_width &&
                       job->output.width >= WIDE_OUTPUT;
        return plan;
    }
    size_t slab = smaller(smaller(SLAB_ROWS, SLAB_POINTS / points), SLAB_FLOATS / row_floats);
    plan.most_rows = larger(smaller(rows, slab), 1);
    plan.stretch = smaller(STRETCH, larger(plan.depth, 1));
    if (has_tiles)
        cut_weights(&plan, rows);
    return plan;
}

bool correlate_can_mirror(const correlation *job)
{
    return schedule_for(job, NULL).width > 0;
}

static size_t capacity_of_mirror(const schedule *plan)
{
    const correlation *job = plan->job;
    return job->mirrors ? job->kernel_height * job->kernel_width * plan->stretch * PANEL : 0;
}

static size_t capacity_of_u(const schedule *plan)
{
    if (!plan->job->form->lower_weights)
        return 0;
    if (plan->by_rows)
        return capacity_for(plan->job, plan->stretch, panel_width(plan->job));
    return capacity_of_mirror(plan) +
           STAGED_PLANES * lay_out(NULL, plan->stretch, plan->width).point_step;
}

/* By panels, the V of tiles is cut into stretches, so that each is read in one stream. */
static size_t columns_of_v(const schedule *plan)
{
    return plan->width ? plan->stretch : with_excess(plan->job, plan->depth);
}

static size_t capacity_of_v(const schedule *plan)
{
    return capacity_for(plan->job, plan->most_rows, columns_of_v(plan));
}

workspace correlate_workspace(const correlation *job)
{
    schedule plan = schedule_for(job, NULL);
    size_t v = capacity_of_v(&plan), u = capacity_of_u(&plan);
    size_t m = capacity_for(job, plan.most_rows, panel_width(job));
    if (plan.by_rows)
        return (workspace){count_panels(job) * u * sizeof(float), (m + v) * sizeof(float)};
    v *= plan.width ? count_pieces(plan.depth, plan.stretch) : 1;
    return (workspace){v * sizeof(float), (m + u) * sizeof(float)};
}

/* A thread's scratch holds M, and then whichever of V and U is not shared. */
static matrices own_m(const schedule *plan, size_t thread)
{
    return lay_out(fos_thread_scratch(plan->pass, thread), plan->most_rows, panel_width(plan->job));
}

static float *own_operand(const schedule *plan, size_t thread)
{
    return own_m(plan, thread).values +
           capacity_for(plan->job, plan->most_rows, panel_width(plan->job));
}

static matrices shared_u(const schedule *plan, size_t panel)
{
    return lay_out((float *)plan->pass->scratch + panel * capacity_of_u(plan), plan->stretch,
                   panel_width(plan->job));
}

static matrices shared_v(const schedule *plan, range rows, range depth)
{
    size_t offset = plan->width ? depth.first / plan->stretch * capacity_of_v(plan) : depth.first;
    return from_row(
        lay_out((float *)plan->pass->scratch + offset, plan->most_rows, columns_of_v(plan)),
        rows.first - plan->slab.first);
}

static size_t weights_offset(const correlation *job, size_t channel, size_t depth)
{
    return channel * patch_length(job) + depth * PANEL;
}

/* Those of the stretch after this one, or of the next panel's first. */
static runs next_weights(const schedule *plan, range depth, range panel)
{
    const correlation *job = plan->job;
    size_t end = depth.first + depth.count;
    size_t offset = end < plan->depth ? weights_offset(job, panel.first, end)
                                      : weights_offset(job, panel.first + PANEL, 0);
    size_t taps = job->form->lower_weights ? job->kernel_height * job->kernel_width : 1;
    return (runs){address_of(job->packed, offset), taps, depth.count * PANEL, plan->depth * PANEL};
}

/* Backward, the layer's input and output channels change places, and its taps run last to first.
 * Doing that a stretch at a time spares a whole copy of the weights its trip through memory. */
static void mirror_stretch(const schedule *plan, range depth, range panel, float *to, product *task)
{
    const correlation *job = plan->job;
    size_t taps = job->kernel_height * job->kernel_width, tap_step = job->output.channels * PANEL;
    size_t first = depth.first / PANEL * taps * tap_step + panel.first * PANEL;
    size_t column = depth.first % PANEL;
    task->b = to;
    task->b_point_step = plan->stretch * PANEL;
    for (size_t tap = 0; tap < taps; tap++)
        job->form->transpose(
            (matrices){(float *)job->packed + first + tap * tap_step + column, 0, PANEL},
            panel.count, depth.count,
            (matrices){to + (taps - 1 - tap) * task->b_point_step, 0, PANEL});
    size_t next = depth.first - column + PANEL < plan->depth ? first + taps * tap_step
                                                             : (panel.first + PANEL) * PANEL;
    task->later[1].first = address_of(job->packed, next + column * PANEL);
    task->later[1].step = tap_step;
}

static void multiply_stretch(const schedule *plan, range rows, range depth, range panel, matrices v,
                             matrices u, matrices m)
{
    const correlation *job = plan->job;
    product task = {.points = job->form->points,
                    .rows = rows.count,
                    .depth = depth.count,
                    .columns = panel.count,
                    .a = v.values,
                    .a_row_step = v.row_step,
                    .a_depth_step = 1,
                    .a_point_step = v.point_step,
                    .b = u.values,
                    .b_row_step = u.row_step,
                    .b_point_step = u.point_step,
                    .c = m.values,
                    .c_row_step = m.row_step,
                    .c_point_step = m.point_step,
                    .adds = depth.first > 0,
                    .later = {next_points(job, v, rows.count), next_weights(plan, depth, panel)}};
    if (!job->form->lower_weights) {
        task.b = job->packed + weights_offset(job, panel.first, depth.first);
        task.b_row_step = PANEL;
        /* With no next point, there is time to fetch where the products will go. */
        size_t offset = output_offset(job, place_of(job, rows.first, 1));
        task.later[0] = (runs){address_of(job->y, offset), 1, rows.count * job->pixel_step, 0};
        if (plan->by_rows)
            task.later[1] = input_under(job, next_rows(rows));
    } else if (plan->by_rows) {
        /* V is in the cache, and the transforms on either side would wait for memory. */
        task.later[0] = input_under(job, next_rows(rows));
        task.later[1] = share_of(job, job->y, job->image_step, rows);
    }
    if (plan->width) {
        task.b = job->packed + weights_offset(job, panel.first, depth.first);
        task.b_row_step = PANEL;
        task.b_point_step = plan->depth * PANEL;
        task.later[0].first += v.point_step * sizeof(float); /* one point is soon over */
        if (job->mirrors)
            mirror_stretch(plan, depth, panel, u.values, &task);
        if (plan->has_few)
            job->form->multiply_few(&task);
        else
            job->form->multiply_weights(job->kernel, task, plan->width,
                                        u.values + capacity_of_mirror(plan));
    } else if (plan->skips_v) {
        job->form->multiply_input(job, rows, v.values, task);
    } else {
        multiply(job->kernel, &task);
    }
}

static void lower_panel(void *context, size_t panel, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    plan->job->form->lower_weights(plan->job, (range){0, plan->depth}, panel_at(plan->job, panel),
                                   shared_u(plan, panel));
}

static void run_block(void *context, size_t block, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    range rows = piece(plan->slab, plan->most_rows, block), depth = {0, plan->depth};
    matrices v = lay_out(own_operand(plan, thread), plan->most_rows, with_excess(job, plan->depth));
    matrices m = own_m(plan, thread);
    if (is_pointwise(job))
        v = pixels_of(job->x, job->input, rows.first, 0);
    else if (!plan->skips_v)
        job->form->lower_input(job, rows, depth, v);
    for (size_t panel = 0; panel < count_panels(job); panel++) {
        if (rows_are_output(job))
            m = pixels_of(job->y, job->output, rows.first, panel);
        multiply_stretch(plan, rows, depth, panel_at(job, panel), v, shared_u(plan, panel), m);
        if (!rows_are_output(job))
            job->form->raise_output(job, rows, panel_at(job, panel), m);
    }
}

static void lower_rows(void *context, size_t index, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    range rows = piece(plan->slab, LOWERED_AT_ONCE, index);
    size_t stretch = plan->width ? plan->stretch : larger(plan->depth, 1);
    for (size_t i = 0; i * stretch < plan->depth; i++) {
        range depth = piece((range){0, plan->depth}, stretch, i);
        plan->job->form->lower_input(plan->job, rows, depth, shared_v(plan, rows, depth));
    }
}

static void run_panel(void *context, size_t index, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    range panel = panel_at(job, index % count_panels(job));
    range rows = piece(plan->slab, plan->part, index / count_panels(job));
    matrices m = own_m(plan, thread), u = {.values = own_operand(plan, thread)};
    /* Once at least, since a correlation with no taps must still write its zeros. */
    for (size_t i = 0; i == 0 || i * plan->stretch < plan->depth; i++) {
        range depth = piece((range){0, plan->depth}, plan->stretch, i);
        multiply_stretch(plan, rows, depth, panel, shared_v(plan, rows, depth), u, m);
    }
    job->form->raise_output(job, rows, panel, m);
}

void correlate(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = schedule_for(job, pass);
    range all = {0, count_rows(job, job->batch)};
    size_t panels = count_panels(job);
    if (plan.by_rows) {
        if (job->form->lower_weights)
            fos_tiles_run(panels, lower_panel, &plan);
        plan.slab = all;
        fos_tiles_run(count_pieces(all.count, plan.most_rows), run_block, &plan);
        return;
    }
    size_t size = even_size(all.count, plan.most_rows);
    for (size_t slab = 0; slab * size < all.count; slab++) {
        plan.slab = piece(all, size, slab);
        plan.part = count_pieces(plan.slab.count, count_pieces(fos_tiles_threads(), panels));
        if (plan.has_few)
            plan.part = FEW_ROWS;
        fos_tiles_run(count_pieces(plan.slab.count, LOWERED_AT_ONCE), lower_rows, &plan);
        fos_tiles_run(panels * count_pieces(plan.slab.count, plan.part), run_panel, &plan);
    }
}
