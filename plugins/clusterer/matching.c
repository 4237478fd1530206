/* The cheapest one-to-one matching, by Kuhn's method with shortest augmenting paths. On one
 * feature, matching by squared distance is the same as sorting. */
#include "matching.h"

#include <math.h>
#include <string.h>

typedef struct assignment {
    size_t count;
    double costs[FOS_MAX_CLUSTERS][FOS_MAX_CLUSTERS];
    /* Column `count` is where each new row's path starts. A free column's row is `count`. */
    size_t row_of[FOS_MAX_CLUSTERS + 1];
    double row_price[FOS_MAX_CLUSTERS], column_price[FOS_MAX_CLUSTERS + 1];
} assignment;

static void add_row(assignment *match, size_t added)
{
    size_t count = match->count, column = count, before[FOS_MAX_CLUSTERS];
    double slack[FOS_MAX_CLUSTERS + 1];
    bool reached[FOS_MAX_CLUSTERS + 1] = {false};
    for (size_t j = 0; j <= count; j++)
        slack[j] = INFINITY;
    match->row_of[count] = added;
    while (match->row_of[column] != count) {
        size_t row = match->row_of[column], next = count;
        reached[column] = true;
        for (size_t j = 0; j < count; j++) {
            double cost = match->costs[row][j] - match->row_price[row] - match->column_price[j];
            if (!reached[j] && (column == count || cost < slack[j])) {
                slack[j] = cost;
                before[j] = column;
            }
            next = !reached[j] && (next == count || slack[j] < slack[next]) ? j : next;
        }
        double gain = slack[next];
        for (size_t j = 0; j <= count; j++)
            if (reached[j]) {
                match->row_price[match->row_of[j]] += gain;
                match->column_price[j] -= gain;
            } else {
                slack[j] -= gain;
            }
        column = next;
    }
    for (; column != count; column = before[column])
        match->row_of[column] = match->row_of[before[column]];
}

static void price_by_centres(const fos_point_set *point_set, const fos_point_set *model,
                             assignment *match)
{
    size_t features = point_set->features;
    for (size_t i = 0; i < match->count; i++)
        for (size_t j = 0; j < match->count; j++)
            for (size_t f = 0; f < features; f++) {
                double gap =
                    point_set->centres[i * features + f] - model->centres[j * features + f];
                match->costs[i][j] += gap * gap;
            }
}

static void price_by_overlap(const fos_point_set *point_set, const fos_point_set *model,
                             assignment *match)
{
    for (size_t k = 0, other = 0; k < point_set->points; k++) {
        while (other + 1 < model->points && place_of(model, other) < place_of(point_set, k))
            other++;
        if (place_of(model, other) != place_of(point_set, k))
            continue;
        for (size_t i = 0; i < match->count; i++)
            for (size_t j = 0; j < match->count; j++)
                match->costs[i][j] -= point_set->lower[i * point_set->points + k] *
                                      model->lower[j * model->points + other];
    }
}

void order_like(const fos_point_set *point_set, const fos_point_set *model, size_t clusters,
                size_t *order)
{
    assignment match = {.count = clusters};
    (point_set->other_features ? price_by_overlap : price_by_centres)(point_set, model, &match);
    for (size_t j = 0; j < clusters; j++)
        match.row_of[j] = clusters;
    for (size_t i = 0; i < clusters; i++)
        add_row(&match, i);
    memcpy(order, match.row_of, clusters * sizeof *order);
}

void order_by_first_feature(const fos_point_set *point_set, size_t clusters, size_t *order)
{
    for (size_t i = 0; i < clusters; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < clusters; j++) {
            double own = point_set->centres[i * point_set->features];
            double other = point_set->centres[j * point_set->features];
            rank += other < own || (other == own && j < i);
        }
        order[rank] = i;
    }
}

void reorder_rows(void *rows, size_t bytes, size_t count, const size_t *order)
{
    unsigned char *all = rows;
    for (size_t i = 0; i < count; i++) {
        size_t from = order[i];
        while (from < i) /* an earlier swap has moved it */
            from = order[from];
        for (size_t b = 0; from != i && b < bytes; b++) {
            unsigned char held = all[i * bytes + b];
            all[i * bytes + b] = all[from * bytes + b];
            all[from * bytes + b] = held;
        }
    }
}
