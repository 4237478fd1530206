/* A reader of binary PGM of 8 bits, without comments: "P5", the width, the height and the largest
 * value as text, one white space, and a byte for each pixel. The contract is in foschia/reader.h.
 */
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* It may be shown only the start of a file. The name plays no part. */
static bool recognises(const fos_file *file)
{
    return file->size > 2 && memcmp(file->bytes, "P5", 2) == 0 && file->bytes[2] <= ' ';
}

/* The file may be damaged. Foschia adds its path to a message. */
static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    char *end = (char *)file->bytes + 2; /* a NUL follows the bytes, so strtoul stops */
    size_t width = strtoul(end, &end, 10);
    size_t height = strtoul(end, &end, 10);
    size_t largest = strtoul(end, &end, 10);
    size_t start = (size_t)(end - (char *)file->bytes) + 1;
    if (largest == 0 || largest > 255)
        return fos_fail(error, "this is not a PGM header for 8 bits");
    if (start > file->size || (width && height > (file->size - start) / width))
        return fos_fail(error, "the file ends before its last pixel; copy it again");
    if (fos_image_shape(image, FOS_UINT8, (size_t[]){width, height, 1}, 1, error))
        return -1;
    memcpy(image->pixels, file->bytes + start, width * height);
    return 0;
}

/* Optional. With it, `foschia check` needs no --sample. */
static void *encode(const fos_image *image, size_t *size, fos_error *error)
{
    enum { HEADER_ROOM = 64 };
    bool suits = image->type == FOS_UINT8 && image->size[2] == 1;
    char *bytes = suits ? malloc(HEADER_ROOM + fos_image_bytes(image)) : NULL;
    if (!bytes) {
        fos_error_set(error, suits ? "out of memory" : "only a slice of 8 bits can be written");
        return NULL;
    }
    int start = snprintf(bytes, HEADER_ROOM, "P5 %zu %zu 255\n", image->size[0], image->size[1]);
    memcpy(bytes + start, image->pixels, fos_image_bytes(image));
    *size = (size_t)start + fos_image_bytes(image);
    return bytes;
}

static const fos_reader api = {
    .recognises = recognises, .read_image = read_image, .encode = encode};

static const fos_plugin plugin = {
    FOS_READER(&api), .name = "PLUGIN_NAME", .summary = "Binary PGM of 8 bits",
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
