/* Packed lists. After its header, one holds its values: 32-bit whole numbers, doubles, or the ends
 * of its texts and then those. If few are different, it holds each once, and a byte for each item.
 */
#include "packed.h"

#include "lib/sheet/printing.h"
#include "lib/table/order.h"

#include <foschia/pages.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { MOST_LEVELS = 256, SLOTS = 4 * MOST_LEVELS };

struct packed {
    uint32_t kind, count, values;
    uint32_t codes; /* where they start in `bytes`, or 0 */
    char bytes[];
};

static uint32_t word_at(const packed *from, size_t position)
{
    uint32_t word;
    memcpy(&word, from->bytes + position * sizeof word, sizeof word);
    return word;
}

static inline item value_at(const packed *from, size_t position)
{
    item found = {.kind = from->kind};
    if (found.kind == NUMBER) {
        memcpy(&found.number, from->bytes + position * sizeof(double), sizeof(double));
    } else if (found.kind == STRING) {
        size_t start = position ? word_at(from, position - 1) : 0;
        found.text = from->bytes + from->values * sizeof(uint32_t) + start;
        found.length = word_at(from, position) - start;
    } else {
        found.whole = (int32_t)word_at(from, position);
    }
    return found;
}

static item packed_item(const packed *from, size_t position)
{
    if (position >= from->count)
        return (item){.kind = ABSENT};
    return value_at(from, from->codes ? (uint8_t)from->bytes[from->codes + position] : position);
}

const uint8_t *codes_of(const any_list *from, size_t *levels)
{
    const packed *held = from->packed;
    if (!held || !held->codes)
        return NULL;
    *levels = held->values;
    return (const uint8_t *)held->bytes + held->codes;
}

item level_at(const any_list *from, size_t code)
{
    return value_at(from->packed, code);
}

const double *doubles_of(const any_list *from)
{
    const packed *held = from->packed;
    return held && held->kind == NUMBER ? (const void *)held->bytes : NULL;
}

item item_of(lua_State *L, int index)
{
    item found = {.kind = ABSENT};
    int type = lua_type(L, index);
    if (type == LUA_TSTRING) {
        found.kind = STRING;
        found.text = lua_tolstring(L, index, &found.length);
    } else if (type == LUA_TBOOLEAN) {
        found = (item){FLAG, .whole = lua_toboolean(L, index)};
    } else if (lua_isinteger(L, index)) {
        found = (item){INTEGER, .whole = lua_tointeger(L, index)};
    } else if (type == LUA_TNUMBER) {
        found = (item){NUMBER, .number = lua_tonumber(L, index)};
    }
    return found;
}

any_list check_list(lua_State *L, int index)
{
    index = lua_absindex(L, index);
    if (lua_istable(L, index))
        return (any_list){L, index, NULL, lua_rawlen(L, index)};
    const packed *held = luaL_testudata(L, index, PACKED);
    luaL_argexpected(L, held, index, "table");
    return (any_list){L, index, held, held->count};
}

item item_at(const any_list *from, size_t position)
{
    if (from->packed)
        return packed_item(from->packed, position);
    lua_rawgeti(from->L, from->index, (lua_Integer)position + 1);
    item found = item_of(from->L, -1);
    lua_pop(from->L, 1);
    return found;
}

double number_at(const any_list *from, size_t position)
{
    item found = item_at(from, position);
    luaL_argexpected(from->L, found.kind == NUMBER || found.kind == INTEGER, from->index,
                     "list of numbers");
    return found.kind == NUMBER ? found.number : (double)found.whole;
}

size_t position_at(const any_list *from, size_t position, size_t bound)
{
    item found = item_at(from, position);
    if (found.kind == INTEGER && (size_t)found.whole - 1 < bound)
        return (size_t)found.whole - 1;
    lua_geti(from->L, from->index, (lua_Integer)position + 1);
    size_t checked = check_position(from->L, -1, bound); /* such as 2.0; the rest get its message */
    lua_pop(from->L, 1);
    return checked;
}

