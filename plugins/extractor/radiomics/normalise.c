/* Normalised intensities are scale (x - mean) / sd, where the deviation divides by N - 1. The two
 * cover the whole image, the brain that cerebrum.c finds, or the pixels that are not 0. A whole
 * image of integers is summed exactly. */
#include "radiomics.h"

#include <float.h>
#include <string.h>

typedef struct spread {
    double count, mean, squares; /* the last is the sum of (x - mean)^2 */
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

/* Flipping the sign bit makes a signed value unsigned, by adding `offset`. */
FOS_VECTORISED static integer_sums sum_uint16(const uint16_t *pixels, size_t count, uint16_t offset)
{
    uint32_t values = 0;
    uint64_t squares = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t x = pixels[i] ^ offset, square = x * x;
        values += x;
        squares += square;
    }
    return (integer_sums){values, squares};
}

static spread spread_of_integers(const fos_image *image)
{
    size_t count = fos_image_pixels(image);
    uint16_t offset = image->type == FOS_INT16 ? 0x8000 : 0;
    integer_sums sums = {0};
    for (size_t i = 0; i < count; i += BATCH) {
        size_t length = count - i < BATCH ? count - i : BATCH;
        integer_sums batch = image->type == FOS_UINT8
                                 ? sum_uint8((const uint8_t *)image->pixels + i, length)
                                 : sum_uint16((const uint16_t *)image->pixels + i, length, offset);
        sums.values += batch.values;
        sums.squares += batch.squares;
    }
    /* Centre on the mean's whole part while still in integers, where nothing is lost. */
    double n = (double)count, mean = ((double)sums.values - n * offset) / n;
    uint64_t whole = (uint64_t)((double)sums.values / n), rest = sums.values - whole * count;
    uint64_t about_whole = sums.squares - whole * (sums.values + rest);
    return (spread){n, mean, (double)about_whole - (double)(rest * rest) / n};
}

/* The sum of x - centre, or of its square. */
FOS_INLINE double sum_deviations(const void *pixels, bool wide, size_t count, double centre,
                                 bool squared)
{
    const double *doubles = pixels;
    const float *floats = pixels;
    double sums[FOS_LANES] = {0};
    size_t whole = count - count % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane) {
            double d = (wide ? doubles[i + lane] : floats[i + lane]) - centre;
            sums[lane] += squared ? d * d : d;
        }
    double sum = rad_sum_lanes(sums);
    for (size_t i = whole; i < count; i++) {
        double d = (wide ? doubles[i] : floats[i]) - centre;
        sum += squared ? d * d : d;
    }
    return sum;
}

FOS_INLINE spread spread_of(const void *pixels, bool wide, size_t count)
{
    double mean = sum_deviations(pixels, wide, count, 0, false) / (double)count;
    return (spread){(double)count, mean, sum_deviations(pixels, wide, count, mean, true)};
}

FOS_VECTORISED static spread spread_of_reals(const void *pixels, fos_pixel type, size_t count)
{
    return type == FOS_FLOAT64 ? spread_of(pixels, true, count) : spread_of(pixels, false, count);
}

FOS_VECTORISED static void add_plain_sums(const double *x, size_t count, double *values,
                                          double *squares)
{
    *values += sum_deviations(x, true, count, 0, false);
    *squares += sum_deviations(x, true, count, 0, true);
}

enum { ROOM = 1024 };

/* Bins by count put their edges on whole stored values, so the last bit of the deviation decides
 * where many pixels fall. This is the sum of squares as SimpleITK rounds it, if that is sound. */
static double squares_as_itk(const fos_image *image, double exact)
{
    double read[ROOM], values = 0, squares = 0;
    size_t pixels = fos_image_pixels(image);
    for (size_t first = 0; first < pixels; first += ROOM) {
        size_t length = rad_least(pixels - first, ROOM);
        fos_image_doubles(image, first, length, read);
        add_plain_sums(read, length, &values, &squares);
    }
    double rounded = squares - values * values / (double)pixels;
    return fabs(rounded - exact) <= 1e-12 * exact ? rounded : exact;
}

