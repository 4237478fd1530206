/* One pass of a network between two safetensors files, for torch_agreement.py.
 *
 *     network_pass NETWORK.json IN OUT
 *
 * IN holds the network's tensors and "input", channels last. OUT gets "output". If IN also holds
 * "output_gradient", or "labels" and "class_weights", the pass trains: OUT then also gets
 * "input_gradient" and, under the tensors' names, their gradients and the updated statistics. */
#include <foschia/network.h>
#include <foschia/safetensors.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fos_error error;
static fos_arena arena;

static void require(bool holds)
{
    if (holds)
        return;
    fprintf(stderr, "network_pass: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static void *take(size_t count, size_t size)
{
    void *memory = fos_arena_take(&arena, count, size);
    require(memory || !fos_fail_memory(&error));
    return memory;
}

/* Its values are NULL if the file has no such array. */
static fos_array read_array(const fos_safetensors *file, const char *name)
{
    fos_array array;
    return fos_safetensors_read(file, name, &array, &error) ? (fos_array){0} : array;
}

static fos_array activations(const char *name, size_t batch, fos_shape shape, const float *values)
{
    return (fos_array){
        name, 4, {batch, shape.height, shape.width, shape.channels}, (float *)values};
}

static void import_tensors(fos_network *network, const fos_safetensors *file)
{
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        fos_array array = read_array(file, fos_network_tensor_at(network, t)->name);
        require(array.values &&
                !fos_network_import(network, t, array.rank, array.shape, array.values, &error));
        free(array.values);
    }
}

static size_t export_results(const fos_network *network, fos_array *arrays)
{
    size_t count = 0;
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        const float *own = tensor->is_statistic ? tensor->values : tensor->gradient;
        if (!own)
            continue;
        fos_array *array = &arrays[count++];
        *array = (fos_array){tensor->name, tensor->rank, {0}, take(tensor->count, sizeof(float))};
        memcpy(array->shape, tensor->shape, sizeof array->shape);
        require(!fos_network_export(network, t, own, array->values, &error));
    }
    return count;
}

static void take_loss(fos_network *network, fos_array labels, fos_array weights)
{
    int *classes = take(fos_array_count(&labels), sizeof *classes);
    double *class_weights = take(fos_array_count(&weights), sizeof *class_weights), loss;
    for (size_t i = 0; i < fos_array_count(&labels); i++)
        classes[i] = (int)labels.values[i];
    for (size_t i = 0; i < fos_array_count(&weights); i++)
        class_weights[i] = weights.values[i];
    fos_targets targets = {FOS_TARGET_CLASS, .labels = classes, .class_weights = class_weights};
    require(!fos_network_loss(network, &targets, 1, &loss, &error));
}

int main(int count, char **arguments)
{
    require(count == 4 || !fos_fail(&error, "give NETWORK.json IN OUT"));
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, &error);
    require(registry);
    json_t *data = json_load_file(arguments[1], 0, NULL);
    require(data || !fos_fail(&error, "%s is not JSON", arguments[1]));
    fos_safetensors *file = fos_safetensors_open(arguments[2], &error);
    require(file);
    fos_array input = read_array(file, "input");
    require(input.values);
    fos_array gradient = read_array(file, "output_gradient"), labels = read_array(file, "labels");
    fos_array weights = read_array(file, "class_weights");
    require(weights.values || !labels.values);

    fos_network_size size = {{1, input.shape[1], input.shape[2], input.shape[3]},
                             .batch = input.shape[0]};
    fos_network *network =
        fos_network_new(&(fos_architecture){registry, data}, size, fos_cpu(), &error);
    require(network);
    import_tensors(network, file);
    fos_network_pass pass = {.mode = gradient.values || labels.values ? FOS_TRAIN : FOS_INFER,
                             .input = {input.values, size.batch, size.input, size.element},
                             .to_input = true};
    const float *output = fos_network_forward(network, &pass, &error);
    require(output);

    fos_array *arrays = take(fos_network_tensor_count(network) + 2, sizeof *arrays);
    fos_shape shape = fos_network_layer_at(network, fos_network_layer_count(network) - 1)->output;
    size_t made = 0;
    arrays[made++] = activations("output", size.batch, shape, output);
    if (labels.values)
        take_loss(network, labels, weights);
    if (pass.mode == FOS_TRAIN) {
        require(!fos_network_backward(network, gradient.values, &error));
        arrays[made++] = activations("input_gradient", size.batch, size.input,
                                     fos_network_input_gradient(network));
        made += export_results(network, arrays + made);
    }
    require(!fos_safetensors_write(arguments[3], arrays, made, &error));

    free(input.values), free(gradient.values), free(labels.values), free(weights.values);
    fos_network_free(network);
    fos_safetensors_close(file);
    json_decref(data);
    fos_registry_close(registry);
    fos_arena_free(&arena);
    return EXIT_SUCCESS;
}
