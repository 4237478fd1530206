/* Fitting and applying transformers. Each gets a table whose outcome is hidden. */
#include "binding.h"

#include <foschia/transformer.h>

static fos_table unlabelled(lua_State *L, const fos_table *table)
{
    fos_table view = *table;
    view.classes = 0;
    view.class_names = NULL;
    view.target = NULL;
    view.target_name = NULL;
    view.event = NULL;
    view.label = push_memory(L, table->rows, sizeof *view.label);
    return view;
}

/* Reads three arguments: the sites' names, each row's position among them, and the clinical names.
 */
static fos_origins check_origins(lua_State *L, int first, size_t rows)
{
    fos_origins origins = {.sites = check_names(L, first), .clinical = check_names(L, first + 2)};
    if (origins.sites.count == 0)
        return origins;
    uint32_t *site = push_memory(L, rows, sizeof *site);
    read_positions(L, first + 1, origins.sites.count, site, rows);
    origins.site = site;
    return origins;
}

static int transformer_traits(lua_State *L)
{
    const fos_transformer *api = check_component(L, 1, "transformer")->plugin->api;
    lua_pushboolean(L, api->needs_sites);
    lua_pushboolean(L, api->derive != NULL);
    return 2;
}

static int fit_transformer(lua_State *L)
{
    lua_settop(L, 6);
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 2));
    fos_table training = unlabelled(L, check_owned(L, 3, TABLE));
    luaL_argcheck(L, training.rows, 3, "needs rows");
    fos_origins origins = check_origins(L, 4, training.rows);
    const fos_component *transformer = check_component(L, 1, "transformer");
    const fos_transformer *api = transformer->plugin->api;
    fos_error error;
    json_t **state = push_json_owner(L);
    *state = api->fit(transformer->params, &training, &origins, &random, &error);
    if (!*state)
        raise_from(L, transformer, &error);
    push_json(L, *state);
    return 1;
}

/* Gives a derived table what the transformer could not see. */
static int carry_over(const fos_table *from, fos_table *to, fos_error *error)
{
    if (to->rows != from->rows)
        return fos_fail(error, "it made %zu rows of %zu", to->rows, from->rows);
    return fos_table_copy_outcome(to, from, NULL, error);
}

static int transform(lua_State *L)
{
    lua_settop(L, 6);
    const fos_table *given = check_owned(L, 3, TABLE);
    fos_table table = unlabelled(L, given);
    fos_origins origins = check_origins(L, 4, table.rows);
    const json_t *state = check_json(L, 2);
    const fos_component *transformer = check_component(L, 1, "transformer");
    const fos_transformer *api = transformer->plugin->api;
    fos_error error;
    if (!api->derive) {
        if (api->apply(transformer->params, state, &table, &origins, &error))
            raise_from(L, transformer, &error);
        lua_pushvalue(L, 3);
        return 1;
    }
    fos_table **derived = push_table_owner(L);
    *derived = api->derive(transformer->params, state, &table, &origins, &error);
    if (!*derived || carry_over(given, *derived, &error))
        raise_from(L, transformer, &error);
    return 1;
}

const luaL_Reg transformer_functions[] = {{"transformer_traits", transformer_traits},
                                          {"fit_transformer", fit_transformer},
                                          {"transform", transform},
                                          {NULL, NULL}};
