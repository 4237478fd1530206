/* A rule base in memory. Its conditions index its own variables, not a table's columns. */
#ifndef LIB_RULES_RULEBASE_H
#define LIB_RULES_RULEBASE_H

#include <foschia/rulebase.h>

typedef struct term {
    double points[FOS_MAX_POINTS]; /* in the feature's own unit */
} term;

typedef struct variable {
    bool crisp;        /* its terms are categories */
    size_t parameters; /* the numbers that define its partition */
    size_t count;
    const char **term_names;
    term *terms;
    size_t untuned_count; /* 0 unless its learner said where the search started */
    term untuned[FOS_MAX_TERMS];
    double low, high; /* what a slope sees of it, or an output's universe; infinite by default */
} variable;

typedef struct rulebase {
    fos_model model; /* its size counts the variables (as features) and the rules */
    fos_logic logic;
    const char **names; /* of each variable, like `axes` */
    fos_axis *axes;
    double *input_widths; /* in each variable's own unit; 0 for a singleton */
    variable *variables;
    fos_rule *rules;
    fos_fired *weighed;            /* of each rule, without a firing */
    float sharpness;               /* of the softmax over the votes; 0 to give their shares */
    struct regression *regression; /* NULL unless the rules conclude a number */
    fos_arena arena;
} rulebase;

void rulebase_free(fos_model *model);

/* With room for its variables, an output and its rules, which the two functions below then fill. */
rulebase *rulebase_allocate(const fos_logic *logic, size_t classes, size_t variables, size_t rules,
                            fos_error *error);

/* Makes room for `most_terms`, which rulebase_add_term then adds. */
int rulebase_set_variable(rulebase *base, size_t index, const char *name, fos_axis axis,
                          variable about, size_t most_terms, fos_error *error);

/* NULL when out of memory. */
term *rulebase_add_term(rulebase *base, size_t index, const char *name);

/* The number of terms if there is none of that name. */
size_t rulebase_find_term(const variable *among, const char *name);

/* Writes a term's points on its variable's axis. */
void rulebase_place_term(const rulebase *base, size_t index, size_t term_index, float *points);

/* Reads only `feature` and `term` of each condition; the variables give the points. */
int rulebase_set_rule(rulebase *base, size_t index, const fos_condition *conditions, size_t length,
                      const fos_fired *weighed, fos_error *error);

/* As fos_rulebase_new. `number` has a 1 for each further feature to keep, and then gets each
 * feature's variable, from 1, or 0 if it has none. */
rulebase *rulebase_snapshot(fos_evaluator *evaluator, const fos_partition *partitions,
                            const fos_rule *rules, size_t count, uint32_t *number,
                            fos_error *error);

/* A case with nothing known fires every rule by half, which is no evidence. */
bool knows_a_value(const fos_table *table, size_t row);

/* Some rows of the model's own features, in its order and with its categories' numbers. */
fos_table *rulebase_take(const rulebase *base, const fos_table *table, const size_t *rows,
                         size_t count, fos_error *error);

/* The same for the RULEBASE_TILE rows from `first` on, so that memory does not grow with a table.
 */
enum { RULEBASE_TILE = 2048 };
fos_table *rulebase_tile(const rulebase *base, const fos_table *table, size_t first,
                         fos_error *error);

/* Fires every rule on such rows. The firings live as long as the evaluator. */
fos_evaluator *rulebase_fire(const rulebase *base, fos_table *taken, fos_fired *fired,
                             fos_error *error);

/* Their classes' scores, row after row. */
int rulebase_score(const rulebase *base, fos_table *tile, double *scores, fos_error *error);

/* The corners of the box of firings at which a class's score may be extreme; see bounds.c. */
size_t rulebase_corners(const rulebase *base);
bool rulebase_is_upper(const rulebase *base, size_t corner, size_t class_index, size_t rule);

int rulebase_bound(const fos_model *model, const fos_table *table, const bool *unknown,
                   double *lower, double *upper, fos_error *error);
json_t *rulebase_save(const fos_model *model, const char *const *class_names);
void rulebase_describe(const fos_model *model, const char *const *class_names, FILE *out);

/* The parts of a state and of a description that do not depend on what the rules conclude. */
json_t *rulebase_save_variable(const rulebase *base, size_t index);
json_t *rulebase_save_conditions(const rulebase *base, size_t rule);
int rulebase_load_variable(rulebase *base, size_t index, json_t *saved, fos_error *error);
int rulebase_load_conditions(const rulebase *base, size_t rule, const json_t *saved,
                             fos_condition *conditions, size_t *length, fos_error *error);
int rulebase_load_measure(const json_t *saved, const char *what, double most, float *loaded,
                          fos_error *error);
void rulebase_describe_conditions(const rulebase *base, size_t rule, FILE *out);
void rulebase_describe_terms(const rulebase *base, size_t variables, FILE *out);

/* The words for a condition on a partition of `terms`, such as "at least high". */
enum { TERM_NAME_SIZE = 32 };
const char *term_name(const fos_condition *condition, size_t terms, char text[TERM_NAME_SIZE]);

#endif
