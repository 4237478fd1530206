/* Images in memory, which may stand for a case's files. */
#ifndef BINDING_IMAGES_H
#define BINDING_IMAGES_H

#include "requests.h"

/* Of a path, an image or nil on top of the stack. */
fos_input pop_input(lua_State *L);

/* A table of the image's size and spacing along so many axes, its origin and its direction. */
void push_geometry(lua_State *L, const fos_image *image, size_t axes);

int new_image(lua_State *L);
int image_fields(lua_State *L);
int load_case(lua_State *L);

#endif
