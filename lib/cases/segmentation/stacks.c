/* A segmenter expects x to cross the head, and prefers axial slices. A volume that is stored
 * otherwise is turned first, and its mask is turned back. One of thick slices keeps its slices. */
#include "stacks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double THICK = 2;

/* Rounds a case's hint, and clips a box to the image. Refuses one that lies outside it. */
static int read_hint(const fos_case *given, const fos_image *image, fos_hint *hint,
                     fos_error *error)
{
    *hint = (fos_hint){.is_box = given->hint == FOS_BOX};
    const char *name = hint->is_box ? "box" : "seed";
    for (int axis = 0; axis < (image->size[2] > 1 ? 3 : 2); axis++) {
        double one = given->corners[0][axis], other = given->corners[1][axis];
        if (isnan(one) || isnan(other))
            return fos_fail(error, "this is a volume, so its %s needs %s too", name,
                            hint->is_box ? "the columns z0 and z1" : "the column z");
        double low = round(fmin(one, other)), high = round(fmax(one, other));
        double last = (double)image->size[axis] - 1;
        if (high < 0 || low > last)
            return fos_fail(error,
                            "the %s is outside the image: it lies at %c = %g, and the image runs "
                            "from 0 to %g. Count in pixels from 0 at the top left",
                            name, "xyz"[axis], high < 0 ? high : low, last);
        hint->low[axis] = (size_t)fmax(low, 0);
        hint->high[axis] = (size_t)fmin(high, last);
    }
    return 0;
}

/* Writes the stored axes that are to be x, y and z. */
static void choose_axes(const fos_image *volume, int axes[3])
{
    int upright = 2, thickest = 2;
    for (int a = 0; a < 2; a++) {
        upright = fabs(volume->direction[a][2]) > fabs(volume->direction[upright][2]) ? a : upright;
        thickest = volume->spacing[a] > volume->spacing[thickest] ? a : thickest;
    }
    int z = volume->spacing[thickest] >= THICK * volume->spacing[upright] ? thickest : upright;
    int first = z == 0 ? 1 : 0, second = 3 - z - first;
    bool swaps = fabs(volume->direction[second][0]) > fabs(volume->direction[first][0]);
    axes[0] = swaps ? second : first;
    axes[1] = swaps ? first : second;
    axes[2] = z;
}

/* Axis a of `to` is axis axes[a] of `from`, which has `size`. */
static void turn(const void *from, const size_t size[3], const int axes[3], size_t bytes, void *to)
{
    const size_t strides[] = {bytes, bytes * size[0], bytes * size[0] * size[1]};
    char *next = to;
    for (size_t z = 0; z < size[axes[2]]; z++)
        for (size_t y = 0; y < size[axes[1]]; y++) {
            const char *row = (const char *)from + z * strides[axes[2]] + y * strides[axes[1]];
            for (size_t x = 0; x < size[axes[0]]; x++, next += bytes)
                memcpy(next, row + x * strides[axes[0]], bytes);
        }
}

static bool is_turned(const fos_stack *stack)
{
    return stack->axes[0] != 0 || stack->axes[1] != 1;
}

int fos_turn_marks(const fos_stack *stack, bool goes_back, uint8_t **marks, fos_error *error)
{
    if (!is_turned(stack))
        return 0;
    const fos_image *from = goes_back ? stack->series.slices : &stack->cases->image;
    uint8_t *turned = malloc(fos_image_pixels(from));
    if (!turned)
        return fos_fail_memory(error);
    int back[3];
    for (int a = 0; a < 3; a++)
        back[stack->axes[a]] = a;
    turn(*marks, from->size, goes_back ? back : stack->axes, 1, turned);
    free(*marks);
    *marks = turned;
    return 0;
}

static int turn_volume(const fos_image *volume, const int axes[3], fos_image *turned,
                       fos_error *error)
{
    const size_t size[] = {volume->size[axes[0]], volume->size[axes[1]], volume->size[axes[2]]};
    if (fos_image_shape(turned, volume->type, size, 1, error))
        return -1;
    fos_image_copy_geometry(turned, volume);
    turned->has_depth = true;
    for (int a = 0; a < 3; a++) {
        turned->spacing[a] = volume->spacing[axes[a]];
        memcpy(turned->direction[a], volume->direction[axes[a]], sizeof turned->direction[a]);
    }
    turn(volume->pixels, volume->size, axes, fos_pixel_bytes(volume->type), turned->pixels);
    return 0;
}

static bool stacks_on(const fos_image *image, const fos_image *below)
{
    return image->size[2] == 1 && memcmp(image->size, below->size, sizeof image->size) == 0 &&
           image->spacing[0] == below->spacing[0] && image->spacing[1] == below->spacing[1];
}

static int stack_slices(const fos_loaded *slices, size_t count, fos_image *stack, fos_error *error)
{
    const fos_image *first = &slices->image;
    fos_pixel type = first->type;
    for (size_t z = 0; z < count; z++)
        type = slices[z].image.type == type ? type : FOS_FLOAT32;
    if (fos_image_shape(stack, type, (size_t[]){first->size[0], first->size[1], count}, 1, error))
        return -1;
    memcpy(stack->spacing, first->spacing, sizeof stack->spacing);
    stack->has_spacing = first->has_spacing;
    size_t area = fos_image_pixels(first), bytes = area * fos_pixel_bytes(type);
    for (size_t z = 0; z < count; z++)
        if (slices[z].image.type == type)
            memcpy((char *)stack->pixels + z * bytes, slices[z].image.pixels, bytes);
        else
            fos_image_floats(&slices[z].image, 0, area, (float *)stack->pixels + z * area);
    return 0;
}

