/* Splits delimited text, as RFC 4180 has it, into a sheet's rows. Each block of 64 bytes becomes
 * words with a bit for each byte of a kind. A byte is within quotes if an odd number of them come
 * before it, so the ends of cells need no state machine (Langdale and Lemire 2019). A cell stays
 * where it lies, and only one with quotes or padding is looked at by itself. */
#include "bytes.h"
#include "private.h"

#include <foschia/pages.h>
#include <foschia/vector.h>

#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Sets a bit of `mask` for each of a block's `bytes` of which a comparison holds. */
#define FIND(mask, block, comparison)                                                              \
    for (size_t at = 0; at < BLOCK; at += sizeof(sixteen)) {                                       \
        sixteen bytes = sixteen_at((block) + at);                                                  \
        (mask) |= mask_of(comparison) << at;                                                       \
    }

FOS_INLINE size_t lowest(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits);
}

FOS_INLINE size_t count_of(uint64_t bits)
{
    return (size_t)__builtin_popcountll(bits);
}

/* Bit i is the parity of bits 0 to i. */
FOS_INLINE uint64_t parities(uint64_t bits)
{
    for (size_t shift = 1; shift < BLOCK; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

static int refuse_quotes(size_t line, fos_error *error)
{
    return fos_fail(error,
                    "line %zu has a stray or unclosed quote, or the file is cut short; put quotes "
                    "around the whole cell, and double each quote inside it",
                    line);
}

/* Takes a trimmed cell out of its quotes, in place. False if they are not around all of it. */
static bool unquote(char *text, uint32_t *start, size_t length)
{
    char *first = text + *start, *last = first + length - 1;
    if (length < 2 || *first != '"' || *last != '"')
        return false;
    char *to = ++first;
    while (*to != '"')
        to++;
    for (const char *from = to; from < last; *to++ = *from++)
        if (*from == '"' && (++from == last || *from != '"'))
            return false;
    memset(to, 0, (size_t)(last + 1 - to));
    *start = trim_in_place(text, *start + 1, (size_t)(to - first));
    return true;
}

/* In the order in which they are reported, if one row has several. */
typedef enum fault { NUL_BYTE, STRAY_QUOTE, NOT_UTF8, FAULTS } fault;

typedef struct splitter {
    fos_sheet *sheet;
    size_t dropped; /* cells of the open row that were only counted, since it has too many */
    size_t faults[FAULTS], first_fault; /* where each first occurs, or SIZE_MAX */
    size_t line_of_nul;
    size_t checked; /* the text before this is UTF-8 */
    fos_error *error;
} splitter;

/* What one block leaves to the next. */
typedef struct scanner {
    uint64_t is_quoted; /* in every bit */
    bool has_ended;     /* its last byte ends a cell */
    /* The open cell has so far: quotes, a quote that opens after its start, or perhaps padding. */
    bool has_quotes, has_inner_quotes, has_padding;
} scanner;

typedef struct block {
    uint64_t ends, row_ends, breaks;                  /* a break ends a line, even within quotes */
    uint64_t to_mend, with_quotes, with_inner_quotes; /* the ends of such cells */
    uint64_t strange;                                 /* NULs, and all beyond ASCII */
} block;

static void note(splitter *self, fault kind, size_t at)
{
    self->faults[kind] = at < self->faults[kind] ? at : self->faults[kind];
    self->first_fault = at < self->first_fault ? at : self->first_fault;
}

/* Of a block that starts on `line`. */
static void check_strange(splitter *self, size_t base, size_t line, const block *found)
{
    enum { LONGEST = 4 };
    const uint8_t *text = (const uint8_t *)self->sheet->text;
    for (uint64_t rest = found->strange; rest; rest &= rest - 1) {
        size_t at = base + lowest(rest);
        if (!text[at] && self->faults[NUL_BYTE] == SIZE_MAX) {
            note(self, NUL_BYTE, at);
            self->line_of_nul = line + count_of(found->breaks & (rest ^ (rest - 1)));
        } else if (at >= self->checked) {
            utf8proc_int32_t code;
            utf8proc_ssize_t step = utf8proc_iterate(text + at, LONGEST, &code);
            if (step < 0)
                note(self, NOT_UTF8, at);
            self->checked = step < 0 ? SIZE_MAX : at + (size_t)step;
        }
    }
}

/* The ends of the cells that hold a marked byte: adding carries each mark up to the next end. */
FOS_INLINE uint64_t ends_after(uint64_t marked, uint64_t ends, bool *carry)
{
    uint64_t sum;
    bool is_out = __builtin_add_overflow(~ends, marked & ~ends, &sum);
    *carry = is_out | __builtin_add_overflow(sum, (uint64_t)*carry, &sum);
    return sum & ends;
}

FOS_INLINE void mend_cell(splitter *self, uint32_t *start, size_t end, bool has_quotes,
                          bool has_inner_quotes)
{
    char *text = self->sheet->text;
    end -= end > *start && !text[end - 1]; /* the CR of a CRLF */
    if (has_quotes && !has_inner_quotes && text[end - 1] == '"') {
        text[--end] = '\0';
        *start = trim_in_place(text, *start + 1, end - *start - 1);
    } else {
        *start = trim_in_place(text, *start, end - *start);
        while (has_quotes && !text[end - 1])
            end--;
        if (has_quotes && !unquote(text, start, end - *start))
            note(self, STRAY_QUOTE, end);
    }
    /* Between commas, only a cell in quotes can hold one. */
    bool starts_with_letter = (unsigned char)((text[*start] | 0x20) - 'a') <= 'z' - 'a';
    self->sheet->lacks_comma_numbers &= !has_quotes | starts_with_letter;
}

/* `starts` is at the block's first cell. */
FOS_INLINE void mend_cells(splitter *self, uint32_t *starts, size_t base, const block *found)
{
    for (uint64_t rest = found->to_mend; rest; rest &= rest - 1) {
        uint64_t own = rest & -rest;
        mend_cell(self, starts + count_of(found->ends & (own - 1)), base + lowest(own),
                  found->with_quotes & own, found->with_inner_quotes & own);
    }
}

/* Each finds the ends of a block's cells, and puts a NUL at each. This one takes any block. */
FOS_INLINE block scan_any(scanner *state, char *text, signed char separator)
{
    block found = {0};
    uint64_t separators = 0, feeds = 0, returns = 0, quotes = 0, blanks = 0;
    FIND(separators, text, bytes == separator);
    FIND(feeds, text, bytes == '\n');
    FIND(returns, text, bytes == '\r');
    FIND(quotes, text, bytes == '"');
    FIND(blanks, text, bytes <= ' '); /* and all beyond ASCII, for the no-break space */
    FIND(found.strange, text, bytes <= 0);
    uint64_t quoted = parities(quotes) ^ state->is_quoted;
    state->is_quoted = -(quoted >> (BLOCK - 1));
    uint64_t paired = returns & (feeds >> 1 | (uint64_t)(text[BLOCK] == '\n') << (BLOCK - 1));
    found.breaks = (feeds | returns) & ~paired;
    found.row_ends = found.breaks & ~quoted;
    found.ends = found.row_ends | (separators & ~quoted);
    found.strange &= ~found.ends;

    uint64_t stops = found.ends | (paired & ~quoted), firsts = found.ends << 1 | state->has_ended;
    uint64_t padding = blanks & ~stops & (firsts | stops >> 1 | UINT64_C(1) << (BLOCK - 1));
    found.with_quotes = ends_after(quotes, found.ends, &state->has_quotes);
    found.with_inner_quotes =
        ends_after(quotes & quoted & ~firsts, found.ends, &state->has_inner_quotes);
    found.to_mend = found.with_quotes | ends_after(padding, found.ends, &state->has_padding);
    for (size_t at = 0; at < BLOCK; at += sizeof(sixteen)) {
        sixteen bytes = sixteen_at(text + at) & ~bytes_of(stops >> at);
        memcpy(text + at, &bytes, sizeof bytes);
    }
    return found;
}

/* This one leaves a block with quotes, white space or strange bytes as it is, and returns false. */
FOS_INLINE bool scan_plain(char *text, signed char separator, block *found)
{
    uint64_t separators = 0, feeds = 0, others = 0;
    FIND(separators, text, bytes == separator);
    FIND(feeds, text, bytes == '\n');
    FIND(others, text, (bytes <= ' ') | (bytes == '"'));
    if (others & ~separators & ~feeds)
        return false;
    for (size_t at = 0; at < BLOCK; at += sizeof(sixteen)) {
        sixteen bytes = sixteen_at(text + at);
        bytes &= ~((bytes == separator) | (bytes == '\n'));
        memcpy(text + at, &bytes, sizeof bytes);
    }
    *found = (block){.ends = separators | feeds, .row_ends = feeds, .breaks = feeds};
    return true;
}

/* Of several blocks. Once one is not plain, neither are most that follow. */
FOS_INLINE void scan(scanner *state, char *text, size_t count, signed char separator, block *found)
{
    size_t i = 0;
    if (!state->has_quotes && !state->has_padding)
        for (; i < count && scan_plain(text + i * BLOCK, separator, found + i); i++)
            state->has_ended = found[i].ends >> (BLOCK - 1);
    for (; i < count; i++) {
        found[i] = scan_any(state, text + i * BLOCK, separator);
        state->has_ended = found[i].ends >> (BLOCK - 1);
    }
}

/* Writes the start that follows each end, and then any others up to `count`, in whole fours. */
FOS_INLINE void list_starts(uint32_t *starts, size_t count, uint64_t ends, size_t base)
{
    for (size_t i = 0; i < count; i += 4)
        for (size_t k = 0; k < 4; k++, ends &= ends - 1)
            starts[i + k] = (uint32_t)(base + 1 + lowest(ends | UINT64_C(1) << (BLOCK - 1)));
}

/* For a row that ends at `end`, and holds the first fault. */
static int refuse_row(const splitter *self, record row, size_t end)
{
    if (!self->dropped && self->faults[NUL_BYTE] <= end)
        return fos_fail(self->error,
                        "line %zu holds a NUL byte; save the file as CSV in UTF-8, or name its "
                        "encoding, as in encoding=utf-16",
                        self->line_of_nul);
    if (!self->dropped && self->faults[STRAY_QUOTE] <= end)
        return refuse_quotes(row.line, self->error);
    return fos_sheet_admit_row(self->sheet, row, false, self->error);
}

/* The row's cells come before the sheet's `cell_count`. */
FOS_INLINE int end_row(splitter *self, record row, size_t end)
{
    fos_sheet *sheet = self->sheet;
    row.span = (uint32_t)sheet->cell_count - row.first;
    row.cells = row.span + (uint32_t)self->dropped;
    if (self->first_fault <= end)
        return refuse_row(self, row, end);
    while (row.span && !*record_cell(sheet, &row, row.span - 1))
        row.span--;
    sheet->text_size = end + 1;
    return keep_row(sheet, row, true, self->error);
}

/* The text ends with a line feed at `end`. */
FOS_VECTORISED static int split(splitter *self, size_t end, size_t line, signed char separator)
{
    enum { AT_ONCE = 32 };
    block blocks[AT_ONCE] = {{0}};
    scanner state = {.has_ended = true};
    fos_sheet *sheet = self->sheet;
    record row = {.line = (uint32_t)line};
    size_t open = 0; /* the cell whose end is sought */
    size_t most = 0; /* ends in any recent block: a loop of this length is never mispredicted */
    for (size_t base = sheet->starts[0], turn = 0; base <= end;
         base += BLOCK, turn = (turn + 1) % AT_ONCE) {
        if (turn == 0) {
            size_t left = (end - base) / BLOCK + 1;
            scan(&state, sheet->text + base, left < AT_ONCE ? left : AT_ONCE, separator, blocks);
            most -= most > 0;
        }
        if (open - row.first > FOS_MAX_SHEET_COLUMNS + 1) {
            self->dropped += open - row.first;
            open = row.first;
        }
        if (open + BLOCK >= sheet->cell_capacity &&
            !fos_sheet_room_for_cells(sheet, open + BLOCK + 1))
            return fos_fail_memory(self->error);
        uint32_t *starts = sheet->starts + open;
        block found = blocks[turn];
        if (found.strange)
            check_strange(self, base, line, blocks + turn);
        size_t cells = count_of(found.ends);
        most = cells > most ? cells : most;
        list_starts(starts + 1, most, found.ends, base);
        if (!self->dropped)
            mend_cells(self, starts, base, &found);
        for (uint64_t rest = found.row_ends; rest; rest &= rest - 1) {
            uint64_t passed = rest ^ (rest - 1);
            sheet->cell_count = open + count_of(found.ends & passed);
            if (end_row(self, row, base + lowest(rest)))
                return -1;
            row.line = (uint32_t)(line + count_of(found.breaks & passed));
            row.first = (uint32_t)sheet->cell_count;
        }
        open += cells;
        line += count_of(found.breaks);
    }
    return state.is_quoted ? refuse_quotes(row.line, self->error) : 0;
}

void fos_sheet_adopt(fos_sheet *sheet, void *memory)
{
    sheet->text = memory;
}

int fos_sheet_split(fos_sheet *sheet, const char *text, size_t length, char separator, size_t line,
                    fos_error *error)
{
    bool is_adopted = sheet->text;
    size_t start = is_adopted ? (size_t)(text - sheet->text) : 0, end = start + length;
    char *room = realloc(sheet->text, end + 1 + SLACK);
    if (!room)
        return fos_fail_memory(error);
    sheet->text = room;
    sheet->text_capacity = end + 1 + SLACK;
    if (!is_adopted)
        memcpy(fos_with_huge_pages(room, length), text, length);
    fos_sheet_expect(sheet, length);
    if (!fos_sheet_room_for_cells(sheet, 1))
        return fos_fail_memory(error);
    sheet->starts[0] = (uint32_t)start;
    sheet->lacks_comma_numbers = separator == ',';
    room[end] = '\n'; /* in case the last line has none */
    memset(room + end + 1, '0', SLACK);
    splitter self = {.sheet = sheet,
                     .faults = {SIZE_MAX, SIZE_MAX, SIZE_MAX},
                     .first_fault = SIZE_MAX,
                     .error = error};
    int status = split(&self, end, line, (signed char)separator);
    memset(room + end, 0, 1 + SLACK);
    return status;
}
