/* Moran's I and Geary's C. With d the N intensities less their mean, and w(i, j) one over the
 * distance between two different voxels,
 *
 *     I = N sum w d(i) d(j) / (sum w  sum d^2),
 *     C = (N - 1) sum w (d(i) - d(j))^2 / (2 sum w  sum d^2).
 *
 * Every pair counts, but none is visited. A sum of w a(i) b(j) is that of W A conj(B) over the
 * frequencies of a box twice as large, by Parseval's theorem. One frequency along z is taken at a
 * time, so the transforms need only the memory of a slice. Two voxels have I = -1 and C = 1. */
#include "statistics.h"

#include <string.h>

enum { MORAN, GEARY };

static const rad_feature tags[] = {{"moran_i", MORAN}, {"geary_c", GEARY}};

static const rad_label labels[] = {
    [MORAN] = {.text = "likeness in brightness of nearby parts of {region}"},
    [GEARY] = {.text = "difference in brightness between nearby parts of {region}"},
};

typedef struct complexes {
    double *re, *im;
} complexes;

static complexes take_complexes(rad_scratch *scratch, size_t count)
{
    double *both = RAD_TAKE(scratch, double, 2 * count);
    return (complexes){both, both ? both + count : NULL};
}

static void clear(complexes c, size_t first, size_t end)
{
    memset(c.re + first, 0, (end - first) * sizeof *c.re);
    memset(c.im + first, 0, (end - first) * sizeof *c.im);
}

/* exp(-2 pi i k / count) for each k. */
static complexes take_roots(rad_scratch *scratch, size_t count)
{
    complexes roots = take_complexes(scratch, count);
    for (size_t k = 0; roots.re && k < count; k++) {
        roots.re[k] = cos(2 * M_PI * (double)k / (double)count);
        roots.im[k] = -sin(2 * M_PI * (double)k / (double)count);
    }
    return roots;
}

FOS_INLINE void butterfly(double *restrict a_re, double *restrict a_im, double *restrict b_re,
                          double *restrict b_im, double re, double im)
{
    FOS_EACH_LANE (lane) {
        double u = a_re[lane] - b_re[lane], v = a_im[lane] - b_im[lane];
        a_re[lane] += b_re[lane];
        a_im[lane] += b_im[lane];
        b_re[lane] = u * re - v * im;
        b_im[lane] = u * im + v * re;
    }
}

/* Of FOS_LANES interleaved lines, whose length is a power of 2. The frequencies come out in
 * bit-reversed order, which a sum over all of them does not mind. */
FOS_VECTORISED static void fourier(complexes lines, size_t length, complexes roots)
{
    for (size_t half = length / 2, turn = 1; half > 0; half /= 2, turn *= 2)
        for (size_t first = 0; first < length; first += 2 * half)
            for (size_t k = 0; k < half; k++) {
                size_t a = (first + k) * FOS_LANES, b = a + half * FOS_LANES;
                butterfly(lines.re + a, lines.im + a, lines.re + b, lines.im + b,
                          roots.re[k * turn], roots.im[k * turn]);
            }
}

/* The weights, and the powers 0, 1 and 2 of d. */
enum { WEIGHTS, ONES, DEVIATIONS, SQUARES, FIELDS };

typedef struct transform {
    size_t width, height; /* of the box; the width is in whole lanes */
    size_t length[3];     /* of the transform along each axis */
    complexes roots[3];
    complexes slices[FIELDS]; /* [y][x] at one frequency along z, and then along y too */
    complexes lines[FIELDS];
    const double *weights; /* [z][y][x], for offsets that are not negative */
} transform;

static size_t padded_length(size_t size)
{
    size_t length = FOS_LANES;
    while (length < 2 * size - 1)
        length *= 2;
    return length;
}

/* Each weight stands for its mirror images too. Its transform is then the real part. */
static const double *tabulate_weights(const rad_case *roi, size_t width, rad_scratch *scratch)
{
    const size_t *box = roi->outline.box;
    const double *spacing = roi->volume.spacing;
    double *weights = RAD_ZEROS(scratch, double, width *box[1] * box[2]);
    for (size_t z = 0; weights && z < box[2]; z++)
        for (size_t y = 0; y < box[1]; y++)
            for (size_t x = !y && !z; x < box[0]; x++) {
                double u = (double)x * spacing[0], v = (double)y * spacing[1];
                double w = (double)z * spacing[2], images = 1 << ((x > 0) + (y > 0) + (z > 0));
                weights[(z * box[1] + y) * width + x] = images / sqrt(u * u + v * v + w * w);
            }
    return weights;
}

static int set_up(const rad_case *roi, rad_scratch *scratch, transform *t)
{
    const size_t *box = roi->outline.box;
    *t = (transform){.width = fos_whole_lanes(box[0]),
                     .height = box[1],
                     .length = {padded_length(box[0]), padded_length(box[1]), 2 * box[2] - 1}};
    t->weights = tabulate_weights(roi, t->width, scratch);
    for (int axis = 0; axis < 3; axis++)
        t->roots[axis] = take_roots(scratch, t->length[axis]);
    for (int f = 0; f < FIELDS; f++) {
        t->slices[f] = take_complexes(scratch, t->width * t->length[1]);
        t->lines[f] = take_complexes(scratch, rad_most(t->length[0], t->length[1]) * FOS_LANES);
    }
    return scratch->failed ? -1 : 0;
}

