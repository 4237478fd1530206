/* Lua states, and calls in them. python/foschia/_lua.py sees that a state has one call at a time.
 */
#include "bridge.h"
#include "lua/binding/arrays.h"
#include "lua/places.h"

#include <dlfcn.h>

#define STATE "foschia.state"

/* Opened under the GIL at first use, and never closed: a thread may be at work until the end. */
static fos_registry *plugins;

/* Lua's own modules, such as lfs, expect their host to have published Lua's symbols. Python loads
 * an extension and its libraries privately. */
static void publish_lua(void)
{
    Dl_info about;
    if (dladdr(lua_ident, &about))
        dlopen(about.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

static void close_state(PyObject *capsule)
{
    lua_close(PyCapsule_GetPointer(capsule, STATE));
}

static PyObject *new_state(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    fos_error error;
    if (!plugins) {
        publish_lua();
        plugins = open_standard_streams(&error) ? NULL : open_plugins(&error);
    }
    if (!plugins)
        return PyErr_Format(PyExc_ImportError, "%s", error.message);
    lua_State *L = binding_new_state(plugins, "");
    if (!L)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(L, STATE, close_state);
    if (!capsule)
        lua_close(L);
    return capsule;
}

static int push_arguments(lua_State *L)
{
    call *during = lua_touserdata(L, 1);
    PyObject *arguments = lua_touserdata(L, 2);
    int count = (int)PyTuple_Size(arguments);
    for (int i = 0; i < count; i++)
        push_object_of(L, during, PyTuple_GetItem(arguments, i), 0);
    return count;
}

static int enter(lua_State *L)
{
    lua_getglobal(L, "require");
    lua_pushliteral(L, "foschia.python.entry");
    lua_call(L, 1, 1);
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    return lua_gettop(L);
}

static PyObject *run(lua_State *L, call *during, PyObject *arguments)
{
    lua_pushcfunction(L, enter);
    lua_pushcfunction(L, push_arguments);
    lua_pushlightuserdata(L, during);
    lua_pushlightuserdata(L, arguments);
    int status = lua_pcall(L, 2, LUA_MULTRET, 0);
    if (status == LUA_OK) {
        PyThreadState *own = PyEval_SaveThread();
        status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
        PyEval_RestoreThread(own);
    }
    if (during->raised[0])
        PyErr_Restore(during->raised[0], during->raised[1], during->raised[2]);
    if (PyErr_Occurred())
        return NULL;
    if (status == LUA_OK)
        return tuple_of(L, during, 1);
    return PyErr_Format(status == LUA_ERRMEM ? PyExc_MemoryError : PyExc_RuntimeError, "%s",
                        lua_type(L, -1) == LUA_TSTRING ? lua_tostring(L, -1) : "an error in Lua");
}

static PyObject *call_lua(PyObject *module, PyObject *given)
{
    (void)module;
    PyObject *capsule, *arguments;
    call during = {0};
    if (!PyArg_ParseTuple(given, "OO!OO", &capsule, &PyTuple_Type, &arguments, &during.to_plain,
                          &during.make_table))
        return NULL;
    lua_State *L = PyCapsule_GetPointer(capsule, STATE);
    during.held = L ? PyList_New(0) : NULL;
    if (!during.held)
        return NULL;
    PyObject *results = run(L, &during, arguments);
    lua_settop(L, 0);
    end_loans(L);
    Py_DECREF(during.held);
    return results;
}

static PyMethodDef functions[] = {{"new_state", new_state, METH_NOARGS, NULL},
                                  {"call", call_lua, METH_VARARGS, NULL},
                                  {NULL, NULL, 0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "foschia._bridge", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__bridge(void);

PyMODINIT_FUNC PyInit__bridge(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddStringConstant(module, "version", PACKAGE_VERSION) < 0)
        Py_CLEAR(module);
    return module;
}
