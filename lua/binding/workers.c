/* A pool of threads, each with a Lua state of its own. Only strings and read-only tables pass
 * between states. Before its first task a worker calls the module with the shared text and the
 * tables, and gets the function that turns a task's text into its result's.
 *
 * Workers take the next task as they come free, so they never wait for the owner's thread, which
 * may meanwhile withdraw tasks for other ranks. One that runs out of memory hands its task back
 * and ends, unless it was the only one. */
#include "transfer.h"

#include <foschia/caller.h>
#include <foschia/machine.h>
#include <foschia/tasks.h>

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define RUN_KEY "foschia.run_task"

/* The least that a fit takes: a Lua state, and its training rows with what a learner makes of them.
 */
enum { STATE_BYTES = 16 << 20, TABLE_COPIES = 3 };

typedef enum fate { DONE, FAILED, SKIPPED } fate;

/* A task, and later its result. */
typedef struct ticket {
    struct ticket *next;
    lua_Integer number;
    fate fate;
    char *text; /* NULL if memory ran out */
    size_t size;
} ticket;

typedef struct queue {
    ticket *first, *last;
} queue;

typedef struct pool {
    const fos_registry *registry;
    const char *path, *module, *shared; /* these and the tables are the owner's user value's */
    size_t shared_size, table_count;
    fos_table **tables;

    pthread_mutex_t lock;
    pthread_cond_t submitted, settled;
    queue waiting, finished;
    bool is_closed;
    fos_admission admission;
    size_t started, workers; /* those that have not ended */
    pthread_t threads[];
} pool;

static void enqueue(queue *line, ticket *added)
{
    added->next = NULL;
    *(line->first ? &line->last->next : &line->first) = added;
    line->last = added;
}

static ticket *dequeue(queue *line)
{
    ticket *taken = line->first;
    line->first = taken ? taken->next : NULL;
    return taken;
}

static void free_ticket(void *spent)
{
    free(((ticket *)spent)->text);
    free(spent);
}

static void rewrite(ticket *task, fate met, const char *text, size_t size)
{
    free(task->text);
    task->text = malloc(size + 1);
    task->size = size;
    task->fate = task->text ? met : FAILED;
    if (task->text)
        memcpy(task->text, text, size);
}

typedef struct step {
    const pool *from;
    ticket *task;
} step;

static void push_runner(lua_State *L, const pool *from)
{
    if (lua_getfield(L, LUA_REGISTRYINDEX, RUN_KEY) != LUA_TNIL)
        return;
    lua_getglobal(L, "require");
    lua_pushstring(L, from->module);
    lua_call(L, 1, 1);
    lua_pushlstring(L, from->shared, from->shared_size);
    lua_newtable(L);
    for (size_t i = 0; i < from->table_count; i++) {
        *push_owner(L, TABLE, NULL) = from->tables[i];
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_call(L, 2, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, RUN_KEY);
}

static int call_task(lua_State *L)
{
    const step *at = lua_touserdata(L, 1);
    push_runner(L, at->from);
    lua_pushlstring(L, at->task->text, at->task->size);
    lua_call(L, 1, 1);
    size_t size;
    const char *result = luaL_checklstring(L, -1, &size);
    rewrite(at->task, DONE, result, size);
    lua_gc(L, LUA_GCCOLLECT); /* the task's models are larger than the collector knows */
    return 0;
}

/* False if the task is to be tried again. */
static bool run_task(const pool *from, lua_State **L, ticket *task, bool is_alone)
{
    fos_error error;
    *L = *L ? *L : binding_new_state(from->registry, from->path);
    if ((*L ? call_protected(*L, call_task, 0, &(step){from, task}, &error)
            : fos_fail_memory(&error)) == 0)
        return true;
    if (!is_alone && fos_ran_out_of_memory(&error)) {
        if (*L)
            lua_close(*L);
        *L = NULL;
        return false;
    }
    fos_advise_on_memory(&error);
    rewrite(task, FAILED, error.message, strlen(error.message));
    return true;
}

static void hand_back(queue *line, ticket *task)
{
    task->next = line->first;
    line->last = line->first ? line->last : task;
    line->first = task;
}

static void settle(pool *self, ticket *task)
{
    enqueue(&self->finished, task);
    for (ticket *later; task->fate == FAILED && (later = dequeue(&self->waiting));) {
        later->fate = SKIPPED;
        enqueue(&self->finished, later);
    }
    pthread_cond_signal(&self->settled);
}

static void *work(void *shared)
{
    pool *self = shared;
    lua_State *L = NULL;
    pthread_mutex_lock(&self->lock);
    for (bool stays = true; stays && !self->is_closed;) {
        if (!self->waiting.first || !fos_admission_enter(&self->admission)) {
            pthread_cond_wait(&self->submitted, &self->lock);
            continue;
        }
        ticket *task = dequeue(&self->waiting);
        bool is_alone = self->workers == 1;
        pthread_mutex_unlock(&self->lock);
        bool has_ended = run_task(self, &L, task, is_alone);
        pthread_mutex_lock(&self->lock);
        if (has_ended)
            settle(self, task);
        else
            hand_back(&self->waiting, task);
        stays = has_ended || self->workers == 1;
        fos_admission_leave(&self->admission);
        pthread_cond_broadcast(&self->submitted);
    }
    self->workers--;
    pthread_mutex_unlock(&self->lock);
    if (L)
        lua_close(L);
    return NULL;
}

static void release_pool(void *owned)
{
    pool *self = owned;
    pthread_mutex_lock(&self->lock);
    self->is_closed = true;
    pthread_cond_broadcast(&self->submitted);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->started; i++)
        pthread_join(self->threads[i], NULL);
    for (ticket *left; (left = dequeue(&self->waiting)) || (left = dequeue(&self->finished));)
        free_ticket(left);
    pthread_cond_destroy(&self->submitted);
    pthread_cond_destroy(&self->settled);
    pthread_mutex_destroy(&self->lock);
}

