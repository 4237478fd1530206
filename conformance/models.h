/* Tables, and the calls of a learner and its models. Each call checks its result.
 *
 * A learner of numbers meets the same tables, with each row's class as its target. Its estimates
 * are read as scores that the two nearest of MIXED_CLASSES classes share. */
#ifndef CONFORMANCE_MODELS_H
#define CONFORMANCE_MODELS_H

#include <foschia/learner.h>

extern const char *const class_names[4];

void name_classes(fos_table *table, size_t classes);

/* Standard normal columns "x0", "x1", ..., of which the first moves by `gap` from class to class.
 * Rows take the classes in turn, and each is its own patient. */
fos_table *blobs(size_t rows, size_t columns, size_t classes, double gap, uint64_t seed);

/* Row r gets category r % count. */
void categorise(fos_table *table, size_t column, const char *const *names, size_t count);

/* Numbers with gaps, and a categorical column that is usually right about the class. */
enum { MIXED_ROWS = 90, MIXED_COLUMNS = 4, MIXED_CLASSES = 3, MIXED_LOBE = 2 };
fos_table *gappy_table(uint64_t seed);

/* Takes a fos_table, for subject_keep. */
void release_table(void *table);

/* The chosen model. Free it with `discard`. */
fos_model *train(const fos_component *learner, const fos_table *table, uint64_t seed);
void discard(fos_model *model);

/* How many scores a row has. */
size_t score_count(const fos_model *model);

/* The model's `apply`, or its `estimate`. */
int try_scoring(const fos_model *model, const fos_table *table, double *scores, fos_error *error);

/* The scores live as long as the table. They are checked to be a distribution, or all 0. */
const double *predict(const fos_model *model, fos_table *table);

/* The share of a class's rows that the model gives that class. */
double recall(const fos_model *model, fos_table *table, uint32_t label);

/* The state as it comes back from a file. */
json_t *state_of(const fos_model *model);

fos_model *restore(const fos_component *learner, const json_t *state, size_t classes,
                   fos_error *error);

/* The caller frees the text. */
char *words_of(const fos_model *model);

/* For a fos_resources. */
void ignore_progress(void *context, const char *stage, size_t done, size_t total, const char *note);

#endif
