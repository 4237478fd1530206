/* The Laplacian of Gaussian, times sigma^2: the sum over the axes of the Gaussian's second
 * derivative along one and the Gaussian itself along the others. Each kernel is the recursive
 * approximation that ITK uses, after Deriche (1993). For a sigma of s pixels it is
 *
 *     h(n) = sum over k of (a_k cos(w_k |n| / s) + b_k sin(w_k |n| / s)) exp(l_k |n| / s),
 *
 * which is the real part of the sum of c_k p_k^|n|, with c = a - i b and p = exp((l + i w) / s).
 * The Gaussian is scaled to sum to 1, and the derivative to give 0 for a constant and 2 for n^2.
 *
 * SimpleITK stores each step as floats. So does this, in the same order, or else a pixel now and
 * then would fall into another grey level. */
#include "images.h"
#include "separable.h"

#include <complex.h>
#include <string.h>

enum { TERMS = 2 };

static const double DECAY[TERMS] = {-1.3932, -1.3732}, FREQUENCY[TERMS] = {0.6681, 2.0787};
static const double GAUSSIAN[TERMS][2] = {{1.3530, 1.8151}, {-0.3531, 0.0902}};
static const double CURVATURE[TERMS][2] = {{-1.3563, 5.2318}, {0.3446, -2.2355}};

/* In sigmas. What lies farther off weighs less than 1e-12. */
static const double REACH = 20;

/* In pixels. Below this, the kernel is all rounding error. */
static const double NARROWEST = 0.04;

typedef struct kernel {
    double complex c[TERMS], p[TERMS];
    size_t skipped; /* inputs before the first output */
} kernel;

/* The sum of h(n), or of h(n) n^2. */
static double moment_of(const kernel *h, bool second)
{
    double sum = 0;
    for (int k = 0; k < TERMS; k++) {
        double complex p = h->p[k], plain = h->c[k] * (1 + p) / (1 - p);
        sum += creal(second ? plain * 2 * p / ((1 - p) * (1 - p)) : plain);
    }
    return sum;
}

static kernel kernel_of(const double terms[TERMS][2], double pixels)
{
    kernel h = {0};
    for (int k = 0; k < TERMS; k++) {
        h.c[k] = terms[k][0] - I * terms[k][1];
        h.p[k] = cexp((DECAY[k] + I * FREQUENCY[k]) / pixels);
    }
    return h;
}

static kernel design(double sigma, double spacing, bool derivative)
{
    kernel smooth = kernel_of(GAUSSIAN, sigma / spacing);
    double total = moment_of(&smooth, false);
    for (int k = 0; k < TERMS; k++)
        smooth.c[k] /= total;
    if (!derivative)
        return smooth;

    kernel h = kernel_of(CURVATURE, sigma / spacing);
    total = moment_of(&h, false);
    for (int k = 0; k < TERMS; k++)
        h.c[k] -= total * smooth.c[k];
    double gain = 2 * sigma * sigma / moment_of(&h, true);
    for (int k = 0; k < TERMS; k++)
        h.c[k] *= gain;
    return h;
}

/* For each term, the sum of p^distance x over the pixels so far. */
typedef struct trail {
    double re[TERMS][FOS_LANES], im[TERMS][FOS_LANES];
} trail;

/* As after a line that has always held x. */
FOS_INLINE void settle(trail *t, const kernel *h, const rad_lanes *x)
{
    for (int k = 0; k < TERMS; k++) {
        double complex gain = 1 / (1 - h->p[k]);
        FOS_EACH_LANE (lane) {
            t->re[k][lane] = creal(gain) * x->of[lane];
            t->im[k][lane] = cimag(gain) * x->of[lane];
        }
    }
}

FOS_INLINE void advance(trail *t, const kernel *h, const rad_lanes *x)
{
    FOS_EACH_LANE (lane)
        for (int k = 0; k < TERMS; k++) {
            double re = t->re[k][lane], im = t->im[k][lane];
            t->re[k][lane] = creal(h->p[k]) * re + (x->of[lane] - cimag(h->p[k]) * im);
            t->im[k][lane] = creal(h->p[k]) * im + cimag(h->p[k]) * re;
        }
}

FOS_INLINE double response(const trail *t, const kernel *h, size_t lane)
{
    double sum = 0;
    for (int k = 0; k < TERMS; k++)
        sum += creal(h->c[k]) * t->re[k][lane] - cimag(h->c[k]) * t->im[k][lane];
    return sum;
}

/* One sweep from each end, as far as the outputs reach. Both count the pixel itself. */
FOS_VECTORISED static void convolve(const rad_pass *pass, rad_lanes *restrict in,
                                    rad_lanes *restrict out)
{
    const kernel h = *(const kernel *)pass->how;
    size_t first = h.skipped, end = first + pass->outputs;
    double centre = creal(h.c[0] + h.c[1]);
    trail t;
    settle(&t, &h, in);
    for (size_t i = 0; i < first; i++)
        advance(&t, &h, in + i);
    for (size_t i = first; i < end; i++) {
        advance(&t, &h, in + i);
        FOS_EACH_LANE (lane)
            out[i - first].of[lane] = response(&t, &h, lane) - centre * in[i].of[lane];
    }
    settle(&t, &h, in + pass->inputs - 1);
    for (size_t i = pass->inputs; i-- > end;)
        advance(&t, &h, in + i);
    for (size_t i = end; i-- > first;) {
        advance(&t, &h, in + i);
        FOS_EACH_LANE (lane)
            out[i - first].of[lane] = (float)(out[i - first].of[lane] + response(&t, &h, lane));
    }
}

static rad_pass pass_along(const rad_image *image, const rad_volume *volume,
                           const rad_outline *outline, int axis, bool derivative, kernel *h)
{
    rad_pass pass = rad_plain_pass(outline, axis);
    if (axis >= image->dimensions)
        return pass;
    size_t corner = outline->corner[axis];
    size_t reach = (size_t)ceil(REACH * image->sigma / volume->spacing[axis]);
    *h = design(image->sigma, volume->spacing[axis], derivative);
    h->skipped = rad_least(reach, corner);
    pass.first -= (ptrdiff_t)h->skipped;
    pass.inputs = h->skipped + rad_least(pass.outputs + reach, volume->size[axis] - corner);
    pass.run = convolve;
    pass.how = h;
    return pass;
}

int rad_derive_laplacian(const rad_image *image, const rad_volume *volume,
                         const rad_outline *outline, rad_scratch *scratch, double *values)
{
    for (int axis = 0; axis < image->dimensions; axis++) {
        double pixels = image->sigma / volume->spacing[axis];
        if (pixels < NARROWEST || (double)volume->size[axis] < fmax(4, ceil(pixels) + 1))
            return RAD_TOO_SMALL;
    }
    double *term = RAD_TAKE(scratch, double, outline->pixels);
    if (!term)
        return -1;
    memset(values, 0, outline->pixels * sizeof *values);
    for (int axis = 0; axis < image->dimensions; axis++) {
        const int order[3] = {axis, axis == 0, axis == 2 ? 1 : 2};
        kernel kernels[3];
        rad_pass passes[3];
        for (int i = 0; i < 3; i++)
            passes[i] = pass_along(image, volume, outline, order[i], i == 0, &kernels[i]);
        if (rad_filter_region(volume, outline, passes, scratch, term))
            return -1;
        double per_area = 1 / (volume->spacing[axis] * volume->spacing[axis]);
        for (size_t i = 0; i < outline->pixels; i++)
            values[i] = (float)(values[i] + term[i] * per_area);
    }
    return 0;
}
