/* Makes and varies genomes. Every genome keeps within the encoding's limits. */
#ifndef COMPACT_MOVES_H
#define COMPACT_MOVES_H

#include "workspace.h"

/* A rule of one condition for each class, or for one class the default. */
void moves_create(workspace *self, fos_random *random, genome *made);

/* Writes `parent` with one change, which is sometimes to take the mate's rules for one class. */
void moves_vary(workspace *self, fos_random *random, const genome *parent, const genome *mate,
                genome *child);

#endif
