/* y = x W' + b, over the flattened input. PyTorch flattens channels first and activations here are
 * channels last, so W's columns are stored in the activations' order, and nothing is transposed at
 * run time. W starts uniform within sqrt(6 / (inputs + units)), Glorot's rule. */
#include "spans.h"

#include "convolution/gemm.h"
#include "convolution/kernels.h"

#include <math.h>

enum { WEIGHT, BIAS };

enum { TILE_UNITS = 256, FEW_IMAGES = 4 };

/* A few images wait on W, which comes fastest in long runs. Many should stay in the cache. */
static size_t tile_inputs(const fos_layer_pass *pass)
{
    return pass->batch <= FEW_IMAGES ? 4096 : 512;
}

typedef struct settings {
    int units;
    bool bias;
} settings;

static int plan_dense(const void *params, fos_layer_plan *plan, fos_error *error)
{
    const settings *chosen = params;
    fos_shape in = plan->inputs[0];
    size_t inputs = fos_shape_count(in);
    size_t units = chosen->units ? (size_t)chosen->units : plan->classes;
    if (units == 0)
        return fos_fail(error, "the number of classes is not known here; give it units");
    plan->output = (fos_shape){1, 1, 1, units};
    plan->tensors[WEIGHT] = (fos_tensor_plan){
        .name = "weight",
        .rank = 2,
        .shape = {units, inputs},
        .extents = {units, in.channels, in.depth * in.height, in.width},
        .strides = {inputs, 1, in.width * in.channels, in.channels},
        .spread = (float)sqrt(6 / (double)(inputs + units)),
    };
    plan->tensors[BIAS] = (fos_tensor_plan){.name = "bias", .rank = 1, .shape = {units}};
    plan->tensor_count = chosen->bias ? 2 : 1;
    plan->state = usable_kernels(0);
    plan->needs_to_learn = FOS_NEEDS_INPUT;
    plan->absorbs = FOS_EFFECT_RECTIFY;
    return 0;
}

FOS_VECTORISED static void weigh_for_units(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    size_t inputs = fos_shape_count(pass->plan->inputs[0]), units = pass->plan->output.channels;
    const kernels *built = pass->plan->state;
    built->weigh(&(dots){.images = pass->batch,
                         .units = part->end - part->first,
                         .length = inputs,
                         .x = pass->inputs[0],
                         .w = pass->tensors[WEIGHT] + part->first * inputs,
                         .y = (float *)pass->output + part->first,
                         .y_step = units});
    const float *bias = pass->tensors[BIAS];
    bool rectifies = pass->epilogue.effects & FOS_EFFECT_RECTIFY;
    for (size_t image = 0; image < pass->batch; image++) {
        float *y = (float *)pass->output + image * units;
        for (size_t u = part->first; u < part->end; u++) {
            float sum = bias ? y[u] + bias[u] : y[u];
            y[u] = rectifies ? rectified(sum) : sum;
        }
    }
}

static void trace_to_inputs(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    size_t inputs = fos_shape_count(pass->plan->inputs[0]), units = pass->plan->output.channels;
    gemm(pass->batch, part->end - part->first, units,
         (gemm_factor){pass->output_gradient, units, 1}, pass->tensors[WEIGHT] + part->first,
         (float *)pass->input_gradients[0] + part->first, inputs);
}

FOS_VECTORISED static void learn_for_units(const span *part)
{
    const fos_layer_pass *pass = part->pass;
    size_t inputs = fos_shape_count(pass->plan->inputs[0]), units = pass->plan->output.channels;
    for (size_t first = 0; first < inputs; first += tile_inputs(pass))
        gemm(part->end - part->first, smaller(inputs - first, tile_inputs(pass)), pass->batch,
             (gemm_factor){(const float *)pass->output_gradient + part->first, 1, units},
             (const float *)pass->inputs[0] + first,
             pass->tensor_gradients[WEIGHT] + part->first * inputs + first, inputs);
    float *db = pass->tensor_gradients[BIAS];
    for (size_t image = 0; db && image < pass->batch; image++) {
        const float *dy = (const float *)pass->output_gradient + image * units;
        for (size_t u = part->first; u < part->end; u++)
            db[u] = image ? db[u] + dy[u] : dy[u];
    }
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    run_spans(params, pass, pass->plan->output.channels, TILE_UNITS, weigh_for_units);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    if (pass->input_gradients[0])
        run_spans(params, pass, fos_shape_count(pass->plan->inputs[0]), tile_inputs(pass),
                  trace_to_inputs);
    if (pass->tensor_gradients[WEIGHT])
        run_spans(params, pass, pass->plan->output.channels, TILE_UNITS, learn_for_units);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, units, 0, 0, 65536,
                "its outputs; 0 gives one for each class, or one for a number"),
    FOS_BOOLEAN(settings, bias, true, "whether each unit adds a learnt constant"),
};

static const fos_layer api = {.inputs = 1,
                              .takes = FOS_TAKES_DEPTH,
                              .plan = plan_dense,
                              .forward = forward,
                              .backward = backward};

static const fos_plugin plugin = {
    FOS_LAYER(&api),
    .name = "dense",
    .summary = "Connects every input to every unit",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
