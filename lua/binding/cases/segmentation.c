/* Cases to masks and overlays. The threads that segment also write the files. */
#include "segmentation.h"
#include "lib/cases/segmentation.h"

#include "outlines.h"
#include "requests.h"

#include <foschia/cohort.h>
#include <foschia/reader.h>
#include <foschia/tasks.h>

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct delivery {
    lua_State *L;
    const fos_registry *registry;
    const char *masks, *overlays; /* folders, or NULL */
    const char **names;
} delivery;

/* Frees the bytes, which are NULL after an error. The file appears whole or not at all. */
static int save(void *bytes, const size_t *size, const char *folder, const char *name,
                const char *extension, fos_error *error)
{
    if (!bytes)
        return -1;
    char path[PATH_MAX], draft[PATH_MAX + sizeof ".partial"];
    bool fits = snprintf(path, sizeof path, "%s/%s%s", folder, name, extension) < PATH_MAX;
    snprintf(draft, sizeof draft, "%s.partial", path);
    FILE *file = fits ? fopen(draft, "wbe") : NULL;
    bool is_saved = file && fwrite(bytes, 1, *size, file) == *size;
    is_saved = file && fclose(file) == 0 && is_saved && rename(draft, path) == 0;
    int cause = fits ? errno : ENAMETOOLONG;
    free(bytes);
    return is_saved ? 0 : fos_fail(error, "%s: cannot write: %s", path, strerror(cause));
}

static int deliver(void *context, size_t index, const fos_image *image, fos_image *mask,
                   const fos_region *truth, fos_error *error)
{
    const delivery *to = context;
    uint8_t *marks = mask->pixels;
    size_t size;
    if (to->overlays && save(encode_outlines(image, marks, truth, &size, error), &size,
                             to->overlays, to->names[index], ".png", error))
        return -1;
    bool is_volume = mask->size[2] > 1;
    for (size_t i = 0, pixels = is_volume ? 0 : fos_image_pixels(mask); i < pixels; i++)
        marks[i] *= UINT8_MAX; /* so that a viewer shows it */
    return save(encode_labels(to->registry, mask, &size, error), &size, to->masks, to->names[index],
                is_volume ? ".nii.gz" : ".png", error);
}

typedef struct report {
    size_t index;
    const fos_segmentation_outcome *outcome;
    const delivery *to;
} report;

static int call_report(lua_State *L)
{
    const report *about = lua_touserdata(L, 1);
    const fos_segmentation_outcome *outcome = about->outcome;
    lua_rawgetp(L, LUA_REGISTRYINDEX, about->to);
    lua_pushinteger(L, (lua_Integer)about->index + 1);
    lua_newtable(L);
    set_string(L, "failure", outcome->failure);
    set_string(L, "remarks", outcome->remarks.text);
    if (outcome->is_segmented) {
        set_count(L, "area", outcome->area);
        set_string(L, "extension", outcome->is_volume ? ".nii.gz" : ".png");
    }
    if (outcome->is_scored) {
        set_count(L, "true_area", outcome->true_area);
        set_count(L, "overlap", outcome->overlap);
    }
    lua_call(L, 2, 0);
    return 0;
}

static int report_case(void *context, size_t index, const fos_segmentation_outcome *outcome,
                       fos_error *error)
{
    const delivery *to = context;
    return call_protected(to->L, call_report, &(report){index, outcome, to}, error);
}

static void read_hint(lua_State *L, int entry, fos_segmentation_case *into)
{
    if (lua_getfield(L, entry, "hint") == LUA_TTABLE) {
        size_t corners = lua_rawlen(L, -1) > 3 ? 2 : 1;
        into->hint = corners == 2 ? FOS_BOX : FOS_SEED;
        for (size_t i = 0; i < 6; i++, lua_pop(L, 1)) {
            lua_rawgeti(L, -1, (lua_Integer)(i % (3 * corners)) + 1);
            into->corners[i / 3][i % 3] = luaL_optnumber(L, -1, NAN);
        }
    }
    lua_pop(L, 1);
}

