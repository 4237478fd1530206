/* Selecting features, and fitting, loading and applying models. */
#include "binding.h"

#include <foschia/learner.h>
#include <foschia/selector.h>

#include <stdlib.h>

static const fos_table *check_training(lua_State *L, int index)
{
    const fos_table *table = check_owned(L, index, TABLE);
    luaL_argcheck(L, table->classes && table->rows, index, "needs rows with classes");
    return table;
}

static int selector_traits(lua_State *L)
{
    const fos_selector *api = check_component(L, 1, "selector")->plugin->api;
    lua_pushboolean(L, api->learns);
    lua_pushboolean(L, api->select_by_retests != NULL);
    return 2;
}

/* From a list of tables at `index`, and after it a list of each one's rows of `training`. */
static const fos_retest *check_retests(lua_State *L, int index, const fos_table *training,
                                       size_t *count)
{
    luaL_checktype(L, index, LUA_TTABLE);
    luaL_checktype(L, index + 1, LUA_TTABLE);
    *count = lua_rawlen(L, index);
    luaL_argcheck(L, *count > 0, index, "needs a retest");
    fos_retest *retests = push_memory(L, *count, sizeof *retests);
    for (size_t i = 0, rows; i < *count; i++) {
        luaL_checkstack(L, LUA_MINSTACK, NULL);
        retests[i].features = check_owned_item(L, index, i, TABLE);
        lua_rawgeti(L, index + 1, (lua_Integer)i + 1);
        retests[i].rows = check_positions(L, lua_gettop(L), training->rows, &rows);
        luaL_argcheck(L, rows == retests[i].features->rows, index + 1, "one for each row");
    }
    return retests;
}

static int select_features(lua_State *L)
{
    lua_settop(L, 5);
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 3));
    const fos_component *selector = check_component(L, 1, "selector");
    const fos_selector *api = selector->plugin->api;
    const fos_table *table = check_owned(L, 2, TABLE);
    fos_error error;
    if (api->learns && table->target && !api->takes_any_outcome) {
        fos_error_set(&error,
                      "it chooses features by the classes, and '%s' is a number. Leave it "
                      "out, or take a selector that works for any outcome",
                      table->target_name);
        raise_from(L, selector, &error);
    }
    if (api->learns && (!table->target || table->rows == 0))
        check_training(L, 2);
    size_t count, retest_count = 0;
    const fos_retest *retests =
        api->select_by_retests ? check_retests(L, 4, table, &retest_count) : NULL;
    size_t *columns = push_memory(L, table->columns, sizeof *columns);
    if (retests ? api->select_by_retests(selector->params, table, retests, retest_count, columns,
                                         &count, &error)
                : api->select(selector->params, table, &random, columns, &count, &error))
        raise_from(L, selector, &error);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, table->names[columns[i]]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static void release_fit(void *fit)
{
    fos_fit_free(fit);
}

/* Pushes a fit that keeps alive the two values on top of the stack: the learner and its resources.
 */
static fos_fit *push_fit(lua_State *L)
{
    fos_fit *fit = push_object(L, RESOURCE, sizeof *fit, release_fit);
    keep_below(L, 2);
    return fit;
}

/* Pushes the resources at `index`, or nil if the learner takes none. */
static const fos_resources *push_resources_of(lua_State *L, const fos_component *learner, int index)
{
    if (!fos_learner_large(learner)) {
        lua_pushnil(L);
        return NULL;
    }
    lua_pushvalue(L, index);
    return check_owned(L, index, RESOURCES);
}

static int learner_needs(lua_State *L)
{
    const fos_component *learner = check_component(L, 1, "learner");
    const fos_large_learner *large = fos_learner_large(learner);
    lua_pushboolean(L, large != NULL);
    lua_pushstring(L, large ? large->pretrained(learner->params) : NULL);
    return 2;
}

static int learner_predicts(lua_State *L)
{
    static const char *const names[] = {"classes", "number", "survival", NULL};
    fos_outcome outcome = 1 << luaL_checkoption(L, 2, NULL, names);
    lua_pushboolean(L, fos_learner_predicts(check_component(L, 1, "learner"), outcome));
    return 1;
}

