/* Finds copies of an image by their perceptual hashes. Over the squares that have a sign in both,
 *
 *     agreement = (equal signs - opposite signs) / squares.
 *
 * Slices of different patients reach 0.6, and a copy that was shrunk and recompressed 0.85.
 * The coarse averages must correlate too; and almost perfectly if an image is smooth, since it then
 * has so few independent signs that they can agree by chance.
 *
 * Comparing every pair would take quadratic time, so the known hashes are filed in several tables,
 * each under a few of their bits, and only those that share a key are compared (locality-sensitive
 * hashing). If 90% of the bits are equal, all the tables miss a pair with
 * the probability (1 - 0.9^16)^64, or two in a million. */
#include "similar.h"

#include <foschia/random.h>
#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { TABLES = 64, KEY_BITS = 16 };
enum { MIRRORED = 1, UPSIDE_DOWN = 2, TRANSPOSED = 4, ORIENTATIONS = 8 };
enum { SIDE = FOS_HASH_SIDE, ROW_BITS = 32, WORDS = ROW_BITS * ROW_BITS / 64 };
enum { COARSE = FOS_HASH_COARSE_SIDE, COARSE_AREA = COARSE * COARSE };
enum { KEY_RADIUS = 10 };     /* keys come from the middle of the image, where the head is */
enum { FEWEST_SQUARES = 96 }; /* fewer could agree by chance */

static const double LEAST_AGREEMENT = 0.75;
static const double LEAST_CORRELATION = 0.97, LEAST_CORRELATION_IF_SMOOTH = 0.999;

/* The share of neighbouring squares with opposite signs. It is about 0.55 in a scanned slice. */
static const double SMOOTH = 0.4;

/* Two images that have little texture in common count as if they had this share of the lesser's. */
static const double LEAST_OVERLAP = 0.7;

typedef struct entry {
    uint32_t next; /* an image, from 1; 0 ends the chain */
    uint16_t key;
} entry;

typedef struct hash_index {
    const fos_perceptual_hash *known;
    size_t count, slots;
    uint16_t bits[TABLES][KEY_BITS];
    uint32_t *firsts; /* of each table and slot, as `next` */
    entry *entries;   /* of each image and table */
    size_t *tried;    /* of each image, the last query that it need not be compared with */
} hash_index;

static bool has_bit(const uint8_t *slice, size_t bit)
{
    return slice[bit / 8] >> bit % 8 & 1;
}

/* The same on every run. */
static void choose_bits(hash_index *self)
{
    fos_random random = fos_random_start(0);
    for (size_t t = 0; t < TABLES; t++) {
        bool is_taken[SIDE * ROW_BITS] = {false};
        for (size_t chosen = 0; chosen < KEY_BITS;) {
            int bit = (int)fos_random_below(&random, FOS_COUNT(is_taken));
            int x = bit % ROW_BITS - SIDE / 2, y = bit / ROW_BITS - SIDE / 2;
            if (x * x + y * y <= KEY_RADIUS * KEY_RADIUS && !is_taken[bit]) {
                self->bits[t][chosen++] = (uint16_t)bit;
                is_taken[bit] = true;
            }
        }
    }
}

static uint16_t key_of(const hash_index *self, size_t table, const fos_perceptual_hash *hash)
{
    unsigned key = 0;
    for (size_t b = 0; b < KEY_BITS; b++)
        key = key << 1 | has_bit(hash->positive, self->bits[table][b]);
    return (uint16_t)key;
}

/* The key 0 is that of every blank image, so it is never filed. */
static void file_image(hash_index *self, size_t image)
{
    for (size_t t = 0; t < TABLES; t++) {
        uint16_t key = key_of(self, t, &self->known[image]);
        uint32_t *first = &self->firsts[t * self->slots + (key & (self->slots - 1))];
        if (key) {
            self->entries[image * TABLES + t] = (entry){*first, key};
            *first = (uint32_t)image + 1;
        }
    }
}

/* Where a cell of a square comes from, if its rows are `stride` apart. */
static size_t source_of(size_t x, size_t y, size_t side, size_t stride, unsigned orientation)
{
    size_t u = orientation & MIRRORED ? side - 1 - x : x;
    size_t v = orientation & UPSIDE_DOWN ? side - 1 - y : y;
    return orientation & TRANSPOSED ? u * stride + v : v * stride + u;
}

static fos_perceptual_hash oriented(const fos_perceptual_hash *hash, unsigned orientation)
{
    fos_perceptual_hash made = {0};
    bool keeps_signs = !(orientation & MIRRORED) == !(orientation & UPSIDE_DOWN);
    uint8_t *positive = keeps_signs ? made.positive : made.negative;
    uint8_t *negative = keeps_signs ? made.negative : made.positive;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            size_t from = source_of(x, y, SIDE, ROW_BITS, orientation), to = y * ROW_BITS + x;
            positive[to / 8] |= (uint8_t)(has_bit(hash->positive, from) << to % 8);
            negative[to / 8] |= (uint8_t)(has_bit(hash->negative, from) << to % 8);
        }
    }
    for (size_t i = 0; i < COARSE_AREA; i++)
        made.coarse[i] =
            hash->coarse[source_of(i % COARSE, i / COARSE, COARSE, COARSE, orientation)];
    return made;
}

