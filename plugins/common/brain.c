/* The skull is the depth at which the median signal has fallen farthest from the scalp's. Tissue is
 * whatever lies below it and is not much darker than the middle of the head. An opening cuts the
 * thin bridges to the scalp, the pieces that lie deep are kept, and a closing takes in the sulci
 * and the ventricles. An image that is already stripped shows no such fall, and keeps its outline.
 *
 * At the skull base the result also holds the orbits and parts of the face. */
#include "brain.h"

#include "sample.h"

#include <foschia/vector.h>

#include <string.h>

static const double HEAD_WIDTH_MM = 160, WIDEST_FRAME_MM = 400;
enum { SKULL_REACH_MM = 26, DEEPEST_MM = 40, BELOW_SKULL_MM = 8 };
static const float SKULL_DIP = 0.25F, TISSUE_SHARE = 0.6F;
static const double LEAST_SHARE_AROUND_FILL = 0.1;
static const double GRAIN_MM = 0.7, BRIDGE_MM = 3, REGROWTH_MM = 3.5, SULCUS_MM = 6;

void fos_sketch_open(fos_sketch *sketch, const fos_image *image, fos_arena *arena)
{
    double width = (double)image->size[0] * image->spacing[0];
    double height = (double)image->size[1] * image->spacing[1];
    double step =
        fmax(fmin(image->spacing[0], image->spacing[1]), fmax(width, height) / FOS_SKETCH_SIDE);
    ctx_grid grid = {.step = step,
                     .width = (int)fmax(round(width / step), 1),
                     .height = (int)fmax(round(height / step), 1)};
    grid.corner = (ctx_point){(width - grid.width * step) / 2, (height - grid.height * step) / 2};
    size_t cells = (size_t)grid.width * (size_t)grid.height;
    *sketch = (fos_sketch){.image = image,
                           .grid = grid,
                           .values = FOS_TAKE(arena, float, cells),
                           .depth = FOS_TAKE(arena, uint8_t, cells),
                           .brain = FOS_TAKE(arena, uint8_t, cells),
                           .head = FOS_TAKE(arena, ctx_head, 1),
                           .spare = FOS_TAKE(arena, float, cells + 1),
                           .refilled = FOS_TAKE(arena, float, image->size[0] * image->size[1]),
                           .tissue = FOS_TAKE(arena, uint8_t, cells),
                           .sums = FOS_TAKE(arena, uint32_t, 2 * (cells + 1))};
    fos_canvas_open(&sketch->canvas, grid.width, grid.height, arena);
}

double fos_sketch_cell(const fos_sketch *sketch, int axis, double pixel)
{
    double corner = axis ? sketch->grid.corner.y : sketch->grid.corner.x;
    return ((pixel + 0.5) * sketch->image->spacing[axis] - corner) / sketch->grid.step - 0.5;
}

float fos_sketch_median(const fos_sketch *sketch, const float *values, const uint8_t *mask)
{
    ctx_sample under = {sketch->spare, 0};
    for (size_t i = 0; i < sketch->canvas.cells; i++) {
        under.values[under.count] = values[i];
        under.count += mask[i];
    }
    return (float)ctx_quantile(under, 0.5);
}

/* Down to `deepest` whole millimetres. */
static void sound_depths(fos_sketch *sketch, int deepest)
{
    const ctx_grid *grid = &sketch->grid;
    double depths[DEEPEST_MM + FOS_LANES];
    for (size_t depth = 0; depth < FOS_COUNT(depths); depth++)
        depths[depth] = (double)depth * sketch->millimetre * grid->step;
    for (int y = 0; y < grid->height; y++) {
        ctx_span spans[FOS_LANES];
        for (int depth = 0; depth <= deepest; depth++) {
            if (depth % FOS_LANES == 0)
                ctx_head_spans(sketch->head, grid, y, depths + depth, spans);
            ctx_span span = spans[depth % FOS_LANES];
            if (span.first >= span.end)
                break;
            memset(&sketch->depth[y * grid->width + span.first], depth + 1,
                   (size_t)(span.end - span.first));
        }
    }
}

