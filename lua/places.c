#include "places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const struct places places = {
    .command = COMMAND_FOLDER "/foschia",
    .plugins = PLUGIN_FOLDER,
    .plugin_files = DATA_FOLDER "/plugins",
    .library = LUA_FOLDER,
    .modules = MODULE_FOLDER,
    .recipes = DATA_FOLDER "/recipes",
    .templates = DATA_FOLDER "/templates",
    .pkgconfig = PKGCONFIG_FOLDER,
};

int open_standard_streams(fos_error *error)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            return fos_fail(error,
                            "a standard stream is closed, and /dev/null cannot be opened: %s",
                            strerror(errno));
    return 0;
}

fos_registry *open_plugins(fos_error *error)
{
    const char *added = getenv("FOSCHIA_PLUGIN_PATH");
    char *folders;
    if (asprintf(&folders, "%s:%s", places.plugins, added ? added : "") < 0) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    fos_registry *registry = fos_registry_open(folders, error);
    free(folders);
    if (registry) {
        fos_registry_advise(registry, "`foschia plugins` lists those found, and "
                                      "FOSCHIA_PLUGIN_PATH adds folders");
    } else if (strcmp(error->parameter, "folders") == 0) {
        fos_error cause = *error;
        fos_error_set(error, "%s; check FOSCHIA_PLUGIN_PATH", cause.message);
    }
    return registry;
}
