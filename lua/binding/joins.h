#ifndef BINDING_JOINS_H
#define BINDING_JOINS_H

#include <lua.h>

void open_joins(lua_State *L);

#endif
