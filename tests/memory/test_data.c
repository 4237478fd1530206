/* The registry, components, tables, images, sheets and stores, without each allocation in turn. */
#include "../reader/files.h"
#include "allocations.h"

#include <foschia/safetensors.h>
#include <foschia/table.h>
#include <foschia/tasks.h>

#include <png.h>

static void note(fos_key *digest, const void *bytes, size_t size)
{
    *digest = fos_key_extend(*digest, bytes, size);
}

static int note_text(const char *text, size_t size, void *digest)
{
    note(digest, text, size);
    return 0;
}

static int open_registry(void *context, fos_key *digest, fos_error *error)
{
    (void)context;
    fos_registry *registry = fos_registry_open(BUILT_PLUGINS, error);
    if (!registry)
        return -1;
    note(digest, &(size_t){fos_registry_count(registry)}, sizeof(size_t));
    fos_registry_close(registry);
    return 0;
}

static void a_registry(void **state)
{
    (void)state;
    test_registry(); /* keeps the modules loaded, so the loader's own allocations are not tried */
    assert_bears_each_failure(open_registry, NULL);
}

static int make_component(void *spec, fos_key *digest, fos_error *error)
{
    const char *kind = json_string_value(json_object_get(spec, "kind"));
    fos_component *component = fos_component_new(test_registry(), kind, spec, error);
    if (!component)
        return -1;
    stop_failing_allocations();
    json_dump_callback(fos_component_spec(component), note_text, digest, 0);
    fos_component_free(component);
    return 0;
}

static void every_plugin_that_has_defaults(void **state)
{
    (void)state;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (!fos_has_defaults(plugin))
            continue;
        json_t *spec = json_pack("{ss ss}", "kind", plugin->kind, "plugin", plugin->name);
        fos_error error;
        if (fail_each_allocation(make_component, spec, 1, &error))
            fail_msg("%s.%s: %s", plugin->kind, plugin->name, error.message);
        json_decref(spec);
    }
}

static int take_from_table(void *context, fos_key *digest, fos_error *error)
{
    (void)context;
    static const char *const words[] = {"one", "two"}, *const turned[] = {"two", "one"};
    fos_table *table = fos_table_new(3, 2, words, error), *part = NULL;
    if (table && !fos_table_set_classes(table, (fos_names){words, 2}, error) &&
        !fos_table_set_categories(table, 1, (fos_names){words, 2}, error) &&
        fos_table_add_pictures(table, 4, error))
        part = fos_table_take(table, (size_t[]){2, 0}, 2, NULL, 0, error);
    fos_table_free(table);
    int status = part ? fos_table_recode(part, 1, (fos_names){turned, 2}, error) : -1;
    if (status == 0)
        note(digest, part->values, 4 * sizeof(double));
    fos_table_free(part);
    return status;
}

static void a_table(void **state)
{
    (void)state;
    assert_bears_each_failure(take_from_table, NULL);
}

static int read_region(void *path, fos_key *digest, fos_error *error)
{
    fos_image image = {0}, mask = {0}, channel = {0};
    fos_region region = {0};
    bool failed = fos_read_image(test_registry(), path, &image, error) ||
                  fos_read_mask(test_registry(), path, &mask, error) ||
                  fos_image_convert(&image, FOS_FLOAT64, error) ||
                  fos_image_take_channel(&channel, &image, 1, error) ||
                  fos_region_from_mask(&region, &mask, &channel, error);
    if (!failed) {
        note(digest, channel.pixels, fos_image_bytes(&channel));
        note(digest, region.inside.pixels, fos_image_bytes(&region.inside));
    }
    fos_region_free(&region);
    fos_image_free(&image);
    fos_image_free(&mask);
    fos_image_free(&channel);
    return failed ? -1 : 0;
}