void *push_block(lua_State *L, const char *type, size_t size)
{
    void **owner = push_owner(L, type, free);
    if (size >> 20)
        lua_gc(L, LUA_GCSTEP, (int)(size >> 10)); /* the collector works as if it were its own */
    *owner = fos_with_huge_pages(calloc(1, size + 1), size);
    if (!*owner)
        raise_no_memory(L);
    return *owner;
}

void *push_scratch(lua_State *L, size_t count, size_t size)
{
    void *block = push_block(L, RESOURCE, count * size);
    lua_toclose(L, -1);
    return block;
}

/* The different items so far, in a hash table with open addressing. */
typedef struct level_set {
    size_t count;
    item items[MOST_LEVELS];
    uint16_t slot[SLOTS]; /* a position in `items`, from 1 */
} level_set;

/* Numbers are compared by their bits. Returns MOST_LEVELS if there are more. */
static size_t level_of(level_set *seen, item own)
{
    bool is_text = own.kind == STRING;
    uint64_t bits = is_text ? XXH3_64bits(own.text, own.length) : (uint64_t)own.whole;
    size_t at = ((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> 32) % SLOTS;
    for (; seen->slot[at]; at = (at + 1) % SLOTS) {
        const item *other = &seen->items[seen->slot[at] - 1];
        if (own.kind == other->kind &&
            (is_text ? own.length == other->length && !memcmp(own.text, other->text, own.length)
                     : own.whole == other->whole))
            return seen->slot[at] - 1U;
    }
    if (seen->count == MOST_LEVELS)
        return MOST_LEVELS;
    seen->items[seen->count++] = own;
    seen->slot[at] = (uint16_t)seen->count;
    return seen->count - 1;
}

static item give_level(const void *from, size_t position)
{
    return ((const level_set *)from)->items[position];
}

/* The bytes that the items take as values, or 0 if they cannot be packed. */
static size_t size_of(size_t count, item (*give)(const void *, size_t), const void *from)
{
    size_t size = 0;
    item_kind kind = count ? give(from, 0).kind : ABSENT;
    for (size_t i = 0; i < count; i++) {
        item own = give(from, i);
        if (own.kind != kind || kind == ABSENT ||
            (kind == INTEGER && own.whole != (int32_t)own.whole))
            return 0;
        size += kind == NUMBER ? sizeof(double) : sizeof(uint32_t) + own.length;
    }
    return size;
}

static void write_values(packed *to, item (*give)(const void *, size_t), const void *from)
{
    char *texts = to->bytes + to->values * sizeof(uint32_t);
    uint32_t end = 0;
    for (size_t i = 0; i < to->values; i++) {
        item own = give(from, i);
        to->kind = own.kind;
        if (own.kind == STRING)
            memcpy(texts + end, own.text, own.length);
        uint32_t word = own.kind == STRING ? end += (uint32_t)own.length : (uint32_t)own.whole;
        if (own.kind == NUMBER)
            memcpy(to->bytes + i * sizeof(double), &own.number, sizeof(double));
        else
            memcpy(to->bytes + i * sizeof word, &word, sizeof word);
    }
}

static void mark_as_packed(lua_State *L);

static packed *push_header(lua_State *L, const packed *header, size_t size)
{
    packed *made = lua_newuserdatauv(L, sizeof *made + size, 0);
    *made = *header;
    mark_as_packed(L);
    return made;
}

/* With room for a code for each of `count` positions, if the items are only their levels. */
static packed *push_values(lua_State *L, size_t count, bool is_coded, size_t values,
                           item (*give)(const void *, size_t), const void *from)
{
    size_t size = size_of(values, give, from);
    if ((size == 0 && count) || size + count > UINT32_MAX)
        return NULL;
    packed header = {.count = (uint32_t)count,
                     .values = (uint32_t)values,
                     .codes = is_coded ? (uint32_t)size : 0};
    packed *made = push_header(L, &header, size + (is_coded ? count : 0));
    write_values(made, give, from);
    return made;
}

static void clear_levels(level_set *seen)
{
    seen->count = 0;
    memset(seen->slot, 0, sizeof seen->slot);
}

bool push_packed(lua_State *L, size_t count, item (*give)(const void *from, size_t position),
                 const void *from)
{
    level_set seen;
    clear_levels(&seen);
    char *codes = push_block(L, RESOURCE, count);
    size_t coded = 0;
    for (size_t level; coded < count && (level = level_of(&seen, give(from, coded))) < MOST_LEVELS;)
        codes[coded++] = (char)level;
    bool is_coded = coded == count;
    packed *made = is_coded ? push_values(L, count, true, seen.count, give_level, &seen)
                            : push_values(L, count, false, count, give, from);
    if (made) {
        memcpy(made->bytes + made->codes, codes, is_coded ? count : 0);
        lua_insert(L, -2);
    }
    close_owner(lua_touserdata(L, -1)); /* in Lua 5.4.4, closing by a pop can spoil the stack */
    lua_pop(L, 1);
    return made;
}

bool push_packed_by_codes(lua_State *L, size_t count, const uint8_t *codes, size_t levels,
                          item (*give)(const void *from, size_t code), const void *from)
{
    level_set seen;
    clear_levels(&seen);
    char own[MOST_LEVELS] = ""; /* several codes may give one item */
    for (size_t code = 0; code < levels; code++)
        own[code] = (char)level_of(&seen, give(from, code));
    packed *made = push_values(L, count, true, seen.count, give_level, &seen);
    char *to = made ? made->bytes + made->codes : NULL;
    for (size_t i = 0; to && i < count; i++)
        to[i] = own[codes[i]];
    return made;
}

typedef struct strided {
    const char *first;
    size_t stride;
} strided;

static item give_number(const void *from, size_t position)
{
    const strided *numbers = from;
    return (item){NUMBER, .number = *(const double *)(numbers->first + position * numbers->stride)};
}

void push_packed_numbers(lua_State *L, const double *first, size_t stride, size_t count)
{
    if (!push_packed(L, count, give_number, &(strided){(const char *)first, stride}))
        raise_no_memory(L);
}

static int index_packed(lua_State *L)
{
    /* The metatable is hidden, so nothing else can be the first argument. */
    lua_Integer position = lua_type(L, 2) == LUA_TNUMBER ? lua_tointeger(L, 2) : 0;
    item found = packed_item(lua_touserdata(L, 1), (size_t)position - 1);
    if (found.kind == STRING)
        lua_pushlstring(L, found.text, found.length);
    else if (found.kind == NUMBER)
        lua_pushnumber(L, found.number);
    else if (found.kind == INTEGER)
        lua_pushinteger(L, found.whole);
    else if (found.kind == FLAG)
        lua_pushboolean(L, found.whole != 0);
    return found.kind != ABSENT;
}

static int count_packed(lua_State *L)
{
    lua_pushinteger(L, ((const packed *)lua_touserdata(L, 1))->count);
    return 1;
}

static void mark_as_packed(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"__index", index_packed}, {"__len", count_packed}, {NULL, NULL}};
    luaL_checkstack(L, 3, NULL);
    if (luaL_getmetatable(L, PACKED) == LUA_TNIL) { /* named last, once it is whole */
        lua_pop(L, 1);
        luaL_newlib(L, methods);
        set_string(L, "__name", PACKED);
        set_string(L, "__metatable", PACKED);
        lua_pushvalue(L, -1);
        lua_setfield(L, LUA_REGISTRYINDEX, PACKED);
    }
    lua_setmetatable(L, -2);
}

