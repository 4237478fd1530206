/* Another scanner and another reader at once. Each case draws whether it gets each of four changes,
 * and how much of it. So one copy of a cohort shows every change alone and with the others, for the
 * price of one extraction. */
#include "ball.h"
#include "coarse.h"
#include "levels.h"

#include <foschia/perturbation.h>

#include <stdlib.h>
#include <string.h>

/* Of a change to the image, and of each to the outline. Readers more often take in too much than
 * too little. */
#define CHANCE 0.5
#define WIDER 0.3
#define NARROWER 0.1
#define RAGGED 0.3
/* The furthest that an outline moves, in millimetres or pixels, however large the lesion is. */
#define REACH 8
/* Air has been erased if this share of it holds one value. */
#define ERASED 0.9

typedef struct settings {
    double noise, gamma, factor, margin;
    int draw;
} settings;

/* Each change has its own stream, since the callbacks may all start alike. */
static fos_random stream_of(const settings *with, const char *change, fos_random *random)
{
    return fos_random_start(fos_seed_derive(fos_random_bits(random), change, (uint64_t)with->draw));
}

/* 0 for no change. Strong changes teach the most, so the density rises towards 1. */
static double strength(fos_random *random)
{
    return fos_random_chance(random, CHANCE) ? sqrt(fos_random_unit(random)) : 0;
}

static bool has_erased_air(const fos_image *image, levels of)
{
    const float *pixels = image->pixels;
    size_t air = 0, erased = 0;
    for (size_t i = 0, count = fos_image_pixels(image); i < count; i++) {
        air += pixels[i] < of.threshold;
        erased += pixels[i] == pixels[0];
    }
    return (double)erased >= ERASED * (double)air;
}

/* Skull stripping comes after the scanner, so what it erased gets no noise. The other pixels are
 * packed together for that. */
static int add_noise(fos_image *image, double level, fos_random *random, fos_error *error)
{
    levels of = levels_of(image);
    if (!has_erased_air(image, of)) {
        levels_add_noise(image, of, level, random);
        return 0;
    }
    size_t count = fos_image_pixels(image), kept = 0;
    float *pixels = image->pixels, erased = pixels[0], *packed = malloc(count * sizeof *packed);
    if (!packed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (pixels[i] != erased)
            packed[kept++] = pixels[i];
    levels_add_noise(&(fos_image){.size = {kept, 1, 1}, .pixels = packed}, of, level, random);
    kept = 0;
    for (size_t i = 0; i < count; i++)
        if (pixels[i] != erased)
            pixels[i] = packed[kept++];
    free(packed);
    return 0;
}

static int rescan(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    const settings *with = params;
    fos_random own = stream_of(with, "image", random);
    double power = pow(with->gamma, strength(&own)), level = with->noise * strength(&own);
    power = fos_random_chance(&own, 0.5) ? power : 1 / power;
    if (power != 1)
        levels_bend(image, power);
    return level > 0 ? add_noise(image, level, &own, error) : 0;
}

static int regrid(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    const settings *with = params;
    fos_random own = stream_of(with, "grid", random);
    return coarse_regrid(image, pow(with->factor, strength(&own)), error);
}

/* Of a disc with the area of the lesion's mean slice, which needs no unit and no third axis. */
static double radius_of(const fos_region *region)
{
    const fos_image *box = &region->inside;
    size_t area = box->size[0] * box->size[1], slices = 0;
    for (size_t z = 0; z < box->size[2]; z++)
        slices += memchr((const uint8_t *)box->pixels + z * area, 1, area) != NULL;
    return sqrt((double)region->count / (double)slices * box->spacing[0] * box->spacing[1] / M_PI);
}

static int redraw(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                  fos_error *error)
{
    (void)error;
    const settings *with = params;
    fos_random own = stream_of(with, "mask", random);
    double distance = fmin(with->margin * sqrt(fos_random_unit(&own)) * radius_of(from), REACH);
    double which = fos_random_unit(&own);
    if (which < WIDER)
        ball_dilate(from, distance, to);
    else if (which < WIDER + NARROWER)
        ball_erode(from, distance / 2, to);
    else if (which < WIDER + NARROWER + RAGGED)
        ball_fray(from, distance, &own, to);
    return 0;
}

static double reach(const void *params)
{
    (void)params;
    return REACH;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, noise, 0.14, 0, 10,
               "the most Rician noise, as a share of the tissue's mean"),
    FOS_NUMBER(settings, gamma, 1.3, 1, 10, "the contrast's power lies from 1 / gamma to gamma"),
    FOS_NUMBER(settings, factor, 2.5, 1, 32, "pixels become at most so many times as wide"),
    FOS_NUMBER(settings, margin, 0.2, 0, 1,
               "an outline moves by at most this share of the lesion's radius"),
    FOS_INTEGER(settings, draw, 1, 1, 1000, "another number gives each case other changes"),
};

static const fos_perturbation api = {
    .image = rescan, .regrid = regrid, .mask = redraw, .reach = reach};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "rescan",
    .summary = "Draws noise, a contrast, a pixel size and a margin for each case",
    .methods = "a random mix of Rician noise {@Gudbjartsson H, Patz S. The Rician distribution of "
               "noisy MRI data. Magnetic Resonance in Medicine 1995;34(6):910–914.} of up to "
               "{noise} times the tissue's mean, a gamma "
               "curve of 1/{gamma} to {gamma}, pixels up to {factor} times as wide, and outlines "
               "moved by up to {margin} of the lesion's radius",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
