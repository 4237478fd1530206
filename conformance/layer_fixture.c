#include "layer_fixture.h"

#include <foschia/device.h>
#include <foschia/tasks.h>

#include <math.h>
#include <string.h>

static float *copy(fixture *with, const float *values, size_t count)
{
    return subject_copy(with->on, values, count * sizeof *values);
}

float *fixture_draw(fixture *with, size_t count)
{
    float *values = subject_buffer(with->on, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(4 * fos_random_unit(&with->on->random) - 2);
    return values;
}

static void check_plan(const fos_layer *api, const fos_layer_plan *plan)
{
    MUST(fos_shape_count(plan->output) > 0, "its plan gives no output shape");
    MUST(plan->tensor_count <= FOS_MAX_TENSORS, "its plan has %zu tensors", plan->tensor_count);
    for (const fos_tensor_plan *t = plan->tensors; t < plan->tensors + plan->tensor_count; t++)
        MUST(t->name && t->rank >= 1 && t->rank <= FOS_MAX_RANK,
             "a tensor of its plan lacks a name, or a rank from 1 to %d", FOS_MAX_RANK);
    MUST(!plan->in_place || fos_shape_count(plan->output) == fos_shape_count(plan->inputs[0]),
         "its plan says `in_place`, and the output is of another size than the input");
    MUST(!api->loss == (plan->target.kind == FOS_TARGET_NONE),
         "its plan must give a `target` if it has a loss, and only then");
    if (plan->output_element != FOS_ELEMENT_FLOAT32)
        excused("its output is not float32");
}

/* Values differ, and lie around where the tensor starts, so that a variance stays positive. */
static void draw_tensor(fixture *with, size_t t)
{
    const fos_tensor_plan *tensor = &with->plan.tensors[t];
    size_t count = 1;
    for (size_t axis = 0; axis < tensor->rank; axis++)
        count *= tensor->shape[axis];
    float *values = with->arrays[FIRST_TENSOR + t] = fixture_draw(with, count);
    for (size_t i = 0; i < count; i++)
        values[i] = tensor->centre + values[i] / 4;
    with->counts[FIRST_TENSOR + t] = count;
}

static fos_targets draw_targets(fixture *with)
{
    const fos_target_plan *wanted = &with->plan.target;
    fos_targets made = {wanted->kind, .shape = wanted->shape};
    size_t count =
        with->batch * (wanted->kind == FOS_TARGET_CLASS ? 1 : fos_shape_count(wanted->shape));
    MUST(count > 0, "its plan gives no shape for its targets");
    if (wanted->kind == FOS_TARGET_NUMBERS) {
        made.numbers = fixture_draw(with, count);
        return made;
    }
    MUST(wanted->classes > 0, "its plan does not say how many classes it scores");
    int *labels = BUFFER(with->on, int, count);
    double *weights = BUFFER(with->on, double, wanted->classes);
    for (size_t i = 0; i < count; i++)
        labels[i] = (int)(i % wanted->classes);
    if (wanted->kind == FOS_TARGET_PIXEL_CLASSES)
        labels[count - 1] = FOS_UNLABELLED;
    for (size_t c = 0; c < wanted->classes; c++)
        weights[c] = (double)(1 + c % 3);
    made.labels = labels;
    made.class_weights = weights;
    return made;
}

int fixture_open(fixture *made, subject *on, fixture_size size)
{
    *made = (fixture){on, on->api, .batch = size.batch};
    fos_layer_plan *plan = &made->plan;
    *plan = (fos_layer_plan){.device = fos_cpu(),
                             .batch = size.batch + size.batch / 2,
                             .classes = 3,
                             .arena = &on->arena};
    MUST(made->api->inputs >= 1 && made->api->inputs <= FOS_MAX_INPUTS, "it takes %zu inputs",
         made->api->inputs);
    if (size.shape.depth > 1 && !(made->api->takes & FOS_TAKES_DEPTH))
        return fos_fail(&on->error, "it takes only slices");
    for (size_t k = 0; k < made->api->inputs; k++) {
        plan->inputs[k] = size.shape;
        made->counts[k] = size.batch * fos_shape_count(size.shape);
        made->arrays[k] = fixture_draw(made, made->counts[k]);
    }
    if (CALL(made->api, plan)(on->params, plan, &on->error))
        return -1;
    check_plan(made->api, plan);
    for (size_t t = 0; t < plan->tensor_count; t++)
        draw_tensor(made, t);
    made->output_count = size.batch * fos_shape_count(plan->output);
    made->output_gradient = fixture_draw(made, made->output_count);
    if (made->api->loss)
        made->targets = draw_targets(made);
    return 0;
}

static void equip(fixture *with, fos_layer_pass *pass, fos_direction direction, bool prepare)
{
    const fos_layer_plan *plan = &with->plan;
    pass->thread_stride = (plan->thread_scratch[direction] + 63) / 64 * 64;
    pass->thread_scratch = subject_buffer(with->on, pass->thread_stride * fos_tiles_threads());
    pass->scratch = subject_buffer(with->on, plan->scratch[direction]);
    pass->prepared = NULL;
    if (!prepare || !plan->prepared[direction])
        return;
    void *prepared = subject_buffer(with->on, plan->prepared[direction]);
    fos_error *error = &with->on->error;
    MUST_SUCCEED(CALL(with->api, prepare)(with->on->params, pass, direction, prepared, error),
                 error);
    memset(pass->scratch, 0xff, plan->scratch[direction]);
    pass->prepared = prepared;
}

static void run_backward(fixture *with, run_options how, fos_layer_pass *pass, run_result *got)
{
    const fos_layer_plan *plan = &with->plan;
    unsigned needs = plan->needs | (how.training ? plan->needs_to_learn : 0);
    float *dy = copy(with, with->output_gradient, with->output_count);
    pass->output_gradient = dy;
    pass->output = needs & FOS_NEEDS_OUTPUT ? got->output : NULL;
    for (size_t k = 0; k < with->api->inputs; k++) {
        pass->inputs[k] = needs & FOS_NEEDS_INPUT ? with->arrays[k] : NULL;
        if (!how.is_first)
            pass->input_gradients[k] = got->gradients[k] =
                k == 0 && how.in_place ? dy
                                       : subject_buffer(with->on, with->counts[k] * sizeof(float));
    }
    for (size_t t = 0; how.training && t < plan->tensor_count; t++)
        if (!plan->tensors[t].is_statistic)
            pass->tensor_gradients[t] = got->gradients[FIRST_TENSOR + t] =
                subject_buffer(with->on, with->counts[FIRST_TENSOR + t] * sizeof(float));
    equip(with, pass, FOS_BACKWARD, !how.is_first);
    MUST_SUCCEED(CALL(with->api, backward)(with->on->params, pass, &with->on->error),
                 &with->on->error);
    MUST(how.in_place || same_bits(dy, with->output_gradient, with->output_count * sizeof *dy),
         "`backward` changed the output's gradient");
}

run_result fixture_run(fixture *with, run_options how)
{
    run_result got = {0};
    fos_layer_pass pass = {.plan = &with->plan,
                           .batch = with->batch,
                           .training = how.training,
                           .seed = how.seed,
                           .epilogue = how.epilogue};
    for (size_t k = 0; k < FOS_MAX_INPUTS; k++)
        pass.inputs[k] = with->arrays[k];
    for (size_t t = 0; t < FOS_MAX_TENSORS; t++)
        pass.tensors[t] = got.tensors[t] =
            copy(with, with->arrays[FIRST_TENSOR + t], with->counts[FIRST_TENSOR + t]);
    size_t count = with->output_count / (how.epilogue.effects & FOS_EFFECT_HALVE ? 4 : 1);
    pass.output = got.output = how.in_place ? copy(with, with->arrays[0], count)
                                            : subject_buffer(with->on, count * sizeof(float));
    if (how.in_place)
        pass.inputs[0] = got.output;
    pass.kept = how.forward_only ? NULL : subject_buffer(with->on, with->plan.kept);
    equip(with, &pass, FOS_FORWARD, true);
    MUST_SUCCEED(CALL(with->api, forward)(with->on->params, &pass, &with->on->error),
                 &with->on->error);
    if (!how.forward_only)
        run_backward(with, how, &pass, &got);
    return got;
}

double fixture_loss(fixture *with, float *const *gradients)
{
    fos_layer_pass pass = {.plan = &with->plan, .batch = with->batch, .training = true};
    for (size_t k = 0; k < with->api->inputs; k++) {
        pass.inputs[k] = with->arrays[k];
        pass.input_gradients[k] = gradients[k];
    }
    for (size_t t = 0; t < with->plan.tensor_count; t++)
        pass.tensors[t] = with->arrays[FIRST_TENSOR + t];
    equip(with, &pass, FOS_FORWARD, true);
    double loss = NAN;
    fos_error *error = &with->on->error;
    MUST_SUCCEED(CALL(with->api, loss)(with->on->params, &pass, &with->targets, &loss, error),
                 error);
    return loss;
}
