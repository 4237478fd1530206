/* extractor.lua: an extractor written in Lua. The file returns { features = NAMES, extract = f },
 * and f turns a case into values by name; docs/plugins.md lists a case's fields. The file is run
 * afresh for each case, so nothing that it keeps can reach the next. */
#include "script.h"

#include <foschia/extractor.h>

#include <math.h>

typedef struct settings {
    script_source source;
    bool mask;
} settings;

typedef struct workspace {
    script script;
    fos_names names;
    /* The call in hand. */
    const fos_image *image;
    const fos_region *region;
    double *values;
} workspace;

/* What a state keeps on its stack, after the compiled file. The script never sees either. */
enum { NAME_SET = 2, NAME_ARRAY };

/* Pushes a field of the table that the file returns. */
static void push_member(lua_State *L, const char *name, int type)
{
    const workspace *self = script_of(L);
    script_run_file(L);
    if (!lua_istable(L, -1) || lua_getfield(L, -1, name) != type)
        luaL_error(L,
                   "%s: the file must return { features = { NAME, ... }, extract = function(case) "
                   "... end }",
                   self->script.source->file);
    lua_remove(L, -2);
}

static int read_names(lua_State *L)
{
    workspace *self = script_of(L);
    lua_newtable(L);
    push_member(L, "features", LUA_TTABLE);
    size_t count = lua_rawlen(L, -1);
    const char **names = lua_newuserdatauv(L, count * sizeof *names, 0);
    lua_insert(L, NAME_ARRAY);
    bool are_valid = count > 0;
    for (size_t f = 0; are_valid && f < count; f++) {
        are_valid = lua_rawgeti(L, NAME_ARRAY + 1, (lua_Integer)f + 1) == LUA_TSTRING;
        names[f] = lua_tostring(L, -1);
        lua_pushvalue(L, -1);
        are_valid = are_valid && *names[f] && lua_rawget(L, NAME_SET) == LUA_TNIL;
        if (are_valid) {
            lua_pushinteger(L, (lua_Integer)f);
            lua_remove(L, -2);
            lua_rawset(L, NAME_SET); /* which also keeps the name alive */
        }
    }
    if (!are_valid)
        return luaL_error(L, "%s: features must be a list of distinct names",
                          self->script.source->file);
    self->names = (fos_names){names, count};
    lua_settop(L, NAME_ARRAY);
    return 2;
}

/* From the arguments x, y and perhaps z, which count from 1. False outside the image. */
static bool read_place(lua_State *L, const fos_image *image, size_t *at)
{
    bool is_within = true;
    for (int a = 0; a < 3; a++) {
        lua_Integer position = a < 2 ? luaL_checkinteger(L, a + 1) : luaL_optinteger(L, 3, 1);
        at[a] = (size_t)position - 1;
        is_within = is_within && at[a] < image->size[a];
    }
    return is_within;
}

static double value_at(const fos_image *image, const size_t *at)
{
    double value;
    fos_image_doubles(image, at[0] + image->size[0] * (at[1] + image->size[1] * at[2]), 1, &value);
    return value;
}

static bool is_inside(const fos_region *region, const size_t *at)
{
    size_t index = 0;
    for (int a = 2; region && a >= 0; a--) {
        size_t offset = at[a] - region->corner[a];
        if (offset >= region->inside.size[a])
            return false;
        index = index * region->inside.size[a] + offset;
    }
    return !region || ((const uint8_t *)region->inside.pixels)[index];
}

static int pixel(lua_State *L)
{
    const workspace *self = script_of(L);
    size_t at[3];
    if (read_place(L, self->image, at))
        lua_pushnumber(L, value_at(self->image, at));
    else
        lua_pushnil(L);
    return 1;
}

static int inside(lua_State *L)
{
    const workspace *self = script_of(L);
    size_t at[3];
    lua_pushboolean(L, read_place(L, self->image, at) && is_inside(self->region, at));
    return 1;
}