FOS_INLINE void add_powers(const double *restrict x, size_t count, double mean, double factor,
                           double *restrict ones, double *restrict deviations,
                           double *restrict squares)
{
    for (size_t i = 0; i < count; i++) {
        double d = x[i] - mean;
        ones[i] += factor;
        deviations[i] += factor * d;
        squares[i] += factor * d * d;
    }
}

FOS_VECTORISED static void transform_z(const rad_case *roi, const transform *t, double mean,
                                       size_t frequency)
{
    size_t area = t->width * t->height;
    const complexes *p = t->slices;
    for (int f = 0; f < FIELDS; f++)
        clear(p[f], 0, area);
    for (size_t z = 0; z < roi->outline.box[2]; z++) {
        double re = t->roots[2].re[z * frequency % t->length[2]];
        for (size_t i = 0; i < area; i++)
            p[WEIGHTS].re[i] += re * t->weights[z * area + i];
    }
    const double *x = roi->intensities.of;
    RAD_EACH_SPAN (span, &roi->outline) {
        size_t turn = span->z * frequency % t->length[2], at = span->y * t->width + span->x;
        add_powers(x, span->length, mean, t->roots[2].re[turn], p[ONES].re + at,
                   p[DEVIATIONS].re + at, p[SQUARES].re + at);
        add_powers(x, span->length, mean, t->roots[2].im[turn], p[ONES].im + at,
                   p[DEVIATIONS].im + at, p[SQUARES].im + at);
        x += span->length;
    }
}

FOS_INLINE void copy_lanes(complexes to, size_t at, complexes from, size_t first)
{
    memcpy(to.re + at, from.re + first, FOS_LANES * sizeof *to.re);
    memcpy(to.im + at, from.im + first, FOS_LANES * sizeof *to.im);
}

FOS_VECTORISED static void transform_y(const transform *t, int field)
{
    complexes slice = t->slices[field], lines = t->lines[field];
    for (size_t x = 0; x < t->width; x += FOS_LANES) {
        for (size_t y = 0; y < t->height; y++)
            copy_lanes(lines, y * FOS_LANES, slice, y * t->width + x);
        clear(lines, t->height * FOS_LANES, t->length[1] * FOS_LANES);
        fourier(lines, t->length[1], t->roots[1]);
        for (size_t y = 0; y < t->length[1]; y++)
            copy_lanes(slice, y * t->width + x, lines, y * FOS_LANES);
    }
}

/* Of the rows from `first` on, into the field's lines. */
static void transform_x(const transform *t, int field, size_t first)
{
    complexes slice = t->slices[field], lines = t->lines[field];
    for (size_t x = 0; x < t->width; x++)
        for (size_t lane = 0; lane < FOS_LANES; lane++) {
            size_t from = (first + lane) * t->width + x;
            lines.re[x * FOS_LANES + lane] = slice.re[from];
            lines.im[x * FOS_LANES + lane] = field == WEIGHTS ? 0 : slice.im[from];
        }
    clear(lines, t->width * FOS_LANES, t->length[0] * FOS_LANES);
    fourier(lines, t->length[0], t->roots[0]);
}

FOS_VECTORISED static double weighted_product(const transform *t, int first, int second)
{
    complexes a = t->lines[first], b = t->lines[second];
    const double *w = t->lines[WEIGHTS].re;
    double sums[FOS_LANES] = {0};
    for (size_t i = 0; i < t->length[0] * FOS_LANES; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            sums[lane] +=
                w[i + lane] * (a.re[i + lane] * b.re[i + lane] + a.im[i + lane] * b.im[i + lane]);
    return rad_sum_lanes(sums);
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    const rad_intensities *x = &roi->intensities;
    double mean, variance = rad_central_moments(x, x->least, x->most, &mean).second;
    if (!(variance > 0)) {
        measures[MORAN] = measures[GEARY] = NAN;
        return 0;
    }
    transform t;
    if (set_up(roi, scratch, &t))
        return -1;

    /* Each is too large by the number of frequencies, which cancels. */
    double weights = 0, products = 0, squares = 0;
    for (size_t frequency = 0; frequency < roi->outline.box[2]; frequency++) {
        double with_opposite = frequency ? 2 : 1;
        transform_z(roi, &t, mean, frequency);
        for (int f = 0; f < FIELDS; f++)
            transform_y(&t, f);
        for (size_t row = 0; row < t.length[1]; row += FOS_LANES) {
            for (int f = 0; f < FIELDS; f++)
                transform_x(&t, f, row);
            weights += with_opposite * weighted_product(&t, ONES, ONES);
            products += with_opposite * weighted_product(&t, DEVIATIONS, DEVIATIONS);
            squares += with_opposite * weighted_product(&t, SQUARES, ONES);
        }
    }
    double n = (double)x->count;
    measures[MORAN] = products / (weights * variance);
    measures[GEARY] = (n - 1) / n * (squares - products) / (weights * variance);
    return 0;
}

const rad_family rad_autocorrelation = {.names[RAD_IBSI] = RAD_NAMING("morph", tags, 0),
                                        .labels = labels,
                                        .needs = RAD_INTENSITIES,
                                        .measure = measure};
