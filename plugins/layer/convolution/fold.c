/* A correlation at a stride of 2 is one at a stride of 1, once each 2 x 2 block of the padded input
 * and of the kernel is folded into one pixel with four times the channels. Then it suits Winograd's
 * form: ResNet's first layer takes 37 multiplications an output, where a direct sum takes 147.
 *
 * The scratch holds the folded input, then the folded weights' gradient, then the form's own. */
#include "correlation.h"

#include <foschia/tasks.h>

#include <string.h>

enum { LINES_AT_ONCE = 32 };

correlation folded(const correlation *job)
{
    correlation made = *job;
    size_t taps = count_pieces(job->kernel_width, 2);
    made.kernel_height = made.kernel_width = taps;
    made.stride = 1;
    made.top = made.left = 0;
    made.input = (fos_shape){1, job->output.height + taps - 1, job->output.width + taps - 1,
                             4 * job->input.channels};
    return made;
}

static size_t gradient_offset(const correlation *inner)
{
    return fos_whole_lanes(inner->largest_batch * fos_shape_count(inner->input) + FOS_LANES);
}

static size_t scratch_offset(const correlation *inner)
{
    return gradient_offset(inner) + fos_whole_lanes(count_weights(inner));
}

workspace folded_workspace(const correlation *job, fos_direction direction)
{
    correlation inner = folded(job);
    workspace needed =
        direction == FOS_FORWARD ? correlate_workspace(&inner) : learn_workspace(&inner);
    needed.shared += scratch_offset(&inner) * sizeof(float);
    return needed;
}

/* From a row of a panel of the weights to that of the folded ones. */
static size_t folded_row(const correlation *job, size_t row)
{
    size_t channels = job->input.channels, tap = row / channels;
    size_t u = tap / job->kernel_width, v = tap % job->kernel_width;
    size_t block = u / 2 * count_pieces(job->kernel_width, 2) + v / 2;
    return (4 * block + 2 * (u % 2) + v % 2) * channels + row % channels;
}

void pack_folded(const correlation *job, float *weights, float *packed)
{
    correlation inner = folded(job);
    memset(packed, 0, packed_floats(&inner) * sizeof *packed);
    for (size_t i = 0; i < count_panels(job); i++) {
        range panel = panel_at(job, i);
        for (size_t row = 0; row < patch_length(job); row++)
            memcpy(packed + panel.first * patch_length(&inner) + folded_row(job, row) * PANEL,
                   from_row(own_weights(job, weights, panel), row).values,
                   panel.count * sizeof *packed);
    }
}

static void unfold_gradient(const correlation *job, float *from, float *to)
{
    correlation inner = folded(job);
    for (size_t i = 0; i < count_panels(job); i++) {
        range panel = panel_at(job, i);
        for (size_t row = 0; row < patch_length(job); row++)
            memcpy(from_row(own_weights(job, to, panel), row).values,
                   from_row(own_weights(&inner, from, panel), folded_row(job, row)).values,
                   panel.count * sizeof *to);
    }
}

typedef struct folding {
    const correlation *job;
    fos_shape shape;
    range lines; /* of all the folded images */
    float *to;
} folding;

/* Pairs of neighbours in one line of the padded input go to every other pair of `to`. */
FOS_INLINE void spread_line(const float *restrict line, size_t width, size_t left, size_t count,
                            size_t channels, float *restrict to)
{
    for (size_t x = left; x < smaller(count, left + width); x++)
        memcpy(to + (2 * x - x % 2) * channels, line + (x - left) * channels,
               channels * sizeof *to);
}

static void fold_lines(void *context, size_t index, size_t thread)
{
    (void)thread;
    const folding *task = context;
    const correlation *job = task->job;
    fos_shape in = job->input, out = task->shape;
    range lines = piece(task->lines, LINES_AT_ONCE, index);
    for (size_t line = lines.first; line < lines.first + lines.count; line++) {
        float *to = task->to + line * out.width * out.channels;
        memset(to, 0, out.width * out.channels * sizeof *to);
        for (size_t half = 0; half < 2; half++, to += 2 * in.channels) {
            size_t y = 2 * (line % out.height) + half - (size_t)job->top; /* huge in the padding */
            if (y >= in.height)
                continue;
            const float *from =
                job->x + (line / out.height * in.height + y) * in.width * in.channels;
            size_t left = (size_t)job->left;
            /* A call of memcpy for each pixel would take as long as the products. */
            if (in.channels == 3)
                spread_line(from, in.width, left, 2 * out.width, 3, to);
            else
                spread_line(from, in.width, left, 2 * out.width, in.channels, to);
        }
    }
}

/* Folds the input, and leaves the pass the rest of its scratch. */
static correlation fold(const correlation *job, fos_layer_pass *pass)
{
    correlation inner = folded(job);
    folding task = {job, inner.input, {0, job->batch * inner.input.height}, pass->scratch};
    fos_tiles_run(count_pieces(task.lines.count, LINES_AT_ONCE), fold_lines, &task);
    memset(task.to + job->batch * fos_shape_count(inner.input), 0, FOS_LANES * sizeof(float));
    inner.x = task.to;
    pass->scratch = task.to + scratch_offset(&inner);
    return inner;
}

void correlate_folded(const correlation *job, const fos_layer_pass *pass)
{
    fos_layer_pass rest = *pass;
    correlation inner = fold(job, &rest);
    correlate(&inner, &rest);
}

void learn_folded(const correlation *job, const fos_layer_pass *pass)
{
    fos_layer_pass rest = *pass;
    correlation inner = fold(job, &rest);
    rest.tensor_gradients[0] = (float *)pass->scratch + gradient_offset(&inner);
    learn(&inner, &rest);
    unfold_gradient(job, rest.tensor_gradients[0], pass->tensor_gradients[0]);
}
