/* The classes that a linear model gives a function of its inputs. */
#ifndef COMMON_CLASS_LIST_H
#define COMMON_CLASS_LIST_H

#include <foschia/table.h>

typedef struct class_list {
    size_t count;
    uint32_t classes[FOS_MAX_CLASSES];
} class_list;

/* Those that have training rows; none for a number or survival. */
static inline class_list classes_in(const fos_table *training)
{
    bool has_rows[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < training->rows; r++)
        has_rows[training->label[r]] = !training->target;
    class_list seen = {0};
    for (uint32_t c = 0; c < training->classes; c++)
        if (has_rows[c])
            seen.classes[seen.count++] = c;
    return seen;
}

/* How many classes, from the first, keep a logit of 0: two need only one logit between them. */
static inline size_t pinned_count(const class_list *of)
{
    return of->count == 1 || of->count == 2;
}

/* Counting a pinned one. A number or a hazard is a single function. */
static inline size_t function_count(const class_list *of)
{
    return of->count ? of->count : 1;
}

#endif
