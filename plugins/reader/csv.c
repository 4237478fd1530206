/* Delimited text, through libcsv. This file finds the separator; the sheet finds the header. */
#include "lines.h"

#include <csv.h>

enum { SAMPLED_BYTES = 512, SAMPLED_ROWS = 64, BUFFER_STEP = 1 << 16 };

/* The earlier wins a tie, because commas also occur in numbers and in prose. */
static const char SEPARATORS[] = "\t;|,";

/* Text, which may have one stray control character. */
static bool recognises(const fos_file *file)
{
    size_t controls = 0;
    for (size_t i = 0; i < file->size && i < SAMPLED_BYTES; i++)
        controls += file->bytes[i] < '\t';
    return controls <= 1 && !starts_a_relation(file);
}

static struct csv_parser start_parser(char separator, unsigned char options)
{
    struct csv_parser parser;
    csv_init(&parser, options); /* fails only on NULL */
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, BUFFER_STEP);
    return parser;
}

typedef struct sample {
    size_t cells[SAMPLED_ROWS + 1], rows;
} sample;

static void count_cell(void *text, size_t length, void *context)
{
    (void)text, (void)length;
    sample *seen = context;
    seen->cells[seen->rows]++;
}

static void count_row(int terminator, void *context)
{
    (void)terminator;
    sample *seen = context;
    seen->rows += seen->rows < SAMPLED_ROWS;
}

/* The most of the first rows that a separator splits into equally many cells. */
static size_t agreeing_rows(cursor text, char separator)
{
    sample seen = {.rows = 0};
    struct csv_parser parser = start_parser(separator, 0);
    while (text.at < text.end && seen.rows < SAMPLED_ROWS) {
        const char *line = text.at;
        csv_parse(&parser, line, pass_line(&text), count_cell, count_row, &seen);
    }
    csv_fini(&parser, count_cell, count_row, &seen);
    csv_free(&parser);

    size_t most = 0;
    for (size_t i = 0; i < seen.rows; i++) {
        size_t alike = 0;
        for (size_t j = i; j < seen.rows; j++)
            alike += seen.cells[i] > 1 && seen.cells[j] == seen.cells[i];
        most = alike > most ? alike : most;
    }
    return most;
}

static char find_separator(cursor text)
{
    char best = ',';
    size_t most = 1; /* one row alone may be a title, or a cell of a one-column file */
    for (const char *separator = SEPARATORS; *separator; separator++) {
        size_t rows = agreeing_rows(text, *separator);
        if (rows > most) {
            most = rows;
            best = *separator;
        }
    }
    return best;
}

/* Passes Excel's "sep=;" line and returns its separator, or returns NUL. */
static char take_stated_separator(cursor *text)
{
    const char *word = text->at + (*text->at == '"');
    if (strncasecmp(word, "sep=", 4) != 0 || strchr("\r\n\"", word[4]))
        return '\0';
    pass_line(text);
    return word[4];
}

typedef struct filling {
    fos_sheet *sheet;
    size_t row_line; /* where the open row starts; 0 between rows */
    int status;
    fos_error *error;
} filling;

static void add_cell(void *text, size_t length, void *context)
{
    fos_sheet_add_cell(((filling *)context)->sheet, length ? text : "", length);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    filling *into = context;
    if (into->status == 0)
        into->status = fos_sheet_end_row(into->sheet, into->row_line, into->error);
    into->row_line = 0;
}

static int refuse_syntax(struct csv_parser *parser, size_t line, fos_error *error)
{
    if (csv_error(parser) != CSV_EPARSE)
        return fos_fail_memory(error);
    return fos_fail(error,
                    "line %zu has a stray or unclosed quote, or the file is cut short; put quotes "
                    "around the whole cell, and double each quote inside it",
                    line);
}

/* A whole row with no quote needs no state machine, and most rows of numbers are such. */
static void add_unquoted_row(filling *into, const char *line, size_t length, char separator)
{
    fos_sheet_add_cells(into->sheet, line, length, separator); /* which trims the line's end */
    end_row(CSV_LF, into);
}

/* Feeds libcsv a line at a time, since it does not count lines itself. */
static int fill(fos_sheet *sheet, struct csv_parser *parser, cursor text, fos_error *error)
{
    filling into = {.sheet = sheet, .error = error};
    fos_sheet_expect(sheet, (size_t)(text.end - text.at));
    while (text.at < text.end && into.status == 0) {
        const char *line = text.at;
        size_t length = pass_line(&text);
        if (line[length - 1] == '\0')
            return fos_fail(error,
                            "line %zu holds a NUL byte; save the file as CSV in UTF-8, or name its "
                            "encoding, as in encoding=utf-16",
                            text.line);
        bool starts_row = into.row_line == 0;
        if (starts_row)
            into.row_line = text.line;
        if (starts_row && !memchr(line, CSV_QUOTE, length))
            add_unquoted_row(&into, line, length, (char)csv_get_delim(parser));
        else if (csv_parse(parser, line, length, add_cell, end_row, &into) != length)
            return refuse_syntax(parser, into.row_line, error);
    }
    if (into.status == 0 && csv_fini(parser, add_cell, end_row, &into))
        return refuse_syntax(parser, into.row_line, error);
    return into.status ? -1 : fos_sheet_finish(sheet, error);
}

static fos_sheet *read_sheet(const fos_file *file, fos_error *error)
{
    cursor text = start_of(file);
    char separator = take_stated_separator(&text);
    if (!separator)
        separator = find_separator(text);

    /* Spreadsheets write semicolons where the comma is the decimal mark. */
    fos_sheet *sheet = fos_sheet_new(separator == ';', error);
    struct csv_parser parser =
        start_parser(separator, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    if (sheet && fill(sheet, &parser, text, error)) {
        fos_sheet_free(sheet);
        sheet = NULL;
    }
    csv_free(&parser);
    return sheet;
}

static const fos_reader api = {.recognises = recognises, .read_sheet = read_sheet};

static const fos_plugin plugin = {
    FOS_READER(&api),
    .name = "csv",
    .summary = "Tables in text, separated by commas, semicolons, tabs or bars",
    .state_version = 1,
};

FOS_MODULE(&plugin);
