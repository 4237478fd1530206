/* The extractor's parameters. plugin.c declares them, and says what each one means. */
#ifndef RADIOMICS_SETTINGS_H
#define RADIOMICS_SETTINGS_H

#include <foschia/base.h>

#include <jansson.h>

enum { RAD_MAX_LEVELS = 4096, RAD_MAX_DISTANCE = 5, RAD_MAX_SIGMAS = 16, RAD_MAX_SPLITS = 4 };

enum { RAD_MAX_PLANE_SAMPLES = 32, RAD_MAX_DEGREES = 8 }; /* of local binary patterns */

/* The most pixels in a map's window: a radius of 15 in a volume, and of 90 within slices. */
enum { RAD_MAX_WINDOW = 32768, RAD_MAX_RADIUS = 90 };

enum { RAD_PYRADIOMICS, RAD_IBSI, RAD_CONVENTIONS };
enum { RAD_OVER_IMAGE, RAD_OVER_BRAIN, RAD_OVER_NONZERO };
enum { RAD_ABSOLUTE, RAD_RELATIVE, RAD_SIGMA };
enum { RAD_UNMERGED, RAD_EQUAL, RAD_MANHATTAN, RAD_EUCLIDEAN, RAD_INFINITY };

/* Each list of numbers is JSON that rad_check_settings has passed. */
typedef struct rad_settings {
    fos_names features, images;
    const json_t *resample, *resegment, *sigma, *per_image, *distances;
    double normalize_scale, normalize_clip, resegment_outliers, bin_width, shift, ivh_bin_width;
    unsigned families, aggregations;
    int convention, label, min_dimensions, min_size;
    int normalize_over, interpolator, padding, resegment_mode;
    int wavelet, wavelet_levels, wavelet_start;
    int bin_count, ivh_bin_count, force_2d_axis, weighting, gldm_alpha;
    double lbp2d_radius, lbp3d_radius;
    int lbp2d_samples, lbp2d_method, lbp3d_levels, lbp3d_subdivisions;
    int radius;
    const char *outside;
    bool masked;
    bool normalize, crop, resegment_shape, gradient_spacing, force_2d, force_1d, one_slice_3d,
        correct_mask;
} rad_settings;

/* What may differ from one derived image to the next. */
typedef struct rad_binning {
    double bin_width, bin_count, shift;
} rad_binning;

int rad_check_settings(const void *params, fos_error *error);

/* For one of the names in `images`. */
rad_binning rad_binning_of(const rad_settings *settings, const char *image);

static inline double rad_number(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

/* The greatest of `distances`. */
size_t rad_reach(const rad_settings *settings);

/* The axis that crosses the slices that are measured apart, or -1. */
static inline int rad_flat_axis(const rad_settings *settings, int dimensions)
{
    return dimensions == 2 ? 2 : settings->force_2d ? settings->force_2d_axis : -1;
}

/* A bit for each axis that texture and wavelets do not cross. PyRadiomics counts axes from the
 * last, so in a 2D image its z is y, and its y is x. */
static inline unsigned rad_barred_axes(const rad_settings *settings, int dimensions)
{
    unsigned forced = settings->force_2d ? 1U << settings->force_2d_axis : 0;
    return dimensions == 3 ? forced : 1U << 2 | (settings->force_1d ? forced >> 1 : 0);
}

static inline bool rad_is_barred(unsigned axes, int axis)
{
    return axes >> axis & 1;
}

static inline bool rad_resegments(const rad_settings *settings)
{
    return json_array_size(settings->resegment) || settings->resegment_outliers > 0;
}

static inline bool rad_has_absolute_range(const rad_settings *settings)
{
    return json_array_size(settings->resegment) && settings->resegment_mode == RAD_ABSOLUTE;
}

#endif
