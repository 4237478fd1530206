/* The bits of a pixel, under each kind of compression. Files are in explicit little-endian. */
#include "files.h"

enum { SIDE = 8, PIXELS = SIDE * SIDE };

/* The first cells of an image whose others are 0, and their values as 12 signed bits. */
static const uint16_t CELLS[] = {0x800, 0xeda, 0xfff, 0, 1, 0x7ff};
static const double SIGNED[] = {-2048, -294, -1, 0, 1, 2047};

/* That image, as CharLS and OpenJPEG compress it without loss. */
static const char JPEG_LS[] =
    "\xff\xd8\xff\xf7\x00\x0b\x0c\x00\x08\x00\x08\x01\x01\x11\x00\xff\xda\x00\x08\x01\x01\x00\x00"
    "\x00\x00\x00\x00\x00\x00\x1f\xfd\x00\x00\x00\x00\x1d\xb2\xc8\xf0\x05\x00\x20\x00\x00\x00\x03"
    "\xff\x21\xff\x30\x00\x00\x00\x01\xff\x70\x00\x00\x00\x00\xed\x90\x02\x54\x08\x20\x00\x00\x00"
    "\x03\xff\x38\x18\x3f\xff\x00\xff\xd9";
static const char JPEG_2000[] =
    "\xff\x4f\xff\x51\x00\x29\x00\x00\x00\x00\x00\x08\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00"
    "\x00\x00\x00\x00\x08\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x0f\x01\x01\xff"
    "\x52\x00\x0c\x00\x00\x00\x01\x00\x00\x04\x04\x00\x01\xff\x5c\x00\x04\x40\x80\xff\x64\x00\x05"
    "\x00\x01\x78\xff\x90\x00\x0a\x00\x00\x00\x00\x00\x32\x00\x01\xff\x93\xdf\xf8\x91\x00\x0b\xf5"
    "\x25\x3f\x0e\x0d\xa8\x97\x1d\xd5\x20\x5b\x96\x01\x0c\x25\x58\x8e\xf9\xa4\xf0\xaa\x9a\xb1\xd7"
    "\x6d\x33\x7f\x2b\x76\xff\x7f\xff\xd9";

typedef struct format {
    uint16_t bits, stored, high, is_signed; /* without stored bits, the cells are floats */
    bool inverted;
    const char *syntax; /* NULL for plain cells */
    bool is_rgb;        /* a plane for each colour */
} format;

static void short_element(draft *file, uint16_t group, uint16_t number, const char *type,
                          const void *value, size_t size)
{
    append(file, (uint16_t[]){group, number}, 4);
    append(file, type, 2);
    append(file, &(uint16_t){(uint16_t)(size + size % 2)}, 2);
    append(file, value, size);
    append(file, "", size % 2);
}

static void item(draft *file, uint16_t number, const void *value, size_t size)
{
    append(file, (uint16_t[]){0xfffe, number, (uint16_t)(size + size % 2), 0}, 8);
    append(file, value, size);
    append(file, "", size % 2);
}

static void append_pixels(draft *file, format as, const void *pixels, size_t size)
{
    uint16_t number = as.stored ? 0x10 : as.bits == 32 ? 0x08 : 0x09;
    const char *type = as.syntax ? "OB" : as.stored ? "OW" : as.bits == 32 ? "OF" : "OD";
    short_element(file, 0x7fe0, number, type, "", 0);
    append(file, &(uint32_t){as.syntax ? UINT32_MAX : (uint32_t)size}, 4);
    if (!as.syntax) {
        append(file, pixels, size);
        return;
    }
    item(file, 0xe000, "", 0);
    item(file, 0xe000, pixels, size);
    item(file, 0xe0dd, "", 0);
}

