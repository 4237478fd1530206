/* Lua's values as Python's. Nothing here asks Lua for memory, so no Lua error can jump past a
 * reference. */
#include "bridge.h"
#include "lua/binding/packed.h"

#include <string.h>

static PyObject *text_of(const char *bytes, size_t size)
{
    return PyUnicode_DecodeUTF8(bytes, (Py_ssize_t)size, "surrogateescape");
}

/* Takes over the item, and gives up the list if there is none. */
static void fill(PyObject **list, size_t index, PyObject *made)
{
    if (made)
        PyList_SetItem(*list, (Py_ssize_t)index, made);
    else
        Py_CLEAR(*list);
}

static PyObject *names_of(fos_names names)
{
    if (!names.items)
        Py_RETURN_NONE;
    PyObject *list = PyList_New((Py_ssize_t)names.count);
    for (size_t i = 0; list && i < names.count; i++)
        fill(&list, i, text_of(names.items[i], strlen(names.items[i])));
    return list;
}

static PyObject *features_of(const call *during, const fos_table *table)
{
    PyObject *names = names_of((fos_names){table->names, table->columns}), *made = NULL;
    PyObject *categories = names ? PyList_New((Py_ssize_t)table->columns) : NULL;
    for (size_t c = 0; categories && c < table->columns; c++)
        fill(&categories, c, names_of(table->categories[c]));
    Py_ssize_t size = (Py_ssize_t)(table->rows * table->columns * sizeof *table->values);
    PyObject *values = categories ? PyByteArray_FromStringAndSize((char *)table->values, size) : 0;
    if (values)
        made = PyObject_CallFunction(during->make_table, "OnOO", names, (Py_ssize_t)table->rows,
                                     values, categories);
    Py_XDECREF(names);
    Py_XDECREF(categories);
    Py_XDECREF(values);
    return made;
}

static PyObject *scalar_of(item one)
{
    if (one.kind == STRING)
        return text_of(one.text, one.length);
    if (one.kind == NUMBER)
        return PyFloat_FromDouble(one.number);
    return one.kind == FLAG ? PyBool_FromLong(one.whole != 0) : PyLong_FromLongLong(one.whole);
}

static PyObject *unpacked(any_list from)
{
    PyObject *list = PyList_New((Py_ssize_t)from.count);
    for (size_t i = 0; list && i < from.count; i++)
        fill(&list, i, scalar_of(item_at(&from, i)));
    return list;
}

/* Whether its keys are 1, 2 and so on. An empty table is a list. */
static bool is_list(lua_State *L, int table)
{
    lua_Unsigned count = 0, length = lua_rawlen(L, table);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++)
        if (!lua_isinteger(L, -2) || (lua_Unsigned)lua_tointeger(L, -2) - 1 >= length) {
            lua_pop(L, 2);
            return false;
        }
    return count == length;
}

static PyObject *list_of(lua_State *L, const call *during, int table, int depth)
{
    size_t count = lua_rawlen(L, table);
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++, lua_pop(L, 1)) {
        lua_rawgeti(L, table, (lua_Integer)i + 1);
        fill(&list, i, object_of(L, during, -1, depth + 1));
    }
    return list;
}

/* A string is taken for text, so a table of `__bytes` alone marks one that is not. */
static PyObject *dictionary_of(lua_State *L, const call *during, int table, int depth)
{
    PyObject *fields = PyDict_New();
    for (lua_pushnil(L); fields && lua_next(L, table); lua_pop(L, 1)) {
        if (lua_type(L, -2) == LUA_TSTRING && lua_type(L, -1) == LUA_TSTRING &&
            strcmp(lua_tostring(L, -2), "__bytes") == 0) {
            Py_DECREF(fields);
            return PyByteArray_FromStringAndSize(lua_tostring(L, -1),
                                                 (Py_ssize_t)lua_rawlen(L, -1));
        }
        PyObject *key = object_of(L, during, -2, depth + 1);
        PyObject *value = key ? object_of(L, during, -1, depth + 1) : NULL;
        if (!value || PyDict_SetItem(fields, key, value) < 0)
            Py_CLEAR(fields);
        Py_XDECREF(key);
        Py_XDECREF(value);
    }
    return fields;
}

static PyObject *converted(lua_State *L, const call *during, int index, int depth)
{
    void *const *owner;
    switch (lua_type(L, index)) {
    case LUA_TNIL:
        Py_RETURN_NONE;
    case LUA_TBOOLEAN:
        return PyBool_FromLong(lua_toboolean(L, index));
    case LUA_TNUMBER:
        return lua_isinteger(L, index) ? PyLong_FromLongLong(lua_tointeger(L, index))
                                       : PyFloat_FromDouble(lua_tonumber(L, index));
    case LUA_TSTRING:
        return text_of(lua_tostring(L, index), lua_rawlen(L, index));
    case LUA_TTABLE:
        return (is_list(L, index) ? list_of : dictionary_of)(L, during, index, depth);
    default:
        owner = luaL_testudata(L, index, TABLE);
        if (owner && *owner)
            return features_of(during, *owner);
        if (luaL_testudata(L, index, PACKED))
            return unpacked(check_list(L, index));
        return PyErr_Format(PyExc_TypeError, "a Lua %s is not plain data", luaL_typename(L, index));
    }
}

PyObject *object_of(lua_State *L, const call *during, int index, int depth)
{
    if (depth == MAX_DEPTH || !lua_checkstack(L, LUA_MINSTACK))
        return PyErr_Format(PyExc_ValueError, "a result is nested too deeply, or within itself");
    int top = lua_gettop(L);
    PyObject *made = converted(L, during, lua_absindex(L, index), depth);
    lua_settop(L, top);
    return made;
}

PyObject *tuple_of(lua_State *L, const call *during, int first)
{
    int count = lua_gettop(L) - first + 1;
    PyObject *values = PyTuple_New(count);
    for (int i = 0; values && i < count; i++) {
        PyObject *value = object_of(L, during, first + i, 0);
        if (value)
            PyTuple_SetItem(values, i, value);
        else
            Py_CLEAR(values);
    }
    return values;
}
