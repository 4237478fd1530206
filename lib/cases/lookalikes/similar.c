/* With each square centred and of norm 1, a correlation is a dot product, which the orthonormal DCT
 * preserves. Split each square into its 12×12 lowest frequencies and a residual of norm r. By
 * Cauchy and Schwarz,
 *
 *     correlation <= (dot product of the low frequencies) + r1 r2,
 *
 * which rules most pairs out for 144 products. Mirroring negates the odd horizontal frequencies, so
 * with `even` and `odd` their two sums, even + odd and even - odd bound both ways at once. The
 * pairs that remain are correlated exactly, in whole numbers, and by the same device: a square is
 * folded into the sums and the differences of its left half and its mirrored right half.
 *
 * The bound holds for any number of frequencies, so it is tried in stages, the lowest first.
 * Against a high floor, most blocks of pairs fail the first.
 *
 * A tile of squares, one to a lane, stays in the cache while all the earlier squares pass by. The
 * tiles of a round run at once against the floors as the round found them, which can only let more
 * pairs through, and are then reported in order. So the threads change nothing. */
#include "similar.h"

#include <foschia/tasks.h>
#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { LOW = 12, COEFFICIENTS = LOW * LOW, MAX_SIDE = FOS_THUMBNAIL_SIDE };
enum { BLOCKS = 4, TILE = BLOCKS * FOS_LANES, TILES_A_THREAD = 2, MAX_ROUND = 32 };
enum { AT_ONCE = 4 }; /* sums that share each load, and hide each other's latency */
enum { STAGES = 2 };

/* The coefficients that each stage has seen. */
static const size_t STAGE_END[STAGES] = {24, COEFFICIENTS};

/* Covers the rounding of the bound, and of a floor. */
static const float SLACK = 1e-4F;

typedef struct sketch {
    float residual[STAGES];
    float low[COEFFICIENTS]; /* even and odd in turn, from the lowest frequencies up */
} sketch;

typedef struct moments {
    double mean, scale; /* `scale` brings the centred square to norm 1; 0 if it is flat */
} moments;

/* A square in each lane. */
typedef struct block {
    float low[COEFFICIENTS][FOS_LANES], residual[STAGES][FOS_LANES], floor[FOS_LANES];
} block;

typedef struct tile {
    _Alignas(64) block blocks[BLOCKS];
    int16_t folded[(TILE + 1) * MAX_SIDE * MAX_SIDE]; /* its squares, and then an earlier one */
    size_t start, count;
    double floors[TILE], best[TILE][MAX_NEAREST];
    fos_duplicates pairs;
    bool is_out_of_memory;
} tile;

typedef struct state {
    const similar_search *search;
    size_t area, round_start;
    sketch *sketches; /* padded to AT_ONCE */
    moments *of;
    tile *tiles;
    float basis[MAX_SIDE][LOW];
    size_t frequency[COEFFICIENTS]; /* of each coefficient, as v * LOW + u */
} state;

bool add_pair(fos_duplicates *list, fos_duplicate pair)
{
    if (list->count == list->capacity) {
        size_t capacity = 2 * list->capacity + 64;
        fos_duplicate *pairs = realloc(list->pairs, capacity * sizeof *pairs);
        if (!pairs)
            return false;
        list->pairs = pairs;
        list->capacity = capacity;
    }
    list->pairs[list->count++] = pair;
    return true;
}

FOS_INLINE void fold_rows(const uint8_t *restrict pixels, size_t side, int16_t *restrict folded)
{
    for (size_t y = 0; y < side; y++, pixels += side, folded += side / 2) {
        _Pragma("GCC unroll 1") for (size_t x = 0; x < side / 2; x++)
        {
            folded[x] = (int16_t)(pixels[x] + pixels[side - 1 - x]);
            folded[x + side * side / 2] = (int16_t)(pixels[x] - pixels[side - 1 - x]);
        }
    }
}

