/* The engine: runs a network of layers on a device, and owns all its memory.
 * docs/reference/models.md gives the data's layout. Arrays of values are in the device's memory
 * unless a comment says otherwise.
 *
 * A step of training is fos_network_forward, fos_network_loss, fos_network_backward, an update of
 * each tensor that has a gradient, and fos_network_updated. One thread at a time may use a
 * network; its layers use the threads that were granted to that one (tasks.h). */
#ifndef FOSCHIA_NETWORK_H
#define FOSCHIA_NETWORK_H

#include <foschia/device.h>
#include <foschia/registry.h>

#define FOS_NETWORK_VERSION 1 /* of the data */

/* Checks all the data, and the layers' shapes at its own input size. Returns a copy with every
 * layer's parameters spelt out, as a FOS_NETWORK parameter holds it. */
FOS_API json_t *fos_architecture_resolve(const fos_architecture *architecture, fos_error *error);

/* A row of a schema. */
#define FOS_NETWORK(owner, field, about)                                                           \
    FOS_PARAM(owner, field, FOS_TYPE_NETWORK, about, .resolve = fos_architecture_resolve)

/* Whether resolved data takes the columns of a table, and not pictures. */
FOS_API bool fos_architecture_takes_table(const fos_architecture *architecture);

/* The input that resolved data asks for. For a table it is one channel, where the caller puts the
 * number of its columns. */
FOS_API fos_shape fos_architecture_input(const fos_architecture *architecture);

typedef struct fos_network fos_network;

typedef struct fos_network_size {
    fos_shape input;
    size_t batch;        /* the largest */
    size_t classes;      /* for layers that take their width from the data; may be 0 if none does */
    fos_element element; /* of the input */
} fos_network_size;

/* A plugin declares a parameter with FOS_NETWORK to be given a fos_architecture. Errors name the
 * layer. Tensors start as 0: initialise them, import them, or both. The device must outlive it. */
FOS_API fos_network *fos_network_new(const fos_architecture *architecture, fos_network_size size,
                                     const fos_device *device, fos_error *error);
FOS_API void fos_network_free(fos_network *network);

/* Layers are numbered from 0, in the data's order. */
typedef struct fos_network_layer {
    const char *name;
    const fos_plugin *plugin;
    const void *params;
    const fos_layer_plan *plan;
    const char *source; /* the name of its first input */
    bool reads_input;   /* that is the network's */
    fos_shape output;
    fos_element element;    /* of the output */
    fos_target_plan target; /* of kind FOS_TARGET_NONE unless it is a loss */
    size_t tensor_count;
    bool frozen;     /* learns nothing, and acts as in inference even while the network trains */
    bool pretrained; /* its tensors are to come from the network's published weights */
    bool is_cut;     /* nothing before it but the last layer's output is read from here on */
} fos_network_layer;

FOS_API size_t fos_network_layer_count(const fos_network *network);
FOS_API const fos_network_layer *fos_network_layer_at(const fos_network *network, size_t layer);
FOS_API int fos_network_find_layer(const fos_network *network, const char *name, size_t *layer,
                                   fos_error *error);

/* The last cut before which training changes nothing and draws nothing, so that the output of the
 * layers before it may be computed once. 0 if there is none. */
FOS_API size_t fos_network_fixed_layers(const fos_network *network);

typedef struct fos_tensor {
    const char *name; /* the layer's, a dot and the tensor's own: "features.0.weight" */
    size_t layer;
    size_t rank, shape[FOS_MAX_RANK], count; /* PyTorch's */
    bool is_statistic;
    /* In the layer's own order, which suits whatever treats all values alike. `gradient` is that of
     * the last fos_network_backward in training, and NULL before it, when frozen, for a
     * statistic, or in a branch that the gradient did not reach. */
    float *values, *gradient;
} fos_tensor;

FOS_API size_t fos_network_tensor_count(const fos_network *network);
FOS_API const fos_tensor *fos_network_tensor_at(const fos_network *network, size_t tensor);

/* Draws a layer's tensors, from a stream that depends only on the seed and the layer's name. */
FOS_API int fos_network_initialise(fos_network *network, size_t layer, uint64_t seed,
                                   fos_error *error);

/* After that, lets a layer with a `start` suit its tensors to a sample. */
FOS_API int fos_network_start(fos_network *network, size_t layer, const fos_layer_sample *sample,
                              fos_error *error);

/* From PyTorch's order, in ordinary memory of any alignment. Another shape, or a value that is not
 * finite, is an error that names the tensor. A dense layer also takes its equal convolution. */
FOS_API int fos_network_import(fos_network *network, size_t tensor, size_t rank,
                               const size_t *shape, const void *values, fos_error *error);
/* Puts `own`, the tensor's values or gradient, in PyTorch's order and in ordinary memory. */
FOS_API int fos_network_export(const fos_network *network, size_t tensor, const float *own,
                               float *values, fos_error *error);

/* Call it after writing to the values of layers that are not frozen. */
FOS_API void fos_network_updated(fos_network *network);

typedef enum fos_mode {
    FOS_INFER,
    FOS_TRAIN,  /* keeps what backward needs, from the first layer that learns */
    FOS_EXPLAIN /* computes as FOS_INFER, and keeps what backward needs down to `watched` */
} fos_mode;

/* The activations of several images, channels last. */
typedef struct fos_batch {
    const void *values;
    size_t count; /* of images */
    fos_shape shape;
    fos_element element;
} fos_batch;

typedef struct fos_network_pass {
    fos_mode mode;
    size_t first, end; /* runs layers first to end - 1; both are cuts; an `end` of 0 means all */
    fos_batch input;   /* layer first - 1's output, or the images; must outlive the backward */
    uint64_t seed;     /* FOS_TRAIN: give each step its own */
    size_t watched;    /* FOS_EXPLAIN: a layer of the range */
    bool to_input;     /* whether backward goes on to the input; not with FOS_INFER */
} fos_network_pass;

/* Returns the output of the range's last layer, valid until the next forward. After a loss layer
 * that is each class's probability; end one layer earlier for the logits. */
FOS_API const void *fos_network_forward(fos_network *network, const fos_network_pass *pass,
                                        fos_error *error);

/* After a forward, in any mode, that ended with a loss layer. Takes targets for each loss layer, in
 * order, and writes each one's loss to `losses`, which is in ordinary memory. */
FOS_API int fos_network_loss(fos_network *network, const fos_targets *targets, size_t count,
                             double *losses, fos_error *error);

/* Once after a forward that was not FOS_INFER. It starts from the gradient at that forward's
 * output or, given NULL, from the sum of the losses of fos_network_loss. */
FOS_API int fos_network_backward(fos_network *network, const void *output_gradient,
                                 fos_error *error);

/* The output of a loss layer that ran, or of the watched layer; NULL for any other. This and the
 * two below are valid until the next forward. */
FOS_API const void *fos_network_output(const fos_network *network, size_t layer);

/* After a backward: the gradient at the watched layer's output and, with `to_input`, at the input.
 */
FOS_API const void *fos_network_watched_gradient(const fos_network *network);
FOS_API const void *fos_network_input_gradient(const fos_network *network);

#endif
