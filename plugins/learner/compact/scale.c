/* The marks of a feature are its distinct percentiles on the training rows. Two limits keep the
 * terms true to their names, and too smooth to fit a few odd rows:
 *
 * - a core of the lower half never passes the middle mark, nor does one of the upper half;
 * - neighbouring cores stay a share of their even spacing apart.
 *
 * A feature with few distinct values has a mark at each, and no more terms than marks. */
#include "scale.h"

#include <math.h>

#define LEAST_SPACING 0.5
#define INSET 0.1

static int place_marks(const float *sorted, size_t count, float *marks)
{
    int placed = 0;
    for (size_t m = 0; m < MOST_MARKS; m++) {
        float value = sorted[(m * (count - 1) + MOST_MARKS / 2) / (MOST_MARKS - 1)];
        if (placed == 0 || value > marks[placed - 1])
            marks[placed++] = value;
    }
    return placed;
}

scale *scales_new(const fos_evaluator *evaluator, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    scale *scales = FOS_TAKE(arena, scale, view->table->columns);
    float *sorted = FOS_TAKE(arena, float, view->table->rows);
    if (arena->failed)
        return NULL;
    for (size_t f = 0; f < view->table->columns; f++) {
        scale *made = &scales[f];
        if (view->table->categories[f].items) {
            *made = (scale){.terms = view->table->categories[f].count, .crisp = true};
            continue;
        }
        size_t known = fos_evaluator_sorted(evaluator, f, sorted),
               terms = view->logic->layout.terms;
        made->count = known ? place_marks(sorted, known, made->marks) : 1;
        made->terms = terms < (size_t)made->count ? terms : (size_t)made->count;
        made->gap = (int)fmax(1, LEAST_SPACING * (made->count - 1) / (double)(terms - 1));
    }
    return scales;
}

/* The lowest mark of a core, which leaves room for the cores below it. */
static int lowest(const scale *on, int term)
{
    int terms = (int)on->terms, first_high = (terms + 1) / 2, mark = term * on->gap;
    int above_middle = on->count / 2 + (term - first_high) * on->gap;
    return term >= first_high && above_middle > mark ? above_middle : mark;
}

static int highest(const scale *on, int term)
{
    return on->count - 1 - lowest(on, (int)on->terms - 1 - term);
}

void scale_start(const scale *on, uint8_t *cores)
{
    if (on->crisp || on->terms == 1)
        return;
    for (size_t t = 0; t < on->terms; t++) {
        double share = INSET + (1 - 2 * INSET) * (double)t / (double)(on->terms - 1);
        cores[t] = (uint8_t)lround(share * (on->count - 1));
    }
    /* Rounding may have put two cores too close. */
    for (size_t t = 0; t < on->terms; t++)
        scale_push(on, cores, t, 0);
}

void scale_push(const scale *on, uint8_t *cores, size_t term, int by)
{
    int moved = (int)term, mark = cores[term] + by;
    int least = lowest(on, moved), most = highest(on, moved);
    mark = mark < least ? least : mark;
    cores[term] = (uint8_t)(mark > most ? most : mark);
    for (int t = moved + 1; t < (int)on->terms && cores[t] < cores[t - 1] + on->gap; t++)
        cores[t] = (uint8_t)(cores[t - 1] + on->gap);
    for (int t = moved - 1; t >= 0 && cores[t] > cores[t + 1] - on->gap; t--)
        cores[t] = (uint8_t)(cores[t + 1] - on->gap);
}
