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

#include <foschia/layer.h>
#include <foschia/vector.h>

enum { PANEL = 64 };

typedef struct range {
    size_t first, count;
} range;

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
    fos_shape input, output;
    size_t kernel_height, kernel_width, stride;
    ptrdiff_t top, left;
    size_t batch, largest_batch;

    const float *x;
    const float *packed; /* w, as panel, u, v, c, k */
    const float *bias;   /* may be NULL */
    fos_epilogue epilogue;
    float *y;
    size_t image_step, row_step, pixel_step; /* of y, and of the addend */
} correlation;

/* Memory that will be wanted soon. `first` is an integer, because it may lie outside any array. */
typedef struct runs {
    uintptr_t first;
    size_t count, length, step; /* the last two in floats */
} runs;

/* For each point, c = a b or c += a b. The rows of b and c are those of panels. Each sum runs in
 * the order of depth, so cutting a product up in any way leaves its bits alone. */
typedef struct product {
    size_t points, rows, depth, columns;
    const float *a, *b;
    float *c;
    size_t a_row_step, a_depth_step, b_row_step, c_row_step;
    size_t a_point_step, b_point_step, c_point_step;
    size_t a_line, a_gap; /* unless 0, a's depth comes in lines this long, with gaps between */
    bool adds;
    runs later[2]; /* fetched meanwhile; best if their count divides that of the points */
} product;

/* A `panel` is a range of output channels, and `depth` one of V's columns, which are U's rows.
 * Each matrix starts at the first of its ranges. */
struct form {
    size_t points;
    size_t side; /* of the square of output pixels that a row stands for */
    void (*multiply)(const product *task);
    /* Writes the transpose of a matrix with these rows and columns. */
    void (*transpose)(matrices from, size_t rows, size_t columns, matrices to);
    void (*lower_input)(const correlation *job, range rows, range depth, matrices v);
    /* May be NULL. Does a product over the whole depth with no V, and uses V's scratch instead. */
    void (*multiply_input)(const correlation *job, range rows, float *scratch, product task);
    /* NULL if the packed weights are U already. */
    void (*lower_weights)(const correlation *job, range depth, range panel, matrices u);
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

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t count_pieces(size_t total, size_t size)
{
    return (total + size - 1) / size;
}

static inline range piece(range whole, size_t size, size_t index)
{
    return (range){whole.first + index * size, smaller(size, whole.count - index * size)};
}

/* The size of the fewest pieces of at most `most`, made as even as can be. */
static inline size_t even_size(size_t total, size_t most)
{
    return count_pieces(total, count_pieces(total, most));
}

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

static inline matrices from_row(matrices whole, size_t row)
{
    whole.values += row * whole.row_step;
    return whole;
}

#endif