static void read_cases(lua_State *L, fos_segmentation *job, delivery *to)
{
    size_t drawn = 0;
    if (!lua_isnil(L, push_field(L, "cohort"))) {
        job->cohort = check_component(L, -1, "cohort");
        drawn = ((const fos_cohort *)job->cohort->plugin->api)->count(job->cohort->params);
    }
    int list = push_field(L, "cases");
    job->count = (size_t)luaL_len(L, list);
    fos_segmentation_case *cases = push_memory(L, job->count, sizeof *cases);
    to->names = push_memory(L, job->count, sizeof *to->names);
    for (size_t i = 0; i < job->count; i++, lua_pop(L, 1)) {
        luaL_argexpected(L, lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TTABLE, 1, "cases");
        int entry = lua_gettop(L);
        cases[i] = (fos_segmentation_case){.image = read_text(L, entry, "image"),
                                           .number = read_count(L, entry, "row", 0) - 1,
                                           .truth = read_text(L, entry, "truth"),
                                           .follows = read_flag(L, entry, "follows")};
        read_hint(L, entry, &cases[i]);
        to->names[i] = read_text(L, entry, "name");
        luaL_argcheck(L, to->names[i] && (cases[i].image || cases[i].number < drawn), 1,
                      "a case lacks its name or its image");
    }
    job->cases = cases;
}

static int segment(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    delivery to = {.L = L,
                   .registry = binding_registry(L),
                   .masks = read_text(L, 1, "masks"),
                   .overlays = read_text(L, 1, "overlays")};
    fos_segmentation job = {.registry = to.registry,
                            .channel = read_count(L, 1, "channel", 0),
                            .any_colour = read_flag(L, 1, "any_colour"),
                            .deliver = to.masks ? deliver : NULL,
                            .report = report_case,
                            .context = &to};
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    job.segmenter = check_component(L, push_field(L, "segmenter"), "segmenter");
    job.filters = read_components(L, "filters", "filter", &job.filter_count);
    job.labels = read_labels(L, push_field(L, "labels"));
    read_cases(L, &job, &to);

    push_field(L, "report");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &to);
    fos_error error;
    int status = fos_segment_cases(&job, threads, &error);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &to);
    if (status)
        raise_error(L, &error);
    return 0;
}

static int outline(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const fos_registry *registry = binding_registry(L);
    const char *path = read_text(L, 1, "image"), *mask_path = read_text(L, 1, "mask");
    fos_labels labels = read_labels(L, push_field(L, "labels"));
    size_t channel = read_count(L, 1, "channel", 0), size = 0;
    fos_image *image = push_image(L), *mask = push_image(L);
    fos_error error;
    int status = 0;
    if (path) {
        status = fos_read_grey(registry, path, channel, true, image, &error);
    } else {
        const fos_component *cohort = check_component(L, push_field(L, "cohort"), "cohort");
        const fos_cohort *api = cohort->plugin->api;
        size_t number = check_position(L, push_field(L, "row"), api->count(cohort->params));
        status = api->draw(cohort->params, number, image, mask, &error);
    }
    if (status || (mask_path && fos_read_mask(registry, mask_path, mask, &error)))
        raise_error(L, &error);
    void **bytes = push_owner(L, RESOURCE, free);
    fos_region region = {0};
    if (!mask->pixels || fos_region_from_labels(&region, mask, image, &labels, &error) >= 0)
        *bytes = encode_outlines(image, NULL, region.count ? &region : NULL, &size, &error);
    fos_region_free(&region);
    fos_image_free(image);
    fos_image_free(mask);
    if (!*bytes)
        raise_error(L, &error);
    lua_pushlstring(L, *bytes, size);
    return 1;
}

void open_segmentation(lua_State *L)
{
    static const luaL_Reg functions[] = {{"segment", segment}, {"outline", outline}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
