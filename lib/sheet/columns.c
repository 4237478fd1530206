/* Reads a sheet's columns as numbers, or as codes of their texts. */
#include "bytes.h"
#include "private.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static int refuse_cell(const fos_sheet *sheet, size_t row, size_t column, const char *why,
                       fos_error *error)
{
    enum { SHOWN = 60 };
    const char *cell = fos_sheet_cell(sheet, row, column);
    int length = (int)strnlen(cell, SHOWN);
    while ((cell[length] & 0xc0) == 0x80) /* never cut a character */
        length--;
    return fos_fail(error, "line %zu, column '%s': '%.*s%s' %s", fos_sheet_line(sheet, row),
                    fos_sheet_name(sheet, column), length, cell, cell[length] ? "..." : "", why);
}

static const char *why_not_a_number(const char *cell)
{
    const char *word = cell + (*cell == '-' || *cell == '+');
    if (strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0)
        return "is infinite; give a finite number, or NA for a missing value";
    size_t length = strlen(cell);
    if (*cell == '(' && length > 2 && strcmp(cell + length - 2, "j)") == 0)
        return "is a complex number whose imaginary part is not 0; give its real part, or NA";
    return "is not a number; write it without units or thousands separators, or as NA if it is "
           "missing";
}

/* What a column's cells have shown so far. */
typedef struct reading {
    mark used;
    bool certain;
    size_t first_marked;
    size_t more_words; /* than one, that its longer cells take */
    const char *fault; /* why the cell in `row` is refused */
    size_t row;        /* otherwise the next to read */
} reading;

static inline const char *read_number(const fos_sheet *sheet, const char *cell, size_t row,
                                      reading *seen, double *value)
{
    decimal number;
    if (!parse_cell(sheet, cell, &number)) {
        *value = NAN;
        return fos_cell_is_missing(cell) ? NULL : why_not_a_number(cell);
    }
    if (isinf(number.value))
        return "is too large to be a finite number";
    *value = number.value;
    if (number.mark == NO_MARK)
        return NULL;
    if (seen->used == NO_MARK) {
        seen->used = number.mark;
        seen->first_marked = row;
    } else if (seen->used != number.mark)
        return "mixes points and commas with the numbers above it; use one decimal mark, and no "
               "thousands separators";
    seen->certain |= !number.ambiguous;
    return NULL;
}

/* The mark that needs no further survey in this column, if any. */
static mark settled_mark(const fos_sheet *sheet, const reading *seen)
{
    return seen->certain || sheet->is_decimal[seen->used] ? seen->used : NO_MARK;
}

/* Reads a column's next batch of rows, or up to a fault. */
static void read_batch(const fos_sheet *sheet, size_t column, reading *seen, double *values)
{
    size_t first = seen->row, left = fos_sheet_rows(sheet) - first;
    size_t count = left < BATCH_CELLS ? left : BATCH_CELLS;
    const record *rows = sheet->records + sheet->header + 1 + first;
    const uint32_t *starts = sheet->starts + sheet->position[column];
    uint32_t cells[BATCH_CELLS] = {0};
    for (size_t i = 0; i < count; i++)
        cells[i] = starts[rows[i].first];
    /* The first cell is read alone, since it mostly shows the mark that the vectors must know. */
    mark taken = first ? settled_mark(sheet, seen) : MARKS;
    uint64_t others = first ? fos_decimal_parse_plain(sheet->text, cells, count, taken,
                                                      &seen->more_words, values + first)
                            : 1;
    while (others) {
        size_t i = (size_t)__builtin_ctzll(others), row = first + i;
        others &= others - 1;
        seen->fault = read_number(sheet, sheet->text + cells[i], row, seen, values + row);
        if (seen->fault) {
            seen->row = row;
            return;
        }
        if (taken != settled_mark(sheet, seen)) {
            taken = settled_mark(sheet, seen);
            others = fos_decimal_parse_plain(sheet->text, cells + i + 1, count - i - 1, taken,
                                             &seen->more_words, values + row + 1);
            others = others << i << 1;
        }
    }
    seen->row += count;
    if (count == left && seen->used != NO_MARK && !seen->certain &&
        !sheet->is_decimal[seen->used]) {
        seen->row = seen->first_marked;
        seen->fault = "is ambiguous: its mark may separate decimals or thousands; remove thousands "
                      "separators, or write a fourth decimal place";
    }
}

int fos_sheet_numbers(const fos_sheet *sheet, size_t column, double *values, fos_error *error)
{
    reading seen = {0};
    while (seen.row < fos_sheet_rows(sheet) && !seen.fault)
        read_batch(sheet, column, &seen, values);
    return seen.fault ? refuse_cell(sheet, seen.row, column, seen.fault, error) : 0;
}

/* Inline, or GCC finds that it does nothing and drops the calls. */
FOS_INLINE void fetch(const void *first, const void *last, size_t most)
{
    enum { CACHE_LINE = 64 };
    ptrdiff_t size = (const char *)last - (const char *)first;
    for (ptrdiff_t at = 0; at < size + CACHE_LINE && (size_t)size < most * CACHE_LINE;
         at += CACHE_LINE)
        __builtin_prefetch((const char *)first + at);
}

