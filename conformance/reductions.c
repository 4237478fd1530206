#include "reductions.h"

#include <math.h>

/* As in a caller's own rules, the pointers are not next to each other, nor at the columns. */
static fos_columns new_columns(subject *on, size_t rules, size_t length)
{
    const float **pointers = BUFFER(on, const float *, 2 * rules);
    for (size_t r = 0; r < rules; r++)
        pointers[2 * r] = BUFFER(on, float, 1 + length);
    return (fos_columns){pointers, 2 * sizeof *pointers, 1};
}

static void draw_firing(fos_random *random, size_t rows, float *lower, float *upper)
{
    for (size_t i = 0; i < rows; i++) {
        upper[i] = i == 0 ? 0 : draw_unit(random);
        upper[i] *= i == 2 && fos_random_chance(random, 0.7) ? 1e-9F : 1;
        lower[i] = i <= 2 ? 0 : upper[i] * draw_unit(random);
    }
}

fos_reduction draw_reduction(subject *on, size_t rules, size_t rows, unsigned form)
{
    size_t length = form & CONSEQUENTS_BY_ROW ? rows : 1;
    fos_reduction made = {.rules = rules, .rows = rows, .by_row = form & CONSEQUENTS_BY_ROW};
    made.lower = new_columns(on, rules, rows);
    made.upper = new_columns(on, rules, rows);
    made.left = new_columns(on, rules, length);
    made.right = form & INTERVAL_CONSEQUENTS ? new_columns(on, rules, length) : made.left;
    for (size_t r = 0; r < rules; r++) {
        draw_firing(&on->random, rows, (float *)fos_column(made.lower, r),
                    (float *)fos_column(made.upper, r));
        float *left = (float *)fos_column(made.left, r);
        float *right = (float *)fos_column(made.right, r);
        for (size_t i = 0; i < length; i++) {
            left[i] = 4 * draw_unit(&on->random) - 2;
            right[i] = left[i] + (left == right ? 0 : draw_unit(&on->random));
        }
    }
    return made;
}

fos_reduced reduced(subject *on, const fos_reduction *of)
{
    const fos_reducer *api = on->api;
    fos_reduced to = {BUFFER(on, float, of->rows), BUFFER(on, float, of->rows),
                      BUFFER(on, float, of->rows)};
    CALL(api, reduce)(on->params, of, to);
    if (api->has_interval)
        return to;
    MUST(of->rows == 0 || (isnan(to.left[0]) && isnan(to.right[0])),
         "it writes an interval, but does not say `has_interval`");
    return (fos_reduced){to.output, to.output, to.output};
}
