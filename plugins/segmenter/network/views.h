/* What the network is shown, in training and afterwards alike: a whole plane, or a close view. */
#ifndef SEGMENTER_VIEWS_H
#define SEGMENTER_VIEWS_H

#include "common/training/assembly.h"
#include "common/training/augment.h"
#include "planes.h"

/* A plane with the one before it and the one after. */
enum { NEIGHBOURHOOD = 3, MAX_SEQUENCES = MAX_CHANNELS / NEIGHBOURHOOD };

/* The parameters of segmenter.network. */
typedef struct outlining {
    settings training;
    double least_probability;
    bool hints;
} outlining;

/* The input has `planes` channels, 1 or NEIGHBOURHOOD, for each sequence. */
typedef struct outliner {
    assembly built;
    size_t sequences, planes;
    size_t side, cells; /* along a plane, and along the network's output */
} outliner;

/* `self` has its `sequences` and `planes`. Free its assembly after a failure too. */
int outliner_build(outliner *self, const settings *with, const fos_resources *resources,
                   size_t batch, fos_error *error);

/* A box on a plane. It is empty while `low` is above `high`. */
typedef struct box {
    float low[2], high[2];
} box;

#define NO_BOX ((box){{1, 1}, {0, 0}})

static inline bool box_is_empty(box of)
{
    return of.low[0] > of.high[0];
}

/* Widens it to hold one of `cells` by `cells`. */
void box_add_cell(box *to, size_t cell, size_t cells);

/* A square of a plane. */
typedef struct view {
    float centre[2], side;
} view;

#define WHOLE_VIEW ((view){{0.5F, 0.5F}, 1})

/* The lesion with enough of what surrounds it. */
view view_around(box lesion);

/* Writes one image of the network's input. `planes` has the pixels of each channel. */
void outliner_show(const outliner *self, const distortion *by, const uint8_t *const *planes,
                   float *input);

#endif
