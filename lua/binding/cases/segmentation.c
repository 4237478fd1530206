/* Cases to masks and overlays. The threads that segment also write the files. */
#include "lib/cases/segmentation.h"
#include "outlines.h"
#include "requests.h"

#include <foschia/segmenter.h>
#include <foschia/tasks.h>

typedef struct delivery {
    lua_State *L;
    int report; /* on the stack */
    const fos_registry *registry;
    const char *masks, *overlays; /* folders, or NULL */
    const char *const *names;
} delivery;

static int deliver(void *context, size_t index, const fos_image *image, fos_image *mask,
                   const fos_region *truth, fos_error *error)
{
    const delivery *to = context;
    uint8_t *marks = mask->pixels;
    size_t size;
    if (to->overlays && save_file(encode_outlines(image, marks, truth, &size, error), &size,
                                  to->overlays, to->names[index], ".png", error))
        return -1;
    bool is_volume = mask->size[2] > 1;
    for (size_t i = 0, pixels = is_volume ? 0 : fos_image_pixels(mask); i < pixels; i++)
        marks[i] *= UINT8_MAX; /* so that a viewer shows it */
    return save_file(encode_labels(to->registry, mask, &size, error), &size, to->masks,
                     to->names[index], is_volume ? ".nii.gz" : ".png", error);
}

static int call_report(lua_State *L)
{
    const fos_segmentation_result *result = lua_touserdata(L, 1);
    lua_newtable(L);
    set_string(L, "failure", result->failure);
    set_string(L, "remarks", result->remarks.text);
    if (result->is_segmented) {
        set_count(L, "area", result->area);
        set_number(L, "certainty", result->certainty);
        set_string(L, "extension", result->is_volume ? ".nii.gz" : ".png");
    }
    if (result->is_scored) {
        set_count(L, "true_area", result->true_area);
        set_count(L, "overlap", result->overlap);
        set_number(L, "hd95", result->hd95);
        set_flag(L, "has_spacing", result->has_spacing);
    }
    if (result->outline.bytes)
        set_bytes(L, "outline", result->outline.bytes, result->outline.size);
    lua_call(L, 2, 0);
    return 0;
}

static int report_case(void *context, size_t index, const fos_segmentation_result *result,
                       fos_error *error)
{
    const delivery *to = context;
    lua_pushvalue(to->L, to->report);
    lua_pushinteger(to->L, (lua_Integer)index + 1);
    return call_protected(to->L, call_report, 2, result, error);
}

static fos_segmentation read_segmentation(lua_State *L)
{
    fos_segmentation job = {.source = read_source(L)};
    job.filters = read_components(L, "filters", "filter", &job.filter_count);
    int spec = push_field(L, "segmenter");
    job.segmenter = check_component(L, spec, "segmenter");
    job.state = lua_getfield(L, spec, "state") == LUA_TNIL ? NULL : check_json(L, -1);
    if (lua_getfield(L, spec, "arrays") != LUA_TNIL)
        job.arrays = read_text(L, -1, "path");
    return job;
}

static int segment(lua_State *L)
{
    fos_segmentation job = read_segmentation(L);
    delivery to = {.L = L,
                   .report = push_field(L, "report"),
                   .registry = job.source.registry,
                   .masks = read_text(L, 1, "masks"),
                   .overlays = read_text(L, 1, "overlays")};
    if (to.masks) {
        fos_names names = check_names(L, push_field(L, "names"));
        luaL_argcheck(L, names.count == job.source.count, 1, "a name for each case");
        to.names = names.items;
        job.deliver = deliver;
    }
    job.packs_outlines = read_flag(L, 1, "packs_outlines");
    job.report = report_case;
    job.context = &to;
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    fos_error error;
    if (fos_segment_cases(&job, threads, &error))
        raise_error(L, &error);
    return 0;
}

static int segmenter_learns(lua_State *L)
{
    const fos_component *segmenter = check_component(L, 1, "segmenter");
    const fos_learning_segmenter *learning = fos_segmenter_learning(segmenter);
    lua_pushboolean(L, learning != NULL);
    lua_pushstring(L, learning && learning->pretrained ? learning->pretrained(segmenter->params)
                                                       : NULL);
    return 2;
}

static int fit_segmenter(lua_State *L)
{
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 2));
    const fos_resources *resources = check_owned(L, 3, RESOURCES);
    fos_segmentation job = read_segmentation(L);
    luaL_argcheck(L, fos_segmenter_learning(job.segmenter) && job.source.count, 1,
                  "nothing to learn");
    json_t **state = push_json_owner(L);
    fos_error error;
    *state = fos_fit_segmenter(&job, resources, &random, &error);
    if (!*state)
        raise_error(L, &error);
    push_json(L, *state);
    return 1;
}

const luaL_Reg segmentation_functions[] = {{"segment", segment},
                                           {"segmenter_learns", segmenter_learns},
                                           {"fit_segmenter", fit_segmenter},
                                           {NULL, NULL}};
