#include <foschia/extraction.h>

#include <foschia/cohort.h>
#include <foschia/extractor.h>
#include <foschia/reader.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Cases in a task: enough that waking the caller's thread costs nothing. */
enum { BATCH = 8 };

typedef struct job {
    const fos_extraction *extraction;
    fos_table *table;
    uint8_t *pictures;
    fos_case_outcome *outcomes;
} job;

typedef struct worker {
    const fos_extraction *extraction;
    void **workspaces;
    const char **names;
    size_t features, picture_side;
    bool needs_region;
    double *values;
    fos_image image, mask;
    fos_region region;
    fos_arena arena;
} worker;

static const fos_extractor *extractor_of(const worker *self, size_t index)
{
    return self->extraction->extractors[index].plugin->api;
}

static fos_names features_of(const worker *self, size_t index)
{
    const fos_extractor *api = extractor_of(self, index);
    return api->features ? api->features(self->workspaces[index]) : (fos_names){0};
}

static void close_worker(void *opened)
{
    worker *self = opened;
    for (size_t e = 0; self->workspaces && e < self->extraction->extractor_count; e++)
        if (self->workspaces[e])
            extractor_of(self, e)->close(self->workspaces[e]);
    fos_image_free(&self->image);
    fos_image_free(&self->mask);
    fos_region_free(&self->region);
    fos_arena_free(&self->arena);
    free(self);
}

static int open_extractors(worker *self, fos_error *error)
{
    size_t count = self->extraction->extractor_count;
    self->workspaces = FOS_TAKE(&self->arena, void *, count);
    if (!self->workspaces)
        return fos_fail_memory(error);
    for (size_t e = 0; e < count; e++) {
        const void *params = self->extraction->extractors[e].params;
        self->workspaces[e] = extractor_of(self, e)->open(params, 2, error);
        if (!self->workspaces[e])
            return -1;
        self->features += features_of(self, e).count;
        self->needs_region |= fos_extractor_needs_region(&self->extraction->extractors[e]);
        if (extractor_of(self, e)->draw && self->picture_side)
            return fos_fail(error, "two extractors draw a picture; keep one");
        if (extractor_of(self, e)->draw)
            self->picture_side = extractor_of(self, e)->picture_side(params);
    }
    self->names = FOS_TAKE(&self->arena, const char *, self->features);
    self->values = FOS_TAKE(&self->arena, double, self->features);
    if (self->arena.failed)
        return fos_fail_memory(error);

    size_t named = 0;
    for (size_t e = 0; e < count; e++) {
        fos_names added = features_of(self, e);
        for (size_t i = 0; i < added.count; i++) {
            for (size_t earlier = 0; earlier < named; earlier++)
                if (strcmp(self->names[earlier], added.items[i]) == 0)
                    return fos_fail(error, "two extractors give the feature '%s'; keep one",
                                    added.items[i]);
            self->names[named + i] = added.items[i];
        }
        named += added.count;
    }
    return 0;
}

static void *open_worker(void *context, fos_error *error)
{
    worker *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    self->extraction = ((job *)context)->extraction;
    if (open_extractors(self, error)) {
        close_worker(self);
        return NULL;
    }
    return self;
}

static int load_case(worker *self, size_t index, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    if (!from->files) {
        const fos_cohort *cohort = from->cohort->plugin->api;
        return cohort->draw(from->cohort->params, index, &self->image, &self->mask, error);
    }
    if (fos_read_image(from->registry, from->files[index].image, &self->image, error))
        return -1;
    if (!self->needs_region)
        return 0;
    if (!from->files[index].mask)
        return fos_fail(error, "%s has no mask", from->files[index].image);
    return fos_read_image(from->registry, from->files[index].mask, &self->mask, error);
}

static uint64_t hash_image(const fos_image *image, uint64_t seed)
{
    return XXH3_64bits_withSeed(image->pixels, fos_image_bytes(image), seed ^ image->size[0]);
}

