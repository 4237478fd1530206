/* Kind "segmenter": a series of planes to masks. */
#ifndef FOSCHIA_SEGMENTER_H
#define FOSCHIA_SEGMENTER_H

#include <foschia/plugin.h>

#define FOS_SEGMENTER_VERSION 1
#define FOS_SEGMENTER(table) .kind = "segmenter", .version = FOS_SEGMENTER_VERSION, .api = (table)

#endif
