#include "separable.h"

#include "common/transpose.h"

#include <string.h>

enum { NOWHERE = -1 };

static ptrdiff_t source_of(const rad_volume *volume, const rad_pass *pass, size_t input)
{
    ptrdiff_t at = pass->first + (ptrdiff_t)input, size = (ptrdiff_t)volume->size[pass->axis];
    if (at >= 0 && at < size)
        return at;
    if (pass->edge == RAD_NOTHING)
        return NOWHERE;
    if (pass->edge == RAD_NEAREST || size == 1)
        return at < 0 ? 0 : size - 1;
    ptrdiff_t period = pass->edge == RAD_MIRRORED ? 2 * size - 2 : size + size % 2;
    at = (at % period + period) % period;
    return at < size ? at : pass->edge == RAD_MIRRORED ? period - at : 0;
}

/* `at` gives y and z. */
static void read_line(const rad_volume *volume, const rad_pass *along_x, const ptrdiff_t at[3],
                      double *line)
{
    for (size_t i = 0, count; i < along_x->inputs; i += count) {
        ptrdiff_t x = source_of(volume, along_x, i);
        bool within = x == along_x->first + (ptrdiff_t)i && x != NOWHERE;
        count = within ? rad_least(along_x->inputs - i, volume->size[0] - (size_t)x) : 1;
        if (x == NOWHERE || at[1] == NOWHERE || at[2] == NOWHERE)
            memset(line + i, 0, count * sizeof *line);
        else
            rad_read_row(volume, (size_t)x, (size_t)at[1], (size_t)at[2], count, line + i);
    }
}

/* Where parallel lines lie in an array. One of the two distances is 1. */
typedef struct lines {
    double *first;
    size_t along, across;
} lines;

FOS_VECTORISED static void load(lines from, size_t count, size_t length, rad_lanes *restrict to)
{
    if (count == FOS_LANES && from.across == 1) {
        for (size_t i = 0; i < length; i++)
            memcpy(to[i].of, from.first + i * from.along, sizeof to->of);
        return;
    }
    if (count == FOS_LANES) {
        doubles_to_lanes(from.first, from.across, length, (double *)to);
        return;
    }
    /* Spare lanes repeat the last line. */
    const double *line[FOS_LANES];
    for (size_t lane = 0; lane < FOS_LANES; lane++)
        line[lane] = from.first + rad_least(lane, count - 1) * from.across;
    for (size_t i = 0; i < length; i++)
        for (size_t lane = 0; lane < FOS_LANES; lane++)
            to[i].of[lane] = line[lane][i * from.along];
}

FOS_VECTORISED static void store(const rad_lanes *restrict from, size_t count, size_t length,
                                 lines to)
{
    if (count == FOS_LANES && to.across == 1) {
        for (size_t i = 0; i < length; i++)
            memcpy(to.first + i * to.along, from[i].of, sizeof from->of);
        return;
    }
    if (count == FOS_LANES) {
        doubles_from_lanes((const double *)from, length, to.first, to.across);
        return;
    }
    for (size_t lane = 0; lane < count; lane++)
        for (size_t i = 0; i < length; i++)
            to.first[lane * to.across + i * to.along] = from[i].of[lane];
}

/* `from` and `to` may be the same lines. */
static void apply(const rad_pass *pass, size_t count, lines from, lines to, rad_lanes *in,
                  rad_lanes *out)
{
    for (size_t done = 0; done < count; done += FOS_LANES) {
        size_t some = rad_least(count - done, FOS_LANES);
        load((lines){from.first + done * from.across, from.along, from.across}, some, pass->inputs,
             in);
        if (pass->run)
            pass->run(pass, in, out);
        store(pass->run ? out : in, some, pass->outputs,
              (lines){to.first + done * to.across, to.along, to.across});
    }
}

static size_t longest_of(const rad_pass *pass)
{
    return rad_most(pass->inputs, pass->outputs);
}

int rad_run_passes(const rad_volume *volume, const rad_pass passes[3], rad_scratch *scratch,
                   rad_volume *result)
{
    bool x_first = passes[0].axis == 0;
    const rad_pass *x = &passes[!x_first], *down = &passes[x_first], *last = &passes[2];
    size_t row = longest_of(x), area = x->outputs * down->outputs;
    size_t longest = rad_most(rad_most(row, longest_of(down)), longest_of(last));
    double *stack = RAD_TAKE(scratch, double, area *longest_of(last));
    size_t taken = scratch->taken;
    double *slice = RAD_TAKE(scratch, double, row *longest_of(down));
    rad_lanes *in = RAD_TAKE(scratch, rad_lanes, longest),
              *out = RAD_TAKE(scratch, rad_lanes, longest);
    if (scratch->failed)
        return -1;

    const lines rows = {slice, 1, row}, columns = {slice, row, 1};
    for (size_t k = 0; k < last->inputs; k++) {
        ptrdiff_t at[3];
        at[last->axis] = source_of(volume, last, k);
        for (size_t j = 0; j < down->inputs; j++) {
            at[down->axis] = source_of(volume, down, j);
            read_line(volume, x, at, slice + j * row);
        }
        if (x_first) {
            apply(x, down->inputs, rows, rows, in, out);
            apply(down, x->outputs, columns, (lines){stack + k * area, x->outputs, 1}, in, out);
        } else {
            apply(down, x->inputs, columns, columns, in, out);
            apply(x, down->outputs, rows, (lines){stack + k * area, 1, x->outputs}, in, out);
        }
    }
    if (last->run)
        apply(last, area, (lines){stack, area, 1}, (lines){stack, area, 1}, in, out);
    scratch->taken = taken;

    size_t size[3];
    for (int i = 0; i < 3; i++)
        size[passes[i].axis] = passes[i].outputs;
    *result = rad_volume_of(FOS_FLOAT64, stack, size, volume->spacing);
    result->stride[down->axis] = x->outputs;
    result->stride[last->axis] = area;
    return 0;
}

int rad_filter_region(const rad_volume *volume, const rad_outline *outline,
                      const rad_pass passes[3], rad_scratch *scratch, double *values)
{
    size_t taken = scratch->taken;
    rad_volume box;
    if (rad_run_passes(volume, passes, scratch, &box))
        return -1;
    rad_gather(&box, (const size_t[3]){0}, outline, values);
    scratch->taken = taken;
    return 0;
}
