/* Rows are taken in order of time, and a Fenwick tree counts those already taken by their risk. One
 * pass each way gives every row its pairs. A group's pairs are those of its rows, less those within
 * it, which its rows count twice. */
#include "concordance.h"

#include <math.h>
#include <stdlib.h>

typedef struct entry {
    double time, risk;
    bool is_censored;
    size_t row, group, rank; /* the rank of its risk, from 1 */
} entry;

/* In whole and half numbers, so their sums are exact. */
typedef struct pairs {
    double all, concordant;
} pairs;

typedef struct counter {
    size_t size;
    long *tree;
} counter;

#define COMPARED(a, b) (((a) > (b)) - ((a) < (b)))

static int by_risk(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return COMPARED(a->risk, b->risk);
}

static int by_time(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->time != b->time ? COMPARED(a->time, b->time) : a->is_censored - b->is_censored;
}

static int by_group(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    return a->group != b->group ? COMPARED(a->group, b->group) : by_time(a, b);
}

static void count_in(const counter *self, size_t rank, long step)
{
    for (; rank <= self->size; rank += rank & -rank)
        self->tree[rank] += step;
}

static double up_to(const counter *self, size_t rank)
{
    long count = 0;
    for (; rank > 0; rank -= rank & -rank)
        count += self->tree[rank];
    return (double)count;
}

/* Gives each row's group `sign` times its pairs with the rows that come before it, going forwards
 * or backwards in time. Leaves the counter empty, as it found it. */
static void pass(const entry *sorted, size_t count, bool is_forwards, const counter *taken,
                 double sign, pairs *of_group)
{
    const entry *first = is_forwards ? sorted : sorted + count - 1;
    ptrdiff_t step = is_forwards ? 1 : -1, last = (ptrdiff_t)count, next = 0;
    for (ptrdiff_t i = 0; i < last; i++) {
        const entry *own = first + step * i;
        for (; by_time(first + step * next, own) != 0; next++)
            count_in(taken, first[step * next].rank,
                     !(is_forwards && first[step * next].is_censored));
        if (!is_forwards && own->is_censored)
            continue;
        double all = up_to(taken, taken->size);
        double lower = (up_to(taken, own->rank - 1) + up_to(taken, own->rank)) / 2;
        of_group[own->group].all += sign * all;
        of_group[own->group].concordant += sign * (is_forwards ? all - lower : lower);
    }
    while (next-- > 0)
        count_in(taken, first[step * next].rank, -!(is_forwards && first[step * next].is_censored));
}

/* Numbers the groups in their order of first appearance, and returns how many there are. */
static size_t number_groups(const fos_table *truth, entry *entries, size_t *number)
{
    for (size_t r = 0; r < truth->rows; r++)
        entries[r] = (entry){.time = (double)r, .row = r, .group = truth->group[r]};
    qsort(entries, truth->rows, sizeof *entries, by_group);
    for (size_t i = 0, first = 0; i < truth->rows; i++) {
        first = entries[i].group == entries[first].group ? first : i;
        number[entries[i].row] = entries[first].row;
    }
    size_t groups = 0;
    for (size_t r = 0; r < truth->rows; r++)
        number[r] = number[r] == r ? groups++ : number[number[r]];
    return groups;
}

/* Returns the pairs of all rows. */
static pairs count_pairs(entry *entries, size_t count, const counter *taken, pairs *of_group,
                         size_t groups)
{
    qsort(entries, count, sizeof *entries, by_risk);
    for (size_t i = 0; i < count; i++)
        entries[i].rank = i && entries[i].risk == entries[i - 1].risk ? entries[i - 1].rank : i + 1;
    qsort(entries, count, sizeof *entries, by_time);
    pass(entries, count, true, taken, 1, of_group);
    pairs total = {0};
    for (size_t g = 0; g < groups; g++) {
        total.all += of_group[g].all;
        total.concordant += of_group[g].concordant;
    }
    if (count)
        pass(entries, count, false, taken, 1, of_group);
    qsort(entries, count, sizeof *entries, by_group);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && entries[next].group == entries[first].group)
            next++;
        pass(entries + first, next - first, true, taken, -1, of_group);
    }
    return total;
}

int fos_concordance_of(const fos_table *truth, const double *risks, fos_concordance *found,
                       double *changes, fos_error *error)
{
    fos_arena arena = {0};
    entry *entries = FOS_TAKE(&arena, entry, truth->rows);
    size_t *number = FOS_TAKE(&arena, size_t, truth->rows), count = 0;
    pairs *of_group = FOS_TAKE(&arena, pairs, truth->rows);
    counter taken = {truth->rows, FOS_TAKE(&arena, long, truth->rows + 1)};
    if (arena.failed) {
        fos_arena_free(&arena);
        return fos_fail_memory(error);
    }
    size_t groups = number_groups(truth, entries, number);
    for (size_t r = 0; r < truth->rows; r++)
        if (!isnan(risks[r]))
            entries[count++] =
                (entry){truth->target[r], risks[r], !truth->event[r], r, number[r], 0};
    pairs total = count_pairs(entries, count, &taken, of_group, groups);
    *found =
        (fos_concordance){total.all > 0 ? total.concordant / total.all : NAN, total.all, groups};
    for (size_t g = 0; g < groups; g++) {
        double left = total.all - of_group[g].all;
        changes[g] = left > 0 ? (total.concordant - of_group[g].concordant) / left - found->c : 0;
    }
    fos_arena_free(&arena);
    return 0;
}
