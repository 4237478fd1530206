/* Plain data as bytes. A value is a tag and then its contents; a table is its list, then its other
 * keys in order, each with its value, then END. So equal data gives equal bytes, which can be
 * hashed, and decoding runs no code. Numbers are in the machine's byte order. */
#include "packed.h"
#include "transfer.h"

#include <stdlib.h>
#include <string.h>

enum { NIL = 'n', NO = 'f', YES = 't', WHOLE = 'i', REAL = 'd', TEXT = 's', OPEN = '{', END = '}' };
enum { PACKED_LIST = 'p' }; /* as a text of its bytes */
enum { MAX_DEPTH = 100 };

static void release_buffer(void *owned)
{
    free(((buffer *)owned)->start);
}

buffer *push_buffer_owner(lua_State *L)
{
    buffer *made = push_object(L, RESOURCE, sizeof *made, release_buffer);
    lua_toclose(L, -1);
    return made;
}

void append_bytes(buffer *to, const void *added, size_t size)
{
    if (size >= to->capacity - to->size) {
        size_t capacity = 2 * to->capacity + size + 256;
        char *start = to->has_failed ? NULL : realloc(to->start, capacity);
        to->has_failed = !start;
        if (!start)
            return;
        to->start = start;
        to->capacity = capacity;
    }
    memcpy(to->start + to->size, added, size);
    to->size += size;
}

void push_buffer(lua_State *L, const buffer *filled)
{
    if (filled->has_failed)
        raise_no_memory(L);
    lua_pushlstring(L, filled->start, filled->size);
}

const char *take_bytes(lua_State *L, cursor *from, size_t size)
{
    if (size > from->left)
        luaL_error(L, "the data ends too soon");
    from->at += size;
    from->left -= size;
    return from->at - size;
}

static void append_tagged(buffer *to, char tag, const void *contents, size_t size)
{
    append_bytes(to, &tag, 1);
    append_bytes(to, contents, size);
}

/* A whole number if `text` is NULL. The table keeps the text alive. */
typedef struct field {
    const char *text;
    lua_Integer number; /* or the text's length */
} field;

static int compare_fields(const void *first, const void *second)
{
    const field *a = first, *b = second;
    if (!a->text != !b->text)
        return a->text ? 1 : -1;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return a->text ? memcmp(a->text, b->text, (size_t)a->number) : 0;
}

/* Counts the keys that are not in the list, and writes them unless `fields` is NULL. */
static size_t list_fields(lua_State *L, int table, lua_Integer listed, field *fields)
{
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        field key = {0};
        if (lua_type(L, -2) == LUA_TSTRING)
            key = (field){lua_tostring(L, -2), (lua_Integer)lua_rawlen(L, -2)};
        else if (lua_isinteger(L, -2))
            key.number = lua_tointeger(L, -2);
        else
            luaL_error(L, "a key of plain data is a name or a whole number");
        if (!key.text && key.number >= 1 && key.number <= listed)
            continue;
        if (fields)
            fields[count] = key;
        count++;
    }
    return count;
}

static void pop_value(lua_State *L, buffer *to, int depth);

static void append_table(lua_State *L, buffer *to, int depth)
{
    int table = lua_gettop(L);
    if (depth == MAX_DEPTH)
        luaL_error(L, "plain data is nested at most %d deep, and never in itself", MAX_DEPTH);
    luaL_checkstack(L, 6, NULL);
    append_tagged(to, OPEN, "", 0);
    lua_Integer listed = 0;
    for (; lua_rawgeti(L, table, listed + 1) != LUA_TNIL; listed++)
        pop_value(L, to, depth + 1);
    pop_value(L, to, depth + 1); /* the nil ends the list */

    size_t count = list_fields(L, table, listed, NULL);
    field *fields = count ? push_memory(L, count, sizeof *fields) : NULL;
    if (count)
        qsort(fields, list_fields(L, table, listed, fields), sizeof *fields, compare_fields);
    for (size_t i = 0; i < count; i++) {
        if (fields[i].text)
            lua_pushlstring(L, fields[i].text, (size_t)fields[i].number);
        else
            lua_pushinteger(L, fields[i].number);
        lua_pushvalue(L, -1);
        pop_value(L, to, depth + 1);
        lua_rawget(L, table);
        pop_value(L, to, depth + 1);
    }
    append_tagged(to, END, "", 0);
    lua_settop(L, table);
}

