/* How a module describes its plugins, and how a plugin declares its parameters. */
#ifndef FOSCHIA_PLUGIN_H
#define FOSCHIA_PLUGIN_H

#include <foschia/base.h>

/* The layout of the structures in this header. Each kind's function table has its own version. */
#define FOS_MODULE_VERSION 2

/* These kinds' contracts speak of rules, tallies, stored arrays and sheets, so their headers are in
 * lib/. The kernel knows only their names and versions. */
#define FOS_CANDIDATES_VERSION 1
#define FOS_FITNESS_VERSION 1
#define FOS_LEARNER_VERSION 5
#define FOS_READER_VERSION 3
#define FOS_SEGMENTER_VERSION 2

typedef struct fos_plugin fos_plugin;

/* A plugin with checked parameters. Immutable, so any thread may use it. */
typedef struct fos_component {
    const fos_plugin *plugin;
    const void *params; /* the plugin's own parameter structure, filled in */
} fos_component;

/* A network as data, and the registry that holds its layers: what fos_network_new takes. */
typedef struct fos_architecture {
    const struct fos_registry *registry;
    const struct json_t *data;
} fos_architecture;

typedef struct fos_numbers {
    const double *items;
    size_t count;
} fos_numbers;

typedef enum fos_type {
    FOS_TYPE_INTEGER, /* int */
    FOS_TYPE_NUMBER,  /* double */
    FOS_TYPE_BOOLEAN, /* bool */
    FOS_TYPE_CHOICE,  /* int: an index into `choices` */
    FOS_TYPE_CHOICES, /* unsigned: bit i stands for choices[i]; never 0; all by default */
    FOS_TYPE_NAMES,   /* fos_names: distinct, and at least one; has no default */
    FOS_TYPE_TEXT,    /* const char * */
    FOS_TYPE_DATA,    /* const json_t *: lists and tables, which `check` must examine; no default */
    FOS_TYPE_WEIGHTS, /* const json_t *: for fos_weigh_classes */
    FOS_TYPE_COMPONENT, /* fos_component: another plugin, of `kind` */
    FOS_TYPE_NETWORK,   /* fos_architecture: checked, with its shapes; no default */
    FOS_TYPE_NUMBERS    /* fos_numbers: at least one, each within the range; has no default */
} fos_type;

/* What a parameter means to the library, which knows none by its name. */
typedef enum fos_role {
    FOS_ROLE_NONE,
    FOS_ROLE_LABEL,   /* an extractor's integer: the mask's label, if the data names none; 0: any */
    FOS_ROLE_VOLUME,  /* an extractor's boolean: an image of one slice reaches it as a volume */
    FOS_ROLE_HINTS,   /* a segmenter's boolean: when false, no seeds or boxes are read */
    FOS_ROLE_ADAPT,   /* a transformer's boolean: it adjusts an unseen site by that site's rows */
    FOS_ROLE_GIVEN,   /* the rules or the features that the plugin would otherwise have to learn */
    FOS_ROLE_DERIVED, /* filled in by the companion, so no recipe gives it and no report shows it */
    /* Texts of a plugin that runs a script. A recipe gives only the first. */
    FOS_ROLE_SCRIPT,  /* the file's path */
    FOS_ROLE_CODE,    /* its text, which no model holds */
    FOS_ROLE_HASH,    /* of that text */
    FOS_ROLE_METHODS, /* optional: the `methods` that a Lua script returns */
    /* Texts of an extractor that reads pretrained weights. A recipe gives the first: a name on the
     * hub, or a safetensors file. `open` finds the file's path there, but "" and "random" stay. */
    FOS_ROLE_PRETRAINED,
    FOS_ROLE_PRETRAINED_HASH, /* "" by default; a saved model's, which refuses any other file */
    /* Data of a learner or a plugin within it: { FEATURE: SPREAD }, which a pipeline's
     * `uncertainty` measures for each fit. It is empty when a model is loaded. */
    FOS_ROLE_SPREADS,
    FOS_ROLE_REGRID /* an extractor's boolean: when false, a mask on another grid is refused */
} fos_role;

/* The one declaration of a parameter. Checking, help and the run record derive from it. */
typedef struct fos_param {
    const char *name;
    fos_type type;
    fos_role role;
    size_t offset;              /* of the field in the plugin's parameter structure */
    const char *preset;         /* the default, as JSON */
    double least, most;         /* inclusive */
    const char *const *choices; /* ends with NULL */
    const char *kind;
    const char *summary;
    /* Of a network, which the kernel cannot read: checks it, and returns it spelt out. */
    struct json_t *(*resolve)(const fos_architecture *architecture, fos_error *error);
} fos_param;