static int run_extractors(worker *self, uint8_t *picture, fos_error *error)
{
    const fos_region *region = self->needs_region ? &self->region : NULL;
    double *values = self->values;
    for (size_t e = 0; e < self->extraction->extractor_count; e++) {
        const fos_extractor *api = extractor_of(self, e);
        if ((api->extract &&
             api->extract(self->workspaces[e], &self->image, region, values, error)) ||
            (api->draw && api->draw(self->workspaces[e], &self->image, region, picture, error)))
            return -1;
        values += features_of(self, e).count;
    }
    return 0;
}

static int extract_case(const job *work, worker *self, size_t index, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_case_outcome *outcome = &work->outcomes[index];
    fos_case_files name = from->files ? from->files[index] : (fos_case_files){"image", "mask"};
    if (load_case(self, index, error))
        return -1;
    if (from->any_colour)
        fos_image_to_luma(&self->image);
    if (fos_image_to_grey(&self->image, error))
        return fos_fail_at(error, "%s", name.image);
    outcome->image_hash = hash_image(&self->image, 0);
    if (self->needs_region) {
        if (fos_region_from_mask(&self->region, &self->mask, &self->image, error))
            return fos_fail_at(error, "%s (the mask of %s)", name.mask, name.image);
        outcome->region_hash = hash_image(
            &self->region.inside, XXH3_64bits(self->region.corner, sizeof self->region.corner));
    }
    if (from->thumbnails)
        fos_thumbnail_of(&self->image, &from->thumbnails[index]);

    size_t area = self->picture_side * self->picture_side;
    if (run_extractors(self, area ? work->pictures + index * area : NULL, error))
        return self->needs_region ? fos_fail_at(error, "%s with %s", name.image, name.mask)
                                  : fos_fail_at(error, "%s", name.image);
    for (size_t f = 0; f < self->features; f++)
        if (isinf(self->values[f]))
            return fos_fail(error, "%s: the feature %s is infinite", name.image, self->names[f]);
    return 0;
}

static size_t batch_end(const job *work, size_t batch)
{
    size_t end = (batch + 1) * BATCH;
    return end < work->table->rows ? end : work->table->rows;
}

static int extract_batch(void *context, void *opened, size_t batch, fos_error *error)
{
    job *work = context;
    worker *self = opened;
    for (size_t index = batch * BATCH; index < batch_end(work, batch); index++) {
        fos_case_outcome *outcome = &work->outcomes[index];
        bool failed = extract_case(work, self, index, error);
        if (failed)
            outcome->failure = strdup(error->message);
        if (failed && !outcome->failure)
            return fos_fail_memory(error);
        for (size_t f = 0; f < self->features; f++)
            fos_table_column(work->table, f)[index] = failed ? NAN : self->values[f];
    }
    return 0;
}

static int report_batch(void *context, size_t batch, fos_error *error)
{
    const job *work = context;
    const fos_extraction *to = work->extraction;
    for (size_t index = batch * BATCH; index < batch_end(work, batch); index++)
        if (to->report(to->context, index, &work->outcomes[index], error))
            return -1;
    return 0;
}

fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error)
{
    job work = {.extraction = extraction};
    worker *namer = open_worker(&work, error);
    if (!namer)
        return NULL;
    work.table = fos_table_new(extraction->cases, namer->features, namer->names, error);
    size_t side = namer->picture_side;
    close_worker(namer);
    if (work.table && side)
        work.pictures = fos_table_add_pictures(work.table, side, error);
    if (!work.table || (side && !work.pictures)) {
        fos_table_free(work.table);
        return NULL;
    }

    work.outcomes = calloc(extraction->cases + 1, sizeof *work.outcomes);
    fos_tasks tasks = {.count = (extraction->cases + BATCH - 1) / BATCH,
                       .context = &work,
                       .open_worker = open_worker,
                       .close_worker = close_worker,
                       .run = extract_batch,
                       .collect = report_batch};
    int status = work.outcomes ? fos_tasks_run(&tasks, threads, error) : fos_fail_memory(error);
    for (size_t index = 0; work.outcomes && index < extraction->cases; index++)
        free((char *)work.outcomes[index].failure);
    free(work.outcomes);
    if (status == 0)
        return work.table;
    fos_table_free(work.table);
    return NULL;
}
