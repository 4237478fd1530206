/* Loads a case's images and mask, wherever they are. */
#include "lib/cases/source.h"
#include "lib/image/overlay.h"

#include <foschia/activity.h>
#include <foschia/cohort.h>
#include <foschia/filter.h>
#include <foschia/reader.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A run's length takes seven bits a byte, the lowest first. The eighth says that more follow. */
enum { DIGIT_BITS = 7, MORE = 1 << DIGIT_BITS, MOST_BITS = 35 };

/* Runs of 0 and of 1 take turns. Returns their bytes, and writes them unless `packed` is NULL. */
static size_t pack_runs(const uint8_t *at, const uint8_t *end, uint8_t *packed)
{
    size_t size = 0;
    for (int mark = 0; at < end; mark = !mark) {
        const uint8_t *next = memchr(at, !mark, (size_t)(end - at));
        size_t run = (size_t)((next ? next : end) - at);
        at += run;
        do {
            if (packed)
                packed[size] = (uint8_t)(run < MORE ? run : run | MORE);
            size++;
        } while (run >>= DIGIT_BITS);
    }
    return size;
}

fos_bytes fos_pack_outline(const fos_image *mask)
{
    const uint8_t *start = mask->pixels, *end = start + fos_image_pixels(mask);
    uint8_t *packed = malloc(pack_runs(start, end, NULL) + 1);
    return (fos_bytes){packed, packed ? pack_runs(start, end, packed) : 0};
}

/* A slice's outline has no place, so that it suits every sequence of its size. */
static int unpack_outline(fos_bytes outline, const fos_image *image, fos_image *mask,
                          fos_error *error)
{
    if (fos_image_shape(mask, FOS_UINT8, image->size, 1, error))
        return -1;
    if (fos_image_dimensions(image) == 3)
        fos_image_copy_geometry(mask, image);
    const uint8_t *packed = outline.bytes;
    size_t pixels = fos_image_pixels(mask), done = 0, run = 0, used = 0;
    if (outline.size == 1 && packed[0] == 0) {
        memset(mask->pixels, 0, pixels);
        return 0;
    }
    for (int mark = 0, shift = 0; used < outline.size && shift < MOST_BITS; used++) {
        run |= (size_t)(packed[used] % MORE) << shift;
        shift += DIGIT_BITS;
        if (run > pixels - done)
            break;
        if (packed[used] < MORE) {
            memset((uint8_t *)mask->pixels + done, mark, run);
            done += run;
            mark = !mark;
            run = shift = 0;
        }
    }
    return used == outline.size && done == pixels
               ? 0
               : fos_fail(error, "the image has changed since it was outlined; run this again");
}

/* How far two grids that are stacked may differ: in millimetres, and in their cosines. */
static const double SAME_PLACE = 1e-2, SAME_DIRECTION = 1e-4;

bool fos_is_on_grid(const fos_image *image, const fos_image *grid, double slack)
{
    bool same = memcmp(image->size, grid->size, sizeof grid->size) == 0 &&
                image->has_place == grid->has_place && image->has_spacing == grid->has_spacing &&
                (slack > 0 || image->frame == grid->frame);
    for (int a = 0; a < 3; a++) {
        double stretch = fabs(image->spacing[a] - grid->spacing[a]) * (double)grid->size[a];
        same &= fabs(image->origin[a] - grid->origin[a]) + stretch <= slack * SAME_PLACE;
        for (int b = 0; b < 3; b++)
            same &= fabs(image->direction[a][b] - grid->direction[a][b]) <= slack * SAME_DIRECTION;
    }
    return same;
}

int fos_copy_image(fos_image *to, const fos_image *from, fos_error *error)
{
    if (fos_image_shape(to, from->type, from->size, from->channels, error))
        return -1;
    memcpy(to->pixels, from->pixels, fos_image_bytes(from));
    fos_image_copy_geometry(to, from);
    to->lossy = from->lossy;
    to->stacked = from->stacked;
    to->has_depth = from->has_depth;
    to->integers = from->integers;
    return 0;
}

/* An image with pixels and no capacity borrows them. Several channels are merged in place. */
static int load_from_memory(fos_image *to, const fos_image *from, bool is_read_only,
                            fos_error *error)
{
    if (!is_read_only || from->channels > 1 ||
        (uintptr_t)from->pixels % fos_pixel_bytes(from->type))
        return fos_copy_image(to, from, error);
    fos_image_free(to);
    *to = *from;
    to->capacity = to->segment_count = 0;
    to->segments = NULL;
    to->coloured = NULL;
    return 0;
}

int fos_keep_one_channel(fos_image *to, const fos_image *from, size_t channel, bool any_colour,
                         fos_error *error)
{
    if (channel)
        return fos_image_take_channel(to, from, channel, error);
    if (to != from && fos_copy_image(to, from, error))
        return -1;
    if (any_colour)
        fos_image_to_luma(to);
    return fos_image_to_grey(to, error);
}

static const char *name_of(const fos_input *input, const char *otherwise)
{
    return input->path ? input->path : input->name ? input->name : otherwise;
}

void fos_note_case(const fos_loaded *loaded)
{
    const fos_component *cohort = loaded->source->cohort;
    if (cohort)
        fos_activity_set(FOS_ON_ITEM, "case %zu of %s", loaded->given->number + 1,
                         cohort->plugin->name);
    else
        fos_activity_set(FOS_ON_ITEM, "the case of %s", loaded->image_name);
}

