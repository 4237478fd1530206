/* Lua states, and calls in them. python/foschia/_lua.py sees that a state has one call at a time.
 */
#include "bridge.h"
#include "lua/binding/arrays.h"
#include "lua/binding/callers.h"
#include "lua/places.h"

#include <foschia/tasks.h>

#include <dlfcn.h>
#include <locale.h>

#define STATE "foschia.state"

/* Opened under the GIL at first use, and never closed: a thread may be at work until the end. */
static fos_registry *plugins;

/* Python may have chosen a locale with decimal commas, which files and messages must not follow. */
static locale_t plain_locale;

typedef struct state {
    lua_State *L; /* NULL once it is closed */
    bool is_for_one_call;
    atomic_bool is_interrupted;
} state;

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
    state *spent = PyCapsule_GetPointer(capsule, STATE);
    if (spent->L)
        lua_close(spent->L);
    free(spent);
}

static int open_once(fos_error *error)
{
    plain_locale = plain_locale ? plain_locale : newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain_locale)
        return fos_fail_memory(error);
    if (!plugins) {
        locale_t own = uselocale(plain_locale);
        publish_lua();
        plugins = open_standard_streams(error) ? NULL : open_plugins(error);
        uselocale(own);
    }
    return plugins ? 0 : -1;
}

static PyObject *new_state(PyObject *module, PyObject *is_for_one_call)
{
    (void)module;
    fos_error error;
    if (open_once(&error))
        return PyErr_Format(PyExc_ImportError, "%s", error.message);
    state *made = calloc(1, sizeof *made);
    PyObject *capsule = made ? PyCapsule_New(made, STATE, close_state) : NULL;
    if (!capsule) {
        free(made);
        return PyErr_NoMemory();
    }
    made->is_for_one_call = is_for_one_call == Py_True;
    made->L = binding_new_state(plugins, "");
    if (!made->L) {
        Py_DECREF(capsule);
        return PyErr_NoMemory();
    }
    heed_interrupts(made->L);
    return capsule;
}

static PyObject *interrupt(PyObject *module, PyObject *capsule)
{
    (void)module;
    state *running = PyCapsule_GetPointer(capsule, STATE);
    if (!running)
        return NULL;
    running->is_interrupted = true;
    Py_RETURN_NONE;
}

static bool has_interrupted(fos_caller *caller)
{
    return *((call *)caller)->is_interrupted;
}

static void hear(fos_caller *caller, const char *topic, const char *bytes, size_t size)
{
    call *during = (call *)caller;
    PyGILState_STATE lock = PyGILState_Ensure();
    PyObject *message = Py_BuildValue("(sy#)", topic, bytes, (Py_ssize_t)size);
    PyObject *result = message ? PyObject_CallFunctionObjArgs(during->hear, message, NULL) : NULL;
    if (!result)
        keep_exception(during);
    Py_XDECREF(message);
    Py_XDECREF(result);
    PyGILState_Release(lock);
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

/* It leaves the thread as it found it. A team for tiles would not survive a fork. */
static int run_unlocked(lua_State *L, call *during)
{
    PyThreadState *thread = PyEval_SaveThread();
    fos_caller *outer = fos_caller_get();
    locale_t own = uselocale(plain_locale);
    fos_caller_set(&during->caller);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    fos_error ignored;
    fos_tiles_grant(1, &ignored);
    fos_caller_set(outer);
    uselocale(own);
    PyEval_RestoreThread(thread);
    return status;
}

static PyObject *run(lua_State *L, call *during, PyObject *arguments)
{
    lua_pushcfunction(L, enter);
    lua_pushcfunction(L, push_arguments);
    lua_pushlightuserdata(L, during);
    lua_pushlightuserdata(L, arguments);
    int status = lua_pcall(L, 2, LUA_MULTRET, 0);
    if (status == LUA_OK)
        status = run_unlocked(L, during);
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
    call during = {.caller = {has_interrupted, hear}};
    if (!PyArg_ParseTuple(given, "OO!OOO", &capsule, &PyTuple_Type, &arguments, &during.to_plain,
                          &during.make_table, &during.hear))
        return NULL;
    state *own = PyCapsule_GetPointer(capsule, STATE);
    if (own && !own->L)
        return PyErr_Format(PyExc_ValueError, "this Lua state is closed");
    during.held = own ? PyList_New(0) : NULL;
    if (!during.held)
        return NULL;
    lua_State *L = own->L;
    during.is_interrupted = &own->is_interrupted;
    PyObject *results = run(L, &during, arguments);
    lua_settop(L, 0);
    /* At once: a traceback may keep the capsule, and the state may hold a folder's lock. */
    if (own->is_for_one_call || own->is_interrupted) {
        own->L = NULL;
        PyThreadState *thread = PyEval_SaveThread();
        lua_close(L);
        PyEval_RestoreThread(thread);
    } else {
        end_loans(L);
    }
    Py_DECREF(during.held);
    return results;
}

static PyMethodDef functions[] = {{"new_state", new_state, METH_O, NULL},
                                  {"call", call_lua, METH_VARARGS, NULL},
                                  {"interrupt", interrupt, METH_O, NULL},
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
