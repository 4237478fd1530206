/* The tree core, against scikit-learn's answers and an exhaustive search. */
#include "tables.h"

#include "common/cart.h"
#include "common/order.h"

#include <float.h>

enum { MAX_ROWS = 400, CLASSES = 4 };

static fos_cart *grower_by(fos_table *table, fos_cart_splits splits)
{
    fos_error error;
    fos_cart *cart = fos_cart_new(table, splits, &table->arena, &error);
    assert_non_null(cart);
    return cart;
}

static fos_cart *grower(fos_table *table)
{
    return grower_by(table, FOS_CART_EXACT);
}

static fos_cart_tree grow_on_all_rows(fos_table *table, fos_cart_limits limits, uint64_t seed)
{
    uint32_t weights[MAX_ROWS];
    for (size_t row = 0; row < MAX_ROWS; row++)
        weights[row] = 1;
    fos_random random = fos_random_start(seed);
    return fos_cart_grow(grower(table), weights, &limits, &random);
}

static void columns_sort_by_value_with_missing_last(void **state)
{
    (void)state;
    const double column[] = {NAN, 1, -DBL_MAX, 0, -NAN, DBL_MAX, -1, 5e-324, 1, -1e-300};
    const uint32_t expected[] = {2, 6, 9, 3, 7, 1, 8, 5, 0, 4};
    uint32_t order[FOS_COUNT(column)], scratch[FOS_COUNT(column)];
    fos_order_column(column, order, FOS_COUNT(column), scratch);
    assert_memory_equal(order, expected, sizeof expected);
}

static void values_that_differ_in_their_last_bits_sort_stably(void **state)
{
    (void)state;
    double column[MAX_ROWS];
    uint32_t order[MAX_ROWS], scratch[MAX_ROWS];
    fos_random random = fos_random_start(1);
    for (size_t row = 0; row < MAX_ROWS; row++) /* a long run of them, and short ones */
        column[row] =
            (row % 2 ? -30 : (double)(row % 20)) + 1e-12 * (double)fos_random_below(&random, 50);
    fos_order_column(column, order, MAX_ROWS, scratch);
    for (size_t i = 1; i < MAX_ROWS; i++)
        assert_true(column[order[i - 1]] < column[order[i]] ||
                    (column[order[i - 1]] == column[order[i]] && order[i - 1] < order[i]));
}

static void check_importances(fos_table *table, const double *expected)
{
    fos_cart_tree tree = grow_on_all_rows(table, (fos_cart_limits){.depth = 4, .min_leaf = 30}, 0);
    double gains[MAX_COLUMNS] = {0};
    for (size_t n = 0; n < tree.count; n++)
        gains[tree.nodes[n].column] += tree.nodes[n].gain;
    for (size_t c = 0; c < table->columns; c++)
        assert_close(gains[c], expected[c], 0, 1e-11);
}

/* scikit-learn 1.9.1: DecisionTreeClassifier(max_depth=4, min_samples_leaf=30), then
 * tree_.compute_feature_importances(normalize=False). It breaks ties at random; these limits leave
 * none that matters. */
static void importances_equal_scikit_learns(void **state)
{
    (void)state;
    const double complete[] = {0.007165316132, 0.098731742526, 0, 0,
                               0.207287082411, 0.003955197995};
    const double with_gaps[] = {0, 0.079757841419, 0.010241588261, 0, 0.172123738353, 0};
    fos_table *table = formula_table();
    check_importances(table, complete);
    for (size_t c = 0; c < table->columns; c++)
        for (size_t r = 0; r < table->rows; r++)
            if ((r + 3 * c) % 11 == 0)
                fos_table_column(table, c)[r] = NAN;
    check_importances(table, with_gaps);
    fos_table_free(table);
}

/* Some rows of a table, as weights. */
typedef struct sample {
    const fos_table *table;
    uint32_t weights[MAX_ROWS];
} sample;

typedef struct census {
    double weight, gini, classes[CLASSES];
} census;

