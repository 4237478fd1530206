/* What selector.h promises. */
#include "models.h"
#include "suite.h"

#include <foschia/selector.h>

#include <math.h>
#include <string.h>

/* The table again, with noise in every numeric column but "x0". */
static fos_retest retest_of(subject *on, const fos_table *table)
{
    fos_table *again =
        subject_keep(on, fos_table_take(table, NULL, 0, NULL, 0, &on->error), release_table);
    size_t *rows = BUFFER(on, size_t, table->rows);
    for (size_t r = 0; r < table->rows; r++) {
        rows[r] = r;
        for (size_t c = 0; c < table->columns; c++)
            if (strcmp(table->names[c], "x0") != 0 && !table->categories[c].items)
                fos_table_column(again, c)[r] += 0.3 * fos_random_normal(&on->random);
    }
    return (fos_retest){again, rows};
}

static int choose(subject *on, const fos_table *table, size_t *columns, size_t *count)
{
    const fos_selector *api = on->api;
    if (!api->select_by_retests)
        return CALL(api, select)(on->params, table, &on->random, columns, count, &on->error);
    fos_retest retest = retest_of(on, table);
    return CALL(api, select_by_retests)(on->params, table, &retest, 1, columns, count, &on->error);
}

/* Checks the choice, and returns its hash. */
static uint64_t choice_on(subject *on, const fos_table *table, size_t *best)
{
    size_t *columns = BUFFER(on, size_t, table->columns), count = 0;
    MUST_SUCCEED(choose(on, table, columns, &count), &on->error);
    MUST(count >= 1 && count <= table->columns, "it chose %zu of %zu columns", count,
         table->columns);
    for (size_t i = 0; i < count; i++) {
        MUST(columns[i] < table->columns, "it chose column %zu of %zu", columns[i], table->columns);
        for (size_t j = 0; j < i; j++)
            MUST(columns[i] != columns[j], "it chose column %zu twice", columns[i]);
    }
    if (best)
        *best = columns[0];
    return hashed(0, columns, count * sizeof *columns);
}

static fos_table *table_of(subject *on, size_t rows, size_t columns, size_t classes)
{
    return subject_keep(on, blobs(rows, columns, classes, 3, fos_random_bits(&on->random)),
                        release_table);
}

static void chooses_distinct_columns(subject *on)
{
    choice_on(on, table_of(on, 200, 20, 3), NULL);
    choice_on(on, table_of(on, 10, 300, 2), NULL);
    choice_on(on, table_of(on, 30, 1, 2), NULL);
    choice_on(on, table_of(on, 30, 3, 1), NULL);
    choice_on(on, table_of(on, 1, 1, 1), NULL);
    choice_on(on, subject_keep(on, gappy_table(1), release_table), NULL);
    fos_table *many = table_of(on, 50, 4, 1);
    const char **names = BUFFER(on, const char *, FOS_MAX_CLASSES);
    for (size_t c = 0; c < FOS_MAX_CLASSES; c++) {
        char *name = BUFFER(on, char, 8);
        snprintf(name, 8, "c%zu", c);
        names[c] = name;
        many->label[c % many->rows] = (uint32_t)c;
    }
    MUST_SUCCEED(fos_table_set_classes(many, (fos_names){names, FOS_MAX_CLASSES}, &on->error),
                 &on->error);
    choice_on(on, many, NULL);
}

/* One patient, classes with no rows, and values that are missing or constant. */
static fos_table *barren_table(subject *on, size_t rows, size_t columns)
{
    fos_table *table = table_of(on, rows, columns, 1);
    name_classes(table, 3);
    for (size_t r = 0; r < rows; r++)
        table->group[r] = 0;
    for (size_t i = 0; i < rows * columns; i++)
        table->values[i] = i < rows || i % 3 == 0 ? NAN : 1;
    return table;
}

static void chooses_from_a_barren_table(subject *on)
{
    if (((const fos_selector *)on->api)->select_by_retests)
        excused("it may find no feature stable");
    choice_on(on, barren_table(on, 1, 1), NULL);
    choice_on(on, barren_table(on, 30, 5), NULL);
}

static void says_whether_it_learns(subject *on)
{
    if (((const fos_selector *)on->api)->learns)
        excused("it learns");
    uint64_t first = choice_on(on, table_of(on, 30, 20, 2), NULL);
    MUST(choice_on(on, table_of(on, 50, 20, 3), NULL) == first &&
             choice_on(on, barren_table(on, 30, 20), NULL) == first,
         "its choice depends on the rows, so it must say `learns`");
}

static void ranks_the_telling_column_first(subject *on)
{
    if (!((const fos_selector *)on->api)->learns)
        excused("it does not learn");
    const size_t order[] = {1, 2, 3, 0, 4};
    size_t best;
    fos_table *table = fos_table_take(table_of(on, 200, 5, 3), NULL, 0, order, 5, &on->error);
    choice_on(on, subject_keep(on, table, release_table), &best);
    MUST(best == 3, "it puts a column of noise first");
}

/* A number, and then survival with none of the events and with most of them. */
static void takes_any_outcome(subject *on)
{
    if (!((const fos_selector *)on->api)->takes_any_outcome)
        excused("it takes only classes");
    for (size_t round = 0; round < 3; round++) {
        fos_table *table = table_of(on, 200, 5, 3);
        MUST_SUCCEED(fos_table_set_target(table, "y", &on->error) ||
                         (round > 0 && fos_table_add_events(table, &on->error)),
                     &on->error);
        table->classes = 0;
        for (size_t r = 0; r < table->rows; r++) {
            table->target[r] = 1 + table->label[r] + fos_random_unit(&on->random);
            table->label[r] = 0;
            if (round == 2)
                table->event[r] = r % 4 > 0;
        }
        choice_on(on, table, NULL);
    }
}

static uint64_t digest(subject *on)
{
    return choice_on(on, table_of(on, 200, 20, 3), NULL);
}

static const promise promises[] = {
    PROMISE(chooses_distinct_columns, "chooses at least one column, and none twice"),
    PROMISE(chooses_from_a_barren_table, "chooses among missing and constant values"),
    PROMISE(says_whether_it_learns, "goes by names alone if it does not learn"),
    PROMISE(takes_any_outcome, "chooses for a number and for survival, if it says so"),
    AIM(ranks_the_telling_column_first, "puts first the one column that tells the classes apart"),
};

SUITE(selector, promises, digest);
