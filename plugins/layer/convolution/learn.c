/* The gradients of the weights and the bias, a slab of rows at a time. Threads first lower the
 * slab's V and Z, both in panels. Then each takes a block of V' Z, and adds it to its own part of
 * the gradient. Slabs follow one another, and their size depends only on the shapes, so every sum
 * has a fixed order. */
#include "correlation.h"

#include <foschia/tasks.h>

enum { SLAB_TILES = 200, SLAB_PIXELS = 512, LOWERED_AT_ONCE = 16 };

typedef struct schedule {
    const correlation *job;
    const fos_layer_pass *pass;
    range depth;
    size_t v_panels, z_panels;
    size_t most_rows;
    size_t panel_room; /* in floats */
    range slab;
} schedule;

static schedule schedule_for(const correlation *job, const fos_layer_pass *pass, size_t batch)
{
    schedule plan = {.job = job, .pass = pass, .depth = {0, full_depth(job)}};
    plan.v_panels = count_pieces(plan.depth.count, PANEL);
    plan.z_panels = count_panels(job);
    plan.most_rows =
        smaller(count_rows(job, batch), job->form->points > 1 ? SLAB_TILES : SLAB_PIXELS);
    plan.panel_room = room_for(job, plan.most_rows, PANEL);
    return plan;
}

workspace learn_workspace(const correlation *job)
{
    schedule plan = schedule_for(job, NULL, job->largest_batch);
    size_t sums = count_pieces(plan.most_rows, LOWERED_AT_ONCE) * plan.z_panels * PANEL;
    return (workspace){((plan.v_panels + plan.z_panels) * plan.panel_room + sums) * sizeof(float),
                       room_for(job, PANEL, PANEL) * sizeof(float)};
}

/* The scratch holds V's panels, then Z's, then the sums of the output's gradient. */
static matrices lowered(const schedule *plan, size_t panel)
{
    float *values = (float *)plan->pass->scratch + panel * plan->panel_room;
    return lay_out(values, plan->most_rows, PANEL);
}

static float *sums_of(const schedule *plan, size_t part)
{
    return lowered(plan, plan->v_panels + plan->z_panels).values + part * plan->z_panels * PANEL;
}

static void lower_part(void *context, size_t part, size_t thread)
{
    (void)thread;
    const schedule *plan = context;
    const correlation *job = plan->job;
    range rows = piece(plan->slab, LOWERED_AT_ONCE, part);
    size_t row = rows.first - plan->slab.first;
    for (size_t i = 0; i < plan->v_panels; i++)
        job->form->lower_input(job, rows, piece(plan->depth, PANEL, i),
                               from_row(lowered(plan, i), row));
    for (size_t i = 0; i < plan->z_panels; i++)
        job->form->lower_gradient(job, plan->pass->output_gradient, rows, panel_at(job, i),
                                  from_row(lowered(plan, plan->v_panels + i), row),
                                  sums_of(plan, part) + i * PANEL);
}

static void add_to_bias(const schedule *plan, range panel, float *gradient)
{
    size_t parts = count_pieces(plan->slab.count, LOWERED_AT_ONCE);
    for (size_t k = panel.first; k < panel.first + panel.count; k++) {
        double sum = plan->slab.first > 0 ? gradient[k] : 0;
        for (size_t part = 0; part < parts; part++)
            sum += sums_of(plan, part)[k];
        gradient[k] = (float)sum;
    }
}

static void run_block(void *context, size_t index, size_t thread)
{
    const schedule *plan = context;
    const correlation *job = plan->job;
    size_t v_panel = index / plan->z_panels, z_panel = index % plan->z_panels;
    range depth = piece(plan->depth, PANEL, v_panel), panel = panel_at(job, z_panel);
    matrices v = lowered(plan, v_panel), z = lowered(plan, plan->v_panels + z_panel);
    matrices products = lay_out(fos_thread_scratch(plan->pass, thread), PANEL, PANEL);
    job->form->multiply(&(product){.points = job->form->points,
                                   .rows = depth.count,
                                   .depth = plan->slab.count,
                                   .columns = panel.count,
                                   .a = v.values,
                                   .a_row_step = 1,
                                   .a_depth_step = PANEL,
                                   .a_point_step = v.point_step,
                                   .b = z.values,
                                   .b_point_step = z.point_step,
                                   .c = products.values,
                                   .c_point_step = products.point_step});
    job->form->raise_gradient(depth, panel, products, plan->slab.first > 0,
                              own_weights(job, plan->pass->tensor_gradients[0], panel));
    if (job->bias && v_panel == 0)
        add_to_bias(plan, panel, plan->pass->tensor_gradients[1]);
}

void learn(const correlation *job, const fos_layer_pass *pass)
{
    schedule plan = schedule_for(job, pass, job->batch);
    range all = {0, count_rows(job, job->batch)};
    size_t size = even_size(all.count, plan.most_rows);
    for (size_t slab = 0; slab * size < all.count; slab++) {
        plan.slab = piece(all, size, slab);
        fos_tiles_run(count_pieces(plan.slab.count, LOWERED_AT_ONCE), lower_part, &plan);
        fos_tiles_run(plan.v_panels * plan.z_panels, run_block, &plan);
    }
}
