/* How a network is trained. A plugin's schema says what each field means, and leaves at 0 those
 * that it does not offer. */
#ifndef TRAINING_SETTINGS_H
#define TRAINING_SETTINGS_H

#include <foschia/network.h>
#include <jansson.h>

enum { CONSTANT_RATE, ONE_CYCLE };

/* Weight decay beyond that which every tensor has. Slopes are the matrices with a column for each
 * of a table's inputs. */
typedef struct shrinkage {
    double slopes, others;
} shrinkage;

typedef struct settings {
    fos_architecture network;
    const char *weights;

    int optimiser; /* a fos_descent */
    int schedule;  /* CONSTANT_RATE or ONE_CYCLE */
    double rate, momentum, weight_decay, penalty;
    int batch, epochs, warmup_epochs;
    const json_t *class_weights;

    bool shrinkage;
    shrinkage shrunk; /* no parameter: the fit chooses it */

    double validation;
    int patience, plateau_patience;
    double plateau_factor;

    double rotation_degrees, shift, zoom, brightness, gamma;
    bool mirror, average_mirrored;

    bool cache;
    int cache_mb;
} settings;

/* Rows of a schema, with the plugin's own defaults. */
#define WEIGHTS_PARAM                                                                              \
    FOS_TEXT(settings, weights, "published",                                                       \
             "where training starts: the network's \"published\" weights if it has any, "          \
             "\"random\" ones, a name on the hub, or a safetensors file")

#define AUGMENTATION_PARAMS(degrees, shifted, zoomed, brightened, bent, mirrored)                  \
    FOS_NUMBER(settings, rotation_degrees, degrees, 0, 180,                                        \
               "augment: turn by up to this either way"),                                          \
        FOS_NUMBER(settings, shift, shifted, 0, 0.5,                                               \
                   "augment: move by up to this share of the side"),                               \
        FOS_NUMBER(settings, zoom, zoomed, 0, 0.5, "augment: magnify by 1, give or take this"),    \
        FOS_NUMBER(settings, brightness, brightened, 0, 0.9,                                       \
                   "augment: multiply by 1, give or take this"),                                   \
        FOS_NUMBER(settings, gamma, bent, 0, 2,                                                    \
                   "augment: raise grey levels to a power whose logarithm is within this of 0"),   \
        FOS_PARAM(settings, mirror, FOS_TYPE_BOOLEAN,                                              \
                  "augment: swap left and right in half the pictures", .preset = #mirrored)

#endif
