/* A table of features as bytes, for another rank, or as a key. One walk serves both, so whatever a
 * task can see of a table is in its key. */
#include "transfer.h"

#include <string.h>

typedef struct sink {
    buffer *packed; /* NULL if only the key is wanted */
    fos_key key;
} sink;

static void pour(sink *to, const void *poured, size_t size)
{
    if (to->packed)
        append_bytes(to->packed, poured, size);
    else
        to->key = fos_key_extend(to->key, poured, size);
}

static void pour_count(sink *to, uint64_t count)
{
    pour(to, &count, sizeof count);
}

static void pour_names(sink *to, fos_names names)
{
    pour_count(to, names.count);
    for (size_t i = 0; i < names.count; i++) {
        pour_count(to, strlen(names.items[i]) + 1);
        pour(to, names.items[i], strlen(names.items[i]) + 1);
    }
}

static void pour_table(sink *to, const fos_table *table)
{
    pour_count(to, table->rows);
    pour_names(to, (fos_names){table->names, table->columns});
    pour_names(to, (fos_names){table->class_names, table->classes});
    for (size_t c = 0; c < table->columns; c++) {
        pour_count(to, table->categories[c].items != NULL);
        pour_names(to, table->categories[c]);
    }
    pour(to, table->values, table->rows * table->columns * sizeof *table->values);
    pour(to, table->label, table->rows * sizeof *table->label);
    pour(to, table->group, table->rows * sizeof *table->group);
    pour_names(to, (fos_names){&table->target_name, table->target != NULL});
    if (table->target)
        pour(to, table->target, table->rows * sizeof *table->target);
    pour_count(to, table->event != NULL);
    if (table->event)
        pour(to, table->event, table->rows * sizeof *table->event);
    pour_count(to, table->picture_side);
    for (size_t r = 0; table->picture_side && r < table->rows; r++)
        pour(to, table->picture[r], table->picture_side * table->picture_side);
}

static int table_key(lua_State *L)
{
    sink to = {0};
    pour_table(&to, check_owned(L, 1, TABLE));
    push_key(L, to.key);
    return 1;
}

static int pack_table(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    sink to = {.packed = push_buffer_owner(L)};
    pour_table(&to, table);
    push_buffer(L, to.packed);
    return 1;
}

static void take_into(lua_State *L, cursor *from, void *into, size_t size)
{
    memcpy(into, take_bytes(L, from, size), size);
}

static size_t take_count(lua_State *L, cursor *from)
{
    uint64_t count;
    take_into(L, from, &count, sizeof count);
    return count;
}

/* Pushes the memory of the list. */
static fos_names take_names(lua_State *L, cursor *from)
{
    size_t count = take_count(L, from);
    const char **names = push_memory(L, count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = take_bytes(L, from, take_count(L, from));
    return (fos_names){names, count};
}

static int unpack_table(lua_State *L)
{
    cursor from;
    from.at = luaL_checklstring(L, 1, &from.left);
    size_t rows = take_count(L, &from);
    fos_names names = take_names(L, &from), classes = take_names(L, &from);
    fos_error error;
    fos_table *table = push_new_table(L, rows, names);
    if (fos_table_set_classes(table, classes, &error))
        raise_error(L, &error);
    for (size_t c = 0; c < table->columns; c++) {
        bool is_categorical = take_count(L, &from);
        fos_names categories = take_names(L, &from);
        if (is_categorical && fos_table_set_categories(table, c, categories, &error))
            raise_error(L, &error);
        lua_pop(L, 1);
    }
    take_into(L, &from, table->values, rows * table->columns * sizeof *table->values);
    take_into(L, &from, table->label, rows * sizeof *table->label);
    take_into(L, &from, table->group, rows * sizeof *table->group);
    fos_names target = take_names(L, &from);
    if (target.count && fos_table_set_target(table, target.items[0], &error))
        raise_error(L, &error);
    if (target.count)
        take_into(L, &from, table->target, rows * sizeof *table->target);
    lua_pop(L, 1);
    if (take_count(L, &from)) {
        if (fos_table_add_events(table, &error))
            raise_error(L, &error);
        take_into(L, &from, table->event, rows * sizeof *table->event);
    }
    size_t side = take_count(L, &from);
    if (side)
        take_into(L, &from, add_pictures(L, table, side), rows * side * side);
    return 1;
}

const luaL_Reg parcel_functions[] = {{"table_key", table_key},
                                     {"pack_table", pack_table},
                                     {"unpack_table", unpack_table},

                                     {NULL, NULL}};
