/* Winograd's F(7 x 7, 3 x 3): 81 multiplications for 49 outputs, which is 27% fewer than
 * F(4 x 4, 3 x 3) takes, for ten times its rounding error. Its tiles fit the usual pictures of 224
 * pixels exactly, at every level. */
#define FORM KERNELS(winograd_large)
#define TAPS 3
#define PAIRS 4
#define HAS_ZERO 0
#include "winograd.c" /* NOLINT(bugprone-suspicious-include) */