enum { MODULE = 1, SHARED, TABLES, THREADS, PATH, BORROWED };

static int new_pool(lua_State *L)
{
    luaL_checktype(L, TABLES, LUA_TTABLE);
    size_t threads = check_position(L, THREADS, FOS_MAX_THREADS) + 1;
    pool made = {.registry = binding_registry(L),
                 .module = luaL_checkstring(L, MODULE),
                 .path = luaL_checkstring(L, PATH),
                 .table_count = lua_rawlen(L, TABLES),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .submitted = PTHREAD_COND_INITIALIZER,
                 .settled = PTHREAD_COND_INITIALIZER};
    made.shared = luaL_checklstring(L, SHARED, &made.shared_size);
    lua_settop(L, PATH);
    made.tables = push_memory(L, made.table_count, sizeof(fos_table *));
    size_t largest = 0;
    for (size_t i = 0; i < made.table_count; i++) {
        const fos_table *table = made.tables[i] = check_owned_item(L, TABLES, i, TABLE);
        size_t bytes = table->rows * table->columns * sizeof *table->values;
        largest = bytes > largest ? bytes : largest;
    }
    size_t least = STATE_BYTES + TABLE_COPIES * largest;
    made.admission = fos_admission_start(threads, 2 * least, least);
    pool *self = push_object(L, POOL, sizeof *self + threads * sizeof(pthread_t), release_pool);
    *self = made;
    keep_below(L, BORROWED);
    int cause = 0;
    pthread_mutex_lock(&self->lock);
    while (self->started < self->admission.threads &&
           (cause = fos_thread_start(&self->threads[self->started], work, self)) == 0)
        self->workers = ++self->started;
    pthread_mutex_unlock(&self->lock);
    return self->started ? 1 : luaL_error(L, FOS_NO_THREAD, strerror(cause));
}

static int pool_submit(lua_State *L)
{
    pool *self = check_owned(L, 1, POOL);
    lua_Integer number = luaL_checkinteger(L, 2);
    size_t size;
    const char *text = luaL_checklstring(L, 3, &size);
    ticket *task = calloc(1, sizeof *task);
    if (task)
        rewrite(task, DONE, text, size);
    if (!task || !task->text) {
        free(task);
        raise_no_memory(L);
    }
    task->number = number;
    pthread_mutex_lock(&self->lock);
    enqueue(&self->waiting, task);
    pthread_cond_signal(&self->submitted);
    pthread_mutex_unlock(&self->lock);
    return 0;
}

/* Pushes the next ticket's number, text and fate, once there is one or the deadline has passed. */
static int push_next(lua_State *L, pool *self, queue *line, double seconds)
{
    static const char *const fates[] = {
        [DONE] = "done", [FAILED] = "failed", [SKIPPED] = "skipped"};
    void **owner = push_owner(L, RESOURCE, free_ticket);
    lua_toclose(L, -1);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    double whole, part = modf(seconds + 1e-9 * (double)until.tv_nsec, &whole);
    until = (struct timespec){until.tv_sec + (time_t)whole, (long)(1e9 * part)};

    pthread_mutex_lock(&self->lock);
    while (!line->first && seconds > 0 &&
           pthread_cond_timedwait(&self->settled, &self->lock, &until) == 0)
        continue;
    const ticket *next = *owner = dequeue(line);
    pthread_mutex_unlock(&self->lock);
    if (!next)
        return 0;
    lua_pushinteger(L, next->number);
    if (next->text)
        lua_pushlstring(L, next->text, next->size);
    else
        lua_pushliteral(L, "out of memory");
    lua_pushstring(L, fates[next->fate]);
    return 3;
}

static int pool_withdraw(lua_State *L)
{
    pool *self = check_owned(L, 1, POOL);
    return push_next(L, self, &self->waiting, 0);
}

static int pool_wait(lua_State *L)
{
    pool *self = check_owned(L, 1, POOL);
    return push_next(L, self, &self->finished, luaL_checknumber(L, 2));
}

static int default_threads(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)fos_default_threads());
    return 1;
}

static int ran_out_of_memory(lua_State *L)
{
    fos_error error;
    fos_error_set(&error, "%s", luaL_tolstring(L, 1, NULL));
    lua_pushboolean(L, fos_ran_out_of_memory(&error));
    return 1;
}

const luaL_Reg pool_methods[] = {
    {"submit", pool_submit}, {"withdraw", pool_withdraw}, {"wait", pool_wait}, {NULL, NULL}};

const luaL_Reg worker_functions[] = {{"default_threads", default_threads},
                                     {"new_pool", new_pool},
                                     {"ran_out_of_memory", ran_out_of_memory},
                                     {NULL, NULL}};
