/* Features such as age, whose linear effect on the others must survive harmonisation. */
#ifndef COMBAT_COVARIATES_H
#define COMBAT_COVARIATES_H

#include <foschia/transformer.h>

#include <float.h>

/* An infinity becomes the largest double of its sign. NaN stays. */
static inline double within_doubles(double value)
{
    value = value > DBL_MAX ? DBL_MAX : value;
    return value < -DBL_MAX ? -DBL_MAX : value;
}

/* A term is a numeric covariate, or one category of a categorical one. Start from {0}. */
typedef struct covariates {
    size_t terms, rows;
    bool *is_covariate; /* of each of the table's columns */
    double *design;     /* term after term: less its training mean, and 0 where it is missing */
    /* For regressions. Most features are known on the same rows, and then share all of it. */
    bool *is_known;                    /* of each row, for the last feature */
    double *centred;                   /* as the design, less each site's mean; 0 where not known */
    double *products;                  /* of those with each other */
    double *squares;                   /* of each term before that centring */
    double *system, *residuals, *sums; /* scratch */
} covariates;

/* A new JSON list of the terms of the columns that `names` lists with commas. It may be empty. */
json_t *covariates_list(const char *names, const fos_table *training, fos_error *error);

/* `terms` may come from a file, and NULL stands for none. The memory is the arena's. */
int covariates_open(covariates *self, const json_t *terms, const fos_table *table, fos_arena *arena,
                    fos_error *error);

/* Writes a slope for each term. It is 0 for one that the sites and earlier terms determine. Every
 * call must have the same origins, and the arena that opened the covariates. */
int covariates_regress(covariates *self, const double *values, const fos_origins *origins,
                       double *slopes, fos_arena *arena, fos_error *error);

/* Adds `sign` times the terms' effect to a column. The results are finite or NaN. */
void covariates_add(const covariates *self, const double *slopes, double sign, double *values);

#endif
