/* Only the segments that are asked for are drawn, on the box around them: a structure set may have
 * a hundred, and some that are no regions. Each pixel holds its segment's number, and segments that
 * overlap go to separate layers. */
#include "mask.h"

#include "sketch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint32_t layers; /* a bit for each */
enum { MOST_LAYERS = 32 };

int sketch_add(sketch *onto, dicom_run run, fos_error *error)
{
    if (onto->count == DICOM_MOST_RUNS)
        return fos_fail(error, "its segments are too scattered to be outlines");
    if (onto->count == onto->capacity) {
        size_t capacity = onto->capacity ? 2 * onto->capacity : 1024;
        dicom_run *runs = realloc(onto->runs, capacity * sizeof *runs);
        if (!runs)
            return fos_fail_memory(error);
        onto->runs = runs;
        onto->capacity = capacity;
    }
    onto->runs[onto->count++] = run;
    return 0;
}

/* A name stands as it is only if the user has given it. Returns whether the labels choose it. */
static bool describe(fos_segment *to, const dicom_segment *from, const fos_labels *labels)
{
    bool is_named = false, is_numbered = false;
    for (size_t i = 0; i < labels->segments.count; i++)
        is_named |= strcasecmp(labels->segments.items[i], from->name) == 0;
    for (size_t i = 0; i < labels->count; i++)
        is_numbered |= labels->values[i] == from->number;
    *to = (fos_segment){.label = from->number};
    snprintf(to->name, sizeof to->name, "%s", is_named ? from->name : from->shown);
    return is_named || is_numbered;
}

/* The only segment that holds something. Points count only if there is nothing else. */
static int choose_only(const dicom_drawing *drawing, fos_segment *segments, bool *chosen,
                       fos_error *error)
{
    bool has_lines = false;
    for (size_t c = 0; c < drawing->contour_count; c++)
        has_lines |= drawing->contours[c].shape != DICOM_POINT;
    for (size_t c = 0; c < drawing->contour_count; c++)
        chosen[drawing->contours[c].segment] |=
            !has_lines || drawing->contours[c].shape != DICOM_POINT;
    for (size_t r = 0; r < drawing->run_count; r++)
        chosen[drawing->runs[r].segment] = true;
    size_t count = 0;
    for (size_t s = 0; s < drawing->segment_count; s++)
        count += chosen[s];
    if (count <= 1)
        return 0;
    for (size_t s = 0, kept = 0; s < drawing->segment_count; s++)
        if (chosen[s])
            segments[kept++] = segments[s];
    return fos_refuse_segments(segments, count, error);
}

static int choose(const dicom_drawing *drawing, const fos_labels *labels, fos_segment *segments,
                  bool *chosen, fos_error *error)
{
    for (size_t s = 0; s < drawing->segment_count; s++)
        chosen[s] = describe(&segments[s], &drawing->segments[s], labels);
    return labels->count + labels->segments.count ? 0
                                                  : choose_only(drawing, segments, chosen, error);
}

static int check_space(const dicom_header *header, const dicom_drawing *drawing, const bool *chosen,
                       const fos_image *image, fos_error *error)
{
    if (!image && header->content == DICOM_SEGMENTATION)
        return 0;
    if (!image || !image->has_place)
        return fos_fail(error, "its outlines are laid by their position, and the image does not "
                               "say where it lies; name the series that they were drawn on");
    uint32_t frame = (uint32_t)header->frame;
    bool is_elsewhere = header->content == DICOM_SEGMENTATION && frame && frame != image->frame;
    for (const dicom_contour *c = drawing->contours; c < drawing->contours + drawing->contour_count;
         c++)
        is_elsewhere |= chosen[c->segment] && c->frame && c->frame != image->frame;
    if (image->frame && is_elsewhere)
        return fos_fail(error, "it was drawn in another frame of reference than the image's, so "
                               "their positions cannot be compared; name the series that it was "
                               "drawn on, or register the two and export it again");
    return 0;
}

/* Moves the runs and the origin to the corner of the box around them, and gives its size. */
static void crop(sketch *drawn, size_t size[3])
{
    uint32_t low[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX}, high[3] = {0};
    dicom_run *end = drawn->runs + drawn->count;
    for (const dicom_run *run = drawn->runs; run < end; run++) {
        const uint32_t first[] = {run->x, run->y, run->z};
        for (int axis = 0; axis < 3; axis++) {
            uint32_t past = first[axis] + (axis ? 1 : run->length);
            low[axis] = first[axis] < low[axis] ? first[axis] : low[axis];
            high[axis] = past > high[axis] ? past : high[axis];
        }
    }
    for (dicom_run *run = drawn->runs; run < end; run++)
        *run = (dicom_run){run->segment, run->x - low[0], run->y - low[1], run->z - low[2],
                           run->length};
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = high[axis] - low[axis];
        for (int k = 0; k < 3; k++)
            drawn->origin[k] += low[axis] * drawn->steps[3 * axis + k];
    }
}

static size_t start_of(const dicom_run *run, const size_t size[3])
{
    return (run->z * size[1] + run->y) * size[0] + run->x;
}

