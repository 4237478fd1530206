/* The processor as a device. */
#include <foschia/device.h>
#include <foschia/tasks.h>
#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20, ADD_TILE = 1 << 16, UPDATE_TILE = 1 << 15 };

static const fos_layer *own_layer(void *context, const fos_plugin *plugin)
{
    (void)context;
    return plugin->api;
}

static void *allocate(void *context, size_t size, fos_error *error)
{
    (void)context;
    bool is_huge = size >= 2 * (size_t)HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE : ALIGNMENT, size)) {
        fos_error_set(error, "out of memory for %zu MB more; use a smaller batch or image size",
                      (size >> 20) + 1);
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    /* Only advice. Layers stride across far more small pages than the processor can map at once. */
    if (is_huge)
        madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

static void release(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static int copy(void *context, void *to, const void *from, size_t size, fos_error *error)
{
    (void)context, (void)error;
    memcpy(to, from, size);
    return 0;
}

static int zero(void *context, void *memory, size_t size, fos_error *error)
{
    (void)context, (void)error;
    memset(memory, 0, size);
    return 0;
}

typedef struct addition {
    float *sum;
    const float *addend;
    size_t count;
} addition;

FOS_VECTORISED static void add_tile(void *context, size_t tile, size_t thread)
{
    (void)thread;
    const addition *job = context;
    size_t first = tile * ADD_TILE, left = job->count - first;
    float *restrict sum = job->sum + first;
    const float *restrict addend = job->addend + first;
    for (size_t i = 0; i < (left < ADD_TILE ? left : ADD_TILE); i++)
        sum[i] += addend[i];
}

static int add(void *context, fos_element element, void *sum, const void *addend, size_t count,
               fos_error *error)
{
    (void)context;
    if (element != FOS_ELEMENT_FLOAT32)
        return fos_fail(error, "the processor cannot add gradients in %s; use float32",
                        fos_element_name(element));
    fos_tiles_run((count + ADD_TILE - 1) / ADD_TILE, add_tile, &(addition){sum, addend, count});
    return 0;
}

/* A dead unit's moments decay for ever, and subnormal numbers are a hundred times slower. */
FOS_INLINE float flushed(float value)
{
    return fabsf(value) < 1e-30F ? 0 : value;
}

/* The gradient may be the values themselves. */
FOS_VECTORISED static void sgd(fos_update with, float *values, const float *gradient,
                               float *restrict means)
{
    for (size_t i = 0; i < with.count; i++) {
        means[i] = flushed(with.momentum * means[i] + (gradient[i] + with.decay * values[i]));
        values[i] -= with.rate * means[i];
    }
}

FOS_VECTORISED static void adam(fos_update with, float *restrict values,
                                const float *restrict gradient, float *restrict means,
                                float *restrict squares)
{
    for (size_t i = 0; i < with.count; i++) {
        float g = gradient[i] + with.decay * values[i];
        means[i] = flushed(with.momentum * means[i] + (1 - with.momentum) * g);
        squares[i] =
            flushed((float)FOS_ADAM_BETA2 * squares[i] + (float)(1 - FOS_ADAM_BETA2) * g * g);
        values[i] -= with.shrink * values[i];
        values[i] -=
            with.rate * means[i] / (sqrtf(squares[i]) * with.root_scale + FOS_ADAM_EPSILON);
    }
}

static void update_tile(void *context, size_t tile, size_t thread)
{
    (void)thread;
    fos_update part = *(const fos_update *)context;
    size_t first = tile * UPDATE_TILE;
    part.count = part.count - first < UPDATE_TILE ? part.count - first : UPDATE_TILE;
    if (part.squares)
        adam(part, part.values + first, part.gradient + first, part.means + first,
             part.squares + first);
    else
        sgd(part, part.values + first, part.gradient + first, part.means + first);
}

static int update(void *context, const fos_update *step, fos_error *error)
{
    (void)context, (void)error;
    fos_update whole = *step;
    fos_tiles_run((whole.count + UPDATE_TILE - 1) / UPDATE_TILE, update_tile, &whole);
    return 0;
}

const fos_device *fos_cpu(void)
{
    static const fos_device cpu = {.name = "cpu",
                                   .layer = own_layer,
                                   .allocate = allocate,
                                   .release = release,
                                   .copy_in = copy,
                                   .copy_out = copy,
                                   .zero = zero,
                                   .add = add,
                                   .update = update};
    return &cpu;
}
