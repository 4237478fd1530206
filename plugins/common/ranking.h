/* Orders any subset of a table's rows by a column, in time linear in the subset. */
#ifndef COMMON_RANKING_H
#define COMMON_RANKING_H

#include <foschia/table.h>

/* For one thread. */
typedef struct fos_ranking {
    size_t rows;
    uint32_t *rank_of, *row_of; /* column after column; each is the other's inverse */
    uint64_t *marks;            /* a bit for each rank; clear between calls */
    uint64_t *marked_words;     /* a bit for each word of `marks` */
} fos_ranking;

/* Check the arena for failure. The table has at most INT32_MAX rows. */
fos_ranking fos_ranking_of(const fos_table *table, fos_arena *arena);

/* Writes `count` distinct rows to `ordered` by ascending value, with missing values last. */
void fos_ranking_order(fos_ranking *ranking, size_t column, const uint32_t *rows, size_t count,
                       uint32_t *ordered);

#endif
