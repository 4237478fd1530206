/* CART (Breiman et al. 1984) with the Gini impurity, unpruned. For rows of total weight n, of which
 * n_c is in class c, let purity = sum of n_c^2 / n. Then n Gini = n - purity, so the best split has
 * the largest purity(left) + purity(right). Parting (2, 2) into (2, 0) and (0, 2) gains 0.5.
 *
 * Columns are sorted once, and each split keeps them sorted (as in SPRINT, Shafer et al. 1996), so
 * a level of the tree costs rows x columns steps. Sums are integers: equal splits tie exactly, and
 * the first column and lowest threshold win.
 *
 * Departure: there are no surrogate splits. Missing values go together to the side that gains
 * more, or to the heavier side if the node saw none. */
#include "cart.h"

#include "order.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A node's rows: the same stretch of every column's list. */
typedef struct stretch {
    size_t node, start, count, depth;
} stretch;

typedef struct side {
    int64_t weight, squares; /* n, and the sum of n_c^2 */
    int64_t *classes;
} side;

typedef struct split {
    double purity; /* 0 until one is found */
    size_t column;
    size_t present; /* how many rows with a value go left */
    bool missing_go_left;
} split;

struct fos_cart {
    const fos_table *table;
    uint32_t *sorted; /* of each column: all rows by value, missing ones last */
    uint32_t *lists;  /* the same for the rows that count, and regrouped by node */
    uint32_t *spare;
    bool *goes_left; /* of each row */
    size_t groups;
    uint32_t *group; /* of each row, renumbered without gaps */
    fos_cart_node *nodes;
    stretch *pending;
    double *root_gains;
    int64_t *node_classes, *left_classes;
    const uint32_t *weights;
    const fos_cart_limits *limits;
};

static void number_groups(fos_cart *cart, double *numbers)
{
    const fos_table *table = cart->table;
    for (size_t row = 0; row < table->rows; row++)
        numbers[row] = table->group[row];
    uint32_t *order = cart->lists;
    fos_order_column(numbers, order, table->rows, cart->spare);
    for (size_t i = 0; i < table->rows; i++) {
        cart->groups += i == 0 || numbers[order[i]] != numbers[order[i - 1]];
        cart->group[order[i]] = (uint32_t)(cart->groups - 1);
    }
}

fos_cart *fos_cart_new(const fos_table *table, fos_arena *arena, fos_error *error)
{
    size_t rows = table->rows, columns = table->columns;
    if (rows == 0 || rows > INT32_MAX || columns == 0 || table->classes == 0) {
        fos_error_set(error, "a tree cannot learn from %zu rows, %zu features and %zu classes",
                      rows, columns, table->classes);
        return NULL;
    }
    fos_cart parts = {.table = table};
    parts.sorted = fos_arena_take(arena, columns, rows * sizeof(uint32_t));
    parts.lists = fos_arena_take(arena, columns, rows * sizeof(uint32_t));
    parts.spare = FOS_TAKE(arena, uint32_t, rows);
    parts.goes_left = FOS_TAKE(arena, bool, rows);
    parts.group = FOS_TAKE(arena, uint32_t, rows);
    parts.nodes = FOS_TAKE(arena, fos_cart_node, 2 * rows);
    parts.pending = FOS_TAKE(arena, stretch, rows);
    parts.root_gains = FOS_TAKE(arena, double, columns);
    parts.node_classes = FOS_TAKE(arena, int64_t, table->classes);
    parts.left_classes = FOS_TAKE(arena, int64_t, table->classes);
    double *numbers = FOS_TAKE(arena, double, rows);
    fos_cart *cart = FOS_TAKE(arena, fos_cart, 1);
    if (arena->failed) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    *cart = parts;
    number_groups(cart, numbers);
    for (size_t c = 0; c < columns; c++)
        fos_order_column(fos_table_column(table, c), cart->sorted + c * rows, rows, cart->spare);
    return cart;
}

void fos_cart_bootstrap(fos_cart *cart, fos_random *random, uint32_t *weights)
{
    uint32_t *draws = memset(cart->spare, 0, cart->groups * sizeof *draws);
    for (size_t i = 0; i < cart->groups; i++)
        draws[fos_random_below(random, cart->groups)]++;
    for (size_t row = 0; row < cart->table->rows; row++)
        weights[row] = draws[cart->group[row]];
}

