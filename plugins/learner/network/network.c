/* Trains a network on the rows' pictures by gradient descent, from pretrained or random weights.
 * docs/training.md has the method. */
#include "feed.h"
#include "model.h"
#include "training.h"

#include <foschia/optimiser.h>

static const char *const optimisers[] = {
    [FOS_ADAM] = "adam", [FOS_SGD] = "sgd", [FOS_ADAMW] = "adamw", NULL};
static const char *const schedules[] = {
    [CONSTANT_RATE] = "constant", [ONE_CYCLE] = "one_cycle", NULL};

static const char *pretrained(const void *params)
{
    return pretrained_source(params);
}

static int rehearse(const void *params, const fos_table *columns, const fos_resources *resources,
                    fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    assembly built = {0};
    bool failed =
        fos_weigh_classes(((const settings *)params)->class_weights, columns, weights, error) ||
        classifier_assemble(&built, params, resources, columns->classes, error) ||
        feed_check_pictures(&built, columns, error) || assembly_start(&built, 0, error);
    assembly_free(&built);
    return failed ? -1 : 0;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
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
    FOS_CHOICE(settings, optimiser, "adam", optimisers, "how a gradient becomes a step"),
    FOS_NUMBER(settings, rate, 0.001, 1e-12, 1e12,
               "the learning rate, until a plateau lowers it; or the cycle's peak"),
    FOS_CHOICE(settings, schedule, "constant", schedules,
               "one_cycle raises the rate and lowers it again over all the epochs"),
    FOS_INTEGER(settings, warmup_epochs, 0, 0, 100000,
                "the rate rises evenly from 0 over this many epochs"),
    FOS_NUMBER(settings, momentum, 0.9, 0, 0.9999, "SGD's momentum, or Adam's beta 1"),
    FOS_NUMBER(settings, weight_decay, 0, 0, 1,
               "the share of each value added to its gradient or, by adamw, to its step"),
    FOS_INTEGER(settings, batch, 32, 1, 4096, "the most pictures in one step"),
    FOS_INTEGER(settings, epochs, 50, 1, 100000, "the most passes over the rows"),
    FOS_CLASS_WEIGHTS(settings),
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

static const fos_large_learner large = {
    .pretrained = pretrained, .rehearse = rehearse, .fit = train_network, .load = classifier_load};

static const fos_learner api = {.large = &large};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "network",
    .summary = "A neural network on pictures, fine-tuned or trained from scratch",
    .companion = "learner/network/companion.lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
