/* The images that PyRadiomics derives from the original, each with its own columns. */
#ifndef RADIOMICS_IMAGES_H
#define RADIOMICS_IMAGES_H

#include "volume.h"

typedef struct rad_image rad_image;

/* Writes the derived intensity of each pixel of the region. Returns 0; -1 for lack of memory; or
 * RAD_TOO_SMALL where the image, or the filter, is too small for the other. */
typedef int rad_derive(const rad_image *image, const rad_volume *volume, const rad_outline *outline,
                       rad_scratch *scratch, double *values);

enum { RAD_TOO_SMALL = 1 };

struct rad_image {
    char name[64]; /* as in the columns */
    size_t kind;   /* among the names that `images` may list */
    rad_derive *derive;
    rad_binning binning;
    const rad_settings *settings;
    int dimensions;
    double sigma;       /* of a Laplacian */
    int splits;         /* of a wavelet band: how often the image is split on the way to it */
    unsigned high_axes; /* and a bit for each axis that the last split takes the detail of */
    int harmonics;      /* of a pattern on a sphere: their degree plus 1, or 0 for the kurtosis */
};

enum { RAD_MAX_IMAGES = 7 + RAD_MAX_SIGMAS + 7 * RAD_MAX_SPLITS + 1 + RAD_MAX_DEGREES + 1 };

int rad_check_image_name(const char *name, fos_error *error);

/* In PyRadiomics' order. Returns how many. */
size_t rad_list_images(const rad_settings *settings, int dimensions,
                       rad_image images[RAD_MAX_IMAGES]);

/* How the image was derived, as a clause to follow a label; empty for the original. */
void rad_describe_image(const rad_image *image, char *text, size_t size);

rad_derive rad_derive_original, rad_derive_laplacian, rad_derive_band, rad_derive_plane_pattern,
    rad_derive_sphere_pattern;

extern const char *const rad_wavelet_names[], *const rad_pattern_methods[];

#endif
