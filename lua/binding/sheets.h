#ifndef BINDING_SHEETS_H
#define BINDING_SHEETS_H

#include <lua.h>

void open_sheets(lua_State *L);
void open_tallies(lua_State *L);

#endif
