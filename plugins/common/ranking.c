/* Each column is sorted once, which gives every row a distinct rank. A row's place in a subset is
 * the number of lower ranks there. In a small subset vectors count those at once. Otherwise the
 * ranks are marked in a bitmap, whose bits are counted; a second bitmap skips its empty words. */
#include "ranking.h"

#include "order.h"

#include <foschia/vector.h>

#include <math.h>

enum { BITS = 64, FEW = 2 * FOS_LANES };

/* A few rows are far apart in a large table's columns, but all their ranks fit the cache. */
enum { CACHED_RANKS = 1 << 17 };

static void rank_column(fos_ranking *ranking, const double *values, size_t column, bool ties,
                        uint32_t *order)
{
    uint32_t *rank_of = ranking->rank_of + column * ranking->rows, next = 0;
    fos_order_column(values, order, ranking->rows, rank_of);
    for (size_t i = 0; i < ranking->rows; i++) {
        double value = values[order[i]];
        bool is_missing = isnan(value);
        bool is_tied = ties && i > 0 && value == values[order[i - 1]];
        rank_of[order[i]] = next - is_tied;
        next += !is_tied && !(ties && is_missing);
        if (!is_missing)
            ranking->known[column] = next;
    }
}

fos_ranking fos_ranking_of(const fos_table *table, bool ties, fos_arena *arena)
{
    size_t rows = table->rows, columns = table->columns;
    fos_ranking ranking = {.rows = rows, .columns = columns};
    ranking.rank_of = fos_arena_take(arena, columns, rows * sizeof(uint32_t));
    if (ties && rows * columns > CACHED_RANKS)
        ranking.by_row = fos_arena_take(arena, columns, rows * sizeof(uint32_t));
    ranking.known = FOS_TAKE(arena, uint32_t, columns);
    ranking.marks = FOS_TAKE(arena, uint64_t, rows / BITS + 1);
    ranking.marked_words = FOS_TAKE(arena, uint64_t, rows / BITS / BITS + 1);
    ranking.below = FOS_TAKE(arena, uint32_t, rows / BITS + 1);
    ranking.words = FOS_TAKE(arena, uint32_t, rows / BITS + 1);
    uint32_t *order = FOS_TAKE(arena, uint32_t, rows);
    if (arena->failed)
        return ranking;
    for (size_t c = 0; c < columns; c++)
        rank_column(&ranking, fos_table_column(table, c), c, ties, order);
    for (size_t row = 0; row < rows && ranking.by_row; row++)
        for (size_t c = 0; c < columns; c++)
            ranking.by_row[row * columns + c] = ranking.rank_of[c * rows + row];
    return ranking;
}

/* In a loop of its own, so that the processor waits for many of these loads at once. */
void fos_ranking_gather(const fos_ranking *ranking, size_t column, const uint32_t *rows,
                        size_t count, uint32_t *restrict ranks)
{
    bool is_sparse = ranking->by_row && count * ranking->columns <= CACHED_RANKS &&
                     count * FOS_LANES < ranking->rows;
    const uint32_t *from =
        is_sparse ? ranking->by_row + column : ranking->rank_of + column * ranking->rows;
    size_t step = is_sparse ? ranking->columns : 1;
    for (size_t i = 0; i < count; i++)
        ranks[i] = from[rows[i] * step];
}

FOS_INLINE void place_few(uint32_t *ranks, size_t count)
{
    int32_t own[FEW] = {0}, places[FEW] = {0};
    for (size_t i = 0; i < count; i++)
        own[i] = (int32_t)ranks[i];
    for (size_t i = 0; i < count; i++)
        for (size_t first = 0; first < FEW; first += FOS_LANES)
            FOS_EACH_LANE (lane)
                places[first + lane] += own[i] < own[first + lane];
    for (size_t i = 0; i < count; i++)
        ranks[i] = (uint32_t)places[i];
}

FOS_INLINE void place_many(const fos_ranking *ranking, uint32_t *ranks, size_t count)
{
    uint64_t *marks = ranking->marks, *marked_words = ranking->marked_words;
    uint32_t *below = ranking->below, *words = ranking->words;
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = ranks[i], word = rank / BITS;
        marks[word] |= UINT64_C(1) << rank % BITS;
        marked_words[word / BITS] |= UINT64_C(1) << word % BITS;
    }
    size_t used = 0;
    for (uint32_t block = 0, done = 0; done < count; marked_words[block++] = 0)
        for (uint64_t left = marked_words[block]; left; left &= left - 1) {
            uint32_t word = words[used++] = block * BITS + (uint32_t)__builtin_ctzll(left);
            below[word] = done;
            done += (uint32_t)__builtin_popcountll(marks[word]);
        }
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = ranks[i], word = rank / BITS;
        uint64_t lower = marks[word] & ((UINT64_C(1) << rank % BITS) - 1);
        ranks[i] = below[word] + (uint32_t)__builtin_popcountll(lower);
    }
    for (size_t i = 0; i < used; i++)
        marks[words[i]] = 0;
}

FOS_VECTORISED static void place_rows(fos_ranking *ranking, size_t column, const uint32_t *rows,
                                      size_t count, uint32_t *places)
{
    fos_ranking_gather(ranking, column, rows, count, places);
    if (count <= FEW)
        place_few(places, count);
    else
        place_many(ranking, places, count);
}

/* A function with clones is exported unless it is static. */
void fos_ranking_place(fos_ranking *ranking, size_t column, const uint32_t *rows, size_t count,
                       uint32_t *places)
{
    place_rows(ranking, column, rows, count, places);
}
