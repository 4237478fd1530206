/* Cases to a table of features. */
#include "binding.h"

#include <foschia/cohort.h>
#include <foschia/extraction.h>
#include <foschia/extractor.h>
#include <foschia/reader.h>
#include <foschia/tasks.h>

#include <stdlib.h>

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

static int call_report(lua_State *L)
{
    const report *about = lua_touserdata(L, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, about);
    lua_pushinteger(L, (lua_Integer)about->index + 1);
    lua_pushstring(L, about->outcome->failure);
    push_hash(L, about->outcome->image_hash);
    push_hash(L, about->outcome->region_hash);
    lua_call(L, 4, 0);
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

static int push_field(lua_State *L, const char *name)
{
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_getfield(L, 1, name);
    return lua_gettop(L);
}

static void read_extractors(lua_State *L, fos_extraction *job)
{
    int list = push_field(L, "extractors");
    job->extractor_count = (size_t)luaL_len(L, list);
    fos_component *extractors = push_memory(L, job->extractor_count, sizeof *extractors);
    for (size_t e = 0; e < job->extractor_count; e++) {
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        lua_geti(L, list, (lua_Integer)e + 1);
        extractors[e] = *check_component(L, -1, "extractor");
    }
    job->extractors = extractors;
}

static void read_cases(lua_State *L, fos_extraction *job)
{
    if (!lua_isnil(L, push_field(L, "cohort"))) {
        job->cohort = check_component(L, -1, "cohort");
        job->cases = ((const fos_cohort *)job->cohort->plugin->api)->count(job->cohort->params);
        return;
    }
    fos_names images = check_names(L, push_field(L, "images"));
    fos_names masks =
        lua_isnil(L, push_field(L, "masks")) ? (fos_names){0} : check_names(L, lua_gettop(L));
    luaL_argcheck(L, !masks.items || images.count == masks.count, 1, "a mask for each image");
    fos_case_files *files = push_memory(L, images.count, sizeof *files);
    for (size_t i = 0; i < images.count; i++)
        files[i] = (fos_case_files){images.items[i], masks.items ? masks.items[i] : NULL};
    job->files = files;
    job->cases = images.count;
}

static void release_duplicates(void *duplicates)
{
    free(((fos_duplicates *)duplicates)->pairs);
    free(duplicates);
}

/* Pushes an owner of an empty list. */
static fos_duplicates *push_duplicates_owner(lua_State *L)
{
    void **owner = push_owner(L, RESOURCE, release_duplicates);
    *owner = calloc(1, sizeof(fos_duplicates));
    if (!*owner)
        raise_no_memory(L);
    return *owner;
}

static void push_duplicates(lua_State *L, const fos_duplicates *duplicates)
{
    lua_newtable(L);
    for (size_t i = 0; i < duplicates->count; i++) {
        const fos_duplicate *pair = &duplicates->pairs[i];
        lua_createtable(L, 0, 4);
        set_count(L, "first", pair->first + 1);
        set_count(L, "second", pair->second + 1);
        set_number(L, "correlation", pair->correlation);
        lua_pushboolean(L, pair->mirrored);
        lua_setfield(L, -2, "mirrored");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* Pushes each case's group, and the pairs of duplicates. */
static void push_lookalikes(lua_State *L, const fos_extraction *job)
{
    fos_duplicates *duplicates = push_duplicates_owner(L);
    size_t *groups = push_memory(L, job->cases, sizeof *groups);
    fos_error error;
    if (fos_find_duplicates(job->thumbnails, job->cases, duplicates, &error) ||
        fos_group_lookalikes(job->thumbnails, job->cases, duplicates, groups, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t i = 0; i < job->cases; i++) {
        lua_pushinteger(L, (lua_Integer)groups[i] + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    push_duplicates(L, duplicates);
    lua_remove(L, -3);
    lua_remove(L, -3);
}

static int extract(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    report about = {.L = L};
    fos_extraction job = {
        .registry = binding_registry(L), .report = report_case, .context = &about};
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    read_extractors(L, &job);
    read_cases(L, &job);
    job.any_colour = lua_toboolean(L, push_field(L, "any_colour"));
    if (lua_toboolean(L, push_field(L, "lookalikes")))
        job.thumbnails = push_memory(L, job.cases, sizeof *job.thumbnails);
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
    push_lookalikes(L, &job);
    return 3;
}

void open_extraction(lua_State *L)
{
    static const luaL_Reg functions[] = {{"cohort_cases", cohort_cases},
                                         {"needs_region", needs_region},
                                         {"starts_as_image", starts_as_image},
                                         {"extract", extract},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
