/* The form for any kernel, stride and padding: a row of V is the patch under the kernel at one
 * output pixel. With channels last, each line of a patch is one run of the input. */
#include "lanes.h"

/* Runs are short, so they go in whole vectors wherever the excess stays before these ends. It
 * lands on floats that are written later, or never read. */
typedef struct ends {
    const float *from, *to;
} ends;

FOS_INLINE void copy_run(float *to, const float *from, size_t count, ends end)
{
    if (smaller((size_t)(end.from - from), (size_t)(end.to - to)) < count + WIDTH)
        memcpy(to, from, count * sizeof *to);
    else
        for (size_t i = 0; i < count; i += WIDTH)
            store(to + i, load(from + i));
}

/* Floats `from` to `from + count - 1` of an image's line `y`, any of which may lie outside it. */
FOS_INLINE void read_padded(const correlation *job, size_t image, ptrdiff_t y, ptrdiff_t from,
                            size_t count, float *to, ends end)
{
    size_t height = job->input.height, length = job->input.width * job->input.channels;
    size_t before = from < 0 ? (size_t)-from : 0, start = from < 0 ? 0 : (size_t)from;
    if ((size_t)y >= height || before >= count || start >= length) {
        memset(to, 0, count * sizeof *to);
        return;
    }
    size_t inside = smaller(count - before, length - start);
    copy_run(to + before, job->x + (image * height + (size_t)y) * length + start, inside, end);
    if (inside < count) {
        memset(to, 0, before * sizeof *to);
        memset(to + before + inside, 0, (count - before - inside) * sizeof *to);
    }
}

static void lower_input(const correlation *shared, range rows, range depth, matrices v)
{
    const correlation copy = *shared, *job = &copy; /* which no store can alias */
    if (depth.count == 0)
        return;
    size_t line = job->kernel_width * job->input.channels;
    size_t first_line = depth.first / line, first_skip = depth.first % line;
    ends end = {job->x + job->batch * fos_shape_count(job->input),
                v.values + rows.count * v.row_step};
    place at = place_of(job, rows.first, 1);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, 1)) {
        ptrdiff_t y = (ptrdiff_t)(at.y * job->stride + first_line) - job->top;
        ptrdiff_t from =
            ((ptrdiff_t)(at.x * job->stride) - job->left) * (ptrdiff_t)job->input.channels;
        float *patch = v.values + row * v.row_step;
        for (size_t done = 0, skip = first_skip; done < depth.count; skip = 0, y++) {
            size_t count = smaller(line - skip, depth.count - done);
            read_padded(job, at.image, y, from + (ptrdiff_t)skip, count, patch + done, end);
            done += count;
        }
    }
}

static void raise_output(const correlation *shared, range rows, range panel, matrices m)
{
    const correlation copy = *shared, *job = &copy;
    finish how[PANEL / WIDTH];
    size_t vectors = count_pieces(panel.count, WIDTH);
    for (size_t j = 0; j < vectors; j++)
        how[j] = finish_for(job, panel.first + j * WIDTH, panel.count - j * WIDTH);
    place at = place_of(job, rows.first, 1);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, 1)) {
        size_t offset = output_offset(job, at);
        for (size_t j = 0; j < vectors; j++)
            store_some(job->y + offset + panel.first + j * WIDTH,
                       finished(&how[j], load(m.values + row * PANEL + j * WIDTH), offset),
                       how[j].count);
    }
}

static void lower_gradient(const correlation *job, const float *gradient, range rows, range panel,
                           matrices z, float *sums)
{
    size_t channels = job->output.channels;
    const float *from = gradient + rows.first * channels + panel.first;
    memset(sums, 0, PANEL * sizeof *sums);
    for (size_t row = 0; row < rows.count; row++, from += channels)
        for (size_t k = 0; k < fos_whole_lanes(panel.count); k += WIDTH) {
            lanes values = k < panel.count ? load_some(from + k, panel.count - k) : (lanes){0};
            store(z.values + row * PANEL + k, values);
            store(sums + k, load(sums + k) + values);
        }
}

static void raise_gradient(range depth, range panel, matrices products, bool adds, matrices taps)
{
    for (size_t row = 0; row < depth.count; row++) {
        float *to = from_row(taps, depth.first + row).values;
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes values = load(products.values + row * PANEL + k);
            if (adds)
                values += load_some(to + k, panel.count - k);
            store_some(to + k, values, panel.count - k);
        }
    }
}

const form KERNELS(patches) = {
    .points = 1,
    .side = 1,
    .multiply = KERNELS(multiply),
    .transpose = KERNELS(transpose),
    .lower_input = lower_input,
    .raise_output = raise_output,
    .lower_gradient = lower_gradient,
    .raise_gradient = raise_gradient,
};
