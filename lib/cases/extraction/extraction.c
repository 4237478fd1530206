/* Spreads the cases over threads, and gathers their features in a table. */
#include "private.h"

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
    fos_case_outcome *outcomes;
} job;

static void *open_worker(void *context, fos_error *error)
{
    return fos_worker_open(((job *)context)->extraction, error);
}

static void close_worker(void *opened)
{
    fos_worker_close(opened);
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
        fos_case_outcome *outcome = &work->outcomes[index];
        uint8_t *picture = area ? work->pictures + index * area : NULL;
        bool failed = fos_worker_recall_or_measure(self, index, outcome, picture, error);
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
    for (size_t index = batch * work->batch; index < batch_end(work, batch); index++)
        if (to->report(to->context, index, &work->outcomes[index], error))
            return -1;
    return 0;
}

fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error)
{
    job work = {.extraction = extraction,
                .batch = extraction->dimensions == 2 ? SLICES_IN_A_BATCH : 1};
    worker *namer = fos_worker_open(extraction, error);
    if (!namer)
        return NULL;
    work.table = fos_table_new(extraction->cases, namer->features, namer->names, error);
    size_t side = namer->picture_side;
    fos_worker_prepare_case_cache(namer);
    fos_worker_close(namer);
    if (work.table && side)
        work.pictures = fos_table_add_pictures(work.table, side, error);
    if (!work.table || (side && !work.pictures)) {
        fos_table_free(work.table);
        return NULL;
    }

    work.outcomes = calloc(extraction->cases + 1, sizeof *work.outcomes);
    fos_tasks tasks = {.count = (extraction->cases + work.batch - 1) / work.batch,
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
