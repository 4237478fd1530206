/* The training planes. They lie in the resources' store, so they need not fit in memory. */
#ifndef SEGMENTER_ALBUM_H
#define SEGMENTER_ALBUM_H

#include "views.h"

/* One slice: a plane for each sequence, and then one for its true mask. */
typedef struct page {
    fos_key key;
    box lesion;
    bool follows; /* it is the neighbour of the page before it */
} page;

/* Start from {0}, and free `pages` after a failure too. */
typedef struct album {
    page *pages;
    size_t count, sequences, side;
    bool has_neighbours;
} album;

/* Reads every example once. It leaves out blank slices, and thins a volume of thin ones. */
int album_fill(album *self, const fos_examples *examples, size_t side, fos_store *store,
               fos_error *error);

static inline size_t album_page_bytes(const album *self)
{
    return (self->sequences + 1) * self->side * self->side;
}

#endif
