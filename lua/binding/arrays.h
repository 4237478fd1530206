/* Memory that the program around a Lua state lends it for one call, such as a NumPy array. To Lua
 * it is a list of numbers that cannot be changed. */
#ifndef BINDING_ARRAYS_H
#define BINDING_ARRAYS_H

#include "binding.h"

#define ARRAY "foschia.Array"

typedef struct lent_array {
    const char *items; /* perhaps unaligned */
    size_t count, item_size;
    ptrdiff_t stride; /* in bytes; the item's size, unless the array has one axis */
    bool is_float64;  /* Lua can read no others */
} lent_array;

void push_array(lua_State *L, lent_array lent);

/* NULL if the value is no array. Raises an error if its loan has ended. */
const lent_array *test_array(lua_State *L, int index);

/* Copies the numbers of a float64 array. */
void read_array(lua_State *L, int index, double *values, size_t count);

/* Has the owner on top of the stack closed with the arrays, since it points into lent memory. */
void close_with_loans(lua_State *L);

/* For the lender, before it takes its memory back. It raises no error. */
void end_loans(lua_State *L);

#endif
