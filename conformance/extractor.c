/* What extractor.h promises. */
#include "scenes.h"
#include "suite.h"

#include <foschia/extractor.h>
#include <foschia/tasks.h>

#include <math.h>
#include <string.h>

/* What a BUFFER starts as: not the NaN that stands for undefined. */
static const uint64_t UNWRITTEN = UINT64_MAX;

/* NULL if it refuses volumes. */
static void *opened(subject *on, int dimensions)
{
    const fos_extractor *api = on->api;
    calling("close", api->close);
    void *workspace = CALL(api, open)(on->params, dimensions, &on->error);
    if (workspace || dimensions == 2)
        return subject_keep(on, workspace, api->close);
    subject_must_refuse(on, true, "volumes");
    return NULL;
}

static fos_names names_of(const subject *on, const void *workspace)
{
    const fos_extractor *api = on->api;
    return api->draw && !api->features ? (fos_names){0} : CALL(api, features)(workspace);
}

typedef struct extract {
    size_t count;
    const double *values;
    uint64_t hash; /* of the picture too */
} extract;

static int attempt(subject *on, void *workspace, scene from, extract *got)
{
    const fos_extractor *api = on->api;
    const fos_region *region =
        fos_extractor_needs_region(on->component) ? region_of(on, from) : NULL;
    uint64_t before = image_digest(from.image);
    fos_names names = names_of(on, workspace);
    double *values = BUFFER(on, double, names.count);
    int status =
        names.count ? CALL(api, extract)(workspace, from.image, region, values, &on->error) : 0;
    if (status && status != FOS_REMARK)
        return -1;
    for (size_t f = 0; f < names.count; f++) {
        MUST(!same_bits(&values[f], &UNWRITTEN, sizeof UNWRITTEN), "it left %s unwritten",
             names.items[f]);
        MUST(!isinf(values[f]), "%s is infinite; NaN stands for undefined", names.items[f]);
    }
    *got = (extract){names.count, values, hashed(0, values, names.count * sizeof *values)};
    if (api->draw) {
        size_t side = CALL(api, picture_side)(on->params);
        uint8_t *picture = BUFFER(on, uint8_t, side * side);
        if (CALL(api, draw)(workspace, from.image, region, picture, &on->error))
            return -1;
        got->hash = hashed(got->hash, picture, side * side);
    }
    MUST(image_digest(from.image) == before, "it changed the image");
    return 0;
}

static extract extracted(subject *on, void *workspace, scene from)
{
    extract got;
    MUST_SUCCEED(attempt(on, workspace, from, &got), &on->error);
    return got;
}

static scene scene_of(subject *on, int dimensions, fos_pixel type, size_t width)
{
    return draw_scene(on, type, width, width + 7, dimensions == 3 ? width / 2 : 1);
}

static void names_its_features(subject *on)
{
    const fos_extractor *api = on->api;
    fos_names names = names_of(on, opened(on, 2));
    MUST(names.count || api->draw, "it has no features, and draws no picture");
    for (size_t f = 0; f < names.count; f++) {
        MUST(names.items[f] && *names.items[f], "feature %zu has no name", f);
        for (size_t other = 0; other < f; other++)
            MUST(strcmp(names.items[f], names.items[other]) != 0, "two features are named %s",
                 names.items[f]);
    }
}

/* Then the plugin within it may not suit it, and have nothing to say. */
static bool wraps_another(const fos_plugin *plugin)
{
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].type == FOS_TYPE_COMPONENT)
            return true;
    return false;
}

static void writes_every_value(subject *on)
{
    extract got = extracted(on, opened(on, 2), scene_of(on, 2, FOS_UINT8, 64));
    size_t defined = 0;
    for (size_t f = 0; f < got.count; f++)
        defined += !isnan(got.values[f]);
    MUST(defined || !got.count || wraps_another(on->component->plugin),
         "every feature of a plain lesion is NaN");
}

typedef struct sequel {
    subject *on;
    void *workspace;
    scene before[2], last;
} sequel;

static uint64_t after_the_others(void *context)
{
    const sequel *cases = context;
    for (size_t i = 0; i < FOS_COUNT(cases->before); i++)
        extracted(cases->on, cases->workspace, cases->before[i]);
    return extracted(cases->on, cases->workspace, cases->last).hash;
}