/* Sorts the head's values into `spare`. Those of `depth` d end up at [ends[d - 1], ends[d]). */
static void sort_by_depth(fos_sketch *sketch, size_t *ends)
{
    size_t next[DEEPEST_MM + 2] = {0};
    const uint8_t *depth = sketch->depth;
    size_t cells = sketch->canvas.cells;
    for (size_t i = 0; i < cells; i++)
        if (depth[i]) /* what is outside the head has no use, and would only wait on one counter */
            ends[depth[i]]++;
    for (int d = 1; d <= DEEPEST_MM + 1; d++) {
        next[d] = ends[d - 1];
        ends[d] += ends[d - 1];
    }
    for (size_t i = 0; i < cells; i++)
        if (depth[i])
            sketch->spare[next[depth[i]]++] = sketch->values[i];
}

static float median_between(const fos_sketch *sketch, size_t first, size_t end)
{
    return (float)ctx_quantile((ctx_sample){sketch->spare + first, end - first}, 0.5);
}

/* On the scale of `depth`; 0 if there is no skull. */
static int find_skull(const fos_sketch *sketch, const size_t *ends)
{
    float peak = 0, deepest_dip = 0;
    int skull = 0;
    bool is_clear = false;
    for (int d = 1; d <= SKULL_REACH_MM; d++) {
        float signal = median_between(sketch, ends[d - 1], ends[d]); /* NaN changes nothing */
        peak = signal > peak ? signal : peak;
        if (peak - signal > deepest_dip) {
            deepest_dip = peak - signal;
            skull = d;
            is_clear = deepest_dip > SKULL_DIP * peak;
        }
    }
    return is_clear || ctx_head_has_skull(sketch->head) ? skull : 0;
}

static void keep_deep_pieces(fos_sketch *sketch, int least_depth)
{
    const fos_canvas *canvas = &sketch->canvas;
    size_t pieces = fos_label(canvas, sketch->brain);
    uint32_t *areas = memset(sketch->sums, 0, 2 * (pieces + 1) * sizeof *areas);
    uint32_t *depths = areas + pieces + 1;
    const uint32_t *labels = canvas->labels;
    uint8_t *brain = sketch->brain;
    size_t cells = canvas->cells;
    for (size_t i = 0; i < cells;) {
        uint32_t piece = labels[i], area = 0, depth = 0;
        for (; i < cells && labels[i] == piece; i++, area++)
            depth += sketch->depth[i];
        areas[piece] += area;
        depths[piece] += piece ? depth : 0;
    }
    for (size_t i = 0; i < cells; i++)
        brain[i] = depths[labels[i]] > (uint32_t)least_depth * areas[labels[i]];
}

static void strip_skull(fos_sketch *sketch)
{
    const fos_canvas *canvas = &sketch->canvas;
    size_t ends[DEEPEST_MM + 2] = {0};
    sort_by_depth(sketch, ends);
    int skull = find_skull(sketch, ends);
    float middle = median_between(sketch, ends[skull + BELOW_SKULL_MM], ends[DEEPEST_MM + 1]);

    double mm = sketch->millimetre;
    uint8_t *tissue = sketch->tissue, *brain = sketch->brain;
    const uint8_t *depth = sketch->depth;
    float *smooth = sketch->spare;
    size_t cells = canvas->cells;
    fos_blur(canvas, sketch->values, GRAIN_MM * mm, smooth);
    for (size_t i = 0; i < cells; i++)
        tissue[i] = (smooth[i] > TISSUE_SHARE * middle) & (depth[i] > skull);
    fos_erode(canvas, tissue, BRIDGE_MM * mm, brain);
    keep_deep_pieces(sketch, skull + BELOW_SKULL_MM);
    fos_dilate(canvas, brain, REGROWTH_MM * mm, brain);
    for (size_t i = 0; i < cells; i++)
        brain[i] &= tissue[i];
    fos_close_and_fill(canvas, brain, SULCUS_MM * mm);
    for (size_t i = 0; i < cells; i++) /* a closing can reach out to a nearby frame */
        brain[i] &= depth[i] > skull;
}