/* A plain mask, and one painted in red. Each is also its own image. */
static void an_image_and_its_region(void **state)
{
    (void)state;
    enum { SIDE = 16, FIRST = 4, LAST = 11 };
    for (size_t channels = 1; channels <= 3; channels += 2) {
        uint8_t pixels[SIDE * SIDE * 3] = {0};
        for (size_t y = FIRST; y <= LAST; y++)
            for (size_t x = FIRST; x <= LAST; x++)
                pixels[(y * SIDE + x) * channels] = 255;
        png_image png = {.version = PNG_IMAGE_VERSION,
                         .width = SIDE,
                         .height = SIDE,
                         .format = channels > 1 ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
        scratch file = write_scratch("", 0);
        assert_true(png_image_write_to_file(&png, file.path, 0, pixels, 0, NULL));
        fos_error error;
        int status = fail_each_allocation(read_region, file.path, 1, &error);
        unlink(file.path);
        assert_succeeds(status, error);
    }
}

static int read_numbers(void *path, fos_key *digest, fos_error *error)
{
    double values[2];
    fos_sheet *sheet = fos_read_sheet(test_registry(), path, error);
    int status = sheet ? fos_sheet_numbers(sheet, 0, values, error) : -1;
    for (size_t row = 0; status == 0 && row < FOS_COUNT(values); row++) {
        note(digest, &values[row], sizeof values[row]);
        note(digest, fos_sheet_cell(sheet, row, 1), strlen(fos_sheet_cell(sheet, row, 1)));
    }
    fos_sheet_free(sheet);
    return status;
}

static void a_sheet(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "size,class\n1.5,a\n2,b\n",
        "größe;class\n1,5;\"a;b\"\n2;é\n",
        "@relation r\n@attribute size real\n@attribute class {a, b}\n@data\n1.5, a\n2, b\n",
    };
    for (size_t i = 0; i < FOS_COUNT(texts); i++) {
        fos_error error;
        scratch file = write_scratch(texts[i], strlen(texts[i]));
        int status = fail_each_allocation(read_numbers, file.path, 1, &error);
        unlink(file.path);
        assert_succeeds(status, error);
    }
}

static int keep_arrays(void *path, fos_key *digest, fos_error *error)
{
    fos_array written = {"weight", 1, {3}, (float[]){1, 2, 3}}, found = {0};
    if (fos_safetensors_write(path, &written, 1, error))
        return -1;
    fos_safetensors *file = fos_safetensors_open(path, error);
    int status = file ? fos_safetensors_read(file, "weight", &found, error) : -1;
    if (status == 0)
        note(digest, found.values, fos_array_count(&found) * sizeof(float));
    free(found.values);
    fos_safetensors_close(file);
    return status;
}

static int keep_in_store(void *context, fos_key *digest, fos_error *error)
{
    (void)context;
    char found[sizeof "kept"] = "";
    fos_store *store = fos_store_new(".", error);
    bool failed = !store ||
                  fos_store_put(store, (fos_key){1, 2}, "kept", sizeof found, SIZE_MAX, error) ||
                  fos_store_put(store, (fos_key){3, 4}, "file", sizeof found, 0, error) ||
                  fos_store_get(store, (fos_key){3, 4}, found, sizeof found, error);
    note(digest, found, sizeof found);
    fos_store_free(store);
    return failed ? -1 : 0;
}

static void arrays_and_a_store(void **state)
{
    (void)state;
    fos_error error;
    scratch file = write_scratch("", 0);
    int status = fail_each_allocation(keep_arrays, file.path, 1, &error);
    unlink(file.path);
    assert_succeeds(status, error);
    assert_bears_each_failure(keep_in_store, NULL);
}

static int grant_threads(void *context, fos_key *digest, fos_error *error)
{
    (void)context, (void)digest;
    return fos_tiles_grant(2, error) || fos_tiles_grant(1, error) ? -1 : 0;
}

static void threads(void **state)
{
    (void)state;
    assert_bears_each_failure(grant_threads, NULL);
}

TEST_MAIN(cmocka_unit_test(a_registry), cmocka_unit_test(every_plugin_that_has_defaults),
          cmocka_unit_test(a_table), cmocka_unit_test(an_image_and_its_region),
          cmocka_unit_test(a_sheet), cmocka_unit_test(arrays_and_a_store),
          cmocka_unit_test(threads))
