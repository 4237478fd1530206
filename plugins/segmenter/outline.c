/* Clustering draws the outlines, with each slice as a point set, so that neighbouring slices can
 * collaborate.
 *
 * From blobs: the brain's values are clamped between normal and the blobs' median, which leaves two
 * clusters. The lesion is the part of the brighter one that is joined to a blob by more than a
 * thread. It then takes in its gaps, holes and bays, which are mostly necrosis and cysts.
 *
 * From a guide: the values around it form four clusters. A cluster is lesion to the degree
 * f / (f + o), where f and o are its shares of the guide's middle and of what lies beyond its edge.
 * That is blended with the guide itself, and the largest piece above one half is the lesion. A box
 * is taken to be tight, so the threshold falls, within limits, until the piece spans it. */
#include "series.h"

#include <foschia/vector.h>

#include <string.h>

enum { BLOB_CLUSTERS = 2, GUIDED_CLUSTERS = 4, THRESHOLDS = 9 };

/* Values are rounded to these many levels of their unit, so that clusterers can count equal ones.
 */
static const float LEVELS = 256;

static const float LESION_MEMBERSHIP = 0.4F;
static const double THREAD_MM = 2, REGROWTH_MM = 3, GAP_MM = 7, RIM_MM = 6, LEAST_SHORE = 3;

static const double WINDOW = 1.3, MIDDLE = 0.7, BEYOND = 1.05, GUIDE_SOFTNESS = 0.6;
static const double GUIDE_WEIGHT = 0.3, GRAIN_MM = 1, TIGHT = 0.9, THRESHOLD_STEP = 0.025;

typedef struct method {
    size_t clusters;
    /* Marks the cells to cluster and writes their values, or returns false. */
    bool (*gather)(series *all, const slice *self, uint8_t *cells, float *values);
    void (*draw)(series *all, slice *self, const fos_point_set *point_set);
} method;

static float membership(const fos_point_set *point_set, size_t cluster, size_t point)
{
    size_t at = cluster * point_set->points + point;
    return (point_set->lower[at] + point_set->upper[at]) / 2;
}

static bool gather_brain(series *all, const slice *self, uint8_t *cells, float *values)
{
    if (self->guide.kind != UNGUIDED || !self->blob_count)
        return false;
    for (size_t i = 0; i < all->canvas->cells; i++)
        cells[i] = is_chosen(self, i) && self->values[i] > 1;
    float level = fos_sketch_median(&all->sketch, self->values, cells);
    if (isnan(level))
        return false;
    for (size_t i = 0; i < all->canvas->cells; i++)
        values[i] = fos_min(fos_max((self->values[i] - 1) / (level - 1), 0), 1);
    memcpy(cells, self->brain, all->canvas->cells);
    return true;
}

/* A lesion that reaches the surface of the brain at two places encloses what lies between them. */
static void fill_bays(series *all, slice *self)
{
    const fos_canvas *canvas = all->canvas;
    uint8_t *rest = all->masks[0];
    size_t area = 0, largest = 0;
    fos_erode(canvas, self->brain, RIM_MM * self->millimetre, rest);
    for (size_t i = 0; i < canvas->cells; i++) {
        rest[i] &= !self->lesion[i];
        area += self->lesion[i];
    }
    size_t pieces = fos_label(canvas, rest);
    double *areas = memset(all->tallies, 0, 2 * (pieces + 1) * sizeof *areas);
    double *shores = areas + pieces + 1;
    uint8_t *near = all->masks[1];
    fos_dilate(canvas, self->lesion, 1, near);
    for (size_t i = 0; i < canvas->cells; i++)
        if (rest[i]) {
            shores[canvas->labels[i]] += near[i];
            largest = ++areas[canvas->labels[i]] > areas[largest] ? canvas->labels[i] : largest;
        }
    /* A bay has a long shore with the lesion, and a lobe that is merely cut off has a short one. */
    for (size_t i = 0; i < canvas->cells; i++) {
        size_t piece = canvas->labels[i];
        rest[i] &= piece != largest && areas[piece] < 2 * (double)area &&
                   shores[piece] * shores[piece] > LEAST_SHORE * areas[piece];
    }
    fos_dilate(canvas, rest, RIM_MM * self->millimetre, near);
    for (size_t i = 0; i < canvas->cells; i++)
        self->lesion[i] |= near[i];
}

