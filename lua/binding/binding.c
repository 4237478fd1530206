/* States, ownership, and the conversions that every part of the binding needs. */
#include "binding.h"
#include "../places.h"
#include "callers.h"
#include "lib/cases/lookalikes.h"
#include "packed.h"

#include <foschia/caller.h>
#include <foschia/clusterer.h>
#include <foschia/machine.h>
#include <foschia/tasks.h>

#include <inttypes.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REGISTRY_KEY "foschia.registry"

typedef struct owner {
    void *resource;
    void (*release)(void *);
} owner;

static owner *new_owner(lua_State *L, const char *type, size_t extra, void (*release)(void *))
{
    luaL_checkstack(L, 4, NULL);
    owner *made = lua_newuserdatauv(L, sizeof *made + extra, 1);
    *made = (owner){NULL, release};
    luaL_setmetatable(L, type);
    return made;
}

void **push_owner(lua_State *L, const char *type, void (*release)(void *))
{
    return &new_owner(L, type, 0, release)->resource;
}

void *push_object(lua_State *L, const char *type, size_t size, void (*release)(void *))
{
    owner *made = new_owner(L, type, size, release);
    return made->resource = memset(made + 1, 0, size);
}

void keep_below(lua_State *L, int count)
{
    lua_createtable(L, count, 0);
    for (int i = 1; i <= count; i++) {
        lua_pushvalue(L, -2 - i);
        lua_rawseti(L, -2, i);
    }
    lua_setiuservalue(L, -2, 1);
}

void *check_owned(lua_State *L, int index, const char *type)
{
    const owner *held = luaL_checkudata(L, index, type);
    luaL_argcheck(L, held->resource, index, "already closed");
    return held->resource;
}

void *check_owned_item(lua_State *L, int list, size_t index, const char *type)
{
    lua_rawgeti(L, list, (lua_Integer)index + 1);
    void *resource = check_owned(L, -1, type);
    lua_pop(L, 1);
    return resource;
}

void close_owner(void *userdata)
{
    owner *held = userdata;
    if (held->resource && held->release)
        held->release(held->resource);
    held->resource = NULL;
}

static int release_owned(lua_State *L)
{
    close_owner(luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1))));
    return 0;
}

void define_type(lua_State *L, const char *type, const luaL_Reg *methods)
{
    /* The collector cannot see how large a resource is, so `<close>` frees one at once. */
    static const luaL_Reg finalisers[] = {
        {"__gc", release_owned}, {"__close", release_owned}, {NULL, NULL}};
    luaL_newmetatable(L, type);
    lua_pushstring(L, type);
    luaL_setfuncs(L, finalisers, 1);
    if (methods) {
        lua_newtable(L);
        luaL_setfuncs(L, methods, 0);
        lua_setfield(L, -2, "__index");
    }
    lua_pop(L, 1);
}

void *push_memory(lua_State *L, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / size)
        raise_no_memory(L);
    return memset(lua_newuserdatauv(L, count * size, 0), 0, count * size);
}

void raise_error(lua_State *L, const fos_error *error)
{
    fos_error told = *error;
    fos_advise_on_memory(&told);
    lua_pushstring(L, told.message);
    lua_error(L);
    abort(); /* lua_error does not return, but is not declared so */
}

void raise_from(lua_State *L, const fos_component *culprit, fos_error *error)
{
    fos_error_locate(error, "%s.%s", culprit->plugin->kind, culprit->plugin->name);
    raise_error(L, error);
}

void raise_no_memory(lua_State *L)
{
    fos_error error;
    (void)fos_fail_memory(&error);
    raise_error(L, &error);
}

int call_protected(lua_State *L, lua_CFunction function, int arguments, const void *data,
                   fos_error *error)
{
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, (void *)data);
    lua_rotate(L, -2 - arguments, 2);
    if (lua_pcall(L, 1 + arguments, 0, 0) == LUA_OK)
        return 0;
    fos_error_set(error, "%s", lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error");
    lua_pop(L, 1);
    return -1;
}

size_t check_position(lua_State *L, int index, size_t count)
{
    int whole;
    lua_Integer position = lua_tointegerx(L, index, &whole);
    if (!whole || position < 1 || (lua_Unsigned)position > count)
        luaL_error(L, "expected a position from 1 to %I, not %s", (lua_Integer)count,
                   luaL_tolstring(L, index, NULL));
    return (size_t)position - 1;
}

size_t *check_positions(lua_State *L, int index, size_t bound, size_t *count)
{
    any_list given = check_list(L, index);
    size_t *positions = push_memory(L, *count = given.count, sizeof *positions);
    for (size_t i = 0; i < *count; i++)
        positions[i] = position_at(&given, i, bound);
    return positions;
}

double *check_numbers(lua_State *L, int index, size_t *count)
{
    any_list given = check_list(L, index);
    double *numbers = push_memory(L, *count = given.count, sizeof *numbers);
    for (size_t i = 0; i < *count; i++)
        numbers[i] = number_at(&given, i);
    return numbers;
}

fos_names check_names(lua_State *L, int index)
{
    luaL_checktype(L, index, LUA_TTABLE);
    size_t count = lua_rawlen(L, index);
    const char **names = push_memory(L, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        luaL_argexpected(L, lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TSTRING, index,
                         "list of strings");
        names[i] = lua_tostring(L, -1);
        lua_pop(L, 1);
    }
    return (fos_names){names, count};
}

