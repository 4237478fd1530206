/* Walks the registry, so that a new set or inference method is tested without being named. */
#ifndef TESTS_SET_SETS_H
#define TESTS_SET_SETS_H

#include "../support.h"

#include "conformance/subject.h"

#include <foschia/rules.h>

#include <stdio.h>
#include <string.h>

/* Ends with NULL. Built once, and kept until the program ends. */
typedef struct roll {
    const fos_component *members[256];
    size_t count;
} roll;

static inline void enrol(roll *into, const fos_component *member)
{
    assert_true(into->count + 1 < FOS_COUNT(into->members));
    into->members[into->count++] = member;
}

static inline bool is_of_kind(const fos_plugin *plugin, const char *kind)
{
    return strcmp(plugin->kind, kind) == 0;
}

static inline bool takes(const fos_plugin *plugin, const char *parameter)
{
    for (size_t i = 0; i < plugin->param_count; i++)
        if (strcmp(plugin->params[i].name, parameter) == 0)
            return true;
    return false;
}

/* Each set that has defaults, with them; one that goes over another, over each plain one that has
 * an `overlap`. A footprint is also tried in the mean, under a lower bound of less height. */
static inline const fos_component *const *every_set(void)
{
    static roll sets;
    if (sets.count)
        return sets.members;
    const fos_registry *registry = test_registry();
    for (size_t i = 0; i < fos_registry_count(registry); i++) {
        const fos_plugin *base = fos_registry_plugin(registry, i);
        if (!is_of_kind(base, "set") || takes(base, "over") || !fos_has_defaults(base))
            continue;
        enrol(&sets, test_component("set", base->name, "{}"));
        bool overlaps = fos_set_overlaps(*sets.members[sets.count - 1]);
        for (size_t j = 0; overlaps && j < fos_registry_count(registry); j++) {
            const fos_plugin *set = fos_registry_plugin(registry, j);
            if (is_of_kind(set, "set") && takes(set, "over"))
                enrol(&sets, test_component("set", set->name, "{'over': '%s'}", base->name));
            if (is_of_kind(set, "set") && takes(set, "footprint"))
                enrol(&sets, test_component("set", set->name,
                                            "{'over': '%s', 'uncertain': 'mean', "
                                            "'lower_height': 0.75}",
                                            base->name));
        }
    }
    enrol(&sets, test_component("set", "nonsingleton", "{'over': 'interval'}"));
    return sets.members;
}

/* Each method with its defaults, with each other value of each of its choices, and with each
 * reducer if it takes one. */
static inline const fos_component *const *every_method(void)
{
    static roll methods;
    if (methods.count)
        return methods.members;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (!is_of_kind(plugin, "inference"))
            continue;
        enrol(&methods, test_component("inference", plugin->name, "{}"));
        for (size_t p = 0; p < plugin->param_count; p++) {
            const fos_param *param = &plugin->params[p];
            for (size_t c = 0; param->type == FOS_TYPE_CHOICE && param->choices[c]; c++)
                if (!strstr(param->preset, param->choices[c]))
                    enrol(&methods, test_component("inference", plugin->name, "{'%s': '%s'}",
                                                   param->name, param->choices[c]));
        }
        for (size_t j = 0; takes(plugin, "reducer") && j < fos_registry_count(test_registry());
             j++) {
            const fos_plugin *reducer = fos_registry_plugin(test_registry(), j);
            if (is_of_kind(reducer, "reducer"))
                enrol(&methods, test_component("inference", plugin->name, "{'reducer': '%s'}",
                                               reducer->name));
        }
    }
    assert_true(methods.count > 0);
    return methods.members;
}

static inline const fos_set *set_api(const fos_component *set)
{
    return set->plugin->api;
}

static inline fos_set_layout layout_of(const fos_component *set)
{
    return set_api(set)->layout(set->params);
}

static inline const json_t *setting(const fos_component *component, const char *name)
{
    return json_object_get(json_object_get(fos_component_spec(component), "params"), name);
}

/* For a set with a footprint, makes its base and its own form of zero width. */
static inline bool flatten(const fos_component *set, fos_component **base, fos_component **flat)
{
    if (!takes(set->plugin, "footprint"))
        return false;
    const char *name = json_string_value(json_object_get(setting(set, "over"), "plugin"));
    *base = test_component("set", name, "{}");
    *flat = test_component("set", set->plugin->name,
                           "{'over': '%s', 'uncertain': '%s', 'footprint': 0, 'tune': false}", name,
                           json_string_value(setting(set, "uncertain")));
    return true;
}

#endif
