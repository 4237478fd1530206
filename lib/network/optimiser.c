/* With g the gradient plus the weight decay, b the momentum and t the step:
 *
 *   SGD    m = b m + g                                        w -= rate m
 *   Adam   m = b m + (1 - b) g,  v = 0.999 v + 0.001 g^2      w -= rate M / (sqrt(V) + 1e-8)
 *
 * where M = m / (1 - b^t) and V = v / (1 - 0.999^t). So Adam's first step moves every value by the
 * rate. Both are as PyTorch has them. */
#include <foschia/optimiser.h>
#include <foschia/tasks.h>
#include <foschia/vector.h>

#include <math.h>

#define SQUARES_KEPT 0.999
#define EPSILON 1e-8F

enum { TILE = 1 << 15 };

typedef struct update {
    float *values, *means, *squares;
    const float *gradient;
    size_t count;
    float rate, momentum, decay, root_correction;
} update;

/* A dead unit's moments decay for ever, and subnormal numbers are a hundred times slower. */
FOS_INLINE float flushed(float value)
{
    return fabsf(value) < 1e-30F ? 0 : value;
}

FOS_VECTORISED static void sgd(update with, float *restrict values, const float *restrict gradient,
                               float *restrict means)
{
    for (size_t i = 0; i < with.count; i++) {
        means[i] = flushed(with.momentum * means[i] + (gradient[i] + with.decay * values[i]));
        values[i] -= with.rate * means[i];
    }
}

FOS_VECTORISED static void adam(update with, float *restrict values, const float *restrict gradient,
                                float *restrict means, float *restrict squares)
{
    for (size_t i = 0; i < with.count; i++) {
        float g = gradient[i] + with.decay * values[i];
        means[i] = flushed(with.momentum * means[i] + (1 - with.momentum) * g);
        squares[i] = flushed((float)SQUARES_KEPT * squares[i] + (float)(1 - SQUARES_KEPT) * g * g);
        values[i] -= with.rate * means[i] / (sqrtf(squares[i]) * with.root_correction + EPSILON);
    }
}

static void update_tile(void *context, size_t tile, size_t thread)
{
    (void)thread;
    update part = *(const update *)context;
    size_t first = tile * TILE;
    part.count = part.count - first < TILE ? part.count - first : TILE;
    if (part.squares)
        adam(part, part.values + first, part.gradient + first, part.means + first,
             part.squares + first);
    else
        sgd(part, part.values + first, part.gradient + first, part.means + first);
}

void fos_optimiser_update(const fos_optimiser *optimiser, float *values, const float *gradient,
                          float *moments, size_t count)
{
    update whole = {.gradient = gradient,
                    .count = count,
                    .rate = (float)optimiser->rate,
                    .momentum = (float)optimiser->momentum,
                    .decay = (float)optimiser->weight_decay};
    whole.values = values;
    whole.means = moments;
    if (optimiser->method == FOS_ADAM) {
        double step = (double)optimiser->step;
        whole.squares = moments + count;
        whole.rate = (float)(optimiser->rate / (1 - pow(optimiser->momentum, step)));
        whole.root_correction = (float)(1 / sqrt(1 - pow(SQUARES_KEPT, step)));
    }
    fos_tiles_run((count + TILE - 1) / TILE, update_tile, &whole);
}
