#include "linear.h"

#include "numbers.h"

#include <foschia/elementary.h>

#include <float.h>

/* What a saved state calls the single function. */
#define OF_NUMBER "number"
#define OF_HAZARD "log_hazard"

linear *linear_new(size_t size, const fos_model_methods *methods, size_t classes, fos_error *error)
{
    fos_arena arena = {0};
    linear *self = fos_arena_take(&arena, 1, size);
    if (self)
        *self = (linear){.model = {.methods = methods, .classes = classes},
                         .outcome = FOS_OUTCOME_CLASSES,
                         .arena = arena};
    else
        (void)fos_fail_memory(error);
    return self;
}

void linear_free(fos_model *model)
{
    fos_arena_free(&((linear *)model)->arena);
}

int linear_allocate(linear *self, fos_error *error)
{
    size_t inputs = self->inputs.count;
    self->scale.means = FOS_TAKE(&self->arena, double, inputs);
    self->scale.deviations = FOS_TAKE(&self->arena, double, inputs);
    self->coefficients =
        FOS_TAKE(&self->arena, double, FOS_LANES + (inputs + 1) * function_count(&self->seen));
    return self->arena.failed ? fos_fail_memory(error) : 0;
}

static double score_of(const linear *self, size_t input, double value)
{
    return standard_score(value, self->scale.means[input], self->scale.deviations[input]);
}

static void standardise(const linear *self, const fos_table *inputs, size_t row, double *scores)
{
    for (size_t i = 0; i < inputs->columns; i++)
        scores[i] = score_of(self, i, fos_table_column(inputs, i)[row]);
}

static double value_of(const linear *self, size_t function, const double *standardised)
{
    const double *coefficients = coefficients_of(self, function);
    double value = coefficients[self->inputs.count];
    for (size_t i = 0; i < self->inputs.count; i++)
        value += coefficients[i] * standardised[i];
    return value;
}

static double odds_of(double lag)
{
    return plain_exp((float)fmax(lag, LEAST_EXPONENT));
}

static void score_row(const linear *self, const double *standardised, double *scores)
{
    double logits[FOS_MAX_CLASSES], top = -INFINITY, total = 0;
    for (size_t k = 0; k < self->seen.count; k++) {
        logits[k] = value_of(self, k, standardised);
        top = fmax(top, logits[k]);
    }
    memset(scores, 0, self->model.classes * sizeof *scores);
    for (size_t k = 0; k < self->seen.count; k++)
        total += scores[self->seen.classes[k]] = odds_of(logits[k] - top);
    for (size_t c = 0; c < self->model.classes; c++)
        scores[c] /= total;
}

/* Writes to whichever of `scores` and `estimates` is not NULL. */
static int predict(const linear *self, const fos_table *table, double *scores,
                   fos_estimate *estimates, fos_error *error)
{
    fos_arena scratch = {0};
    double *standardised = FOS_TAKE(&scratch, double, self->inputs.count);
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, &scratch, error);
    for (size_t r = 0; inputs && r < table->rows; r++) {
        standardise(self, inputs, r, standardised);
        if (scores)
            score_row(self, standardised, scores + r * self->model.classes);
        if (estimates) {
            double value = value_of(self, 0, standardised);
            estimates[r] = (fos_estimate){value, value, value, .doubt = 1, .is_covered = true};
        }
    }
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

int linear_apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    return predict((const linear *)model, table, scores, NULL, error);
}

int linear_estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    return predict((const linear *)model, table, NULL, estimates, error);
}

/* Widens a function's range by what an unknown feature may add to it: any amount for a number,
 * and for a categorical one that of any category, seen or not. */
static void widen(const linear *self, const double *coefficients, size_t feature, double *low,
                  double *high)
{
    size_t first = self->inputs.first[feature], end = self->inputs.first[feature + 1];
    double unseen = 0, least = 0, most = 0;
    for (size_t i = first; i < end; i++) {
        double step = coefficients[i] * (score_of(self, i, 1) - score_of(self, i, 0));
        unseen += coefficients[i] * score_of(self, i, 0);
        least = fmin(least, step);
        most = fmax(most, step);
    }
    bool is_free = !self->inputs.categories[feature].items && coefficients[first] != 0;
    *low += is_free ? -INFINITY : unseen + least;
    *high += is_free ? INFINITY : unseen + most;
}

