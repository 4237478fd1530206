/* Bilinear interpolation on a grid whose edge is repeated outwards. */
#ifndef TRAINING_BILINEAR_H
#define TRAINING_BILINEAR_H

#include <foschia/vector.h>

/* The four cells around a point, as indices line after line, and what each contributes. */
typedef struct bilinear {
    size_t places[4];
    float shares[4];
} bilinear;

static inline bilinear bilinear_at(float x, float y, size_t width, size_t height)
{
    x = fos_min(fos_max(x, 0), (float)(width - 1));
    y = fos_min(fos_max(y, 0), (float)(height - 1));
    size_t left = (unsigned)x, top = (unsigned)y, corner = top * width + left;
    size_t right = left + 1 < width, below = top + 1 < height ? width : 0;
    float across = x - (float)left, down = y - (float)top;
    return (bilinear){
        {corner, corner + right, corner + below, corner + below + right},
        {(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across}};
}

static inline float bilinear_value(const float *cells, float x, float y, size_t width,
                                   size_t height)
{
    bilinear at = bilinear_at(x, y, width, height);
    float value = 0;
    for (size_t i = 0; i < 4; i++)
        value += at.shares[i] * cells[at.places[i]];
    return value;
}

#endif
