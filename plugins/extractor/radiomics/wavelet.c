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
    size_t taps; /* even */
    double low[RAD_MAX_TAPS], last[RAD_MAX_TAPS];
    int splits;
    bool single;
} band_filter;

FOS_INLINE void convolve(const double *filter, size_t taps, const rad_lanes *in, size_t outputs,
                         rad_lanes *out)
{
    for (size_t i = 0; i < outputs; i++) {
        rad_lanes sum = {0};
        for (size_t j = 0; j < taps; j++)
            FOS_EACH_LANE (lane)
                sum.of[lane] += filter[j] * in[i + taps - 1 - j].of[lane];
        out[i] = sum;
    }
}

/* A stretch at a time, so that a value is narrowed once and not for each tap. */
FOS_INLINE void convolve_floats(const double *filter, size_t taps, const rad_lanes *in,
                                size_t outputs, rad_lanes *out)
{
    enum { STRETCH = 64 };
    float values[(STRETCH + RAD_MAX_TAPS) * FOS_LANES] = {0}, sums[STRETCH * FOS_LANES];
    for (size_t done = 0; done < outputs; done += STRETCH) {
        size_t count = rad_least(outputs - done, STRETCH) * FOS_LANES;
        const double *from = (const double *)(in + done);
        for (size_t i = 0; i < count + (taps - 1) * FOS_LANES; i++)
            values[i] = (float)from[i];
        memset(sums, 0, count * sizeof *sums);
        for (size_t j = 0; j + 1 < taps; j += 2) {
            const float *later = values + (taps - 1 - j) * FOS_LANES, *sooner = later - FOS_LANES;
            for (size_t i = 0; i < count; i++)
                sums[i] = sums[i] + (float)filter[j] * later[i] + (float)filter[j + 1] * sooner[i];
        }
        double *to = (double *)(out + done);
        for (size_t i = 0; i < count; i++)
            to[i] = sums[i];
    }
}

FOS_VECTORISED static void split(const rad_pass *pass, rad_lanes *in, rad_lanes *out)
{
    const band_filter *f = pass->how;
    size_t length = pass->inputs;
    for (int left = f->splits - 1; left >= 0; left--) {
        length -= f->taps - 1;
        if (f->single)
            convolve_floats(left ? f->low : f->last, f->taps, in, length, left ? in : out);
        else
            convolve(left ? f->low : f->last, f->taps, in, length, left ? in : out);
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
