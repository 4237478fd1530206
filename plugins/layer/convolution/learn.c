/* The gradients of the weights and the bias, a slab of rows at a time. Threads first lower the
 * slab's V and Z, both in panels. Then each takes a block of V' Z, and adds it to its own part of
 * the gradient. Slabs follow one another, and their size depends only on the shapes, so every sum
 * has a fixed order. */
#include "correlation.h"

#include <foschia/tasks.h>

enum {
    SLAB_FLOATS = 1 << 20, /* enough work to be worth waking threads for */
    LEAST_ROWS = 200,      /* in a slab, to repay raising its products */
    SHARES = 16,           /* in which a slab is lowered */
    STRETCH = 512          /* the rows that are multiplied at once, from the cache */
};

typedef struct schedule {
    const correlation *job;
    const fos_layer_pass *pass;
    range depth;
    size_t v_panels, z_panels;
    size_t most_rows;
    size_t panel_capacity; /* in floats */
    size_t block;          /* the columns of V that a thread multiplies */
    range slab;
    size_t share;
} schedule;

static schedule schedule_for(const correlation *job, const fos_layer_pass *pass, size_t batch)
{
    schedule plan = {.job = job, .pass = pass, .depth = {0, full_depth(job)}};
    plan.v_panels = count_pieces(plan.depth.count, PANEL);
    plan.z_panels = count_panels(job);
    size_t row_floats = job->form->points * (plan.v_panels + plan.z_panels) * PANEL;
    plan.most_rows = smaller(count_rows(job, batch), larger(LEAST_ROWS, SLAB_FLOATS / row_floats));
    plan.panel_capacity = capacity_for(job, plan.most_rows, with_excess(job, PANEL));
    return plan;
}

workspace learn_workspace(const correlation *job)
{
    schedule plan = schedule_for(job, NULL, job->largest_batch);
    size_t sums = plan.z_panels * PANEL * SHARES;
    return (workspace){((plan.v_panels + plan.z_panels) * plan.panel_capacity + sums) *
                           sizeof(float),
                       capacity_for(job, PANEL, PANEL) * sizeof(float)};
}

/* The scratch holds V's panels, then Z's, then each share's sums of the output's gradient. */
static float *scratch_at(const schedule *plan, size_t index)
{
    return (float *)plan->pass->scratch + index * plan->panel_capacity;
}

static matrices v_at(const schedule *plan, size_t panel)
{
    return lay_out(scratch_at(plan, panel), plan->most_rows, with_excess(plan->job, PANEL));
}

static matrices z_at(const schedule *plan, size_t panel)
{
    return lay_out(scratch_at(plan, plan->v_panels + panel), plan->most_rows, PANEL);
}

static float *sums_at(const schedule *plan, size_t share)
{
    return scratch_at(plan, plan->v_panels + plan->z_panels) + share * plan->z_panels * PANEL;
}

static void lower_share(void *context, size_t share, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    const correlation *job = plan->job;
    range rows = piece(plan->slab, plan->share, share);
    size_t row = rows.first - plan->slab.first;
    for (size_t i = 0; i < plan->v_panels; i++)
        job->form->lower_input(job, rows, piece(plan->depth, PANEL, i),
                               from_row(v_at(plan, i), row));
    for (size_t i = 0; i < plan->z_panels; i++)
        job->form->lower_gradient(job, plan->pass->output_gradient, rows, panel_at(job, i),
                                  from_row(z_at(plan, i), row), sums_at(plan, share) + i * PANEL);
}

static void add_to_bias(const schedule *plan, range panel, float *gradient)
{
    size_t shares = count_pieces(plan->slab.count, plan->share);
    for (size_t k = panel.first; k < panel.first + panel.count; k++) {
        double sum = plan->slab.first > 0 ? gradient[k] : 0;
        for (size_t share = 0; share < shares; share++)
            sum += sums_at(plan, share)[k];
        gradient[k] = (float)sum;
    }
}

static void run_block(void *context, size_t index, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    range depth = piece(plan->depth, plan->block, index / plan->z_panels);
    range panel = panel_at(job, index % plan->z_panels);
    matrices v = v_at(plan, depth.first / PANEL), z = z_at(plan, index % plan->z_panels);
    matrices products = lay_out(fos_thread_scratch(plan->pass, thread), PANEL, PANEL);
    v.values += depth.first % PANEL;
    for (size_t row = 0; row < plan->slab.count; row += STRETCH) {
        size_t rows = smaller(STRETCH, plan->slab.count - row);
        job->form->multiply(&(product){.points = job->form->points,
                                       .rows = depth.count,
                                       .depth = rows,
                                       .columns = panel.count,
                                       .a = from_row(v, row).values,
                                       .a_row_step = 1,
                                       .a_depth_step = v.row_step,
                                       .a_point_step = v.point_step,
                                       .b = from_row(z, row).values,
                                       .b_point_step = z.point_step,
                                       .c = products.values,
                                       .c_point_step = products.point_step,
                                       .adds = row > 0,
                                       .later = {next_points(job, from_row(v, row), rows),
                                                 next_points(job, from_row(z, row), rows)}});
    }
    job->form->raise_gradient(depth, panel, products, plan->slab.first > 0,
                              own_weights(job, plan->pass->tensor_gradients[0], panel));
    if (job->bias && depth.first == 0)
        add_to_bias(plan, panel, plan->pass->tensor_gradients[1]);
}

static size_t count_blocks(const schedule *plan)
{
    return count_pieces(plan->depth.count, plan->block) * plan->z_panels;
}

void learn(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = schedule_for(job, pass, job->batch);
    /* Narrower blocks keep threads busy, and leave each weight's sum as it was. */
    for (plan.block = PANEL; plan.block > 8 && count_blocks(&plan) < fos_tiles_threads();)
        plan.block /= 2;
    range all = {0, count_rows(job, job->batch)};
    size_t size = even_size(all.count, plan.most_rows);
    for (size_t slab = 0; slab * size < all.count; slab++) {
        plan.slab = piece(all, size, slab);
        plan.share = count_pieces(plan.slab.count, SHARES);
        fos_tiles_run(count_pieces(plan.slab.count, plan.share), lower_share, &plan);
        fos_tiles_run(count_blocks(&plan), run_block, &plan);
    }
}