static uint32_t *list(const fos_cart *cart, size_t column, const stretch *at)
{
    return cart->lists + column * cart->table->rows + at->start;
}

static side empty_side(const fos_cart *cart, int64_t *classes)
{
    return (side){.classes = memset(classes, 0, cart->table->classes * sizeof *classes)};
}

static inline void add_row(side *to, uint32_t label, int64_t weight)
{
    to->squares += weight * (2 * to->classes[label] + weight);
    to->classes[label] += weight;
    to->weight += weight;
}

/* Tries every threshold of one column, after sending the last `sent_left` rows left. */
static void sweep(const fos_cart *cart, const stretch *at, const side *node, size_t column,
                  size_t sent_left, split *best)
{
    const uint32_t *rows = list(cart, column, at), *labels = cart->table->label;
    const uint32_t *weights = cart->weights;
    const double *values = fos_table_column(cart->table, column);
    const int64_t min_leaf = (int64_t)cart->limits->min_leaf, total = node->weight;
    const size_t count = at->count - sent_left;

    /* The right side's squares are sum (n_c - left_c)^2, which expands into these sums. */
    side left = empty_side(cart, cart->left_classes);
    int64_t cross = 0, squares = node->squares;
    double record = best->purity;
    for (size_t i = count; i < at->count; i++) {
        add_row(&left, labels[rows[i]], weights[rows[i]]);
        cross += weights[rows[i]] * node->classes[labels[rows[i]]];
    }
    for (size_t i = 0; i + 1 < count; i++) {
        add_row(&left, labels[rows[i]], weights[rows[i]]);
        cross += weights[rows[i]] * node->classes[labels[rows[i]]];
        double n_left = (double)left.weight, n_right = (double)(total - left.weight);
        double numerator =
            (double)left.squares * n_right + (double)(squares - 2 * cross + left.squares) * n_left;
        /* Few thresholds beat the record, so only those pay for a division and the checks. */
        if (numerator <= record * (n_left * n_right))
            continue;
        double purity = numerator / (n_left * n_right);
        double value = values[rows[i]], next = values[rows[i + 1]];
        if (purity <= record || value == next || isnan(value) || left.weight < min_leaf ||
            total - left.weight < min_leaf)
            continue;
        bool saw_missing = isnan(values[rows[at->count - 1]]);
        *best = (split){purity, column, i + 1, saw_missing ? sent_left > 0 : n_left > n_right};
        record = purity;
    }
}

static size_t count_missing(const fos_cart *cart, const stretch *at, size_t column)
{
    const uint32_t *rows = list(cart, column, at);
    const double *values = fos_table_column(cart->table, column);
    size_t present = at->count;
    while (present > 0 && isnan(values[rows[present - 1]]))
        present--;
    return at->count - present;
}

static void try_column(const fos_cart *cart, const stretch *at, const side *node, size_t column,
                       split *best)
{
    size_t missing = count_missing(cart, at, column);
    sweep(cart, at, node, column, 0, best);
    if (missing)
        sweep(cart, at, node, column, missing, best);
}

/* In units of weight. Rounding must not make a useless split look harmful. */
static double purity_gained(const split *by, const side *node)
{
    return fmax(0, by->purity - (double)node->squares / (double)node->weight);
}

static split best_split(fos_cart *cart, const stretch *at, const side *node, fos_random *random)
{
    size_t columns = cart->table->columns, wanted = cart->limits->tried;
    split best = {0};
    for (size_t c = 0; c < columns; c++) {
        /* Selection sampling (Knuth's Algorithm S) keeps the columns in order. */
        if (cart->limits->tried) {
            if (fos_random_below(random, columns - c) >= wanted)
                continue;
            wanted--;
        }
        split found = {.purity = at->depth ? best.purity : 0};
        try_column(cart, at, node, c, &found);
        if (at->depth == 0)
            cart->root_gains[c] = purity_gained(&found, node) / (double)node->weight;
        if (found.purity > best.purity)
            best = found;
    }
    return best;
}

