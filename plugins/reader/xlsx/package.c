#include "package.h"

#include <foschia/pages.h>

#include <archive.h>
#include <archive_entry.h>
#include <expat.h>
#include <stdlib.h>

/* Expat scans an unfinished tag again with each block, and allocates for each open element. */
enum { BLOCK = 1 << 16, LONGEST_TAG = 1 << 20, DEEPEST = 100 };

int list_reserve(list *items, size_t more, fos_error *error)
{
    size_t capacity = 2 * (items->size + more) + 256;
    if (items->size + more >= UINT32_MAX)
        return fos_fail(error, "the workbook holds more than 4 GiB; split the table");
    capacity = capacity < UINT32_MAX ? capacity : UINT32_MAX;
    char *larger = realloc(items->bytes, capacity);
    if (!larger)
        return fos_fail_memory(error);
    items->bytes = fos_with_huge_pages(larger, capacity);
    items->capacity = capacity;
    return 0;
}

int package_spend(package *from, size_t bytes, fos_error *error)
{
    if (bytes > from->room)
        return fos_fail(error, "the workbook unpacks to far more than its size; if it is a real "
                               "table, save the sheet as CSV");
    from->room -= bytes;
    return 0;
}

static const char *without_prefix(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (is(without_prefix(*attributes), name))
            return attributes[1];
    return "";
}

typedef struct parsing {
    XML_Parser parser;
    visitor *guest;
    const char *part;
    int depth, status;
} parsing;

static int refuse_part(const parsing *self, const char *cause)
{
    return fos_fail(self->guest->error, PACKAGE_DAMAGED " (%.100s: %.200s); " PACKAGE_REMEDY,
                    self->part, cause ? cause : "it cannot be unpacked");
}

/* Expat may call a handler after it was stopped, so each looks at the status first. */
static void settle(parsing *self, int status)
{
    self->status = status;
    if (status)
        XML_StopParser(self->parser, XML_FALSE);
}

static void start_element(void *context, const char *name, const char **attributes)
{
    parsing *self = context;
    if (!self->status)
        settle(self, ++self->depth > DEEPEST
                         ? refuse_part(self, "its elements nest too deep")
                         : self->guest->start(self->guest, without_prefix(name), attributes));
}

static void end_element(void *context, const char *name)
{
    parsing *self = context;
    self->depth--;
    if (!self->status && self->guest->end)
        settle(self, self->guest->end(self->guest, without_prefix(name)));
}

static void add_characters(void *context, const char *text, int length)
{
    parsing *self = context;
    if (!self->status && self->guest->text)
        settle(self, list_add(self->guest->text, text, (size_t)length, self->guest->error));
}

/* The standard forbids one, and without one no entity can be declared. */
static void refuse_doctype(void *context, const char *name, const char *system, const char *public,
                           int has_subset)
{
    (void)name, (void)system, (void)public, (void)has_subset;
    settle(context, refuse_part(context, "it declares a document type"));
}

static int parse(parsing *self, package *from, struct archive *zip)
{
    fos_error *error = self->guest->error;
    XML_SetUserData(self->parser, self);
    XML_SetElementHandler(self->parser, start_element, end_element);
    XML_SetCharacterDataHandler(self->parser, add_characters);
    XML_SetStartDoctypeDeclHandler(self->parser, refuse_doctype);
    XML_Index fed = 0, parsed = 0;
    for (la_ssize_t count = 1; count > 0;) {
        void *block = XML_GetBuffer(self->parser, BLOCK);
        if (!block)
            return fos_fail_memory(error);
        count = archive_read_data(zip, block, BLOCK);
        if (count < 0)
            return refuse_part(self, archive_error_string(zip));
        if (package_spend(from, (size_t)count, error))
            return -1;
        if (XML_ParseBuffer(self->parser, (int)count, count == 0) != XML_STATUS_OK)
            return self->status == PART_ENOUGH ? 0
                   : self->status
                       ? -1
                       : refuse_part(self, XML_ErrorString(XML_GetErrorCode(self->parser)));
        XML_Index reached = XML_GetCurrentByteIndex(self->parser);
        parsed = reached > parsed ? reached : parsed;
        fed += count;
        if (fed - parsed > LONGEST_TAG)
            return refuse_part(self, "a tag is longer than 1 MiB");
    }
    return 0;
}

/* Letter case does not count in a part's name, and some writers part folders with a backslash. */
static bool names_part(const char *member, const char *part)
{
    for (member += *member == '/'; *member && *part; member++, part++)
        if (strncasecmp(member, part, 1) != 0 && !(*member == '\\' && *part == '/'))
            return false;
    return *member == *part;
}

static int seek(package *from, struct archive *zip, const char *part, la_int64_t *size,
                fos_error *error)
{
    archive_read_support_format_zip_seekable(zip);
    int status = archive_read_open_filename(zip, from->path, BLOCK);
    while (status >= ARCHIVE_WARN) {
        struct archive_entry *member;
        status = archive_read_next_header(zip, &member);
        if (status == ARCHIVE_EOF)
            return PART_ABSENT;
        const char *name = status >= ARCHIVE_WARN ? archive_entry_pathname(member) : NULL;
        if (name && names_part(name, part)) {
            *size = archive_entry_size(member);
            return 0;
        }
    }
    return fos_fail(error, PACKAGE_DAMAGED " (it is not a whole zip file); " PACKAGE_REMEDY);
}

int package_visit(package *from, const char *part, visitor *guest)
{
    struct archive *zip = archive_read_new();
    parsing self = {.parser = XML_ParserCreate(NULL), .guest = guest, .part = part};
    la_int64_t size = 0;
    int status = zip && self.parser ? seek(from, zip, part, &size, guest->error)
                                    : fos_fail_memory(guest->error);
    if (status == 0) /* the stated size spares the work, but it may be false */
        status = size > 0 && (size_t)size > from->room
                     ? package_spend(from, (size_t)size, guest->error)
                     : parse(&self, from, zip);
    XML_ParserFree(self.parser);
    archive_read_free(zip);
    return status;
}

int package_read(package *from, const char *part, visitor *guest)
{
    int status = package_visit(from, part, guest);
    return status == PART_ABSENT
               ? refuse_part(&(parsing){.guest = guest, .part = part}, "it is missing")
               : status;
}