static void require_outcome(lua_State *L, const fos_component *learner, fos_outcome outcome)
{
    fos_error error;
    if (fos_learner_predicts(learner, outcome))
        return;
    fos_error_set(&error, "it does not predict %s",
                  outcome & FOS_OUTCOME_CLASSES  ? "classes"
                  : outcome & FOS_OUTCOME_NUMBER ? "a number"
                                                 : "survival");
    raise_from(L, learner, &error);
}

static int rehearse(lua_State *L)
{
    const fos_table *columns = check_owned(L, 2, TABLE);
    const fos_resources *resources = check_owned(L, 3, RESOURCES);
    const fos_component *learner = check_component(L, 1, "learner");
    const fos_large_learner *large = fos_learner_large(learner);
    fos_error error;
    if (large && large->rehearse(learner->params, columns, resources, &error))
        raise_from(L, learner, &error);
    return 0;
}

static void push_model(lua_State *L, int fit_index, fos_model *model)
{
    *push_owner(L, MODEL, NULL) = model;
    lua_pushvalue(L, fit_index);
    lua_setiuservalue(L, -2, 1);
}

static int fit_models(lua_State *L)
{
    lua_settop(L, 4);
    const fos_table *table = check_owned(L, 2, TABLE);
    if (!table->target || table->rows == 0)
        check_training(L, 2);
    fos_random random = fos_random_start((uint64_t)luaL_checkinteger(L, 3));
    const fos_component *learner = check_component(L, 1, "learner");
    require_outcome(L, learner, fos_table_outcome(table));
    const fos_learner *api = learner->plugin->api;
    const fos_resources *resources = push_resources_of(L, learner, 4);
    fos_fit *fit = push_fit(L);
    int fit_index = lua_gettop(L);
    fos_error error;
    int status = resources
                     ? api->large->fit(learner->params, table, resources, &random, fit, &error)
                     : api->fit(learner->params, table, &random, fit, &error);
    if (status)
        fos_error_locate(&error, "learner.%s", learner->plugin->name);
    if (status && !(resources && fit->count))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t i = 0; i < fit->count; i++) {
        push_model(L, fit_index, fit->models[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_pushinteger(L, (lua_Integer)fit->chosen + 1);
    lua_pushboolean(L, fit->is_front);
    lua_pushstring(L, status ? error.message : NULL);
    return 4;
}

static int load_model(lua_State *L)
{
    lua_settop(L, 4);
    bool is_number = lua_isnil(L, 3);
    fos_names classes = is_number ? (fos_names){0} : check_names(L, 3);
    luaL_argcheck(L, is_number || (classes.count >= 1 && classes.count <= FOS_MAX_CLASSES), 3,
                  "too many or none");
    const json_t *state = check_json(L, 2);
    const fos_component *learner = check_component(L, 1, "learner");
    require_outcome(L, learner,
                    is_number ? FOS_OUTCOME_NUMBER | FOS_OUTCOME_SURVIVAL : FOS_OUTCOME_CLASSES);
    const fos_learner *api = learner->plugin->api;
    const fos_resources *resources = push_resources_of(L, learner, 4);
    fos_fit *fit = push_fit(L);
    fos_error error;
    fos_model *model = resources
                           ? api->large->load(learner->params, state, classes, resources, &error)
                           : api->load(learner->params, state, classes, &error);
    if (fos_fit_add(fit, model, &error))
        raise_error(L, &error);
    push_model(L, lua_gettop(L), fit->models[0]);
    return 1;
}

static const char *const *check_class_names(lua_State *L, const fos_model *model)
{
    fos_names classes = model->classes ? check_names(L, 2) : (fos_names){0};
    luaL_argcheck(L, classes.count == model->classes, 2, "a name for each class");
    return classes.items;
}

static int model_save(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const char *const *classes = check_class_names(L, model);
    json_t **state = push_json_owner(L);
    *state = model->methods->save(model, classes);
    if (!*state)
        raise_no_memory(L);
    push_json(L, *state);
    return 1;
}

static int model_describe(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const char *const *classes = check_class_names(L, model);
    char **text = (char **)push_owner(L, RESOURCE, free);
    size_t size;
    FILE *out = open_memstream(text, &size);
    if (!out)
        raise_no_memory(L);
    model->methods->describe(model, classes, out);
    if (fclose(out) || !*text)
        raise_no_memory(L);
    lua_pushlstring(L, *text, size);
    return 1;
}

static int model_size(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    lua_newtable(L);
    set_count(L, "rules", model->size.rules);
    set_count(L, "conditions", model->size.conditions);
    set_count(L, "features", model->size.features);
    set_count(L, "parameters", model->size.parameters);
    if (model->methods->estimate)
        set_count(L, "slopes", model->size.slopes);
    return 1;
}

static int model_features(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    if (!model->methods->features)
        return 0;
    fos_names names = model->methods->features(model);
    push_names(L, names.items, names.count);
    return 1;
}

static int model_arrays(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    if (!model->methods->arrays)
        return 0;
    fos_model_arrays arrays = model->methods->arrays(model);
    size_t bytes = 0;
    for (size_t i = 0; i < arrays.count; i++)
        bytes += fos_array_count(&arrays.items[i]) * sizeof(float);
    lua_pushinteger(L, (lua_Integer)bytes);
    lua_pushboolean(L, arrays.needs_pretrained);
    return 2;
}

static int model_write_arrays(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    luaL_argcheck(L, model->methods->arrays, 1, "has no arrays");
    fos_model_arrays arrays = model->methods->arrays(model);
    fos_error error;
    if (fos_safetensors_write(luaL_checkstring(L, 2), arrays.items, arrays.count, &error))
        raise_error(L, &error);
    return 0;
}

static int model_apply(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const fos_table *table = check_owned(L, 2, TABLE);
    fos_error error;
    if (model->methods->estimate
            ? model->methods->estimate(model, table, push_estimates(L, table->rows), &error)
            : model->methods->apply(model, table, push_scores(L, table->rows, model->classes),
                                    &error))
        raise_error(L, &error);
    return 1;
}

static int model_can_highlight(lua_State *L)
{
    lua_pushboolean(L, ((const fos_model *)check_owned(L, 1, MODEL))->methods->highlight != NULL);
    return 1;
}

static int model_highlight(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const fos_table *table = check_owned(L, 2, TABLE);
    const char *part = luaL_optstring(L, 3, NULL);
    luaL_argcheck(L, model->methods->highlight, 1, "cannot highlight");
    size_t area = table->picture_side * table->picture_side;
    uint8_t *maps = push_memory(L, table->rows, area);
    fos_error error;
    if (model->methods->highlight(model, table, part, push_scores(L, table->rows, model->classes),
                                  maps, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t r = 0; r < table->rows; r++) {
        lua_pushlstring(L, (const char *)maps + r * area, area);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    return 2;
}

static int model_can_trace(lua_State *L)
{
    lua_pushboolean(L, ((const fos_model *)check_owned(L, 1, MODEL))->methods->trace != NULL);
    return 1;
}

static int model_trace(lua_State *L)
{
    const fos_model *model = check_owned(L, 1, MODEL);
    const fos_table *table = check_owned(L, 2, TABLE);
    luaL_argcheck(L, model->methods->trace, 1, "cannot trace");
    luaL_argcheck(L, table->rows > 0, 2, "has no row");
    json_t **rules = push_json_owner(L);
    fos_error error;
    *rules = model->methods->trace(model, table, &error);
    if (!*rules)
        raise_error(L, &error);
    push_json(L, *rules);
    return 1;
}

const luaL_Reg model_methods[] = {{"apply", model_apply},
                                  {"save", model_save},
                                  {"describe", model_describe},
                                  {"features", model_features},
                                  {"size", model_size},
                                  {"arrays", model_arrays},
                                  {"write_arrays", model_write_arrays},
                                  {"can_highlight", model_can_highlight},
                                  {"highlight", model_highlight},
                                  {"can_trace", model_can_trace},
                                  {"trace", model_trace},
                                  {NULL, NULL}};

const luaL_Reg model_functions[] = {{"selector_traits", selector_traits},
                                    {"select", select_features},
                                    {"learner_needs", learner_needs},
                                    {"learner_predicts", learner_predicts},
                                    {"rehearse", rehearse},
                                    {"fit", fit_models},
                                    {"load_model", load_model},
                                    {NULL, NULL}};
