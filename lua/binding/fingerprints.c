/* Recognising cases that a model has seen, without storing them. Model files hold these hashes, so
 * a change to any of them is a change of that format. */
#include "packed.h"

#include "lib/table/order.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>
#include <xxhash.h>

/* A token is 48 bits, so two cohorts of 100,000 share one by chance once in 28,000 times. A set of
 * them is stored in order, as each one's step from the last, in seven bits a byte from the lowest.
 * Every byte of a step but its last has the high bit set. The first step is from -1. */
enum { TOKEN_BITS = 48, MOST_STEP_BYTES = 7, SAMPLE = 1024, FINEST = 3 };
static const uint64_t TOKENS = UINT64_C(1) << TOKEN_BITS;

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

/* Sorts the words, whose `row` is their group and after which as many are spare. Counts the pairs
 * that are equal, and the words that another group has too. */
static double count_ties(fos_keyed *words, size_t count, double *shared)
{
    fos_sort_keyed(words, words + count, count);
    double pairs = *shared = 0;
    for (size_t from = 0, to = 0; from < count; from = to) {
        bool is_shared = false;
        for (; to < count && words[to].key == words[from].key; to++)
            is_shared |= words[to].row != words[from].row;
        double run = (double)(to - from);
        pairs += run * (run - 1) / 2;
        *shared += is_shared ? run : 0;
    }
    return pairs;
}

/* The chance that two rows agree in the three finest columns, from an even sample of the rows. Any
 * more columns could be functions of those. Stops once the chance is below `enough`. */
