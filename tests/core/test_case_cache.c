#include "../support.h"
#include "lib/cases/case_cache.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { WORDS = 500, STRIDE = 2 * sizeof(fos_key) + (WORDS + 1) * sizeof(size_t), ROOMY = 1 << 30 };

static char folder[32], stem[48], path[64];

static int make_folder(void **state)
{
    (void)state;
    snprintf(folder, sizeof folder, "/tmp/foschia-cases-XXXXXX");
    bool is_made = mkdtemp(folder);
    snprintf(stem, sizeof stem, "%s/cases", folder);
    snprintf(path, sizeof path, "%s.%d", stem, STRIDE);
    return is_made ? 0 : -1;
}

static int remove_folder(void **state)
{
    (void)state;
    unlink(path);
    return rmdir(folder);
}

static size_t head, body[WORDS];
static const fos_record record = {{{&head, sizeof head}, {NULL, 0}, {body, sizeof body}}};

static fos_case_cache *open_case_cache(size_t most_bytes)
{
    fos_case_cache *case_cache = fos_case_cache_new(stem, most_bytes);
    fos_case_cache_prepare(case_cache, &record);
    return case_cache;
}

static void put(fos_case_cache *case_cache, size_t number)
{
    head = number;
    for (size_t i = 0; i < WORDS; i++)
        body[i] = number * i;
    fos_case_cache_put(case_cache, (fos_key){number, 7}, &record);
}

static size_t put_range(size_t first, size_t end, size_t most_bytes)
{
    fos_case_cache *case_cache = open_case_cache(most_bytes);
    for (size_t number = first; number < end; number++)
        put(case_cache, number);
    size_t written = fos_case_cache_flush(case_cache);
    fos_case_cache_free(case_cache);
    return written;
}

/* Whatever is found must be right. */
static size_t count_found(size_t end)
{
    fos_case_cache *case_cache = open_case_cache(ROOMY);
    size_t found = 0;
    for (size_t number = 0; number < end; number++) {
        if (!fos_case_cache_get(case_cache, (fos_key){number, 7}, &record))
            continue;
        found++;
        assert_true(head == number && body[WORDS - 1] == number * (WORDS - 1));
    }
    fos_case_cache_free(case_cache);
    return found;
}

static void two_writers_lose_nothing(void **state)
{
    (void)state;
    fos_case_cache *caches[] = {open_case_cache(ROOMY), open_case_cache(ROOMY)};
    for (size_t number = 0; number < 500; number++)
        put(caches[number % 2], number);
    for (size_t s = 0; s < 2; s++) {
        assert_int_equal(fos_case_cache_flush(caches[s]), 250 * STRIDE);
        fos_case_cache_free(caches[s]);
    }
    assert_int_equal(count_found(600), 500);
}

static void damaged_and_torn_records_are_absent_until_they_are_put_again(void **state)
{
    (void)state;
    put_range(0, 10, ROOMY);
    int file = open(path, O_WRONLY);
    assert_int_equal(pwrite(file, "?", 1, 4 * STRIDE - 1), 1);
    assert_int_equal(ftruncate(file, 10 * STRIDE - 5), 0);
    close(file);
    assert_int_equal(count_found(10), 8);
    put_range(3, 4, ROOMY);
    put_range(9, 12, ROOMY);
    assert_int_equal(count_found(12), 12);
}

static void a_full_case_cache_stops_growing_and_makes_way_for_other_cases(void **state)
{
    (void)state;
    size_t most_bytes = 20 * STRIDE + 9;
    assert_int_equal(put_range(0, 30, most_bytes), 20 * STRIDE);
    assert_int_equal(count_found(30), 20);
    assert_int_equal(put_range(30, 40, most_bytes), 0);
    assert_int_equal(put_range(30, 40, most_bytes), 10 * STRIDE);
    assert_int_equal(count_found(40), 10);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

TEST_MAIN(IN_A_FOLDER(two_writers_lose_nothing),
          IN_A_FOLDER(damaged_and_torn_records_are_absent_until_they_are_put_again),
          IN_A_FOLDER(a_full_case_cache_stops_growing_and_makes_way_for_other_cases))
