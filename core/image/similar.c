/* With each square centred and of norm 1, a correlation is a dot product, which the orthonormal DCT
 * preserves. Split each square into its 8×8 lowest frequencies and a residual of norm r. By Cauchy
 * and Schwarz,
 *
 *     correlation <= (dot product of the low frequencies) + r1 r2,
 *
 * which rules most pairs out for 64 products. Mirroring negates the odd horizontal frequencies, so
 * with `even` and `odd` their two sums, even + odd and even - odd bound both ways at once. The
 * pairs that remain are correlated exactly, in whole numbers. */
#include "similar.h"

#include <foschia/vector.h>

#include <math.h>

enum { LOW = 8, COEFFICIENTS = LOW * LOW, TILE = 32, MAX_SIDE = FOS_THUMBNAIL_SIDE };

/* Covers the rounding of the bound. */
static const float SLACK = 1e-4F;

/* A square in each lane. */
typedef struct sketches {
    float low[COEFFICIENTS][FOS_LANES], residual[FOS_LANES];
} sketches;

typedef struct moments {
    double mean, scale; /* `scale` brings the centred square to norm 1; 0 if it is flat */
} moments;

typedef struct state {
    const similar_search *search;
    size_t area;
    sketches *blocks;
    moments *of;
    uint8_t *mirrors; /* of a tile's squares */
    float basis[MAX_SIDE][LOW];
} state;

FOS_VECTORISED static int32_t dot(const uint8_t *a, const uint8_t *b, size_t count)
{
    int32_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (int16_t)a[i] * (int16_t)b[i];
    return sum;
}

static moments moments_of(const uint8_t *pixels, size_t area)
{
    int32_t sum = 0;
    for (size_t i = 0; i < area; i++)
        sum += pixels[i];
    double mean = sum / (double)area, squares = dot(pixels, pixels, area) - sum * mean;
    return (moments){mean, squares > 0 ? 1 / sqrt(squares) : 0};
}

static void sketch(state *self, size_t index)
{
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
    sketches *block = &self->blocks[index / FOS_LANES];
    double rest = own.scale > 0 ? 1 + SLACK : 0;
    for (size_t k = 0; k < COEFFICIENTS; k++) {
        double value = low[k / LOW][k % LOW] * own.scale;
        block->low[k][index % FOS_LANES] = (float)value;
        rest -= value * value;
    }
    block->residual[index % FOS_LANES] = (float)sqrt(fmax(rest, 0));
}

typedef struct bounds {
    float straight[FOS_LANES], mirrored[FOS_LANES];
} bounds;

/* Of the square in one lane of `own`, with each of `others`. */
FOS_VECTORISED static void bound(const sketches *own, size_t lane, const sketches *others,
                                 bounds *restrict most)
{
    float even[FOS_LANES] = {0}, odd[FOS_LANES] = {0};
    for (size_t k = 0; k < COEFFICIENTS; k += 2) {
        float own_even = own->low[k][lane], own_odd = own->low[k + 1][lane];
        FOS_EACH_LANE (l) {
            even[l] += own_even * others->low[k][l];
            odd[l] += own_odd * others->low[k + 1][l];
        }
    }
    float residual = own->residual[lane];
    FOS_EACH_LANE (l) {
        float shared = even[l] + residual * others->residual[l] + SLACK;
        most->straight[l] = shared + odd[l];
        most->mirrored[l] = shared - odd[l];
    }
}

/* `pixels` are those of `second`, perhaps mirrored. */
static double correlation(const state *self, size_t first, size_t second, const uint8_t *pixels)
{
    moments a = self->of[first], b = self->of[second];
    double products = dot(self->search->pixels + first * self->area, pixels, self->area);
    return fmin((products - (double)self->area * a.mean * b.mean) * a.scale * b.scale, 1);
}

/* Tries `second` against the squares of one block that come before it. */
static int try_block(const state *self, size_t block, size_t second, fos_error *error)
{
    const similar_search *search = self->search;
    bounds most;
    bound(&self->blocks[second / FOS_LANES], second % FOS_LANES, &self->blocks[block], &most);
    const uint8_t *pixels = search->pixels + second * self->area;
    const uint8_t *mirror = self->mirrors + second % TILE * self->area;
    for (size_t l = 0, first = block * FOS_LANES; l < FOS_LANES && first < second; l++, first++) {
        const double *floors = search->floors;
        double least = floors[first] < floors[second] ? floors[first] : floors[second];
        if (fos_max(most.straight[l], most.mirrored[l]) < least)
            continue;
        double straight = most.straight[l] < least ? 0 : correlation(self, first, second, pixels);
        double mirrored = most.mirrored[l] < least ? 0 : correlation(self, first, second, mirror);
        fos_duplicate pair = {first, second, fmax(straight, mirrored), mirrored > straight};
        if (pair.correlation >= least && search->found(search->context, pair, error))
            return -1;
    }
    return 0;
}

/* A tile of squares stays in the cache while all the earlier ones pass by. */
static int try_tile(state *self, size_t start, fos_error *error)
{
    const similar_search *search = self->search;
    size_t side = search->side, end = start + TILE < search->count ? start + TILE : search->count;
    for (size_t i = start; i < end; i++)
        sketch(self, i);
    for (size_t row = 0; row < (end - start) * side; row++)
        for (size_t x = 0; x < side; x++)
            self->mirrors[row * side + x] =
                search->pixels[start * self->area + row * side + side - 1 - x];
    for (size_t block = 0; block * FOS_LANES < end; block++)
        for (size_t second = start; second < end; second++)
            if (try_block(self, block, second, error))
                return -1;
    return 0;
}

int find_similar(const similar_search *search, fos_error *error)
{
    fos_arena arena = {0};
    size_t side = search->side;
    state self = {.search = search, .area = side * side};
    self.blocks = FOS_TAKE(&arena, sketches, fos_whole_lanes(search->count) / FOS_LANES);
    self.of = FOS_TAKE(&arena, moments, search->count);
    self.mirrors = FOS_TAKE(&arena, uint8_t, TILE * self.area);
    for (size_t x = 0; x < side; x++)
        for (size_t u = 0; u < LOW; u++)
            self.basis[x][u] = (float)(sqrt((u ? 2.0 : 1.0) / (double)side) *
                                       cos(M_PI * ((double)x + 0.5) * (double)u / (double)side));
    int status = arena.failed ? fos_fail_memory(error) : 0;
    for (size_t start = 0; start < search->count && !status; start += TILE)
        status = try_tile(&self, start, error);
    fos_arena_free(&arena);
    return status;
}
