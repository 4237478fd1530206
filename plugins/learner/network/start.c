#include "start.h"

#include <string.h>

enum { MOST_ROWS = 4096 };

/* How far a class's score should lie above the others': enough for odds of about 7 to 1. */
#define MARGIN 2.0f

static void write_answer(const fos_table *table, const target *number, size_t row, float *answer)
{
    if (table->target)
        *answer = target_score(number, table->target[row]);
    for (size_t c = 0; !table->target && c < table->classes; c++)
        answer[c] = MARGIN * ((float)(c == table->label[row]) - 1 / (float)table->classes);
}

/* In training's mode, since batch norm has no statistics yet. */
static int gather(feed *from, row_list rows, size_t layer, uint64_t seed, float *inputs,
                  fos_error *error)
{
    size_t largest = from->built->size.batch;
    for (size_t b = 0; b < batch_count(rows, largest); b++) {
        fos_network_pass pass = {FOS_TRAIN, .end = layer,
                                 .seed = fos_seed_derive(seed, "start", b)};
        if (feed_fill(from, batch_of(rows, largest, b), &pass, error))
            return -1;
        const float *values = layer == pass.first
                                  ? pass.input.values
                                  : fos_network_forward(from->built->network, &pass, error);
        if (!values)
            return -1;
        const fos_layer_plan *plan = fos_network_layer_at(from->built->network, layer)->plan;
        size_t count = pass.input.count * fos_shape_count(plan->inputs[0]);
        memcpy(inputs, values, count * sizeof *values);
        inputs += count;
    }
    return 0;
}

static int start_layer(feed *from, const target *number, row_list rows, size_t index, uint64_t seed,
                       fos_arena *arena, fos_error *error)
{
    fos_network *network = from->built->network;
    const fos_network_layer *layer = fos_network_layer_at(network, index);
    size_t width = from->built->size.classes;
    float *inputs =
        fos_arena_take(arena, rows.count, fos_shape_count(layer->plan->inputs[0]) * sizeof(float));
    float *answers = fos_arena_take(arena, rows.count, width * sizeof(float));
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < rows.count; i++)
        write_answer(from->table, number, rows.items[i], answers + i * width);
    fos_layer_sample sample = {rows.count, width, inputs, answers,
                               .gives_answers = index + 2 == fos_network_layer_count(network)};
    return gather(from, rows, index, seed, inputs, error) ||
                   fos_network_start(network, index, &sample, error)
               ? -1
               : 0;
}

static bool takes_sample(const assembly *built, size_t index)
{
    const fos_network_layer *layer = fos_network_layer_at(built->network, index);
    return ((const fos_layer *)layer->plugin->api)->start && layer->is_cut && !layer->frozen &&
           !assembly_is_pretrained(built, layer);
}

int start_from_rows(feed *from, const target *number, row_list rows, uint64_t seed,
                    fos_error *error)
{
    fos_arena arena = {0};
    row_list sample = {FOS_TAKE(&arena, size_t, rows.count), rows.count};
    int status = sample.items ? 0 : fos_fail_memory(error);
    if (sample.items) {
        memcpy(sample.items, rows.items, rows.count * sizeof *rows.items);
        fos_random random = fos_random_start(fos_seed_derive(seed, "sample", 0));
        shuffle_rows(sample, &random);
        sample.count = rows.count < MOST_ROWS ? rows.count : MOST_ROWS;
    }
    for (size_t l = 0; !status && l < fos_network_layer_count(from->built->network); l++)
        if (sample.count && takes_sample(from->built, l))
            status = start_layer(from, number, sample, l, seed, &arena, error);
    fos_arena_free(&arena);
    return status;
}
