/* Runs a correlation in one of two orders, so that the larger of V and U is never whole in memory.
 *
 * By rows, for few channels: U is made once. A thread takes a block of rows from the input to the
 * output, within its own cache.
 *
 * By panels, for many channels: V is made for a slab of rows, which may span images. A thread makes
 * one panel of U, and multiplies the slab by it.
 *
 * Each output is one sum in the order of depth. So neither the order, the threads nor the other
 * images of the batch change a bit of it. */
#include "correlation.h"

#include <foschia/tasks.h>

typedef struct schedule {
    const correlation *job;
    const fos_layer_pass *pass;
    size_t depth;
    bool by_rows, skips_v;
    size_t most_rows; /* in a block or a slab */
    size_t stretch;
    range slab;
    size_t part; /* the rows of a slab that a thread multiplies */
} schedule;

/* Tuned for a megabyte of cache to each core. */
enum {
    SMALL_U = 700000, /* floats; a larger U goes by panels */
    BLOCK_TILES = 24, /* by rows */
    BLOCK_PIXELS = 96,
    WIDE_OUTPUT = 16,      /* enough pixels in a line for a product of their own */
    SLAB_ROWS = 200,       /* by panels: enough to repay making U again for each slab */
    SLAB_FLOATS = 8000000, /* bounds the memory of very deep rows */
    LOWERED_AT_ONCE = 12,
    STRETCH = 256,     /* the depth that is multiplied at once */
    FEW_ROWS = 64,     /* so few that M stays in the cache, */
    SHORT_STRETCH = 32 /* and U should be made a little at a time to stay there too */
};

static schedule schedule_for(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = {.job = job, .pass = pass, .depth = full_depth(job)};
    bool has_tiles = job->form->side > 1;
    size_t rows = count_rows(job, job->largest_batch);
    size_t row_floats = job->form->points * larger(plan.depth, PANEL);
    plan.by_rows =
        row_floats * count_panels(job) * PANEL <= SMALL_U && rows >= job->output.channels;
    if (plan.by_rows) {
        plan.most_rows = has_tiles ? BLOCK_TILES : BLOCK_PIXELS;
        plan.stretch = plan.depth;
        plan.skips_v = job->form->multiply_input && job->stride < job->kernel_width &&
                       job->output.width >= WIDE_OUTPUT;
        return plan;
    }
    plan.most_rows = larger(smaller(smaller(rows, SLAB_ROWS), SLAB_FLOATS / row_floats), 1);
    plan.stretch = STRETCH;
    if (has_tiles && plan.most_rows <= FEW_ROWS)
        plan.stretch = plan.most_rows < FEW_ROWS / 2 ? SHORT_STRETCH : 2 * SHORT_STRETCH;
    plan.stretch = smaller(plan.stretch, larger(plan.depth, 1));
    return plan;
}

static size_t capacity_of_u(const schedule *plan)
{
    return plan->job->form->lower_weights
               ? capacity_for(plan->job, plan->stretch, panel_width(plan->job))
               : 0;
}

workspace correlate_workspace(const correlation *job)
{
    schedule plan = schedule_for(job, NULL);
    size_t v = capacity_for(job, plan.most_rows, with_excess(job, plan.depth)),
           u = capacity_of_u(&plan);
    size_t m = capacity_for(job, plan.most_rows, panel_width(job));
    if (plan.by_rows)
        return (workspace){count_panels(job) * u * sizeof(float), (m + v) * sizeof(float)};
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

static matrices shared_v(const schedule *plan)
{
    return lay_out(plan->pass->scratch, plan->most_rows, with_excess(plan->job, plan->depth));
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

static void multiply(const schedule *plan, range rows, range depth, range panel, matrices v,
                     matrices u, matrices m)
{
    const correlation *job = plan->job;
    v.values += depth.first;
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
    if (plan->skips_v)
        job->form->multiply_input(job, rows, v.values, task);
    else
        job->form->multiply(&task);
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
        multiply(plan, rows, depth, panel_at(job, panel), v, shared_u(plan, panel), m);
        if (!rows_are_output(job))
            job->form->raise_output(job, rows, panel_at(job, panel), m);
    }
}

static void lower_rows(void *context, size_t index, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    range rows = piece(plan->slab, LOWERED_AT_ONCE, index);
    plan->job->form->lower_input(plan->job, rows, (range){0, plan->depth},
                                 from_row(shared_v(plan), rows.first - plan->slab.first));
}

static void run_panel(void *context, size_t index, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    range panel = panel_at(job, index % count_panels(job));
    range rows = piece(plan->slab, plan->part, index / count_panels(job));
    matrices v = from_row(shared_v(plan), rows.first - plan->slab.first), m = own_m(plan, thread);
    matrices u = lay_out(own_operand(plan, thread), plan->stretch, panel_width(job));
    /* Once at least, since a correlation with no taps must still write its zeros. */
    for (size_t i = 0; i == 0 || i * plan->stretch < plan->depth; i++) {
        range depth = piece((range){0, plan->depth}, plan->stretch, i);
        if (job->form->lower_weights)
            job->form->lower_weights(job, depth, panel, u);
        multiply(plan, rows, depth, panel, v, u, m);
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
        fos_tiles_run(count_pieces(plan.slab.count, LOWERED_AT_ONCE), lower_rows, &plan);
        fos_tiles_run(panels * count_pieces(plan.slab.count, plan.part), run_panel, &plan);
    }
}
