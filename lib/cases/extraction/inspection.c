/* Watches a worker measure one case. It skips every step that has no zone to mark. */
#include "lib/cases/inspection.h"
#include "private.h"

#include <math.h>
#include <string.h>

typedef struct inspector {
    worker *worker;
    fos_inspection *result;
    size_t count;
    struct origin {
        const step *call; /* NULL if no extractor makes the feature */
        size_t feature;   /* among the extractor's */
    } * origins;
} inspector;

static const fos_extractor *api_of(const step *call)
{
    return call->extractor->plugin->api;
}

static void take_caption(const step *call, size_t feature, fos_caption *caption)
{
    if (api_of(call)->caption)
        api_of(call)->caption(call->workspace, feature, caption);
    caption->label[sizeof caption->label - 1] = caption->unit[sizeof caption->unit - 1] = '\0';
    caption->zone[api_of(call)->mark ? sizeof caption->zone - 1 : 0] = '\0';
    caption->reference[*caption->zone ? sizeof caption->reference - 1 : 0] = '\0';
}

static void find_features(inspector *self, step *call, fos_names names)
{
    const fos_source *source = &self->worker->extraction->source;
    call->is_skipped = true;
    call->draws = false;
    for (size_t n = 0; n < names.count; n++)
        for (size_t f = 0; f < call->count; f++) {
            if (strcmp(self->worker->names[call->first + f], names.items[n]) != 0)
                continue;
            fos_inspected *found = &self->result->features[n];
            self->origins[n] = (struct origin){call, f};
            found->is_extracted = true;
            if (call->sequence != ALL_SEQUENCES)
                found->sequence = source->sequences[call->sequence].name;
            if (call->region != NO_REGION)
                found->region = source->regions[call->region].name;
            take_caption(call, f, &found->caption);
            call->is_skipped &= !*found->caption.zone;
        }
}

static size_t area_of(const fos_image *image)
{
    return image->size[0] * image->size[1];
}

/* The first of equals. `marks` is scratch. */
static size_t choose_slice(const worker *from, const fos_image *image, uint8_t *marks)
{
    size_t best = image->size[2] / 2, largest = 0, area = area_of(image);
    for (size_t z = 0; z < image->size[2]; z++) {
        memset(marks, 0, area);
        for (size_t r = 0; r < from->extraction->source.region_count; r++)
            if (from->regions[r].count)
                fos_mark_region(image, &from->regions[r], z, 1, marks);
        size_t count = 0;
        for (size_t i = 0; i < area; i++)
            count += marks[i];
        best = count > largest ? z : best;
        largest = count > largest ? count : largest;
    }
    return best;
}

static int copy_slice(fos_view *view, const fos_image *image, size_t channel, fos_error *error)
{
    fos_image slice = *image;
    slice.size[2] = 1;
    slice.pixels = (char *)image->pixels + view->slice * fos_image_bytes(&slice);
    return fos_image_take_channel(&view->image, &slice, channel, error);
}

int fos_add_view(fos_inspection *result, const worker *from, size_t sequence,
                 const fos_image *image, fos_error *error)
{
    fos_arena *arena = &result->arena;
    fos_view *view = &result->views[result->view_count++];
    size_t regions = from->extraction->source.region_count, area = area_of(image);
    *view = (fos_view){.sequence = sequence,
                       .slices = image->size[2],
                       .regions = FOS_TAKE(arena, uint8_t *, regions)};
    uint8_t *scratch = view->slices > 1 ? FOS_TAKE(arena, uint8_t, area) : NULL;
    if (arena->failed)
        return fos_fail_memory(error);
    view->slice = scratch ? choose_slice(from, image, scratch) : 0;
    bool has_regions = false;
    for (size_t r = 0; r < regions; r++) {
        if (!from->regions[r].count)
            continue;
        has_regions = true;
        view->regions[r] = FOS_TAKE(arena, uint8_t, area);
        if (arena->failed)
            return fos_fail_memory(error);
        fos_mark_region(image, &from->regions[r], view->slice, FOS_IN_ZONE, view->regions[r]);
    }
    result->lacks_regions = from->needs_region && !has_regions;
    return copy_slice(view, image, 1, error);
}