FOS_VECTORISED static void fold(const uint8_t *pixels, size_t side, int16_t *folded)
{
    if (side == MAX_SIDE) /* a constant side is vectorised whole */
        fold_rows(pixels, MAX_SIDE, folded);
    else
        fold_rows(pixels, MAX_SIDE / 2, folded);
}

/* Of `count` values from `start` on, with each of the others. */
FOS_VECTORISED static void dots(const int16_t *own, const int16_t *const *others, size_t how_many,
                                size_t start, size_t count, int32_t *sums)
{
    size_t done = 0;
    count = count / 64 * 64; /* as it is, but now the compiler knows */
    for (; done + AT_ONCE <= how_many; done += AT_ONCE) {
        int32_t sum[AT_ONCE] = {0};
        for (size_t i = 0; i < count; i++)
            for (size_t n = 0; n < AT_ONCE; n++)
                sum[n] += own[start + i] * others[done + n][start + i];
        for (size_t n = 0; n < AT_ONCE; n++)
            sums[done + n] = sum[n];
    }
    for (; done < how_many; done++) {
        int32_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += own[start + i] * others[done][start + i];
        sums[done] = sum;
    }
}

static moments moments_of(const uint8_t *pixels, size_t area)
{
    int32_t sum = 0, sum_of_squares = 0;
    for (size_t i = 0; i < area; i++) {
        sum += pixels[i];
        sum_of_squares += pixels[i] * pixels[i];
    }
    double mean = sum / (double)area, squares = sum_of_squares - sum * mean;
    return (moments){mean, squares > 0 ? 1 / sqrt(squares) : 0};
}

static void make_sketch(void *context, size_t index, size_t thread)
{
    (void)thread;
    state *self = context;
    size_t side = self->search->side;
    const uint8_t *pixels = self->search->pixels + index * self->area;
    moments own = self->of[index] = moments_of(pixels, self->area);
    float low[LOW][LOW] = {0};
    for (size_t y = 0; y < side; y++) {
        float across[LOW] = {0};
        for (size_t x = 0; x < side; x++)
            for (size_t u = 0; u < LOW; u++)
                across[u] += self->basis[x][u] * ((float)pixels[y * side + x] - (float)own.mean);
        for (size_t v = 0; v < LOW; v++)
            for (size_t u = 0; u < LOW; u++)
                low[v][u] += self->basis[y][v] * across[u];
    }
    sketch *made = &self->sketches[index];
    double rest = own.scale > 0 ? 1 + SLACK : 0;
    for (size_t stage = 0, k = 0; stage < STAGES; stage++) {
        for (; k < STAGE_END[stage]; k++) {
            double value = low[self->frequency[k] / LOW][self->frequency[k] % LOW] * own.scale;
            made->low[k] = (float)value;
            rest -= value * value;
        }
        made->residual[stage] = (float)sqrt(fmax(rest, 0));
    }
}

/* The constant, which centring removes, comes last of the even ones. */
static void list_frequencies(size_t *frequency)
{
    size_t next[2] = {0, 1};
    for (size_t radius = 1; radius < 2 * (size_t)COEFFICIENTS; radius++) {
        for (size_t at = 0; at < COEFFICIENTS; at++) {
            size_t v = at / LOW, u = at % LOW;
            if (u * u + v * v == radius) {
                frequency[next[u % 2]] = at;
                next[u % 2] += 2;
            }
        }
    }
    frequency[next[0]] = 0;
}

/* Of AT_ONCE earlier squares with a block. For each it sets a bit, from `shift` on, for each lane
 * whose bound reaches a floor. */
