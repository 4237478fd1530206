#include "words.h"
#include "common/numbers.h"

#include <stdlib.h>
#include <string.h>

/* The values of a layer are called after it, and numbered from 1. */
static fos_layer_input *name_values(const char *layer, size_t count, fos_arena *arena)
{
    fos_layer_input *named = FOS_TAKE(arena, fos_layer_input, count);
    size_t room = strlen(layer) + 24;
    char *text = fos_arena_take(arena, count, room);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        snprintf(text + i * room, room, "%s_%zu", layer, i + 1);
        named[i] = (fos_layer_input){text + i * room, .deviation = 1};
    }
    return named;
}

static fos_layer_input *name_columns(const columns *coding, fos_arena *arena)
{
    const fos_inputs *inputs = &coding->inputs;
    fos_layer_input *named = FOS_TAKE(arena, fos_layer_input, inputs->count);
    for (size_t i = 0; named && i < inputs->count; i++) {
        size_t feature = inputs->feature_of[i];
        const char *const *categories = inputs->categories[feature].items;
        named[i] = (fos_layer_input){inputs->names[feature],
                                     categories ? categories[i - inputs->first[feature]] : NULL,
                                     coding->scale.means[i], coding->scale.deviations[i], true};
    }
    return named;
}

/* False if they are in the pretrained file, and not in the model. */
static bool find_tensors(const predictor *self, const assembly *built, size_t layer,
                         float **tensors)
{
    const fos_array *owned = self->weights.owned;
    size_t found = 0;
    for (size_t t = 0; t < fos_network_tensor_count(built->network); t++) {
        const fos_array *own = assembly_owns(built, t) ? owned++ : NULL;
        if (own && fos_network_tensor_at(built->network, t)->layer == layer)
            tensors[found++] = own->values;
    }
    return found == fos_network_layer_at(built->network, layer)->tensor_count;
}

static void describe_layer(predictor *self, const assembly *built, size_t index,
                           const char *const *class_names, fos_arena *arena, FILE *out)
{
    const fos_network_layer *layer = fos_network_layer_at(built->network, index);
    const fos_layer *api = layer->plugin->api;
    float *tensors[FOS_MAX_TENSORS] = {0};
    if (!api->describe || !find_tensors(self, built, index, tensors))
        return;
    bool is_last = index + 2 == fos_network_layer_count(built->network);
    fos_layer_input number = {self->number.name, NULL, self->number.mean, self->number.deviation,
                              true};
    fos_layer_terms terms = {
        layer->reads_input && self->coding.inputs.count
            ? name_columns(&self->coding, arena)
            : name_values(layer->source, fos_shape_count(layer->plan->inputs[0]), arena),
        is_last && number.name ? &number
                               : name_values(layer->name, fos_shape_count(layer->output), arena),
        is_last && !number.name ? class_names : NULL};
    if (arena->failed)
        return;
    fos_layer_size size = api->describe(layer->params, layer->plan, tensors, &terms, out);
    fputc('\n', out);
    self->model.size.rules += size.rules;
    self->model.size.conditions += size.conditions;
    self->model.size.slopes += size.slopes;
}

int words_gather(predictor *self, const assembly *built, const char *const *class_names,
                 fos_error *error)
{
    size_t length;
    FILE *out = open_memstream(&self->words, &length);
    if (!out)
        return fos_fail_memory(error);
    fos_arena arena = {0};
    for (size_t l = 0; l < fos_network_layer_count(built->network); l++)
        describe_layer(self, built, l, class_names, &arena, out);
    bool failed = arena.failed || ferror(out);
    fos_arena_free(&arena);
    return fclose(out) || failed || !self->words ? fos_fail_memory(error) : 0;
}

