/* The largest value of each window, by channel. Padding never wins, NaN always does, and a tie goes
 * to the first in reading order, as in PyTorch. Forward keeps the winner's place in its window, a
 * byte. Backward gathers for each input, so overlapping windows need no locks. */
#include "fetch.h"
#include "spans.h"

#include <math.h>
#include <string.h>

typedef struct settings {
    int size, stride, padding;
} settings;

/* Along one axis. */
typedef struct range {
    size_t first, end;
} range;

static int check(const void *params, fos_error *error)
{
    const settings *window = params;
    if (2 * window->padding > window->size)
        return fos_fail(error, "padding must be at most half of size, which is %d", window->size);
    return 0;
}

static int plan_pool(const void *params, fos_layer_plan *plan, fos_error *error)
{
    const settings *window = params;
    fos_shape in = plan->inputs[0];
    size_t least = (size_t)(window->size - 2 * window->padding), stride = (size_t)window->stride;
    if (in.height < least || in.width < least)
        return fos_fail(error,
                        "its window of %d does not fit its input of %zu x %zu; use larger images, "
                        "or pool less often",
                        window->size, in.height, in.width);
    plan->output = (fos_shape){1, (in.height - least) / stride + 1, (in.width - least) / stride + 1,
                               in.channels};
    plan->kept = plan->batch * fos_shape_count(plan->output);
    if (window->size == 2 && stride == 2 && window->padding == 0 && in.height % 2 == 0 &&
        in.width % 2 == 0)
        plan->effect = FOS_EFFECT_HALVE;
    return 0;
}

FOS_INLINE range inputs_under(const settings *window, size_t output, size_t inputs)
{
    size_t start = output * (size_t)window->stride, padding = (size_t)window->padding;
    size_t end = start + (size_t)window->size - padding;
    return (range){start > padding ? start - padding : 0, end < inputs ? end : inputs};
}

FOS_INLINE range outputs_over(const settings *window, size_t input, size_t outputs)
{
    size_t at = input + (size_t)window->padding, size = (size_t)window->size;
    size_t stride = (size_t)window->stride, end = at / stride + 1;
    return (range){at < size ? 0 : (at - size) / stride + 1, end < outputs ? end : outputs};
}

FOS_INLINE uint8_t place_in_window(const settings *window, size_t input_row, size_t input_column,
                                   size_t row, size_t column)
{
    size_t stride = (size_t)window->stride, padding = (size_t)window->padding;
    return (uint8_t)((input_row + padding - row * stride) * (size_t)window->size + input_column +
                     padding - column * stride);
}

/* The part of a window that lies in the image. */
typedef struct view {
    const float *corner;
    size_t rows, columns, row_step, pixel_step;
    uint32_t first_place, size;
} view;

enum { MOST_VECTORS = 4, BYTES_AHEAD = 2048 };

/* For a few vectors of `lanes` channels each, which stay in registers during the walk. */
FOS_INLINE void pool_vectors(view under, size_t channel, size_t vectors, size_t lanes, float *y,
                             uint8_t *winners)
{
    float best[MOST_VECTORS][FOS_LANES];
    uint32_t winner[MOST_VECTORS][FOS_LANES];
    for (size_t v = 0; v < vectors; v++)
        FOS_EACH_LANE (lane) {
            best[v][lane] = -INFINITY;
            winner[v][lane] = under.first_place;
        }
    for (size_t r = 0; r < under.rows; r++)
        for (size_t q = 0; q < under.columns; q++) {
            const float *x = under.corner + r * under.row_step + q * under.pixel_step + channel;
            uint32_t place = under.first_place + (uint32_t)(r * under.size + q);
            for (size_t v = 0; v < vectors; v++, x += FOS_LANES) {
                fetch((uintptr_t)x + BYTES_AHEAD);
#pragma GCC unroll 1
                for (size_t lane = 0; lane < lanes; lane++) {
                    bool wins = (x[lane] > best[v][lane]) | (isnan(x[lane]) != 0);
                    best[v][lane] = wins ? x[lane] : best[v][lane];
                    winner[v][lane] = wins ? place : winner[v][lane];
                }
            }
        }
    for (size_t v = 0; v < vectors; v++, channel += FOS_LANES) {
        memcpy(y + channel, best[v], lanes * sizeof *y);
        for (size_t lane = 0; winners && lane < lanes; lane++)
            winners[channel + lane] = (uint8_t)winner[v][lane];
    }
}

