/* Named numeric features, with a class for each row where it is known. */
#ifndef FOSCHIA_TABLE_H
#define FOSCHIA_TABLE_H

#include <foschia/base.h>

#define FOS_MAX_CLASSES 256

/* Threads share a table read-only once it is filled. */
typedef struct fos_table {
    size_t rows, columns;
    const char **names;
    double *values;  /* column after column; finite, or NaN where missing */
    size_t classes;  /* 0 until the table is labelled; a class may have no rows */
    uint32_t *label; /* of each row: below `classes` */
    uint32_t *group; /* of each row: rows of one patient share a number */
    fos_arena arena;
} fos_table;

/* Copies the names. Values, labels and groups start at 0. */
FOS_API fos_table *fos_table_new(size_t rows, size_t columns, const char *const *names,
                                 fos_error *error);
FOS_API void fos_table_free(fos_table *table);

/* A copy of some rows and columns, in the order given; NULL stands for all of them. Whatever is
 * fitted gets such a copy, so it cannot reach a test row. */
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
