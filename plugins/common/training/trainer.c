/* Each epoch shuffles the learning rows, takes a step on each batch, and is then judged by the loss
 * on the validation rows. The model keeps the weights of the epoch with the least. After
 * `plateau_patience` epochs without a new least the rate falls, and after `patience` training ends.
 *
 * Without validation rows the model keeps the last epoch, and the rate follows the training loss.
 *
 * Between epochs, all that the next one depends on is a few stretches of memory. They go to the
 * resources' checkpoint, and a fit that finds one there carries on from it.
 */
#include "trainer.h"
#include "checkpoint.h"

#include <foschia/caller.h>
#include <foschia/optimiser.h>

#include <math.h>
#include <string.h>

static const char STAGE[] = "training, in steps";

typedef struct epoch_record {
    double rate, loss, validation_loss, validation_accuracy;
} epoch_record;

typedef struct trainer {
    const settings *settings;
    assembly *built;
    const course *taught;
    trained *model;
    fos_random *random;
    row_list learning, validation;
    size_t batch;
    float **moments; /* of each tensor; NULL for one that does not learn */
    fos_optimiser optimiser;
    double rate;         /* once warm, or at the cycle's peak */
    size_t epoch, steps; /* the present one, from 1; the most that the fit can take */
    char verdict[64];    /* on the epoch before */
    double least;        /* loss so far */
    int stale;           /* epochs since then */
    epoch_record *records;
    checkpoint saved;
    fos_arena arena;
} trainer;

/* Sums over rows; the loss by their classes' weights. */
typedef struct tally {
    double loss, weight;
    size_t right;
} tally;

static double mean_loss(tally sums)
{
    return sums.loss / sums.weight;
}

static int measure(trainer *self, row_list rows, fos_network_pass pass, tally *sums,
                   fos_error *error)
{
    batch_score found = {0};
    if (self->taught->score(self->taught->context, rows, pass, &found, error))
        return -1;
    if (!isfinite(found.loss))
        return fos_fail(error, "the loss is not finite in epoch %zu; try a rate below %g",
                        self->epoch, self->rate);
    sums->loss += found.loss * found.weight;
    sums->weight += found.weight;
    sums->right += found.right;
    return 0;
}

/* Of the step alone, so that a resumed fit needs nothing more. */
static double share_of_rate(const trainer *self)
{
    if (self->settings->schedule == ONE_CYCLE)
        return fos_one_cycle(self->optimiser.step, self->steps);
    double warmup =
        self->settings->warmup_epochs * (double)batch_count(self->learning, self->batch);
    return fmin((double)self->optimiser.step / fmax(warmup, 1), 1);
}

static double shrinkage_of(const trainer *self, const fos_tensor *tensor)
{
    bool is_slope =
        tensor->rank > 1 && tensor->shape[tensor->rank - 1] == self->built->size.input.channels;
    return is_slope ? self->settings->shrunk.slopes : self->settings->shrunk.others;
}

/* Starting values are noise too, and an early epoch may be kept before decay has removed it. */
static void shrink_start(const trainer *self)
{
    fos_network *network = self->built->network;
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        float share = (float)(1 / (1 + shrinkage_of(self, tensor)));
        for (size_t i = 0; self->moments[t] && i < tensor->count; i++)
            tensor->values[i] *= share;
    }
    fos_network_updated(network);
}

static double further_decay(const trainer *self, const fos_tensor *tensor)
{
    /* For classes, biases hold how common each one is. A number is centred already. */
    const char *own_name = strrchr(tensor->name, '.');
    if (!self->taught->is_of_numbers && own_name && strcmp(own_name, ".bias") == 0)
        return 0;
    /* Only Adam bounds the step that decay makes. The others would overshoot 0, and diverge. */
    double most = self->settings->optimiser == FOS_ADAM ? INFINITY : 0.5 / self->settings->rate;
    return fmin(shrinkage_of(self, tensor), most);
}

