/* The state names two hashes: of the model's own tensors, and of the pretrained file. Loading
 * checks both, since other weights of the same shapes would predict nonsense without a fault. */
#include "model.h"
#include "feed.h"
#include "gradcam.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int read_scores(const float *probabilities, size_t count, size_t classes, double *scores,
                       fos_error *error)
{
    for (size_t i = 0; i < count; i++, probabilities += classes, scores += classes) {
        double total = 0;
        for (size_t c = 0; c < classes; c++)
            total += probabilities[c];
        if (!isfinite(total))
            return fos_fail(error, "the network's output is not finite; train it at a lower rate");
        for (size_t c = 0; c < classes; c++)
            scores[c] = probabilities[c] / total;
    }
    return 0;
}

/* `maps` is NULL unless they are wanted. */
static int score_rows(feed *from, const char *part, double *scores, uint8_t *maps, fos_error *error)
{
    static const char stage[] = "scoring, in batches";
    const assembly *built = from->built;
    row_list all = feed_all_rows(from);
    gradcam camera = {0};
    if (!all.items)
        return fos_fail_memory(error);
    if (maps && gradcam_open(&camera, from, part, error))
        return -1;
    size_t batches = batch_count(from, all), classes = built->size.classes;
    size_t area = built->size.input.width * built->size.input.height;
    built->resources->report(built->resources->context, stage, 0, batches, "");
    for (size_t b = 0; b < batches; b++) {
        row_list rows = batch_of(from, all, b);
        double *own = scores + rows.items[0] * classes;
        const float *output = feed_forward(from, rows, (fos_network_pass){0}, error);
        if (!output || read_scores(output, rows.count, classes, own, error) ||
            (maps && gradcam_draw(&camera, rows, own, maps + rows.items[0] * area, error)))
            return -1;
        built->resources->report(built->resources->context, stage, b + 1, batches, "");
    }
    return 0;
}

static int highlight(const fos_model *model, const fos_table *table, const char *part,
                     double *scores, uint8_t *maps, fos_error *error)
{
    const trained *self = (const trained *)model;
    assembly built = {0};
    feed from = {0};
    bool failed = assembly_build(&built, self->settings, self->resources, model->classes, error) ||
                  assembly_restore(&built, self->owned, error) ||
                  feed_open(&from, &built, table, !maps, error) ||
                  score_rows(&from, part, scores, maps, error);
    feed_close(&from);
    assembly_free(&built);
    return failed ? -1 : 0;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    return highlight(model, table, NULL, scores, NULL, error);
}

static void hash_owned(const trained *self, char text[17])
{
    fos_key key = {0};
    for (size_t i = 0; i < self->owned_count; i++)
        key = fos_key_extend(key, self->owned[i].values,
                             fos_array_count(&self->owned[i]) * sizeof(float));
    snprintf(text, 17, "%016" PRIx64, key.low);
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const trained *self = (const trained *)model;
    char hash[17];
    hash_owned(self, hash);
    return json_pack("{ss ss* sI sO}", "tensors_hash", hash, "pretrained_hash",
                     *self->pretrained_hash ? self->pretrained_hash : NULL, "kept_epoch",
                     (json_int_t)self->kept_epoch, "history", self->history);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    const trained *self = (const trained *)model;
    const char *source = pretrained_source(self->settings);
    size_t own = 0, side = fos_architecture_input(&self->settings->network).width;
    for (size_t i = 0; i < self->owned_count; i++)
        own += fos_array_count(&self->owned[i]);
    fprintf(out, "A network of %zu parameters on pictures of %zu x %zu, from %s.\n",
            model->size.parameters, side, side, source ? source : "random weights");
    fprintf(out, "It saves %zu values, as they were after epoch %zu of %zu.\n", own,
            self->kept_epoch, json_array_size(self->history));
    double loss, accuracy;
    if (json_unpack(json_array_get(self->history, self->kept_epoch - 1), "{sF sF}",
                    "validation_loss", &loss, "validation_accuracy", &accuracy) == 0)
        fprintf(out, "The validation rows then had a loss of %.3f and an accuracy of %.3f.\n", loss,
                accuracy);
}

static fos_model_arrays arrays(const fos_model *model)
{
    const trained *self = (const trained *)model;
    return (fos_model_arrays){self->owned, self->owned_count, self->needs_pretrained};
}

static void free_trained(fos_model *model)
{
    trained *self = (trained *)model;
    for (size_t i = 0; i < self->owned_count; i++)
        free(self->owned[i].values);
    json_decref(self->history);
    fos_arena_free(&self->arena);
    free(self);
}

static const fos_model_methods methods = {.apply = apply,
                                          .save = save,
                                          .describe = describe,
                                          .free = free_trained,
                                          .arrays = arrays,
                                          .highlight = highlight};

