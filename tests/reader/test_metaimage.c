#include "gzip.h"

#include <sys/stat.h>

#define SHAPE "ObjectType = Image\nNDims = 3\nDimSize = 3 2 2\n"
#define SHORTS SHAPE "ElementType = MET_SHORT\nBinaryDataByteOrderMSB = True\n"
#define PLACE "Offset = 1 2 3\nElementSpacing = 0.5 2 3\nTransformMatrix = 0 1 0 -1 0 0 0 0 1\n"
#define LOCAL "ElementDataFile = LOCAL\n"

/* SimpleITK reads the first header below so. */
static const double ORIGIN[] = {1, 2, 3}, STEPS[] = {0, 0.5, 0, -2, 0, 0, 0, 0, 3};
static const uint8_t NUMBERS[] = {255, 255, 0, 0, 0, 1, 0, 2, 0, 3, 0, 4,
                                  0,   5,   0, 6, 0, 7, 0, 8, 0, 9, 0, 10};

static draft made(const char *header, const void *data, size_t size)
{
    draft file = {0};
    append(&file, header, strlen(header));
    if (!strstr(header, "CompressedData = True")) {
        append(&file, data, size);
        return file;
    }
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    file.size += libdeflate_zlib_compress(deflater, data, size, file.bytes + file.size,
                                          sizeof file.bytes - file.size);
    libdeflate_free_compressor(deflater);
    return file;
}

static void assert_usual(fos_image image)
{
    assert_memory_equal(image.size, ((size_t[]){3, 2, 2}), sizeof image.size);
    for (size_t i = 0; i < 12; i++)
        assert_close(value_in(&image, i), (double)i - 1, 0, 0);
    assert_placed(&image, ORIGIN, STEPS);
    fos_image_free(&image);
}

static void every_spelling_of_a_volume_gives_the_volume(void **state)
{
    (void)state;
    static const char *const headers[] = {
        SHORTS PLACE LOCAL,
        SHORTS PLACE "CompressedData = True\nAnatomicalOrientation = RPI\n" LOCAL,
        "Comment = a = b\r\n\r\nNDims=3\r\n DimSize\t= 3  2 2 \r\nElementType = MET_SHORT\r\n"
        "ElementByteOrderMSB = true\r\nPosition = 1 2 3\r\nElementSize = .5 2e0 3\r\n"
        "Orientation = 0 1 0 -1 0 0 0 0 1\r\nElementDataFile = Local\r\n",
        SHORTS "DistanceUnits = cm\nOrigin = .1 .2 .3\nElementSize = 9 9 9\n"
               "ElementSpacing = .05 -.2 .3\nRotation = 0 1 0 1 0 0 0 0 1\n" LOCAL,
        SHORTS PLACE "HeaderSize = -1\n" LOCAL "padding"};
    for (size_t i = 0; i < FOS_COUNT(headers); i++) {
        draft file = made(headers[i], NUMBERS, sizeof NUMBERS);
        assert_usual(accepted(&file));
        if (!strstr(headers[i], "HeaderSize"))
            assert_cuts_are_noticed(&file, 3);
        assert_damage_is_survived(&file, SIZE_MAX, 200);
    }
    draft text =
        made(SHORTS PLACE "BinaryData = False\n" LOCAL "-1 0 1 2 3 4\n5 6 7 8 9 10\n", "", 0);
    assert_usual(accepted(&text));
    assert_damage_is_survived(&text, SIZE_MAX, 200);
}

static void a_header_may_be_longer_than_the_start_of_a_file(void **state)
{
    (void)state;
    for (int width = FOS_FILE_START_BYTES - 250; width < FOS_FILE_START_BYTES; width++) {
        char header[2 * FOS_FILE_START_BYTES];
        snprintf(header, sizeof header, SHORTS "0008|103e = %*s\n" PLACE LOCAL, width, "x");
        draft file = made(header, NUMBERS, sizeof NUMBERS);
        assert_usual(accepted(&file));
    }
}

static void channels_and_volumes_become_channels(void **state)
{
    (void)state;
    static const uint8_t bytes[] = {1, 2, 3, 4, 5, 6};
    draft file = made("NDims = 2\nDimSize = 2 1\nElementNumberOfChannels = 3\n"
                      "ElementType = MET_UCHAR_ARRAY\n" LOCAL,
                      bytes, sizeof bytes);
    fos_image image = accepted(&file);
    assert_true(image.channels == 3 && !image.stacked && !image.has_spacing && !image.has_depth);
    assert_memory_equal(image.pixels, bytes, sizeof bytes);
    fos_image_free(&image);
    file = made("NDims = 4\nDimSize = 2 1 1 3\nElementType = MET_UCHAR\n" LOCAL, bytes, 6);
    image = accepted(&file);
    assert_true(image.channels == 3 && image.stacked);
    assert_memory_equal(image.pixels, ((uint8_t[]){1, 3, 5, 2, 4, 6}), sizeof bytes);
    fos_image_free(&image);
}

