/* A stored output is keyed by all that determines it: the network's data, the values of the fixed
 * layers' tensors, where those layers end, and the picture. No label enters, so folds may share. */
#include "feed.h"
#include "common/training/augment.h"

#include <foschia/caller.h>
#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>

typedef struct painting {
    const feed *from;
    row_list rows;
    const uint64_t *seed; /* of the augmentation; NULL for none */
} painting;

static void paint_picture(void *context, size_t index, size_t thread)
{
    (void)thread;
    const painting *job = context;
    const assembly *built = job->from->built;
    size_t side = built->size.input.width, channels = built->size.input.channels;
    const uint8_t *picture = job->from->table->picture[job->rows.items[index]];
    float *pixel = job->from->pixels + index * fos_shape_count(built->size.input);
    fos_random random =
        fos_random_start(job->seed ? fos_seed_derive(*job->seed, "picture", index) : 0);
    distortion by = job->seed ? distortion_draw(built->settings, &random)
                              : distortion_plain(job->from->is_mirrored);
    bool is_moved = job->seed || job->from->is_mirrored;
    if (is_moved)
        distort(&by, picture, side, pixel, side, channels);
    for (size_t i = 0; i < side * side; i++)
        for (size_t c = is_moved; c < channels; c++)
            pixel[i * channels + c] = is_moved ? pixel[i * channels] : (float)picture[i];
    assembly_normalise(built, pixel);
}

static fos_batch paint(const feed *from, row_list rows, const fos_network_pass *pass)
{
    bool is_augmented = pass->mode == FOS_TRAIN && augments(from->built->settings);
    fos_tiles_run(rows.count, paint_picture,
                  &(painting){from, rows, is_augmented ? &pass->seed : NULL});
    return (fos_batch){from->pixels, rows.count, from->built->size.input, FOS_ELEMENT_FLOAT32};
}

int feed_fill(feed *from, row_list rows, fos_network_pass *pass, fos_error *error)
{
    if (!from->encoded && from->first == 0) {
        pass->input = paint(from, rows, pass);
        return 0;
    }
    size_t bytes = from->width * sizeof(float);
    for (size_t i = 0; i < rows.count; i++) {
        float *input = from->stored + i * from->width;
        if (from->encoded)
            memcpy(input, from->encoded + rows.items[i] * from->width, bytes);
        else if (fos_store_get(from->built->resources->store, from->keys[rows.items[i]], input,
                               bytes, error))
            return -1;
    }
    pass->first = from->first;
    fos_shape shape = from->first
                          ? fos_network_layer_at(from->built->network, from->first - 1)->output
                          : from->built->size.input;
    pass->input = (fos_batch){from->stored, rows.count, shape, FOS_ELEMENT_FLOAT32};
    return 0;
}

const float *feed_forward(feed *from, row_list rows, fos_network_pass pass, fos_error *error)
{
    return feed_fill(from, rows, &pass, error)
               ? NULL
               : fos_network_forward(from->built->network, &pass, error);
}

static int make_keys(feed *from, fos_error *error)
{
    const fos_network *network = from->built->network;
    char *data = json_dumps(from->built->settings->network.data, JSON_SORT_KEYS);
    if (!data)
        return fos_fail_memory(error);
    fos_key key = fos_key_extend((fos_key){.low = from->first}, data, strlen(data));
    free(data);
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        if (tensor->layer < from->first)
            key = fos_key_extend(key, tensor->values, tensor->count * sizeof(float));
    }
    const fos_table *table = from->table;
    for (size_t r = 0; r < table->rows; r++)
        from->keys[r] =
            fos_key_extend(key, table->picture[r], table->picture_side * table->picture_side);
    return 0;
}

static int store_missing(feed *from, fos_error *error)
{
    static const char stage[] = "frozen layers, in batches";
    const fos_resources *resources = from->built->resources;
    row_list missing = {FOS_TAKE(&from->arena, size_t, from->table->rows), 0};
    if (!missing.items)
        return fos_fail_memory(error);
    for (size_t r = 0; r < from->table->rows; r++)
        if (!fos_store_has(resources->store, from->keys[r]))
            missing.items[missing.count++] = r;

    size_t batches = batch_count(missing, from->built->size.batch);
    size_t budget = (size_t)from->built->settings->cache_mb * 1000000;
    resources->report(resources->context, stage, 0, batches, "");
    for (size_t b = 0; b < batches; b++) {
        if (fos_check_interrupt(error))
            return -1;
        row_list rows = batch_of(missing, from->built->size.batch, b);
        fos_network_pass pass = {.end = from->first};
        pass.input = paint(from, rows, &pass);
        const float *output = fos_network_forward(from->built->network, &pass, error);
        for (size_t i = 0; i < rows.count; i++)
            if (!output ||
                fos_store_put(resources->store, from->keys[rows.items[i]], output + i * from->width,
                              from->width * sizeof(float), budget, error))
                return -1;
        resources->report(resources->context, stage, b + 1, batches, "");
    }
    return 0;
}

int feed_check_pictures(const assembly *built, const fos_table *table, fos_error *error)
{
    size_t side = built->size.input.width;
    if (table->picture_side == side)
        return 0;
    return fos_fail(error,
                    "the network takes pictures of %zu x %zu; start its pipeline with "
                    "fos.extractor.picture { size = %zu }",
                    side, side, side);
}

static int open_columns(feed *from, const columns *coding, fos_error *error)
{
    from->width = coding->inputs.count;
    from->stored = FOS_TAKE(&from->arena, float, from->built->size.batch * from->width);
    if (!from->stored)
        return fos_fail_memory(error);
    from->encoded = columns_encode(coding, from->table, &from->arena, error);
    return from->encoded ? 0 : -1;
}

int feed_open(feed *from, const assembly *built, const columns *coding, const fos_table *table,
              bool may_store, fos_error *error)
{
    *from = (feed){.built = built, .table = table};
    if (coding->inputs.count)
        return open_columns(from, coding, error);
    if (feed_check_pictures(built, table, error))
        return -1;
    if (may_store && built->resources->store && built->settings->cache &&
        !augments(built->settings) && !built->settings->average_mirrored)
        from->first = fos_network_fixed_layers(built->network);
    size_t batch = built->size.batch;
    from->pixels = FOS_TAKE(&from->arena, float, batch *fos_shape_count(built->size.input));
    if (from->first) {
        from->width =
            fos_shape_count(fos_network_layer_at(built->network, from->first - 1)->output);
        from->keys = FOS_TAKE(&from->arena, fos_key, table->rows);
        from->stored = FOS_TAKE(&from->arena, float, batch * from->width);
    }
    if (from->arena.failed)
        return fos_fail_memory(error);
    return from->first && (make_keys(from, error) || store_missing(from, error)) ? -1 : 0;
}

void feed_close(feed *from)
{
    fos_arena_free(&from->arena);
}
