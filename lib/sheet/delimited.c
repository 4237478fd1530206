/* Splits delimited text, as RFC 4180 has it, into a sheet's rows. Each block of 64 bytes becomes
 * words with a bit for each byte of a kind. A byte is within quotes if an odd number of them come
 * before it, so the ends of cells need no state machine (Langdale and Lemire 2019). The text is
 * copied once, and a cell stays where it lies. */
#include "private.h"
#include "words.h"

#include <foschia/vector.h>

#include <string.h>

typedef signed char sixteen __attribute__((vector_size(16)));

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Bit i for each byte i of a comparison's result. */
FOS_INLINE uint64_t bits_of(sixteen marked)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)marked);
#else
    const char *bytes = (const char *)&marked;
    return bit_for_each(word_at(bytes) & in_each_byte(0x80)) |
           bit_for_each(word_at(bytes + WORD) & in_each_byte(0x80)) << WORD;
#endif
}

typedef struct block {
    uint64_t separators, feeds, returns, quotes;
    uint64_t unusual; /* white space, control characters, and all beyond ASCII */
} block;

FOS_INLINE block classify(const char *text, signed char separator)
{
    block found = {0};
    for (size_t at = 0; at < BLOCK; at += sizeof(sixteen)) {
        sixteen bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        found.separators |= bits_of(bytes == separator) << at;
        found.feeds |= bits_of(bytes == '\n') << at;
        found.returns |= bits_of(bytes == '\r') << at;
        found.quotes |= bits_of(bytes == '"') << at;
        found.unusual |= bits_of(bytes <= ' ') << at;
    }
    return found;
}

