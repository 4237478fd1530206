#include "widths.h"

#include <float.h>

enum { REFUSE, USE_WIDTH };
const char *const unlisted_names[] = {"refuse", "width", NULL};

int widths_check(const widths_settings *with, fos_error *error)
{
    if (json_array_size(with->widths) > 0) {
        fos_error_set(error, "widths needs the features' names, as in { diameter = 1.5 }");
        return fos_fail_on(error, "widths");
    }
    json_t *widths = (json_t *)with->widths; /* Jansson has no iterator over a constant object */
    for (void *at = json_object_iter(widths); at; at = json_object_iter_next(widths, at)) {
        const json_t *width = json_object_iter_value(at);
        if (!json_is_number(width) || json_number_value(width) < 0) {
            fos_error_set(error, "widths: '%s' needs a number of at least 0, in its own unit",
                          json_object_iter_key(at));
            return fos_fail_on(error, "widths");
        }
    }
    return 0;
}

/* A feature that the list lacks is refused by default, since its name may be misspelt there. */
int widths_of_feature(const void *params, const char *feature, double deviation, double *width,
                      fos_error *error)
{
    const widths_settings *with = params;
    const json_t *listed = json_object_get(with->widths, feature);
    if (!listed && json_object_size(with->widths) > 0 && with->unlisted == REFUSE)
        return fos_fail(error,
                        "the set's widths lacks the feature '%s'. Add it, or give such "
                        "features `width` with unlisted = \"width\"",
                        feature);
    *width =
        listed ? fmin(with->scale * json_number_value(listed), DBL_MAX) : with->width * deviation;
    return 0;
}
