#include <foschia/lookalikes.h>

#include <foschia/vector.h>

#include <math.h>

enum { SIDE = FOS_THUMBNAIL_SIDE, HALF = SIDE * SIDE / 2, NEIGHBOURS = 2, BLOCK = 64 };
#define NEAR_DUPLICATE 0.99F

static size_t cell_start(size_t cell, size_t length)
{
    return cell * length / SIDE;
}

/* Cells share a pixel where the image is smaller than the thumbnail. */
static size_t cell_end(size_t cell, size_t length)
{
    size_t start = cell_start(cell, length), end = cell_start(cell + 1, length);
    return end > start ? end : start + 1;
}

static double run_sum(const fos_image *image, size_t from, size_t to)
{
    if (image->type == FOS_FLOAT32) {
        double sum = 0;
        for (const float *at = (const float *)image->pixels + from; from < to; from++, at++)
            sum += isfinite(*at) ? *at : 0;
        return sum;
    }
    uint32_t sum = 0;
    for (size_t i = from; i < to; i++)
        sum += image->type == FOS_UINT8 ? ((const uint8_t *)image->pixels)[i]
                                        : ((const uint16_t *)image->pixels)[i];
    return sum;
}

void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail)
{
    size_t width = image->size[0], height = image->size[1];
    double cells[SIDE * SIDE], mean = 0, squares = 0;
    for (size_t i = 0; i < FOS_COUNT(cells); i++) {
        size_t left = cell_start(i % SIDE, width), right = cell_end(i % SIDE, width);
        size_t top = cell_start(i / SIDE, height), bottom = cell_end(i / SIDE, height);
        double sum = 0;
        for (size_t y = top; y < bottom; y++)
            sum += run_sum(image, y * width + left, y * width + right);
        cells[i] = sum / (double)((right - left) * (bottom - top));
        mean += cells[i] / (SIDE * SIDE);
    }
    for (size_t i = 0; i < FOS_COUNT(cells); i++)
        squares += (cells[i] - mean) * (cells[i] - mean);
    for (size_t i = 0; i < FOS_COUNT(cells); i++)
        thumbnail->pixels[i] = squares > 0 ? (float)((cells[i] - mean) / sqrt(squares)) : 0;
}

/* A thumbnail's symmetric and antisymmetric parts. With s and a their dot products, two images
 * correlate by s + a, or by s - a with one mirrored: both for the price of one. */
typedef struct parts {
    float symmetric[HALF], antisymmetric[HALF];
} parts;

static void separate(const fos_thumbnail *thumbnail, parts *into)
{
    for (size_t i = 0; i < HALF; i++) {
        const float *row = thumbnail->pixels + i / (SIDE / 2) * SIDE;
        float left = row[i % (SIDE / 2)], right = row[SIDE - 1 - i % (SIDE / 2)];
        into->symmetric[i] = (left + right) * (float)M_SQRT1_2;
        into->antisymmetric[i] = (left - right) * (float)M_SQRT1_2;
    }
}

FOS_VECTORISED static float correlation(const parts *a, const parts *b)
{
    float symmetric[FOS_LANES] = {0}, antisymmetric[FOS_LANES] = {0};
    for (size_t i = 0; i < HALF; i += FOS_LANES) {
        FOS_EACH_LANE (l) {
            symmetric[l] += a->symmetric[i + l] * b->symmetric[i + l];
            antisymmetric[l] += a->antisymmetric[i + l] * b->antisymmetric[i + l];
        }
    }
    return fos_lanes_sum(symmetric) + fabsf(fos_lanes_sum(antisymmetric));
}

typedef struct nearest {
    size_t index[NEIGHBOURS];
    float correlation[NEIGHBOURS]; /* descending; 0 for an empty place */
} nearest;

static void offer(nearest *to, size_t index, float value)
{
    size_t place = NEIGHBOURS;
    for (; place > 0 && value > to->correlation[place - 1]; place--) {
        if (place < NEIGHBOURS) {
            to->index[place] = to->index[place - 1];
            to->correlation[place] = to->correlation[place - 1];
        }
    }
    if (place < NEIGHBOURS) {
        to->index[place] = index;
        to->correlation[place] = value;
    }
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

static void find_nearest(const parts *images, size_t count, size_t *groups, nearest *of)
{
    for (size_t first = 0; first < count; first += BLOCK) { /* a block stays in the cache */
        for (size_t j = 0; j < count && j < first + BLOCK; j++) {
            for (size_t i = j < first ? first : j + 1; i < count && i < first + BLOCK; i++) {
                float value = correlation(&images[i], &images[j]);
                if (value >= NEAR_DUPLICATE)
                    join(groups, i, j);
                offer(&of[i], j, value);
                offer(&of[j], i, value);
            }
        }
    }
}

int fos_group_lookalikes(const fos_thumbnail *thumbnails, size_t count, size_t *groups,
                         fos_error *error)
{
    fos_arena arena = {0};
    parts *images = FOS_TAKE(&arena, parts, count);
    nearest *of = FOS_TAKE(&arena, nearest, count);
    if (arena.failed) {
        fos_arena_free(&arena);
        return fos_fail_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        separate(&thumbnails[i], &images[i]);
        groups[i] = i;
    }
    find_nearest(images, count, groups, of);
    for (size_t i = 0; i < count; i++) {
        for (size_t n = 0; n < NEIGHBOURS && of[i].correlation[n] > 0; n++) {
            const nearest *back = &of[of[i].index[n]];
            for (size_t m = 0; m < NEIGHBOURS; m++)
                if (back->index[m] == i && back->correlation[m] > 0)
                    join(groups, i, of[i].index[n]);
        }
    }
    for (size_t i = 0; i < count; i++)
        groups[i] = root(groups, i);
    fos_arena_free(&arena);
    return 0;
}
