/* A convolution's passes as products of matrices.
 *
 * A *form* lowers the input to a matrix V, the weights to U, and raises the product M = V U to the
 * output. A row of V is a pixel's patch, or a Winograd tile; in the second case there are many such
 * products, one for each *point*. With the output's gradient lowered to Z, the weights' gradient is
 * V' Z, raised. The input's gradient is another correlation, with the weights mirrored.
 *
 * U, M and Z are cut into *panels* of PANEL output channels. Past the last channel, a row of a
 * panel holds zeros up to a multiple of FOS_LANES. */
#ifndef CONVOLUTION_CORRELATION_H
#define CONVOLUTION_CORRELATION_H

#include "product.h"

#include <foschia/layer.h>

enum { PANEL = 64, STAGED_PLANES = 10, FEW_ROWS = 4, FEW_STRETCH = 16 };

/* Rows of floats, for each point. Steps are in floats. */
typedef struct matrices {
    float *values;
    size_t point_step, row_step;
} matrices;

typedef struct form form;

/* y[i][j][k] = sum over u, v, c of x[i stride + u - top][j stride + v - left][c] w[u][v][c][k],
 * where x is 0 outside its bounds. */
typedef struct correlation {
    const form *form;
    const multiplier *kernel;
    fos_shape input, output;
    size_t kernel_height, kernel_width, stride;
    ptrdiff_t top, left;
    size_t batch, largest_batch;

    const float *x;
    const float *packed; /* w, as panel, u, v, c, k */
    bool mirrors;        /* `packed` is instead the layer's own, whose input's gradient this is */
    const float *bias;   /* may be NULL */
    fos_epilogue epilogue;
    float *y;
    size_t image_step, row_step, pixel_step; /* of y, and of the addend */
} correlation;

/* A `panel` is a range of output channels, and `depth` one of V's columns, which are U's rows.
 * Each matrix starts at the first of its ranges. */
struct form {
    size_t points;
    size_t side; /* of the square of output pixels that a row stands for */
    /* Writes the transpose of a matrix with these rows and columns. */
    void (*transpose)(matrices from, size_t rows, size_t columns, matrices to);
    void (*lower_input)(const correlation *job, range rows, range depth, matrices v);
    /* May be NULL. Does a product over the whole depth with no V, and uses V's scratch instead. */
    void (*multiply_input)(const correlation *job, range rows, float *scratch, product task);
    /* NULL if the packed weights are U already. */
    void (*lower_weights)(const correlation *job, range depth, range panel, matrices u);
    /* With those. Does a product whose b is the weights' taps, and makes U as it goes, `width`
     * columns at a time. The scratch holds STAGED_PLANES matrices of that width. */
    void (*multiply_weights)(const multiplier *kernel, product task, size_t width, float *scratch);
    /* May be NULL. The same in float32, where V is laid out for FEW_ROWS and FEW_STRETCH. */
    void (*multiply_few)(const product *task);
    void (*raise_output)(const correlation *job, range rows, range panel, matrices m);
    /* Also writes each channel's sum over these rows. */
    void (*lower_gradient)(const correlation *job, const float *gradient, range rows, range panel,
                           matrices z, float *sums);
    /* `taps` has a matrix of depth and panel for each u and v. */
    void (*raise_gradient)(range depth, range panel, matrices products, bool adds, matrices taps);
};

/* In bytes. */
typedef struct workspace {
    size_t shared, each_thread;
} workspace;

workspace correlate_workspace(const correlation *job);
/* Whether a job may set `mirrors`, given that the layer's weights fill panels. */
bool correlate_can_mirror(const correlation *job);
void correlate(const correlation *job, const fos_layer_pass *pass);

/* Writes the gradients of the pass's tensors, from that of its output. */
workspace learn_workspace(const correlation *job);
void learn(const correlation *job, const fos_layer_pass *pass);

/* fold.c: the same for a stride of 2, as a correlation at a stride of 1 in the job's form. */
correlation folded(const correlation *job);
workspace folded_workspace(const correlation *job, fos_direction direction);
void pack_folded(const correlation *job, float *weights, float *packed);
void correlate_folded(const correlation *job, const fos_layer_pass *pass);
void learn_folded(const correlation *job, const fos_layer_pass *pass);

static inline size_t count_panels(const correlation *job)
{
    return count_pieces(job->output.channels, PANEL);
}

static inline range panel_at(const correlation *job, size_t index)
{
    return piece((range){0, job->output.channels}, PANEL, index);
}

/* A narrow panel with gaps between its rows would use only a part of the cache's sets. */
static inline size_t panel_width(const correlation *job)
{
    return smaller(PANEL, job->output.channels);
}

/* Then V is the input itself. */
static inline bool is_pointwise(const correlation *job)
{
    return job->kernel_height == 1 && job->kernel_width == 1 && job->stride == 1 && !job->top &&
           !job->left && job->input.height == job->output.height &&
           job->input.width == job->output.width;
}

