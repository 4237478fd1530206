/* The loader. The kernel knows kinds of plugin, and never a member's name. */
#include <foschia/registry.h>

#include <foschia/activity.h>
#include <foschia/clusterer.h>
#include <foschia/cohort.h>
#include <foschia/executor.h>
#include <foschia/extractor.h>
#include <foschia/filter.h>
#include <foschia/inference.h>
#include <foschia/layer.h>
#include <foschia/moea.h>
#include <foschia/perturbation.h>
#include <foschia/reducer.h>
#include <foschia/selector.h>
#include <foschia/suggestion.h>
#include <foschia/transformer.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLUGINS = 1024 };

static const struct {
    const char *name;
    int version;
} kinds[] = {
    {"candidates", FOS_CANDIDATES_VERSION},   {"cohort", FOS_COHORT_VERSION},
    {"inference", FOS_INFERENCE_VERSION},     {"layer", FOS_LAYER_VERSION},
    {"learner", FOS_LEARNER_VERSION},         {"set", FOS_SET_VERSION},
    {"extractor", FOS_EXTRACTOR_VERSION},     {"filter", FOS_FILTER_VERSION},
    {"clusterer", FOS_CLUSTERER_VERSION},     {"segmenter", FOS_SEGMENTER_VERSION},
    {"transformer", FOS_TRANSFORMER_VERSION}, {"executor", FOS_EXECUTOR_VERSION},
    {"fitness", FOS_FITNESS_VERSION},         {"moea", FOS_MOEA_VERSION},
    {"reader", FOS_READER_VERSION},           {"selector", FOS_SELECTOR_VERSION},
    {"reducer", FOS_REDUCER_VERSION},         {"perturbation", FOS_PERTURBATION_VERSION},
};

typedef struct entry {
    const fos_plugin *plugin;
    const char *module;
} entry;

struct fos_registry {
    entry entries[MAX_PLUGINS];
    void *handles[MAX_PLUGINS];
    size_t count, handle_count;
    const char *advice;
    fos_arena arena;
};

#define DEFERRED "-deferred.so"
#define REBUILD "rebuild it against this Foschia's headers, or remove it"

static int compare_entries(const void *first, const void *second)
{
    const fos_plugin *a = ((const entry *)first)->plugin, *b = ((const entry *)second)->plugin;
    int order = strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->name, b->name);
}

static int check_descriptor(const fos_plugin *plugin, fos_error *error)
{
    if (!plugin->kind || !plugin->name || !plugin->summary || !plugin->api)
        return fos_fail(error, "a plugin lacks its kind, name, summary or function table");
    for (size_t k = 0; k < FOS_COUNT(kinds); k++) {
        if (strcmp(kinds[k].name, plugin->kind) != 0)
            continue;
        if (kinds[k].version == plugin->version)
            return 0;
        return fos_fail(error,
                        "%s.%s was built for version %d of the %s interface, and this is "
                        "version %d; " REBUILD,
                        plugin->kind, plugin->name, plugin->version, plugin->kind,
                        kinds[k].version);
    }
    return fos_fail(error, "'%s' is not a kind of plugin that this version knows; " REBUILD,
                    plugin->kind);
}

static int add_plugin(fos_registry *registry, entry added, fos_error *error)
{
    if (check_descriptor(added.plugin, error))
        return -1;
    for (size_t i = 0; i < registry->count; i++) {
        const entry *known = &registry->entries[i];
        if (known->plugin == added.plugin) /* one folder, listed twice */
            return 0;
        if (compare_entries(known, &added) == 0)
            return fos_fail(error, "%s.%s is also in %s; rename or remove one of them",
                            added.plugin->kind, added.plugin->name, known->module);
    }
    if (registry->count == MAX_PLUGINS)
        return fos_fail(error, "more than %d plugins", MAX_PLUGINS);
    registry->entries[registry->count++] = added;
    return 0;
}

static int load_module(fos_registry *registry, const char *path, fos_error *error)
{
    if (registry->handle_count == MAX_PLUGINS)
        return fos_fail(error, "more than %d modules", MAX_PLUGINS);
    fos_activity_set(FOS_ON_ITEM, "the loading of %s", path);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    fos_activity_clear(FOS_ON_ITEM);
    if (!handle)
        return fos_fail(error, "cannot be loaded (%s); " REBUILD, dlerror());
    registry->handles[registry->handle_count++] = handle;

    const fos_module *module = dlsym(handle, "foschia_module");
    if (!module)
        return fos_fail(error, "not a Foschia module: it lacks FOS_MODULE; remove it from the "
                               "plugin folder");
    if (module->version != FOS_MODULE_VERSION)
        return fos_fail(error,
                        "built for version %d of the module interface, and this is version "
                        "%d; " REBUILD,
                        module->version, FOS_MODULE_VERSION);
    for (const fos_plugin *const *plugin = module->plugins; *plugin; plugin++)
        if (add_plugin(registry, (entry){*plugin, path}, error))
            return -1;
    return 0;
}

