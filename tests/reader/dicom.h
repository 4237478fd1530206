/* DICOM elements, in implicit little-endian. */
#ifndef TESTS_READER_DICOM_H
#define TESTS_READER_DICOM_H

#include "files.h"

static inline void element(draft *file, unsigned group, unsigned number, const void *value,
                           size_t size)
{
    size_t padded = size + size % 2;
    const uint8_t head[] = {
        group & 255, group >> 8, number & 255, number >> 8, padded & 255, padded >> 8, 0, 0};
    append(file, head, sizeof head);
    append(file, value, size);
    append(file, "", size % 2);
}

static inline void text(draft *file, unsigned group, unsigned number, const char *value)
{
    element(file, group, number, value, strlen(value));
}

static inline void image_number(draft *file, unsigned number, uint8_t value)
{
    element(file, 0x28, number, (uint8_t[]){value, 0}, 2);
}

static inline void add_item(draft *items, const draft *content)
{
    element(items, 0xfffe, 0xe000, content->bytes, content->size);
}

/* Adds a sequence of one item. */
static inline void nest(draft *into, unsigned group, unsigned sequence, const draft *content)
{
    draft items = {0};
    add_item(&items, content);
    element(into, group, sequence, items.bytes, items.size);
}

/* The same, for an item of one text. */
static inline void group_of(draft *item, unsigned group, unsigned sequence, unsigned number,
                            const char *value)
{
    draft content = {0};
    text(&content, group, number, value);
    nest(item, group, sequence, &content);
}

#endif
