/* Where a network computes. The engine (network.h) and the optimiser never read or write a
 * device's memory themselves: they only offset its addresses, and hand them to these calls and to
 * the device's layers. */
#ifndef FOSCHIA_DEVICE_H
#define FOSCHIA_DEVICE_H

#include <foschia/layer.h>

#define FOS_ADAM_BETA2 0.999
#define FOS_ADAM_EPSILON 1e-8F

/* The optimiser's step on one tensor. With g = gradient + decay w, and b the momentum:
 *
 *   no squares   m = b m + g,  w -= rate m
 *   squares      m = b m + (1 - b) g, v = beta2 v + (1 - beta2) g^2,
 *                w -= rate m / (root_scale sqrt(v) + epsilon) */
typedef struct fos_update {
    float *values, *means, *squares;
    const float *gradient;
    size_t count;
    float rate, momentum, decay, root_scale;
    float shrink; /* only with `squares`: first w -= shrink w */
} fos_update;

/* Sizes are in bytes. Calls, the layers' included, take effect in the order in which they are made,
 * but a device may queue them, and report a failure from a later one. Each copy is done with the
 * caller's memory when it returns. */
struct fos_device {
    const char *name;
    void *context; /* for its own calls and layers */

    /* What computes a layer plugin here, given that plugin's parameters. NULL if nothing does. */
    const fos_layer *(*layer)(void *context, const fos_plugin *plugin);

    /* Aligned to 64 bytes. `size` is not 0, and `memory` is not NULL. */
    void *(*allocate)(void *context, size_t size, fos_error *error);
    void (*release)(void *context, void *memory);

    /* From the caller's memory, and to it. The caller's needs no alignment. */
    int (*copy_in)(void *context, void *to, const void *from, size_t size, fos_error *error);
    int (*copy_out)(void *context, void *to, const void *from, size_t size, fos_error *error);

    int (*zero)(void *context, void *memory, size_t size, fos_error *error);
    int (*add)(void *context, fos_element element, void *sum, const void *addend, size_t count,
               fos_error *error);
    int (*update)(void *context, const fos_update *update, fos_error *error);
};

/* Ordinary memory, which its callers may use directly, and the threads granted to them (tasks.h).
 * Its layers are the plugins' own. */
FOS_API const fos_device *fos_cpu(void);

#endif
