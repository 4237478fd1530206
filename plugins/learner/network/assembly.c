/* A frozen, pretrained tensor is read from the pretrained file whenever the network is built; a
 * model holds all the others. */
#include "assembly.h"

#include <stdlib.h>
#include <string.h>

const char *pretrained_source(const settings *with)
{
    if (strcmp(with->weights, "published") == 0)
        return json_string_value(json_object_get(with->network.data, "hub"));
    return strcmp(with->weights, "random") == 0 ? NULL : with->weights;
}

static const fos_network_layer *layer_of(const assembly *built, size_t tensor)
{
    return fos_network_layer_at(built->network,
                                fos_network_tensor_at(built->network, tensor)->layer);
}

static bool comes_from_file(const assembly *built, const fos_network_layer *layer)
{
    /* A file for a network that marks no layer as pretrained is for all of them. */
    return pretrained_source(built->settings) && (layer->pretrained || !built->marks_pretrained);
}

bool assembly_owns(const assembly *built, size_t tensor)
{
    const fos_network_layer *layer = layer_of(built, tensor);
    return !layer->frozen || !comes_from_file(built, layer);
}

static int check_layers(assembly *built, fos_error *error)
{
    bool learns = false;
    for (size_t t = 0; t < fos_network_tensor_count(built->network); t++) {
        learns |= !layer_of(built, t)->frozen;
        built->marks_pretrained |= layer_of(built, t)->pretrained;
    }
    const settings *with = built->settings;
    if (built->marks_pretrained && !pretrained_source(with) && strcmp(with->weights, "random") != 0)
        return fos_fail(error, "the network has pretrained layers, and no name on the hub. Name a "
                               "file with `weights`, or say weights = \"random\"");
    return learns ? 0 : fos_fail(error, "no layer is left to learn; freeze fewer");
}

/* Each channel is (grey / 255 - mean) / deviation. */
static int read_normalisation(assembly *built, fos_error *error)
{
    const json_t *data = built->settings->network.data;
    size_t channels = built->size.input.channels;
    if (channels > MAX_CHANNELS)
        return fos_fail(error, "the network takes %zu channels; the limit is %d", channels,
                        MAX_CHANNELS);
    for (size_t c = 0; c < channels; c++) {
        double mean = json_number_value(json_array_get(json_object_get(data, "mean"), c));
        double deviation = json_number_value(json_array_get(json_object_get(data, "deviation"), c));
        built->scale[c] = (float)(1 / (UINT8_MAX * deviation));
        built->offset[c] = (float)(-mean / deviation);
    }
    return 0;
}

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

int assembly_build(assembly *built, const settings *with, const fos_resources *resources,
                   size_t classes, fos_error *error)
{
    fos_network_size size = {fos_architecture_input(&with->network), (size_t)with->batch, classes,
                             FOS_ELEMENT_FLOAT32};
    *built = (assembly){.settings = with, .resources = resources, .size = size};
    built->network = fos_network_new(&with->network, size, fos_cpu(), error);
    if (!built->network || check_ending(built, error) || check_layers(built, error))
        return -1;
    return read_normalisation(built, error);
}

int assembly_check_pictures(const assembly *built, const fos_table *table, fos_error *error)
{
    size_t side = built->size.input.width;
    if (table->picture_side == side)
        return 0;
    return fos_fail(error,
                    "the network takes pictures of %zu x %zu; start its pipeline with "
                    "fos.extractor.picture { size = %zu }",
                    side, side, side);
}

void assembly_free(assembly *built)
{
    fos_network_free(built->network);
    built->network = NULL;
}

/* Reads a tensor from the pretrained file, which is opened at the first need. */
static int read_pretrained(assembly *built, size_t tensor, fos_safetensors **file, fos_error *error)
{
    const char *path = built->resources->pretrained;
    if (!path)
        return fos_fail(error, "no file of pretrained weights was given");
    if (!*file)
        *file = fos_safetensors_open(path, error);
    fos_array array;
    if (!*file || fos_safetensors_read(*file, fos_network_tensor_at(built->network, tensor)->name,
                                       &array, error))
        return -1;
    int status =
        fos_network_import(built->network, tensor, array.rank, array.shape, array.values, error);
    free(array.values);
    return status ? fos_fail_at(error, "%s", path) : 0;
}

int assembly_start(assembly *built, uint64_t seed, fos_error *error)
{
    for (size_t l = 0; l < fos_network_layer_count(built->network); l++)
        if (!comes_from_file(built, fos_network_layer_at(built->network, l)) &&
            fos_network_initialise(built->network, l, seed, error))
            return -1;
    fos_safetensors *file = NULL;
    int status = 0;
    for (size_t t = 0; !status && t < fos_network_tensor_count(built->network); t++)
        if (comes_from_file(built, layer_of(built, t)))
            status = read_pretrained(built, t, &file, error);
    fos_safetensors_close(file);
    return status;
}

int assembly_restore(assembly *built, const fos_array *owned, fos_error *error)
{
    fos_safetensors *file = NULL;
    int status = 0;
    for (size_t t = 0; !status && t < fos_network_tensor_count(built->network); t++) {
        const fos_array *own = assembly_owns(built, t) ? owned++ : NULL;
        status =
            own ? fos_network_import(built->network, t, own->rank, own->shape, own->values, error)
                : read_pretrained(built, t, &file, error);
    }
    fos_safetensors_close(file);
    return status;
}
