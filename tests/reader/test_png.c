#include "shown.h"

#include "reader/png_fast.h"

#include <libdeflate.h>
#include <png.h>

enum { SIGNATURE = 8, MOST_BYTES = 1 << 18 };

typedef struct format {
    size_t width, height;
    int depth, colour, interlace;
    int filter;               /* 0 for a random one in each row */
    bool transparent;         /* the value 1 */
    const png_color *palette; /* of four entries, or NULL for PALETTE */
} format;

typedef struct encoded {
    uint8_t bytes[MOST_BYTES];
    size_t size;
} encoded;

static const png_color PALETTE[] = {{10, 20, 30}, {200, 0, 100}};

static size_t channels_of(int colour)
{
    return colour == PNG_COLOR_TYPE_PALETTE
               ? 1
               : 1 + (size_t)(colour & PNG_COLOR_MASK_COLOR) + !!(colour & PNG_COLOR_MASK_ALPHA);
}

static void write_bytes(png_structp png, png_bytep bytes, size_t count)
{
    encoded *file = png_get_io_ptr(png);
    assert_true(count <= MOST_BYTES - file->size);
    memcpy(file->bytes + file->size, bytes, count);
    file->size += count;
}

/* Writes random pixels, with a gamma to ignore. `pixels` keeps them, with 16 bits big-endian. */
static encoded *encode(format as, fos_random *random, fos_image *pixels)
{
    static encoded file;
    fos_error error;
    size_t size[3] = {as.width, as.height, 1};
    assert_succeeds(fos_image_shape(pixels, as.depth == 16 ? FOS_UINT16 : FOS_UINT8, size,
                                    channels_of(as.colour), &error),
                    error);
    /* Few values make ties for Paeth's predictor. */
    size_t values = as.depth < 8 ? 1U << as.depth : 4U << fos_random_below(random, 7);
    uint8_t *bytes = pixels->pixels;
    for (size_t i = 0; i < fos_image_bytes(pixels); i++)
        bytes[i] = (uint8_t)fos_random_below(random, values);

    file.size = 0;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_set_write_fn(png, &file, write_bytes, NULL);
    png_set_IHDR(png, info, as.width, as.height, as.depth, as.colour, as.interlace, 0, 0);
    png_set_gAMA(png, info, 0.3);
    if (as.colour == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, as.palette ? as.palette : PALETTE,
                     as.palette ? 4 : FOS_COUNT(PALETTE));
    if (as.transparent)
        png_set_tRNS(png, info, (png_byte[]){255, 0}, 2, &(png_color_16){.gray = 1});
    png_set_filter(png, 0, as.filter ? as.filter : PNG_ALL_FILTERS);
    png_write_info(png, info);
    png_set_packing(png);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (size_t y = 0; y < as.height; y++) {
            if (!as.filter && y > 0 && as.width > 1)
                png_set_filter(png, 0, PNG_FILTER_NONE << fos_random_below(random, 5));
            png_write_row(png, bytes + y * (fos_image_bytes(pixels) / as.height));
        }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    return &file;
}

static format random_format(fos_random *random)
{
    static const int colours[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                  PNG_COLOR_TYPE_RGBA};
    static const size_t sides[] = {1, 2, 3, 15, 62, 63, 64, 65, 127, 130};
    format as = {.width = sides[fos_random_below(random, FOS_COUNT(sides))]};
    as.height = sides[fos_random_below(random, FOS_COUNT(sides))];
    as.depth = 8 << fos_random_below(random, 2);
    as.colour = colours[fos_random_below(random, FOS_COUNT(colours))];
    as.filter = fos_random_chance(random, 0.6) ? 0 : PNG_FILTER_NONE << fos_random_below(random, 5);
    return as;
}

static void the_fast_path_undoes_every_filter_at_awkward_sizes(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    fos_image written = {0}, read = {0};
    fos_error error;
    for (int attempt = 0; attempt < 150; attempt++) {
        const encoded *file = encode(random_format(&random), &random, &written);
        assert_succeeds(
            fos_image_shape(&read, written.type, written.size, written.channels, &error), error);
        assert_true(fos_png_decode_fast(file->bytes + SIGNATURE, file->size - SIGNATURE, &read));
        assert_same_image(&read, &written);
    }
    fos_image_free(&written);
    fos_image_free(&read);
}

