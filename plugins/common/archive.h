/* A bounded archive of non-dominated solutions, thinned by a grid. */
#ifndef COMMON_ARCHIVE_H
#define COMMON_ARCHIVE_H

#include "pareto.h"

/* The schema rows of the archive. */
#define FOS_ARCHIVE(owner)                                                                         \
    FOS_INTEGER(owner, archive, 64, 2, 10000, "the most solutions kept"),                          \
        FOS_INTEGER(owner, divisions, 8, 1, 256, "grid cells along each objective")

/* Arrays are indexed by a member's place in the archive. */
typedef struct fos_grid {
    size_t divisions;
    uint32_t *cell;     /* only occupied cells are numbered, so any dimension fits */
    uint32_t *crowd;    /* of each cell */
    uint32_t *subcells; /* of each cell and division: the part's number plus 1, or 0 */
    bool *is_best;      /* in some objective */
    size_t *tied;       /* the places that could be shed */
} fos_grid;

typedef struct fos_archive {
    fos_pool pool;
    size_t count, capacity;
    size_t *slots; /* the members', then the free ones, of which there are at least two */
    fos_grid grid;
} fos_archive;

/* Empty, and with no budget yet. The pool has `spares` slots more, for the caller. */
int fos_archive_open(fos_archive *self, const fos_problem *problem, size_t capacity,
                     size_t divisions, size_t spares, fos_random *random, fos_arena *arena,
                     fos_error *error);

/* The first of the spare slots, which the archive never touches. */
static inline size_t fos_archive_spare(const fos_archive *self)
{
    return self->capacity + 2;
}

/* Offers the solution in a free slot. It stays readable there until a free slot is filled. */
void fos_archive_offer(fos_archive *self, size_t child);

/* Two members have two children, and those that neither parent dominates are offered. */
void fos_archive_breed(fos_archive *self);

#endif
