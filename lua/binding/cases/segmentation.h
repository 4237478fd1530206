#ifndef BINDING_SEGMENTATION_H
#define BINDING_SEGMENTATION_H

#include "lua/binding/binding.h"

/* Each adds its functions to the table on top of the stack. */
void open_clusters(lua_State *L);
void open_segmentation(lua_State *L);

#endif