static draft made(format as, const void *pixels, size_t size)
{
    static const char mr_image[] = "1.2.840.10008.5.1.4.1.1.4";
    const char *syntax = as.syntax ? as.syntax : "1.2.840.10008.1.2.1";
    draft meta = {0}, file = {.size = 128};
    short_element(&meta, 0x02, 0x10, "UI", syntax, strlen(syntax));
    append(&file, "DICM", 4);
    short_element(&file, 0x02, 0x00, "UL", &(uint32_t){(uint32_t)meta.size}, 4);
    append(&file, meta.bytes, meta.size);
    short_element(&file, 0x08, 0x16, "UI", mr_image, strlen(mr_image));
    const char *colours = as.is_rgb ? "RGB " : as.inverted ? "MONOCHROME1 " : "MONOCHROME2 ";
    if (as.is_rgb)
        short_element(&file, 0x28, 0x02, "US", &(uint16_t){3}, 2);
    short_element(&file, 0x28, 0x04, "CS", colours, strlen(colours));
    if (as.is_rgb)
        short_element(&file, 0x28, 0x06, "US", &(uint16_t){1}, 2);
    const uint16_t numbers[][2] = {{0x10, SIDE},       {0x11, SIDE},     {0x100, as.bits},
                                   {0x101, as.stored}, {0x102, as.high}, {0x103, as.is_signed}};
    for (size_t i = 0; i < (as.stored ? FOS_COUNT(numbers) : 3); i++)
        short_element(&file, 0x28, numbers[i][0], "US", &numbers[i][1], 2);
    append_pixels(&file, as, pixels, size);
    return file;
}

static void assert_starts_with(format as, const void *pixels, size_t size, const double *wanted)
{
    draft file = made(as, pixels, size);
    fos_image image = accepted(&file);
    for (size_t i = 0; i < FOS_COUNT(CELLS); i++)
        assert_close(value_in(&image, i), wanted[i], 0, 0);
    fos_image_free(&image);
}

/* As 12 bits ending at `high`: signed or not, and with either end white. */
static void assert_cells_are_read(const char *syntax, uint16_t high, const void *bytes, size_t size)
{
    assert_starts_with((format){16, 12, high, 1, false, .syntax = syntax}, bytes, size, SIGNED);
    assert_starts_with((format){16, 12, high, 0, false, .syntax = syntax}, bytes, size,
                       (double[]){2048, 3802, 4095, 0, 1, 2047});
    assert_starts_with((format){16, 12, high, 1, true, .syntax = syntax}, bytes, size,
                       (double[]){2047, 293, 0, -1, -2, -2048});
    assert_starts_with((format){16, 12, high, 0, true, .syntax = syntax}, bytes, size,
                       (double[]){2047, 293, 0, 4095, 4094, 2048});
}

static void only_the_stored_bits_count(void **state)
{
    (void)state;
    for (uint16_t high = 11; high < 16; high++) {
        uint16_t cells[PIXELS] = {0}, unused = (uint16_t) ~(0xfff << (high - 11));
        for (size_t i = 0; i < FOS_COUNT(CELLS); i++)
            cells[i] = (uint16_t)(CELLS[i] << (high - 11) | (unused & 0x5555 * i));
        assert_cells_are_read(NULL, high, cells, sizeof cells);
    }
}

static void every_codec_gives_the_sign(void **state)
{
    (void)state;
    assert_cells_are_read("1.2.840.10008.1.2.4.80", 11, JPEG_LS, sizeof JPEG_LS - 1);
    assert_cells_are_read("1.2.840.10008.1.2.4.90", 11, JPEG_2000, sizeof JPEG_2000 - 1);

    /* RLE has a segment of the high bytes and one of the low. Here each row is one literal run. */
    draft runs = {0};
    append(&runs, (uint32_t[16]){2, 64, 64 + SIDE + PIXELS}, 64);
    for (int shift = 8; shift >= 0; shift -= 8)
        for (size_t i = 0; i < PIXELS; i++) {
            append(&runs, &(uint8_t){SIDE - 1}, i % SIDE == 0);
            append(&runs, &(uint8_t){(uint8_t)(i < FOS_COUNT(CELLS) ? CELLS[i] >> shift : 0)}, 1);
        }
    assert_cells_are_read("1.2.840.10008.1.2.5", 11, runs.bytes, runs.size);
}

