/* Perturbs a case as it is loaded. The draws depend on the source's seed and on the image's pixels,
 * so a case is perturbed alike on any thread, under any name, and for a segmenter and an
 * extractor. */
#include "lib/cases/source.h"
#include "lib/image/marks.h"

#include <foschia/perturbation.h>
#include <foschia/vector.h>

#include <float.h>
#include <string.h>
#include <xxhash.h>

static const fos_perturbation *api_of(const fos_source *source)
{
    static const fos_perturbation none;
    return source->perturbation ? source->perturbation->plugin->api : &none;
}

static fos_random stream_of(const fos_source *source, uint64_t hash)
{
    const char *name = source->perturbation->plugin->name;
    return fos_random_start(fos_seed_derive(source->seed, name, hash));
}

bool fos_perturbs_images(const fos_source *source)
{
    return api_of(source)->image || api_of(source)->regrid;
}

FOS_VECTORISED static bool are_finite(const float *values, size_t count)
{
    uint32_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += !(fabsf(values[i]) <= FLT_MAX);
    return others == 0;
}

/* The plugin sees 0 in place of a pixel that is not finite, and that pixel is then put back. */
static int perturb_around_gaps(const fos_source *source, fos_image *image, fos_random *random,
                               fos_error *error)
{
    fos_image before = {0};
    if (fos_copy_image(&before, image, error))
        return -1;
    const float *old = before.pixels;
    float *pixels = image->pixels;
    for (size_t i = 0; i < fos_image_pixels(image); i++)
        pixels[i] = isfinite(old[i]) ? old[i] : 0;
    int status = api_of(source)->image(source->perturbation->params, image, random, error);
    for (size_t i = 0; i < fos_image_pixels(image); i++)
        pixels[i] = isfinite(old[i]) ? pixels[i] : old[i];
    fos_image_free(&before);
    return status;
}

int fos_perturb_image(const fos_source *source, fos_image *image, fos_error *error)
{
    if (!api_of(source)->image)
        return 0;
    fos_random random = stream_of(source, XXH3_64bits(image->pixels, fos_image_bytes(image)));
    if (fos_image_convert(image, FOS_FLOAT32, error))
        return -1;
    image->integers = false;
    return are_finite(image->pixels, fos_image_pixels(image))
               ? api_of(source)->image(source->perturbation->params, image, &random, error)
               : perturb_around_gaps(source, image, &random, error);
}

static box with_room(const fos_region *region, const fos_image *image, double reach)
{
    box roomy;
    for (int a = 0; a < 3; a++) {
        size_t room = fos_pixels_within(reach, image, a, image->size[a]) + 1;
        size_t high = region->corner[a] + region->inside.size[a] + room;
        roomy.low[a] = region->corner[a] > room ? region->corner[a] - room : 0;
        roomy.high[a] = high < image->size[a] ? high : image->size[a];
    }
    return roomy;
}

/* Makes `to` the part of the image within `frame`, which holds all that `from` marks. */
static int reframe(fos_region *to, const fos_region *from, box frame, const fos_image *image,
                   fos_error *error)
{
    if (fos_box_shape(&to->inside, frame, error))
        return -1;
    memcpy(to->corner, frame.low, sizeof to->corner);
    fos_region_place(to, image);
    box source, target;
    for (int a = 0; a < 3; a++) {
        size_t end = from->corner[a] + from->inside.size[a];
        size_t low = from->corner[a] > frame.low[a] ? from->corner[a] : frame.low[a];
        size_t high = end < frame.high[a] ? end : frame.high[a];
        source.low[a] = low - from->corner[a];
        source.high[a] = high - from->corner[a];
        target.low[a] = low - frame.low[a];
        target.high[a] = high - frame.low[a];
    }
    size_t rows = (source.high[1] - source.low[1]) * (source.high[2] - source.low[2]);
    to->count = 0;
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *marks =
            (uint8_t *)from->inside.pixels + fos_box_row_start(&from->inside, source, row);
        uint8_t *copy = (uint8_t *)to->inside.pixels + fos_box_row_start(&to->inside, target, row);
        for (size_t x = 0; x < source.high[0] - source.low[0]; x++)
            to->count += copy[x] = marks[x];
    }
    return 0;
}

