/* Sheets of text. */
#include "packed.h"

#include <foschia/reader.h>

#include <string.h>
#include <xxhash.h>

static void release_sheet(void *sheet)
{
    fos_sheet_free(sheet);
}

static int read_sheet(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    bool is_text = false;
    fos_sheet_options options = {luaL_optstring(L, 2, NULL), luaL_optstring(L, 3, NULL), &is_text};
    fos_error error;
    void **sheet = push_owner(L, SHEET, release_sheet);
    *sheet = fos_read_sheet_as(binding_registry(L), path, options, &error);
    if (!*sheet)
        raise_error(L, &error);
    lua_pushboolean(L, is_text);
    return 2;
}

static int parse_sheet(lua_State *L)
{
    fos_file file = {.path = luaL_checkstring(L, 1)};
    file.bytes = (const unsigned char *)luaL_checklstring(L, 2, &file.size);
    luaL_argcheck(L, file.size, 2, "empty");
    fos_error error;
    void **sheet = push_owner(L, SHEET, release_sheet);
    *sheet = fos_parse_sheet(binding_registry(L), &file, &error);
    if (!*sheet)
        raise_error(L, &error);
    return 1;
}

static int sheet_rows(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)fos_sheet_rows(check_owned(L, 1, SHEET)));
    return 1;
}

