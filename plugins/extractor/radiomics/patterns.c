/* Local binary patterns: which of some samples around a pixel are at least as bright as the pixel.
 * Distances are in pixels, and a sample beyond the image is 0.
 *
 * In a plane (Ojala, Pietikäinen and Mäenpää 2002, as in scikit-image), P samples on a circle are
 * interpolated linearly, and give the bits of a number. The value is
 *
 *     default    that number
 *     ror        the least of its rotations
 *     uniform    how many bits are set, or P + 1 if they change more than twice along the circle
 *     var        the variance of the samples
 *
 * So a flat neighbourhood has the values 2^P - 1, 2^P - 1, P and 0.
 *
 * In a volume (Banerjee et al. 2013), the samples lie on the vertices of a subdivided icosahedron,
 * and come from a cubic spline. With Y the spherical harmonics of degree n and s the bits,
 *
 *     c(m)  = sum over v of s(v) Y(m, v)
 *     value = sqrt(sum over v of (sum over m of c(m) Y(m, v))^2)
 *
 * One more image holds the samples' excess kurtosis. PyRadiomics hands the harmonics each vertex's
 * two angles in each other's place, and does not conjugate. Its values are kept here, although they
 * then change as the image turns. */
#include "images.h"
#include "separable.h"
#include "statistics.h"

#include <string.h>

enum { DEFAULT, ROTATED, UNIFORM, VARIANCE };

const char *const rad_pattern_methods[] = {"default", "ror", "uniform", "var", NULL};

/* The region's box and a margin, as doubles. */
typedef struct padded {
    const double *pixels;
    size_t stride[3], margin[3];
} padded;

static padded pad(const rad_volume *made, const size_t margin[3])
{
    return (padded){made->stored.pixels,
                    {made->stride[0], made->stride[1], made->stride[2]},
                    {margin[0], margin[1], margin[2]}};
}

static const double *row_of(const padded *box, const rad_span *span)
{
    return box->pixels + span->x + box->margin[0] + (span->y + box->margin[1]) * box->stride[1] +
           (span->z + box->margin[2]) * box->stride[2];
}

/* In a plane */

/* `offset` and `place` are down and then across. The operations are scikit-image's, in its order,
 * so that a tie falls the same way. */
static double sample_plane(const double *centre, const ptrdiff_t stride[2], const double place[2],
                           const double offset[2])
{
    double share[2];
    ptrdiff_t next[2];
    for (int k = 0; k < 2; k++) {
        double at = place[k] + offset[k], below = floor(at);
        share[k] = at - below;
        next[k] = share[k] > 0 ? stride[k] : 0;
        centre += (ptrdiff_t)(below - place[k]) * stride[k];
    }
    double top = (1 - share[1]) * centre[0] + share[1] * centre[next[1]];
    double bottom = (1 - share[1]) * centre[next[0]] + share[1] * centre[next[0] + next[1]];
    return (1 - share[0]) * top + share[0] * bottom;
}

static double code_of(int method, const double *samples, int count, double centre)
{
    uint64_t bits = 0, all = ((uint64_t)1 << count) - 1;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        bits |= (uint64_t)(samples[i] >= centre) << i;
        sum += samples[i];
        squares += samples[i] * samples[i];
    }
    if (method == VARIANCE || !isfinite(sum)) /* which the caller refuses */
        return (squares - sum * sum / count) / count;
    if (method == UNIFORM)
        return __builtin_popcountll((bits ^ bits >> 1) & all >> 1) <= 2 ? __builtin_popcountll(bits)
                                                                        : count + 1;
    uint64_t least = bits;
    for (int turn = 1; method == ROTATED && turn < count; turn++) {
        bits = bits >> 1 | (bits & 1) << (count - 1);
        least = bits < least ? bits : least;
    }
    return (double)least;
}

