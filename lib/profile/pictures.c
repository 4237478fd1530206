/* A picture as numbers, for a model that has no other features: percentiles of its grey values, and
 * in each of some rings around its centre the brightness, the contrast, and the Laplacian's
 * strength, sign and evenness at several scales. Mirroring the picture changes none of them. */
#include "profile.h"

#include <math.h>
#include <stdio.h>

enum { RINGS = 5, SCALES = 4, OF_SCALE = 3, OF_RING = 2 + SCALES * OF_SCALE, NAME_SIZE = 48 };

static const int PERCENTILES[] = {2, 10, 25, 50, 75, 90, 98};
enum { FEATURES = FOS_COUNT(PERCENTILES) + (size_t)RINGS * OF_RING };

static const char *const RING_NAMES[RINGS] = {"centre", "inner", "middle", "outer", "corner"};
static const char *const SCALE_NAMES[SCALES] = {"fine", "small", "medium", "coarse"};
static const char *const TEXTURE_NAMES[OF_SCALE] = {"detail", "polarity", "evenness"};

/* Keeps the ratios of a flat ring defined. In squared grey values. */
static const double FAINTEST = 0.01;

static size_t place_in_ring(size_t ring, size_t feature)
{
    return FOS_COUNT(PERCENTILES) + ring * OF_RING + feature;
}

static void name_features(char names[FEATURES][NAME_SIZE])
{
    for (size_t p = 0; p < FOS_COUNT(PERCENTILES); p++)
        snprintf(names[p], NAME_SIZE, "picture_percentile_%d", PERCENTILES[p]);
    for (size_t ring = 0; ring < RINGS; ring++) {
        snprintf(names[place_in_ring(ring, 0)], NAME_SIZE, "picture_%s_brightness",
                 RING_NAMES[ring]);
        snprintf(names[place_in_ring(ring, 1)], NAME_SIZE, "picture_%s_contrast", RING_NAMES[ring]);
        for (size_t i = 0; i < OF_RING - 2; i++)
            snprintf(names[place_in_ring(ring, 2 + i)], NAME_SIZE, "picture_%s_%s_%s",
                     RING_NAMES[ring], SCALE_NAMES[i / OF_SCALE], TEXTURE_NAMES[i % OF_SCALE]);
    }
}

static void find_percentiles(const uint8_t *picture, size_t area, double *features)
{
    size_t counts[UINT8_MAX + 1] = {0}, below = 0, grey = 0;
    for (size_t i = 0; i < area; i++)
        counts[picture[i]]++;
    for (size_t p = 0; p < FOS_COUNT(PERCENTILES); p++) {
        while (100 * (below + counts[grey]) <= (size_t)PERCENTILES[p] * area)
            below += counts[grey++];
        features[p] = (double)grey;
    }
}

typedef struct sums {
    double pixels, grey, grey_squared, size, squared, signed_square;
} sums;

static void sum_rings(const float *pixels, size_t side, sums rings[RINGS])
{
    float middle = (float)(side - 1) / 2, rings_a_pixel = 2 * (RINGS - 1) / (float)side;
    for (size_t y = 1; y + 1 < side; y++) {
        for (size_t x = 1; x + 1 < side; x++) {
            const float *at = pixels + y * side + x;
            float across = (float)x - middle, down = (float)y - middle;
            size_t ring = (size_t)(sqrtf(across * across + down * down) * rings_a_pixel);
            double laplacian = 4 * *at - (at[-1] + at[1]) - (*(at - side) + at[side]);
            sums *own = &rings[ring < RINGS ? ring : RINGS - 1];
            own->pixels++;
            own->grey += *at;
            own->grey_squared += *at * *at;
            own->size += fabs(laplacian);
            own->squared += laplacian * laplacian;
            own->signed_square += laplacian * fabs(laplacian);
        }
    }
}

/* In place. */
static void halve(float *pixels, size_t side)
{
    for (size_t y = 0; y < side / 2; y++) {
        for (size_t x = 0; x < side / 2; x++) {
            const float *at = pixels + 2 * (y * side + x);
            pixels[y * (side / 2) + x] = (at[0] + at[1] + at[side] + at[side + 1]) / 4;
        }
    }
}

static void describe(const uint8_t *picture, size_t side, float *pixels, double *features)
{
    find_percentiles(picture, side * side, features);
    for (size_t i = 0; i < side * side; i++)
        pixels[i] = picture[i];
    for (size_t scale = 0; scale < SCALES; scale++, side /= 2) {
        sums rings[RINGS] = {{0}};
        sum_rings(pixels, side, rings);
        for (size_t ring = 0; ring < RINGS; ring++) {
            const sums *of = &rings[ring];
            double count = fmax(of->pixels, 1), energy = of->squared / count + FAINTEST;
            double *own = features + place_in_ring(ring, 0), *texture = own + 2 + scale * OF_SCALE;
            if (scale == 0) {
                own[0] = of->grey / count;
                own[1] = sqrt(fmax(of->grey_squared / count - own[0] * own[0], 0));
            }
            texture[0] = of->size / count;
            texture[1] = of->signed_square / count / energy;
            texture[2] = texture[0] / sqrt(energy);
        }
        halve(pixels, side);
    }
}

fos_table *profile_describe_pictures(const fos_table *table, fos_error *error)
{
    char text[FEATURES][NAME_SIZE];
    const char *names[FEATURES];
    name_features(text);
    for (size_t f = 0; f < FEATURES; f++)
        names[f] = text[f];
    fos_arena arena = {0};
    float *pixels = FOS_TAKE(&arena, float, table->picture_side * table->picture_side);
    if (!pixels)
        (void)fos_fail_memory(error);
    fos_table *described = pixels ? fos_table_new(table->rows, FEATURES, names, error) : NULL;
    for (size_t r = 0; described && r < table->rows; r++) {
        double features[FEATURES];
        describe(table->picture[r], table->picture_side, pixels, features);
        for (size_t f = 0; f < FEATURES; f++)
            fos_table_column(described, f)[r] = features[f];
    }
    fos_arena_free(&arena);
    return described;
}
