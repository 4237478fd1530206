/* Lists of rows, and their batches. */
#ifndef TRAINING_ROWS_H
#define TRAINING_ROWS_H

#include <foschia/random.h>

typedef struct row_list {
    size_t *items, count;
} row_list;

/* The rows from 0, in `arena`. No items when out of memory. */
static inline row_list all_rows(size_t count, fos_arena *arena)
{
    row_list all = {FOS_TAKE(arena, size_t, count), count};
    for (size_t r = 0; all.items && r < count; r++)
        all.items[r] = r;
    return all;
}

static inline void shuffle_rows(row_list rows, fos_random *random)
{
    for (size_t last = rows.count; last > 1; last--) {
        size_t other = fos_random_below(random, last), row = rows.items[other];
        rows.items[other] = rows.items[last - 1];
        rows.items[last - 1] = row;
    }
}

static inline size_t batch_count(row_list rows, size_t largest)
{
    return (rows.count + largest - 1) / largest;
}

/* The batches of a list differ in size by at most one, so no step rests on a few stray rows. */
static inline row_list batch_of(row_list rows, size_t largest, size_t batch)
{
    size_t batches = batch_count(rows, largest), begin = batch * rows.count / batches;
    return (row_list){rows.items + begin, (batch + 1) * rows.count / batches - begin};
}

#endif
