/* Each bundled reducer against its formula in double precision, for each form of consequent. */
#include "../support.h"

#include "conformance/firings.h"
#include "conformance/reductions.h"

#include <math.h>

enum { MOST_RULES = 600 };

/* The rules that fire on one row. */
typedef struct row {
    size_t count;
    double lower[MOST_RULES], upper[MOST_RULES], left[MOST_RULES], right[MOST_RULES];
} row;

typedef struct answer {
    double output, left, right;
} answer;

static void read_row(const fos_reduction *of, size_t index, row *to)
{
    to->count = 0;
    for (size_t r = 0; r < of->rules; r++) {
        to->lower[to->count] = fos_column(of->lower, r)[index];
        to->upper[to->count] = fos_column(of->upper, r)[index];
        to->left[to->count] = fos_consequent(of, of->left, r, index);
        to->right[to->count] = fos_consequent(of, of->right, r, index);
        to->count += to->upper[to->count] > 0;
    }
}

static double dot(const row *in, const double *weights, const double *values, double shift)
{
    double total = 0;
    for (size_t r = 0; r < in->count; r++)
        total += weights[r] * (values ? values[r] - shift : 1);
    return total;
}

static double mean(const row *in, const double *weights, const double *values)
{
    double mass = dot(in, weights, NULL, 0);
    return mass > 0 ? dot(in, weights, values, 0) / mass
                    : dot(in, in->upper, values, 0) / dot(in, in->upper, NULL, 0);
}

static answer interval(double left, double right)
{
    return (answer){(left + right) / 2, left, right};
}

/* A ratio of linear functions has its extremes at vertices of the box of firings: try them all. */
static answer every_vertex(const row *in)
{
    double least = INFINITY, greatest = -INFINITY, corner[MOST_RULES];
    for (size_t vertex = 0; vertex < (size_t)1 << in->count; vertex++) {
        for (size_t r = 0; r < in->count; r++)
            corner[r] = vertex >> r & 1 ? in->upper[r] : in->lower[r];
        least = fmin(least, mean(in, corner, in->left));
        greatest = fmax(greatest, mean(in, corner, in->right));
    }
    return interval(least, greatest);
}

/* For many rules. The least mean is the m at which the least of sum f (y - m) turns negative. */
static double bisect(const row *in, const double *values, double sign)
{
    double low = -4, high = 4;
    for (size_t step = 0; step < 32; step++) {
        double middle = (low + high) / 2, total = 0;
        for (size_t r = 0; r < in->count; r++) {
            double excess = sign * values[r] - middle;
            total += excess * (excess < 0 ? in->upper[r] : in->lower[r]);
        }
        *(total < 0 ? &high : &low) = middle;
    }
    return sign * low;
}

static answer bisection(const row *in)
{
    return interval(bisect(in, in->left, 1), bisect(in, in->right, -1));
}

static answer plain_nie_tan(const row *in)
{
    double both[MOST_RULES];
    for (size_t r = 0; r < in->count; r++)
        both[r] = in->lower[r] + in->upper[r];
    double output = (mean(in, both, in->left) + mean(in, both, in->right)) / 2;
    return interval(output, output);
}

/* With m = 0.3. */
static answer plain_begian_melek_mendel(const row *in)
{
    double output = 0.15 * (mean(in, in->lower, in->left) + mean(in, in->lower, in->right)) +
                    0.35 * (mean(in, in->upper, in->left) + mean(in, in->upper, in->right));
    return interval(output, output);
}

/* The inner and the outer bound on one end, as the method is usually written. */
static void wu_mendel_bounds(const row *in, bool is_right, double *inner, double *outer)
{
    const double *y = is_right ? in->right : in->left;
    double first = INFINITY, last = -INFINITY;
    for (size_t r = 0; r < in->count; r++) {
        first = fmin(first, y[r]);
        last = fmax(last, y[r]);
    }
    double low = dot(in, in->lower, NULL, 0), high = dot(in, in->upper, NULL, 0);
    double a = dot(in, is_right ? in->upper : in->lower, y, first);
    double b = -dot(in, is_right ? in->lower : in->upper, y, last);
    double spread = a + b > 0 ? (high - low) / (high * low) * a * b / (a + b) : 0;
    *inner = (is_right ? fmax : fmin)(mean(in, in->lower, y), mean(in, in->upper, y));
    *outer = low == 0 ? (is_right ? last : first) : is_right ? *inner + spread : *inner - spread;
}

