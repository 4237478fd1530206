#ifndef BINDING_REASONS_H
#define BINDING_REASONS_H

#include "binding.h"

void open_reasons(lua_State *L);

#endif