static double threshold(const fos_cart *cart, const stretch *at, const split *by)
{
    const uint32_t *rows = list(cart, by->column, at);
    const double *values = fos_table_column(cart->table, by->column);
    double below = values[rows[by->present - 1]], above = values[rows[by->present]];
    if (isnan(above))
        return DBL_MAX;
    /* Between neighbouring doubles, the midpoint may round onto the upper one. */
    double middle = below / 2 + above / 2;
    return below <= middle && middle < above ? middle : below;
}

/* Regroups the first `columns` lists, keeping each side sorted. Returns the left side's length. */
static size_t partition(fos_cart *cart, const stretch *at, const fos_cart_node *node,
                        size_t columns)
{
    const double *values = fos_table_column(cart->table, node->column);
    bool *goes_left = cart->goes_left;
    const uint32_t *members = list(cart, 0, at);
    for (size_t i = 0; i < at->count; i++)
        goes_left[members[i]] = fos_cart_goes_left(node, values[members[i]]);

    size_t left = 0, count = at->count;
    for (size_t c = 0; c < columns; c++) {
        uint32_t *rows = list(cart, c, at), *right = cart->spare;
        left = 0;
        /* Writing to both sides avoids a branch that no processor could predict. */
        for (size_t i = 0; i < count; i++) {
            uint32_t row = rows[i];
            rows[left] = right[i - left] = row;
            left += goes_left[row];
        }
        memcpy(rows + left, right, (count - left) * sizeof *rows);
    }
    return left;
}

/* Starts the lists from the rows that count, and returns how many those are. */
static size_t plant(fos_cart *cart)
{
    size_t rows = cart->table->rows, count = 0;
    for (size_t c = 0; c < cart->table->columns; c++) {
        const uint32_t *from = cart->sorted + c * rows;
        uint32_t *to = cart->lists + c * rows;
        count = 0;
        for (size_t i = 0; i < rows; i++) {
            to[count] = from[i];
            count += cart->weights[from[i]] != 0;
        }
        cart->root_gains[c] = 0;
    }
    return count;
}

static side weigh(fos_cart *cart, const stretch *at)
{
    side node = empty_side(cart, cart->node_classes);
    const uint32_t *rows = list(cart, 0, at);
    for (size_t i = 0; i < at->count; i++)
        add_row(&node, cart->table->label[rows[i]], cart->weights[rows[i]]);
    return node;
}

static uint32_t heaviest_class(const fos_cart *cart, const side *node)
{
    uint32_t heaviest = 0;
    for (uint32_t c = 1; c < cart->table->classes; c++)
        heaviest = node->classes[c] > node->classes[heaviest] ? c : heaviest;
    return heaviest;
}

fos_cart_tree fos_cart_grow(fos_cart *cart, const uint32_t *weights, const fos_cart_limits *limits,
                            fos_random *random)
{
    cart->weights = weights;
    cart->limits = limits;
    size_t count = 1, waiting = 1;
    cart->pending[0] = (stretch){.count = plant(cart)};
    double root_weight = (double)weigh(cart, &cart->pending[0]).weight;

    /* Depth first, so that a subtree's rows stay in the cache. */
    while (waiting > 0) {
        stretch at = cart->pending[--waiting];
        side mass = weigh(cart, &at);
        fos_cart_node *node = &cart->nodes[at.node];
        *node = (fos_cart_node){.label = heaviest_class(cart, &mass)};
        if (at.depth == limits->depth || mass.classes[node->label] == mass.weight ||
            (size_t)mass.weight < 2 * limits->min_leaf)
            continue;
        split best = best_split(cart, &at, &mass, random);
        if (best.purity == 0)
            continue;

        node->left = count;
        node->column = best.column;
        node->missing_go_left = best.missing_go_left;
        node->threshold = threshold(cart, &at, &best);
        node->gain = purity_gained(&best, &mass) / root_weight;
        /* Leaves are only weighed, and one list serves for that. */
        size_t depth = at.depth + 1;
        size_t left = partition(cart, &at, node, depth == limits->depth ? 1 : cart->table->columns);
        cart->pending[waiting++] = (stretch){count + 1, at.start + left, at.count - left, depth};
        cart->pending[waiting++] = (stretch){count, at.start, left, depth};
        count += 2;
    }
    return (fos_cart_tree){cart->nodes, count, cart->root_gains};
}
