/* A convolution over all input channels, as PyTorch's Conv2d: a correlation with a square kernel,
 * over an input padded with zeros. correlation.h says how the passes become products of matrices.
 *
 * Weights are held packed in panels. Winograd's transform of them is left to each pass: its result
 * is at least four times as large, and takes longer to read from memory than to compute. */
#include "kernels.h"

#include <foschia/tasks.h>

#include <math.h>
#include <string.h>

typedef struct settings {
    int channels, kernel, stride, padding;
    bool bias;
} settings;

static const fos_param schema[] = {
    FOS_INTEGER(settings, channels, 64, 1, 65536, "the channels of the output"),
    FOS_INTEGER(settings, kernel, 3, 1, 31, "the side of the kernel, in pixels"),
    FOS_INTEGER(settings, stride, 1, 1, 32, "the step between outputs, in pixels"),
    FOS_INTEGER(settings, padding, 0, 0, 31, "the zeros added on each side, in pixels"),
    FOS_BOOLEAN(settings, bias, true, "whether to add a learnt constant to each channel"),
};

/* One of the correlations that make up a pass. Its tap u, v is the layer's tap number
 * first_tap + (u kernel + v) tap_step. */
typedef struct phase {
    correlation job;
    ptrdiff_t first_tap, tap_step;
    size_t y_offset;
} phase;

enum { FEW_PIXELS = 64, STRIDED_TILES_TO_LEARN = 20 };

/* Few channels or pixels wait on memory, and would only lose by rounding. */
static const multiplier *multiplier_for(const fos_layer_plan *plan)
{
    const kernels *built = plan->state;
    size_t in = plan->inputs[0].channels, out = plan->output.channels;
    bool gains = in % FOS_LANES == 0 && out % FOS_LANES == 0 && smaller(in, out) >= PANEL &&
                 fos_shape_pixels(plan->output) > FEW_PIXELS;
    return plan->precision == FOS_ELEMENT_BFLOAT16 && built->narrow && gains ? built->narrow
                                                                             : built->single;
}

static size_t count_products(const form *tiles, fos_shape out)
{
    return tiles->points * count_pieces(out.height, tiles->side) *
           count_pieces(out.width, tiles->side);
}

/* For a kernel of 3 at a stride of 1, and at most so many images. Large tiles cost more to
 * transform, must be several to fill the registers, and would magnify the rounding of bfloat16
 * beyond use. */
static const form *tiles_for(const fos_layer_plan *plan, size_t images)
{
    const kernels *built = plan->state;
    fos_shape out = plan->output;
    size_t products = count_products(built->winograd_large, out);
    bool repay = multiplier_for(plan) == built->single &&
                 smaller(plan->inputs[0].channels, out.channels) >= PANEL &&
                 images * products >= FEW_ROWS * built->winograd_large->points &&
                 6 * products <= 5 * count_products(built->winograd, out);
    return repay ? built->winograd_large : built->winograd;
}

/* The batch plays no part, so that an image's output does not depend on its company. */
static const form *form_for(const settings *options, const fos_layer_plan *plan)
{
    const kernels *built = plan->state;
    fos_shape in = plan->inputs[0], out = plan->output;
    if (out.channels % FOS_LANES)
        return built->patches;
    /* On fewer channels, the products are too short to repay the transforms. */
    if (options->stride == 2 && (options->kernel + 1) / 2 == 4 && in.channels > 2)
        return built->winograd_4;
    if (options->kernel != 3 || in.channels % FOS_LANES)
        return built->patches;
    /* Before its transforms, a tile costs as much as 4 pixels, or 9 at a stride of 2. */
    size_t pixels = out.height * out.width, side = built->strided->side;
    if (options->stride == 1 && pixels > 4)
        return tiles_for(plan, 1);
    if (options->stride == 2 && options->padding == 1 &&
        pixels >= 12 * count_pieces(out.height, side) * count_pieces(out.width, side))
        return built->strided;
    return built->patches;
}

/* For the input's gradient. */
static const form *form_back(const settings *options, const fos_layer_plan *plan)
{
    const kernels *built = plan->state;
    const form *forth = form_for(options, plan);
    if (forth == built->strided)
        return built->strided_back;
    return forth == built->winograd || forth == built->winograd_large ? tiles_for(plan, plan->batch)
                                                                      : built->patches;
}

