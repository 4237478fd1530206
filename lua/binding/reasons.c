/* Why a rule base gave a case its class. */
#include "binding.h"

#include <foschia/regression.h>

static const fos_model *check_rulebase(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    luaL_argcheck(L, fos_rulebase_logic(model), 1, "is no rule base");
    return model;
}

static int plane_weights(lua_State *L)
{
    const fos_logic *logic = fos_rulebase_logic(check_owned(L, 1, MODEL));
    if (!logic)
        return 0;
    lua_newtable(L);
    for (size_t p = 0; p < logic->layout.planes; p++) {
        lua_pushnumber(L, logic->layout.plane_weight[p]);
        lua_rawseti(L, -2, (lua_Integer)p + 1);
    }
    return 1;
}

static void push_degrees(lua_State *L, const fos_degree *degrees, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 3);
        set_number(L, "lower", degrees[i].lower);
        set_number(L, "upper", degrees[i].upper);
        set_number(L, "mean", degrees[i].mean);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int trace_case(lua_State *L)
{
    const fos_model *model = check_rulebase(L);
    const fos_table *table = check_owned(L, 2, TABLE);
    size_t row = check_position(L, 3, table->rows);
    fos_trace trace = {.memberships = push_memory(L, model->size.conditions, sizeof(fos_degree)),
                       .firings = push_memory(L, model->size.rules, sizeof(fos_degree)),
                       .scores = push_memory(L, model->classes, sizeof(fos_degree))};
    fos_error error;
    if (fos_rulebase_trace(model, table, row, &trace, &error))
        raise_error(L, &error);
    push_degrees(L, trace.memberships, model->size.conditions);
    push_degrees(L, trace.firings, model->size.rules);
    push_degrees(L, trace.scores, model->classes);
    return 3;
}

static void push_floats(lua_State *L, const char *field, const float *values, size_t count)
{
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, values[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, field);
}

static int conclusions(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const fos_conclusion *rules = fos_regression_conclusions(model);
    if (!rules)
        return luaL_argerror(L, 1, "is no rule base for a number");
    lua_newtable(L);
    for (size_t r = 0; r < model->size.rules; r++) {
        lua_newtable(L);
        push_floats(L, "ends", rules[r].ends, fos_rulebase_logic(model)->layout.planes);
        push_floats(L, "slopes", rules[r].slopes, rules[r].slope_count);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    return 1;
}

static int flip_case(lua_State *L)
{
    const fos_model *model = check_rulebase(L);
    luaL_argcheck(L, model->classes, 1, "has no classes");
    const fos_table *table = check_owned(L, 2, TABLE);
    size_t row = check_position(L, 3, table->rows);
    size_t winner = lua_tointeger(L, 4) ? check_position(L, 4, model->classes) : model->classes;
    fos_flip flip;
    fos_error error;
    if (fos_rulebase_flip(model, table, row, winner, &flip, &error))
        raise_error(L, &error);
    if (flip.count == 0)
        return 0;
    lua_pushinteger(L, (lua_Integer)flip.winner + 1);
    lua_newtable(L);
    for (size_t i = 0; i < flip.count; i++) {
        lua_newtable(L);
        set_count(L, "variable", flip.changes[i].variable + 1);
        set_number(L, "value", flip.changes[i].value);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 2;
}

const luaL_Reg reason_functions[] = {{"plane_weights", plane_weights},
                                     {"trace", trace_case},
                                     {"conclusions", conclusions},
                                     {"flip", flip_case},
                                     {NULL, NULL}};
