/* Hands a segmenter that learns its training series, each with its true mask. */
#include "stacks.h"

#include <stdlib.h>
#include <string.h>

typedef struct training {
    const fos_segmentation *job;
    const size_t *starts;
} training;

typedef struct taker {
    fos_take_example *take;
    void *context;
} taker;

static int mark_truth(fos_loaded *own, uint8_t *marks, fos_error *error)
{
    fos_region truth = {0};
    bool failed =
        fos_load_mask(own, error) || fos_cut_region(own, 0, &own->image, &truth, error) < 0;
    const size_t *box = truth.inside.size, *corner = truth.corner, *size = own->image.size;
    for (size_t row = 0; !failed && truth.count && row < box[1] * box[2]; row++) {
        size_t y = corner[1] + row % box[1], z = corner[2] + row / box[1];
        memcpy(marks + (z * size[1] + y) * size[0] + corner[0],
               (const uint8_t *)truth.inside.pixels + row * box[0], box[0]);
    }
    fos_region_free(&truth);
    fos_image_free(&own->mask);
    return failed ? -1 : 0;
}

static int take_stack(void *context, fos_stack *stack, fos_error *error)
{
    const taker *to = context;
    size_t pixels = fos_image_pixels(&stack->cases->image);
    uint8_t *truth = calloc(stack->count, pixels);
    int status = truth ? 0 : fos_fail_memory(error);
    for (size_t z = 0; status == 0 && z < stack->count; z++)
        status = mark_truth(&stack->cases[z], truth + z * pixels, error);
    if (status == 0)
        status = fos_turn_marks(stack, false, &truth, error);
    if (status == 0 && to->take(to->context, &stack->series, truth, error))
        status = fos_fail_at(error, "%s", stack->cases->image_name);
    free(truth);
    return status;
}

static int read_example(const fos_examples *examples, size_t index, fos_take_example *take,
                        void *context, fos_error *error)
{
    const training *from = examples->owner;
    const fos_stack_visitor visitor = {.take = take_stack, .context = &(taker){take, context}};
    return fos_visit_stacks(from->job, from->starts[index], from->starts[index + 1], &visitor,
                            error);
}

json_t *fos_fit_segmenter(const fos_segmentation *job, const fos_resources *resources,
                          fos_random *random, fos_error *error)
{
    fos_arena arena = {0};
    training from = {.job = job};
    fos_examples examples = {.read = read_example, .owner = &from};
    from.starts = fos_find_series(&job->source, &examples.count, &arena);
    size_t *groups = FOS_TAKE(&arena, size_t, examples.count);
    json_t *state = NULL;
    if (arena.failed) {
        (void)fos_fail_memory(error);
    } else {
        for (size_t i = 0; i < examples.count; i++)
            groups[i] = job->source.cases[from.starts[i]].group;
        examples.groups = groups;
        state = fos_segmenter_learning(job->segmenter)
                    ->fit(job->segmenter->params, &examples, resources, random, error);
    }
    fos_arena_free(&arena);
    return state;
}