static bool folds(const settings *options, const fos_layer_plan *plan)
{
    return form_for(options, plan) == ((const kernels *)plan->state)->winograd_4;
}

/* Rounding flips a few ReLUs, and each flip reroutes a gradient, so training keeps to small tiles.
 */
static correlation to_train(correlation job, const fos_layer_plan *plan)
{
    const kernels *built = plan->state;
    if (job.form == built->winograd_large)
        job.form = built->winograd;
    return job;
}

/* For the weights' gradient, whose every value takes a transform. Few tiles do not repay that. */
static correlation to_learn(correlation job, const fos_layer_plan *plan)
{
    const kernels *built = plan->state;
    if (job.form == built->winograd)
        job.form = tiles_for(plan, plan->batch);
    if (job.form == built->strided && count_rows(&job, plan->batch) < STRIDED_TILES_TO_LEARN)
        job.form = built->patches;
    return job;
}

static phase forward_phase(const settings *options, const fos_layer_plan *plan)
{
    fos_shape in = plan->inputs[0], out = plan->output;
    return (phase){.job = {.form = form_for(options, plan),
                           .kernel = multiplier_for(plan),
                           .input = in,
                           .output = out,
                           .kernel_height = (size_t)options->kernel,
                           .kernel_width = (size_t)options->kernel,
                           .stride = (size_t)options->stride,
                           .top = options->padding,
                           .left = options->padding,
                           .largest_batch = plan->batch,
                           .image_step = fos_shape_count(out),
                           .row_step = out.width * out.channels,
                           .pixel_step = out.channels},
                   .tap_step = 1};
}

/* Along one axis, the inputs at offset, offset + stride, ... meet only every stride-th tap. So
 * their gradient is a correlation of the output's with those taps, last first, at a stride of 1. */
typedef struct comb {
    size_t length, taps;
    ptrdiff_t last_tap, padding;
} comb;

static comb comb_at(const settings *options, size_t length, size_t offset)
{
    int stride = options->stride, reach = (int)offset + options->padding, first = reach % stride;
    int taps = (options->kernel - first + stride - 1) / stride;
    return (comb){count_pieces(length - offset, (size_t)stride), (size_t)taps,
                  first + (taps - 1) * stride, taps - 1 - reach / stride};
}

/* The strided form takes every tap in one phase, which starts at the output's first pixel. */
static settings as_combed(const settings *options, const fos_layer_plan *plan)
{
    settings combed = *options;
    if (form_for(options, plan) == ((const kernels *)plan->state)->strided) {
        combed.stride = 1;
        combed.padding = combed.kernel - 1;
    }
    return combed;
}

static phase backward_phase(const settings *given, const fos_layer_plan *plan, size_t index)
{
    const settings combed = as_combed(given, plan), *options = &combed;
    fos_shape in = plan->inputs[0], out = plan->output;
    size_t stride = (size_t)options->stride, columns = smaller(stride, in.width);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no input is empty */
    size_t y = index / columns, x = index % columns;
    comb down = comb_at(options, in.height, y), across = comb_at(options, in.width, x);
    phase made = {.job = {.form = form_back(given, plan),
                          .kernel = multiplier_for(plan),
                          .input = out,
                          .output = {1, down.length, across.length, in.channels},
                          .kernel_height = down.taps,
                          .kernel_width = across.taps,
                          .stride = 1,
                          .top = down.padding,
                          .left = across.padding,
                          .largest_batch = plan->batch,
                          .image_step = fos_shape_count(in),
                          .row_step = stride * in.width * in.channels,
                          .pixel_step = stride * in.channels},
                  .first_tap = down.last_tap * options->kernel + across.last_tap,
                  .tap_step = -options->stride,
                  .y_offset = (y * in.width + x) * in.channels};
    made.job.mirrors = out.channels % PANEL == 0 && correlate_can_mirror(&made.job);
    return made;
}

