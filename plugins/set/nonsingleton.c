/* Any set, with non-singleton inputs: a value x is the fuzzy number X(y), a Gaussian about x whose
 * standard deviation is the input's width. Its membership in a term or a bound A is
 *
 *     the greatest X(y) A(y) over all y,
 *
 * which is the sup-star composition under the product. With a width of 3, a Gaussian term of
 * standard deviation 4 acts as one of 5. This set only says how wide each feature's inputs are; the
 * set that it goes over has the mathematics. */
#include <foschia/set.h>

#include <jansson.h>

enum { REFUSE, USE_WIDTH };
static const char *const unlisted_names[] = {"refuse", "width", NULL};

typedef struct settings {
    fos_component over;
    double width;
    const json_t *widths;
    int unlisted;
} settings;

static const fos_set *base_of(const settings *with)
{
    return with->over.plugin->api;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    if (base_of(with)->input_width || !fos_set_overlaps(with->over)) {
        fos_error_set(error,
                      "this set.%s cannot be given non-singleton inputs; use triangles, trapezoids "
                      "or Gaussians, or a type-2 set over them",
                      with->over.plugin->name);
        return fos_fail_on(error, "over");
    }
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
static int input_width(const void *params, const char *feature, double deviation, double *width,
                       fos_error *error)
{
    const settings *with = params;
    const json_t *listed = json_object_get(with->widths, feature);
    if (!listed && json_object_size(with->widths) > 0 && with->unlisted == REFUSE)
        return fos_fail(error,
                        "set.nonsingleton: widths lacks the feature '%s'. Add it, or give such "
                        "features `width` with unlisted = \"width\"",
                        feature);
    *width = listed ? json_number_value(listed) : with->width * deviation;
    return 0;
}

static fos_set_layout layout(const void *params)
{
    const settings *with = params;
    return base_of(with)->layout(with->over.params);
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    const settings *with = params;
    base_of(with)->define(with->over.params, span, genes, points);
}

static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    fos_set_measure(((const settings *)params)->over, points, input, values, rows, planes);
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    overlap(params, points, fos_input_of(0), values, rows, planes);
}

static const fos_param schema[] = {
    FOS_COMPONENT(settings, over, "set", "triangle", "the terms, of type 1 or 2"),
    FOS_NUMBER(settings, width, 0.25, 0, 10,
               "an input's standard deviation, in those of its feature on the training rows"),
    FOS_DATA(settings, widths, "instead, { FEATURE = WIDTH, ... } in each feature's own unit",
             .preset = "{}"),
    FOS_CHOICE(settings, unlisted, "refuse", unlisted_names,
               "what becomes of a feature that widths lacks, if that lists any"),
};

static const fos_set api = {.layout = layout,
                            .define = define,
                            .membership = membership,
                            .overlap = overlap,
                            .input_width = input_width};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "nonsingleton",
    .summary = "Another set, whose inputs are Gaussian fuzzy numbers",
    .templates = "set/nonsingleton",
    .companion = "set/nonsingleton.lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
