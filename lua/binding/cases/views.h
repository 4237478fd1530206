/* A slice of a case, as a foschia.View. */
#ifndef BINDING_VIEWS_H
#define BINDING_VIEWS_H

#include "lib/cases/inspection.h"
#include "lua/binding/binding.h"

/* Pushes an owner of an empty inspection. */
fos_inspection *push_inspection(lua_State *L);

/* Adds it to the list on top of the stack, which holds the views before it. */
void add_view(lua_State *L, const fos_source *source, const fos_view *view, bool with_picture);

/* Each sets a field of the table on top of the stack: to a text, unless that is empty or NULL, or
 * to a list. */
void set_words(lua_State *L, const char *field, const char *text);
void set_numbers(lua_State *L, const char *field, const double *numbers, size_t count);

#endif
