/* A task is a series. Each of its stacks is segmented, and then scored and delivered. */
#include "lib/metrics/hausdorff.h"
#include "stacks.h"

#include <foschia/machine.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct work {
    const fos_segmentation *job;
    const size_t *starts;
    fos_segmentation_result *results;
} work;

typedef struct worker {
    work *all;
    void *workspace; /* of a segmenter that learns */
} worker;

/* Keeps the message as the case's own failure. Fails only for want of memory. */
static int blame(void *context, size_t index, fos_error *error)
{
    const work *all = ((worker *)context)->all;
    if (fos_ran_out_of_memory(error))
        return -1;
    all->results[index].failure = strdup(error->message);
    return all->results[index].failure ? 0 : fos_fail_memory(error);
}

static size_t count_overlap(const fos_image *mask, const fos_region *truth)
{
    const size_t *size = truth->inside.size, *corner = truth->corner;
    const uint8_t *inside = truth->inside.pixels;
    size_t overlap = 0;
    for (size_t z = 0; truth->count && z < size[2]; z++)
        for (size_t y = 0; y < size[1]; y++) {
            size_t row = (z + corner[2]) * mask->size[1] + y + corner[1];
            const uint8_t *found = (const uint8_t *)mask->pixels + row * mask->size[0] + corner[0];
            for (size_t x = 0; x < size[0]; x++)
                overlap += found[x] & *inside++;
        }
    return overlap;
}

static int score_and_deliver(worker *self, size_t index, fos_loaded *own, fos_image *mask,
                             fos_error *error)
{
    const fos_segmentation *job = self->all->job;
    fos_segmentation_result *result = &self->all->results[index];
    result->is_segmented = true;
    result->is_volume = mask->size[2] > 1;
    size_t area = 0;
    uint8_t *marks = mask->pixels;
    for (size_t i = 0, pixels = fos_image_pixels(mask); i < pixels; i++)
        area += marks[i] = marks[i] != 0;
    result->area = area;
    result->remarks = own->remarks;
    if (job->packs_outlines) {
        result->outline = fos_pack_outline(mask);
        return result->outline.bytes ? 0 : fos_fail_memory(error);
    }

    fos_region truth = {0};
    int status = 0;
    if (fos_has_mask(&job->source, own->given)) {
        result->is_scored = fos_load_mask(own, error) == 0 &&
                            fos_cut_region(own, 0, &own->image, &truth, error) >= 0;
        status = result->is_scored ? 0 : blame(self, index, error);
    }
    if (result->is_scored) {
        result->remarks = own->remarks;
        result->true_area = truth.count;
        result->overlap = count_overlap(mask, &truth);
        result->has_spacing = mask->has_spacing;
        status = fos_hd95(mask, &truth, &result->hd95, error);
    }
    if (status == 0 && job->deliver)
        status = job->deliver(job->context, index, &own->image, mask,
                              result->true_area ? &truth : NULL, error);
    fos_region_free(&truth);
    return status;
}

static int outline_stack(worker *self, const fos_stack *stack, uint8_t *marks, fos_error *error)
{
    const fos_component *segmenter = self->all->job->segmenter;
    const fos_segmenter *api = segmenter->plugin->api;
    if (!api->learning)
        return api->segment(segmenter->params, &stack->series, marks, error);
    size_t depth = stack->series.slices->size[2];
    double *certainties = calloc(depth, sizeof *certainties);
    if (!certainties)
        return fos_fail_memory(error);
    int status = api->learning->segment(self->workspace, &stack->series, marks, certainties, error);
    for (size_t z = 0; z < depth; z++) {
        double *own = &self->all->results[stack->first + (stack->count > 1 ? z : 0)].certainty;
        *own = fmax(*own, certainties[z]);
    }
    free(certainties);
    return status;
}

static int segment_stack(void *context, fos_stack *stack, fos_error *error)
{
    worker *self = context;
    size_t pixels = fos_image_pixels(&stack->cases->image);
    uint8_t *marks = calloc(stack->count, pixels);
    if (!marks)
        return fos_fail_memory(error);
    bool failed =
        outline_stack(self, stack, marks, error) || fos_turn_marks(stack, true, &marks, error);
    if (failed)
        fos_error_locate(error, "%s", stack->cases->image_name);
    int status = 0;
    for (size_t z = 0; status == 0 && z < stack->count; z++) {
        fos_loaded *own = &stack->cases[z];
        fos_image mask = {.type = FOS_UINT8, .channels = 1, .pixels = marks + z * pixels};
        memcpy(mask.size, own->image.size, sizeof mask.size);
        fos_image_copy_geometry(&mask, &own->image);
        status = failed ? blame(self, stack->first + z, error)
                        : score_and_deliver(self, stack->first + z, own, &mask, error);
        fos_unload(own);
    }
    free(marks);
    return status;
}

static void forget(fos_segmentation_result *result)
{
    free((char *)result->failure);
    free(result->outline.bytes);
    *result = (fos_segmentation_result){0};
}

static int run_series(void *context, void *self, size_t series, fos_error *error)
{
    const work *all = context;
    for (size_t index = all->starts[series]; index < all->starts[series + 1]; index++)
        forget(&all->results[index]); /* a series that ran out of memory is run again */
    return fos_visit_stacks(all->job, all->starts[series], all->starts[series + 1],
                            &(fos_stack_visitor){segment_stack, blame, self}, error);
}

static int report_series(void *context, size_t series, fos_error *error)
{
    const work *all = context;
    for (size_t index = all->starts[series]; index < all->starts[series + 1]; index++)
        if (all->job->report(all->job->context, index, &all->results[index], error))
            return -1;
    return 0;
}

static void *open_worker(void *context, fos_error *error)
{
    worker *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    self->all = context;
    const fos_segmentation *job = self->all->job;
    const fos_learning_segmenter *learning = fos_segmenter_learning(job->segmenter);
    if (!learning)
        return self;
    self->workspace = learning->open(job->segmenter->params, job->state, job->arrays, error);
    if (self->workspace)
        return self;
    fos_error_locate(error, "segmenter.%s", job->segmenter->plugin->name);
    free(self);
    return NULL;
}

static void close_worker(void *opened)
{
    worker *self = opened;
    if (self->workspace)
        fos_segmenter_learning(self->all->job->segmenter)->close(self->workspace);
    free(self);
}

int fos_segment_cases(const fos_segmentation *job, size_t threads, fos_error *error)
{
    const fos_plugin *plugin = job->segmenter->plugin;
    if (fos_segmenter_learning(job->segmenter) && !job->state)
        return fos_fail(error, "segmenter.%s has yet to learn from true masks", plugin->name);
    fos_arena arena = {0};
    work all = {.job = job,
                .results = FOS_TAKE(&arena, fos_segmentation_result, job->source.count)};
    fos_tasks tasks = {.context = &all,
                       .open_worker = open_worker,
                       .close_worker = close_worker,
                       .run = run_series,
                       .collect = report_series};
    all.starts = fos_find_series(&job->source, &tasks.count, &arena);
    int status = arena.failed ? fos_fail_memory(error) : fos_tasks_run(&tasks, threads, error);
    for (size_t index = 0; all.results && index < job->source.count; index++)
        forget(&all.results[index]);
    fos_arena_free(&arena);
    return status;
}
