/* fitness.lua: a fitness written in Lua. Each fit runs the file's text in a Lua state of its own,
 * which has no files, modules or clock, and calls the function that it returns with one table.
 * docs/exfuzzy.md lists the table's fields. It is refilled for each call, so scoring makes no
 * garbage.
 *
 * Checking compiles the text and never runs it, so loading a model file cannot run code. */
#include <foschia/fitness.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct settings {
    const char *file, *code, *hash;
} settings;

typedef struct script {
    lua_State *L;
    const settings *with;
    fos_names classes;
    uint64_t seed;
    int return_line; /* of the last Lua function to return */
    /* The call in hand. */
    const fos_tally *tally;
    const fos_rule_counts *counts;
    double fitness;
} script;

/* What a state keeps on its stack between calls. The script never sees the list of CLASSES, so
 * nothing that it does to its argument can break the next call. */
enum { FUNCTION = 1, ARGUMENT, CLASSES, KEPT = CLASSES };

static script **script_of(lua_State *L)
{
    return (script **)lua_getextraspace(L);
}

static void note_return(lua_State *L, lua_Debug *frame)
{
    if (lua_getinfo(L, "l", frame) && frame->currentline > 0)
        (*script_of(L))->return_line = frame->currentline;
}

/* Makes any error value text, which starts with a line of the file if one was running. */
static int locate(lua_State *L)
{
    const char *message = luaL_tolstring(L, 1, NULL);
    lua_Debug frame;
    for (int level = 1; lua_getstack(L, level, &frame); level++) {
        if (!lua_getinfo(L, "Sl", &frame) || frame.currentline <= 0)
            continue;
        if (strncmp(message, frame.short_src, strlen(frame.short_src)) != 0)
            lua_pushfstring(L, "%s:%d: %s", frame.short_src, frame.currentline, message);
        break;
    }
    return 1;
}

/* Calls `step` with a copy of the stack, and adds its results to the stack. */
static int protect(script *self, lua_CFunction step, fos_error *error)
{
    lua_State *L = self->L;
    int kept = lua_gettop(L);
    lua_pushcfunction(L, locate);
    lua_pushcfunction(L, step);
    for (int i = 1; i <= kept; i++)
        lua_pushvalue(L, i);
    if (lua_pcall(L, kept, LUA_MULTRET, kept + 1) != LUA_OK) {
        fos_error_set(error, "%s", lua_tostring(L, -1));
        lua_settop(L, kept);
        return -1;
    }
    lua_remove(L, kept + 1);
    return 0;
}

static int compile(lua_State *L)
{
    const settings *with = (*script_of(L))->with;
    const char *name = lua_pushfstring(L, "@%s", with->file);
    if (luaL_loadbufferx(L, with->code, strlen(with->code), name, "t") != LUA_OK)
        return lua_error(L);
    return 1;
}

/* Lua's own takes the clock when it has no argument; this one takes the fit's seed. */
static int randomseed(lua_State *L)
{
    if (lua_gettop(L) == 0)
        lua_pushinteger(L, (lua_Integer)(*script_of(L))->seed);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static int open_libraries(lua_State *L)
{
    static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},
                                         {LUA_STRLIBNAME, luaopen_string},
                                         {LUA_TABLIBNAME, luaopen_table},
                                         {LUA_UTF8LIBNAME, luaopen_utf8},
                                         {LUA_MATHLIBNAME, luaopen_math}};
    for (size_t i = 0; i < FOS_COUNT(libraries); i++)
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
    lua_getfield(L, -1, "randomseed");
    lua_pushcclosure(L, randomseed, 1);
    lua_pushvalue(L, -1);
    lua_call(L, 0, 0);
    lua_setfield(L, -2, "randomseed");
    /* The hash would not cover code from elsewhere. */
    static const char *const loaders[] = {"dofile", "load", "loadfile"};
    for (size_t i = 0; i < FOS_COUNT(loaders); i++) {
        lua_pushnil(L);
        lua_setglobal(L, loaders[i]);
    }
    return 0;
}

/* Turns the compiled file into what the state keeps. */
static int run_file(lua_State *L)
{
    const script *self = *script_of(L);
    lua_call(L, 0, 1);
    if (!lua_isfunction(L, FUNCTION))
        return luaL_error(L, "%s:%d: the file must return a function, not %s", self->with->file,
                          self->return_line, luaL_typename(L, FUNCTION));
    lua_newtable(L);
    lua_newtable(L);
    lua_newtable(L);
    for (size_t c = 0; c < self->classes.count; c++) {
        lua_newtable(L);
        lua_pushstring(L, self->classes.items[c]);
        lua_setfield(L, -2, "name");
        lua_pushvalue(L, -1);
        lua_rawseti(L, CLASSES, (lua_Integer)c + 1);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    lua_setfield(L, ARGUMENT, "classes");
    return KEPT;
}

static void set_number(lua_State *L, const char *name, double value)
{
    lua_pushnumber(L, value);
    lua_setfield(L, -2, name);
}

static void set_count(lua_State *L, const char *name, size_t value)
{
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, name);
}

