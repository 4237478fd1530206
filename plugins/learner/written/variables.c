/* The variables of a written rule base: named terms with their points, or categories. */
#include "keys.h"
#include "parts.h"

#include <math.h>
#include <strings.h>

/* How a term's points are grouped: in one list, or in one for each bound. */
static size_t points_a_list(const fos_set_layout *layout)
{
    return layout->planes == 1 ? layout->points : layout->points / 2;
}

static const json_t *written_point(const json_t *term, const fos_set_layout *layout, size_t index)
{
    if (layout->planes == 1)
        return json_array_get(term, index);
    size_t count = points_a_list(layout);
    return index < count ? json_array_get(json_object_get(term, "lower"), index)
                         : json_array_get(json_object_get(term, "upper"), index - count);
}

/* The tops of a lower bound's two sides may cross. */
static int check_points(const json_t *list, size_t count, bool is_lower, fos_error *error)
{
    if (!json_is_array(list) || json_array_size(list) != count)
        return fos_fail(error, "these sets need a list of %zu points", count);
    double previous = -INFINITY;
    for (size_t p = 0; p < count; p++) {
        double point = fos_point_value(json_array_get(list, p));
        if (isnan(point))
            return fos_fail(error, "point %zu must be a number, or \"-inf\" or \"inf\"", p + 1);
        if (point < previous && !(is_lower && count == 4 && p == 2))
            return fos_fail(error, "the points must ascend, but %g follows %g", point, previous);
        if (isinf(point) && (point < 0 ? p >= count / 2 : p < (count + 1) / 2))
            return fos_fail(error,
                            "point %zu cannot be %g; a shoulder starts with \"-inf\" or ends with "
                            "\"inf\"",
                            p + 1, point);
        previous = point;
    }
    return 0;
}

/* A side of the upper bound holds the lower's if it is a shoulder, or is outside at every point. */
static int check_nesting(const json_t *lower, const json_t *upper, size_t count, fos_error *error)
{
    bool left_shoulder = isinf(fos_point_value(json_array_get(upper, 0)));
    bool right_shoulder = isinf(fos_point_value(json_array_get(upper, count - 1)));
    for (size_t p = 0; p < count; p++) {
        double inner = fos_point_value(json_array_get(lower, p));
        double outer = fos_point_value(json_array_get(upper, p));
        if ((p < (count + 1) / 2 && !left_shoulder && inner < outer) ||
            (p >= count / 2 && !right_shoulder && inner > outer))
            return fos_fail(error,
                            "the lower bound must lie within the upper, but point %zu is %g in "
                            "the lower and %g in the upper",
                            p + 1, inner, outer);
    }
    return 0;
}

static int check_term(const json_t *term, const fos_set_layout *layout, fos_error *error)
{
    size_t count = points_a_list(layout);
    if (layout->planes == 1)
        return check_points(term, count, false, error);
    const json_t *lower = json_object_get(term, "lower"), *upper = json_object_get(term, "upper");
    if (!lower || !upper || json_object_size(term) != 2)
        return fos_fail(error, "type-2 sets need { lower = POINTS, upper = POINTS }");
    if (check_points(lower, count, true, error))
        return fos_fail_at(error, "lower");
    if (check_points(upper, count, false, error))
        return fos_fail_at(error, "upper");
    return check_nesting(lower, upper, count, error);
}

static int check_categories(const json_t *categories, fos_error *error)
{
    for (size_t i = 0; i < json_array_size(categories); i++) {
        const char *name = json_string_value(json_array_get(categories, i));
        if (!name)
            return fos_fail(error, "a list holds categories, as text; terms need names, as in "
                                   "{ low = POINTS }");
        for (size_t j = 0; j < i; j++) /* a table's categories match in any letter case */
            if (strcasecmp(name, json_string_value(json_array_get(categories, j))) == 0)
                return fos_fail(error, "the category '%s' is listed twice", name);
    }
    return 0;
}

int variable_check(const json_t *variable, const fos_set_layout *layout, fos_error *error)
{
    size_t count = json_object_size(variable) + json_array_size(variable);
    if (count < 1 || count > FOS_MAX_CATEGORIES)
        return fos_fail(error, "a variable is a table of 1 to %d named terms, or of categories",
                        FOS_MAX_CATEGORIES);
    EACH_KEY (name, variable)
        if (check_term(json_object_get(variable, name), layout, error))
            return fos_fail_at(error, "term '%s'", name);
    return check_categories(variable, error);
}

int variables_check(const json_t *variables, const fos_logic *logic, fos_error *error)
{
    if (json_object_size(variables) == 0)
        return fos_fail(error, "variables needs each feature's terms by its name, as in "
                               "{ size = { small = POINTS } }");
    EACH_KEY (name, variables)
        if (variable_check(json_object_get(variables, name), &logic->layout, error))
            return fos_fail_at(error, "variable '%s'", name);
    return 0;
}

/* From the points alone, so that memberships do not depend on the training rows. */
static fos_axis axis_of(const json_t *terms, const fos_set_layout *layout)
{
    double finite[FOS_MAX_CATEGORIES * FOS_MAX_POINTS];
    size_t count = 0;
    EACH_KEY (name, terms) {
        for (size_t p = 0; p < layout->points; p++) {
            double point = fos_point_value(written_point(json_object_get(terms, name), layout, p));
            if (isfinite(point))
                finite[count++] = point;
        }
    }
    return fos_axis_of(finite, count);
}

static json_t *term_state(const char *name, const json_t *term, const fos_set_layout *layout)
{
    json_t *points = json_array();
    for (size_t p = 0; p < layout->points; p++)
        points = fos_appended(points, json_deep_copy(written_point(term, layout, p)));
    return json_pack("{ss so}", "name", name, "points", points);
}

json_t *variable_state(const char *name, const json_t *variable, const fos_set_layout *layout)
{
    if (json_is_array(variable))
        return json_pack("{ss so}", "name", name, "categories", json_deep_copy(variable));
    json_t *terms = json_array();
    EACH_KEY (term, variable)
        terms = fos_appended(terms, term_state(term, json_object_get(variable, term), layout));
    fos_axis axis = axis_of(variable, layout);
    return json_pack("{ss sf sf si so}", "name", name, "origin", axis.origin, "unit", axis.unit,
                     "parameters", (int)(json_object_size(variable) * layout->points), "terms",
                     terms);
}
