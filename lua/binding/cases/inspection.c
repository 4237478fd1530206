/* Features' captions, and their zones on a case. */
#include "contours.h"
#include "requests.h"
#include "views.h"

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
    fos_inspection *found = push_inspection(L);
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
        add_view(L, &job.source, view, with_pictures && is_shown(found, names.count, view));
    }
    lua_pushboolean(L, found->lacks_regions);
    fos_inspection_free(found); /* the collector does not know how large it is */
    return 3;
}

const luaL_Reg inspection_functions[] = {{"inspect", inspect}, {NULL, NULL}};