FOS_INLINE void pool_window(view under, size_t channels, float *y, uint8_t *winners)
{
    const size_t most = (size_t)MOST_VECTORS * FOS_LANES;
    size_t channel = 0;
    for (; channel + most <= channels; channel += most)
        pool_vectors(under, channel, MOST_VECTORS, FOS_LANES, y, winners);
    for (; channel + FOS_LANES <= channels; channel += FOS_LANES)
        pool_vectors(under, channel, 1, FOS_LANES, y, winners);
    if (channel < channels)
        pool_vectors(under, channel, 1, channels % FOS_LANES, y, winners);
}

FOS_VECTORISED static void pool_rows(const span *part)
{
    const settings *window = part->params;
    const fos_layer_pass *pass = part->pass;
    fos_shape in = pass->plan->inputs[0], out = pass->plan->output;
    for (size_t line = part->first; line < part->end; line++) {
        size_t row = line % out.height;
        const float *image =
            (const float *)pass->inputs[0] + line / out.height * fos_shape_count(in);
        range rows = inputs_under(window, row, in.height);
        for (size_t column = 0; column < out.width; column++) {
            range columns = inputs_under(window, column, in.width);
            view under = {
                .corner = image + (rows.first * in.width + columns.first) * in.channels,
                .rows = rows.end - rows.first,
                .columns = columns.end - columns.first,
                .row_step = in.width * in.channels,
                .pixel_step = in.channels,
                .first_place = place_in_window(window, rows.first, columns.first, row, column),
                .size = (uint32_t)window->size,
            };
            size_t at = (line * out.width + column) * in.channels;
            float *y = (float *)pass->output + at;
            if (pass->kept)
                pool_window(under, in.channels, y, (uint8_t *)pass->kept + at);
            else
                pool_window(under, in.channels, y, NULL);
        }
    }
}

FOS_INLINE void claim(float *restrict dx, const float *restrict dy, const uint8_t *restrict winner,
                      uint8_t place, size_t channels)
{
    size_t c = 0;
    for (; c + FOS_LANES <= channels; c += FOS_LANES) {
        uint32_t wide[FOS_LANES]; /* or vectors of bytes would set the pace, 64 at a time */
        for (size_t lane = 0; lane < FOS_LANES; lane++)
            wide[lane] = winner[c + lane];
        FOS_EACH_LANE (lane) {
            float gradient = dy[c + lane];
            dx[c + lane] += wide[lane] == place ? gradient : 0;
        }
    }
    for (; c < channels; c++) {
        float gradient = dy[c];
        dx[c] += winner[c] == place ? gradient : 0;
    }
}

FOS_VECTORISED static void route_rows(const span *part)
{
    const settings *window = part->params;
    const fos_layer_pass *pass = part->pass;
    fos_shape in = pass->plan->inputs[0], out = pass->plan->output;
    for (size_t line = part->first; line < part->end; line++) {
        size_t r = line % in.height, image = line / in.height;
        float *dx = (float *)pass->input_gradients[0] + line * in.width * in.channels;
        memset(dx, 0, in.width * in.channels * sizeof *dx);
        range rows = outputs_over(window, r, out.height);
        for (size_t row = rows.first; row < rows.end; row++)
            for (size_t column = 0; column < out.width; column++) {
                range columns = inputs_under(window, column, in.width);
                size_t at = ((image * out.height + row) * out.width + column) * in.channels;
                for (size_t q = columns.first; q < columns.end; q++)
                    claim(dx + q * in.channels, (const float *)pass->output_gradient + at,
                          (const uint8_t *)pass->kept + at,
                          place_in_window(window, r, q, row, column), in.channels);
            }
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    fos_shape out = pass->plan->output;
    run_spans(params, pass, pass->batch * out.height, span_length(out.width * out.channels),
              pool_rows);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    fos_shape in = pass->plan->inputs[0];
    run_spans(params, pass, pass->batch * in.height, span_length(in.width * in.channels),
              route_rows);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, size, 2, 1, 16, "the window's side"),
    FOS_INTEGER(settings, stride, 2, 1, 16, "the distance between windows"),
    FOS_INTEGER(settings, padding, 0, 0, 8, "how far a window may reach beyond each edge"),
};

static const fos_layer api = {
    .inputs = 1, .plan = plan_pool, .forward = forward, .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "max_pool",
    .summary = "The largest value in each window",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
