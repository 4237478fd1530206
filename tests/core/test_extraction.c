/* What an extractor is handed, seen through extractors that report it. */
#include "../reader/files.h"
#include "lib/cases/extraction.h"

#include <foschia/extractor.h>
#include <foschia/filter.h>

#include <math.h>

enum { TYPE, CHANNELS, LAST, AREA, REPORTED };
enum { SIDE = 6, VOXELS = SIDE * SIDE * SIDE };

static void *open_probe(const void *params, int dimensions, fos_error *error)
{
    (void)dimensions, (void)error;
    return (void *)params;
}

static fos_names names_of_probe(const void *workspace)
{
    return (fos_names){workspace, REPORTED};
}

static int probe(void *workspace, const fos_image *image, const fos_region *region, double *values,
                 fos_error *error)
{
    (void)workspace, (void)error;
    values[TYPE] = image->type;
    values[CHANNELS] = (double)image->channels;
    fos_image_doubles(image, VOXELS * image->channels - 1, 1, &values[LAST]);
    values[AREA] = region ? (double)region->count : -1;
    return 0;
}

static void close_probe(void *workspace)
{
    (void)workspace;
}

#define PROBE(prefix, ...)                                                                         \
    {                                                                                              \
        &(fos_plugin){FOS_EXTRACTOR((&(fos_extractor){open_probe, names_of_probe, probe,           \
                                                      close_probe, __VA_ARGS__})),                 \
                      .name = (prefix)},                                                           \
            (const char *[])                                                                       \
        {                                                                                          \
            prefix "type", prefix "channels", prefix "last", prefix "area"                         \
        }                                                                                          \
    }

static int negate(const void *params, fos_image *image, fos_error *error)
{
    (void)params, (void)error;
    for (size_t i = 0; i < VOXELS; i++)
        ((int16_t *)image->pixels)[i] = (int16_t) - ((int16_t *)image->pixels)[i];
    return 0;
}

/* A cube of one value, or with `labels` a mask: 1 in two voxels, and 2 in a third. */
static scratch write_volume(int value, bool labels, double origin)
{
    fos_error error;
    if (!fos_registry_find(test_registry(), "reader", "nifti", &error))
        skip();
    fos_image image = {0};
    assert_succeeds(fos_image_shape(&image, FOS_INT16, (size_t[]){SIDE, SIDE, SIDE}, 1, &error),
                    error);
    assert_succeeds(fos_image_place(&image, (double[]){origin, 10, 0},
                                    (double[]){1, 0, 0, 0, 1, 0, 0, 0, 1}, &error),
                    error);
    int16_t *voxels = image.pixels;
    for (size_t i = 0; i < VOXELS; i++)
        voxels[i] = (int16_t)(!labels ? value : i == 86 || i == 87 ? 1 : i == 93 ? 2 : 0);
    size_t size;
    void *bytes = fos_encode_image(test_registry(), "nifti", &image, &size, &error);
    fos_image_free(&image);
    if (!bytes)
        skip();
    scratch file = write_scratch(bytes, size);
    free(bytes);
    return file;
}

static int keep_failure(void *failure, size_t index, const fos_case_result *result,
                        fos_error *error)
{
    (void)index, (void)error;
    fos_error_set(failure, "%s", result->failure ? result->failure : "");
    return 0;
}

