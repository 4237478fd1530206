/* Spreads a layer's work over tiles of consecutive items, such as values or rows. */
#ifndef LAYER_SPANS_H
#define LAYER_SPANS_H

#include <foschia/layer.h>
#include <foschia/tasks.h>
#include <foschia/vector.h>

#include <string.h>

/* Enough values to outweigh waking a thread, and few enough for its cache. */
enum { SPAN_VALUES = 1 << 16 };

/* Before a loop that may work in place: no iteration reads what another writes. */
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

typedef struct span {
    const void *params;
    const fos_layer_pass *pass;
    size_t number, first, end;
} span;

typedef struct spans {
    void (*run)(const span *part);
    span whole;
    size_t length;
} spans;

static inline size_t span_length(size_t values_an_item)
{
    return SPAN_VALUES / (values_an_item + 1) + 1; /* about SPAN_VALUES, and never none */
}

static inline size_t span_count(size_t items, size_t length)
{
    return (items + length - 1) / length;
}

static inline void run_span(void *context, size_t tile, size_t thread)
{
    (void)thread;
    const spans *all = context;
    span part = all->whole;
    part.number = tile;
    part.first = tile * all->length;
    if (part.end - part.first > all->length)
        part.end = part.first + all->length;
    all->run(&part);
}

static inline void run_spans(const void *params, const fos_layer_pass *pass, size_t items,
                             size_t length, void (*run)(const span *part))
{
    spans all = {run, {.params = params, .pass = pass, .end = items}, length};
    fos_tiles_run(span_count(items, length), run_span, &all);
}

/* For a layer that treats each value of its output alone. */
static inline void run_on_values(const void *params, const fos_layer_pass *pass,
                                 void (*run)(const span *part))
{
    run_spans(params, pass, pass->batch * fos_shape_count(pass->plan->output), SPAN_VALUES, run);
}

/* For a layer that treats each pixel of its output alone. */
static inline void run_on_pixels(const void *params, const fos_layer_pass *pass,
                                 void (*run)(const span *part))
{
    fos_shape out = pass->plan->output;
    run_spans(params, pass, pass->batch * fos_shape_pixels(out), span_length(out.channels), run);
}

/* A pixel's channels are too few to repay a call of memcpy. */
FOS_INLINE void copy_channels(float *restrict to, const float *restrict from, size_t count)
{
    size_t c = 0;
    for (; c + FOS_LANES <= count; c += FOS_LANES)
        memcpy(to + c, from + c, FOS_LANES * sizeof *to);
    for (; c < count; c++)
        to[c] = from[c];
}

FOS_INLINE float rectified(float x)
{
    return x < 0 ? 0 : x;
}

#endif
