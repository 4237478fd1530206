#include "training.h"
#include "common/training/trainer.h"
#include "feed.h"
#include "holdout.h"
#include "start.h"
#include "words.h"

#include <string.h>

typedef struct lesson {
    assembly built;
    feed from;
    double class_weights[FOS_MAX_CLASSES];
    const target *number;
    int *labels;    /* of a batch */
    float *numbers; /* likewise */
    bool has_begun; /* so the model holds the best weights so far, even after a failure */
} lesson;

static size_t leader(const float *scores, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        best = scores[c] > scores[best] ? c : best;
    return best;
}

static int score_classes(void *context, row_list rows, fos_network_pass pass, batch_score *found,
                         fos_error *error)
{
    lesson *self = context;
    const float *scores = feed_forward(&self->from, rows, pass, error);
    if (!scores)
        return -1;
    size_t classes = self->built.size.classes;
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t label = self->from.table->label[rows.items[i]];
        self->labels[i] = (int)label;
        found->weight += self->class_weights[label];
        found->right += leader(scores + i * classes, classes) == label;
    }
    fos_targets targets = {FOS_TARGET_CLASS, .labels = self->labels,
                           .class_weights = self->class_weights};
    return fos_network_loss(self->built.network, &targets, 1, &found->loss, error);
}

static int score_numbers(void *context, row_list rows, fos_network_pass pass, batch_score *found,
                         fos_error *error)
{
    lesson *self = context;
    if (!feed_forward(&self->from, rows, pass, error))
        return -1;
    for (size_t i = 0; i < rows.count; i++)
        self->numbers[i] = target_score(self->number, self->from.table->target[rows.items[i]]);
    found->weight = (double)rows.count;
    fos_targets targets = {FOS_TARGET_NUMBERS, {1, 1, 1, 1}, .numbers = self->numbers};
    return fos_network_loss(self->built.network, &targets, 1, &found->loss, error);
}

static int learn_outcome(lesson *self, predictor *made, const fos_table *table, fos_error *error)
{
    const json_t *weights = made->settings.class_weights;
    if (!table->target)
        return fos_weigh_classes(weights, table, self->class_weights, error);
    const char *word = json_string_value(weights);
    if (!word || strcmp(word, "balanced") == 0)
        return fos_fail(error, "class_weights has no effect, since '%s' is a number; remove it",
                        table->target_name);
    self->number = &made->number;
    return target_fit(&made->number, table, &made->arena, error);
}

static int teach(lesson *self, predictor *made, const fos_table *table, fos_random *random,
                 fos_arena *arena, fos_error *error)
{
    const settings *with = &made->settings;
    course taught = {.epochs = (size_t)with->epochs,
                     .is_of_numbers = table->target,
                     .score = table->target ? score_numbers : score_classes,
                     .context = self};
    self->labels = FOS_TAKE(arena, int, (size_t)with->batch);
    self->numbers = FOS_TAKE(arena, float, (size_t)with->batch);
    if (learn_outcome(self, made, table, error) ||
        hold_out(table, with->validation, random, arena, &taught.learning, &taught.validation,
                 error) ||
        (fos_architecture_takes_table(&with->network) &&
         columns_fit(&made->coding, table, &made->arena, error)) ||
        predictor_assemble(made, &self->built, error))
        return -1;
    uint64_t seed = fos_random_bits(random);
    if (assembly_start(&self->built, seed, error) ||
        feed_open(&self->from, &self->built, &made->coding, table, true, error) ||
        start_from_rows(&self->from, self->number, taught.learning, seed, error) ||
        predictor_lay_out(made, &self->built, error))
        return -1;
    self->has_begun = true;
    return train(&self->built, &taught, random, &made->weights, error)
               ? -1
               : words_gather(made, &self->built, table->class_names, error);
}

int train_network(const void *params, const fos_table *table, const fos_resources *resources,
                  fos_random *random, fos_fit *fit, fos_error *error)
{
    predictor *made = predictor_new(params, resources, table->target ? 0 : table->classes, error);
    if (!made)
        return -1;
    fos_arena arena = {0};
    lesson self = {0};
    int status = teach(&self, made, table, random, &arena, error);
    feed_close(&self.from);
    assembly_free(&self.built);
    fos_arena_free(&arena);
    if (self.has_begun)
        return fos_fit_add(fit, &made->model, error) ? -1 : status;
    made->model.methods->free(&made->model);
    return -1;
}
