/* A type reducer that weighs the consequents twice: by the rules' lower firings, and by their upper
 * ones. Its interval spans the two means, and its output is the midpoint. Firings [0.25, 0.75] and
 * [0.25, 0.5] with the consequents 0 and 1 give [0.4, 0.5].
 * The contract is in foschia/reducer.h. */
#include <foschia/reducer.h>

typedef struct settings {
    double right_weight;
} settings;

/* `otherwise` stands in where those firings are all 0. */
static float mean_of(const fos_reduction *of, fos_columns firings, fos_columns ends, size_t row,
                     float otherwise)
{
    float moment = 0, mass = 0;
    for (size_t r = 0; r < of->rules; r++) {
        float firing = fos_column(firings, r)[row];
        moment += firing * fos_consequent(of, ends, r, row);
        mass += firing;
    }
    return mass > 0 ? moment / mass : otherwise;
}

/* Plain, and row by row. For speed, loop over the rules outside and over the rows inside. */
static void reduce(const void *params, const fos_reduction *of, fos_reduced to)
{
    const settings *with = params;
    for (size_t i = 0; i < of->rows; i++) {
        float left = mean_of(of, of->upper, of->left, i, 0);
        float right = mean_of(of, of->upper, of->right, i, 0);
        to.left[i] = fos_min(left, mean_of(of, of->lower, of->left, i, left));
        to.right[i] = fos_max(right, mean_of(of, of->lower, of->right, i, right));
        to.output[i] = to.left[i] + (float)with->right_weight * (to.right[i] - to.left[i]);
    }
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, right_weight, 0.5, 0, 1, "where the output lies in the interval"),
};

/* A method without an interval leaves out `has_interval`, and writes only the output. */
static const fos_reducer api = {.reduce = reduce, .has_interval = true};

static const fos_plugin plugin = {
    FOS_REDUCER(&api), .name = "PLUGIN_NAME",
    .summary = "The interval between the means by the lower and by the upper firings",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "type reduction to the means by each bound",
    .templates = "PLUGIN_NAME", /* `foschia export` reads PLUGIN_NAME.c.in */
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
