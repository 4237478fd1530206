/* Patients come in random order, and one is held out if that brings its class nearer to its share.
 * A class that is left with none then gives its smallest. A patient with rows of several classes
 * counts for that of the first, and is kept back if any class would lose its last rows. Rows with a
 * number are all of one class. */
#include "holdout.h"

typedef struct tally {
    size_t rows, held;
} tally;

/* `next` links the patient's rows from `first`, and ends with the number of rows. */
static bool try_holding(const fos_table *table, const size_t *next, size_t first, double share,
                        tally *classes)
{
    const tally *own = &classes[table->label[first]];
    size_t before = own->held;
    bool empties = false;
    for (size_t r = first; r < table->rows; r = next[r])
        empties |= ++classes[table->label[r]].held == classes[table->label[r]].rows;
    if (!empties && (double)(before + own->held) / 2 < share * (double)own->rows)
        return true;
    for (size_t r = first; r < table->rows; r = next[r])
        classes[table->label[r]].held--;
    return false;
}

/* The patient of a class with the fewest rows, or `groups` if it has none. */
static size_t smallest_patient(const fos_table *table, const size_t *next, const size_t *first,
                               size_t groups, size_t label)
{
    size_t smallest = groups, fewest = SIZE_MAX;
    for (size_t g = 0; g < groups; g++) {
        if (first[g] == table->rows || table->label[first[g]] != label)
            continue;
        size_t count = 0;
        for (size_t r = first[g]; r < table->rows; r = next[r])
            count++;
        if (count < fewest) {
            fewest = count;
            smallest = g;
        }
    }
    return smallest;
}

int hold_out(const fos_table *table, double share, fos_random *random, fos_arena *arena,
             row_list *learning, row_list *validation, fos_error *error)
{
    size_t rows = table->rows, groups = 0;
    tally classes[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < rows; r++) {
        groups = table->group[r] < groups ? groups : (size_t)table->group[r] + 1;
        classes[table->label[r]].rows++;
    }
    *learning = (row_list){FOS_TAKE(arena, size_t, rows), 0};
    *validation = (row_list){FOS_TAKE(arena, size_t, rows), 0};
    size_t *next = FOS_TAKE(arena, size_t, rows), *first = FOS_TAKE(arena, size_t, groups);
    bool *is_held = FOS_TAKE(arena, bool, groups);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t g = 0; g < groups; g++)
        first[g] = rows;
    for (size_t r = rows; r-- > 0;) {
        next[r] = first[table->group[r]];
        first[table->group[r]] = r;
    }

    shuffle_rows((row_list){first, groups}, random);
    for (size_t g = 0; g < groups; g++)
        is_held[g] = first[g] < rows && try_holding(table, next, first[g], share, classes);
    for (size_t c = 0; c < (table->target ? 1 : table->classes) && share > 0; c++) {
        size_t g = classes[c].held ? groups : smallest_patient(table, next, first, groups, c);
        if (g < groups)
            is_held[g] = try_holding(table, next, first[g], 1, classes);
    }
    for (size_t g = 0; g < groups; g++) {
        row_list *side = is_held[g] ? validation : learning;
        for (size_t r = first[g]; r < rows; r = next[r])
            side->items[side->count++] = r;
    }
    if (share > 0 && validation->count == 0)
        return fos_fail(error,
                        "%s in the training rows, so none can be "
                        "held out for validation. Add patients, or say validation = 0",
                        table->target ? "there are too few patients"
                                      : "no class has a second patient");
    return 0;
}
