/* CART with the Gini impurity, unpruned. For rows of total weight n, of which n_c is in class c,
 * let purity = sum of n_c^2 / n. Then n Gini = n - purity, so the best split has the largest
 * purity(left) + purity(right). Parting (2, 2) into (2, 0) and (0, 2) gains 0.5. For a target the
 * impurity is its variance, and purity = (sum of the targets)^2 / n plays the same part.
 *
 * Columns are ranked once, and a node orders its rows by those ranks in linear time, so a level of
 * the tree costs rows x (columns tried) steps. Sums are integers: equal splits tie exactly, and the
 * first column tried and the lowest threshold win. A binned grower orders nothing; see bins.h.
 *
 * There are no surrogate splits. Missing values go together to the side that gains more, or to the
 * heavier side if the node saw none. */
#include "cart.h"

#include "bins.h"
#include "order.h"
#include "ranking.h"

#include <foschia/vector.h>

#include <float.h>
#include <math.h>
#include <string.h>

#define LEAST_GAIN 1e-12 /* of a target's variance: rounding alone gains less */

/* A row's class and weight travel with it, since a large table's are seldom in the cache. */
typedef struct vote {
    uint32_t label, weight;
} vote;

typedef struct member {
    uint32_t row;
    vote vote;
} member;

typedef struct side {
    int64_t weight, squares; /* n, and the sum of n_c^2 */
    int64_t *classes;
    double sum; /* of a target */
} side;

typedef struct split {
    double purity; /* 0 until one is found */
    size_t column;
    uint32_t last; /* the highest rank that goes left */
    bool missing_go_left;
} split;

/* A node's rows: a stretch of the grower's. */
typedef struct stretch {
    size_t node, start, count, depth;
} stretch;

/* A leaf, and the split that it would take. */
typedef struct bud {
    stretch at;
    split best;
    double gain;
} bud;

struct fos_cart {
    const fos_table *table;
    fos_ranking ranking;
    fos_bins bins;   /* the node in hand; no histogram unless the grower is binned */
    uint32_t *rows;  /* those that count, grouped by node */
    vote *votes;     /* of each of those */
    member *ordered; /* one node's rows by the column in hand, missing ones last */
    uint32_t *spare;
    size_t *deck; /* the columns, shuffled as they are drawn */
    size_t groups;
    uint32_t *group; /* of each row, renumbered without gaps */
    fos_cart_node *nodes;
    stretch *pending;
    double root_weight, *root_gains;
    int64_t *node_classes, *left_classes;
    const fos_cart_limits *limits;
};

static void number_groups(fos_cart *cart, double *numbers)
{
    const fos_table *table = cart->table;
    for (size_t row = 0; row < table->rows; row++)
        numbers[row] = table->group[row];
    uint32_t *order = cart->rows;
    fos_order_column(numbers, order, table->rows, cart->spare);
    for (size_t i = 0; i < table->rows; i++) {
        cart->groups += i == 0 || numbers[order[i]] != numbers[order[i - 1]];
        cart->group[order[i]] = (uint32_t)(cart->groups - 1);
    }
}

static fos_bins new_bins(const fos_table *table, fos_arena *arena)
{
    size_t lines = table->classes + 2;
    return (fos_bins){.has_target = table->target,
                      .totals = FOS_TAKE(arena, double, lines),
                      .starts = FOS_TAKE(arena, uint32_t, table->rows),
                      .weights = FOS_TAKE(arena, double, table->rows),
                      .amounts = FOS_TAKE(arena, double, table->target ? table->rows : 0),
                      .histogram = fos_arena_take(arena, lines, FOS_BINS_LINE * sizeof(double)),
                      .bin_of = FOS_TAKE(arena, int32_t, fos_whole_lanes(table->rows))};
}

