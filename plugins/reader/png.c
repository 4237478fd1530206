/* PNG, through libpng, as stored: no gamma and no scaling. A palette becomes its colours, and a
 * transparent value an alpha channel, at 8 bits or more. It is turned as its Exif data says. libpng
 * reads every header and finds every error; png_fast.c takes over the commonest files' pixels. */
#include "orientation.h"
#include "palette.h"
#include "png_fast.h"

#include <foschia/reader.h>

#include <png.h>
#include <string.h>

enum { SIGNATURE_BYTES = 8 };

typedef struct source {
    const fos_file *file;
    size_t offset;
    fos_error *error;
} source;

static bool recognises(const fos_file *file)
{
    /* Half the signature, so that a file damaged by a transfer as text is called damaged. */
    return file->size >= SIGNATURE_BYTES / 2 &&
           png_sig_cmp(file->bytes, 0, SIGNATURE_BYTES / 2) == 0;
}

static void fail(png_structp png, png_const_charp cause)
{
    fos_error_set(png_get_error_ptr(png), "the PNG file is corrupt (%s); copy or export it again",
                  cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp warning)
{
    (void)png, (void)warning;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t count)
{
    source *from = png_get_io_ptr(png);
    if (count > from->file->size - from->offset) {
        fos_error_set(from->error,
                      "the PNG file is truncated after %zu bytes; copy or export it again",
                      from->file->size);
        png_longjmp(png, 1);
    }
    memcpy(bytes, from->file->bytes + from->offset, count);
    from->offset += count;
}

static int shape(png_structp png, png_infop info, fos_image *image, fos_error *error)
{
    size_t size[3] = {png_get_image_width(png, info), png_get_image_height(png, info), 1};
    return fos_image_shape(image, png_get_bit_depth(png, info) == 16 ? FOS_UINT16 : FOS_UINT8, size,
                           png_get_channels(png, info), error);
}

/* Whether a table gives the colour or the transparency of a stored value. */
static bool is_indirect(png_structp png, png_infop info)
{
    return png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE ||
           png_get_valid(png, info, PNG_INFO_tRNS);
}

/* Whether the file's rows, once unfiltered, are the image's rows. */
static bool is_plain(png_structp png, png_infop info)
{
    return png_get_bit_depth(png, info) >= 8 && !is_indirect(png, info) &&
           png_get_interlace_type(png, info) == PNG_INTERLACE_NONE;
}

static bool holds_labels(png_structp png, png_infop info, const fos_file *file)
{
    png_colorp palette;
    int count;
    if (png_get_color_type(png, info) != PNG_COLOR_TYPE_PALETTE ||
        !png_get_PLTE(png, info, &palette, &count))
        return false;
    palette_start start = {0};
    for (int i = 0; i < count && i < PALETTE_START; i++) {
        const double colour[] = {palette[i].red, palette[i].green, palette[i].blue};
        memcpy(start.colours[i], colour, sizeof colour);
    }
    return indices_are_labels(file, &start);
}

static int read_rows(png_structp png, png_infop info, const fos_file *file, fos_image *image,
                     fos_error *error)
{
    if (is_indirect(png, info) && !holds_labels(png, info, file))
        png_set_expand(png);
    else
        png_set_packing(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (shape(png, info, image, error))
        return -1;

    /* By default, a wrong checksum after the last row is only a warning. */
    png_set_benign_errors(png, 0);
    size_t row_bytes = fos_image_bytes(image) / image->size[1];
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < image->size[1]; y++)
            png_read_row(png, (png_bytep)image->pixels + y * row_bytes, NULL);
    png_set_benign_errors(png, 1);
    png_read_end(png, NULL);
    return 0;
}

static int decode(png_structp png, png_infop info, source *from, fos_image *image)
{
    if (setjmp(png_jmpbuf(png)))
        return -1;
    png_set_read_fn(png, from, read_bytes);
    /* Skips every optional chunk but tRNS: none of them changes a stored value. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_read_info(png, info);
    if (shape(png, info, image, from->error))
        return -1;
    if (is_plain(png, info) && fos_png_decode_fast(from->file->bytes + SIGNATURE_BYTES,
                                                   from->file->size - SIGNATURE_BYTES, image))
        return 0;
    return read_rows(png, info, from->file, image, from->error);
}

static void from_big_endian(uint16_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)&values[i];
        values[i] = (uint16_t)(bytes[0] << 8 | bytes[1]);
    }
}

/* Some writers put the chunk after the pixels, where libpng may not have been. */
static int turn_as_shown(const fos_file *file, fos_image *image, fos_error *error)
{
    unsigned orientation = UPRIGHT;
    for (size_t at = SIGNATURE_BYTES; at + CHUNK_OVERHEAD <= file->size;) {
        const uint8_t *chunk = file->bytes + at, *type = chunk + 4, *data = chunk + 8;
        size_t length = png_get_uint_32(chunk);
        at += CHUNK_OVERHEAD + length;
        if (at > file->size || memcmp(type, "IEND", 4) == 0)
            break;
        if (memcmp(type, "eXIf", 4) == 0 &&
            orientation_from_exif(data, length, &orientation, error))
            return -1;
    }
    return orientation_apply(image, orientation, error);
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    source from = {.file = file, .error = error};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail, ignore_warning);
    png_infop info = png_create_info_struct(png);
    int status = info ? decode(png, info, &from, image) : fos_fail_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    if (status)
        return -1;
    if (image->type == FOS_UINT16)
        from_big_endian(image->pixels, fos_image_pixels(image) * image->channels);
    return turn_as_shown(file, image, error);
}

static const fos_reader api = {.recognises = recognises, .read_image = read_image};

static const fos_plugin plugin = {
    FOS_READER(&api),
    .name = "png",
    .summary = "PNG images of up to 16 bits, as stored",
    .state_version = 1,
};

FOS_MODULE(&plugin);
