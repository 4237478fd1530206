/* A cell is the sum of the pixels under it, each weighed by the area that they share. Lengths are
 * counted in 1/FINE of a pixel, so the weights are whole numbers and a flat image stays flat. */
#include "thumbnail.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { SIDE = FOS_THUMBNAIL_SIDE, CELLS = SIDE * SIDE, FINE = FOS_DETAIL_SIDE, STRIP = 512 };

/* Along an axis of `length` pixels, for a pixel and a cell that meet. */
static double overlap(size_t pixel, size_t cell, size_t length)
{
    size_t start = pixel * FINE > cell * length ? pixel * FINE : cell * length;
    size_t end =
        (pixel + 1) * FINE < (cell + 1) * length ? (pixel + 1) * FINE : (cell + 1) * length;
    return (double)(end - start);
}

FOS_VECTORISED static void add_pixels(double *restrict sums, const fos_image *image, size_t start,
                                      size_t count, double weight)
{
    if (image->type == FOS_UINT8) {
        const uint8_t *restrict pixels = (const uint8_t *)image->pixels + start;
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * pixels[i];
        return;
    }
    double values[STRIP];
    fos_image_doubles(image, start, count, values);
    for (size_t i = 0; i < count; i++)
        sums[i] += isfinite(values[i]) ? weight * values[i] : 0;
}

/* The columns of a strip that a cell meets. Those between the first and the last weigh FINE. */
typedef struct meeting {
    size_t cell, first, last;
    double first_weight, last_weight;
} meeting;

/* For `count` columns from `left` on. Returns how many cells they meet. */
static size_t meet_columns(size_t left, size_t count, size_t width, meeting meetings[FINE])
{
    size_t end = left + count, met = 0;
    for (size_t cell = left * FINE / width; cell * width < end * FINE; cell++) {
        size_t first = cell * width / FINE, last = ((cell + 1) * width - 1) / FINE;
        first = first > left ? first : left;
        last = last < end ? last : end - 1;
        meetings[met++] = (meeting){cell, first - left, last - left, overlap(first, cell, width),
                                    overlap(last, cell, width)};
    }
    return met;
}

static void add_columns(double *cells, const double *sums, const meeting *meetings, size_t count)
{
    for (const meeting *m = meetings; m < meetings + count; m++) {
        double sum = cells[m->cell] + sums[m->first] * m->first_weight;
        for (size_t x = m->first + 1; x < m->last; x++)
            sum += sums[x] * FINE;
        cells[m->cell] = m->last > m->first ? sum + sums[m->last] * m->last_weight : sum;
    }
}

/* Of the middle third of the slices. */
static void sum_strip(const fos_image *image, size_t left, double *cells)
{
    size_t width = image->size[0], height = image->size[1], slices = image->size[2];
    size_t count = width - left < STRIP ? width - left : STRIP;
    meeting meetings[FINE];
    size_t met = meet_columns(left, count, width, meetings);
    for (size_t row = 0; row < FINE; row++, cells += FINE) {
        double sums[STRIP];
        memset(sums, 0, count * sizeof *sums);
        for (size_t slice = slices / 3; slice < slices - slices / 3; slice++)
            for (size_t y = row * height / FINE; y * FINE < (row + 1) * height; y++)
                add_pixels(sums, image, (slice * height + y) * width + left, count,
                           overlap(y, row, height));
        add_columns(cells, sums, meetings, met);
    }
}

FOS_VECTORISED static void stretch(const double *cells, size_t count, uint8_t *restrict pixels)
{
    double least[FOS_LANES], most[FOS_LANES];
    FOS_EACH_LANE (l)
        least[l] = most[l] = cells[0];
    for (size_t i = 0; i < count; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            least[l] = cells[i + l] < least[l] ? cells[i + l] : least[l];
            most[l] = cells[i + l] > most[l] ? cells[i + l] : most[l];
        }
    double low = least[0], high = most[0];
    FOS_EACH_LANE (l) {
        low = fmin(low, least[l]);
        high = fmax(high, most[l]);
    }
    double scale = high > low && isfinite(UINT8_MAX / (high - low)) ? UINT8_MAX / (high - low) : 0;
    for (size_t i = 0; i < count; i++) {
        double level = rint((cells[i] - low) * scale);
        pixels[i] = (uint8_t)(int)(level > 0 ? level : 0);
    }
}

void fos_draw_thumbnail(const fos_image *image, fos_thumbnail *thumbnail, uint8_t *detail)
{
    double fine[FINE * FINE] = {0}, cells[CELLS];
    for (size_t left = 0; left < image->size[0]; left += STRIP)
        sum_strip(image, left, fine);
    for (size_t i = 0; i < CELLS; i++) {
        const double *four = fine + i / SIDE * 2 * FINE + i % SIDE * 2;
        cells[i] = four[0] + four[1] + four[FINE] + four[FINE + 1];
    }
    stretch(cells, CELLS, thumbnail->pixels);
    if (detail)
        stretch(fine, FOS_COUNT(fine), detail);
}

void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail)
{
    fos_draw_thumbnail(image, thumbnail, NULL);
}

enum { RAYS = FOS_HASH_RAYS, RINGS = FOS_HASH_RINGS };

static const frame OF_IMAGE = {(SIDE - 1) / 2.0, (SIDE - 1) / 2.0, 0.4 * SIDE, 0, 0.4 * SIDE};

/* In a frame's radii. The patches lie between these rings, inside the skull, and are so wide. */
static const double INNERMOST = 0.2, OUTERMOST = 0.9, PATCH = 0.1;

/* A cell starts to count as head, and counts in full, at these shares of the head's brightness. */
static const double DARK = 0.2, BRIGHT = 0.8;

