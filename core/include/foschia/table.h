/* Named numeric features, with each row's class, number or survival where that is known, and
 * perhaps a picture. */
#ifndef FOSCHIA_TABLE_H
#define FOSCHIA_TABLE_H

#include <foschia/base.h>

#define FOS_MAX_CLASSES 256
#define FOS_MAX_CATEGORIES 64

/* The memory of pictures. It lasts until the last table that shows one of them is freed. */
typedef struct fos_picture_block fos_picture_block;

/* Threads share a table read-only once it is filled. */
typedef struct fos_table {
    size_t rows, columns;
    const char **names;
    double *values;        /* column after column; finite, or NaN where missing */
    fos_names *categories; /* of each column; no `items` unless its values are indices of these */
    size_t classes;        /* 0 until the table is labelled; a class may have no rows */
    const char *const *class_names;
    uint32_t *label;         /* of each row: below `classes` */
    uint32_t *group;         /* of each row: rows of one patient share a number */
    size_t picture_side;     /* 0 if the rows have no pictures */
    const uint8_t **picture; /* of each row: a grey square, line after line from the top */
    fos_picture_block *block;
    fos_arena arena;
    double *target; /* of each row: the finite number to predict, in place of a class; or NULL */
    const char *target_name;
    /* Only for survival, where `target` is a time of at least 0. Of each row: whether the event
     * happened then. If not, the row is censored: its follow-up ended at that time. */
    bool *event;
    bool *is_copy; /* of each row: another row, perturbed to teach, and so no further evidence */
} fos_table;

/* Copies the names. Values, labels and groups start at 0. */
FOS_API fos_table *fos_table_new(size_t rows, size_t columns, const char *const *names,
                                 fos_error *error);
FOS_API void fos_table_free(fos_table *table);

/* Each copies the names. */
FOS_API int fos_table_set_classes(fos_table *table, fos_names classes, fos_error *error);
FOS_API int fos_table_set_categories(fos_table *table, size_t column, fos_names categories,
                                     fos_error *error);

/* Copies the name, and makes room for `target`, which the caller then fills. */
FOS_API int fos_table_set_target(fos_table *table, const char *name, fos_error *error);

/* Makes room for `event` in a table with a target. Every row starts censored. */
FOS_API int fos_table_add_events(fos_table *table, fos_error *error);

/* Gives `to` the groups, `is_copy`, and the classes, target and events, of some rows of `from`: one
 * for each of its own. NULL stands for the first rows, in order. */
FOS_API int fos_table_copy_outcome(fos_table *to, const fos_table *from, const size_t *rows,
                                   fos_error *error);

/* Gives each row of a table that has none a black picture. Returns them, row after row, to be
 * drawn before the table is shared or taken from. */
FOS_API uint8_t *fos_table_add_pictures(fos_table *table, size_t side, fos_error *error);

/* Numbers a categorical column by `known` instead of its own categories, whatever their order or
 * letter case. A category that is not among them becomes -1. An error if the column is categorical
 * and `known` has no `items`, or the reverse. */
FOS_API int fos_table_recode(fos_table *table, size_t column, fos_names known, fos_error *error);

/* A copy of some rows and columns, in the order given; NULL stands for all of them. Whatever is
 * fitted gets such a copy, so it cannot reach a test row. Pictures are shared, not copied, and
 * the two tables may be freed in either order, on any threads. */
FOS_API fos_table *fos_table_take(const fos_table *table, const size_t *rows, size_t row_count,
                                  const size_t *columns, size_t column_count, fos_error *error);

/* Looks up `count` columns by name. An error names the first that is missing, and the nearest. */
FOS_API int fos_table_find(const fos_table *table, const char *const *names, size_t count,
                           size_t *columns, fos_error *error);

static inline double *fos_table_column(const fos_table *table, size_t column)
{
    return table->values + column * table->rows;
}

#endif
