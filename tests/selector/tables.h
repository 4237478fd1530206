/* Tables for the tests of selectors and trees. */
#ifndef TESTS_SELECTOR_TABLES_H
#define TESTS_SELECTOR_TABLES_H

#include "../support.h"

#include <foschia/random.h>
#include <foschia/table.h>

enum { MAX_COLUMNS = 20 };

/* Uniform values in columns "a", "b", ...; random labels; each row its own patient. */
static inline fos_table *noise_table(size_t rows, size_t columns, size_t classes, uint64_t seed)
{
    static const char *const names[MAX_COLUMNS] = {"a", "b", "c", "d", "e", "f", "g",
                                                   "h", "i", "j", "k", "l", "m", "n",
                                                   "o", "p", "q", "r", "s", "t"};
    fos_error error;
    fos_table *table = fos_table_new(rows, columns, names, &error);
    assert_non_null(table);
    fos_random random = fos_random_start(seed);
    for (size_t i = 0; i < rows * columns; i++)
        table->values[i] = fos_random_unit(&random);
    table->classes = classes;
    for (size_t row = 0; row < rows; row++) {
        table->label[row] = (uint32_t)fos_random_below(&random, classes);
        table->group[row] = (uint32_t)row;
    }
    return table;
}

/* Patternless columns, of which "e", "b" and "c" set the class. Integer formulas, so that another
 * program can make the same table. */
static inline fos_table *formula_table(void)
{
    fos_table *table = noise_table(400, 6, 3, 0);
    for (size_t r = 0; r < table->rows; r++) {
        size_t x[6] = {0};
        for (size_t c = 0; c < table->columns; c++) {
            x[c] = (r * r * (2 * c + 3) + r * (7 * c + 11) + c) % (401 + 6 * c);
            fos_table_column(table, c)[r] = (double)x[c];
        }
        table->label[r] =
            (uint32_t)((6 * x[4] + 3 * x[1] + 2 * x[2] + 6 * (r * 37 % 101)) / 1020 % 3);
    }
    return table;
}

#endif
