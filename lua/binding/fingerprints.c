/* Recognising cases that a model has seen, without storing them. Model files hold these hashes, so
 * a change to any of them is a change of that format. */
#include "binding.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>
#include <xxhash.h>

/* A token is 48 bits, so two cohorts of 100,000 share one by chance once in 28,000 times. It has
 * no digits or vowels, so that a search of a model for an id never finds one by chance. */
enum { TOKEN = 12, SAMPLE = 1024, FINEST = 3 };
static const char LETTERS[] = "bcdfghjklmnqrtvw";

static uint64_t hash_word(uint64_t word, uint64_t seed)
{
    XXH64_canonical_t bytes;
    XXH64_canonicalFromHash(&bytes, word);
    return XXH3_64bits_withSeed(&bytes, sizeof bytes, seed);
}

/* A number keeps 24 bits, about seven digits, so that a spreadsheet's rounding does not hide it. A
 * category stands for its name, since two tables may number them differently. */
static uint64_t word_of(const fos_table *table, size_t column, size_t row)
{
    double value = fos_table_column(table, column)[row];
    uint64_t word = 0;
    if (isnan(value) || (table->categories[column].items && value < 0))
        return UINT64_MAX;
    if (table->categories[column].items) {
        for (const char *at = table->categories[column].items[(size_t)value]; *at; at++)
            word = hash_word((uint64_t)tolower((unsigned char)*at), word);
        return word;
    }
    value += 0.0; /* -0 is 0 */
    memcpy(&word, &value, sizeof word);
    return (word + (UINT64_C(1) << 28)) >> 29;
}

typedef struct marked {
    uint64_t word;
    uint32_t group;
} marked;

static int compare_words(const void *first, const void *second)
{
    const marked *a = first, *b = second;
    return (a->word > b->word) - (a->word < b->word);
}

/* Sorts the words. Counts the pairs that are equal, and the words that another group has too. */
static double count_ties(marked *words, size_t count, double *shared)
{
    qsort(words, count, sizeof *words, compare_words);
    double pairs = *shared = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        bool is_shared = false;
        for (; to < count && words[to].word == words[from].word; to++)
            is_shared |= words[to].group != words[from].group;
        double run = (double)(to - from);
        pairs += run * (run - 1) / 2;
        *shared += is_shared ? run : 0;
    }
    return pairs;
}

/* The chance that two rows agree in the three finest columns, from an even sample of the rows. Any
 * more columns could be functions of those. Stops once the chance is below `enough`. */
static double chance_of_a_tie(const fos_table *table, marked *words, double enough)
{
    size_t count = table->rows < SAMPLE ? table->rows : SAMPLE;
    double finest[FINEST] = {1, 1, 1}, product = 1, shared;
    for (size_t c = 0; c < table->columns && product >= enough; c++) {
        for (size_t i = 0; i < count; i++)
            words[i] = (marked){word_of(table, c, i * table->rows / count), 0};
        double chance =
            (count_ties(words, count, &shared) + 1) / ((double)count * (double)(count - 1) / 2 + 1);
        product = 1;
        for (size_t i = 0; i < FINEST; i++) {
            double held = finest[i];
            finest[i] = fmin(held, chance);
            chance = fmax(held, chance);
            product *= finest[i];
        }
    }
    return product;
}

/* An upper estimate of how often a stranger's row equals one of the table's. Where the columns are
 * coarse, it is how often the table's own patients share a row, with three standard errors more. */
static double chance_of_a_match(lua_State *L, const fos_table *table, const uint64_t *hashes)
{
    const double negligible = 1e-9, rare = 1e-4, rows = (double)table->rows;
    marked *words = push_memory(L, table->rows, sizeof *words);
    double chance = rows * chance_of_a_tie(table, words, negligible / rows), shared;
    for (size_t r = 0; r < table->rows; r++)
        words[r] = (marked){hashes[r], table->group[r]};
    count_ties(words, table->rows, &shared);
    lua_pop(L, 1);
    return chance < rare && 4 * shared < rows ? chance
                                              : fmin(1, (shared + 3 * sqrt(shared) + 3) / rows);
}

