/* Turns rows of a table into passes through a network. */
#ifndef NETWORK_FEED_H
#define NETWORK_FEED_H

#include "columns.h"
#include "common/training/assembly.h"
#include "common/training/rows.h"

/* Start from {0}, and free it after a failure too. */
typedef struct feed {
    const assembly *built;
    const fos_table *table;
    size_t first;           /* the layer where passes start; those before it are in the store */
    size_t width;           /* the values that it takes for each row */
    fos_key *keys;          /* of each row, if `first` is not 0 */
    const float *encoded;   /* the input of every row, if the network takes a table */
    float *pixels, *stored; /* for a batch */
    bool is_mirrored;       /* the pictures of a pass that does not train */
    fos_arena arena;
} feed;

int feed_check_pictures(const assembly *built, const fos_table *table, fos_error *error);

/* If `may_store`, and the resources have a store, and the network starts with layers that never
 * change, puts their output for each row into the store unless it is there already. */
int feed_open(feed *from, const assembly *built, const columns *coding, const fos_table *table,
              bool may_store, fos_error *error);
void feed_close(feed *from);

/* Fills in the pass's first layer and input. A pass that trains augments. */
int feed_fill(feed *from, row_list rows, fos_network_pass *pass, fos_error *error);

/* The same, and runs it. */
const float *feed_forward(feed *from, row_list rows, fos_network_pass pass, fos_error *error);

#endif
