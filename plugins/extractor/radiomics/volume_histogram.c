/* The IBSI's intensity-volume histogram, on a ladder of values of its own:
 *
 *     whole intensities    themselves, in steps of 1
 *     ivh_bin_width        the centres of bins that wide
 *     ivh_bin_count        the numbers of that many bins; 1000 for intensities that are not whole
 *
 * The first two span an absolute resegmentation range, where there is one. V10 is the share of the
 * region that reaches the first rung at least 10% up the ladder. I10 is the lowest rung that at
 * most 10% of the region reaches, or else the top one. */
#include "statistics.h"

enum { V10, V90, I10, I90, VOLUME_DIFFERENCE, INTENSITY_DIFFERENCE };

static const rad_feature tags[] = {
    {"v10", V10},
    {"v90", V90},
    {"i10", I10},
    {"i90", I90},
    {"diff_v10_v90", VOLUME_DIFFERENCE},
    {"diff_i10_i90", INTENSITY_DIFFERENCE},
};

static const rad_label labels[] = {
    [V10] = {.text = "share of {region} above the lowest tenth of its range of brightness"},
    [V90] = {.text = "share of {region} in the highest tenth of its range of brightness"},
    [I10] = {.text = "brightness that the brightest tenth of {region} reaches"},
    [I90] = {.text = "brightness that all but the darkest tenth of {region} reaches"},
    [VOLUME_DIFFERENCE] = {.text = "share of {region} that is neither very dark nor very bright"},
    [INTENSITY_DIFFERENCE] =
        {.text = "gap in brightness between the darkest and the brightest tenth of {region}"},
};

/* x is on the rung floor(per_width (x - first) / width), counted from 0 to `top`. */
typedef struct ladder {
    double first, width, per_width, top;
    double lowest, step; /* the values that the rungs stand for */
} ladder;

FOS_VECTORISED static bool are_whole(const rad_intensities *x)
{
    for (size_t i = 0; i < x->count; i++)
        if (x->of[i] != floor(x->of[i]))
            return false;
    return true;
}

static ladder choose_ladder(const rad_case *roi)
{
    const rad_settings *settings = roi->settings;
    const rad_intensities *x = &roi->intensities;
    size_t ends = rad_has_absolute_range(settings) ? json_array_size(settings->resegment) : 0;
    double low = ends > 0 ? rad_number(settings->resegment, 0) : x->least;
    double high = ends > 1 ? rad_number(settings->resegment, 1) : x->most;
    double width = settings->ivh_bin_width;
    if (width > 0)
        return (ladder){low,  width, 1, fmax(ceil((high - low) / width) - 1, 0), low + width / 2,
                        width};
    if (!settings->ivh_bin_count && are_whole(x))
        return (ladder){ceil(low), 1, 1, floor(high) - ceil(low), ceil(low), 1};
    double count = settings->ivh_bin_count ? settings->ivh_bin_count : 1000;
    return (ladder){x->least, x->most > x->least ? x->most - x->least : 1, count, count - 1, 1, 1};
}

FOS_INLINE double height_of(ladder l, double x)
{
    return l.per_width * (x - l.first) / l.width;
}

FOS_VECTORISED static double share_reaching(const rad_intensities *x, ladder l, double tenths)
{
    double rung = ceil(l.top * tenths / 10);
    size_t count = 0;
    for (size_t i = 0; i < x->count; i++)
        count += height_of(l, x->of[i]) >= rung;
    return (double)count / (double)x->count;
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    const rad_intensities *x = &roi->intensities;
    ladder l = choose_ladder(roi);
    const size_t ranks[2] = {x->count - 1 - x->count / 10, x->count - 1 - x->count * 9 / 10};
    double highest_left_out[2];
    if (rad_find_ranks(x, ranks, 2, scratch, highest_left_out))
        return -1;
    for (int i = 0; i < 2; i++) {
        measures[V10 + i] = share_reaching(x, l, i ? 9 : 1);
        measures[I10 + i] =
            l.lowest + l.step * fmin(floor(height_of(l, highest_left_out[i])) + 1, l.top);
    }
    measures[VOLUME_DIFFERENCE] = measures[V10] - measures[V90];
    measures[INTENSITY_DIFFERENCE] = measures[I10] - measures[I90];
    return 0;
}

const rad_family rad_volume_histogram = {.names[RAD_IBSI] = RAD_NAMING("ivh", tags, 0),
                                         .labels = labels,
                                         .needs = RAD_INTENSITIES,
                                         .measure = measure};
