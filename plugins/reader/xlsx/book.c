/* A package's parts are found through relations, since their names are the writer's choice. */
#include "book.h"

#include "styles.h"

#include <foschia/reader.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <utf8proc.h>

enum { LONGEST_PART = 512, MOST_TABS = 1000 };

int book_end_string(book *self, size_t start, string *made, fos_error *error)
{
    *made = (string){(uint32_t)start, (uint32_t)(self->text.size - start)};
    return list_add(&self->text, "", 1, error);
}

void book_unescape(book *self, size_t start)
{
    enum { ESCAPE = sizeof "_x000D_" - 1, DIGITS = 4 };
    if (start == self->text.size)
        return;
    char *end = self->text.bytes + self->text.size, *to = strstr(self->text.bytes + start, "_x");
    for (const char *at = to; to && at < end;) {
        char digits[DIGITS + 1] = "";
        if (end - at >= ESCAPE && at[0] == '_' && at[1] == 'x' && at[ESCAPE - 1] == '_')
            memcpy(digits, at + 2, DIGITS);
        int32_t code = strspn(digits, "0123456789abcdefABCDEF") == DIGITS
                           ? (int32_t)strtol(digits, NULL, 16)
                           : 0;
        if (code && utf8proc_codepoint_valid(code)) {
            to += utf8proc_encode_char(code, (uint8_t *)to);
            at += ESCAPE;
        } else {
            *to++ = *at++;
        }
    }
    if (to) {
        *to = '\0';
        self->text.size = (size_t)(to - self->text.bytes);
    }
}

static int keep(book *self, const char *text, string *kept, fos_error *error)
{
    size_t start = self->text.size;
    if (list_add(&self->text, text, strlen(text), error))
        return -1;
    book_unescape(self, start);
    return book_end_string(self, start, kept, error);
}

typedef struct opening {
    visitor visitor;
    book *book;
    int folder_length; /* of `main` */
    char main[LONGEST_PART], strings[LONGEST_PART], styles[LONGEST_PART];
    size_t string_start;
    bool is_phonetic;
} opening;

static bool is_true(const char *text)
{
    return is(text, "1") || is(text, "true");
}

static int start_in_main(visitor *guest, const char *name, const char **attributes)
{
    book *self = ((opening *)guest)->book;
    if (is(name, "workbookPr"))
        self->counts_from_1904 |= is_true(attribute(attributes, "date1904"));
    if (is(name, "calcPr"))
        self->is_uncalculated = is_true(attribute(attributes, "fullCalcOnLoad"));
    if (!is(name, "sheet"))
        return 0;
    if (LIST_COUNT(tab, self->tabs) == MOST_TABS)
        return fos_fail(guest->error, "the workbook has more sheets than the limit of %d",
                        MOST_TABS);
    const char *state = attribute(attributes, "state");
    tab own = {.is_hidden = *state && !is(state, "visible")};
    return keep(self, attribute(attributes, "name"), &own.name, guest->error) ||
                   keep(self, attribute(attributes, "id"), &own.relation, guest->error)
               ? -1
               : list_add(&self->tabs, &own, sizeof own, guest->error);
}

static int start_relation(visitor *guest, const char *name, const char **attributes)
{
    opening *self = (opening *)guest;
    const char *type = strrchr(attribute(attributes, "Type"), '/');
    const char *target = attribute(attributes, "Target"), *id = attribute(attributes, "Id");
    if (!is(name, "Relationship") || !type)
        return 0;
    char part[LONGEST_PART];
    target += strncmp(target, "./", 2) == 0 ? 2 : 0;
    snprintf(part, sizeof part, "%.*s%s", *target == '/' ? 0 : self->folder_length, self->main,
             target + (*target == '/'));
    if (is(type, "/officeDocument") && !*self->main)
        memcpy(self->main, part, sizeof part);
    if (is(type, "/sharedStrings"))
        memcpy(self->strings, part, sizeof part);
    if (is(type, "/styles"))
        memcpy(self->styles, part, sizeof part);
    tab *tabs = LIST_ITEMS(tab, self->book->tabs);
    for (size_t i = 0; is(type, "/worksheet") && i < LIST_COUNT(tab, self->book->tabs); i++)
        if (is(book_text(self->book, tabs[i].relation), id))
            return keep(self->book, part, &tabs[i].part, guest->error);
    return 0;
}

static int start_in_strings(visitor *guest, const char *name, const char **attributes)
{
    (void)attributes;
    opening *self = (opening *)guest;
    if (is(name, "si"))
        self->string_start = self->book->text.size;
    follow_string(self->book, guest, &self->is_phonetic, name, true);
    return 0;
}

static int end_in_strings(visitor *guest, const char *name)
{
    opening *self = (opening *)guest;
    follow_string(self->book, guest, &self->is_phonetic, name, false);
    if (!is(name, "si"))
        return 0;
    string own;
    book_unescape(self->book, self->string_start);
    if (book_end_string(self->book, self->string_start, &own, guest->error))
        return -1;
    self->string_start = self->book->text.size;
    return list_add(&self->book->strings, &own, sizeof own, guest->error);
}

static void keep_worksheets(book *self)
{
    tab *tabs = LIST_ITEMS(tab, self->tabs);
    size_t count = 0;
    for (size_t i = 0; i < LIST_COUNT(tab, self->tabs); i++)
        if (tabs[i].part.length)
            tabs[count++] = tabs[i];
    self->tabs.size = count * sizeof(tab);
}

int book_open(book *self, const char *path, fos_error *error)
{
    struct stat status;
    if (stat(path, &status))
        return fos_fail(error, "cannot be read: %s", strerror(errno));
    self->package = (package){path, fos_most_unpacked((size_t)status.st_size)};
    opening work = {{start_relation, .error = error}, .book = self};
    if (package_visit(&self->package, "_rels/.rels", &work.visitor) < 0)
        return -1;
    const char *slash = strrchr(work.main, '/'), *name = slash ? slash + 1 : work.main;
    work.folder_length = (int)(name - work.main);
    work.visitor.start = start_in_main;
    if (*name && !strstr(name, ".bin") && package_read(&self->package, work.main, &work.visitor))
        return -1;
    if (self->tabs.size == 0)
        return fos_fail(error, "this is a zip file, and no .xlsx workbook; unpack an archive, or "
                               "save a spreadsheet of another kind as .xlsx or CSV");
    char relations[2 * LONGEST_PART];
    snprintf(relations, sizeof relations, "%.*s_rels/%s.rels", work.folder_length, work.main, name);
    work.visitor.start = start_relation;
    if (package_read(&self->package, relations, &work.visitor) ||
        (*work.styles && styles_read(&self->package, work.styles, &self->styles, error)))
        return -1;
    keep_worksheets(self);
    work.visitor = (visitor){start_in_strings, end_in_strings, .error = error};
    work.string_start = self->text.size;
    /* Some writers name the part even where no cell needs it. */
    return *work.strings && package_visit(&self->package, work.strings, &work.visitor) < 0 ? -1 : 0;
}

void book_close(book *self)
{
    free(self->text.bytes);
    free(self->tabs.bytes);
    free(self->strings.bytes);
    free(self->styles.bytes);
}
