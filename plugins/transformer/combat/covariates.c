/* Least squares with an intercept for each site. Centring the terms within sites removes those
 * intercepts, and leaves normal equations the size of the terms. */
#include "covariates.h"

#include <foschia/vector.h>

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

FOS_VECTORISED static double product_of(const double *first, const double *second, size_t rows)
{
    double lanes[FOS_LANES] = {0}, sum = 0;
    size_t whole = rows / FOS_LANES * FOS_LANES;
    for (size_t r = 0; r < whole; r += FOS_LANES)
        FOS_EACH_LANE (l)
            lanes[l] += first[r + l] * second[r + l];
    for (size_t r = whole; r < rows; r++)
        sum += first[r] * second[r];
    for (size_t l = 0; l < FOS_LANES; l++)
        sum += lanes[l];
    return sum;
}

/* Takes each site's mean from its known rows, and leaves 0 in the others. Counting from one of the
 * site's own values makes a constant exactly 0. */
static void centre(const covariates *self, const double *values, const fos_origins *origins,
                   double *centred)
{
    size_t sites = origins->sites.count;
    double *sums = memset(self->sums, 0, 3 * sites * sizeof *sums);
    double *counts = sums + sites, *firsts = counts + sites;
    for (size_t r = 0; r < self->rows; r++) {
        size_t site = origins->site[r];
        if (!self->is_known[r])
            continue;
        if (counts[site]++ == 0)
            firsts[site] = values[r];
        sums[site] += centred[r] = values[r] - firsts[site];
    }
    for (size_t s = 0; s < sites; s++)
        sums[s] /= fmax(counts[s], 1);
    for (size_t r = 0; r < self->rows; r++)
        centred[r] = self->is_known[r] ? centred[r] - sums[origins->site[r]] : 0;
}

static void multiply_terms(const covariates *self, const fos_origins *origins)
{
    size_t size = self->terms, rows = self->rows;
    for (size_t t = 0; t < size; t++) {
        const double *term = self->design + t * rows;
        self->squares[t] = 0;
        for (size_t r = 0; r < rows; r++)
            self->squares[t] += self->is_known[r] ? term[r] * term[r] : 0;
        centre(self, term, origins, self->centred + t * rows);
        for (size_t u = 0; u <= t; u++)
            self->products[t * (size + 1) + u] = self->products[u * (size + 1) + t] =
                product_of(self->centred + t * rows, self->centred + u * rows, rows);
    }
}

static bool make_room(covariates *self, size_t sites, fos_arena *arena)
{
    size_t size = self->terms;
    self->is_known = FOS_TAKE(arena, bool, self->rows);
    self->centred = fos_arena_take(arena, size, self->rows * sizeof(double));
    self->products = fos_arena_take(arena, size, (size + 1) * sizeof(double));
    self->system = fos_arena_take(arena, size, (size + 1) * sizeof(double));
    self->squares = FOS_TAKE(arena, double, size);
    self->residuals = FOS_TAKE(arena, double, self->rows);
    self->sums = FOS_TAKE(arena, double, 3 * sites);
    return !arena->failed;
}

int covariates_regress(covariates *self, const double *values, const fos_origins *origins,
                       double *slopes, fos_arena *arena, fos_error *error)
{
    size_t size = self->terms, rows = self->rows;
    if (size == 0)
        return 0;
    /* It starts with no row known, for which the products are rightly 0. */
    if (!self->is_known && !make_room(self, origins->sites.count, arena))
        return fos_fail_memory(error);
    bool *is_known = self->is_known, is_changed = false;
    for (size_t r = 0; r < rows; r++) {
        is_changed |= is_known[r] == (bool)isnan(values[r]);
        is_known[r] = !isnan(values[r]);
    }
    if (is_changed)
        multiply_terms(self, origins);
    centre(self, values, origins, self->residuals);
    memcpy(self->system, self->products, size * (size + 1) * sizeof *self->system);
    for (size_t t = 0; t < size; t++)
        self->system[t * (size + 1) + size] =
            product_of(self->centred + t * rows, self->residuals, rows);
    solve(self->system, size, memcpy(slopes, self->squares, size * sizeof *slopes));
    return 0;
}

FOS_VECTORISED static void add_term(const double *restrict term, double slope, size_t rows,
                                    double *restrict values)
{
    for (size_t r = 0; r < rows; r++)
        values[r] = within_doubles(values[r] + slope * term[r]);
}

void covariates_add(const covariates *self, const double *slopes, double sign, double *values)
{
    for (size_t t = 0; t < self->terms; t++)
        if (slopes[t] != 0)
            add_term(self->design + t * self->rows, sign * slopes[t], self->rows, values);
}
