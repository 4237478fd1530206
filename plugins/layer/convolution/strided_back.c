/* Tiles for the input's gradient of a kernel of 3 at a stride of 2, as strided.c explains. */
#define NEVER_LEARNS
#define FORM KERNELS(strided_back)
#include "strided.c" /* NOLINT(bugprone-suspicious-include) */
