#include "shown.h"

#include <tiffio.h>

enum { WIDTH = 21, HEIGHT = 19, TILE = 16, STRIP = 5 };

typedef struct layout {
    int bits, samples, pages, photometric;
    bool is_float, tiled, separate, big;
    bool unfinished; /* its last strip is never written */
    int orientation;
    const char *description;
} layout;

static unsigned number_at(layout as, size_t x, size_t y, int page, int sample)
{
    return (unsigned)(x * 3 + y * 50 + (size_t)(page * 7 + sample * 11)) %
           (as.bits < 16 ? 1U << as.bits : 999);
}

static void write_piece(TIFF *tiff, layout as, uint32_t left, uint32_t top, int page, int plane)
{
    uint32_t words[TILE * TILE * 5] = {0};
    uint8_t *bytes = (uint8_t *)words;
    size_t width = as.tiled ? TILE : WIDTH, together = as.separate ? 1 : (size_t)as.samples;
    size_t rows = as.tiled ? TILE : HEIGHT - top < STRIP ? HEIGHT - top : STRIP;
    size_t bits = (size_t)as.bits, row_bytes = (width * together * bits + 7) / 8;
    for (size_t y = 0; y < rows; y++)
        for (size_t i = 0; i < width * together; i++) {
            unsigned number =
                number_at(as, left + i / together, top + y, page, plane + (int)(i % together));
            uint8_t *at = bytes + y * row_bytes + i * bits / 8;
            if (as.is_float)
                memcpy(at, &(float){(float)number}, 4);
            else if (bits == 16)
                memcpy(at, &(uint16_t){(uint16_t)number}, 2);
            else
                *at |= (uint8_t)(number << (8 - bits - i * bits % 8));
        }
    tmsize_t size = (tmsize_t)(rows * row_bytes);
    if (as.tiled)
        TIFFWriteEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, (uint16_t)plane), bytes,
                             size);
    else if (!as.unfinished || top + STRIP < HEIGHT)
        TIFFWriteEncodedStrip(tiff, TIFFComputeStrip(tiff, top, (uint16_t)plane), bytes, size);
}

static void write_pixels(TIFF *tiff, layout as, int page)
{
    for (int plane = 0; plane < (as.separate ? as.samples : 1); plane++)
        for (uint32_t top = 0; top < HEIGHT; top += as.tiled ? TILE : STRIP)
            for (uint32_t left = 0; left < WIDTH; left += as.tiled ? TILE : WIDTH)
                write_piece(tiff, as, left, top, page, plane);
}

static draft made(layout as)
{
    scratch saved = write_scratch("", 0);
    TIFF *tiff = TIFFOpen(saved.path, as.big ? "wb8" : "wl");
    uint16_t red[256], green[256] = {0};
    for (int i = 0; i < 256; i++)
        red[i] = (uint16_t)((255 - i) * 257);
    for (int page = 0; page < as.pages; page++) {
        TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, WIDTH);
        TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, HEIGHT);
        TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, as.bits);
        TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, as.samples);
        TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT,
                     as.is_float ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
        TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, as.photometric);
        TIFFSetField(tiff, TIFFTAG_PLANARCONFIG,
                     as.separate ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
        TIFFSetField(tiff, TIFFTAG_COMPRESSION, as.big ? COMPRESSION_NONE : COMPRESSION_LZW);
        if (as.photometric == PHOTOMETRIC_PALETTE)
            TIFFSetField(tiff, TIFFTAG_COLORMAP, red, green, green);
        TIFFSetField(tiff, as.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                     as.tiled ? TILE : STRIP);
        if (as.description && !page)
            TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, as.description);
        if (as.orientation)
            TIFFSetField(tiff, TIFFTAG_ORIENTATION, as.orientation);
        if (as.tiled)
            TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE);
        write_pixels(tiff, as, page);
        TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    draft file;
    take(saved.path, &file);
    return file;
}

static void every_layout_gives_its_values(void **state)
{
    (void)state;
    static const layout layouts[] = {
        {8, 1, 1, .photometric = PHOTOMETRIC_MINISBLACK},
        {1, 1, 1, PHOTOMETRIC_MINISBLACK, .tiled = true},
        {4, 1, 1, .photometric = PHOTOMETRIC_MINISWHITE},
        {4, 1, 1, .photometric = PHOTOMETRIC_PALETTE},
        {8, 3, 1, PHOTOMETRIC_RGB, .separate = true},
        {16, 3, 2, PHOTOMETRIC_RGB, .tiled = true, .big = true},
        {16, 5, 1, PHOTOMETRIC_MINISBLACK, .tiled = true, .separate = true},
        {32, 1, 3, PHOTOMETRIC_MINISBLACK, .is_float = true}};
    for (const layout *as = layouts; as < layouts + FOS_COUNT(layouts); as++) {
        draft file = made(*as);
        fos_image image = accepted(&file);
        bool has_palette = as->photometric == PHOTOMETRIC_PALETTE;
        assert_memory_equal(image.size, ((size_t[]){WIDTH, HEIGHT, (size_t)as->pages}),
                            sizeof image.size);
        assert_int_equal(image.channels, has_palette ? 3 : as->samples);
        assert_int_equal(image.stacked, as->samples == 5);
        assert_false(image.has_spacing);
        for (size_t i = 0; i < fos_image_pixels(&image); i++)
            for (int sample = 0; sample < as->samples; sample++) {
                double number = number_at(*as, i % WIDTH, i / WIDTH % HEIGHT,
                                          (int)(i / WIDTH / HEIGHT), sample);
                number = has_palette                                 ? 255 - number
                         : as->photometric == PHOTOMETRIC_MINISWHITE ? 15 - number
                                                                     : number;
                assert_close(value_in(&image, i * image.channels + (size_t)sample), number, 0, 0);
            }
        fos_image_free(&image);
        assert_damage_is_survived(&file, SIZE_MAX, 100);
    }
}

