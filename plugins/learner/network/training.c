#include "training.h"
#include "common/training/trainer.h"
#include "feed.h"
#include "holdout.h"
#include "model.h"

typedef struct lesson {
    assembly built;
    feed from;
    double class_weights[FOS_MAX_CLASSES];
    int *labels; /* of a batch */
} lesson;

static size_t leader(const float *scores, size_t classes)
{
    size_t best = 0;
    for (size_t c = 1; c < classes; c++)
        best = scores[c] > scores[best] ? c : best;
    return best;
}

static int score_batch(void *context, row_list rows, fos_network_pass pass, batch_score *found,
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

int train_network(const void *params, const fos_table *table, const fos_resources *resources,
                  fos_random *random, fos_fit *fit, fos_error *error)
{
    const settings *with = params;
    fos_arena arena = {0};
    lesson self = {.labels = FOS_TAKE(&arena, int, (size_t)with->batch)};
    course taught = {.epochs = (size_t)with->epochs, .score = score_batch, .context = &self};
    bool failed = fos_weigh_classes(with->class_weights, table, self.class_weights, error) ||
                  hold_out(table, with->validation, random, &arena, &taught.learning,
                           &taught.validation, error) ||
                  classifier_assemble(&self.built, with, resources, table->classes, error) ||
                  assembly_start(&self.built, fos_random_bits(random), error) ||
                  feed_open(&self.from, &self.built, table, true, error);
    classifier *made = failed ? NULL : classifier_new(&self.built, error);
    failed = !made || fos_fit_add(fit, &made->model, error) ||
             train(&self.built, &taught, random, &made->weights, error);
    feed_close(&self.from);
    assembly_free(&self.built);
    fos_arena_free(&arena);
    return failed ? -1 : 0;
}
