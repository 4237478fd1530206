/* Two searches for similar thumbnails. A copy matches in detail, so it is sought at full
 * resolution, where neighbouring slices fall short. Those slices share their coarse shape, so they
 * are sought at half of it.
 *
 * Links among each other's two nearest form only chains and rings. With three they branch, and
 * could gather most of a set into one group that no split can balance. So third neighbours are
 * joined last, the closest first, and only while the group stays a small part of a fold. */
#include "similar.h"

#include <float.h>
#include <stdlib.h>

enum { SIDE = FOS_THUMBNAIL_SIDE, HALF = SIDE / 2, HALF_AREA = HALF * HALF };
enum { NEIGHBOURS = MAX_NEAREST, IMAGES_PER_GROUP_MEMBER = 50 };

static int add_duplicate(void *context, fos_duplicate pair, fos_error *error)
{
    return add_pair(context, pair) ? 0 : fos_fail_memory(error);
}

static int by_images(const void *left, const void *right)
{
    const fos_duplicate *a = left, *b = right;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    return (a->second > b->second) - (a->second < b->second);
}

int fos_find_duplicates(const fos_thumbnail *thumbnails, size_t count, fos_duplicates *found,
                        fos_error *error)
{
    double *floors = malloc((count + 1) * sizeof *floors);
    if (!floors)
        return fos_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        floors[i] = FOS_NEAR_DUPLICATE;
    int status = find_similar(&(similar_search){(const uint8_t *)thumbnails, count, SIDE, floors, 0,
                                                add_duplicate, found},
                              error);
    free(floors);
    if (found->count)
        qsort(found->pairs, found->count, sizeof *found->pairs, by_images);
    return status;
}

typedef struct nearest {
    size_t index[NEIGHBOURS];
    double correlation[NEIGHBOURS]; /* descending; 0 for an empty place */
} nearest;

/* Of the first image of each set of copies. */
typedef struct originals {
    size_t count, *image;
    uint8_t *pixels;
    nearest *nearest;
    double *floors; /* what it takes to be among the nearest */
    fos_duplicate *thirds;
    size_t *sizes; /* of each group, by its first image */
} originals;

static void offer(originals *all, size_t to, size_t index, double value)
{
    nearest *own = &all->nearest[to];
    for (size_t place = 0; place < NEIGHBOURS; place++) {
        if (value > own->correlation[place]) {
            size_t displaced = own->index[place];
            double its_value = own->correlation[place];
            own->index[place] = index;
            own->correlation[place] = value;
            index = displaced;
            value = its_value;
        }
    }
    if (own->correlation[NEIGHBOURS - 1] > 0)
        all->floors[to] = own->correlation[NEIGHBOURS - 1];
}

static int offer_pair(void *context, fos_duplicate pair, fos_error *error)
{
    (void)error;
    offer(context, pair.first, pair.second, pair.correlation);
    offer(context, pair.second, pair.first, pair.correlation);
    return 0;
}

static void add_original(originals *all, const fos_thumbnail *thumbnails, size_t image)
{
    uint8_t *halved = all->pixels + all->count * HALF_AREA;
    for (size_t i = 0; i < HALF_AREA; i++) {
        const uint8_t *at = thumbnails[image].pixels + i / HALF * 2 * SIDE + i % HALF * 2;
        halved[i] = (uint8_t)((at[0] + at[1] + at[SIDE] + at[SIDE + 1] + 2) / 4);
    }
    all->floors[all->count] = DBL_MIN;
    all->image[all->count++] = image;
}

static size_t root(size_t *groups, size_t of)
{
    while (groups[of] != of)
        of = groups[of] = groups[groups[of]];
    return of;
}

static void join(size_t *groups, size_t a, size_t b)
{
    a = root(groups, a);
    b = root(groups, b);
    groups[a > b ? a : b] = a > b ? b : a;
}

/* NEIGHBOURS if it is not among them. */
static size_t rank_of(const nearest *own, size_t index)
{
    size_t n = 0;
    while (n < NEIGHBOURS && !(own->index[n] == index && own->correlation[n] > 0))
        n++;
    return n;
}

static int closest_first(const void *left, const void *right)
{
    const fos_duplicate *a = left, *b = right;
    if (a->correlation != b->correlation)
        return a->correlation > b->correlation ? -1 : 1;
    return by_images(a, b);
}

/* Returns how many mutual pairs it left in `thirds`. */
static size_t join_two_nearest(originals *all, size_t *groups)
{
    size_t thirds = 0;
    for (size_t i = 0; i < all->count; i++) {
        const nearest *own = &all->nearest[i];
        for (size_t n = 0; n < NEIGHBOURS && own->correlation[n] > 0; n++) {
            size_t back = rank_of(&all->nearest[own->index[n]], i);
            size_t first = all->image[i], second = all->image[own->index[n]];
            if (n < 2 && back < 2)
                join(groups, first, second);
            else if (n == 2 && back < NEIGHBOURS)
                all->thirds[thirds++] = (fos_duplicate){first, second, own->correlation[n], false};
        }
    }
    return thirds;
}

static int join_neighbours(originals *all, size_t count, size_t *groups, fos_error *error)
{
    if (find_similar(&(similar_search){all->pixels, all->count, HALF, all->floors, NEIGHBOURS,
                                       offer_pair, all},
                     error))
        return -1;
    size_t thirds = join_two_nearest(all, groups);
    qsort(all->thirds, thirds, sizeof *all->thirds, closest_first);
    for (size_t i = 0; i < count; i++)
        all->sizes[root(groups, i)]++;
    for (const fos_duplicate *pair = all->thirds; pair < all->thirds + thirds; pair++) {
        size_t a = root(groups, pair->first), b = root(groups, pair->second);
        size_t size = all->sizes[a] + all->sizes[b];
        if (a != b && size <= count / IMAGES_PER_GROUP_MEMBER) {
            join(groups, a, b);
            all->sizes[root(groups, a)] = size;
        }
    }
    return 0;
}

int fos_group_lookalikes(const fos_thumbnail *thumbnails, size_t count,
                         const fos_duplicates *duplicates, size_t *groups, fos_error *error)
{
    for (size_t i = 0; i < count; i++)
        groups[i] = i;
    for (size_t p = 0; p < duplicates->count; p++)
        join(groups, duplicates->pairs[p].first, duplicates->pairs[p].second);

    fos_arena arena = {0};
    originals all = {0};
    all.image = FOS_TAKE(&arena, size_t, count);
    all.pixels = fos_arena_take(&arena, count, HALF_AREA);
    all.nearest = FOS_TAKE(&arena, nearest, count);
    all.floors = FOS_TAKE(&arena, double, count);
    all.thirds = FOS_TAKE(&arena, fos_duplicate, count);
    all.sizes = FOS_TAKE(&arena, size_t, count);
    for (size_t i = 0; i < count && !arena.failed; i++)
        if (groups[i] == i)
            add_original(&all, thumbnails, i);
    int status =
        arena.failed ? fos_fail_memory(error) : join_neighbours(&all, count, groups, error);
    fos_arena_free(&arena);
    for (size_t i = 0; i < count; i++)
        groups[i] = root(groups, i);
    return status;
}