/* Times the square of the area. */
static double covariance(const uint8_t *a, const uint8_t *b)
{
    int of_a = 0, of_b = 0, of_products = 0;
    for (size_t i = 0; i < COARSE_AREA; i++) {
        of_a += a[i];
        of_b += b[i];
        of_products += a[i] * b[i];
    }
    return of_products * COARSE_AREA - of_a * of_b;
}

static int sign_at(const fos_perceptual_hash *hash, size_t bit)
{
    return has_bit(hash->positive, bit) - has_bit(hash->negative, bit);
}

static bool is_smooth(const fos_perceptual_hash *hash)
{
    int neighbours = 0, opposite = 0;
    for (size_t bit = 0; bit < (size_t)SIDE * ROW_BITS; bit++) {
        int across = sign_at(hash, bit) * sign_at(hash, bit + 1);
        int down = sign_at(hash, bit) * sign_at(hash, bit + ROW_BITS);
        neighbours += (across != 0) + (down != 0);
        opposite += (across < 0) + (down < 0);
    }
    return opposite < SMOOTH * neighbours;
}

static bool correlate(const fos_perceptual_hash *first, const fos_perceptual_hash *second)
{
    const uint8_t *a = first->coarse, *b = second->coarse;
    double correlation = covariance(a, b) / sqrt(covariance(a, a) * covariance(b, b));
    return correlation >= LEAST_CORRELATION_IF_SMOOTH ||
           (correlation >= LEAST_CORRELATION && !is_smooth(first) && !is_smooth(second));
}

FOS_VECTORISED static double agreement(const fos_perceptual_hash *first,
                                       const fos_perceptual_hash *second)
{
    uint64_t a[2][WORDS], b[2][WORDS];
    memcpy(a, first, sizeof a);
    memcpy(b, second, sizeof b);
    int equal = 0, opposite = 0, in_first = 0, in_second = 0;
    for (size_t w = 0; w < WORDS; w++) {
        equal += __builtin_popcountll((a[0][w] & b[0][w]) | (a[1][w] & b[1][w]));
        opposite += __builtin_popcountll((a[0][w] & b[1][w]) | (a[1][w] & b[0][w]));
        in_first += __builtin_popcountll(a[0][w] | a[1][w]);
        in_second += __builtin_popcountll(b[0][w] | b[1][w]);
    }
    double least = LEAST_OVERLAP * (in_first < in_second ? in_first : in_second);
    int squares = equal + opposite;
    return squares < FEWEST_SQUARES ? 0 : (equal - opposite) / (squares > least ? squares : least);
}

static bool look_up(hash_index *self, const fos_perceptual_hash *sought, size_t second,
                    unsigned orientation, fos_duplicates *found)
{
    fos_perceptual_hash hash = oriented(&sought[second], orientation);
    size_t query = second * ORIENTATIONS + orientation + 1;
    for (size_t t = 0; t < TABLES; t++) {
        uint16_t key = key_of(self, t, &hash);
        for (uint32_t at = self->firsts[t * self->slots + (key & (self->slots - 1))]; at;) {
            size_t first = at - 1;
            entry filed = self->entries[first * TABLES + t];
            at = filed.next;
            if (filed.key != key || self->tried[first] >= query)
                continue;
            fos_duplicate pair = {first, second, agreement(&self->known[first], &hash),
                                  orientation != 0};
            bool is_copy =
                pair.correlation >= LEAST_AGREEMENT && correlate(&self->known[first], &hash);
            self->tried[first] = is_copy ? (second + 1) * ORIENTATIONS : query;
            if (is_copy && !add_pair(found, pair))
                return false;
        }
    }
    return true;
}

static bool search(hash_index *self, const fos_perceptual_hash *sought, size_t count,
                   fos_duplicates *found)
{
    bool is_one_list = !sought;
    choose_bits(self);
    for (size_t image = 0; image < self->count && !is_one_list; image++)
        file_image(self, image);
    for (size_t image = 0; image < count; image++) {
        for (unsigned orientation = 0; orientation < ORIENTATIONS; orientation++)
            if (!look_up(self, is_one_list ? self->known : sought, image, orientation, found))
                return false;
        if (is_one_list)
            file_image(self, image);
    }
    return true;
}

int fos_find_copies(const fos_perceptual_hash *known, size_t known_count,
                    const fos_perceptual_hash *sought, size_t sought_count, fos_duplicates *found,
                    fos_error *error)
{
    fos_arena arena = {0};
    hash_index self = {.known = known, .count = known_count, .slots = 1};
    while (self.slots < 2 * known_count && self.slots < 1U << KEY_BITS)
        self.slots *= 2;
    self.firsts = FOS_TAKE(&arena, uint32_t, TABLES * self.slots);
    self.entries = FOS_TAKE(&arena, entry, TABLES * known_count);
    self.tried = FOS_TAKE(&arena, size_t, known_count);
    bool done = !arena.failed && search(&self, sought, sought ? sought_count : known_count, found);
    fos_arena_free(&arena);
    return done ? 0 : fos_fail_memory(error);
}
