#include "images.h"
#include "lua/binding/arrays.h"
#include "views.h"

#include <math.h>
#include <string.h>

/* Its user value keeps alive what it borrows: its pixels, or the name of its file. */
typedef struct held_image {
    fos_image image;
    const char *name;
} held_image;

static const char *const types[] = {[FOS_UINT8] = "uint8",
                                    [FOS_UINT16] = "uint16",
                                    [FOS_FLOAT32] = "float32",
                                    [FOS_INT16] = "int16",
                                    [FOS_FLOAT64] = "float64"};

/* Returns how many finite numbers above `least` a field lists, or 0 if it has anything else. */
static size_t read_numbers(lua_State *L, const char *field, double least, double *values,
                           size_t most)
{
    int list = push_field(L, field);
    size_t count = lua_istable(L, list) ? lua_rawlen(L, list) : 0;
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        int is_number = 0;
        lua_rawgeti(L, list, (lua_Integer)i + 1);
        if (i < most)
            values[i] = lua_tonumberx(L, -1, &is_number);
        if (!is_number || !isfinite(values[i]) || values[i] <= least)
            return 0;
    }
    return count;
}

/* Two or three positive numbers, which leave the rest of `values` alone. Returns their count. */
static size_t read_axes(lua_State *L, const char *field, double values[3])
{
    size_t count = read_numbers(L, field, 0, values, 3);
    if (count < 2)
        luaL_error(L, "an image's %s is two or three positive numbers, x first", field);
    return count;
}

static void read_place(lua_State *L, fos_image *image)
{
    double origin[3] = {0}, steps[9] = {0}, spacing[3];
    if (read_numbers(L, "origin", -INFINITY, origin, 3) != 3 ||
        read_numbers(L, "direction", -INFINITY, steps, 9) != 9)
        luaL_error(L, "an image's origin is three numbers, and its direction is nine");
    memcpy(spacing, image->spacing, sizeof spacing);
    for (int i = 0; i < 9; i++)
        steps[i] *= spacing[i / 3];
    fos_error error;
    if (fos_image_place(image, origin, steps, &error))
        raise_error(L, &error);
    memcpy(image->spacing, spacing, sizeof spacing); /* without the directions' rounding */
}

