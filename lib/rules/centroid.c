/* The centroid of an output term, over evenly spaced places on the output's range. That of an
 * interval set is an interval (Karnik and Mendel 2001): its left end gives the upper bound to the
 * places below some switch point and the lower bound to the rest, and its right end is the mirror
 * image. Every switch point is tried. The triangle (0, 1, 5) has its centroid at 2. */
#include "regression.h"

#include <math.h>

enum { PLACES = 1001, LENGTH = (PLACES + FOS_LANES - 1) / FOS_LANES * FOS_LANES };

double centroid_end(const float *places, size_t count, const float *lower, const float *upper,
                    bool is_left)
{
    double moment = 0, mass = 0;
    for (size_t i = 0; i < count; i++) {
        moment += (double)lower[i] * places[i];
        mass += lower[i];
    }
    double end = mass > 0 ? moment / mass : NAN;
    for (size_t k = 0; k < count && lower != upper; k++) {
        size_t i = is_left ? k : count - 1 - k;
        double gap = (double)upper[i] - lower[i];
        moment += gap * places[i];
        mass += gap;
        if (mass > 0)
            end = is_left ? fmin(end, moment / mass) : fmax(end, moment / mass);
    }
    return end;
}

int regression_centroid(const rulebase *base, size_t term_index, float *ends, fos_error *error)
{
    const fos_set_layout *layout = &base->logic.layout;
    const variable *output = &base->variables[output_of(base)];
    const fos_axis *axis = &base->axes[output_of(base)];
    float points[FOS_MAX_POINTS] = {0};
    rulebase_place_term(base, output_of(base), term_index, points);
    double low = (output->low - axis->origin) / axis->unit;
    double high = (output->high - axis->origin) / axis->unit;
    if (!(low < high && fmax(-low, high) < FARTHEST_ON_AXIS))
        return fos_fail(error, "the output's terms need a range from a lower to a higher number");

    fos_arena arena = {0};
    float *places = FOS_TAKE(&arena, float, LENGTH);
    float *planes = fos_arena_take(&arena, layout->planes, sizeof(float[LENGTH]));
    int status = arena.failed ? fos_fail_memory(error) : 0;
    for (size_t i = 0; i < PLACES && status == 0; i++)
        places[i] = (float)(low + (high - low) * (double)i / (PLACES - 1));
    if (status == 0)
        fos_set_measure(base->logic.set, points, fos_input_of(0), places, LENGTH, planes);
    for (size_t p = 0; p < layout->planes && status == 0; p++) {
        const float *lower = planes + (p - p % 2) * LENGTH;
        ends[p] = (float)centroid_end(places, PLACES, lower,
                                      lower + (layout->planes > 1 ? LENGTH : 0), p % 2 == 0);
        if (isnan(ends[p]))
            status = fos_fail(error, "the output's term '%s' is 0 all over the range %g to %g",
                              output->term_names[term_index], output->low, output->high);
    }
    fos_arena_free(&arena);
    return status;
}
