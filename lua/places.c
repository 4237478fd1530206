#include "places.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char command[PATH_MAX], plugins[PATH_MAX], plugin_files[PATH_MAX], library[PATH_MAX],
    modules[PATH_MAX], recipes[PATH_MAX], templates[PATH_MAX], pkgconfig[PATH_MAX];

const struct places places = {command, plugins, plugin_files, library,
                              modules, recipes, templates,    pkgconfig};

/* `file` is a real path, so each leading "../" of `path` takes a folder off it. */
static void locate(char *place, const char *file, const char *path)
{
    const char *end = strrchr(file, '/');
    for (; strncmp(path, "../", 3) == 0; path += 3)
        while (end > file && *--end != '/')
            continue;
    if (*path == '/')
        snprintf(place, PATH_MAX, "%s", path);
    else
        snprintf(place, PATH_MAX, "%.*s/%s", (int)(end - file), file, path);
}

/* Before any thread can ask, and before the program can leave the folder that a relative name of
 * the library would start from. */
__attribute__((constructor)) static void find_places(void)
{
    Dl_info about;
    char real[PATH_MAX];
    bool is_found = dladdr(fos_kind_name(0), &about) && realpath(about.dli_fname, real);
    const char *kernel = is_found ? real : "/";
    locate(command, kernel, COMMAND_FOLDER "/foschia");
    locate(plugins, kernel, PLUGIN_FOLDER);
    locate(plugin_files, kernel, DATA_FOLDER "/plugins");
    locate(library, kernel, LUA_FOLDER);
    locate(modules, kernel, MODULE_FOLDER);
    locate(recipes, kernel, DATA_FOLDER "/recipes");
    locate(templates, kernel, DATA_FOLDER "/templates");
    locate(pkgconfig, kernel, PKGCONFIG_FOLDER);
}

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
