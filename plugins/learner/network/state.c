/* A network on a table holds its tensors in its state. One on pictures has a file for them, and its
 * state names two hashes: of the model's own tensors, and of the pretrained file. Loading checks
 * both, since other weights of the same shapes would predict nonsense without a fault. */
#include "state.h"
#include "common/numbers.h"
#include "shrinkage.h"
#include "words.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void hash_owned(const predictor *self, char text[17])
{
    fos_key key = {0};
    for (size_t i = 0; i < self->weights.owned_count; i++)
        key = fos_key_extend(key, self->weights.owned[i].values,
                             fos_array_count(&self->weights.owned[i]) * sizeof(float));
    snprintf(text, 17, "%016" PRIx64, key.low);
}

static int save_hashes(const predictor *self, json_t *state)
{
    char hash[17];
    hash_owned(self, hash);
    return json_object_set_new(state, "tensors_hash", json_string(hash)) ||
           (*self->pretrained_hash &&
            json_object_set_new(state, "pretrained_hash", json_string(self->pretrained_hash)));
}

/* Each is a flat list, in PyTorch's order. */
static int save_tensors(const predictor *self, json_t *state)
{
    json_t *tensors = json_object();
    int status = json_object_set_new(state, "tensors", tensors);
    for (size_t t = 0; !status && t < self->weights.owned_count; t++) {
        const fos_array *array = &self->weights.owned[t];
        json_t *list = json_array();
        status = json_object_set_new(tensors, array->name, list);
        for (size_t i = 0; !status && i < fos_array_count(array); i++)
            status = json_array_append_new(list, json_real(array->values[i]));
    }
    return status;
}

json_t *state_save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const predictor *self = (const predictor *)model;
    json_t *state = json_pack("{sI sO}", "kept_epoch", (json_int_t)self->weights.kept_epoch,
                              "history", self->weights.history);
    if (state && !(self->number.name && target_save(&self->number, state)) &&
        !(self->coding.inputs.count
              ? columns_save(&self->coding, state) ||
                    shrinkage_save(self->settings.shrunk, state) || save_tensors(self, state)
              : save_hashes(self, state)))
        return state;
    json_decref(state);
    return NULL;
}

static int refuse_arrays(const predictor *self, fos_error *error)
{
    return fos_fail(error,
                    "%s is damaged, or holds another model's weights; use the file that was saved "
                    "with this one",
                    self->resources->arrays);
}

static int read_owned(predictor *self, const char *expected_hash, fos_error *error)
{
    fos_safetensors *file = fos_safetensors_open(self->resources->arrays, error);
    int status = file ? 0 : -1;
    for (fos_array *array = self->weights.owned;
         !status && array < self->weights.owned + self->weights.owned_count; array++) {
        size_t count = fos_array_count(array);
        free(array->values);
        status = fos_safetensors_read(file, array->name, array, error);
        if (!status && fos_array_count(array) != count)
            status = refuse_arrays(self, error);
    }
    fos_safetensors_close(file);
    if (status)
        return -1;
    char hash[17];
    hash_owned(self, hash);
    return strcmp(hash, expected_hash) == 0 ? 0 : refuse_arrays(self, error);
}

static int check_pretrained(predictor *self, const char *expected_hash, fos_error *error)
{
    if (self->weights.needs_pretrained && strcmp(self->pretrained_hash, expected_hash) != 0)
        return fos_fail(error,
                        "it was trained on pretrained weights with the hash %.16s, and %s has %s. "
                        "Name the right file with weights=FILE",
                        expected_hash,
                        self->resources->pretrained ? self->resources->pretrained : "no file",
                        self->pretrained_hash);
    snprintf(self->pretrained_hash, sizeof self->pretrained_hash, "%s", expected_hash);
    return 0;
}

static int load_from_files(predictor *self, const json_t *state, fos_error *error)
{
    const char *tensors_hash, *pretrained_hash = "";
    if (json_unpack((json_t *)state, "{ss s?s}", "tensors_hash", &tensors_hash, "pretrained_hash",
                    &pretrained_hash))
        return fos_fail(error, "a network's state needs a valid \"tensors_hash\"");
    return check_pretrained(self, pretrained_hash, error) ? -1
                                                          : read_owned(self, tensors_hash, error);
}

static int load_tensors(predictor *self, const json_t *state, fos_error *error)
{
    int status = 0;
    for (size_t t = 0; !status && t < self->weights.owned_count; t++) {
        const fos_array *array = &self->weights.owned[t];
        size_t count = fos_array_count(array);
        double *values = malloc(count * sizeof *values);
        status = values ? fos_numbers_load(json_object_get(state, "tensors"), array->name, -FLT_MAX,
                                           FLT_MAX, values, count, error)
                        : fos_fail_memory(error);
        for (size_t i = 0; !status && i < count; i++)
            array->values[i] = (float)values[i];
        free(values);
    }
    return status;
}

static int load_history(predictor *self, const json_t *state, fos_error *error)
{
    const json_t *kept_epoch = json_object_get(state, "kept_epoch");
    const json_t *history = json_object_get(state, "history");
    if (!json_is_integer(kept_epoch) || json_integer_value(kept_epoch) < 0 || !history)
        return fos_fail(error, "a network's state needs a valid \"kept_epoch\" and \"history\"");
    json_decref(self->weights.history);
    self->weights.history = json_deep_copy(history);
    self->weights.kept_epoch = (size_t)json_integer_value(kept_epoch);
    return self->weights.history ? 0 : fos_fail_memory(error);
}

fos_model *state_load(const void *params, const json_t *state, fos_names classes,
                      const fos_resources *resources, fos_error *error)
{
    predictor *self = predictor_new(params, resources, classes.count, error);
    if (!self)
        return NULL;
    bool takes_table = fos_architecture_takes_table(&self->settings.network);
    assembly built = {0};
    bool failed = (!classes.count && target_load(&self->number, state, &self->arena, error)) ||
                  (takes_table && columns_load(&self->coding, state, &self->arena, error)) ||
                  shrinkage_load(&self->settings.shrunk, state, error) ||
                  predictor_assemble(self, &built, error) ||
                  predictor_lay_out(self, &built, error) || load_history(self, state, error) ||
                  (takes_table ? load_tensors : load_from_files)(self, state, error) ||
                  words_gather(self, &built, classes.items, error);
    assembly_free(&built);
    if (failed)
        self->model.methods->free(&self->model);
    return failed ? NULL : &self->model;
}
