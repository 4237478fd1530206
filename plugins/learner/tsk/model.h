/* From a genome to a rule base. */
#ifndef TSK_MODEL_H
#define TSK_MODEL_H

#include "solver.h"

/* Solves the genome on the solver's rows. The model has yet to be measured. */
fos_model *model_of(solver *on, const genome *found, fos_error *error);

#endif
