/* A source of cases from Lua. */
#include "images.h"
#include "lua/binding/transfer.h"
#include "requests.h"

#include <foschia/cohort.h>
#include <foschia/reader.h>

#include <math.h>

/* From a list of label values and segments' names, or from nil. */
static fos_labels read_labels(lua_State *L, int list)
{
    size_t count = lua_istable(L, list) ? lua_rawlen(L, list) : 0, numbers = 0, names = 0;
    double *values = push_memory(L, count, sizeof *values);
    const char **segments = push_memory(L, count, sizeof *segments);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TSTRING)
            segments[names++] = lua_tostring(L, -1);
        else
            values[numbers++] = luaL_checknumber(L, -1);
    return (fos_labels){values, numbers, {segments, names}};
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

static void read_sequences(lua_State *L, fos_source *source)
{
    int list = push_field(L, "sequences");
    source->sequence_count = count_entries(L, list);
    fos_sequence *sequences = push_memory(L, source->sequence_count, sizeof *sequences);
    for (size_t s = 0; s < source->sequence_count; s++) {
        int entry = push_entry(L, list, s, &sequences[s].name);
        luaL_argcheck(L, sequences[s].name || source->sequence_count == 1, 1,
                      "an unnamed sequence");
        sequences[s].channel = read_count(L, entry, "channel", 0);
        /* Channels are of one file, and other sequences have a file each. */
        sequences[s].file = sequences[0].channel ? 0 : s;
    }
    source->sequences = sequences;
}

static void read_regions(lua_State *L, fos_source *source)
{
    int list = push_field(L, "regions");
    source->region_count = count_entries(L, list);
    fos_named_region *regions = push_memory(L, source->region_count, sizeof *regions);
    for (size_t r = 0; r < source->region_count; r++) {
        lua_getfield(L, push_entry(L, list, r, &regions[r].name), "labels");
        regions[r].labels = read_labels(L, lua_gettop(L));
    }
    source->regions = regions;
}

static void read_hint(lua_State *L, int entry, fos_case *into)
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

static void read_case(lua_State *L, int entry, fos_case *into)
{
    into->fault = read_text(L, entry, "fault");
    into->label = read_count(L, entry, "label", 0);
    into->layer = read_count(L, entry, "layer", 0);
    into->group = read_count(L, entry, "group", 0);
    into->follows = read_flag(L, entry, "follows");
    read_hint(L, entry, into);
    lua_getfield(L, entry, "mask");
    into->mask = pop_input(L);
    if (lua_getfield(L, entry, "outline") == LUA_TSTRING)
        into->outline.bytes = (void *)lua_tolstring(L, -1, &into->outline.size);
    lua_pop(L, 1);
}

fos_source read_source(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    fos_source source = {.registry = binding_registry(L),
                         .any_colour = read_flag(L, 1, "any_colour"),
                         .keeps_grids = read_flag(L, 1, "keeps_grids"),
                         .presumes_label = read_flag(L, 1, "presumes_label")};
    read_sequences(L, &source);
    read_regions(L, &source);
    size_t files = source.sequences[source.sequence_count - 1].file + 1, drawn = 0;
    if (!lua_isnil(L, push_field(L, "cohort"))) {
        source.cohort = check_component(L, -1, "cohort");
        drawn = ((const fos_cohort *)source.cohort->plugin->api)->count(source.cohort->params);
        files = 0;
    }
    if (!lua_isnil(L, push_field(L, "perturbation"))) {
        source.perturbation = check_component(L, -1, "perturbation");
        source.seed = (uint64_t)luaL_checkinteger(L, push_field(L, "perturbation_seed"));
    }
    int list = push_field(L, "cases");
    source.count = lua_rawlen(L, list);
    fos_case *cases = push_memory(L, source.count, sizeof *cases);
    fos_input *images = push_memory(L, source.count * files, sizeof *images);
    for (size_t i = 0; i < source.count; i++, lua_pop(L, 1)) {
        luaL_argexpected(L, lua_rawgeti(L, list, (lua_Integer)i + 1) == LUA_TTABLE, 1, "cases");
        read_case(L, lua_gettop(L), &cases[i]);
        if (source.cohort) {
            cases[i].number = read_count(L, -1, "number", 0) - 1;
            luaL_argcheck(L, cases[i].number < drawn, 1, "the cohort has no such case");
        } else
            cases[i].images = images;
        for (size_t file = 0; file < files; file++) {
            luaL_argcheck(L, lua_rawgeti(L, -1, (lua_Integer)file + 1) || cases[i].fault, 1,
                          "a case lacks an image");
            *images++ = pop_input(L);
        }
    }
    source.cases = cases;
    return source;
}

static void release_loaded(void *loaded)
{
    fos_unload(loaded);
}

fos_loaded *push_loaded(lua_State *L)
{
    return push_object(L, RESOURCE, sizeof(fos_loaded), release_loaded);
}

static int first_dimensions(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    fos_input input;
    const fos_source one = {.registry = binding_registry(L),
                            .cases = &(fos_case){.images = &input}};
    fos_loaded *first = push_loaded(L);
    fos_error ignored;
    for (lua_Integer position = 1; lua_rawgeti(L, 1, position) != LUA_TNIL; position++) {
        input = pop_input(L);
        if (fos_load_file(first, &one, 0, 0, &ignored) == 0) {
            lua_pushinteger(L, fos_image_dimensions(&first->image));
            lua_pushboolean(L, first->image.has_depth);
            fos_unload(first);
            return 2;
        }
    }
    return 0;
}

static int cases_key(lua_State *L)
{
    fos_source source = read_source(L);
    fos_key key = {0};
    for (size_t index = 0; index < source.count; index++) {
        fos_case_key own;
        if (!fos_key_case(&source, index, true, &own) || !fos_key_holds(&source, index, true, &own))
            return 0;
        key = fos_key_extend(key, &own.key, sizeof own.key);
    }
    push_key(L, key);
    return 1;
}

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

static int starts_as_image(lua_State *L)
{
    lua_pushboolean(L, fos_starts_as_image(binding_registry(L), luaL_checkstring(L, 1)));
    return 1;
}

const luaL_Reg source_functions[] = {{"new_image", new_image},
                                     {"load_case", load_case},
                                     {"image_fields", image_fields},
                                     {"cohort_cases", cohort_cases},
                                     {"starts_as_image", starts_as_image},
                                     {"first_dimensions", first_dimensions},
                                     {"cases_key", cases_key},
                                     {NULL, NULL}};