fos_cart *fos_cart_new(const fos_table *table, fos_cart_splits splits, fos_arena *arena,
                       fos_error *error)
{
    size_t rows = table->rows, columns = table->columns;
    if (rows == 0 || rows > INT32_MAX || columns == 0 || (table->classes == 0 && !table->target)) {
        fos_error_set(error, "a tree cannot learn from %zu rows, %zu features and %zu classes",
                      rows, columns, table->classes);
        return NULL;
    }
    fos_cart parts = {.table = table};
    parts.ranking = fos_ranking_of(table, splits == FOS_CART_BINNED, arena);
    if (splits == FOS_CART_BINNED)
        parts.bins = new_bins(table, arena);
    parts.rows = FOS_TAKE(arena, uint32_t, rows);
    parts.votes = FOS_TAKE(arena, vote, rows);
    parts.ordered = FOS_TAKE(arena, member, rows);
    parts.spare = FOS_TAKE(arena, uint32_t, fos_whole_lanes(rows));
    parts.deck = FOS_TAKE(arena, size_t, columns);
    parts.group = FOS_TAKE(arena, uint32_t, rows);
    parts.nodes = FOS_TAKE(arena, fos_cart_node, 2 * rows);
    parts.pending = FOS_TAKE(arena, stretch, rows);
    parts.root_gains = FOS_TAKE(arena, double, columns);
    parts.node_classes = FOS_TAKE(arena, int64_t, table->classes + 1); /* a target has label 0 */
    parts.left_classes = FOS_TAKE(arena, int64_t, table->classes + 1);
    double *numbers = FOS_TAKE(arena, double, rows);
    fos_cart *cart = FOS_TAKE(arena, fos_cart, 1);
    if (arena->failed) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    *cart = parts;
    number_groups(cart, numbers);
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

static side empty_side(const fos_cart *cart, int64_t *classes)
{
    return (side){.classes = memset(classes, 0, (cart->table->classes + 1) * sizeof *classes)};
}

static inline void add_row(side *to, vote of)
{
    to->squares += of.weight * (2 * to->classes[of.label] + of.weight);
    to->classes[of.label] += of.weight;
    to->weight += of.weight;
}

/* Takes the split after the ordered row `i`, which beats the record, if it is allowed. */
static inline void offer(const fos_cart *cart, const stretch *at, split found, size_t i,
                         int64_t left, int64_t right, split *best)
{
    const member *rows = cart->ordered;
    const double *values = fos_table_column(cart->table, found.column);
    const int64_t min_leaf = (int64_t)cart->limits->min_leaf;
    double below = values[rows[i].row];
    if (found.purity <= best->purity || below == values[rows[i + 1].row] || isnan(below) ||
        left < min_leaf || right < min_leaf)
        return;
    found.last = cart->ranking.rank_of[found.column * cart->table->rows + rows[i].row];
    if (!isnan(values[rows[at->count - 1].row]))
        found.missing_go_left = left > right;
    *best = found;
}

/* Tries every threshold of one column, after sending the last `sent_left` rows left. */
static void sweep_classes(const fos_cart *cart, const stretch *at, const side *node, size_t column,
                          size_t sent_left, split *best)
{
    const member *rows = cart->ordered;
    const int64_t *in_node = node->classes, total = node->weight;
    const size_t count = at->count - sent_left;

    /* The right side's squares are sum (n_c - left_c)^2, which expands into these sums. */
    side left = empty_side(cart, cart->left_classes);
    int64_t cross = 0, squares = node->squares;
    double record = best->purity;
    for (size_t i = count; i < at->count; i++) {
        add_row(&left, rows[i].vote);
        cross += rows[i].vote.weight * in_node[rows[i].vote.label];
    }
    for (size_t i = 0; i + 1 < count; i++) {
        add_row(&left, rows[i].vote);
        cross += rows[i].vote.weight * in_node[rows[i].vote.label];
        double n_left = (double)left.weight, n_right = (double)(total - left.weight);
        double numerator =
            (double)left.squares * n_right + (double)(squares - 2 * cross + left.squares) * n_left;
        /* Few thresholds beat the record, so only those pay for a division and the checks. */
        if (numerator <= record * (n_left * n_right))
            continue;
        split found = {numerator / (n_left * n_right), column, .missing_go_left = sent_left > 0};
        offer(cart, at, found, i, left.weight, total - left.weight, best);
        record = best->purity;
    }
}

static void sweep_target(const fos_cart *cart, const stretch *at, const side *node, size_t column,
                         size_t sent_left, split *best)
{
    const member *rows = cart->ordered;
    const double *target = cart->table->target;
    const size_t count = at->count - sent_left;
    int64_t weight = 0;
    double sum = 0;
    for (size_t i = count; i < at->count; i++) {
        weight += rows[i].vote.weight;
        sum += rows[i].vote.weight * target[rows[i].row];
    }
    for (size_t i = 0; i + 1 < count; i++) {
        weight += rows[i].vote.weight;
        sum += rows[i].vote.weight * target[rows[i].row];
        double n_left = (double)weight, n_right = (double)(node->weight - weight);
        double numerator = sum * sum * n_right + (node->sum - sum) * (node->sum - sum) * n_left;
        if (numerator <= best->purity * (n_left * n_right))
            continue;
        split found = {numerator / (n_left * n_right), column, .missing_go_left = sent_left > 0};
        offer(cart, at, found, i, weight, node->weight - weight, best);
    }
}

static void sweep(const fos_cart *cart, const stretch *at, const side *node, size_t column,
                  size_t sent_left, split *best)
{
    (cart->table->target ? sweep_target : sweep_classes)(cart, at, node, column, sent_left, best);
}

static void try_column(fos_cart *cart, const stretch *at, const side *node, size_t column,
                       split *best)
{
    const uint32_t *rows = cart->rows + at->start;
    const vote *votes = cart->votes + at->start;
    uint32_t *places = cart->spare;
    member *ordered = cart->ordered;
    fos_ranking_place(&cart->ranking, column, rows, at->count, places);
    for (size_t i = 0; i < at->count; i++)
        ordered[places[i]] = (member){rows[i], votes[i]};
    const double *values = fos_table_column(cart->table, column);
    size_t present = at->count;
    while (present > 0 && isnan(values[ordered[present - 1].row]))
        present--;
    if (present == 0 || values[ordered[0].row] == values[ordered[at->count - 1].row])
        return;
    sweep(cart, at, node, column, 0, best);
    if (present < at->count)
        sweep(cart, at, node, column, at->count - present, best);
}

static void load_bins(fos_cart *cart, const stretch *at, const side *node)
{
    fos_bins *bins = &cart->bins;
    const double *target = cart->table->target;
    uint32_t start_of[FOS_MAX_CLASSES];
    bins->count = at->count;
    bins->weight = (double)node->weight;
    bins->min_leaf = (double)cart->limits->min_leaf;
    bins->totals[0] = node->sum;
    bins->lines = bins->has_target;
    for (size_t c = 0; c < (target ? 1 : cart->table->classes); c++) {
        start_of[c] = (uint32_t)bins->lines * FOS_BINS_LINE;
        bins->totals[bins->lines] = (double)node->classes[c];
        bins->lines += node->classes[c] > 0;
    }
    for (size_t i = 0; i < at->count; i++) {
        bins->starts[i] = start_of[cart->votes[at->start + i].label];
        bins->weights[i] = cart->votes[at->start + i].weight;
    }
    for (size_t i = 0; i < at->count && target; i++)
        bins->amounts[i] = bins->weights[i] * target[cart->rows[at->start + i]];
}

static void try_bins(fos_cart *cart, const stretch *at, size_t column, split *best)
{
    fos_ranking_gather(&cart->ranking, column, cart->rows + at->start, at->count, cart->spare);
    fos_bins_split found =
        fos_bins_best(&cart->bins, cart->spare, cart->ranking.known[column], best->purity);
    if (found.purity > 0)
        *best = (split){found.purity, column, found.last, found.missing_go_left};
}

/* In units of weight. Rounding must not make a useless split look harmful. */
static double purity_gained(const fos_cart *cart, const split *by, const side *node)
{
    double squares = cart->table->target ? node->sum * node->sum : (double)node->squares;
    return fmax(0, by->purity - squares / (double)node->weight);
}

/* One step of a Fisher-Yates shuffle. */
static size_t draw_column(fos_cart *cart, size_t drawn, fos_random *random)
{
    size_t place = drawn + fos_random_below(random, cart->table->columns - drawn);
    size_t column = cart->deck[place];
    cart->deck[place] = cart->deck[drawn];
    return cart->deck[drawn] = column;
}

static split best_split(fos_cart *cart, const stretch *at, const side *node, fos_random *random)
{
    size_t columns = cart->table->columns, tried = cart->limits->tried;
    split best = {0};
    if (cart->bins.histogram)
        load_bins(cart, at, node);
    for (size_t i = 0; i < columns && (!tried || i < tried || best.purity == 0); i++) {
        size_t c = tried ? draw_column(cart, i, random) : i;
        split found = {.purity = at->depth ? best.purity : 0};
        if (cart->bins.histogram)
            try_bins(cart, at, c, &found);
        else
            try_column(cart, at, node, c, &found);
        if (at->depth == 0)
            cart->root_gains[c] = purity_gained(cart, &found, node) / (double)node->weight;
        if (found.purity > best.purity)
            best = found;
    }
    return best;
}

static void place_threshold(fos_cart_node *node, double below, double above)
{
    if (isnan(above)) {
        node->threshold = DBL_MAX;
        return;
    }
    /* Between neighbouring doubles, the midpoint may round onto the upper one. */
    double middle = below / 2 + above / 2;
    node->threshold = below <= middle && middle < above ? middle : below;
    node->margin = fmin(node->threshold - below, above - node->threshold);
}

/* The row of the lowest rank from `least` on, or else of the lowest of all. */
FOS_VECTORISED static uint32_t row_from(const uint32_t *rows, const uint32_t *ranks, size_t count,
                                        uint32_t least)
{
    uint32_t nearest = UINT32_MAX, row = 0; /* ranks that are too low wrap round to the top */
    for (size_t i = 0; i < count; i++)
        nearest = ranks[i] - least < nearest ? ranks[i] - least : nearest;
    for (size_t i = 0; i < count; i++) {
        uint32_t own = rows[i] * (ranks[i] - least == nearest);
        row = own > row ? own : row;
    }
    return row;
}

/* Between the values on either side of the split, of which the upper may be missing. */
static void find_threshold(const fos_cart *cart, const stretch *at, const uint32_t *ranks,
                           const split *by)
{
    const double *values = fos_table_column(cart->table, by->column);
    const uint32_t *rows = cart->rows + at->start;
    place_threshold(&cart->nodes[at->node], values[row_from(rows, ranks, at->count, by->last)],
                    values[row_from(rows, ranks, at->count, by->last + 1)]);
}

/* Puts the node's left rows first, and returns how many those are. It goes by their ranks, which
 * are in the cache as their values are not. */
static size_t partition(fos_cart *cart, const stretch *at, const uint32_t *ranks, const split *by)
{
    const uint32_t last = by->last;
    const uint32_t missing = by->missing_go_left ? cart->ranking.known[by->column] : UINT32_MAX;
    uint32_t *rows = cart->rows + at->start;
    vote *votes = cart->votes + at->start;
    member *right = cart->ordered;
    size_t left = 0, count = at->count;
    /* Writing to both sides avoids a branch that no processor could predict. */
    for (size_t i = 0; i < count; i++) {
        member own = right[i - left] = (member){rows[i], votes[i]};
        rows[left] = own.row;
        votes[left] = own.vote;
        left += (ranks[i] <= last) | (ranks[i] >= missing);
    }
    for (size_t i = left; i < count; i++) {
        rows[i] = right[i - left].row;
        votes[i] = right[i - left].vote;
    }
    return left;
}

/* Starts from the rows that count, and returns how many those are. */
static size_t plant(fos_cart *cart, const uint32_t *weights)
{
    for (size_t c = 0; c < cart->table->columns; c++) {
        cart->deck[c] = c;
        cart->root_gains[c] = 0;
    }
    size_t count = 0;
    for (uint32_t row = 0; row < cart->table->rows; row++) {
        cart->rows[count] = row;
        cart->votes[count] = (vote){cart->table->label[row], weights[row]};
        count += weights[row] != 0;
    }
    return count;
}

static side weigh(fos_cart *cart, const stretch *at)
{
    side node = empty_side(cart, cart->node_classes);
    const vote *votes = cart->votes + at->start;
    const double *target = cart->table->target;
    int64_t weight = 0;
    double sum = 0;
    for (size_t i = 0; i < at->count && target; i++) {
        weight += votes[i].weight;
        sum += votes[i].weight * target[cart->rows[at->start + i]];
    }
    node.classes[0] = weight;
    node.sum = sum;
    for (size_t i = 0; i < at->count && !target; i++)
        node.classes[votes[i].label] += votes[i].weight;
    for (size_t c = 0; c <= cart->table->classes; c++) {
        node.weight += node.classes[c];
        node.squares += node.classes[c] * node.classes[c];
    }
    return node;
}

static uint32_t heaviest_class(const fos_cart *cart, const side *node)
{
    uint32_t heaviest = 0;
    for (uint32_t c = 1; c < cart->table->classes; c++)
        heaviest = node->classes[c] > node->classes[heaviest] ? c : heaviest;
    return heaviest;
}

/* Writes the node as a leaf. The bud's split has a purity of 0 if it must stay one. */
static bud examine(fos_cart *cart, stretch at, fos_random *random)
{
    const fos_cart_limits *limits = cart->limits;
    const bool has_target = cart->table->target;
    side mass = weigh(cart, &at);
    uint32_t label = heaviest_class(cart, &mass);
    cart->nodes[at.node] =
        (fos_cart_node){.label = label, .rows = cart->rows + at.start, .count = at.count};
    if (at.depth == limits->depth || (!has_target && mass.classes[label] == mass.weight) ||
        (size_t)mass.weight < 2 * limits->min_leaf)
        return (bud){.at = at};
    split best = best_split(cart, &at, &mass, random);
    double gain = purity_gained(cart, &best, &mass);
    if (has_target && gain <= LEAST_GAIN * (double)mass.weight)
        return (bud){.at = at};
    return (bud){at, best, gain};
}

/* Gives it the nodes `left` and the next as children, and writes their stretches. */
static void branch(fos_cart *cart, const bud *from, size_t left, stretch *children)
{
    const stretch *at = &from->at;
    fos_cart_node *node = &cart->nodes[at->node];
    node->left = left;
    node->column = from->best.column;
    node->missing_go_left = from->best.missing_go_left;
    fos_ranking_gather(&cart->ranking, node->column, cart->rows + at->start, at->count,
                       cart->spare);
    find_threshold(cart, at, cart->spare, &from->best);
    node->gain = from->gain / cart->root_weight;
    size_t count = partition(cart, at, cart->spare, &from->best);
    children[0] = (stretch){left + 1, at->start + count, at->count - count, at->depth + 1};
    children[1] = (stretch){left, at->start, count, at->depth + 1};
}

/* So that a subtree's rows stay in the cache. Returns the number of nodes. */
static size_t grow_depth_first(fos_cart *cart, fos_random *random)
{
    size_t count = 1;
    for (size_t waiting = 1; waiting > 0;) {
        bud next = examine(cart, cart->pending[--waiting], random);
        if (next.best.purity == 0)
            continue;
        branch(cart, &next, count, cart->pending + waiting);
        waiting += 2;
        count += 2;
    }
    return count;
}

static size_t grow_best_first(fos_cart *cart, fos_random *random)
{
    bud buds[FOS_CART_MAX_LEAVES];
    buds[0] = examine(cart, cart->pending[0], random);
    size_t leaves = 1;
    for (; leaves < cart->limits->leaves; leaves++) {
        bud *best = NULL;
        for (bud *each = buds; each < buds + leaves; each++)
            if (each->best.purity > 0 && (!best || each->gain > best->gain))
                best = each;
        if (!best)
            break;
        stretch children[2];
        branch(cart, best, 2 * leaves - 1, children);
        *best = examine(cart, children[1], random);
        buds[leaves] = examine(cart, children[0], random);
    }
    return 2 * leaves - 1;
}

fos_cart_tree fos_cart_grow(fos_cart *cart, const uint32_t *weights, const fos_cart_limits *limits,
                            fos_random *random)
{
    cart->limits = limits;
    cart->pending[0] = (stretch){.count = plant(cart, weights)};
    cart->root_weight = (double)weigh(cart, &cart->pending[0]).weight;
    size_t count = (limits->leaves ? grow_best_first : grow_depth_first)(cart, random);
    return (fos_cart_tree){cart->nodes, count, cart->root_gains};
}