static size_t count_phases(const settings *options, const fos_layer_plan *plan,
                           fos_direction direction)
{
    size_t stride = direction == FOS_FORWARD ? 1 : (size_t)as_combed(options, plan).stride;
    return smaller(stride, plan->inputs[0].height) * smaller(stride, plan->inputs[0].width);
}

static phase phase_at(const settings *options, const fos_layer_plan *plan, fos_direction direction,
                      size_t index)
{
    return direction == FOS_FORWARD ? forward_phase(options, plan)
                                    : backward_phase(options, plan, index);
}

static void reserve(fos_layer_plan *plan, fos_direction direction, workspace needed)
{
    plan->scratch[direction] = larger(plan->scratch[direction], needed.shared);
    plan->thread_scratch[direction] = larger(plan->thread_scratch[direction], needed.each_thread);
}

static void plan_tensors(const settings *options, const correlation *job, fos_layer_plan *plan)
{
    size_t in = job->input.channels, out = job->output.channels, side = job->kernel_width;
    size_t width = fills_panels(job) ? PANEL : out, patch = patch_length(job);
    /* He's spread, which keeps the variance of activations from one rectified layer to the next. */
    plan->tensors[plan->tensor_count++] =
        (fos_tensor_plan){.name = "weight",
                          .rank = 4,
                          .shape = {out, in, side, side},
                          .extents = {out / width, width, in, side * side},
                          .strides = {patch * width, 1, width, in * width},
                          .spread = sqrtf(6 / (float)patch)};
    if (options->bias)
        plan->tensors[plan->tensor_count++] =
            (fos_tensor_plan){.name = "bias", .rank = 1, .shape = {out}};
}

static int plan_layer(const void *params, fos_layer_plan *plan, fos_error *error)
{
    const settings *options = params;
    fos_shape in = plan->inputs[0];
    size_t side = (size_t)options->kernel, stride = (size_t)options->stride;
    size_t margins = 2 * (size_t)options->padding;
    if (smaller(in.height, in.width) + margins < side)
        return fos_fail(error,
                        "a kernel of %zu does not fit an input of %zu x %zu with a padding of %d; "
                        "use larger images, a smaller kernel or more padding",
                        side, in.height, in.width, options->padding);
    plan->output = (fos_shape){1, (in.height + margins - side) / stride + 1,
                               (in.width + margins - side) / stride + 1, (size_t)options->channels};
    if (!plan->state) /* a test may have chosen */
        plan->state = usable_kernels(0);
    correlation job = forward_phase(options, plan).job;
    plan_tensors(options, &job, plan);

    if (folds(options, plan)) {
        correlation inner = folded(&job);
        plan->prepared[FOS_FORWARD] = packed_floats(&inner) * sizeof(float);
        reserve(plan, FOS_FORWARD, folded_workspace(&job, FOS_FORWARD));
        reserve(plan, FOS_BACKWARD, folded_workspace(&job, FOS_BACKWARD));
    } else {
        plan->prepared[FOS_FORWARD] = fills_panels(&job) ? 0 : packed_floats(&job) * sizeof(float);
        reserve(plan, FOS_FORWARD, correlate_workspace(&job));
        correlation training = to_train(job, plan), learning = to_learn(training, plan);
        reserve(plan, FOS_FORWARD, correlate_workspace(&training));
        reserve(plan, FOS_BACKWARD, learn_workspace(&learning));
    }
    for (size_t i = 0; i < count_phases(options, plan, FOS_BACKWARD); i++) {
        correlation part = backward_phase(options, plan, i).job;
        plan->prepared[FOS_BACKWARD] += part.mirrors ? 0 : packed_floats(&part) * sizeof(float);
        reserve(plan, FOS_BACKWARD, correlate_workspace(&part));
    }

    plan->needs_to_learn = FOS_NEEDS_INPUT;
    plan->absorbs = FOS_EFFECT_SCALE | FOS_EFFECT_ADD | FOS_EFFECT_RECTIFY;
    if (job.form->side % 2 == 0)
        plan->absorbs |= FOS_EFFECT_HALVE;
    return 0;
}

typedef struct packing {
    correlation layer;
    phase phase;
    fos_direction direction;
    float *weights, *packed;
} packing;

