/* Orders any subset of a table's rows by a column, in time linear in the subset. */
#ifndef COMMON_RANKING_H
#define COMMON_RANKING_H

#include <foschia/table.h>

/* For one thread. */
typedef struct fos_ranking {
    size_t rows, columns;
    uint32_t *rank_of;      /* of each row, column after column */
    uint32_t *by_row;       /* optional: the same, row after row */
    uint32_t *known;        /* of each column: the ranks below this are not missing */
    uint64_t *marks;        /* a bit for each rank; clear between calls */
    uint64_t *marked_words; /* a bit for each word of `marks` */
    uint32_t *below;        /* of each marked word: the marks in the words before it */
    uint32_t *words;        /* those that are marked */
} fos_ranking;

/* Check the arena for failure. The table has at most INT32_MAX rows. With `ties`, equal values
 * share a rank, as do missing ones, and no rank is left out; such rows cannot be placed. */
fos_ranking fos_ranking_of(const fos_table *table, bool ties, fos_arena *arena);

/* Writes the ranks of some rows. */
void fos_ranking_gather(const fos_ranking *ranking, size_t column, const uint32_t *rows,
                        size_t count, uint32_t *ranks);

/* Writes the place of each of `count` distinct rows among them, from 0, by ascending value and with
 * missing values last. */
void fos_ranking_place(fos_ranking *ranking, size_t column, const uint32_t *rows, size_t count,
                       uint32_t *places);

#endif
