/* A heat map over a grey picture, as a PNG file. Heat runs from red to yellow and grows more opaque
 * as it rises, so cold parts show the picture untouched. Base 64 puts such files into pages. */
#include "lua/binding/binding.h"
#include "outlines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    void **bytes = push_owner(L, RESOURCE, free);
    fos_error error;
    size_t size;
    *bytes = encode_png(pixels, side, side, 3, &size, &error);
    if (!*bytes)
        raise_error(L, &error);
    lua_pushlstring(L, *bytes, size);
    if (heat[peak] == 0)
        return 1;
    lua_pushinteger(L, (lua_Integer)(peak % side));
    lua_pushinteger(L, (lua_Integer)(peak / side));
    return 3;
}

static int base64(lua_State *L)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size;
    const uint8_t *bytes = (const uint8_t *)luaL_checklstring(L, 1, &size);
    size_t length = (size + 2) / 3 * 4, padding = (3 - size % 3) % 3;
    luaL_Buffer text;
    char *next = luaL_buffinitsize(L, &text, length);
    for (size_t i = 0; i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t k = i; k < i + 3; k++)
            bits = bits << 8 | (k < size ? bytes[k] : 0);
        for (int shift = 18; shift >= 0; shift -= 6)
            *next++ = digits[bits >> shift & 63];
    }
    memset(next - padding, '=', padding);
    luaL_pushresultsize(&text, length);
    return 1;
}

const luaL_Reg overlay_functions[] = {{"overlay", overlay}, {"base64", base64}, {NULL, NULL}};