static int take_step(trainer *self, row_list rows, tally *sums, fos_error *error)
{
    fos_network *network = self->built->network;
    fos_network_pass pass = {.mode = FOS_TRAIN, .seed = fos_random_bits(self->random)};
    if (measure(self, rows, pass, sums, error) || fos_network_backward(network, NULL, error))
        return -1;
    self->optimiser.step++;
    self->optimiser.rate = self->rate * share_of_rate(self);
    for (size_t t = 0; t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        fos_optimiser own = self->optimiser;
        own.weight_decay += further_decay(self, tensor);
        if (self->moments[t] &&
            fos_optimiser_update(&own, fos_cpu(), tensor->values, tensor->gradient,
                                 self->moments[t], tensor->count, error))
            return -1;
    }
    fos_network_updated(network);
    return 0;
}

static void report(const trainer *self, const char *note)
{
    const fos_resources *resources = self->built->resources;
    resources->report(resources->context, STAGE, self->optimiser.step, self->steps, note);
}

static int learn_epoch(trainer *self, tally *sums, fos_error *error)
{
    shuffle_rows(self->learning, self->random);
    for (size_t b = 0; b < batch_count(self->learning, self->batch); b++) {
        if (fos_check_interrupt(error) ||
            take_step(self, batch_of(self->learning, self->batch, b), sums, error))
            return -1;
        char note[160];
        snprintf(note, sizeof note, "epoch %zu, loss %.3f%s", self->epoch, mean_loss(*sums),
                 self->verdict);
        if (self->optimiser.step < self->steps)
            report(self, note);
    }
    return 0;
}

/* Without validation rows one batch still runs, so that ruined weights are never kept. */
static int judge_epoch(trainer *self, tally *sums, fos_error *error)
{
    row_list rows =
        self->validation.count ? self->validation : batch_of(self->learning, self->batch, 0);
    for (size_t b = 0; b < batch_count(rows, self->batch); b++)
        if (measure(self, batch_of(rows, self->batch, b), (fos_network_pass){0}, sums, error))
            return -1;
    return 0;
}

static int add_history(trainer *self, epoch_record epoch, fos_error *error)
{
    json_t *entry = json_pack("{sf sf}", "rate", epoch.rate, "loss", epoch.loss);
    if (json_array_append_new(self->model->history, entry))
        return fos_fail_memory(error);
    if (self->validation.count == 0)
        return 0;
    snprintf(self->verdict, sizeof self->verdict, ", validation %.3f", epoch.validation_loss);
    if (json_object_set_new(entry, "validation_loss", json_real(epoch.validation_loss)) ||
        (!self->taught->is_of_numbers &&
         json_object_set_new(entry, "validation_accuracy", json_real(epoch.validation_accuracy))))
        return fos_fail_memory(error);
    return 0;
}

static int run_epoch(trainer *self, fos_error *error)
{
    const settings *with = self->settings;
    bool validates = self->validation.count > 0;
    tally learnt = {0}, judged = {0};
    epoch_record *record = &self->records[self->epoch++];
    if (learn_epoch(self, &learnt, error) || judge_epoch(self, &judged, error))
        return -1;
    *record = (epoch_record){self->optimiser.rate, mean_loss(learnt), mean_loss(judged),
                             validates ? (double)judged.right / (double)self->validation.count : 0};
    double loss = validates ? record->validation_loss : record->loss;
    self->stale = loss < self->least ? 0 : self->stale + 1;
    self->least = fmin(self->least, loss);
    if ((self->stale == 0 || !validates) &&
        trained_keep(self->model, self->built, self->epoch, error))
        return -1;
    if (self->stale && with->plateau_patience && self->stale % with->plateau_patience == 0)
        self->rate *= with->plateau_factor;
    return add_history(self, *record, error);
}

static int run_epochs(trainer *self, fos_error *error)
{
    const settings *with = self->settings;
    bool validates = self->validation.count > 0;
    while (self->epoch < self->taught->epochs &&
           !(validates && with->patience && self->stale >= with->patience))
        if (run_epoch(self, error) || (self->saved.path && checkpoint_save(&self->saved, error)))
            return -1;
    char note[160];
    snprintf(note, sizeof note, "kept epoch %zu of %zu; least %s loss %.3f",
             self->model->kept_epoch, self->epoch, validates ? "validation" : "training",
             self->least);
    self->steps = self->optimiser.step;
    report(self, note);
    return 0;
}

