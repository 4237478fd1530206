/* The region's intensities: its stored values x or, with normalisation,
 *
 *     scale (x - mean) / sd,
 *
 * where the mean and the deviation (dividing by N - 1) cover the whole image. Integer images are
 * summed exactly. */
#include "statistics.h"

typedef struct spread {
    double mean, squares; /* the sum of (x - mean)^2 */
} spread;

typedef struct integer_sums {
    uint64_t values, squares;
} integer_sums;

/* Narrow sums fill more lanes; this many 8-bit squares, or 16-bit values, fit in 32 bits. */
enum { BATCH = 1 << 15 };

FOS_VECTORISED static integer_sums sum_uint8(const uint8_t *pixels, size_t count)
{
    int32_t values = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        int16_t x = pixels[i];
        values += x;
        squares += x * x;
    }
    return (integer_sums){(uint64_t)values, (uint64_t)squares};
}

FOS_VECTORISED static integer_sums sum_uint16(const uint16_t *pixels, size_t count)
{
    uint32_t values = 0;
    uint64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t x = pixels[i], square = x * x;
        values += x;
        squares += square;
    }
    return (integer_sums){values, squares};
}

static spread spread_of_integers(const fos_image *image)
{
    size_t count = fos_image_pixels(image);
    integer_sums sums = {0};
    for (size_t i = 0; i < count; i += BATCH) {
        size_t length = count - i < BATCH ? count - i : BATCH;
        integer_sums batch = image->type == FOS_UINT8
                                 ? sum_uint8((const uint8_t *)image->pixels + i, length)
                                 : sum_uint16((const uint16_t *)image->pixels + i, length);
        sums.values += batch.values;
        sums.squares += batch.squares;
    }
    /* Centre on the mean's whole part while still in integers, where nothing is lost. */
    double n = (double)count, mean = (double)sums.values / n;
    uint64_t whole = (uint64_t)mean, rest = sums.values - whole * count;
    uint64_t about_whole = sums.squares - whole * (sums.values + rest);
    return (spread){mean, (double)about_whole - (double)(rest * rest) / n};
}

/* The sum of x - centre, or of its square. */
FOS_INLINE double sum_deviations(const float *pixels, size_t count, double centre, bool squared)
{
    double sums[FOS_LANES] = {0};
    size_t whole = count - count % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane) {
            double d = pixels[i + lane] - centre;
            sums[lane] += squared ? d * d : d;
        }
    double sum = rad_sum_lanes(sums);
    for (size_t i = whole; i < count; i++) {
        double d = pixels[i] - centre;
        sum += squared ? d * d : d;
    }
    return sum;
}

FOS_VECTORISED static spread spread_of_floats(const float *pixels, size_t count)
{
    double mean = sum_deviations(pixels, count, 0, false) / (double)count;
    return (spread){mean, sum_deviations(pixels, count, mean, true)};
}

static int fit_normalisation(rad_intensities *map, const fos_image *image, double scale,
                             fos_error *error)
{
    size_t count = fos_image_pixels(image);
    spread whole = image->type == FOS_FLOAT32 ? spread_of_floats(image->pixels, count)
                                              : spread_of_integers(image);
    if (!isfinite(whole.mean))
        return fos_fail(error, "a pixel outside the region is not a finite number, so the image "
                               "cannot be normalised; replace it, or set normalize = false");
    if (whole.squares <= 0)
        return fos_fail(error, "the image is blank (every pixel is %g), so it cannot be normalised",
                        whole.mean);
    map->centre = whole.mean;
    map->gain = 1 / sqrt(whole.squares / (double)(count - 1));
    map->scale = scale;
    return 0;
}

static size_t first_pixel(const rad_outline *outline, const rad_span *span, const fos_image *image)
{
    const size_t *corner = outline->region->corner;
    return (corner[1] + span->y) * image->size[0] + corner[0] + span->x;
}

FOS_VECTORISED static void gather(const rad_outline *outline, const fos_image *image,
                                  float *restrict stored)
{
    for (size_t s = 0; s < outline->span_count; s++) {
        size_t first = first_pixel(outline, &outline->spans[s], image);
        size_t length = outline->spans[s].length;
        if (image->type == FOS_UINT8)
            for (size_t i = 0; i < length; i++)
                stored[i] = ((const uint8_t *)image->pixels)[first + i];
        else if (image->type == FOS_UINT16)
            for (size_t i = 0; i < length; i++)
                stored[i] = ((const uint16_t *)image->pixels)[first + i];
        else
            for (size_t i = 0; i < length; i++)
                stored[i] = ((const float *)image->pixels)[first + i];
        stored += length;
    }
}

static int check_finite(const rad_outline *outline, const fos_image *image, fos_error *error)
{
    for (size_t s = 0; s < outline->span_count; s++) {
        size_t first = first_pixel(outline, &outline->spans[s], image);
        for (size_t i = first; i < first + outline->spans[s].length; i++)
            if (!isfinite(((const float *)image->pixels)[i]))
                return fos_fail(error,
                                "the pixel at x = %zu, y = %zu is in the region and is not a "
                                "finite number; replace it, or take it out of the mask",
                                i % image->size[0], i / image->size[0]);
    }
    return 0;
}

int rad_read_intensities(rad_case *roi, const fos_image *image, rad_scratch *scratch,
                         fos_error *error)
{
    rad_intensities *map = &roi->intensities;
    *map = (rad_intensities){.gain = 1, .scale = 1};
    if (image->type == FOS_FLOAT32 && check_finite(&roi->outline, image, error))
        return -1;
    if (roi->settings->normalize &&
        fit_normalisation(map, image, roi->settings->normalize_scale, error))
        return -1;

    float *stored = RAD_TAKE(scratch, float, roi->pixels);
    if (!stored)
        return fos_fail_memory(error);
    gather(&roi->outline, image, stored);
    map->stored = stored;
    rad_split ends = rad_split_at(stored, roi->pixels, INFINITY);
    map->least = ends.above;
    map->most = ends.below;
    return 0;
}
