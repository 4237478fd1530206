/* Least squares with an intercept for each site. Centring the terms within sites removes those
 * intercepts, and leaves normal equations the size of the terms. */
#include "covariates.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MAX_TERMS = 128 };

/* `category` is negative for a numeric column. */
static double term_value(double value, double category)
{
    return category < 0 || isnan(value) ? value : value == category;
}

static int list_column(json_t *terms, const fos_table *training, size_t column, fos_error *error)
{
    fos_names categories = training->categories[column];
    const double *values = fos_table_column(training, column);
    for (size_t k = 0; k < (categories.items ? categories.count : 1); k++) {
        double mean = 0, count = 0;
        for (size_t r = 0; r < training->rows; r++)
            if (!isnan(values[r]))
                mean += (term_value(values[r], categories.items ? (double)k : -1) - mean) / ++count;
        if (categories.items && mean == 0) /* only test rows have it */
            continue;
        json_t *term = json_pack("{ss sf ss*}", "name", training->names[column], "mean",
                                 isfinite(mean) ? mean : 0, "category",
                                 categories.items ? categories.items[k] : NULL);
        if (json_array_append_new(terms, term))
            return fos_fail_memory(error);
    }
    return 0;
}

json_t *covariates_list(const char *names, const fos_table *training, fos_error *error)
{
    fos_arena arena = {0};
    json_t *terms = json_array();
    char *rest = NULL, *copy = fos_arena_copy(&arena, names);
    int status = terms && copy ? 0 : fos_fail_memory(error);
    for (const char *name = status ? NULL : strtok_r(copy, ",", &rest); name && !status;
         name = strtok_r(NULL, ",", &rest)) {
        size_t column;
        name += strspn(name, " ");
        status = fos_table_find(training, &name, 1, &column, error)
                     ? fos_fail_at(error, "covariates")
                     : list_column(terms, training, column, error);
    }
    fos_arena_free(&arena);
    if (status) {
        json_decref(terms);
        return NULL;
    }
    return terms;
}

static int open_term(covariates *self, const json_t *term, const fos_table *table, double *design,
                     fos_error *error)
{
    const char *name = json_string_value(json_object_get(term, "name"));
    const char *category = json_string_value(json_object_get(term, "category"));
    const json_t *mean = json_object_get(term, "mean");
    size_t column, code = 0;
    if (!name || !json_is_number(mean))
        return fos_fail(error, "a covariate lacks its \"name\" or its \"mean\"");
    if (fos_table_find(table, &name, 1, &column, error))
        return -1;
    fos_names own = table->categories[column];
    if (!category != !own.items)
        return fos_fail(error, "'%s' must hold %s", name, category ? "categories" : "numbers");
    while (category && code < own.count && strcasecmp(own.items[code], category) != 0)
        code++;
    self->is_covariate[column] = true;
    const double *values = fos_table_column(table, column), centre = json_number_value(mean);
    for (size_t r = 0; r < table->rows; r++)
        design[r] =
            isnan(values[r]) ? 0 : term_value(values[r], category ? (double)code : -1) - centre;
    return 0;
}

int covariates_open(covariates *self, const json_t *terms, const fos_table *table, fos_arena *arena,
                    fos_error *error)
{
    self->terms = json_array_size(terms);
    self->rows = table->rows;
    if (self->terms > MAX_TERMS)
        return fos_fail(error, "the covariates have %zu terms; the limit is %d", self->terms,
                        MAX_TERMS);
    self->is_covariate = FOS_TAKE(arena, bool, table->columns);
    self->design = FOS_TAKE(arena, double, self->terms * self->rows);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t t = 0; t < self->terms; t++)
        if (open_term(self, json_array_get(terms, t), table, self->design + t * self->rows, error))
            return -1;
    return 0;
}

/* Each row of `system` ends with its right-hand side. The matrix is symmetric and semidefinite, so
 * elimination needs no pivoting. `slopes` comes in as each term's sum of squares before centring.
 */
static void solve(double *system, size_t size, double *slopes)
{
    for (size_t t = 0; t < size; t++) {
        double *pivot = system + t * (size + 1);
        if (!(pivot[t] > 1e-10 * slopes[t]))
            pivot[t] = 0;
        for (size_t u = t + 1; pivot[t] > 0 && u < size; u++) {
            double *row = system + u * (size + 1), factor = row[t] / pivot[t];
            for (size_t v = t; v <= size; v++)
                row[v] -= factor * pivot[v];
        }
    }
    for (size_t t = size; t-- > 0;) {
        const double *row = system + t * (size + 1);
        double rest = row[size];
        for (size_t u = t + 1; u < size; u++)
            rest -= row[u] * slopes[u];
        slopes[t] = row[t] > 0 && isfinite(rest / row[t]) ? rest / row[t] : 0;
    }
}

int covariates_regress(const covariates *self, const double *values, const fos_origins *origins,
                       double *slopes, fos_error *error)
{
    size_t size = self->terms, width = size + 1;
    if (size == 0)
        return 0;
    fos_arena arena = {0};
    double *system = FOS_TAKE(&arena, double, size *width), *step = FOS_TAKE(&arena, double, width);
    double *means = FOS_TAKE(&arena, double, origins->sites.count *width);
    double *counts = FOS_TAKE(&arena, double, origins->sites.count);
    if (arena.failed) {
        fos_arena_free(&arena);
        return fos_fail_memory(error);
    }
    memset(slopes, 0, size * sizeof *slopes);
    for (size_t r = 0; r < self->rows; r++) {
        if (isnan(values[r]))
            continue;
        /* Welford's update of the products about each site's running means. */
        double *mean = means + origins->site[r] * width, count = ++counts[origins->site[r]];
        for (size_t t = 0; t < width; t++) {
            step[t] = (t < size ? self->design[t * self->rows + r] : values[r]) - mean[t];
            mean[t] += step[t] / count;
        }
        for (size_t t = 0; t < size; t++) {
            double own = self->design[t * self->rows + r], weight = step[t] * (1 - 1 / count);
            slopes[t] += own * own;
            for (size_t u = 0; u < width; u++)
                system[t * width + u] += weight * step[u];
        }
    }
    solve(system, size, slopes);
    fos_arena_free(&arena);
    return 0;
}

void covariates_add(const covariates *self, const double *slopes, double sign, double *values)
{
    for (size_t t = 0; t < self->terms; t++) {
        for (size_t r = 0; slopes[t] != 0 && r < self->rows; r++) {
            double value = values[r] + sign * slopes[t] * self->design[t * self->rows + r];
            values[r] = isinf(value) ? copysign(DBL_MAX, value) : value;
        }
    }
}
