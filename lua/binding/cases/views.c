#include "views.h"
#include "contours.h"
#include "outlines.h"

#include <stdlib.h>

static void release_inspection(void *inspection)
{
    fos_inspection_free(inspection);
}

fos_inspection *push_inspection(lua_State *L)
{
    return push_object(L, RESOURCE, sizeof(fos_inspection), release_inspection);
}

void set_words(lua_State *L, const char *field, const char *text)
{
    if (text && *text)
        set_string(L, field, text);
}

void set_numbers(lua_State *L, const char *field, const double *numbers, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, field);
}

static void set_picture(lua_State *L, const fos_image *image)
{
    void **bytes = push_owner(L, RESOURCE, free);
    fos_error error;
    size_t size;
    *bytes = encode_grey(image, &size, &error);
    if (!*bytes)
        raise_error(L, &error);
    lua_pushlstring(L, *bytes, size);
    lua_setfield(L, -3, "png");
    free(*bytes);
    *bytes = NULL;
    lua_pop(L, 1);
}

static void push_view(lua_State *L, const fos_source *source, const fos_view *view)
{
    const fos_image *image = &view->image;
    lua_newtable(L);
    set_words(L, "sequence", source->sequences[view->sequence].name);
    if (view->channel)
        set_count(L, "channel", view->channel);
    set_count(L, "slice", view->slice + 1);
    set_count(L, "slices", view->slices);
    set_count(L, "width", image->size[0]);
    set_count(L, "height", image->size[1]);
    set_numbers(L, "spacing", image->spacing, 2);
    if (image->has_place) {
        set_numbers(L, "across", image->direction[0], 3);
        set_numbers(L, "down", image->direction[1], 3);
    }
}

/* A channel's view shares its regions with the first, and marks can be traced only once. */
static void set_outlines(lua_State *L, const fos_source *source, const fos_view *view, int views)
{
    if (view->channel) {
        lua_rawgeti(L, views, 1);
        lua_getfield(L, -1, "outlines");
        lua_remove(L, -2);
    } else {
        lua_newtable(L);
    }
    for (size_t r = 0; !view->channel && r < source->region_count; r++) {
        if (!view->regions[r])
            continue;
        push_contour(L, view->regions[r], view->image.size, FOS_IN_ZONE);
        set_words(L, "region", source->regions[r].name);
        lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
    lua_setfield(L, -2, "outlines");
}

void add_view(lua_State *L, const fos_source *source, const fos_view *view, bool with_picture)
{
    push_view(L, source, view);
    set_outlines(L, source, view, lua_gettop(L) - 1);
    if (with_picture)
        set_picture(L, &view->image);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}
