#include "../support.h"

#include <foschia/store.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static fos_key key_of(size_t number)
{
    return fos_key_extend((fos_key){0}, &number, sizeof number);
}

static void it_returns_what_was_put_and_leaves_no_file(void **state)
{
    (void)state;
    char folder[] = "/tmp/foschia-store-XXXXXX", inner[64];
    assert_non_null(mkdtemp(folder));
    snprintf(inner, sizeof inner, "%s/inner", folder);
    fos_error error;
    fos_store *store = fos_store_new(inner, &error);
    for (size_t i = 0; i < 100; i++) {
        size_t value[] = {i, i * i};
        assert_false(fos_store_has(store, key_of(i)));
        assert_succeeds(
            fos_store_put(store, key_of(i), value, sizeof value, 40 * sizeof value, &error), error);
        assert_int_equal(access(inner, F_OK) == 0, i >= 40);
    }
    for (size_t i = 0; i < 100; i++) {
        size_t value[2];
        assert_succeeds(fos_store_get(store, key_of(i), value, sizeof value, &error), error);
        assert_true(value[0] == i && value[1] == i * i);
    }
    assert_int_equal(rmdir(inner) || rmdir(folder), 0);
    fos_store_free(store);
}

static void a_folder_that_cannot_be_made_is_named(void **state)
{
    (void)state;
    fos_error error;
    fos_store *store = fos_store_new("/dev/null/cache", &error);
    assert_int_equal(fos_store_put(store, key_of(1), "x", 1, 0, &error), -1);
    assert_contains(error.message, "/dev/null/cache: cannot keep results on disk");
    assert_false(fos_store_has(store, key_of(1)));
    fos_store_free(store);
}

TEST_MAIN(cmocka_unit_test(it_returns_what_was_put_and_leaves_no_file),
          cmocka_unit_test(a_folder_that_cannot_be_made_is_named))