static census take_census(const sample *rows)
{
    census counted = {.gini = 1};
    for (size_t r = 0; r < rows->table->rows; r++) {
        counted.weight += rows->weights[r];
        counted.classes[rows->table->label[r]] += rows->weights[r];
    }
    for (size_t c = 0; c < CLASSES && counted.weight > 0; c++)
        counted.gini -= pow(counted.classes[c] / counted.weight, 2);
    return counted;
}

static bool goes_left(const fos_cart_node *node, double value)
{
    return isnan(value) ? node->missing_go_left : value <= node->threshold;
}

static sample one_side(const sample *rows, const fos_cart_node *node, bool left)
{
    sample side = *rows;
    for (size_t r = 0; r < rows->table->rows; r++)
        if (goes_left(node, fos_table_column(rows->table, node->column)[r]) != left)
            side.weights[r] = 0;
    return side;
}

/* The fall in weight times impurity, or -1 if a side is too light. */
static double plain_gain(const sample *rows, const fos_cart_node *node, size_t min_leaf)
{
    sample left = one_side(rows, node, true), right = one_side(rows, node, false);
    census all = take_census(rows), a = take_census(&left), b = take_census(&right);
    if (fmin(a.weight, b.weight) < (double)min_leaf)
        return -1;
    return all.weight * all.gini - a.weight * a.gini - b.weight * b.gini;
}

static double plain_best_gain(const sample *rows, size_t column, size_t min_leaf)
{
    double best = -1;
    for (size_t i = 0; i < 2 * rows->table->rows; i++) {
        fos_cart_node node = {.column = column, .missing_go_left = i % 2};
        node.threshold = fos_table_column(rows->table, column)[i / 2];
        best = fmax(best, plain_gain(rows, &node, min_leaf));
    }
    return best;
}

static void check_subtree(const fos_cart_tree *tree, size_t index, const sample *rows,
                          fos_cart_limits limits, double root_weight)
{
    const fos_cart_node *node = &tree->nodes[index];
    census here = take_census(rows);
    for (size_t c = 0; c < CLASSES; c++)
        assert_true(here.classes[c] <= here.classes[node->label]);
    double best = -1;
    for (size_t c = 0; c < rows->table->columns && limits.depth > 0 && here.gini > 0; c++) {
        double gain = plain_best_gain(rows, c, limits.min_leaf);
        if (index == 0)
            assert_close(tree->root_gains[c], fmax(0, gain) / root_weight, 0, 1e-12);
        best = fmax(best, gain);
    }
    assert_int_equal(node->left != 0, best > -1);
    if (!node->left)
        return;
    assert_close(plain_gain(rows, node, limits.min_leaf), best, 0, 1e-10);
    assert_close(node->gain, best / root_weight, 0, 1e-12);
    limits.depth--;
    for (size_t right = 0; right < 2; right++) {
        sample side = one_side(rows, node, !right);
        check_subtree(tree, node->left + right, &side, limits, root_weight);
    }
}

/* Ties, gaps, a constant, an empty column, neighbouring doubles, extremes, and an empty class. */
static fos_table *awkward_table(size_t rows, uint64_t seed)
{
    fos_table *table = noise_table(rows, 7, CLASSES - 1, seed);
    table->classes = CLASSES;
    for (size_t r = 0; r < rows; r++) {
        double *x = table->values + r;
        x[0] = floor(4 * x[0]) * (r % 2 ? 1 : -1);
        x[rows] = x[rows] < 0.3 ? NAN : round(10 * x[rows]);
        x[2 * rows] = x[2 * rows] < 0.5 ? NAN : 7;
        x[3 * rows] = seed % 2 ? NAN : 7;
        x[4 * rows] = 1 + floor(4 * x[4 * rows]) * DBL_EPSILON;
        x[5 * rows] = (2 * x[5 * rows] - 1) * DBL_MAX;
    }
    return table;
}

