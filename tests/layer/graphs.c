#include "graphs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(json_t *data, line added)
{
    json_t *layers = json_object_get(data, "layers");
    char text[512];
    snprintf(text, sizeof text,
             "{'name': 'l%zu', 'layer': {'plugin': '%s', 'params': {%s}}, 'from': [%s]}",
             json_array_size(layers), added.plugin, added.params ? added.params : "",
             added.from ? added.from : "");
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *entry = json_loads(text, 0, NULL);
    if (!added.from)
        json_object_del(entry, "from");
    assert_int_equal(json_array_append_new(layers, entry), 0);
}

json_t *graph_data(const line *lines, size_t side, size_t channels)
{
    json_t *ones = json_array();
    for (size_t c = 0; c < channels; c++)
        json_array_append_new(ones, json_integer(1));
    json_t *data = json_pack("{si ss si sO so s[]}", "version", FOS_NETWORK_VERSION, "name", "test",
                             "size", (int)side, "mean", ones, "deviation", ones, "layers");
    for (; lines->plugin; lines++)
        append(data, *lines);
    return data;
}

static size_t length_of(const json_t *data)
{
    return json_array_size(json_object_get(data, "layers"));
}

static const char *quoted_name(size_t value, char *text, size_t size)
{
    if (value == 0)
        return "'input'";
    snprintf(text, size, "'l%zu'", value - 1);
    return text;
}

/* Up to three layers that keep the shape, from the given value. Returns the last value. */
static size_t draw_chain(json_t *data, fos_random *random, size_t value)
{
    static const line chain[] = {{"convolution", "'channels': 2, 'padding': 1", NULL},
                                 {"batch_norm", NULL, NULL},
                                 {"relu", NULL, NULL}};
    for (size_t i = 0; i < FOS_COUNT(chain); i++) {
        char from[32];
        if (!fos_random_chance(random, 0.6))
            continue;
        append(data,
               (line){chain[i].plugin, chain[i].params, quoted_name(value, from, sizeof from)});
        value = length_of(data);
    }
    return value;
}

static void draw_residual(json_t *data, fos_random *random)
{
    size_t fork = length_of(data), ends[2] = {draw_chain(data, random, fork), fork};
    if (fos_random_chance(random, 0.4))
        ends[1] = draw_chain(data, random, fork);
    size_t first = fos_random_below(random, 2);
    char a[32], b[32], from[80];
    snprintf(from, sizeof from, "%s, %s", quoted_name(ends[first], a, sizeof a),
             quoted_name(ends[1 - first], b, sizeof b));
    append(data, (line){"add", NULL, from});
    if (fos_random_chance(random, 0.5))
        append(data, (line){.plugin = "relu"});
}

json_t *graph_draw(fos_random *random)
{
    json_t *data = graph_data(&(line){0}, 4, 2);
    size_t pooled_after = fos_random_below(random, 4);
    for (size_t block = 0; block < 3; block++) {
        if (fos_random_chance(random, 0.6))
            draw_residual(data, random);
        else
            draw_chain(data, random, length_of(data));
        if (block == pooled_after)
            append(data, (line){.plugin = "max_pool"});
    }
    append(data, (line){"dense", "'units': 3", NULL});
    append(data, (line){.plugin = "softmax_cross_entropy"});

    size_t front = fos_random_below(random, length_of(data));
    for (size_t i = 0; i < length_of(data); i++)
        json_object_set_new(json_array_get(json_object_get(data, "layers"), i), "frozen",
                            json_boolean(i < front || fos_random_chance(random, 0.2)));
    return data;
}

static fos_shape shape_of(const graph *of, size_t value)
{
    return value ? fos_network_layer_at(of->network, value - 1)->output
                 : fos_architecture_input(&(fos_architecture){test_registry(), of->data});
}

size_t graph_count(const graph *of, size_t value)
{
    return of->batch * fos_shape_count(shape_of(of, value));
}

fos_batch graph_batch(const graph *of, size_t value, const float *values)
{
    return (fos_batch){values, of->batch, shape_of(of, value), FOS_ELEMENT_FLOAT32};
}

static fos_network *build(const graph *of)
{
    fos_error error;
    fos_network_size size = {shape_of(of, 0), of->batch, CLASSES, FOS_ELEMENT_FLOAT32};
    fos_network *network =
        fos_network_new(&(fos_architecture){test_registry(), of->data}, size, fos_cpu(), &error);
    assert_succeeds(!network, error);
    return network;
}

