/* Resampling, over the region's box and a margin.
 *
 * PyRadiomics aligns the corners of the two grids, takes each pixel of the mask from its nearest
 * neighbour, and cuts the fraction off where the image holds integers. An axis along which the
 * region is one pixel thick keeps its spacing. The IBSI aligns the centres, keeps the pixels where
 * the linearly interpolated mask reaches 1/2, and rounds.
 *
 * The kernels are ITK's: a cubic B-spline through the pixels (Unser 1999), mirrored at the edges; a
 * Gaussian of 0.8 pixels, integrated over each pixel; and sinc within 5 pixels, under a window. */
#include "radiomics.h"
#include "separable.h"

enum { BSPLINE, LINEAR, NEAREST, GAUSSIAN, HAMMING, COSINE, WELCH, LANCZOS, BLACKMAN };

const char *const rad_interpolators[] = {"bspline", "linear", "nearest", "gaussian", "hamming",
                                         "cosine",  "welch",  "lanczos", "blackman", NULL};

/* Over the spline's margin, a pixel's influence falls below 1e-13. */
enum { SINC_RADIUS = 5, MOST_TAPS = 2 * SINC_RADIUS, SPLINE_MARGIN = 24 };
static const size_t MOST_PIXELS = (size_t)1 << 27;

/* The new grid */

typedef struct new_axis {
    double spacing, count;
    double start;      /* of the first new pixel, in old pixels */
    double *positions; /* the same for each */
} new_axis;

static new_axis align_corners(const rad_volume *volume, const rad_outline *outline, int axis,
                              double spacing, double margin)
{
    double old = volume->spacing[axis], ratio = old / spacing;
    double corner = (double)outline->corner[axis], end = corner + (double)outline->box[axis];
    double first = fmax(floor((corner - 0.5) * ratio - margin), 0);
    double last =
        fmin(ceil((end - 0.5) * ratio + margin), ceil((double)volume->size[axis] * ratio) - 1);
    return (new_axis){.spacing = spacing,
                      .count = last - first + 1,
                      .start = 0.5 * (spacing - old) / old + first / ratio};
}

static new_axis align_centres(const rad_volume *volume, const rad_outline *outline, int axis,
                              double spacing)
{
    double step = spacing / volume->spacing[axis], size = (double)volume->size[axis];
    double count = ceil(size / step - 1e-9), origin = (size - 1 - (count - 1) * step) / 2;
    double corner = (double)outline->corner[axis], end = corner + (double)outline->box[axis];
    double margin = RAD_PEAK_RADIUS / spacing;
    double first = fmax(floor((corner - 1 - origin) / step - margin), 0);
    double last = fmin(ceil((end - origin) / step + margin), count - 1);
    return (new_axis){
        .spacing = spacing, .count = last - first + 1, .start = origin + first * step};
}

/* A new pixel often lies exactly between two old ones, and then rounding picks the nearest. So go
 * through the patient's coordinates as ITK does, which interpolates along x between a row's ends.
 */
static void place_as_itk(const fos_image *image, int axis, new_axis *to)
{
    double origin = 0, old = image->spacing[axis];
    for (int i = 0; i < 3; i++)
        if (fabs(image->direction[axis][i]) == 1)
            origin = image->origin[i] * image->direction[axis][i];
    double moved = origin + old * to->start;
    double first = (moved - origin) * (1 / old);
    double end = (moved + to->spacing * to->count - origin) * (1 / old);
    for (size_t i = 0; i < (size_t)to->count; i++)
        to->positions[i] = axis ? (moved + to->spacing * (double)i - origin) * (1 / old)
                                : first + (double)i / to->count * (end - first);
}

static void place_evenly(const rad_volume *volume, int axis, new_axis *to)
{
    double step = to->spacing / volume->spacing[axis], last = (double)volume->size[axis] - 1;
    for (size_t i = 0; i < (size_t)to->count; i++)
        to->positions[i] = fmin(fmax(to->start + (double)i * step, 0), last);
}

/* The kernels */

static int taps_of(int kernel)
{
    return kernel == NEAREST ? 1 : kernel == LINEAR ? 2 : kernel == BSPLINE ? 4 : MOST_TAPS;
}

