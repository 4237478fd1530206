/* Kind "layer": one step of a network, forward and backward, for a batch.
 *
 * Activations are channels last: image, plane, row, column, channel. A layer allocates nothing
 * after its plan and keeps no state: the engine (network.h) owns every buffer, and aligns all but
 * activations and their gradients to 64 bytes. Every array in a pass or its targets is in the
 * memory of the plan's device (device.h). A plugin's own table runs only on the processor, where it
 * spreads its work with fos_tiles_run, over tiles that do not depend on the number of threads. */
#ifndef FOSCHIA_LAYER_H
#define FOSCHIA_LAYER_H

#include <foschia/plugin.h>

#include <stdio.h>

#define FOS_LAYER_VERSION 3
#define FOS_LAYER(table) .kind = "layer", .version = FOS_LAYER_VERSION, .api = (table)

enum { FOS_MAX_INPUTS = 4, FOS_MAX_TENSORS = 8, FOS_MAX_RANK = 5 };

typedef struct fos_device fos_device;

/* Of one image. A slice has a depth of 1, and a vector is 1 x 1 x 1 x its length. */
typedef struct fos_shape {
    size_t depth, height, width, channels;
} fos_shape;

static inline size_t fos_shape_pixels(fos_shape shape)
{
    return shape.depth * shape.height * shape.width;
}

static inline size_t fos_shape_count(fos_shape shape)
{
    return fos_shape_pixels(shape) * shape.channels;
}

static inline bool fos_shape_equal(fos_shape a, fos_shape b)
{
    return a.depth == b.depth && a.height == b.height && a.width == b.width &&
           a.channels == b.channels;
}

/* For messages: fos_shape_text(shape).text is "4 x 5 x 3", with the depth first unless it is 1. */
typedef struct fos_shape_string {
    char text[96];
} fos_shape_string;

static inline fos_shape_string fos_shape_text(fos_shape shape)
{
    fos_shape_string made;
    char depth[24] = "";
    if (shape.depth != 1)
        snprintf(depth, sizeof depth, "%zu x ", shape.depth);
    snprintf(made.text, sizeof made.text, "%s%zu x %zu x %zu", depth, shape.height, shape.width,
             shape.channels);
    return made;
}

/* The type of activations and of their gradients. Weights and their gradients are always float32;
 * a layer that computes with narrower ones makes them in `prepare`. */
typedef enum fos_element { FOS_ELEMENT_FLOAT32, FOS_ELEMENT_BFLOAT16 } fos_element;

static inline size_t fos_element_size(fos_element element)
{
    return element == FOS_ELEMENT_BFLOAT16 ? sizeof(uint16_t) : sizeof(float);
}

