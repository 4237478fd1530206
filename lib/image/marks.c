/* Decides which of a mask's pixels are meant: chosen labels or segments, the only segment, or the
 * only value on zeros. paint.c reduces the rest. */
#include "marks.h"

#include "paint.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LIST_BYTES = 500, MOST_LISTED = 64, MOST_TALLIED = 32, SAMPLED_ROWS = 509 };

/* Of a label map's marked pixels, far fewer than this differ from a marked neighbour, even in a
 * fine atlas. In a scan most do. */
static const double MOST_ROUGHNESS = 0.4;

FOS_INLINE bool is_blank(const uint8_t *bytes, size_t count)
{
    return count == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static void include(box *bounds, int axis, size_t at)
{
    if (at < bounds->low[axis])
        bounds->low[axis] = at;
    if (at >= bounds->high[axis])
        bounds->high[axis] = at + 1;
}

bool fos_marks_bounds(const fos_image *mask, box *marked)
{
    size_t width = mask->size[0], step = fos_image_bytes(mask) / fos_image_pixels(mask);
    box found = {.low = {width, mask->size[1], mask->size[2]}};
    const uint8_t *row = mask->pixels;
    for (size_t z = 0; z < mask->size[2]; z++)
        for (size_t y = 0; y < mask->size[1]; y++, row += width * step) {
            if (is_blank(row, width * step))
                continue;
            include(&found, 1, y);
            include(&found, 2, z);
            while (!is_blank(row, found.low[0] * step))
                found.low[0]--;
            if (found.high[0] < found.low[0])
                found.high[0] = found.low[0];
            while (!is_blank(row + found.high[0] * step, (width - found.high[0]) * step))
                found.high[0]++;
        }
    *marked = found;
    return found.high[0] > 0;
}

FOS_PRINTF(2, 3) static void list_item(char list[LIST_BYTES], const char *format, ...)
{
    char item[LIST_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    size_t used = strlen(list);
    if (used + strlen(item) + sizeof ", , ..." <= LIST_BYTES)
        snprintf(list + used, LIST_BYTES - used, "%s%s", used ? ", " : "", item);
    else if (strcmp(list + used - 3, "...") != 0)
        snprintf(list + used, LIST_BYTES - used, ", ...");
}

static bool is_given(const fos_labels *labels)
{
    return labels && labels->count + labels->segments.count > 0;
}

static void list_labels(const fos_labels *labels, char list[LIST_BYTES])
{
    for (size_t i = 0; i < labels->count; i++)
        list_item(list, "%g", labels->values[i]);
    for (size_t i = 0; i < labels->segments.count; i++)
        list_item(list, "'%s'", labels->segments.items[i]);
}

static void list_segments(const fos_segment *segments, size_t count, char list[LIST_BYTES])
{
    for (size_t i = 0; i < count; i++)
        list_item(list, "'%s' (%g)", segments[i].name, segments[i].label);
}

int fos_marks_absent(const fos_image *mask, const fos_labels *labels, fos_error *error)
{
    char wanted[LIST_BYTES] = "", held[LIST_BYTES] = "";
    if (!is_given(labels)) {
        fos_error_set(error, "the mask is empty: it marks no pixel");
        return FOS_ABSENT;
    }
    list_labels(labels, wanted);
    list_segments(mask->segments, mask->segment_count, held);
    fos_error_set(error, "no pixel of the mask has the label %s%s%s", wanted,
                  *held ? "; choose with label= among its segments, " : "", held);
    return FOS_ABSENT;
}

int fos_refuse_segments(const fos_segment *segments, size_t count, fos_error *error)
{
    char list[LIST_BYTES] = "";
    list_segments(segments, count, list);
    return fos_fail(error,
                    "the mask has several segments, %s, so its region is ambiguous; choose which "
                    "you mean with label=NAME",
                    list);
}

/* A box of the mask, a row at a time. */
typedef struct excerpt {
    const fos_image *mask;
    box box;
    size_t width, rows;
    double *values; /* of one row, with every channel */
    uint8_t *inside;
} excerpt;

/* The caller checks and frees `values`. */
static excerpt excerpt_of(const fos_image *mask, box within)
{
    size_t width = within.high[0] - within.low[0];
    return (excerpt){.mask = mask,
                     .box = within,
                     .width = width,
                     .rows = (within.high[1] - within.low[1]) * (within.high[2] - within.low[2]),
                     .values = malloc((width + 1) * mask->channels * sizeof(double))};
}

static size_t row_start(const excerpt *on, size_t row)
{
    return fos_box_row_start(on->mask, on->box, row);
}

static const double *load_row(const excerpt *on, size_t row)
{
    size_t channels = on->mask->channels;
    fos_image_doubles(on->mask, row_start(on, row) * channels, on->width * channels, on->values);
    return on->values;
}

FOS_INLINE bool mark_byte(const excerpt *on, uint8_t label)
{
    uint8_t any = 0;
    for (size_t row = 0, width = on->width; row < on->rows; row++) {
        const uint8_t *restrict values = (const uint8_t *)on->mask->pixels + row_start(on, row);
        uint8_t *restrict inside = on->inside + row * width;
        for (size_t x = 0; x < width; x++) {
            uint8_t has = values[x] == label;
            inside[x] |= has;
            any |= has;
        }
    }
    return any;
}

/* Adds the pixels with a label to `inside`, and says whether there were any. */
FOS_VECTORISED static bool mark_label(const excerpt *on, size_t channel, double label)
{
    size_t width = on->width, channels = on->mask->channels;
    if (on->mask->type == FOS_UINT8 && channels == 1)
        return label >= 0 && label <= UINT8_MAX && label == floor(label) &&
               mark_byte(on, (uint8_t)label);
    if (on->mask->type == FOS_FLOAT32)
        label = (float)label;
    uint8_t any = 0;
    for (size_t row = 0; row < on->rows; row++) {
        const double *restrict values = load_row(on, row) + channel;
        uint8_t *restrict inside = on->inside + row * width;
        for (size_t x = 0; x < width; x++) {
            uint8_t has = values[x * channels] == label;
            inside[x] |= has;
            any |= has;
        }
    }
    return any;
}

/* Marks what is not zero, and says whether all of that has one value. */
FOS_VECTORISED static bool mark_only_byte(const excerpt *on)
{
    size_t width = on->width;
    uint8_t in_any = 0, in_all = UINT8_MAX;
    for (size_t row = 0; row < on->rows; row++) {
        const uint8_t *restrict values = (const uint8_t *)on->mask->pixels + row_start(on, row);
        uint8_t *restrict inside = on->inside + row * width;
        for (size_t x = 0; x < width; x++) {
            uint8_t marked = values[x] != 0;
            in_any |= values[x];
            in_all &= (uint8_t)(values[x] | (marked - 1));
            inside[x] = marked;
        }
    }
    return in_any == in_all;
}

static bool mark_only_value(const excerpt *on)
{
    if (on->mask->type == FOS_UINT8)
        return mark_only_byte(on);
    double only = 0;
    for (size_t row = 0; row < on->rows; row++) {
        const double *values = load_row(on, row);
        for (size_t x = 0; x < on->width; x++) {
            only = only == 0 ? values[x] : only;
            if (values[x] != 0 && values[x] != only)
                return false;
            on->inside[row * on->width + x] = values[x] != 0;
        }
    }
    return isfinite(only);
}

/* The pixels that hold one value, with the sums of their places and of their squares. */
typedef struct cloud {
    double value, count, sums[3], squares;
} cloud;

/* The values other than 0 in one layer. It stops at one more than MOST_TALLIED. */
typedef struct tally {
    cloud clouds[MOST_TALLIED + 1];
    size_t count;
} tally;

static void add_run(cloud *to, const excerpt *on, size_t row, size_t x, size_t length)
{
    size_t height = on->box.high[1] - on->box.low[1], slice = row / height;
    const double *spacing = on->mask->spacing, count = (double)length;
    const double middle[3] = {(double)x + (count - 1) / 2, (double)(row % height), (double)slice};
    to->count += count;
    to->squares += count * (count * count - 1) / 12 * spacing[0] * spacing[0];
    for (int axis = 0; axis < 3; axis++) {
        double place = middle[axis] * spacing[axis];
        to->sums[axis] += count * place;
        to->squares += count * place * place;
    }
}

static void tally_values(const excerpt *on, size_t layer, tally *found)
{
    size_t step = on->mask->channels;
    for (size_t row = 0; row < on->rows; row++) {
        const double *values = load_row(on, row) + layer;
        for (size_t x = 0, end = 0; x < on->width; x = end) {
            double value = values[x * step];
            for (end = x + 1; end < on->width && values[end * step] == value;)
                end++;
            if (value == 0)
                continue;
            if (found->count > MOST_TALLIED)
                return;
            cloud *own = found->clouds;
            while (own < found->clouds + found->count && own->value != value)
                own++;
            found->count += own == found->clouds + found->count;
            own->value = value;
            add_run(own, on, row, x, end - x);
        }
    }
}

static tally tally_layers(const excerpt *on)
{
    tally found = {0};
    for (size_t layer = 0; layer < (on->mask->stacked ? on->mask->channels : 1); layer++)
        tally_values(on, layer, &found);
    return found;
}

FOS_VECTORISED static bool is_rough(const excerpt *on)
{
    size_t step = on->mask->channels, pairs = 0, changes = 0;
    for (size_t row = 0; row < on->rows; row += 1 + on->rows / SAMPLED_ROWS) {
        const double *values = load_row(on, row);
        for (size_t x = step; x < on->width * step; x += step) {
            size_t are_marked = (size_t)(values[x - step] != 0) & (values[x] != 0);
            pairs += are_marked;
            changes += are_marked & (values[x - step] != values[x]);
        }
    }
    return (double)changes > MOST_ROUGHNESS * (double)pairs;
}

/* Labels are compared with stored values, so those must be labels. */
static int check_labelled(const excerpt *on, fos_error *error)
{
    const fos_image *mask = on->mask;
    if (mask->lossy)
        return fos_fail(error, "lossy compression has changed the mask's labels; save the original "
                               "mask without loss");
    if (is_rough(on) && tally_layers(on).count > MOST_TALLIED)
        return fos_fail(error,
                        "the mask is an image of intensities, not of labels: it has over %d "
                        "values, which change from pixel to pixel; check that image and mask are "
                        "not swapped, or save a mask with one value for the region and 0 elsewhere",
                        MOST_TALLIED);
    bool in_colour = mask->channels >= 3 && !mask->stacked;
    if (!in_colour && !fos_pixel_is_float(mask->type))
        return 0;
    for (size_t row = 0; row < on->rows; row++) {
        const double *value = load_row(on, row);
        for (size_t x = 0; x < on->width; x++, value += mask->channels) {
            if (in_colour && (value[0] != value[1] || value[0] != value[2]))
                return fos_fail(error, "the mask is in colour, so a label does not choose a part "
                                       "of it; save it with a number for each label");
            if (value[0] != floor(value[0]))
                return fos_fail(error,
                                "the mask holds %g, which is no label; labels are whole numbers, "
                                "so resample a mask by nearest neighbour",
                                value[0]);
        }
    }
    return 0;
}

/* Returns 1 if the label is there, 0 if it is not, or -1. */
static int mark_value(const excerpt *on, double label, fos_error *error)
{
    size_t layers = on->mask->stacked ? on->mask->channels : 1, found = 0;
    for (size_t channel = 0; channel < layers; channel++)
        found += mark_label(on, channel, label);
    if (found > 1)
        return fos_fail(error, "the label %g is in %zu layers of the mask, so it is ambiguous; %s",
                        label, found,
                        on->mask->segments ? "choose a segment by its name"
                                           : "save the layer that you mean by itself");
    return (int)found;
}

static int by_value(const void *first, const void *second)
{
    double a = ((const cloud *)first)->value, b = ((const cloud *)second)->value;
    return (a > b) - (a < b);
}

static int name_other_labels(const excerpt *on, const fos_labels *labels, fos_error *error)
{
    char wanted[LIST_BYTES] = "", held[LIST_BYTES] = "";
    tally found = tally_layers(on);
    qsort(found.clouds, found.count, sizeof(cloud), by_value);
    for (size_t i = 0; i < found.count; i++)
        list_item(held, "%g", found.clouds[i].value);
    list_labels(labels, wanted);
    fos_error_set(error,
                  "no pixel of the mask has the label %s; it has %s%s; choose which you mean with "
                  "label=",
                  wanted, held, found.count > MOST_TALLIED ? " and more" : "");
    return FOS_ABSENT;
}

static int mark_chosen(const excerpt *on, const fos_labels *labels, fos_error *error)
{
    const fos_image *mask = on->mask;
    if (labels->segments.count && !mask->segments)
        return fos_fail(error,
                        "the mask names no segments, so '%s' cannot be found; choose a label "
                        "by its number",
                        labels->segments.items[0]);
    if (check_labelled(on, error))
        return -1;
    bool named = false, numbered = false;
    for (size_t i = 0; i < labels->count; i++) {
        int found = mark_value(on, labels->values[i], error);
        if (found < 0)
            return -1;
        numbered |= found > 0;
    }
    for (size_t i = 0; i < labels->segments.count; i++)
        for (const fos_segment *s = mask->segments; s < mask->segments + mask->segment_count; s++)
            if (strcasecmp(s->name, labels->segments.items[i]) == 0) {
                mark_label(on, s->channel, s->label);
                named = true;
            }
    if (named || numbered)
        return 0;
    return mask->segments ? fos_marks_absent(mask, labels, error)
                          : name_other_labels(on, labels, error);
}

static int mark_only_segment(const excerpt *on, fos_error *error)
{
    const fos_image *mask = on->mask;
    fos_segment drawn[MOST_LISTED];
    size_t count = 0;
    for (size_t i = 0; i < mask->segment_count && count < MOST_LISTED; i++)
        if (mark_label(on, mask->segments[i].channel, mask->segments[i].label))
            drawn[count++] = mask->segments[i];
    return count > 1 ? fos_refuse_segments(drawn, count, error) : count ? 0 : FOS_ABSENT;
}

static int mark(const excerpt *on, const fos_labels *labels, fos_image *inside, box *marked,
                fos_error *error)
{
    const fos_image *mask = on->mask;
    if (is_given(labels))
        return mark_chosen(on, labels, error);
    int status = mark_only_segment(on, error);
    if (status != FOS_ABSENT)
        return status;
    if (mask->stacked)
        return fos_fail(error,
                        "the mask holds %zu volumes, so its region is ambiguous; save the "
                        "one that you mean by itself",
                        mask->channels);
    if (mask->channels == 1 && !mask->lossy && mark_only_value(on))
        return 0;
    return fos_paint_threshold(mask, inside, marked, error);
}

int fos_marks_read(const fos_image *mask, const fos_labels *labels, fos_image *inside, box *marked,
                   fos_error *error)
{
    bool wants_zero = false;
    for (size_t i = 0; labels && i < labels->count; i++)
        wants_zero |= labels->values[i] == 0;
    if (wants_zero)
        *marked = (box){.high = {mask->size[0], mask->size[1], mask->size[2]}};
    else if (!fos_marks_bounds(mask, marked))
        return fos_marks_absent(mask, labels, error);
    if (fos_box_shape(inside, *marked, error))
        return -1;
    excerpt on = excerpt_of(mask, *marked);
    on.inside = inside->pixels;
    int status = on.values ? mark(&on, labels, inside, marked, error) : fos_fail_memory(error);
    free(on.values);
    return status;
}

/* The mean squared distance of a cloud from a point, less what all clouds share. */
static double spread_about(const cloud *own, const cloud *whole)
{
    double sum = own->squares;
    for (int axis = 0; axis < 3; axis++)
        sum -= 2 * own->sums[axis] * whole->sums[axis] / whole->count;
    return sum / own->count;
}

int fos_mask_nesting(const fos_image *mask, fos_nesting *nesting, fos_error *error)
{
    *nesting = (fos_nesting){0};
    box marked;
    if (mask->stacked || !fos_marks_bounds(mask, &marked))
        return 0;
    excerpt on = excerpt_of(mask, marked);
    if (!on.values)
        return fos_fail_memory(error);
    tally found = tally_layers(&on);
    free(on.values);

    cloud whole = {0}, *end = found.clouds + found.count;
    for (const cloud *own = found.clouds; own < end; own++) {
        if (found.count > FOS_MOST_NESTED || !(own->value >= 1 && own->value <= UINT16_MAX))
            return 0;
        whole.count += own->count;
        for (int axis = 0; axis < 3; axis++)
            whole.sums[axis] += own->sums[axis];
    }
    for (const cloud *own = found.clouds; own < end; own++) {
        size_t rank = 0;
        for (const cloud *other = found.clouds; other < end; other++) {
            double gap = spread_about(own, &whole) - spread_about(other, &whole);
            rank += gap > 0 || (gap == 0 && other < own);
        }
        nesting->labels[rank] = (uint16_t)own->value;
    }
    nesting->count = (uint16_t)found.count;
    return 0;
}
