/* Reading a request: the table that is a function's first argument. What a result borrows is left
 * on the stack. */
#ifndef BINDING_REQUESTS_H
#define BINDING_REQUESTS_H

#include "lib/cases/extraction.h"
#include "lua/binding/binding.h"

/* Returns where it is on the stack. */
int push_field(lua_State *L, const char *name);

/* A list of specifications, which may be absent. */
const fos_component *read_components(lua_State *L, const char *field, const char *kind,
                                     size_t *count);

/* The cases of a request, and how they are read. */
fos_source read_source(lua_State *L);

/* Those, and the stages that measure them. */
void read_extraction(lua_State *L, fos_extraction *job);

/* Fields of any table. The text belongs to the table, and is NULL if there is none. */
size_t read_count(lua_State *L, int table, const char *field, size_t otherwise);
const char *read_text(lua_State *L, int table, const char *field);
bool read_flag(lua_State *L, int table, const char *field);

/* Pushes an owner of a case that is yet to be loaded. */
fos_loaded *push_loaded(lua_State *L);

#endif