static void a_header_that_the_pixels_contradict_loses_no_bits(void **state)
{
    (void)state;
    static const char jpeg_ls[] = "1.2.840.10008.1.2.4.80";
    assert_cells_are_read(jpeg_ls, 15, JPEG_LS, sizeof JPEG_LS - 1);
    assert_starts_with((format){16, 11, 10, 0, false, .syntax = jpeg_ls}, JPEG_LS,
                       sizeof JPEG_LS - 1, (double[]){2048, 3802, 4095, 0, 1, 2047});
    assert_starts_with((format){16, 11, 10, 0, true, .syntax = jpeg_ls}, JPEG_LS,
                       sizeof JPEG_LS - 1, (double[]){0, 0, 0, 2047, 2046, 0});
}

static void cells_may_be_bytes_or_words(void **state)
{
    (void)state;
    const uint8_t bytes[PIXELS] = {0, 1, 127, 128, 200, 255};
    assert_starts_with((format){8, 8, 7, 0, .inverted = true}, bytes, sizeof bytes,
                       (double[]){255, 254, 128, 127, 55, 0});
    const uint32_t words[PIXELS] = {0, 1, 0x7fffff, 0x800000, 0xffffff, 0xab000002};
    assert_starts_with((format){32, 24, 23, .is_signed = 1}, words, sizeof words,
                       (double[]){0, 1, 8388607, -8388608, -1, 2});
}

static void pixels_may_be_floats(void **state)
{
    (void)state;
    const float floats[PIXELS] = {-0.5F, 0, 0.25F, 3, 1e6F, 7.125F};
    const double doubles[PIXELS] = {-0.5, 0, 0.25, 3, 1e6, 7.125};
    assert_starts_with((format){.bits = 32}, floats, sizeof floats, doubles);
    assert_starts_with((format){.bits = 64}, doubles, sizeof doubles, doubles);
    draft file = made((format){.bits = 32}, floats, sizeof floats);
    file.size -= 8;
    assert_refused_for(&file, "truncated");
}

static void planes_of_colour_are_interleaved(void **state)
{
    (void)state;
    for (uint16_t bits = 8; bits <= 32; bits *= 2) {
        draft planes = {0};
        for (uint32_t cell = 0; cell < 3 * PIXELS; cell++)
            append(&planes, &cell, bits / 8);
        draft file =
            made((format){bits, bits, bits - 1, .is_rgb = true}, planes.bytes, planes.size);
        fos_image image = accepted(&file);
        for (size_t i = 0; i < PIXELS; i++)
            for (size_t colour = 0; colour < 3; colour++)
                assert_int_equal(value_in(&image, 3 * i + colour), colour * PIXELS + i);
        fos_image_free(&image);
    }
}

static void colours_that_would_be_decoded_wrongly_are_refused(void **state)
{
    (void)state;
    /* Each of the six segments is one run of 64 zeros. */
    uint32_t header[16] = {6, 64, 66, 68, 70, 72, 74};
    draft runs = {0};
    append(&runs, header, sizeof header);
    for (int segment = 0; segment < 6; segment++)
        append(&runs, (int8_t[]){1 - PIXELS, 0}, 2);
    draft file = made((format){16, 16, 15, .syntax = "1.2.840.10008.1.2.5", .is_rgb = true},
                      runs.bytes, runs.size);
    assert_refused_for(&file, "export it uncompressed");
}

TEST_MAIN(cmocka_unit_test(planes_of_colour_are_interleaved),
          cmocka_unit_test(colours_that_would_be_decoded_wrongly_are_refused),
          cmocka_unit_test(only_the_stored_bits_count),
          cmocka_unit_test(every_codec_gives_the_sign),
          cmocka_unit_test(a_header_that_the_pixels_contradict_loses_no_bits),
          cmocka_unit_test(cells_may_be_bytes_or_words), cmocka_unit_test(pixels_may_be_floats))
