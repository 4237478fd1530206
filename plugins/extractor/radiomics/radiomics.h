/* What the feature families share. A case is prepared once, in stages that each add to the one
 * before, and only as far as the chosen families need. */
#ifndef RADIOMICS_H
#define RADIOMICS_H

#include "scratch.h"

#include <foschia/image.h>
#include <foschia/vector.h>

#include <math.h>

enum {
    RAD_MAX_LEVELS = 4096,
    RAD_DIRECTIONS = 4,
    RAD_NEIGHBOURS = 2 * RAD_DIRECTIONS,
    RAD_MAX_MEASURES = 24,
    RAD_TABULATED_LOGS = 4096,
};

typedef struct rad_settings {
    unsigned families;
    bool normalize;
    double normalize_scale, bin_width, shift;
} rad_settings;

typedef enum rad_stage { RAD_OUTLINE, RAD_LEVELS, RAD_LINKS } rad_stage;

/* Consecutive pixels of the region in one row of its box. */
typedef struct rad_span {
    uint32_t x, y, length;
} rad_span;

typedef struct rad_outline {
    const fos_region *region;
    const double *spacing;
    const rad_span *spans; /* in reading order, which is the order of the region's pixels */
    size_t span_count;
} rad_outline;

typedef struct rad_intensities {
    double centre, gain, scale; /* see rad_intensity */
    const float *stored;        /* of each pixel of the region; a float holds every pixel type */
    float least, most;
} rad_intensities;

/* The box as grey levels, with a border of one cell. A neighbour is a fixed step away, so texture
 * code knows neither coordinates nor edges. */
typedef struct rad_grid {
    const uint16_t *level; /* of each cell: from 1 in the region, and 0 outside it */
    size_t cells, row_length;
    size_t step[RAD_DIRECTIONS]; /* ascending */
    const uint32_t *cell;        /* of each pixel of the region, ascending */
    size_t levels;               /* the highest level, plus 1: the length of an array by level */
    const uint32_t *histogram;
} rad_grid;

/* The cells of the region whose next neighbour in one direction has the same level, ascending.
 * Runs, zones and dependences are all made of these links, and most pixels have none. */
typedef struct rad_links {
    const uint32_t *from;
    size_t count;
} rad_links;

typedef struct rad_case {
    const rad_settings *settings;
    const double *logs; /* see rad_log2 */
    size_t pixels;      /* in the region */
    rad_outline outline;
    rad_intensities intensities;     /* from RAD_LEVELS on */
    rad_grid grid;                   /* from RAD_LEVELS on */
    rad_links links[RAD_DIRECTIONS]; /* from RAD_LINKS on */
} rad_case;

/* The steps of preparation, in order. What they take from `scratch` belongs to the case. */
int rad_trace_outline(rad_case *roi, const fos_image *image, const fos_region *region,
                      rad_scratch *scratch, fos_error *error);
int rad_read_intensities(rad_case *roi, const fos_image *image, rad_scratch *scratch,
                         fos_error *error);
int rad_bin(rad_case *roi, rad_scratch *scratch, fos_error *error);
int rad_link(rad_case *roi, rad_scratch *scratch, fos_error *error);

typedef struct rad_feature {
    const char *name;
    int measure; /* its index in what the family measures */
} rad_feature;

typedef struct rad_family {
    const char *name; /* as in the features' names */
    const rad_feature *features;
    size_t feature_count;
    rad_stage needs;
    /* `measures` holds RAD_MAX_MEASURES zeros. Fails only for lack of memory. */
    int (*measure)(const rad_case *roi, rad_scratch *scratch, double *measures);
} rad_family;

#define RAD_FEATURES(rows) .features = (rows), .feature_count = FOS_COUNT(rows)

extern const rad_family rad_shape, rad_firstorder, rad_glcm, rad_gldm, rad_glrlm, rad_glszm,
    rad_ngtdm;

/* Never decreasing. The operations are PyRadiomics', in its order, so that a value on the edge of
 * a bin falls on the same side. */
FOS_INLINE double rad_intensity(const rad_intensities *map, float stored)
{
    return (stored - map->centre) * map->gain * map->scale;
}

/* With log 0 = 0, as entropies need. */
FOS_INLINE double rad_log2(const rad_case *roi, uint32_t count)
{
    return count < RAD_TABULATED_LOGS ? roi->logs[count] : log2(count);
}

/* -sum p log2 p, from the total of some counts c and the sum of c log2 c. */
FOS_INLINE double rad_entropy(const rad_case *roi, uint32_t total, double weighted_logs)
{
    return (total * rad_log2(roi, total) - weighted_logs) / total;
}

FOS_INLINE double rad_sum_lanes(const double lanes[FOS_LANES])
{
    double half[FOS_LANES / 2], quarter[FOS_LANES / 4];
    for (size_t i = 0; i < FOS_COUNT(half); i++)
        half[i] = lanes[i] + lanes[i + FOS_COUNT(half)];
    for (size_t i = 0; i < FOS_COUNT(quarter); i++)
        quarter[i] = half[i] + half[i + FOS_COUNT(quarter)];
    double sum = 0;
    for (size_t i = 0; i < FOS_COUNT(quarter); i++)
        sum += quarter[i];
    return sum;
}

/* Turns sums over directions into means; NaN where there was no direction. */
FOS_INLINE void rad_average(double *measures, size_t directions)
{
    for (size_t i = 0; i < RAD_MAX_MEASURES; i++)
        measures[i] = directions ? measures[i] / (double)directions : NAN;
}

#endif
