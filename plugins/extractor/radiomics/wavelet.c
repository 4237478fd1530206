/* One band of the undecimated wavelet transform, as PyRadiomics takes it from PyWavelets. Along
 * each axis the filter f of F taps gives
 *
 *     y(i) = sum over j of f(j) x(i + F / 2 - j),
 *
 * where the image repeats. The high-pass filter is the synthesis filter with the signs of its even
 * taps turned. A further level splits the smooth band again with the same filters, which are not
 * spread out. So the Haar band H of a ramp x(i) = i is -1 / sqrt(2).
 *
 * The sums keep PyWavelets' order, and its single precision for an image of floats. */
#include "wavelet.h"
#include "images.h"
#include "separable.h"

#include <string.h>

typedef struct band_filter {
    size_t taps;
    double low[RAD_MAX_TAPS], last[RAD_MAX_TAPS];
    int splits;
    bool single;
} band_filter;

FOS_INLINE void convolve(const double *filter, size_t taps, bool single, const rad_lanes *in,
                         size_t outputs, rad_lanes *out)
{
    for (size_t i = 0; i < outputs; i++) {
        rad_lanes sum = {0};
        for (size_t j = 0; j < taps; j++)
            FOS_EACH_LANE (lane) {
                double x = in[i + taps - 1 - j].of[lane];
                sum.of[lane] = single ? (float)sum.of[lane] + (float)filter[j] * (float)x
                                      : sum.of[lane] + filter[j] * x;
            }
        out[i] = sum;
    }
}

FOS_VECTORISED static void split(const rad_pass *pass, rad_lanes *in, rad_lanes *out)
{
    const band_filter *f = pass->how;
    size_t length = pass->inputs;
    for (int left = f->splits - 1; left >= 0; left--) {
        length -= f->taps - 1;
        if (f->single)
            convolve(left ? f->low : f->last, f->taps, true, in, length, left ? in : out);
        else
            convolve(left ? f->low : f->last, f->taps, false, in, length, left ? in : out);
    }
}

/* PyWavelets holds coiflets over sqrt(2), and scales them in the image's precision. */
static double as_held(double tap, const rad_image *image, bool single)
{
    bool coiflet = strncmp(rad_wavelet_names[image->settings->wavelet], "coif", 4) == 0;
    return single && coiflet ? (float)(tap / M_SQRT2) * (float)M_SQRT2 : tap;
}

static band_filter design(const rad_image *image, bool high, bool single)
{
    const rad_wavelet *wavelet = &rad_wavelets[image->settings->wavelet];
    band_filter f = {.taps = wavelet->taps, .splits = image->splits, .single = single};
    for (size_t j = 0; j < f.taps; j++) {
        double dual = wavelet->dual ? wavelet->dual[j] : wavelet->low[f.taps - 1 - j];
        f.low[j] = as_held(wavelet->low[j], image, single);
        f.last[j] = !high ? f.low[j] : as_held(j % 2 ? dual : -dual, image, single);
    }
    return f;
}

int rad_derive_band(const rad_image *image, const rad_volume *volume, const rad_outline *outline,
                    rad_scratch *scratch, double *values)
{
    band_filter filters[3];
    rad_pass passes[3];
    for (int axis = 0; axis < 3; axis++) {
        rad_pass *pass = &passes[axis];
        *pass = rad_plain_pass(outline, axis);
        if (rad_is_barred(rad_barred_axes(image->settings, image->dimensions), axis))
            continue;
        filters[axis] =
            design(image, image->high_axes >> axis & 1, volume->precision == FOS_FLOAT32);
        size_t taps = filters[axis].taps, splits = (size_t)image->splits;
        pass->first -= (ptrdiff_t)(splits * (taps / 2 - 1));
        pass->inputs += splits * (taps - 1);
        pass->edge = RAD_PERIODIC;
        pass->run = split;
        pass->how = &filters[axis];
    }
    return rad_filter_region(volume, outline, passes, scratch, values);
}
