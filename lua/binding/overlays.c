/* A heat map over a grey picture, as a PNG file. Heat runs from red to yellow and grows more opaque
 * as it rises, so cold parts show the picture untouched. */
#include "binding.h"

#include <math.h>
#include <png.h>

#define MOST_OPAQUE 0.6F

static void tint(uint8_t grey, uint8_t heat, uint8_t *pixel)
{
    float share = (float)heat / UINT8_MAX, opacity = MOST_OPAQUE * share;
    const float colour[] = {1, fmaxf(2 * share - 1, 0), 0};
    for (size_t c = 0; c < FOS_COUNT(colour); c++)
        pixel[c] = (uint8_t)lrintf((1 - opacity) * (float)grey + opacity * UINT8_MAX * colour[c]);
}

static int overlay(lua_State *L)
{
    size_t area, heat_area, side = check_position(L, 3, UINT16_MAX) + 1;
    const uint8_t *picture = (const uint8_t *)luaL_checklstring(L, 1, &area);
    const uint8_t *heat = (const uint8_t *)luaL_checklstring(L, 2, &heat_area);
    luaL_argcheck(L, area == side * side && heat_area == area, 3, "not the side of both");
    uint8_t *pixels = push_memory(L, area, 3);
    size_t peak = 0;
    for (size_t i = 0; i < area; i++) {
        tint(picture[i], heat[i], pixels + 3 * i);
        peak = heat[i] > heat[peak] ? i : peak;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)side,
                       .height = (png_uint_32)side,
                       .format = PNG_FORMAT_RGB};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    char *bytes = push_memory(L, size, 1);
    if (!png_image_write_to_memory(&image, bytes, &size, false, pixels, 0, NULL))
        return luaL_error(L, "cannot make a PNG: %s", image.message);
    lua_pushlstring(L, bytes, size);
    if (heat[peak] == 0)
        return 1;
    lua_pushinteger(L, (lua_Integer)(peak % side));
    lua_pushinteger(L, (lua_Integer)(peak / side));
    return 3;
}

void open_overlays(lua_State *L)
{
    static const luaL_Reg functions[] = {{"overlay", overlay}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
