/* Tables of features. */
#include "arrays.h"
#include "packed.h"

#include "lib/sheet/printing.h"
#include "lib/table/order.h"

#include <foschia/sheet.h>

#include <math.h>
#include <string.h>
#include <xxhash.h>

static void release_table(void *table)
{
    fos_table_free(table);
}

fos_table **push_table_owner(lua_State *L)
{
    return (fos_table **)push_owner(L, TABLE, release_table);
}

fos_table *push_new_table(lua_State *L, size_t rows, fos_names names)
{
    fos_error error;
    fos_table **table = push_table_owner(L);
    *table = fos_table_new(rows, names.count, names.items, &error);
    if (!*table)
        raise_error(L, &error);
    return *table;
}

uint8_t *add_pictures(lua_State *L, fos_table *table, size_t side)
{
    fos_error error;
    uint8_t *pictures = side ? fos_table_add_pictures(table, side, &error) : NULL;
    if (side && !pictures)
        raise_error(L, &error);
    return pictures;
}

static int new_table(lua_State *L)
{
    lua_Integer rows = luaL_checkinteger(L, 1);
    luaL_argcheck(L, rows >= 0, 1, "negative");
    push_new_table(L, (size_t)rows, check_names(L, 2));
    return 1;
}

static int table_read_numbers(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    const fos_sheet *sheet = check_owned(L, 2, SHEET);
    luaL_argcheck(L, fos_sheet_rows(sheet) == table->rows, 2, "has other rows than the table");
    size_t count;
    const size_t *columns = check_positions(L, 3, fos_sheet_columns(sheet), &count);
    luaL_argcheck(L, count == table->columns, 3, "one for each column");
    bool *failed = push_memory(L, count, sizeof *failed);
    fos_sheet_all_numbers(sheet, columns, count, table->values, failed);
    lua_newtable(L);
    for (size_t c = 0; c < count; c++) {
        fos_error error;
        if (failed[c] && fos_sheet_numbers(sheet, columns[c], fos_table_column(table, c), &error)) {
            lua_pushstring(L, error.message);
            lua_rawseti(L, -2, (lua_Integer)c + 1);
        }
    }
    return 1;
}

static int table_set_numbers(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    double *values = fos_table_column(table, check_position(L, 2, table->columns));
    if (test_array(L, 3)) {
        read_array(L, 3, values, table->rows);
    } else {
        any_list given = check_list(L, 3);
        for (size_t r = 0; r < table->rows; r++)
            values[r] = number_at(&given, r);
    }
    for (size_t r = 0; r < table->rows; r++)
        luaL_argcheck(L, !isinf(values[r]), 3, "infinite");
    return 0;
}

static int table_set_categories(lua_State *L)
{
    fos_table *table = check_owned(L, 1, TABLE);
    size_t column = check_position(L, 2, table->columns);
    fos_names categories = check_names(L, 3);
    any_list codes = check_list(L, 4);
    luaL_argcheck(L, codes.count == table->rows, 4, "one for each row");
    fos_error error;
    if (fos_table_set_categories(table, column, categories, &error))
        raise_error(L, &error);
    double *values = fos_table_column(table, column), of_level[UINT8_MAX + 1];
    bool is_known[UINT8_MAX + 1] = {false};
    size_t levels;
    const uint8_t *level = codes_of(&codes, &levels);
    for (size_t r = 0; r < codes.count; r++) {
        size_t own = level ? level[r] : 0;
        if (!is_known[own]) {
            size_t code = position_at(&codes, r, categories.count + 1);
            of_level[own] = code < categories.count ? (double)code : NAN;
            is_known[own] = level;
        }
        values[r] = of_level[own];
    }
    return 0;
}

static int table_categories(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    fos_names categories = table->categories[check_position(L, 2, table->columns)];
    if (!categories.items)
        return 0;
    push_names(L, categories.items, categories.count);
    return 1;
}

static int table_rows(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)((fos_table *)check_owned(L, 1, TABLE))->rows);
    return 1;
}

static int table_names(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    push_names(L, table->names, table->columns);
    return 1;
}

static int table_value(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t row = check_position(L, 2, table->rows), column = check_position(L, 3, table->columns);
    lua_pushnumber(L, fos_table_column(table, column)[row]);
    return 1;
}

static int table_column(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    push_packed_numbers(L, fos_table_column(table, check_position(L, 2, table->columns)),
                        sizeof(double), table->rows);
    return 1;
}

static int table_picture_side(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    lua_pushinteger(L, (lua_Integer)table->picture_side);
    return table->picture_side > 0;
}

