/* The loop over epochs, for any loss. */
#ifndef TRAINING_TRAINER_H
#define TRAINING_TRAINER_H

#include "rows.h"
#include "trained.h"

typedef struct batch_score {
    double loss, weight; /* the mean over the batch, and what its rows weigh together */
    size_t right;        /* rows */
} batch_score;

/* What is to be learnt. A row is whatever `score` takes it for. */
typedef struct course {
    row_list learning, validation;
    size_t epochs;      /* the most */
    bool is_of_numbers; /* so no row is right or wrong */
    /* Completes the pass with those rows' input, and runs it and fos_network_loss. */
    int (*score)(void *context, row_list rows, fos_network_pass pass, batch_score *found,
                 fos_error *error);
    void *context;
} course;

/* From the network's present tensors. `result` is laid out, and holds the best so far even after a
 * failure. */
int train(assembly *built, const course *taught, fos_random *random, trained *result,
          fos_error *error);

#endif
