/* Whether a mask with a palette stands for its indices or for its colours. */
#ifndef READER_PALETTE_H
#define READER_PALETTE_H

#include <foschia/reader.h>
#include <foschia/space.h>

/* The colours of the first indices, from 0 to 255; black past the palette's end. */
enum { PALETTE_START = 4 };
typedef struct palette_start {
    double colours[PALETTE_START][3];
} palette_start;

/* As the steps of an anti-aliased edge are, from the first colour. */
static inline bool are_shades(const palette_start *of, int one, int other)
{
    static const double SAME_HUE = 0.95; /* a cosine */
    double a[3], b[3];
    for (int k = 0; k < 3; k++) {
        a[k] = of->colours[one][k] - of->colours[0][k];
        b[k] = of->colours[other][k] - of->colours[0][k];
    }
    return fos_dot(a, b) >= SAME_HUE * sqrt(fos_dot(a, a) * fos_dot(b, b));
}

/* They are if the palette starts with black and two hues, or if a label is asked of one in colour
 * that is no soft edge. Greys are labels themselves, and a program may have indexed them anyhow. */
static inline bool indices_are_labels(const fos_file *file, const palette_start *of)
{
    static const double DARKEST_LABEL = 64;
    double brightness[PALETTE_START];
    bool is_grey = true;
    for (int i = 0; i < PALETTE_START; i++) {
        const double *colour = of->colours[i];
        brightness[i] = sqrt(fos_dot(colour, colour));
        is_grey &= colour[0] == colour[1] && colour[0] == colour[2];
    }
    if (file->as_mask && brightness[0] == 0 && !are_shades(of, 1, 2) &&
        fmin(brightness[1], brightness[2]) >= DARKEST_LABEL)
        return true;
    bool is_soft = brightness[3] > 0 && are_shades(of, 1, 2) && are_shades(of, 2, 3);
    return file->by_label && !is_grey && !is_soft;
}

#endif
