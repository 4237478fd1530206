#include <foschia/suggestion.h>
#include <foschia/table.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct fos_picture_block {
    atomic_size_t tables;
    uint8_t pixels[];
};

/* Check the arena for failure. */
static const char **copy_names(fos_arena *arena, const char *const *names, size_t count)
{
    const char **copies = FOS_TAKE(arena, const char *, count);
    for (size_t i = 0; i < count && !arena->failed; i++)
        copies[i] = fos_arena_copy(arena, names[i]);
    return copies;
}

fos_table *fos_table_new(size_t rows, size_t columns, const char *const *names, fos_error *error)
{
    fos_arena arena = {0};
    fos_table *table = FOS_TAKE(&arena, fos_table, 1);
    const char **copies = copy_names(&arena, names, columns);
    fos_names *categories = FOS_TAKE(&arena, fos_names, columns);
    double *values = fos_arena_take(&arena, rows, columns * sizeof(double));
    uint32_t *label = FOS_TAKE(&arena, uint32_t, rows);
    uint32_t *group = FOS_TAKE(&arena, uint32_t, rows);
    bool *is_copy = FOS_TAKE(&arena, bool, rows);
    if (arena.failed) {
        fos_arena_free(&arena);
        fos_error_set(error, "out of memory for a table of %zu rows and %zu columns", rows,
                      columns);
        return NULL;
    }
    *table = (fos_table){.rows = rows,
                         .columns = columns,
                         .names = copies,
                         .values = values,
                         .categories = categories,
                         .label = label,
                         .group = group,
                         .is_copy = is_copy,
                         .arena = arena};
    return table;
}

void fos_table_free(fos_table *table)
{
    if (!table)
        return;
    if (table->block && atomic_fetch_sub(&table->block->tables, 1) == 1)
        free(table->block);
    fos_arena_free(&table->arena);
}

/* Leaves each row's picture to the caller. */
static int join_block(fos_table *table, fos_picture_block *block, size_t side, fos_error *error)
{
    atomic_fetch_add(&block->tables, 1);
    table->block = block;
    table->picture_side = side;
    table->picture = FOS_TAKE(&table->arena, const uint8_t *, table->rows);
    return table->picture ? 0 : fos_fail_memory(error);
}

uint8_t *fos_table_add_pictures(fos_table *table, size_t side, fos_error *error)
{
    size_t area = side * side;
    bool fits = area > 0 && table->rows <= (SIZE_MAX - sizeof(fos_picture_block)) / area;
    fos_picture_block *block = fits ? calloc(1, sizeof *block + table->rows * area) : NULL;
    if (!block) {
        fos_error_set(error,
                      "out of memory for %zu pictures of %zu by %zu pixels; make them smaller",
                      table->rows, side, side);
        return NULL;
    }
    atomic_init(&block->tables, 0);
    if (join_block(table, block, side, error))
        return NULL;
    for (size_t r = 0; r < table->rows; r++)
        table->picture[r] = block->pixels + r * area;
    return block->pixels;
}

int fos_table_set_classes(fos_table *table, fos_names classes, fos_error *error)
{
    if (classes.count > FOS_MAX_CLASSES)
        return fos_fail(error, "%zu classes; the limit is %d", classes.count, FOS_MAX_CLASSES);
    table->classes = classes.count;
    table->class_names = copy_names(&table->arena, classes.items, classes.count);
    return table->arena.failed ? fos_fail_memory(error) : 0;
}

int fos_table_set_target(fos_table *table, const char *name, fos_error *error)
{
    table->target_name = fos_arena_copy(&table->arena, name);
    if (!table->target)
        table->target = FOS_TAKE(&table->arena, double, table->rows);
    return table->arena.failed ? fos_fail_memory(error) : 0;
}

int fos_table_add_events(fos_table *table, fos_error *error)
{
    table->event = FOS_TAKE(&table->arena, bool, table->rows);
    return table->event ? 0 : fos_fail_memory(error);
}

