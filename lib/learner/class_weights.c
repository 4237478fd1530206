#include <foschia/learner.h>
#include <foschia/suggestion.h>

#include <math.h>
#include <string.h>

/* An even share of the rows is more than so many times a rare class's. */
#define RARITY 5

bool fos_has_rare_class(const double *rows, size_t classes)
{
    double total = 0, present = 0, fewest = INFINITY;
    for (size_t c = 0; c < classes; c++)
        if (rows[c] > 0) {
            total += rows[c];
            present++;
            fewest = fmin(fewest, rows[c]);
        }
    return present > 0 && RARITY * present * fewest < total;
}

static int look_up(const json_t *class_weights, const fos_table *training, double *weights,
                   fos_error *error)
{
    json_t *object = (json_t *)class_weights; /* Jansson has no iterator over a constant object */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *name = json_object_iter_key(at);
        size_t c = 0;
        while (c < training->classes && strcmp(training->class_names[c], name) != 0)
            c++;
        if (c == training->classes)
            return fos_fail(error, "class_weights: there is no class '%s'%s", name,
                            fos_suggest(name, training->class_names, c).text);
        weights[c] = json_number_value(json_object_iter_value(at));
    }
    return 0;
}

int fos_weigh_classes(const json_t *class_weights, const fos_table *training, double *weights,
                      fos_error *error)
{
    double rows[FOS_MAX_CLASSES] = {0}, total = 0;
    for (size_t r = 0; r < training->rows; r++)
        rows[training->label[r]]++;
    const char *word = json_string_value(class_weights);
    bool balanced = word && strcmp(word, "balanced") == 0;
    if (word && strcmp(word, "auto") == 0)
        balanced = fos_has_rare_class(rows, training->classes);
    for (size_t c = 0; c < training->classes; c++)
        weights[c] = balanced && rows[c] > 0 ? 1 / rows[c] : 1;
    if (look_up(class_weights, training, weights, error))
        return -1;
    for (size_t c = 0; c < training->classes; c++)
        total += weights[c] * rows[c];
    for (size_t c = 0; c < training->classes; c++)
        weights[c] *= (double)training->rows / total;
    return 0;
}
