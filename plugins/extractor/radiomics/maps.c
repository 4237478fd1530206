/* Maps are made family by family, so only one family's values are in memory, and only for the
 * region's pixels. A tile is a part of one span, and then one finished map. */
#include "maps.h"

#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>

/* Longer spans are cut, so that a strip stays in the processor's cache. */
enum { MOST_WINDOWS = 128 };

typedef struct rad_mapper {
    rad_scratch scratch;
    size_t failed; /* the first tile that did, or SIZE_MAX */
    fos_error error;
} rad_mapper;

/* One job's maps. */
typedef struct batch {
    const rad_mapping *mapping;
    rad_windows windows;
    size_t *features, count;
    float *values; /* [feature][pixel of the region]; NULL if they are undefined */
} batch;

static void place_box(rad_mapping *self, const rad_volume *volume, const fos_image *image)
{
    fos_image *box = &self->box;
    *box = (fos_image){.type = FOS_FLOAT32, .channels = 1, .has_depth = image->has_depth};
    fos_image_copy_geometry(box, image);
    double first[3];
    for (int axis = 0; axis < 3; axis++) {
        box->size[axis] = self->centres.box[axis];
        box->spacing[axis] *= volume->step[axis];
        first[axis] = volume->start[axis] + (double)self->centres.corner[axis] * volume->step[axis];
    }
    fos_image_locate(image, first, box->origin);
    box->has_place = true; /* at least within the image */
}

static int widen(const rad_mapping *self, rad_case *roi, rad_scratch *scratch)
{
    rad_outline *outline = &roi->outline;
    for (int axis = 0; axis < 3; axis++) {
        size_t *corner = &outline->corner[axis], radius = (size_t)roi->settings->radius;
        size_t end = *corner + self->centres.box[axis] + radius;
        *corner -= rad_least(*corner, radius);
        outline->box[axis] = rad_least(end, roi->volume.size[axis]) - *corner;
    }
    uint8_t *inside = RAD_TAKE(scratch, uint8_t, rad_product(outline->box));
    if (!inside)
        return -1;
    outline->inside = memset(inside, 1, rad_product(outline->box));
    return rad_trace(outline, scratch);
}

int rad_start_mapping(rad_mapping *mapping, rad_case *roi, const fos_image *image,
                      rad_scratch *scratch, fos_error *error)
{
    size_t pixels = 1;
    for (int axis = 0; axis < 3; axis++) {
        mapping->radius[axis] =
            rad_is_barred(roi->barred, axis) ? 0 : (size_t)roi->settings->radius;
        pixels *= 2 * mapping->radius[axis] + 1;
    }
    if (pixels > RAD_MAX_WINDOW)
        return fos_fail(
            error,
            "a radius of %d gives windows of %zu voxels, and the limit is %d; lower it, "
            "or resample to a coarser grid",
            roi->settings->radius, pixels, RAD_MAX_WINDOW);
    mapping->centres = roi->outline;
    place_box(mapping, &roi->volume, image);
    size_t *before = RAD_TAKE(scratch, size_t, roi->outline.span_count);
    mapping->threads = calloc(fos_tiles_threads(), sizeof *mapping->threads);
    if (!before || !mapping->threads || (!roi->settings->masked && widen(mapping, roi, scratch)))
        return fos_fail_memory(error);
    for (size_t s = 0; s < mapping->centres.span_count; s++)
        before[s] = s ? before[s - 1] + mapping->centres.spans[s - 1].length : 0;
    mapping->before = before;
    return 0;
}

void rad_end_mapping(rad_mapping *mapping)
{
    for (size_t t = 0; mapping->threads && t < fos_tiles_threads(); t++)
        rad_scratch_free(&mapping->threads[t].scratch);
    free(mapping->threads);
    mapping->threads = NULL;
}

static int measure_span(const batch *all, size_t span, rad_scratch *scratch, fos_error *error)
{
    const rad_outline *centres = &all->mapping->centres, *whole = &all->windows.roi->outline;
    rad_span rest = centres->spans[span];
    rest.x = (uint16_t)(rest.x + centres->corner[0] - whole->corner[0]);
    rest.y = (uint16_t)(rest.y + centres->corner[1] - whole->corner[1]);
    rest.z = (uint16_t)(rest.z + centres->corner[2] - whole->corner[2]);
    for (size_t done = 0; done < rest.length; done += MOST_WINDOWS, scratch->taken = 0) {
        rad_span part = {(uint16_t)(rest.x + done), rest.y, rest.z,
                         (uint16_t)rad_least(rest.length - done, MOST_WINDOWS)};
        rad_result *results = RAD_TAKE(scratch, rad_result, MOST_WINDOWS);
        if (!results || rad_measure_windows(&all->windows, part, scratch, results))
            return fos_fail_memory(error);
        for (size_t f = 0; f < all->count; f++) {
            const rad_meaning *column = &all->mapping->columns->meanings[all->features[f]];
            float *to = all->values + f * centres->pixels + all->mapping->before[span] + done;
            for (size_t i = 0; i < part.length; i++)
                to[i] = (float)(column->merged ? results[i].merged
                                               : results[i].separate)[column->measure];
        }
    }
    return 0;
}

