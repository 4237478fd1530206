/* The extraction of a phantom case by each extractor, without each allocation in turn. */
#include "../support.h"
#include "allocations.h"
#include "lib/cases/extraction.h"

#include <string.h>

static int stop_at_failure(void *context, size_t index, const fos_case_outcome *outcome,
                           fos_error *error)
{
    (void)context, (void)index;
    return outcome->failure ? fos_fail(error, "%s", outcome->failure) : 0;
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

static void every_extractor_that_has_defaults(void **state)
{
    (void)state;
    fos_component *phantom = test_component("cohort", "phantom", "{'size': 64}");
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "extractor") != 0 || !fos_has_defaults(plugin))
            continue;
        fos_component *extractor = test_component("extractor", plugin->name, "{}");
        fos_extraction extraction = {.registry = test_registry(),
                                     .extractors = extractor,
                                     .extractor_count = 1,
                                     .cases = 1,
                                     .files_per_case = 1,
                                     .cohort = phantom,
                                     .dimensions = 2,
                                     .sequences = &(fos_sequence){0},
                                     .sequence_count = 1,
                                     .regions = &(fos_named_region){0},
                                     .region_count = 1,
                                     .report = stop_at_failure};
        fos_error error;
        if (fail_each_allocation(extract, &extraction, 1, &error))
            fail_msg("%s: %s", plugin->name, error.message);
        fos_component_free(extractor);
    }
    fos_component_free(phantom);
}

TEST_MAIN(cmocka_unit_test(every_extractor_that_has_defaults))
