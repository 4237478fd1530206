/* From a network's data to its layers: checks each, connects it, and has it plan. */
#include "private.h"

#include <foschia/suggestion.h>

#include <stdlib.h>
#include <string.h>

enum { MAX_LAYERS = 4096, MAX_SIDE = 4096, MAX_CHANNELS = 1 << 16, MAX_BATCH = 1 << 16 };

/* Matrix libraries count in int. */
#define MAX_VALUES INT32_MAX

static const char IMAGES[] = "input";

static int check_fields(const json_t *data, const char *const *known, size_t count,
                        fos_error *error)
{
    json_t *object = (json_t *)data; /* Jansson has no iterator over a constant object */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        size_t field = 0;
        while (field < count && strcmp(known[field], key) != 0)
            field++;
        if (field == count)
            return fos_fail(error, "unknown field '%s'%s", key,
                            fos_suggest(key, known, count).text);
    }
    return 0;
}

static int check_normalisation(const json_t *data, fos_error *error)
{
    const json_t *mean = json_object_get(data, "mean");
    const json_t *deviation = json_object_get(data, "deviation");
    size_t channels = json_array_size(mean);
    bool valid = channels > 0 && channels == json_array_size(deviation);
    for (size_t c = 0; valid && c < channels; c++)
        valid = json_is_number(json_array_get(mean, c)) &&
                json_number_value(json_array_get(deviation, c)) > 0;
    return valid ? 0
                 : fos_fail(error, "mean and deviation must each list a number for every channel, "
                                   "and each deviation must be above 0");
}

static int check_header(const json_t *data, fos_error *error)
{
    static const char *const fields[] = {"kind", "version",   "name",   "hub",   "size",
                                         "mean", "deviation", "layers", "input", "precision"};
    const json_t *version = json_object_get(data, "version");
    if (!json_is_integer(version))
        return fos_fail(error, "this is not a network; make one with fos.network");
    if (json_integer_value(version) != FOS_NETWORK_VERSION)
        return fos_fail(error,
                        "the network's data has version %lld, and this Foschia reads version %d; "
                        "use the Foschia that wrote it",
                        (long long)json_integer_value(version), FOS_NETWORK_VERSION);
    size_t count = json_array_size(json_object_get(data, "layers"));
    if (count < 1 || count > MAX_LAYERS)
        return fos_fail(error, "a network needs a list of 1 to %d layers", MAX_LAYERS);
    return check_fields(data, fields, FOS_COUNT(fields), error);
}

/* Among the images and the first `count` layers. */
static bool find_value(const fos_network *network, size_t count, const char *name, size_t *found)
{
    for (*found = count; *found > 0; --*found)
        if (strcmp(network->nodes[*found - 1].about.name, name) == 0)
            return true;
    return strcmp(name, IMAGES) == 0;
}

static int check_takes(const node *layer, const value *input, fos_error *error)
{
    if (input->shape.depth > 1 && !(layer->api->takes & FOS_TAKES_DEPTH))
        return fos_fail(error,
                        "it takes slices, and its input has a depth of %zu; give the slices as "
                        "channels",
                        input->shape.depth);
    if (input->element == FOS_ELEMENT_BFLOAT16 && !(layer->api->takes & FOS_TAKES_BFLOAT16))
        return fos_fail(error, "it cannot take bfloat16; use float32");
    if (input->element != layer->plan.element)
        return fos_fail(error, "its inputs mix %s and %s; give them one type",
                        fos_element_name(layer->plan.element), fos_element_name(input->element));
    return 0;
}

static int connect_layer(fos_network *network, size_t index, const json_t *from, fos_error *error)
{
    node *layer = &network->nodes[index];
    size_t wanted = layer->api->inputs, given = from ? json_array_size(from) : 1;
    if (wanted < 1 || wanted > FOS_MAX_INPUTS)
        return fos_fail(error, "its plugin must take from 1 to %d inputs", FOS_MAX_INPUTS);
    if (given != wanted)
        return fos_fail(error, "it takes %zu input%s, not %zu; list their names in `from`", wanted,
                        wanted == 1 ? "" : "s", given);
    for (size_t k = 0; k < wanted; k++) {
        const char *name = json_string_value(json_array_get(from, k));
        layer->inputs[k] = index;
        if (from && (!name || !find_value(network, index, name, &layer->inputs[k])))
            return fos_fail(error, "`from` has '%s', which is neither an earlier layer nor '%s'",
                            name ? name : "?", IMAGES);
        value *input = &network->values[layer->inputs[k]];
        input->readers++;
        input->last_reader = index;
        layer->plan.inputs[k] = input->shape;
        layer->plan.element = network->values[layer->inputs[0]].element;
        if (check_takes(layer, input, error))
            return -1;
    }
    return 0;
}

/* As a double, which cannot overflow. */
static double count_values(fos_shape shape)
{
    return (double)shape.depth * (double)shape.height * (double)shape.width *
           (double)shape.channels;
}