int new_image(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    fos_image image = {.channels = read_count(L, 1, "channels", 1),
                       .integers = read_flag(L, 1, "integers"),
                       .spacing = {1, 1, 1},
                       .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const char *type = read_text(L, 1, "type");
    while (image.type < FOS_COUNT(types) && !(type && strcmp(type, types[image.type]) == 0))
        image.type++;
    if (image.type == FOS_COUNT(types))
        luaL_error(L, "an image's type is uint8, uint16, int16, float32 or float64; convert it");
    double size[3] = {1, 1, 1};
    size_t axes = read_axes(L, "size", size), bytes = 0;
    for (int a = 0; a < 3; a++) {
        if (size[a] != floor(size[a]) || size[a] > FOS_MAX_IMAGE_SIDE)
            luaL_error(L, "an image's sides are whole numbers up to %d", FOS_MAX_IMAGE_SIDE);
        image.size[a] = (size_t)size[a];
    }
    if (image.channels < 1 || image.channels > FOS_MAX_IMAGE_CHANNELS)
        luaL_error(L, "an image has from 1 to %d channels", FOS_MAX_IMAGE_CHANNELS);
    if (fos_image_pixels(&image) > FOS_MAX_IMAGE_PIXELS)
        luaL_error(L, "an image has at most %I pixels; crop it", (lua_Integer)FOS_MAX_IMAGE_PIXELS);
    image.has_spacing = !lua_isnil(L, push_field(L, "spacing"));
    if (image.has_spacing && read_axes(L, "spacing", image.spacing) < axes)
        luaL_error(L, "an image's spacing needs a number for each of its %d axes", (int)axes);
    if (!lua_isnil(L, push_field(L, "origin")))
        read_place(L, &image);
    image.has_depth = axes == 3;
    image.stacked = image.channels > 1;
    int pixels = push_field(L, "pixels");
    const lent_array *lent = test_array(L, pixels);
    if (lua_type(L, pixels) == LUA_TSTRING) {
        image.pixels = (void *)lua_tolstring(L, pixels, &bytes);
    } else if (lent && lent->stride == (ptrdiff_t)lent->item_size) {
        image.pixels = (void *)lent->items;
        bytes = lent->count * lent->item_size;
    }
    if (bytes != fos_image_bytes(&image))
        luaL_error(L, "an image of this size and type has %I bytes of pixels, not %I",
                   (lua_Integer)fos_image_bytes(&image), (lua_Integer)bytes);
    ((held_image *)push_object(L, IMAGE, sizeof(held_image), NULL))->image = image;
    lua_pushvalue(L, pixels);
    lua_setiuservalue(L, -2, 1);
    if (lent)
        close_with_loans(L);
    return 1;
}

fos_input pop_input(lua_State *L)
{
    const held_image *held = luaL_testudata(L, -1, IMAGE) ? check_owned(L, -1, IMAGE) : NULL;
    fos_input input = {.path = lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : NULL,
                       .image = held ? &held->image : NULL,
                       .name = held ? held->name : NULL};
    luaL_argcheck(L, input.path || input.image || lua_isnil(L, -1), 1, "not a path or an image");
    lua_pop(L, 1);
    return input;
}

void push_geometry(lua_State *L, const fos_image *image, size_t axes)
{
    double direction[9];
    lua_createtable(L, 0, 10);
    lua_createtable(L, 3, 0);
    for (size_t axis = 0; axis < axes; axis++) {
        lua_pushinteger(L, (lua_Integer)image->size[axis]);
        lua_rawseti(L, -2, (lua_Integer)axis + 1);
    }
    lua_setfield(L, -2, "size");
    set_numbers(L, "spacing", image->spacing, axes);
    set_numbers(L, "origin", image->origin, 3);
    set_numbers(L, "direction", memcpy(direction, image->direction, sizeof direction), 9);
}

int image_fields(lua_State *L)
{
    const fos_image *image = &((const held_image *)check_owned(L, 1, IMAGE))->image;
    bool with_pixels = lua_toboolean(L, 2);
    push_geometry(L, image, image->has_depth || image->size[2] > 1 ? 3 : 2);
    set_string(L, "type", types[image->type]);
    set_count(L, "channels", image->channels);
    set_flag(L, "integers", image->integers);
    set_flag(L, "has_place", image->has_place);
    set_flag(L, "is_drawn", image->frame && image->segment_count);
    if (with_pixels)
        set_bytes(L, "pixels", image->pixels, fos_image_bytes(image));
    return 1;
}

static void release_image(void *held)
{
    fos_image_free(&((held_image *)held)->image);
}

/* Takes over the image's memory. */
static void push_image(lua_State *L, fos_image *image, const char *name)
{
    held_image *held = push_object(L, IMAGE, sizeof *held, release_image);
    held->image = *image;
    *image = (fos_image){0};
    held->name = lua_pushstring(L, name);
    lua_setiuservalue(L, -2, 1);
}

int load_case(lua_State *L)
{
    fos_source source = read_source(L);
    luaL_argcheck(L, source.count == 1, 1, "one case");
    source.is_read_only = true;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    fos_loaded *loaded = push_loaded(L);
    lua_toclose(L, -1);
    fos_error error;
    if (fos_load_file(loaded, &source, 0, 0, &error) || fos_load_mask(loaded, &error))
        raise_error(L, &error);
    /* What is borrowed is given back as it came, so that it lasts no longer than its pixels. */
    lua_getfield(L, 1, "cases");
    lua_rawgeti(L, -1, 1);
    if (loaded->image.capacity)
        push_image(L, &loaded->image, loaded->image_name);
    else
        lua_rawgeti(L, -1, 1);
    if (loaded->mask.capacity)
        push_image(L, &loaded->mask, loaded->mask_name);
    else
        lua_getfield(L, -2, "mask");
    lua_pushstring(L, loaded->remarks.text);
    return 3;
}