void graph_freeze(graph *of, size_t layer, bool frozen)
{
    json_object_set_new(json_array_get(json_object_get(of->data, "layers"), layer), "frozen",
                        json_boolean(frozen));
    fos_network *old = of->network;
    of->network = build(of);
    for (size_t t = 0; t < fos_network_tensor_count(old); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(old, t);
        memcpy(fos_network_tensor_at(of->network, t)->values, tensor->values,
               tensor->count * sizeof(float));
    }
    fos_network_free(old);
}

void graph_copy_tensors(graph *of)
{
    fos_error error;
    for (size_t t = 0; t < fos_network_tensor_count(of->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(of->network, t);
        float *exported = FOS_TAKE(&of->arena, float, tensor->count);
        assert_succeeds(fos_network_export(of->network, t, tensor->values, exported, &error),
                        error);
        of->tensors[t] = FOS_TAKE(&of->arena, double, tensor->count);
        for (size_t i = 0; i < tensor->count; i++)
            of->tensors[t][i] = exported[i];
    }
}

void graph_open(graph *made, json_t *data, size_t batch, fos_random *random)
{
    static const double class_weights[CLASSES] = {0.5, 1, 2};
    fos_error error;
    *made = (graph){.batch = batch, .layer_count = length_of(data)};
    assert_true(made->layer_count <= MAX_LAYERS);
    made->data = fos_architecture_resolve(&(fos_architecture){test_registry(), data}, &error);
    json_decref(data);
    assert_succeeds(!made->data, error);
    made->network = build(made);

    for (size_t t = 0; t < fos_network_tensor_count(made->network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(made->network, t);
        float *drawn = FOS_TAKE(&made->arena, float, tensor->count);
        draw_tensor(random, tensor->name, tensor->count, drawn);
        assert_succeeds(
            fos_network_import(made->network, t, tensor->rank, tensor->shape, drawn, &error),
            error);
    }
    graph_copy_tensors(made);
    made->images = FOS_TAKE(&made->arena, float, graph_count(made, 0));
    draw_tensor(random, "images", graph_count(made, 0), made->images);
    int *labels = FOS_TAKE(&made->arena, int, batch);
    for (size_t i = 0; i < batch; i++)
        labels[i] = (int)fos_random_below(random, CLASSES);
    made->targets =
        (fos_targets){FOS_TARGET_CLASS, .labels = labels, .class_weights = class_weights};
}

void graph_close(graph *done)
{
    fos_network_free(done->network);
    json_decref(done->data);
    fos_arena_free(&done->arena);
}

static size_t value_read(const json_t *entry, size_t layer, size_t input)
{
    const char *name = json_string_value(json_array_get(json_object_get(entry, "from"), input));
    if (!name)
        return layer;
    return strcmp(name, "input") == 0 ? 0 : strtoul(name + 1, NULL, 10) + 1;
}

static void run_twin(graph *of, size_t layer)
{
    const json_t *entry = json_array_get(json_object_get(of->data, "layers"), layer);
    const fos_network_layer *about = fos_network_layer_at(of->network, layer);
    twin_call call = {
        .params = json_object_get(json_object_get(entry, "layer"), "params"),
        .in = shape_of(of, value_read(entry, layer, 0)),
        .out = about->output,
        .second = shape_of(of, value_read(entry, layer, 1)),
        .batch = of->batch,
        .training = of->training && !about->frozen,
        .inputs = {of->values[value_read(entry, layer, 0)],
                   of->values[value_read(entry, layer, 1)]},
    };
    for (size_t t = 0, own = 0; t < fos_network_tensor_count(of->network); t++)
        if (fos_network_tensor_at(of->network, t)->layer == layer)
            call.tensors[own++] = of->tensors[t];
    twin_forward(about->plugin->name, &call, of->values[layer + 1]);
}

double graph_loss(void *context)
{
    graph *of = context;
    if (!of->values[0]) {
        for (size_t v = 0; v <= of->layer_count; v++)
            of->values[v] = FOS_TAKE(&of->arena, double, graph_count(of, v));
        for (size_t i = 0; i < graph_count(of, 0); i++)
            of->values[0][i] = of->images[i];
    }
    for (size_t layer = of->first; layer < of->layer_count; layer++)
        run_twin(of, layer);
    double loss = 0, weight = 0;
    for (size_t i = 0; i < of->batch; i++) {
        size_t label = (size_t)of->targets.labels[i];
        weight += of->targets.class_weights[label];
        loss -= of->targets.class_weights[label] *
                log(of->values[of->layer_count][i * CLASSES + label]);
    }
    return loss / weight;
}
