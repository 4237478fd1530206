/* Kind "clusterer": points to memberships. */
#ifndef FOSCHIA_CLUSTERER_H
#define FOSCHIA_CLUSTERER_H

#include <foschia/plugin.h>

#define FOS_CLUSTERER_VERSION 1
#define FOS_CLUSTERER(table) .kind = "clusterer", .version = FOS_CLUSTERER_VERSION, .api = (table)

#endif
