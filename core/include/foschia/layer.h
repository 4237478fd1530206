/* Kind "layer": one step of a network, forward and backward, for a batch.
 *
 * Activations are float32 and channels last: image, row, column, channel. A layer allocates
 * nothing after its plan and keeps no state: the executor (network.h) owns every buffer, and aligns
 * all but activations and their gradients to 64 bytes. A layer spreads its own work with
 * fos_tiles_run, over tiles that do not depend on the number of threads. */
#ifndef FOSCHIA_LAYER_H
#define FOSCHIA_LAYER_H

#include <foschia/plugin.h>

#define FOS_LAYER_VERSION 1
#define FOS_LAYER(table) .kind = "layer", .version = FOS_LAYER_VERSION, .api = (table)

enum { FOS_MAX_INPUTS = 2, FOS_MAX_TENSORS = 4, FOS_MAX_RANK = 4 };

/* Of one image. A vector is 1 x 1 x its length. */
typedef struct fos_shape {
    size_t height, width, channels;
} fos_shape;

static inline size_t fos_shape_count(fos_shape shape)
{
    return shape.height * shape.width * shape.channels;
}

/* Weights, or a statistic. Files hold them as PyTorch does; a layer, in the order it likes. */
typedef struct fos_tensor_plan {
    const char *name; /* PyTorch's, such as "weight" */
    size_t rank, shape[FOS_MAX_RANK];
    /* PyTorch's values, read as an array of these extents, lie at these strides in the layer's
     * memory, with no gaps. A file may give `extents` as the shape. All 0: PyTorch's order. */
    size_t extents[FOS_MAX_RANK], strides[FOS_MAX_RANK];
    float centre, spread; /* starts uniform within centre +- spread */
    bool is_statistic;    /* has no gradient; `forward` updates it while training */
} fos_tensor_plan;

/* What a layer may do for those that follow it, while its output is still in the cache. */
enum {
    FOS_EFFECT_SCALE = 1,   /* y scale[channel] + shift[channel]: a frozen batch norm */
    FOS_EFFECT_ADD = 2,     /* y + addend */
    FOS_EFFECT_RECTIFY = 4, /* y < 0 ? 0 : y, so that NaN survives */
    FOS_EFFECT_HALVE = 8    /* the largest of each 2 x 2 block; only of even heights and widths */
};

/* The effects that one call of `forward` applies after the layer's own bias, in the order above.
 * They concern `forward` alone: the executor runs the absorbed layers' own `backward`. */
typedef struct fos_epilogue {
    unsigned effects; /* any of the plan's `absorbs` */
    const float *scale, *shift;
    const float *addend; /* shaped as the layer's own output */
} fos_epilogue;

typedef enum fos_direction { FOS_FORWARD, FOS_BACKWARD } fos_direction;

enum { FOS_NEEDS_INPUT = 1, FOS_NEEDS_OUTPUT = 2 };

/* Sizes of memory are in bytes, and must suffice for any batch up to `batch`. */
typedef struct fos_layer_plan {
    /* From the executor. The rest starts as 0. */
    fos_shape inputs[FOS_MAX_INPUTS];
    size_t batch;     /* the largest */
    size_t classes;   /* of the data */
    fos_arena *arena; /* for `state`; lives as long as the plan */

    /* From the layer. */
    fos_shape output;
    const void *state;
    fos_tensor_plan tensors[FOS_MAX_TENSORS];
    size_t tensor_count;
    size_t scratch[2], thread_scratch[2]; /* by direction; undefined at the start of each call */
    size_t prepared[2];                   /* by direction; what `prepare` writes */
    size_t kept;                          /* what `forward` leaves for `backward` */
    unsigned needs;          /* FOS_NEEDS_*: what `backward` reads for the inputs' gradients */
    unsigned needs_to_learn; /* and what else it reads when it also writes the tensors' */
    bool in_place;  /* the output may be inputs[0], and input_gradients[0] the output's gradient */
    bool is_random; /* while training */
    unsigned absorbs; /* the FOS_EFFECT_* that it can apply */
    /* The one effect, if any, that this layer amounts to. A layer that scales does so only when it
     * is not training, and prepares, forward, a scale for each channel and then a shift for each.
     */
    unsigned effect;
} fos_layer_plan;

/* The memory of one call. Nothing overlaps, except as `in_place` allows. */
typedef struct fos_layer_pass {
    const fos_layer_plan *plan;
    size_t batch;  /* from 1 to the plan's */
    bool training; /* false in a frozen layer */
    uint64_t seed; /* differs with the layer and the step */
    float *tensors[FOS_MAX_TENSORS];
    const void *prepared; /* for this direction; backward, only if an input's gradient is wanted */
    void *scratch;
    void *thread_scratch; /* see fos_thread_scratch */
    size_t thread_stride;
    void *kept; /* NULL when no `backward` will follow */

    /* In `backward`, these two are valid only as the plan's needs say, and are read-only. */
    const float *inputs[FOS_MAX_INPUTS];
    float *output;
    fos_epilogue epilogue;

    /* Backward only. Gradients are overwritten, not added to. Each is NULL if it is not wanted:
     * the inputs' at the first layer that learns, and all the tensors' in a frozen layer. */
    const float *output_gradient;
    float *input_gradients[FOS_MAX_INPUTS];
    float *tensor_gradients[FOS_MAX_TENSORS];
} fos_layer_pass;

static inline void *fos_thread_scratch(const fos_layer_pass *pass, size_t thread)
{
    return (char *)pass->thread_scratch + thread * pass->thread_stride;
}

/* The truth about a batch. */
typedef struct fos_targets {
    const int *labels;           /* a class for each image, from 0 */
    const double *class_weights; /* NULL: all 1 */
} fos_targets;

/* Threads may call these at once, on different memory. */
typedef struct fos_layer {
    size_t inputs; /* how many it takes */
    /* Refuses shapes that it cannot take. The executor adds the layer's name to the message. */
    int (*plan)(const void *params, fos_layer_plan *plan, fos_error *error);
    /* Needed if the plan asks for `prepared` memory. Called before the first pass in a direction
     * after the tensors have changed. Of `pass`, only the plan, tensors and scratch are set. */
    void (*prepare)(const void *params, const fos_layer_pass *pass, fos_direction direction,
                    void *prepared);
    void (*forward)(const void *params, const fos_layer_pass *pass);
    void (*backward)(const void *params, const fos_layer_pass *pass);
    /* Only in a layer that can end a network. Returns the batch's loss from inputs[0], and writes
     * its gradient to input_gradients[0] unless that is NULL. */
    double (*loss)(const void *params, const fos_layer_pass *pass, const fos_targets *targets);
} fos_layer;

#endif