static int sheet_names(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    lua_newtable(L);
    for (size_t c = 0; c < fos_sheet_columns(sheet); c++) {
        lua_pushstring(L, fos_sheet_name(sheet, c));
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

static int sheet_cell(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    const char *cell = fos_sheet_cell(sheet, check_position(L, 2, fos_sheet_rows(sheet)),
                                      check_position(L, 3, fos_sheet_columns(sheet)));
    lua_pushstring(L, cell);
    lua_pushboolean(L, fos_cell_is_missing(cell));
    return 2;
}

static int sheet_line(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    size_t row = check_position(L, 2, fos_sheet_rows(sheet));
    lua_pushinteger(L, (lua_Integer)fos_sheet_line(sheet, row));
    return 1;
}

static item give_line(const void *sheet, size_t row)
{
    return (item){INTEGER, .whole = (lua_Integer)fos_sheet_line(sheet, row)};
}

static int sheet_lines(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    return push_packed(L, fos_sheet_rows(sheet), give_line, sheet);
}

static int sheet_uses(lua_State *L)
{
    static const char *const words[] = {[FOS_USE_UNSTATED] = "",
                                        [FOS_USE_CATEGORIES] = "categories",
                                        [FOS_USE_OUTPUT] = "output",
                                        [FOS_USE_NONE] = "unused"};
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    lua_newtable(L);
    for (size_t c = 0; c < fos_sheet_columns(sheet); c++) {
        lua_pushstring(L, words[fos_sheet_use(sheet, c)]);
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    return 1;
}

typedef struct sheet_column {
    const fos_sheet *sheet;
    size_t column;
    bool as_written, *has_apostrophe;
    const size_t *firsts; /* the row in which each code first occurs */
} sheet_column;

static item give_cell(const void *from, size_t row)
{
    const sheet_column *of = from;
    const char *cell = fos_sheet_cell(of->sheet, row, of->column);
    *of->has_apostrophe |= *cell == '\'';
    return (item){STRING, .text = cell,
                  .length = of->as_written || !fos_cell_is_missing(cell) ? strlen(cell) : 0};
}

static item give_first_cell(const void *from, size_t code)
{
    return give_cell(from, ((const sheet_column *)from)->firsts[code]);
}

static int sheet_texts(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    bool has_apostrophe = false;
    size_t rows = fos_sheet_rows(sheet), firsts[FOS_MAX_SHEET_CODES];
    sheet_column of = {sheet, check_position(L, 2, fos_sheet_columns(sheet)), lua_toboolean(L, 3),
                       &has_apostrophe, firsts};
    uint8_t *codes = push_scratch(L, rows, 1);
    size_t levels = fos_sheet_codes(sheet, of.column, codes, firsts);
    if (levels ? !push_packed_by_codes(L, rows, codes, levels, give_first_cell, &of)
               : !push_packed(L, rows, give_cell, &of))
        raise_no_memory(L);
    lua_pushboolean(L, has_apostrophe);
    return 2;
}

static int sheet_clear(lua_State *L)
{
    fos_sheet *sheet = check_owned(L, 1, SHEET);
    size_t column = check_position(L, 2, fos_sheet_columns(sheet));
    fos_names words = check_names(L, 3);
    for (size_t i = 0; i < words.count; i++)
        fos_sheet_clear(sheet, column, words.items[i]);
    return 0;
}

static int sheet_empty_rows(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    size_t count;
    const size_t *columns = check_positions(L, 2, fos_sheet_columns(sheet), &count);
    lua_newtable(L);
    for (size_t r = 0; r < fos_sheet_rows(sheet); r++) {
        size_t c = 0;
        while (c < count && fos_cell_is_missing(fos_sheet_cell(sheet, r, columns[c])))
            c++;
        if (c == count) {
            lua_pushboolean(L, true);
            lua_rawseti(L, -2, (lua_Integer)r + 1);
        }
    }
    return 1;
}

static int sum_of_rows(lua_State *L)
{
    const fos_sheet *sheet = check_owned(L, 1, SHEET);
    uint64_t sum = 0;
    for (size_t r = 0; r < fos_sheet_rows(sheet); r++) {
        uint64_t hash = 0;
        for (size_t c = 0; c < fos_sheet_columns(sheet); c++) {
            const char *cell = fos_sheet_cell(sheet, r, c);
            hash = XXH3_64bits_withSeed(cell, strlen(cell), hash);
        }
        sum += hash;
    }
    lua_pushinteger(L, (lua_Integer)sum);
    return 1;
}

static void add_text(fos_sheet *to, const char *text)
{
    fos_sheet_add_cell(to, text, strlen(text));
}

static int sheet_of_texts(lua_State *L)
{
    fos_names texts = check_names(L, 1);
    fos_error error;
    fos_sheet **sheet = (fos_sheet **)push_owner(L, SHEET, release_sheet);
    *sheet = fos_sheet_new(false, &error);
    int status = *sheet ? 0 : -1;
    for (size_t line = 0; status == 0 && line <= texts.count; line++) {
        add_text(*sheet, line ? texts.items[line - 1] : "text");
        add_text(*sheet, "-"); /* or an empty text would make no row */
        status = fos_sheet_end_row(*sheet, line, &error);
    }
    if (status || fos_sheet_finish(*sheet, &error))
        raise_error(L, &error);
    return 1;
}

static int stack_sheets(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TTABLE);
    const fos_sheet *first = check_owned_item(L, 1, 0, SHEET);
    size_t columns = fos_sheet_columns(first);
    fos_error error;
    fos_sheet **stack = (fos_sheet **)push_owner(L, SHEET, release_sheet);
    *stack = fos_sheet_new(false, &error);
    for (size_t c = 0; *stack && c < columns; c++)
        add_text(*stack, fos_sheet_name(first, c));
    int status = *stack ? fos_sheet_end_row(*stack, 1, &error) : -1;
    for (size_t i = 0; i < lua_rawlen(L, 1); i++) {
        const fos_sheet *part = check_owned_item(L, 1, i, SHEET);
        luaL_argcheck(L, fos_sheet_columns(part) == columns, 1, "sheets of different widths");
        for (size_t r = 0; status == 0 && r < fos_sheet_rows(part); r++) {
            for (size_t c = 0; c < columns; c++)
                add_text(*stack, fos_sheet_cell(part, r, c));
            status = fos_sheet_end_row(*stack, fos_sheet_line(part, r), &error);
        }
    }
    if (status || fos_sheet_finish(*stack, &error))
        raise_error(L, &error);
    for (size_t c = 0; c < fos_sheet_columns(*stack); c++)
        fos_sheet_set_use(*stack, c, fos_sheet_use(first, c));
    return 1;
}

const luaL_Reg sheet_methods[] = {{"rows", sheet_rows},
                                  {"names", sheet_names},
                                  {"uses", sheet_uses},
                                  {"cell", sheet_cell},
                                  {"line", sheet_line},
                                  {"lines", sheet_lines},
                                  {"texts", sheet_texts},
                                  {"clear", sheet_clear},
                                  {"empty_rows", sheet_empty_rows},
                                  {NULL, NULL}};

const luaL_Reg sheet_functions[] = {{"read_sheet", read_sheet},
                                    {"parse_sheet", parse_sheet},
                                    {"sheet_of_texts", sheet_of_texts},
                                    {"sum_of_rows", sum_of_rows},
                                    {"stack_sheets", stack_sheets},

                                    {NULL, NULL}};