int rad_derive_plane_pattern(const rad_image *image, const rad_volume *volume,
                             const rad_outline *outline, rad_scratch *scratch, double *values)
{
    static const int PLANES[3][2] = {{1, 2}, {2, 0}, {1, 0}}; /* by the axis that crosses each */
    const rad_settings *s = image->settings;
    const int *axes = PLANES[image->dimensions == 2 ? 2 : s->force_2d_axis];
    size_t margin[3] = {0};
    margin[axes[0]] = margin[axes[1]] = (size_t)ceil(s->lbp2d_radius) + 1;
    rad_pass passes[3];
    for (int axis = 0; axis < 3; axis++)
        passes[axis] = rad_padded_pass(outline, axis, margin[axis]);
    rad_volume made;
    if (rad_run_passes(volume, passes, scratch, &made))
        return -1;
    padded box = pad(&made, margin);
    const ptrdiff_t stride[2] = {(ptrdiff_t)box.stride[axes[0]], (ptrdiff_t)box.stride[axes[1]]};

    double offsets[RAD_MAX_PLANE_SAMPLES][2], samples[RAD_MAX_PLANE_SAMPLES], *next = values;
    for (int i = 0; i < s->lbp2d_samples; i++) {
        double angle = 2 * M_PI * i / s->lbp2d_samples;
        offsets[i][0] = rint(-s->lbp2d_radius * sin(angle) * 1e5) / 1e5;
        offsets[i][1] = rint(s->lbp2d_radius * cos(angle) * 1e5) / 1e5;
    }
    const size_t *corner = outline->corner;
    RAD_EACH_SPAN (span, outline)
        for (size_t x = 0; x < span->length; x++) {
            const size_t at[3] = {corner[0] + span->x + x, corner[1] + span->y,
                                  corner[2] + span->z};
            const double *centre = row_of(&box, span) + x;
            const double place[2] = {(double)at[axes[0]], (double)at[axes[1]]};
            for (int i = 0; i < s->lbp2d_samples; i++)
                samples[i] = sample_plane(centre, stride, place, offsets[i]);
            *next++ = code_of(s->lbp2d_method, samples, s->lbp2d_samples, *centre);
        }
    /* PyRadiomics keeps a volume's patterns in its own type, where large ones would overflow. */
    bool is_whole = !fos_pixel_is_float(volume->precision) || volume->integers;
    for (size_t i = 0; image->dimensions == 3 && i < outline->pixels; i++)
        values[i] = is_whole                           ? trunc(values[i])
                    : volume->precision == FOS_FLOAT32 ? (float)values[i]
                                                       : values[i];
    return 0;
}

/* In a volume */

typedef struct vertex {
    double at[3]; /* along z, y and x, as PyRadiomics has them; of length 1 */
} vertex;

static double squared_gap(const vertex *a, const vertex *b)
{
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += (a->at[k] - b->at[k]) * (a->at[k] - b->at[k]);
    return sum;
}

static vertex on_sphere(vertex v)
{
    double length = sqrt(squared_gap(&v, &(vertex){0}));
    return (vertex){{v.at[0] / length, v.at[1] / length, v.at[2] / length}};
}

/* Each subdivision adds the middle of every edge. Edges differ in length by a fifth, and any other
 * two vertices are over half as far apart again as the nearest two. */
static void place_vertices(int subdivisions, vertex *all)
{
    size_t count = 0;
    for (; count < 12; count++) {
        vertex v = {0};
        v.at[count % 3] = count & 1 ? -1 : 1;
        v.at[(count + 1) % 3] = (count < 6 ? 1 : -1) * (1 + sqrt(5)) / 2;
        all[count] = on_sphere(v);
    }
    for (; subdivisions > 0; subdivisions--) {
        size_t old = count;
        double shortest = INFINITY;
        for (size_t i = 1; i < old; i++)
            shortest = fmin(shortest, squared_gap(&all[0], &all[i]));
        for (const vertex *a = all; a < all + old; a++)
            for (const vertex *b = all; b < a; b++)
                if (squared_gap(a, b) < 2 * shortest)
                    all[count++] = on_sphere(
                        (vertex){{a->at[0] + b->at[0], a->at[1] + b->at[1], a->at[2] + b->at[2]}});
    }
}

/* The real and the imaginary part of Y(m) for m from 0 to n, in turn. Up to its sign. */
static void find_harmonics(int n, const vertex *v, double *parts)
{
    double azimuth = acos(fmin(fmax(v->at[2], -1), 1)), polar = atan2(v->at[1], v->at[0]);
    double x = cos(polar), diagonal = 1, norm = (2 * n + 1) / (4 * M_PI);
    for (int m = 0; m <= n; m++) {
        double legendre = diagonal, before = 0;
        for (int l = m + 1; l <= n; l++) {
            double later = ((2 * l - 1) * x * legendre - (l + m - 1) * before) / (l - m);
            before = legendre;
            legendre = later;
        }
        *parts++ = sqrt(norm) * legendre * cos(m * azimuth);
        *parts++ = sqrt(norm) * legendre * sin(m * azimuth);
        diagonal *= (2 * m + 1) * fabs(sin(polar));
        norm /= m < n ? (n + m + 1) * (n - m) : 1;
    }
}

typedef struct sphere {
    const vertex *vertices;
    size_t count;
    double radius;
    const double *harmonics; /* `parts` for each vertex */
    size_t parts;
} sphere;