/* In grey levels: what exceeds their rounding. */
static const float CLEAR = 1;

/* A patch lies on an edge if its range is so many times the median of the head's. */
static const float EDGE = 4;

/* Each cell is weighed by itself, so black margins do not change it. */
static double brightness_of(const fos_thumbnail *thumbnail)
{
    int sum = 0, squares = 0;
    for (size_t i = 0; i < CELLS; i++) {
        sum += thumbnail->pixels[i];
        squares += thumbnail->pixels[i] * thumbnail->pixels[i];
    }
    return sum ? (double)squares / sum : 1;
}

/* The ellipse with the head's moments: twice the square root of their matrix. */
static frame frame_of_head(const fos_thumbnail *thumbnail, double brightness)
{
    double weight[UINT8_MAX + 1], mass = 0;
    for (int level = 0; level <= UINT8_MAX; level++)
        weight[level] = fmin(1, fmax(0, (level / brightness - DARK) / (BRIGHT - DARK)));
    frame sums = {0};
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double w = weight[thumbnail->pixels[y * SIDE + x]];
            mass += w;
            sums = (frame){sums.x + w * x, sums.y + w * y, sums.xx + w * x * x, sums.xy + w * x * y,
                           sums.yy + w * y * y};
        }
    }
    if (mass == 0)
        return OF_IMAGE;
    const double of_cell = 1.0 / 12; /* its own variance, so that a line still has an area */
    double x = sums.x / mass, y = sums.y / mass, xy = sums.xy / mass - x * y;
    double xx = sums.xx / mass - x * x + of_cell, yy = sums.yy / mass - y * y + of_cell;
    double root = sqrt(xx * yy - xy * xy), scale = 2 / sqrt(xx + yy + 2 * root);
    return (frame){x, y, scale * (xx + root), scale * xy, scale * (yy + root)};
}

frame fos_frame_of_head(const fos_thumbnail *thumbnail)
{
    return frame_of_head(thumbnail, brightness_of(thumbnail));
}

/* Bilinear. Beyond the thumbnail, its border goes on. */
static float level_at(const fos_thumbnail *thumbnail, float x, float y)
{
    const float last = SIDE - 1.001F;
    x = fos_min(fos_max(x, 0), last);
    y = fos_min(fos_max(y, 0), last);
    int column = (int)x, row = (int)y;
    const uint8_t *above = &thumbnail->pixels[row * SIDE + column], *below = above + SIDE;
    float across = x - (float)column, down = y - (float)row;
    float upper = (float)above[0] + across * (float)(above[1] - above[0]);
    float lower = (float)below[0] + across * (float)(below[1] - below[0]);
    return upper + down * (lower - upper);
}

static double radius_of(double ring)
{
    return INNERMOST + (OUTERMOST - INNERMOST) * ring / RINGS;
}

static fos_texture texture_in(const fos_thumbnail *thumbnail, frame own, double brightness)
{
    float levels[RINGS + 1][RAYS];
    for (int ray = 0; ray < RAYS; ray++) {
        double u = cos(2 * M_PI * ray / RAYS), v = sin(2 * M_PI * ray / RAYS);
        double x = own.xx * u + own.xy * v, y = own.xy * u + own.yy * v;
        for (int ring = 0; ring <= RINGS; ring++)
            levels[ring][ray] = level_at(thumbnail, (float)(own.x + radius_of(ring) * x),
                                         (float)(own.y + radius_of(ring) * y));
    }
    float twists[RINGS][RAYS], ranges[RINGS][RAYS];
    int of_range[UINT8_MAX + 1] = {0}, in_head = 0, flat = 0;
    for (int ring = 0; ring < RINGS; ring++) {
        size_t reach = (size_t)lrint(PATCH / radius_of(ring + 0.5) * RAYS / (4 * M_PI));
        for (size_t ray = 0; ray < RAYS; ray++) {
            size_t before = (ray + RAYS - reach) % RAYS, after = (ray + reach) % RAYS;
            float a = levels[ring][before], b = levels[ring][after];
            float c = levels[ring + 1][before], d = levels[ring + 1][after];
            float least = fos_min(fos_min(a, b), fos_min(c, d));
            twists[ring][ray] = a + d - b - c;
            ranges[ring][ray] = fos_max(fos_max(a, b), fos_max(c, d)) - least;
            if (least > DARK * brightness) {
                of_range[(int)ranges[ring][ray]]++;
                flat += fabsf(twists[ring][ray]) < CLEAR;
                in_head++;
            }
        }
    }
    fos_texture made = {0};
    if (2 * flat >= in_head) /* only its outline would count, which drawings on a template share */
        return made;
    int median = 0;
    for (int below = 0; 2 * below < in_head; median++)
        below += of_range[median];
    float edge = EDGE * (float)median;
    for (int ring = 0; ring < RINGS; ring++)
        for (size_t ray = 0; ray < RAYS; ray++) {
            bool has_sign = fabsf(twists[ring][ray]) >= CLEAR && ranges[ring][ray] < edge;
            (twists[ring][ray] > 0 ? made.positive : made.negative)[ray] |=
                (uint8_t)(has_sign << ring);
        }
    return made;
}

void fos_perceptual_hash_of(const fos_thumbnail *thumbnail, fos_perceptual_hash *hash)
{
    double brightness = brightness_of(thumbnail);
    hash->in[FOS_IMAGE_FRAME] = texture_in(thumbnail, OF_IMAGE, brightness);
    hash->in[FOS_HEAD_FRAME] =
        texture_in(thumbnail, frame_of_head(thumbnail, brightness), brightness);
}
