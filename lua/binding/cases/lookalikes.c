/* The thumbnails and perceptual hashes of an extraction, and the searches among them. */
#include "lib/cases/lookalikes.h"
#include "lua/binding/transfer.h"

#include <stdlib.h>

typedef struct thumbnails {
    size_t count;
    fos_thumbnail items[];
} thumbnails;

fos_thumbnail *push_thumbnails(lua_State *L, size_t count)
{
    void **owner = push_owner(L, THUMBNAILS, free);
    thumbnails *made = *owner = calloc(1, sizeof *made + count * sizeof made->items[0]);
    if (!made)
        raise_no_memory(L);
    made->count = count;
    return made->items;
}

static int thumbnails_key(lua_State *L)
{
    const thumbnails *all = check_owned(L, 1, THUMBNAILS);
    push_key(L, fos_key_extend((fos_key){0}, all->items, all->count * sizeof all->items[0]));
    return 1;
}

static void release_duplicates(void *duplicates)
{
    free(((fos_duplicates *)duplicates)->pairs);
}

/* Pushes an owner of an empty list. */
static fos_duplicates *push_duplicates_owner(lua_State *L)
{
    return push_object(L, RESOURCE, sizeof(fos_duplicates), release_duplicates);
}

static void push_duplicates(lua_State *L, const fos_duplicates *duplicates)
{
    lua_newtable(L);
    for (size_t i = 0; i < duplicates->count; i++) {
        const fos_duplicate *pair = &duplicates->pairs[i];
        lua_createtable(L, 0, 4);
        set_count(L, "first", pair->first + 1);
        set_count(L, "second", pair->second + 1);
        set_number(L, "correlation", pair->correlation);
        set_flag(L, "mirrored", pair->mirrored);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int thumbnails_search(lua_State *L)
{
    thumbnails *all = check_owned(L, 1, THUMBNAILS);
    bool is_sampled = !lua_isnoneornil(L, 2);
    size_t count = is_sampled ? (size_t)luaL_len(L, 2) : all->count;
    size_t *cases = push_memory(L, count, sizeof *cases);
    size_t *groups = push_memory(L, count, sizeof *groups);
    fos_duplicates *duplicates = push_duplicates_owner(L), *sampled = push_duplicates_owner(L);
    fos_error error;
    if (fos_find_duplicates(all->items, all->count, duplicates, &error))
        raise_error(L, &error);
    for (size_t i = 0; i < count; i++) {
        cases[i] = i;
        if (is_sampled) {
            lua_geti(L, 2, (lua_Integer)i + 1);
            cases[i] = check_position(L, -1, all->count);
            lua_pop(L, 1);
            luaL_argcheck(L, i == 0 || cases[i] > cases[i - 1], 2, "not in order");
            all->items[i] = all->items[cases[i]];
        }
    }
    if ((is_sampled && fos_find_duplicates(all->items, count, sampled, &error)) ||
        fos_group_lookalikes(all->items, count, is_sampled ? sampled : duplicates, groups, &error))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t own = 0, next = 0; own < all->count; own++) {
        size_t first = next < count && cases[next] == own ? cases[groups[next++]] : own;
        lua_pushinteger(L, (lua_Integer)first + 1);
        lua_rawseti(L, -2, (lua_Integer)own + 1);
    }
    push_duplicates(L, duplicates);
    return 2;
}

static const fos_perceptual_hash *check_hashes(lua_State *L, int index, size_t *count)
{
    size_t size;
    const char *bytes = luaL_checklstring(L, index, &size);
    luaL_argcheck(L, size % sizeof(fos_perceptual_hash) == 0, index, "not whole hashes");
    *count = size / sizeof(fos_perceptual_hash);
    return (const fos_perceptual_hash *)bytes;
}

static int find_copies(lua_State *L)
{
    size_t known_count, sought_count;
    const fos_perceptual_hash *known = check_hashes(L, 1, &known_count);
    bool is_one_list = lua_isnoneornil(L, 2);
    const fos_perceptual_hash *sought = check_hashes(L, is_one_list ? 1 : 2, &sought_count);
    fos_duplicates *copies = push_duplicates_owner(L);
    fos_error error;
    if (fos_find_copies(known, known_count, is_one_list ? NULL : sought, sought_count, copies,
                        &error))
        raise_error(L, &error);
    push_duplicates(L, copies);
    return 1;
}

const luaL_Reg thumbnails_methods[] = {
    {"key", thumbnails_key}, {"search", thumbnails_search}, {NULL, NULL}};

const luaL_Reg lookalike_functions[] = {{"find_copies", find_copies}, {NULL, NULL}};
