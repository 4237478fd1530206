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

/* Its bytes stay in memory until they are taken. A stream that passed them on as it was flushed
 * would give them to the wrong caller, since any thread's io.popen flushes every stream. */
typedef struct kept_stream {
    luaL_Stream stream;
    char *bytes;
    size_t size;
} kept_stream;

static int close_kept(lua_State *L)
{
    kept_stream *kept = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    bool is_whole = fclose(kept->stream.f) == 0;
    free(kept->bytes);
    return luaL_fileresult(L, is_whole, NULL);
}

static int open_kept(lua_State *L)
{
    kept_stream *kept = lua_newuserdatauv(L, sizeof *kept, 0);
    *kept = (kept_stream){0};
    luaL_setmetatable(L, LUA_FILEHANDLE);
    kept->stream.f = open_memstream(&kept->bytes, &kept->size);
    if (!kept->stream.f)
        raise_no_memory(L);
    kept->stream.closef = close_kept;
    return 1;
}

static int take_kept(lua_State *L)
{
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    luaL_argcheck(L, stream->closef == close_kept, 1, "not an open file of open_kept's");
    const kept_stream *kept = (const kept_stream *)stream;
    if (fflush(stream->f) || ferror(stream->f))
        raise_no_memory(L);
    lua_pushlstring(L, kept->bytes, kept->size);
    rewind(stream->f);
    return 1;
}

const luaL_Reg caller_functions[] = {
    {"tell", tell}, {"open_kept", open_kept}, {"take_kept", take_kept}, {NULL, NULL}};
