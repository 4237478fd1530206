/* The state names two hashes: of the model's own tensors, and of the pretrained file. Loading
 * checks both, since other weights of the same shapes would predict nonsense without a fault. */
#include "model.h"
#include "feed.h"
#include "gradcam.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int check_ending(const assembly *built, fos_error *error)
{
    for (size_t l = 0; l < fos_network_layer_count(built->network); l++) {
        const fos_network_layer *layer = fos_network_layer_at(built->network, l);
        if (layer->target.kind == FOS_TARGET_PIXEL_CLASSES)
            return fos_fail(error,
                            "the layer '%s' learns a class for each pixel, and this learner "
                            "predicts one class for each case; remove it, and end the network with "
                            "fos.layer.average_pool() and fos.layer.dense()",
                            layer->name);
    }
    const fos_network_layer *last =
        fos_network_layer_at(built->network, fos_network_layer_count(built->network) - 1);
    if (last->target.kind == FOS_TARGET_NONE)
        return fos_fail(error, "the last layer, '%s', is no loss", last->name);
    if (fos_shape_count(last->output) != built->size.classes)
        return fos_fail(error,
                        "the layer '%s' gets %zu scores, and the data has %zu classes; put "
                        "fos.layer.dense() before it, which takes its width from the data",
                        last->name, fos_shape_count(last->output), built->size.classes);
    return 0;
}

int classifier_assemble(assembly *built, const settings *with, const fos_resources *resources,
                        size_t classes, fos_error *error)
{
    fos_network_size size = {fos_architecture_input(&with->network), (size_t)with->batch, classes,
                             FOS_ELEMENT_FLOAT32};
    return assembly_build(built, with, resources, size, error) ? -1 : check_ending(built, error);
}

/* Adds `share` of each probability to its score. */
static int read_scores(const float *probabilities, size_t count, size_t classes, double share,
                       double *scores, fos_error *error)
{
    for (size_t i = 0; i < count; i++, probabilities += classes, scores += classes) {
        double total = 0;
        for (size_t c = 0; c < classes; c++)
            total += probabilities[c];
        if (!isfinite(total))
            return fos_fail(error, "the network's output is not finite; train it at a lower rate");
        for (size_t c = 0; c < classes; c++)
            scores[c] += share * probabilities[c] / total;
    }
    return 0;
}

static int score_batch(feed *from, row_list rows, double *scores, fos_error *error)
{
    size_t classes = from->built->size.classes;
    size_t views = from->built->settings->average_mirrored ? 2 : 1;
    memset(scores, 0, rows.count * classes * sizeof *scores);
    for (size_t view = views; view-- > 0;) {
        from->is_mirrored = view == 1;
        const float *output = feed_forward(from, rows, (fos_network_pass){0}, error);
        if (!output || read_scores(output, rows.count, classes, 1 / (double)views, scores, error))
            return -1;
    }
    return 0;
}

/* `maps` is NULL unless they are wanted. */
static int score_rows(feed *from, const char *part, double *scores, uint8_t *maps, fos_error *error)
{
    static const char stage[] = "scoring, in batches";
    const assembly *built = from->built;
    row_list all = all_rows(from->table->rows, &from->arena);
    gradcam camera = {0};
    if (!all.items)
        return fos_fail_memory(error);
    if (maps && gradcam_open(&camera, from, part, error))
        return -1;
    size_t batches = batch_count(all, built->size.batch), classes = built->size.classes;
    size_t area = built->size.input.width * built->size.input.height;
    built->resources->report(built->resources->context, stage, 0, batches, "");
    for (size_t b = 0; b < batches; b++) {
        row_list rows = batch_of(all, built->size.batch, b);
        double *own = scores + rows.items[0] * classes;
        if (score_batch(from, rows, own, error) ||
            (maps && gradcam_draw(&camera, rows, own, maps + rows.items[0] * area, error)))
            return -1;
        built->resources->report(built->resources->context, stage, b + 1, batches, "");
    }
    return 0;
}