static double chance_of_a_tie(const fos_table *table, const size_t *columns, size_t width,
                              fos_keyed *words, double enough)
{
    size_t count = table->rows < SAMPLE ? table->rows : SAMPLE;
    double finest[FINEST] = {1, 1, 1}, product = 1, shared;
    for (size_t c = 0; c < width && product >= enough; c++) {
        for (size_t i = 0; i < count; i++)
            words[i] = (fos_keyed){word_of(table, columns[c], i * table->rows / count), 0};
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
static double chance_of_a_match(lua_State *L, const fos_table *table, const size_t *columns,
                                size_t width, const uint64_t *hashes)
{
    const double negligible = 1e-9, rare = 1e-4, rows = (double)table->rows;
    fos_keyed *words = push_scratch(L, table->rows, 2 * sizeof *words);
    double chance = rows * chance_of_a_tie(table, columns, width, words, negligible / rows), shared;
    for (size_t r = 0; r < table->rows; r++)
        words[r] = (fos_keyed){hashes[r], table->group[r]};
    count_ties(words, table->rows, &shared);
    return chance < rare && 4 * shared < rows ? chance
                                              : fmin(1, (shared + 3 * sqrt(shared) + 3) / rows);
}

static int fingerprints(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    luaL_argcheck(L, table->rows, 1, "needs rows");
    fos_names names =
        lua_isnoneornil(L, 2) ? (fos_names){table->names, table->columns} : check_names(L, 2);
    size_t *columns = push_memory(L, names.count, sizeof *columns);
    fos_error error;
    if (fos_table_find(table, names.items, names.count, columns, &error))
        raise_error(L, &error);
    uint64_t *hashes = push_scratch(L, table->rows, sizeof *hashes);
    uint32_t *known = push_scratch(L, table->rows, sizeof *known);
    for (size_t c = 0; c < names.count; c++) {
        for (size_t r = 0; r < table->rows; r++) {
            uint64_t word = word_of(table, columns[c], r);
            hashes[r] = hash_word(word, hashes[r]);
            known[r] += word != UINT64_MAX;
        }
    }
    double chance = chance_of_a_match(L, table, columns, names.count, hashes);
    lua_createtable(L, (int)table->rows, 0);
    for (size_t r = 0; r < table->rows; r++) {
        if (2 * (size_t)known[r] > names.count) /* mostly empty rows are all alike */
            lua_pushinteger(L, (lua_Integer)hashes[r]);
        else
            lua_pushboolean(L, false);
        lua_rawseti(L, -2, (lua_Integer)r + 1);
    }
    lua_pushnumber(L, chance);
    return 2;
}

/* Those of the list at index 2, in order, with the salt at index 1. An item that is false has none.
 */
static fos_keyed *push_tokens(lua_State *L, size_t *count)
{
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    uint64_t salt = XXH3_64bits(text, size);
    any_list values = check_list(L, 2);
    fos_keyed *tokens = push_scratch(L, values.count, 2 * sizeof *tokens);
    *count = 0;
    for (size_t i = 0; i < values.count; i++) {
        item own = item_at(&values, i);
        uint64_t hash = own.kind == STRING ? XXH3_64bits_withSeed(own.text, own.length, salt)
                                           : hash_word((uint64_t)own.whole, salt);
        if (own.kind == STRING || own.kind == INTEGER)
            tokens[(*count)++] = (fos_keyed){hash % TOKENS, (uint32_t)i};
    }
    fos_sort_keyed(tokens, tokens + values.count, *count);
    return tokens;
}

/* The tokens are in order, and as many are spare after them. */
static int push_set(lua_State *L, fos_keyed *tokens, size_t count)
{
    char *start = (char *)(tokens + count), *to = start;
    for (uint64_t i = 0, last = UINT64_MAX; i < count; last = tokens[i++].key)
        for (uint64_t step = tokens[i].key - last; step; step >>= 7)
            *to++ = (char)(step % 128 + (step >= 128 ? 128 : 0));
    lua_pushlstring(L, start, (size_t)(to - start));
    return 1;
}

static int conceal(lua_State *L)
{
    size_t count;
    fos_keyed *tokens = push_tokens(L, &count);
    return push_set(L, tokens, count);
}

/* Up to release 0.3.0 a token was twelve letters, each for four bits from the lowest, and a set was
 * those in alphabetical order. */
static int concealed_from_letters(lua_State *L)
{
    enum { LENGTH = TOKEN_BITS / 4 };
    static const char letters[] = "bcdfghjklmnqrtvw";
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    if (size % LENGTH || strspn(text, letters) != size)
        return 0;
    size_t count = size / LENGTH;
    fos_keyed *tokens = push_scratch(L, count, 2 * sizeof *tokens);
    for (size_t i = 0; i < count; i++, text += LENGTH) {
        if (i && memcmp(text - LENGTH, text, LENGTH) >= 0)
            return 0;
        for (size_t at = 0; at < LENGTH; at++)
            tokens[i].key |= (uint64_t)(strchr(letters, text[at]) - letters) << 4 * at;
    }
    fos_sort_keyed(tokens, tokens + count, count);
    return push_set(L, tokens, count);
}

static int find_concealed(lua_State *L)
{
    size_t size, count, next = 0, items = check_list(L, 2).count;
    const uint8_t *set = (const uint8_t *)luaL_checklstring(L, 3, &size);
    const fos_keyed *tokens = push_tokens(L, &count);
    bool *is_found = push_scratch(L, items, sizeof *is_found);
    uint64_t token = UINT64_MAX, step = 0, taken = 0;
    for (const uint8_t *at = set; at < set + size; at++) {
        step |= (uint64_t)(*at % 128) << 7 * taken++;
        if (*at >= 128 && taken < MOST_STEP_BYTES && at + 1 < set + size)
            continue;
        token += step;
        if (*at >= 128 || step == 0 || token >= TOKENS)
            return 0;
        for (step = taken = 0; next < count && tokens[next].key <= token; next++)
            is_found[tokens[next].row] = tokens[next].key == token;
    }
    lua_newtable(L);
    lua_Integer found = 0;
    for (size_t i = 0; i < items; i++)
        if (is_found[i]) {
            lua_pushinteger(L, (lua_Integer)i + 1);
            lua_rawseti(L, -2, ++found);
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
                                          {"concealed_from_letters", concealed_from_letters},
                                          {"find_concealed", find_concealed},
                                          {"strip_marks", strip_marks},
                                          {NULL, NULL}};
