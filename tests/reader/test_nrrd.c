#include "gzip.h"

#define SHAPE "NRRD0004\n# a comment: here\ntype: short\ndimension: 3\nsizes: 3 2 2\nendian: big\n"
#define IN_LPS                                                                                     \
    "space: left-posterior-superior\nspace origin: (1,2,3)\n"                                      \
    "space directions: (0,0.5,0) (-2,0,0) (0,0,3)\n"

static const double ORIGIN[] = {1, 2, 3}, STEPS[] = {0, 0.5, 0, -2, 0, 0, 0, 0, 3};
static const uint8_t NUMBERS[] = {255, 255, 0, 0, 0, 1, 0, 2, 0, 3, 0, 4,
                                  0,   5,   0, 6, 0, 7, 0, 8, 0, 9, 0, 10};

static draft made(const char *header, const void *data, size_t size)
{
    draft file = {0};
    append(&file, header, strlen(header));
    if (strstr(header, "gzip"))
        append_gzip(&file, data, size);
    else
        append(&file, data, size);
    return file;
}

static void assert_usual(fos_image image)
{
    assert_int_equal(image.type, FOS_INT16);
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
        SHAPE IN_LPS "encoding: raw\n\n",
        SHAPE IN_LPS "encoding: gzip\nkey:=value: more\nthicknesses: 1 1 1\n\n",
        SHAPE IN_LPS "Encoding: raw\r\nlineskip: 1\r\nbyte skip: 2\r\n\r\nline\nxx",
        SHAPE IN_LPS "encoding: raw\nbyte skip: -1\n\npadding",
        SHAPE "space: RAS\nspace origin: (-1,-2,3)\nspace directions: (0,-0.5,0) (2,0,0) "
              "(0,0,3)\nencoding: raw\n\n",
        SHAPE IN_LPS "space units: \"millimetres\" \"Millimeter\" \"mm\"\nencoding: raw\n\n",
        SHAPE "space: LAS\nspace units: \"cm\" \"cm\" \"cm\"\nspace origin: (0.1,-0.2,0.3)\n"
              "space directions: (0,-0.05,0) (-0.2,0,0) (0,0,0.3)\nencoding: raw\n\n"};
    for (size_t i = 0; i < FOS_COUNT(headers); i++) {
        draft file = made(headers[i], NUMBERS, sizeof NUMBERS);
        assert_usual(accepted(&file));
        if (!strstr(headers[i], "skip: -1"))
            assert_cuts_are_noticed(&file, 3);
        assert_damage_is_survived(&file, SIZE_MAX, 100);
    }
    draft text = made(SHAPE IN_LPS "encoding: ascii\n\n-1 0 1 2 3 4\n5 6 7 8 9 10\n", "", 0);
    assert_usual(accepted(&text));
    assert_damage_is_survived(&text, SIZE_MAX, 100);
}

static void a_detached_header_finds_its_data(void **state)
{
    (void)state;
    draft header = made(SHAPE IN_LPS "encoding: raw\ndata file: scratch-100%d.raw", "", 0);
    save("scratch-100%d.raw", NUMBERS, sizeof NUMBERS);
    assert_usual(accepted(&header));
    scratch saved = write_scratch(header.bytes, header.size);
    assert_false(fos_is_whole_image(test_registry(), saved.path));
    unlink(saved.path);
    unlink("scratch-100%d.raw");
    assert_refused_for(&header, "scratch-100%d.raw: cannot be opened");
}

#define LAYERS                                                                                     \
    "NRRD0004\ntype: uchar\ndimension: 4\nsizes: 2 5 1 1\nspace: LPS\nencoding: gzip\n"            \
    "space directions: none (1,0,0) (0,1,0) (0,0,1)\nkinds: list domain domain domain\n"           \
    "Segment0_Name:=Whole tumour\nSegment1_Name:=core\n"

