/* What reducer.h promises. */
#include "firings.h"
#include "reductions.h"
#include "suite.h"

#include <math.h>

enum { ATTEMPTS = 60 };

#define ROUNDING 1e-5F

static fos_reduction draw_round(subject *on, size_t attempt)
{
    return draw_reduction(on, attempt / CONSEQUENT_FORMS, firings_lengths[attempt % 5],
                          attempt % CONSEQUENT_FORMS);
}

static void check_row(const fos_reduction *of, fos_reduced to, size_t row)
{
    float least = INFINITY, greatest = -INFINITY, output = to.output[row];
    for (size_t r = 0; r < of->rules; r++) {
        if (fos_column(of->upper, r)[row] > 0) {
            least = fminf(least, fos_consequent(of, of->left, r, row));
            greatest = fmaxf(greatest, fos_consequent(of, of->right, r, row));
        }
    }
    if (isinf(least))
        MUST(output == 0 && to.left[row] == 0 && to.right[row] == 0,
             "a row that fires no rule gives %g, in [%g, %g]", output, to.left[row], to.right[row]);
    else
        MUST(output >= least - ROUNDING && output <= greatest + ROUNDING,
             "row %zu gives %g, from rules that conclude %g to %g", row, output, least, greatest);
    MUST(isfinite(to.left[row] + to.right[row]) && to.left[row] <= output + ROUNDING &&
             output <= to.right[row] + ROUNDING,
         "row %zu gives %g, outside its interval [%g, %g]", row, output, to.left[row],
         to.right[row]);
}

static void stays_among_the_consequents(subject *on)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction drawn = draw_round(on, attempt);
        fos_reduced to = reduced(on, &drawn);
        for (size_t row = 0; row < drawn.rows; row++)
            check_row(&drawn, to, row);
    }
}

static void must_agree(fos_reduced first, fos_reduced second, size_t rows, float tolerance,
                       const char *when)
{
    for (size_t i = 0; i < rows; i++)
        MUST(fabsf(first.output[i] - second.output[i]) <= tolerance &&
                 fabsf(first.left[i] - second.left[i]) <= tolerance &&
                 fabsf(first.right[i] - second.right[i]) <= tolerance,
             "a row gives %.9g in [%.9g, %.9g], but %.9g in [%.9g, %.9g] %s", first.output[i],
             first.left[i], first.right[i], second.output[i], second.left[i], second.right[i],
             when);
}

/* Whole columns. If each `is_one` number, that fills its copy. */
static fos_columns copy_of(subject *on, const fos_reduction *of, fos_columns columns, bool is_one)
{
    const float **pointers = BUFFER(on, const float *, of->rules);
    for (size_t r = 0; r < of->rules; r++) {
        float *column = BUFFER(on, float, of->rows);
        for (size_t i = 0; i < of->rows; i++)
            column[i] = fos_column(columns, r)[is_one ? 0 : i];
        pointers[r] = column;
    }
    return fos_columns_of(pointers);
}

static void compare_with_type_1(subject *on, float tolerance)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction drawn = draw_round(on, attempt);
        drawn.right = drawn.left;
        drawn.lower = attempt % 3 ? copy_of(on, &drawn, drawn.upper, false) : drawn.upper;
        float *means = BUFFER(on, float, drawn.rows);
        for (size_t i = 0; i < drawn.rows; i++) {
            float moment = 0, mass = 0;
            for (size_t r = 0; r < drawn.rules; r++) {
                moment += fos_column(drawn.upper, r)[i] * fos_consequent(&drawn, drawn.left, r, i);
                mass += fos_column(drawn.upper, r)[i];
            }
            means[i] = mass > 0 ? moment / mass : 0;
        }
        must_agree(reduced(on, &drawn), (fos_reduced){means, means, means}, drawn.rows, tolerance,
                   "as a weighted mean");
    }
}

static void gives_the_weighted_mean(subject *on)
{
    compare_with_type_1(on, ROUNDING);
}

static void gives_its_bits(subject *on)
{
    compare_with_type_1(on, 0);
}

static void takes_either_form(subject *on)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction fixed = draw_reduction(on, attempt / 4, firings_lengths[attempt % 5],
                                             attempt & INTERVAL_CONSEQUENTS);
        fos_reduction by_row = fixed;
        by_row.by_row = true;
        by_row.left = copy_of(on, &fixed, fixed.left, true);
        by_row.right = copy_of(on, &fixed, fixed.right, true);
        must_agree(reduced(on, &fixed), reduced(on, &by_row), fixed.rows, ROUNDING,
                   "when each consequent is a column");
    }
}

static void has_no_unit(subject *on)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction drawn = draw_round(on, attempt | INTERVAL_CONSEQUENTS);
        fos_reduced plain = reduced(on, &drawn);
        for (size_t r = 0; r < drawn.rules; r++) {
            for (size_t i = 0; i < (drawn.by_row ? drawn.rows : 1); i++) {
                ((float *)fos_column(drawn.left, r))[i] = 8 * fos_column(drawn.left, r)[i] - 24;
                ((float *)fos_column(drawn.right, r))[i] = 8 * fos_column(drawn.right, r)[i] - 24;
            }
        }
        fos_reduced moved = reduced(on, &drawn);
        for (size_t i = 0; i < drawn.rows; i++)
            MUST((plain.output[i] == 0 && moved.output[i] == 0) ||
                     fabsf((moved.output[i] + 24) / 8 - plain.output[i]) <= 10 * ROUNDING,
                 "consequents y give %g, and 8 y - 24 give %g", plain.output[i], moved.output[i]);
    }
}

static void takes_any_length(subject *on)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction whole = draw_round(on, attempt), part = whole;
        size_t skipped = whole.rows > FOS_LANES ? FOS_LANES : 0;
        part.rows = FOS_LANES;
        part.lower.offset += skipped;
        part.upper.offset += skipped;
        part.left.offset += whole.by_row ? skipped : 0;
        part.right.offset += whole.by_row ? skipped : 0;
        fos_reduced all = reduced(on, &whole);
        must_agree((fos_reduced){all.output + skipped, all.left + skipped, all.right + skipped},
                   reduced(on, &part), FOS_LANES, 0, "among fewer rows");
    }
}

static uint64_t digest(subject *on)
{
    uint64_t hash = 0;
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        fos_reduction drawn = draw_round(on, attempt);
        hash = hashed(hash, reduced(on, &drawn).output, drawn.rows * sizeof(float));
    }
    return hash;
}

static const promise promises[] = {
    PROMISE(stays_among_the_consequents,
            "stays among the consequents that fire and within its interval, or gives 0"),
    PROMISE(gives_the_weighted_mean, "gives the weighted mean for firings of no width"),
    PROMISE(takes_either_form, "takes a consequent as one number or as a column alike"),
    PROMISE(has_no_unit, "does not depend on the consequents' unit or origin"),
    PROMISE(takes_any_length, "reduces each row on its own, at any length"),
    AIM(gives_its_bits, "gives the very bits of that weighted mean"),
};

SUITE(reducer, promises, digest);
