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
#define FOS_LEARNER_VERSION 3
#define FOS_READER_VERSION 2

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

/* The one declaration of a parameter. Checking, help and the run record derive from it. */
typedef struct fos_param {
    const char *name;
    fos_type type;
    size_t offset;              /* of the field in the plugin's parameter structure */
    const char *preset;         /* the default, as JSON */
    double least, most;         /* inclusive */
    const char *const *choices; /* ends with NULL */
    const char *kind;
    const char *summary;
    /* Of a network, which the kernel cannot read: checks it, and returns it spelt out. */
    struct json_t *(*resolve)(const fos_architecture *architecture, fos_error *error);
} fos_param;

/* Rows of a schema. The parameter is named after `field` of the structure `owner`. */
#define FOS_PARAM(owner, field, tag, about, ...)                                                   \
    {                                                                                              \
        .name = #field, .type = (tag), .offset = offsetof(owner, field), .summary = (about),       \
        __VA_ARGS__                                                                                \
    }
#define FOS_INTEGER(owner, field, value, low, high, about)                                         \
    FOS_PARAM(owner, field, FOS_TYPE_INTEGER, about, .preset = #value, .least = (low),             \
              .most = (high))
#define FOS_NUMBER(owner, field, value, low, high, about)                                          \
    FOS_PARAM(owner, field, FOS_TYPE_NUMBER, about, .preset = #value, .least = (low),              \
              .most = (high))
#define FOS_BOOLEAN(owner, field, value, about)                                                    \
    FOS_PARAM(owner, field, FOS_TYPE_BOOLEAN, about, .preset = #value)
#define FOS_CHOICE(owner, field, value, among, about)                                              \
    FOS_PARAM(owner, field, FOS_TYPE_CHOICE, about, .preset = #value, .choices = (among))
#define FOS_CHOICES(owner, field, among, about)                                                    \
    FOS_PARAM(owner, field, FOS_TYPE_CHOICES, about, .choices = (among))
#define FOS_NAMES(owner, field, about)                                                             \
    FOS_PARAM(owner, field, FOS_TYPE_NAMES, about, .preset = NULL)
#define FOS_NUMBERS(owner, field, low, high, about)                                                \
    FOS_PARAM(owner, field, FOS_TYPE_NUMBERS, about, .least = (low), .most = (high))
#define FOS_TEXT(owner, field, value, about)                                                       \
    FOS_PARAM(owner, field, FOS_TYPE_TEXT, about, .preset = #value)
#define FOS_DATA(owner, field, about) FOS_PARAM(owner, field, FOS_TYPE_DATA, about, .preset = NULL)
#define FOS_CLASS_WEIGHTS(owner)                                                                   \
    FOS_PARAM(owner, class_weights, FOS_TYPE_WEIGHTS,                                              \
              "how much a row of each class counts; \"auto\" balances them if a class is rare",    \
              .preset = "\"auto\"")
#define FOS_COMPONENT(owner, field, of_kind, member, about)                                        \
    FOS_PARAM(owner, field, FOS_TYPE_COMPONENT, about, .preset = #member, .kind = (of_kind))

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