static size_t count_in(const fos_image *mask, const char *name, double label, int status,
                       const char *cause)
{
    fos_labels labels = {.values = &label, .count = label != 0, .segments = {&name, name != NULL}};
    fos_region region = {0};
    fos_error error;
    assert_int_equal(fos_region_from_labels(&region, mask, mask, &labels, &error), status);
    if (status)
        assert_contains(error.message, cause);
    size_t count = region.count;
    fos_region_free(&region);
    return count;
}

static void slicers_segments_are_chosen_by_name(void **state)
{
    (void)state;
    static const uint8_t labels[] = {0, 0, 1, 0, 1, 1, 1, 2, 0, 2};
    draft file =
        made(LAYERS "Segment0_Layer:=0\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n"
                    "Segment2_Name:=oedema\nSegment2_Layer:=1\nSegment2_LabelValue:=2\n"
                    "Segment3_Name:=cyst\nSegment3_Layer:=0\nSegment3_LabelValue:=2000\n\n",
             labels, sizeof labels);
    fos_image mask = accepted(&file);
    assert_int_equal(count_in(&mask, "whole tumour", 0, 0, NULL), 3);
    assert_int_equal(count_in(&mask, "core", 0, 0, NULL), 1);
    assert_int_equal(count_in(&mask, "core", 2, 0, NULL), 3);
    count_in(&mask, "cyst", 0, FOS_ABSENT, "'cyst'");
    count_in(&mask, "edema", 0, FOS_ABSENT, "'core' (1), 'oedema' (2), 'cyst' (2000)");
    count_in(&mask, NULL, 1, -1, "in 2 layers");
    count_in(&mask, NULL, 0, -1, "'Whole tumour' (1), 'core' (1), 'oedema' (2), so");
    fos_image_free(&mask);
    assert_damage_is_survived(&file, SIZE_MAX, 300);

    file = made(LAYERS "\n", labels, sizeof labels); /* as Slicer 4.10 saved it */
    mask = accepted(&file);
    assert_int_equal(count_in(&mask, "core", 0, 0, NULL), 1);
    fos_image_free(&mask);
    file = made(LAYERS "Segment1_Layer:=2\n\n", labels, sizeof labels);
    assert_refused_for(&file, "a layer that the file lacks");
}

static void bad_headers_are_refused(void **state)
{
    (void)state;
    static const struct {
        const char *header, *cause;
    } faults[] = {
        {SHAPE "\n", "encoding"},
        {SHAPE "encoding: raw\ndata file: %s%n%d 1 2 1\n", "several files"},
        {SHAPE "encoding: raw\ndata file: .\n", "not a regular file"},
        {SHAPE "encoding: raw\nSegment99999_Name:=x\n\n", "limit"},
        {SHAPE "encoding: raw\nspace: LPS\nspace directions: (1,0,0) (1,0,0) (0,0,1)\n\n",
         "degrees"},
        {"NRRD0004\ntype: uchar\ndimension: 3\nsizes: 9000 9000 9000\nencoding: raw\n\n", "limit"},
        {"NRRD0004\ntype: block\nblock size: 2\ndimension: 1\nsizes: 2\nencoding: raw\n\n",
         "block"}};
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        draft file = made(faults[i].header, "", 0);
        assert_refused_for(&file, faults[i].cause);
    }
    static const char *const before_a_long_word[] = {SHAPE "encoding: ",
                                                     SHAPE "encoding: ascii\n\n"};
    for (size_t i = 0; i < FOS_COUNT(before_a_long_word); i++) {
        char word[3000];
        draft file = made(before_a_long_word[i], memset(word, '7', sizeof word), sizeof word);
        assert_refused_for(&file, i ? "not plain ASCII" : "damaged");
    }
}

TEST_MAIN(cmocka_unit_test(every_spelling_of_a_volume_gives_the_volume),
          cmocka_unit_test(a_detached_header_finds_its_data),
          cmocka_unit_test(slicers_segments_are_chosen_by_name),
          cmocka_unit_test(bad_headers_are_refused))