FOS_INLINE void sift_block(const sketch *firsts, const float *floors, const block *seconds,
                           unsigned shift, uint64_t *restrict kept)
{
    static const uint32_t bits[FOS_LANES] = {1 << 0,  1 << 1,  1 << 2,  1 << 3, 1 << 4,  1 << 5,
                                             1 << 6,  1 << 7,  1 << 8,  1 << 9, 1 << 10, 1 << 11,
                                             1 << 12, 1 << 13, 1 << 14, 1 << 15};
    float even[AT_ONCE][FOS_LANES] = {0}, odd[AT_ONCE][FOS_LANES] = {0};
    uint32_t reach[AT_ONCE][FOS_LANES];
    for (size_t stage = 0, k = 0; stage < STAGES; stage++) {
        for (; k < STAGE_END[stage]; k += 2) {
            _Pragma("GCC unroll 4") for (size_t n = 0; n < AT_ONCE; n++)
            {
                float own_even = firsts[n].low[k], own_odd = firsts[n].low[k + 1];
                FOS_EACH_LANE (l) {
                    even[n][l] += own_even * seconds->low[k][l];
                    odd[n][l] += own_odd * seconds->low[k + 1][l];
                }
            }
        }
        _Pragma("GCC unroll 4") for (size_t n = 0; n < AT_ONCE; n++)
        {
            float residual = firsts[n].residual[stage], floor = floors[n];
            FOS_EACH_LANE (l) {
                float most = even[n][l] + fabsf(odd[n][l]) + residual * seconds->residual[stage][l];
                reach[n][l] = most + SLACK >= fos_min(floor, seconds->floor[l]) ? bits[l] : 0;
            }
        }
        uint32_t any = 0;
        FOS_EACH_LANE (l) {
            for (size_t n = 0; n < AT_ONCE; n++)
                any |= reach[n][l];
        }
        if (!any)
            return;
    }
    _Pragma("GCC unroll 4") for (size_t n = 0; n < AT_ONCE; n++)
    {
        uint32_t lanes = 0;
        FOS_EACH_LANE (l)
            lanes |= reach[n][l];
        kept[n] |= (uint64_t)lanes << shift;
    }
}

FOS_VECTORISED static void sift(const sketch *firsts, const float *floors, const block *blocks,
                                uint64_t *restrict kept)
{
    for (unsigned b = 0; b < BLOCKS; b++)
        sift_block(firsts, floors, &blocks[b], b * FOS_LANES, kept);
}

static void set_floor(tile *own, size_t lane, double floor)
{
    own->floors[lane] = floor;
    own->blocks[lane / FOS_LANES].floor[lane % FOS_LANES] = (float)floor;
}

/* The caller's floors stand still during a round, so a tile raises its own. */
static void raise_floor(tile *own, size_t lane, size_t nearest, double correlation)
{
    for (double *best = own->best[lane]; best < own->best[lane] + nearest; best++) {
        double lesser = *best < correlation ? *best : correlation;
        *best = *best < correlation ? correlation : *best;
        correlation = lesser;
    }
    if (nearest && own->best[lane][nearest - 1] > own->floors[lane])
        set_floor(own, lane, own->best[lane][nearest - 1]);
}

/* Correlates one square exactly with those lanes of the tile that come after it. */
static void try_square(const state *self, tile *own, size_t first, uint64_t kept)
{
    const similar_search *search = self->search;
    const int16_t *others[TILE];
    size_t lanes[TILE], count = 0, area = self->area;
    for (; kept; kept &= kept - 1) {
        size_t lane = lanes[count] = (size_t)__builtin_ctzll(kept);
        others[count] = own->folded + lane * area;
        count += lane < own->count && own->start + lane > first;
    }
    if (count == 0)
        return;
    int32_t even[TILE], odd[TILE];
    int16_t *folded = own->folded + TILE * area;
    fold(search->pixels + first * area, search->side, folded);
    dots(folded, others, count, 0, area / 2, even);
    dots(folded, others, count, area / 2, area / 2, odd);

    for (size_t i = 0; i < count; i++) {
        size_t second = own->start + lanes[i];
        moments a = self->of[first], b = self->of[second];
        double products = 0.5 * (even[i] + abs(odd[i]));
        double value = (products - (double)area * a.mean * b.mean) * a.scale * b.scale;
        fos_duplicate pair = {first, second, value < 1 ? value : 1, odd[i] < 0};
        if (pair.correlation >= search->floors[first] ||
            pair.correlation >= own->floors[lanes[i]]) {
            own->is_out_of_memory |= !add_pair(&own->pairs, pair);
            raise_floor(own, lanes[i], search->nearest, pair.correlation);
        }
    }
}

