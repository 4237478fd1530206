/* Features' captions, and their zones on a case. */
#include "lib/cases/inspection.h"
#include "contours.h"
#include "outlines.h"
#include "requests.h"

#include <stdlib.h>

static void release_inspection(void *inspection)
{
    fos_inspection_free(inspection);
}

static void set_words(lua_State *L, const char *field, const char *text)
{
    if (text && *text)
        set_string(L, field, text);
}

static void set_numbers(lua_State *L, const char *field, const double *numbers, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, numbers[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, field);
}

static void set_contour(lua_State *L, const char *field, const fos_view *view, uint8_t *marks,
                        uint8_t mark)
{
    push_contour(L, marks, view->image.size, mark);
    lua_setfield(L, -2, field);
}

static void push_feature(lua_State *L, const fos_inspection *all, const fos_inspected *feature)
{
    lua_newtable(L);
    set_words(L, "sequence", feature->sequence);
    set_words(L, "region", feature->region);
    set_words(L, "label", feature->caption.label);
    set_words(L, "unit", feature->caption.unit);
    set_words(L, "zone", feature->caption.zone);
    set_words(L, "reference", feature->caption.reference);
    if (!feature->marks)
        return;
    lua_newtable(L);
    set_count(L, "view", (size_t)(feature->view - all->views) + 1);
    set_contour(L, "zone", feature->view, feature->marks, FOS_IN_ZONE);
    if (*feature->caption.reference)
        set_contour(L, "reference", feature->view, feature->marks, FOS_IN_REFERENCE);
    lua_setfield(L, -2, "marks");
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

/* Whether a zone lies on the view. If none lies on any, the first is shown. */
static bool is_shown(const fos_inspection *all, size_t features, const fos_view *view)
{
    bool has_zones = false;
    for (size_t f = 0; f < features; f++) {
        if (all->features[f].view == view)
            return true;
        has_zones |= all->features[f].view != NULL;
    }
    return !has_zones && view == all->views;
}

static int inspect(lua_State *L)
{
    bool with_pictures = lua_toboolean(L, 3);
    fos_names names = check_names(L, 2);
    fos_extraction job = {0};
    read_extraction(L, &job);
    luaL_argcheck(L, job.source.count <= 1, 1, "at most one case");
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    fos_inspection *found = push_object(L, RESOURCE, sizeof *found, release_inspection);
    fos_error error;
    if (fos_inspect(&job, names, found, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t f = 0; f < names.count; f++)
        if (found->features[f].is_extracted) {
            push_feature(L, found, &found->features[f]);
            lua_setfield(L, -2, names.items[f]);
        }
    lua_newtable(L);
    for (size_t v = 0; v < found->view_count; v++) {
        const fos_view *view = &found->views[v];
        push_view(L, &job.source, view);
        set_outlines(L, &job.source, view, lua_gettop(L) - 1);
        if (with_pictures && is_shown(found, names.count, view))
            set_picture(L, &view->image);
        lua_rawseti(L, -2, (lua_Integer)v + 1);
    }
    lua_pushboolean(L, found->lacks_regions);
    fos_inspection_free(found); /* the collector does not know how large it is */
    return 3;
}

const luaL_Reg inspection_functions[] = {{"inspect", inspect}, {NULL, NULL}};
