#ifndef BINDING_TERMS_H
#define BINDING_TERMS_H

#include <lua.h>

/* Adds its functions to the table on top of the stack. */
void open_terms(lua_State *L);

#endif
