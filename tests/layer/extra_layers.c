/* Layers for the parts of layer.h that no bundled layer uses. */
#include <foschia/layer.h>

#include <string.h>

enum { NOWHERE, IN_PREPARE, IN_FORWARD, IN_BACKWARD, IN_LOSS };

typedef struct settings {
    bool pixels;
    int fails;
} settings;

static size_t count_of(const fos_layer_pass *pass)
{
    return pass->batch * fos_shape_count(pass->plan->output);
}

static int fail_if(const void *params, int place, fos_error *error)
{
    return ((const settings *)params)->fails == place ? fos_fail(error, "it was told to fail") : 0;
}

/* `squares` passes its input on. Its loss is the sum of squared distances from the numbers, or from
 * 1 in the channel of each pixel's class and 0 in the others. */
static int plan_squares(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)error;
    plan->output = plan->inputs[0];
    plan->prepared[FOS_FORWARD] = 1;
    plan->target = (fos_target_plan){FOS_TARGET_NUMBERS, .shape = plan->output};
    if (((const settings *)params)->pixels) {
        plan->target.kind = FOS_TARGET_PIXEL_CLASSES;
        plan->target.classes = plan->output.channels;
        plan->target.shape.channels = 1;
    }
    return 0;
}

static int prepare(const void *params, const fos_layer_pass *pass, fos_direction direction,
                   void *prepared, fos_error *error)
{
    (void)pass, (void)direction, (void)prepared;
    return fail_if(params, IN_PREPARE, error);
}

static int copy_values(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    memcpy(pass->output, pass->inputs[0], count_of(pass) * sizeof(float));
    return fail_if(params, IN_FORWARD, error);
}

static int copy_gradients(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    memcpy(pass->input_gradients[0], pass->output_gradient, count_of(pass) * sizeof(float));
    return fail_if(params, IN_BACKWARD, error);
}

static double distance(const fos_targets *targets, const float *x, size_t i, size_t channels)
{
    if (targets->kind == FOS_TARGET_NUMBERS)
        return x[i] - targets->numbers[i];
    int label = targets->labels[i / channels];
    return label == FOS_UNLABELLED ? 0 : (double)x[i] - (label == (int)(i % channels));
}

static int sum_squares(const void *params, const fos_layer_pass *pass, const fos_targets *targets,
                       double *value, fos_error *error)
{
    float *dx = pass->input_gradients[0];
    *value = 0;
    for (size_t i = 0; i < count_of(pass); i++) {
        double gap = distance(targets, pass->inputs[0], i, pass->plan->output.channels);
        *value += gap * gap;
        if (dx)
            dx[i] = (float)(2 * gap);
    }
    return fail_if(params, IN_LOSS, error);
}

/* `convert` turns float32 into bfloat16, which is its upper half, and bfloat16 into float32. */
static int plan_convert(const void *params, fos_layer_plan *plan, fos_error *error)
{
    (void)params, (void)error;
    plan->output = plan->inputs[0];
    if (plan->element == FOS_ELEMENT_FLOAT32)
        plan->output_element = FOS_ELEMENT_BFLOAT16;
    return 0;
}

static void convert(fos_element element, const void *from, void *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        if (element == FOS_ELEMENT_FLOAT32) {
            memcpy(&bits, (const float *)from + i, sizeof bits);
            ((uint16_t *)to)[i] = (uint16_t)(bits >> 16);
        } else {
            bits = (uint32_t)((const uint16_t *)from)[i] << 16;
            memcpy((float *)to + i, &bits, sizeof bits);
        }
    }
}

static int convert_values(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    convert(pass->plan->element, pass->inputs[0], pass->output, count_of(pass));
    return 0;
}

static int convert_gradients(const void *params, const fos_layer_pass *pass, fos_error *error)
{
    (void)params, (void)error;
    convert(pass->plan->output_element, pass->output_gradient, pass->input_gradients[0],
            count_of(pass));
    return 0;
}

static const char *const places[] = {"nowhere", "prepare", "forward", "backward", "loss", NULL};

static const fos_param schema[] = {
    FOS_BOOLEAN(settings, pixels, false, "whether its targets are the pixels' classes"),
    FOS_CHOICE(settings, fails, "nowhere", places, "the call that fails"),
};

static const fos_layer squares_api = {.inputs = 1,
                                      .takes = FOS_TAKES_DEPTH,
                                      .plan = plan_squares,
                                      .prepare = prepare,
                                      .forward = copy_values,
                                      .backward = copy_gradients,
                                      .loss = sum_squares};

static const fos_layer convert_api = {.inputs = 1,
                                      .takes = FOS_TAKES_BFLOAT16,
                                      .plan = plan_convert,
                                      .forward = convert_values,
                                      .backward = convert_gradients};

static const fos_plugin squares = {FOS_LAYER(&squares_api), .name = "squares",
                                   .summary = "A squared error", FOS_SCHEMA(settings, schema),
                                   .state_version = 1};

static const fos_plugin converter = {FOS_LAYER(&convert_api), .name = "convert",
                                     .summary = "Changes the element", .state_version = 1};

FOS_MODULE(&squares, &converter);