static void every_split_is_the_best_there_is(void **state)
{
    (void)state;
    for (size_t turn = 0; turn < 96; turn++) {
        size_t rows = 1 + turn / 2;
        fos_table *table = awkward_table(rows, rows);
        fos_cart *cart = grower_by(table, turn % 2 ? FOS_CART_BINNED : FOS_CART_EXACT);
        fos_random random = fos_random_start(rows);
        for (size_t min_leaf = 1; min_leaf <= 4; min_leaf += 3) {
            fos_cart_limits limits = {.depth = rows % 3 ? 100 : 3, .min_leaf = min_leaf};
            sample drawn = {.table = table};
            fos_cart_bootstrap(cart, &random, drawn.weights);
            fos_cart_tree tree = fos_cart_grow(cart, drawn.weights, &limits, NULL);
            check_subtree(&tree, 0, &drawn, limits, (double)rows);
        }
        fos_table_free(table);
    }
}

static void a_large_node_s_bins_lose_little(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        fos_table *table = awkward_table(MAX_ROWS, seed);
        for (size_t r = 0; r < MAX_ROWS; r += 2)
            table->label[r] = fos_table_column(table, 6)[r] > 0.3;
        fos_cart *cart = grower_by(table, FOS_CART_BINNED);
        fos_random random = fos_random_start(seed);
        sample drawn = {.table = table};
        fos_cart_bootstrap(cart, &random, drawn.weights);
        fos_cart_tree tree =
            fos_cart_grow(cart, drawn.weights, &(fos_cart_limits){1, 1, 0, 0}, NULL);
        for (size_t c = 0; c < 5; c++) /* few distinct values */
            assert_close(tree.root_gains[c], fmax(0, plain_best_gain(&drawn, c, 1)) / MAX_ROWS, 0,
                         1e-12);
        assert_close(tree.nodes->gain, plain_gain(&drawn, tree.nodes, 1) / MAX_ROWS, 0, 1e-12);
        assert_close(tree.nodes->gain, plain_best_gain(&drawn, 6, 1) / MAX_ROWS, 0.15, 0);
        fos_table_free(table);
    }
}

static void the_bootstrap_draws_whole_patients(void **state)
{
    (void)state;
    enum { PATIENTS = 100 };
    fos_table *table = noise_table(MAX_ROWS, 1, 2, 0);
    for (uint32_t row = 0; row < MAX_ROWS; row++)
        table->group[row] = UINT32_MAX - row % PATIENTS * 1000;
    uint32_t weights[MAX_ROWS];
    fos_random random = fos_random_start(1);
    fos_cart_bootstrap(grower(table), &random, weights);
    size_t draws = 0, left_out = 0;
    for (size_t patient = 0; patient < PATIENTS; patient++) {
        for (size_t row = patient; row < MAX_ROWS; row += PATIENTS)
            assert_int_equal(weights[row], weights[patient]);
        draws += weights[patient];
        left_out += weights[patient] == 0;
    }
    assert_int_equal(draws, PATIENTS);
    assert_in_range(left_out, 27, 47); /* 100 / e, give or take three deviations */
    fos_table_free(table);
}

static void nodes_draw_their_columns_evenly(void **state)
{
    (void)state;
    fos_table *table = noise_table(20, 5, 2, 2);
    size_t drawn[5] = {0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        fos_cart_tree tree = grow_on_all_rows(table, (fos_cart_limits){1, 1, .tried = 2}, seed);
        size_t tried = 0;
        for (size_t c = 0; c < table->columns; c++) {
            tried += tree.root_gains[c] > 0;
            drawn[c] += tree.root_gains[c] > 0;
        }
        assert_int_equal(tried, 2);
    }
    for (size_t c = 0; c < table->columns; c++)
        assert_in_range(drawn[c], 59, 101); /* 80, give or take three deviations */
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(columns_sort_by_value_with_missing_last),
          cmocka_unit_test(values_that_differ_in_their_last_bits_sort_stably),
          cmocka_unit_test(importances_equal_scikit_learns),
          cmocka_unit_test(every_split_is_the_best_there_is),
          cmocka_unit_test(a_large_node_s_bins_lose_little),
          cmocka_unit_test(the_bootstrap_draws_whole_patients),
          cmocka_unit_test(nodes_draw_their_columns_evenly))
