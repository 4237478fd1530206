/* Delimited text. This file finds the separator; the sheet splits the text, and finds the header.
 */
#include "lines.h"

enum { SAMPLED_BYTES = 512, SAMPLED_ROWS = 64 };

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

/* The cells of the next row, or 0 for a blank one. A quote counts only at the start of a cell,
 * since the separator is a guess. */
static size_t pass_row(cursor *text, char separator)
{
    const char stops[] = {separator, '\r', '\n', '\0'};
    const char *blanks = separator == '\t' ? " " : " \t", *at = text->at + strspn(text->at, blanks);
    size_t cells = *at != '\r' && *at != '\n';
    for (;; cells++) {
        for (at += strspn(at, blanks); *at == '"'; at += *at == '"')
            at += 1 + strcspn(at + 1, "\"");
        at += strcspn(at, stops);
        if (*at++ != separator)
            break;
    }
    text->at = at;
    return cells;
}

/* The most of the first rows that a separator splits into equally many cells. */
static size_t agreeing_rows(cursor text, char separator)
{
    size_t cells[SAMPLED_ROWS], rows = 0;
    while (text.at < text.end && rows < SAMPLED_ROWS) {
        cells[rows] = pass_row(&text, separator);
        rows += cells[rows] > 0;
    }
    size_t most = 0;
    for (size_t i = 0; i < rows; i++) {
        size_t alike = 0;
        for (size_t j = i; j < rows; j++)
            alike += cells[i] > 1 && cells[j] == cells[i];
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

static fos_sheet *read_sheet(const fos_file *file, fos_error *error)
{
    cursor text = start_of(file);
    char separator = take_stated_separator(&text);
    if (!separator)
        separator = find_separator(text);

    /* Spreadsheets write semicolons where the comma is the decimal mark. */
    fos_sheet *sheet = fos_sheet_new(separator == ';', error);
    if (sheet && file->is_taken) {
        fos_sheet_adopt(sheet, (void *)file->bytes);
        *file->is_taken = true;
    }
    if (sheet && (fos_sheet_split(sheet, text.at, (size_t)(text.end - text.at), separator,
                                  text.line + 1, error) ||
                  fos_sheet_finish(sheet, error))) {
        fos_sheet_free(sheet);
        sheet = NULL;
    }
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