/* Rows of a schema. The parameter is named after `field` of the structure `owner`. Each row ends
 * with its summary, which `.role = ...` may follow. */
#define FOS_PARAM(owner, field, tag, ...)                                                          \
    {                                                                                              \
        .name = #field, .type = (tag), .offset = offsetof(owner, field), .summary = __VA_ARGS__    \
    }
#define FOS_INTEGER(owner, field, value, low, high, ...)                                           \
    FOS_PARAM(owner, field, FOS_TYPE_INTEGER, __VA_ARGS__, .preset = #value, .least = (low),       \
              .most = (high))
#define FOS_NUMBER(owner, field, value, low, high, ...)                                            \
    FOS_PARAM(owner, field, FOS_TYPE_NUMBER, __VA_ARGS__, .preset = #value, .least = (low),        \
              .most = (high))
#define FOS_BOOLEAN(owner, field, value, ...)                                                      \
    FOS_PARAM(owner, field, FOS_TYPE_BOOLEAN, __VA_ARGS__, .preset = #value)
#define FOS_CHOICE(owner, field, value, among, ...)                                                \
    FOS_PARAM(owner, field, FOS_TYPE_CHOICE, __VA_ARGS__, .preset = #value, .choices = (among))
#define FOS_CHOICES(owner, field, among, ...)                                                      \
    FOS_PARAM(owner, field, FOS_TYPE_CHOICES, __VA_ARGS__, .choices = (among))
#define FOS_NAMES(owner, field, ...) FOS_PARAM(owner, field, FOS_TYPE_NAMES, __VA_ARGS__)
#define FOS_NUMBERS(owner, field, low, high, ...)                                                  \
    FOS_PARAM(owner, field, FOS_TYPE_NUMBERS, __VA_ARGS__, .least = (low), .most = (high))
#define FOS_TEXT(owner, field, value, ...)                                                         \
    FOS_PARAM(owner, field, FOS_TYPE_TEXT, __VA_ARGS__, .preset = #value)
#define FOS_DATA(owner, field, ...) FOS_PARAM(owner, field, FOS_TYPE_DATA, __VA_ARGS__)
#define FOS_CLASS_WEIGHTS(owner)                                                                   \
    FOS_PARAM(owner, class_weights, FOS_TYPE_WEIGHTS,                                              \
              "how much a row of each class counts; \"auto\" balances them if a class is rare",    \
              .preset = "\"auto\"")
#define FOS_COMPONENT(owner, field, of_kind, member, ...)                                          \
    FOS_PARAM(owner, field, FOS_TYPE_COMPONENT, __VA_ARGS__, .preset = #member, .kind = (of_kind))

struct fos_plugin {
    const char *kind; /* with `version` and `api`, set by the kind's macro, such as FOS_SET */
    int version;
    const void *api;
    const char *name;    /* a Lua identifier */
    const char *summary; /* one line */
    const fos_param *params;
    size_t param_count, params_size; /* with `params`, set by FOS_SCHEMA */
    /* Optional. Refuses parameters that are valid one by one but not together. */
    int (*check)(const void *params, fos_error *error);
    /* Saved with each model. Raise it when saved state, or the meaning of the output, changes. */
    int state_version;
    /* The rest is optional, and docs/reference/plugins.md describes it. Paths start at the module's
     * folder, or else at Foschia's plugins/. */
    const char *methods;   /* its words in a report: {name} is a parameter, and {@text} cites */
    const char *templates; /* PATH.FORMAT.in exports it; KIND_NAME by default */
    const char *companion; /* a Lua file, or a folder with init.lua */
};

#define FOS_SCHEMA(owner, rows)                                                                    \
    .params = (rows), .param_count = FOS_COUNT(rows), .params_size = sizeof(owner)

typedef struct fos_module {
    int version;                      /* first in every version of this structure */
    const fos_plugin *const *plugins; /* ends with NULL */
} fos_module;

/* Defines the one symbol that a module exports, from pointers to its descriptors. */
#define FOS_MODULE(...)                                                                            \
    FOS_API const fos_module foschia_module = {FOS_MODULE_VERSION,                                 \
                                               (const fos_plugin *const[]){__VA_ARGS__, NULL}}

/* Every module is loaded at start, so one whose library is slow to load keeps what needs it in
 * KIND_NAME-deferred.so, beside it. This loads that file on first use, and returns the address of
 * a symbol that it exports. Any thread may call it. */
FOS_API const void *fos_deferred(const fos_plugin *plugin, const char *symbol, fos_error *error);

#endif