/* A series as it is loaded. */
typedef struct loading {
    const fos_segmentation *job;
    size_t start, count, sequences;
    fos_loaded *cases; /* `count` for each sequence */
    fos_hint *hints;   /* a place for each case */
    fos_image *made;   /* for each sequence: its stack, its turned volume, or a view of its own */
} loading;

/* Those that are given are gathered at the start. */
static void gather_hints(fos_stack *stack, fos_hint *hints)
{
    stack->series.hints = hints;
    for (size_t z = 0; z < stack->count; z++) {
        fos_hint stored = hints[z];
        if (stack->cases->image.size[2] == 1)
            stored.low[2] = stored.high[2] = z;
        if (stack->cases[z].given->hint == FOS_NO_HINT)
            continue;
        fos_hint *to = &hints[stack->series.hint_count++];
        to->is_box = stored.is_box;
        for (int a = 0; a < 3; a++) {
            to->low[a] = stored.low[stack->axes[a]];
            to->high[a] = stored.high[stack->axes[a]];
        }
    }
}

/* The cases from `first` to before `end`. */
static int hand_over(const loading *all, size_t first, size_t end, const fos_stack_visitor *visitor,
                     fos_error *error)
{
    fos_stack stack = {all->start + first,
                       end - first,
                       all->cases + first,
                       {.slices = all->made, .further_sequences = all->sequences - 1},
                       {0, 1, 2}};
    bool is_volume = stack.cases->image.size[2] > 1;
    if (is_volume)
        choose_axes(&stack.cases->image, stack.axes);
    bool are_views = is_volume && !is_turned(&stack);
    int status = 0;
    for (size_t s = 0; status == 0 && s < all->sequences; s++) {
        const fos_loaded *own = stack.cases + s * all->count;
        if (are_views) {
            all->made[s] = own->image;
            all->made[s].has_depth = true;
        } else {
            status = is_volume ? turn_volume(&own->image, stack.axes, &all->made[s], error)
                               : stack_slices(own, stack.count, &all->made[s], error);
        }
    }
    gather_hints(&stack, all->hints + first);
    if (status == 0)
        status = visitor->take(visitor->context, &stack, error);
    else
        fos_error_locate(error, "%s", stack.cases->image_name);
    for (size_t s = 0; s < all->sequences; s++) {
        if (!are_views)
            fos_image_free(&all->made[s]);
        all->made[s] = (fos_image){0};
        for (size_t z = 0; z < stack.count; z++)
            fos_unload(&stack.cases[s * all->count + z]);
    }
    return status;
}

static int load(const loading *all, size_t z, fos_error *error)
{
    const fos_segmentation *job = all->job;
    const fos_loaded *first = &all->cases[z];
    for (size_t s = 0; s < all->sequences; s++) {
        fos_loaded *into = &all->cases[s * all->count + z];
        if (fos_load_sequence(into, &job->source, all->start + z, s, job->filters,
                              job->filter_count, error))
            return -1;
        if (s > 0 && !fos_is_on_grid(&into->image, &first->image, 1))
            return fos_fail(error,
                            "%s: it lies on another grid than the sequence %s, and the segmenter "
                            "needs them all at once; register and resample the sequences first",
                            into->image_name, job->source.sequences[0].name);
    }
    if (first->given->hint != FOS_NO_HINT &&
        read_hint(first->given, &first->image, &all->hints[z], error))
        return fos_fail_at(error, "%s", first->image_name);
    return 0;
}

int fos_visit_stacks(const fos_segmentation *job, size_t start, size_t end,
                     const fos_stack_visitor *visitor, fos_error *error)
{
    fos_arena arena = {0};
    size_t count = end - start, first = 0;
    size_t sequences = fos_segmenter_learning(job->segmenter) ? job->source.sequence_count : 1;
    fos_loaded *cases = FOS_TAKE(&arena, fos_loaded, count * sequences);
    const loading all = {job,
                         start,
                         count,
                         sequences,
                         cases,
                         FOS_TAKE(&arena, fos_hint, count),
                         FOS_TAKE(&arena, fos_image, sequences)};
    int status = arena.failed ? fos_fail_memory(error) : 0;
    for (size_t z = 0; status == 0 && z <= count; z++) {
        bool is_read = z < count && load(&all, z, error) == 0;
        if (!is_read && z < count)
            status = visitor->blame ? visitor->blame(visitor->context, start + z, error) : -1;
        if (status == 0 && z > first &&
            !(is_read && stacks_on(&cases[z].image, &cases[first].image))) {
            status = hand_over(&all, first, z, visitor, error);
            first = z;
        }
        first = is_read ? first : z + 1;
    }
    for (size_t i = 0; cases && i < count * sequences; i++)
        fos_unload(&cases[i]);
    fos_arena_free(&arena);
    return status;
}

size_t *fos_find_series(const fos_source *source, size_t *count, fos_arena *arena)
{
    size_t *starts = FOS_TAKE(arena, size_t, source->count + 1);
    *count = 0;
    for (size_t index = 0; starts && index < source->count; index++)
        if (index == 0 || !source->cases[index].follows)
            starts[(*count)++] = index;
    if (starts)
        starts[*count] = source->count;
    return starts;
}