static void fill_tile(const state *self, tile *own)
{
    const similar_search *search = self->search;
    memset(own->best, 0, sizeof own->best);
    own->pairs.count = 0;
    for (size_t lane = 0; lane < own->count; lane++) {
        const sketch *from = &self->sketches[own->start + lane];
        block *to = &own->blocks[lane / FOS_LANES];
        for (size_t k = 0; k < COEFFICIENTS; k++)
            to->low[k][lane % FOS_LANES] = from->low[k];
        for (size_t stage = 0; stage < STAGES; stage++)
            to->residual[stage][lane % FOS_LANES] = from->residual[stage];
        set_floor(own, lane, search->floors[own->start + lane]);
        fold(search->pixels + (own->start + lane) * self->area, search->side,
             own->folded + lane * self->area);
    }
}

static void try_tile(void *context, size_t index, size_t thread)
{
    (void)thread;
    const state *self = context;
    const similar_search *search = self->search;
    tile *own = &self->tiles[index];
    own->start = self->round_start + index * TILE;
    own->count = search->count - own->start < TILE ? search->count - own->start : TILE;
    fill_tile(self, own);
    size_t end = own->start + own->count;
    for (size_t first = 0; first < end; first += AT_ONCE) {
        float floors[AT_ONCE];
        uint64_t kept[AT_ONCE] = {0};
        for (size_t n = 0; n < AT_ONCE; n++)
            floors[n] = first + n < end ? (float)search->floors[first + n] : 1;
        sift(&self->sketches[first], floors, own->blocks, kept);
        for (size_t n = 0; n < AT_ONCE && first + n < end; n++)
            if (kept[n])
                try_square(self, own, first + n, kept[n]);
    }
}

static int run_rounds(state *self, size_t most_tiles, fos_error *error)
{
    const similar_search *search = self->search;
    fos_tiles_run(search->count, make_sketch, self);
    for (; self->round_start < search->count; self->round_start += most_tiles * TILE) {
        size_t left = (search->count - self->round_start + TILE - 1) / TILE;
        size_t tiles = left < most_tiles ? left : most_tiles;
        fos_tiles_run(tiles, try_tile, self);
        for (const tile *own = self->tiles; own < self->tiles + tiles; own++) {
            if (own->is_out_of_memory)
                return fos_fail_memory(error);
            for (size_t p = 0; p < own->pairs.count; p++)
                if (search->found(search->context, own->pairs.pairs[p], error))
                    return -1;
        }
    }
    return 0;
}

int find_similar(const similar_search *search, fos_error *error)
{
    fos_arena arena = {0};
    size_t side = search->side, tiles = TILES_A_THREAD * fos_tiles_threads();
    tiles = tiles < MAX_ROUND ? tiles : MAX_ROUND;
    state self = {.search = search, .area = side * side};
    self.sketches = FOS_TAKE(&arena, sketch, search->count + AT_ONCE);
    self.of = FOS_TAKE(&arena, moments, search->count);
    self.tiles = FOS_TAKE(&arena, tile, tiles);
    for (size_t x = 0; x < side; x++)
        for (size_t u = 0; u < LOW; u++)
            self.basis[x][u] = (float)(sqrt((u ? 2.0 : 1.0) / (double)side) *
                                       cos(M_PI * ((double)x + 0.5) * (double)u / (double)side));
    list_frequencies(self.frequency);
    int status = arena.failed ? fos_fail_memory(error) : run_rounds(&self, tiles, error);
    for (size_t t = 0; self.tiles && t < tiles; t++)
        free(self.tiles[t].pairs.pairs);
    fos_arena_free(&arena);
    return status;
}
