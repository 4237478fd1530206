/* Merge sort for short lists with compound keys; least-significant-digit radix sort for columns. */
#include "order.h"

#include <math.h>
#include <string.h>

static bool precedes(const fos_keys *keys, size_t first, size_t second)
{
    const double *a = keys->values + first * keys->stride;
    const double *b = keys->values + second * keys->stride;
    size_t k = 0;
    while (k + 1 < keys->width && a[k] == b[k])
        k++;
    return a[k] < b[k];
}

/* Joins the sorted runs order[0, middle) and order[middle, count). */
static void merge(const fos_keys *keys, size_t *order, size_t middle, size_t count, size_t *scratch)
{
    if (!precedes(keys, order[middle], order[middle - 1]))
        return;
    size_t left = 0, right = middle, merged = 0;
    while (left < middle && right < count)
        scratch[merged++] =
            precedes(keys, order[right], order[left]) ? order[right++] : order[left++];
    while (left < middle)
        scratch[merged++] = order[left++];
    memcpy(order, scratch, merged * sizeof *order);
}

void fos_order_by_keys(fos_keys keys, size_t *order, size_t count, size_t *scratch)
{
    for (size_t run = 1; run < count; run *= 2)
        for (size_t start = 0; start + run < count; start += 2 * run)
            merge(&keys, order + start, run, count - start < 2 * run ? count - start : 2 * run,
                  scratch);
}

enum { DIGITS = 4, RADIX = 256, SHORT_RUN = 48 };

/* Unsigned integers that order as the doubles do. */
static uint64_t ordered_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return isnan(value) ? UINT64_MAX : bits ^ (-(bits >> 63) | UINT64_C(1) << 63);
}

static uint32_t half_of(double value, int shift)
{
    return (uint32_t)(ordered_bits(value) >> shift);
}

/* By the 32 bits from `shift` on. An even number of passes leaves the result in `order`. */
static void sort_by_half(const double *column, int shift, uint32_t *order, size_t rows,
                         uint32_t *scratch)
{
    uint32_t tally[DIGITS][RADIX] = {{0}};
    for (size_t i = 0; i < rows; i++)
        for (size_t place = 0; place < DIGITS; place++)
            tally[place][half_of(column[order[i]], shift) >> 8 * place & (RADIX - 1)]++;
    for (size_t place = 0; place < DIGITS; place++) {
        const uint32_t *from = place % 2 ? scratch : order;
        uint32_t *to = place % 2 ? order : scratch, *next = tally[place];
        for (uint32_t d = 0, start = 0; d < RADIX; d++) {
            uint32_t count = next[d];
            next[d] = start;
            start += count;
        }
        for (size_t i = 0; i < rows; i++)
            to[next[half_of(column[from[i]], shift) >> 8 * place & (RADIX - 1)]++] = from[i];
    }
}

static void sort_by_insertion(const double *column, uint32_t *order, size_t rows)
{
    for (size_t i = 1, at; i < rows; i++) {
        uint32_t row = order[i];
        for (at = i; at > 0 && ordered_bits(column[order[at - 1]]) > ordered_bits(column[row]);
             at--)
            order[at] = order[at - 1];
        order[at] = row;
    }
}

/* The upper halves of the values settle nearly all of the order. */
void fos_order_column(const double *column, uint32_t *order, size_t rows, uint32_t *scratch)
{
    for (size_t row = 0; row < rows; row++)
        order[row] = (uint32_t)row;
    sort_by_half(column, 32, order, rows, scratch);
    for (size_t start = 0, end; start < rows; start = end) {
        uint64_t previous = ordered_bits(column[order[start]]), own;
        bool is_sorted = true;
        for (end = start + 1;
             end < rows && (own = ordered_bits(column[order[end]])) >> 32 == previous >> 32;
             end++) {
            is_sorted &= own >= previous;
            previous = own;
        }
        if (!is_sorted && end - start <= SHORT_RUN)
            sort_by_insertion(column, order + start, end - start);
        else if (!is_sorted)
            sort_by_half(column, 0, order + start, end - start, scratch);
    }
}
