/* A worksheet lists only the cells that hold something, and its merged cells after them all. So
 * the cells are gathered first, and then laid out in rows of one width. */
#include "grid.h"

#include "styles.h"

#include <stdio.h>
#include <stdlib.h>

enum { LAST_ROW = 1 << 20, LAST_COLUMN = 1 << 14, LETTERS = 26 };

typedef struct address {
    uint32_t row, column; /* from 1 */
} address;

typedef struct cell {
    address at;
    string text;
} cell;

/* Cells that are merged down a column. */
typedef struct merge {
    address top;
    uint32_t bottom;
} merge;

typedef enum cell_type { NUMBER, SHARED, BOOLEAN, TEXT, OTHER } cell_type;

typedef struct grid {
    visitor visitor;
    book *book;
    bool is_survey;
    list cells, merges;
    uint32_t left, right; /* the outermost columns with a value */
    size_t filled, wide_rows;
    address first_formula;
    bool has_result; /* some formula's value is not 0 */

    /* The cell that is being read, or the last. Its text ends the book's. */
    address at;
    cell_type type;
    size_t style, start;
    bool is_open, is_formula, has_value, is_phonetic;
} grid;

/* These return what follows the number, which stops growing once it is past the last. */
static const char *read_whole(const char *text, uint32_t last, uint32_t *number)
{
    for (*number = 0; *text >= '0' && *text <= '9' && *number <= last; text++)
        *number = 10 * *number + (uint32_t)(*text - '0');
    return text;
}

static const char *read_address(const char *text, address *at)
{
    for (at->column = 0; *text >= 'A' && *text <= 'Z' && at->column <= LAST_COLUMN; text++)
        at->column = LETTERS * at->column + (uint32_t)(*text - 'A' + 1);
    return read_whole(text, LAST_ROW, &at->row);
}

static int refuse_cell(const grid *self, address at, const char *why)
{
    char letters[8] = "", *first = letters + sizeof letters - 1;
    for (uint32_t rest = at.column; rest; rest = (rest - 1) / LETTERS)
        *--first = (char)('A' + (rest - 1) % LETTERS);
    return fos_fail(self->visitor.error, "the cell %s%u %s", first, at.row, why);
}

static int refuse_formula(const grid *self, address at)
{
    return refuse_cell(self, at,
                       "has a formula that was never calculated, as when a program wrote the file; "
                       "open the workbook in a spreadsheet, recalculate it, and save it");
}

static int move_to(grid *self, address next)
{
    if (next.row > LAST_ROW || next.column > LAST_COLUMN || next.row < self->at.row ||
        (next.row == self->at.row && next.column <= self->at.column) || next.row == 0)
        return fos_fail(self->visitor.error,
                        PACKAGE_DAMAGED " (a cell is out of place after row %u); " PACKAGE_REMEDY,
                        self->at.row);
    self->filled = next.row == self->at.row ? self->filled : 0;
    self->at = next;
    return 0;
}

static int start_row(grid *self, const char **attributes)
{
    address next = {.row = self->at.row + 1};
    const char *number = attribute(attributes, "r");
    if (*number)
        read_whole(number, LAST_ROW, &next.row);
    return move_to(self, next);
}

static int start_cell(grid *self, const char **attributes)
{
    address next = {self->at.row, self->at.column + 1};
    uint32_t style_index = 0;
    self->type = NUMBER;
    for (; *attributes; attributes += 2) { /* in one pass, as this is most of the work */
        const char *value = attributes[1];
        if (is(*attributes, "r"))
            read_address(value, &next);
        else if (is(*attributes, "s"))
            read_whole(value, LAST_ROW, &style_index);
        else if (is(*attributes, "t"))
            self->type = is(value, "n")                               ? NUMBER
                         : is(value, "s")                             ? SHARED
                         : is(value, "b")                             ? BOOLEAN
                         : is(value, "str") || is(value, "inlineStr") ? TEXT
                                                                      : OTHER;
    }
    self->style = style_index;
    self->start = self->book->text.size;
    self->is_open = true;
    self->is_formula = self->has_value = self->is_phonetic = false;
    return move_to(self, next.column ? next : (address){0});
}

static int add_merge(grid *self, const char *range)
{
    merge own;
    address corner = {0};
    const char *rest = read_address(range, &own.top);
    if (*rest == ':')
        read_address(rest + 1, &corner);
    own.bottom = corner.row;
    return own.bottom > own.top.row ? list_add(&self->merges, &own, sizeof own, self->visitor.error)
                                    : 0;
}

static int start_element(visitor *guest, const char *name, const char **attributes)
{
    grid *self = (grid *)guest;
    if (!self->is_open)
        return is(name, "c")           ? start_cell(self, attributes)
               : is(name, "row")       ? start_row(self, attributes)
               : is(name, "mergeCell") ? add_merge(self, attribute(attributes, "ref"))
                                       : 0;
    if (is(name, "v")) {
        self->book->text.size = self->start;
        guest->text = &self->book->text;
        self->has_value = true;
    } else {
        self->is_formula |= is(name, "f");
        self->has_value |= is(name, "is");
        if (is(name, "is"))
            self->book->text.size = self->start;
        follow_string(self->book, guest, &self->is_phonetic, name, true);
    }
    return 0;
}