static int table_picture(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    luaL_argcheck(L, table->picture_side, 1, "has no pictures");
    lua_pushlstring(L, (const char *)table->picture[check_position(L, 2, table->rows)],
                    table->picture_side * table->picture_side);
    return 1;
}

static int table_format_row(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t row = check_position(L, 2, table->rows);
    enum { BATCH = 64 };
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (size_t first = 0; first < table->columns; first += BATCH) {
        size_t count = table->columns - first < BATCH ? table->columns - first : BATCH;
        double values[BATCH];
        fos_short_text texts[BATCH];
        for (size_t c = 0; c < count; c++)
            values[c] = fos_table_column(table, first + c)[row];
        fos_spell_numbers(values, count, 17, texts, 1);
        char *start = luaL_prepbuffsize(&line, count * (sizeof *texts + 1)), *to = start;
        for (size_t c = 0; c < count; c++) {
            *to = ',';
            to = fos_print_short(to + (first + c > 0), texts + c);
        }
        luaL_addsize(&line, (size_t)(to - start));
    }
    luaL_pushresult(&line);
    return 1;
}

static int table_first_equals(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    fos_keyed *hashes = push_scratch(L, table->rows, 2 * sizeof *hashes);
    for (size_t c = 0; c < table->columns; c++)
        for (size_t r = 0; r < table->rows; r++)
            hashes[r].key =
                XXH3_64bits_withSeed(fos_table_column(table, c) + r, sizeof(double), hashes[r].key);
    for (size_t r = 0; r < table->rows; r++)
        hashes[r].row = (uint32_t)r;
    fos_sort_keyed(hashes, hashes + table->rows, table->rows);
    lua_createtable(L, (int)table->rows, 0);
    lua_Integer distinct = 0;
    for (size_t i = 0, first = 0; i < table->rows; i++) {
        first = hashes[i].key == hashes[first].key ? first : i;
        distinct += first == i;
        lua_pushinteger(L, (lua_Integer)hashes[first].row + 1);
        lua_rawseti(L, -2, (lua_Integer)hashes[i].row + 1);
    }
    lua_pushinteger(L, distinct);
    return 2;
}

static int table_rows_with_gaps(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t *gaps = push_scratch(L, table->rows, sizeof *gaps);
    for (size_t c = 0; c < table->columns; c++)
        for (size_t r = 0; r < table->rows; r++)
            gaps[r] += isnan(fos_table_column(table, c)[r]) != 0;
    lua_newtable(L);
    lua_Integer listed = 0;
    for (size_t r = 0; r < table->rows; r++) {
        if (gaps[r]) {
            lua_pushinteger(L, (lua_Integer)r + 1);
            lua_rawseti(L, -2, ++listed);
        }
    }
    return 1;
}

static int table_has_values(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t at = 0, count = table->rows * table->columns;
    while (at < count && isnan(table->values[at]))
        at++;
    lua_pushboolean(L, at < count);
    return 1;
}

