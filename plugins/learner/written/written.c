/* A rule base that the user writes. Fitting changes no term and no rule: it only measures each
 * rule's confidence, support and weight on the training rows, or for a number its share. */
#include "keys.h"
#include "parts.h"

#include <foschia/regression.h>
#include <foschia/suggestion.h>

#include <strings.h>

enum { REFUSE, SKIP };
static const char *const absence_names[] = {"refuse", "skip", NULL};

typedef struct settings {
    const json_t *variables, *output, *rules;
    fos_component sets, inference;
    const json_t *class_weights;
    int absent_classes;
} settings;

static written_parts parts_of(const settings *with)
{
    return (written_parts){with->variables, with->output, with->rules};
}

static unsigned outcomes(const void *params)
{
    const settings *with = params;
    return rules_conclude_numbers(with->rules) ? FOS_OUTCOME_NUMBER : FOS_OUTCOME_CLASSES;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    if (variables_check(with->variables, &logic, error))
        return fos_fail_on(error, "variables");
    if (output_check(with->output, &logic, error))
        return fos_fail_on(error, "output");
    bool aggregates = json_object_size(with->output) && fos_regression_aggregates(&logic);
    if (rules_conclude_numbers(with->rules) && !aggregates && fos_regression_check(&logic, error))
        return fos_fail_on(error, "inference");
    written_parts parts = parts_of(with);
    return rules_check(&parts, &logic, error) ? fos_fail_on(error, "rules") : 0;
}

static bool is_kept(const settings *with, size_t index, fos_names classes)
{
    char number[CLASS_NUMBER_SIZE];
    const char *name = rule_class(json_array_get(with->rules, index), number);
    /* Another letter case is a slip, and no absent class. */
    for (size_t c = 0; c < classes.count; c++)
        if (strcasecmp(classes.items[c], name) == 0)
            return true;
    return with->absent_classes == REFUSE;
}

static bool is_used(const settings *with, const char *variable, fos_names classes)
{
    for (size_t r = 0; r < json_array_size(with->rules); r++)
        if (is_kept(with, r, classes) &&
            json_object_get(json_object_get(json_array_get(with->rules, r), "when"), variable))
            return true;
    return false;
}

/* Leaves out the variables that no rule uses, so that a table need not have them. */
static json_t *unweighed_state(const settings *with, fos_names classes, fos_error *error)
{
    size_t kept = 0;
    for (size_t r = 0; r < json_array_size(with->rules); r++)
        kept += is_kept(with, r, classes);
    if (kept == 0) {
        (void)fos_fail(error,
                       "no rule concludes a class of the data, such as '%s'. Give its classes the "
                       "rules' names, with classes=OLD:NEW,OLD:NEW",
                       classes.count ? classes.items[0] : "");
        return NULL;
    }
    json_t *rules = json_array();
    for (size_t r = 0; r < json_array_size(with->rules); r++) {
        if (!is_kept(with, r, classes))
            continue;
        json_t *rule = rule_state(json_array_get(with->rules, r), classes, error);
        if (!rule) {
            json_decref(rules);
            fos_error_locate(error, "rule %zu", r + 1);
            return NULL;
        }
        rules = fos_appended(rules, rule);
    }
    fos_set_layout layout = fos_logic_of(with->sets, with->inference).layout;
    json_t *variables = json_array();
    EACH_KEY (name, with->variables)
        if (is_used(with, name, classes))
            variables = fos_appended(
                variables, variable_state(name, json_object_get(with->variables, name), &layout));
    json_t *state = json_pack("{so so}", "variables", variables, "rules", rules);
    if (!state)
        (void)fos_fail_memory(error);
    return state;
}

/* The state {"as_written": true} gives the rules with their written weights. */
static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    if (rules_conclude_numbers(with->rules))
        return fos_regression_load(&logic, state, error);
    if (state && !json_is_true(json_object_get(state, "as_written")))
        return fos_rulebase_load(&logic, state, classes, error);
    json_t *written = unweighed_state(with, classes, error);
    fos_model *model = written ? fos_rulebase_load(&logic, written, classes, error) : NULL;
    json_decref(written);
    return model;
}

/* A misspelt category would make a rule that never fires. */
static int check_category(const fos_table *training, const char *feature, const char *category,
                          fos_error *error)
{
    size_t column;
    if (fos_table_find(training, &feature, 1, &column, error))
        return -1;
    fos_names known = training->categories[column];
    for (size_t i = 0; i < known.count; i++)
        if (strcasecmp(known.items[i], category) == 0)
            return 0;
    if (known.count == 0)
        return 0;
    return fos_fail(error, "'%s' has no category '%s' in the data%s", feature, category,
                    fos_suggest(category, known.items, known.count).text);
}

static int check_categories_in_use(const settings *with, const fos_table *training,
                                   fos_error *error)
{
    for (size_t r = 0; r < json_array_size(with->rules); r++) {
        const json_t *when = json_object_get(json_array_get(with->rules, r), "when");
        EACH_KEY (name, when) {
            const char *term;
            for (size_t i = 0; (term = condition_term(json_object_get(when, name), i)); i++)
                if (json_is_array(json_object_get(with->variables, name)) &&
                    check_category(training, name, term, error))
                    return fos_fail_at(error, "rule %zu", r + 1);
        }
    }
    return 0;
}

static int weigh(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
                 fos_error *error)
{
    (void)random;
    const settings *with = params;
    if (check_categories_in_use(with, training, error))
        return -1;
    if (rules_conclude_numbers(with->rules)) {
        fos_logic logic = fos_logic_of(with->sets, with->inference);
        written_parts parts = parts_of(with);
        return numbers_fit(&parts, &logic, training, fit, error);
    }
    if (training->classes == 0)
        return fos_fail(error, "rules need training rows with classes");
    fos_names classes = {training->class_names, training->classes};
    fos_model *model = load(params, NULL, classes, error);
    if (fos_fit_add(fit, model, error))
        return -1;
    return fos_rulebase_weigh(model, training, with->class_weights, error);
}

static const fos_param schema[] = {
    FOS_DATA(settings, variables,
             "for each feature, { TERM = POINTS, ... } in its own unit, or its categories"),
    FOS_DATA(settings, output,
             "for Mamdani rules, { range = { LOW, HIGH }, terms = { TERM = POINTS, ... } }",
             .preset = "[]"),
    FOS_DATA(settings, rules,
             "a list of { when = { FEATURE = TERM, ... }, class = NAME }; for a number, with value "
             "and slopes, or term, in place of class",
             .role = FOS_ROLE_GIVEN),
    FOS_COMPONENT(settings, sets, "set", "triangle", "the shape and type of the terms"),
    FOS_COMPONENT(settings, inference, "inference", "max_matching", "how rules decide"),
    FOS_CLASS_WEIGHTS(settings),
    FOS_CHOICE(settings, absent_classes, "refuse", absence_names,
               "what becomes of a rule for a class that the data lacks"),
};

static const fos_learner api = {.fit = weigh, .load = load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "written",
    .summary = "Rules and terms that you write; fitting only weighs them",
    .companion = "learner/written/companion.lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
