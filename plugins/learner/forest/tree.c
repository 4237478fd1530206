/* A saved tree is one string, with a word for each node in breadth-first order. A leaf is its
 * class. A split is its input, L or R for the side that missing values take, and its threshold's
 * IEEE 754 bits in hexadecimal without trailing zeros. "3L4004 0 1" says: class 0 if input 3 is at
 * most 2.5 or missing, else class 1. Links follow from the order, so no text can make a cycle. */
#include "tree.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(FOS_MAX_CLASSES <= 256, "a node has 8 bits for its class");

enum {
    LONGEST_WORD = 7 + 1 + 16 + 1,
    ROWS_AT_ONCE = 128,
    STEPS_AT_ONCE = 3,
    CACHED_VALUES = 1 << 15
};

typedef union binary64 {
    double value;
    uint64_t bits;
} binary64;

static tree_node leaf(size_t index, size_t label)
{
    return (tree_node){.threshold = INFINITY, .left = (uint32_t)index, .label = (unsigned)label};
}

/* Any threshold in the gap between two values parts the rows alike. One near the middle with few
 * digits makes the saved forest much smaller. */
static double short_threshold(const fos_cart_node *split)
{
    for (int dropped = 52; dropped > 0; dropped -= 4) {
        binary64 cut = {split->threshold};
        cut.bits = cut.bits >> dropped << dropped;
        if (fabs(cut.value - split->threshold) < split->margin / 16)
            return cut.value;
    }
    return split->threshold;
}

int tree_copy(fos_cart_tree grown, tree *copy, fos_arena *arena, fos_error *error)
{
    tree_node *nodes = FOS_TAKE(arena, tree_node, grown.count);
    if (!nodes)
        return fos_fail_memory(error);
    /* Until its turn comes, a node's `left` says which grown node it stands for. */
    for (uint32_t n = 0, count = 1; n < count; n++) {
        const fos_cart_node *from = &grown.nodes[nodes[n].left];
        if (!from->left) {
            nodes[n] = leaf(n, from->label);
            continue;
        }
        nodes[n] = (tree_node){short_threshold(from), count, (unsigned)from->column,
                               !from->missing_go_left, 0};
        nodes[count++].left = (uint32_t)from->left;
        nodes[count++].left = (uint32_t)from->left + 1;
    }
    *copy = (tree){nodes, grown.count};
    return 0;
}

static uint32_t child_for(const tree_node *node, double value)
{
    return node->left + (isnan(value) ? node->missing_go_right : value > node->threshold);
}

void tree_bound(const tree *voter, const fos_table *inputs, size_t row, const bool *unknown,
                uint32_t *queue, double *lower, double *upper)
{
    bool is_reached[FOS_MAX_CLASSES] = {0};
    size_t count = 1, classes = 0, label = 0;
    queue[0] = 0;
    for (size_t turn = 0; turn < count; turn++) {
        const tree_node *node = &voter->nodes[queue[turn]];
        if (!tree_splits_at(voter, queue[turn])) {
            label = node->label;
            classes += !is_reached[label];
            upper[label] += !is_reached[label];
            is_reached[label] = true;
        } else if (unknown[node->input]) {
            queue[count++] = node->left;
            queue[count++] = node->left + 1;
        } else {
            queue[count++] = child_for(node, fos_table_column(inputs, node->input)[row]);
        }
    }
    lower[label] += classes == 1;
}

/* Each step waits for the one before, so several rows walk side by side until they are at leaves.
 * Those that have arrived are dropped in a loop of their own, which leaves the loads independent.
 */
static inline void walk(const tree *of, const fos_table *inputs, size_t first, size_t count,
                        uint32_t *restrict leaves)
{
    uint32_t walking[ROWS_AT_ONCE], at[ROWS_AT_ONCE] = {0};
    for (uint32_t r = 0; r < count; r++)
        walking[r] = r;
    const double *values = inputs->values + first;
    for (size_t left; count > 0; count = left) {
        for (size_t step = 0; step < STEPS_AT_ONCE; step++)
            for (size_t i = 0; i < count; i++) {
                const tree_node *node = &of->nodes[at[i]];
                at[i] = child_for(node, values[node->input * inputs->rows + walking[i]]);
            }
        left = 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t r = walking[left] = walking[i], node = leaves[r] = at[left] = at[i];
            left += tree_splits_at(of, node);
        }
    }
}

/* As many of its first nodes as so many rows are likely to visit. */
static void fetch_top(const tree *of, size_t rows)
{
    enum { IN_A_LINE = 64 / sizeof(tree_node) };
    for (size_t n = 0; n < of->count && n < IN_A_LINE * rows; n += IN_A_LINE)
        __builtin_prefetch(of->nodes + n);
}

