#include "trial.h"

#include <foschia/tasks.h>

#include <string.h>

static void *poisoned(trial *with, size_t size)
{
    void *memory = fos_arena_take(&with->arena, size, 1);
    assert_non_null(memory);
    return memset(memory, 0xff, size);
}

static float *copy(trial *with, const float *values, size_t count)
{
    return count ? memcpy(poisoned(with, count * sizeof *values), values, count * sizeof *values)
                 : NULL;
}

float *trial_draw(trial *with, size_t count)
{
    float *values = poisoned(with, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(4 * fos_random_unit(&with->random) - 2);
    return values;
}

void trial_open(trial *made, const example *from)
{
    *made = (trial){.random = fos_random_start(fos_shape_count(from->shape)), .batch = from->batch};
    made->component = test_component("layer", from->plugin, "%s", from->params);
    made->api = made->component->plugin->api;
    fos_layer_plan *plan = &made->plan;
    *plan = (fos_layer_plan){.batch = from->batch + from->batch / 2, .arena = &made->arena};
    for (size_t k = 0; k < made->api->inputs; k++) {
        plan->inputs[k] = from->shape;
        made->counts[k] = from->batch * fos_shape_count(from->shape);
        made->arrays[k] = trial_draw(made, made->counts[k]);
    }
    fos_error error;
    assert_succeeds(made->api->plan(made->component->params, plan, &error), error);
    for (size_t t = 0; t < plan->tensor_count; t++) {
        size_t count = 1;
        for (size_t axis = 0; axis < plan->tensors[t].rank; axis++)
            count *= plan->tensors[t].shape[axis];
        made->counts[FIRST_TENSOR + t] = count;
        made->arrays[FIRST_TENSOR + t] = poisoned(made, count * sizeof(float));
        draw_tensor(&made->random, plan->tensors[t].name, count, made->arrays[FIRST_TENSOR + t]);
    }
    made->output_count = from->batch * fos_shape_count(plan->output);
    made->output_gradient = trial_draw(made, made->output_count);
}

void trial_close(trial *done)
{
    fos_component_free(done->component);
    fos_arena_free(&done->arena);
}

static void equip(trial *with, fos_layer_pass *pass, fos_direction direction, bool prepare)
{
    const fos_layer_plan *plan = &with->plan;
    pass->thread_stride = (plan->thread_scratch[direction] + 63) / 64 * 64;
    pass->thread_scratch = poisoned(with, pass->thread_stride * fos_tiles_threads());
    pass->scratch = poisoned(with, plan->scratch[direction]);
    pass->prepared = NULL;
    if (!prepare || !plan->prepared[direction])
        return;
    void *prepared = poisoned(with, plan->prepared[direction]);
    with->api->prepare(with->component->params, pass, direction, prepared);
    memset(pass->scratch, 0xff, plan->scratch[direction]);
    pass->prepared = prepared;
}

static void run_backward(trial *with, manner how, fos_layer_pass *pass, outcome *got)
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
                k == 0 && how.in_place ? dy : poisoned(with, with->counts[k] * sizeof(float));
    }
    for (size_t t = 0; how.training && t < plan->tensor_count; t++)
        if (!plan->tensors[t].is_statistic)
            pass->tensor_gradients[t] = got->gradients[FIRST_TENSOR + t] =
                poisoned(with, with->counts[FIRST_TENSOR + t] * sizeof(float));
    equip(with, pass, FOS_BACKWARD, !how.is_first);
    with->api->backward(with->component->params, pass);
    if (!how.in_place)
        assert_memory_equal(dy, with->output_gradient, with->output_count * sizeof *dy);
}

outcome trial_run(trial *with, manner how)
{
    outcome got = {0};
    fos_layer_pass pass = {.plan = &with->plan,
                           .batch = with->batch,
                           .training = how.training,
                           .seed = how.seed,
                           .inputs = {with->arrays[0], with->arrays[1]},
                           .epilogue = how.epilogue};
    for (size_t t = 0; t < FOS_MAX_TENSORS; t++)
        pass.tensors[t] = got.tensors[t] =
            copy(with, with->arrays[FIRST_TENSOR + t], with->counts[FIRST_TENSOR + t]);
    size_t count = with->output_count / (how.epilogue.effects & FOS_EFFECT_HALVE ? 4 : 1);
    pass.output = got.output =
        how.in_place ? copy(with, with->arrays[0], count) : poisoned(with, count * sizeof(float));
    if (how.in_place)
        pass.inputs[0] = got.output;
    pass.kept = how.forward_only ? NULL : poisoned(with, with->plan.kept);
    equip(with, &pass, FOS_FORWARD, true);
    with->api->forward(with->component->params, &pass);
    if (!how.forward_only)
        run_backward(with, how, &pass, &got);
    return got;
}

size_t trial_position(const trial *with, size_t array, size_t index)
{
    if (array < FIRST_TENSOR || with->plan.tensors[array - FIRST_TENSOR].extents[0] == 0)
        return index;
    const fos_tensor_plan *tensor = &with->plan.tensors[array - FIRST_TENSOR];
    size_t position = 0;
    for (size_t axis = FOS_MAX_RANK; axis-- > 0;) {
        size_t extent = tensor->extents[axis] ? tensor->extents[axis] : 1;
        position += index % extent * tensor->strides[axis];
        index /= extent;
    }
    return position;
}