static scene brightened(scene dim)
{
    for (size_t i = 0; i < fos_image_pixels(dim.image); i++)
        ((float *)dim.image->pixels)[i] *= 3;
    return dim;
}

/* The others are a larger, brighter case, and one of the same size. They come first in another
 * process, since a static variable may hold on to the first case that it ever saw. */
static void forgets_earlier_cases(subject *on)
{
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        void *workspace = opened(on, dimensions);
        if (!workspace)
            continue;
        sequel cases = {.on = on, .workspace = workspace};
        cases.before[0] = brightened(scene_of(on, dimensions, FOS_FLOAT32, 49));
        cases.before[1] = scene_of(on, dimensions, FOS_UINT8, 32);
        cases.last = scene_of(on, dimensions, FOS_UINT8, 32);
        uint64_t late = measured_apart(after_the_others, &cases);
        MUST(extracted(on, workspace, cases.last).hash == late && after_the_others(&cases) == late,
             "a case of %d dimensions gets other values after another case", dimensions);
    }
}

static bool measures_a_picture(const subject *on)
{
    const fos_plugin *plugin = on->component->plugin;
    for (size_t p = 0; p < plugin->param_count; p++) {
        const fos_param *row = &plugin->params[p];
        if (row->type != FOS_TYPE_COMPONENT || strcmp(row->kind, plugin->kind) != 0)
            continue;
        const fos_component *inner = (const void *)((const char *)on->params + row->offset);
        if (((const fos_extractor *)inner->plugin->api)->draw)
            return true;
    }
    return false;
}

static void takes_every_pixel_type(subject *on)
{
    void *workspace = opened(on, 2);
    scene same = scene_of(on, 2, FOS_UINT8, 64);
    /* A picture keeps bytes as they are and rescales wider types, so only those can agree. */
    if (measures_a_picture(on))
        MUST_SUCCEED(fos_image_convert(same.image, FOS_UINT16, &on->error), &on->error);
    extract usual = extracted(on, workspace, same);
    fos_names names = names_of(on, workspace);
    for (size_t t = 1; t < FOS_COUNT(pixel_types); t++) {
        if (!fos_extractor_takes_any_pixel(on->component) && pixel_types[t] != FOS_UINT16 &&
            pixel_types[t] != FOS_FLOAT32)
            continue;
        MUST_SUCCEED(fos_image_convert(same.image, pixel_types[t], &on->error), &on->error);
        extract got = extracted(on, workspace, same);
        for (size_t f = 0; f < names.count; f++) {
            double a = usual.values[f], b = got.values[f];
            MUST(isnan(a) ? isnan(b) : fabs(a - b) <= 1e-5 * (1 + fabs(a)),
                 "%s is %g from bytes, and %g from the same values in %zu bytes each",
                 names.items[f], a, b, fos_pixel_bytes(pixel_types[t]));
        }
    }
}

/* A lesion of one pixel, in the middle or in a corner, on a constant image. */
static void takes_barren_cases(subject *on)
{
    void *workspace = opened(on, 2);
    const size_t places[] = {0, 9 * 20 + 9, 20 * 20 - 1};
    for (size_t i = 0; i < FOS_COUNT(places); i++) {
        scene barren = {.image = blank_image(on, FOS_UINT8, 20, 20, 1),
                        .mask = blank_image(on, FOS_UINT8, 20, 20, 1)};
        ((uint8_t *)barren.mask->pixels)[places[i]] = 1;
        extract got;
        if (attempt(on, workspace, barren, &got))
            subject_must_refuse(on, true, "a lesion of one pixel");
    }
}

static void check_text(const char *text, size_t size, const char *field, const char *feature)
{
    MUST(strnlen(text, size) < size - 1, "the %s of %s does not fit in %zu bytes", field, feature,
         size - 2);
    json_t *valid = json_string(text);
    MUST(valid, "the %s of %s is not UTF-8", field, feature);
    json_decref(valid);
    for (const char *at = text; *at; at++) {
        MUST((unsigned char)*at >= ' ', "the %s of %s is not one line", field, feature);
        MUST(*at != '{' || strstr(at, "{region}") == at || strstr(at, "{mm}") == at,
             "the %s of %s has \"%s\", and only {region} and {mm} stand for something", field,
             feature, at);
    }
}