static bool is_sound(const packed *held, size_t size)
{
    if (size < sizeof *held || (held->count && (held->kind < FLAG || held->kind > STRING)))
        return false;
    size -= sizeof *held;
    size_t used = held->values * (held->kind == NUMBER ? sizeof(double) : sizeof(uint32_t));
    bool fits = used <= size && (held->codes ? (size_t)held->codes + held->count <= size &&
                                                   held->values <= MOST_LEVELS
                                             : held->count == held->values);
    for (size_t i = 0; fits && held->kind == STRING && i < held->values; i++)
        fits =
            (i == 0 || word_at(held, i - 1) <= word_at(held, i)) && word_at(held, i) <= size - used;
    for (size_t i = 0; fits && held->codes && i < held->count; i++)
        fits = (uint8_t)held->bytes[held->codes + i] < held->values;
    return fits;
}

void push_packed_copy(lua_State *L, const char *bytes, size_t size)
{
    if (!is_sound(memcpy(lua_newuserdatauv(L, size, 0), bytes, size), size))
        luaL_error(L, "this is not a packed list");
    mark_as_packed(L);
}

/* A list's items, or those at some positions. */
typedef struct selection {
    any_list items, positions;
} selection;

static item give_selected(const void *from, size_t position)
{
    const selection *of = from;
    if (of->positions.L)
        position = (size_t)item_at(&of->positions, position).whole - 1;
    return item_at(&of->items, position);
}