/* Then M is the output itself, and Z its gradient. */
static inline bool rows_are_output(const correlation *job)
{
    return job->form->side == 1 && !job->bias && !job->epilogue.effects &&
           job->output.channels % FOS_LANES == 0 && job->image_step == fos_shape_count(job->output);
}

/* A batch of images as a matrix, from a pixel and a panel on. Only an output is written to. */
static inline matrices pixels_of(const float *images, fos_shape shape, size_t pixel, size_t panel)
{
    return (matrices){(float *)images + pixel * shape.channels + panel * PANEL, 0, shape.channels};
}

static inline size_t count_rows(const correlation *job, size_t batch)
{
    size_t side = job->form->side;
    return batch * count_pieces(job->output.height, side) * count_pieces(job->output.width, side);
}

static inline size_t patch_length(const correlation *job)
{
    return job->kernel_height * job->kernel_width * job->input.channels;
}

/* A layer's own weights are packed already if they fill whole panels. If not, since a tensor has no
 * gaps, they are one panel as wide as the output. */
static inline bool fills_panels(const correlation *job)
{
    return job->output.channels % PANEL == 0;
}

static inline matrices own_weights(const correlation *job, float *tensor, range panel)
{
    size_t width = fills_panels(job) ? PANEL : job->output.channels;
    return (matrices){tensor + panel.first * (fills_panels(job) ? patch_length(job) : 1),
                      job->input.channels * width, width};
}

static inline size_t count_weights(const correlation *job)
{
    return patch_length(job) * job->output.channels;
}

static inline size_t packed_floats(const correlation *job)
{
    return count_panels(job) * patch_length(job) * PANEL;
}

static inline size_t full_depth(const correlation *job)
{
    return job->form->points == 1 ? patch_length(job) : job->input.channels;
}

/* Points lie an odd number of cache lines apart, lest they all fall in one set of the cache. */
static inline matrices lay_out(float *values, size_t rows, size_t columns)
{
    size_t row_step = fos_whole_lanes(columns);
    return (matrices){values, (rows * row_step / FOS_LANES | 1) * FOS_LANES, row_step};
}

/* In floats. */
static inline size_t capacity_for(const correlation *job, size_t rows, size_t columns)
{
    return job->form->points * lay_out(NULL, rows, columns).point_step;
}

/* For V, whose patches need room for a vector's excess unless they come in whole vectors. */
static inline size_t with_excess(const correlation *job, size_t columns)
{
    return columns + (job->form->side == 1 && job->input.channels % FOS_LANES ? FOS_LANES - 1 : 0);
}

static inline uintptr_t address_of(const float *values, size_t offset)
{
    return (uintptr_t)values + offset * sizeof *values;
}

/* So that each point fetches the next one's rows. */
static inline runs next_points(const correlation *job, matrices all, size_t rows)
{
    return (runs){address_of(all.values, all.point_step), job->form->points, rows * all.row_step,
                  all.point_step};
}

/* The share of a batch's values that falls to these rows of V. */
static inline runs share_of(const correlation *job, const float *values, size_t image_floats,
                            range rows)
{
    size_t each = count_rows(job, 1);
    return (runs){address_of(values, rows.first * image_floats / each), 1,
                  rows.count * image_floats / each, 0};
}

/* Roughly the input that these rows are the first to read. */
static inline runs input_under(const correlation *job, range rows)
{
    runs share = share_of(job, job->x, fos_shape_count(job->input), rows);
    size_t lines = larger(job->kernel_height, job->stride) - job->stride;
    share.first += lines * job->input.width * job->input.channels * sizeof(float);
    return share;
}

static inline range next_rows(range rows)
{
    return (range){rows.first + rows.count, rows.count};
}

/* The first output pixel of a row of V. */
typedef struct place {
    size_t image, y, x;
} place;

FOS_INLINE place place_of(const correlation *job, size_t row, size_t side)
{
    size_t across = count_pieces(job->output.width, side);
    size_t down = count_pieces(job->output.height, side);
    return (place){row / across / down, row / across % down * side, row % across * side};
}

FOS_INLINE place next_place(const correlation *job, place at, size_t side)
{
    if (at.x + side < job->output.width)
        return (place){at.image, at.y, at.x + side};
    if (at.y + side < job->output.height)
        return (place){at.image, at.y + side, 0};
    return (place){at.image + 1, 0, 0};
}

FOS_INLINE size_t output_offset(const correlation *job, place at)
{
    return at.image * job->image_step + at.y * job->row_step + at.x * job->pixel_step;
}

static inline matrices from_point(matrices all, size_t point)
{
    all.values += point * all.point_step;
    return all;
}

static inline matrices from_row(matrices whole, size_t row)
{
    whole.values += row * whole.row_step;
    return whole;
}

#endif
