/* How a search makes and varies genomes. */
#ifndef TSK_MOVES_H
#define TSK_MOVES_H

#include "solver.h"

#include <foschia/random.h>

void moves_create(solver *on, fos_random *random, genome *made);

/* The child is the parent, changed once. It may take a rule from the `other` parent. */
void moves_vary(solver *on, fos_random *random, const genome *parent, const genome *other,
                genome *child);

#endif
