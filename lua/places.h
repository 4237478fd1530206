/* Where Foschia's parts lie. places.c is compiled twice: with the build tree's whole paths, and
 * with paths from libfoschia's folder, so that an installed copy can be moved. */
#ifndef PLACES_H
#define PLACES_H

#include <foschia/registry.h>

extern const struct places {
    const char *command;
    const char *plugins, *plugin_files; /* their modules, and their templates and companions */
    const char *library, *modules; /* of Lua files, and of the Lua modules that are written in C */
    const char *recipes, *templates;
    const char *pkgconfig;
} places;

/* A file takes the lowest free descriptor, and would get all that is written to a standard stream
 * that is closed. So each such stream is opened on /dev/null. */
int open_standard_streams(fos_error *error);

/* The bundled plugins, and those of FOSCHIA_PLUGIN_PATH. */
fos_registry *open_plugins(fos_error *error);

#endif
