/* Segmentation after Zarinbal et al. 2015: enhance each slice, and cluster consecutive slices
 * together. The paper does not say which cluster is the tumour. Here a lesion is first located, by
 * asymmetry or by a hint, and clustering then draws its outline. A slice on which nothing is
 * located stays empty. */
#include "series.h"

#include "common/enhancement.h"

#include <foschia/vector.h>

#include <string.h>

/* In units of normal brain. It keeps a stray pixel from taking a cluster for itself. */
static const float BRIGHTEST = 8;
static const double GRAIN_MM = 0.5;

/* A seed is carried to the next slice while its outline keeps this share of its contrast. */
static const double KEPT_CONTRAST = 0.6, KEPT_LEVEL = 0.15;

typedef struct settings {
    fos_component clusterer;
    double evidence;
    bool enhance, hints;
} settings;

/* The brain's median, or without a brain the mean of whatever is not black. */
static float unit_of(const fos_sketch *sketch)
{
    float median = fos_sketch_median(sketch, sketch->values, sketch->brain);
    if (isnormal(median))
        return median;
    double sum = 0, count = 0;
    for (size_t i = 0; i < sketch->canvas.cells; i++) {
        sum += sketch->values[i];
        count += sketch->values[i] > 0;
    }
    return sum > 0 ? fos_max((float)(sum / count), FLT_MIN) : 1;
}

static void prepare(series *all, size_t z, const fos_enhancer *enhancer)
{
    slice *self = &all->slices[z];
    fos_sketch *sketch = &all->sketch;
    fos_sketch_slice(sketch, z);
    self->millimetre = sketch->millimetre;
    memcpy(self->brain, sketch->brain, all->canvas->cells);
    float unit = unit_of(sketch);
    for (size_t i = 0; i < all->canvas->cells; i++)
        self->values[i] = fos_min(sketch->values[i] / unit, BRIGHTEST);
    if (enhancer)
        fos_enhance(enhancer, self->values, self->brain);
    fos_blur(all->canvas, self->values, GRAIN_MM * self->millimetre, self->values);
}

static int open_series(series *all, const fos_series *given, size_t hints, fos_error *error)
{
    fos_arena *arena = &all->arena;
    fos_sketch_open(&all->sketch, given->slices, arena);
    all->canvas = &all->sketch.canvas;
    all->count = given->slices->size[2];
    size_t cells = all->canvas->cells;
    for (size_t i = 0; i < FOS_COUNT(all->fields); i++) {
        all->fields[i] = FOS_TAKE(arena, float, cells);
        all->masks[i] = FOS_TAKE(arena, uint8_t, cells);
    }
    all->tallies = FOS_TAKE(arena, double, 2 * (cells + 1));
    all->slices = FOS_TAKE(arena, slice, all->count);
    for (size_t z = 0; z < all->count && !arena->failed; z++)
        all->slices[z] = (slice){.values = FOS_TAKE(arena, float, cells),
                                 .brain = FOS_TAKE(arena, uint8_t, cells),
                                 .owners = FOS_TAKE(arena, uint8_t, cells),
                                 .lesion = FOS_TAKE(arena, uint8_t, cells)};
    if (arena->failed)
        return fos_fail_memory(error);
    for (const fos_hint *hint = given->hints; hints > 0; hint++, hints--)
        for (size_t z = hint->low[2]; z <= hint->high[2]; z++) {
            all->slices[z].hint = hint;
            if (hint->is_box)
                guide_by_box(all, z);
        }
    return 0;
}

/* Whether boxes say all there is to say: each slice has one, or one has a depth of its own. */
static bool is_boxed(const series *all)
{
    size_t boxed = 0;
    for (const slice *self = all->slices; self < all->slices + all->count; self++)
        if (self->guide.kind == BY_BOX) {
            if (self->hint->high[2] > self->hint->low[2])
                return true;
            boxed++;
        }
    return boxed == all->count;
}

static void carry_seed(series *all, size_t from, int direction, double contrast)
{
    ctx_point seed = all->slices[from].guide.centre;
    size_t cell = nearest_cell(all->canvas, seed);
    float level = all->slices[from].values[cell];
    for (size_t z = from + (size_t)direction; z < all->count; z += (size_t)direction) {
        slice *self = &all->slices[z];
        if (self->hint || self->guide.kind != UNGUIDED ||
            fabsf(self->values[cell] - level) > KEPT_LEVEL * fos_max(level, 1))
            return;
        if (guide_by_rays(all, self, seed) < KEPT_CONTRAST * contrast) {
            self->guide.kind = UNGUIDED;
            return;
        }
    }
}

