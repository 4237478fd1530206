/* Crossover and mutation for genomes that are vectors of floats in [0, 1]. */
#ifndef COMMON_VARIATION_H
#define COMMON_VARIATION_H

#include <foschia/random.h>

typedef struct fos_variation {
    double crossover;       /* the chance that two parents are crossed at all */
    double cut;             /* then, at each gene, that the children trade parents from there on */
    double blend;           /* and that the gene is blended by SBX */
    double crossover_index; /* the higher, the closer a blend stays to the parents */
    double mutation;        /* the chance, for each gene of each child */
    double mutation_index;  /* the higher, the shorter the step */
} fos_variation;

/* The defaults, as macros so that a schema can spell them. */
#define FOS_USUAL_CROSSOVER 0.9
#define FOS_USUAL_CUT 0.05
#define FOS_USUAL_BLEND 0.05
#define FOS_USUAL_CROSSOVER_INDEX 3
#define FOS_USUAL_MUTATION 0.015
#define FOS_USUAL_MUTATION_INDEX 3

extern const fos_variation fos_usual_variation;

/* As fos_problem's `vary`, on `length` >= 1 floats. Unless `mutation` is 0, each child has at least
 * one gene mutated, so that no evaluation goes to a mere copy. */
void fos_vary_vectors(const fos_variation *how, size_t length, fos_random *random,
                      const float *const parents[2], float *const children[2]);

#endif