void words_describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    const predictor *self = (const predictor *)model;
    const char *source = pretrained_source(&self->settings);
    size_t own = 0, side = fos_architecture_input(&self->settings.network).width;
    for (size_t i = 0; i < self->weights.owned_count; i++)
        own += fos_array_count(&self->weights.owned[i]);
    fprintf(out, "%sA network of %zu parameters on ", self->words ? self->words : "",
            model->size.parameters);
    if (model->size.features)
        fprintf(out, "%zu feature%s.\n", model->size.features, model->size.features > 1 ? "s" : "");
    else
        fprintf(out, "pictures of %zu x %zu, from %s.\n", side, side,
                source ? source : "random weights");
    fprintf(out, "It saves %zu values, as they were after epoch %zu of %zu.\n", own,
            self->weights.kept_epoch, json_array_size(self->weights.history));
    shrinkage shrunk = self->settings.shrunk;
    if (shrunk.slopes > 0)
        fprintf(out,
                "The rows were few for so many features, so weight decay was raised by %.2g for "
                "slopes and %.2g for the rest.\n",
                shrunk.slopes, shrunk.others);
    const json_t *kept = json_array_get(self->weights.history, self->weights.kept_epoch - 1);
    const json_t *loss = json_object_get(kept, "validation_loss");
    const json_t *accuracy = json_object_get(kept, "validation_accuracy");
    if (!loss)
        return;
    fprintf(out, "The validation rows then had a loss of %.3f", json_number_value(loss));
    if (accuracy)
        fprintf(out, " and an accuracy of %.3f", json_number_value(accuracy));
    fputs(".\n", out);
}

static json_t *degree_of(double lower, double upper)
{
    return json_pack("{sf sf sf}", "lower", lower, "upper", upper, "mean", (lower + upper) / 2);
}

static json_t *list_rules(const predictor *self, const fos_layer_trace *trace,
                          const fos_layer_input *inputs)
{
    size_t outputs = self->number.name ? 1 : self->model.classes;
    json_t *rules = json_array();
    bool failed = false;
    for (size_t r = 0; !failed && r < self->model.size.rules; r++) {
        fos_traced_rule rule = trace->rules[r];
        double *said = trace->conclusions + r * outputs;
        if (self->number.name)
            *said = target_value(&self->number, (float)*said);
        failed =
            json_array_append_new(rules, json_pack("{sf so so s[]}", "share", rule.share, "firing",
                                                   degree_of(rule.lower, rule.upper), "conclusions",
                                                   fos_numbers_save(said, outputs), "conditions"));
    }
    for (size_t i = 0; !failed && i < self->model.size.conditions; i++) {
        fos_traced_condition met = trace->conditions[i];
        const fos_layer_input *input = &inputs[met.input];
        failed =
            json_array_append_new(json_object_get(json_array_get(rules, met.rule), "conditions"),
                                  json_pack("{ss ss+ so}", "feature", input->name, "term", met.term,
                                            input->category ? input->category : "", "membership",
                                            degree_of(met.lower, met.upper)));
    }
    if (failed)
        json_decref(rules);
    return failed ? NULL : rules;
}

static int trace_layer(const predictor *self, const assembly *built, const fos_table *table,
                       fos_arena *arena, json_t **rules, fos_error *error)
{
    const fos_network_layer *layer = fos_network_layer_at(built->network, 0);
    const fos_layer *api = layer->plugin->api;
    float *tensors[FOS_MAX_TENSORS] = {0};
    if (fos_network_layer_count(built->network) != 2 || !api->trace ||
        !find_tensors(self, built, 0, tensors))
        return fos_fail(error,
                        "the rules are one layer of several, so they cannot be traced case by "
                        "case. The summary.txt of their run describes them in words");
    const float *input = columns_encode(&self->coding, table, arena, error);
    if (!input)
        return -1;
    fos_model_size size = self->model.size;
    fos_layer_terms terms = {name_columns(&self->coding, arena),
                             name_values(layer->name, built->size.classes, arena), NULL};
    fos_layer_trace trace = {FOS_TAKE(arena, fos_traced_rule, size.rules),
                             FOS_TAKE(arena, fos_traced_condition, size.conditions),
                             FOS_TAKE(arena, double, built->size.classes *size.rules)};
    if (arena->failed)
        return fos_fail_memory(error);
    if (api->trace(layer->params, layer->plan, tensors, &terms, input, &trace, error))
        return -1;
    *rules = list_rules(self, &trace, terms.inputs);
    return *rules ? 0 : fos_fail_memory(error);
}

json_t *words_trace(const fos_model *model, const fos_table *table, fos_error *error)
{
    const predictor *self = (const predictor *)model;
    assembly built = {0};
    fos_arena arena = {0};
    json_t *rules = NULL;
    if (predictor_assemble(self, &built, error) == 0)
        (void)trace_layer(self, &built, table, &arena, &rules, error);
    assembly_free(&built);
    fos_arena_free(&arena);
    return rules;
}
