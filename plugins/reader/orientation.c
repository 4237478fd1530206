#include "orientation.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

static const char EXIF_LABEL[] = "Exif\0";

/* Whether the rows that are shown are stored as columns, and which stored axes run backwards. */
static const struct {
    bool transposed, from_right, from_bottom;
} turns[] = {
    [2] = {false, true, false}, [3] = {false, true, true}, [4] = {false, false, true},
    [5] = {true, false, false}, [6] = {true, false, true}, [7] = {true, true, true},
    [8] = {true, true, false},
};

bool starts_as_exif(const uint8_t *bytes, size_t size)
{
    return size >= sizeof EXIF_LABEL && memcmp(bytes, EXIF_LABEL, sizeof EXIF_LABEL) == 0;
}

/* The second directory is the thumbnail's. The number should be a short, and is sometimes a long.
 */
static unsigned look_up(ExifData *exif)
{
    const ExifEntry *entry = exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    if (entry && entry->format == EXIF_FORMAT_SHORT && entry->size >= sizeof(ExifShort))
        return exif_get_short(entry->data, exif_data_get_byte_order(exif));
    if (entry && entry->format == EXIF_FORMAT_LONG && entry->size >= sizeof(ExifLong))
        return exif_get_long(entry->data, exif_data_get_byte_order(exif));
    return UPRIGHT;
}

int orientation_from_exif(const uint8_t *bytes, size_t size, unsigned *orientation,
                          fos_error *error)
{
    size_t lacking = starts_as_exif(bytes, size) ? 0 : sizeof EXIF_LABEL;
    uint8_t *labelled = malloc(lacking + size); /* as libexif wants it */
    ExifData *exif = labelled ? exif_data_new() : NULL;
    if (!exif) {
        free(labelled);
        return fos_fail_memory(error);
    }
    memcpy(labelled, EXIF_LABEL, lacking);
    memcpy(labelled + lacking, bytes, size);
    exif_data_load_data(exif, labelled, (unsigned)(lacking + size));
    *orientation = look_up(exif);
    exif_data_unref(exif);
    free(labelled);
    return 0;
}

/* `shown` is the size after the turn. */
static void turn_slice(char *to, const char *from, const size_t shown[2], size_t pixel_bytes,
                       unsigned orientation)
{
    bool transposed = turns[orientation].transposed;
    size_t width = shown[transposed], height = shown[!transposed];
    for (size_t row = 0; row < shown[1]; row++)
        for (size_t column = 0; column < shown[0]; column++, to += pixel_bytes) {
            size_t x = transposed ? row : column, y = transposed ? column : row;
            x = turns[orientation].from_right ? width - 1 - x : x;
            y = turns[orientation].from_bottom ? height - 1 - y : y;
            memcpy(to, from + (y * width + x) * pixel_bytes, pixel_bytes);
        }
}

int orientation_apply(fos_image *image, unsigned orientation, fos_error *error)
{
    if (orientation <= UPRIGHT || orientation >= FOS_COUNT(turns))
        return 0;
    size_t slice_bytes = fos_image_bytes(image) / image->size[2];
    char *stored = malloc(slice_bytes);
    if (!stored)
        return fos_fail_memory(error);
    if (turns[orientation].transposed) {
        size_t width = image->size[0];
        image->size[0] = image->size[1];
        image->size[1] = width;
    }
    for (size_t z = 0; z < image->size[2]; z++) {
        char *slice = (char *)image->pixels + z * slice_bytes;
        memcpy(stored, slice, slice_bytes);
        turn_slice(slice, stored, image->size, image->channels * fos_pixel_bytes(image->type),
                   orientation);
    }
    free(stored);
    return 0;
}