static const char *name_of(const subject *on, const void *workspace, size_t feature)
{
    const fos_extractor *api = on->api;
    return CALL(api, features)(workspace).items[feature];
}

static fos_caption caption_of(subject *on, const void *workspace, size_t feature)
{
    const fos_extractor *api = on->api;
    const char *name = name_of(on, workspace, feature);
    fos_caption *caption = memset(BUFFER(on, fos_caption, 1), 0, sizeof *caption);
    CALL(api, caption)(workspace, feature, caption);
    check_text(caption->label, sizeof caption->label, "label", name);
    check_text(caption->unit, sizeof caption->unit, "unit", name);
    check_text(caption->zone, sizeof caption->zone, "zone", name);
    check_text(caption->reference, sizeof caption->reference, "reference", name);
    MUST(api->mark || !*caption->zone, "%s has a zone, and there is no `mark` to draw it", name);
    MUST(*caption->zone || !*caption->reference, "%s has a reference, but no zone", name);
    MUST(!caption->channel || fos_extractor_needs_channels(on->component),
         "%s asks for a channel, and the extractor is given only one", name);
    return *caption;
}

static void writes_sound_captions(subject *on)
{
    const fos_extractor *api = on->api;
    MUST(api->caption || !api->mark, "it marks zones, and there is no `caption` to name them");
    for (int dimensions = 2; api->caption && dimensions <= 3; dimensions++) {
        void *workspace = opened(on, dimensions);
        for (size_t f = 0; workspace && f < names_of(on, workspace).count; f++)
            caption_of(on, workspace, f);
    }
}

/* Of the feature's marks on the slice; 0 if there are none. */
static uint64_t marked(subject *on, void *workspace, scene from, size_t feature, size_t slice)
{
    subject round = subject_round(on, 0);
    const fos_extractor *api = on->api;
    const char *name = name_of(on, workspace, feature);
    fos_caption caption = caption_of(&round, workspace, feature);
    size_t area = from.image->size[0] * from.image->size[1];
    uint8_t *marks = memset(BUFFER(&round, uint8_t, area), 0, area), made = 0;
    const fos_region *region =
        fos_extractor_needs_region(on->component) ? region_of(&round, from) : NULL;
    if (*caption.zone)
        MUST_SUCCEED(
            CALL(api, mark)(workspace, from.image, region, feature, slice, marks, &on->error),
            &on->error);
    for (size_t i = 0; i < area; i++)
        made |= marks[i];
    MUST(!(made & ~(FOS_IN_ZONE | FOS_IN_REFERENCE)),
         "a mark of %s is not made of FOS_IN_ZONE and FOS_IN_REFERENCE", name);
    MUST(*caption.reference || !(made & FOS_IN_REFERENCE),
         "it marks a reference for %s, whose caption names none", name);
    uint64_t hash = made ? hashed(0, marks, area) | 1 : 0;
    subject_close(&round);
    return hash;
}

/* Forwards on a fresh workspace, and backwards on one that has marked another case. */
static void marks_case(subject *on, int dimensions)
{
    void *fresh = opened(on, dimensions), *used = opened(on, dimensions);
    if (!fresh || !used)
        return;
    scene other = scene_of(on, dimensions, FOS_UINT8, dimensions == 3 ? 40 : 96);
    scene from = scene_of(on, dimensions, FOS_UINT8, dimensions == 3 ? 32 : 64);
    from.image->has_spacing = dimensions == 3;
    uint64_t before = image_digest(from.image);
    extract earlier = extracted(on, used, other), got = extracted(on, fresh, from);
    for (size_t f = 0; f < got.count; f++)
        if (!isnan(earlier.values[f]))
            marked(on, used, other, f, 0);
    MUST(extracted(on, used, from).hash == got.hash, "marking changes the next case's values");

    uint64_t *hashes = BUFFER(on, uint64_t, got.count), any = 0;
    bool has_zones = false;
    for (size_t f = 0; f < got.count; f++) {
        any |= hashes[f] = isnan(got.values[f]) ? 0 : marked(on, fresh, from, f, from.centre[2]);
        has_zones |= !isnan(got.values[f]) && *caption_of(on, fresh, f).zone;
    }
    MUST(any || !has_zones, "every zone is empty on the middle of a plain lesion in %dD",
         dimensions);
    for (size_t f = got.count; f-- > 0;) {
        if (isnan(got.values[f]))
            continue;
        marked(on, used, from, f, from.image->size[2] - 1);
        MUST(marked(on, used, from, f, from.centre[2]) == hashes[f],
             "the zone of %s depends on what was measured or marked before", name_of(on, used, f));
    }
    MUST(image_digest(from.image) == before, "marking changed the image");
}

