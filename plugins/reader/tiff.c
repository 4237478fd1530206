/* TIFF, through libtiff. Pages of one size are slices or channels. A palette becomes its
 * colours, white is high, and the orientation is applied, as the file is shown. The resolution is a
 * printer's and not a scanner's, so it gives no spacing. */
#include "array.h"
#include "decoder.h"
#include "orientation.h"
#include "palette.h"
#include "signatures.h"
#include "tiff_pages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

/* A page as it is stored. A piece is a strip or a tile. */
typedef struct page {
    uint32_t width, height, piece_width, piece_height;
    uint16_t samples, bits, format, photometric, planar, compression, orientation;
    const uint16_t *palette[3];
} page;

typedef struct decoder {
    const fos_file *file;
    TIFF *tiff;
    bool is_big;         /* BigTIFF, which libtiff tells only from 4.4 */
    char complaint[256]; /* libtiff's first */
    voxels stored;
    page_order order;
    void *piece;  /* NULL while strips go straight into the image */
    uint8_t *row; /* unpacked from bits, or from a palette */
    fos_error *error;
} decoder;

/* Before 4.5, libtiff has one pair of handlers for the whole process. So ours find their decoder by
 * the thread, and pass on whatever comes from the program's own use of libtiff. */
static _Thread_local decoder *running;
static TIFFErrorHandler hosts_error, hosts_warning;

FOS_PRINTF(2, 0) static void note_error(const char *module, const char *format, va_list with)
{
    if (running && !running->complaint[0])
        vsnprintf(running->complaint, sizeof running->complaint, format, with);
    else if (!running && hosts_error)
        hosts_error(module, format, with);
}

/* libjpeg only warns as it makes pixels up. Other warnings are about tags that do not matter. */
FOS_PRINTF(2, 0) static void note_warning(const char *module, const char *format, va_list with)
{
    if (running && module && strcmp(module, "JPEGLib") == 0)
        note_error(module, format, with);
    else if (!running && hosts_warning)
        hosts_warning(module, format, with);
}

__attribute__((constructor)) static void take_handlers(void)
{
    hosts_error = TIFFSetErrorHandler(note_error);
    hosts_warning = TIFFSetWarningHandler(note_warning);
}

__attribute__((destructor)) static void restore_handlers(void)
{
    TIFFSetErrorHandler(hosts_error);
    TIFFSetWarningHandler(hosts_warning);
}

static int refuse_damage(const decoder *self)
{
    return fos_fail(self->error,
                    "the TIFF file is truncated or corrupt (%s); copy or export it again",
                    self->complaint[0] ? self->complaint : "pixels are missing");
}

static int find_number(const page *from, number *type, fos_error *error)
{
    static const struct {
        uint16_t format, bits;
        number type;
    } known[] = {
        {SAMPLEFORMAT_UINT, 1, NUMBER_UINT8},      {SAMPLEFORMAT_UINT, 2, NUMBER_UINT8},
        {SAMPLEFORMAT_UINT, 4, NUMBER_UINT8},      {SAMPLEFORMAT_UINT, 8, NUMBER_UINT8},
        {SAMPLEFORMAT_UINT, 16, NUMBER_UINT16},    {SAMPLEFORMAT_UINT, 32, NUMBER_UINT32},
        {SAMPLEFORMAT_UINT, 64, NUMBER_UINT64},    {SAMPLEFORMAT_INT, 8, NUMBER_INT8},
        {SAMPLEFORMAT_INT, 16, NUMBER_INT16},      {SAMPLEFORMAT_INT, 32, NUMBER_INT32},
        {SAMPLEFORMAT_INT, 64, NUMBER_INT64},      {SAMPLEFORMAT_IEEEFP, 32, NUMBER_FLOAT32},
        {SAMPLEFORMAT_IEEEFP, 64, NUMBER_FLOAT64},
    };
    for (size_t i = 0; i < FOS_COUNT(known); i++)
        if (known[i].format == from->format && known[i].bits == from->bits) {
            *type = known[i].type;
            return 0;
        }
    return fos_fail(
        error,
        "its samples have %d bits in format %d; export it as 8 or 16-bit integers, or as floats",
        from->bits, from->format);
}

