/* What a Lua state owes the program that its thread works for. */
#include "callers.h"

#include <foschia/caller.h>

#include <stdlib.h>

static void stop(lua_State *L, lua_Debug *unused)
{
    (void)unused;
    luaL_error(L, "interrupted");
}

/* A standing hook would halve Lua's speed, and only a state's own thread may safely set one. So it
 * is set when Lua next wants memory. It stays set, so that no pcall can swallow the error. */
static void *allocate(void *L, void *block, size_t old_size, size_t size)
{
    if (size == 0) {
        free(block);
        return NULL;
    }
    if ((!block || size > old_size) && fos_is_interrupted())
        lua_sethook(L, stop, LUA_MASKCOUNT, 1);
    return realloc(block, size);
}

void heed_interrupts(lua_State *L)
{
    lua_setallocf(L, allocate, L);
}

static int tell(lua_State *L)
{
    size_t size;
    const char *topic = luaL_checkstring(L, 1), *bytes = luaL_checklstring(L, 2, &size);
    fos_caller *caller = fos_caller_get();
    if (caller)
        caller->hear(caller, topic, bytes, size);
    return 0;
}

static ssize_t write_told(void *topic, const char *bytes, size_t size)
{
    fos_caller *caller = fos_caller_get();
    if (caller)
        caller->hear(caller, topic, bytes, size);
    return (ssize_t)size;
}

static int close_told(lua_State *L)
{
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

/* The file's user value keeps its topic. */
static int open_told(lua_State *L)
{
    const char *topic = luaL_checkstring(L, 1);
    luaL_Stream *stream = lua_newuserdatauv(L, sizeof *stream, 1);
    *stream = (luaL_Stream){0};
    luaL_setmetatable(L, LUA_FILEHANDLE);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    stream->f = fopencookie((void *)topic, "w", (cookie_io_functions_t){.write = write_told});
    if (!stream->f)
        raise_no_memory(L);
    stream->closef = close_told;
    return 1;
}

const luaL_Reg caller_functions[] = {{"tell", tell}, {"open_told", open_told}, {NULL, NULL}};
