/* The parameters of learner.network. Its schema says what each means. */
#ifndef NETWORK_SETTINGS_H
#define NETWORK_SETTINGS_H

#include <foschia/plugin.h>
#include <jansson.h>

enum { CONSTANT_RATE, ONE_CYCLE };

typedef struct settings {
    fos_architecture network;
    const char *weights;

    int optimiser; /* a fos_descent */
    int schedule;  /* CONSTANT_RATE or ONE_CYCLE */
    double rate, momentum, weight_decay;
    int batch, epochs, warmup_epochs;
    const json_t *class_weights;

    double validation;
    int patience, plateau_patience;
    double plateau_factor;

    double rotation_degrees, shift, zoom, brightness;
    bool mirror;

    bool cache;
    int cache_mb;
} settings;

#endif
