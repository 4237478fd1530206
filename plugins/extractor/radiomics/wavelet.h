#ifndef RADIOMICS_WAVELET_H
#define RADIOMICS_WAVELET_H

#include <stddef.h>

enum { RAD_MAX_TAPS = 18 };

/* The low-pass filters for analysis and for synthesis, of one even length. An orthogonal wavelet
 * has no `dual`: it is `low` reversed. */
typedef struct rad_wavelet {
    size_t taps;
    const double *low, *dual;
} rad_wavelet;

/* In the order of rad_wavelet_names. */
extern const rad_wavelet rad_wavelets[];

#endif
