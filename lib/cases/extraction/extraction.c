/* Spreads the cases over threads, and gathers their features in a table. A case that the case
 * cache holds is not decoded. */
#include "private.h"

#include <foschia/machine.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* 2D cases in a task: enough that waking the caller's thread costs nothing. */
enum { SLICES_IN_A_BATCH = 8 };

typedef struct job {
    const fos_extraction *extraction;
    size_t batch; /* cases in a task */
    fos_table *table;
    uint8_t *pictures;
    fos_case_result *results;
} job;

static void *open_worker(void *context, fos_error *error)
{
    return fos_worker_open(((job *)context)->extraction, error);
}

static void close_worker(void *opened)
{
    fos_worker_close(opened);
}

static fos_record record_of(const worker *self, fos_case_result *result, uint8_t *picture,
                            fos_thumbnail *thumbnail)
{
    return (fos_record){{
        {self->values, self->features * sizeof *self->values},
        {&result->image_hash, sizeof result->image_hash},
        {&result->region_hash, sizeof result->region_hash},
        {&result->has_spacing, sizeof result->has_spacing},
        {&result->perceptual_hash, sizeof result->perceptual_hash},
        {&result->tones, sizeof result->tones},
        {&result->remarks, sizeof result->remarks},
        {&result->nesting, sizeof result->nesting},
        {picture, self->picture_side * self->picture_side},
        {thumbnail, self->extraction->thumbnails ? sizeof *thumbnail : 0},
    }};
}

static int recall_or_measure(worker *self, size_t index, fos_case_result *result, uint8_t *picture,
                             fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_record record =
        record_of(self, result, picture, from->thumbnails ? &from->thumbnails[index] : NULL);
    fos_case_key own = {0};
    bool has_key = from->case_cache && fos_key_case(&from->source, index, self->needs_region, &own);
    const int axes[] = {from->dimensions, from->has_depth && from->dimensions == 2};
    fos_key key = fos_key_extend(own.key, axes, sizeof axes);
    if (has_key && fos_case_cache_get(from->case_cache, key, &record))
        return 0;
    if (fos_worker_measure(self, index, result, picture, error))
        return -1;
    if (has_key && fos_key_holds(&from->source, index, self->needs_region, &own))
        fos_case_cache_put(from->case_cache, key, &record);
    return 0;
}

static size_t batch_end(const job *work, size_t batch)
{
    size_t end = (batch + 1) * work->batch;
    return end < work->table->rows ? end : work->table->rows;
}

static int extract_batch(void *context, void *opened, size_t batch, fos_error *error)
{
    job *work = context;
    worker *self = opened;
    size_t area = self->picture_side * self->picture_side;
    for (size_t index = batch * work->batch; index < batch_end(work, batch); index++) {
        fos_case_result *result = &work->results[index];
        uint8_t *picture = area ? work->pictures + index * area : NULL;
        free((char *)result->failure); /* a batch that ran out of memory is run again */
        *result = (fos_case_result){0};
        bool failed = recall_or_measure(self, index, result, picture, error);
        if (failed && fos_ran_out_of_memory(error))
            return -1;
        if (failed)
            result->failure = strdup(error->message);
        if (failed && !result->failure)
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
    for (size_t index = batch * work->batch; index < batch_end(work, batch); index++)
        if (to->report(to->context, index, &work->results[index], error))
            return -1;
    return 0;
}

fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error)
{
    job work = {.extraction = extraction,
                .batch = extraction->dimensions == 2 ? SLICES_IN_A_BATCH : 1};
    size_t cases = extraction->source.count;
    worker *namer = fos_worker_open(extraction, error);
    if (!namer)
        return NULL;
    work.table = fos_table_new(cases, namer->features, namer->names, error);
    size_t side = namer->picture_side;
    fos_record like = record_of(namer, &(fos_case_result){0}, NULL, NULL);
    if (extraction->case_cache)
        fos_case_cache_prepare(extraction->case_cache, &like);
    fos_worker_close(namer);
    if (work.table && side)
        work.pictures = fos_table_add_pictures(work.table, side, error);
    if (!work.table || (side && !work.pictures)) {
        fos_table_free(work.table);
        return NULL;
    }

    work.results = calloc(cases + 1, sizeof *work.results);
    fos_tasks tasks = {.count = (cases + work.batch - 1) / work.batch,
                       .context = &work,
                       .open_worker = open_worker,
                       .close_worker = close_worker,
                       .run = extract_batch,
                       .collect = report_batch};
    int status = work.results ? fos_tasks_run(&tasks, threads, error) : fos_fail_memory(error);
    for (size_t index = 0; work.results && index < cases; index++)
        free((char *)work.results[index].failure);
    free(work.results);
    if (status == 0)
        return work.table;
    fos_table_free(work.table);
    return NULL;
}

fos_measurer *fos_measurer_open(const fos_extraction *extraction, fos_error *error)
{
    worker *self = fos_worker_open(extraction, error);
    if (self && self->picture_side) {
        fos_error_set(error, "an extractor draws a picture, and only features can be given");
        fos_worker_close(self);
        return NULL;
    }
    if (self)
        self->is_anonymous = !extraction->source.perturbation; /* whose seed is a hash */
    return self;
}

void fos_measurer_close(fos_measurer *self)
{
    if (self)
        fos_worker_close(self);
}

fos_names fos_measurer_names(const fos_measurer *self)
{
    return (fos_names){self->names, self->features};
}

const double *fos_measurer_run(fos_measurer *self, fos_remarks *remarks, fos_error *error)
{
    fos_case_result result = {0};
    int status = fos_worker_measure(self, 0, &result, NULL, error);
    *remarks = result.remarks;
    fos_unload(&self->loaded);
    return status ? NULL : self->values;
}
