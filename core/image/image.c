#include <foschia/image.h>

#include <stdlib.h>

static size_t value_bytes(fos_pixel type)
{
    return type == FOS_UINT8 ? 1 : type == FOS_UINT16 ? 2 : 4;
}

size_t fos_image_bytes(const fos_image *image)
{
    return fos_image_pixels(image) * image->channels * value_bytes(image->type);
}

int fos_image_shape(fos_image *image, fos_pixel type, const size_t size[3], size_t channels,
                    fos_error *error)
{
    uint64_t pixels = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (size[axis] == 0 || size[axis] > FOS_MAX_IMAGE_SIDE)
            return fos_fail(error, "the image has a side of %zu pixels; the limits are 1 and %d",
                            size[axis], FOS_MAX_IMAGE_SIDE);
        pixels *= size[axis];
    }
    if (pixels > FOS_MAX_IMAGE_PIXELS)
        return fos_fail(error, "the image has %llu pixels and the limit is %zu; crop it",
                        (unsigned long long)pixels, FOS_MAX_IMAGE_PIXELS);

    fos_image shaped = {.type = type,
                        .size = {size[0], size[1], size[2]},
                        .channels = channels,
                        .spacing = {1, 1, 1},
                        .pixels = image->pixels,
                        .capacity = image->capacity};
    size_t bytes = fos_image_bytes(&shaped);
    if (bytes > shaped.capacity) {
        fos_image_free(image);
        shaped.pixels = malloc(bytes);
        shaped.capacity = bytes;
        if (!shaped.pixels)
            return fos_fail_memory(error);
    }
    *image = shaped;
    return 0;
}

void fos_image_free(fos_image *image)
{
    free(image->pixels);
    *image = (fos_image){0};
}
