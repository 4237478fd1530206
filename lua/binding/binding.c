/* States, ownership, and the conversions that every part of the binding needs. */
#include "binding.h"
#include "../places.h"

#include <inttypes.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REGISTRY_KEY "foschia.registry"

typedef struct owner {
    void *resource;
    void (*release)(void *);
} owner;

void **push_owner(lua_State *L, const char *type, void (*release)(void *))
{
    luaL_checkstack(L, 4, NULL);
    owner *made = lua_newuserdatauv(L, sizeof *made, 1);
    *made = (owner){NULL, release};
    luaL_setmetatable(L, type);
    return &made->resource;
}

void *check_owned(lua_State *L, int index, const char *type)
{
    const owner *held = luaL_checkudata(L, index, type);
    luaL_argcheck(L, held->resource, index, "already closed");
    return held->resource;
}

static int release_owned(lua_State *L)
{
    owner *held = luaL_checkudata(L, 1, lua_tostring(L, lua_upvalueindex(1)));
    if (held->resource && held->release)
        held->release(held->resource);
    held->resource = NULL;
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
    lua_pushstring(L, error->message);
    lua_error(L);
    abort(); /* lua_error does not return, but is not declared so */
}

void raise_no_memory(lua_State *L)
{
    fos_error error;
    (void)fos_fail_memory(&error);
    raise_error(L, &error);
}

int call_protected(lua_State *L, lua_CFunction function, void *data, fos_error *error)
{
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, data);
    if (lua_pcall(L, 1, 0, 0) == LUA_OK)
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
    luaL_checktype(L, index, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    size_t *positions = push_memory(L, *count, sizeof *positions);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        positions[i] = check_position(L, -1, bound);
        lua_pop(L, 1);
    }
    return positions;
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
    define_type(L, RESOURCE, NULL);
    lua_newtable(L);
    set_string(L, "version", PACKAGE_VERSION);
    set_places(L);
    open_components(L);
    open_conformance(L);
    open_extraction(L);
    open_resources(L);
    open_json(L);
    open_models(L);
    open_overlays(L);
    open_scripts(L);
    open_profiles(L);
    open_reasons(L);
    open_system(L);
    open_tables(L);
    open_terms(L);
    open_workers(L);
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
    if (L && call_protected(L, furnish, &(furnishing){registry, path}, &error)) {
        lua_close(L);
        return NULL;
    }
    return L;
}
