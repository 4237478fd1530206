/* Opens the extractors, and lists their calls and features: by sequence, then by region, then by
 * extractor. One that needs no region runs once for a sequence, and one that needs all channels
 * once for a region. */
#include "private.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fos_names features_of(const fos_component *extractor, const void *workspace)
{
    const fos_extractor *api = extractor->plugin->api;
    return api->features ? api->features(workspace) : (fos_names){0};
}

void fos_worker_close(worker *self)
{
    const fos_extraction *from = self->extraction;
    for (size_t e = 0; self->workspaces && e < from->extractor_count; e++)
        if (self->workspaces[e])
            ((const fos_extractor *)from->extractors[e].plugin->api)->close(self->workspaces[e]);
    for (size_t r = 0; self->regions && r < from->source.region_count; r++)
        fos_region_free(&self->regions[r]);
    fos_unload(&self->loaded);
    fos_image_free(&self->chosen);
    fos_image_free(&self->stack);
    fos_image_free(&self->widened);
    fos_arena_free(&self->arena);
    free(self);
}

static int open_extractor(worker *self, size_t index, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    const fos_component *extractor = &from->extractors[index];
    const fos_extractor *api = extractor->plugin->api;
    int dimensions = from->has_depth && from->as_volume[index] ? 3 : from->dimensions;
    self->workspaces[index] = api->open(extractor->params, dimensions, error);
    if (!self->workspaces[index])
        return -1;
    bool needs_channels = fos_extractor_needs_channels(extractor);
    bool is_altered = from->filter_count || fos_perturbs_images(&from->source);
    if (needs_channels && is_altered && !from->source.sequences[0].name)
        return fos_fail(error,
                        "a %s takes one channel, and %s takes them all; name the channels, as "
                        "in sequences=t1:1,flair:2",
                        from->filter_count ? "filter" : "perturbation", extractor->plugin->name);
    self->needs_region |= fos_extractor_needs_region(extractor);
    self->needs_channels |= needs_channels;
    self->needs_grey |= !needs_channels;
    if (api->draw && self->picture_side)
        return fos_fail(error, "two extractors draw a picture; keep one");
    if (api->draw)
        self->picture_side = api->picture_side(extractor->params);
    return 0;
}

static void add_step(worker *self, size_t sequence, size_t region, size_t index)
{
    const fos_component *extractor = &self->extraction->extractors[index];
    bool whole = fos_extractor_needs_channels(extractor);
    bool local = fos_extractor_needs_region(extractor);
    if ((whole && sequence > 0) || (!local && region > 0))
        return;
    step *added = &self->steps[self->step_count++];
    *added = (step){.extractor = extractor,
                    .workspace = self->workspaces[index],
                    .sequence = whole ? ALL_SEQUENCES : sequence,
                    .region = local ? region : NO_REGION,
                    .first = self->features,
                    .count = features_of(extractor, self->workspaces[index]).count,
                    .draws = ((const fos_extractor *)extractor->plugin->api)->draw &&
                             sequence + region == 0};
    self->features += added->count;
}

static const char *prefixed(fos_arena *arena, const char *prefix, const char *name)
{
    if (!prefix || !name)
        return name;
    size_t bytes = strlen(prefix) + strlen(name) + sizeof "_";
    char *joined = FOS_TAKE(arena, char, bytes);
    if (joined)
        snprintf(joined, bytes, "%s_%s", prefix, name);
    return joined;
}

static void name_features(worker *self, const step *call)
{
    const fos_extraction *from = self->extraction;
    fos_names own = features_of(call->extractor, call->workspace);
    const char *sequence =
        call->sequence == ALL_SEQUENCES ? NULL : from->source.sequences[call->sequence].name;
    const char *region = call->region == NO_REGION ? NULL : from->source.regions[call->region].name;
    const char *prefix = region ? prefixed(&self->arena, sequence, region) : sequence;
    for (size_t i = 0; i < own.count; i++)
        self->names[call->first + i] = prefixed(&self->arena, prefix, own.items[i]);
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static int check_distinct(worker *self, fos_error *error)
{
    const char **sorted = FOS_TAKE(&self->arena, const char *, self->features);
    if (self->arena.failed)
        return fos_fail_memory(error);
    memcpy((void *)sorted, (const void *)self->names, self->features * sizeof *sorted);
    qsort((void *)sorted, self->features, sizeof *sorted, by_text);
    for (size_t i = 1; i < self->features; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return fos_fail(error, "two extractors give the feature '%s'; keep one", sorted[i]);
    return 0;
}

static int plan(worker *self, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    self->workspaces = FOS_TAKE(&self->arena, void *, from->extractor_count);
    self->regions = FOS_TAKE(&self->arena, fos_region, from->source.region_count);
    self->steps =
        FOS_TAKE(&self->arena, step,
                 from->source.sequence_count * from->source.region_count * from->extractor_count);
    if (self->arena.failed)
        return fos_fail_memory(error);
    for (size_t e = 0; e < from->extractor_count; e++)
        if (open_extractor(self, e, error))
            return -1;
    for (size_t s = 0; s < from->source.sequence_count; s++)
        for (size_t r = 0; r < from->source.region_count; r++)
            for (size_t e = 0; e < from->extractor_count; e++)
                add_step(self, s, r, e);
    self->names = FOS_TAKE(&self->arena, const char *, self->features);
    self->values = FOS_TAKE(&self->arena, double, self->features);
    for (size_t i = 0; i < self->step_count && !self->arena.failed; i++)
        name_features(self, &self->steps[i]);
    return check_distinct(self, error);
}

worker *fos_worker_open(const fos_extraction *extraction, fos_error *error)
{
    worker *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    self->extraction = extraction;
    if (plan(self, error)) {
        fos_worker_close(self);
        return NULL;
    }
    return self;
}
