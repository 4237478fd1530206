/* The extension foschia._bridge, through which Python calls the Lua library with plain data. It
 * keeps to the limited API, so one build serves Python 3.11 and later. */
#ifndef BRIDGE_H
#define BRIDGE_H

#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "lua/binding/binding.h"

#include <foschia/caller.h>

#include <stdatomic.h>

enum { MAX_DEPTH = 100 };

/* What one call holds of Python's. A Lua error jumps past any cleaning up, so all is noted here. */
typedef struct call {
    fos_caller caller;
    const atomic_bool *is_interrupted;
    PyObject *hear;       /* takes a topic and its bytes, as one tuple */
    PyObject *to_plain;   /* gives plain data for an object that is none */
    PyObject *make_table; /* takes a table's names, rows, values and categories */
    PyObject *held;       /* a list of what must outlive the Lua code */
    PyObject *raised[3];  /* the first exception of a function that Lua called */
} call;

/* Both need the GIL. The first raises Lua errors, with Python's own exception set if it had one.
 * The second raises none, and returns NULL with an exception set. */
void push_object_of(lua_State *L, call *during, PyObject *value, int depth);
PyObject *object_of(lua_State *L, const call *during, int index, int depth);

/* Takes the exception that is set, to be raised when the call ends. */
void keep_exception(call *during);

/* A tuple of the values from `first` to the top of the stack. */
PyObject *tuple_of(lua_State *L, const call *during, int first);

#endif
