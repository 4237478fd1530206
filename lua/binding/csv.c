/* Writing CSV in which users' text stays text, a block of rows at a time. */
#include "packed.h"

#include "lib/sheet/printing.h"

#include <math.h>
#include <string.h>

enum { SINGLE_DIGITS = 7, USUAL_DIGITS = 15, ALL_DIGITS = 17 };

/* A spreadsheet would run such a cell, unless it is a number. Apostrophes may guard it already. */
static bool is_formula(lua_State *L, const char *text, size_t length)
{
    size_t at = 0;
    while (at < length && text[at] == '\'')
        at++;
    if (at + 1 >= length)
        return false;
    char c = text[at];
    if (c != '=' && c != '+' && c != '-' && c != '@' && c != '\t' && c != '\r')
        return false;
    lua_pushlstring(L, text, length);
    bool is_number = lua_isnumber(L, -1);
    lua_pop(L, 1);
    return !is_number;
}

static char *print_text(lua_State *L, char *to, const char *text, size_t length)
{
    static const bool needs_quotes[256] = {
        [','] = true, [';'] = true, ['"'] = true, ['\t'] = true, ['\r'] = true, ['\n'] = true};
    bool is_quoted = false;
    for (size_t i = 0; i < length; i++)
        is_quoted |= needs_quotes[(uint8_t)text[i]];
    if (is_quoted)
        *to++ = '"';
    if (is_formula(L, text, length))
        *to++ = '\'';
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            *to++ = '"';
        *to++ = text[i];
    }
    if (is_quoted)
        *to++ = '"';
    return to;
}

/* With a byte to spare, for what follows it. */
static size_t most_bytes(item cell)
{
    return FOS_NUMBER_BYTES + 1 + 2 * cell.length;
}

static char *print_cell(lua_State *L, char *to, item cell, int digits)
{
    if (cell.kind == STRING)
        return print_text(L, to, cell.text, cell.length);
    if (cell.kind == NUMBER)
        return isnan(cell.number) ? to : fos_print_number(to, cell.number, digits);
    return cell.kind == ABSENT ? to : fos_print_whole(to, cell.whole);
}

static int csv_cell(lua_State *L)
{
    item cell = item_of(L, 1);
    if (cell.kind == ABSENT || cell.kind == FLAG) {
        luaL_tolstring(L, 1, NULL);
        cell = item_of(L, -1);
    }
    luaL_Buffer text;
    char *start = luaL_buffinitsize(L, &text, most_bytes(cell));
    luaL_pushresultsize(&text, (size_t)(print_cell(L, start, cell, USUAL_DIGITS) - start));
    return 1;
}

static int csv_is_formula(lua_State *L)
{
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    lua_pushboolean(L, is_formula(L, text, length));
    return 1;
}

/* A foschia.CsvColumn. A list that it lacks has no state. */
typedef struct column {
    any_list values, rows, instead;
    const char *same; /* as it is written */
    size_t same_length;
    int digits;
} column;

static any_list push_list_field(lua_State *L, int table, const char *name)
{
    return lua_getfield(L, table, name) == LUA_TNIL ? (any_list){0} : check_list(L, -1);
}

/* Of the value on top of the stack. What it needs stays there. */
static column read_column(lua_State *L)
{
    int given = lua_gettop(L);
    column made = {0};
    luaL_checkstack(L, LUA_MINSTACK, "too many columns");
    if (!lua_istable(L, given)) {
        lua_pushcfunction(L, csv_cell);
        lua_insert(L, given);
        lua_call(L, 1, 1);
        made.same = lua_tolstring(L, -1, &made.same_length);
        return made;
    }
    lua_getfield(L, given, "values");
    made.values = check_list(L, -1);
    made.rows = push_list_field(L, given, "rows");
    made.instead = push_list_field(L, given, "instead");
    lua_getfield(L, given, "is_exact");
    made.digits = lua_toboolean(L, -1) ? ALL_DIGITS : USUAL_DIGITS;
    lua_getfield(L, given, "is_single");
    made.digits = lua_toboolean(L, -1) ? SINGLE_DIGITS : made.digits;
    lua_pushnil(L);
    if (made.instead.L && !made.instead.packed && !lua_next(L, made.instead.index))
        made.instead = (any_list){0};
    return made;
}

static item cell_of(const column *from, size_t row)
{
    item cell = from->instead.L ? item_at(&from->instead, row) : (item){.kind = ABSENT};
    if (cell.kind != ABSENT)
        return cell;
    return item_at(&from->values, from->rows.L ? (size_t)item_at(&from->rows, row).whole - 1 : row);
}

static int csv_lines(lua_State *L)
{
    enum { USUAL_CELL = 20 };
    size_t count = check_list(L, 1).count, first = check_position(L, 2, SIZE_MAX);
    size_t end = check_position(L, 3, SIZE_MAX) + 1;
    luaL_argcheck(L, count && first < end, 1, "has no cells");
    column *columns = push_memory(L, count, sizeof *columns);
    for (size_t c = 0; c < count; c++) {
        lua_geti(L, 1, (lua_Integer)c + 1);
        columns[c] = read_column(L);
    }
    luaL_Buffer lines;
    luaL_buffinitsize(L, &lines, (end - first) * count * USUAL_CELL);
    for (size_t row = first; row < end; row++)
        for (const column *own = columns; own < columns + count; own++) {
            item cell = own->same ? (item){.length = own->same_length} : cell_of(own, row);
            size_t most = most_bytes(cell);
            char *start =
                lines.size - lines.n >= most ? lines.b + lines.n : luaL_prepbuffsize(&lines, most);
            char *to = own->same ? (char *)memcpy(start, own->same, cell.length) + cell.length
                                 : print_cell(L, start, cell, own->digits);
            *to++ = own + 1 < columns + count ? ',' : '\n';
            luaL_addsize(&lines, (size_t)(to - start));
        }
    luaL_pushresult(&lines);
    return 1;
}

const luaL_Reg csv_functions[] = {
    {"csv_cell", csv_cell}, {"csv_lines", csv_lines}, {"is_formula", csv_is_formula}, {NULL, NULL}};
