/* The form for any kernel, stride and padding: a row of V is the patch under the kernel at one
 * output pixel. With channels last, each line of a patch is one run of the input. */
#include "lanes.h"

/* Floats `from` to `from + count - 1` of an image's line `y`, any of which may lie outside it. */
static void read_padded(const correlation *job, size_t image, ptrdiff_t y, ptrdiff_t from,
                        size_t count, float *to)
{
    size_t height = job->input.height, length = job->input.width * job->input.channels;
    size_t before = from < 0 ? (size_t)-from : 0, start = from < 0 ? 0 : (size_t)from;
    if ((size_t)y >= height || before >= count || start >= length) {
        memset(to, 0, count * sizeof *to);
        return;
    }
    size_t inside = smaller(count - before, length - start);
    memset(to, 0, before * sizeof *to);
    memcpy(to + before, job->x + (image * height + (size_t)y) * length + start,
           inside * sizeof *to);
    memset(to + before + inside, 0, (count - before - inside) * sizeof *to);
}

/* One run of a line of the patches of `pixels` neighbours, from `at` on. Most need no padding, and
 * go in whole vectors, whose excess lands on columns of V that are written later or never read. */
static void lower_runs(const correlation *job, place at, size_t pixels, size_t line, range run,
                       matrices v)
{
    size_t length = job->input.width * job->input.channels,
           step = job->stride * job->input.channels;
    ptrdiff_t y = (ptrdiff_t)(at.y * job->stride + line) - job->top;
    ptrdiff_t from =
        (ptrdiff_t)(at.x * step + run.first) - job->left * (ptrdiff_t)job->input.channels;
    size_t start = (at.image * job->input.height + (size_t)y) * length;
    size_t whole = count_pieces(run.count, WIDTH) * WIDTH;
    size_t plain_end = (size_t)y < job->input.height && whole <= length ? length - whole + 1 : 0;
    const float *x = job->x;
    for (size_t i = 0; i < pixels; i++, from += (ptrdiff_t)step) {
        float *to = from_row(v, i).values;
        if ((size_t)from >= plain_end) {
            read_padded(job, at.image, y, from, run.count, to);
            continue;
        }
        for (size_t j = 0; j < whole; j += WIDTH)
            store(to + j, load(x + start + (size_t)from + j));
    }
}

static void lower_input(const correlation *job, range rows, range depth, matrices v)
{
    size_t line = job->kernel_width * job->input.channels;
    for (size_t row = 0, pixels; row < rows.count; row += pixels) {
        place at = place_of(job, rows.first + row, 1);
        pixels = smaller(rows.count - row, job->output.width - at.x);
        for (size_t done = 0; done < depth.count;) {
            size_t column = depth.first + done;
            range run = {column % line, smaller(line - column % line, depth.count - done)};
            matrices to = from_row(v, row);
            to.values += done;
            lower_runs(job, at, pixels, column / line, run, to);
            done += run.count;
        }
    }
}

/* Neighbours' patches overlap, so a padded copy of the lines under them can stand for V. */
static void multiply_input(const correlation *job, range rows, float *scratch, product task)
{
    size_t channels = job->input.channels;
    task.a = scratch;
    task.a_row_step = job->stride * channels;
    task.a_line = job->kernel_width * channels;
    for (size_t row = 0; row < rows.count;
         row += task.rows, task.c += task.rows * task.c_row_step) {
        place at = place_of(job, rows.first + row, 1);
        task.rows = smaller(rows.count - row, job->output.width - at.x);
        task.a_gap = (task.rows - 1) * task.a_row_step;
        size_t length = task.a_line + task.a_gap;
        ptrdiff_t from = (ptrdiff_t)(at.x * task.a_row_step) - job->left * (ptrdiff_t)channels;
        for (size_t line = 0; line < job->kernel_height; line++)
            read_padded(job, at.image, (ptrdiff_t)(at.y * job->stride + line) - job->top, from,
                        length, scratch + line * length);
        task.later[0].first = address_of(job->y, output_offset(job, at));
        task.later[0].length = task.rows * job->pixel_step;
        task.later[1] = input_under(job, next_rows((range){rows.first + row, task.rows}));
        multiply(job->kernel, &task);
    }
}

static void raise_output(const correlation *shared, range rows, range panel, matrices m)
{
    const correlation copy = *shared, *job = &copy;
    finish how[PANEL / WIDTH];
    size_t vectors = count_pieces(panel.count, WIDTH);
    for (size_t j = 0; j < vectors; j++)
        how[j] = finish_for(job, panel.first + j * WIDTH, panel.count - j * WIDTH);
    bool is_usual = panel.count == PANEL && !(job->epilogue.effects & FOS_EFFECT_ADD);
    place at = place_of(job, rows.first, 1);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, 1)) {
        size_t offset = output_offset(job, at);
        const float *sums = from_row(m, row).values;
        float *y = job->y + offset + panel.first;
        if (is_usual) {
            UNROLLED_FOR (j, PANEL / WIDTH)
                store(y + j * WIDTH, finished(&how[j], load(sums + j * WIDTH), false, offset));
            continue;
        }
        for (size_t j = 0; j < vectors; j++)
            store_some(y + j * WIDTH,
                       finished(&how[j], load(sums + j * WIDTH), how[j].addend, offset),
                       how[j].count);
    }
}

static void lower_gradient(const correlation *job, const float *gradient, range rows, range panel,
                           matrices z, float *sums)
{
    size_t channels = job->output.channels;
    for (size_t k = 0; k < fos_whole_lanes(panel.count); k += WIDTH) {
        size_t count = panel.count - smaller(k, panel.count);
        size_t at = rows.first * channels + panel.first + smaller(k, panel.count);
        lanes sum = {0};
        for (size_t row = 0; row < rows.count; row++, at += channels) {
            lanes values = load_some(gradient + at, count);
            store(from_row(z, row).values + k, values);
            sum += values;
        }
        store(sums + k, sum);
    }
}

static void raise_gradient(range depth, range panel, matrices products, bool adds, matrices taps)
{
    for (size_t row = 0; row < depth.count; row++) {
        float *to = from_row(taps, depth.first + row).values;
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes values = load(from_row(products, row).values + k);
            if (adds)
                values += load_some(to + k, panel.count - k);
            store_some(to + k, values, panel.count - k);
        }
    }
}

const form KERNELS(patches) = {
    .points = 1,
    .side = 1,
    .transpose = KERNELS(transpose),
    .lower_input = lower_input,
    .multiply_input = multiply_input,
    .raise_output = raise_output,
    .lower_gradient = lower_gradient,
    .raise_gradient = raise_gradient,
};
