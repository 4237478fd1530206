/* Kind "reducer": type reduction, from rules' firing intervals and consequents to a crisp output.
 *
 * On each row, a rule fires somewhere from `lower` to `upper`, and concludes a number somewhere
 * from `left` to `right`. What the rules conclude is the caller's business:
 *
 *     a confidence in a class, or TSK of order 0    one number a rule, as both ends
 *     Mamdani, by centre of sets                    the two ends of each output term's centroid
 *     TSK of order 1                                a column a rule, as both ends or as each
 *
 * Type-1 rules give one firing as both bounds. General type-2 rules are reduced plane by plane. */
#ifndef FOSCHIA_REDUCER_H
#define FOSCHIA_REDUCER_H

#include <foschia/plugin.h>
#include <foschia/vector.h>

#define FOS_REDUCER_VERSION 1
#define FOS_REDUCER(table) .kind = "reducer", .version = FOS_REDUCER_VERSION, .api = (table)

/* A column for each rule, through pointers that lie in the caller's own array of rules, so that
 * nothing is copied or allocated. */
typedef struct fos_columns {
    const float *const *first; /* the first rule's pointer */
    size_t stride;             /* bytes from one rule's pointer to the next */
    size_t offset;             /* floats from where each points to the column */
} fos_columns;

/* The columns of `pointers`, which is an array of them. */
FOS_INLINE fos_columns fos_columns_of(const float *const *pointers)
{
    return (fos_columns){pointers, sizeof *pointers, 0};
}

FOS_INLINE const float *fos_column(fos_columns columns, size_t rule)
{
    const void *pointer = (const char *)columns.first + rule * columns.stride;
    return *(const float *const *)pointer + columns.offset;
}

typedef struct fos_reduction {
    size_t rules;             /* any number, even 0 */
    size_t rows;              /* a multiple of FOS_LANES */
    fos_columns lower, upper; /* 0 <= lower <= upper <= 1 */
    /* left <= right, of either sign. They lie on an axis where 1 is a usual size: none is beyond
     * 1e15, and one below 2^-50 may count as 0. */
    fos_columns left, right;
    bool by_row; /* if not, each of those two columns is one number, for all rows */
} fos_reduction;

/* One end of a rule's consequent on a row: `ends` is the reduction's `left` or `right`. */
FOS_INLINE float fos_consequent(const fos_reduction *of, fos_columns ends, size_t rule, size_t row)
{
    return fos_column(ends, rule)[of->by_row ? row : 0];
}

/* The caller's memory: three separate columns of `rows`. */
typedef struct fos_reduced {
    float *output, *left, *right;
} fos_reduced;

typedef struct fos_reducer {
    /* Any thread may call it. It cannot fail, and must not allocate. The output lies among the
     * consequents of the rules that fire. Where firings and consequents have no width, it is
     * sum(firing * consequent) / sum(firing). Where no rule fires, all that it writes is 0. */
    void (*reduce)(const void *params, const fos_reduction *of, fos_reduced to);
    /* Whether it also writes `left` and `right`, the type-reduced interval around the output. */
    bool has_interval;
} fos_reducer;

#endif
