/* The features that a model was fitted on, as purely numeric inputs. A numeric feature is one
 * input. A categorical feature is one for each category: 1 in its rows and 0 in the others, so an
 * unseen category is 0 in all of them. A missing value is NaN in all of them. */
#ifndef COMMON_INPUTS_H
#define COMMON_INPUTS_H

#include <foschia/table.h>

#include <jansson.h>
#include <stdio.h>

typedef struct fos_inputs {
    size_t features, count;
    const char **names;    /* of each feature */
    fos_names *categories; /* of each feature, as in a table */
    size_t *first;         /* feature f has the inputs from first[f] up to first[f + 1] */
    size_t *feature_of;    /* of each input */
} fos_inputs;

/* Each copies what it needs into `arena`, and refuses an empty list of features. */
int fos_inputs_of(const fos_table *training, fos_inputs *inputs, fos_arena *arena,
                  fos_error *error);
int fos_inputs_choose(const fos_inputs *all, const size_t *features, size_t count,
                      fos_inputs *inputs, fos_arena *arena, fos_error *error);
int fos_inputs_load(const json_t *saved, fos_inputs *inputs, fos_arena *arena, fos_error *error);

/* NULL when out of memory. */
json_t *fos_inputs_save(const fos_inputs *inputs);

/* Finds the features and their categories by name, and returns a column for each input. The result
 * has no column names or categories, borrows from `table`, and is freed with `arena`. */
const fos_table *fos_inputs_encode(const fos_inputs *inputs, const fos_table *table,
                                   fos_arena *arena, fos_error *error);

/* From a flag for each of a table's values, those of the features: row after row, in `arena`. */
const bool *fos_inputs_flags(const fos_inputs *inputs, const fos_table *table, const bool *flags,
                             fos_arena *arena, fos_error *error);

/* Writes "age", or "lobe = frontal". */
void fos_inputs_print(const fos_inputs *inputs, size_t input, FILE *out);

#endif
