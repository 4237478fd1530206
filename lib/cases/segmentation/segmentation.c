/* A task is a series. Its slices are read until one does not fit the stack, and the stack is then
 * segmented, scored and delivered. */
#include "slices.h"

#include <foschia/cohort.h>
#include <foschia/filter.h>
#include <foschia/reader.h>
#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>

typedef struct work {
    const fos_segmentation *job;
    size_t *starts; /* of each series, and then the number of cases */
    fos_segmentation_outcome *outcomes;
} work;

typedef struct loaded {
    fos_image image, truth;
    fos_hint hint;
} loaded;

static int keep_one_channel(fos_image *image, size_t channel, bool any_colour, fos_error *error)
{
    if (channel)
        return fos_image_take_channel(image, image, channel, error);
    if (any_colour)
        fos_image_to_luma(image);
    return fos_image_to_grey(image, error);
}

int fos_read_grey(const fos_registry *registry, const char *path, size_t channel, bool any_colour,
                  fos_image *image, fos_error *error)
{
    if (fos_read_image(registry, path, image, error))
        return -1;
    int status = keep_one_channel(image, channel, any_colour, error);
    return status < 0 ? fos_fail_at(error, "%s", path) : status;
}

static const char *name_of(const fos_segmentation_case *given)
{
    return given->image ? given->image : "image";
}

static int load(const work *all, size_t index, loaded *into, fos_error *error)
{
    const fos_segmentation *job = all->job;
    const fos_segmentation_case *given = &job->cases[index];
    fos_image *image = &into->image;
    const fos_cohort *cohort = given->image ? NULL : job->cohort->plugin->api;
    if (cohort && cohort->draw(job->cohort->params, given->number, image, &into->truth, error))
        return -1;
    int status = cohort ? keep_one_channel(image, job->channel, job->any_colour, error)
                        : fos_read_grey(job->registry, given->image, job->channel, job->any_colour,
                                        image, error);
    if (fos_remarks_take(&all->outcomes[index].remarks, status, error))
        return -1;
    for (size_t f = 0; f < job->filter_count; f++)
        if (fos_filter_apply(&job->filters[f], image, error))
            return fos_fail_at(error, "%s", name_of(given));
    if (given->hint != FOS_NO_HINT && fos_hint_of(given, image, &into->hint, error))
        return fos_fail_at(error, "%s", name_of(given));
    return 0;
}

/* Keeps the message as the case's own failure. Fails only for want of memory. */
static int blame(const work *all, size_t index, fos_error *error)
{
    all->outcomes[index].failure = strdup(error->message);
    return all->outcomes[index].failure ? 0 : fos_fail_memory(error);
}

static bool stacks_on(const fos_image *image, const fos_image *below)
{
    return image->size[2] == 1 && memcmp(image->size, below->size, sizeof image->size) == 0 &&
           image->spacing[0] == below->spacing[0] && image->spacing[1] == below->spacing[1];
}

static int stack_slices(const loaded *slices, size_t count, fos_image *stack, fos_error *error)
{
    const fos_image *first = &slices->image;
    fos_pixel type = first->type;
    for (size_t z = 0; z < count; z++)
        type = slices[z].image.type == type ? type : FOS_FLOAT32;
    if (fos_image_shape(stack, type, (size_t[]){first->size[0], first->size[1], count}, 1, error))
        return -1;
    memcpy(stack->spacing, first->spacing, sizeof stack->spacing);
    stack->has_spacing = first->has_spacing;
    size_t area = fos_image_pixels(first), bytes = area * fos_pixel_bytes(type);
    for (size_t z = 0; z < count; z++)
        if (slices[z].image.type == type)
            memcpy((char *)stack->pixels + z * bytes, slices[z].image.pixels, bytes);
        else
            fos_image_floats(&slices[z].image, 0, area, (float *)stack->pixels + z * area);
    return 0;
}

