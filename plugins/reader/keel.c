/* KEEL's .dat, and the dense ARFF that it extends: a header that declares each attribute, then rows
 * of values between commas.
 *
 *     @relation iris
 *     @attribute petalLength real [1.0, 6.9]
 *     @attribute kind {setosa, versicolor}
 *     @inputs petalLength
 *     @outputs kind
 *     @data
 *     1.4, setosa
 *
 * Without @outputs the output is the attribute named "class", or else the last. Declared ranges
 * are not enforced, since they are often rounded. */
#include "lines.h"

#include <stdlib.h>

typedef struct span {
    const char *at, *end;
} span;

typedef struct attribute {
    span name;
    size_t column;
    bool is_numeric, is_nominal;
} attribute;

typedef struct header {
    attribute *attributes;
    size_t count, capacity;
    span inputs, outputs; /* `at` is NULL if the header has no such line */
    size_t inputs_line, outputs_line;
} header;

static size_t length_of(span text)
{
    return (size_t)(text.end - text.at);
}

/* For "%.*s" in a message, in whole characters. */
static int shown(span text)
{
    enum { MOST = 60 };
    if (length_of(text) <= MOST)
        return (int)length_of(text);
    int length = MOST;
    while (length > 0 && (text.at[length] & 0xc0) == 0x80)
        length--;
    return length;
}

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static span trimmed(span text)
{
    while (text.at < text.end && is_among(*text.at, " \t\r\n"))
        text.at++;
    while (text.at < text.end && is_among(text.end[-1], " \t\r\n"))
        text.end--;
    return text;
}

static bool is_word(span text, const char *word)
{
    return length_of(text) == strlen(word) && strncasecmp(text.at, word, strlen(word)) == 0;
}

/* Takes what is in quotes, or else what comes before one of `stops`. */
static span take_item(span *rest, const char *stops)
{
    *rest = trimmed(*rest);
    span item = {rest->at, rest->at};
    const char *close = length_of(*rest) > 1 && is_among(*rest->at, "'\"")
                            ? memchr(rest->at + 1, *rest->at, length_of(*rest) - 1)
                            : NULL;
    if (close) {
        *rest = trimmed((span){close + 1, rest->end});
        return (span){item.at + 1, close};
    }
    while (item.end < rest->end && !is_among(*item.end, stops))
        item.end++;
    rest->at = item.end;
    return trimmed(item);
}

static bool take_comma(span *rest)
{
    bool found = rest->at < rest->end && *rest->at == ',';
    rest->at += found;
    return found;
}

/* The next line that is neither blank nor a comment. Returns 1, 0 at the end, or -1. */
static int next_line(cursor *text, span *line, fos_error *error)
{
    while (text->at < text->end) {
        const char *start = text->at;
        if (start[pass_line(text) - 1] == '\0')
            return fos_fail(error, "line %zu holds a NUL byte; save the file as UTF-8", text->line);
        *line = trimmed((span){start, text->at});
        if (line->at < line->end && *line->at != '%')
            return 1;
    }
    return 0;
}

static int add_attribute(header *head, span rest, size_t line, fos_error *error)
{
    if (head->count == FOS_MAX_SHEET_COLUMNS)
        return fos_fail(error, "line %zu: the limit is %d attributes", line, FOS_MAX_SHEET_COLUMNS);
    if (head->count == head->capacity) {
        size_t capacity = 2 * head->capacity + 16;
        attribute *larger = reallocarray(head->attributes, capacity, sizeof *larger);
        if (!larger)
            return fos_fail_memory(error);
        head->attributes = larger;
        head->capacity = capacity;
    }
    span name = trimmed(take_item(&rest, " \t{")), type = take_item(&rest, " \t[{");
    attribute added = {.name = name,
                       .column = head->count,
                       .is_numeric = is_word(type, "real") || is_word(type, "integer") ||
                                     is_word(type, "numeric"),
                       .is_nominal = length_of(type) == 0 && rest.at < rest.end && *rest.at == '{'};
    if (length_of(name) == 0 ||
        !(added.is_numeric || added.is_nominal || is_word(type, "string") || is_word(type, "date")))
        return fos_fail(error,
                        "line %zu: an attribute needs a name without spaces, and then real, "
                        "integer, or its values in braces",
                        line);
    head->attributes[head->count++] = added;
    return 0;
}

static int read_header(cursor *text, header *head, fos_error *error)
{
    span line;
    int status;
    while ((status = next_line(text, &line, error)) > 0) {
        span word = take_item(&line, " \t");
        if (is_word(word, "@data"))
            return head->count ? 0
                               : fos_fail(error, "line %zu: no @attribute is above", text->line);
        if (is_word(word, "@attribute")) {
            if (add_attribute(head, line, text->line, error))
                return -1;
        } else if (is_word(word, "@inputs") || is_word(word, "@input")) {
            head->inputs = line;
            head->inputs_line = text->line;
        } else if (is_word(word, "@outputs") || is_word(word, "@output")) {
            head->outputs = line;
            head->outputs_line = text->line;
        } else if (!is_word(word, "@relation"))
            return fos_fail(error,
                            "line %zu starts with '%.*s', where @attribute, @inputs, @outputs or "
                            "@data should be",
                            text->line, shown(word), word.at);
    }
    return status ? -1 : fos_fail(error, "there is no line @data; the file may be cut short");
}

