/* Kind "filter": an image to an image. */
#ifndef FOSCHIA_FILTER_H
#define FOSCHIA_FILTER_H

#include <foschia/plugin.h>

#define FOS_FILTER_VERSION 1
#define FOS_FILTER(table) .kind = "filter", .version = FOS_FILTER_VERSION, .api = (table)

#endif