/* For seeds that no blob accounts for, such as those on dark or symmetric lesions. */
static void cast_rays(series *all)
{
    for (size_t z = 0; z < all->count; z++) {
        slice *self = &all->slices[z];
        if (!self->hint || self->hint->is_box)
            continue;
        ctx_point seed = centre_of(all, self->hint);
        if (self->lesion[nearest_cell(all->canvas, seed)])
            continue;
        memset(self->lesion, 0, all->canvas->cells);
        double contrast = guide_by_rays(all, self, seed);
        for (int direction = -1; contrast > 0 && direction <= 1; direction += 2)
            carry_seed(all, z, direction, contrast);
    }
}

/* A cell can straddle the edge of a box. */
static void crop_to(const fos_hint *box, const size_t *size, uint8_t *pixels)
{
    for (size_t y = 0; y < size[1]; y++)
        for (size_t x = 0; x < size[0]; x++)
            *pixels++ &=
                x >= box->low[0] && x <= box->high[0] && y >= box->low[1] && y <= box->high[1];
}

static int run(series *all, const settings *with, const fos_series *given, uint8_t *mask,
               fos_error *error)
{
    size_t hints = with->hints ? given->hint_count : 0;
    if (open_series(all, given, hints, error))
        return -1;
    fos_enhancer enhancer;
    fos_enhancer_open(&enhancer, (size_t)all->canvas->width, (size_t)all->canvas->height,
                      &all->arena);
    if (all->arena.failed)
        return fos_fail_memory(error);

    bool must_search = !is_boxed(all);
    for (size_t z = 0; z < all->count; z++) {
        if (must_search || all->slices[z].hint)
            prepare(all, z, with->enhance ? &enhancer : NULL);
        if (must_search)
            find_blobs(all, &all->slices[z]);
    }
    (hints ? choose_at_hints : choose_strongest)(all, with->evidence);
    choose_neighbours(all, with->evidence);
    if (outline_blobs(all, &with->clusterer, error))
        return -1;
    cast_rays(all);
    if (outline_guided(all, &with->clusterer, error))
        return -1;

    const size_t *size = given->slices->size;
    for (size_t z = 0; z < all->count; z++, mask += size[0] * size[1]) {
        fos_sketch_enlarge(&all->sketch, all->slices[z].lesion, mask);
        if (all->slices[z].guide.kind == BY_BOX)
            crop_to(all->slices[z].hint, size, mask);
    }
    return 0;
}

static int segment(const void *params, const fos_series *given, uint8_t *mask, fos_error *error)
{
    series all = {0};
    int status = run(&all, params, given, mask, error);
    fos_arena_free(&all.arena);
    return status;
}

static const fos_param schema[] = {
    FOS_PARAM(settings, clusterer, FOS_TYPE_COMPONENT, "what draws the outline",
              .preset = "{\"plugin\": \"horizontal\", \"params\": {\"type\": 2}}",
              .kind = "clusterer"),
    FOS_NUMBER(settings, evidence, 8, 0, 1e6,
               "the least that a lesion needs; lower finds fainter ones, and more that are false"),
    FOS_BOOLEAN(settings, enhance, true, "removes noise by fuzzy rules first"),
    FOS_BOOLEAN(settings, hints, true, "uses the seeds and boxes that the data gives",
                .role = FOS_ROLE_HINTS),
};

static const fos_segmenter api = {.segment = segment};

static const fos_plugin plugin = {
    FOS_SEGMENTER(&api),
    .name = "fuzzy",
    .summary = "Outlines a bright lesion by fuzzy clustering: unaided, or from a seed or a box",
    .methods =
        "fuzzy clustering after Zarinbal et al. {@Zarinbal M, Fazel Zarandi MH, Turksen IB, et al. "
        "A type-2 fuzzy image processing expert system for diagnosing brain tumors. Journal of "
        "Medical Systems 2015;39:110. doi:10.1007/s10916-015-0311-6.}, using {clusterer}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