static void a_label_is_an_index_of_the_palette(void **state)
{
    (void)state;
    draft file = made((layout){1, 1, 1, .photometric = PHOTOMETRIC_PALETTE});
    assert_int_equal(channels_by_label(file.bytes, file.size), 1);
}

static void a_bilevel_mask_is_zero_outside_whichever_is_white(void **state)
{
    (void)state;
    layout as = {1, 1, 1, .photometric = PHOTOMETRIC_MINISWHITE};
    draft file = made(as);
    fos_image mask = {0};
    fos_error error;
    assert_succeeds(mask_from(&file, &mask, &error), error);
    for (size_t x = 0; x < WIDTH; x++)
        assert_close(value_in(&mask, x), number_at(as, x, 0, 0, 0), 0, 0);
    fos_image_free(&mask);
}

static void a_cut_never_leaves_a_shorter_stack(void **state)
{
    (void)state;
    draft file = made((layout){1, 1, 3, .photometric = PHOTOMETRIC_MINISBLACK});
    assert_cuts_are_noticed(&file, 1);
    file.size /= 2;
    assert_refused_for(&file, "truncated");
}

static void a_strip_that_was_never_written_is_refused(void **state)
{
    (void)state;
    draft file = made((layout){8, 1, 1, PHOTOMETRIC_MINISBLACK, .big = true, .unfinished = true});
    assert_refused_for(&file, "truncated");
}

static draft described(const char *description)
{
    return made((layout){8, 1, 6, PHOTOMETRIC_MINISBLACK, .description = description});
}

static void a_description_tells_channels_from_planes(void **state)
{
    (void)state;
    static const struct {
        const char *description;
        size_t channels, pages_a_channel, pages_a_plane;
    } stacks[] = {
        {"ImageJ=1.54\nimages=6\nchannels=2\nslices=3\n", 2, 1, 2},
        {"ImageJ=1.54\nimages=6\nchannels=6\n", 6, 1, 0},
        {"ImageJ=1.54\nimages=6\nframes=6\n", 1, 0, 1},
        {"<Pixels DimensionOrder=\"XYCZT\" SizeC=\"3\" SizeZ=\"2\" SizeT=\"1\">", 3, 1, 3},
        {"<Pixels SizeC=\"3\" SizeZ=\"2\" DimensionOrder=\"XYZCT\">", 3, 2, 1},
        {"{\"shape\": [1, 6, 19, 21]}", 1, 0, 1}};
    for (size_t s = 0; s < FOS_COUNT(stacks); s++) {
        draft file = described(stacks[s].description);
        fos_image image = accepted(&file);
        size_t channels = stacks[s].channels;
        assert_int_equal(image.channels, channels);
        assert_int_equal(image.size[2], 6 / channels);
        assert_int_equal(image.stacked, channels > 1);
        for (size_t i = 0; i < 6 * (size_t)WIDTH * HEIGHT; i++) {
            size_t row = i / channels / WIDTH;
            size_t page =
                i % channels * stacks[s].pages_a_channel + row / HEIGHT * stacks[s].pages_a_plane;
            assert_close(
                value_in(&image, i),
                number_at((layout){.bits = 8}, i / channels % WIDTH, row % HEIGHT, (int)page, 0), 0,
                0);
        }
        fos_image_free(&image);
        assert_damage_is_survived(&file, SIZE_MAX, 50);
    }
    static const char *const refused[][2] = {
        {"ImageJ=1.54\nimages=6\nslices=2\nframes=3\n", "several volumes"},
        {"{\"shape\": [2, 3, 19, 21]}", "several volumes"},
        {"ImageJ=1.54\nimages=9\nslices=9\n", "fewer pages"},
        {"<Pixels DimensionOrder=\"XYZCT\" SizeZ=\"3\">", "6 pages, and its description gives 3"}};
    for (size_t r = 0; r < FOS_COUNT(refused); r++) {
        draft file = described(refused[r][0]);
        assert_refused_for(&file, refused[r][1]);
    }
}

static void every_page_is_turned_as_a_viewer_shows_it(void **state)
{
    (void)state;
    layout as = {16, 3, 2, PHOTOMETRIC_RGB, .tiled = true};
    draft file = made(as);
    fos_image upright = accepted(&file);
    for (as.orientation = 1; as.orientation <= ORIENTATIONS; as.orientation++) {
        file = made(as);
        assert_shown_as(&file, as.orientation, &upright);
    }
    fos_image_free(&upright);
}

TEST_MAIN(cmocka_unit_test(a_strip_that_was_never_written_is_refused),
          cmocka_unit_test(every_page_is_turned_as_a_viewer_shows_it),
          cmocka_unit_test(a_description_tells_channels_from_planes),
          cmocka_unit_test(every_layout_gives_its_values),
          cmocka_unit_test(a_label_is_an_index_of_the_palette),
          cmocka_unit_test(a_bilevel_mask_is_zero_outside_whichever_is_white),
          cmocka_unit_test(a_cut_never_leaves_a_shorter_stack))
