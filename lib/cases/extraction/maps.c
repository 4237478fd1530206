/* Watches a worker go through one case, and has each step map instead of measuring. */
#include "lib/cases/maps.h"
#include "private.h"

#include <foschia/tasks.h>

typedef struct mapper {
    worker *worker;
    const fos_mapping *mapping;
    fos_inspection *seen;
    size_t *index; /* of each of the worker's features, among those that have maps */
    const step *call;
} mapper;

static int view_sequence(void *context, size_t sequence, const fos_image *image, fos_error *error)
{
    const mapper *self = context;
    return fos_add_view(self->seen, self->worker, sequence, image, error);
}

static int take(void *context, size_t feature, const fos_map *map, fos_error *error)
{
    const mapper *self = context;
    size_t sequence = self->call->sequence == ALL_SEQUENCES ? 0 : self->call->sequence;
    return self->mapping->take(self->mapping->context, self->index[self->call->first + feature],
                               map, &self->seen->views[sequence], error);
}

static int advance(void *context, fos_error *error)
{
    const mapper *self = context;
    return self->mapping->advance(self->mapping->context, error);
}

static int map_step(void *context, const step *call, const fos_image *image,
                    const fos_region *region, fos_error *error)
{
    mapper *self = context;
    const fos_extractor *api = call->extractor->plugin->api;
    self->call = call;
    return api->map(call->workspace, image, region, &(fos_map_sink){take, advance, self}, error);
}

static int start(mapper *self, fos_error *error)
{
    worker *from = self->worker;
    fos_arena *arena = &self->seen->arena;
    const char **names = FOS_TAKE(arena, const char *, from->features);
    self->index = FOS_TAKE(arena, size_t, from->features);
    self->seen->views = FOS_TAKE(arena, fos_view, from->extraction->source.sequence_count);
    if (arena->failed)
        return fos_fail_memory(error);
    size_t count = 0;
    for (step *call = from->steps; call < from->steps + from->step_count; call++) {
        const fos_extractor *api = call->extractor->plugin->api;
        const char *name = call->extractor->plugin->name;
        if (!api->map)
            return fos_fail(error, "extractor.%s makes no maps; choose another", name);
        size_t before = count;
        for (size_t f = 0; f < call->count; f++)
            if (api->has_map(call->workspace, f)) {
                self->index[call->first + f] = count;
                names[count++] = from->names[call->first + f];
            }
        if (count == before)
            return fos_fail(error,
                            "none of the chosen features of extractor.%s has a map, since they "
                            "describe the region as a whole; choose others",
                            name);
        call->draws = false;
    }
    return self->mapping->start(self->mapping->context, (fos_names){names, count}, error);
}

int fos_map_case(const fos_extraction *extraction, const fos_mapping *mapping, size_t threads,
                 fos_inspection *seen, fos_remarks *remarks, fos_error *error)
{
    mapper self = {.worker = fos_worker_open(extraction, error), .mapping = mapping, .seen = seen};
    if (!self.worker)
        return -1;
    const watcher watching = {.sequence = view_sequence, .measure = map_step, .context = &self};
    self.worker->watcher = &watching;
    self.worker->is_anonymous = !extraction->source.perturbation;
    size_t granted = fos_tiles_threads();
    fos_case_result result = {0};
    bool failed = start(&self, error) || fos_tiles_grant(threads, error) ||
                  fos_worker_measure(self.worker, 0, &result, NULL, error);
    *remarks = result.remarks;
    fos_worker_close(self.worker);
    return fos_tiles_grant(granted, error) || failed ? -1 : 0;
}
