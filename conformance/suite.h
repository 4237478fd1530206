/* What each kind's header promises, as checks. `foschia check` and the tests both run these. */
#ifndef CONFORMANCE_SUITE_H
#define CONFORMANCE_SUITE_H

#include "subject.h"

typedef struct promise {
    const char *text;
    void (*hold)(subject *on);
    /* What a good plugin does, though Foschia works without it. Every bundled one does. */
    bool is_aim;
} promise;

#define PROMISE(hold, text)                                                                        \
    {                                                                                              \
        text, hold, false                                                                          \
    }
#define AIM(hold, text)                                                                            \
    {                                                                                              \
        text, hold, true                                                                           \
    }

typedef struct suite {
    const char *kind;
    const promise *promises;
    size_t count;
    /* Hashes what the plugin makes of inputs that are drawn from the subject's stream. NULL for a
     * kind that one thread alone may call. */
    uint64_t (*digest)(subject *on);
} suite;

#define SUITE(kind, promises, digest)                                                              \
    const suite kind##_suite = {#kind, promises, FOS_COUNT(promises), digest}

extern const suite candidates_suite, clusterer_suite, cohort_suite, executor_suite, extractor_suite,
    filter_suite, fitness_suite, inference_suite, layer_suite, learner_suite, moea_suite,
    perturbation_suite, reader_suite, reducer_suite, segmenter_suite, selector_suite, set_suite,
    transformer_suite;

/* A kind's own promises and those of every plugin, from index 0 until NULL. */
const promise *promise_of(const char *kind, size_t index);

#endif