static answer plain_wu_mendel(const row *in)
{
    double inner[2], outer[2];
    wu_mendel_bounds(in, false, &inner[0], &outer[0]);
    wu_mendel_bounds(in, true, &inner[1], &outer[1]);
    answer exact = bisection(in); /* the theorem, which checks the formulas above */
    assert_true(outer[0] - 1e-8 <= exact.left && exact.left <= inner[0] + 1e-8);
    assert_true(inner[1] - 1e-8 <= exact.right && exact.right <= outer[1] + 1e-8);
    return interval((inner[0] + outer[0]) / 2, (inner[1] + outer[1]) / 2);
}

static void compare(const char *name, const char *params, size_t attempts, size_t least_rules,
                    answer (*plain)(const row *), double tolerance)
{
    static row in;
    fos_component *reducer = test_component("reducer", name, "%s", params);
    for (size_t attempt = 0; attempt < attempts; attempt++) {
        subject on = subject_open(test_registry(), reducer, attempt);
        fos_reduction drawn = draw_reduction(&on, least_rules + attempt % 7,
                                             firings_lengths[attempt % 5], attempt % 4);
        fos_reduced to = reduced(&on, &drawn);
        for (size_t i = 0; i < drawn.rows; i++) {
            read_row(&drawn, i, &in);
            answer expected = in.count ? plain(&in) : (answer){0};
            assert_close(to.output[i], expected.output, 0, tolerance);
            assert_close(to.left[i], expected.left, 0, tolerance);
            assert_close(to.right[i], expected.right, 0, tolerance);
        }
        subject_close(&on);
    }
    fos_component_free(reducer);
}

static void karnik_mendel_matches_a_search_of_every_vertex(void **state)
{
    (void)state;
    compare("karnik_mendel", "{}", 280, 1, every_vertex, 1e-6);
}

static void karnik_mendel_takes_many_rules(void **state)
{
    (void)state;
    compare("karnik_mendel", "{}", 4, 511, bisection, 1e-5);
}

static void the_closed_forms_match_their_formulas(void **state)
{
    (void)state;
    compare("nie_tan", "{}", 140, 1, plain_nie_tan, 1e-6);
    compare("begian_melek_mendel", "{'lower_weight': 0.3}", 140, 1, plain_begian_melek_mendel,
            1e-6);
    compare("wu_mendel", "{}", 140, 1, plain_wu_mendel, 1e-6);
}

/* Two rules that fire [0.25, 0.75] and [0.25, 0.5], and conclude 0 and 1. */
static void assert_worked(const char *name, answer expected)
{
    const float lower[FOS_LANES] = {0.25F}, first[FOS_LANES] = {0.75F}, second[FOS_LANES] = {0.5F};
    const float *lowers[] = {lower, lower}, *uppers[] = {first, second};
    const float *values[] = {(const float[]){0}, (const float[]){1}};
    fos_reduction of = {2,
                        FOS_LANES,
                        fos_columns_of(lowers),
                        fos_columns_of(uppers),
                        fos_columns_of(values),
                        fos_columns_of(values),
                        .by_row = false};
    fos_component *reducer = test_component("reducer", name, "{}");
    subject on = subject_open(test_registry(), reducer, 0);
    fos_reduced to = reduced(&on, &of);
    assert_close(to.output[0], expected.output, 0, 1e-7);
    assert_close(to.left[0], expected.left, 0, 1e-7);
    assert_close(to.right[0], expected.right, 0, 1e-7);
    subject_close(&on);
    fos_component_free(reducer);
}

static void answers_worked_on_paper(void **state)
{
    (void)state;
    assert_worked("karnik_mendel", interval(1 / 4.0, 2 / 3.0));
    assert_worked("nie_tan", interval(3 / 7.0, 3 / 7.0));
    assert_worked("begian_melek_mendel", interval(0.45, 0.45));
    /* (U - L) / (U L) is 1.2. A and B are 1/4 and 3/4 on the left, and 1/2 and 1/4 on the right. */
    assert_worked("wu_mendel", interval(0.4 - 0.225 / 2, 0.5 + 0.2 / 2));
}

TEST_MAIN(cmocka_unit_test(karnik_mendel_matches_a_search_of_every_vertex),
          cmocka_unit_test(karnik_mendel_takes_many_rules),
          cmocka_unit_test(the_closed_forms_match_their_formulas),
          cmocka_unit_test(answers_worked_on_paper))