static int check_colours(const page *from, fos_error *error)
{
    bool is_unsigned = from->format == SAMPLEFORMAT_UINT;
    if (from->photometric == PHOTOMETRIC_MINISBLACK ||
        (from->photometric == PHOTOMETRIC_RGB && from->samples >= 3) ||
        (from->photometric == PHOTOMETRIC_MINISWHITE && is_unsigned && from->samples == 1) ||
        (from->palette[0] && is_unsigned && from->samples == 1 && from->bits <= 8))
        return 0;
    return fos_fail(error, "the TIFF file is neither plain grey nor RGB; export it in grey");
}

/* For a page that has been checked. Its indices are then read as plain grey is. */
static void drop_palette_of_labels(const fos_file *file, page *found)
{
    palette_start start = {0};
    for (unsigned i = 0; found->palette[0] && i < PALETTE_START && i < 1U << found->bits; i++)
        for (int k = 0; k < 3; k++)
            start.colours[i][k] = found->palette[k][i] >> 8;
    if (indices_are_labels(file, &start))
        found->palette[0] = NULL;
}

static int describe(decoder *self, page *found)
{
    TIFF *tiff = self->tiff;
    *found = (page){.photometric = PHOTOMETRIC_MINISBLACK};
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &found->width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &found->height);
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &found->photometric);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &found->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &found->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &found->format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &found->planar);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &found->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &found->orientation);
    if (found->photometric == PHOTOMETRIC_PALETTE)
        TIFFGetField(tiff, TIFFTAG_COLORMAP, &found->palette[0], &found->palette[1],
                     &found->palette[2]);
    if (found->photometric == PHOTOMETRIC_YCBCR && found->compression == COMPRESSION_JPEG &&
        found->planar == PLANARCONFIG_CONTIG &&
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        found->photometric = PHOTOMETRIC_RGB;
    if (TIFFIsTiled(tiff)) {
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &found->piece_width);
        TIFFGetField(tiff, TIFFTAG_TILELENGTH, &found->piece_height);
    } else {
        found->piece_width = found->width;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &found->piece_height);
    }
    if (!found->piece_width || !found->piece_height)
        return refuse_damage(self);
    if (check_colours(found, self->error) || find_number(found, &self->stored.type, self->error))
        return -1;
    drop_palette_of_labels(self->file, found);
    return 0;
}

/* Whether unpack would change nothing. */
static bool is_plain(const page *from)
{
    return from->bits >= 8 && !from->palette[0] && from->photometric != PHOTOMETRIC_MINISWHITE;
}

/* One row of a piece, as whole numbers in the image's colours. */
static void *unpack(const decoder *self, const page *from, uint8_t *bytes, size_t count)
{
    size_t bits = from->bits;
    for (size_t i = 0; from->photometric == PHOTOMETRIC_MINISWHITE && i < (count * bits + 7) / 8;
         i++)
        bytes[i] = (uint8_t)~bytes[i];
    if (bits >= 8 && !from->palette[0])
        return bytes;
    uint8_t *to = self->row;
    for (size_t bit = 0; bit < count * bits; bit += bits) {
        unsigned value = bytes[bit / 8] >> (8 - bits - bit % 8) & ((1U << bits) - 1);
        if (!from->palette[0])
            *to++ = (uint8_t)value;
        for (int k = 0; from->palette[0] && k < 3; k++)
            *to++ = (uint8_t)(from->palette[k][value] >> 8);
    }
    return self->row;
}

/* libtiff reads an uncompressed strip straight from the file, and then ignores its stated length.
 * A strip that was never written would be read from the file's header. */
static tmsize_t read_strip(TIFF *tiff, const page *from, uint32_t strip, void *bytes, tmsize_t size)
{
    bool is_short = from->compression == COMPRESSION_NONE &&
                    TIFFGetStrileByteCount(tiff, strip) < (uint64_t)size;
    return is_short ? -1 : TIFFReadEncodedStrip(tiff, strip, bytes, size);
}