static int fingerprints(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    luaL_argcheck(L, table->rows, 1, "needs rows");
    uint64_t *hashes = push_memory(L, table->rows, sizeof *hashes);
    size_t *known = push_memory(L, table->rows, sizeof *known);
    for (size_t c = 0; c < table->columns; c++) {
        for (size_t r = 0; r < table->rows; r++) {
            uint64_t word = word_of(table, c, r);
            hashes[r] = hash_word(word, hashes[r]);
            known[r] += word != UINT64_MAX;
        }
    }
    lua_createtable(L, (int)table->rows, 0);
    for (size_t r = 0; r < table->rows; r++) {
        if (2 * known[r] > table->columns) /* mostly empty rows are all alike */
            lua_pushinteger(L, (lua_Integer)hashes[r]);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    lua_pushnumber(L, chance_of_a_match(L, table, hashes));
    return 2;
}

/* Of item `position` of the list at index 2, with the salt at index 1. False if the item is. */
static bool make_token(lua_State *L, size_t position, char *token)
{
    size_t size;
    const char *salt = luaL_checklstring(L, 1, &size);
    uint64_t hash = XXH3_64bits(salt, size);
    int type = lua_rawgeti(L, 2, (lua_Integer)position + 1);
    if (type == LUA_TSTRING) {
        const char *text = lua_tolstring(L, -1, &size);
        hash = XXH3_64bits_withSeed(text, size, hash);
    } else if (type == LUA_TNUMBER) {
        hash = hash_word((uint64_t)lua_tointeger(L, -1), hash);
    }
    lua_pop(L, 1);
    for (size_t i = 0; i < TOKEN; i++, hash >>= 4)
        token[i] = LETTERS[hash & 15];
    return type == LUA_TSTRING || type == LUA_TNUMBER;
}

static int compare_tokens(const void *first, const void *second)
{
    return memcmp(first, second, TOKEN);
}

static int conceal(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t items = lua_rawlen(L, 2), count = 0, kept = 0;
    char(*tokens)[TOKEN] = push_memory(L, items, TOKEN);
    for (size_t i = 0; i < items; i++)
        count += make_token(L, i, tokens[count]);
    qsort(tokens, count, TOKEN, compare_tokens);
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || compare_tokens(tokens[i], tokens[kept - 1]) != 0)
            memmove(tokens[kept++], tokens[i], TOKEN);
    lua_pushlstring(L, (const char *)tokens, kept * TOKEN);
    return 1;
}

static int find_concealed(lua_State *L)
{
    luaL_checktype(L, 2, LUA_TTABLE);
    size_t size;
    const char *tokens = luaL_checklstring(L, 3, &size);
    bool is_whole = size % TOKEN == 0 && strspn(tokens, LETTERS) == size;
    for (size_t at = TOKEN; is_whole && at < size; at += TOKEN)
        is_whole = compare_tokens(tokens + at - TOKEN, tokens + at) < 0;
    if (!is_whole)
        return 0;
    lua_newtable(L);
    lua_Integer found = 0;
    for (size_t i = 0; i < lua_rawlen(L, 2); i++) {
        char token[TOKEN];
        if (make_token(L, i, token) &&
            bsearch(token, tokens, size / TOKEN, TOKEN, compare_tokens)) {
            lua_pushinteger(L, (lua_Integer)i + 1);
            lua_rawseti(L, -2, ++found);
        }
    }
    return 1;
}

static int strip_marks(lua_State *L)
{
    const char *text = luaL_checkstring(L, 1);
    void **owner = push_owner(L, RESOURCE, free);
    utf8proc_uint8_t *bare = NULL;
    utf8proc_map((const utf8proc_uint8_t *)text, 0, &bare,
                 UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_STRIPMARK);
    *owner = bare;
    lua_pushstring(L, bare ? (const char *)bare : text);
    return 1;
}

const luaL_Reg fingerprint_functions[] = {{"fingerprints", fingerprints},
                                          {"conceal", conceal},
                                          {"find_concealed", find_concealed},
                                          {"strip_marks", strip_marks},
                                          {NULL, NULL}};
