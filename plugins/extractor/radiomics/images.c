/* The list of derived images, and the simple ones. With A the greatest |x| in the whole image:
 *
 *     square         x^2 / A
 *     squareroot     sqrt(A |x|), with the sign of x
 *     logarithm      A log(|x| + 1) / log(A + 1), with the sign of x
 *     exponential    exp(x log(A) / A)
 *     gradient       the length of the vector of central differences */
#include "images.h"
#include "separable.h"

#include <foschia/suggestion.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rad_derive_original(const rad_image *image, const rad_volume *volume,
                        const rad_outline *outline, rad_scratch *scratch, double *values)
{
    (void)image;
    (void)scratch;
    rad_gather(volume, outline->corner, outline, values);
    return 0;
}

FOS_VECTORISED static void raise_peaks(const double *row, size_t count, double *restrict peaks)
{
    for (size_t i = 0; i < count; i++)
        peaks[i] = fabs(row[i]) > peaks[i] ? fabs(row[i]) : peaks[i];
}

static int map_pixels(const rad_volume *volume, const rad_outline *outline, rad_scratch *scratch,
                      double *values, double (*map)(double x, double peak))
{
    size_t width = volume->size[0];
    double *row = RAD_TAKE(scratch, double, width), *peaks = RAD_ZEROS(scratch, double, width);
    if (scratch->failed)
        return -1;
    for (size_t z = 0; z < volume->size[2]; z++)
        for (size_t y = 0; y < volume->size[1]; y++) {
            rad_read_row(volume, 0, y, z, width, row);
            raise_peaks(row, width, peaks);
        }
    double peak = 0;
    for (size_t x = 0; x < width; x++)
        peak = fmax(peak, peaks[x]);
    rad_gather(volume, outline->corner, outline, values);
    for (size_t i = 0; peak > 0 && i < outline->pixels; i++)
        values[i] = map(values[i], peak);
    return 0;
}

static double square(double x, double peak)
{
    double scaled = 1 / sqrt(peak) * x;
    return scaled * scaled;
}

static double square_root(double x, double peak)
{
    return copysign(sqrt(fabs(x) * peak), x);
}

static double logarithm(double x, double peak)
{
    return copysign(log(fabs(x) + 1), x) * (peak / log(peak + 1));
}

static double exponential(double x, double peak)
{
    return exp(log(peak) / peak * x);
}

static rad_derive derive_mapped, derive_gradient;

static const char *const names[] = {"original",  "log",         "wavelet",  "square", "squareroot",
                                    "logarithm", "exponential", "gradient", "lbp2d",  "lbp3d"};
static const struct {
    rad_derive *derive;
    double (*map)(double x, double peak);
    const char *clause; /* NULL if it depends on the settings */
} kinds[] = {
    {rad_derive_original, NULL, ""},
    {rad_derive_laplacian, NULL, NULL},
    {rad_derive_band, NULL, NULL},
    {derive_mapped, square, ", on the squared image"},
    {derive_mapped, square_root, ", on the image's square root"},
    {derive_mapped, logarithm, ", on the image's logarithm"},
    {derive_mapped, exponential, ", on the image's exponential"},
    {derive_gradient, NULL, ", on the map of edges"},
    {rad_derive_plane_pattern, NULL, ", on the local binary patterns within slices"},
    {rad_derive_sphere_pattern, NULL, NULL},
};
_Static_assert(FOS_COUNT(names) == FOS_COUNT(kinds), "one name for each kind");

static size_t kind_of(const char *name)
{
    return fos_nearest_name(name, names, FOS_COUNT(names));
}

static int derive_mapped(const rad_image *image, const rad_volume *volume,
                         const rad_outline *outline, rad_scratch *scratch, double *values)
{
    return map_pixels(volume, outline, scratch, values, kinds[image->kind].map);
}

FOS_VECTORISED static void differentiate(const rad_pass *pass, rad_lanes *restrict in,
                                         rad_lanes *restrict out)
{
    double half = *(const double *)pass->how;
    for (size_t i = 0; i < pass->outputs; i++)
        FOS_EACH_LANE (lane)
            out[i].of[lane] = half * in[i + 2].of[lane] - half * in[i].of[lane];
}

static int derive_gradient(const rad_image *image, const rad_volume *volume,
                           const rad_outline *outline, rad_scratch *scratch, double *values)
{
    double *slopes = RAD_TAKE(scratch, double, outline->pixels);
    if (!slopes)
        return -1;
    memset(values, 0, outline->pixels * sizeof *values);
    for (int axis = 0; axis < image->dimensions; axis++) {
        double half = image->settings->gradient_spacing ? 0.5 / volume->spacing[axis] : 0.5;
        rad_pass passes[3] = {rad_plain_pass(outline, 0), rad_plain_pass(outline, 1),
                              rad_plain_pass(outline, 2)};
        passes[axis].first--;
        passes[axis].inputs += 2;
        passes[axis].edge = RAD_NEAREST;
        passes[axis].run = differentiate;
        passes[axis].how = &half;
        if (rad_filter_region(volume, outline, passes, scratch, slopes))
            return -1;
        for (size_t i = 0; i < outline->pixels; i++)
            values[i] += slopes[i] * slopes[i];
    }
    for (size_t i = 0; i < outline->pixels; i++)
        values[i] = (float)sqrt(values[i]); /* as SimpleITK stores it */
    return 0;
}