static int view_sequence(void *context, size_t sequence, const fos_image *image, fos_error *error)
{
    const inspector *self = context;
    return fos_add_view(self->result, self->worker, sequence, image, error);
}

/* An extractor that reads all the channels may ask for one of them. NULL after an error. */
static const fos_view *view_for(fos_inspection *result, const step *call, const fos_image *image,
                                size_t channel, bool is_named, fos_error *error)
{
    if (call->sequence != ALL_SEQUENCES)
        return &result->views[call->sequence];
    if (channel == 0 || channel > image->channels || image->channels == 1)
        return result->views;
    if (is_named)
        return &result->views[channel - 1];
    for (size_t v = 0; v < result->view_count; v++)
        if (result->views[v].channel == channel)
            return &result->views[v];
    fos_view *view = &result->views[result->view_count++];
    *view = result->views[0];
    view->channel = channel;
    view->image = (fos_image){0};
    return copy_slice(view, image, channel, error) ? NULL : view;
}

static int mark_step(void *context, const step *call, const fos_image *image, fos_error *error)
{
    inspector *self = context;
    const worker *from = self->worker;
    const fos_region *region = call->region == NO_REGION ? NULL : &from->regions[call->region];
    for (size_t n = 0; n < self->count; n++) {
        fos_inspected *found = &self->result->features[n];
        size_t feature = self->origins[n].feature;
        if (self->origins[n].call != call || !*found->caption.zone ||
            isnan(from->values[call->first + feature]))
            continue;
        found->view = view_for(self->result, call, image, found->caption.channel,
                               from->extraction->source.sequences[0].name, error);
        if (!found->view)
            return -1;
        found->marks = FOS_TAKE(&self->result->arena, uint8_t, area_of(image));
        if (!found->marks)
            return fos_fail_memory(error);
        if (api_of(call)->mark(call->workspace, image, region, feature, found->view->slice,
                               found->marks, error))
            return fos_fail_at(error, "%s: the zone of %s", from->loaded.image_name,
                               from->names[call->first + feature]);
    }
    return 0;
}

static int inspect(worker *measurer, fos_names names, fos_inspection *result, fos_error *error)
{
    const fos_source *source = &measurer->extraction->source;
    inspector self = {measurer, result, names.count,
                      FOS_TAKE(&result->arena, struct origin, names.count)};
    result->features = FOS_TAKE(&result->arena, fos_inspected, names.count);
    result->views = FOS_TAKE(&result->arena, fos_view, source->sequence_count + names.count);
    if (result->arena.failed)
        return fos_fail_memory(error);
    for (size_t s = 0; s < measurer->step_count; s++)
        find_features(&self, &measurer->steps[s], names);
    if (source->count == 0)
        return 0;
    const watcher watching = {.sequence = view_sequence, .step = mark_step, .context = &self};
    measurer->watcher = &watching;
    int status = fos_worker_measure(measurer, 0, &(fos_case_result){0}, NULL, error);
    measurer->watcher = NULL;
    return status;
}

int fos_inspect(const fos_extraction *extraction, fos_names names, fos_inspection *result,
                fos_error *error)
{
    worker *measurer = fos_worker_open(extraction, error);
    if (!measurer)
        return -1;
    int status = inspect(measurer, names, result, error);
    fos_worker_close(measurer);
    return status;
}

void fos_inspection_free(fos_inspection *inspection)
{
    for (size_t v = 0; v < inspection->view_count; v++)
        fos_image_free(&inspection->views[v].image);
    fos_arena_free(&inspection->arena);
    *inspection = (fos_inspection){0};
}
