/* Each column is sorted once, which gives every row a distinct rank. To order a subset, mark its
 * ranks in a bitmap and read them back; a second bitmap skips the empty words of the first. In a
 * small subset, a row's place is simply the number of lower ranks, which vectors count at once. */
#include "ranking.h"

#include "order.h"

#include <foschia/vector.h>

enum { BITS = 64, FEW = 2 * FOS_LANES };

fos_ranking fos_ranking_of(const fos_table *table, fos_arena *arena)
{
    size_t rows = table->rows;
    fos_ranking ranking = {.rows = rows};
    ranking.rank_of = fos_arena_take(arena, table->columns, rows * sizeof(uint32_t));
    ranking.row_of = fos_arena_take(arena, table->columns, rows * sizeof(uint32_t));
    ranking.marks = FOS_TAKE(arena, uint64_t, rows / BITS + 1);
    ranking.marked_words = FOS_TAKE(arena, uint64_t, rows / BITS / BITS + 1);
    for (size_t c = 0; c < table->columns && !arena->failed; c++) {
        uint32_t *rank_of = ranking.rank_of + c * rows, *row_of = ranking.row_of + c * rows;
        fos_order_column(fos_table_column(table, c), row_of, rows, rank_of);
        for (uint32_t rank = 0; rank < rows; rank++)
            rank_of[row_of[rank]] = rank;
    }
    return ranking;
}

FOS_INLINE void order_few(const uint32_t *rank_of, const uint32_t *rows, size_t count,
                          uint32_t *ordered)
{
    int32_t ranks[FEW] = {0}, places[FEW] = {0};
    for (size_t i = 0; i < count; i++)
        ranks[i] = (int32_t)rank_of[rows[i]];
    for (size_t i = 0; i < count; i++)
        for (size_t first = 0; first < FEW; first += FOS_LANES)
            FOS_EACH_LANE (lane)
                places[first + lane] += ranks[i] < ranks[first + lane];
    for (size_t i = 0; i < count; i++)
        ordered[places[i]] = rows[i];
}

FOS_VECTORISED static void order_rows(fos_ranking *ranking, size_t column, const uint32_t *rows,
                                      size_t count, uint32_t *ordered)
{
    const uint32_t *rank_of = ranking->rank_of + column * ranking->rows;
    const uint32_t *row_of = ranking->row_of + column * ranking->rows;
    if (count <= FEW) {
        order_few(rank_of, rows, count, ordered);
        return;
    }
    uint64_t *marks = ranking->marks, *marked_words = ranking->marked_words;
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = rank_of[rows[i]], word = rank / BITS;
        marks[word] |= UINT64_C(1) << rank % BITS;
        marked_words[word / BITS] |= UINT64_C(1) << word % BITS;
    }
    for (size_t block = 0, done = 0; done < count; block++) {
        for (uint64_t words = marked_words[block]; words; words &= words - 1) {
            size_t word = block * BITS + (size_t)__builtin_ctzll(words);
            for (uint64_t bits = marks[word]; bits; bits &= bits - 1)
                ordered[done++] = row_of[word * BITS + (size_t)__builtin_ctzll(bits)];
            marks[word] = 0;
        }
        marked_words[block] = 0;
    }
}

/* A function with clones is exported unless it is static. */
void fos_ranking_order(fos_ranking *ranking, size_t column, const uint32_t *rows, size_t count,
                       uint32_t *ordered)
{
    order_rows(ranking, column, rows, count, ordered);
}
