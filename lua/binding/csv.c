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
    if (cell.kind == NUMBER) {
        fos_short_text text;
        fos_spell_numbers(&cell.number, 1, digits, &text, 1);
        return fos_print_short(to, &text);
    }
    return cell.kind == ABSENT ? to : fos_print_whole(to, cell.whole);
}

/* Any value but a number or a text is written as `tostring` has it, which stays on the stack. */
static item cell_at(lua_State *L, int index)
{
    item cell = item_of(L, index);
    if (cell.kind != ABSENT && cell.kind != FLAG)
        return cell;
    luaL_tolstring(L, index, NULL);
    return item_of(L, -1);
}

static int csv_cell(lua_State *L)
{
    item cell = cell_at(L, 1);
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

/* The length of a cell that does not fit, and is written only when its line is. */
enum { TOO_LONG = UINT8_MAX };

static void spell_cell(lua_State *L, item cell, int digits, fos_short_text *text)
{
    char written[FOS_NUMBER_BYTES + 2 * sizeof *text];
    size_t length = cell.length > sizeof text->bytes
                        ? TOO_LONG
                        : (size_t)(print_cell(L, written, cell, digits) - written);
    if (length <= sizeof text->bytes)
        memcpy(text->bytes, written, sizeof text->bytes);
    text->length = length <= sizeof text->bytes ? (uint8_t)length : TOO_LONG;
}

/* A foschia.CsvColumn. A list that it lacks has no state. */
typedef struct column {
    any_list values, rows, instead;
    item same;
    int digits;
    const double *doubles;
    const uint8_t *codes;
    fos_short_text *levels; /* spelt once: the cell of each code, or the same for all */
} column;

static any_list push_list_field(lua_State *L, int table, const char *name)
{
    return lua_getfield(L, table, name) == LUA_TNIL ? (any_list){0} : check_list(L, -1);
}

/* Of the value on top of the stack, for so many lines. What it needs stays there. */
static column read_column(lua_State *L, size_t lines)
{
    int given = lua_gettop(L);
    column made = {.digits = USUAL_DIGITS};
    luaL_checkstack(L, LUA_MINSTACK, "too many columns");
    if (!lua_istable(L, given)) {
        made.same = cell_at(L, given);
        made.levels = push_memory(L, 1, sizeof *made.levels);
        spell_cell(L, made.same, made.digits, made.levels);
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
    enum { FEWEST_REPEATS = 16 };
    size_t levels;
    made.doubles = doubles_of(&made.values);
    made.codes = codes_of(&made.values, &levels);
    if (made.codes && levels * FEWEST_REPEATS < lines) {
        made.levels = push_memory(L, levels, sizeof *made.levels);
        for (size_t code = 0; code < levels; code++)
            spell_cell(L, level_at(&made.values, code), made.digits, made.levels + code);
    }
    return made;
}

static size_t position_of(const column *from, size_t row)
{
    return from->rows.L ? (size_t)item_at(&from->rows, row).whole - 1 : row;
}

static item cell_of(const column *from, size_t row)
{
    item cell = from->instead.L ? item_at(&from->instead, row) : from->same;
    return cell.kind != ABSENT ? cell : item_at(&from->values, position_of(from, row));
}

enum { MOST_ROWS = 64 };

/* Each spells a column's cells in some rows, into texts that lie `stride` apart. */
static void spell_levels(const column *from, size_t first, size_t rows, fos_short_text *texts,
                         size_t stride)
{
    for (size_t i = 0; i < rows; i++) {
        size_t at = position_of(from, first + i);
        texts[i * stride] = !from->codes              ? *from->levels
                            : at < from->values.count ? from->levels[from->codes[at]]
                                                      : (fos_short_text){0};
    }
}

static void spell_doubles(const column *from, size_t first, size_t rows, fos_short_text *texts,
                          size_t stride)
{
    double numbers[MOST_ROWS];
    bool are_in_place = !from->rows.L && !from->codes && first + rows <= from->values.count;
    for (size_t i = 0; i < rows && !are_in_place; i++) {
        size_t at = position_of(from, first + i);
        numbers[i] =
            at < from->values.count ? from->doubles[from->codes ? from->codes[at] : at] : NAN;
    }
    fos_spell_numbers(are_in_place ? from->doubles + first : numbers, rows, from->digits, texts,
                      stride);
}

static void spell_items(const column *from, size_t first, size_t rows, fos_short_text *texts,
                        size_t stride)
{
    double numbers[MOST_ROWS];
    fos_short_text spelt[MOST_ROWS];
    size_t places[MOST_ROWS], found = 0;
    for (size_t i = 0; i < rows; i++) {
        item cell = cell_of(from, first + i);
        if (cell.kind == NUMBER) {
            places[found] = i;
            numbers[found++] = cell.number;
        } else {
            spell_cell(from->values.L, cell, from->digits, texts + i * stride);
        }
    }
    if (found)
        fos_spell_numbers(numbers, found, from->digits, spelt, 1);
    for (size_t i = 0; i < found; i++)
        texts[places[i] * stride] = spelt[i];
}

static void spell_column(const column *from, size_t first, size_t rows, fos_short_text *texts,
                         size_t stride)
{
    if (from->levels && !from->instead.L)
        spell_levels(from, first, rows, texts, stride);
    else if (from->doubles && !from->instead.L)
        spell_doubles(from, first, rows, texts, stride);
    else
        spell_items(from, first, rows, texts, stride);
}

static void add_line(luaL_Buffer *lines, const column *columns, size_t count, size_t row,
                     const fos_short_text *texts)
{
    size_t room = count * (sizeof *texts + 1);
    char *start = luaL_prepbuffsize(lines, room), *to = start;
    for (size_t c = 0; c < count; c++) {
        if (texts[c].length == TOO_LONG) {
            item cell = cell_of(columns + c, row);
            luaL_addsize(lines, (size_t)(to - start));
            start = luaL_prepbuffsize(lines, room + most_bytes(cell));
            to = print_cell(lines->L, start, cell, columns[c].digits);
        } else {
            to = fos_print_short(to, texts + c);
        }
        *to++ = ',';
    }
    to[-1] = '\n';
    luaL_addsize(lines, (size_t)(to - start));
}

/* Cells are spelt down each column, where they are alike, in blocks that stay in the cache. */
static int csv_lines(lua_State *L)
{
    enum { STREAM = 4, FEWEST_ROWS = 16, BLOCK_CELLS = 1 << 15, BYTES_A_WRITE = 1 << 18 };
    size_t count = check_list(L, 1).count, first = check_position(L, 2, SIZE_MAX);
    size_t end = check_position(L, 3, SIZE_MAX) + 1;
    luaL_argcheck(L, count && first < end, 1, "has no cells");
    const luaL_Stream *stream =
        lua_isnoneornil(L, STREAM) ? NULL : luaL_checkudata(L, STREAM, LUA_FILEHANDLE);
    luaL_argcheck(L, !stream || stream->closef, STREAM, "is closed");
    size_t rows = MOST_ROWS;
    while (rows > FEWEST_ROWS && rows * count > BLOCK_CELLS)
        rows /= 2;
    rows = rows < end - first ? rows : end - first;
    column *columns = push_memory(L, count, sizeof *columns);
    fos_short_text *texts = push_memory(L, rows * count, sizeof *texts);
    for (size_t c = 0; c < count; c++) {
        lua_geti(L, 1, (lua_Integer)c + 1);
        columns[c] = read_column(L, end - first);
    }
    luaL_Buffer lines;
    luaL_buffinit(L, &lines);
    for (; first < end; first += rows) {
        rows = rows < end - first ? rows : end - first;
        for (size_t c = 0; c < count; c++)
            spell_column(columns + c, first, rows, texts + c, count);
        for (size_t r = 0; r < rows; r++) {
            add_line(&lines, columns, count, first + r, texts + r * count);
            size_t size = luaL_bufflen(&lines);
            if (stream && (size >= BYTES_A_WRITE || first + r + 1 == end)) {
                if (fwrite(luaL_buffaddr(&lines), 1, size, stream->f) != size)
                    return luaL_fileresult(L, false, NULL);
                luaL_buffsub(&lines, size);
            }
        }
    }
    luaL_pushresult(&lines);
    return 1;
}

const luaL_Reg csv_functions[] = {
    {"csv_cell", csv_cell}, {"csv_lines", csv_lines}, {"is_formula", csv_is_formula}, {NULL, NULL}};
