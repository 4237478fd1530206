/* Grey images that are stored with several channels, perhaps with a tint or a few coloured marks.
 *
 * A tint is a mild colour that follows from the brightness, so each band of brightness has one: its
 * median chroma. A pixel that is vivid, or strays from that, is a mark. Arrows, text and outlines
 * are few and thin. A colour map is vivid all over the scan, sequences in channels stray all over
 * it, and an overlay strays in a solid patch. */
#include "colour.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How far apart the channels of a lossy image's pixel may be without remark, out of full scale.
 * Compression leaves a faint tint anywhere. A viewer's frame or a ringing edge leaves a dull one on
 * a few pixels. */
static const float FAINT_TINT = 1.0F / 16, DULL_TINT = 3.0F / 16;
enum { PIXELS_PER_DULL_ONE = 32 };

/* In levels of 8 bits. */
enum {
    BAND = 8,
    BANDS = 256 / BAND,
    CHROMAS = 2 * UINT8_MAX + 1,
    DARKEST_SCAN = 24, /* a pixel's brightest channel; below it lies the background */
    LOSSLESS_SLACK = 3,
    LOSSY_SLACK = 8,
    STRONGEST_TINT = 96,
};
static const float MOST_SATURATION = 0.55F;
/* Of a band's tint. It varies within the band, and JPEG blurs it across edges. */
static const float TINT_SLACK = 0.3F;

/* As shares of the scan's pixels: all marks; those that are not vivid, as paint is but for its
 * fringe; and those deep within a patch of marks. */
static const double MOST_MARKED = 0.22, MOST_MUTED = 0.15, MOST_SOLID = 1.0 / 64;
/* Those deep within a vivid patch, which no blotchy tint explains: more than in an arrow's head. */
static const double MOST_FILLED = 1.0 / 512;
/* As fractions of the image's side. The margins may hold a solid frame, a banner or a logo. */
enum { DEPTHS_IN_A_SIDE = 40, LEAST_DEPTH = 3, MARGINS_IN_A_SIDE = 8 };

static float brightest(colour c)
{
    return fos_max(c.of[RED], fos_max(c.of[GREEN], c.of[BLUE]));
}

static float tint(colour c)
{
    return brightest(c) - fos_min(c.of[RED], fos_min(c.of[GREEN], c.of[BLUE]));
}

/* Nearly every picture is of three bytes a pixel, and those get loops that are vectors. */
static bool is_plain_rgb(const fos_image *image)
{
    return image->type == FOS_UINT8 && image->channels == 3;
}

enum { RUN = 1024 };

/* How many of the pixels from the first on are exactly grey, in whole runs. */
FOS_VECTORISED static size_t count_grey(const uint8_t *rgb, size_t pixels)
{
    size_t done = 0;
    for (; done + RUN <= pixels; done += RUN, rgb += (size_t)3 * RUN) {
        uint8_t differs = 0;
        for (size_t i = 0; i < RUN; i++)
            differs |= (rgb[3 * i] ^ rgb[3 * i + 1]) | (rgb[3 * i + 2] ^ rgb[3 * i + 1]);
        if (differs)
            break;
    }
    return done;
}

FOS_VECTORISED static void rgb_to_luma(uint8_t *pixels, size_t count)
{
    for (size_t done = 0; done < count; done += RUN) {
        size_t length = count - done < RUN ? count - done : RUN;
        const uint8_t *rgb = pixels + 3 * done;
        uint8_t grey[RUN];
        for (size_t i = 0; i < length; i++)
            grey[i] = (uint8_t)(int32_t)rintf(
                luma((colour){{rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]}}));
        memcpy(pixels + done, grey, length);
    }
}

/* The first pixel with more colour than compression explains, or the number of pixels. */
static size_t first_in_colour(const fos_image *image)
{
    float scale = image->lossy ? full_scale(image) : 0;
    size_t pixels = fos_image_pixels(image), dull = 0;
    size_t start = is_plain_rgb(image) ? count_grey(image->pixels, pixels) : 0;
    for (size_t i = start; image->channels >= 3 && i < pixels; i++) {
        float own = tint(colour_at(image, i));
        if (own > FAINT_TINT * scale &&
            (own > DULL_TINT * scale || ++dull > pixels / PIXELS_PER_DULL_ONE))
            return i;
    }
    return pixels;
}

static size_t band_of(colour c)
{
    return (size_t)luma(c) / BAND;
}

static float chroma(colour c, int component)
{
    return c.of[component] - c.of[GREEN];
}

static float median_chroma(const uint32_t counts[CHROMAS])
{
    size_t total = 0, at = 0;
    for (size_t i = 0; i < CHROMAS; i++)
        total += counts[i];
    for (size_t below = counts[0]; 2 * below < total; below += counts[at])
        at++;
    return total ? (float)at - UINT8_MAX : 0;
}

enum { UNMARKED, MUTED, VIVID };

typedef struct inspection {
    uint32_t counts[BANDS][BLUE + 1][CHROMAS];
    colour tints[BANDS]; /* relative to green */
    uint8_t *marks;      /* of each pixel */
} inspection;

