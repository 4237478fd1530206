/* Reading a request: the table that is a function's first argument. What a result borrows is left
 * on the stack. */
#ifndef BINDING_REQUESTS_H
#define BINDING_REQUESTS_H

#include "lua/binding/binding.h"

#include <foschia/image.h>

/* Returns where it is on the stack. */
int push_field(lua_State *L, const char *name);

/* A list of specifications, which may be absent. */
const fos_component *read_components(lua_State *L, const char *field, const char *kind,
                                     size_t *count);

/* From a list of label values and segments' names, or from nil. */
fos_labels read_labels(lua_State *L, int list);

/* Fields of any table. The text belongs to the table, and is NULL if there is none. */
size_t read_count(lua_State *L, int table, const char *field, size_t otherwise);
const char *read_text(lua_State *L, int table, const char *field);
bool read_flag(lua_State *L, int table, const char *field);

/* Pushes an owner of an empty image. */
fos_image *push_image(lua_State *L);

#endif