static int deliver(const batch *all, size_t index, rad_scratch *scratch, fos_error *error)
{
    const rad_mapping *mapping = all->mapping;
    const rad_outline *centres = &mapping->centres;
    const char *name = mapping->columns->names[all->features[index]];
    fos_image map = mapping->box;
    float *pixels = map.pixels = RAD_TAKE(scratch, float, fos_image_pixels(&map));
    if (!pixels)
        return fos_fail_memory(error);
    float outside = strtof(mapping->columns->images->settings->outside, NULL);
    for (size_t i = 0, count = fos_image_pixels(&map); i < count; i++)
        pixels[i] = outside;
    size_t next = index * centres->pixels;
    bool is_infinite = false;
    RAD_EACH_SPAN (span, centres) {
        float *row = pixels + (span->z * map.size[1] + span->y) * map.size[0] + span->x;
        for (size_t i = 0; i < span->length; i++) {
            row[i] = all->values ? all->values[next++] : NAN;
            is_infinite |= isinf(row[i]) != 0;
        }
    }
    if (is_infinite)
        return fos_fail(error,
                        "the map of %s is too large for single precision; set normalize = "
                        "true",
                        name);
    return mapping->sink->take(mapping->sink->context, all->features[index],
                               &(fos_map){map, centres->inside}, error);
}

typedef struct tiling {
    const batch *all;
    int (*run)(const batch *all, size_t tile, rad_scratch *scratch, fos_error *error);
} tiling;

static void run_tile(void *context, size_t tile, size_t thread)
{
    const tiling *work = context;
    rad_mapper *own = &work->all->mapping->threads[thread];
    own->scratch.taken = 0;
    if (tile < own->failed && work->run(work->all, tile, &own->scratch, &own->error))
        own->failed = tile;
}

/* The error is that of the first tile that failed, on any number of threads. */
static int run_tiles(tiling work, size_t count, fos_error *error)
{
    rad_mapper *threads = work.all->mapping->threads, *first = threads;
    for (size_t t = 0; t < fos_tiles_threads(); t++)
        threads[t].failed = SIZE_MAX;
    fos_tiles_run(count, run_tile, &work);
    for (size_t t = 0; t < fos_tiles_threads(); t++)
        first = threads[t].failed < first->failed ? &threads[t] : first;
    if (first->failed == SIZE_MAX)
        return 0;
    *error = first->error;
    return -1;
}

/* Narrows the job to the measures that have maps. */
static void choose_features(batch *all, size_t image, size_t job)
{
    const rad_columns *columns = all->mapping->columns;
    rad_job *own = &all->windows.job;
    *own = columns->agendas[image].jobs[job];
    own->separate = own->merged = 0;
    for (size_t f = 0; f < columns->count; f++) {
        const rad_meaning *column = &columns->meanings[f];
        if (column->image != &columns->images[image] || column->job != job ||
            !column->family->is_local)
            continue;
        all->features[all->count++] = f;
        *(column->merged ? &own->merged : &own->separate) |= (uint64_t)1 << column->measure;
    }
}

static const double *spread_intensities(const rad_case *roi, rad_scratch *scratch)
{
    double *cells = RAD_ZEROS(scratch, double, roi->grid.cells);
    if (!cells)
        return NULL;
    const double *next = roi->intensities.of;
    RAD_EACH_SPAN (span, &roi->outline) {
        memcpy(cells + rad_cell(&roi->grid, span), next, span->length * sizeof *next);
        next += span->length;
    }
    return cells;
}

static int map_job(batch *all, rad_scratch *scratch, fos_error *error)
{
    const rad_mapping *mapping = all->mapping;
    const rad_case *roi = all->windows.roi;
    if (roi) {
        all->values = RAD_TAKE(scratch, float, all->count * mapping->centres.pixels);
        if (all->windows.job.family->needs < RAD_TEXTURE)
            all->windows.intensities = spread_intensities(roi, scratch);
        if (scratch->failed)
            return fos_fail_memory(error);
        if (run_tiles((tiling){all, measure_span}, mapping->centres.span_count, error))
            return -1;
        rad_scratch_retire(scratch, all->windows.intensities);
    }
    return run_tiles((tiling){all, deliver}, all->count, error)
               ? -1
               : mapping->sink->advance(mapping->sink->context, error);
}

int rad_map_image(rad_mapping *mapping, const rad_case *roi, size_t image, rad_scratch *scratch,
                  fos_error *error)
{
    size_t *features = RAD_TAKE(scratch, size_t, mapping->columns->count), taken = scratch->taken;
    if (!features)
        return fos_fail_memory(error);
    for (size_t job = 0; job < mapping->columns->agendas[image].count; job++) {
        batch all = {mapping, {.roi = roi, .radius = mapping->radius}, .features = features};
        choose_features(&all, image, job);
        if (all.count && map_job(&all, scratch, error))
            return -1;
        scratch->taken = taken;
    }
    return 0;
}
