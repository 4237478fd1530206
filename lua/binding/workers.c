/* Runs tasks on threads, each with a Lua state of its own. Only strings and read-only tables pass
 * between states. A worker calls the module once, with the shared text and the tables, and gets
 * the function that turns a task's text into its result's. */
#include "binding.h"

#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>

#define RUN_KEY "foschia.run_task"

enum { MODULE = 1, SHARED, TABLES, TASKS, THREADS, COLLECT };

typedef struct job {
    lua_State *main;
    const fos_registry *registry;
    const char *path, *module, *shared;
    fos_names tasks;
    fos_table **tables;
    size_t table_count;
    char **results;
} job;

typedef struct step {
    job *work;
    size_t index;
} step;

static int load_module(lua_State *L)
{
    const job *work = lua_touserdata(L, 1);
    lua_getglobal(L, "require");
    lua_pushstring(L, work->module);
    lua_call(L, 1, 1);
    lua_pushstring(L, work->shared);
    lua_newtable(L);
    for (size_t i = 0; i < work->table_count; i++) {
        *push_owner(L, TABLE, NULL) = work->tables[i];
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_call(L, 2, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, RUN_KEY);
    return 0;
}

static void close_worker(void *worker)
{
    lua_close(worker);
}

static void *open_worker(void *context, fos_error *error)
{
    const job *work = context;
    lua_State *L = binding_new_state(work->registry, work->path);
    if (!L) {
        (void)fos_fail_memory(error);
    } else if (call_protected(L, load_module, context, error)) {
        lua_close(L);
        L = NULL;
    }
    return L;
}

static int call_task(lua_State *L)
{
    const step *at = lua_touserdata(L, 1);
    lua_getfield(L, LUA_REGISTRYINDEX, RUN_KEY);
    lua_pushstring(L, at->work->tasks.items[at->index]);
    lua_call(L, 1, 1);
    at->work->results[at->index] = strdup(luaL_checkstring(L, -1));
    if (!at->work->results[at->index])
        raise_no_memory(L);
    lua_gc(L, LUA_GCCOLLECT); /* the task's models are larger than the collector knows */
    return 0;
}

static int run_task(void *context, void *worker, size_t index, fos_error *error)
{
    return call_protected(worker, call_task, &(step){context, index}, error);
}

static int call_collect(lua_State *L)
{
    const step *at = lua_touserdata(L, 1);
    lua_rawgetp(L, LUA_REGISTRYINDEX, at->work);
    lua_pushinteger(L, (lua_Integer)at->index + 1);
    lua_pushstring(L, at->work->results[at->index]);
    free(at->work->results[at->index]);
    at->work->results[at->index] = NULL;
    lua_call(L, 2, 0);
    return 0;
}

static int collect_task(void *context, size_t index, fos_error *error)
{
    return call_protected(((job *)context)->main, call_collect, &(step){context, index}, error);
}

static int run_tasks(lua_State *L)
{
    luaL_checktype(L, TABLES, LUA_TTABLE);
    luaL_checktype(L, COLLECT, LUA_TFUNCTION);
    size_t threads = check_position(L, THREADS, FOS_MAX_THREADS) + 1;
    job work = {.main = L,
                .registry = binding_registry(L),
                .module = luaL_checkstring(L, MODULE),
                .shared = luaL_checkstring(L, SHARED),
                .tasks = check_names(L, TASKS),
                .table_count = lua_rawlen(L, TABLES)};
    work.results = push_memory(L, work.tasks.count, sizeof(char *));
    work.tables = push_memory(L, work.table_count, sizeof(fos_table *));
    for (size_t i = 0; i < work.table_count; i++) {
        lua_rawgeti(L, TABLES, (lua_Integer)i + 1);
        work.tables[i] = check_owned(L, -1, TABLE);
        lua_pop(L, 1);
    }
    lua_getglobal(L, "package");
    lua_getfield(L, -1, "path");
    work.path = luaL_checkstring(L, -1);

    lua_pushvalue(L, COLLECT);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &work);
    fos_tasks tasks = {work.tasks.count, &work, open_worker, close_worker, run_task, collect_task};
    fos_error error;
    int status = fos_tasks_run(&tasks, threads, &error);
    for (size_t i = 0; i < work.tasks.count; i++)
        free(work.results[i]);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &work);
    if (status)
        raise_error(L, &error);
    return 0;
}

void open_workers(lua_State *L)
{
    static const luaL_Reg functions[] = {{"run_tasks", run_tasks}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    set_count(L, "processors", fos_processor_count());
    set_count(L, "max_threads", FOS_MAX_THREADS);
}
