/* A large, smooth model of the risk, which is too large to read. The rules are its summary. */
#ifndef HAZARDS_ENSEMBLE_H
#define HAZARDS_ENSEMBLE_H

#include "cohort.h"

typedef struct ensemble {
    double *risks;      /* of each row; all 0 if no feature helps on held-out patients */
    double *importance; /* of each feature */
} ensemble;

/* Its memory is the arena's. */
int ensemble_fit(const cohort *on, ensemble *made, fos_arena *arena, fos_error *error);

#endif
