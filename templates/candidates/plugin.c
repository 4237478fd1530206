/* Proposes a rule of one condition for each term of each feature, for the class whose rows belong
 * to that term most. The contract is in foschia/candidates.h. */
#include <foschia/candidates.h>

/* The evaluator's view has the rows in order of class. */
static size_t strongest_class(fos_evaluator *evaluator, const fos_condition *condition)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    const float *planes = fos_evaluator_membership(evaluator, condition);
    size_t strongest = 0;
    double most = 0;
    for (size_t c = 0; c < view->table->classes; c++) {
        double sum = 0;
        for (size_t i = view->start[c]; i < view->start[c] + view->count[c]; i++)
            sum += view->weight[c] * fos_mean_of_planes(planes, i, view->length, layout->planes,
                                                        layout->plane_weight);
        strongest = sum > most ? c : strongest;
        most = sum > most ? sum : most;
    }
    return strongest;
}

/* All memory comes from `arena`. */
static int propose(const void *params, fos_evaluator *evaluator, const fos_partition *partitions,
                   fos_random *random, fos_arena *arena, const fos_rule **rules, size_t *count,
                   fos_error *error)
{
    (void)params, (void)random;
    const fos_view *view = fos_evaluator_view(evaluator);
    *count = 0;
    for (size_t f = 0; f < view->table->columns; f++)
        *count += partitions[f].terms;
    fos_condition *condition = FOS_TAKE(arena, fos_condition, *count);
    fos_rule *rule = FOS_TAKE(arena, fos_rule, *count);
    if (arena->failed)
        return fos_fail_memory(error);
    *rules = rule;
    for (size_t f = 0; f < view->table->columns; f++) {
        for (size_t t = 0; t < partitions[f].terms; t++, condition++) {
            *condition = fos_condition_of(view->logic, partitions, f, t, FOS_IS);
            *rule++ = (fos_rule){condition, 1, strongest_class(evaluator, condition), .gene = 1};
        }
    }
    return 0;
}

static const fos_candidates api = {.propose = propose};

static const fos_plugin plugin = {
    FOS_CANDIDATES(&api), .name = "PLUGIN_NAME",
    .summary = "A rule of one condition for each term of each feature",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "a rule of one condition for each term",
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