static int read_piece(decoder *self, const page *from, const size_t corner[3], uint16_t sample,
                      size_t channel, fos_image *image)
{
    TIFF *tiff = self->tiff;
    uint32_t x = (uint32_t)corner[0], y = (uint32_t)corner[1];
    size_t width = from->width - x < from->piece_width ? from->width - x : from->piece_width;
    size_t height = from->height - y < from->piece_height ? from->height - y : from->piece_height;
    size_t together = from->planar == PLANARCONFIG_SEPARATE ? 1 : from->samples;
    size_t row_bytes = (from->piece_width * together * from->bits + 7) / 8;
    size_t step = self->order.channels * from->samples / together,
           values = width * image->channels / step;
    size_t first = (corner[2] * from->height + y) * from->width + x;
    bool in_place = !self->piece;
    tmsize_t wanted = (tmsize_t)(height * row_bytes), got;
    if (TIFFIsTiled(tiff))
        got = TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, x, y, 0, sample), self->piece, -1);
    else
        got = read_strip(tiff, from, TIFFComputeStrip(tiff, y, sample),
                         in_place ? (char *)image->pixels + first / width * row_bytes : self->piece,
                         wanted);
    if (got < wanted || self->complaint[0])
        return refuse_damage(self);

    for (size_t row = 0; !in_place && row < height; row++) {
        void *numbers =
            unpack(self, from, (uint8_t *)self->piece + row * row_bytes, width * together);
        size_t pixel = first + row * from->width;
        if (voxels_put(&self->stored, numbers, values, image, pixel * image->channels + channel,
                       step, self->error))
            return -1;
    }
    return 0;
}

static int read_page(decoder *self, const page *from, size_t index, fos_image *image)
{
    tmsize_t piece_bytes =
        TIFFIsTiled(self->tiff) ? TIFFTileSize(self->tiff) : TIFFStripSize(self->tiff);
    if (piece_bytes <= 0 || (size_t)piece_bytes > FOS_MAX_IMAGE_BYTES)
        return refuse_damage(self);
    page_order order = self->order;
    size_t z = order.channels_together ? index / order.channels : index % order.depth;
    size_t channel = order.channels_together ? index % order.channels : index / order.depth;
    /* Strips that hold the image's own bytes are decoded where they belong. */
    bool in_place = !TIFFIsTiled(self->tiff) && is_plain(from) && order.channels == 1 &&
                    (from->samples == 1 || from->planar != PLANARCONFIG_SEPARATE) &&
                    voxels_are_plain(&self->stored, image);
    free(self->piece);
    self->piece = in_place ? NULL : malloc((size_t)piece_bytes);
    if (!in_place && !self->piece)
        return fos_fail_memory(self->error);
    image->lossy |= from->compression == COMPRESSION_JPEG || from->compression == COMPRESSION_OJPEG;
    uint16_t separate = from->planar == PLANARCONFIG_SEPARATE ? from->samples : 1;
    for (uint16_t sample = 0; sample < separate; sample++)
        for (size_t y = 0; y < from->height; y += from->piece_height)
            for (size_t x = 0; x < from->width; x += from->piece_width)
                if (read_piece(self, from, (size_t[]){x, y, z}, sample, channel + sample, image))
                    return -1;
    return 0;
}

/* libtiff takes a list of pages that is cut inside a page's link to the next for one that ends. */
static bool is_directory_whole(TIFF *tiff, bool big)
{
    size_t count_bytes = big ? 8 : 2, entry_bytes = big ? 20 : 12, link_bytes = big ? 8 : 4;
    size_t start = TIFFCurrentDirOffset(tiff), entries = 0;
    uint8_t bytes[8];
    fos_error unused;
    if (array_read_bytes(TIFFFileno(tiff), start, bytes, count_bytes, &unused))
        return false;
    for (size_t i = 0; i < count_bytes; i++)
        entries = entries << 8 | bytes[TIFFIsBigEndian(tiff) ? i : count_bytes - 1 - i];
    return !array_read_bytes(TIFFFileno(tiff), start + count_bytes + entries * entry_bytes, bytes,
                             link_bytes, &unused);
}

