/* A session of an executor: messages between the ranks of a job. */
#include "binding.h"

#include <foschia/executor.h>

#include <stdlib.h>
#include <time.h>

typedef struct session {
    const fos_executor *api;
    void *state;
    fos_ranks ranks;
} session;

static void release_session(void *owned)
{
    session *self = owned;
    if (self->state) /* nobody closed it, so this rank failed */
        self->api->close(self->state, true);
}

static int open_session(lua_State *L)
{
    const fos_component *executor = check_component(L, 1, "executor");
    session *self = push_object(L, SESSION, sizeof *self, release_session);
    keep_below(L, 1);
    fos_error error;
    self->api = executor->plugin->api;
    self->state = self->api->open(executor->params, &self->ranks, &error);
    if (!self->state)
        raise_error(L, &error);
    setenv("FOSCHIA_EXECUTOR", "none", 1); /* a command that the recipe starts is no rank */
    lua_pushinteger(L, (lua_Integer)self->ranks.own);
    lua_pushinteger(L, (lua_Integer)self->ranks.count);
    return 3;
}

static session *check_session(lua_State *L)
{
    session *self = check_owned(L, 1, SESSION);
    luaL_argcheck(L, self->state, 1, "already closed");
    return self;
}

static int session_send(lua_State *L)
{
    const session *self = check_session(L);
    size_t rank = (size_t)luaL_checkinteger(L, 2), size;
    luaL_argcheck(L, rank < self->ranks.count && rank != self->ranks.own, 2, "not another rank");
    const char *message = luaL_checklstring(L, 3, &size);
    fos_error error;
    if (self->api->send(self->state, rank, message, size, &error))
        raise_error(L, &error);
    return 0;
}

static int session_receive(lua_State *L)
{
    const session *self = check_session(L);
    long pause = (long)(1e9 * luaL_optnumber(L, 2, 0));
    fos_envelope envelope = {0};
    fos_error error;
    if (pause > 0)
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    if (self->api->poll(self->state, &envelope, &error))
        raise_error(L, &error);
    if (!envelope.has_arrived)
        return 0;
    luaL_Buffer message;
    if (self->api->receive(self->state, envelope, luaL_buffinitsize(L, &message, envelope.size),
                           &error))
        raise_error(L, &error);
    luaL_pushresultsize(&message, envelope.size);
    lua_pushinteger(L, (lua_Integer)envelope.sender);
    return 2;
}

static int session_close(lua_State *L)
{
    session *self = check_session(L);
    self->api->close(self->state, false);
    self->state = NULL;
    return 0;
}

const luaL_Reg session_methods[] = {
    {"send", session_send}, {"receive", session_receive}, {"close", session_close}, {NULL, NULL}};

const luaL_Reg executor_functions[] = {{"open_session", open_session}, {NULL, NULL}};
