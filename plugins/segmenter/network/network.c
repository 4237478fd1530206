/* A network that learns to outline lesions from true masks. docs/methods/segmentation.md has the
 * method. */
#include "network.h"

static const char *pretrained(const void *params)
{
    return pretrained_source(&((const outlining *)params)->training);
}

static int check(const void *params, fos_error *error)
{
    const settings *with = &((const outlining *)params)->training;
    if (fos_architecture_takes_table(&with->network)) {
        fos_error_set(error, "the network takes a table; give it a size in place of `input`");
        return fos_fail_on(error, "network");
    }
    if (FINENESS * fos_architecture_input(&with->network).width <= CTX_MAX_GRID_SIDE)
        return 0;
    fos_error_set(error, "the network's size must be at most %d", CTX_MAX_GRID_SIDE / FINENESS);
    return fos_fail_on(error, "network");
}

/* `training` comes first, so the offsets of its fields hold for the whole. */
static const fos_param schema[] = {
    FOS_NETWORK(settings, network, "the layers; fos.network.unet() unless you give another"),
    WEIGHTS_PARAM,
    FOS_INTEGER(settings, epochs, 0, 0, 100000,
                "passes over the slices; 0 for as many as show 60,000 pictures, but at most 40"),
    FOS_INTEGER(settings, batch, 16, 1, 4096, "the most pictures in one step"),
    FOS_NUMBER(settings, rate, 0.003, 1e-12, 1e12, "AdamW's learning rate at the cycle's peak"),
    FOS_NUMBER(settings, weight_decay, 0.01, 0, 1, "the share of each value added to its step"),
    AUGMENTATION_PARAMS(20, 0.08, 0.2, 0.2, 0.35, true),
    FOS_NUMBER(outlining, least_probability, 0.2, 0, 1,
               "a slice has no lesion unless some place in it is given this probability"),
    FOS_BOOLEAN(outlining, hints, true, "follow the data's seeds and boxes",
                .role = FOS_ROLE_HINTS),
};

static const fos_learning_segmenter learning = {.pretrained = pretrained,
                                                .fit = learn_outlines,
                                                .open = open_finder,
                                                .segment = find_lesion,
                                                .close = close_finder};

static const fos_segmenter api = {.learning = &learning};

static const fos_plugin plugin = {
    FOS_SEGMENTER(&api),
    .name = "network",
    .summary = "A U-Net that learns to outline lesions from true masks",
    .methods =
        "{network}, which looked first at the whole head, and then closely at what it had found. "
        "It started from {weights=random?random weights{-weights}|{weights=published?any "
        "published weights of its encoder{-weights}|the weights {weights}}}, and was trained by "
        "AdamW {@Loshchilov I, Hutter F. Decoupled weight decay regularization. ICLR 2019.} on "
        "cross-entropy plus Dice loss, in one cycle to a rate of {rate}, with affine and "
        "tonal augmentation",
    .companion = "segmenter/network/companion.lua",
    FOS_SCHEMA(outlining, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
