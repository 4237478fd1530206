/* Winograd's F(4 x 4, 4 x 4), for what fold.c makes of a kernel of 7 or 8 at a stride of 2. */
#define FORM KERNELS(winograd_4)
#define TAPS 4
#define PAIRS 3
#define HAS_ZERO 0
#include "winograd.c" /* NOLINT(bugprone-suspicious-include) */
