/* The formulas that GLDM, GLRLM, GLSZM and GLDZM share. Of n groups, a share p(i, j) has the level
 * i and the size j.
 *
 *     emphasis          sum p(i, j) i^a j^b, with a and b each -2 (low, small), 0 or 2
 *     non-uniformity    n sum p(i)^2 or n sum p(j)^2; normalised, without the n
 *     variance          of i or of j
 *     entropy           -sum p(i, j) log2 p(i, j)
 *     energy            sum p(i, j)^2
 *     percentage        n over the pixels, which a merged matrix holds once for each direction */
#include "sizes.h"
#include "statistics.h"

#include <stdlib.h>

int rad_groups_start(rad_groups *groups, const rad_case *roi, size_t sizes, rad_scratch *scratch)
{
    *groups = (rad_groups){.levels = roi->grid.levels, .sizes = sizes};
    groups->small = RAD_ZEROS(scratch, uint32_t, sizes * roi->grid.levels);
    groups->large = RAD_TAKE(scratch, rad_group, roi->outline.pixels / sizes);
    return scratch->failed ? -1 : 0;
}

static size_t list_small(const rad_groups *groups, const rad_grid *grid, rad_entry *entries)
{
    size_t count = 0;
    for (uint32_t size = 1; size < groups->sizes; size++) {
        const uint32_t *row = groups->small + size * groups->levels;
        uint32_t any = 0;
        for (size_t level = grid->low; level < grid->end; level++)
            any |= row[level];
        for (uint32_t level = (uint32_t)grid->low; any && level < grid->end; level++) {
            entries[count] = (rad_entry){size, level, row[level]};
            count += row[level] != 0;
        }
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

static size_t list_large(rad_groups *groups, rad_entry *entries)
{
    if (!groups->large_count)
        return 0;
    qsort(groups->large, groups->large_count, sizeof *groups->large, by_size_then_level);
    const rad_group *end = groups->large + groups->large_count;
    size_t count = 0;
    for (const rad_group *first = groups->large, *next; first < end; first = next) {
        for (next = first + 1; next < end && !by_size_then_level(first, next);)
            next++;
        entries[count++] = (rad_entry){first->size, first->level, (double)(next - first)};
    }
    return count;
}

int rad_groups_finish(rad_groups *groups, const rad_case *roi, rad_scratch *scratch,
                      rad_matrix *matrix)
{
    size_t small = rad_least(groups->sizes * groups->levels, roi->outline.pixels);
    rad_entry *entries = RAD_TAKE(scratch, rad_entry, small + 1 + groups->large_count);
    if (!entries)
        return -1;
    size_t count = list_small(groups, &roi->grid, entries);
    *matrix = (rad_matrix){entries, count + list_large(groups, entries + count)};
    return 0;
}

/* The groups of one size, with sums over them. */
typedef struct one_size {
    double size, groups;
    double low, high, logs, squares; /* of 1 / i^2, of i^2, of log2 of the entry, and of itself */
} one_size;

static size_t sum_rows(const rad_case *roi, rad_matrix matrix, double *by_level, one_size *rows)
{
    size_t count = 0;
    /* A merged matrix holds each pixel once for each direction. */
    bool has_logs = rad_has_logs(roi, (double)(roi->outline.pixels * roi->adjacent.count));
    for (const rad_entry *entry = matrix.entries, *end = entry + matrix.count; entry < end;) {
        uint32_t size = entry->row;
        one_size row = {.size = size};
        for (; entry < end && entry->row == size; entry++) {
            double square = (double)entry->column * entry->column, groups = entry->count;
            by_level[entry->column] += groups;
            row.groups += groups;
            row.low += groups / square;
            row.high += groups * square;
            row.logs += groups * rad_known_log2(roi, groups, has_logs);
            row.squares += groups * groups;
        }
        rows[count++] = row;
    }
    return count;
}

int rad_describe_sizes(const rad_case *roi, rad_matrix matrix, rad_scratch *scratch, double *sums)
{
    double *by_level = RAD_ZEROS(scratch, double, roi->grid.levels);
    one_size *rows =
        RAD_TAKE(scratch, one_size, rad_least(matrix.count, matrix.entries[matrix.count - 1].row));
    if (scratch->failed)
        return -1;
    size_t count = sum_rows(roi, matrix, by_level, rows);

    double n = 0, total_size = 0, logs = 0, squares = 0;
    for (const one_size *c = rows; c < rows + count; c++) {
        n += c->groups;
        total_size += c->groups * c->size;
        logs += c->logs;
        squares += c->squares;
    }
    for (const one_size *c = rows; c < rows + count; c++) {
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
    rad_distribution levels = rad_describe(roi, by_level, roi->grid.low, roi->grid.end);
    sums[RAD_LEVEL_NON_UNIFORMITY] += n * levels.uniformity;
    sums[RAD_LEVEL_NON_UNIFORMITY_NORMALISED] += levels.uniformity;
    sums[RAD_LEVEL_VARIANCE] += levels.variance;
    sums[RAD_SIZE_ENTROPY] += rad_entropy(roi, n, logs);
    sums[RAD_GROUPS_PER_PIXEL] += n / (double)roi->outline.pixels;
    sums[RAD_GROUPS_PER_SIZE] += n / total_size;
    sums[RAD_SIZE_ENERGY] += squares / (n * n);
    return 0;
}

int rad_measure_groups(rad_groups *groups, const rad_case *roi, rad_scratch *scratch, double *sums)
{
    rad_matrix matrix;
    size_t taken = scratch->taken;
    if (rad_groups_finish(groups, roi, scratch, &matrix) ||
        rad_describe_sizes(roi, matrix, scratch, sums))
        return -1;
    scratch->taken = taken;
    return 0;
}
