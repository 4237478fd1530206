/* The file is the spans' bytes, and then a checksum that starts from the format's version. It is
 * read twice, so that a damaged one changes nothing. */
#include "checkpoint.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { LAYOUT_VERSION = 1, CHUNK = 1 << 16, WORK_PER_SAVE = 20 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static size_t chunk_at(fos_bytes span, size_t at)
{
    return span.size - at < CHUNK ? span.size - at : CHUNK;
}

static bool write_spans(const checkpoint *self, FILE *file)
{
    fos_key sum = {.low = LAYOUT_VERSION};
    bool is_whole = true;
    for (const fos_bytes *span = self->spans; span < self->spans + self->count; span++) {
        for (size_t at = 0; is_whole && at < span->size; at += CHUNK) {
            sum = fos_key_extend(sum, (char *)span->bytes + at, chunk_at(*span, at));
            is_whole = fwrite((char *)span->bytes + at, chunk_at(*span, at), 1, file) == 1;
        }
    }
    is_whole = is_whole && fwrite(&sum, sizeof sum, 1, file) == 1 && fflush(file) == 0 &&
               fsync(fileno(file)) == 0;
    return fclose(file) == 0 && is_whole;
}

int checkpoint_save(checkpoint *self, fos_error *error)
{
    double started = now();
    if (started < self->due)
        return 0;
    char *draft;
    if (asprintf(&draft, "%s.partial", self->path) < 0)
        return fos_fail_memory(error);
    FILE *file = fopen(draft, "wbe");
    int status = 0;
    if (!file || !write_spans(self, file) || rename(draft, self->path)) {
        status = fos_fail(error, "%s: cannot write: %s", self->path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    self->due = now() + WORK_PER_SAVE * (now() - started);
    return status;
}

static bool is_sound(const checkpoint *self, FILE *file)
{
    char chunk[CHUNK];
    fos_key sum = {.low = LAYOUT_VERSION}, saved;
    for (const fos_bytes *span = self->spans; span < self->spans + self->count; span++) {
        for (size_t at = 0; at < span->size; at += CHUNK) {
            if (fread(chunk, chunk_at(*span, at), 1, file) != 1)
                return false;
            sum = fos_key_extend(sum, chunk, chunk_at(*span, at));
        }
    }
    return fread(&saved, sizeof saved, 1, file) == 1 && memcmp(&saved, &sum, sizeof sum) == 0;
}

int checkpoint_restore(const checkpoint *self, fos_error *error)
{
    FILE *file = fopen(self->path, "rbe");
    if (!file)
        return 0;
    int status = is_sound(self, file) && fseek(file, 0, SEEK_SET) == 0;
    for (size_t i = 0; status == 1 && i < self->count; i++)
        if (fread(self->spans[i].bytes, 1, self->spans[i].size, file) != self->spans[i].size)
            status = fos_fail(error, "%s: cannot read it; remove it to start afresh", self->path);
    fclose(file);
    return status;
}