static item give_selected_by_code(const void *from, size_t code)
{
    const selection *of = from;
    return item_at(&of->items, (size_t)level_at(&of->positions, code).whole - 1);
}

static int pack_list(lua_State *L)
{
    selection of = {check_list(L, 1), lua_isnoneornil(L, 2) ? (any_list){0} : check_list(L, 2)};
    size_t count = (of.positions.L ? of.positions : of.items).count, levels;
    const uint8_t *codes = codes_of(&of.positions, &levels);
    if (of.items.packed && !of.positions.L)
        lua_settop(L, 1);
    else if (codes ? !push_packed_by_codes(L, count, codes, levels, give_selected_by_code, &of)
                   : !push_packed(L, count, give_selected, &of))
        return luaL_argerror(L, 1, "its items are not of one kind that can be packed");
    return 1;
}

static int coded_items(lua_State *L)
{
    const packed *held = luaL_testudata(L, 1, PACKED);
    if (!held || !held->codes)
        return 0;
    const size_t levels_size = held->values * sizeof(uint32_t);
    packed header = {held->kind, held->values, held->values, 0};
    memcpy(push_header(L, &header, held->codes)->bytes, held->bytes, held->codes);
    header = (packed){INTEGER, held->count, held->values, (uint32_t)levels_size};
    packed *numbers = push_header(L, &header, levels_size + held->count);
    for (uint32_t level = 1; level <= held->values; level++)
        memcpy(numbers->bytes + (level - 1) * sizeof level, &level, sizeof level);
    memcpy(numbers->bytes + levels_size, held->bytes + held->codes, held->count);
    return 2;
}

static int row_numbers(lua_State *L)
{
    enum { MOST = 100000000 };
    lua_Integer count = luaL_checkinteger(L, 1);
    luaL_argcheck(L, count >= 0 && count <= MOST, 1, "out of range");
    size_t ends = (size_t)count * sizeof(uint32_t), size = ends + FOS_NUMBER_BYTES;
    for (lua_Integer least = 1; least <= count; least *= 10)
        size += (size_t)(count - least + 1);
    packed *made = push_header(L, &(packed){STRING, (uint32_t)count, (uint32_t)count, 0}, size);
    char *to = made->bytes + ends;
    for (lua_Integer row = 0; row < count; row++) {
        to = fos_print_whole(to, row + 1);
        uint32_t end = (uint32_t)(to - made->bytes - (ptrdiff_t)ends);
        memcpy(made->bytes + (size_t)row * sizeof end, &end, sizeof end);
    }
    memset(to, 0, FOS_NUMBER_BYTES);
    return 1;
}

static int order(lua_State *L)
{
    any_list values = check_list(L, 1);
    double sign = luaL_checknumber(L, 2);
    luaL_argcheck(L, values.count <= INT_MAX, 1, "too long");
    fos_keyed *sorted = push_scratch(L, values.count, 2 * sizeof *sorted);
    for (size_t i = 0; i < values.count; i++)
        sorted[i] = (fos_keyed){fos_number_key(sign * number_at(&values, i)), (uint32_t)i};
    fos_sort_keyed(sorted, sorted + values.count, values.count);
    lua_createtable(L, (int)values.count, 0);
    for (size_t i = 0; i < values.count; i++) {
        lua_pushinteger(L, (lua_Integer)sorted[i].row + 1);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

/* Gives the system the pages that the C library holds free. */
static int trim_heap(lua_State *L)
{
    (void)L;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
    return 0;
}

const luaL_Reg packed_functions[] = {{"pack_list", pack_list},     {"row_numbers", row_numbers},
                                     {"coded_items", coded_items}, {"order", order},
                                     {"trim_heap", trim_heap},     {NULL, NULL}};
