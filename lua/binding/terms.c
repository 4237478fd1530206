/* What a set plugin says of its terms: their layout, and their memberships along an axis. */
#include "binding.h"

#include <foschia/rulebase.h>
#include <foschia/set.h>

#include <math.h>

enum { MOST_STEPS = 1 << 16 };

static const fos_component *check_set(lua_State *L)
{
    if (!lua_isuserdata(L, 1))
        return check_component(L, 1, "set");
    const fos_logic *logic = fos_rulebase_logic(check_owned(L, 1, MODEL));
    luaL_argcheck(L, logic, 1, "is no rule base");
    return &logic->set;
}

static int set_layout(lua_State *L)
{
    const fos_component *set = check_component(L, 1, "set");
    const fos_set *api = set->plugin->api;
    fos_set_layout layout = api->layout(set->params);
    lua_newtable(L);
    set_flag(L, "has_widths", api->input_width != NULL);
    set_flag(L, "is_nonsingleton", api->input_width && !api->width_is_footprint);
    set_count(L, "points", layout.points);
    set_count(L, "planes", layout.planes);
    return 1;
}

/* The axis from `low` to `high` becomes [0, 1], so single precision suits any unit. */
static int trace_term(lua_State *L)
{
    double low = luaL_checknumber(L, 3), width = luaL_checknumber(L, 4) - low;
    luaL_argcheck(L, width > 0 && isfinite(width), 4, "not above the axis's start");
    size_t steps = check_position(L, 5, MOST_STEPS) + 1, rows = fos_whole_lanes(steps + 1);
    double blur = luaL_optnumber(L, 6, 0);
    size_t count;
    const double *given = check_numbers(L, 2, &count);
    const fos_component *set = check_set(L);
    const fos_set *api = set->plugin->api;
    fos_set_layout layout = api->layout(set->params);

    luaL_argcheck(L, count == layout.points, 2, "not the points of this set");
    float points[FOS_MAX_POINTS] = {0};
    for (size_t p = 0; p < count; p++)
        points[p] = (float)((given[p] - low) / width);
    float *values = push_memory(L, rows * (1 + layout.planes), sizeof *values);
    float *planes = values + rows;
    for (size_t r = 0; r <= steps; r++)
        values[r] = (float)r / (float)steps;
    fos_input input = fos_input_of(api->width_is_footprint ? (float)fmin(blur / width, 1e12) : 0);
    fos_set_measure(*set, points, input, values, rows, planes);

    lua_newtable(L);
    for (size_t p = 0; p < layout.planes; p++) {
        lua_createtable(L, (int)steps + 1, 0);
        for (size_t r = 0; r <= steps; r++) {
            lua_pushnumber(L, planes[p * rows + r]);
            lua_rawseti(L, -2, (lua_Integer)r + 1);
        }
        lua_rawseti(L, -2, (lua_Integer)p + 1);
    }
    lua_pushstring(L, set->plugin->name);
    return 2;
}

const luaL_Reg term_functions[] = {
    {"set_layout", set_layout}, {"trace_term", trace_term}, {NULL, NULL}};
