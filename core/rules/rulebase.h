/* A rule base in memory. Its conditions index its own variables, not a table's columns. */
#ifndef CORE_RULES_RULEBASE_H
#define CORE_RULES_RULEBASE_H

#include <foschia/rulebase.h>

typedef struct term {
    const char *name;
    double points[FOS_MAX_POINTS]; /* in the feature's own unit */
} term;

typedef struct variable {
    term *terms;
    size_t count;
} variable;

typedef struct rulebase {
    fos_model model; /* its size counts the variables (as features) and the rules */
    fos_logic logic;
    const char **names; /* of each variable, like `axes` */
    fos_axis *axes;
    variable *variables;
    fos_rule *rules;
    fos_fired *weighed; /* of each rule, without a firing */
    fos_arena arena;
} rulebase;

/* With room for its variables and rules, which the two functions below then fill. */
rulebase *rulebase_allocate(const fos_logic *logic, size_t classes, size_t variables, size_t rules,
                            fos_error *error);

/* Returns the variable's terms for the caller to fill, or NULL when out of memory. */
term *rulebase_set_variable(rulebase *base, size_t index, const char *name, fos_axis axis,
                            size_t terms);

/* Reads only `feature` and `term` of each condition; the variables give the points. */
int rulebase_set_rule(rulebase *base, size_t index, const fos_condition *conditions, size_t length,
                      const fos_fired *weighed, fos_error *error);

json_t *rulebase_save(const fos_model *model, const char *const *class_names);
void rulebase_describe(const fos_model *model, const char *const *class_names, FILE *out);

/* The word for one of a partition's terms, such as "very low". */
const char *term_name(size_t index, size_t terms);

#endif
