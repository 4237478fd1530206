/* A frozen, pretrained tensor is read from the pretrained file whenever the network is built; a
 * model holds all the others. */
#include "assembly.h"

#include <stdlib.h>
#include <string.h>

const char *pretrained_source(const settings *with)
{
    if (!with->weights || strcmp(with->weights, "published") == 0)
        return json_string_value(json_object_get(with->network.data, "hub"));
    return strcmp(with->weights, "random") == 0 ? NULL : with->weights;
}

static const fos_network_layer *layer_of(const assembly *built, size_t tensor)
{
    return fos_network_layer_at(built->network,
                                fos_network_tensor_at(built->network, tensor)->layer);
}

bool assembly_is_pretrained(const assembly *built, const fos_network_layer *layer)
{
    /* A file for a network that marks no layer as pretrained is for all of them. */
    return pretrained_source(built->settings) && (layer->pretrained || !built->marks_pretrained);
}

bool assembly_owns(const assembly *built, size_t tensor)
{
    const fos_network_layer *layer = layer_of(built, tensor);
    return built->owns_all || !layer->frozen || !assembly_is_pretrained(built, layer);
}

static int check_layers(assembly *built, fos_error *error)
{
    bool learns = false;
    for (size_t t = 0; t < fos_network_tensor_count(built->network); t++) {
        learns |= !layer_of(built, t)->frozen;
        built->marks_pretrained |= layer_of(built, t)->pretrained;
    }
    const settings *with = built->settings;
    if (built->marks_pretrained && !pretrained_source(with) &&
        (!with->weights || strcmp(with->weights, "random") != 0))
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
    size_t given = json_array_size(json_object_get(data, "mean"));
    for (size_t c = 0; c < channels; c++) {
        double mean = json_number_value(json_array_get(json_object_get(data, "mean"), c % given));
        double deviation =
            json_number_value(json_array_get(json_object_get(data, "deviation"), c % given));
        built->scale[c] = (float)(1 / (UINT8_MAX * deviation));
        built->offset[c] = (float)(-mean / deviation);
    }
    return 0;
}

int assembly_build_fixed(assembly *built, const settings *with, fos_network_size size,
                         fos_error *error)
{
    *built = (assembly){.settings = with, .size = size};
    built->network = fos_network_new(&with->network, size, fos_cpu(), error);
    if (!built->network)
        return -1;
    return fos_architecture_takes_table(&with->network) ? 0 : read_normalisation(built, error);
}

int assembly_build(assembly *built, const settings *with, const fos_resources *resources,
                   fos_network_size size, fos_error *error)
{
    if (assembly_build_fixed(built, with, size, error))
        return -1;
    built->resources = resources;
    return check_layers(built, error);
}

void assembly_normalise(const assembly *built, float *image)
{
    size_t channels = built->size.input.channels;
    for (size_t i = 0; i < fos_shape_pixels(built->size.input); i++, image += channels)
        for (size_t c = 0; c < channels; c++)
            image[c] = image[c] * built->scale[c] + built->offset[c];
}

void assembly_free(assembly *built)
{
    fos_network_free(built->network);
    built->network = NULL;
}

/* Makes a kernel that was learnt on colours take `channels` of grey, so that it answers a grey
 * picture as before: each three share its colours, or else each gets an even share of their sum. */
static int recolour(fos_array *kernel, size_t channels, fos_error *error)
{
    size_t colours = kernel->shape[1], taps = kernel->shape[2] * kernel->shape[3];
    float *values = calloc(kernel->shape[0] * channels * taps + 1, sizeof *values), *to = values;
    if (!values)
        return fos_fail_memory(error);
    bool repeats = channels % colours == 0;
    float share = (repeats ? (float)colours : 1) / (float)channels;
    for (size_t out = 0; out < kernel->shape[0]; out++)
        for (size_t c = 0; c < channels; c++, to += taps)
            for (size_t colour = 0; colour < colours; colour++)
                for (size_t tap = 0; tap < taps && (!repeats || colour == c % colours); tap++)
                    to[tap] += share * kernel->values[(out * colours + colour) * taps + tap];
    free(kernel->values);
    kernel->values = values;
    kernel->shape[1] = channels;
    return 0;
}

/* The first kernel of a file that was made for the network's data, where the input is another. */
static bool needs_recolouring(const assembly *built, size_t tensor, const fos_array *array)
{
    size_t planned = fos_architecture_input(&built->settings->network).channels;
    return tensor == 0 && array->rank == 4 && array->shape[1] == planned &&
           built->size.input.channels != planned;
}

/* The file is opened at the first need. */
static int read_tensor(assembly *built, size_t tensor, const char *path, fos_safetensors **file,
                       fos_error *error)
{
    if (!path)
        return fos_fail(error, "no file of weights was given");
    if (!*file)
        *file = fos_safetensors_open(path, error);
    fos_array array;
    if (!*file || fos_safetensors_read(*file, fos_network_tensor_at(built->network, tensor)->name,
                                       &array, error))
        return -1;
    bool failed =
        (needs_recolouring(built, tensor, &array) &&
         recolour(&array, built->size.input.channels, error)) ||
        fos_network_import(built->network, tensor, array.rank, array.shape, array.values, error);
    free(array.values);
    return failed ? fos_fail_at(error, "%s", path) : 0;
}

int assembly_start(assembly *built, uint64_t seed, fos_error *error)
{
    for (size_t l = 0; l < fos_network_layer_count(built->network); l++)
        if (!assembly_is_pretrained(built, fos_network_layer_at(built->network, l)) &&
            fos_network_initialise(built->network, l, seed, error))
            return -1;
    fos_safetensors *file = NULL;
    int status = 0;
    for (size_t t = 0; !status && t < fos_network_tensor_count(built->network); t++)
        if (assembly_is_pretrained(built, layer_of(built, t)))
            status = read_tensor(built, t, built->resources->pretrained, &file, error);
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
                : read_tensor(built, t, built->resources->pretrained, &file, error);
    }
    fos_safetensors_close(file);
    return status;
}

int assembly_read(assembly *built, const char *path, fos_error *error)
{
    fos_safetensors *file = NULL;
    int status = 0;
    for (size_t t = 0; !status && t < fos_network_tensor_count(built->network); t++)
        status = read_tensor(built, t, path, &file, error);
    fos_safetensors_close(file);
    return status;
}
