/* What segmenter.h promises. */
#include "scenes.h"
#include "suite.h"

#include <foschia/segmenter.h>

#include <string.h>

typedef enum help { NO_HINT, SEED, BOX } help;

/* The mask; NULL after a refusal. */
static const uint8_t *attempt(subject *on, scene from, help given)
{
    const fos_segmenter *api = on->api;
    size_t count = fos_image_pixels(from.image);
    fos_hint hint = {.is_box = given == BOX};
    for (size_t a = 0; a < 3; a++) {
        size_t reach = given == BOX && a < 2 ? from.radius + 1 : 0;
        hint.low[a] = from.centre[a] - reach;
        hint.high[a] = from.centre[a] + reach;
    }
    uint8_t *mask = memset(BUFFER(on, uint8_t, count), 0, count);
    uint64_t before = image_digest(from.image);
    if (CALL(api, segment)(on->params, &(fos_series){from.image, &hint, given != NO_HINT}, mask,
                           &on->error))
        return NULL;
    MUST(image_digest(from.image) == before, "it changed the image");
    for (size_t i = 0; i < count; i++)
        MUST(mask[i] <= 1, "it wrote %d in the mask", mask[i]);
    return mask;
}

/* With a box, or else with whichever hint it takes. */
static const uint8_t *segmented(subject *on, scene from)
{
    const uint8_t *mask = attempt(on, from, BOX);
    mask = mask ? mask : attempt(on, from, SEED);
    mask = mask ? mask : attempt(on, from, NO_HINT);
    MUST_SUCCEED(!mask, &on->error);
    return mask;
}

static void writes_a_mask(subject *on)
{
    for (size_t t = 0; t < FOS_COUNT(pixel_types); t++) {
        scene drawn = draw_scene(on, pixel_types[t], 48, 55, t % 2 ? 3 : 1);
        segmented(on, drawn);
        for (help given = NO_HINT; given < BOX; given++)
            if (!attempt(on, drawn, given))
                subject_must_refuse(on, true, "a hint");
    }
}

static void finds_nothing_on_a_blank_slice(subject *on)
{
    for (size_t side = 1; side < 64; side *= 6) {
        const uint8_t *mask =
            attempt(on, (scene){.image = blank_image(on, FOS_UINT8, side, side, 1)}, NO_HINT);
        if (mask)
            MUST(!memchr(mask, 1, side * side), "it finds a lesion on a blank plane");
        else
            subject_must_refuse(on, true, "a blank plane");
    }
}

static void finds_a_plain_lesion(subject *on)
{
    scene drawn = draw_scene(on, FOS_UINT8, 96, 96, 1);
    const uint8_t *found = segmented(on, drawn), *truth = drawn.mask->pixels;
    double shared = 0, total = 0;
    for (size_t i = 0; i < fos_image_pixels(drawn.image); i++) {
        shared += found[i] & truth[i];
        total += found[i] + truth[i];
    }
    MUST(2 * shared / total > 0.7, "its Dice score is %.2f", 2 * shared / total);
}

static uint64_t digest(subject *on)
{
    return hashed(0, segmented(on, draw_scene(on, FOS_UINT16, 64, 64, 1)),
                  sizeof(uint8_t[64 * 64]));
}

static const promise promises[] = {
    PROMISE(writes_a_mask, "writes 0 or 1 for planes and volumes of every type"),
    PROMISE(finds_nothing_on_a_blank_slice, "finds nothing on a blank plane"),
    AIM(finds_a_plain_lesion, "outlines a bright, round lesion"),
};

SUITE(segmenter, promises, digest);
