/* What a viewer shows of a file with an orientation. */
#ifndef TESTS_READER_SHOWN_H
#define TESTS_READER_SHOWN_H

#include "files.h"

enum { ORIENTATIONS = 8 };

/* Exif data with one entry. Odd orientations are in one byte order, and even ones in the other. */
static inline void append_exif(draft *file, uint8_t orientation)
{
    static const char little[] = "II*\0\10\0\0\0\1\0\22\1\3\0\1\0\0\0",
                      big[] = "MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0";
    append(file, orientation % 2 ? little : big,
           (orientation % 2 ? sizeof little : sizeof big) - 1);
    append(file, (uint8_t[8]){orientation}, orientation % 2 ? 8 : 7);
}

/* How far from the left or the top it is shown, if it is `steps` from the side that is named. */
static inline void step_from(char side, size_t steps, const fos_image *shown, size_t at[2])
{
    size_t axis = side == 'T' || side == 'B';
    at[axis] = side == 'L' || side == 'T' ? steps : shown->size[axis] - 1 - steps;
}

/* `upright` is the same file without an orientation. TIFF 6.0 defines each by the sides at which
 * the first row and the first column are shown. */
static inline void assert_shown_as(const draft *file, int orientation, const fos_image *upright)
{
    static const char sides[ORIENTATIONS][3] = {"TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"};
    fos_image shown = accepted(file);
    size_t width = upright->size[0], height = upright->size[1], channels = upright->channels;
    assert_int_equal(shown.size[0], orientation > 4 ? height : width);
    assert_int_equal(fos_image_bytes(&shown), fos_image_bytes(upright));
    for (size_t i = 0; i < fos_image_pixels(upright); i++) {
        size_t at[2] = {0};
        step_from(sides[orientation - 1][0], i / width % height, &shown, at);
        step_from(sides[orientation - 1][1], i % width, &shown, at);
        size_t pixel = (i / width / height * shown.size[1] + at[1]) * shown.size[0] + at[0];
        for (size_t k = 0; k < channels; k++)
            assert_close(value_in(&shown, pixel * channels + k),
                         value_in(upright, i * channels + k), 0, 0);
    }
    fos_image_free(&shown);
}

#endif
