/* A stock lends the smallest idle buffer that fits, and otherwise grows its largest idle one. */
#include "memory.h"

#include <foschia/tasks.h>
#include <foschia/vector.h>

#include <stdlib.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, HUGE_PAGE = 2 << 20, TILE_VALUES = 1 << 16 };

typedef struct loan {
    buffer room;
    bool is_out;
} loan;

int buffer_reserve(buffer *room, size_t size, fos_error *error)
{
    if (size <= room->size)
        return 0;
    buffer_free(room);
    bool is_huge = size >= 2 * (size_t)HUGE_PAGE;
    void *memory;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE : ALIGNMENT, size))
        return fos_fail(error, "out of memory for %zu MB more; use a smaller batch or image size",
                        (size >> 20) + 1);
#ifdef MADV_HUGEPAGE
    /* Only advice. Layers stride across far more small pages than the processor can map at once. */
    if (is_huge)
        madvise(memory, size, MADV_HUGEPAGE);
#endif
    *room = (buffer){memory, size};
    return 0;
}

void buffer_free(buffer *room)
{
    free(room->memory);
    *room = (buffer){0};
}

static bool suits_better(size_t size, size_t rival, size_t wanted)
{
    return rival < wanted ? size > rival : size >= wanted && size < rival;
}

void *stock_take(stock *from, size_t size, fos_error *error)
{
    loan *best = NULL;
    for (size_t i = 0; i < from->count; i++) {
        loan *idle = &from->loans[i];
        if (!idle->is_out && (!best || suits_better(idle->room.size, best->room.size, size)))
            best = idle;
    }
    if (!best) {
        loan *loans = realloc(from->loans, (from->count + 1) * sizeof *loans);
        if (!loans) {
            (void)fos_fail_memory(error);
            return NULL;
        }
        from->loans = loans;
        best = &loans[from->count++];
        *best = (loan){0};
    }
    if (buffer_reserve(&best->room, size, error))
        return NULL;
    best->is_out = true;
    return best->room.memory;
}

void stock_give(stock *to, const void *memory)
{
    for (size_t i = 0; i < to->count; i++)
        if (to->loans[i].room.memory == memory)
            to->loans[i].is_out = false;
}

void stock_recall(stock *all)
{
    for (size_t i = 0; i < all->count; i++)
        all->loans[i].is_out = false;
}

void stock_free(stock *all)
{
    for (size_t i = 0; i < all->count; i++)
        buffer_free(&all->loans[i].room);
    free(all->loans);
    *all = (stock){0};
}

typedef struct addition {
    float *sum;
    const float *addend;
    size_t count;
} addition;

FOS_VECTORISED static void add_tile(void *context, size_t tile, size_t thread)
{
    (void)thread;
    const addition *job = context;
    size_t first = tile * TILE_VALUES, left = job->count - first;
    float *restrict sum = job->sum + first;
    const float *restrict addend = job->addend + first;
    for (size_t i = 0; i < (left < TILE_VALUES ? left : TILE_VALUES); i++)
        sum[i] += addend[i];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the tiles write it */
void memory_add(float *sum, const float *addend, size_t count)
{
    fos_tiles_run((count + TILE_VALUES - 1) / TILE_VALUES, add_tile,
                  &(addition){sum, addend, count});
}
