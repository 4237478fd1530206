/* A mixed table, an evaluator on it, and rules drawn at random. */
#ifndef TESTS_RULES_EXAMPLES_H
#define TESTS_RULES_EXAMPLES_H

#include "../learner/models.h"
#include "../set/sets.h"

#include <foschia/rulebase.h>

#include <math.h>

enum { ROWS = 101, COLUMNS = 7, CLASSES = 3, SITE = 2, RULES = 9 };

static const char *const sites[] = {"frontal", "sellar", "temporal", "occipital"};

/* Column 1 lies far from 0, and column SITE is categorical. With `gaps`, some values are missing.
 */
static inline fos_table *mixed_table(size_t rows, bool gaps, uint64_t seed)
{
    fos_table *table = blobs(rows, COLUMNS, CLASSES, 2, seed);
    categorise(table, SITE, sites, FOS_COUNT(sites));
    for (size_t r = 0; r < rows; r++) {
        fos_table_column(table, 1)[r] += 1e4;
        table->label[r] = r % 7 ? table->label[r] : 0; /* classes of unequal size */
    }
    for (size_t i = 3; gaps && i < rows * COLUMNS; i += 11)
        table->values[i] = NAN;
    return table;
}

typedef struct attempt {
    fos_table *table;
    fos_logic logic;
    const json_t *settings; /* of the set */
    fos_evaluator *evaluator;
    const fos_view *view;
    fos_random random;
    float cores[COLUMNS][FOS_MAX_TERMS], genes[COLUMNS][FOS_MAX_TERMS * FOS_MAX_GENES];
    fos_partition partitions[COLUMNS];
    fos_condition conditions[RULES][FOS_MAX_CONDITIONS];
    fos_rule rules[RULES];
} attempt;

static inline void draw_partition(attempt *in, size_t feature)
{
    size_t terms = in->logic.layout.terms;
    for (size_t t = 0; t < terms; t++)
        in->cores[feature][t] = 3 * ((float)t + draw_unit(&in->random)) / (float)terms - 1.5F;
    for (size_t g = 0; g < terms * in->logic.layout.genes; g++)
        in->genes[feature][g] = draw_unit(&in->random);
    in->partitions[feature] =
        (fos_partition){feature == SITE ? FOS_COUNT(sites) : terms, feature == SITE,
                        in->cores[feature], in->genes[feature]};
}

static inline void draw_rule(attempt *in, size_t index, size_t longest)
{
    size_t length = 1 + fos_random_below(&in->random, longest);
    for (size_t i = 0; i < length; i++) {
        size_t feature = fos_random_below(&in->random, COLUMNS);
        size_t term = fos_random_below(&in->random, in->partitions[feature].terms);
        fos_relation relation = (fos_relation)fos_random_below(&in->random, 3);
        in->conditions[index][i] =
            fos_condition_of(&in->logic, in->partitions, feature, term, relation);
    }
    in->rules[index] = (fos_rule){in->conditions[index], length, index % CLASSES,
                                  (float)fos_random_unit(&in->random)};
}

static inline fos_evaluator *evaluator_of(const attempt *in, const char *class_weights)
{
    fos_error error;
    json_t *weights = json_string(class_weights);
    fos_evaluator *evaluator = fos_evaluator_new(&in->logic, in->table, weights, RULES, &error);
    json_decref(weights);
    assert_succeeds(!evaluator, error);
    return evaluator;
}

/* Takes the table over. Classes are balanced. */
static inline void start_attempt(attempt *in, const fos_component *set, const fos_component *method,
                                 fos_table *table, uint64_t seed)
{
    *in = (attempt){
        .table = table, .logic = fos_logic_of(*set, *method), .random = fos_random_start(seed)};
    in->settings = json_object_get(fos_component_spec(set), "params");
    in->evaluator = evaluator_of(in, "balanced");
    in->view = fos_evaluator_view(in->evaluator);
    for (size_t f = 0; f < COLUMNS; f++)
        draw_partition(in, f);
    for (size_t r = 0; r < RULES; r++)
        draw_rule(in, r, 3);
}

static inline void end_attempt(attempt *in)
{
    fos_evaluator_free(in->evaluator);
    fos_table_free(in->table);
}

/* Runs a check on a new attempt for each set with each method. */
static inline void for_each_logic(void (*check)(attempt *))
{
    uint64_t seed = 0;
    for (const fos_component *const *set = every_set(); *set; set++) {
        for (const fos_component *const *method = every_method(); *method; method++, seed++) {
            attempt held;
            start_attempt(&held, *set, *method, mixed_table(ROWS, true, seed), seed);
            check(&held);
            end_attempt(&held);
        }
    }
}

/* Where a row of the table is in the evaluator's view. */
static inline size_t place_of(const attempt *in, size_t row)
{
    size_t place = in->view->start[in->table->label[row]];
    for (size_t r = 0; r < row; r++)
        place += in->table->label[r] == in->table->label[row];
    return place;
}

/* The evaluator's scores, laid out as a model's but not normalised. They live as the table does. */
static inline double *raw_scores(attempt *in, fos_evaluator *evaluator)
{
    double *scores = FOS_TAKE(&in->table->arena, double, in->table->rows *CLASSES);
    assert_non_null(scores);
    const fos_fired *fired = fos_evaluator_fire(evaluator, in->rules, RULES);
    for (size_t c = 0; c < CLASSES; c++) {
        const float *of_class = fos_evaluator_scores(evaluator, fired, RULES, c);
        for (size_t row = 0; row < in->table->rows; row++)
            scores[row * CLASSES + c] = of_class[place_of(in, row)];
    }
    return scores;
}

#endif