static int table_gaps_by_column(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    lua_createtable(L, (int)table->columns, 0);
    for (size_t c = 0; c < table->columns; c++) {
        lua_Integer gaps = 0;
        for (size_t r = 0; r < table->rows; r++)
            gaps += isnan(fos_table_column(table, c)[r]) != 0;
        lua_pushinteger(L, gaps);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

static int table_take(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    lua_settop(L, 3);
    size_t count = 0, *columns = NULL;
    const size_t *rows = lua_isnil(L, 2) ? NULL : check_positions(L, 2, table->rows, &count);
    fos_names names = {0};
    fos_error error;
    if (!lua_isnil(L, 3)) {
        names = check_names(L, 3);
        columns = push_memory(L, names.count, sizeof *columns);
        if (fos_table_find(table, names.items, names.count, columns, &error))
            raise_error(L, &error);
    }
    fos_table **part = push_table_owner(L);
    *part = fos_table_take(table, rows, count, columns, names.count, &error);
    if (!*part)
        raise_error(L, &error);
    return 1;
}

void read_positions(lua_State *L, int index, size_t bound, uint32_t *values, size_t rows)
{
    any_list given = check_list(L, index);
    luaL_argcheck(L, given.count == rows, index, "one for each row");
    for (size_t r = 0; r < rows; r++)
        values[r] = (uint32_t)position_at(&given, r, bound);
}

static int table_set_groups(lua_State *L)
{
    fos_table *table = check_owned(L, 1, TABLE);
    read_positions(L, 2, UINT32_MAX, table->group, table->rows);
    return 0;
}

static int table_label(lua_State *L)
{
    lua_settop(L, 4);
    fos_table *table = check_owned(L, 1, TABLE);
    fos_names classes = check_names(L, 2);
    read_positions(L, 3, classes.count, table->label, table->rows);
    read_positions(L, 4, UINT32_MAX, table->group, table->rows);
    fos_error error;
    if (fos_table_set_classes(table, classes, &error))
        raise_error(L, &error);
    return 0;
}

static int table_set_target(lua_State *L)
{
    fos_table *table = check_owned(L, 1, TABLE);
    const char *name = luaL_checkstring(L, 2);
    bool has_events = !lua_isnoneornil(L, 4);
    size_t count;
    const double *values = check_numbers(L, 3, &count);
    luaL_argcheck(L, count == table->rows, 3, "one for each row");
    for (size_t r = 0; r < count; r++)
        luaL_argcheck(L, isfinite(values[r]), 3, "not finite");
    fos_error error;
    if (fos_table_set_target(table, name, &error))
        raise_error(L, &error);
    memcpy(table->target, values, count * sizeof *values);
    table->event = NULL;
    if (!has_events)
        return 0;
    if (fos_table_add_events(table, &error))
        raise_error(L, &error);
    any_list events = check_list(L, 4);
    for (size_t r = 0; r < count; r++) {
        item own = item_at(&events, r);
        luaL_argcheck(L, own.kind == FLAG, 4, "true or false for each row");
        table->event[r] = own.whole;
    }
    return 0;
}

/* Puts a part's values, and its pictures if there is room, with their first at a row and column. */
static void paste(fos_table *whole, uint8_t *pictures, const fos_table *part, size_t row,
                  size_t column)
{
    size_t area = part->picture_side * part->picture_side;
    for (size_t c = 0; c < part->columns; c++)
        memcpy(fos_table_column(whole, column + c) + row, fos_table_column(part, c),
               part->rows * sizeof *part->values);
    for (size_t r = 0; pictures && r < part->rows; r++)
        memcpy(pictures + (row + r) * area, part->picture[r], area);
}

static int stack_tables(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const fos_table *first = check_owned_item(L, 1, 0, TABLE);
    size_t parts = lua_rawlen(L, 1), rows = 0, side = first->picture_side;
    for (size_t p = 0; p < parts; p++) {
        const fos_table *part = check_owned_item(L, 1, p, TABLE);
        luaL_argcheck(L, part->columns == first->columns && part->picture_side == side, 1,
                      "unlike tables");
        rows += part->rows;
    }
    fos_table *whole = push_new_table(L, rows, (fos_names){first->names, first->columns});
    uint8_t *pictures = add_pictures(L, whole, side);
    for (size_t p = 0, start = 0; p < parts; p++) {
        const fos_table *part = check_owned_item(L, 1, p, TABLE);
        paste(whole, pictures, part, start, 0);
        start += part->rows;
    }
    return 1;
}

static int join_tables(lua_State *L)
{
    const fos_table *left = check_owned(L, 1, TABLE), *right = check_owned(L, 2, TABLE);
    luaL_argcheck(L, left->rows == right->rows, 2, "has other rows");
    size_t split = left->columns, columns = split + right->columns;
    const char **names = push_memory(L, columns, sizeof *names);
    for (size_t c = 0; c < columns; c++)
        names[c] = c < split ? left->names[c] : right->names[c - split];
    fos_table *joined = push_new_table(L, left->rows, (fos_names){names, columns});
    paste(joined, add_pictures(L, joined, left->picture_side), left, 0, 0);
    paste(joined, NULL, right, 0, split);
    fos_error error;
    for (size_t c = 0; c < columns; c++) {
        fos_names categories = c < split ? left->categories[c] : right->categories[c - split];
        if (categories.items && fos_table_set_categories(joined, c, categories, &error))
            raise_error(L, &error);
    }
    return 1;
}

const luaL_Reg table_methods[] = {{"rows", table_rows},
                                  {"names", table_names},
                                  {"value", table_value},
                                  {"column", table_column},
                                  {"picture_side", table_picture_side},
                                  {"picture", table_picture},
                                  {"format_row", table_format_row},
                                  {"first_equals", table_first_equals},
                                  {"rows_with_gaps", table_rows_with_gaps},
                                  {"has_values", table_has_values},
                                  {"gaps_by_column", table_gaps_by_column},
                                  {"take", table_take},
                                  {"set_groups", table_set_groups},
                                  {"label", table_label},
                                  {"set_target", table_set_target},
                                  {"read_numbers", table_read_numbers},
                                  {"set_numbers", table_set_numbers},
                                  {"set_categories", table_set_categories},
                                  {"categories", table_categories},
                                  {NULL, NULL}};

const luaL_Reg table_functions[] = {{"new_table", new_table},
                                    {"stack_tables", stack_tables},
                                    {"join_tables", join_tables},
                                    {NULL, NULL}};
