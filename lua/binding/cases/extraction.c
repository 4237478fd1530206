/* Cases to a table of features. */
#include "lib/cases/extraction.h"
#include "lua/binding/sheets.h"
#include "lua/binding/transfer.h"
#include "requests.h"

#include <foschia/cohort.h>
#include <foschia/extractor.h>
#include <foschia/reader.h>
#include <foschia/tasks.h>

static int cohort_cases(lua_State *L)
{
    const fos_component *cohort = check_component(L, 1, "cohort");
    const fos_cohort *api = cohort->plugin->api;
    lua_newtable(L);
    lua_newtable(L);
    for (size_t i = 0; i < api->count(cohort->params); i++) {
        fos_cohort_case about = api->describe(cohort->params, i);
        lua_pushstring(L, about.class_name);
        lua_rawseti(L, -3, (lua_Integer)i + 1);
        lua_pushinteger(L, (lua_Integer)about.patient + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 2;
}

static int needs_region(lua_State *L)
{
    lua_pushboolean(L, fos_extractor_needs_region(check_component(L, 1, "extractor")));
    return 1;
}

static int starts_as_image(lua_State *L)
{
    lua_pushboolean(L, fos_starts_as_image(binding_registry(L), luaL_checkstring(L, 1)));
    return 1;
}

typedef struct report {
    lua_State *L;
    size_t index;
    const fos_case_outcome *outcome;
} report;

static void push_outcome(lua_State *L, const fos_case_outcome *outcome)
{
    lua_createtable(L, 0, 8);
    set_string(L, "failure", outcome->failure);
    set_string(L, "remarks", outcome->remarks.text);
    push_hash(L, outcome->image_hash);
    lua_setfield(L, -2, "image_hash");
    push_hash(L, outcome->region_hash);
    lua_setfield(L, -2, "region_hash");
    lua_pushlstring(L, (const char *)&outcome->perceptual_hash, sizeof outcome->perceptual_hash);
    lua_setfield(L, -2, "perceptual_hash");
    lua_pushboolean(L, outcome->has_spacing);
    lua_setfield(L, -2, "has_spacing");
    lua_createtable(L, outcome->nesting.count, 0);
    for (int i = 0; i < outcome->nesting.count; i++) {
        lua_pushinteger(L, outcome->nesting.labels[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "nesting");
}

static int call_report(lua_State *L)
{
    const report *about = lua_touserdata(L, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, about);
    lua_pushinteger(L, (lua_Integer)about->index + 1);
    push_outcome(L, about->outcome);
    lua_call(L, 2, 0);
    return 0;
}

static int report_case(void *context, size_t index, const fos_case_outcome *outcome,
                       fos_error *error)
{
    report *about = context;
    about->index = index;
    about->outcome = outcome;
    return call_protected(about->L, call_report, about, error);
}

/* Pushes an entry of a list of tables, or an empty one in place of a list that is not there. */
static int push_entry(lua_State *L, int list, size_t index, const char **name)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (lua_isnil(L, list))
        lua_newtable(L);
    else
        lua_geti(L, list, (lua_Integer)index + 1);
    lua_getfield(L, -1, "name");
    *name = lua_tostring(L, -1);
    return lua_gettop(L) - 1;
}

static size_t count_entries(lua_State *L, int list)
{
    size_t count = lua_isnil(L, list) ? 1 : (size_t)luaL_len(L, list);
    luaL_argcheck(L, count > 0, 1, "an empty list");
    return count;
}

static void read_sequences(lua_State *L, fos_extraction *job)
{
    int list = push_field(L, "sequences");
    job->sequence_count = count_entries(L, list);
    fos_sequence *sequences = push_memory(L, job->sequence_count, sizeof *sequences);
    for (size_t s = 0; s < job->sequence_count; s++) {
        int entry = push_entry(L, list, s, &sequences[s].name);
        luaL_argcheck(L, sequences[s].name || job->sequence_count == 1, 1, "an unnamed sequence");
        sequences[s].channel = read_count(L, entry, "channel", 0);
        /* Channels are of one file, and other sequences have a file each. */
        sequences[s].file = sequences[0].channel ? 0 : s;
    }
    job->sequences = sequences;
    job->files_per_case = sequences[job->sequence_count - 1].file + 1;
}

static void read_regions(lua_State *L, fos_extraction *job)
{
    int list = push_field(L, "regions");
    job->region_count = count_entries(L, list);
    fos_named_region *regions = push_memory(L, job->region_count, sizeof *regions);
    for (size_t r = 0; r < job->region_count; r++) {
        lua_getfield(L, push_entry(L, list, r, &regions[r].name), "labels");
        regions[r].labels = read_labels(L, lua_gettop(L));
    }
    job->regions = regions;
}

static void read_cases(lua_State *L, fos_extraction *job)
{
    if (!lua_isnil(L, push_field(L, "cohort"))) {
        job->cohort = check_component(L, -1, "cohort");
        size_t all = ((const fos_cohort *)job->cohort->plugin->api)->count(job->cohort->params);
        job->cohort_start = read_count(L, 1, "first", 1) - 1;
        job->cases = read_count(L, 1, "count", all);
        luaL_argcheck(L, job->cohort_start <= all && job->cases <= all - job->cohort_start, 1,
                      "more cases than the cohort has");
    } else {
        fos_names images = check_names(L, push_field(L, "images"));
        job->images = images.items;
        job->cases = images.count / job->files_per_case;
    }
    if (!lua_isnil(L, push_field(L, "masks"))) {
        fos_names masks = check_names(L, lua_gettop(L));
        luaL_argcheck(L, masks.count == job->cases, 1, "a mask for each case");
        job->masks = masks.items;
    }
}

static void read_choices(lua_State *L, fos_extraction *job)
{
    int list = push_field(L, "choices");
    if (lua_isnil(L, list))
        return;
    fos_mask_choice *choices = push_memory(L, job->cases, sizeof *choices);
    for (size_t i = 0; i < job->cases; i++, lua_pop(L, 1))
        if (lua_geti(L, list, (lua_Integer)i + 1) == LUA_TTABLE)
            choices[i] =
                (fos_mask_choice){read_count(L, -1, "label", 0), read_count(L, -1, "layer", 0)};
    job->choices = choices;
}

/* Pushes an owner of the first image that can be read, taking every `stride`th path. Returns its
 * case, or the number of cases if there is none. */
static size_t push_first_image(lua_State *L, const char *const *paths, size_t cases, size_t stride,
                               fos_image **image)
{
    *image = push_image(L);
    fos_error ignored; /* the extraction meets it again */
    size_t index = 0;
    while (index < cases &&
           fos_read_image(binding_registry(L), paths[index * stride], *image, &ignored))
        index++;
    return index;
}

static int first_dimensions(lua_State *L)
{
    fos_names paths = check_names(L, 1);
    fos_image *image;
    size_t index = push_first_image(L, paths.items, paths.count, 1, &image);
    if (index == paths.count)
        return 0;
    lua_pushinteger(L, fos_image_dimensions(image));
    lua_pushinteger(L, (lua_Integer)index + 1);
    lua_pushboolean(L, image->has_depth);
    fos_image_free(image);
    return 3;
}

/* Unless the request gives them, the first image decides, and the request is told. */
static void read_dimensions(lua_State *L, fos_extraction *job)
{
    job->dimensions = (int)read_count(L, 1, "dimensions", 0);
    fos_image *first = NULL;
    if (!job->dimensions && job->images)
        job->read_ahead_case =
            push_first_image(L, job->images, job->cases, job->files_per_case, &first);
    if (first && job->read_ahead_case < job->cases) {
        job->read_ahead = first;
        job->dimensions = fos_image_dimensions(first);
        lua_pushinteger(L, job->dimensions);
        lua_setfield(L, 1, "dimensions");
        lua_pushboolean(L, first->has_depth);
        lua_setfield(L, 1, "has_depth");
    } else if (first && job->cases) {
        /* No image can be read. That is the fault to name, and not a guess at their dimensions. */
        job->extractor_count = 0;
        job->case_cache = NULL;
    }
    job->has_depth = read_flag(L, 1, "has_depth");
    int wishes = push_field(L, "as_volume");
    bool *as_volume = push_memory(L, job->extractor_count, sizeof *as_volume);
    for (size_t e = 0; !lua_isnil(L, wishes) && e < job->extractor_count; e++, lua_pop(L, 1))
        as_volume[e] = lua_geti(L, wishes, (lua_Integer)e + 1) && lua_toboolean(L, -1);
    job->as_volume = as_volume;
    job->dimensions = job->dimensions == 3 ? 3 : 2;
    job->why_dimensions =
        job->dimensions == 3 ? "the data's first is a volume" : "the data's first image is 2D";
}

static int extract(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    report about = {.L = L};
    fos_extraction job = {
        .registry = binding_registry(L), .report = report_case, .context = &about};
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    job.filters = read_components(L, "filters", "filter", &job.filter_count);
    job.extractors = read_components(L, "extractors", "extractor", &job.extractor_count);
    read_sequences(L, &job);
    read_regions(L, &job);
    read_cases(L, &job);
    read_choices(L, &job);
    job.may_be_absent = lua_toboolean(L, push_field(L, "may_be_absent"));
    job.any_colour = lua_toboolean(L, push_field(L, "any_colour"));
    job.case_cache =
        lua_isnil(L, push_field(L, "case_cache")) ? NULL : check_owned(L, -1, CASE_CACHE);
    read_dimensions(L, &job);
    if (lua_toboolean(L, push_field(L, "lookalikes")))
        job.thumbnails = push_thumbnails(L, job.cases);
    fos_table **table = push_table_owner(L);

    push_field(L, "report");
    lua_rawsetp(L, LUA_REGISTRYINDEX, &about);
    fos_error error;
    *table = fos_extract(&job, threads, &error);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &about);
    if (!*table)
        raise_error(L, &error);
    if (!job.thumbnails)
        return 1;
    lua_insert(L, -2);
    return 2;
}

void open_extraction(lua_State *L)
{
    static const luaL_Reg functions[] = {{"cohort_cases", cohort_cases},
                                         {"needs_region", needs_region},
                                         {"starts_as_image", starts_as_image},
                                         {"first_dimensions", first_dimensions},
                                         {"extract", extract},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    open_sheets(L);
}