/* The terms for m and -m are each other's conjugates. */
static double magnitude_of(const sphere *on, const double *samples, double centre)
{
    /* The spline gives back a neighbour that equals the centre only to within rounding. */
    double c[2 * RAD_MAX_DEGREES] = {0}, least = centre - 1e-11 * (fabs(centre) + 1e-3),
                 squares = 0;
    for (size_t v = 0; v < on->count; v++) {
        double bit = isfinite(samples[v]) ? (double)(samples[v] >= least) : NAN;
        for (size_t k = 0; k < on->parts; k++)
            c[k] += bit * on->harmonics[v * on->parts + k];
    }
    for (size_t k = 2; k < on->parts; k++)
        c[k] *= k % 2 ? -2 : 2;
    for (size_t v = 0; v < on->count; v++) {
        double sum = 0;
        for (size_t k = 0; k < on->parts; k++)
            sum += c[k] * on->harmonics[v * on->parts + k];
        squares += sum * sum;
    }
    return sqrt(squares);
}

static double kurtosis_of(const double *samples, size_t count)
{
    rad_intensities all = rad_survey(samples, count);
    double mean;
    rad_moments moments = rad_central_moments(&all, all.least, all.most, &mean);
    bool is_flat = all.most - all.least <= 1e-11 * fabs(mean);
    return (is_flat ? 0 : moments.fourth / (moments.second * moments.second)) - 3;
}

FOS_VECTORISED static void add_weighted(const double *from, double weight, size_t count,
                                        double *restrict to)
{
    for (size_t i = 0; i < count; i++)
        to[i] += weight * from[i];
}

/* The spline at one vertex around each pixel of a span. `first` is the span's place in the volume.
 */
static void sample_row(const rad_volume *volume, const padded *spline, const rad_span *span,
                       const size_t first[3], const double offset[3], double *row)
{
    const double *corner = row_of(spline, span);
    double weights[3][4];
    bool is_within = true;
    for (int axis = 0; axis < 3; axis++) {
        double below = floor(offset[axis]), at = (double)first[axis] + offset[axis];
        corner += ((ptrdiff_t)below - 1) * (ptrdiff_t)spline->stride[axis];
        for (int k = 0; k < 4; k++)
            weights[axis][k] = rad_spline_weight(fabs(below - 1 + k - offset[axis]));
        is_within &= axis == 0 || (at >= 0 && at <= (double)volume->size[axis] - 1);
    }
    memset(row, 0, span->length * sizeof *row);
    for (size_t k = 0; is_within && k < (size_t)4 * 4 * 4; k++)
        add_weighted(corner + k % 4 + k / 4 % 4 * spline->stride[1] + k / 16 * spline->stride[2],
                     weights[0][k % 4] * weights[1][k / 4 % 4] * weights[2][k / 16], span->length,
                     row);
    for (size_t x = 0; x < span->length; x++) {
        double at = (double)(first[0] + x) + offset[0];
        row[x] = at >= 0 && at <= (double)volume->size[0] - 1 ? row[x] : 0;
    }
    rad_cast(row, span->length, volume, true);
}

static sphere make_sphere(const rad_image *image, rad_scratch *scratch)
{
    size_t count = 10 * ((size_t)1 << 2 * image->settings->lbp3d_subdivisions) + 2;
    size_t parts = 2 * (size_t)image->harmonics;
    vertex *vertices = RAD_TAKE(scratch, vertex, count);
    double *harmonics = RAD_TAKE(scratch, double, count *parts);
    if (!scratch->failed)
        place_vertices(image->settings->lbp3d_subdivisions, vertices);
    for (size_t v = 0; !scratch->failed && parts && v < count; v++)
        find_harmonics(image->harmonics - 1, &vertices[v], harmonics + v * parts);
    return (sphere){vertices, count, image->settings->lbp3d_radius, harmonics, parts};
}

int rad_derive_sphere_pattern(const rad_image *image, const rad_volume *volume,
                              const rad_outline *outline, rad_scratch *scratch, double *values)
{
    sphere on = make_sphere(image, scratch);
    size_t margin = (size_t)ceil(on.radius) + 2, width = outline->box[0];
    double *samples = RAD_TAKE(scratch, double, on.count *width);
    double *row = RAD_TAKE(scratch, double, width);
    rad_volume made;
    if (scratch->failed || rad_fit_spline(volume, outline, margin, scratch, &made))
        return -1;
    padded spline = pad(&made, (size_t[]){margin, margin, margin});

    const size_t *corner = outline->corner;
    RAD_EACH_SPAN (span, outline) {
        const size_t first[3] = {corner[0] + span->x, corner[1] + span->y, corner[2] + span->z};
        for (size_t v = 0; v < on.count; v++) {
            const double *at = on.vertices[v].at;
            const double offset[3] = {on.radius * at[2], on.radius * at[1], on.radius * at[0]};
            sample_row(volume, &spline, span, first, offset, row);
            for (size_t x = 0; x < span->length; x++)
                samples[x * on.count + v] = row[x];
        }
        rad_read_row(volume, first[0], first[1], first[2], span->length, row);
        for (size_t x = 0; x < span->length; x++) {
            const double *own = samples + x * on.count;
            *values++ = on.parts ? magnitude_of(&on, own, row[x]) : kurtosis_of(own, on.count);
        }
    }
    return 0;
}
