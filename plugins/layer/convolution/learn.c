/* The gradients of the weights and the bias, a slab of rows at a time: lower the slab's V and Z,
 * both in panels, and add V' Z to the gradient, a block at a time. It runs in one of two orders.
 *
 * By parts, for few weights: a thread takes a part of the rows, in slabs that fit its cache, and
 * sums a gradient of its own. The parts' gradients are then added in order.
 *
 * By blocks, for many weights: threads first lower a large slab together. Then each takes a block.
 *
 * The sizes of parts and slabs depend only on the shapes, so every sum has a fixed order. */
#include "correlation.h"

#include <foschia/tasks.h>

enum {
    FEW_PRODUCTS = 40000, /* floats of V' Z; more go by blocks */
    MOST_PARTS = 16,
    CACHED_FLOATS = 1 << 15, /* in a slab by parts, */
    LEAST_CACHED_ROWS = 32,
    SLAB_FLOATS = 1 << 20, /* and by blocks: enough work to be worth waking threads for */
    LEAST_ROWS = 200,      /* to repay raising its products */
    SHARES = 16,           /* in which it is lowered */
    STRETCH = 512          /* the rows that are multiplied at once, from the cache */
};

typedef struct schedule {
    const correlation *job;
    const fos_layer_pass *pass;
    range depth;
    bool by_parts, skips_v, skips_z;
    size_t v_panels, z_panels, v_width;
    size_t most_rows;
    size_t v_capacity, z_capacity; /* of a panel, in floats */
    size_t block;                  /* the columns of V that are multiplied at once */
    size_t part;                   /* in rows */

    float *lowered; /* V's panels, then Z's, then each share's sums of the output's gradient */
    float *weights, *bias; /* their gradients */
    range slab;
    bool adds, is_last;
    size_t share;
} schedule;

static schedule schedule_for(const correlation *job, const fos_layer_pass *pass, size_t batch)
{
    size_t depth = full_depth(job), channels = job->output.channels, rows = count_rows(job, batch);
    schedule plan = {.job = job, .pass = pass, .depth = {0, depth}, .block = PANEL};
    plan.by_parts = job->form->points * depth * channels <= FEW_PRODUCTS;
    plan.skips_v = plan.by_parts && is_pointwise(job);
    plan.skips_z = plan.by_parts && rows_are_output(job);
    plan.v_panels = count_pieces(depth, PANEL);
    plan.z_panels = count_panels(job);
    plan.v_width = with_excess(job, smaller(PANEL, depth));
    size_t row_floats = job->form->points * (depth + channels);
    plan.most_rows =
        smaller(rows, plan.by_parts ? larger(LEAST_CACHED_ROWS, CACHED_FLOATS / row_floats)
                                    : larger(LEAST_ROWS, SLAB_FLOATS / row_floats));
    plan.part = larger(plan.most_rows, count_pieces(rows, MOST_PARTS));
    plan.v_capacity = capacity_for(job, plan.most_rows, plan.v_width);
    plan.z_capacity = capacity_for(job, plan.most_rows, panel_width(job));
    return plan;
}

/* Of a part's gradients, in floats. */
static size_t part_capacity(const correlation *job)
{
    return fos_whole_lanes(count_weights(job) + job->output.channels);
}

/* Raising tiles after each of a part's small slabs would be slow, so V' Z is summed as it is. */
static bool raises_once(const schedule *plan)
{
    return plan->by_parts && plan->job->form->points > 1;
}

static size_t products_offset(const schedule *plan, size_t block)
{
    return block *
           capacity_for(plan->job, smaller(PANEL, plan->depth.count), panel_width(plan->job));
}

static size_t products_capacity(const schedule *plan)
{
    return products_offset(plan, raises_once(plan) ? plan->v_panels * plan->z_panels : 1);
}

static size_t lowered_offset(const schedule *plan, size_t v_panels, size_t z_panels, size_t shares)
{
    return v_panels * plan->v_capacity + z_panels * plan->z_capacity +
           shares * plan->z_panels * PANEL;
}

workspace learn_workspace(const correlation *job)
{
    schedule plan = schedule_for(job, NULL, job->largest_batch);
    size_t lowered = lowered_offset(&plan, plan.v_panels, plan.z_panels, SHARES) * sizeof(float);
    size_t products = products_capacity(&plan) * sizeof(float);
    if (plan.by_parts)
        return (workspace){MOST_PARTS * part_capacity(job) * sizeof(float), products + lowered};
    return (workspace){lowered, products};
}

static matrices v_at(const schedule *plan, size_t panel)
{
    if (plan->skips_v)
        return pixels_of(plan->job->x, plan->job->input, plan->slab.first, panel);
    return lay_out(plan->lowered + lowered_offset(plan, panel, 0, 0), plan->most_rows,
                   plan->v_width);
}

static matrices z_at(const schedule *plan, size_t panel)
{
    if (plan->skips_z)
        return pixels_of(plan->pass->output_gradient, plan->job->output, plan->slab.first, panel);
    return lay_out(plan->lowered + lowered_offset(plan, plan->v_panels, panel, 0), plan->most_rows,
                   panel_width(plan->job));
}

static float *sums_at(const schedule *plan, size_t share)
{
    return plan->lowered + lowered_offset(plan, plan->v_panels, plan->z_panels, share);
}

