/* Two signs tell FLAIR from contrast T1, on cells of about 2 mm and so at any resolution.
 *
 * With contrast, vessels are thin and bright, so what a median filter removes from the brain is
 * skewed upwards. In FLAIR the thin things are sulci, which are dark. And the cortex beside a
 * sulcus is brighter than the white matter behind it in FLAIR, and darker in T1. */
#include "thumbnail.h"

#include <foschia/vector.h>

#include <math.h>

enum { SIDE = FOS_DETAIL_SIDE, CELLS = FOS_THUMBNAIL_SIDE * FOS_THUMBNAIL_SIDE };

/* The cortex is one or two cells from a sulcus, and the white matter so many beyond it. */
enum { BEYOND = 2, REACH = 2 + BEYOND };

/* The brain is so much of the head's ellipse, in radii. */
static const double BRAIN = 0.74;
enum { LEAST_BRAIN_CELLS = 500, LEAST_BRAIN_LEVEL = 8 };

/* Each sign's standard deviation among Cheng's slices of contrast T1, and the sum of the two, in
 * those units, that about one in 200 of these slices exceeds. */
static const double OF_VESSELS = 0.77, OF_CORTEX = 0.1, BOUNDARY = -1.6;

/* Few sulci say little, so their vote is drawn towards 0 as by so many ties. */
enum { TIES = 40 };

/* The lowest grey level that has more than `rank` cells at or below it. */
static double level_of_rank(const size_t *counts, size_t rank)
{
    size_t level = 0;
    for (size_t below = counts[0]; below <= rank && level < UINT8_MAX; below += counts[level])
        level++;
    return (double)level;
}

/* The cells [first, end) of a row. */
typedef struct span {
    int first, end;
} span;

/* Solves |M^-1 (p - centre)| = BRAIN for x. The span leaves room to look around each cell. */
static span brain_in_row(frame head, int row)
{
    double across = head.xx * head.xx + head.xy * head.xy,
           down = head.yy * head.yy + head.xy * head.xy;
    double both = head.xy * (head.xx + head.yy), y = (row - 0.5) / 2 - head.y;
    double square = (across - both * both / down) * (BRAIN * BRAIN - y * y / down);
    if (!(square > 0) || row <= REACH || row >= SIDE - 1 - REACH)
        return (span){0, 0};
    double middle = 2 * (head.x + y * both / down) + 0.5, half = 2 * sqrt(square);
    return (span){(int)fmax(ceil(middle - half), REACH),
                  (int)fmin(floor(middle + half) + 1, SIDE - REACH)};
}

FOS_INLINE int least(int a, int b)
{
    return a < b ? a : b;
}

FOS_INLINE int most(int a, int b)
{
    return a > b ? a : b;
}

FOS_INLINE int middle(int a, int b, int c)
{
    return most(least(a, b), least(most(a, b), c));
}

/* Of the nine cells around one: the middle one of its columns' greatest least value, middle middle
 * value, and least greatest value. */
FOS_INLINE int median_around(const uint8_t *cell)
{
    int low = 0, high = UINT8_MAX, middles[3];
    for (int x = -1; x <= 1; x++) {
        int a = cell[x - SIDE], b = cell[x], c = cell[x + SIDE];
        low = most(low, least(a, least(b, c)));
        high = least(high, most(a, most(b, c)));
        middles[x + 1] = middle(a, b, c);
    }
    return middle(low, middle(middles[0], middles[1], middles[2]), high);
}

typedef struct signs {
    double count, squares, cubes; /* of what the median removes */
    double sulci, votes;
} signs;

/* A whole row fills the vector lanes, where the span alone would not. */
FOS_VECTORISED static void read_row(const uint8_t *row, span within, int brain, signs *sums)
{
    int count = 0, squares = 0, cubes = 0, sulci = 0, votes = 0; /* SIDE times 255^3 fits */
    uint8_t counts[SIDE];
    for (int x = 0; x < SIDE; x++)
        counts[x] = (x >= within.first) & (x < within.end);
    for (int x = 0; x < SIDE; x++) {
        int median = median_around(row + x),
            is_brain = counts[x] & (4 * abs(median - brain) < brain);
        int rest = is_brain * (row[x] - median);
        count += is_brain;
        squares += rest * rest;
        cubes += rest * rest * rest;
    }
    static const int steps[] = {1, SIDE - 1, SIDE, SIDE + 1, -1, 1 - SIDE, -SIDE, -1 - SIDE};
    for (size_t i = 0; i < 2 * FOS_COUNT(steps); i++) {
        ptrdiff_t step = steps[i / 2];
        const uint8_t *cortex = row + step * (i % 2 ? 2 : 1), *white = cortex + BEYOND * step;
        for (int x = 0; x < SIDE; x++) {
            int near = cortex[x], far = white[x];
            int is_sulcus = counts[x] & (5 * row[x] < 4 * least(near, far)) &
                            (10 * most(abs(near - brain), abs(far - brain)) < 3 * brain);
            sulci += is_sulcus;
            votes += is_sulcus * ((near > far) - (near < far));
        }
    }
    *sums = (signs){sums->count + count, sums->squares + squares, sums->cubes + cubes,
                    sums->sulci + sulci, sums->votes + votes};
}

static double likeness_to_flair(const uint8_t *detail, frame head)
{
    span spans[SIDE];
    size_t counts[UINT8_MAX + 1] = {0}, total = 0;
    for (int y = 0; y < SIDE; y++) {
        spans[y] = brain_in_row(head, y);
        for (int x = spans[y].first; x < spans[y].end; x++, total++)
            counts[detail[y * SIDE + x]]++;
    }
    int brain = (int)level_of_rank(counts, total / 2);
    signs sums = {0};
    for (int y = 0; y < SIDE; y++)
        if (spans[y].first < spans[y].end)
            read_row(detail + (ptrdiff_t)y * SIDE, spans[y], brain, &sums);
    if (brain < LEAST_BRAIN_LEVEL || sums.count < LEAST_BRAIN_CELLS || sums.squares == 0)
        return NAN;
    double vessels = cbrt(sums.cubes / sums.count) / sqrt(sums.squares / sums.count);
    double cortex = sums.votes / (sums.sulci + TIES);
    return cortex / OF_CORTEX - vessels / OF_VESSELS - BOUNDARY;
}

fos_tones fos_tones_of(const fos_image *image, fos_thumbnail *thumbnail)
{
    uint8_t detail[SIDE * SIDE];
    bool has_detail = image->size[2] == 1 && image->size[0] >= SIDE && image->size[1] >= SIDE;
    fos_draw_thumbnail(image, thumbnail, has_detail ? detail : NULL);
    size_t counts[UINT8_MAX + 1] = {0}, total = 0, air = 0;
    for (size_t i = 0; i < CELLS; i++) {
        counts[thumbnail->pixels[i]]++;
        total += thumbnail->pixels[i];
    }
    for (size_t level = 0; 2 * level * CELLS <= total; level++)
        air += counts[level];
    size_t head = CELLS - air;
    double median = level_of_rank(counts, air + head / 2);
    return (fos_tones){log((level_of_rank(counts, air + head * 49 / 50) - median + 1) / median),
                       log((median - level_of_rank(counts, air + head / 10) + 1) / median),
                       has_detail ? likeness_to_flair(detail, fos_frame_of_head(thumbnail)) : NAN};
}
