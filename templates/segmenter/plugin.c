/* A segmenter that marks the bright pixels of each slice. Given a box, it looks only there.
 * The contract is in foschia/segmenter.h. */
#include <foschia/segmenter.h>

#include <math.h>

typedef struct settings {
    double level;
} settings;

static fos_hint box_of(const fos_series *series, size_t z)
{
    for (const fos_hint *hint = series->hints; hint < series->hints + series->hint_count; hint++)
        if (hint->is_box && hint->low[2] <= z && z <= hint->high[2])
            return *hint;
    return (fos_hint){.high = {series->slices->size[0] - 1, series->slices->size[1] - 1}};
}

static size_t index_of(const fos_image *image, size_t x, size_t y, size_t z)
{
    return x + image->size[0] * (y + image->size[1] * z);
}

static double value_at(const fos_image *image, size_t index)
{
    double value;
    fos_image_doubles(image, index, 1, &value);
    return value;
}

static int segment(const void *params, const fos_series *series, uint8_t *mask, fos_error *error)
{
    (void)error;
    const settings *with = params;
    const fos_image *image = series->slices;
    for (size_t z = 0; z < image->size[2]; z++) {
        fos_hint box = box_of(series, z);
        double low = INFINITY, high = -INFINITY;
        for (size_t y = box.low[1]; y <= box.high[1]; y++) {
            for (size_t x = box.low[0]; x <= box.high[0]; x++) {
                low = fmin(low, value_at(image, index_of(image, x, y, z)));
                high = fmax(high, value_at(image, index_of(image, x, y, z)));
            }
        }
        for (size_t y = box.low[1]; y <= box.high[1]; y++) {
            for (size_t x = box.low[0]; x <= box.high[0]; x++) {
                size_t i = index_of(image, x, y, z);
                mask[i] = value_at(image, i) > low + with->level * (high - low);
            }
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, level, 0.6, 0, 1,
               "the threshold, from the darkest pixel to the brightest"),
};

static const fos_segmenter api = {.segment = segment};

static const fos_plugin plugin = {
    FOS_SEGMENTER(&api), .name = "PLUGIN_NAME",
    .summary = "The bright pixels of each slice, or of the user's box",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "a threshold at a level of {level}", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
