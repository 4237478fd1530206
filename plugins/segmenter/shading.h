/* The slow change of brightness across a slice that a receiver coil causes. */
#ifndef SEGMENTER_SHADING_H
#define SEGMENTER_SHADING_H

#include "common/brain.h"

/* Divides values, in which normal brain is about 1, by the ramp that normal brain follows. */
void remove_shading(const fos_sketch *sketch, float *values);

#endif
