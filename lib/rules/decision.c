/* Which class each training row gets from a set of fired rules. */
#include "evaluator.h"

#include <string.h>

/* As fos_winner decides: a score must beat 0 and every earlier class's. */
FOS_VECTORISED static void challenge(const float *restrict scores, uint32_t class_index,
                                     uint32_t classes, size_t length, float *restrict best,
                                     uint32_t *restrict winner)
{
    if (class_index == 0) {
        for (size_t i = 0; i < length; i++) {
            winner[i] = scores[i] > 0 ? 0 : classes;
            best[i] = scores[i];
        }
        return;
    }
    for (size_t i = 0; i < length; i++) {
        uint32_t holder = winner[i];
        winner[i] = scores[i] > best[i] ? class_index : holder;
        best[i] = fos_max(best[i], scores[i]);
    }
}

FOS_VECTORISED static uint32_t count_rows(const fos_evaluator *evaluator, size_t actual,
                                          uint32_t predicted)
{
    const fos_view *view = &evaluator->rows.view;
    const uint32_t *winner = evaluator->winner + view->start[actual];
    uint32_t count = 0;
    /* The padding is uncovered, so it is counted for no class. */
    for (size_t i = 0; i < fos_whole_lanes(view->count[actual]); i++)
        count += winner[i] == predicted;
    return count;
}

double fos_evaluator_decide(fos_evaluator *evaluator, const fos_fired *rules, size_t count)
{
    const fos_view *view = &evaluator->rows.view;
    uint32_t classes = (uint32_t)view->table->classes;
    for (uint32_t c = 0; c < classes; c++)
        challenge(fos_evaluator_scores(evaluator, rules, count, c), c, classes, view->length,
                  evaluator->best, evaluator->winner);
    double wrong = 0;
    for (uint32_t c = 0; c < classes; c++)
        wrong += view->weight[c] * (double)(view->count[c] - count_rows(evaluator, c, c));
    return wrong / (double)view->table->rows;
}

void fos_evaluator_tally(const fos_evaluator *evaluator, fos_tally *tally)
{
    const fos_view *view = &evaluator->rows.view;
    size_t classes = view->table->classes;
    fos_tally_clear(tally, classes);
    for (size_t actual = 0; actual < classes; actual++) {
        size_t left = view->count[actual];
        for (uint32_t predicted = 0; predicted <= classes && left > 0; predicted++) {
            size_t rows = predicted < classes ? count_rows(evaluator, actual, predicted) : left;
            fos_tally_add(tally, actual, predicted, view->weight[actual] * (double)rows);
            left -= rows;
        }
    }
}

/* Weight times firing, for the FOS_LANES rows from `row` on. */
FOS_INLINE void measure_strength(const fos_view *view, const fos_fired *rule, size_t row,
                                 size_t planes, float *restrict strength)
{
    fos_means_of_planes(rule->firing, row, view->length, planes, view->logic->layout.plane_weight,
                        strength);
    FOS_EACH_LANE (l)
        strength[l] *= rule->weight;
}

/* Looks only at the rows of the rule's own class. */
FOS_INLINE void raise_strongest(const fos_view *view, const fos_fired *rule, size_t planes,
                                float *restrict strongest)
{
    size_t start = view->start[rule->consequent], end = start + view->count[rule->consequent];
    for (size_t i = start; i < end; i += FOS_LANES) {
        float strength[FOS_LANES];
        measure_strength(view, rule, i, planes, strength);
        FOS_EACH_LANE (l)
            strongest[i + l] = fos_max(strongest[i + l], strength[l]);
    }
}

FOS_INLINE bool is_ever_strongest(const fos_evaluator *evaluator, const fos_fired *rule,
                                  size_t planes)
{
    const fos_view *view = &evaluator->rows.view;
    uint32_t own = (uint32_t)rule->consequent;
    size_t start = view->start[own], end = start + view->count[own];
    for (size_t i = start; i < end; i += FOS_LANES) {
        float strength[FOS_LANES];
        measure_strength(view, rule, i, planes, strength);
        uint32_t found = 0;
        FOS_EACH_LANE (l)
            found |= (evaluator->winner[i + l] == own) & (strength[l] > 0) &
                     (strength[l] == evaluator->scores[i + l]);
        if (found)
            return true;
    }
    return false;
}

FOS_INLINE void credit(fos_evaluator *evaluator, const fos_fired *rules, size_t count,
                       size_t planes, bool *credited)
{
    memset(evaluator->scores, 0, evaluator->rows.view.length * sizeof(float));
    for (size_t r = 0; r < count; r++)
        raise_strongest(&evaluator->rows.view, &rules[r], planes, evaluator->scores);
    for (size_t r = 0; r < count; r++)
        credited[r] = is_ever_strongest(evaluator, &rules[r], planes);
}

FOS_VECTORISED static void credit_any_planes(fos_evaluator *evaluator, const fos_fired *rules,
                                             size_t count, bool *credited)
{
    FOS_WITH_PLANES(evaluator->rows.view.logic->layout.planes,
                    credit(evaluator, rules, count, planes, credited));
}

void fos_evaluator_credit(fos_evaluator *evaluator, const fos_fired *rules, size_t count,
                          bool *credited)
{
    credit_any_planes(evaluator, rules, count, credited);
}
