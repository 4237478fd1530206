/* Kind "moea": searches a problem that a learner poses. It owns the loop and the archive. */
#ifndef FOSCHIA_MOEA_H
#define FOSCHIA_MOEA_H

#include <foschia/plugin.h>
#include <foschia/random.h>

#define FOS_MOEA_VERSION 1
#define FOS_MOEA(table) .kind = "moea", .version = FOS_MOEA_VERSION, .api = (table)

/* A genome is flat bytes with no pointers or caches, so a search may copy it. The callbacks cannot
 * fail, and are called from one thread. */
typedef struct fos_problem {
    size_t genome_size; /* a multiple of 8; genomes are aligned to 8 */
    size_t objectives;  /* at least 1; each is finite, and minimised */
    void *context;
    void (*create)(void *context, fos_random *random, void *genome);
    /* Crosses and mutates. The parents may be one genome; the children overlap nothing. */
    void (*vary)(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child);
    void (*evaluate)(void *context, const void *genome, double *objectives);
    /* If above 0, the genome is this many floats in [0, 1], any of which are valid, so a search
     * may vary it with operators of its own. */
    size_t vector_length;
    /* If above 0, how many evaluations suit the problem, for a search that is given no budget. */
    size_t effort;
} fos_problem;

/* Solutions of which none dominates or equals another, ordered by their objectives, first one
 * first. */
typedef struct fos_front {
    size_t count; /* at least 1 */
    unsigned char *genomes;
    double *objectives; /* solution after solution */
} fos_front;

typedef struct fos_moea {
    /* Takes all memory, the front's too, from `arena`. Threads may call it at once. */
    int (*search)(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error);
    /* True if it returns one solution: the best in the first objective, with ties settled by the
     * others in order. */
    bool finds_one;
} fos_moea;

#endif