static int is_module(const struct dirent *file)
{
    const char *suffix = strrchr(file->d_name, '.');
    return file->d_name[0] != '.' && suffix && strcmp(suffix, ".so") == 0 &&
           !strstr(file->d_name, DEFERRED);
}

static int load_file(fos_registry *registry, const char *folder, const char *name, fos_error *error)
{
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = FOS_TAKE(&registry->arena, char, size);
    if (!path)
        return fos_fail_memory(error);
    snprintf(path, size, "%s/%s", folder, name);
    return load_module(registry, path, error) ? fos_fail_at(error, "%s", path) : 0;
}

static int load_folder(fos_registry *registry, const char *folder, fos_error *error)
{
    struct dirent **files;
    int count = scandir(folder, &files, is_module, alphasort), status = 0;
    if (count < 0) {
        fos_error_set(error, "%s: cannot list this plugin folder: %s", folder, strerror(errno));
        return fos_fail_on(error, "folders");
    }
    for (int i = 0; i < count; i++) {
        if (status == 0)
            status = load_file(registry, folder, files[i]->d_name, error);
        free(files[i]);
    }
    free(files);
    return status;
}

static int load_folders(fos_registry *registry, const char *folders, fos_error *error)
{
    char *list = fos_arena_copy(&registry->arena, folders), *rest = NULL;
    if (!list)
        return fos_fail_memory(error);
    for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
        if (load_folder(registry, folder, error))
            return -1;
    qsort(registry->entries, registry->count, sizeof(entry), compare_entries);
    return 0;
}

fos_registry *fos_registry_open(const char *folders, fos_error *error)
{
    fos_registry *registry = calloc(1, sizeof *registry);
    if (registry ? load_folders(registry, folders, error) : fos_fail_memory(error)) {
        fos_registry_close(registry);
        return NULL;
    }
    return registry;
}

void fos_registry_advise(fos_registry *registry, const char *advice)
{
    registry->advice = advice;
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int fos_registry_add(fos_registry *registry, const char *path, fos_error *error)
{
    const char *kept = fos_arena_copy(&registry->arena, path);
    if (!kept)
        return fos_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < registry->count; i++)
        if (strcmp(file_name(registry->entries[i].module), file_name(path)) != 0)
            registry->entries[count++] = registry->entries[i];
    registry->count = count;
    int status = load_module(registry, kept, error);
    qsort(registry->entries, registry->count, sizeof(entry), compare_entries);
    return status;
}

void fos_registry_close(fos_registry *registry)
{
    if (!registry)
        return;
    for (size_t i = 0; i < registry->handle_count; i++)
        dlclose(registry->handles[i]);
    fos_arena_free(&registry->arena);
    free(registry);
}

const void *fos_deferred(const fos_plugin *plugin, const char *symbol, fos_error *error)
{
    Dl_info module;
    char *path;
    if (!dladdr(plugin, &module) ||
        asprintf(&path, "%.*s/%s_%s" DEFERRED,
                 (int)(strrchr(module.dli_fname, '/') - module.dli_fname), module.dli_fname,
                 plugin->kind, plugin->name) < 0) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    const void *found = handle ? dlsym(handle, symbol) : NULL;
    if (!found)
        fos_error_set(error, "%s.%s cannot load its library: %s", plugin->kind, plugin->name,
                      dlerror());
    if (handle)
        dlclose(handle);
    free(path);
    return found;
}

const char *fos_kind_name(size_t index)
{
    return index < FOS_COUNT(kinds) ? kinds[index].name : NULL;
}

size_t fos_registry_count(const fos_registry *registry)
{
    return registry->count;
}

const fos_plugin *fos_registry_plugin(const fos_registry *registry, size_t index)
{
    return registry->entries[index].plugin;
}

const char *fos_registry_module(const fos_registry *registry, size_t index)
{
    return registry->entries[index].module;
}

const fos_plugin *fos_registry_find(const fos_registry *registry, const char *kind,
                                    const char *name, fos_error *error)
{
    const char *members[MAX_PLUGINS];
    size_t count = 0;
    for (size_t i = 0; i < registry->count; i++) {
        const fos_plugin *plugin = registry->entries[i].plugin;
        if (strcmp(plugin->kind, kind) != 0)
            continue;
        if (strcmp(plugin->name, name) == 0)
            return plugin;
        members[count++] = plugin->name;
    }
    const fos_suggestion near = fos_suggest(name, members, count);
    const char *advice = registry->advice ? registry->advice : "";
    fos_error_set(error, "there is no %s plugin '%s'%s%s%s", kind, name, near.text,
                  !*advice       ? ""
                  : near.is_near ? " "
                                 : ". ",
                  advice);
    return NULL;
}
