/* Counts a table's gaps and values against the classes. */
#include "binding.h"

#include <math.h>
#include <string.h>

enum { SLOT_BITS = 8, SLOTS = 1 << SLOT_BITS, TOO_MANY = FOS_MAX_CATEGORIES };

/* The different values of a column, in a hash table with open addressing. */
typedef struct levels {
    size_t count;
    double value[FOS_MAX_CATEGORIES];
    uint8_t slot[SLOTS]; /* a position in `value`, from 1 */
} levels;

/* Spreadsheets and statistics packages write these numbers for "no value". */
static bool is_gap(double value)
{
    return isnan(value) || value == -999 || value == -9999;
}

static size_t level_of(levels *seen, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    size_t at = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
    for (; seen->slot[at]; at = (at + 1) % SLOTS)
        if (seen->value[seen->slot[at] - 1] == value)
            return seen->slot[at] - 1U;
    if (seen->count == FOS_MAX_CATEGORIES)
        return TOO_MANY;
    seen->value[seen->count] = value;
    seen->slot[at] = (uint8_t)(seen->count + 1);
    return seen->count++;
}

static void push_counts(lua_State *L, const uint32_t *counts, size_t size)
{
    lua_createtable(L, (int)size, 0);
    for (size_t i = 0; i < size; i++) {
        lua_pushinteger(L, counts[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

/* One class's values in a column. */
typedef struct summary {
    double count, sum, squares; /* of the differences from its first value */
    double first, leader;
    size_t lead; /* of `leader`, in Boyer and Moore's vote for a majority */
} summary;

typedef struct tally {
    size_t rows, classes;
    const uint32_t *label;
    uint32_t *counts;  /* scratch: of each level and class */
    summary *of_class; /* scratch */
    uint32_t *gaps_of_row;
} tally;

static void set_gaps(lua_State *L, const tally *of, const double *values)
{
    bool has_gaps = false;
    memset(of->counts, 0, of->classes * sizeof *of->counts);
    for (size_t r = 0; r < of->rows; r++)
        if (is_gap(values[r])) {
            of->counts[of->label[r]]++;
            of->gaps_of_row[r]++;
            has_gaps = true;
        }
    if (has_gaps) {
        push_counts(L, of->counts, of->classes);
        lua_setfield(L, -2, "gaps");
    }
}

static void set_levels(lua_State *L, const tally *of, const double *values)
{
    levels seen = {0};
    memset(of->counts, 0, FOS_MAX_CATEGORIES * of->classes * sizeof *of->counts);
    for (size_t r = 0; r < of->rows; r++)
        if (!is_gap(values[r])) {
            size_t level = level_of(&seen, values[r] + 0.0); /* which makes -0 into 0 */
            if (level == TOO_MANY)
                return;
            of->counts[level * of->classes + of->label[r]]++;
        }
    lua_createtable(L, (int)seen.count, 0);
    lua_createtable(L, (int)seen.count, 0);
    for (size_t level = 0; level < seen.count; level++) {
        lua_pushnumber(L, seen.value[level]);
        lua_rawseti(L, -3, (lua_Integer)level + 1);
        push_counts(L, of->counts + level * of->classes, of->classes);
        lua_rawseti(L, -2, (lua_Integer)level + 1);
    }
    lua_setfield(L, -3, "counts");
    lua_setfield(L, -2, "values");
}

static void summarise(const tally *of, const double *values)
{
    memset(of->of_class, 0, of->classes * sizeof *of->of_class);
    for (size_t r = 0; r < of->rows; r++)
        if (!is_gap(values[r])) {
            summary *own = &of->of_class[of->label[r]];
            own->first = own->count++ ? own->first : values[r];
            own->sum += values[r] - own->first;
            own->squares += (values[r] - own->first) * (values[r] - own->first);
            own->leader = own->lead ? own->leader : values[r];
            own->lead = values[r] == own->leader ? own->lead + 1 : own->lead - 1;
        }
}

static void set_unexplained(lua_State *L, const tally *of)
{
    double count = 0, mean = 0, within = 0, between = 0;
    for (const summary *own = of->of_class; own < of->of_class + of->classes; own++)
        if (own->count) {
            double apart = own->first + own->sum / own->count - mean;
            within += own->squares - own->sum * own->sum / own->count;
            between += apart * apart * count * own->count / (count + own->count);
            count += own->count;
            mean += apart * own->count / count;
        }
    set_number(L, "unexplained", between > 0 ? within / (within + between) : 1);
}

/* A lead of over half shows that a value fills its class. The longest such lead is taken. */
static void set_filling(lua_State *L, const tally *of, const double *values)
{
    const summary *filled = NULL;
    for (const summary *own = of->of_class; own < of->of_class + of->classes; own++)
        if (2 * (double)own->lead > own->count && (!filled || own->lead > filled->lead))
            filled = own;
    if (!filled)
        return;
    memset(of->counts, 0, 2 * of->classes * sizeof *of->counts);
    for (size_t r = 0; r < of->rows; r++)
        of->counts[(values[r] != filled->leader) * of->classes + of->label[r]] +=
            !is_gap(values[r]);
    lua_createtable(L, 2, 0);
    for (size_t line = 0; line < 2; line++) {
        push_counts(L, of->counts + line * of->classes, of->classes);
        lua_rawseti(L, -2, (lua_Integer)line + 1);
    }
    lua_setfield(L, -2, "filling");
}

static int tally_columns(lua_State *L)
{
    const fos_table *table = check_owned(L, 1, TABLE);
    size_t classes = check_position(L, 3, FOS_MAX_CLASSES) + 1;
    uint32_t *label = push_memory(L, table->rows, sizeof *label);
    read_positions(L, 2, classes, label, table->rows);
    tally of = {.rows = table->rows, .classes = classes, .label = label};
    of.counts = push_memory(L, FOS_MAX_CATEGORIES * classes, sizeof *of.counts);
    of.of_class = push_memory(L, classes, sizeof *of.of_class);
    of.gaps_of_row = push_memory(L, table->rows, sizeof *of.gaps_of_row);
    lua_createtable(L, (int)table->columns, 0);
    for (size_t c = 0; c < table->columns; c++) {
        lua_newtable(L);
        set_gaps(L, &of, fos_table_column(table, c));
        set_levels(L, &of, fos_table_column(table, c));
        summarise(&of, fos_table_column(table, c));
        set_unexplained(L, &of);
        set_filling(L, &of, fos_table_column(table, c));
        lua_rawseti(L, -2, (lua_Integer)c + 1);
    }
    push_counts(L, of.gaps_of_row, table->rows);
    return 2;
}

const luaL_Reg tally_functions[] = {{"tally_columns", tally_columns}, {NULL, NULL}};
