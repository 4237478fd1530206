/* Which blobs are the lesion. A blob's support is its evidence plus the mean of that of the blobs
 * that it meets in the two neighbouring slices. The best supported blob is chosen if its support is
 * enough, and so are its near equals. A lesion fades towards its ends, so a blob that meets a
 * chosen one needs less. */
#include "series.h"

static const double NEAR_EQUAL = 0.5, FADED = 0.5, LEAST_OVERLAP = 0.3, SEED_REACH_MM = 12;

typedef struct meetings {
    bool meet[MOST_BLOBS][MOST_BLOBS];
} meetings;

static meetings meetings_of(const series *all, const slice *one, const slice *other)
{
    size_t shared[MOST_BLOBS][MOST_BLOBS] = {{0}};
    for (size_t i = 0; one->blob_count && other->blob_count && i < all->canvas->cells; i++)
        if (one->owners[i] && other->owners[i])
            shared[one->owners[i] - 1][other->owners[i] - 1]++;
    meetings found = {{{false}}};
    for (size_t a = 0; a < one->blob_count; a++)
        for (size_t b = 0; b < other->blob_count; b++)
            found.meet[a][b] =
                (double)shared[a][b] >
                LEAST_OVERLAP * fmin((double)one->blobs[a].area, (double)other->blobs[b].area);
    return found;
}

static void add_support(const series *all, slice *self, const slice *neighbour)
{
    meetings found = meetings_of(all, self, neighbour);
    for (size_t a = 0; a < self->blob_count; a++) {
        double best = 0;
        for (size_t b = 0; b < neighbour->blob_count; b++)
            best = found.meet[a][b] ? fmax(best, neighbour->blobs[b].evidence) : best;
        /* A speck beside a lesion is not itself well supported. */
        self->blobs[a].support += fmin(best, self->blobs[a].evidence) / 2;
    }
}

void choose_strongest(series *all, double least_evidence)
{
    double best = 0;
    slice *end = all->slices + all->count;
    for (slice *self = all->slices; self < end; self++) {
        for (size_t b = 0; b < self->blob_count; b++)
            self->blobs[b].support = self->blobs[b].evidence;
        if (self > all->slices)
            add_support(all, self, self - 1);
        if (self + 1 < end)
            add_support(all, self, self + 1);
        for (size_t b = 0; b < self->blob_count; b++)
            best = fmax(best, self->blobs[b].support);
    }
    for (slice *self = all->slices; self < end; self++)
        for (size_t b = 0; b < self->blob_count; b++)
            self->blobs[b].chosen =
                self->blobs[b].support >= fmax(least_evidence, NEAR_EQUAL * best);
}

static bool is_at_hint(const series *all, const slice *self, ctx_point seed, size_t cell)
{
    if (self->guide.kind == BY_BOX)
        return bearing_of(&self->guide, cell, all->canvas->width).radius < GUIDE_EDGE;
    ctx_point at = point_of(cell, all->canvas->width);
    return hypot(at.x - seed.x, at.y - seed.y) < SEED_REACH_MM * self->millimetre;
}

void choose_at_hints(series *all, double least_evidence)
{
    for (slice *self = all->slices; self < all->slices + all->count; self++) {
        if (!self->hint)
            continue;
        ctx_point seed = centre_of(all, self->hint);
        for (size_t i = 0; self->blob_count && i < all->canvas->cells; i++) {
            blob *owner = self->owners[i] ? &self->blobs[self->owners[i] - 1] : NULL;
            if (owner && !owner->chosen && owner->evidence >= least_evidence)
                owner->chosen = is_at_hint(all, self, seed, i);
        }
    }
}

/* Returns whether it chose any. */
static bool follow(const series *all, const slice *from, slice *to, double least_evidence)
{
    if (to->hint)
        return false;
    meetings found = meetings_of(all, from, to);
    bool any = false;
    for (size_t a = 0; a < from->blob_count; a++)
        for (size_t b = 0; b < to->blob_count; b++)
            if (found.meet[a][b] && from->blobs[a].chosen && !to->blobs[b].chosen &&
                to->blobs[b].evidence >= FADED * least_evidence)
                any = to->blobs[b].chosen = true;
    return any;
}

void choose_neighbours(series *all, double least_evidence)
{
    for (bool any = true; any;) {
        any = false;
        for (size_t z = 1; z < all->count; z++)
            any |= follow(all, &all->slices[z - 1], &all->slices[z], least_evidence);
        for (size_t z = all->count - 1; z > 0; z--)
            any |= follow(all, &all->slices[z], &all->slices[z - 1], least_evidence);
    }
}
