/* The maximal correlation coefficient: the root of the second-largest eigenvalue of
 *
 *     Q(i, j) = sum over k of p(i, k) p(j, k) / (px(i) px(k)).
 *
 * Q is similar to S^2, where S(i, j) = p(i, j) / sqrt(px(i) px(j)) is symmetric and has its largest
 * eigenvalue, 1, at u = sqrt(px). So MCC^2 is the largest eigenvalue of (S - u u')^2. Squaring
 * folds the negative end of the spectrum onto the positive one, and a matrix in disconnected parts
 * keeps a second eigenvalue of 1.
 *
 * The Lanczos iteration finds it in a dozen steps on a typical slice. It keeps three vectors and
 * does not reorthogonalise: that repeats converged eigenvalues, but never moves the largest.
 *
 * For the counts {{3, 1}, {1, 3}} and {{1, 3}, {3, 1}} alike, MCC is 1/2. */
#include "glcm.h"

#include <foschia/random.h>

#include <float.h>

/* The counts, in strips of one column by FOS_LANES rows. Empty strips are left out, so a typical
 * matrix is multiplied as if dense, and one with thousands of levels stays small. */
typedef struct deflated_matrix {
    size_t size;           /* the levels, in whole lanes */
    uint32_t *first_strip; /* of each band of rows, and one past the last */
    uint16_t *column;      /* of each strip */
    double *counts;        /* strip after strip */
    double *scale;         /* 1 / sqrt(marginal), or 0 */
    double *principal;     /* u */
    double *scaled;        /* working space */
} deflated_matrix;

FOS_INLINE size_t strip_place(size_t size, size_t i, size_t j)
{
    return i / FOS_LANES * size + j;
}

static int cut_strips(const rad_cooccurrence *matrix, rad_scratch *scratch, deflated_matrix *s)
{
    size_t size = s->size, bands = size / FOS_LANES;
    uint32_t *strip_at = RAD_ZEROS(scratch, uint32_t, bands * size), strips = 0;
    s->first_strip = RAD_TAKE(scratch, uint32_t, bands + 1);
    s->column = RAD_TAKE(scratch, uint16_t, bands * size);
    if (scratch->failed)
        return -1;

    for (size_t i = 0; i < matrix->pairs.count; i++) {
        rad_entry pairs = matrix->pairs.entries[i];
        strip_at[strip_place(size, pairs.column, pairs.row)] = 1;
        strip_at[strip_place(size, pairs.row, pairs.column)] = 1;
    }
    for (size_t band = 0; band < bands; band++) {
        s->first_strip[band] = strips;
        for (size_t column = 0; column < size; column++) {
            uint32_t used = strip_at[band * size + column];
            strip_at[band * size + column] = strips;
            s->column[strips] = (uint16_t)column;
            strips += used;
        }
    }
    s->first_strip[bands] = strips;

    double *counts = s->counts = RAD_ZEROS(scratch, double, (size_t)strips *FOS_LANES);
    if (!counts)
        return -1;
    for (size_t i = 0; i < matrix->pairs.count; i++) {
        size_t low = matrix->pairs.entries[i].column, high = matrix->pairs.entries[i].row;
        size_t upper = strip_at[strip_place(size, low, high)];
        size_t lower = strip_at[strip_place(size, high, low)];
        double entry = rad_symmetric_entry(matrix->pairs.entries[i]);
        counts[upper * FOS_LANES + low % FOS_LANES] = entry;
        counts[lower * FOS_LANES + high % FOS_LANES] = entry;
    }
    return 0;
}

static int deflate(const rad_cooccurrence *matrix, rad_scratch *scratch, deflated_matrix *s)
{
    s->size = fos_whole_lanes(matrix->levels);
    s->scale = RAD_ZEROS(scratch, double, s->size);
    s->principal = RAD_ZEROS(scratch, double, s->size);
    s->scaled = RAD_TAKE(scratch, double, s->size);
    if (scratch->failed)
        return -1;
    double norm = 1 / sqrt(matrix->total);
    for (size_t i = 0; i < matrix->levels; i++) {
        double root = sqrt(matrix->marginal[i]);
        s->scale[i] = root > 0 ? 1 / root : 0;
        s->principal[i] = root * norm;
    }
    return cut_strips(matrix, scratch, s);
}

