/* What perturbation.h promises. */
#include "scenes.h"
#include "suite.h"

#include <foschia/perturbation.h>

#include <string.h>

static void changes_one_thing(subject *on)
{
    const fos_perturbation *api = on->api;
    MUST((api->image || api->regrid || api->mask) != !!api->feature,
         "it needs either `feature`, or any of `image`, `regrid` and `mask`");
    if (api->mask) {
        double reach = CALL(api, reach)(on->params);
        MUST(isfinite(reach) && reach >= 0, "its reach is %g", reach);
    }
}

static scene draw(subject *on, size_t width, size_t height, size_t depth)
{
    scene drawn = draw_scene(on, FOS_FLOAT32, width, height, depth);
    memcpy(drawn.image->spacing, (double[]){0.75, 1, 2.5}, sizeof drawn.image->spacing);
    drawn.image->origin[0] = -12;
    fos_image_copy_geometry(drawn.mask, drawn.image);
    return drawn;
}

/* Returns a hash of the result. */
static uint64_t try_image(subject *on, fos_image *image)
{
    const fos_perturbation *api = on->api;
    fos_image before = *image;
    MUST_SUCCEED(CALL(api, image)(on->params, image, &on->random, &on->error), &on->error);
    MUST(image->pixels == before.pixels && image->type == FOS_FLOAT32 && image->channels == 1 &&
             same_bits(before.size, image->size, sizeof image->size) &&
             same_bits(before.spacing, image->spacing, sizeof image->spacing) &&
             same_bits(before.origin, image->origin, sizeof image->origin),
         "it changed more of the image than its values");
    const float *pixels = image->pixels;
    for (size_t i = 0; i < fos_image_pixels(image); i++)
        MUST(isfinite(pixels[i]), "pixel %zu of %zu x %zu x %zu is %g", i, image->size[0],
             image->size[1], image->size[2], pixels[i]);
    return hashed(0, pixels, fos_image_bytes(image));
}

static void keeps_images_sound(subject *on)
{
    if (!((const fos_perturbation *)on->api)->image)
        excused("it leaves images alone");
    try_image(on, draw(on, 37, 50, 1).image);
    fos_image *volume = draw(on, 24, 21, 5).image;
    for (size_t i = 0; i < fos_image_pixels(volume); i++)
        ((float *)volume->pixels)[i] -= 100;
    try_image(on, volume);
    const size_t sizes[][3] = {{1, 1, 1}, {1, 9, 1}, {9, 1, 2}, {20, 20, 1}};
    for (size_t i = 0; i < FOS_COUNT(sizes); i++)
        try_image(on, blank_image(on, FOS_FLOAT32, sizes[i][0], sizes[i][1], sizes[i][2]));
}

/* Returns a hash of the result. */
static uint64_t try_grid(subject *on, fos_image *image)
{
    const fos_perturbation *api = on->api;
    fos_image before = *image;
    MUST_SUCCEED(CALL(api, regrid)(on->params, image, &on->random, &on->error), &on->error);
    for (int a = 0; a < 3; a++)
        MUST(image->size[a] <= before.size[a] && image->size[a] > (before.size[a] > 1),
             "an axis of %zu pixels now has %zu", before.size[a], image->size[a]);
    MUST(image->pixels == before.pixels && image->type == FOS_FLOAT32 &&
             same_bits(before.spacing, image->spacing, sizeof image->spacing),
         "it changed more of the image than its size and its values");
    return hashed(0, image->pixels, fos_image_bytes(image));
}

static void only_coarsens_grids(subject *on)
{
    if (!((const fos_perturbation *)on->api)->regrid)
        excused("it leaves grids alone");
    try_grid(on, draw(on, 37, 50, 1).image);
    try_grid(on, draw(on, 24, 21, 5).image);
    const size_t sizes[][3] = {{1, 1, 1}, {1, 9, 1}, {9, 1, 2}, {2, 2, 2}};
    for (size_t i = 0; i < FOS_COUNT(sizes); i++)
        try_grid(on, blank_image(on, FOS_FLOAT32, sizes[i][0], sizes[i][1], sizes[i][2]));
}

