/* Finds copies of an image by their perceptual hashes. Over the patches that have a sign in both,
 *
 *     agreement = (equal signs - opposite signs) / patches.
 *
 * Slices of different patients reach 0.4, and a copy that was shifted or rotated about 0.8.
 *
 * Comparing every pair at every angle would be slow. So each known texture is filed under the signs
 * of two of its rays, at every second angle, and a sought one is looked up at every angle. A shared
 * key names both an image and the angle between the two. If 88% of the signs are equal, and they
 * err independently, all 64 keys miss with the probability (1 - 0.88^16)^64, or one in 7,000. */
#include "similar.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { RAYS = FOS_HASH_RAYS, WORDS = RAYS / sizeof(uint64_t), FILED_EVERY = 2 };
enum { KEYS = 1 << 16, BUCKETS = FOS_HASH_FRAMES * KEYS };
enum { KEY_APART = 9, FEWEST_KEY_BITS = 3 };    /* blank parts of all images share emptier keys */
enum { SAMPLE_APART = 25, MOST_DIFFERING = 9 }; /* one stranger in a hundred differs so little */
enum { FEWEST_PATCHES = 96 };                   /* fewer could agree by chance */

/* A smooth texture has so few independent signs that most of them can agree by chance. */
static const double LEAST_AGREEMENT = 0.6, LEAST_AGREEMENT_IF_SMOOTH = 0.98;

/* The share of patches whose sign changes from one ring to the next. A scanned slice has 0.6. */
static const double SMOOTH = 0.4;

/* Two images that have little texture in common count as if they had this share of the lesser's. */
static const double LEAST_OVERLAP = 0.7;

typedef struct entry {
    uint32_t place;  /* image * RAYS + ray */
    uint32_t sample; /* the signs of four more rays, which turn most strangers away at once */
} entry;

typedef struct hash_index {
    const fos_perceptual_hash *known;
    uint32_t *starts; /* of each bucket's entries, which are in order of their images */
    entry *entries;
    size_t *copied_by; /* of each image, the last sought one that is its copy, from 1 */
} hash_index;

/* 0 if the rays say too little. */
static size_t bucket_of(const fos_texture *texture, size_t frame, size_t ray)
{
    unsigned key = texture->positive[ray] * 256U + texture->positive[(ray + KEY_APART) % RAYS];
    return __builtin_popcount(key) < FEWEST_KEY_BITS ? 0 : frame * KEYS + key;
}

static uint32_t sample_of(const fos_texture *texture, size_t ray)
{
    uint32_t sample = 0;
    for (size_t i = 1; i <= sizeof sample; i++)
        sample = sample << 8 | texture->positive[(ray + i * SAMPLE_APART) % RAYS];
    return sample;
}

/* A counting sort, in two passes: one for the buckets' ends, and one that fills them backwards. */
static void file_all(hash_index *self, size_t count)
{
    for (int pass = 0; pass < 2; pass++) {
        for (size_t place = count * RAYS; place > 0;) {
            place -= FILED_EVERY;
            for (size_t frame = 0; frame < FOS_HASH_FRAMES; frame++) {
                const fos_texture *texture = &self->known[place / RAYS].in[frame];
                size_t bucket = bucket_of(texture, frame, place % RAYS);
                if (pass == 0)
                    self->starts[bucket]++;
                else
                    self->entries[--self->starts[bucket]] =
                        (entry){(uint32_t)place, sample_of(texture, place % RAYS)};
            }
        }
        for (size_t bucket = 0; bucket < BUCKETS && pass == 0; bucket++)
            self->starts[bucket + 1] += self->starts[bucket];
    }
}

static fos_texture mirror_of(const fos_texture *texture)
{
    fos_texture made;
    for (size_t ray = 0; ray < RAYS; ray++) {
        made.positive[ray] = texture->negative[RAYS - 1 - ray];
        made.negative[ray] = texture->positive[RAYS - 1 - ray];
    }
    return made;
}

static bool is_smooth(const fos_texture *texture)
{
    int neighbours = 0, opposite = 0;
    for (size_t ray = 0; ray < RAYS; ray++) {
        unsigned up = texture->positive[ray], down = texture->negative[ray];
        neighbours += __builtin_popcount((up | down) & (up | down) >> 1);
        opposite += __builtin_popcount((up & down >> 1) | (down & up >> 1));
    }
    return opposite < SMOOTH * neighbours;
}