static inline const char *fos_element_name(fos_element element)
{
    return element == FOS_ELEMENT_BFLOAT16 ? "bfloat16" : "float32";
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
 * They concern `forward` alone: the engine runs the absorbed layers' own `backward`. */
typedef struct fos_epilogue {
    unsigned effects; /* any of the plan's `absorbs` */
    const float *scale, *shift;
    const void *addend; /* of the shape and element of the layer's own output */
} fos_epilogue;

typedef enum fos_direction { FOS_FORWARD, FOS_BACKWARD } fos_direction;

enum { FOS_NEEDS_INPUT = 1, FOS_NEEDS_OUTPUT = 2 };

typedef enum fos_target_kind {
    FOS_TARGET_NONE,
    FOS_TARGET_CLASS,         /* a class for each image */
    FOS_TARGET_PIXEL_CLASSES, /* a class, or FOS_UNLABELLED, for each pixel */
    FOS_TARGET_NUMBERS
} fos_target_kind;

/* A pixel whose class is not known. It adds nothing to a loss. */
enum { FOS_UNLABELLED = -1 };

/* What a loss needs. The engine refuses any other targets before it calls the loss. */
typedef struct fos_target_plan {
    fos_target_kind kind;
    fos_shape shape; /* of one image's numbers, or, with one channel, of its pixels' classes */
    size_t classes;  /* how many it scores; 0 for numbers */
} fos_target_plan;

/* The truth about a batch, for one loss. */
typedef struct fos_targets {
    fos_target_kind kind;
    fos_shape shape;             /* as in the plan; unused with FOS_TARGET_CLASS */
    const int *labels;           /* classes, from 0 */
    const double *class_weights; /* NULL: all 1 */
    const float *numbers;
} fos_targets;

/* Sizes of memory are in bytes, and must suffice for any batch up to `batch`. */
typedef struct fos_layer_plan {
    /* From the engine. */
    fos_shape inputs[FOS_MAX_INPUTS];
    fos_element element; /* of every input */
    const fos_device *device;
    size_t batch;     /* the largest */
    size_t classes;   /* of the data */
    fos_arena *arena; /* for `state`; lives as long as the plan */

    /* From the layer. A field that it leaves alone is 0, which for an element is float32. */
    fos_shape output;
    fos_element output_element;
    fos_target_plan target; /* only in a loss */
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

    /* From the engine: the narrowest type to which the factors of a product may be rounded. */
    fos_element precision;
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
    const void *inputs[FOS_MAX_INPUTS]; /* of the plan's `element`, as are their gradients */
    void *output;                       /* of its `output_element`, as is its gradient */
    fos_epilogue epilogue;

    /* Backward only. Gradients are overwritten, not added to. Each is NULL if it is not wanted:
     * the inputs' at the first layer that learns, and all the tensors' in a frozen layer. */
    const void *output_gradient;
    void *input_gradients[FOS_MAX_INPUTS];
    float *tensor_gradients[FOS_MAX_TENSORS];
} fos_layer_pass;

static inline void *fos_thread_scratch(const fos_layer_pass *pass, size_t thread)
{
    return (char *)pass->thread_scratch + thread * pass->thread_stride;
}

/* Some training rows, as a layer meets them. Ordinary memory, row after row. */
typedef struct fos_layer_sample {
    size_t count, width;  /* at least one row; the values of an answer */
    const float *inputs;  /* the layer's first */
    const float *answers; /* what the network's loss would like to be given */
    bool gives_answers;   /* the loss reads this layer's output */
} fos_layer_sample;

/* One value that a layer takes or gives. It stands for mean + deviation times itself. */
typedef struct fos_layer_input {
    const char *name;
    const char *category; /* if it stands for 1 in the rows of this category, and 0 in the rest */
    double mean, deviation;
    bool is_measured; /* a table's column in standard scores, and no other layer's output */
} fos_layer_input;

/* What to call a layer's values. */
typedef struct fos_layer_terms {
    const fos_layer_input *inputs, *outputs;
    const char *const *classes; /* if the outputs are their scores; else NULL */
} fos_layer_terms;

typedef struct fos_layer_size {
    size_t rules, conditions, slopes;
} fos_layer_size;

/* How a layer's rules fire on one row. For type 1, `lower` and `upper` are equal. */
typedef struct fos_traced_condition {
    size_t rule, input;
    const char *term; /* static; for a category, what goes before its name, such as "not " */
    double lower, upper;
} fos_traced_condition;

typedef struct fos_traced_rule {
    double lower, upper, share; /* the shares sum to 1 */
} fos_traced_rule;

/* The caller's memory, for as many rules and conditions as `describe` counts. */
typedef struct fos_layer_trace {
    fos_traced_rule *rules;
    fos_traced_condition *conditions;
    double *conclusions; /* for each rule, the outputs that it alone would give */
} fos_layer_trace;

/* What a layer takes beyond slices of float32. The engine refuses the rest on its behalf. */
enum { FOS_TAKES_DEPTH = 1, FOS_TAKES_BFLOAT16 = 2 };

/* Threads may call these at once, on different memory. Each returns 0, or -1 with the error set, to
 * which the engine adds the layer's name. A failure ends the pass, but not the network. */
typedef struct fos_layer {
    size_t inputs;  /* how many it takes */
    unsigned takes; /* FOS_TAKES_* */
    /* Refuses shapes that it cannot take. */
    int (*plan)(const void *params, fos_layer_plan *plan, fos_error *error);
    /* Needed if the plan asks for `prepared` memory. Called before the first pass in a direction
     * after the tensors have changed. Of `pass`, only the plan, tensors and scratch are set. */
    int (*prepare)(const void *params, const fos_layer_pass *pass, fos_direction direction,
                   void *prepared, fos_error *error);
    int (*forward)(const void *params, const fos_layer_pass *pass, fos_error *error);
    int (*backward)(const void *params, const fos_layer_pass *pass, fos_error *error);
    /* Only in a layer that ends a branch and has no weights. Computes the batch's loss from the
     * inputs, with the forward scratch, and writes the loss's gradients to those of
     * `input_gradients` that are not NULL. `value` is in ordinary memory. */
    int (*loss)(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                double *value, fos_error *error);

    /* These are optional. Their tensors are in ordinary memory, finite, and in PyTorch's order.
     * `start` may replace any of the drawn values with ones that suit the sample. It may allocate.
     */
    int (*start)(const void *params, const fos_layer_plan *plan, const fos_layer_sample *sample,
                 float *const *tensors, fos_error *error);
    /* Writes what the layer has learnt, as whole lines, and counts it. It changes no tensor. */
    fos_layer_size (*describe)(const void *params, const fos_layer_plan *plan,
                               float *const *tensors, const fos_layer_terms *terms, FILE *out);
    /* Only with `describe`. Says how its rules fire on one row of input. It may allocate. */
    int (*trace)(const void *params, const fos_layer_plan *plan, float *const *tensors,
                 const fos_layer_terms *terms, const float *input, const fos_layer_trace *trace,
                 fos_error *error);
} fos_layer;

#endif
