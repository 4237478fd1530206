#include "pieces.h"

#include <foschia/vector.h>

#include <stdlib.h>
#include <string.h>

/* A piece is kept if it has this share of the strongest one's strength. */
static const float LEAST_SHARE = 0.25F;

typedef struct piece {
    size_t end; /* of its cells in the queue */
    float strength;
} piece;

window window_of(box within, size_t side)
{
    window made;
    float last = (float)(side - 1);
    for (size_t a = 0; a < 2; a++) {
        float low = ceilf(within.low[a] * (float)side - 0.5F);
        float high = floorf(within.high[a] * (float)side - 0.5F);
        if (low > high)
            low = high = floorf((within.low[a] + within.high[a]) / 2 * (float)side);
        made.low[a] = (size_t)fos_min(fos_max(low, 0), last);
        made.high[a] = (size_t)fos_min(fos_max(high, 0), last);
    }
    return made;
}

float window_peak(window within, const float *layer, size_t side)
{
    float peak = 0;
    for (size_t y = within.low[1]; y <= within.high[1]; y++)
        for (size_t x = within.low[0]; x <= within.high[0]; x++)
            peak = fos_max(peak, layer[y * side + x]);
    return peak;
}

static bool counts(const map *of, const box *anchors, const size_t at[3])
{
    if (!anchors || box_is_empty(anchors[at[2]]))
        return !anchors;
    window own = window_of(anchors[at[2]], of->side);
    return at[0] >= own.low[0] && at[0] <= own.high[0] && at[1] >= own.low[1] &&
           at[1] <= own.high[1];
}

/* Queues the rest of the piece whose first cell is queue[start]. `sums` has a place for each layer.
 */
static piece flood(const map *of, const box *anchors, size_t *queue, size_t start, bool *is_queued,
                   float *sums)
{
    const size_t size[] = {of->side, of->side, of->depth};
    const size_t steps[] = {1, of->side, of->side * of->side};
    piece found = {.end = start + 1};
    memset(sums, 0, of->depth * sizeof *sums);
    for (size_t next = start; next < found.end; next++) {
        size_t cell = queue[next];
        const size_t at[] = {cell % of->side, cell / of->side % of->side, cell / steps[2]};
        if (counts(of, anchors, at))
            found.strength = fos_max(found.strength, sums[at[2]] += of->cells[cell]);
        for (size_t way = 0; way < 6; way++) {
            size_t a = way / 2, other = way % 2 ? cell + steps[a] : cell - steps[a];
            bool is_inside = way % 2 ? at[a] + 1 < size[a] : at[a] > 0;
            if (is_inside && !is_queued[other] && of->cells[other] > of->threshold) {
                is_queued[other] = true;
                queue[found.end++] = other;
            }
        }
    }
    return found;
}

int keep_strongest(const map *of, const box *anchors, fos_error *error)
{
    size_t cells = of->side * of->side * of->depth, above = 0, count = 0;
    for (size_t cell = 0; cell < cells; cell++)
        above += of->cells[cell] > of->threshold;
    fos_arena arena = {0};
    size_t *queue = FOS_TAKE(&arena, size_t, above);
    piece *pieces = FOS_TAKE(&arena, piece, above);
    bool *is_queued = FOS_TAKE(&arena, bool, cells);
    float *sums = FOS_TAKE(&arena, float, of->depth), strongest = 0;
    bool failed = arena.failed;
    for (size_t cell = 0, start = 0; !failed && cell < cells; cell++)
        if (!is_queued[cell] && of->cells[cell] > of->threshold) {
            is_queued[cell] = true;
            queue[start] = cell;
            pieces[count] = flood(of, anchors, queue, start, is_queued, sums);
            strongest = fos_max(strongest, pieces[count].strength);
            start = pieces[count++].end;
        }
    for (size_t p = 0, next = 0; p < count; p++)
        for (; next < pieces[p].end; next++)
            if (pieces[p].strength == 0 || pieces[p].strength < LEAST_SHARE * strongest)
                of->cells[queue[next]] = 0;
    fos_arena_free(&arena);
    return failed ? fos_fail_memory(error) : 0;
}
