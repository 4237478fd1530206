/* Patients are shuffled, sorted by the stratum of their first row, and dealt out like cards. */
#include "folds.h"

#include "order.h"

enum { STRATUM, LOT, KEYS };

static uint32_t stratum_of(const fos_table *table, size_t row)
{
    if (table->target)
        return table->event && table->event[row];
    return table->label[row];
}

/* Numbers the patients without gaps, gives each its keys, and returns how many there are. */
static size_t list_patients(const fos_table *table, fos_random *random, uint32_t *patient_of,
                            double *keys, uint32_t *order)
{
    for (size_t r = 0; r < table->rows; r++)
        keys[r] = table->group[r];
    fos_order_column(keys, order, table->rows, patient_of);
    size_t count = 0;
    for (size_t i = 0; i < table->rows; i++) {
        if (i == 0 || table->group[order[i]] != table->group[order[i - 1]]) {
            keys[KEYS * count + STRATUM] = stratum_of(table, order[i]);
            keys[KEYS * count++ + LOT] = fos_random_unit(random);
        }
        patient_of[order[i]] = (uint32_t)count - 1;
    }
    return count;
}

static void keep_back(const fos_table *table, const uint32_t *patient_of, uint32_t folds,
                      uint32_t *fold_of_patient)
{
    uint32_t met[FOS_MAX_CLASSES] = {0}; /* of each stratum: a bit for each fold that has it */
    for (size_t r = 0; r < table->rows; r++)
        met[stratum_of(table, r)] |= UINT32_C(1) << fold_of_patient[patient_of[r]];
    for (size_t r = 0; r < table->rows; r++)
        if (__builtin_popcount(met[stratum_of(table, r)]) == 1)
            fold_of_patient[patient_of[r]] = folds;
}

uint32_t *fos_folds_draw(const fos_table *table, uint32_t folds, fos_random *random,
                         fos_arena *arena)
{
    size_t rows = table->rows;
    uint32_t *of_row = FOS_TAKE(arena, uint32_t, rows), *fold_of = FOS_TAKE(arena, uint32_t, rows);
    double *keys = FOS_TAKE(arena, double, KEYS *rows);
    size_t *deck = FOS_TAKE(arena, size_t, 2 * rows);
    if (arena->failed)
        return NULL;
    size_t patients = list_patients(table, random, of_row, keys, fold_of);
    for (size_t p = 0; p < patients; p++)
        deck[p] = p;
    fos_order_by_keys((fos_keys){keys, KEYS, KEYS}, deck, patients, deck + rows);
    for (size_t i = 0; i < patients; i++)
        fold_of[deck[i]] = (uint32_t)(i % folds);
    keep_back(table, of_row, folds, fold_of);
    for (size_t r = 0; r < rows; r++)
        of_row[r] = fold_of[of_row[r]];
    return of_row;
}