int fos_load_file(fos_loaded *into, const fos_source *source, size_t index, size_t file,
                  fos_error *error)
{
    const fos_case *given = into->given = &source->cases[index];
    into->source = source;
    into->image_name = "image";
    if (given->fault)
        return fos_fail(error, "%s", given->fault);
    if (source->cohort) {
        const fos_cohort *api = source->cohort->plugin->api;
        fos_note_case(into);
        return api->draw(source->cohort->params, given->number, &into->image, &into->mask, error);
    }
    const fos_input *input = &given->images[file];
    into->image_name = name_of(input, into->image_name);
    fos_note_case(into);
    if (input->image)
        return load_from_memory(&into->image, input->image, source->is_read_only, error);
    return fos_read_image(source->registry, into->image_name, &into->image, error);
}

int fos_load_sequence(fos_loaded *into, const fos_source *source, size_t index, size_t sequence,
                      const fos_component *filters, size_t filter_count, fos_error *error)
{
    const fos_sequence *own = &source->sequences[sequence];
    if (fos_load_file(into, source, index, own->file, error))
        return -1;
    fos_image *image = &into->image;
    int status = fos_keep_one_channel(image, image, own->channel, source->any_colour, error);
    status = fos_remarks_take(&into->remarks, status, error);
    status = status ? status : fos_perturb_image(source, image, error);
    for (size_t f = 0; status == 0 && f < filter_count; f++)
        status = fos_filter_apply(&filters[f], image, error);
    return status ? fos_fail_at(error, "%s", into->image_name) : 0;
}

static fos_labels labels_of(const fos_loaded *from, size_t position, bool of_drawing, double *own)
{
    *own = (double)from->given->label;
    if (from->given->label)
        return (fos_labels){.values = own, .count = 1};
    return of_drawing && from->source->presumes_label ? (fos_labels){0}
                                                      : from->source->regions[position].labels;
}

/* Those of all the regions together, for a reader that draws only what is asked for. */
static fos_labels gather_labels(const fos_loaded *from, fos_arena *arena)
{
    size_t regions = from->source->region_count, most = 0, numbered = 0, named = 0;
    double own;
    for (size_t r = 0; r < regions; r++) {
        const fos_labels labels = labels_of(from, r, true, &own);
        most += labels.count + labels.segments.count;
    }
    double *values = FOS_TAKE(arena, double, most);
    const char **names = FOS_TAKE(arena, const char *, most);
    for (size_t r = 0; !arena->failed && r < regions; r++) {
        const fos_labels labels = labels_of(from, r, true, &own);
        for (size_t i = 0; i < labels.count; i++)
            values[numbered++] = labels.values[i];
        for (size_t i = 0; i < labels.segments.count; i++)
            names[named++] = labels.segments.items[i];
    }
    return (fos_labels){values, numbered, {names, named}};
}

static int keep_layer(fos_loaded *into, fos_error *error)
{
    size_t layer = into->given->layer;
    fos_image *mask = &into->mask;
    if (layer > mask->channels)
        return fos_fail(error, "%s: there is no layer %zu: the mask has %zu, counted from 0",
                        into->mask_name, layer - 1, mask->channels);
    return layer && mask->channels > 1 ? fos_image_take_channel(mask, mask, layer, error) : 0;
}

static int read_mask(fos_loaded *into, const fos_image *image, fos_error *error)
{
    fos_arena arena = {0};
    const fos_mask_use use = {image, gather_labels(into, &arena)};
    int status = arena.failed ? fos_fail_memory(error)
                              : fos_read_mask_for(into->source->registry, into->mask_name, &use,
                                                  &into->mask, error);
    fos_arena_free(&arena);
    memcpy(into->grid.size, image->size, sizeof image->size);
    fos_image_copy_geometry(&into->grid, image);
    return fos_remarks_take(&into->remarks, status, error) ? -1 : keep_layer(into, error);
}

int fos_load_mask(fos_loaded *into, fos_error *error)
{
    const fos_case *given = into->given;
    if (!fos_has_mask(into->source, given))
        return fos_fail(error, "%s has no mask", into->image_name);
    if (given->outline.bytes) {
        into->mask_name = "the segmenter's outline";
        return unpack_outline(given->outline, &into->image, &into->mask, error)
                   ? fos_fail_at(error, "%s", into->image_name)
                   : 0;
    }
    into->mask_name = name_of(&given->mask, "mask");
    if (given->mask.path)
        return read_mask(into, &into->image, error);
    if (given->mask.image &&
        load_from_memory(&into->mask, given->mask.image, into->source->is_read_only, error))
        return -1;
    return keep_layer(into, error);
}

int fos_cut_region(fos_loaded *from, size_t position, const fos_image *image, fos_region *region,
                   fos_error *error)
{
    /* Outlines were drawn for one grid, and are drawn afresh for another. */
    bool is_drawn = from->given->mask.path && !from->given->outline.bytes && from->mask.frame;
    if (is_drawn && !fos_is_on_grid(image, &from->grid, 0) && read_mask(from, image, error))
        return -1;
    double own;
    const fos_labels labels = labels_of(from, position, is_drawn && from->mask.segment_count, &own);
    int status = fos_region_from_labels(region, &from->mask, image, &labels, error);
    if (status == FOS_REMARK && from->source->keeps_grids &&
        fos_overlay_require_grid(&from->mask, image, error))
        status = -1;
    status = fos_remarks_take(&from->remarks, status, error);
    if (status)
        fos_error_locate(error, "%s (the mask of %s)", from->mask_name, from->image_name);
    return status;
}

void fos_unload(fos_loaded *loaded)
{
    fos_image_free(&loaded->image);
    fos_image_free(&loaded->mask);
    fos_activity_clear(FOS_ON_ITEM);
}