static void find_tints(inspection *of, const fos_image *image)
{
    size_t scan = 0, grey = 0;
    for (size_t i = 0; i < fos_image_pixels(image); i++) {
        colour c = colour_at(image, i);
        scan += brightest(c) >= DARKEST_SCAN;
        grey += brightest(c) >= DARKEST_SCAN && tint(c) <= LOSSLESS_SLACK;
        of->counts[band_of(c)][RED][(size_t)(chroma(c, RED) + UINT8_MAX)]++;
        of->counts[band_of(c)][BLUE][(size_t)(chroma(c, BLUE) + UINT8_MAX)]++;
    }
    for (size_t band = 0; band < BANDS; band++) {
        colour usual = {
            {median_chroma(of->counts[band][RED]), 0, median_chroma(of->counts[band][BLUE])}};
        /* In a scan that is mostly grey, this is an overlay that has a band to itself. */
        bool is_overlay = 2 * grey > scan && tint(usual) > FAINT_TINT * UINT8_MAX;
        of->tints[band] = is_overlay ? (colour){{0}} : usual;
    }
}

static bool is_vivid(colour c)
{
    return tint(c) > DULL_TINT * UINT8_MAX &&
           tint(c) > fos_min(STRONGEST_TINT, MOST_SATURATION * brightest(c));
}

static bool strays(colour c, colour usual, float slack)
{
    colour rest = {{chroma(c, RED) - usual.of[RED], 0, chroma(c, BLUE) - usual.of[BLUE]}};
    return tint(rest) > slack + TINT_SLACK * tint(usual);
}

static size_t count_solid(const uint8_t *marks, int least, const size_t size[3])
{
    size_t width = size[0], height = size[1], solid = 0;
    size_t depth = (width < height ? width : height) / DEPTHS_IN_A_SIDE;
    depth = depth < LEAST_DEPTH ? LEAST_DEPTH : depth;
    size_t left = depth + width / MARGINS_IN_A_SIDE, top = depth + height / MARGINS_IN_A_SIDE;
    for (size_t z = 0; z < size[2]; z++)
        for (size_t y = top; y + top < height; y++)
            for (size_t x = left; x + left < width; x++) {
                bool all = true;
                for (size_t j = y - depth; all && j <= y + depth; j += depth)
                    for (size_t i = x - depth; i <= x + depth; i += depth)
                        all &= marks[(z * height + j) * width + i] >= least;
                solid += all;
            }
    return solid;
}

static bool is_grey_scan(inspection *of, const fos_image *image)
{
    find_tints(of, image);
    float slack = image->lossy ? LOSSY_SLACK : LOSSLESS_SLACK;
    size_t scan = 0, marked = 0, muted = 0;
    for (size_t i = 0; i < fos_image_pixels(image); i++) {
        colour c = colour_at(image, i);
        if (brightest(c) < DARKEST_SCAN)
            continue;
        scan++;
        if (is_vivid(c))
            of->marks[i] = VIVID;
        else if (strays(c, of->tints[band_of(c)], slack))
            of->marks[i] = MUTED;
        marked += of->marks[i] != UNMARKED;
        muted += of->marks[i] == MUTED;
    }
    return (double)marked < MOST_MARKED * (double)scan &&
           (double)muted < MOST_MUTED * (double)scan &&
           (double)count_solid(of->marks, MUTED, image->size) <= MOST_SOLID * (double)scan &&
           (double)count_solid(of->marks, VIVID, image->size) <= MOST_FILLED * (double)scan;
}

/* Only a picture of 8 bits has been through the programs that tint and annotate. */
static int judge_colour(fos_image *image, size_t first, fos_error *error)
{
    if (image->type == FOS_UINT8) {
        inspection *of = calloc(1, sizeof *of);
        free(image->coloured);
        image->coloured = calloc(fos_image_pixels(image), 1);
        if (!of || !image->coloured) {
            free(of);
            return fos_fail_memory(error);
        }
        of->marks = image->coloured;
        bool is_scan = is_grey_scan(of, image);
        free(of);
        if (is_scan)
            return fos_remark(error, "the image has a tint or coloured marks, and was read by its "
                                     "brightness");
    }
    colour c = colour_at(image, first);
    return fos_fail(error,
                    "the image is in colour: the pixel at x=%zu, y=%zu is rgb(%g, %g, %g); "
                    "export the scan in grey, without a colour map or overlay, or say "
                    "colour=luma to use its brightness, or channel=N if each channel is a sequence",
                    first % image->size[0], first / image->size[0] % image->size[1], c.of[RED],
                    c.of[GREEN], c.of[BLUE]);
}

static void store(fos_image *image, size_t index, float value)
{
    if (image->type == FOS_UINT8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)lrintf(value);
    else
        fos_image_put(image, index, 1, &(double){value});
}

void fos_image_to_luma(fos_image *image)
{
    if (image->stacked)
        return;
    /* A local copy, which stores to the pixels cannot alias. */
    fos_image grey = *image;
    if (is_plain_rgb(image))
        rgb_to_luma(image->pixels, fos_image_pixels(image));
    else
        for (size_t i = 0; grey.channels > 1 && i < fos_image_pixels(&grey); i++)
            store(&grey, i, luma(colour_at(&grey, i)));
    image->channels = 1;
}

int fos_image_to_grey(fos_image *image, fos_error *error)
{
    if (image->stacked)
        return fos_fail(
            error,
            "the file holds %zu images on one grid; choose one with channel=, counted from 1",
            image->channels);
    size_t first = first_in_colour(image);
    int status = first < fos_image_pixels(image) ? judge_colour(image, first, error) : 0;
    if (status >= 0)
        fos_image_to_luma(image);
    return status;
}
