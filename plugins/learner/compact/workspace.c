#include "workspace.h"

/* In log odds. Where the loss is nearly flat, Newton's method would leap too far. */
#define LONGEST_STEP 6.0F

int workspace_open(workspace *self, fos_evaluator *evaluator, limits most, double parsimony,
                   fos_arena *arena, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    *self = (workspace){.evaluator = evaluator, .code = encoding_new(evaluator, most, arena)};
    if (arena->failed)
        return fos_fail_memory(error);
    self->judge = judge_new(evaluator, arena);
    self->scout = scout_new(evaluator, &self->code, arena);
    self->interest = FOS_TAKE(arena, float, view->length);
    for (uint32_t c = 0; c < view->table->classes; c++)
        if (view->count[c] > 0)
            self->classes[self->class_count++] = c;
    if (arena->failed)
        return fos_fail_memory(error);
    self->prices = prices_for(&self->judge, parsimony);
    return self->scout.count ? 0 : fos_fail(error, "rules need a feature that has a value");
}

const fos_fired *workspace_hear(workspace *self, const genome *of)
{
    return judge_hear(&self->judge, genome_decode(&self->code, of), of->count, of->sharpness);
}

static float limited(float step)
{
    return fos_min(fos_max(step, -LONGEST_STEP), LONGEST_STEP);
}

/* Raises a class's log odds on every row. With two classes, the default may change sides. */
static void shift_default(const workspace *self, coded_rule *otherwise, size_t consequent, float by)
{
    float weight = otherwise->weight + (otherwise->consequent == consequent ? by : -by);
    if (weight < 0 && self->class_count == 2) {
        otherwise->consequent =
            (uint16_t)(self->classes[0] + self->classes[1] - otherwise->consequent);
        weight = -weight;
    }
    otherwise->weight = bounded_weight(weight);
}

/* One step of Newton's method on the rule's weight, and on the default's if that bears on the
 * rule's class. A changed rule that kept its old weight would seldom show its worth. */
void workspace_fit_weight(workspace *self, genome *of, coded_rule *rule)
{
    slopes at = judge_slopes(&self->judge, workspace_hear(self, of) + (rule - of->rules));
    float ridge = 2 * (float)self->prices.ridge, step = 0;
    bool shifts = self->class_count == 2 || of->rules->consequent == rule->consequent;
    float per_bend = shifts ? 1 / (at.everywhere_bend + ridge) : 0;
    if (rule->length > 0) {
        float fall = at.rule - ridge * rule->weight - at.joint_bend * per_bend * at.everywhere;
        float bend = fos_max(at.rule_bend - at.joint_bend * per_bend * at.joint_bend, 0) + ridge;
        float weight = bounded_weight(rule->weight + limited(fall / bend));
        step = weight - rule->weight;
        rule->weight = weight;
    }
    if (shifts)
        shift_default(self, of->rules, rule->consequent,
                      limited((at.everywhere - at.joint_bend * step) * per_bend));
}
