/* Trains a network on the rows' pictures or columns by gradient descent, from pretrained or random
 * weights. docs/methods/networks.md has the method. */
#include "network.h"
#include "common/training/augment.h"
#include "feed.h"
#include "shrinkage.h"
#include "state.h"
#include "training.h"

#include <foschia/optimiser.h>

const char *const optimisers[] = {
    [FOS_ADAM] = "adam", [FOS_SGD] = "sgd", [FOS_ADAMW] = "adamw", NULL};
const char *const schedules[] = {[CONSTANT_RATE] = "constant", [ONE_CYCLE] = "one_cycle", NULL};

static const char *pretrained(const void *params)
{
    return pretrained_source(params);
}

static int rehearse(const void *params, const fos_table *table, const fos_resources *resources,
                    fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    predictor *tried = predictor_new(params, resources, table->classes, error);
    if (!tried)
        return -1;
    assembly built = {0};
    bool failed = (table->classes &&
                   fos_weigh_classes(tried->settings.class_weights, table, weights, error)) ||
                  predictor_assemble(tried, &built, error) ||
                  feed_check_pictures(&built, table, error) || assembly_start(&built, 0, error);
    assembly_free(&built);
    tried->model.methods->free(&tried->model);
    return failed ? -1 : 0;
}

static bool takes_pictures(const void *params)
{
    return !fos_architecture_takes_table(&((const settings *)params)->network);
}

int fit_on_table(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
                 fos_error *error)
{
    settings with = *(const settings *)params;
    return with.shrinkage && shrinkage_choose(&with, training, random, error)
               ? -1
               : train_network(&with, training, NULL, random, fit, error);
}

fos_model *load_on_table(const void *params, const json_t *state, fos_names classes,
                         fos_error *error)
{
    return state_load(params, state, classes, NULL, error);
}

unsigned either_outcome(const void *params)
{
    (void)params;
    return FOS_OUTCOME_CLASSES | FOS_OUTCOME_NUMBER;
}

static int check_on_table(const settings *with, fos_error *error)
{
    if (augments(with))
        return fos_fail(error, "its augmentation is for pictures, and the network takes a table; "
                               "use the pipeline's `augment`");
    if (!pretrained_source(with))
        return 0;
    fos_error_set(error, "a network on a table has no pretrained weights; remove `weights`");
    return fos_fail_on(error, "weights");
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    if (!takes_pictures(params) && check_on_table(with, error))
        return -1;
    if (with->average_mirrored && !with->mirror) {
        fos_error_set(error, "average_mirrored needs mirror = true, so that training meets such "
                             "pictures too");
        return fos_fail_on(error, "average_mirrored");
    }
    if (with->schedule != ONE_CYCLE || !(with->warmup_epochs || with->plateau_patience))
        return 0;
    const char *rival = with->warmup_epochs ? "warmup_epochs" : "plateau_patience";
    fos_error_set(error, "schedule = \"one_cycle\" sets the rate of every step; remove %s", rival);
    return fos_fail_on(error, rival);
}

static const fos_param schema[] = {
    FOS_NETWORK(settings, network, "the layers, and which of them are frozen"),
    WEIGHTS_PARAM,
    DESCENT_PARAMS("adam", 0.001, "constant", 0, 32, 50),
    FOS_INTEGER(settings, warmup_epochs, 0, 0, 100000,
                "the rate rises evenly from 0 over this many epochs"),
    FOS_NUMBER(settings, weight_decay, 0, 0, 1,
               "the share of each value added to its gradient or, by adamw, to its step"),
    FOS_NUMBER(settings, validation, 0.15, 0, 0.5,
               "the share of the training rows, in whole patients, that judges each epoch"),
    FOS_INTEGER(settings, patience, 10, 0, 100000,
                "stop after this many epochs without a lower validation loss; 0 for never"),
    FOS_INTEGER(settings, plateau_patience, 0, 0, 100000,
                "lower the rate after each run of this many such epochs; 0 for never"),
    FOS_NUMBER(settings, plateau_factor, 0.2, 0.001, 1, "what the rate is then multiplied by"),
    AUGMENTATION_PARAMS(0, 0, 0, 0, 0, false),
    FOS_BOOLEAN(settings, average_mirrored, false,
                "score a picture and its mirror image, and take the mean"),
    FOS_BOOLEAN(settings, cache, true,
                "without augmentation, compute the frozen layers' output once for the study"),
    FOS_INTEGER(settings, cache_mb, 500, 0, 1000000,
                "megabytes of that output to keep in memory; the rest goes to disk"),
};

/* On a table a fit is small, so a study runs one on each thread. */
static const fos_large_learner large = {.pretrained = pretrained,
                                        .rehearse = rehearse,
                                        .fit = train_network,
                                        .load = state_load,
                                        .applies = takes_pictures};

static const fos_learner api = {
    .fit = fit_on_table, .load = load_on_table, .large = &large, .outcomes = either_outcome};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "network",
    .summary = "A neural network on pictures or on a table, fine-tuned or trained from scratch",
    .companion = "learner/network/companion.lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin, &anfis_plugin);
