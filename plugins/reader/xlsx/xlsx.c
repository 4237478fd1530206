/* Excel's workbooks (ECMA-376 part 1, section 18). This file chooses the sheet. */
#include "../decoder.h"
#include "../signatures.h"
#include "grid.h"

#include <stdio.h>

/* Sheets' names, for a message. */
typedef struct roll {
    char text[600];
    size_t count;
    const tab *last;
} roll;

static void enrol(roll *names, const book *from, const tab *own)
{
    const char *name = book_text(from, own->name), *note = own->is_hidden ? " (hidden)" : "";
    size_t used = strlen(names->text), left = sizeof names->text - used;
    if (own->name.length + sizeof ", '' (hidden), ..." < left)
        snprintf(names->text + used, left, "%s'%s'%s", used ? ", " : "", name, note);
    else if (!strstr(names->text, ", ..."))
        snprintf(names->text + used, left, ", ...");
    names->count++;
    names->last = own;
}

/* Excel too ignores the letter case of a name. A number that is no name is a place in the row of
 * tabs that the user sees. */
static const tab *find_named(const book *from, const char *wanted, fos_error *error)
{
    const tab *tabs = LIST_ITEMS(tab, from->tabs), *alike = NULL, *numbered = NULL;
    roll all = {.count = 0};
    for (size_t i = 0, visible = 0; i < LIST_COUNT(tab, from->tabs); i++) {
        const char *name = book_text(from, tabs[i].name);
        if (is(name, wanted))
            return &tabs[i];
        size_t length = strlen(wanted);
        if (strncasecmp(name, wanted, length) == 0 && !name[length + strspn(name + length, " ")])
            alike = &tabs[i];
        char place[24];
        snprintf(place, sizeof place, "%zu", visible += !tabs[i].is_hidden);
        numbered = !tabs[i].is_hidden && is(place, wanted) ? &tabs[i] : numbered;
        enrol(&all, from, &tabs[i]);
    }
    if (!alike && !numbered)
        fos_error_set(error, "there is no sheet '%.100s'; give sheet= one of %s", wanted, all.text);
    return alike ? alike : numbered;
}

static const tab *find_likeliest(book *from, fos_error *error)
{
    const tab *tabs = LIST_ITEMS(tab, from->tabs);
    size_t count = LIST_COUNT(tab, from->tabs);
    roll like[LIKE_A_TABLE + 1] = {{.count = 0}}, all = {.count = 0};
    for (size_t i = 0; i < count; i++) {
        likeness found = tabs[i].is_hidden ? LIKE_NOTHING : LIKE_A_TABLE;
        if (count > 1 && found && grid_survey(from, &tabs[i], &found, error)) {
            fos_error_locate(error, "sheet '%s'", book_text(from, tabs[i].name));
            return NULL;
        }
        enrol(&like[found], from, &tabs[i]);
        enrol(&all, from, &tabs[i]);
    }
    const roll *best = &like[like[LIKE_A_TABLE].count ? LIKE_A_TABLE : LIKE_A_NOTE];
    if (best->count > 1)
        fos_error_set(error, "the table could be on any of the sheets %s; choose one with sheet=",
                      best->text);
    else if (best->count == 0)
        fos_error_set(error, "no visible sheet holds a table; choose one with sheet=, from: %s",
                      all.text);
    return best->count == 1 ? best->last : NULL;
}

static fos_sheet *read_tab(book *from, const tab *own, fos_error *error)
{
    fos_sheet *sheet = fos_sheet_new(false, error);
    if (sheet && (grid_fill(from, own, sheet, error) || fos_sheet_finish(sheet, error))) {
        fos_error_locate(error, "sheet '%s'", book_text(from, own->name));
        fos_sheet_free(sheet);
        return NULL;
    }
    return sheet;
}

static fos_sheet *read_sheet(const fos_file *file, fos_error *error)
{
    if (!starts_as_zip(file)) {
        fos_error_set(error, "this is an old .xls workbook, or one with a password; save it as "
                             ".xlsx without a password, or as CSV");
        return NULL;
    }
    book from = {.counts_from_1904 = false};
    const tab *own = book_open(&from, file->path, error) ? NULL
                     : file->sheet                       ? find_named(&from, file->sheet, error)
                                                         : find_likeliest(&from, error);
    fos_sheet *sheet = own ? read_tab(&from, own, error) : NULL;
    book_close(&from);
    return sheet;
}

const fos_reader foschia_decoder = {.read_sheet = read_sheet};
