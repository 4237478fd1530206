/* The plain twin of the radiomics plugin: each feature straight from its definition, with dense
 * matrices, sorting and flood fills. It shares no code with the plugin. */
#ifndef TESTS_EXTRACTOR_PLAIN_H
#define TESTS_EXTRACTOR_PLAIN_H

#include "cases.h"

typedef struct plain_settings {
    bool normalize;
    double scale, bin_width, shift;
    int alpha;
    int distance;     /* 0 stands for 1 */
    bool force_2d[3]; /* for the axis that is not crossed */
    bool merged;      /* with Euclidean weights */
} plain_settings;

typedef struct plain_features {
    struct {
        char name[64]; /* as for feature() */
        double value;
    } items[VOLUME_FEATURES];
    size_t count;
} plain_features;

void plain_extract(const test_case *sample, plain_settings settings, plain_features *features);

/* Without the shape: of the region's part within `radius` of a pixel, with the whole's levels. */
void plain_window(const test_case *sample, plain_settings settings, const int centre[3], int radius,
                  plain_features *features);

/* The rest is for the twin's own files. */

typedef struct plain_levels {
    int width, height, depth, highest, pixels;
    bool is_flat;
    int *level; /* 0 outside the region */
    plain_settings settings;
    const double *spacing;
} plain_levels;

/* Adds to the named feature, which starts at 0. */
void plain_add(plain_features *features, const char *family, const char *name, double value);

/* Zeros that last until plain_extract returns. */
double *plain_zeros(int count);

/* -p log2 p */
double plain_bits(double p);

/* Jacobi's method leaves the eigenvalues of a symmetric matrix on its diagonal. */
void plain_diagonalise(double *s, int n);

/* All but the mesh's area and volume, and their ratios. */
void plain_solid(const plain_levels *grid, plain_features *features);

void plain_texture(const plain_levels *grid, plain_features *features);

#endif