/* One tap of one of the layer's panels, as the phase numbers its taps. */
static matrices own_tap(const packing *task, size_t tap, range panel)
{
    size_t across = task->phase.job.kernel_width;
    size_t steps = tap / across * task->layer.kernel_width + tap % across;
    matrices own = own_weights(&task->layer, task->weights, panel);
    own.values +=
        (size_t)(task->phase.first_tap + (ptrdiff_t)steps * task->phase.tap_step) * own.point_step;
    return own;
}

static void pack_tap(void *context, size_t index, size_t thread)
{
    (void)thread;
    const packing *task = context;
    const correlation *job = &task->phase.job;
    size_t tap = index / count_panels(job), depth = job->input.channels;
    range panel = panel_at(job, index % count_panels(job));
    matrices to = {.values = task->packed + panel.first * patch_length(job) + tap * depth * PANEL,
                   .row_step = PANEL};
    if (panel.count < PANEL)
        memset(to.values, 0, depth * PANEL * sizeof(float));
    if (task->direction == FOS_FORWARD) {
        matrices own = own_tap(task, tap, panel);
        for (size_t c = 0; c < depth; c++)
            memcpy(from_row(to, c).values, from_row(own, c).values, panel.count * sizeof(float));
        return;
    }
    /* Backward, the layer's input and output channels change places. */
    for (size_t i = 0; i < count_panels(&task->layer); i++) {
        range outputs = panel_at(&task->layer, i);
        job->form->transpose(from_row(own_tap(task, tap, outputs), panel.first), panel.count,
                             outputs.count, from_row(to, outputs.first));
    }
}

static int prepare(const void *params, const fos_layer_pass *pass, fos_direction direction,
                   void *prepared, fos_error *error)
{
    (void)error;
    packing task = {.layer = forward_phase(params, pass->plan).job,
                    .direction = direction,
                    .weights = pass->tensors[0],
                    .packed = prepared};
    if (direction == FOS_FORWARD && folds(params, pass->plan)) {
        pack_folded(&task.layer, task.weights, task.packed);
        return 0;
    }
    for (size_t i = 0; i < count_phases(params, pass->plan, direction); i++) {
        task.phase = phase_at(params, pass->plan, direction, i);
        const correlation *job = &task.phase.job;
        fos_tiles_run(job->kernel_height * job->kernel_width * count_panels(job), pack_tap, &task);
        task.packed += packed_floats(job);
    }
    return 0;
}

static correlation forward_job(const settings *options, const fos_layer_pass *pass)
{
    correlation job = forward_phase(options, pass->plan).job;
    if (pass->training)
        job = to_train(job, pass->plan);
    job.batch = pass->batch;
    job.x = pass->inputs[0];
    job.bias = options->bias ? pass->tensors[1] : NULL;
    return job;
}

static int forward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    correlation job = forward_job(params, pass);
    job.packed = pass->plan->prepared[FOS_FORWARD] ? pass->prepared : pass->tensors[0];
    job.epilogue = pass->epilogue;
    job.y = pass->output;
    (folds(params, pass->plan) ? correlate_folded : correlate)(&job, pass);
    return 0;
}

static int backward(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)error;
    if (pass->tensor_gradients[0]) {
        correlation job = to_learn(forward_job(params, pass), pass->plan);
        (folds(params, pass->plan) ? learn_folded : learn)(&job, pass);
    }
    if (!pass->input_gradients[0])
        return 0;
    const float *packed = pass->prepared;
    for (size_t i = 0, done = 0; i < count_phases(params, pass->plan, FOS_BACKWARD); i++) {
        phase part = backward_phase(params, pass->plan, i);
        part.job.batch = pass->batch;
        part.job.x = pass->output_gradient;
        part.job.packed = part.job.mirrors ? pass->tensors[0] : packed + done;
        part.job.y = (float *)pass->input_gradients[0] + part.y_offset;
        correlate(&part.job, pass);
        done += packed_floats(&part.job);
    }
    return 0;
}

static const fos_layer api = {
    .inputs = 1, .plan = plan_layer, .prepare = prepare, .forward = forward, .backward = backward};

static const fos_plugin convolution = {
    FOS_LAYER(&api),
    .name = "convolution",
    .summary = "Slides learnt kernels over the image",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&convolution);
