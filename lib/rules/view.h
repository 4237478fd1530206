/* Lays a table out for vector code. */
#ifndef LIB_RULES_VIEW_H
#define LIB_RULES_VIEW_H

#include <foschia/rules.h>

typedef struct laid_out {
    fos_view view;
    size_t segments;       /* the classes, or 1 for an unlabelled table */
    size_t *missing;       /* positions of missing values, ascending, feature after feature */
    size_t *missing_start; /* of each feature in `missing`, and then its end */
    double *scratch;       /* for sorting a column; none on given axes */
} laid_out;

/* For qsort. */
static inline int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* Without `axes`, measures them on the table. Check the arena for failure. */
laid_out lay_out(const fos_logic *logic, const fos_table *table, const fos_axis *axes,
                 const double *class_weights, fos_arena *arena);

/* A value in a feature's own unit, on its axis. */
float view_place(fos_axis axis, double value);

/* A width in a feature's own unit, on its axis. */
float view_width(const laid_out *rows, size_t feature, double width);

/* The index in `missing` of a feature's first missing value at or after a position. */
size_t view_missing_from(const laid_out *rows, size_t feature, size_t position);

/* As fos_evaluator_sorted. */
size_t view_sorted(const laid_out *rows, size_t feature, float *values);

#endif
