/* fitness.lua: a fitness written in Lua. Each fit runs the file, and calls the function that it
 * returns with one table. docs/reference/plugins.md lists the table's fields. It is refilled for
 * each call, so scoring makes no garbage. */
#include "script.h"

#include <foschia/fitness.h>

#include <math.h>

typedef struct scorer {
    script script;
    fos_names classes;
    int return_line; /* of the last Lua function to return */
    /* The call in hand. */
    const fos_tally *tally;
    const fos_rule_counts *counts;
    double fitness;
} scorer;

/* What a state keeps on its stack between calls. The script never sees the list of CLASSES, so
 * nothing that it does to its argument can break the next call. */
enum { FUNCTION = 1, ARGUMENT, CLASSES, KEPT = CLASSES };

static void note_return(lua_State *L, lua_Debug *frame)
{
    if (lua_getinfo(L, "l", frame) && frame->currentline > 0)
        ((scorer *)script_of(L))->return_line = frame->currentline;
}

/* Turns the compiled file into what the state keeps. */
static int run_file(lua_State *L)
{
    const scorer *self = script_of(L);
    script_run_file(L);
    if (lua_istable(L, -1))
        lua_getfield(L, -1, "score");
    lua_replace(L, FUNCTION);
    lua_settop(L, FUNCTION);
    if (!lua_isfunction(L, FUNCTION))
        return luaL_error(L, "%s:%d: the file must return a function, or { score = function }",
                          self->script.source->file, self->return_line);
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
    scorer *self = script_of(L);
    lua_pushvalue(L, FUNCTION);
    push_argument(L, self->tally, self->counts);
    lua_call(L, 1, 1);
    bool is_number = lua_type(L, -1) == LUA_TNUMBER;
    self->fitness = is_number ? lua_tonumber(L, -1) : NAN;
    if (isfinite(self->fitness))
        return 0;
    const char *result = isnan(self->fitness) ? "NaN" : "infinity";
    return luaL_error(L, "%s:%d: the fitness must be a finite number, not %s",
                      self->script.source->file, self->return_line,
                      is_number ? result : luaL_typename(L, -1));
}

static void *open_scorer(const void *params, fos_names classes, uint64_t seed, fos_error *error)
{
    scorer *self = script_open(sizeof *self, params, seed, error);
    if (!self)
        return NULL;
    self->classes = classes;
    self->return_line = 1;
    lua_sethook(self->script.L, note_return, LUA_MASKRET, 0);
    if (script_call(&self->script, run_file, error)) {
        script_close(self);
        return NULL;
    }
    lua_remove(self->script.L, 1); /* the compiled file */
    return self;
}

static int score(const void *params, void *state, const fos_tally *tally,
                 const fos_rule_counts *counts, double *fitness, fos_error *error)
{
    (void)params;
    scorer *self = state;
    self->tally = tally;
    self->counts = counts;
    if (script_call(&self->script, call_function, error))
        return -1;
    *fitness = self->fitness;
    return 0;
}

static const fos_param schema[] = {
    SCRIPT_PARAMS(
        "a self-contained Lua file that returns { score }, or that function alone; more is fitter"),
};

static const fos_fitness api = {.open = open_scorer, .score = score, .close = script_close};

static const fos_plugin plugin = {
    FOS_FITNESS(&api),
    .name = "lua",
    .summary = "A fitness written in Lua",
    FOS_SCHEMA(script_source, schema),
    .check = script_check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
