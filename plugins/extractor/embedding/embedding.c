/* A network's activations as features. Another extractor draws the case, and the network runs on
 * that picture as in inference, up to one layer. Feature c is the mean of that layer's channel c
 * over the picture: for ResNet-18's last block, the 512 values that its classifier reads. */
#include "body.h"
#include "common/training/assembly.h"

#include <foschia/extractor.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct options {
    fos_component picture;
    fos_architecture network;
    const char *layer, *weights, *weights_hash, *prefix;
} options;

typedef struct workspace {
    const fos_extractor *drawer;
    void *drawer_workspace;
    json_t *body;
    settings with;
    assembly built;
    fos_shape output;
    fos_names names;
    uint8_t *picture;
    float *input;
    fos_arena arena;
} workspace;

static void close_workspace(void *opened)
{
    workspace *work = opened;
    if (work->drawer_workspace)
        work->drawer->close(work->drawer_workspace);
    assembly_free(&work->built);
    json_decref(work->body);
    fos_arena_free(&work->arena);
    free(work);
}

static int assemble(workspace *work, const options *wanted, fos_error *error)
{
    work->body = body_up_to(wanted->network.data, wanted->layer, error);
    if (!work->body)
        return -1;
    work->with =
        (settings){.network = {wanted->network.registry, work->body}, .weights = wanted->weights};
    fos_network_size size = {fos_architecture_input(&wanted->network), .batch = 1,
                             .element = FOS_ELEMENT_FLOAT32};
    if (assembly_build_fixed(&work->built, &work->with, size, error))
        return fos_fail_at(error, "extractor.embedding cannot end at '%s'", wanted->layer);
    const fos_network *network = work->built.network;
    const fos_network_layer *last =
        fos_network_layer_at(network, fos_network_layer_count(network) - 1);
    if (last->element != FOS_ELEMENT_FLOAT32)
        return fos_fail(error, "the layer '%s' gives %s; choose one that gives float32", last->name,
                        fos_element_name(last->element));
    work->output = last->output;
    return strcmp(wanted->weights, "random") == 0
               ? assembly_start(&work->built, 0, error)
               : assembly_read(&work->built, wanted->weights, error);
}

static int lay_out(workspace *work, const char *prefix, fos_error *error)
{
    size_t count = work->output.channels, bytes = strlen(prefix) + sizeof "_4294967295";
    const char **names = FOS_TAKE(&work->arena, const char *, count);
    char *text = FOS_TAKE(&work->arena, char, count *bytes);
    work->picture = FOS_TAKE(&work->arena, uint8_t, fos_shape_pixels(work->built.size.input));
    work->input = FOS_TAKE(&work->arena, float, fos_shape_count(work->built.size.input));
    if (work->arena.failed)
        return fos_fail_memory(error);
    for (size_t c = 0; c < count; c++, text += bytes) {
        snprintf(text, bytes, "%s_%zu", prefix, c + 1);
        names[c] = text;
    }
    work->names = (fos_names){names, count};
    return 0;
}

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    const options *wanted = params;
    workspace *work = calloc(1, sizeof *work);
    if (!work) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    work->drawer = wanted->picture.plugin->api;
    work->drawer_workspace = work->drawer->open(wanted->picture.params, dimensions, error);
    if (!work->drawer_workspace || assemble(work, wanted, error) ||
        lay_out(work, wanted->prefix, error)) {
        close_workspace(work);
        return NULL;
    }
    return work;
}

static fos_names list_features(const void *opened)
{
    return ((const workspace *)opened)->names;
}

static void average(const float *activations, fos_shape shape, double *means)
{
    size_t pixels = fos_shape_pixels(shape);
    memset(means, 0, shape.channels * sizeof *means);
    for (size_t i = 0; i < pixels; i++, activations += shape.channels)
        for (size_t c = 0; c < shape.channels; c++)
            means[c] += activations[c];
    for (size_t c = 0; c < shape.channels; c++)
        means[c] /= (double)pixels;
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *work = opened;
    if (work->drawer->draw(work->drawer_workspace, image, region, work->picture, error))
        return -1;
    fos_shape shape = work->built.size.input;
    for (size_t i = 0; i < fos_shape_pixels(shape); i++)
        for (size_t c = 0; c < shape.channels; c++)
            work->input[i * shape.channels + c] = work->picture[i];
    assembly_normalise(&work->built, work->input);
    fos_network_pass pass = {.input = {work->input, 1, shape, FOS_ELEMENT_FLOAT32}};
    const float *activations = fos_network_forward(work->built.network, &pass, error);
    if (!activations)
        return -1;
    average(activations, work->output, values);
    return 0;
}

static bool needs_region(const void *params)
{
    return fos_extractor_needs_region(&((const options *)params)->picture);
}

static bool needs_channels(const void *params)
{
    return fos_extractor_needs_channels(&((const options *)params)->picture);
}

static bool takes_any_pixel(const void *params)
{
    return fos_extractor_takes_any_pixel(&((const options *)params)->picture);
}

static int check_picture(const options *wanted, fos_error *error)
{
    const fos_extractor *drawer = wanted->picture.plugin->api;
    if (!drawer->draw)
        return fos_fail(error, "%s draws no picture; use fos.extractor.picture",
                        wanted->picture.plugin->name);
    if (fos_architecture_takes_table(&wanted->network))
        return fos_fail(error, "the network takes a table; give it a size in place of `input`");
    size_t drawn = drawer->picture_side(wanted->picture.params);
    size_t taken = fos_architecture_input(&wanted->network).width;
    if (drawn != taken)
        return fos_fail(error,
                        "the picture is %zu pixels square, and the network takes %zu; give both "
                        "the same size",
                        drawn, taken);
    return 0;
}

static int check(const void *params, fos_error *error)
{
    const options *wanted = params;
    size_t position;
    if (check_picture(wanted, error))
        return fos_fail_on(error, "picture");
    if (body_find_layer(wanted->network.data, wanted->layer, &position, error))
        return fos_fail_on(error, "layer");
    if (!*wanted->weights || strcmp(wanted->weights, "published") == 0) {
        fos_error_set(error, "weights is required, since the network has no published ones. Name a "
                             "file, or say weights = \"random\"");
        return fos_fail_on(error, "weights");
    }
    return 0;
}

static const fos_param schema[] = {
    FOS_COMPONENT(options, picture, "extractor", "picture", "draws what the network sees"),
    FOS_NETWORK(options, network, "or the name of a published one; ResNet-18 if it is left out"),
    FOS_TEXT(options, layer, "",
             "the layer whose channels are averaged; by default the last before the head"),
    FOS_TEXT(options, weights, "published",
             "the network's \"published\" weights, \"random\" ones, a name on the hub, or a "
             "safetensors file",
             .role = FOS_ROLE_PRETRAINED),
    FOS_TEXT(options, weights_hash, "", "a saved model's hash of that file; any other is refused",
             .role = FOS_ROLE_PRETRAINED_HASH),
    FOS_TEXT(options, prefix, "embedding", "starts each feature's name"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .needs_region = needs_region,
                                  .needs_channels = needs_channels,
                                  .takes_any_pixel = takes_any_pixel};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),
    .name = "embedding",
    .summary = "A pretrained network's pooled activations on a picture, as features",
    .methods = "the mean of each channel of the layer {layer} of {network}, with "
               "{weights=random?random weights{-weights}|the weights {weights}}{-weights_hash}, on "
               "{picture}",
    .companion = "extractor/embedding/companion.lua",
    FOS_SCHEMA(options, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