static int find_lesion(const fos_segmentation *job, size_t first, const loaded *slices,
                       size_t count, uint8_t *mask, fos_error *error)
{
    const fos_segmentation_case *given = job->cases + first;
    if (slices->image.size[2] > 1)
        return fos_segment_volume(job->segmenter, &slices->image,
                                  given->hint == FOS_NO_HINT ? NULL : &slices->hint, mask, error);
    fos_image stack = {0};
    fos_hint *hints = malloc(count * sizeof *hints);
    fos_series series = {.slices = &stack, .hints = hints};
    int status = hints ? stack_slices(slices, count, &stack, error) : fos_fail_memory(error);
    for (size_t z = 0; status == 0 && z < count; z++)
        if (given[z].hint != FOS_NO_HINT) {
            fos_hint *hint = &hints[series.hint_count++];
            *hint = slices[z].hint;
            hint->low[2] = hint->high[2] = z;
        }
    const fos_segmenter *api = job->segmenter->plugin->api;
    if (status == 0)
        status = api->segment(job->segmenter->params, &series, mask, error);
    fos_image_free(&stack);
    free(hints);
    return status;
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

static int read_truth(const fos_segmentation *job, const fos_segmentation_case *given, loaded *own,
                      fos_region *truth, fos_error *error)
{
    if (given->truth && fos_read_mask(job->registry, given->truth, &own->truth, error))
        return -1;
    if (fos_region_from_labels(truth, &own->truth, &own->image, &job->labels, error) < 0)
        return fos_fail_at(error, "%s (the mask of %s)", given->truth ? given->truth : "mask",
                           name_of(given));
    return 0;
}

static int score_and_deliver(const work *all, size_t index, loaded *own, fos_image *mask,
                             fos_error *error)
{
    const fos_segmentation *job = all->job;
    const fos_segmentation_case *given = &job->cases[index];
    fos_segmentation_outcome *outcome = &all->outcomes[index];
    outcome->is_segmented = true;
    outcome->is_volume = mask->size[2] > 1;
    size_t area = 0;
    uint8_t *marks = mask->pixels;
    for (size_t i = 0, pixels = fos_image_pixels(mask); i < pixels; i++)
        area += marks[i] = marks[i] != 0;
    outcome->area = area;

    fos_region truth = {0};
    int status = 0;
    if (given->truth || !given->image) {
        outcome->is_scored = read_truth(job, given, own, &truth, error) == 0;
        status = outcome->is_scored ? 0 : blame(all, index, error);
    }
    if (outcome->is_scored) {
        outcome->true_area = truth.count;
        outcome->overlap = count_overlap(mask, &truth);
    }
    if (status == 0 && job->deliver)
        status = job->deliver(job->context, index, &own->image, mask,
                              outcome->true_area ? &truth : NULL, error);
    fos_region_free(&truth);
    return status;
}

static void unload(loaded *own)
{
    fos_image_free(&own->image);
    fos_image_free(&own->truth);
}

static int finish_stack(const work *all, size_t first, loaded *slices, size_t count,
                        fos_error *error)
{
    size_t pixels = fos_image_pixels(&slices->image);
    uint8_t *marks = calloc(count, pixels);
    if (!marks)
        return fos_fail_memory(error);
    bool failed = find_lesion(all->job, first, slices, count, marks, error);
    if (failed)
        fos_error_locate(error, "%s", name_of(&all->job->cases[first]));
    int status = 0;
    for (size_t z = 0; status == 0 && z < count; z++) {
        fos_image mask = {.type = FOS_UINT8, .channels = 1, .pixels = marks + z * pixels};
        memcpy(mask.size, slices[z].image.size, sizeof mask.size);
        fos_image_copy_geometry(&mask, &slices[z].image);
        status = failed ? blame(all, first + z, error)
                        : score_and_deliver(all, first + z, &slices[z], &mask, error);
        unload(&slices[z]);
    }
    free(marks);
    return status;
}

static int run_series(void *context, void *worker, size_t series, fos_error *error)
{
    (void)worker;
    const work *all = context;
    size_t start = all->starts[series], count = all->starts[series + 1] - start, first = 0;
    loaded *slices = calloc(count, sizeof *slices);
    if (!slices)
        return fos_fail_memory(error);
    int status = 0;
    for (size_t z = 0; status == 0 && z <= count; z++) {
        bool is_read = z < count && load(all, start + z, &slices[z], error) == 0;
        if (!is_read && z < count)
            status = blame(all, start + z, error);
        if (status == 0 && z > first &&
            !(is_read && stacks_on(&slices[z].image, &slices[first].image))) {
            status = finish_stack(all, start + first, slices + first, z - first, error);
            first = z;
        }
        first = is_read ? first : z + 1;
    }
    for (size_t z = 0; z < count; z++)
        unload(&slices[z]);
    free(slices);
    return status;
}

static int report_series(void *context, size_t series, fos_error *error)
{
    const work *all = context;
    for (size_t index = all->starts[series]; index < all->starts[series + 1]; index++)
        if (all->job->report(all->job->context, index, &all->outcomes[index], error))
            return -1;
    return 0;
}

/* A series needs nothing that outlasts it. */
static void *open_worker(void *context, fos_error *error)
{
    (void)error;
    return context;
}

static void close_worker(void *worker)
{
    (void)worker;
}

int fos_segment_cases(const fos_segmentation *job, size_t threads, fos_error *error)
{
    fos_arena arena = {0};
    work all = {.job = job,
                .starts = FOS_TAKE(&arena, size_t, job->count + 1),
                .outcomes = FOS_TAKE(&arena, fos_segmentation_outcome, job->count)};
    fos_tasks tasks = {.context = &all,
                       .open_worker = open_worker,
                       .close_worker = close_worker,
                       .run = run_series,
                       .collect = report_series};
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (status == 0) {
        for (size_t index = 0; index < job->count; index++)
            if (index == 0 || !job->cases[index].follows)
                all.starts[tasks.count++] = index;
        all.starts[tasks.count] = job->count;
        status = fos_tasks_run(&tasks, threads, error);
        for (size_t index = 0; index < job->count; index++)
            free((char *)all.outcomes[index].failure);
    }
    fos_arena_free(&arena);
    return status;
}