/* The text that the cell stands for, from what is stored in it. */
static int settle_text(grid *self, string *text)
{
    book *own = self->book;
    const char *stored = own->text.bytes + self->start, *respelt = NULL;
    char styled[STYLED_BYTES];
    if (self->type == SHARED) {
        uint32_t index;
        if (*read_whole(stored, UINT32_MAX / 16, &index) ||
            index >= LIST_COUNT(string, own->strings))
            return refuse_cell(self, self->at,
                               "names a text that the workbook lacks; " PACKAGE_REMEDY);
        own->text.size = self->start;
        *text = LIST_ITEMS(string, own->strings)[index];
        return 0;
    }
    if (self->type == NUMBER) {
        style shown = self->style < LIST_COUNT(style, own->styles)
                          ? LIST_ITEMS(style, own->styles)[self->style]
                          : (style){0};
        if (style_spell(shown, own->counts_from_1904, stored, own->text.size - self->start, styled))
            respelt = styled;
    } else if (self->type == BOOLEAN) {
        respelt = is(stored, "0") || is(stored, "false") ? "FALSE" : "TRUE";
    } else {
        book_unescape(own, self->start);
    }
    if (respelt) {
        own->text.size = self->start;
        if (list_add(&own->text, respelt, strlen(respelt), self->visitor.error))
            return -1;
    }
    return book_end_string(own, self->start, text, self->visitor.error);
}

static int end_cell(grid *self)
{
    bool is_empty = self->book->text.size == self->start;
    self->is_open = false;
    if (self->is_formula && !self->is_survey) {
        if (is_empty && !(self->type == TEXT && self->has_value))
            return refuse_formula(self, self->at);
        self->first_formula = self->first_formula.row ? self->first_formula : self->at;
        self->has_result |= !is_empty && !is(self->book->text.bytes + self->start, "0");
    }
    cell own = {.at = self->at};
    if (!is_empty && settle_text(self, &own.text))
        return -1;
    if (own.text.length == 0 && !(self->is_survey && self->is_formula))
        return 0;
    self->left = self->left && self->left < own.at.column ? self->left : own.at.column;
    self->right = self->right > own.at.column ? self->right : own.at.column;
    self->wide_rows += ++self->filled == 2;
    if (self->is_survey)
        return self->wide_rows == 2 ? PART_ENOUGH : 0;
    return list_add(&self->cells, &own, sizeof own, self->visitor.error);
}

static int end_element(visitor *guest, const char *name)
{
    grid *self = (grid *)guest;
    if (!self->is_open)
        return 0;
    follow_string(self->book, guest, &self->is_phonetic, name, false);
    return is(name, "c") ? end_cell(self) : 0;
}

static int gather(grid *self, const tab *own)
{
    char part[1024]; /* the book's text moves as it grows */
    snprintf(part, sizeof part, "%s", book_text(self->book, own->part));
    return package_read(&self->book->package, part, &self->visitor);
}

int grid_survey(book *from, const tab *own, likeness *found, fos_error *error)
{
    grid self = {{start_element, end_element, .error = error}, .book = from, .is_survey = true};
    int status = gather(&self, own);
    *found = self.wide_rows == 2 ? LIKE_A_TABLE : self.left ? LIKE_A_NOTE : LIKE_NOTHING;
    free(self.merges.bytes);
    return status;
}

static int by_top(const void *first, const void *second)
{
    uint32_t a = ((const merge *)first)->top.row, b = ((const merge *)second)->top.row;
    return (a > b) - (a < b);
}

/* A column's text, and the last row that it is for. */
typedef struct slot {
    string text;
    uint32_t until;
} slot;

static int add_row(grid *self, const slot *slots, uint32_t row, list *line, fos_sheet *sheet)
{
    fos_error *error = self->visitor.error;
    line->size = 0;
    for (const slot *own = slots + self->left; own <= slots + self->right; own++) {
        size_t size = 1 + (own->until >= row ? own->text.length : 0); /* with its NUL */
        if (package_spend(&self->book->package, size, error) ||
            list_add(line, size > 1 ? book_text(self->book, own->text) : "", size, error))
            return -1;
    }
    fos_sheet_add_cells(sheet, line->bytes, line->size - 1, '\0');
    return fos_sheet_end_row(sheet, row, error);
}

/* A value that is merged down a column is in each of its rows. One that is merged along a row is
 * in its first column alone, as a title or the name of a group of columns should be. */
static int lay_out(grid *self, slot *slots, fos_sheet *sheet)
{
    merge *merges = LIST_ITEMS(merge, self->merges);
    const cell *cells = LIST_ITEMS(cell, self->cells);
    size_t merge_count = LIST_COUNT(merge, self->merges), count = LIST_COUNT(cell, self->cells);
    if (merge_count)
        qsort(merges, merge_count, sizeof *merges, by_top);
    fos_sheet_expect(sheet, self->book->text.size + count);
    list line = {0};
    int status = 0;
    for (size_t c = 0, m = 0; c < count && status == 0;) {
        uint32_t row = cells[c].at.row;
        for (; c < count && cells[c].at.row == row; c++)
            if (slots[cells[c].at.column].until < row)
                slots[cells[c].at.column] = (slot){cells[c].text, row};
        for (; m < merge_count && merges[m].top.row <= row; m++)
            if (merges[m].top.column <= self->right &&
                slots[merges[m].top.column].until == merges[m].top.row)
                slots[merges[m].top.column].until = merges[m].bottom;
        status = add_row(self, slots, row, &line, sheet);
    }
    free(line.bytes);
    return status;
}

int grid_fill(book *from, const tab *own, fos_sheet *sheet, fos_error *error)
{
    grid self = {{start_element, end_element, .error = error}, .book = from};
    int status = gather(&self, own);
    /* XlsxWriter stores 0 as the value of every formula. */
    if (status == 0 && from->is_uncalculated && self.first_formula.row && !self.has_result)
        status = refuse_formula(&self, self.first_formula);
    slot *slots = status ? NULL : calloc(self.right + 1, sizeof *slots);
    if (status == 0)
        status = slots ? lay_out(&self, slots, sheet) : fos_fail_memory(error);
    free(slots);
    free(self.cells.bytes);
    free(self.merges.bytes);
    return status;
}