/* `standardised` is 0 in the inputs of the features that are `unknown`. */
static void bound_row(const linear *self, const double *standardised, const bool *unknown,
                      double *lower, double *upper)
{
    double lows[FOS_MAX_CLASSES], highs[FOS_MAX_CLASSES], top = -INFINITY;
    for (size_t k = 0; k < self->seen.count; k++) {
        lows[k] = highs[k] = value_of(self, k, standardised);
        for (size_t f = 0; f < self->inputs.features; f++)
            if (unknown[f])
                widen(self, coefficients_of(self, k), f, &lows[k], &highs[k]);
        top = fmax(top, highs[k]);
    }
    for (size_t c = 0; c < self->model.classes; c++)
        lower[c] = upper[c] = 0;
    for (size_t k = 0; k < self->seen.count; k++) {
        size_t c = self->seen.classes[k];
        lower[c] = lows[k] - top > LEAST_EXPONENT ? odds_of(lows[k] - top) : 0;
        upper[c] = isinf(top) ? 1 : odds_of(highs[k] - top);
    }
}

int linear_bound(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error)
{
    const linear *self = (const linear *)model;
    const fos_inputs *own = &self->inputs;
    fos_arena scratch = {0};
    double *standardised = FOS_TAKE(&scratch, double, own->count);
    const bool *flags = fos_inputs_flags(own, table, unknown, &scratch, error);
    const fos_table *inputs = flags ? fos_inputs_encode(own, table, &scratch, error) : NULL;
    for (size_t r = 0; inputs && r < table->rows; r++, flags += own->features) {
        standardise(self, inputs, r, standardised);
        for (size_t i = 0; i < own->count; i++)
            standardised[i] = flags[own->feature_of[i]] ? 0 : standardised[i];
        bound_row(self, standardised, flags, lower + r * model->classes,
                  upper + r * model->classes);
    }
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static const char *name_of(const linear *self, size_t function, const char *const *class_names)
{
    if (self->outcome == FOS_OUTCOME_CLASSES)
        return class_names[self->seen.classes[function]];
    return self->outcome == FOS_OUTCOME_NUMBER ? OF_NUMBER : OF_HAZARD;
}

json_t *linear_save(const fos_model *model, const char *const *class_names)
{
    const linear *self = (const linear *)model;
    size_t inputs = self->inputs.count;
    json_t *functions = json_object();
    for (size_t k = 0; k < function_count(&self->seen); k++) {
        if (json_object_set_new(functions, name_of(self, k, class_names),
                                fos_numbers_save(coefficients_of(self, k), inputs + 1))) {
            json_decref(functions);
            return NULL;
        }
    }
    return json_pack("{so so so so sb}", "features", fos_inputs_save(&self->inputs), "means",
                     fos_numbers_save(self->scale.means, inputs), "deviations",
                     fos_numbers_save(self->scale.deviations, inputs), "coefficients", functions,
                     "converged", self->converged);
}

int linear_read(linear *self, const json_t *state, fos_names classes, fos_error *error)
{
    const json_t *functions = json_object_get(state, "coefficients");
    const json_t *converged = json_object_get(state, "converged");
    for (uint32_t c = 0; c < classes.count; c++)
        if (json_object_get(functions, classes.items[c]))
            self->seen.classes[self->seen.count++] = c;
    if (classes.count == 0)
        self->outcome =
            json_object_get(functions, OF_HAZARD) ? FOS_OUTCOME_SURVIVAL : FOS_OUTCOME_NUMBER;
    else if (self->seen.count == 0 || self->seen.count != json_object_size(functions))
        return fos_fail(error, "\"coefficients\" must name some of the classes, and nothing else");
    if (!json_is_boolean(converged))
        return fos_fail(error, "\"converged\" must be true or false");
    self->converged = json_is_true(converged);
    if (fos_inputs_load(json_object_get(state, "features"), &self->inputs, &self->arena, error) ||
        linear_allocate(self, error))
        return -1;
    size_t inputs = self->inputs.count;
    if (fos_numbers_load(state, "means", -DBL_MAX, DBL_MAX, self->scale.means, inputs, error) ||
        fos_numbers_load(state, "deviations", 0, DBL_MAX, self->scale.deviations, inputs, error))
        return -1;
    for (size_t k = 0; k < function_count(&self->seen); k++)
        if (fos_numbers_load(functions, name_of(self, k, classes.items), -FARTHEST, FARTHEST,
                             coefficients_of(self, k), inputs + 1, error))
            return fos_fail_at(error, "coefficients");
    return 0;
}