static int check_plan(const node *layer, fos_error *error)
{
    const fos_layer_plan *plan = &layer->plan;
    double count = count_values(plan->output);
    if (count < 1 || count > MAX_VALUES)
        return fos_fail(error, "its output of %s is too %s; change the input's size",
                        fos_shape_text(plan->output).text, count < 1 ? "small" : "large");
    if (plan->in_place && plan->output_element != plan->element)
        return fos_fail(error, "its plugin cannot both work in place and change the element");
    if (layer->api->loss && (plan->target.kind == FOS_TARGET_NONE || node_can_learn(layer)))
        return fos_fail(error, "its plugin has a loss, so must plan its targets and no weights");
    return 0;
}

static int plan_layer(fos_network *network, size_t index, fos_error *error)
{
    node *layer = &network->nodes[index];
    fos_layer_plan *plan = &layer->plan;
    plan->device = network->device;
    plan->batch = network->size.batch;
    plan->classes = network->size.classes;
    plan->precision = network->precision;
    plan->arena = &network->arena;
    if (layer->api->plan(layer->component->params, plan, error))
        return -1;
    if (network->arena.failed)
        return fos_fail_memory(error);
    if (check_plan(layer, error))
        return -1;
    network->values[index + 1].shape = layer->about.output = plan->output;
    network->values[index + 1].element = layer->about.element = plan->output_element;
    layer->about.target = plan->target;
    layer->about.params = layer->component->params;
    layer->about.plan = plan;
    layer->about.reads_input = layer->inputs[0] == 0;
    layer->about.source =
        layer->about.reads_input ? IMAGES : network->nodes[layer->inputs[0] - 1].about.name;
    layer->about.tensor_count = plan->tensor_count;
    network->tensor_count += plan->tensor_count;
    return 0;
}

static int read_flag(const json_t *entry, const char *name, bool *flag, fos_error *error)
{
    const json_t *given = json_object_get(entry, name);
    *flag = json_is_true(given);
    return !given || json_is_boolean(given) ? 0 : fos_fail(error, "%s must be true or false", name);
}

static int read_layer(fos_network *network, const fos_registry *registry, size_t index,
                      const json_t *entry, fos_error *error)
{
    static const char *const fields[] = {"name", "layer", "from", "frozen", "pretrained"};
    node *layer = &network->nodes[index];
    size_t namesake;
    if (find_value(network, index, layer->about.name, &namesake))
        return fos_fail(error, "that name is taken; give it another");
    if (check_fields(entry, fields, FOS_COUNT(fields), error) ||
        read_flag(entry, "frozen", &layer->about.frozen, error) ||
        read_flag(entry, "pretrained", &layer->about.pretrained, error))
        return -1;
    layer->component = fos_component_new(registry, "layer", json_object_get(entry, "layer"), error);
    if (!layer->component)
        return -1;
    layer->about.plugin = layer->component->plugin;
    const fos_device *device = network->device;
    layer->api = device->layer(device->context, layer->about.plugin);
    if (!layer->api)
        return fos_fail(error, "layer.%s does not run on the device '%s'; use another of either",
                        layer->about.plugin->name, device->name);
    return connect_layer(network, index, json_object_get(entry, "from"), error) ||
                   plan_layer(network, index, error)
               ? -1
               : 0;
}

static int find_cuts(fos_network *network, fos_error *error)
{
    size_t reach = 0; /* the first layer that reads none of the values so far */
    for (size_t i = 0; i < network->layer_count; i++) {
        const value *before = &network->values[i];
        bool is_loss = i > 0 && network->nodes[i - 1].api->loss;
        if (is_loss && before->readers)
            return fos_fail(error, "layer '%s': a loss must be the last layer of its branch",
                            network->nodes[i - 1].about.name);
        if (!is_loss && before->readers == 0)
            return fos_fail(error, "no layer reads '%s'; name it in a `from`, or remove it",
                            i ? network->nodes[i - 1].about.name : IMAGES);
        if (is_loss) /* a pass that started later would leave this loss out */
            reach = network->layer_count;
        network->nodes[i].about.is_cut = reach <= i;
        reach = reach > before->last_reader ? reach : before->last_reader + 1;
    }
    return 0;
}

static int read_layers(fos_network *network, const fos_architecture *architecture, fos_error *error)
{
    const json_t *entries = json_object_get(architecture->data, "layers");
    size_t count = json_array_size(entries);
    network->nodes = FOS_TAKE(&network->arena, node, count);
    network->values = FOS_TAKE(&network->arena, value, count + 1);
    network->steps = FOS_TAKE(&network->arena, step, count);
    if (network->arena.failed)
        return fos_fail_memory(error);
    network->layer_count = count;
    network->values[0].shape = network->size.input;
    network->values[0].element = network->size.element;
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        if (!name || !*name)
            return fos_fail(error, "layer %zu needs a name", i + 1);
        network->nodes[i].about.name = fos_arena_copy(&network->arena, name);
        if (network->arena.failed)
            return fos_fail_memory(error);
        if (read_layer(network, architecture->registry, i, entry, error)) {
            error->parameter[0] = '\0'; /* a layer's, which no caller could place */
            return fos_fail_at(error, "layer '%s'", name);
        }
    }
    return find_cuts(network, error);
}