static int hash_pretrained(trained *self, fos_error *error)
{
    if (!self->resources->pretrained)
        return 0;
    fos_safetensors *file = fos_safetensors_open(self->resources->pretrained, error);
    uint64_t hash = 0;
    int status = file ? fos_safetensors_hash(file, &hash, error) : -1;
    fos_safetensors_close(file);
    snprintf(self->pretrained_hash, sizeof self->pretrained_hash, "%016" PRIx64, hash);
    return status;
}

static int lay_out(trained *self, const assembly *built, fos_error *error)
{
    size_t tensors = fos_network_tensor_count(built->network);
    self->history = json_array();
    self->owned = FOS_TAKE(&self->arena, fos_array, tensors);
    if (!self->history || !self->owned)
        return fos_fail_memory(error);
    for (size_t t = 0; t < tensors; t++) {
        const fos_tensor *tensor = fos_network_tensor_at(built->network, t);
        self->model.size.parameters += tensor->is_statistic ? 0 : tensor->count;
        if (!assembly_owns(built, t)) {
            self->needs_pretrained = true;
            continue;
        }
        fos_array *array = &self->owned[self->owned_count++];
        *array = (fos_array){.name = fos_arena_copy(&self->arena, tensor->name),
                             .rank = tensor->rank,
                             .values = calloc(tensor->count, sizeof(float))};
        memcpy(array->shape, tensor->shape, sizeof array->shape);
        if (!array->name || !array->values)
            return fos_fail_memory(error);
    }
    return 0;
}

trained *trained_new(const assembly *built, fos_error *error)
{
    trained *self = malloc(sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    *self = (trained){.model = {.methods = &methods, .classes = built->size.classes},
                      .settings = built->settings,
                      .resources = built->resources};
    if (lay_out(self, built, error) || hash_pretrained(self, error)) {
        free_trained(&self->model);
        return NULL;
    }
    return self;
}

int trained_keep(trained *model, const assembly *built, size_t epoch, fos_error *error)
{
    fos_array *array = model->owned;
    for (size_t t = 0; t < fos_network_tensor_count(built->network); t++)
        if (assembly_owns(built, t) &&
            fos_network_export(built->network, t, fos_network_tensor_at(built->network, t)->values,
                               array++->values, error))
            return -1;
    model->kept_epoch = epoch;
    return 0;
}

static int read_owned(trained *self, const char *expected_hash, fos_error *error)
{
    fos_safetensors *file = fos_safetensors_open(self->resources->arrays, error);
    int status = file ? 0 : -1;
    for (fos_array *array = self->owned; !status && array < self->owned + self->owned_count;
         array++) {
        free(array->values);
        status = fos_safetensors_read(file, array->name, array, error);
    }
    fos_safetensors_close(file);
    if (status)
        return -1;
    char hash[17];
    hash_owned(self, hash);
    if (strcmp(hash, expected_hash) != 0)
        return fos_fail(error,
                        "%s is damaged, or holds another model's weights; use the file that "
                        "was saved with this one",
                        self->resources->arrays);
    return 0;
}

static int check_pretrained(trained *self, const char *expected_hash, fos_error *error)
{
    if (self->needs_pretrained && strcmp(self->pretrained_hash, expected_hash) != 0)
        return fos_fail(error,
                        "it was trained on pretrained weights with the hash %.16s, and %s has %s. "
                        "Name the right file with weights=FILE",
                        expected_hash,
                        self->resources->pretrained ? self->resources->pretrained : "no file",
                        self->pretrained_hash);
    snprintf(self->pretrained_hash, sizeof self->pretrained_hash, "%s", expected_hash);
    return 0;
}

fos_model *trained_load(const void *params, const json_t *state, fos_names classes,
                        const fos_resources *resources, fos_error *error)
{
    int kept_epoch;
    const char *tensors_hash, *pretrained_hash = "";
    json_t *history;
    if (json_unpack((json_t *)state, "{ss s?s si so}", "tensors_hash", &tensors_hash,
                    "pretrained_hash", &pretrained_hash, "kept_epoch", &kept_epoch, "history",
                    &history) ||
        kept_epoch < 0) {
        fos_error_set(error, "a network's state needs a valid \"tensors_hash\", "
                             "\"kept_epoch\" and \"history\"");
        return NULL;
    }
    assembly built;
    trained *self = assembly_build(&built, params, resources, classes.count, error)
                        ? NULL
                        : trained_new(&built, error);
    assembly_free(&built);
    if (!self)
        return NULL;
    json_decref(self->history);
    self->history = json_deep_copy(history);
    self->kept_epoch = (size_t)kept_epoch;
    if (check_pretrained(self, pretrained_hash, error) || read_owned(self, tensors_hash, error)) {
        free_trained(&self->model);
        return NULL;
    }
    return &self->model;
}