#define SPAN_OF(object)                                                                            \
    {                                                                                              \
        &(object), sizeof(object)                                                                  \
    }

static int list_state(trainer *self, fos_error *error)
{
    const fos_bytes small[] = {
        SPAN_OF(*self->random),
        SPAN_OF(self->optimiser.step),
        SPAN_OF(self->rate),
        SPAN_OF(self->epoch),
        SPAN_OF(self->least),
        SPAN_OF(self->stale),
        SPAN_OF(self->model->kept_epoch),
        {self->learning.items, self->learning.count * sizeof *self->learning.items},
        {self->records, self->taught->epochs * sizeof *self->records},
    };
    size_t tensors = fos_network_tensor_count(self->built->network), count = FOS_COUNT(small);
    fos_bytes *spans = FOS_TAKE(&self->arena, fos_bytes, count + 3 * tensors);
    if (!spans)
        return fos_fail_memory(error);
    memcpy(spans, small, sizeof small);
    const fos_array *kept = self->model->owned;
    for (size_t t = 0; t < tensors; t++) {
        const fos_tensor *tensor = fos_network_tensor_at(self->built->network, t);
        size_t size = tensor->count * sizeof(float);
        if (assembly_owns(self->built, t)) {
            spans[count++] = (fos_bytes){tensor->values, size};
            spans[count++] = (fos_bytes){kept++->values, size};
        }
        if (self->moments[t])
            spans[count++] =
                (fos_bytes){self->moments[t], size * fos_optimiser_moments(&self->optimiser)};
    }
    self->saved = (checkpoint){self->built->resources->checkpoint, spans, count, 0};
    return 0;
}

static int start_or_resume(trainer *self, fos_error *error)
{
    report(self, "");
    if (self->settings->shrunk.slopes > 0)
        shrink_start(self);
    if (!self->built->resources->checkpoint)
        return 0;
    if (list_state(self, error) || checkpoint_restore(&self->saved, error) < 0)
        return -1;
    fos_network_updated(self->built->network);
    for (size_t epoch = 0; epoch < self->epoch; epoch++)
        if (add_history(self, self->records[epoch], error))
            return -1;
    return 0;
}

static int take_memory(trainer *self, fos_error *error)
{
    const fos_network *network = self->built->network;
    self->records = FOS_TAKE(&self->arena, epoch_record, self->taught->epochs);
    self->moments = FOS_TAKE(&self->arena, float *, fos_network_tensor_count(network));
    for (size_t t = 0; !self->arena.failed && t < fos_network_tensor_count(network); t++) {
        const fos_tensor *tensor = fos_network_tensor_at(network, t);
        if (!tensor->is_statistic && !fos_network_layer_at(network, tensor->layer)->frozen)
            self->moments[t] = FOS_TAKE(&self->arena, float,
                                        tensor->count *fos_optimiser_moments(&self->optimiser));
    }
    return self->arena.failed ? fos_fail_memory(error) : 0;
}

int train(assembly *built, const course *taught, fos_random *random, trained *result,
          fos_error *error)
{
    const settings *with = built->settings;
    trainer self = {.settings = with,
                    .built = built,
                    .taught = taught,
                    .model = result,
                    .random = random,
                    .learning = taught->learning,
                    .validation = taught->validation,
                    .batch = built->size.batch,
                    .steps = taught->epochs * batch_count(taught->learning, built->size.batch),
                    .rate = with->rate,
                    .least = INFINITY,
                    .optimiser = {.method = (fos_descent)with->optimiser,
                                  .momentum = with->momentum,
                                  .weight_decay = with->weight_decay +
                                                  with->penalty / (double)taught->learning.count}};
    bool failed = trained_keep(result, built, 0, error) || take_memory(&self, error) ||
                  start_or_resume(&self, error) || run_epochs(&self, error);
    fos_arena_free(&self.arena);
    return failed ? -1 : 0;
}
