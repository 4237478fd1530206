/* The Lua module foschia.native: the kernel's calls, one to one. lua/types/ documents
 * them. A Lua error jumps past `free`, so every resource is held by a userdata with a finaliser,
 * and the userdata is made before the resource is acquired. */
#ifndef BINDING_H
#define BINDING_H

#include <foschia/learner.h>
#include <foschia/registry.h>
#include <foschia/table.h>

#include <lauxlib.h>
#include <lua.h>

#define SHEET "foschia.Sheet"
#define TABLE "foschia.Table"
#define MODEL "foschia.Model"
#define SCORES "foschia.Scores"
#define ESTIMATES "foschia.Estimated"
#define RESOURCES "foschia.Resources"
#define STORE "foschia.Store"
#define CASE_CACHE "foschia.CaseCache"
#define IMAGE "foschia.Image"
#define POOL "foschia.Pool"
#define SESSION "foschia.Session"
#define THUMBNAILS "foschia.Thumbnails"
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

/* Pushes an owner whose resource is zeroed memory of its own. `release` frees what that holds. */
void *push_object(lua_State *L, const char *type, size_t size, void (*release)(void *));

/* Makes the owner on top of the stack keep alive so many of the values below it. */
void keep_below(lua_State *L, int count);

/* Releases the resource of an owner at once. */
void close_owner(void *userdata);

void *check_owned(lua_State *L, int index, const char *type);
void *check_owned_item(lua_State *L, int list, size_t index, const char *type);
void define_type(lua_State *L, const char *type, const luaL_Reg *methods);

/* Pushes zeroed memory that the collector frees. */
void *push_memory(lua_State *L, size_t count, size_t size);

/* Raises the message as it stands or after the plugin's name, with no position. */
_Noreturn void raise_error(lua_State *L, const fos_error *error);
_Noreturn void raise_from(lua_State *L, const fos_component *culprit, fos_error *error);
_Noreturn void raise_no_memory(lua_State *L);

/* Calls a function with `data`, and then so many arguments from the top of the stack. A Lua error
 * becomes a kernel one. */
int call_protected(lua_State *L, lua_CFunction function, int arguments, const void *data,
                   fos_error *error);

/* A position from 1 to `count`, returned from 0. */
size_t check_position(lua_State *L, int index, size_t count);

/* Each reads a list, and pushes the memory that it returns. Strings belong to the list. */
size_t *check_positions(lua_State *L, int index, size_t bound, size_t *count);
double *check_numbers(lua_State *L, int index, size_t *count);
fos_names check_names(lua_State *L, int index);
void push_names(lua_State *L, const char *const *names, size_t count);

/* Reads a list with a position up to `bound` for each row, and pushes memory. */
void read_positions(lua_State *L, int index, size_t bound, uint32_t *values, size_t rows);

/* Each sets a field of the table on top of the stack. */
void set_flag(lua_State *L, const char *field, bool value);
void set_bytes(lua_State *L, const char *field, const void *bytes, size_t size);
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
fos_table *push_new_table(lua_State *L, size_t rows, fos_names names);

/* Each pushes an owner of zeros for so many rows. */
double *push_scores(lua_State *L, size_t rows, size_t classes);
fos_estimate *push_estimates(lua_State *L, size_t rows);

/* As fos_table_add_pictures; NULL for a side of 0. */
uint8_t *add_pictures(lua_State *L, fos_table *table, size_t side);

/* What the files of the binding put in the module, and the methods of their types. */
extern const luaL_Reg cluster_functions[], component_functions[], conformance_functions[],
    estimates_functions[], executor_functions[], extraction_functions[], fingerprint_functions[],
    influence_functions[], inspection_functions[], json_functions[], lookalike_functions[],
    map_functions[], model_functions[], overlay_functions[], parcel_functions[],
    perturbation_functions[], plain_functions[], profile_functions[], reason_functions[],
    resource_functions[], score_functions[], script_functions[], segmentation_functions[],
    sheet_functions[], source_functions[], system_functions[], table_functions[], tally_functions[],
    term_functions[], transformer_functions[], worker_functions[];
extern const luaL_Reg case_cache_methods[], estimates_methods[], model_methods[], pool_methods[],
    scores_methods[], session_methods[], sheet_methods[], table_methods[], thumbnails_methods[];

#endif