/* Moves to the next page that is not a thumbnail or a level of a pyramid. */
static bool next_page(decoder *self)
{
    TIFF *tiff = self->tiff;
    uint32_t kind = FILETYPE_REDUCEDIMAGE;
    while (kind & FILETYPE_REDUCEDIMAGE) {
        if (!is_directory_whole(tiff, self->is_big))
            strcpy(self->complaint, "its list of pages is cut");
        if (self->complaint[0] || !TIFFReadDirectory(tiff))
            return false;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_SUBFILETYPE, &kind);
    }
    return true;
}

static bool is_stack(TIFF *tiff, const page *first)
{
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    if (first->photometric == PHOTOMETRIC_RGB)
        return first->samples > 4;
    bool has_alpha = first->samples == 2 && extras == 1 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    return first->samples > 1 && !has_alpha;
}

/* Writers disagree on whether a true bit is white, so a bilevel mask's paper is its first pixel. */
static void clear_paper(fos_image *mask)
{
    uint8_t *pixels = mask->pixels, paper = pixels[0];
    for (size_t i = 0, count = fos_image_bytes(mask); i < count; i++)
        pixels[i] ^= paper;
}

static bool are_alike(const page *a, const page *b)
{
    return a->width == b->width && a->height == b->height && a->samples == b->samples &&
           a->bits == b->bits && a->format == b->format && a->photometric == b->photometric &&
           a->orientation == b->orientation;
}

static int shape(decoder *self, const page *first, size_t pages, fos_image *image)
{
    const char *description = "";
    TIFFGetField(self->tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    size_t samples = first->palette[0] ? 3 : first->samples;
    if (tiff_order_pages(description, pages, first->samples, &self->order, self->error))
        return -1;
    size_t channels = self->order.channels * samples, depth = self->order.depth;
    if (first->palette[0] && self->order.channels > 1)
        return fos_fail(self->error, "its channels have a palette; export them in grey");
    self->stored.as_mask =
        self->file->as_mask && channels == 1; /* alpha's full scale goes by the type */
    if (voxels_start(&self->stored, image, (size_t[]){first->width, first->height, depth}, channels,
                     self->error))
        return -1;
    image->stacked = self->order.channels > 1 || is_stack(self->tiff, first);
    self->row = malloc(image->size[0] * image->channels);
    return self->row ? 0 : fos_fail_memory(self->error);
}

static int read_pages(decoder *self, fos_image *image)
{
    size_t pages = 1;
    while (pages <= FOS_MAX_IMAGE_SIDE && next_page(self))
        pages++;
    page first, current;
    if (self->complaint[0] ||
        (TIFFCurrentDirectory(self->tiff) && !TIFFSetDirectory(self->tiff, 0)))
        return refuse_damage(self);
    if (describe(self, &first) || shape(self, &first, pages, image))
        return -1;

    for (size_t index = 0; index < pages; index++) {
        if (index && !next_page(self))
            return refuse_damage(self);
        if (!index)
            current = first;
        else if (describe(self, &current))
            return -1;
        if (!are_alike(&current, &first))
            return fos_fail(self->error,
                            "page %zu differs from the first in size, type or orientation, so the "
                            "pages are not a volume; save each by itself",
                            index + 1);
        if (read_page(self, &current, index, image))
            return -1;
    }
    if (orientation_apply(image, first.orientation, self->error))
        return -1;
    if (self->file->as_mask && first.bits == 1 && first.photometric == PHOTOMETRIC_MINISWHITE)
        clear_paper(image);
    return 0;
}

static int decode(decoder *self, fos_image *image)
{
    /* Without mapping the file, or chopping its strips into many small reads. */
    self->tiff = TIFFOpen(self->file->path, "rmc");
    if (!self->tiff)
        return refuse_damage(self);
    self->complaint[0] = '\0'; /* about a tag that libtiff could do without */
    int status = read_pages(self, image);
    TIFFClose(self->tiff);
    return status;
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    decoder self = {.file = file, .is_big = starts_as_big_tiff(file), .error = error};
    running = &self;
    int status = decode(&self, image);
    running = NULL;
    free(self.piece);
    free(self.row);
    return status;
}

const fos_reader foschia_decoder = {.read_image = read_image};