/* The value that most of a slice's frame holds, or NaN. */
static float fill_of(const float *values, size_t width, size_t height)
{
    size_t same = 0;
    for (size_t x = 0; x < width; x++)
        same += (values[x] == *values) + (values[(height - 1) * width + x] == *values);
    for (size_t y = 0; y < height; y++)
        same += (values[y * width] == *values) + (values[y * width + width - 1] == *values);
    return same > width + height ? *values : NAN;
}

/* Walks in from the frame, for as long as it meets only the fill or what has replaced it. */
static void refill_line(float *value, ptrdiff_t stride, size_t length, float fill, float black)
{
    for (size_t i = 0; i < length && (*value == fill || *value == black); i++) {
        *value = black;
        value += i + 1 < length ? stride : 0;
    }
}

/* Standardising a stripped brain leaves its background at 0, amid the values of tissue. So does
 * padding an image after that. Such a background becomes as dark as the darkest pixel, in a copy
 * that `slice` then points to. */
FOS_VECTORISED static void darken_background(fos_image *slice, float *values)
{
    size_t width = slice->size[0], height = slice->size[1];
    uint32_t darker = 0, brighter = 0;
    fos_image_floats(slice, 0, width * height, values);
    float fill = fill_of(values, width, height), black = fill;
    for (size_t i = 0; i < width * height; i++) {
        darker += values[i] < fill;
        brighter += values[i] > fill;
    }
    if ((double)(darker < brighter ? darker : brighter) <=
        LEAST_SHARE_AROUND_FILL * (double)(darker + brighter))
        return;
    for (size_t i = 0; i < width * height; i++)
        black = isfinite(values[i]) ? fos_min(black, values[i]) : black;
    for (size_t y = 0; y < height; y++) {
        refill_line(&values[y * width], 1, width, fill, black);
        refill_line(&values[y * width + width - 1], -1, width, fill, black);
    }
    for (size_t x = 0; x < width; x++) {
        refill_line(&values[x], (ptrdiff_t)width, height, fill, black);
        refill_line(&values[(height - 1) * width + x], -(ptrdiff_t)width, height, fill, black);
    }
    slice->type = FOS_FLOAT32;
    slice->pixels = values;
}

FOS_VECTORISED static void subtract_black(float *values, size_t count, float black)
{
    for (size_t i = 0; i < count; i++) {
        float signal = values[i] - black;
        values[i] = ((signal > 0) & (signal <= FLT_MAX)) ? signal : 0;
    }
}

/* All but the brain, with depths down to `deepest` millimetres. False if there is no head. */
static bool sketch_head(fos_sketch *sketch, size_t slice, int deepest)
{
    const ctx_grid *grid = &sketch->grid;
    const ctx_head *head = sketch->head;
    size_t cells = sketch->canvas.cells;
    fos_image flat = *sketch->image;
    flat.size[2] = 1;
    flat.pixels = (char *)flat.pixels + slice * fos_image_bytes(&flat);
    darken_background(&flat, sketch->refilled);
    bool has_head = ctx_find_head(sketch->head, &flat);

    ctx_resample(&flat, grid, sketch->values, sketch->head->line);
    float black = has_head ? head->black : INFINITY;
    for (size_t i = 0; !has_head && i < cells; i++)
        black = isfinite(sketch->values[i]) ? fos_min(black, sketch->values[i]) : black;
    subtract_black(sketch->values, cells, black);
    memset(sketch->depth, 0, cells);
    memset(sketch->brain, 0, cells);
    sketch->millimetre = fmax(grid->width, grid->height) / WIDEST_FRAME_MM;
    if (!has_head)
        return false;
    double width = fmin(head->right - head->left, head->bottom - head->top); /* however it lies */
    sketch->millimetre = fmax(sketch->millimetre, width / grid->step / HEAD_WIDTH_MM);
    sketch->centre = (ctx_point){(head->centre.x - grid->corner.x) / grid->step - 0.5,
                                 (head->centre.y - grid->corner.y) / grid->step - 0.5};
    sound_depths(sketch, deepest);
    return true;
}