static int highlight(const fos_model *model, const fos_table *table, const char *part,
                     double *scores, uint8_t *maps, fos_error *error)
{
    const classifier *self = (const classifier *)model;
    assembly built = {0};
    feed from = {0};
    bool failed =
        classifier_assemble(&built, self->settings, self->resources, model->classes, error) ||
        assembly_restore(&built, self->weights.owned, error) ||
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

static void hash_owned(const classifier *self, char text[17])
{
    fos_key key = {0};
    for (size_t i = 0; i < self->weights.owned_count; i++)
        key = fos_key_extend(key, self->weights.owned[i].values,
                             fos_array_count(&self->weights.owned[i]) * sizeof(float));
    snprintf(text, 17, "%016" PRIx64, key.low);
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const classifier *self = (const classifier *)model;
    char hash[17];
    hash_owned(self, hash);
    return json_pack("{ss ss* sI sO}", "tensors_hash", hash, "pretrained_hash",
                     *self->pretrained_hash ? self->pretrained_hash : NULL, "kept_epoch",
                     (json_int_t)self->weights.kept_epoch, "history", self->weights.history);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    const classifier *self = (const classifier *)model;
    const char *source = pretrained_source(self->settings);
    size_t own = 0, side = fos_architecture_input(&self->settings->network).width;
    for (size_t i = 0; i < self->weights.owned_count; i++)
        own += fos_array_count(&self->weights.owned[i]);
    fprintf(out, "A network of %zu parameters on pictures of %zu x %zu, from %s.\n",
            model->size.parameters, side, side, source ? source : "random weights");
    fprintf(out, "It saves %zu values, as they were after epoch %zu of %zu.\n", own,
            self->weights.kept_epoch, json_array_size(self->weights.history));
    double loss, accuracy;
    if (json_unpack(json_array_get(self->weights.history, self->weights.kept_epoch - 1), "{sF sF}",
                    "validation_loss", &loss, "validation_accuracy", &accuracy) == 0)
        fprintf(out, "The validation rows then had a loss of %.3f and an accuracy of %.3f.\n", loss,
                accuracy);
}

static fos_model_arrays arrays(const fos_model *model)
{
    const classifier *self = (const classifier *)model;
    return (fos_model_arrays){self->weights.owned, self->weights.owned_count,
                              self->weights.needs_pretrained};
}

static void free_classifier(fos_model *model)
{
    classifier *self = (classifier *)model;
    trained_free(&self->weights);
    free(self);
}

static const fos_model_methods methods = {.apply = apply,
                                          .save = save,
                                          .describe = describe,
                                          .free = free_classifier,
                                          .arrays = arrays,
                                          .highlight = highlight};

static int hash_pretrained(classifier *self, fos_error *error)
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

classifier *classifier_new(const assembly *built, fos_error *error)
{
    classifier *self = malloc(sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    *self = (classifier){.model = {.methods = &methods, .classes = built->size.classes},
                         .settings = built->settings,
                         .resources = built->resources};
    if (trained_lay_out(&self->weights, built, error) || hash_pretrained(self, error)) {
        free_classifier(&self->model);
        return NULL;
    }
    self->model.size.parameters = self->weights.parameters;
    return self;
}

static int read_owned(classifier *self, const char *expected_hash, fos_error *error)
{
    fos_safetensors *file = fos_safetensors_open(self->resources->arrays, error);
    int status = file ? 0 : -1;
    for (fos_array *array = self->weights.owned;
         !status && array < self->weights.owned + self->weights.owned_count; array++) {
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

static int check_pretrained(classifier *self, const char *expected_hash, fos_error *error)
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

fos_model *classifier_load(const void *params, const json_t *state, fos_names classes,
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
    classifier *self = classifier_assemble(&built, params, resources, classes.count, error)
                           ? NULL
                           : classifier_new(&built, error);
    assembly_free(&built);
    if (!self)
        return NULL;
    json_decref(self->weights.history);
    self->weights.history = json_deep_copy(history);
    self->weights.kept_epoch = (size_t)kept_epoch;
    if (check_pretrained(self, pretrained_hash, error) || read_owned(self, tensors_hash, error)) {
        free_classifier(&self->model);
        return NULL;
    }
    return &self->model;
}
