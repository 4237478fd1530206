/* Kind "inference": fires a rule, weighs it against the labels, and scores a class. */
#ifndef FOSCHIA_INFERENCE_H
#define FOSCHIA_INFERENCE_H

#include <foschia/reducer.h>
#include <foschia/set.h>

#define FOS_INFERENCE_VERSION 2
#define FOS_INFERENCE(table) .kind = "inference", .version = FOS_INFERENCE_VERSION, .api = (table)

/* A rule that has fired. Its firing on a row is the weighted mean of its planes. */
typedef struct fos_fired {
    const float *firing; /* plane after plane */
    size_t consequent;
    const float *confidence; /* each class's share of its firing on the training rows */
    float support;           /* its firing on its own class, over the number of training rows */
    float gene;              /* in [0, 1]; tuned by the learner if the method asks for it */
    float weight;            /* what `weigh` returned */
} fos_fired;

/* Any thread may call these. They cannot fail. Lengths are multiples of FOS_LANES. */
typedef struct fos_inference {
    /* Joins the memberships of `count` >= 1 conditions, element by element. Where all of them are
     * 0, so is the firing. */
    void (*fire)(const void *params, const float *const *memberships, size_t count, size_t length,
                 float *firing);
    /* At least 0. Reads everything but the rule's `weight`. */
    float (*weigh)(const void *params, const fos_fired *rule);
    /* Writes a score of at least 0 for each row. A row with no positive score is uncovered. */
    void (*combine)(const void *params, const fos_set_layout *layout, const fos_fired *rules,
                    size_t count, size_t class_index, size_t rows, float *scores);
    /* Optional. True if `weigh` reads the rule's gene, which learners must then tune. */
    bool (*uses_genes)(const void *params);
    /* Optional. Lets rules conclude a number: the type reducer that then stands in for `weigh` and
     * `combine`, and its parameters. */
    const fos_reducer *(*reducer)(const void *params, const void **reducer_params);
    /* Optional, both or neither, and in place of `reducer`. Rules that conclude terms then answer
     * with the centroid of their aggregate, which starts at 0 and is sampled at `places` >= 1
     * places. `imply` adds to it one rule's term, as far as a firing above 0 implies that. */
    size_t (*places)(const void *params);
    void (*imply)(const void *params, float firing, const float *term, size_t length,
                  float *aggregate);
} fos_inference;

#endif
