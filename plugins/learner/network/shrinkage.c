/* With p inputs and n rows, the best ridge penalty is p / n times the ratio of noise to signal.
 * That ratio is unknown, and no one value serves: what silences noise also silences a real effect.
 * So a few multiples of p / n are each tried on the same splits of the training rows. */
#include "shrinkage.h"
#include "holdout.h"
#include "model.h"
#include "training.h"

#include <math.h>

enum {
    AMPLE_ROWS = 10,   /* for each input */
    FEWEST_ROWS = 8,   /* that are worth splitting */
    JUDGED_ROWS = 100, /* wanted, over all the splits */
    MOST_SPLITS = 4
};

#define HELD_SHARE 0.25

/* So few rows judge that chance often favours a weaker decay a little. To beat the strongest, its
 * loss must be at most this share of that one's. */
#define CLEAR_GAIN 0.95

/* From the strongest, which leaves little but the mean. Decay of the slopes alone suits a few
 * telling features among many, and even decay suits an effect that is spread over them. */
static const shrinkage multiples[] = {{30, 30}, {1, 1}, {1, 0}, {0.1, 0.1}, {0, 0}};

static shrinkage scaled(shrinkage multiple, double by)
{
    return (shrinkage){multiple.slopes * by, multiple.others * by};
}

/* Adds the held-out loss at the epoch that these settings would keep. */
static int try_once(settings with, const fos_table *training, uint64_t seed, double *loss,
                    fos_error *error)
{
    bool keeps_last = with.validation == 0;
    with.validation = HELD_SHARE;
    with.patience = keeps_last ? 0 : with.patience;
    fos_random random = fos_random_start(seed);
    fos_fit fit = {0};
    int status = train_network(&with, training, NULL, &random, &fit, error);
    if (!status) {
        const trained *made = &((const predictor *)fit.models[0])->weights;
        size_t epoch = keeps_last ? json_array_size(made->history) : made->kept_epoch;
        const json_t *record = json_array_get(made->history, epoch - 1);
        *loss += json_number_value(json_object_get(record, "validation_loss"));
    }
    fos_fit_free(&fit);
    return status;
}

static int try_all(settings *with, const fos_table *training, double ratio, uint64_t seed,
                   fos_error *error)
{
    double splits = fmin(MOST_SPLITS, ceil(JUDGED_ROWS / (HELD_SHARE * (double)training->rows)));
    double least = INFINITY;
    for (size_t m = 0; m < FOS_COUNT(multiples); m++) {
        settings tried = *with;
        tried.shrunk = scaled(multiples[m], ratio);
        double loss = 0;
        for (size_t s = 0; s < (size_t)splits && loss < least; s++)
            if (try_once(tried, training, fos_seed_derive(seed, "split", s), &loss, error))
                return -1;
        if (loss < least) {
            least = m == 0 ? CLEAR_GAIN * loss : loss;
            with->shrunk = tried.shrunk;
        }
    }
    return 0;
}

static bool can_split(const fos_table *training, fos_random *random, fos_arena *arena)
{
    row_list learning, held;
    fos_error ignored;
    return training->rows >= FEWEST_ROWS &&
           hold_out(training, HELD_SHARE, random, arena, &learning, &held, &ignored) == 0;
}

int shrinkage_choose(settings *with, const fos_table *training, fos_random *random,
                     fos_error *error)
{
    fos_arena arena = {0};
    fos_inputs inputs;
    int status = fos_inputs_of(training, &inputs, &arena, error);
    if (!status && training->rows < AMPLE_ROWS * inputs.count) {
        double ratio = (double)inputs.count / (double)training->rows;
        with->shrunk = scaled(multiples[0], ratio);
        if (can_split(training, random, &arena))
            status = try_all(with, training, ratio, fos_random_bits(random), error);
        else if (arena.failed)
            status = fos_fail_memory(error);
    }
    fos_arena_free(&arena);
    return status;
}

int shrinkage_save(shrinkage self, json_t *state)
{
    return self.slopes > 0 ? json_object_set_new(
                                 state, "shrinkage",
                                 json_pack("{sf sf}", "slopes", self.slopes, "others", self.others))
                           : 0;
}

int shrinkage_load(shrinkage *self, const json_t *state, fos_error *error)
{
    const json_t *saved = json_object_get(state, "shrinkage");
    const json_t *slopes = json_object_get(saved, "slopes"),
                 *others = json_object_get(saved, "others");
    if (saved && !(json_is_number(slopes) && json_is_number(others)))
        return fos_fail(error, "\"shrinkage\" needs the numbers \"slopes\" and \"others\"");
    *self = (shrinkage){json_number_value(slopes), json_number_value(others)};
    return 0;
}