/* The list */

int rad_check_image_name(const char *name, fos_error *error)
{
    if (strcmp(name, names[kind_of(name)]) == 0)
        return 0;
    return fos_fail(error,
                    "images may list original, log, wavelet, square, squareroot, logarithm, "
                    "exponential, gradient, lbp2d and lbp3d, not \"%.100s\"%s",
                    name, fos_suggest(name, names, FOS_COUNT(names)).text);
}

/* As Python prints the number, with a dash for the point: 3 and 3.0 give "3" and "3-0". */
static void name_laplacian(rad_image *image, const json_t *sigma)
{
    char digits[40];
    for (int places = !json_is_integer(sigma); places <= 20; places++) {
        snprintf(digits, sizeof digits, "%.*f", places, image->sigma);
        if (strtod(digits, NULL) == image->sigma)
            break;
    }
    for (char *c = digits; *c; c++)
        if (*c < '0' || *c > '9')
            *c = '-';
    snprintf(image->name, sizeof image->name, "log-sigma-%s-mm-3D", digits);
}

static size_t list_laplacians(rad_image like, rad_image *images)
{
    size_t count = json_array_size(like.settings->sigma);
    for (size_t i = 0; i < count; i++) {
        images[i] = like;
        images[i].sigma = rad_number(like.settings->sigma, i);
        name_laplacian(&images[i], json_array_get(like.settings->sigma, i));
    }
    return count;
}

/* `band` has a bit for each axis that is split, with x highest. */
static rad_image band_of(rad_image like, int level, unsigned band, unsigned bands)
{
    char letters[4] = "", number[12] = "";
    unsigned barred = rad_barred_axes(like.settings, like.dimensions);
    for (int axis = 0, letter = 0; axis < 3; axis++) {
        if (rad_is_barred(barred, axis))
            continue;
        bands /= 2;
        letters[letter++] = band & bands ? 'H' : 'L';
        like.high_axes |= band & bands ? 1U << axis : 0;
    }
    if (level > 1)
        snprintf(number, sizeof number, "%d", level);
    snprintf(like.name, sizeof like.name, "wavelet%s-%s", number, letters);
    like.splits = like.settings->wavelet_start + level;
    return like;
}

static size_t list_bands(rad_image like, rad_image *images)
{
    unsigned bands = 8U >> __builtin_popcount(rad_barred_axes(like.settings, like.dimensions));
    size_t count = 0;
    for (int level = 1; level <= like.settings->wavelet_levels; level++)
        for (unsigned band = 1; band < bands; band++)
            images[count++] = band_of(like, level, band, bands);
    images[count++] = band_of(like, like.settings->wavelet_levels, 0, bands);
    return count;
}

/* As in PyRadiomics, a 2D image has none. */
static size_t list_sphere_patterns(rad_image like, rad_image *images)
{
    size_t count = 0;
    if (like.dimensions == 2)
        return 0;
    for (int level = 1; level <= like.settings->lbp3d_levels; level++, count++) {
        images[count] = like;
        images[count].harmonics = level;
        snprintf(images[count].name, sizeof like.name, "lbp-3D-m%d", level);
    }
    images[count] = like;
    snprintf(images[count].name, sizeof like.name, "lbp-3D-k");
    return count + 1;
}

size_t rad_list_images(const rad_settings *settings, int dimensions,
                       rad_image images[RAD_MAX_IMAGES])
{
    size_t count = 0;
    for (size_t i = 0; i < settings->images.count; i++) {
        const char *name = settings->images.items[i];
        rad_image image = {.kind = kind_of(name),
                           .derive = kinds[kind_of(name)].derive,
                           .binning = rad_binning_of(settings, name),
                           .settings = settings,
                           .dimensions = dimensions};
        snprintf(image.name, sizeof image.name, "%s",
                 image.derive == rad_derive_plane_pattern ? "lbp-2D" : name);
        if (image.derive == rad_derive_sphere_pattern)
            count += list_sphere_patterns(image, images + count);
        else if (image.derive == rad_derive_laplacian)
            count += list_laplacians(image, images + count);
        else if (image.derive == rad_derive_band)
            count += list_bands(image, images + count);
        else
            images[count++] = image;
    }
    return count;
}

void rad_describe_image(const rad_image *image, char *text, size_t size)
{
    /* By a band's `high_axes`. */
    static const char *const along[] = {"",  "x",       "y",       "x and y",
                                        "z", "x and z", "y and z", "x, y and z"};
    if (image->derive == rad_derive_laplacian)
        snprintf(text, size, ", after a filter for blobs and edges at a scale of %g {mm}",
                 image->sigma);
    else if (image->derive == rad_derive_sphere_pattern && image->harmonics)
        snprintf(text, size, ", on the local binary patterns in 3D (level %d)", image->harmonics);
    else if (image->derive == rad_derive_sphere_pattern)
        snprintf(text, size, ", on the kurtosis of each voxel's surroundings");
    else if (image->derive != rad_derive_band)
        snprintf(text, size, "%s", kinds[image->kind].clause);
    else if (image->high_axes)
        snprintf(text, size, ", on the %s detail along %s (wavelet level %d)",
                 image->splits > 1 ? "coarser" : "finest", along[image->high_axes], image->splits);
    else
        snprintf(text, size, ", on the smoothed image (wavelet level %d)", image->splits);
}