/* Makes `region` what `roomy` marks. Returns FOS_ABSENT, and changes nothing, if that is empty. */
static int tighten(fos_region *region, const fos_region *roomy, const fos_image *image,
                   fos_error *error)
{
    box tight;
    if (!fos_marks_bounds(&roomy->inside, &tight))
        return FOS_ABSENT;
    for (int a = 0; a < 3; a++) {
        tight.low[a] += roomy->corner[a];
        tight.high[a] += roomy->corner[a];
    }
    return reframe(region, roomy, tight, image, error);
}

int fos_perturb_region(const fos_source *source, uint64_t image_hash, const fos_image *image,
                       fos_region *region, fos_error *error)
{
    const fos_perturbation *api = api_of(source);
    if (!api->mask)
        return 0;
    const void *params = source->perturbation->params;
    fos_random random = stream_of(source, image_hash);
    box roomy = with_room(region, image, api->reach(params));
    fos_region before = {0}, after = {0};
    bool failed = reframe(&before, region, roomy, image, error) ||
                  reframe(&after, region, roomy, image, error) ||
                  api->mask(params, &before, after.inside.pixels, &random, error) ||
                  tighten(region, &after, image, error) < 0;
    fos_region_free(&before);
    fos_region_free(&after);
    return failed ? -1 : 0;
}

/* Each new pixel takes the mark under its centre. `widths` are theirs, in old pixels. */
static int regrid_region(fos_region *region, const fos_image *image, const double widths[3],
                         fos_error *error)
{
    const size_t *size = region->inside.size;
    fos_region coarse = {0};
    box frame;
    bool is_empty = false;
    for (int a = 0; a < 3; a++) {
        double low = (double)region->corner[a];
        coarse.corner[a] = frame.low[a] = (size_t)ceil(low / widths[a] - 0.5);
        frame.high[a] = (size_t)ceil((low + (double)size[a]) / widths[a] - 0.5);
        is_empty |= frame.high[a] == frame.low[a];
    }
    int status = is_empty ? FOS_ABSENT : fos_box_shape(&coarse.inside, frame, error);
    uint8_t *mark = coarse.inside.pixels;
    for (size_t i = 0; status == 0 && i < fos_image_pixels(&coarse.inside); i++) {
        size_t index = 0, stride = 1, rest = i;
        for (int a = 0; a < 3; rest /= coarse.inside.size[a], stride *= size[a++]) {
            double centre = (double)(frame.low[a] + rest % coarse.inside.size[a]) + 0.5;
            double old = centre * widths[a] - (double)region->corner[a];
            index += stride * (size_t)fmin(fmax(old, 0), (double)size[a] - 1);
        }
        mark[i] = ((const uint8_t *)region->inside.pixels)[index];
    }
    status = status ? status : tighten(region, &coarse, image, error);
    region->count = status == FOS_ABSENT ? 0 : region->count;
    fos_region_free(&coarse);
    return status < 0 ? -1 : 0;
}

int fos_perturb_grid(const fos_source *source, uint64_t image_hash, fos_image *image,
                     fos_region *regions, size_t count, fos_error *error)
{
    const fos_perturbation *api = api_of(source);
    if (!api->regrid)
        return 0;
    fos_random random = stream_of(source, image_hash);
    const fos_image before = *image;
    if (fos_image_convert(image, FOS_FLOAT32, error) ||
        api->regrid(source->perturbation->params, image, &random, error))
        return -1;
    image->integers = false;
    if (memcmp(image->size, before.size, sizeof image->size) == 0)
        return 0;
    double widths[3], first[3];
    for (int a = 0; a < 3; a++) {
        widths[a] = (double)before.size[a] / (double)image->size[a];
        first[a] = (widths[a] - 1) / 2;
        image->spacing[a] *= image->has_spacing ? widths[a] : 1;
    }
    if (image->has_place)
        fos_image_locate(&before, first, image->origin);
    for (size_t r = 0; r < count; r++)
        if (regions[r].count > 0 && regrid_region(&regions[r], image, widths, error))
            return -1;
    return 0;
}