/* Whether any pixel within `reach` of one holds `mark`. Beyond the image, all hold 0. */
static bool has_near(const fos_image *mask, const size_t at[3], double reach, uint8_t mark)
{
    const size_t *size = mask->size;
    size_t low[3], high[3];
    for (int a = 0; a < 3; a++) {
        size_t pixels = size[a] > 1 ? fos_pixels_within(reach, mask, a, size[a]) : 0;
        if (mark == 0 && (pixels > at[a] || at[a] + pixels >= size[a]))
            return true;
        low[a] = at[a] > pixels ? at[a] - pixels : 0;
        high[a] = at[a] + pixels < size[a] ? at[a] + pixels + 1 : size[a];
    }
    for (size_t z = low[2]; z < high[2]; z++)
        for (size_t y = low[1]; y < high[1]; y++)
            if (memchr((uint8_t *)mask->pixels + (z * size[1] + y) * size[0] + low[0], mark,
                       high[0] - low[0]))
                return true;
    return false;
}

/* The whole image is the region's box. Returns a hash of the result. */
static uint64_t try_mask(subject *on, const fos_image *mask)
{
    const fos_perturbation *api = on->api;
    size_t pixels = fos_image_pixels(mask);
    fos_region from = {.inside = *mask};
    uint8_t *old = subject_copy(on, mask->pixels, pixels), *to = subject_copy(on, old, pixels);
    for (size_t i = 0; i < pixels; i++)
        from.count += old[i];
    MUST_SUCCEED(CALL(api, mask)(on->params, &from, to, &on->random, &on->error), &on->error);
    MUST(same_bits(old, mask->pixels, pixels), "it wrote to the mask that it was given");
    double reach = CALL(api, reach)(on->params);
    size_t at[3], i = 0;
    for (at[2] = 0; at[2] < mask->size[2]; at[2]++)
        for (at[1] = 0; at[1] < mask->size[1]; at[1]++)
            for (at[0] = 0; at[0] < mask->size[0]; at[0]++, i++) {
                MUST(to[i] <= 1, "pixel %zu is %d, and not 0 or 1", i, to[i]);
                MUST(
                    to[i] == old[i] || has_near(mask, at, reach, to[i]),
                    "pixel %zu changed, though it is further from the outline than its reach of %g",
                    i, reach);
            }
    return hashed(0, to, pixels);
}

static void keeps_masks_within_reach(subject *on)
{
    if (!((const fos_perturbation *)on->api)->mask)
        excused("it leaves masks alone");
    try_mask(on, draw(on, 96, 80, 1).mask);
    try_mask(on, draw(on, 48, 40, 9).mask);
    const size_t sizes[][3] = {{1, 1, 1}, {1, 9, 1}, {9, 1, 2}, {20, 20, 3}};
    for (size_t i = 0; i < FOS_COUNT(sizes); i++) {
        fos_image *corner = blank_image(on, FOS_UINT8, sizes[i][0], sizes[i][1], sizes[i][2]);
        *(uint8_t *)corner->pixels = 1;
        try_mask(on, corner);
    }
}

enum { VALUES = 50, GAP = 7 };

/* Returns a hash of the result. */
static uint64_t try_feature(subject *on, size_t count, double deviation)
{
    const fos_perturbation *api = on->api;
    double *values = BUFFER(on, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = i % GAP ? 3 + deviation * fos_random_normal(&on->random) : NAN;
    CALL(api, feature)(on->params, values, count, deviation, &on->random);
    for (size_t i = 0; i < count; i++)
        MUST(i % GAP ? isfinite(values[i]) : isnan(values[i]), "a %s value became %g",
             i % GAP ? "known" : "missing", values[i]);
    return hashed(0, values, count * sizeof *values);
}

static void keeps_features_sound(subject *on)
{
    if (!((const fos_perturbation *)on->api)->feature)
        excused("it leaves features alone");
    try_feature(on, 0, 1);
    try_feature(on, VALUES, 0);
    try_feature(on, VALUES, 1e150);
}

static uint64_t digest(subject *on)
{
    const fos_perturbation *api = on->api;
    if (api->feature)
        return try_feature(on, VALUES, 2);
    scene drawn = draw(on, 64, 64, 1);
    uint64_t hash = api->mask ? try_mask(on, drawn.mask) : 0;
    hash ^= api->image ? try_image(on, drawn.image) : 0;
    return hash ^ (api->regrid ? try_grid(on, drawn.image) : 0);
}

static const promise promises[] = {
    PROMISE(changes_one_thing, "changes either features, or images and masks"),
    PROMISE(keeps_images_sound, "keeps images finite and in place, even tiny and blank ones"),
    PROMISE(only_coarsens_grids, "leaves a grid no finer, and with all its axes"),
    PROMISE(keeps_masks_within_reach, "moves an outline no further than its reach"),
    PROMISE(keeps_features_sound, "keeps known values finite, and missing ones missing"),
};

SUITE(perturbation, promises, digest);
