/* Winograd's F(3 x 3, 4 x 4), for what fold.c makes of a kernel of 7 or 8 at a stride of 2. */
#define TAPS 4
#define FORM KERNELS(winograd_4)
#include "winograd.c" /* NOLINT(bugprone-suspicious-include) */
