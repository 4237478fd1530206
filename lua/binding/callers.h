#ifndef BINDING_CALLERS_H
#define BINDING_CALLERS_H

#include "binding.h"

/* Makes a state of luaL_newstate's stop for good once its thread's caller has interrupted it. */
void heed_interrupts(lua_State *L);

extern const luaL_Reg caller_functions[];

#endif
