/* What transformer.h promises. */
#include "models.h"
#include "states.h"
#include "suite.h"

#include <foschia/transformer.h>

#include <math.h>

static const char *const sites[] = {"north", "south"};

static fos_table *unlabelled_table(subject *on)
{
    fos_table *table = subject_keep(on, gappy_table(fos_random_bits(&on->random)), release_table);
    table->classes = 0;
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = 0;
    return table;
}

static fos_origins origins_of(subject *on, const fos_table *table)
{
    uint32_t *site = BUFFER(on, uint32_t, table->rows);
    for (size_t r = 0; r < table->rows; r++)
        site[r] = table->group[r] % 2;
    return (fos_origins){{sites, table->rows > 1 ? 2 : 1}, site, {0}};
}

static json_t *learnt(subject *on, const fos_table *training)
{
    const fos_transformer *api = on->api;
    fos_origins origins = origins_of(on, training);
    return keep_fitted_state(
        on, CALL(api, fit)(on->params, training, &origins, &on->random, &on->error));
}

/* A changed copy of the first `rows` rows; NULL after a refusal. */
static const fos_table *attempt(subject *on, const json_t *state, const fos_table *table,
                                size_t rows)
{
    const fos_transformer *api = on->api;
    size_t *wanted = BUFFER(on, size_t, rows);
    for (size_t r = 0; r < rows; r++)
        wanted[r] = r;
    fos_table *copy =
        subject_keep(on, fos_table_take(table, wanted, rows, NULL, 0, &on->error), release_table);
    fos_origins origins = origins_of(on, copy);
    if (api->derive) {
        fos_table *derived = api->derive(on->params, state, copy, &origins, &on->error);
        if (!derived)
            return NULL;
        copy = subject_keep(on, derived, release_table);
    } else if (CALL(api, apply)(on->params, state, copy, &origins, &on->error)) {
        return NULL;
    }
    MUST(copy->rows == rows && (api->derive || copy->columns == table->columns),
         "it changed the table's size");
    for (size_t i = 0; i < rows * copy->columns; i++) {
        double value = copy->values[i];
        size_t categories = copy->categories[i / rows].count;
        MUST(!isinf(value), "it wrote an infinite value");
        MUST(!categories || isnan(value) ||
                 (value == floor(value) && value >= 0 && value < (double)categories),
             "it wrote %g in a column of %zu categories", value, categories);
    }
    return copy;
}

static const fos_table *applied(subject *on, const json_t *state, const fos_table *table,
                                size_t rows)
{
    const fos_table *changed = attempt(on, state, table, rows);
    MUST_SUCCEED(!changed, &on->error);
    return changed;
}

static uint64_t digest(subject *on)
{
    const json_t *state = learnt(on, unlabelled_table(on));
    const fos_table *changed = applied(on, state, unlabelled_table(on), MIXED_ROWS);
    return hashed(0, changed->values, sizeof(double[MIXED_ROWS]) * changed->columns);
}

static void writes_valid_values(subject *on)
{
    digest(on);
    fos_table *barren = unlabelled_table(on);
    for (size_t i = 0; i < 2 * barren->rows; i++)
        barren->values[i] = i < barren->rows ? 1 : NAN;
    applied(on, learnt(on, barren), unlabelled_table(on), MIXED_ROWS);
}

static void changes_rows_apart(subject *on)
{
    const json_t *state = learnt(on, unlabelled_table(on));
    const fos_table *test = unlabelled_table(on), *all = applied(on, state, test, test->rows);
    for (size_t rows = 1; rows < 20; rows += 9) {
        const fos_table *some = applied(on, state, test, rows);
        MUST(some->columns == all->columns, "its columns depend on the rows that it is given");
        for (size_t c = 0; c < all->columns; c++)
            MUST(same_bits(fos_table_column(some, c), fos_table_column(all, c),
                           rows * sizeof(double)),
                 "%zu rows get other values on their own, so it learns from test rows", rows);
    }
}

static void checks_its_state(subject *on)
{
    const fos_table *table = unlabelled_table(on);
    const json_t *state = learnt(on, table);
    for (size_t round = 0; round < 500; round++) {
        json_t *copy = round ? damaged_copy(state, &on->random) : json_object();
        if (!attempt(on, subject_keep_json(on, copy), table, 12))
            subject_must_refuse(on, true, "a damaged state");
    }
}

static const promise promises[] = {
    PROMISE(writes_valid_values, "saves plain data, and writes finite values or NaN"),
    PROMISE(changes_rows_apart, "changes a row of a known site by its state alone"),
    PROMISE(checks_its_state, "refuses a damaged state, or still writes valid values"),
};

SUITE(transformer, promises, digest);
