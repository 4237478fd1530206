/* With g the gradient plus the weight decay, b the momentum and t the step:
 *
 *   SGD    m = b m + g                                        w -= rate m
 *   Adam   m = b m + (1 - b) g,  v = 0.999 v + 0.001 g^2      w -= rate M / (sqrt(V) + 1e-8)
 *
 * where M = m / (1 - b^t) and V = v / (1 - 0.999^t). So Adam's first step moves every value by the
 * rate. AdamW leaves the decay out of g, and does w -= rate decay w before Adam's step. All are as
 * PyTorch has them. */
#include <foschia/optimiser.h>

#include <math.h>

#define RISING_SHARE 0.3
#define FIRST_RATE (1.0 / 25)
#define LAST_RATE (FIRST_RATE / 1e4)

int fos_optimiser_update(const fos_optimiser *optimiser, const fos_device *device, float *values,
                         const float *gradient, float *moments, size_t count, fos_error *error)
{
    fos_update update = {.gradient = gradient,
                         .count = count,
                         .rate = (float)optimiser->rate,
                         .momentum = (float)optimiser->momentum,
                         .decay = (float)optimiser->weight_decay};
    update.values = values;
    update.means = moments;
    if (optimiser->method == FOS_ADAMW) {
        update.shrink = (float)(optimiser->rate * optimiser->weight_decay);
        update.decay = 0;
    }
    if (optimiser->method != FOS_SGD) {
        double step = (double)optimiser->step;
        update.squares = moments + count;
        update.rate = (float)(optimiser->rate / (1 - pow(optimiser->momentum, step)));
        update.root_scale = (float)(1 / sqrt(1 - pow(FOS_ADAM_BETA2, step)));
    }
    return device->update(device->context, &update, error);
}

static double anneal(double from, double to, double progress)
{
    return to + (from - to) / 2 * (cos(M_PI * progress) + 1);
}

double fos_one_cycle(uint64_t step, uint64_t steps)
{
    double peak = RISING_SHARE * (double)steps, now = (double)step;
    if (now <= peak)
        return anneal(FIRST_RATE, 1, (now - 1) / (peak - 1));
    return anneal(1, LAST_RATE, (now - peak) / ((double)steps - peak));
}
