/* What each bundled selector chooses. */
#include "tables.h"

#include <foschia/selector.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The chosen columns' one-letter names, best first. */
typedef struct choice {
    char names[MAX_COLUMNS + 1];
} choice;

static int attempt(const fos_component *selector, const fos_table *table, uint64_t seed,
                   choice *chosen, fos_error *error)
{
    size_t columns[MAX_COLUMNS], count = 0;
    fos_random random = fos_random_start(seed);
    const fos_selector *api = selector->plugin->api;
    *chosen = (choice){{0}};
    if (api->select(selector->params, table, &random, columns, &count, error))
        return -1;
    assert_in_range(count, 1, table->columns);
    for (size_t i = 0; i < count; i++) {
        assert_true(columns[i] < table->columns);
        assert_null(strchr(chosen->names, table->names[columns[i]][0]));
        chosen->names[i] = table->names[columns[i]][0];
    }
    return 0;
}

static choice choose(const char *name, const char *params, const fos_table *table, uint64_t seed)
{
    fos_component *selector = test_component("selector", name, "%s", params);
    choice chosen;
    fos_error error;
    assert_succeeds(attempt(selector, table, seed, &chosen, &error), error);
    fos_component_free(selector);
    return chosen;
}

#define assert_chooses(name, params, table, seed, expected)                                        \
    do {                                                                                           \
        choice actual = choose(name, params, table, seed);                                         \
        assert_string_equal(actual.names, expected);                                               \
    } while (0)

static void expect_refusal(const char *name, const char *params, const fos_table *table,
                           const char *message)
{
    fos_component *selector = test_component("selector", name, "%s", params);
    choice chosen;
    fos_error error;
    assert_int_equal(attempt(selector, table, 0, &chosen, &error), -1);
    assert_contains(error.message, message);
    fos_component_free(selector);
}

static void fixed_keeps_the_listed_order_and_names_a_stranger(void **state)
{
    (void)state;
    fos_table *table = formula_table();
    assert_chooses("fixed", "{'features': ['d', 'a', 'f']}", table, 0, "daf");
    expect_refusal("fixed", "{'features': ['a', 'bb']}", table, "'bb'; did you mean 'b'?");
    fos_table_free(table);
}

static void trees_rank_the_features_that_set_the_class(void **state)
{
    (void)state;
    fos_table *table = formula_table();
    for (uint64_t seed = 0; seed < 5; seed++) {
        assert_chooses("tree", "{'keep': 3}", table, seed, "ebc");
        assert_chooses("tree", "{'keep': 3, 'trees': 1}", table, seed, "ebc");
    }
    fos_table_free(table);
}

static void trees_keep_fifteen_or_all_there_are(void **state)
{
    (void)state;
    for (size_t columns = 14; columns <= 16; columns++) {
        fos_table *table = noise_table(40, columns, 2, 0);
        choice chosen = choose("tree", "{}", table, 0);
        assert_int_equal(strlen(chosen.names), columns < 15 ? columns : 15);
        fos_table_free(table);
    }
}

static void a_copy_of_a_chosen_feature_earns_nothing(void **state)
{
    (void)state;
    fos_table *table = formula_table();
    for (size_t row = 0; row < table->rows; row++)
        fos_table_column(table, 5)[row] = 1 - 2 * fos_table_column(table, 4)[row];
    assert_chooses("tree", "{'keep': 3}", table, 0, "ebc");
    fos_table_free(table);
}

static void unused_features_are_ranked_by_their_own_worth(void **state)
{
    (void)state;
    fos_table *table = noise_table(200, 4, 2, 0);
    for (size_t row = 0; row < table->rows; row++) {
        fos_table_column(table, 0)[row] = 3;
        fos_table_column(table, 2)[row] += 0.5 * table->label[row];
        fos_table_column(table, 3)[row] = table->label[row];
    }
    assert_chooses("tree", "{}", table, 0, "dcba");
    fos_table_free(table);
}

static void trees_refuse_an_unlabelled_or_empty_table(void **state)
{
    (void)state;
    fos_table *table = noise_table(10, 2, 1, 0);
    table->classes = 0;
    expect_refusal("tree", "{}", table, "0 classes");
    fos_table_free(table);
    table = noise_table(0, 2, 2, 0);
    expect_refusal("tree", "{}", table, "0 rows");
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(fixed_keeps_the_listed_order_and_names_a_stranger),
          cmocka_unit_test(trees_rank_the_features_that_set_the_class),
          cmocka_unit_test(trees_keep_fifteen_or_all_there_are),
          cmocka_unit_test(a_copy_of_a_chosen_feature_earns_nothing),
          cmocka_unit_test(unused_features_are_ranked_by_their_own_worth),
          cmocka_unit_test(trees_refuse_an_unlabelled_or_empty_table))
