#include "tiff_pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The number after `key`; 1 without it. */
static size_t length_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    long length = found ? strtol(found + strlen(key), NULL, 10) : 1;
    return length < 1 ? 1 : length > UINT16_MAX ? UINT16_MAX : (size_t)length;
}

/* As in {"shape": [2, 5, 256, 256]}. */
static size_t count_long_axes(const char *shape)
{
    size_t axes = 0;
    for (char *end; *shape == '[' || *shape == ','; shape = end)
        axes += strtol(shape + 1, &end, 10) > 1;
    return axes;
}

static int refuse_mixture(fos_error *error)
{
    return fos_fail(error, "its pages hold several volumes; save each by itself");
}

int tiff_order_pages(const char *description, size_t pages, size_t samples, page_order *order,
                     fos_error *error)
{
    static const char shaped[] = "{\"shape\": ", by_imagej[] = "ImageJ=";
    *order = (page_order){.channels = 1, .depth = pages, .channels_together = true};
    if (strncmp(description, shaped, strlen(shaped)) == 0)
        return count_long_axes(description + strlen(shaped)) > (samples > 1 ? 4U : 3U)
                   ? refuse_mixture(error)
                   : 0;
    size_t slices, times;
    const char *ome = strstr(description, " DimensionOrder=\"XY");
    if (strncmp(description, by_imagej, strlen(by_imagej)) == 0) {
        if (length_after(description, "\nimages=") > pages)
            return fos_fail(error, "it lists fewer pages than ImageJ stored, as a truncated or a "
                                   "very large stack does; save it as NIfTI or NRRD");
        order->channels = length_after(description, "\nchannels=");
        slices = length_after(description, "\nslices=");
        times = length_after(description, "\nframes=");
    } else if (ome && pages > 1) { /* a single page may be one file of many */
        order->channels = (length_after(description, " SizeC=\"") + samples - 1) / samples;
        slices = length_after(description, " SizeZ=\"");
        times = length_after(description, " SizeT=\"");
        const char *axes = strchr(ome, '"');
        order->channels_together = strcspn(axes, "C") < strcspn(axes, slices > 1 ? "Z" : "T");
    } else
        return 0;
    if (order->channels == 1 && slices * times == 1)
        return 0;
    order->depth = slices * times;
    if ((slices > 1 && times > 1) || (order->channels > 1 && samples > 1))
        return refuse_mixture(error);
    return order->channels * order->depth == pages
               ? 0
               : fos_fail(error,
                          "it has %zu pages, and its description gives %zu; save the one image or "
                          "volume that you mean in a file by itself",
                          pages, order->channels * order->depth);
}
