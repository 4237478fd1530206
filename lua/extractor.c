/* extractor.lua: an extractor written in Lua. The file returns { features = NAMES, extract = f },
 * and f turns a case into values by name; docs/reference/plugins.md lists a case's fields. The file
 * is run afresh for each case, so nothing that it keeps can reach the next. To mark a feature's
 * zone, f runs again, and its calls of `case.mark` for that feature then count. */
#include "script.h"

#include <foschia/extractor.h>

#include <math.h>
#include <string.h>

typedef struct settings {
    script_source source;
    bool mask;
} settings;

typedef struct workspace {
    script script;
    fos_names names;
    fos_caption *captions;
    /* The call in hand. */
    const fos_image *image;
    const fos_region *region;
    double *values; /* NULL while it marks */
    size_t feature, slice;
    uint8_t *marks; /* NULL while it measures */
} workspace;

/* What a state keeps on its stack, after the compiled file. The script never sees either. */
enum { NAME_SET = 2, NAME_ARRAY, CAPTIONS };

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

static void read_text(lua_State *L, const char *feature, const char *field, char *text, size_t size)
{
    const workspace *self = script_of(L);
    int type = lua_getfield(L, -1, field);
    if (type != LUA_TNIL && (type != LUA_TSTRING || lua_rawlen(L, -1) >= size - 1))
        luaL_error(L, "%s: the %s of %s must be a text of under %d bytes",
                   self->script.source->file, field, feature, (int)size - 1);
    if (type != LUA_TNIL)
        memcpy(text, lua_tostring(L, -1), lua_rawlen(L, -1));
    lua_pop(L, 1);
}

static int read_captions(lua_State *L)
{
    workspace *self = script_of(L);
    const char *file = self->script.source->file;
    size_t bytes = self->names.count * sizeof *self->captions;
    self->captions = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    script_run_file(L);
    int type = lua_getfield(L, -1, "captions");
    if (type != LUA_TNIL && type != LUA_TTABLE)
        return luaL_error(L, "%s: captions must be a table, by the features' names", file);
    for (lua_pushnil(L); type == LUA_TTABLE && lua_next(L, -2); lua_pop(L, 1)) {
        lua_pushvalue(L, -2);
        if (lua_rawget(L, NAME_SET) == LUA_TNIL || !lua_istable(L, -2))
            return luaL_error(
                L, "%s: captions has '%s', and each entry must be FEATURE = { label = ... }", file,
                luaL_tolstring(L, -3, NULL));
        fos_caption *to = &self->captions[lua_tointeger(L, -1)];
        lua_pop(L, 1);
        const char *name = lua_tostring(L, -2);
        read_text(L, name, "label", to->label, sizeof to->label);
        read_text(L, name, "unit", to->unit, sizeof to->unit);
        read_text(L, name, "zone", to->zone, sizeof to->zone);
        read_text(L, name, "reference", to->reference, sizeof to->reference);
    }
    lua_settop(L, CAPTIONS);
    return 1;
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

/* Its upvalues are the features' positions by name, and the mark to make. */
static int mark(lua_State *L)
{
    const workspace *self = script_of(L);
    const char *name = luaL_checkstring(L, 1);
    if (lua_getfield(L, lua_upvalueindex(1), name) == LUA_TNIL)
        return luaL_error(L, "'%s' is not among the features", name);
    bool is_wanted = self->marks && (size_t)lua_tointeger(L, -1) == self->feature;
    lua_pop(L, 1);
    lua_remove(L, 1);
    size_t at[3];
    if (read_place(L, self->image, at) && is_wanted && at[2] == self->slice)
        self->marks[at[1] * self->image->size[0] + at[0]] |=
            (uint8_t)lua_tointeger(L, lua_upvalueindex(2));
    return 0;
}

static void set_marker(lua_State *L, const char *name, int bit)
{
    lua_pushvalue(L, NAME_SET);
    lua_pushinteger(L, bit);
    lua_pushcclosure(L, mark, 2);
    lua_setfield(L, -2, name);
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
    set_marker(L, "mark", FOS_IN_ZONE);
    set_marker(L, "mark_reference", FOS_IN_REFERENCE);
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
    if (self->marks)
        return 0;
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
    if (self && (script_call(&self->script, read_names, error) ||
                 script_call(&self->script, read_captions, error))) {
        script_close(self);
        return NULL;
    }
    return self;
}

static fos_names features(const void *state)
{
    return ((const workspace *)state)->names;
}

static int run_case(workspace *self, const fos_image *image, const fos_region *region,
                    fos_error *error)
{
    self->image = image;
    self->region = ((const settings *)self->script.source)->mask ? region : NULL;
    int status = script_call(&self->script, call_extract, error);
    self->values = NULL;
    self->marks = NULL;
    return status;
}

static int extract(void *state, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    ((workspace *)state)->values = values;
    return run_case(state, image, region, error);
}

static void write_caption(const void *state, size_t feature, fos_caption *caption)
{
    *caption = ((const workspace *)state)->captions[feature];
}

/* A zone that is the region itself needs no marks from the file. */
static int mark_zone(void *state, const fos_image *image, const fos_region *region, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    workspace *self = state;
    const fos_caption *caption = &self->captions[feature];
    uint8_t whole = (strcmp(caption->zone, "{region}") == 0 ? FOS_IN_ZONE : 0) |
                    (strcmp(caption->reference, "{region}") == 0 ? FOS_IN_REFERENCE : 0);
    if (self->region)
        fos_mark_region(image, region, slice, whole, marks);
    else
        memset(marks, whole, image->size[0] * image->size[1]);
    if (whole == FOS_IN_ZONE && !*caption->reference)
        return 0;
    self->feature = feature;
    self->slice = slice;
    self->marks = marks;
    return run_case(self, image, region, error);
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
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .caption = write_caption,
                                  .mark = mark_zone};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),          .name = "lua",         .summary = "An extractor written in Lua",
    FOS_SCHEMA(settings, schema), .check = script_check, .state_version = 1,
};

FOS_MODULE(&plugin);