static int add_row(fos_sheet *sheet, span rest, size_t wanted, size_t line, fos_error *error)
{
    if (*rest.at == '{')
        return fos_fail(error, "line %zu is a sparse row; save the file with every value", line);
    size_t count = 0;
    do {
        span value = take_item(&rest, ",");
        if (count++ < wanted)
            fos_sheet_add_cell(sheet, value.at, is_word(value, "<null>") ? 0 : length_of(value));
    } while (take_comma(&rest));
    if (rest.at < rest.end)
        return fos_fail(error, "line %zu has text after a closing quote; add the comma", line);
    if (count != wanted)
        return fos_fail(error,
                        "line %zu has %zu values, and there are %zu attributes; put commas "
                        "between values, and ? for a missing one",
                        line, count, wanted);
    return fos_sheet_end_row(sheet, line, error);
}

static int read_rows(fos_sheet *sheet, cursor text, const header *head, fos_error *error)
{
    for (size_t a = 0; a < head->count; a++)
        fos_sheet_add_cell(sheet, head->attributes[a].name.at, length_of(head->attributes[a].name));
    if (fos_sheet_end_row(sheet, text.line, error))
        return -1;
    span line;
    int status;
    while ((status = next_line(&text, &line, error)) > 0)
        if (add_row(sheet, line, head->count, text.line, error))
            return -1;
    if (status || fos_sheet_finish(sheet, error))
        return -1;
    return fos_sheet_columns(sheet) == head->count && *fos_sheet_name(sheet, 0)
               ? 0
               : fos_fail(error, "an attribute's name is blank; name it");
}

/* Or a column of words that is declared as numbers would pass for categories. */
static int check_numbers(const fos_sheet *sheet, const header *head, fos_error *error)
{
    double *values = calloc(fos_sheet_rows(sheet), sizeof *values);
    int status = values ? 0 : fos_fail_memory(error);
    for (size_t a = 0; a < head->count && status == 0; a++)
        if (head->attributes[a].is_numeric)
            status = fos_sheet_numbers(sheet, a, values, error);
    free(values);
    return status;
}

static int by_name(const void *first, const void *second)
{
    span a = ((const attribute *)first)->name, b = ((const attribute *)second)->name;
    if (length_of(a) != length_of(b))
        return length_of(a) < length_of(b) ? -1 : 1;
    return memcmp(a.at, b.at, length_of(a));
}

static fos_column_use input_use(const attribute *own)
{
    return own->is_nominal ? FOS_USE_CATEGORIES : FOS_USE_UNSTATED;
}

/* The attributes must be sorted by name. */
static int mark_listed(fos_sheet *sheet, const header *head, bool are_outputs, fos_error *error)
{
    span rest = are_outputs ? head->outputs : head->inputs;
    while (rest.at && length_of(trimmed(rest)) > 0) {
        attribute wanted = {.name = take_item(&rest, ", \t")};
        const attribute *own =
            bsearch(&wanted, head->attributes, head->count, sizeof *own, by_name);
        if (!own)
            return fos_fail(error, "line %zu lists '%.*s', which is no attribute; mend the name",
                            are_outputs ? head->outputs_line : head->inputs_line,
                            shown(wanted.name), wanted.name.at);
        fos_sheet_set_use(sheet, own->column, are_outputs ? FOS_USE_OUTPUT : input_use(own));
        rest = trimmed(rest);
        take_comma(&rest);
    }
    return 0;
}

static int mark_uses(fos_sheet *sheet, header *head, fos_error *error)
{
    size_t output = head->count - 1;
    for (size_t a = 0; a < head->count; a++) {
        fos_sheet_set_use(sheet, a,
                          head->inputs.at ? FOS_USE_NONE : input_use(&head->attributes[a]));
        output = is_word(head->attributes[a].name, "class") ? a : output;
    }
    qsort(head->attributes, head->count, sizeof *head->attributes, by_name);
    if (mark_listed(sheet, head, false, error) || mark_listed(sheet, head, true, error))
        return -1;
    if (!head->outputs.at && !(head->inputs.at && fos_sheet_use(sheet, output) != FOS_USE_NONE))
        fos_sheet_set_use(sheet, output, FOS_USE_OUTPUT);
    return 0;
}

static fos_sheet *read_sheet(const fos_file *file, fos_error *error)
{
    cursor text = start_of(file);
    header head = {0};
    fos_sheet *sheet = read_header(&text, &head, error) ? NULL : fos_sheet_new(false, error);
    if (sheet)
        fos_sheet_expect(sheet, file->size);
    if (sheet && (read_rows(sheet, text, &head, error) || check_numbers(sheet, &head, error) ||
                  mark_uses(sheet, &head, error))) {
        fos_sheet_free(sheet);
        sheet = NULL;
    }
    free(head.attributes);
    return sheet;
}

static const fos_reader api = {.recognises = starts_a_relation, .read_sheet = read_sheet};

static const fos_plugin plugin = {
    FOS_READER(&api),
    .name = "keel",
    .summary = "Tables in KEEL's .dat format, or in ARFF",
    .state_version = 1,
};

FOS_MODULE(&plugin);