/* Some rows at a time go through all the trees, so that their values stay in the cache. A tree
 * that is larger than those values is better kept there itself. */
void trees_count(const tree *trees, size_t count, const fos_table *inputs, tally_leaves *tally,
                 void *context)
{
    size_t batch = (CACHED_VALUES / ROWS_AT_ONCE / inputs->columns + 1) * ROWS_AT_ONCE;
    if (trees->count * sizeof(tree_node) > CACHED_VALUES * sizeof(double))
        batch = inputs->rows;
    for (size_t start = 0; start < inputs->rows; start += batch) {
        size_t end = start + batch < inputs->rows ? start + batch : inputs->rows;
        for (const tree *each = trees; each < trees + count; each++) {
            fetch_top(each, end - start);
            for (size_t first = start; first < end; first += ROWS_AT_ONCE) {
                size_t rows = end - first < ROWS_AT_ONCE ? end - first : ROWS_AT_ONCE;
                uint32_t labels[ROWS_AT_ONCE];
                walk(each, inputs, first, rows, labels);
                for (size_t r = 0; r < rows; r++)
                    labels[r] = each->nodes[labels[r]].label;
                tally(context, first, rows, labels);
            }
        }
    }
}

static const char digits[] = "0123456789abcdef";

/* A forest has up to millions of words, and printf is slow. */
static char *write_index(char *text, unsigned index)
{
    if (index >= 10)
        text = write_index(text, index / 10);
    *text = digits[index % 10];
    return text + 1;
}

json_t *tree_save(const tree *of)
{
    char *text = malloc(of->count * LONGEST_WORD), *end = text;
    if (!text)
        return NULL;
    for (size_t n = 0; n < of->count; n++) {
        const tree_node *node = &of->nodes[n];
        end = write_index(end, tree_splits_at(of, n) ? node->input : node->label);
        if (tree_splits_at(of, n)) {
            *end++ = node->missing_go_right ? 'R' : 'L';
            for (uint64_t bits = (binary64){node->threshold}.bits; bits; bits <<= 4)
                *end++ = digits[bits >> 60];
        }
        *end++ = ' ';
    }
    json_t *saved = json_stringn_nocheck(text, (size_t)(end - text) - 1);
    free(text);
    return saved;
}

/* SIZE_MAX if there is none. Stops early in one that is too large for any use. */
static size_t read_index(const char **text)
{
    const char *start = *text;
    size_t index = 0;
    for (; **text >= '0' && **text <= '9' && index < TREE_MAX_INPUTS; ++*text)
        index = 10 * index + (size_t)(**text - '0');
    return *text == start ? SIZE_MAX : index;
}

static double read_threshold(const char **text)
{
    binary64 threshold = {.bits = 0};
    for (int shift = 60; shift >= 0; shift -= 4, ++*text) {
        const char *digit = **text ? strchr(digits, **text) : NULL;
        if (!digit)
            break;
        threshold.bits |= (uint64_t)(digit - digits) << shift;
    }
    return threshold.value;
}

int tree_load(const json_t *saved, size_t inputs, size_t classes, tree *loaded, fos_arena *arena,
              fos_error *error)
{
    const char *text = json_string_value(saved);
    if (!text || json_string_length(saved) > INT32_MAX)
        return fos_fail(error, "it must be text, of less than 2 GiB");
    size_t words = 1, count = 1;
    for (const char *at = text; *at; at++)
        words += *at == ' ';
    tree_node *nodes = FOS_TAKE(arena, tree_node, words);
    if (!nodes)
        return fos_fail_memory(error);
    for (size_t n = 0; n < words && n < count; n++, text++) {
        size_t index = read_index(&text);
        bool valid = index < classes;
        nodes[n] = leaf(n, index);
        if (*text == 'L' || *text == 'R') {
            bool missing_go_right = *text++ == 'R';
            nodes[n] = (tree_node){read_threshold(&text), (uint32_t)count, (unsigned)index,
                                   missing_go_right, 0};
            valid = index < inputs && isfinite(nodes[n].threshold);
            count += 2;
        }
        if (!valid || (*text != ' ' && *text != '\0'))
            return fos_fail(error, "node %zu is neither a class nor a split of an input", n + 1);
    }
    if (count != words)
        return fos_fail(error, "it has %zu nodes, but its splits call for %zu", words, count);
    *loaded = (tree){nodes, count};
    return 0;
}