static void pop_value(lua_State *L, buffer *to, int depth)
{
    int type = lua_type(L, -1);
    if (type == LUA_TNIL) {
        append_tagged(to, NIL, "", 0);
    } else if (type == LUA_TBOOLEAN) {
        append_tagged(to, lua_toboolean(L, -1) ? YES : NO, "", 0);
    } else if (lua_isinteger(L, -1)) {
        append_tagged(to, WHOLE, &(lua_Integer){lua_tointeger(L, -1)}, sizeof(lua_Integer));
    } else if (type == LUA_TNUMBER) {
        append_tagged(to, REAL, &(lua_Number){lua_tonumber(L, -1)}, sizeof(lua_Number));
    } else if (type == LUA_TSTRING) {
        uint64_t size = lua_rawlen(L, -1);
        append_tagged(to, TEXT, &size, sizeof size);
        append_bytes(to, lua_tostring(L, -1), size);
    } else if (luaL_testudata(L, -1, PACKED)) {
        uint64_t size = lua_rawlen(L, -1);
        append_tagged(to, PACKED_LIST, &size, sizeof size);
        append_bytes(to, lua_touserdata(L, -1), size);
    } else if (type == LUA_TTABLE) {
        append_table(L, to, depth);
    } else {
        luaL_error(L, "a %s is not plain data", lua_typename(L, type));
    }
    lua_pop(L, 1);
}

static int encode_plain(lua_State *L)
{
    lua_settop(L, 1);
    buffer *encoded = push_buffer_owner(L);
    lua_pushvalue(L, 1);
    pop_value(L, encoded, 0);
    push_buffer(L, encoded);
    return 1;
}

static int push_value(lua_State *L, cursor *from, int depth);

static void push_table(lua_State *L, cursor *from, int depth)
{
    if (depth == MAX_DEPTH)
        luaL_error(L, "the data is nested too deeply");
    luaL_checkstack(L, 4, NULL);
    lua_newtable(L);
    for (lua_Integer position = 1; push_value(L, from, depth + 1) != NIL; position++)
        lua_rawseti(L, -2, position);
    lua_pop(L, 1);
    while (!(from->left && *from->at == END)) {
        push_value(L, from, depth + 1);
        push_value(L, from, depth + 1);
        lua_rawset(L, -3);
    }
    take_bytes(L, from, 1);
}

/* Returns the tag. */
static int push_value(lua_State *L, cursor *from, int depth)
{
    char tag = *take_bytes(L, from, 1);
    union {
        lua_Integer whole;
        lua_Number real;
        uint64_t size;
    } word = {0};
    if (tag == WHOLE || tag == REAL || tag == TEXT || tag == PACKED_LIST)
        memcpy(&word, take_bytes(L, from, sizeof word), sizeof word);
    if (tag == NIL)
        lua_pushnil(L);
    else if (tag == YES || tag == NO)
        lua_pushboolean(L, tag == YES);
    else if (tag == WHOLE)
        lua_pushinteger(L, word.whole);
    else if (tag == REAL)
        lua_pushnumber(L, word.real);
    else if (tag == TEXT)
        lua_pushlstring(L, take_bytes(L, from, word.size), word.size);
    else if (tag == PACKED_LIST)
        push_packed_copy(L, take_bytes(L, from, word.size), word.size);
    else if (tag == OPEN)
        push_table(L, from, depth);
    else
        luaL_error(L, "this is not encoded plain data");
    return tag;
}

static int decode_plain(lua_State *L)
{
    cursor from;
    from.at = luaL_checklstring(L, 1, &from.left);
    push_value(L, &from, 0);
    return 1;
}

const luaL_Reg plain_functions[] = {
    {"encode_plain", encode_plain}, {"decode_plain", decode_plain}, {NULL, NULL}};