static double sinc(double x)
{
    return x == floor(x) ? x == 0 : sin(M_PI * x) / (M_PI * x);
}

double rad_spline_weight(double d)
{
    return d < 1 ? (4 - 3 * d * d * (2 - d)) / 6 : (2 - d) * (2 - d) * (2 - d) / 6;
}

/* Of the pixel at a distance d. */
static double weight_at(int kernel, double d)
{
    const double width = 0.8, angle = M_PI * d / SINC_RADIUS;
    switch (kernel) {
    case NEAREST:
        return 1;
    case LINEAR:
        return 1 - d;
    case BSPLINE:
        return rad_spline_weight(d);
    case GAUSSIAN:
        return d - 0.5 < 4 * width
                   ? erf((d + 0.5) / (M_SQRT2 * width)) - erf((d - 0.5) / (M_SQRT2 * width))
                   : 0;
    case HAMMING:
        return sinc(d) * (0.54 + 0.46 * cos(angle));
    case COSINE:
        return sinc(d) * cos(angle / 2);
    case WELCH:
        return sinc(d) * (1 - d * d / (SINC_RADIUS * SINC_RADIUS));
    case LANCZOS:
        return sinc(d) * sinc(d / SINC_RADIUS);
    default:
        return sinc(d) * (0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle));
    }
}

typedef struct stencil {
    ptrdiff_t first;
    double weights[MOST_TAPS];
} stencil;

typedef struct interpolation {
    int kernel;
    const stencil *stencils; /* of each output */
} interpolation;

/* Has no weight outside the image. */
static stencil stencil_at(int kernel, double position, double size)
{
    int taps = taps_of(kernel), before = (taps - 1) / 2;
    double first = floor(kernel == NEAREST ? position + 0.5 : position) - before, sum = 0;
    stencil s = {.first = (ptrdiff_t)first};
    if (position < -0.5 || position >= size - 0.5)
        return s;
    for (int k = 0; k < taps; k++)
        if (kernel != GAUSSIAN || (first + k >= 0 && first + k < size))
            sum += s.weights[k] = weight_at(kernel, fabs(first + k - position));
    for (int k = 0; kernel == GAUSSIAN && k < taps; k++)
        s.weights[k] /= sum;
    return s;
}

/* Turns values into the coefficients of the spline through them, well inside the line's ends. */
FOS_INLINE void fit_spline(rad_lanes *line, size_t length)
{
    const double pole = sqrt(3) - 2;
    for (size_t i = 1; i < length; i++)
        FOS_EACH_LANE (lane)
            line[i].of[lane] += pole * line[i - 1].of[lane];
    for (size_t i = length - 1; i-- > 0;)
        FOS_EACH_LANE (lane)
            line[i].of[lane] = pole * (line[i + 1].of[lane] - 6 * line[i].of[lane]);
}

FOS_VECTORISED static void interpolate(const rad_pass *pass, rad_lanes *restrict in,
                                       rad_lanes *restrict out)
{
    const interpolation *how = pass->how;
    if (how->kernel == BSPLINE)
        fit_spline(in, pass->inputs);
    int taps = taps_of(how->kernel);
    for (size_t i = 0; i < pass->outputs; i++) {
        const stencil *s = &how->stencils[i];
        rad_lanes sum = {0};
        for (int k = 0; k < taps; k++)
            FOS_EACH_LANE (lane)
                sum.of[lane] += s->weights[k] * in[s->first - pass->first + k].of[lane];
        out[i] = sum;
    }
}

FOS_VECTORISED static void keep_coefficients(const rad_pass *pass, rad_lanes *restrict in,
                                             rad_lanes *restrict out)
{
    fit_spline(in, pass->inputs);
    for (size_t i = 0; i < pass->outputs; i++)
        out[i] = in[SPLINE_MARGIN + i];
}

int rad_fit_spline(const rad_volume *volume, const rad_outline *outline, size_t margin,
                   rad_scratch *scratch, rad_volume *coefficients)
{
    rad_pass passes[3];
    for (int axis = 0; axis < 3; axis++) {
        passes[axis] = rad_padded_pass(outline, axis, margin + SPLINE_MARGIN);
        passes[axis].outputs -= (size_t)2 * SPLINE_MARGIN;
        passes[axis].edge = RAD_MIRRORED;
        passes[axis].run = keep_coefficients;
    }
    return rad_run_passes(volume, passes, scratch, coefficients);
}

