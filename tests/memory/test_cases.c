/* Extraction, inspection, learning to segment and segmenting of phantom cases, without each
 * allocation in turn. */
#include "../segmentation/lessons.h"
#include "allocations.h"
#include "lib/cases/maps.h"
#include "lib/cases/segmentation.h"

#include <string.h>

static fos_source source_of(const fos_component *cohort, const fos_case *cases, size_t count)
{
    static const fos_sequence sequence;
    static const fos_named_region region;
    return (fos_source){test_registry(),    cohort, cases, count, &sequence, &region, 1, 1,
                        .any_colour = false};
}

static int stop_at_failure(void *context, size_t index, const fos_case_result *result,
                           fos_error *error)
{
    (void)context, (void)index;
    return result->failure ? fos_fail(error, "%s", result->failure) : 0;
}

static int extract(void *extraction, fos_key *digest, fos_error *error)
{
    fos_table *table = fos_extract(extraction, 1, error);
    if (!table)
        return -1;
    *digest = fos_key_extend(*digest, table->values, table->columns * sizeof(double));
    fos_table_free(table);
    return 0;
}

static int inspect(void *context, fos_key *digest, fos_error *error)
{
    static const char *const names[] = {"original_firstorder_Mean", "oedema_share", "mass_effect",
                                        "head_original_firstorder_Mean", "head_area"};
    fos_inspection found = {0};
    int status = fos_inspect(context, (fos_names){names, FOS_COUNT(names)}, &found, error);
    for (size_t f = 0; status == 0 && f < FOS_COUNT(names); f++)
        if (found.features[f].marks)
            *digest = fos_key_extend(*digest, found.features[f].marks,
                                     fos_image_pixels(&found.features[f].view->image));
    fos_inspection_free(&found);
    return status;
}

static int start_maps(void *digest, fos_names names, fos_error *error)
{
    (void)digest, (void)names, (void)error;
    return 0;
}

static int digest_map(void *digest, size_t index, const fos_map *map, const fos_view *view,
                      fos_error *error)
{
    (void)index, (void)view, (void)error;
    *(fos_key *)digest =
        fos_key_extend(*(fos_key *)digest, map->image.pixels, fos_image_bytes(&map->image));
    return 0;
}

static int advance_maps(void *digest, fos_error *error)
{
    return start_maps(digest, (fos_names){0}, error);
}

static int map_case(void *extraction, fos_key *digest, fos_error *error)
{
    fos_inspection seen = {0};
    int status =
        fos_map_case(extraction, &(fos_mapping){start_maps, digest_map, advance_maps, digest}, 1,
                     &seen, &(fos_remarks){0}, error);
    fos_inspection_free(&seen);
    return status;
}

static void maps_that_slide_and_that_do_not(void **state)
{
    (void)state;
    static const char *const settings[] = {
        "{}",
        "{'weighting': 'equal', 'features': ['glrlm'], 'masked': false, 'images': ['lbp2d']}"};
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 64}");
    for (size_t i = 0; i < FOS_COUNT(settings); i++) {
        fos_component *extractor = test_component("extractor", "radiomics", "%s", settings[i]);
        fos_extraction extraction = {.source = source_of(phantom, &(fos_case){0}, 1),
                                     .extractors = extractor,
                                     .extractor_count = 1,
                                     .dimensions = 2};
        assert_bears_each_failure(map_case, &extraction);
        fos_component_free(extractor);
    }
    fos_component_free(phantom);
}

static void every_extractor_that_has_defaults(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 64}");
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "extractor") != 0 || !fos_has_defaults(plugin))
            continue;
        fos_component *extractor = test_component("extractor", plugin->name, "{}");
        fos_extraction extraction = {.source = source_of(phantom, &(fos_case){0}, 1),
                                     .extractors = extractor,
                                     .extractor_count = 1,
                                     .dimensions = 2,
                                     .report = stop_at_failure};
        fos_error error;
        if (fail_each_allocation(extract, &extraction, 1, &error) ||
            fail_each_allocation(inspect, &extraction, 1, &error))
            fail_msg("%s: %s", plugin->name, error.message);
        fos_component_free(extractor);
    }
    fos_component_free(phantom);
}

static void every_perturbation(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 64}");
    fos_component *extractor =
        test_component("extractor", "radiomics", "{'families': ['firstorder']}");
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "perturbation") != 0)
            continue;
        fos_component *perturbation = test_component("perturbation", plugin->name, "{}");
        fos_extraction extraction = {.source = source_of(phantom, &(fos_case){0}, 1),
                                     .extractors = extractor,
                                     .extractor_count = 1,
                                     .dimensions = 2,
                                     .report = stop_at_failure};
        extraction.source.perturbation = perturbation;
        assert_bears_each_failure(extract, &extraction);
        fos_component_free(perturbation);
    }
    fos_component_free(extractor);
    fos_component_free(phantom);
}

extern const fos_module foschia_module; /* of threshold.c */

static int digest_outline(void *digest, size_t index, const fos_segmentation_result *result,
                          fos_error *error)
{
    (void)index;
    if (result->failure)
        return fos_fail(error, "%s", result->failure);
    *(fos_key *)digest =
        fos_key_extend(*(fos_key *)digest, result->outline.bytes, result->outline.size);
    return 0;
}

static int learn_and_segment(void *phantom, fos_key *digest, fos_error *error)
{
    const fos_case cases[] = {{.number = 0}, {.number = 1, .follows = true}, {.number = 7}};
    fos_segmentation job = {.source = source_of(phantom, cases, FOS_COUNT(cases)),
                            .segmenter = &(fos_component){.plugin = foschia_module.plugins[0]},
                            .packs_outlines = true,
                            .report = digest_outline,
                            .context = digest};
    fos_random random = fos_random_start(1);
    json_t *state = fos_fit_segmenter(&job, NULL, &random, error);
    job.state = state;
    int status = state ? fos_segment_cases(&job, 1, error) : -1;
    json_decref(state);
    return status;
}

static void a_segmenter_that_learns(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 64}");
    assert_bears_each_failure(learn_and_segment, phantom);
    fos_component_free(phantom);
}

static int learn_and_outline(void *context, fos_key *digest, fos_error *error)
{
    lesson *taught = context;
    json_t *state = learn_lesson(taught, error);
    uint8_t mask[LESSON_AREA] = {0};
    int status = state ? outline_as_taught(taught, state, &(fos_series){.slices = &taught->image},
                                           mask, error)
                       : -1;
    *digest = fos_key_extend(*digest, mask, sizeof mask);
    json_decref(state);
    return status;
}

static void a_network_that_outlines(void **state)
{
    (void)state;
    lesson taught;
    open_lesson(&taught);
    assert_bears_each_failure(learn_and_outline, &taught);
    close_lesson(&taught);
}

TEST_MAIN(cmocka_unit_test(every_extractor_that_has_defaults),
          cmocka_unit_test(maps_that_slide_and_that_do_not), cmocka_unit_test(every_perturbation),
          cmocka_unit_test(a_segmenter_that_learns), cmocka_unit_test(a_network_that_outlines))