/* Bit i is the parity of bits 0 to i. */
FOS_INLINE uint64_t parities(uint64_t bits)
{
    for (size_t shift = 1; bits && shift < BLOCK; shift *= 2)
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

typedef struct splitter {
    fos_sheet *sheet;
    const char *source;
    size_t line;    /* on which the open row starts */
    size_t first;   /* its first cell */
    size_t dropped; /* its cells that were only counted, since it has too many */
    fos_error *error;
} splitter;

/* Trims and unquotes the cells of a row that ends at `end`, and counts its further lines. */
static int mend_row(splitter *self, size_t cells, size_t end, size_t *more_lines)
{
    char *text = self->sheet->text;
    uint32_t *starts = self->sheet->starts + self->first;
    const char *from = self->source + starts[0], *stop = self->source + end;
    const char *null = memchr(from, '\0', (size_t)(stop - from));
    const char *quote = memchr(from, '"', (size_t)(stop - from));
    if (quote && (memchr(quote, '\n', (size_t)(stop - quote)) ||
                  memchr(quote, '\r', (size_t)(stop - 1 - quote))))
        for (const char *at = quote; at < (null ? null : stop); at++)
            *more_lines += *at == '\n' || (*at == '\r' && at[1] != '\n');
    if (null)
        return fos_fail(self->error,
                        "line %zu holds a NUL byte; save the file as CSV in UTF-8, or name its "
                        "encoding, as in encoding=utf-16",
                        self->line + *more_lines);
    for (size_t c = 0; c < cells; c++) {
        size_t own_end = c + 1 < cells ? starts[c + 1] - 1 : end;
        own_end -= own_end > starts[c] && !text[own_end - 1]; /* the CR of a CRLF */
        starts[c] = trim_in_place(text, starts[c], own_end - starts[c]);
        if (!quote || quote >= self->source + own_end)
            continue;
        quote = memchr(self->source + own_end, '"', end - own_end);
        while (!text[own_end - 1])
            own_end--;
        if (!unquote(text, &starts[c], own_end - starts[c]))
            return refuse_quotes(self->line, self->error);
    }
    return 0;
}

/* Of the row that ends at `end`, with the cell before `next`. */
static inline int end_row(splitter *self, size_t next, size_t end, bool is_usual)
{
    fos_sheet *sheet = self->sheet;
    size_t cells = next - self->first, more_lines = 0, start = sheet->starts[self->first];
    if (!is_usual && !self->dropped && mend_row(self, cells, end, &more_lines))
        return -1;
    record row = {(uint32_t)self->line, (uint32_t)self->first, (uint32_t)(cells + self->dropped),
                  (uint32_t)cells};
    while (row.span && !*record_cell(sheet, &row, row.span - 1))
        row.span--;
    sheet->text_size = end + 1;
    self->first = next;
    self->line += more_lines + 1;
    return fos_sheet_keep_row(sheet, row, is_usual ? 0 : end - start, sheet->text + start,
                              self->error);
}

FOS_VECTORISED static int split(splitter *self, size_t length, signed char separator)
{
    fos_sheet *sheet = self->sheet;
    char *text = sheet->text;
    uint64_t is_quoted = 0; /* in every bit, as the last block ended */
    bool is_usual = true;   /* the open row needs no mending so far */
    size_t count = 1;       /* of the starts, of which the last is the open cell's */
    for (size_t base = 0; base <= length; base += BLOCK) {
        if (count - self->first > FOS_MAX_SHEET_COLUMNS + 2) {
            self->dropped += count - self->first - 1;
            count = self->first + 1;
        }
        if (count + BLOCK > sheet->cell_capacity && !fos_sheet_room_for_cells(sheet, count + BLOCK))
            return fos_fail_memory(self->error);
        size_t left = length - base;
        if (left >= BLOCK) {
            memcpy(text + base, self->source + base, BLOCK);
        } else { /* a line end follows the text, in case it has none */
            memcpy(memset(text + base, '0', BLOCK), self->source + base, left);
            text[length] = '\n';
        }
        block found = classify(text + base, separator);
        uint64_t quoted = parities(found.quotes) ^ is_quoted;
        is_quoted = -(quoted >> (BLOCK - 1));
        uint64_t is_feed_next =
            left == BLOCK || (left > BLOCK && self->source[base + BLOCK] == '\n');
        uint64_t paired =
            found.returns & (found.feeds >> 1 | is_feed_next << (BLOCK - 1)) & ~quoted;
        uint64_t row_ends = (found.feeds | found.returns) & ~paired & ~quoted;
        uint64_t ends = row_ends | (found.separators & ~quoted);
        uint64_t unusual = found.quotes | (found.unusual & ~ends & ~paired);

        size_t before = count;
        uint32_t *starts = sheet->starts;
        for (uint64_t rest = ends; rest; rest &= rest - 1) {
            size_t end = base + (size_t)__builtin_ctzll(rest);
            text[end] = '\0';
            starts[count++] = (uint32_t)end + 1;
        }
        for (; paired; paired &= paired - 1)
            text[base + (size_t)__builtin_ctzll(paired)] = '\0';
        for (; row_ends; row_ends &= row_ends - 1) {
            uint64_t passed = row_ends ^ (row_ends - 1);
            sheet->cell_count = before - 1 + (size_t)__builtin_popcountll(ends & passed);
            if (end_row(self, sheet->cell_count, base + (size_t)__builtin_ctzll(row_ends),
                        is_usual && !(unusual & passed)))
                return -1;
            unusual &= ~passed;
            is_usual = true;
        }
        is_usual &= !unusual;
    }
    memset(text + length, 0, 1 + SLACK);
    return is_quoted ? refuse_quotes(self->line, self->error) : 0;
}

int fos_sheet_split(fos_sheet *sheet, const char *text, size_t length, char separator, size_t line,
                    fos_error *error)
{
    fos_sheet_expect(sheet, length);
    if (!fos_sheet_room_for_text(sheet, length + 1) || !fos_sheet_room_for_cells(sheet, 1))
        return fos_fail_memory(error);
    sheet->starts[0] = 0;
    return split(&(splitter){.sheet = sheet, .source = text, .line = line, .error = error}, length,
                 (signed char)separator);
}