static void draw_from_blobs(series *all, slice *self, const fos_point_set *point_set)
{
    const fos_canvas *canvas = all->canvas;
    uint8_t *bright = memset(all->masks[0], 0, canvas->cells), *lesion = self->lesion;
    size_t brighter = point_set->centres[1] >= point_set->centres[0];
    for (size_t k = 0; k < point_set->points; k++)
        bright[point_set->places[k]] = membership(point_set, brighter, k) > LESION_MEMBERSHIP;
    fos_fill_holes(canvas, bright); /* or a thin ring would pass for a thread */
    fos_erode(canvas, bright, THREAD_MM * self->millimetre, lesion);
    double *is_joined = memset(all->tallies, 0, (fos_label(canvas, lesion) + 1) * sizeof(double));
    for (size_t i = 0; i < canvas->cells; i++)
        if (lesion[i] && is_chosen(self, i))
            is_joined[canvas->labels[i]] = 1;
    for (size_t i = 0; i < canvas->cells; i++)
        lesion[i] = is_joined[canvas->labels[i]] > 0;
    fos_dilate(canvas, lesion, REGROWTH_MM * self->millimetre, lesion);
    for (size_t i = 0; i < canvas->cells; i++)
        lesion[i] &= bright[i];
    fos_close_and_fill(canvas, lesion, GAP_MM * self->millimetre);
    fill_bays(all, self);
    for (size_t i = 0; i < canvas->cells; i++)
        lesion[i] &= self->brain[i];
}

/* A blank window shows no lesion. */
static bool gather_window(series *all, const slice *self, uint8_t *cells, float *values)
{
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; self->guide.kind != UNGUIDED && i < all->canvas->cells; i++) {
        cells[i] = bearing_of(&self->guide, i, all->canvas->width).reach < WINDOW;
        values[i] = self->values[i];
        least = cells[i] ? fos_min(least, values[i]) : least;
        most = cells[i] ? fos_max(most, values[i]) : most;
    }
    return most > least;
}

/* Writes each cell's degree of being lesion, by its value alone. */
static void judge_clusters(const series *all, const slice *self, const fos_point_set *point_set,
                           float *degrees)
{
    enum { IN, OUT };
    double shares[2][GUIDED_CLUSTERS] = {{0}}, counts[2] = {0};
    for (size_t k = 0; k < point_set->points; k++) {
        double radius = bearing_of(&self->guide, point_set->places[k], all->canvas->width).radius;
        if (radius >= MIDDLE && radius <= BEYOND)
            continue;
        counts[radius > BEYOND]++;
        for (size_t c = 0; c < GUIDED_CLUSTERS; c++)
            shares[radius > BEYOND][c] += membership(point_set, c, k);
    }
    memset(degrees, 0, all->canvas->cells * sizeof *degrees);
    for (size_t c = 0; c < GUIDED_CLUSTERS; c++) {
        double in = shares[IN][c] * counts[OUT], out = shares[OUT][c] * counts[IN];
        float degree = in + out > 0 ? (float)(in / (in + out)) : 0.5F;
        for (size_t k = 0; k < point_set->points; k++)
            degrees[point_set->places[k]] += degree * membership(point_set, c, k);
    }
}

/* Returns the mean of the piece's width and height, as shares of the box's. */
static double keep_largest(series *all, slice *self)
{
    const fos_canvas *canvas = all->canvas;
    size_t largest = 0;
    double *areas = memset(all->tallies, 0, (fos_label(canvas, self->lesion) + 1) * sizeof *areas);
    for (size_t i = 0; i < canvas->cells; i++)
        if (self->lesion[i] && ++areas[canvas->labels[i]] > areas[largest])
            largest = canvas->labels[i];
    if (largest == 0)
        return 0;
    ctx_point low = {INFINITY, INFINITY}, high = {0, 0};
    for (size_t i = 0; i < canvas->cells; i++) {
        self->lesion[i] = canvas->labels[i] == largest;
        if (self->lesion[i]) {
            ctx_point at = point_of(i, canvas->width);
            low = (ctx_point){fmin(low.x, at.x), fmin(low.y, at.y)};
            high = (ctx_point){fmax(high.x, at.x), fmax(high.y, at.y)};
        }
    }
    const guide *box = &self->guide;
    if (box->kind != BY_BOX)
        return 1;
    return ((high.x - low.x) / box->half.x + (high.y - low.y) / box->half.y) / 4 / box->section;
}

