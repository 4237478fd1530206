/* Listing plugins, and checking their specifications. */
#include "binding.h"

#include <foschia/network.h>
#include <foschia/suggestion.h>

static void release_component(void *component)
{
    fos_component_free(component);
}

static const fos_component *push_component(lua_State *L, int index, const char *kind,
                                           fos_error *error)
{
    const json_t *spec = check_json(L, index);
    void **component = push_owner(L, RESOURCE, release_component);
    *component = fos_component_new(binding_registry(L), kind, spec, error);
    lua_remove(L, -2);
    return *component;
}

const fos_component *check_component(lua_State *L, int index, const char *kind)
{
    fos_error error;
    const fos_component *component = push_component(L, index, kind, &error);
    if (!component)
        raise_error(L, &error);
    return component;
}

static int resolve(lua_State *L)
{
    fos_error error;
    const fos_component *component = push_component(L, 2, luaL_checkstring(L, 1), &error);
    if (component) {
        push_json(L, fos_component_spec(component));
        return 1;
    }
    luaL_pushfail(L);
    lua_pushstring(L, error.message);
    lua_pushstring(L, error.parameter[0] ? error.parameter : NULL);
    return 3;
}

static int resolve_network(lua_State *L)
{
    fos_error error;
    fos_architecture architecture = {binding_registry(L), check_json(L, 1)};
    json_t **resolved = push_json_owner(L);
    *resolved = fos_architecture_resolve(&architecture, &error);
    if (*resolved) {
        push_json(L, *resolved);
        return 1;
    }
    luaL_pushfail(L);
    lua_pushstring(L, error.message);
    return 2;
}

static void push_param(lua_State *L, const fos_param *param)
{
    static const char *const types[] = {
        [FOS_TYPE_INTEGER] = "integer", [FOS_TYPE_NUMBER] = "number",
        [FOS_TYPE_BOOLEAN] = "boolean", [FOS_TYPE_CHOICE] = "choice",
        [FOS_TYPE_CHOICES] = "choices", [FOS_TYPE_NAMES] = "names",
        [FOS_TYPE_TEXT] = "text",       [FOS_TYPE_DATA] = "data",
        [FOS_TYPE_WEIGHTS] = "weights", [FOS_TYPE_COMPONENT] = "component",
        [FOS_TYPE_NETWORK] = "network", [FOS_TYPE_NUMBERS] = "numbers"};
    char domain[400] = "";
    fos_param_domain(param, domain, sizeof domain);
    lua_newtable(L);
    set_string(L, "name", param->name);
    set_string(L, "summary", param->summary);
    set_string(L, "domain", domain);
    set_string(L, "default", param->type == FOS_TYPE_CHOICES ? "all" : param->preset);
    set_flag(L, "is_list", param->type == FOS_TYPE_CHOICES || param->type == FOS_TYPE_NAMES);
    set_string(L, "type", param->type < FOS_COUNT(types) ? types[param->type] : "data");
    set_string(L, "kind", param->kind);
    set_number(L, "least", param->least);
    set_number(L, "most", param->most);
    size_t count = 0;
    while (param->choices && param->choices[count])
        count++;
    push_names(L, param->choices, count);
    lua_setfield(L, -2, "choices");
}

static void push_roles(lua_State *L, const fos_plugin *plugin)
{
    static const char *const roles[] = {[FOS_ROLE_LABEL] = "label",
                                        [FOS_ROLE_VOLUME] = "volume",
                                        [FOS_ROLE_HINTS] = "hints",
                                        [FOS_ROLE_ADAPT] = "adapt",
                                        [FOS_ROLE_GIVEN] = "given",
                                        [FOS_ROLE_DERIVED] = "derived",
                                        [FOS_ROLE_SCRIPT] = "script",
                                        [FOS_ROLE_CODE] = "code",
                                        [FOS_ROLE_HASH] = "hash",
                                        [FOS_ROLE_METHODS] = "methods",
                                        [FOS_ROLE_PRETRAINED] = "pretrained",
                                        [FOS_ROLE_PRETRAINED_HASH] = "pretrained_hash",
                                        [FOS_ROLE_SPREADS] = "spreads",
                                        [FOS_ROLE_REGRID] = "regrid"};
    lua_newtable(L);
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].role && plugin->params[p].role < FOS_COUNT(roles))
            set_string(L, roles[plugin->params[p].role], plugin->params[p].name);
}

static int plugins(lua_State *L)
{
    const fos_registry *registry = binding_registry(L);
    lua_newtable(L);
    for (size_t i = 0; i < fos_registry_count(registry); i++) {
        const fos_plugin *plugin = fos_registry_plugin(registry, i);
        lua_newtable(L);
        set_string(L, "kind", plugin->kind);
        set_string(L, "name", plugin->name);
        set_string(L, "summary", plugin->summary);
        set_string(L, "methods", plugin->methods);
        set_string(L, "templates", plugin->templates);
        set_string(L, "companion", plugin->companion);
        set_string(L, "module", fos_registry_module(registry, i));
        set_count(L, "interface_version", (size_t)plugin->version);
        set_count(L, "state_version", (size_t)plugin->state_version);
        lua_newtable(L);
        for (size_t p = 0; p < plugin->param_count; p++) {
            push_param(L, &plugin->params[p]);
            lua_rawseti(L, -2, (lua_Integer)p + 1);
        }
        lua_setfield(L, -2, "params");
        push_roles(L, plugin);
        lua_setfield(L, -2, "roles");
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int kinds(lua_State *L)
{
    lua_newtable(L);
    for (size_t i = 0; fos_kind_name(i); i++) {
        lua_pushstring(L, fos_kind_name(i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int nearest(lua_State *L)
{
    const char *wanted = luaL_checkstring(L, 1);
    fos_names names = check_names(L, 2);
    luaL_argcheck(L, names.count > 0, 2, "no names");
    lua_pushstring(L, names.items[fos_nearest_name(wanted, names.items, names.count)]);
    return 1;
}

static int suggest(lua_State *L)
{
    const char *wanted = luaL_checkstring(L, 1);
    fos_names names = check_names(L, 2);
    lua_pushstring(L, fos_suggest(wanted, names.items, names.count).text);
    return 1;
}

static int call_upvalue(lua_State *L)
{
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

/* `return f(...)` erases the caller's frame, and with it the line, unless f is written in C. */
static int keep_caller(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushcclosure(L, call_upvalue, 1);
    return 1;
}

const luaL_Reg component_functions[] = {{"plugins", plugins},
                                        {"kinds", kinds},
                                        {"resolve", resolve},
                                        {"nearest", nearest},
                                        {"suggest", suggest},
                                        {"keep_caller", keep_caller},
                                        {"resolve_network", resolve_network},
                                        {NULL, NULL}};