/* Of each ray of the first with the one `turn` further on in the second. */
FOS_INLINE double agreement(const fos_texture *first, const fos_texture *second, size_t turn)
{
    uint8_t twice[2][2 * RAYS];
    uint64_t a[2][WORDS], b[2][WORDS];
    memcpy(a, first, sizeof a);
    for (size_t sign = 0; sign < 2; sign++) {
        memcpy(twice[sign], sign ? second->negative : second->positive, RAYS);
        memcpy(twice[sign] + RAYS, twice[sign], RAYS);
        memcpy(b[sign], twice[sign] + turn, RAYS);
    }
    int equal = 0, opposite = 0, in_first = 0, in_second = 0;
    for (size_t w = 0; w < WORDS; w++) {
        equal += __builtin_popcountll((a[0][w] & b[0][w]) | (a[1][w] & b[1][w]));
        opposite += __builtin_popcountll((a[0][w] & b[1][w]) | (a[1][w] & b[0][w]));
        in_first += __builtin_popcountll(a[0][w] | a[1][w]);
        in_second += __builtin_popcountll(b[0][w] | b[1][w]);
    }
    double least = LEAST_OVERLAP * (in_first < in_second ? in_first : in_second);
    int patches = equal + opposite;
    return patches < FEWEST_PATCHES ? 0 : (equal - opposite) / (patches > least ? patches : least);
}

/* What a texture shares with itself after a half turn is a template's, such as the steps of a
 * circle in coarse pixels. A copy must agree in the rest too. */
static bool shows_a_copy(double agreed, const fos_texture *first, const fos_texture *second)
{
    if (agreed < LEAST_AGREEMENT)
        return false;
    double least =
        is_smooth(first) || is_smooth(second) ? LEAST_AGREEMENT_IF_SMOOTH : LEAST_AGREEMENT;
    double shared =
        fmax(0, fmax(agreement(first, first, RAYS / 2), agreement(second, second, RAYS / 2)));
    return agreed - shared > least * (1 - shared);
}

/* Among the known images before `end`. `pair` has its `second` and `mirrored`. */
FOS_VECTORISED static bool look_up(hash_index *self, const fos_texture *texture, size_t frame,
                                   size_t end, fos_duplicate pair, fos_duplicates *found)
{
    for (size_t ray = 0; ray < RAYS; ray++) {
        size_t bucket = bucket_of(texture, frame, ray);
        uint32_t sample = sample_of(texture, ray);
        const entry *at = self->entries + self->starts[bucket];
        const entry *last = bucket ? self->entries + self->starts[bucket + 1] : at;
        for (; at < last && at->place < end * RAYS; at++) {
            pair.first = at->place / RAYS;
            if (__builtin_popcount(at->sample ^ sample) > MOST_DIFFERING ||
                self->copied_by[pair.first] == pair.second + 1)
                continue;
            const fos_texture *known = &self->known[pair.first].in[frame];
            pair.correlation = agreement(known, texture, (ray + RAYS - at->place % RAYS) % RAYS);
            if (shows_a_copy(pair.correlation, known, texture)) {
                self->copied_by[pair.first] = pair.second + 1;
                if (!add_pair(found, pair))
                    return false;
            }
        }
    }
    return true;
}

int fos_find_copies(const fos_perceptual_hash *known, size_t known_count,
                    const fos_perceptual_hash *sought, size_t sought_count, fos_duplicates *found,
                    fos_error *error)
{
    fos_arena arena = {0};
    hash_index self = {.known = known};
    self.starts = FOS_TAKE(&arena, uint32_t, BUCKETS + 1);
    self.entries = FOS_TAKE(&arena, entry, known_count * FOS_HASH_FRAMES * RAYS / FILED_EVERY);
    self.copied_by = FOS_TAKE(&arena, size_t, known_count);
    bool done = !arena.failed && known_count <= UINT32_MAX / RAYS;
    if (done)
        file_all(&self, known_count);
    for (size_t image = 0; done && image < (sought ? sought_count : known_count); image++) {
        size_t end = sought ? known_count : image;
        for (size_t frame = 0; done && frame < FOS_HASH_FRAMES; frame++) {
            const fos_texture *own = &(sought ? sought : known)[image].in[frame];
            fos_texture mirror = mirror_of(own);
            done = look_up(&self, own, frame, end, (fos_duplicate){0, image, 0, false}, found) &&
                   look_up(&self, &mirror, frame, end, (fos_duplicate){0, image, 0, true}, found);
        }
    }
    fos_arena_free(&arena);
    return done ? 0 : fos_fail_memory(error);
}