static void marks_its_zones(subject *on)
{
    const fos_extractor *api = on->api;
    for (int dimensions = 2; api->caption && api->mark && dimensions <= 3; dimensions++)
        marks_case(on, dimensions);
}

/* `context` has a hash for each feature, which starts as 0. */
static int take_map(void *context, size_t feature, const fos_map *map, fos_error *error)
{
    uint64_t *hashes = context;
    if (hashes[feature])
        return fos_fail(error, "it gave a map twice");
    if (map->image.type != FOS_FLOAT32 || map->image.channels != 1 || !map->image.has_place)
        return fos_fail(error, "a map is not one channel of FOS_FLOAT32 with a place");
    hashes[feature] = hashed(hashed(0, map->inside, fos_image_pixels(&map->image)),
                             map->image.pixels, fos_image_bytes(&map->image)) |
                      1;
    return 0;
}

static int ignore_advance(void *context, fos_error *error)
{
    (void)context, (void)error;
    return 0;
}

static uint64_t mapped(subject *on, void *workspace, scene from, size_t threads)
{
    const fos_extractor *api = on->api;
    fos_names names = names_of(on, workspace);
    size_t bytes = names.count * sizeof(uint64_t);
    uint64_t *hashes = memset(BUFFER(on, uint64_t, names.count), 0, bytes);
    const fos_region *region =
        fos_extractor_needs_region(on->component) ? region_of(on, from) : NULL;
    MUST_SUCCEED(fos_tiles_grant(threads, &on->error), &on->error);
    int status = CALL(api, map)(workspace, from.image, region,
                                &(fos_map_sink){take_map, ignore_advance, hashes}, &on->error);
    MUST_SUCCEED(status && status != FOS_REMARK, &on->error);
    for (size_t f = 0; f < names.count; f++)
        MUST(CALL(api, has_map)(workspace, f) == (hashes[f] != 0),
             "`has_map` and `map` disagree on %s", names.items[f]);
    return hashed(0, hashes, bytes);
}

static void maps_alike(subject *on)
{
    const fos_extractor *api = on->api;
    MUST(!api->map == !api->has_map, "it has only one of `map` and `has_map`");
    if (!api->map)
        return;
    void *workspace = opened(on, 2);
    scene from = scene_of(on, 2, FOS_UINT8, 32);
    uint64_t on_several = mapped(on, workspace, from, 3);
    MUST(mapped(on, workspace, from, 1) == on_several, "its maps depend on the number of threads");
}

static uint64_t digest(subject *on)
{
    return extracted(on, opened(on, 2), scene_of(on, 2, FOS_UINT16, 128)).hash;
}

static const promise promises[] = {
    PROMISE(names_its_features, "gives each feature a name of its own"),
    PROMISE(writes_every_value, "writes a finite value or NaN for each feature"),
    PROMISE(forgets_earlier_cases, "does not depend on the cases that came before"),
    PROMISE(takes_every_pixel_type, "measures the same values alike in every pixel type"),
    PROMISE(takes_barren_cases, "measures or refuses one pixel of a constant image"),
    PROMISE(writes_sound_captions, "writes any captions as lines of text that fit"),
    PROMISE(marks_its_zones, "marks the zones that its captions name, in any order"),
    PROMISE(maps_alike, "gives any maps once, with the same bits on any number of threads"),
};

SUITE(extractor, promises, digest);
