/* Looking into a plugin's Lua file, in the sandbox that it will run in. */
#include "../script.h"
#include "binding.h"

typedef struct inquiry {
    script script;
    const char *kind, *methods;
    double *samples; /* distances, which become memberships */
    size_t count;
} inquiry;

/* Of the file and its text at indices 1 and 2. */
static inquiry *ask(lua_State *L, lua_CFunction step, double *samples, size_t count)
{
    script_source *source = push_memory(L, 1, sizeof *source);
    *source = (script_source){.file = luaL_checkstring(L, 1), .code = luaL_checkstring(L, 2)};
    void **owner = push_owner(L, RESOURCE, script_close);
    fos_error error;
    inquiry *self = *owner = script_open(sizeof *self, source, 1, &error);
    if (!self)
        raise_error(L, &error);
    self->samples = samples;
    self->count = count;
    if (script_call(&self->script, step, &error))
        raise_error(L, &error);
    return self;
}

static bool has_member(lua_State *L, const char *name, int type)
{
    return lua_istable(L, 2) && lua_getfield(L, 2, name) == type;
}

static int look_into(lua_State *L)
{
    static const char *const marks[][2] = {
        {"score", "fitness"}, {"extract", "extractor"}, {"membership", "set"}};
    inquiry *self = script_of(L);
    script_run_file(L);
    self->kind = lua_isfunction(L, 2) ? "fitness" : NULL;
    for (size_t i = 0; i < FOS_COUNT(marks); i++)
        if (has_member(L, marks[i][0], LUA_TFUNCTION))
            self->kind = marks[i][1];
    self->methods = has_member(L, "methods", LUA_TSTRING) ? lua_tostring(L, -1) : NULL;
    return 1; /* which keeps that text alive */
}

static int describe_script(lua_State *L)
{
    const inquiry *self = ask(L, look_into, NULL, 0);
    lua_pushstring(L, self->kind);
    lua_pushstring(L, self->methods);
    return 2;
}

static int sample_membership(lua_State *L)
{
    const inquiry *self = script_of(L);
    const char *file = self->script.source->file;
    script_run_file(L);
    if (!has_member(L, "membership", LUA_TFUNCTION))
        return luaL_error(L, "%s: the file must return { membership = function(distance) ... end }",
                          file);
    for (double *sample = self->samples; sample < self->samples + self->count; sample++) {
        lua_pushvalue(L, -1);
        lua_pushnumber(L, *sample);
        lua_call(L, 1, 1);
        double value = lua_type(L, -1) == LUA_TNUMBER ? lua_tonumber(L, -1) : -1;
        if (!(value >= 0 && value <= 1))
            return luaL_error(L, "%s: membership(%f) must be from 0 to 1, not %s", file, *sample,
                              luaL_tolstring(L, -1, NULL));
        *sample = value;
        lua_pop(L, 1);
    }
    return 0;
}

static int script_memberships(lua_State *L)
{
    size_t count;
    double *samples = check_numbers(L, 3, &count);
    ask(L, sample_membership, samples, count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, samples[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

const luaL_Reg script_functions[] = {
    {"describe_script", describe_script}, {"script_memberships", script_memberships}, {NULL, NULL}};
