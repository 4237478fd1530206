/* A table of features as bytes, for another rank, or as a key. One walk serves both, so whatever a
 * task can see of a table is in its key. */
#include "transfer.h"

#include <string.h>

typedef struct sink {
    lua_State *L;
    buffer *packed; /* NULL if only the key is wanted */
    fos_key key;
} sink;

static void pour(sink *to, const void *poured, size_t size)
{
    if (to->packed)
        append_bytes(to->L, to->packed, poured, size);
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
    pour_count(to, table->picture_side);
    for (size_t r = 0; table->picture_side && r < table->rows; r++)
        pour(to, table->picture[r], table->picture_side * table->picture_side);
}

static int table_key(lua_State *L)
{
    sink to = {.L = L};
    pour_table(&to, check_owned(L, 1, TABLE));
    push_key(L, to.key);
    return 1;
}

static int pack_table(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    sink to = {.L = L, .packed = push_buffer_owner(L)};
    pour_table(&to, table);
    lua_pushlstring(L, to.packed->start, to.packed->size);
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
    fos_table **owner = push_table_owner(L);
    fos_table *table = *owner = fos_table_new(rows, names.count, names.items, &error);
    if (!table || fos_table_set_classes(table, classes, &error))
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
    size_t side = take_count(L, &from);
    if (side) {
        uint8_t *pictures = fos_table_add_pictures(table, side, &error);
        if (!pictures)
            raise_error(L, &error);
        take_into(L, &from, pictures, rows * side * side);
    }
    return 1;
}

static const fos_table *check_part(lua_State *L, size_t index)
{
    lua_rawgeti(L, 1, (lua_Integer)index + 1);
    const fos_table *part = check_owned(L, -1, TABLE);
    lua_pop(L, 1);
    return part;
}

static int stack_tables(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const fos_table *first = check_part(L, 0);
    size_t parts = lua_rawlen(L, 1), rows = 0, side = first->picture_side;
    for (size_t p = 0; p < parts; p++) {
        const fos_table *part = check_part(L, p);
        luaL_argcheck(L, part->columns == first->columns && part->picture_side == side, 1,
                      "unlike tables");
        rows += part->rows;
    }
    fos_error error;
    fos_table **owner = push_table_owner(L);
    fos_table *whole = *owner = fos_table_new(rows, first->columns, first->names, &error);
    uint8_t *pictures = whole && side ? fos_table_add_pictures(whole, side, &error) : NULL;
    if (!whole || (side && !pictures))
        raise_error(L, &error);
    for (size_t p = 0, start = 0; p < parts; p++) {
        const fos_table *part = check_part(L, p);
        for (size_t c = 0; c < part->columns; c++)
            memcpy(fos_table_column(whole, c) + start, fos_table_column(part, c),
                   part->rows * sizeof *part->values);
        for (size_t r = 0; pictures && r < part->rows; r++)
            memcpy(pictures + (start + r) * side * side, part->picture[r], side * side);
        start += part->rows;
    }
    return 1;
}

void open_parcels(lua_State *L)
{
    static const luaL_Reg functions[] = {{"table_key", table_key},
                                         {"pack_table", pack_table},
                                         {"unpack_table", unpack_table},
                                         {"stack_tables", stack_tables},
                                         {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
