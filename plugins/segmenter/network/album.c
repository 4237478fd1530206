/* The threads draw a few series each, and then this one files them in order. */
#include "album.h"

#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>

enum { SERIES_A_THREAD = 8, MOST_BYTES_IN_MEMORY = 600 << 20 };

typedef struct loose_page {
    struct loose_page *next;
    page about;
    size_t sequences;
    uint8_t planes[];
} loose_page;

/* The pages of one example. */
typedef struct sheaf {
    camera *lens;
    loose_page *first, **end;
    int status;
    fos_error error;
} sheaf;

typedef struct reading {
    const fos_examples *examples;
    size_t first;
    camera *cameras; /* of each thread */
    sheaf *sheaves;
} reading;

static box box_of_mask(const uint8_t *mask, size_t side)
{
    box found = NO_BOX;
    for (size_t i = 0; i < side * side; i++)
        if (mask[i] > UINT8_MAX / 2)
            box_add_cell(&found, i, side);
    return found;
}

static int draw_pages(void *context, const fos_series *series, const uint8_t *truth,
                      fos_error *error)
{
    sheaf *into = context;
    camera *lens = into->lens;
    size_t side = (size_t)lens->grid.width, area = side * side;
    size_t sequences = 1 + series->further_sequences;
    if (sequences > MAX_SEQUENCES)
        return fos_fail(error, "there are %zu sequences, and the limit is %d; name fewer",
                        sequences, MAX_SEQUENCES);
    camera_aim(lens, series);
    bool follows = false;
    for (size_t z = lens->stride / 2; z < series->slices->size[2]; z += lens->stride) {
        loose_page *made = malloc(sizeof *made + (sequences + 1) * area);
        if (!made)
            return fos_fail_memory(error);
        bool has_signal = false;
        for (size_t s = 0; s < sequences; s++)
            has_signal |= camera_draw(lens, s, z, made->planes + s * area);
        if (has_signal) {
            uint8_t *mask = made->planes + sequences * area;
            camera_draw_mask(lens, truth, z, mask);
            made->about = (page){fos_key_extend((fos_key){0}, made->planes, (sequences + 1) * area),
                                 box_of_mask(mask, side), follows};
            made->sequences = sequences;
            made->next = NULL;
            *into->end = made;
            into->end = &made->next;
        } else {
            free(made);
        }
        follows = has_signal;
    }
    return 0;
}

static void read_example(void *context, size_t index, size_t thread)
{
    const reading *all = context;
    sheaf *own = &all->sheaves[index];
    *own = (sheaf){.lens = &all->cameras[thread], .end = &own->first};
    own->status =
        all->examples->read(all->examples, all->first + index, draw_pages, own, &own->error);
}

static int file_page(album *self, const loose_page *loose, fos_store *store, fos_error *error)
{
    if ((self->count & (self->count - 1)) == 0) { /* its room doubles at each power of two */
        page *pages = reallocarray(self->pages, 2 * self->count + 1, sizeof *pages);
        if (!pages)
            return fos_fail_memory(error);
        self->pages = pages;
    }
    self->pages[self->count++] = loose->about;
    self->sequences = loose->sequences;
    self->has_neighbours |= loose->about.follows;
    return fos_store_put(store, loose->about.key, loose->planes, album_page_bytes(self),
                         MOST_BYTES_IN_MEMORY, error);
}

/* Frees every page, whatever fails. */
static int file_sheaves(album *self, const sheaf *sheaves, size_t count, fos_store *store,
                        fos_error *error)
{
    int status = 0;
    for (const sheaf *own = sheaves; own < sheaves + count; own++) {
        if (status == 0 && own->status) {
            *error = own->error;
            status = -1;
        }
        for (loose_page *loose = own->first, *next; loose; loose = next) {
            status = status ? status : file_page(self, loose, store, error);
            next = loose->next;
            free(loose);
        }
    }
    return status;
}

int album_fill(album *self, const fos_examples *examples, size_t side, fos_store *store,
               fos_error *error)
{
    fos_arena arena = {0};
    size_t threads = fos_tiles_threads(), at_once = SERIES_A_THREAD * threads;
    reading all = {examples, 0, FOS_TAKE(&arena, camera, threads),
                   FOS_TAKE(&arena, sheaf, at_once)};
    int status = arena.failed ? fos_fail_memory(error) : 0;
    self->side = side;
    for (size_t t = 0; status == 0 && t < threads; t++)
        status = camera_open(&all.cameras[t], side, &arena, error);
    for (; status == 0 && all.first < examples->count; all.first += at_once) {
        size_t count =
            examples->count - all.first < at_once ? examples->count - all.first : at_once;
        fos_tiles_run(count, read_example, &all);
        status = file_sheaves(self, all.sheaves, count, store, error);
    }
    fos_arena_free(&arena);
    return status;
}
