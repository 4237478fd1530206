/* JPEG, through libjpeg, turned as its Exif data says. Where data is missing or corrupt, libjpeg
 * warns and makes pixels up, so such a warning is an error here. */
#include "orientation.h"
#include "signatures.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h> /* needs stdio.h first */

#include <jerror.h>

typedef struct decoder {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr handlers;
    jmp_buf failed;
    const fos_file *file;
    fos_error *error;
} decoder;

static void fail(j_common_ptr jpeg)
{
    decoder *owner = jpeg->client_data;
    char cause[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, cause);
    if (jpeg->err->msg_code == JWRN_JPEG_EOF)
        fos_error_set(owner->error, "the JPEG file is truncated; copy or export it again");
    else
        fos_error_set(owner->error, "the JPEG file cannot be decoded (%s); copy or export it again",
                      cause);
    longjmp(owner->failed, 1);
}

/* Spare bytes are padding if they come between the headers, or are all zero. Any others show that
 * the decoder lost its place. It warns of them where they end. */
static bool is_padding(const decoder *with)
{
    const unsigned char *end = with->jpeg.src->next_input_byte;
    size_t count = (size_t)with->handlers.msg_parm.i[0];
    if (with->jpeg.input_scan_number == 0)
        return true;
    bool is_zero = end >= with->file->bytes && end <= with->file->bytes + with->file->size &&
                   count <= (size_t)(end - with->file->bytes);
    for (; is_zero && count > 0; count--)
        is_zero = *--end == 0;
    return is_zero;
}

static void fail_on_warning(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_JFIF_MAJOR &&
        !(code == JWRN_EXTRANEOUS_DATA && is_padding(jpeg->client_data)))
        fail(jpeg);
}

/* Other segments, such as XMP, have the same marker. */
static int find_orientation(const decoder *with, unsigned *orientation)
{
    for (jpeg_saved_marker_ptr at = with->jpeg.marker_list; at; at = at->next)
        if (starts_as_exif(at->data, at->data_length))
            return orientation_from_exif(at->data, at->data_length, orientation, with->error);
    *orientation = UPRIGHT;
    return 0;
}

static int decode(decoder *with, fos_image *image)
{
    struct jpeg_decompress_struct *jpeg = &with->jpeg;
    if (setjmp(with->failed))
        return -1;
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, with->file->bytes, with->file->size);
    jpeg_save_markers(jpeg, JPEG_APP0 + 1, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    unsigned orientation;
    if (find_orientation(with, &orientation))
        return -1;
    if (jpeg->out_color_space != JCS_GRAYSCALE && jpeg->out_color_space != JCS_RGB)
        return fos_fail(with->error, "the JPEG file is neither grey nor RGB; export it in grey");
    size_t size[3] = {jpeg->image_width, jpeg->image_height, 1};
    if (fos_image_shape(image, FOS_UINT8, size, (size_t)jpeg->num_components, with->error))
        return -1;
    image->lossy = true;

    jpeg_start_decompress(jpeg);
    while (jpeg->output_scanline < jpeg->output_height) {
        JSAMPROW row = (JSAMPROW)image->pixels + jpeg->output_scanline * size[0] * image->channels;
        jpeg_read_scanlines(jpeg, &row, 1);
    }
    jpeg_finish_decompress(jpeg);
    return orientation_apply(image, orientation, with->error);
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    decoder with = {.file = file, .error = error};
    with.jpeg.err = jpeg_std_error(&with.handlers);
    with.jpeg.client_data = &with;
    with.handlers.error_exit = fail;
    with.handlers.emit_message = fail_on_warning;
    int status = decode(&with, image);
    jpeg_destroy_decompress(&with.jpeg);
    return status;
}

static const fos_reader api = {.recognises = starts_as_jpeg, .read_image = read_image};

static const fos_plugin plugin = {
    FOS_READER(&api),
    .name = "jpeg",
    .summary = "JPEG images, grey or RGB",
    .state_version = 1,
};

FOS_MODULE(&plugin);
