/* The Lua module foschia.native: the kernel's calls, one to one. lua/types/native.lua documents
 * them. A Lua error jumps past `free`, so every resource is held by a userdata with a finaliser,
 * and the userdata is made before the resource is acquired. */
#ifndef BINDING_H
#define BINDING_H

#include "lib/table/noise.h"

#include <foschia/registry.h>
#include <foschia/table.h>

#include <lauxlib.h>
#include <lua.h>

#define SHEET "foschia.Sheet"
#define TABLE "foschia.Table"
#define MODEL "foschia.Model"
#define SCORES "foschia.Scores"
#define RESOURCES "foschia.Resources"
#define STORE "foschia.Store"
#define RESOURCE "foschia.Resource" /* one that Lua code never sees */

/* A state with the standard libraries, in which `require "foschia.native"` uses `registry` and
 * other modules are sought on `path` first. NULL when out of memory. */
lua_State *binding_new_state(const fos_registry *registry, const char *path);
const fos_registry *binding_registry(lua_State *L);

/* For a state that another program made. The first lends it the plugins and Foschia's own Lua
 * files, and the second then pushes foschia.native. */
void binding_attach(lua_State *L, const fos_registry *registry);
int binding_open(lua_State *L);

/* Pushes an empty owner, and returns where to put its resource. Without `release`, it borrows. It
 * has one user value, for what the resource borrows. */
void **push_owner(lua_State *L, const char *type, void (*release)(void *));
void *check_owned(lua_State *L, int index, const char *type);
void define_type(lua_State *L, const char *type, const luaL_Reg *methods);

/* Pushes zeroed memory that the collector frees. */
void *push_memory(lua_State *L, size_t count, size_t size);

/* Raises the message as it stands, with no position. */
_Noreturn void raise_error(lua_State *L, const fos_error *error);
_Noreturn void raise_no_memory(lua_State *L);

/* Calls a function with `data` as its one argument, and turns a Lua error into a kernel one. */
int call_protected(lua_State *L, lua_CFunction function, void *data, fos_error *error);

/* A position from 1 to `count`, returned from 0. */
size_t check_position(lua_State *L, int index, size_t count);

/* Each reads a list, and pushes the memory that it returns. Strings belong to the list. */
size_t *check_positions(lua_State *L, int index, size_t bound, size_t *count);
fos_names check_names(lua_State *L, int index);
void push_names(lua_State *L, const char *const *names, size_t count);

void set_string(lua_State *L, const char *field, const char *value);
void set_number(lua_State *L, const char *field, double value);
void set_count(lua_State *L, const char *field, size_t value);
void push_hash(lua_State *L, uint64_t hash);

/* Pushes an owner of the JSON, which `check_json` fills from a Lua value. */
json_t **push_json_owner(lua_State *L);
const json_t *check_json(lua_State *L, int index);
void push_json(lua_State *L, const json_t *value);

/* Pushes an owner of the component that the specification at `index` describes. */
const fos_component *check_component(lua_State *L, int index, const char *kind);

fos_table **push_table_owner(lua_State *L);

/* Each adds its functions to the table on top of the stack. */
void open_components(lua_State *L);
void open_conformance(lua_State *L);
void open_extraction(lua_State *L);
void open_resources(lua_State *L);
void open_json(lua_State *L);
void open_models(lua_State *L);
void open_overlays(lua_State *L);
void open_profiles(lua_State *L);
void open_scripts(lua_State *L);
void open_reasons(lua_State *L);
void open_system(lua_State *L);
void open_tables(lua_State *L);
void open_terms(lua_State *L);
void open_workers(lua_State *L);

#endif
