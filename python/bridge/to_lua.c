/* Python's values as Lua's. Arrays and functions are lent until the call ends. */
#include "bridge.h"
#include "lua/binding/arrays.h"

#include <string.h>

_Noreturn static void raise_python(lua_State *L)
{
    raise_error(L, &(fos_error){.message = "an exception in Python"});
}

/* Takes over a new reference, or the exception that came in its place. */
static PyObject *hold(lua_State *L, call *during, PyObject *made)
{
    bool is_held = made && PyList_Append(during->held, made) == 0;
    Py_XDECREF(made);
    if (!is_held)
        raise_python(L);
    return made;
}

static void push_bytes(lua_State *L, PyObject *bytes)
{
    lua_pushlstring(L, PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes));
}

/* A file's name may hold bytes that are no UTF-8, which Python keeps as lone surrogates. */
static void push_text(lua_State *L, call *during, PyObject *text)
{
    Py_ssize_t size;
    const char *bytes = PyUnicode_AsUTF8AndSize(text, &size);
    if (bytes) {
        lua_pushlstring(L, bytes, (size_t)size);
        return;
    }
    PyErr_Clear();
    push_bytes(L, hold(L, during, PyUnicode_AsEncodedString(text, "utf-8", "surrogateescape")));
}

/* The held view keeps the memory in place, so this buffer need not. */
static void push_view(lua_State *L, PyObject *view)
{
    Py_buffer about;
    if (PyObject_GetBuffer(view, &about, PyBUF_RECORDS_RO) < 0)
        raise_python(L);
    bool has_one_stride = about.ndim == 1 || PyBuffer_IsContiguous(&about, 'C');
    lent_array lent = {.items = about.buf,
                       .count = (size_t)(about.len / about.itemsize),
                       .item_size = (size_t)about.itemsize,
                       .stride = about.ndim == 1 ? about.strides[0] : about.itemsize,
                       .is_float64 = !strcmp(about.format, "d") || !strcmp(about.format, "=d")};
    PyBuffer_Release(&about);
    if (!has_one_stride) {
        PyErr_SetString(PyExc_ValueError, "an array of several axes must be contiguous");
        raise_python(L);
    }
    push_array(L, lent);
}

void keep_exception(call *during)
{
    if (during->raised[0])
        PyErr_Clear();
    else
        PyErr_Fetch(&during->raised[0], &during->raised[1], &during->raised[2]);
}

typedef struct lent_function {
    call *during;
    PyObject *function;
} lent_function;

/* Lua runs without the GIL. What the function returns is dropped. */
static int call_python(lua_State *L)
{
    const lent_function *lent = check_owned(L, lua_upvalueindex(1), RESOURCE);
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *arguments = lent->during->raised[0] ? NULL : tuple_of(L, lent->during, 1);
    PyObject *result = arguments ? PyObject_CallObject(lent->function, arguments) : NULL;
    if (!result)
        keep_exception(lent->during);
    Py_XDECREF(arguments);
    Py_XDECREF(result);
    PyGILState_Release(lock);
    if (!result)
        raise_python(L);
    return 0;
}

static void push_function(lua_State *L, call *during, PyObject *function)
{
    lent_function *lent = push_object(L, RESOURCE, sizeof *lent, NULL);
    *lent = (lent_function){during, hold(L, during, Py_NewRef(function))};
    close_with_loans(L);
    lua_pushcclosure(L, call_python, 1);
}

/* Each container is copied first, since `to_plain` may let another thread change it. */
static void push_list(lua_State *L, call *during, PyObject *list, int depth)
{
    PyObject *items = hold(L, during, PySequence_Tuple(list));
    Py_ssize_t count = PyTuple_Size(items);
    lua_createtable(L, count < INT_MAX ? (int)count : 0, 0);
    for (Py_ssize_t i = 0; i < count; i++) {
        push_object_of(L, during, PyTuple_GetItem(items, i), depth + 1);
        lua_rawseti(L, -2, i + 1);
    }
}

static void push_dictionary(lua_State *L, call *during, PyObject *dictionary, int depth)
{
    PyObject *fields = hold(L, during, PyDict_Copy(dictionary)), *key, *value;
    lua_newtable(L);
    for (Py_ssize_t at = 0; PyDict_Next(fields, &at, &key, &value);) {
        push_object_of(L, during, key, depth + 1);
        push_object_of(L, during, value, depth + 1);
        lua_rawset(L, -3);
    }
}

void push_object_of(lua_State *L, call *during, PyObject *value, int depth)
{
    if (depth == MAX_DEPTH) {
        PyErr_SetString(PyExc_ValueError, "an argument is nested too deeply, or within itself");
        raise_python(L);
    }
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (value == Py_None) {
        lua_pushnil(L);
    } else if (PyUnicode_Check(value)) {
        push_text(L, during, value);
    } else if (PyFloat_Check(value)) {
        lua_pushnumber(L, PyFloat_AsDouble(value));
    } else if (PyBool_Check(value)) {
        lua_pushboolean(L, value == Py_True);
    } else if (PyLong_Check(value)) {
        lua_pushinteger(L, PyLong_AsLongLong(value));
        if (PyErr_Occurred())
            raise_python(L);
    } else if (PyBytes_Check(value)) {
        push_bytes(L, value);
    } else if (PyList_Check(value) || PyTuple_Check(value)) {
        push_list(L, during, value, depth);
    } else if (PyDict_Check(value)) {
        push_dictionary(L, during, value, depth);
    } else if (PyMemoryView_Check(value)) {
        push_view(L, hold(L, during, PyMemoryView_FromObject(value)));
    } else if (PyCallable_Check(value)) {
        push_function(L, during, value);
    } else {
        PyObject *plain = PyObject_CallFunctionObjArgs(during->to_plain, value, NULL);
        push_object_of(L, during, hold(L, during, plain), depth + 1);
    }
}
