/* What the parts of the binding that work on tables share. */
#ifndef BINDING_TABLES_H
#define BINDING_TABLES_H

#include "binding.h"

/* Reads a list with a position up to `bound` for each row, and pushes memory. */
void read_positions(lua_State *L, int index, size_t bound, uint32_t *values, size_t rows);

/* Each adds its functions to the table on top of the stack. */
void open_fingerprints(lua_State *L);
void open_influence(lua_State *L);
void open_transformers(lua_State *L);

#endif