static void lower_share(void *context, size_t share, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    const correlation *job = plan->job;
    range rows = piece(plan->slab, plan->share, share);
    size_t row = rows.first - plan->slab.first;
    for (size_t i = 0; !plan->skips_v && i < plan->v_panels; i++)
        job->form->lower_input(job, rows, piece(plan->depth, PANEL, i),
                               from_row(v_at(plan, i), row));
    for (size_t i = 0; !plan->skips_z && i < plan->z_panels; i++)
        job->form->lower_gradient(job, plan->pass->output_gradient, rows, panel_at(job, i),
                                  from_row(z_at(plan, i), row), sums_at(plan, share) + i * PANEL);
}

static void add_to_bias(const schedule *plan, range panel)
{
    for (size_t k = panel.first; k < panel.first + panel.count; k++) {
        double sum = plan->adds ? plan->bias[k] : 0;
        for (size_t share = 0; share * plan->share < plan->slab.count; share++)
            sum += sums_at(plan, share)[k];
        plan->bias[k] = (float)sum;
    }
}

static void run_block(void *context, size_t index, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    range depth = piece(plan->depth, plan->block, index / plan->z_panels);
    range panel = panel_at(job, index % plan->z_panels);
    matrices v = v_at(plan, depth.first / PANEL), z = z_at(plan, index % plan->z_panels);
    bool once = raises_once(plan);
    float *own = fos_thread_scratch(plan->pass, thread);
    matrices products =
        lay_out(own + products_offset(plan, once ? index : 0), depth.count, panel_width(job));
    v.values += depth.first % PANEL;
    for (size_t row = 0; row < plan->slab.count; row += STRETCH) {
        size_t rows = smaller(STRETCH, plan->slab.count - row);
        product task = {.points = job->form->points,
                        .rows = depth.count,
                        .depth = rows,
                        .columns = panel.count,
                        .a = from_row(v, row).values,
                        .a_row_step = 1,
                        .a_depth_step = v.row_step,
                        .a_point_step = v.point_step,
                        .b = from_row(z, row).values,
                        .b_row_step = z.row_step,
                        .b_point_step = z.point_step,
                        .c = products.values,
                        .c_row_step = products.row_step,
                        .c_point_step = products.point_step,
                        .adds = row > 0 || (once && plan->adds),
                        .later = {next_points(job, from_row(v, row), rows),
                                  next_points(job, from_row(z, row), rows)}};
        if (plan->by_parts) { /* this slab is in the cache, so fetch the next */
            range next = {plan->slab.first + plan->slab.count + row, rows};
            task.later[0] = input_under(job, next);
            task.later[1] = share_of(job, plan->pass->output_gradient, job->image_step, next);
        }
        multiply(job->kernel, &task);
    }
    if (!once || plan->is_last)
        job->form->raise_gradient(depth, panel, products, !once && plan->adds,
                                  own_weights(job, plan->weights, panel));
    if (job->bias && depth.first == 0)
        add_to_bias(plan, panel);
}

static size_t count_blocks(const schedule *plan)
{
    return count_pieces(plan->depth.count, plan->block) * plan->z_panels;
}

static void run_slabs(schedule *plan, range rows, size_t thread)
{
    size_t size = even_size(rows.count, plan->most_rows);
    for (size_t slab = 0; slab * size < rows.count; slab++) {
        plan->slab = piece(rows, size, slab);
        plan->adds = slab > 0;
        plan->is_last = (slab + 1) * size >= rows.count;
        plan->share = count_pieces(plan->slab.count, plan->by_parts ? 1 : SHARES);
        if (plan->by_parts) {
            lower_share(plan, 0, thread);
            for (size_t block = 0; block < count_blocks(plan); block++)
                run_block(plan, block, thread);
        } else {
            fos_tiles_run(count_pieces(plan->slab.count, plan->share), lower_share, plan);
            fos_tiles_run(count_blocks(plan), run_block, plan);
        }
    }
}

static void run_part(void *context, size_t part, size_t thread)
{
    schedule plan = *(const schedule *)context;
    const correlation *job = plan.job;
    plan.lowered = (float *)fos_thread_scratch(plan.pass, thread) + products_capacity(&plan);
    plan.weights = (float *)plan.pass->scratch + part * part_capacity(job);
    plan.bias = plan.weights + count_weights(job);
    run_slabs(&plan, piece((range){0, count_rows(job, job->batch)}, plan.part, part), thread);
}

static void add_parts(const float *restrict from, size_t parts, size_t step, size_t count,
                      float *restrict to)
{
    for (size_t part = 0; part < parts; part++)
        for (size_t i = 0; i < count; i++)
            to[i] = (part ? to[i] : 0) + from[part * step + i];
}

void learn(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = schedule_for(job, pass, job->batch);
    range all = {0, count_rows(job, job->batch)};
    float *scratch = pass->scratch;
    plan.weights = pass->tensor_gradients[0];
    plan.bias = pass->tensor_gradients[1];
    if (plan.by_parts) {
        size_t parts = count_pieces(all.count, plan.part), weights = count_weights(job);
        fos_tiles_run(parts, run_part, &plan);
        add_parts(scratch, parts, part_capacity(job), weights, plan.weights);
        if (job->bias)
            add_parts(scratch + weights, parts, part_capacity(job), job->output.channels,
                      plan.bias);
        return;
    }
    /* Narrower blocks keep threads busy, and leave each weight's sum as it was. */
    while (plan.block > 8 && count_blocks(&plan) < fos_tiles_threads())
        plan.block /= 2;
    plan.lowered = scratch;
    run_slabs(&plan, all, 0);
}
