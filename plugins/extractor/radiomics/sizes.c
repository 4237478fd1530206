/* The formulas that GLDM, GLRLM and GLSZM share. Of n groups, a share p(i, j) has the level i and
 * the size j.
 *
 *     emphasis          sum p(i, j) i^a j^b, with a and b each -2 (low, small), 0 or 2
 *     non-uniformity    n sum p(i)^2 or n sum p(j)^2; normalised, without the n
 *     variance          of i or of j
 *     entropy           -sum p(i, j) log2 p(i, j)
 *     percentage        n over the pixels in the region */
#include "sizes.h"
#include "statistics.h"

int rad_size_matrix_start(rad_size_matrix *matrix, const rad_case *roi, rad_scratch *scratch)
{
    *matrix =
        (rad_size_matrix){.levels = roi->grid.levels,
                          .small = RAD_ZEROS(scratch, uint32_t, RAD_DENSE_SIZES * roi->grid.levels),
                          .large = RAD_TAKE(scratch, rad_group, roi->pixels / RAD_DENSE_SIZES)};
    return scratch->failed ? -1 : 0;
}

/* The groups of one size, with sums over them. */
typedef struct column {
    double size, groups;
    double low, high, logs; /* of 1 / i^2, of i^2, and of log2 of the entry */
} column;

FOS_INLINE void add_entry(const rad_case *roi, column *to, uint32_t *by_level, uint32_t level,
                          uint32_t groups)
{
    double square = (double)level * level;
    by_level[level] += groups;
    to->groups += groups;
    to->low += groups / square;
    to->high += groups * square;
    to->logs += groups * rad_log2(roi, groups);
}

static size_t sum_small(const rad_case *roi, const rad_size_matrix *matrix, uint32_t *by_level,
                        column *columns)
{
    size_t count = 0;
    for (uint32_t size = 1; size < RAD_DENSE_SIZES; size++) {
        const uint32_t *groups = matrix->small + size * matrix->levels;
        uint32_t any = 0;
        for (size_t level = 0; level < matrix->levels; level++)
            any |= groups[level];
        if (!any)
            continue;
        column sums = {.size = size};
        for (uint32_t level = 1; level < matrix->levels; level++)
            add_entry(roi, &sums, by_level, level, groups[level]);
        columns[count++] = sums;
    }
    return count;
}

static int by_size_then_level(const void *first, const void *second)
{
    const rad_group *a = first, *b = second;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return (a->level > b->level) - (a->level < b->level);
}

static size_t sum_large(const rad_case *roi, rad_size_matrix *matrix, uint32_t *by_level,
                        column *columns)
{
    qsort(matrix->large, matrix->large_count, sizeof *matrix->large, by_size_then_level);
    const rad_group *end = matrix->large + matrix->large_count;
    size_t count = 0;
    for (const rad_group *first = matrix->large, *next; first < end; first = next) {
        for (next = first + 1; next < end && !by_size_then_level(first, next);)
            next++;
        if (!count || columns[count - 1].size != first->size)
            columns[count++] = (column){.size = first->size};
        add_entry(roi, &columns[count - 1], by_level, first->level, (uint32_t)(next - first));
    }
    return count;
}

int rad_add_size_measures(const rad_case *roi, rad_size_matrix *matrix, rad_scratch *scratch,
                          double *sums)
{
    uint32_t *by_level = RAD_ZEROS(scratch, uint32_t, matrix->levels);
    column *columns = RAD_TAKE(scratch, column, RAD_DENSE_SIZES + matrix->large_count);
    if (scratch->failed)
        return -1;
    size_t count = sum_small(roi, matrix, by_level, columns);
    count += sum_large(roi, matrix, by_level, columns + count);

    double n = 0, total_size = 0, logs = 0;
    for (const column *c = columns; c < columns + count; c++) {
        n += c->groups;
        total_size += c->groups * c->size;
        logs += c->logs;
    }
    for (const column *c = columns; c < columns + count; c++) {
        double p = c->groups / n, low = c->low / n, high = c->high / n;
        double square = c->size * c->size, deviation = c->size - total_size / n;
        sums[RAD_SMALL] += p / square;
        sums[RAD_LARGE] += p * square;
        sums[RAD_LOW] += low;
        sums[RAD_HIGH] += high;
        sums[RAD_SMALL_LOW] += low / square;
        sums[RAD_SMALL_HIGH] += high / square;
        sums[RAD_LARGE_LOW] += low * square;
        sums[RAD_LARGE_HIGH] += high * square;
        sums[RAD_SIZE_NON_UNIFORMITY] += n * p * p;
        sums[RAD_SIZE_NON_UNIFORMITY_NORMALISED] += p * p;
        sums[RAD_SIZE_VARIANCE] += p * deviation * deviation;
    }
    rad_distribution levels = rad_describe(roi, by_level, matrix->levels);
    sums[RAD_LEVEL_NON_UNIFORMITY] += n * levels.uniformity;
    sums[RAD_LEVEL_NON_UNIFORMITY_NORMALISED] += levels.uniformity;
    sums[RAD_LEVEL_VARIANCE] += levels.variance;
    sums[RAD_SIZE_ENTROPY] += rad_entropy(roi, (uint32_t)n, logs);
    sums[RAD_GROUPS_PER_PIXEL] += n / (double)roi->pixels;
    return 0;
}
