/* Checks what a schema cannot: lists, and parameters that do not go together. */
#include "columns.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#define REFUSE(error, parameter, ...)                                                              \
    (fos_error_set(error, __VA_ARGS__), fos_fail_on(error, parameter))

static bool are_numbers(const json_t *list, size_t most_items, double least, double most)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_number(json_array_get(list, i)) || rad_number(list, i) < least ||
            rad_number(list, i) > most)
            return false;
    return !json_object_size(list) && json_array_size(list) <= most_items;
}

static bool are_distinct(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        for (size_t j = 0; j < i; j++)
            if (rad_number(list, i) == rad_number(list, j))
                return false;
    return true;
}

static bool are_whole(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (rad_number(list, i) != floor(rad_number(list, i)))
            return false;
    return true;
}

static int check_lists(const rad_settings *s, fos_error *error)
{
    if (!are_numbers(s->resample, 3, 0, 1e6))
        return REFUSE(error, "resample",
                      "resample must list a spacing in millimetres for every axis, or one for all, "
                      "where 0 keeps an axis as it is");
    if (!are_numbers(s->resegment, 2, -DBL_MAX, DBL_MAX) ||
        (json_array_size(s->resegment) == 2 &&
         rad_number(s->resegment, 0) > rad_number(s->resegment, 1)))
        return REFUSE(error, "resegment",
                      "resegment must list the lowest value to keep, and then perhaps the highest");
    if (!are_numbers(s->sigma, RAD_MAX_SIGMAS, 1e-3, 1e4) || !are_distinct(s->sigma))
        return REFUSE(error, "sigma",
                      "sigma must list up to %d distinct widths from 0.001 to 10000 millimetres",
                      RAD_MAX_SIGMAS);
    if (!json_array_size(s->distances) ||
        !are_numbers(s->distances, RAD_MAX_DISTANCE, 1, RAD_MAX_DISTANCE) ||
        !are_whole(s->distances) || !are_distinct(s->distances))
        return REFUSE(error, "distances", "distances must list distinct whole numbers from 1 to %d",
                      RAD_MAX_DISTANCE);
    return 0;
}

static bool lists_image(const rad_settings *s, const char *image)
{
    for (size_t i = 0; i < s->images.count; i++)
        if (strcmp(s->images.items[i], image) == 0)
            return true;
    return false;
}

static bool is_override(const char *key, const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    if (strcmp(key, "bin_width") == 0)
        return number >= 1e-9 && number <= 1e9;
    if (strcmp(key, "bin_count") == 0)
        return number >= 0 && number <= RAD_MAX_LEVELS && number == floor(number);
    return strcmp(key, "shift") == 0 && fabs(number) <= 1e9;
}

static int check_per_image(const rad_settings *s, fos_error *error)
{
    const char *image, *key;
    json_t *overrides, *value;
    bool valid = !json_array_size(s->per_image);
    json_object_foreach((json_t *)s->per_image, image, overrides)
    {
        if (!lists_image(s, image))
            return REFUSE(error, "per_image", "per_image names \"%s\", which is not in images",
                          image);
        valid &= json_is_object(overrides);
        json_object_foreach(overrides, key, value) valid &= is_override(key, value);
    }
    return valid ? 0
                 : REFUSE(error, "per_image",
                          "per_image must give images their own bin_width, bin_count (at most %d) "
                          "or shift, as in { log = { bin_width = 2 } }",
                          RAD_MAX_LEVELS);
}

static int check_images(const rad_settings *s, fos_error *error)
{
    for (size_t i = 0; i < s->images.count; i++)
        if (rad_check_image_name(s->images.items[i], error))
            return fos_fail_on(error, "images");
    if (lists_image(s, "log") && !json_array_size(s->sigma))
        return REFUSE(error, "images", "the \"log\" images need sigma, such as { 1.0, 3.0 }");
    if (!lists_image(s, "log") && json_array_size(s->sigma))
        return REFUSE(error, "sigma", "sigma has no effect unless images lists \"log\"");
    return check_per_image(s, error);
}

static int check_ibsi(const rad_settings *s, fos_error *error)
{
    if (s->images.count > 1 || !lists_image(s, "original"))
        return REFUSE(error, "images",
                      "images are filtered as in PyRadiomics, and so need its convention");
    if (s->force_2d)
        return REFUSE(error, "force_2d",
                      "under the IBSI convention, choose aggregations in place of force_2d");
    if (s->weighting != RAD_UNMERGED)
        return REFUSE(error, "weighting",
                      "under the IBSI convention, the _comb columns take the place of weighting");
    if (s->ivh_bin_width > 0 && s->ivh_bin_count)
        return REFUSE(error, "ivh_bin_count", "give ivh_bin_width or ivh_bin_count, not both");
    return 0;
}

static int check_pyradiomics(const rad_settings *s, fos_error *error)
{
    if (s->aggregations != (1U << RAD_AGGREGATIONS) - 1)
        return REFUSE(error, "aggregations",
                      "aggregations has no effect unless convention is \"ibsi\"; for texture "
                      "within slices under PyRadiomics' names, choose force_2d");
    const char *bins = s->ivh_bin_count ? "ivh_bin_count" : "ivh_bin_width";
    if (s->ivh_bin_count || s->ivh_bin_width > 0)
        return REFUSE(error, bins, "%s has no effect unless convention is \"ibsi\"", bins);
    return 0;
}

int rad_check_settings(const void *params, fos_error *error)
{
    const rad_settings *s = params;
    if (check_lists(s, error) || check_images(s, error) ||
        (s->convention == RAD_IBSI ? check_ibsi(s, error) : check_pyradiomics(s, error)))
        return -1;
    if (!s->normalize && s->normalize_over != RAD_OVER_IMAGE)
        return REFUSE(error, "normalize_over",
                      "normalize_over has no effect unless normalize is true");
    if (s->force_1d && !s->force_2d)
        return REFUSE(error, "force_1d", "force_1d has no effect unless force_2d is true");
    char *end;
    if (fabs(strtod(s->outside, &end)) > FLT_MAX || *end || end == s->outside)
        return REFUSE(error, "outside", "outside must be a number or nan, not \"%.100s\"",
                      s->outside);
    return rad_check_features(s, error) ? fos_fail_on(error, "features") : 0;
}

size_t rad_reach(const rad_settings *settings)
{
    size_t reach = 1;
    for (size_t i = 0; i < json_array_size(settings->distances); i++)
        reach = rad_most(reach, (size_t)rad_number(settings->distances, i));
    return reach;
}

static double number_or(const json_t *object, const char *key, double otherwise)
{
    const json_t *value = json_object_get(object, key);
    return value ? json_number_value(value) : otherwise;
}

rad_binning rad_binning_of(const rad_settings *settings, const char *image)
{
    const json_t *own = json_object_get(settings->per_image, image);
    double count = json_object_get(own, "bin_width") ? 0 : settings->bin_count;
    return (rad_binning){number_or(own, "bin_width", settings->bin_width),
                         number_or(own, "bin_count", count),
                         number_or(own, "shift", settings->shift)};
}
