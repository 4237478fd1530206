/* The marks of a feature are its distinct percentiles, with every class weighing the same, so that
 * a rare class has marks of its own. Two limits keep the terms true to their names, and too smooth
 * to fit a few odd rows:
 *
 * - no core of a low term lies above the middle mark, and none of a high term below it;
 * - neighbouring cores stay far apart, in marks or else in value, as they may be in a long tail.
 *
 * A feature has no more terms than marks. */
#include "scale.h"

#include "common/order.h"

#include <math.h>
#include <string.h>

/* Untuned cores are evenly spaced on the marks, less this share of them at each end. */
#define INSET 0.1
/* The least distance between cores, as a share of an even spacing: of all marks, or of the values
 * that the untuned cores span. */
#define LEAST_IN_MARKS 0.7
#define LEAST_IN_VALUE 2.0

/* A feature's known values in ascending order, and the rows that they come from. */
typedef struct ranked {
    size_t known;
    float *values;
    uint32_t *rows;
} ranked;

static int place_marks(const ranked *column, const uint32_t *label, const double *class_weights,
                       float *marks)
{
    double total = 0, below = 0;
    for (size_t i = 0; i < column->known; i++)
        total += class_weights[label[column->rows[i]]];
    int placed = 0, passed = 0;
    for (size_t i = 0; i < column->known; i++) {
        below += class_weights[label[column->rows[i]]];
        int reached = 1 + (int)(below / total * (MOST_MARKS - 1));
        if (reached > passed && (placed == 0 || column->values[i] > marks[placed - 1]))
            marks[placed++] = column->values[i];
        passed = reached;
    }
    return placed;
}

static void space_cores(const scale *on, size_t terms, core_limits *made)
{
    int last = on->count - 1, inset = (int)(INSET * last);
    double span = (double)on->marks[last - inset] - on->marks[inset];
    double width = LEAST_IN_VALUE * span / (double)(terms - 1);
    int gap = (int)(LEAST_IN_MARKS * last / (double)(terms - 1));
    for (int m = 0, next = 0; m <= last; m++) {
        while (next <= m ||
               (next <= last && next < m + gap && (double)on->marks[next] - on->marks[m] < width))
            next++;
        made->next[m] = (uint8_t)next;
    }
}

/* The highest mark that leaves room for the next core on `mark`. */
static uint8_t previous(const core_limits *within, uint8_t mark)
{
    uint8_t found = mark;
    while (within->next[found] > mark)
        found--;
    return found;
}

static void confine_cores(const scale *on, size_t terms, core_limits *made)
{
    uint8_t last = (uint8_t)(on->count - 1), low_middle = last / 2, high_middle = last - low_middle;
    made->highest[terms - 1] = last;
    for (size_t t = 1; t < terms; t++) {
        size_t mirror = terms - 1 - t;
        uint8_t least = made->next[made->lowest[t - 1]];
        uint8_t most = previous(made, made->highest[mirror + 1]);
        made->lowest[t] = t > mirror && least < high_middle ? high_middle : least;
        made->highest[mirror] = t > mirror && most > low_middle ? low_middle : most;
    }
}

scale *scales_new(const fos_evaluator *evaluator, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_table *table = view->table;
    size_t most_terms = view->logic->layout.terms;
    scale *scales = FOS_TAKE(arena, scale, table->columns);
    core_limits *limits = FOS_TAKE(arena, core_limits, table->columns * (most_terms - 1));
    ranked column = {.values = FOS_TAKE(arena, float, table->rows),
                     .rows = FOS_TAKE(arena, uint32_t, table->rows)};
    uint32_t *scratch = FOS_TAKE(arena, uint32_t, table->rows);
    if (arena->failed)
        return NULL;
    double class_weights[FOS_MAX_CLASSES];
    for (size_t c = 0; c < table->classes; c++)
        class_weights[c] = 1 / fmax(1, (double)view->count[c]);

    for (size_t f = 0; f < table->columns; f++) {
        scale *made = &scales[f];
        if (table->categories[f].items) {
            *made = (scale){.most_terms = table->categories[f].count, .crisp = true};
            continue;
        }
        column.known = fos_evaluator_sorted(evaluator, f, column.values);
        fos_order_column(fos_table_column(table, f), column.rows, table->rows, scratch);
        made->count =
            column.known ? place_marks(&column, table->label, class_weights, made->marks) : 1;
        made->most_terms = most_terms < (size_t)made->count ? most_terms : (size_t)made->count;
        made->limits = limits + f * (most_terms - 1);
        for (size_t terms = 2; terms <= made->most_terms; terms++) {
            space_cores(made, terms, &made->limits[terms - 2]);
            confine_cores(made, terms, &made->limits[terms - 2]);
        }
    }
    return scales;
}

void scale_push(const scale *on, ruler *tuned, size_t term, int by)
{
    const core_limits *within = &on->limits[tuned->terms - 2];
    uint8_t *cores = tuned->cores;
    int mark = cores[term] + by;
    mark = mark < within->lowest[term] ? within->lowest[term] : mark;
    cores[term] = mark > within->highest[term] ? within->highest[term] : (uint8_t)mark;
    for (size_t t = term + 1; t < tuned->terms && cores[t] < within->next[cores[t - 1]]; t++)
        cores[t] = within->next[cores[t - 1]];
    for (size_t t = term; t > 0 && cores[t] < within->next[cores[t - 1]]; t--)
        cores[t - 1] = previous(within, cores[t]);
}

/* Brings any cores within the limits. */
static void settle(const scale *on, ruler *tuned)
{
    for (size_t t = 0; t < tuned->terms; t++)
        scale_push(on, tuned, t, 0);
}

ruler scale_spread(const scale *on, size_t terms, double inset)
{
    ruler made = {.terms = (uint8_t)terms};
    for (size_t t = 0; t < terms; t++) {
        double share = inset + (1 - 2 * inset) * (double)t / (double)(terms - 1);
        made.cores[t] = (uint8_t)lround(share * (on->count - 1));
    }
    settle(on, &made);
    return made;
}

ruler scale_start(const scale *on)
{
    if (on->crisp || on->most_terms < 2)
        return (ruler){.terms = (uint8_t)on->most_terms};
    return scale_spread(on, on->most_terms < USUAL_TERMS ? on->most_terms : USUAL_TERMS, INSET);
}

void scale_insert(const scale *on, ruler *tuned, size_t term)
{
    uint8_t *cores = tuned->cores;
    int below = term > 0 ? cores[term - 1] : 0;
    int above = term < tuned->terms ? cores[term] : on->count - 1;
    memmove(cores + term + 1, cores + term, tuned->terms++ - term);
    cores[term] = (uint8_t)((below + above) / 2);
    settle(on, tuned);
}

void scale_remove(const scale *on, ruler *tuned, size_t term)
{
    memmove(tuned->cores + term, tuned->cores + term + 1, --tuned->terms - term);
    settle(on, tuned);
}
