/* With g the gradient plus the weight decay, b the momentum and t the step:
 *
 *   SGD    m = b m + g                                        w -= rate m
 *   Adam   m = b m + (1 - b) g,  v = 0.999 v + 0.001 g^2      w -= rate M / (sqrt(V) + 1e-8)
 *
 * where M = m / (1 - b^t) and V = v / (1 - 0.999^t). So Adam's first step moves every value by the
 * rate. Both are as PyTorch has them. */
#include <foschia/optimiser.h>

#include <math.h>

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
    if (optimiser->method == FOS_ADAM) {
        double step = (double)optimiser->step;
        update.squares = moments + count;
        update.rate = (float)(optimiser->rate / (1 - pow(optimiser->momentum, step)));
        update.root_scale = (float)(1 / sqrt(1 - pow(FOS_ADAM_BETA2, step)));
    }
    return device->update(device->context, &update, error);
}