FOS_INLINE double dot(const double *a, const double *b, size_t size)
{
    double sums[FOS_LANES] = {0};
    for (size_t i = 0; i < size; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            sums[lane] += a[i + lane] * b[i + lane];
    return rad_sum_lanes(sums);
}

/* product = (S - u u') x. The two may be the same vector. */
FOS_VECTORISED static void multiply(const deflated_matrix *s, const double *x, double *product)
{
    double along = dot(s->principal, x, s->size);
    for (size_t i = 0; i < s->size; i++)
        s->scaled[i] = s->scale[i] * x[i];
    for (size_t band = 0; band < s->size / FOS_LANES; band++) {
        double sums[FOS_LANES] = {0};
        for (size_t strip = s->first_strip[band]; strip < s->first_strip[band + 1]; strip++) {
            double factor = s->scaled[s->column[strip]];
            FOS_EACH_LANE (lane)
                sums[lane] += s->counts[strip * FOS_LANES + lane] * factor;
        }
        for (size_t lane = 0, i = band * FOS_LANES; lane < FOS_LANES; lane++, i++)
            product[i] = s->scale[i] * sums[lane] - along * s->principal[i];
    }
}

/* What the iteration has built. beta[k] joins rows k and k + 1, so the last one leads out of it. */
typedef struct tridiagonal {
    double *alpha, *beta;
    size_t size;
} tridiagonal;

/* Laguerre's method on the characteristic polynomial, whose roots are real: from above, it falls
 * to the largest without passing it. The polynomial is the product of the pivots of x I - T. */
static double largest_eigenvalue(const tridiagonal *t)
{
    double x = 0, n = (double)t->size;
    for (size_t k = 0; k < t->size; k++) {
        double bound = t->alpha[k] + (k ? t->beta[k - 1] : 0) + (k + 1 < t->size ? t->beta[k] : 0);
        x = bound > x ? bound : x;
    }
    for (;;) {
        /* A pivot's reciprocal, and its first two derivatives over itself. */
        double inverse = 0, slope = 0, curve = 0, g = 0, h = 0;
        for (size_t k = 0; k < t->size; k++) {
            double carried = k ? t->beta[k - 1] * t->beta[k - 1] * inverse : 0;
            double pivot = x - t->alpha[k] - carried;
            if (pivot <= 0)
                return x;
            inverse = 1 / pivot;
            curve = carried * (curve - 2 * slope * slope) * inverse;
            slope = (1 + carried * slope) * inverse;
            g += slope;
            h += slope * slope - curve;
        }
        double fall = n / (g + sqrt(fmax((n - 1) * (n * h - g * g), 0)));
        if (!(fall > 4 * DBL_EPSILON * x))
            return x;
        x -= fall;
    }
}

/* The eigenvalue's error is usually the square of the bound. The floor is for MCC = 0. */
static bool within_tolerance(double bound, double eigenvalue)
{
    return bound <= 1e-8 * eigenvalue + 1e-24;
}

/* A bound on the distance from x to an eigenvalue of the whole matrix: the residual of the vector
 * that solves rows 1 to `rows` - 1 of (T - x I) v = 0. Solved upwards, the way in which it grows.
 */
static double residual(const tridiagonal *t, size_t rows, double x)
{
    double component = 1, later = 0, squares = 1;
    for (size_t k = rows - 1; k > 0; k--) {
        double earlier = ((x - t->alpha[k]) * component - t->beta[k] * later) / t->beta[k - 1];
        later = component;
        component = earlier;
        squares += earlier * earlier;
    }
    double first_row = (x - t->alpha[0]) * component - t->beta[0] * later;
    double last_row = t->beta[rows - 1];
    return isfinite(squares) ? hypot(first_row, last_row) / sqrt(squares) : INFINITY;
}

/* Every size since the last test counts: once the eigenvalue repeats, the residual rises again. */
static bool has_converged(const tridiagonal *t, size_t tested, double eigenvalue)
{
    for (size_t rows = t->size; rows > tested; rows--)
        if (within_tolerance(residual(t, rows, eigenvalue), eigenvalue))
            return true;
    return false;
}

/* Adds a row to T. `current` has the length `norm`; it and `previous` move on by one vector. */
FOS_VECTORISED static void extend(const deflated_matrix *s, tridiagonal *t, double norm,
                                  double *restrict previous, double *restrict current,
                                  double *restrict product)
{
    for (size_t i = 0; i < s->size; i++)
        current[i] *= 1 / norm;
    multiply(s, current, product);
    multiply(s, product, product);
    for (size_t i = 0; i < s->size; i++)
        product[i] -= norm * previous[i];
    double alpha = dot(product, current, s->size);
    for (size_t i = 0; i < s->size; i++) {
        previous[i] = current[i];
        current[i] = product[i] - alpha * current[i];
    }
    t->alpha[t->size] = alpha;
    t->beta[t->size++] = sqrt(dot(current, current, s->size));
}

int rad_maximal_correlation(const rad_cooccurrence *matrix, rad_scratch *scratch, double *result)
{
    deflated_matrix s;
    if (deflate(matrix, scratch, &s))
        return -1;
    /* Exact arithmetic would end within s.size steps; rounding can cost a few times that. */
    size_t most_steps = 16 * s.size, tested = 0, next_test = 12;
    tridiagonal t = {.alpha = RAD_TAKE(scratch, double, most_steps),
                     .beta = RAD_TAKE(scratch, double, most_steps)};
    double *previous = RAD_ZEROS(scratch, double, s.size);
    double *current = RAD_ZEROS(scratch, double, s.size);
    double *product = RAD_TAKE(scratch, double, s.size);
    if (scratch->failed)
        return -1;

    /* A start with any pattern would miss the eigenvectors of some symmetric image. */
    fos_random random = fos_random_start(0);
    for (size_t i = 0; i < matrix->levels; i++)
        current[i] = fos_random_unit(&random) - 0.5;

    *result = NAN; /* never an unconverged value */
    for (double norm = sqrt(dot(current, current, s.size)); t.size < most_steps;) {
        extend(&s, &t, norm, previous, current, product);
        norm = t.beta[t.size - 1];
        if (t.size < next_test && !within_tolerance(norm, 1))
            continue;
        double eigenvalue = largest_eigenvalue(&t);
        if (has_converged(&t, tested, eigenvalue)) {
            *result = sqrt(fmin(fmax(eigenvalue, 0), 1)); /* rounding can pass either end */
            break;
        }
        tested = t.size;
        next_test = t.size + 2 + t.size / 16;
    }
    return 0;
}