static void push_argument(lua_State *L, const fos_tally *tally, const fos_rule_counts *counts)
{
    for (size_t c = 0; c < tally->classes; c++) {
        lua_rawgeti(L, CLASSES, (lua_Integer)c + 1);
        set_number(L, "actual", tally->of_class[c].actual);
        set_number(L, "predicted", tally->of_class[c].predicted);
        set_number(L, "right", tally->of_class[c].right);
        lua_pop(L, 1);
    }
    double metrics[FOS_METRIC_COUNT];
    fos_tally_metrics(tally, FOS_NO_POSITIVE, metrics);
    lua_pushvalue(L, ARGUMENT);
    set_number(L, "accuracy", metrics[FOS_ACCURACY]);
    set_number(L, "balanced_accuracy", metrics[FOS_BALANCED_ACCURACY]);
    set_number(L, "macro_f1", metrics[FOS_MACRO_F1]);
    set_number(L, "mcc", metrics[FOS_MCC]);
    set_number(L, "rows", tally->total);
    set_number(L, "uncovered", tally->uncovered);
    set_count(L, "rules", counts->rules);
    set_count(L, "conditions", counts->conditions);
    set_count(L, "max_rules", counts->max_rules);
    set_count(L, "max_antecedents", counts->max_antecedents);
}

static int call_function(lua_State *L)
{
    script *self = *script_of(L);
    lua_pushvalue(L, FUNCTION);
    push_argument(L, self->tally, self->counts);
    lua_call(L, 1, 1);
    bool is_number = lua_type(L, -1) == LUA_TNUMBER;
    self->fitness = is_number ? lua_tonumber(L, -1) : NAN;
    if (isfinite(self->fitness))
        return 0;
    const char *result = isnan(self->fitness) ? "NaN" : "infinity";
    return luaL_error(L, "%s:%d: the fitness must be a finite number, not %s", self->with->file,
                      self->return_line, is_number ? result : luaL_typename(L, -1));
}

static void close_script(void *state)
{
    script *self = state;
    if (self && self->L)
        lua_close(self->L);
    free(self);
}

/* Leaves the compiled file on the stack. */
static script *new_script(const settings *with, fos_names classes, uint64_t seed, fos_error *error)
{
    script *self = malloc(sizeof *self);
    if (self)
        *self = (script){luaL_newstate(), with, classes, seed, .return_line = 1};
    if (self && self->L) {
        *script_of(self->L) = self;
        if (protect(self, compile, error) == 0)
            return self;
    } else {
        (void)fos_fail_memory(error);
    }
    close_script(self);
    return NULL;
}

static int check(const void *params, fos_error *error)
{
    script *compiled = new_script(params, (fos_names){0}, 0, error);
    if (!compiled) {
        snprintf(error->parameter, sizeof error->parameter, "file");
        return -1;
    }
    close_script(compiled);
    return 0;
}

static void *open_script(const void *params, fos_names classes, uint64_t seed, fos_error *error)
{
    script *self = new_script(params, classes, seed, error);
    if (!self)
        return NULL;
    lua_sethook(self->L, note_return, LUA_MASKRET, 0);
    if (protect(self, open_libraries, error) || protect(self, run_file, error)) {
        close_script(self);
        return NULL;
    }
    lua_remove(self->L, 1); /* the compiled file */
    return self;
}

static int score(const void *params, void *state, const fos_tally *tally,
                 const fos_rule_counts *counts, double *fitness, fos_error *error)
{
    (void)params;
    script *self = state;
    self->tally = tally;
    self->counts = counts;
    if (protect(self, call_function, error))
        return -1;
    *fitness = self->fitness;
    return 0;
}

static const fos_param schema[] = {
    FOS_PARAM(settings, file, FOS_TYPE_TEXT,
              "a self-contained Lua file that returns a function; more is fitter", .preset = NULL),
    FOS_TEXT(settings, code, "", "the file's text, filled in when the recipe loads"),
    FOS_TEXT(settings, hash, "", "the hash of that text, which is all that a model keeps of it"),
};

static const fos_fitness api = {.open = open_script, .score = score, .close = close_script};

static const fos_plugin plugin = {
    FOS_FITNESS(&api),
    .name = "lua",
    .summary = "A fitness written in Lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