void push_names(lua_State *L, const char *const *names, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, names[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void set_flag(lua_State *L, const char *field, bool value)
{
    lua_pushboolean(L, value);
    lua_setfield(L, -2, field);
}

void set_bytes(lua_State *L, const char *field, const void *bytes, size_t size)
{
    lua_pushlstring(L, bytes, size);
    lua_setfield(L, -2, field);
}

void set_string(lua_State *L, const char *field, const char *value)
{
    lua_pushstring(L, value);
    lua_setfield(L, -2, field);
}

void set_number(lua_State *L, const char *field, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, field);
}

void set_count(lua_State *L, const char *field, size_t value)
{
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, field);
}

void push_hash(lua_State *L, uint64_t hash)
{
    char text[17];
    snprintf(text, sizeof text, "%016" PRIx64, hash);
    lua_pushstring(L, text);
}

const fos_registry *binding_registry(lua_State *L)
{
    lua_getfield(L, LUA_REGISTRYINDEX, REGISTRY_KEY);
    const fos_registry *registry = lua_touserdata(L, -1);
    lua_pop(L, 1);
    return registry;
}

static void set_places(lua_State *L)
{
    lua_newtable(L);
    set_string(L, "command", places.command);
    set_string(L, "plugins", places.plugins);
    set_string(L, "plugin_files", places.plugin_files);
    set_string(L, "modules", places.modules);
    set_string(L, "recipes", places.recipes);
    set_string(L, "templates", places.templates);
    set_string(L, "pkgconfig", places.pkgconfig);
    lua_setfield(L, -2, "places");
}

int binding_open(lua_State *L)
{
    static const struct {
        const char *name;
        const luaL_Reg *methods;
    } types[] = {
        {CASE_CACHE, case_cache_methods},
        {ESTIMATES, estimates_methods},
        {IMAGE, NULL},
        {MODEL, model_methods},
        {POOL, pool_methods},
        {RESOURCE, NULL},
        {RESOURCES, NULL},
        {SCORES, scores_methods},
        {SESSION, session_methods},
        {SHEET, sheet_methods},
        {STORE, NULL},
        {TABLE, table_methods},
        {THUMBNAILS, thumbnails_methods},
    };
    static const luaL_Reg *const parts[] = {
        caller_functions,       cluster_functions,    component_functions,   conformance_functions,
        estimates_functions,    executor_functions,   extraction_functions,  fingerprint_functions,
        influence_functions,    inspection_functions, json_functions,        lookalike_functions,
        map_functions,          model_functions,      overlay_functions,     parcel_functions,
        perturbation_functions, plain_functions,      profile_functions,     reason_functions,
        resource_functions,     score_functions,      script_functions,      segmentation_functions,
        sheet_functions,        source_functions,     system_functions,      table_functions,
        tally_functions,        term_functions,       transformer_functions, worker_functions,
        csv_functions,          matching_functions,   packed_functions};
    for (size_t i = 0; i < FOS_COUNT(types); i++)
        define_type(L, types[i].name, types[i].methods);
    lua_newtable(L);
    for (size_t i = 0; i < FOS_COUNT(parts); i++)
        luaL_setfuncs(L, parts[i], 0);
    set_string(L, "version", PACKAGE_VERSION);
    set_count(L, "machine_processors", (size_t)sysconf(_SC_NPROCESSORS_ONLN));
    set_count(L, "max_threads", FOS_MAX_THREADS);
    set_count(L, "max_categories", FOS_MAX_CATEGORIES);
    set_count(L, "max_classes", FOS_MAX_CLASSES);
    set_count(L, "max_clusters", FOS_MAX_CLUSTERS);
    set_count(L, "perceptual_hash_bytes", sizeof(fos_perceptual_hash));
    set_places(L);
    return 1;
}

/* Puts the text on top of the stack before package.path or package.cpath, and pops it. */
static void search_first(lua_State *L, const char *list)
{
    lua_getglobal(L, "package");
    lua_insert(L, -2);
    lua_getfield(L, -2, list);
    lua_concat(L, 2);
    lua_setfield(L, -2, list);
    lua_pop(L, 1);
}

void binding_attach(lua_State *L, const fos_registry *registry)
{
    lua_pushlightuserdata(L, (void *)registry);
    lua_setfield(L, LUA_REGISTRYINDEX, REGISTRY_KEY);
    lua_pushfstring(L, "%s/?.lua;", places.library);
    search_first(L, "path");
    lua_pushfstring(L, "%s/?.so;", places.modules);
    search_first(L, "cpath");
}

typedef struct furnishing {
    const fos_registry *registry;
    const char *path;
} furnishing;

static int furnish(lua_State *L)
{
    const furnishing *with = lua_touserdata(L, 1);
    luaL_openlibs(L);
    binding_attach(L, with->registry);
    luaL_requiref(L, "foschia.native", binding_open, false);
    lua_pushfstring(L, "%s%s", with->path, *with->path ? ";" : "");
    search_first(L, "path");
    return 0;
}

lua_State *binding_new_state(const fos_registry *registry, const char *path)
{
    lua_State *L = luaL_newstate();
    fos_error error;
    if (L && fos_caller_get())
        heed_interrupts(L);
    if (L && call_protected(L, furnish, 0, &(furnishing){registry, path}, &error)) {
        lua_close(L);
        return NULL;
    }
    return L;
}
