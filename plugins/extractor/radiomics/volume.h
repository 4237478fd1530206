/* An image and its region as the features see them, and the steps that prepare the two. A 2D image
 * is a volume of one slice. What a step takes from `scratch` belongs to the case. */
#ifndef RADIOMICS_VOLUME_H
#define RADIOMICS_VOLUME_H

#include "scratch.h"
#include "settings.h"

#include <foschia/image.h>
#include <foschia/vector.h>

#include <math.h>

/* A stored x is the intensity scale * clamp((x - centre) * gain, -limit, limit). The operations
 * are PyRadiomics', in its order, so that a value on the edge of a bin falls on the same side. */
typedef struct rad_scaling {
    double centre, gain, limit, scale;
} rad_scaling;

/* A window on stored pixels, which are normalised as they are read and never copied whole. */
typedef struct rad_volume {
    fos_image stored; /* borrowed; only its type and pixels count */
    size_t first, stride[3];
    size_t size[3];
    double spacing[3];
    double start[3],
        step[3]; /* its first pixel's place and a pixel's size, in the image's pixels */
    bool scaled;
    rad_scaling scaling;
    fos_pixel precision; /* the type in which PyRadiomics would hold the intensities */
    bool integers;       /* they are integers there, too wide for any type but FOS_FLOAT64 */
} rad_volume;

/* Consecutive pixels of the region in one row of its box. */
typedef struct rad_span {
    uint16_t x, y, z, length;
} rad_span;

/* The region as spans, so that later steps pay for the region and not for its box. */
typedef struct rad_outline {
    size_t corner[3], box[3]; /* the smallest box, in the volume */
    const uint8_t *inside;    /* of each pixel of the box: 0 or 1 */
    const rad_span *spans;    /* in reading order, which is the order of the region's pixels */
    size_t span_count, pixels;
} rad_outline;

/* NOLINTBEGIN(bugprone-macro-parentheses): `span` is declared */
#define RAD_EACH_SPAN(span, outline)                                                               \
    for (const rad_span *span = (outline)->spans, *span##_end = span + (outline)->span_count;      \
         span < span##_end; span++)
/* NOLINTEND(bugprone-macro-parentheses) */

FOS_INLINE size_t rad_product(const size_t size[3])
{
    return size[0] * size[1] * size[2];
}

FOS_INLINE size_t rad_least(size_t a, size_t b)
{
    return a < b ? a : b;
}

FOS_INLINE size_t rad_most(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Of pixels with no gaps between them. */
rad_volume rad_volume_of(fos_pixel type, const void *pixels, const size_t size[3],
                         const double spacing[3]);

void rad_read_row(const rad_volume *volume, size_t x, size_t y, size_t z, size_t count,
                  double *intensities);

/* The intensities of the region's pixels, where its box starts at `corner`. */
void rad_gather(const rad_volume *volume, const size_t corner[3], const rad_outline *outline,
                double *intensities);

/* Narrows the volume to the region's box and a margin. */
void rad_crop(rad_volume *volume, rad_outline *outline, size_t margin);

/* Refuses a stored value in the region that is not a finite number. */
int rad_check_finite(const rad_volume *volume, const rad_outline *outline, int dimensions,
                     rad_scratch *scratch, fos_error *error);

/* Finds the spans, given the corner, the box and what is inside. Fails only for lack of memory. */
int rad_trace(rad_outline *outline, rad_scratch *scratch);

/* The same where the box may be too large, and shrinks it in place. It may mark nothing. */
int rad_trace_loose(rad_outline *outline, uint8_t *inside, rad_scratch *scratch);

/* Refuses a region too small for the settings. `stage` leads into the message. */
int rad_check_extent(const rad_outline *outline, const rad_settings *settings, const char *stage,
                     fos_error *error);

/* Writes 0 or 1 for every pixel. A scan that `is_stripped` shows nothing but brain. */
int rad_find_cerebrum(const fos_image *image, rad_scratch *scratch, uint8_t *mask,
                      bool *is_stripped, fos_error *error);

int rad_normalise(rad_volume *volume, const fos_image *image, const rad_settings *settings,
                  rad_scratch *scratch, fos_error *error);

extern const char *const rad_interpolators[];

/* Replaces the region and, if `with_intensities`, the volume's pixels. */
int rad_resample(rad_volume *volume, rad_outline *outline, const fos_image *image,
                 const rad_settings *settings, bool with_intensities, rad_scratch *scratch,
                 fos_error *error);

/* The coefficients of the cubic spline through the pixels, over the region's box and a margin.
 * Fails only for lack of memory. */
int rad_fit_spline(const rad_volume *volume, const rad_outline *outline, size_t margin,
                   rad_scratch *scratch, rad_volume *coefficients);

/* Of a coefficient at a distance d of up to 2. */
double rad_spline_weight(double d);

/* To the precision of the volume. Integers are rounded, or else lose their fractions. */
void rad_cast(double *values, size_t count, const rad_volume *like, bool to_nearest);

/* Replaces the region with those of its pixels whose intensities the settings keep. */
int rad_resegment(const rad_volume *volume, rad_outline *outline, const rad_settings *settings,
                  rad_scratch *scratch, fos_error *error);

#endif