static void draw_from_guide(series *all, slice *self, const fos_point_set *point_set)
{
    const fos_canvas *canvas = all->canvas;
    float *degrees = all->fields[0], *scores = all->fields[1];
    judge_clusters(all, self, point_set, degrees);
    fos_blur(canvas, degrees, GRAIN_MM * self->millimetre, degrees);
    memset(scores, 0, canvas->cells * sizeof *scores);
    for (size_t k = 0; k < point_set->points; k++) {
        size_t i = point_set->places[k];
        bearing at = bearing_of(&self->guide, i, canvas->width);
        double expected = fmin(fmax(0.5 + (GUIDE_EDGE - at.radius) / GUIDE_SOFTNESS, 0), 1);
        if (at.reach < 1)
            scores[i] = (float)((1 - GUIDE_WEIGHT) * degrees[i] + GUIDE_WEIGHT * expected);
    }
    for (int step = 0; step < THRESHOLDS; step++) {
        for (size_t i = 0; i < canvas->cells; i++)
            self->lesion[i] = scores[i] > (float)(0.5 - step * THRESHOLD_STEP);
        if (keep_largest(all, self) >= TIGHT)
            break;
    }
    fos_fill_holes(canvas, self->lesion);
}

static void fill_point_set(const series *all, const uint8_t *cells, const float *values,
                           size_t clusters, fos_point_set *point_set, fos_arena *arena)
{
    size_t points = 0;
    for (size_t i = 0; i < all->canvas->cells; i++)
        points += cells[i];
    double *levels = FOS_TAKE(arena, double, points);
    uint32_t *places = FOS_TAKE(arena, uint32_t, points);
    *point_set = (fos_point_set){.features = 1,
                                 .values = levels,
                                 .places = places,
                                 .centres = FOS_TAKE(arena, double, clusters),
                                 .lower = FOS_TAKE(arena, float, clusters *points),
                                 .upper = FOS_TAKE(arena, float, clusters *points)};
    for (size_t i = 0; !arena->failed && i < all->canvas->cells; i++)
        if (cells[i]) {
            levels[point_set->points] = rintf(values[i] * LEVELS);
            places[point_set->points++] = (uint32_t)i;
        }
}

static int outline(series *all, const method *way, const fos_component *clusterer, fos_error *error)
{
    fos_arena arena = {0};
    fos_point_set *point_sets = FOS_TAKE(&arena, fos_point_set, all->count);
    for (size_t z = 0; z < all->count && !arena.failed; z++)
        if (way->gather(all, &all->slices[z], all->masks[0], all->fields[0]))
            fill_point_set(all, all->masks[0], all->fields[0], way->clusters, &point_sets[z],
                           &arena);
    const fos_clusterer *api = clusterer->plugin->api;
    int status = arena.failed ? fos_fail_memory(error)
                              : api->cluster(clusterer->params, point_sets, all->count,
                                             way->clusters, error);
    for (size_t z = 0; status == 0 && z < all->count; z++)
        if (point_sets[z].points)
            way->draw(all, &all->slices[z], &point_sets[z]);
    fos_arena_free(&arena);
    return status;
}

int outline_blobs(series *all, const fos_component *clusterer, fos_error *error)
{
    return outline(all, &(method){BLOB_CLUSTERS, gather_brain, draw_from_blobs}, clusterer, error);
}

int outline_guided(series *all, const fos_component *clusterer, fos_error *error)
{
    return outline(all, &(method){GUIDED_CLUSTERS, gather_window, draw_from_guide}, clusterer,
                   error);
}