static int by_segment(const void *first, const void *second)
{
    uint32_t a = ((const dicom_run *)first)->segment, b = ((const dicom_run *)second)->segment;
    return (a > b) - (a < b);
}

/* Gives each segment the first layer in which its pixels are free. Returns their count, or 0. */
static size_t assign_layers(const sketch *drawn, const size_t size[3], fos_segment *segments,
                            fos_error *error)
{
    qsort(drawn->runs, drawn->count, sizeof(dicom_run), by_segment);
    const dicom_run *end = drawn->runs + drawn->count;
    if (drawn->runs->segment == end[-1].segment)
        return 1;
    layers *taken = calloc(size[0] * size[1] * size[2], sizeof *taken);
    size_t count = 0;
    for (const dicom_run *first = drawn->runs, *next; taken && first < end; first = next) {
        layers met = 0;
        for (next = first; next < end && next->segment == first->segment; next++)
            for (size_t x = 0, start = start_of(next, size); x < next->length; x++)
                met |= taken[start + x];
        size_t layer = segments[first->segment].channel = (size_t)__builtin_ctzll(~(uint64_t)met);
        count = layer < count ? count : layer + 1;
        for (const dicom_run *run = first; count <= MOST_LAYERS && run < next; run++)
            for (size_t x = 0, start = start_of(run, size); x < run->length; x++)
                taken[start + x] |= (layers)1 << layer;
    }
    if (!taken)
        (void)fos_fail_memory(error);
    else if (count > MOST_LAYERS)
        fos_error_set(error, "over %d of the chosen segments overlap; choose fewer", MOST_LAYERS);
    free(taken);
    return count > MOST_LAYERS ? 0 : count;
}

static void paint(const sketch *drawn, const fos_segment *segments, fos_image *mask)
{
    size_t bytes = fos_pixel_bytes(mask->type), step = mask->channels * bytes;
    memset(mask->pixels, 0, fos_image_bytes(mask));
    for (const dicom_run *run = drawn->runs; run < drawn->runs + drawn->count; run++) {
        const fos_segment *segment = &segments[run->segment];
        size_t first = start_of(run, mask->size) * mask->channels + segment->channel;
        fos_image_put(mask, first, 1, &segment->label);
        char *value = (char *)mask->pixels + first * bytes;
        if (step == 1)
            memset(value, *value, run->length);
        else
            for (size_t x = 1; x < run->length; x++)
                memcpy(value + x * step, value, bytes);
    }
}

static int develop(sketch *drawn, fos_segment *segments, size_t count, fos_image *mask,
                   fos_error *error)
{
    size_t size[] = {1, 1, 1};
    if (drawn->count)
        crop(drawn, size);
    /* The first shaping refuses a box past the limits. */
    if (fos_image_shape(mask, FOS_UINT8, size, 1, error))
        return -1;
    *(uint8_t *)mask->pixels = 0;
    if (!drawn->count)
        return 0;
    double highest = 0;
    for (size_t s = 0; s < count; s++)
        highest = segments[s].label > highest ? segments[s].label : highest;
    for (size_t s = 0; s < count; s++) /* 0 is the background, but a structure may be numbered so */
        segments[s].label = segments[s].label ? segments[s].label : ++highest;
    fos_pixel type = highest <= UINT8_MAX    ? FOS_UINT8
                     : highest <= UINT16_MAX ? FOS_UINT16
                                             : FOS_FLOAT64;
    size_t channels = assign_layers(drawn, size, segments, error);
    if (!channels || fos_image_shape(mask, type, size, channels, error) ||
        fos_image_place(mask, drawn->origin, drawn->steps, error))
        return -1;
    mask->stacked = channels > 1;
    paint(drawn, segments, mask);
    return 0;
}

static int draw(sketch *onto, const dicom_header *header, const dicom_drawing *drawing,
                const bool *chosen, const fos_image *image, fos_error *error)
{
    if (check_space(header, drawing, chosen, image, error))
        return -1;
    if (header->content == DICOM_STRUCTURES)
        return sketch_contours(onto, drawing, chosen, image, error);
    if (sketch_frames(onto, drawing, chosen, image, error))
        return -1;
    return drawing->was_cut ? fos_remark(error, "the mask's fractions were cut at one half") : 0;
}

int dicom_make_mask(const dicom_header *header, const dicom_drawing *drawing,
                    const fos_mask_use *use, fos_image *mask, fos_error *error)
{
    if (*drawing->fault)
        return fos_fail(error, "%s", drawing->fault);
    bool chosen[DICOM_MOST_SEGMENTS];
    sketch drawn = {0};
    fos_segment *segments = calloc(drawing->segment_count + 1, sizeof *segments);
    int status =
        segments ? choose(drawing, &use->labels, segments, chosen, error) : fos_fail_memory(error);
    status = status ? status : draw(&drawn, header, drawing, chosen, use->image, error);
    if (status >= 0 && develop(&drawn, segments, drawing->segment_count, mask, error))
        status = -1;
    free(drawn.runs);
    if (status < 0) {
        free(segments);
        return -1;
    }
    mask->segments = segments;
    mask->segment_count = drawing->segment_count;
    mask->frame = (uint32_t)header->frame | 1;
    return status;
}