/* An axis whose pixels stay where they were needs no interpolation. */
static int kernel_for(int kernel, const new_axis *to, double old_spacing, size_t size)
{
    return size == 1 || (kernel != GAUSSIAN && to->spacing == old_spacing) ? NEAREST : kernel;
}

/* `source` holds the pixels of `whole` from `corner` on. */
static int sample(const rad_volume *source, const rad_volume *whole, const size_t corner[3],
                  const new_axis axes[3], int kernel, rad_edge edge, rad_scratch *scratch,
                  rad_volume *result)
{
    rad_pass passes[3];
    interpolation how[3];
    for (int axis = 0; axis < 3; axis++) {
        size_t count = (size_t)axes[axis].count;
        stencil *stencils = RAD_TAKE(scratch, stencil, count);
        if (!stencils)
            return -1;
        int own = kernel_for(kernel, &axes[axis], whole->spacing[axis], whole->size[axis]);
        for (size_t i = 0; i < count; i++) {
            stencils[i] = stencil_at(own, axes[axis].positions[i], (double)whole->size[axis]);
            stencils[i].first -= (ptrdiff_t)corner[axis];
        }
        how[axis] = (interpolation){own, stencils};
        ptrdiff_t margin = own == BSPLINE ? SPLINE_MARGIN : 0, first = stencils[0].first - margin;
        ptrdiff_t end = stencils[count - 1].first + taps_of(own) + margin;
        passes[axis] = (rad_pass){.axis = axis,
                                  .first = first,
                                  .inputs = (size_t)(end - first),
                                  .outputs = count,
                                  .edge = edge,
                                  .run = interpolate,
                                  .how = &how[axis]};
    }
    return rad_run_passes(source, passes, scratch, result);
}

/* The image and the mask */

/* Sums that should be whole come out a little short, and must not lose a unit for that. */
FOS_VECTORISED static void cast(double *values, size_t count, const rad_volume *like,
                                bool to_nearest)
{
    fos_pixel type = like->precision;
    const double rounding = 1e-8;
    double least = type == FOS_INT16 ? INT16_MIN : 0, nudge = (to_nearest ? 0.5 : 0) + rounding;
    double most = type == FOS_UINT8 ? UINT8_MAX : type == FOS_INT16 ? INT16_MAX : UINT16_MAX;
    if (type == FOS_FLOAT32)
        for (size_t i = 0; i < count; i++)
            values[i] = (float)values[i];
    else if (type != FOS_FLOAT64)
        for (size_t i = 0; i < count; i++) {
            double x = values[i] < least ? least : values[i] > most ? most : values[i];
            values[i] = (int32_t)(x + copysign(nudge, x));
        }
    else if (like->integers)
        for (size_t i = 0; i < count; i++)
            values[i] = trunc(values[i] + copysign(nudge, values[i]));
}

void rad_cast(double *values, size_t count, const rad_volume *like, bool to_nearest)
{
    cast(values, count, like, to_nearest);
}

static int resample_mask(const rad_volume *volume, rad_outline *outline, const new_axis axes[3],
                         const size_t size[3], int kernel, rad_scratch *scratch)
{
    uint8_t *inside = RAD_TAKE(scratch, uint8_t, rad_product(size));
    size_t taken = scratch->taken;
    rad_volume mask = rad_volume_of(FOS_UINT8, outline->inside, outline->box, volume->spacing);
    rad_volume shares;
    if (!inside ||
        sample(&mask, volume, outline->corner, axes, kernel, RAD_NOTHING, scratch, &shares))
        return -1;
    const double *share = shares.stored.pixels;
    for (size_t i = 0, count = rad_product(size); i < count; i++)
        inside[i] = share[i] >= 0.5 - 1e-9;
    scratch->taken = taken;
    *outline = (rad_outline){.box = {size[0], size[1], size[2]}};
    return rad_trace_loose(outline, inside, scratch);
}