int fos_table_set_categories(fos_table *table, size_t column, fos_names categories,
                             fos_error *error)
{
    if (categories.count > FOS_MAX_CATEGORIES)
        return fos_fail(error, "'%s' has %zu categories; the limit is %d", table->names[column],
                        categories.count, FOS_MAX_CATEGORIES);
    table->categories[column] = (fos_names){
        copy_names(&table->arena, categories.items, categories.count), categories.count};
    return table->arena.failed ? fos_fail_memory(error) : 0;
}

int fos_table_recode(fos_table *table, size_t column, fos_names known, fos_error *error)
{
    fos_names own = table->categories[column];
    if (!own.items != !known.items)
        return fos_fail(error, "the model needs %s in '%s'", known.items ? "categories" : "numbers",
                        table->names[column]);
    if (!own.items)
        return 0;
    double codes[FOS_MAX_CATEGORIES] = {0};
    for (size_t i = 0; i < own.count; i++) {
        codes[i] = -1;
        for (size_t k = 0; k < known.count; k++)
            if (strcasecmp(own.items[i], known.items[k]) == 0)
                codes[i] = (double)k;
    }
    double *values = fos_table_column(table, column);
    for (size_t r = 0; r < table->rows; r++)
        if (values[r] >= 0) /* neither missing nor unknown */
            values[r] = codes[(size_t)values[r]];
    return fos_table_set_categories(table, column, known, error);
}

static size_t pick(const size_t *indices, size_t i)
{
    return indices ? indices[i] : i;
}

int fos_table_copy_outcome(fos_table *to, const fos_table *from, const size_t *rows,
                           fos_error *error)
{
    to->classes = from->classes;
    if ((from->class_names &&
         fos_table_set_classes(to, (fos_names){from->class_names, from->classes}, error)) ||
        (from->target && fos_table_set_target(to, from->target_name, error)) ||
        (from->event && fos_table_add_events(to, error)))
        return -1;
    for (size_t r = 0; r < to->rows; r++) {
        to->label[r] = from->label[pick(rows, r)];
        to->group[r] = from->group[pick(rows, r)];
        to->is_copy[r] = from->is_copy[pick(rows, r)];
        if (from->target)
            to->target[r] = from->target[pick(rows, r)];
        if (from->event)
            to->event[r] = from->event[pick(rows, r)];
    }
    return 0;
}

fos_table *fos_table_take(const fos_table *table, const size_t *rows, size_t row_count,
                          const size_t *columns, size_t column_count, fos_error *error)
{
    row_count = rows ? row_count : table->rows;
    column_count = columns ? column_count : table->columns;
    fos_arena scratch = {0};
    const char **names = FOS_TAKE(&scratch, const char *, column_count);
    if (!names) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    for (size_t c = 0; c < column_count; c++)
        names[c] = table->names[pick(columns, c)];
    fos_table *part = fos_table_new(row_count, column_count, names, error);
    fos_arena_free(&scratch);
    if (!part)
        return NULL;

    int status = 0;
    for (size_t c = 0; c < column_count; c++) {
        if (table->categories[pick(columns, c)].items)
            status |= fos_table_set_categories(part, c, table->categories[pick(columns, c)], error);
        const double *from = fos_table_column(table, pick(columns, c));
        double *to = fos_table_column(part, c);
        for (size_t r = 0; r < row_count; r++)
            to[r] = from[pick(rows, r)];
    }
    status |= fos_table_copy_outcome(part, table, rows, error);
    if (table->block)
        status |= join_block(part, table->block, table->picture_side, error);
    if (status) {
        fos_table_free(part);
        return NULL;
    }
    for (size_t r = 0; table->block && r < row_count; r++)
        part->picture[r] = table->picture[pick(rows, r)];
    return part;
}

int fos_table_find(const fos_table *table, const char *const *names, size_t count, size_t *columns,
                   fos_error *error)
{
    /* Each search resumes after the last hit, so names in the table's order cost one step each. */
    size_t column = 0;
    for (size_t i = 0; i < count; i++, column++) {
        size_t tried = 0;
        while (tried < table->columns &&
               strcmp(table->names[column %= table->columns], names[i]) != 0) {
            tried++;
            column++;
        }
        if (tried == table->columns)
            return fos_fail(error, "there is no feature '%s'%s", names[i],
                            fos_suggest(names[i], table->names, table->columns).text);
        columns[i] = column;
    }
    return 0;
}