static void stored_values_come_back_at_every_depth(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    fos_image written = {0}, read = {0};
    fos_error error;
    for (int attempt = 0; attempt < 80; attempt++) {
        format as = random_format(&random);
        as.interlace = attempt % 2;
        as.filter = PNG_ALL_FILTERS;
        if (as.colour == PNG_COLOR_TYPE_GRAY)
            as.depth = 1 << fos_random_below(&random, 5);
        const encoded *file = encode(as, &random, &written);
        assert_succeeds(image_from(file->bytes, file->size, &read, &error), error);
        for (size_t i = 0; as.depth == 16 && i < fos_image_bytes(&written) / 2; i++)
            ((uint16_t *)written.pixels)[i] = png_get_uint_16((png_bytep)written.pixels + 2 * i);
        assert_same_image(&read, &written);
        assert_false(read.lossy);
    }
    fos_image_free(&written);
    fos_image_free(&read);
}

static void read_as_mask(const encoded *file, fos_image *mask)
{
    fos_error error;
    scratch saved = write_scratch(file->bytes, file->size);
    assert_succeeds(fos_read_mask(test_registry(), saved.path, mask, &error), error);
    unlink(saved.path);
}

static void a_mask_keeps_its_indices_unless_they_are_shades_of_one_colour(void **state)
{
    (void)state;
    static const png_color labels[] = {{0, 0, 0}, {128, 0, 0}, {0, 128, 0}, {128, 128, 0}};
    static const png_color shades[] = {{0, 0, 0}, {85, 20, 0}, {170, 40, 0}, {255, 60, 0}};
    fos_random random = fos_random_start(3);
    fos_image written = {0}, read = {0};
    fos_error error;
    const encoded *file =
        encode((format){9, 7, 2, PNG_COLOR_TYPE_PALETTE, .palette = labels}, &random, &written);
    read_as_mask(file, &read);
    assert_same_image(&read, &written);
    assert_succeeds(image_from(file->bytes, file->size, &read, &error), error);
    assert_int_equal(read.channels, 3);
    file = encode((format){9, 7, 2, PNG_COLOR_TYPE_PALETTE, .palette = shades}, &random, &written);
    read_as_mask(file, &read);
    assert_int_equal(read.channels, 3);
    assert_int_equal(channels_by_label(file->bytes, file->size), 3);

    static const png_color on_white[4] = {{255, 255, 255}, {255, 0, 0}},
                           greys[4] = {{0, 0, 0}, {4, 4, 4}};
    file =
        encode((format){9, 7, 2, PNG_COLOR_TYPE_PALETTE, .palette = on_white}, &random, &written);
    assert_int_equal(channels_by_label(file->bytes, file->size), 1);
    file = encode((format){9, 7, 2, PNG_COLOR_TYPE_PALETTE, .palette = greys}, &random, &written);
    assert_int_equal(channels_by_label(file->bytes, file->size), 3);
    fos_image_free(&written);
    fos_image_free(&read);
}

static void palettes_and_transparent_values_are_expanded(void **state)
{
    (void)state;
    fos_random random = fos_random_start(3);
    fos_image written = {0}, read = {0};
    fos_error error;
    for (int paletted = 0; paletted < 2; paletted++) {
        format as = {9, 7, 1, paletted ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_GRAY,
                     .transparent = true};
        const encoded *file = encode(as, &random, &written);
        assert_succeeds(image_from(file->bytes, file->size, &read, &error), error);
        assert_int_equal(read.channels, paletted ? 4 : 2);
        for (size_t i = 0; i < fos_image_pixels(&written); i++) {
            uint8_t value = ((uint8_t *)written.pixels)[i];
            const uint8_t *pixel = (uint8_t *)read.pixels + i * read.channels;
            assert_int_equal(pixel[0], paletted ? PALETTE[value].red : 255 * value);
            assert_int_equal(pixel[read.channels - 1], value ? 0 : 255);
        }
    }
    fos_image_free(&written);
    fos_image_free(&read);
}

