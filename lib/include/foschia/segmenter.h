/* Kind "segmenter": consecutive slices to the outline of a lesion. A segmenter may learn from the
 * true masks of training cases. It never sees that of a case which it is asked to outline. */
#ifndef FOSCHIA_SEGMENTER_H
#define FOSCHIA_SEGMENTER_H

#include <foschia/image.h>
#include <foschia/learner.h>

#define FOS_SEGMENTER(table) .kind = "segmenter", .version = FOS_SEGMENTER_VERSION, .api = (table)

/* Where a user says that the lesion is, in pixels from 0, inside the image. Both ends count. */
typedef struct fos_hint {
    bool is_box; /* otherwise a seed point, and `high` equals `low` */
    size_t low[3], high[3];
} fos_hint;

typedef struct fos_series {
    const fos_image
        *slices;           /* one channel: a slice, a stack of them, or with `has_depth` a volume */
    const fos_hint *hints; /* no two share a slice; with none, the lesion must be found */
    size_t hint_count;
    /* Only a segmenter that learns gets the data's further sequences. They follow the first in
     * `slices`, on its grid. */
    size_t further_sequences;
} fos_series;

/* Gets a series as `segment` would, and its true mask: 0 or 1 for each pixel, perhaps all 0. Both
 * are freed when it returns. */
typedef int fos_take_example(void *context, const fos_series *series, const uint8_t *truth,
                             fos_error *error);

/* Training series. They are read on demand, so they need not fit in memory together. */
typedef struct fos_examples {
    size_t count;         /* at least 1 */
    const size_t *groups; /* of each; those of one patient share a number */
    /* Reads one and hands it to `take`: in several parts if its slices change their size or
     * spacing. Any thread may call it, in any order and as often as it likes. */
    int (*read)(const struct fos_examples *examples, size_t index, fos_take_example *take,
                void *context, fos_error *error);
    void *owner; /* for `read` */
} fos_examples;

typedef struct fos_learning_segmenter {
    /* Optional. The hub's name or the path of the weights to start from, or NULL. */
    const char *(*pretrained)(const void *params);
    /* Returns a new JSON object, as model.json will hold it: use no null and no empty list. What is
     * too large for that goes to the file `resources->arrays`, in the safetensors format. It may
     * run tiles (tasks.h), but the result depends only on the parameters, the examples and
     * `random`. NULL on failure, which a failure of `read` is too. */
    json_t *(*fit)(const void *params, const fos_examples *examples, const fos_resources *resources,
                   fos_random *random, fos_error *error);
    /* A workspace. Each thread opens its own, and uses it for many series. `state` may come from a
     * file, so check it. `arrays` is NULL if the fit wrote none. All three outlive it. */
    void *(*open)(const void *params, const json_t *state, const char *arrays, fos_error *error);
    /* As below, and writes for each slice how sure it is of a lesion there, from 0 to 1. Those
     * start at 0. The result never depends on the series that came before. */
    int (*segment)(void *workspace, const fos_series *series, uint8_t *mask, double *certainties,
                   fos_error *error);
    void (*close)(void *workspace);
} fos_learning_segmenter;

typedef struct fos_segmenter {
    /* `mask` has a byte for each pixel, and starts at 0. Writes 1 on the lesion, and nothing where
     * there is none, as on a blank slice. Any thread may call it. The caller names the files. */
    int (*segment)(const void *params, const fos_series *series, uint8_t *mask, fos_error *error);
    const fos_learning_segmenter *learning; /* instead of `segment` */
} fos_segmenter;

/* NULL if it does not learn. */
static inline const fos_learning_segmenter *fos_segmenter_learning(const fos_component *segmenter)
{
    return ((const fos_segmenter *)segmenter->plugin->api)->learning;
}

#endif
