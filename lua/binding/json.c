/* Plain Lua data to and from JSON. A table is a list if it has a first element, else an object. */
#include "transfer.h"

#include <errno.h>
#include <math.h>

enum { MAX_DEPTH = 64 };

static void release_json(void *value)
{
    json_decref(value);
}

json_t **push_json_owner(lua_State *L)
{
    return (json_t **)push_owner(L, RESOURCE, release_json);
}

/* Jansson gives no reason, so clear errno before the call. */
static void refuse_text(lua_State *L, int index)
{
    if (errno == ENOMEM)
        raise_no_memory(L);
    luaL_error(L, "'%s' is not UTF-8 text", lua_tostring(L, index));
}

/* A scalar, or a container that is still empty. */
static json_t *start_value(lua_State *L, int index)
{
    json_t *value = NULL;
    switch (lua_type(L, index)) {
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(L, index));
    case LUA_TNUMBER:
        if (!isfinite(lua_tonumber(L, index)))
            luaL_error(L, "%s is not a finite number", luaL_tolstring(L, index, NULL));
        value = lua_isinteger(L, index) ? json_integer(lua_tointeger(L, index))
                                        : json_real(lua_tonumber(L, index));
        break;
    case LUA_TSTRING:
        errno = 0;
        value = json_string(lua_tostring(L, index));
        if (!value)
            refuse_text(L, index);
        break;
    case LUA_TTABLE:
        value = lua_rawlen(L, index) ? json_array() : json_object();
        break;
    default:
        luaL_error(L, "a %s is not plain data", luaL_typename(L, index));
    }
    if (!value)
        raise_no_memory(L);
    return value;
}

/* A child joins its parent before it is filled, so the root's owner frees it after an error. */
static void fill_value(lua_State *L, int index, json_t *container, int depth)
{
    if (!lua_istable(L, index))
        return;
    if (depth == MAX_DEPTH)
        luaL_error(L, "a table contains itself, or is nested too deeply");
    luaL_checkstack(L, 4, NULL);
    size_t length = lua_rawlen(L, index);
    for (size_t i = 0; i < length; i++) {
        lua_rawgeti(L, index, (lua_Integer)i + 1);
        json_t *item = start_value(L, -1);
        if (json_array_append_new(container, item))
            raise_no_memory(L);
        fill_value(L, lua_gettop(L), item, depth + 1);
        lua_pop(L, 1);
    }
    size_t keys = 0;
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        if (length ? ++keys > length : lua_type(L, -2) != LUA_TSTRING)
            luaL_error(L, "a table mixes named and unnamed values");
        if (length)
            continue;
        json_t *item = start_value(L, -1);
        errno = 0;
        if (json_object_set_new(container, lua_tostring(L, -2), item))
            refuse_text(L, -2);
        fill_value(L, lua_gettop(L), item, depth + 1);
    }
}

const json_t *check_json(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    json_t **root = push_json_owner(L);
    *root = start_value(L, index);
    fill_value(L, index, *root, 0);
    return *root;
}

void push_json(lua_State *L, const json_t *value)
{
    luaL_checkstack(L, 3, "JSON is nested too deeply");
    json_t *object = (json_t *)value; /* Jansson has no iterator over a constant object */
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        lua_newtable(L);
        for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
            push_json(L, json_object_iter_value(at));
            lua_setfield(L, -2, json_object_iter_key(at));
        }
        break;
    case JSON_ARRAY:
        lua_newtable(L);
        for (size_t i = 0; i < json_array_size(value); i++) {
            push_json(L, json_array_get(value, i));
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
        break;
    case JSON_STRING:
        lua_pushstring(L, json_string_value(value));
        break;
    case JSON_INTEGER:
        lua_pushinteger(L, json_integer_value(value));
        break;
    case JSON_REAL:
        lua_pushnumber(L, json_real_value(value));
        break;
    default: /* null becomes false, since nil would leave a hole in a list */
        lua_pushboolean(L, json_is_true(value));
    }
}

/* The buffer keeps a failure, which Jansson would overlook within a key. */
static int append(const char *text, size_t length, void *to)
{
    append_bytes(to, text, length);
    return 0;
}

static int encode(lua_State *L)
{
    size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_INDENT(lua_toboolean(L, 2) ? 1 : 0);
    const json_t *value = check_json(L, 1);
    buffer *written = push_buffer_owner(L);
    if (json_dump_callback(value, append, written, flags))
        raise_no_memory(L);
    push_buffer(L, written);
    return 1;
}

static int decode(lua_State *L)
{
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    json_t **value = push_json_owner(L);
    json_error_t cause;
    *value = json_loadb(text, size, JSON_REJECT_DUPLICATES, &cause);
    if (*value) {
        push_json(L, *value);
        return 1;
    }
    luaL_pushfail(L);
    lua_pushfstring(L, "line %d: %s", cause.line, cause.text);
    return 2;
}

const luaL_Reg json_functions[] = {{"json_encode", encode}, {"json_decode", decode}, {NULL, NULL}};