static void every_cut_and_every_damaged_byte_is_refused(void **state)
{
    (void)state;
    fos_random random = fos_random_start(4);
    fos_image image = {0};
    fos_error error;
    encoded *file = encode((format){.width = 12, .height = 9, .depth = 8}, &random, &image);
    for (size_t at = SIGNATURE; at < file->size; at++) {
        assert_int_equal(image_from(file->bytes, at, &image, &error), -1);
        assert_contains(error.message, "truncated");
        file->bytes[at] ^= 0x10;
        assert_int_equal(image_from(file->bytes, file->size, &image, &error), -1);
        file->bytes[at] ^= 0x10;
    }
    fos_image_free(&image);
}

/* Adds 1 to a byte of a chunk's data, counted back from its end, and mends the chunk's CRC. */
static void tamper(encoded *file, const char *name, size_t from_end)
{
    uint8_t *type = memmem(file->bytes, file->size, name, 4);
    size_t length = png_get_uint_32(type - 4);
    type[4 + length - from_end]++;
    png_save_uint_32(type + 4 + length, libdeflate_crc32(0, type, 4 + length));
}

static void damage_behind_a_valid_crc_is_refused(void **state)
{
    (void)state;
    static const struct {
        const char *chunk;
        size_t from_end;
        const char *cause;
    } faults[] = {
        {"IDAT", 1, "incorrect data check"},
        {"IHDR", 6, "Not enough image data"},
        {"IHDR", 7, "Not enough image data"},
        {"IHDR", 12, "limits are 1 and 32768"},
    };
    fos_random random = fos_random_start(5);
    fos_image image = {0};
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        encoded *file = encode((format){.width = 12, .height = 9, .depth = 8}, &random, &image);
        tamper(file, faults[i].chunk, faults[i].from_end);
        assert_int_equal(image_from(file->bytes, file->size, &image, &error), -1);
        assert_contains(error.message, faults[i].cause);
    }
    fos_image_free(&image);
}

static draft with_exif(const encoded *plain, size_t at, uint8_t orientation)
{
    draft chunk = {"eXIf", 4}, file = {0};
    append_exif(&chunk, orientation);
    uint8_t length[4], crc[4];
    png_save_uint_32(length, (uint32_t)chunk.size - 4);
    png_save_uint_32(crc, libdeflate_crc32(0, chunk.bytes, chunk.size));
    append(&file, plain->bytes, at);
    append(&file, length, sizeof length);
    append(&file, chunk.bytes, chunk.size);
    append(&file, crc, sizeof crc);
    append(&file, plain->bytes + at, plain->size - at);
    return file;
}

static void it_is_turned_by_exif_data_before_or_after_the_pixels(void **state)
{
    (void)state;
    enum { AFTER_HEADER = SIGNATURE + CHUNK_OVERHEAD + 13 };
    fos_random random = fos_random_start(1);
    fos_image upright = {0};
    for (int attempt = 0; attempt < 4 * ORIENTATIONS; attempt++) {
        const encoded *plain = encode(
            (format){7, 5, 8, PNG_COLOR_TYPE_GRAY, .interlace = attempt & 1}, &random, &upright);
        int orientation = 1 + attempt / 4;
        draft file = with_exif(plain, attempt & 2 ? AFTER_HEADER : plain->size - CHUNK_OVERHEAD,
                               (uint8_t)orientation);
        assert_shown_as(&file, orientation, &upright);
    }
    fos_image_free(&upright);
}

TEST_MAIN(cmocka_unit_test(it_is_turned_by_exif_data_before_or_after_the_pixels),
          cmocka_unit_test(the_fast_path_undoes_every_filter_at_awkward_sizes),
          cmocka_unit_test(stored_values_come_back_at_every_depth),
          cmocka_unit_test(a_mask_keeps_its_indices_unless_they_are_shades_of_one_colour),
          cmocka_unit_test(palettes_and_transparent_values_are_expanded),
          cmocka_unit_test(every_cut_and_every_damaged_byte_is_refused),
          cmocka_unit_test(damage_behind_a_valid_crc_is_refused))
