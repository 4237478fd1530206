/* Finds equal items in long lists, such as ids, without making a Lua value of each. */
#include "packed.h"

#include <string.h>
#include <strings.h>

enum { SHORTEST_HASH = 16, UUID_GROUPS = 5 };

/* A hash table with open addressing, of positions from 1. */
typedef struct finder {
    any_list items;
    item (*key_of)(item text);
    int (*compare)(const char *, const char *, size_t);
    uint32_t *slots;
    int bits;
} finder;

static item text_at(const any_list *from, size_t position)
{
    item found = item_at(from, position);
    luaL_argexpected(from->L, found.kind == STRING, from->index, "list of texts");
    return found;
}

/* A text or a whole number. */
static item key_at(const any_list *from, size_t position)
{
    item found = item_at(from, position);
    luaL_argexpected(from->L, found.kind == STRING || found.kind == INTEGER, from->index,
                     "list of texts or whole numbers");
    return found;
}

static void push_slots(lua_State *L, finder *self)
{
    luaL_argcheck(L, self->items.count <= INT32_MAX, self->items.index, "too long");
    for (self->bits = 1; (size_t)1 << self->bits < 2 * self->items.count;)
        self->bits++;
    self->slots = push_scratch(L, (size_t)1 << self->bits, sizeof *self->slots);
}

/* That of the first item with this key, or else a free one. The hash is blind to letter case. */
static uint32_t *slot_of(const finder *self, item key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15U;
    uint64_t hash = key.kind == INTEGER ? (uint64_t)key.whole * odd : 0;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash ^ hash >> 32 ^ ((uint8_t)key.text[i] | 0x20U)) * odd;
    for (size_t at = hash >> (64 - self->bits);; at = (at + 1) % ((size_t)1 << self->bits)) {
        if (!self->slots[at])
            return &self->slots[at];
        item other = self->key_of(item_at(&self->items, self->slots[at] - 1));
        if (other.kind == key.kind && other.length == key.length &&
            (key.kind == INTEGER ? other.whole == key.whole
                                 : !self->compare(other.text, key.text, key.length)))
            return &self->slots[at];
    }
}

static item whole(item text)
{
    return text;
}

/* A hash may hold a NUL. */
static int compare_bytes(const char *first, const char *second, size_t length)
{
    return memcmp(first, second, length);
}

static item give_position(const void *positions, size_t at)
{
    return (item){INTEGER, .whole = ((const uint32_t *)positions)[at]};
}

static int find_items(lua_State *L)
{
    any_list sought = check_list(L, 1);
    finder among = {check_list(L, 2), .key_of = whole, .compare = compare_bytes};
    push_slots(L, &among);
    for (size_t i = among.items.count; i > 0; i--)
        *slot_of(&among, key_at(&among.items, i - 1)) = (uint32_t)i;
    uint32_t *positions = push_scratch(L, sought.count, sizeof *positions);
    for (size_t i = 0; i < sought.count; i++)
        positions[i] = *slot_of(&among, key_at(&sought, i));
    if (!push_packed(L, sought.count, give_position, positions))
        raise_no_memory(L);
    return 1;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Hexadecimal digits, in one group or in those of a UUID. */
static bool is_hash(item name)
{
    size_t groups = 1;
    if (name.length < SHORTEST_HASH)
        return false;
    for (size_t i = 0; i < name.length; i++) {
        char c = name.text[i];
        if (c == '-' && i > 0 && i + 1 < name.length && name.text[i - 1] != '-')
            groups++;
        else if (!is_digit(c) && (uint8_t)((c | 0x20) - 'a') > 'f' - 'a')
            return false;
    }
    return groups == 1 || groups == UUID_GROUPS;
}

static int name_is_hash(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TSTRING);
    lua_pushboolean(L, is_hash(item_of(L, 1)));
    return 1;
}

static size_t before_digits(item name)
{
    size_t length = 0;
    while (length < name.length && !is_digit(name.text[length]))
        length++;
    return length;
}

/* The digits that end a name, without leading zeros. */
static item number_in(item name)
{
    size_t start = name.length;
    while (start > 0 && is_digit(name.text[start - 1]))
        start--;
    while (start + 1 < name.length && name.text[start] == '0')
        start++;
    return (item){STRING, .text = name.text + start, .length = name.length - start};
}

static bool has_form_of(item name, item first, bool is_first_a_hash, size_t prefix)
{
    if (is_first_a_hash || is_hash(name))
        return is_first_a_hash && name.length == first.length && is_hash(name);
    bool fits = name.length > prefix && memcmp(name.text, first.text, prefix) == 0;
    for (size_t i = prefix; fits && i < name.length; i++)
        fits = is_digit(name.text[i]);
    return fits;
}

/* Whether the names from `at` on have the first one's prefix, and numbers that never fall and are
 * spelt in one way. Most ids do, and this needs no table. */
static bool count_up(const any_list *names, size_t at, item first, size_t prefix)
{
    item last = {0}, last_number = {0};
    for (; at < names->count; at++) {
        item name = text_at(names, at), number = number_in(name);
        if (!has_form_of(name, first, false, prefix) || number.length < last_number.length)
            return false;
        int order = number.length > last_number.length
                        ? 1
                        : memcmp(number.text, last_number.text, number.length);
        if (order < 0 || (order == 0 && name.length != last.length))
            return false;
        last = name;
        last_number = number;
    }
    return true;
}

static int names_are_plain(lua_State *L)
{
    finder seen = {check_list(L, 1), .compare = strncasecmp};
    size_t at = 0, count = seen.items.count;
    item first = {.kind = ABSENT};
    while (at < count && !(first = text_at(&seen.items, at)).length)
        at++;
    bool are_hashes = is_hash(first), are_plain = true;
    size_t prefix = before_digits(first);
    if (!are_hashes && count_up(&seen.items, at, first, prefix)) {
        lua_pushboolean(L, true);
        return 1;
    }
    seen.key_of = are_hashes ? whole : number_in;
    push_slots(L, &seen);
    for (; are_plain && at < count; at++) {
        item name = text_at(&seen.items, at);
        if (name.length == 0)
            continue;
        uint32_t *slot = slot_of(&seen, seen.key_of(name));
        item other = *slot ? item_at(&seen.items, *slot - 1) : name;
        are_plain = has_form_of(name, first, are_hashes, prefix) && other.length == name.length &&
                    memcmp(other.text, name.text, name.length) == 0;
        *slot = (uint32_t)at + 1;
    }
    lua_pushboolean(L, are_plain);
    return 1;
}

const luaL_Reg matching_functions[] = {{"find_items", find_items},
                                       {"name_is_hash", name_is_hash},
                                       {"names_are_plain", names_are_plain},
                                       {NULL, NULL}};