static void a_data_file_is_one_plain_file_anywhere(void **state)
{
    (void)state;
    char folder[] = SCRATCH_TEMPLATE, header[64], data[64], pipe[64];
    assert_non_null(mkdtemp(folder));
    snprintf(header, sizeof header, "%s/a.mhd", folder);
    snprintf(data, sizeof data, "%s/LIST5%% a.zraw", folder);
    snprintf(pipe, sizeof pipe, "%s/pipe", folder);
    draft file = made(SHORTS PLACE "CompressedData = True\nElementDataFile = LIST5% a.zraw\n",
                      NUMBERS, sizeof NUMBERS);
    size_t length = strlen(SHORTS PLACE "CompressedData = True\nElementDataFile = LIST5% a.zraw\n");
    save(header, file.bytes, length - 1);
    save(data, file.bytes + length, file.size - length);
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_read_image(test_registry(), header, &image, &error), error);
    assert_usual(image);
    assert_false(fos_is_whole_image(test_registry(), header));

    assert_int_equal(mkfifo(pipe, 0600), 0);
    char outside[96], *absolute = realpath(data, NULL);
    snprintf(outside, sizeof outside, "../%s", data);
    const char *elsewhere[] = {outside, absolute};
    for (size_t i = 0; i < FOS_COUNT(elsewhere); i++) {
        char text[8192];
        save(header, text,
             (size_t)snprintf(text, sizeof text,
                              SHORTS PLACE "CompressedData = True\nElementDataFile = %s\n",
                              elsewhere[i]));
        image = (fos_image){0};
        assert_succeeds(fos_read_image(test_registry(), header, &image, &error), error);
        assert_usual(image);
    }
    const char *refused[][2] = {{"pipe", "not a regular file"},
                                {"absent", "cannot be opened"},
                                {"LIST 2D", "several files"},
                                {"a%d.raw 1 2 1", "several files"}};
    for (size_t i = 0; i < FOS_COUNT(refused); i++) {
        char text[8192];
        save(header, text,
             (size_t)snprintf(text, sizeof text, SHORTS "ElementDataFile = %s\n", refused[i][0]));
        image = (fos_image){0};
        assert_int_equal(fos_read_image(test_registry(), header, &image, &error), -1);
        assert_contains(error.message, refused[i][1]);
        fos_image_free(&image);
    }
    free(absolute);
    assert_false(unlink(header) || unlink(data) || unlink(pipe) || rmdir(folder));
}

static void a_wrong_header_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const wrong[][2] = {
        {SHAPE LOCAL, "lacks ElementType"},
        {SHAPE "ElementType = MET_STRING\n" LOCAL, "MET_STRING"},
        {SHORTS "DimSize = 3 2\n" LOCAL, "DimSize is '3 2'"},
        {SHORTS "DimSize = 30000 30000 30000\n" LOCAL, "limit"},
        {SHORTS "ElementSpacing = 0,5 1 1\n" LOCAL, "ElementSpacing is '0,5 1 1'"},
        {SHORTS "TransformMatrix = 1 0 0 1 1 0 0 0 1\n" LOCAL, "degrees"},
        {SHORTS "ObjectType = Mesh\n" LOCAL, "no image"},
        {SHORTS "BinaryData = False\n" LOCAL, "BinaryData"},
        {SHORTS "CompressedData = 1\n" LOCAL, "corrupt"}};
    for (size_t i = 0; i < FOS_COUNT(wrong); i++) {
        draft file = made(wrong[i][0], NUMBERS, sizeof NUMBERS);
        assert_refused_for(&file, wrong[i][1]);
    }
}

TEST_MAIN(cmocka_unit_test(every_spelling_of_a_volume_gives_the_volume),
          cmocka_unit_test(a_header_may_be_longer_than_the_start_of_a_file),
          cmocka_unit_test(channels_and_volumes_become_channels),
          cmocka_unit_test(a_data_file_is_one_plain_file_anywhere),
          cmocka_unit_test(a_wrong_header_is_refused_with_its_cause))
