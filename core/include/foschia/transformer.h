/* Kind "transformer": a table to a table, fitted on training rows. */
#ifndef FOSCHIA_TRANSFORMER_H
#define FOSCHIA_TRANSFORMER_H

#include <foschia/plugin.h>

#define FOS_TRANSFORMER_VERSION 1
#define FOS_TRANSFORMER(table) .kind = "transformer", .version = FOS_TRANSFORMER_VERSION, .api = (table)

#endif