static int read_precision(const json_t *data, fos_element *precision, fos_error *error)
{
    const json_t *given = json_object_get(data, "precision");
    const char *name = json_is_string(given) ? json_string_value(given) : "";
    bool is_narrow = strcmp(name, fos_element_name(FOS_ELEMENT_BFLOAT16)) == 0;
    *precision = is_narrow ? FOS_ELEMENT_BFLOAT16 : FOS_ELEMENT_FLOAT32;
    if (given && strcmp(name, fos_element_name(*precision)) != 0)
        return fos_fail(error, "precision must be \"float32\" or \"bfloat16\"");
    return 0;
}

static int check_size(fos_network_size size, fos_error *error)
{
    fos_shape input = size.input;
    double count = count_values(input);
    if (count < 1 || count > MAX_VALUES || input.depth > MAX_SIDE || input.height > MAX_SIDE ||
        input.width > MAX_SIDE || input.channels > MAX_CHANNELS)
        return fos_fail(error, "a network cannot take images of %s; give a size from 1 to %d",
                        fos_shape_text(input).text, MAX_SIDE);
    if (size.batch < 1 || size.batch > MAX_BATCH)
        return fos_fail(error, "a batch must be from 1 to %d, not %zu", MAX_BATCH, size.batch);
    return 0;
}

fos_network *network_plan(const fos_architecture *architecture, fos_network_size size,
                          const fos_device *device, fos_error *error)
{
    if (check_header(architecture->data, error) || check_size(size, error))
        return NULL;
    fos_network *network = calloc(1, sizeof *network);
    if (!network) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    network->size = size;
    network->device = network->activations.device = device;
    if (read_precision(architecture->data, &network->precision, error) ||
        read_layers(network, architecture, error)) {
        fos_network_free(network);
        return NULL;
    }
    return network;
}

bool fos_architecture_takes_table(const fos_architecture *architecture)
{
    return json_object_get(architecture->data, "input");
}

static int check_table_input(const json_t *data, fos_error *error)
{
    static const char *const of_pictures[] = {"size", "mean", "deviation", "hub"};
    const char *input = json_string_value(json_object_get(data, "input"));
    if (!input || strcmp(input, "table") != 0)
        return fos_fail(error, "input must be \"table\", or be left out for pictures");
    for (size_t i = 0; i < FOS_COUNT(of_pictures); i++)
        if (json_object_get(data, of_pictures[i]))
            return fos_fail(error, "%s is for pictures, and this network takes a table; remove it",
                            of_pictures[i]);
    return 0;
}

static int check_input(const json_t *data, fos_error *error)
{
    const json_t *hub = json_object_get(data, "hub");
    if (!json_is_string(json_object_get(data, "name")) || (hub && !json_is_string(hub)))
        return fos_fail(error, "a network's name, and its hub if it has one, must be text");
    if (json_object_get(data, "input"))
        return check_table_input(data, error);
    if (json_integer_value(json_object_get(data, "size")) < 1)
        return fos_fail(error, "size must be a whole number from 1 to %d", MAX_SIDE);
    return check_normalisation(data, error);
}

fos_shape fos_architecture_input(const fos_architecture *architecture)
{
    if (fos_architecture_takes_table(architecture))
        return (fos_shape){1, 1, 1, 1};
    size_t side = (size_t)json_integer_value(json_object_get(architecture->data, "size"));
    return (fos_shape){1, side, side, json_array_size(json_object_get(architecture->data, "mean"))};
}

json_t *fos_architecture_resolve(const fos_architecture *architecture, fos_error *error)
{
    if (check_header(architecture->data, error) || check_input(architecture->data, error))
        return NULL;
    fos_network_size size = {fos_architecture_input(architecture), .batch = 1, .classes = 2};
    fos_network *network = network_plan(architecture, size, fos_cpu(), error);
    if (!network)
        return NULL;
    json_t *resolved = json_deep_copy(architecture->data);
    for (size_t i = 0; resolved && i < network->layer_count; i++) {
        json_t *entry = json_array_get(json_object_get(resolved, "layers"), i);
        json_t *spec = json_deep_copy(fos_component_spec(network->nodes[i].component));
        if (json_object_set_new(entry, "layer", spec)) {
            json_decref(resolved);
            resolved = NULL;
        }
    }
    fos_network_free(network);
    if (!resolved)
        (void)fos_fail_memory(error);
    return resolved;
}
