#include <foschia/pages.h>

#include <foschia/image.h>

#include <stdlib.h>
#include <string.h>

size_t fos_image_bytes(const fos_image *image)
{
    return fos_image_pixels(image) * image->channels * fos_pixel_bytes(image->type);
}

static int check_limits(fos_pixel type, const size_t size[3], size_t channels, fos_error *error)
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
    if (channels == 0 || channels > FOS_MAX_IMAGE_CHANNELS)
        return fos_fail(error, "the image has %zu channels or volumes; the limits are 1 and %d",
                        channels, FOS_MAX_IMAGE_CHANNELS);
    uint64_t bytes = pixels * channels * fos_pixel_bytes(type);
    if (bytes > FOS_MAX_IMAGE_BYTES)
        return fos_fail(error, "the image takes %llu bytes and the limit is %zu; crop or split it",
                        (unsigned long long)bytes, FOS_MAX_IMAGE_BYTES);
    return 0;
}

int fos_image_shape(fos_image *image, fos_pixel type, const size_t size[3], size_t channels,
                    fos_error *error)
{
    if (check_limits(type, size, channels, error))
        return -1;
    fos_image shaped = {.type = type,
                        .size = {size[0], size[1], size[2]},
                        .channels = channels,
                        .spacing = {1, 1, 1},
                        .direction = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                        .pixels = image->pixels,
                        .capacity = image->capacity};
    free(image->segments);
    free(image->coloured);
    image->segments = NULL;
    image->coloured = NULL;
    size_t bytes = fos_image_bytes(&shaped);
    if (bytes > shaped.capacity) {
        fos_image_free(image);
        shaped.pixels = fos_with_huge_pages(malloc(bytes), bytes);
        shaped.capacity = bytes;
        if (!shaped.pixels)
            return fos_fail_memory(error);
    }
    *image = shaped;
    return 0;
}

void fos_image_free(fos_image *image)
{
    if (image->capacity > 0) /* otherwise they are borrowed */
        free(image->pixels);
    free(image->segments);
    free(image->coloured);
    *image = (fos_image){0};
}

int fos_image_convert(fos_image *image, fos_pixel type, fos_error *error)
{
    enum { RUN = 1024 };
    if (type == image->type)
        return 0;
    if (check_limits(type, image->size, image->channels, error))
        return -1;
    size_t count = fos_image_pixels(image) * image->channels, bytes = count * fos_pixel_bytes(type);
    if (bytes > image->capacity) {
        void *larger = realloc(image->pixels, bytes);
        if (!larger)
            return fos_fail_memory(error);
        image->pixels = larger;
        image->capacity = bytes;
    }
    fos_image before = *image;
    image->type = type;
    /* Wider values are written from the end, so that none lands on one still to be read. */
    bool backwards = bytes > fos_image_bytes(&before);
    for (size_t done = 0; done < count; done += RUN) {
        double run[RUN];
        size_t length = count - done < RUN ? count - done : RUN;
        size_t first = backwards ? count - done - length : done;
        fos_image_doubles(&before, first, length, run);
        fos_image_put(image, first, length, run);
    }
    return 0;
}

static inline void gather(char *to, const char *from, size_t count, size_t step, size_t bytes)
{
    for (size_t i = 0; i < count; i++)
        memmove(to + i * bytes, from + i * step * bytes, bytes);
}

int fos_image_take_channel(fos_image *to, const fos_image *from, size_t channel, fos_error *error)
{
    if (channel < 1 || channel > from->channels)
        return fos_fail(error, "there is no channel %zu: the image has %zu, counted from 1",
                        channel, from->channels);
    fos_image whole = *from;
    if (fos_image_shape(to, whole.type, whole.size, 1, error))
        return -1;
    fos_image_copy_geometry(to, &whole);
    to->lossy = whole.lossy;
    to->integers = whole.integers;

    size_t bytes = fos_pixel_bytes(whole.type), count = fos_image_pixels(&whole);
    const char *first = (const char *)whole.pixels + (channel - 1) * bytes;
    if (whole.channels == 1)
        memmove(to->pixels, first, count * bytes);
    else if (bytes == 1) /* a constant size turns each move into one instruction */
        gather(to->pixels, first, count, whole.channels, 1);
    else if (bytes == 2)
        gather(to->pixels, first, count, whole.channels, 2);
    else if (bytes == 4)
        gather(to->pixels, first, count, whole.channels, 4);
    else
        gather(to->pixels, first, count, whole.channels, 8);
    return 0;
}

void fos_region_place(fos_region *region, const fos_image *image)
{
    const size_t *at = region->corner;
    fos_image_copy_geometry(&region->inside, image);
    region->inside.rival.given = false;
    fos_image_locate(image, (double[]){(double)at[0], (double)at[1], (double)at[2]},
                     region->inside.origin);
}

void fos_region_free(fos_region *region)
{
    fos_image_free(&region->inside);
    *region = (fos_region){0};
}
