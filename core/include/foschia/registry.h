/* Finding plugins, and configuring them from plain data. */
#ifndef FOSCHIA_REGISTRY_H
#define FOSCHIA_REGISTRY_H

#include <foschia/plugin.h>
#include <jansson.h>

/* Immutable once open, so threads may share it. It must outlive every component made from it. */
typedef struct fos_registry fos_registry;

/* Loads every *.so in the folders of a colon-separated list. A module that cannot be loaded, was
 * built for another interface version, or repeats another's plugin is an error. A folder that
 * cannot be listed is blamed on the parameter "folders". */
FOS_API fos_registry *fos_registry_open(const char *folders, fos_error *error);
FOS_API void fos_registry_close(fos_registry *registry);

/* A sentence to follow the error for an unknown plugin, in the front end's own terms. Borrowed. */
FOS_API void fos_registry_advise(fos_registry *registry, const char *advice);

/* Loads one more module, in place of any whose file has the same name. No other thread may be using
 * the registry. */
FOS_API int fos_registry_add(fos_registry *registry, const char *path, fos_error *error);

/* The kinds of plugin that this kernel knows, from index 0 until NULL. */
FOS_API const char *fos_kind_name(size_t index);

/* Plugins are ordered by kind, then by name. */
FOS_API size_t fos_registry_count(const fos_registry *registry);
FOS_API const fos_plugin *fos_registry_plugin(const fos_registry *registry, size_t index);
FOS_API const char *fos_registry_module(const fos_registry *registry, size_t index);

FOS_API const fos_plugin *fos_registry_find(const fos_registry *registry, const char *kind,
                                            const char *name, fos_error *error);

/* Checks a specification against its plugin's schema and fills in the defaults. `spec` is a
 * plugin's name as a JSON string, or {"plugin": NAME, "params": {...}} with an optional "kind". */
FOS_API fos_component *fos_component_new(const fos_registry *registry, const char *kind,
                                         const json_t *spec, fos_error *error);
FOS_API void fos_component_free(fos_component *component);

/* The specification with every parameter spelt out, of a component from fos_component_new.
 * Borrowed. */
FOS_API const json_t *fos_component_spec(const fos_component *component);

/* Whether its name alone configures it: no parameter is required. */
FOS_API bool fos_has_defaults(const fos_plugin *plugin);

/* What a parameter accepts, in words: "a whole number from 2 to 9". */
FOS_API void fos_param_domain(const fos_param *param, char *text, size_t size);

#endif