static int choose_spacing(const rad_volume *volume, const rad_outline *outline,
                          const rad_settings *settings, double spacing[3], fos_error *error)
{
    size_t given = json_array_size(settings->resample);
    if (given == 2 && volume->size[2] > 1)
        return fos_fail(error, "resample lists 2 spacings, and a volume needs 3; a 0 keeps an axis "
                               "as it is");
    for (size_t axis = 0; axis < 3; axis++) {
        double wanted = rad_number(settings->resample, given == 1 ? 0 : axis);
        size_t extent = settings->convention == RAD_IBSI ? volume->size[axis] : outline->box[axis];
        spacing[axis] = wanted > 0 && extent > 1 ? wanted : volume->spacing[axis];
    }
    return 0;
}

/* With the tolerance of NumPy's allclose. */
static bool is_unchanged(const double old[3], const double spacing[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (fabs(old[axis] - spacing[axis]) > 1e-8 + 1e-5 * spacing[axis])
            return false;
    return true;
}

static int lay_grid(const rad_volume *volume, const rad_outline *outline, const fos_image *image,
                    const rad_settings *settings, const double spacing[3], rad_scratch *scratch,
                    new_axis axes[3], fos_error *error)
{
    bool ibsi = settings->convention == RAD_IBSI;
    double pixels = 1, longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        axes[axis] = ibsi ? align_centres(volume, outline, axis, spacing[axis])
                          : align_corners(volume, outline, axis, spacing[axis], settings->padding);
        pixels *= axes[axis].count;
        longest = fmax(longest, axes[axis].count);
    }
    /* The slices are resampled first, so there are as many as before for a while. */
    double at_most = pixels * fmax(spacing[2] / volume->spacing[2], 1);
    if (!(pixels >= 1 && at_most <= (double)MOST_PIXELS && longest <= FOS_MAX_IMAGE_SIDE))
        return fos_fail(
            error,
            "resampling from %g x %g x %g mm would give the region's box %.0f x %.0f x "
            "%.0f pixels, and so pass the limit of %zu, or of %d a side; raise resample",
            volume->spacing[0], volume->spacing[1], volume->spacing[2], axes[0].count,
            axes[1].count, axes[2].count, MOST_PIXELS, FOS_MAX_IMAGE_SIDE);
    for (int axis = 0; axis < 3; axis++) {
        axes[axis].positions = RAD_ZEROS(scratch, double, (size_t)axes[axis].count);
        if (scratch->failed)
            return fos_fail_memory(error);
        if (ibsi)
            place_evenly(volume, axis, &axes[axis]);
        else if (volume->size[axis] > 1)
            place_as_itk(image, axis, &axes[axis]);
    }
    return 0;
}

int rad_resample(rad_volume *volume, rad_outline *outline, const fos_image *image,
                 const rad_settings *settings, bool with_intensities, rad_scratch *scratch,
                 fos_error *error)
{
    bool ibsi = settings->convention == RAD_IBSI;
    double spacing[3];
    if (choose_spacing(volume, outline, settings, spacing, error))
        return -1;
    if (is_unchanged(volume->spacing, spacing)) {
        if (!ibsi)
            rad_crop(volume, outline, (size_t)settings->padding);
        return 0;
    }
    new_axis axes[3];
    if (lay_grid(volume, outline, image, settings, spacing, scratch, axes, error))
        return -1;
    const size_t size[3] = {(size_t)axes[0].count, (size_t)axes[1].count, (size_t)axes[2].count};
    if (resample_mask(volume, outline, axes, size, ibsi ? LINEAR : NEAREST, scratch))
        return fos_fail_memory(error);

    rad_volume sampled = {0};
    if (with_intensities) {
        int kernel = settings->interpolator;
        if (sample(volume, volume, (const size_t[3]){0}, axes, kernel,
                   kernel == BSPLINE ? RAD_MIRRORED : RAD_NEAREST, scratch, &sampled))
            return fos_fail_memory(error);
        cast(sampled.stored.pixels, rad_product(size), volume, ibsi);
    }
    const rad_volume old = *volume;
    *volume = rad_volume_of(FOS_FLOAT64, sampled.stored.pixels, size, spacing);
    volume->precision = old.precision;
    volume->integers = old.integers;
    for (int axis = 0; axis < 3; axis++) {
        volume->start[axis] = axes[axis].start;
        volume->step[axis] = spacing[axis] / old.spacing[axis];
    }
    return 0;
}
