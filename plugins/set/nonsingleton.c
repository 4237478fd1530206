/* Any set, with non-singleton inputs: a value x is the fuzzy number X(y), a Gaussian about x whose
 * standard deviation is the input's width. Its membership in a term or a bound A is
 *
 *     the greatest X(y) A(y) over all y,
 *
 * which is the sup-star composition under the product. With a width of 3, a Gaussian term of
 * standard deviation 4 acts as one of 5. This set only says how wide each feature's inputs are; the
 * set that it goes over has the mathematics. */
#include "common/widths.h"

static const fos_set *base_of(const widths_settings *with)
{
    return with->over.plugin->api;
}

static int check(const void *params, fos_error *error)
{
    const widths_settings *with = params;
    if (base_of(with)->input_width || !fos_set_overlaps(with->over)) {
        fos_error_set(error,
                      "this set.%s cannot be given non-singleton inputs; use triangles, trapezoids "
                      "or Gaussians, or a type-2 set over them",
                      with->over.plugin->name);
        return fos_fail_on(error, "over");
    }
    return widths_check(with, error);
}

static fos_set_layout layout(const void *params)
{
    const widths_settings *with = params;
    return base_of(with)->layout(with->over.params);
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    const widths_settings *with = params;
    base_of(with)->define(with->over.params, span, genes, points);
}

static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    fos_set_measure(((const widths_settings *)params)->over, points, input, values, rows, planes);
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    overlap(params, points, fos_input_of(0), values, rows, planes);
}

static const fos_param schema[] = {
    FOS_COMPONENT(widths_settings, over, "set", "triangle", "the terms, of type 1 or 2"),
    WIDTHS_PARAMS("an input's standard deviation"),
};

static const fos_set api = {.layout = layout,
                            .define = define,
                            .membership = membership,
                            .overlap = overlap,
                            .input_width = widths_of_feature};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "nonsingleton",
    .summary = "Another set, whose inputs are Gaussian fuzzy numbers",
    .templates = "set/nonsingleton",
    .companion = "set/nonsingleton.lua",
    FOS_SCHEMA(widths_settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