static void set_triple(lua_State *L, const char *name, const size_t *values, int added)
{
    lua_newtable(L);
    for (int a = 0; a < 3; a++) {
        lua_pushinteger(L, (lua_Integer)values[a] + added);
        lua_rawseti(L, -2, a + 1);
    }
    lua_setfield(L, -2, name);
}

static void push_case(lua_State *L, const fos_image *image, const fos_region *region)
{
    static const luaL_Reg functions[] = {{"pixel", pixel}, {"inside", inside}, {NULL, NULL}};
    size_t first[3], end[3], at[3];
    luaL_newlib(L, functions);
    lua_newtable(L);
    for (int a = 0; a < 3; a++) {
        first[a] = region ? region->corner[a] : 0;
        end[a] = first[a] + (region ? &region->inside : image)->size[a];
        lua_pushnumber(L, image->spacing[a]);
        lua_rawseti(L, -2, a + 1);
    }
    lua_setfield(L, -2, "spacing");
    set_triple(L, "size", image->size, 0);
    set_triple(L, "low", first, 1);
    set_triple(L, "high", end, 0);
    lua_createtable(L, (int)(region ? region->count : fos_image_pixels(image)), 0);
    lua_Integer count = 0;
    for (at[2] = first[2]; at[2] < end[2]; at[2]++)
        for (at[1] = first[1]; at[1] < end[1]; at[1]++)
            for (at[0] = first[0]; at[0] < end[0]; at[0]++)
                if (is_inside(region, at)) {
                    lua_pushnumber(L, value_at(image, at));
                    lua_rawseti(L, -2, ++count);
                }
    lua_setfield(L, -2, "values");
}

static int call_extract(lua_State *L)
{
    const workspace *self = script_of(L);
    const char *file = self->script.source->file;
    push_member(L, "extract", LUA_TFUNCTION);
    push_case(L, self->image, self->region);
    lua_call(L, 1, 1);
    if (!lua_istable(L, -1))
        return luaL_error(L, "%s: extract must return values by name, not %s", file,
                          luaL_typename(L, -1));
    for (size_t f = 0; f < self->names.count; f++)
        self->values[f] = NAN;
    for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 2)) {
        lua_pushvalue(L, -2);
        if (lua_rawget(L, NAME_SET) == LUA_TNIL)
            return luaL_error(L, "%s: extract returned '%s', which is not among the features", file,
                              luaL_tolstring(L, -3, NULL));
        bool is_number = lua_type(L, -2) == LUA_TNUMBER;
        if (!is_number || isinf(lua_tonumber(L, -2)))
            return luaL_error(
                L, "%s: %s must be a finite number, or nil where it is undefined, not %s", file,
                lua_tostring(L, -3), is_number ? "infinity" : luaL_typename(L, -2));
        self->values[lua_tointeger(L, -1)] = lua_tonumber(L, -2);
    }
    return 0;
}

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)dimensions;
    workspace *self = script_open(sizeof *self, params, 1, error);
    if (self && script_call(&self->script, read_names, error)) {
        script_close(self);
        return NULL;
    }
    return self;
}

static fos_names features(const void *state)
{
    return ((const workspace *)state)->names;
}

static int extract(void *state, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *self = state;
    self->image = image;
    self->region = ((const settings *)self->script.source)->mask ? region : NULL;
    self->values = values;
    return script_call(&self->script, call_extract, error);
}

static bool needs_region(const void *params)
{
    return ((const settings *)params)->mask;
}

static const fos_param schema[] = {
    SCRIPT_PARAMS("a self-contained Lua file that returns { features, extract }"),
    FOS_BOOLEAN(settings, mask, true, "measure the mask's region; otherwise the whole image"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = features,
                                  .extract = extract,
                                  .close = script_close,
                                  .needs_region = needs_region,
                                  .takes_any_pixel = fos_takes_any_pixel};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),          .name = "lua",         .summary = "An extractor written in Lua",
    FOS_SCHEMA(settings, schema), .check = script_check, .state_version = 1,
};

FOS_MODULE(&plugin);
