#include "model.h"
#include "feed.h"
#include "gradcam.h"
#include "state.h"
#include "words.h"

#include <foschia/caller.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int check_ending(const assembly *built, size_t classes, fos_error *error)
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
    if ((last->target.kind == FOS_TARGET_CLASS) != (classes > 0))
        return fos_fail(error, "the layer '%s' is a loss on %s, and the data has %s; remove it",
                        last->name, classes ? "numbers" : "classes",
                        classes ? "classes" : "a number");
    if (!classes && fos_shape_count(last->output) != 1)
        return fos_fail(error,
                        "the layer '%s' gets %zu values, and the target is one number; put "
                        "fos.layer.dense() before it",
                        last->name, fos_shape_count(last->output));
    if (fos_shape_count(last->output) != built->size.classes)
        return fos_fail(error,
                        "the layer '%s' gets %zu scores, and the data has %zu classes; put "
                        "fos.layer.dense() before it, which takes its width from the data",
                        last->name, fos_shape_count(last->output), built->size.classes);
    return 0;
}

int predictor_assemble(const predictor *self, assembly *built, fos_error *error)
{
    const settings *with = &self->settings;
    fos_network_size size = {fos_architecture_input(&with->network), (size_t)with->batch,
                             self->model.classes ? self->model.classes : 1, FOS_ELEMENT_FLOAT32};
    if (self->coding.inputs.count)
        size.input.channels = self->coding.inputs.count;
    return assembly_build(built, with, self->resources, size, error)
               ? -1
               : check_ending(built, self->model.classes, error);
}

static int refuse_output(fos_error *error)
{
    return fos_fail(error, "the network's output is not finite; train it at a lower rate");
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
            return refuse_output(error);
        for (size_t c = 0; c < classes; c++)
            scores[c] += share * probabilities[c] / total;
    }
    return 0;
}

/* The same for a number, in standard scores. */
static int read_numbers(const float *numbers, size_t count, double share, double *scores,
                        fos_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(numbers[i]))
            return refuse_output(error);
        scores[i] += share * numbers[i];
    }
    return 0;
}

static int score_batch(feed *from, row_list rows, double *scores, fos_error *error)
{
    const fos_network *network = from->built->network;
    bool is_number =
        fos_network_layer_at(network, fos_network_layer_count(network) - 1)->target.kind ==
        FOS_TARGET_NUMBERS;
    size_t classes = from->built->size.classes;
    size_t views = from->built->settings->average_mirrored ? 2 : 1;
    memset(scores, 0, rows.count * classes * sizeof *scores);
    for (size_t view = views; view-- > 0;) {
        from->is_mirrored = view == 1;
        const float *output = feed_forward(from, rows, (fos_network_pass){0}, error);
        double share = 1 / (double)views;
        if (!output || (is_number ? read_numbers(output, rows.count, share, scores, error)
                                  : read_scores(output, rows.count, classes, share, scores, error)))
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
        if (fos_check_interrupt(error) || score_batch(from, rows, own, error) ||
            (maps && gradcam_draw(&camera, rows, own, maps + rows.items[0] * area, error)))
            return -1;
        built->resources->report(built->resources->context, stage, b + 1, batches, "");
    }
    return 0;
}

static int highlight(const fos_model *model, const fos_table *table, const char *part,
                     double *scores, uint8_t *maps, fos_error *error)
{
    const predictor *self = (const predictor *)model;
    assembly built = {0};
    feed from = {0};
    bool failed = predictor_assemble(self, &built, error) ||
                  assembly_restore(&built, self->weights.owned, error) ||
                  feed_open(&from, &built, &self->coding, table, !maps, error) ||
                  score_rows(&from, part, scores, maps, error);
    feed_close(&from);
    assembly_free(&built);
    return failed ? -1 : 0;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    return highlight(model, table, NULL, scores, NULL, error);
}

static int estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    double *scores = calloc(table->rows + 1, sizeof *scores);
    int status = scores ? apply(model, table, scores, error) : fos_fail_memory(error);
    for (size_t r = 0; !status && r < table->rows; r++) {
        double value = target_value(&((const predictor *)model)->number, (float)scores[r]);
        estimates[r] = (fos_estimate){value, value, value, .doubt = 1, .is_covered = true};
    }
    free(scores);
    return status;
}

static fos_model_arrays arrays(const fos_model *model)
{
    const predictor *self = (const predictor *)model;
    return (fos_model_arrays){self->weights.owned, self->weights.owned_count,
                              self->weights.needs_pretrained};
}

static void free_predictor(fos_model *model)
{
    predictor *self = (predictor *)model;
    trained_free(&self->weights);
    fos_arena_free(&self->arena);
    free(self->words);
    json_decref(self->for_number);
    free(self);
}

#define METHODS(...)                                                                               \
    {                                                                                              \
        .save = state_save, .describe = words_describe, .free = free_predictor, __VA_ARGS__        \
    }

/* By whether it takes a table, and then by whether it predicts a number. */
static const fos_model_methods methods[2][2] = {
    {METHODS(.apply = apply, .arrays = arrays, .highlight = highlight),
     METHODS(.estimate = estimate, .arrays = arrays)},
    {METHODS(.apply = apply, .trace = words_trace),
     METHODS(.estimate = estimate, .trace = words_trace)},
};

static int hash_pretrained(predictor *self, fos_error *error)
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

static void say_nothing(void *context, const char *stage, size_t done, size_t total,
                        const char *note)
{
    (void)context, (void)stage, (void)done, (void)total, (void)note;
}

/* A network's constructor ends it with the usual loss before any data is known. */
static int end_with_squared_error(predictor *self, fos_error *error)
{
    self->settings.network.data = self->for_number = json_deep_copy(self->settings.network.data);
    if (!self->for_number)
        return fos_fail_memory(error);
    json_t *layers = json_object_get(self->for_number, "layers");
    json_t *loss = json_object_get(json_array_get(layers, json_array_size(layers) - 1), "layer");
    const char *plugin = json_string_value(json_object_get(loss, "plugin"));
    bool is_usual = plugin && strcmp(plugin, "softmax_cross_entropy") == 0;
    return is_usual && json_object_set_new(loss, "plugin", json_string("squared_error"))
               ? fos_fail_memory(error)
               : 0;
}

predictor *predictor_new(const settings *with, const fos_resources *resources, size_t classes,
                         fos_error *error)
{
    static const fos_resources none = {.report = say_nothing};
    predictor *self = malloc(sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    bool takes_table = fos_architecture_takes_table(&with->network);
    *self = (predictor){.model = {&methods[takes_table][classes == 0], .classes = classes},
                        .settings = *with,
                        .resources = resources ? resources : &none};
    if (classes || end_with_squared_error(self, error) == 0)
        return self;
    free_predictor(&self->model);
    return NULL;
}

int predictor_lay_out(predictor *self, const assembly *built, fos_error *error)
{
    if (trained_lay_out(&self->weights, built, error) || hash_pretrained(self, error))
        return -1;
    self->model.size.parameters = self->weights.parameters;
    self->model.size.features = self->coding.inputs.features;
    return 0;
}