void fos_sketch_slice(fos_sketch *sketch, size_t slice)
{
    if (sketch_head(sketch, slice, DEEPEST_MM))
        strip_skull(sketch);
}

/* A pixel between two cells along one axis. */
typedef struct blend {
    int before, after;
    double share; /* of `after` */
} blend;

static blend blend_at(const fos_sketch *sketch, int axis, size_t pixel)
{
    int last = (axis ? sketch->grid.height : sketch->grid.width) - 1;
    double at = fos_sketch_cell(sketch, axis, (double)pixel);
    at = at < 0 ? 0 : at > last ? last : at;
    return (blend){(int)at, (int)at + ((int)at < last), at - (int)at};
}

/* A pixel of a row, up to which all lie before the cell `end` and blend nothing from it. */
static size_t pixel_before(const fos_sketch *sketch, size_t end)
{
    double place = ((double)end - 0.5) * sketch->grid.step + sketch->grid.corner.x;
    double pixel = place / sketch->image->spacing[0] - 0.5, width = (double)sketch->image->size[0];
    return (size_t)(end == (size_t)sketch->grid.width || pixel > width ? width
                    : pixel > 0                                        ? pixel
                                                                       : 0);
}

/* The first cell of a row, from `first` on, that is not `mark`; or else `end`. */
static size_t end_of_run(const uint8_t *row, size_t first, size_t end, uint8_t mark)
{
    const uint8_t *other = memchr(row + first, !mark, end - first);
    return other ? (size_t)(other - row) : end;
}

void fos_sketch_enlarge(const fos_sketch *sketch, const uint8_t *cells, uint8_t *pixels)
{
    size_t width = sketch->image->size[0], stride = (size_t)sketch->grid.width;
    for (size_t y = 0; y < sketch->image->size[1]; y++, pixels += width) {
        blend down = blend_at(sketch, 1, y);
        const uint8_t *above = cells + (size_t)down.before * stride;
        const uint8_t *below = cells + (size_t)down.after * stride;
        for (size_t x = 0; x < width; x++) {
            blend at = blend_at(sketch, 0, x);
            size_t first = (size_t)at.before;
            uint8_t mark = above[first];
            size_t end = end_of_run(below, first, end_of_run(above, first, stride, mark), mark);
            size_t alike = end > first ? pixel_before(sketch, end) : 0;
            if (alike > x) {
                memset(pixels + x, mark, alike - x);
                x = alike - 1;
                continue;
            }
            double upper = above[at.before] + at.share * (above[at.after] - above[at.before]);
            double lower = below[at.before] + at.share * (below[at.after] - below[at.before]);
            pixels[x] = upper + down.share * (lower - upper) >= 0.5;
        }
    }
}

static int find_part(const fos_image *image, bool whole_head, uint8_t *mask, fos_error *error)
{
    fos_arena arena = {0};
    fos_sketch sketch;
    fos_sketch_open(&sketch, image, &arena);
    int status = arena.failed ? fos_fail_memory(error) : 0;
    for (size_t z = 0; status == 0 && z < image->size[2]; z++) {
        if (whole_head)
            sketch_head(&sketch, z, 0);
        else
            fos_sketch_slice(&sketch, z);
        fos_sketch_enlarge(&sketch, whole_head ? sketch.depth : sketch.brain,
                           mask + z * image->size[0] * image->size[1]);
    }
    fos_arena_free(&arena);
    return status;
}

int fos_find_brain(const fos_image *image, uint8_t *mask, fos_error *error)
{
    return find_part(image, false, mask, error);
}

int fos_find_head(const fos_image *image, uint8_t *mask, fos_error *error)
{
    return find_part(image, true, mask, error);
}