/* One case with the sequences a (-5) and b (7), and the regions one, both and none. */
static fos_table *extract(fos_extraction job, double origin_of_b, fos_error *failure)
{
    scratch files[] = {write_volume(-5, false, 0), write_volume(7, false, origin_of_b),
                       write_volume(0, true, 0)};
    static const double labels[] = {1, 2, 3};
    const fos_case only = {.images =
                               (fos_input[]){{.path = files[0].path}, {.path = files[1].path}},
                           .mask.path = files[2].path};
    const fos_named_region regions[] = {{"one", {.values = labels, .count = 1}},
                                        {"both", {.values = labels, .count = 2}},
                                        {"none", {.values = labels + 2, .count = 1}}};
    job.source = (fos_source){.registry = test_registry(),
                              .cases = &only,
                              .count = 1,
                              .sequences = (fos_sequence[]){{"a", 0, 0}, {"b", 1, 0}},
                              .sequence_count = 2,
                              .regions = regions,
                              .region_count = FOS_COUNT(regions)};
    job.dimensions = 3;
    job.may_be_absent = true;
    job.report = keep_failure;
    job.context = failure;
    fos_table *table = fos_extract(&job, 1, failure);
    for (size_t i = 0; i < FOS_COUNT(files); i++)
        unlink(files[i].path);
    assert_non_null(table);
    return table;
}

static double value_of(const fos_table *table, const char *name)
{
    size_t column;
    fos_error error;
    assert_succeeds(fos_table_find(table, &name, 1, &column, &error), error);
    return *fos_table_column(table, column);
}

static void each_extractor_gets_what_it_asks_for(void **state)
{
    (void)state;
    fos_component extractors[] = {PROBE("old_", .needs_region = NULL),
                                  PROBE("any_", .takes_any_pixel = fos_takes_any_pixel),
                                  PROBE("whole_", .needs_region = fos_needs_no_region),
                                  PROBE("all_", .needs_channels = fos_needs_all_channels)};
    fos_error failure;
    fos_table *table =
        extract((fos_extraction){.extractors = extractors, .extractor_count = 4}, 0, &failure);
    assert_string_equal(failure.message, "");
    assert_int_equal(table->columns, REPORTED * (6 + 6 + 2 + 3));
    static const struct {
        const char *name;
        double value;
    } wanted[] = {{"a_one_old_type", FOS_FLOAT32},
                  {"a_one_old_last", -5},
                  {"b_both_old_last", 7},
                  {"a_one_any_type", FOS_INT16},
                  {"a_one_any_area", 2},
                  {"b_both_any_area", 3},
                  {"b_whole_area", -1},
                  {"one_all_last", 7},
                  {"both_all_channels", 2}};
    for (size_t i = 0; i < FOS_COUNT(wanted); i++)
        assert_close(value_of(table, wanted[i].name), wanted[i].value, 0, 0);
    assert_true(isnan(value_of(table, "b_none_any_last")));
    fos_table_free(table);
}

static void filters_go_before_every_extractor(void **state)
{
    (void)state;
    fos_component filter = {.plugin = &(fos_plugin){FOS_FILTER(&(fos_filter){negate})}};
    fos_component extractors[] = {PROBE("old_", .needs_region = NULL),
                                  PROBE("all_", .needs_channels = fos_needs_all_channels)};
    fos_extraction job = {
        .filters = &filter, .filter_count = 1, .extractors = extractors, .extractor_count = 2};
    fos_error failure;
    fos_table *table = extract(job, 0, &failure);
    assert_close(value_of(table, "a_one_old_last"), 5, 0, 0);
    assert_close(value_of(table, "one_all_last"), -7, 0, 0);
    fos_table_free(table);
}

static void sequences_on_two_grids_are_measured_but_not_stacked(void **state)
{
    (void)state;
    fos_component extractors[] = {PROBE("old_", .needs_region = NULL),
                                  PROBE("all_", .needs_channels = fos_needs_all_channels)};
    fos_extraction job = {.extractors = extractors, .extractor_count = 1};
    fos_error failure;
    fos_table *table = extract(job, 1, &failure);
    assert_close(value_of(table, "b_both_old_area"), 3, 0, 0);
    fos_table_free(table);
    job.extractor_count = 2;
    table = extract(job, 1, &failure);
    assert_contains(failure.message, "another grid than the sequence a");
    assert_true(isnan(value_of(table, "a_one_old_last")));
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(each_extractor_gets_what_it_asks_for),
          cmocka_unit_test(filters_go_before_every_extractor),
          cmocka_unit_test(sequences_on_two_grids_are_measured_but_not_stacked))
