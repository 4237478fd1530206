/* An Office Open XML package (ECMA-376 part 2): a zip archive whose parts are XML. libarchive
 * unpacks a part and Expat parses it, a block at a time. */
#ifndef READER_XLSX_PACKAGE_H
#define READER_XLSX_PACKAGE_H

#include <foschia/base.h>

#include <string.h>

#define PACKAGE_DAMAGED "the workbook is truncated or damaged"
#define PACKAGE_REMEDY "copy or save it again"

/* Bytes that grow: texts, or items of one type. Start from {0}, and free `bytes`. */
typedef struct list {
    char *bytes;
    size_t size, capacity; /* below 2^32 */
} list;

#define LIST_ITEMS(type, items) ((type *)(void *)(items).bytes)
#define LIST_COUNT(type, items) ((items).size / sizeof(type))

int list_reserve(list *items, size_t more, fos_error *error);

/* A NUL follows the list's bytes afterwards. */
static inline int list_add(list *items, const void *bytes, size_t size, fos_error *error)
{
    if (size >= items->capacity - items->size && list_reserve(items, size, error))
        return -1;
    memcpy(items->bytes + items->size, bytes, size);
    items->size += size;
    items->bytes[items->size] = '\0';
    return 0;
}

typedef struct package {
    const char *path;
    size_t room; /* bytes that may still be unpacked */
} package;

/* Takes from the room, and refuses the package once that is spent. */
int package_spend(package *from, size_t bytes, fos_error *error);

enum { PART_ABSENT = 1, PART_ENOUGH };

/* The first member of what a part is read into. Names come without their namespace's prefix.
 * Each call returns 0, -1, or PART_ENOUGH to leave the rest of the part unread. */
typedef struct visitor {
    int (*start)(struct visitor *self, const char *name, const char **attributes);
    int (*end)(struct visitor *self, const char *name); /* optional */
    list *text;                                         /* while it is set, gains the characters */
    fos_error *error;
} visitor;

/* Returns 0, -1 or PART_ABSENT. */
int package_visit(package *from, const char *part, visitor *guest);

/* The same, where it is an error for the part to be absent. */
int package_read(package *from, const char *part, visitor *guest);

/* "" if the element has none of that name. */
const char *attribute(const char **attributes, const char *name);

static inline bool is(const char *text, const char *word)
{
    return *text == *word && strcmp(text, word) == 0; /* most differ at once, with no call */
}

#endif
