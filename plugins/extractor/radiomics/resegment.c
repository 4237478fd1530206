/* Resegmentation keeps the pixels whose intensities lie in a closed range. Its ends are
 * intensities, shares of the region's maximum, or standard deviations (dividing by N) from the
 * region's mean. Outliers go afterwards, by the mean and the deviation of what is left. */
#include "statistics.h"

typedef struct range {
    double low, high;
} range;

static range about_mean(const rad_intensities *values, range among, range deviations)
{
    double mean, deviation = sqrt(rad_central_moments(values, among.low, among.high, &mean).second);
    return (range){mean + deviation * deviations.low, mean + deviation * deviations.high};
}

static range choose_range(const rad_intensities *values, const rad_settings *settings)
{
    range all = {values->least, values->most}, kept = all;
    size_t ends = json_array_size(settings->resegment);
    if (ends) {
        kept = (range){rad_number(settings->resegment, 0), rad_number(settings->resegment, 1)};
        if (settings->resegment_mode == RAD_RELATIVE)
            kept = (range){kept.low * values->most, kept.high * values->most};
        else if (settings->resegment_mode == RAD_SIGMA)
            kept = about_mean(values, all, kept);
        kept = (range){fmax(kept.low, all.low), ends == 2 ? kept.high : all.high};
    }
    double sigmas = settings->resegment_outliers;
    if (sigmas > 0) {
        range usual = about_mean(values, kept, (range){-sigmas, sigmas});
        kept = (range){fmax(kept.low, usual.low), fmin(kept.high, usual.high)};
    }
    return kept;
}

int rad_resegment(const rad_volume *volume, rad_outline *outline, const rad_settings *settings,
                  rad_scratch *scratch, fos_error *error)
{
    uint8_t *inside = RAD_ZEROS(scratch, uint8_t, rad_product(outline->box));
    size_t taken = scratch->taken;
    double *intensity = RAD_TAKE(scratch, double, outline->pixels);
    if (scratch->failed)
        return fos_fail_memory(error);
    rad_gather(volume, outline->corner, outline, intensity);
    rad_intensities values;
    if (rad_survey_region(intensity, outline->pixels, &values, error))
        return -1;

    range kept = choose_range(&values, settings);
    RAD_EACH_SPAN (span, outline) {
        uint8_t *row = inside + (span->z * outline->box[1] + span->y) * outline->box[0] + span->x;
        for (size_t i = 0; i < span->length; i++)
            row[i] = (intensity[i] >= kept.low) & (intensity[i] <= kept.high);
        intensity += span->length;
    }
    scratch->taken = taken;
    if (rad_trace_loose(outline, inside, scratch))
        return fos_fail_memory(error);
    if (!outline->pixels)
        return fos_fail(error,
                        "resegmentation leaves nothing of the region, whose intensities%s run from "
                        "%g to %g; widen resegment",
                        settings->normalize ? " after normalisation" : "", values.least,
                        values.most);
    return 0;
}
