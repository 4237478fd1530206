/* A trained network in words. */
#ifndef NETWORK_WORDS_H
#define NETWORK_WORDS_H

#include "model.h"

/* Once the model has its tensors: has each layer that can describe itself do so, keeps the text,
 * and adds its rules to the model's size. */
int words_gather(predictor *self, const assembly *built, const char *const *class_names,
                 fos_error *error);

/* fos_model_methods' `describe`. */
void words_describe(const fos_model *model, const char *const *class_names, FILE *out);

/* And its `trace`, for a network on a table. */
json_t *words_trace(const fos_model *model, const fos_table *table, fos_error *error);

#endif
