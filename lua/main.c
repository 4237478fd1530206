/* The foschia command: loads the plugins, and hands the arguments to foschia.cli. */
#include "binding/binding.h"
#include "crash.h"
#include "places.h"

#include <foschia/activity.h>

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int run_command(lua_State *L)
{
    char **arguments = lua_touserdata(L, 1);
    lua_getglobal(L, "require");
    lua_pushliteral(L, "foschia.cli.main");
    lua_call(L, 1, 1);
    lua_newtable(L);
    for (int i = 1; arguments[0] && arguments[i]; i++) {
        lua_pushstring(L, arguments[i]);
        lua_rawseti(L, -2, i);
    }
    lua_pushvalue(L, 2);
    lua_call(L, 2, 0);
    return 0;
}

/* glibc keeps twice the largest block yet freed, and returns the rest of its free heap. Without a
 * large one, each image's scratch memory is faulted in anew. mallopt would stop it adapting. */
static void keep_free_memory(void)
{
    void *volatile block = malloc(4 << 20);
    free(block);
}

static int serve(char **arguments)
{
    fos_error error;
    bool has_output = fcntl(STDOUT_FILENO, F_GETFD) >= 0;
    fos_registry *registry = open_standard_streams(&error) ? NULL : open_plugins(&error);
    lua_State *L = registry ? binding_new_state(registry, "") : NULL;
    if (!L) {
        fprintf(stderr, "foschia: %s\n", registry ? "out of memory" : error.message);
        fos_registry_close(registry);
        return EXIT_FAILURE;
    }
    locate_plugins(registry);
    lua_pushcfunction(L, run_command);
    lua_pushlightuserdata(L, arguments);
    lua_pushboolean(L, has_output);
    bool failed = lua_pcall(L, 2, 0, 0) != LUA_OK;
    if (failed)
        fprintf(stderr, "foschia: %s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "an error");
    lua_close(L);
    /* The plugins stay: unloading them one by one would take a tenth of a short command. */
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

typedef struct command {
    char **arguments;
    int status;
} command;

static void *start(void *given)
{
    command *own = given;
    own->status = serve(own->arguments);
    return NULL;
}

int main(int count, char **arguments)
{
    (void)count;
    signal(SIGXFSZ, SIG_IGN); /* a quota then gives an error that names the file */
    keep_free_memory();
    watch_for_crashes();
    command given = {arguments, EXIT_FAILURE};
    fos_activity_run(NULL, start, &given);
    return given.status;
}
