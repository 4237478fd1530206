/* Cases to a table of features. */
#include "lib/cases/extraction.h"
#include "lua/binding/transfer.h"
#include "requests.h"

#include <foschia/activity.h>
#include <foschia/extractor.h>
#include <foschia/tasks.h>

#include <math.h>

/* Where a request's `report` is kept on the stack. */
enum { REPORT = 2 };

static int needs_region(lua_State *L)
{
    lua_pushboolean(L, fos_extractor_needs_region(check_component(L, 1, "extractor")));
    return 1;
}

static int call_report(lua_State *L)
{
    const fos_case_result *result = lua_touserdata(L, 1);
    lua_createtable(L, 0, 8);
    set_string(L, "failure", result->failure);
    set_string(L, "remarks", result->remarks.text);
    push_hash(L, result->image_hash);
    lua_setfield(L, -2, "image_hash");
    push_hash(L, result->region_hash);
    lua_setfield(L, -2, "region_hash");
    set_bytes(L, "perceptual_hash", &result->perceptual_hash, sizeof result->perceptual_hash);
    lua_createtable(L, 0, 3);
    set_number(L, "highlights", result->tones.highlights);
    set_number(L, "shadows", result->tones.shadows);
    if (!isnan(result->tones.flair))
        set_number(L, "flair", result->tones.flair);
    lua_setfield(L, -2, "tones");
    set_flag(L, "has_spacing", result->has_spacing);
    lua_createtable(L, result->nesting.count, 0);
    for (int i = 0; i < result->nesting.count; i++) {
        lua_pushinteger(L, result->nesting.labels[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "nesting");
    lua_call(L, 2, 0);
    return 0;
}

static int report_case(void *L, size_t index, const fos_case_result *result, fos_error *error)
{
    lua_pushvalue(L, REPORT);
    lua_pushinteger(L, (lua_Integer)index + 1);
    return call_protected(L, call_report, 2, result, error);
}

/* The first image that can be read decides the dimensions, and the request is told. */
static void read_ahead(lua_State *L, fos_extraction *job)
{
    fos_loaded *first = push_loaded(L);
    fos_error ignored; /* the extraction meets it again */
    for (size_t index = 0; index < job->source.count; index++)
        if (fos_load_file(first, &job->source, index, 0, &ignored) == 0) {
            job->read_ahead = first;
            fos_activity_clear(FOS_ON_ITEM); /* it is a worker's now */
            lua_pushinteger(L, fos_image_dimensions(&first->image));
            lua_setfield(L, 1, "dimensions");
            lua_pushboolean(L, first->image.has_depth);
            lua_setfield(L, 1, "has_depth");
            return;
        }
    /* None can be read. That is the fault to name, and not a guess at their dimensions. */
    job->extractor_count = 0;
    job->case_cache = NULL;
}

static void read_dimensions(lua_State *L, fos_extraction *job)
{
    if (job->source.count && !read_count(L, 1, "dimensions", 0))
        read_ahead(L, job);
    job->dimensions = read_count(L, 1, "dimensions", 0) == 3 ? 3 : 2;
    job->has_depth = read_flag(L, 1, "has_depth");
    int wishes = push_field(L, "as_volume");
    bool *as_volume = push_memory(L, job->extractor_count, sizeof *as_volume);
    for (size_t e = 0; !lua_isnil(L, wishes) && e < job->extractor_count; e++, lua_pop(L, 1))
        as_volume[e] = lua_geti(L, wishes, (lua_Integer)e + 1) && lua_toboolean(L, -1);
    job->as_volume = as_volume;
}

void read_extraction(lua_State *L, fos_extraction *job)
{
    job->source = read_source(L);
    job->filters = read_components(L, "filters", "filter", &job->filter_count);
    job->extractors = read_components(L, "extractors", "extractor", &job->extractor_count);
    job->source.is_read_only = !job->filter_count && !job->source.perturbation;
    job->may_be_absent = read_flag(L, 1, "may_be_absent");
    job->case_cache =
        lua_isnil(L, push_field(L, "case_cache")) ? NULL : check_owned(L, -1, CASE_CACHE);
    read_dimensions(L, job);
}

static int extract(lua_State *L)
{
    lua_settop(L, 1);
    push_field(L, "report");
    fos_extraction job = {.report = report_case, .context = L};
    size_t threads = check_position(L, push_field(L, "threads"), FOS_MAX_THREADS) + 1;
    read_extraction(L, &job);
    if (lua_toboolean(L, push_field(L, "lookalikes")))
        job.thumbnails = push_thumbnails(L, job.source.count);
    fos_table **table = push_table_owner(L);
    fos_error error;
    *table = fos_extract(&job, threads, &error);
    if (!*table)
        raise_error(L, &error);
    if (!job.thumbnails)
        return 1;
    lua_insert(L, -2);
    return 2;
}

typedef struct measuring {
    fos_extraction job;
    fos_measurer *measurer;
} measuring;

static void release_measuring(void *owned)
{
    fos_measurer_close(((measuring *)owned)->measurer);
}

static int measure(lua_State *L)
{
    measuring *self = check_owned(L, lua_upvalueindex(1), RESOURCE);
    fos_source source = read_source(L), opened = self->job.source;
    luaL_argcheck(L,
                  source.count == 1 && source.sequence_count == opened.sequence_count &&
                      source.region_count == opened.region_count && !source.perturbation &&
                      !source.sequences[0].name == !opened.sequences[0].name,
                  1, "one case, with the request's sequences and regions");
    source.is_read_only = opened.is_read_only;
    self->job.source = source;
    fos_remarks remarks;
    fos_error error;
    const double *values = fos_measurer_run(self->measurer, &remarks, &error);
    self->job.source = opened;
    if (!values)
        raise_error(L, &error);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    lua_pushlstring(L, (const char *)values,
                    fos_measurer_names(self->measurer).count * sizeof *values);
    lua_pushstring(L, remarks.text);
    return 2;
}

static int open_measurer(lua_State *L)
{
    lua_settop(L, 1);
    fos_extraction job = {0};
    read_extraction(L, &job);
    luaL_argcheck(L, job.source.count == 0, 1, "no cases yet");
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int borrowed = lua_gettop(L);
    measuring *self = push_object(L, RESOURCE, sizeof *self, release_measuring);
    keep_below(L, borrowed);
    self->job = job;
    fos_error error;
    self->measurer = fos_measurer_open(&self->job, &error);
    if (!self->measurer)
        raise_error(L, &error);
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, measure, 1);
    fos_names names = fos_measurer_names(self->measurer);
    push_names(L, names.items, names.count);
    lua_rotate(L, -3, -1);
    return 3;
}

const luaL_Reg extraction_functions[] = {{"needs_region", needs_region},
                                         {"extract", extract},
                                         {"open_measurer", open_measurer},
                                         {NULL, NULL}};