/* Asks for a row's cells in the order that they lie in memory, unless the columns are sparse. */
FOS_INLINE void fetch_row(const fos_sheet *sheet, size_t row, const size_t *columns, size_t count)
{
    const uint32_t *starts = sheet->starts + sheet->records[sheet->header + 1 + row].first;
    const uint32_t *first = starts + sheet->position[columns[0]];
    const uint32_t *last = starts + sheet->position[columns[count - 1]];
    fetch(first, last, count);
    fetch(sheet->text + *first, sheet->text + *last, count);
}

void fos_sheet_all_numbers(const fos_sheet *sheet, const size_t *columns, size_t count,
                           double *values, bool *failed)
{
    /* A column's cells lie a whole row apart, so tiles fetch the text only once. The next batch
     * arrives while this one is read. */
    enum { TILE = 128 };
    size_t rows = fos_sheet_rows(sheet);
    for (size_t first = 0; first < count; first += TILE) {
        reading seen[TILE] = {{0}};
        size_t width = count - first < TILE ? count - first : TILE, fetched = 0;
        for (size_t row = 0; row < rows; row += BATCH_CELLS)
            for (size_t c = 0; c < width; c++) {
                size_t ahead = row + BATCH_CELLS + (c + 1) * BATCH_CELLS / width;
                for (; fetched < ahead && fetched < rows; fetched++)
                    fetch_row(sheet, fetched, columns + first, width);
                if (!seen[c].fault)
                    read_batch(sheet, columns[first + c], &seen[c], values + (first + c) * rows);
                failed[first + c] = seen[c].fault;
            }
    }
}

/* The start of a text, with zeros from its NUL on. Most texts fit, and so need no loop. */
typedef struct text_key {
    sixteen halves[2];
} text_key;

FOS_INLINE text_key key_of(const char *text, bool *is_whole)
{
    sixteen first = sixteen_at(text), second = sixteen_at(text + sizeof first);
    uint64_t ends = mask_of(first == 0) | mask_of(second == 0) << sizeof first;
    int length = __builtin_ctzll(ends | UINT64_C(1) << sizeof(text_key));
    *is_whole = ends;
    return (text_key){{first & first_bytes(length), second & first_bytes(length - 16)}};
}

FOS_INLINE uint64_t mixed(uint64_t hash, text_key key)
{
    uint64_t words[4];
    memcpy(words, &key, sizeof words);
    return (hash ^ hash >> 32 ^ words[0]) * 0x9e3779b97f4a7c15U + words[1] * 0xc2b2ae3d27d4eb4fU +
           words[2] * 0x165667b19e3779f9U + words[3] * 0x85ebca77c2b2ae63U;
}

FOS_VECTORISED static size_t find_codes(const fos_sheet *sheet, size_t column,
                                        uint8_t *restrict codes, size_t *restrict firsts)
{
    enum { SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS, AHEAD = 32 };
    uint16_t slots[SLOTS] = {0}; /* open addressing; codes from 1 */
    text_key keys[FOS_MAX_SHEET_CODES];
    size_t count = 0, rows = fos_sheet_rows(sheet);
    const record *records = sheet->records + sheet->header + 1;
    const uint32_t *starts = sheet->starts + sheet->position[column];
    for (size_t row = 0; row < rows; row++) {
        const char *cell = sheet->text + starts[records[row].first];
        const char *later =
            sheet->text + starts[records[row + AHEAD < rows ? row + AHEAD : row].first];
        __builtin_prefetch(later);
        __builtin_prefetch(later + sizeof(text_key) - 1);
        bool is_whole, is_ended;
        text_key key = key_of(cell, &is_whole);
        uint64_t hash = mixed(0, key);
        is_ended = is_whole;
        for (const char *rest = cell; !is_ended;)
            hash = mixed(hash, key_of(rest += sizeof key, &is_ended));
        size_t at = hash >> (64 - SLOT_BITS);
        for (; slots[at]; at = (at + 1) % SLOTS) {
            size_t code = slots[at] - 1U;
            const sixteen *other = keys[code].halves;
            if (!mask_of((key.halves[0] != other[0]) | (key.halves[1] != other[1])) &&
                (is_whole || !strcmp(cell, fos_sheet_cell(sheet, firsts[code], column))))
                break;
        }
        if (!slots[at]) {
            if (count == FOS_MAX_SHEET_CODES)
                return 0;
            keys[count] = key;
            firsts[count] = row;
            slots[at] = (uint16_t)++count;
        }
        codes[row] = (uint8_t)(slots[at] - 1);
    }
    return count;
}

size_t fos_sheet_codes(const fos_sheet *sheet, size_t column, uint8_t *codes, size_t *firsts)
{
    return find_codes(sheet, column, codes, firsts);
}
