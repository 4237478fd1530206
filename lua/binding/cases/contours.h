/* The outlines of marked pixels, as a path for SVG. */
#ifndef BINDING_CONTOURS_H
#define BINDING_CONTOURS_H

#include "lua/binding/binding.h"

/* Pushes a foschia.Contour of the pixels that have `mark`, which is one of a byte's low four bits.
 * It overwrites the high four. */
void push_contour(lua_State *L, uint8_t *marks, const size_t size[2], uint8_t mark);

#endif