/* Of two sets together (Chan, Golub and LeVeque 1983). */
static spread pool(spread a, spread b)
{
    double count = a.count + b.count, gap = b.mean - a.mean, share = b.count / count;
    return (spread){count, a.mean + gap * share,
                    a.squares + b.squares + gap * gap * a.count * share};
}

/* Of the finite pixels that `among` marks or, without it, that are not 0. The batches are of kept
 * pixels, so that the background has no bearing even on the rounding. */
static spread spread_of_some(const fos_image *image, const uint8_t *among)
{
    double read[ROOM], kept[2 * ROOM];
    spread all = {0};
    size_t count = 0, pixels = fos_image_pixels(image);
    for (size_t first = 0; first < pixels; first += ROOM) {
        size_t length = rad_least(pixels - first, ROOM);
        fos_image_doubles(image, first, length, read);
        for (size_t i = 0; i < length; i++) {
            kept[count] = read[i];
            count += (among ? among[first + i] != 0 : read[i] != 0) & (fabs(read[i]) <= DBL_MAX);
        }
        if (count >= ROOM) {
            all = pool(all, spread_of_reals(kept, FOS_FLOAT64, ROOM));
            count -= ROOM;
            memcpy(kept, kept + ROOM, count * sizeof *kept);
        }
    }
    return count ? pool(all, spread_of_reals(kept, FOS_FLOAT64, count)) : all;
}

static int spread_of_brain(const fos_image *image, rad_scratch *scratch, spread *found,
                           fos_error *error)
{
    uint8_t *brain = RAD_TAKE(scratch, uint8_t, fos_image_pixels(image));
    if (!brain)
        return fos_fail_memory(error);
    bool is_stripped;
    if (rad_find_cerebrum(image, scratch, brain, &is_stripped, error))
        return -1;
    *found = spread_of_some(image, is_stripped ? NULL : brain);
    rad_scratch_retire(scratch, brain);
    return found->count > 0 ? 0
                            : fos_fail(error, "the image shows no brain to normalise over; set "
                                              "normalize_over to \"nonzero\" or \"image\"");
}

int rad_normalise(rad_volume *volume, const fos_image *image, const rad_settings *settings,
                  rad_scratch *scratch, fos_error *error)
{
    spread whole;
    if (settings->normalize_over == RAD_OVER_BRAIN) {
        if (spread_of_brain(image, scratch, &whole, error))
            return -1;
    } else if (settings->normalize_over == RAD_OVER_NONZERO) {
        whole = spread_of_some(image, NULL);
    } else {
        whole = fos_pixel_is_float(image->type)
                    ? spread_of_reals(image->pixels, image->type, fos_image_pixels(image))
                    : spread_of_integers(image);
        if (settings->bin_count || json_object_size(settings->per_image))
            whole.squares = squares_as_itk(image, whole.squares);
    }
    if (!isfinite(whole.mean) || !isfinite(whole.squares))
        return fos_fail(error, "a pixel outside the region is not a finite number, so the image "
                               "cannot be normalised; replace it, leave it out with normalize_over "
                               "= \"nonzero\", or set normalize = false");
    if (whole.squares <= 0)
        return fos_fail(error, "the image is blank (every pixel is %g), so it cannot be normalised",
                        whole.mean);
    volume->scaled = true;
    volume->precision = FOS_FLOAT64;
    volume->integers = false;
    volume->scaling =
        (rad_scaling){.centre = whole.mean,
                      .gain = 1 / sqrt(whole.squares / (whole.count - 1)),
                      .limit = settings->normalize_clip > 0 ? settings->normalize_clip : INFINITY,
                      .scale = settings->normalize_scale};
    return 0;
}
