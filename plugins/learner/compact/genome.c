#include "genome.h"

#include <math.h>

static void start_tuning(const encoding *code, size_t feature)
{
    const fos_set_layout *layout = &code->view->logic->layout;
    uint8_t *tuning = genome_tuning(code, code->blank, feature), *shapes = tuning + layout->terms;
    scale_start(&code->scales[feature], tuning);
    for (size_t i = 0; i < layout->terms * layout->genes; i++)
        shapes[i] = (uint8_t)lroundf(FULL_SHAPE * layout->first_genes[i % layout->genes]);
}

encoding encoding_new(const fos_evaluator *evaluator, limits most, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    size_t features = view->table->columns, tuning_size = layout->terms * (1 + layout->genes);
    size_t size =
        sizeof(genome) + most.rules * sizeof(coded_rule) + (features * tuning_size + 7) / 8 * 8;
    encoding code = {.view = view,
                     .most = most,
                     .size = size,
                     .tuning_size = tuning_size,
                     .scales = scales_new(evaluator, arena),
                     .blank = fos_arena_take(arena, 1, size),
                     .partitions = FOS_TAKE(arena, fos_partition, features),
                     .floats = FOS_TAKE(arena, float, features *tuning_size),
                     .rules = FOS_TAKE(arena, fos_rule, most.rules),
                     .conditions = FOS_TAKE(arena, fos_condition, most.conditions)};
    for (size_t f = 0; f < features && !arena->failed; f++) {
        const float *cores = code.floats + f * tuning_size;
        code.partitions[f] = (fos_partition){code.scales[f].terms, code.scales[f].crisp, cores,
                                             cores + layout->terms};
        start_tuning(&code, f);
    }
    return code;
}

void genome_decode_partition(encoding *code, const genome *of, size_t feature)
{
    const scale *on = &code->scales[feature];
    if (on->crisp)
        return;
    const uint8_t *tuning = genome_tuning(code, of, feature);
    float *floats = code->floats + feature * code->tuning_size;
    for (size_t t = 0; t < on->terms; t++)
        floats[t] = on->marks[tuning[t]];
    for (size_t i = code->view->logic->layout.terms; i < code->tuning_size; i++)
        floats[i] = (float)tuning[i] / FULL_SHAPE;
}

const fos_rule *genome_decode(encoding *code, const genome *of)
{
    fos_condition *next = code->conditions;
    for (size_t r = 0; r < of->count; r++) {
        const coded_rule *rule = &of->rules[r];
        code->rules[r] =
            (fos_rule){next, rule->length, rule->consequent, (float)rule->weight / FULL_WEIGHT};
        for (const clause *at = rule->clauses; at < rule->clauses + rule->length; at++) {
            genome_decode_partition(code, of, at->feature);
            *next++ = fos_condition_of(code->view->logic, code->partitions, at->feature, at->term,
                                       (fos_relation)at->relation);
        }
    }
    return code->rules;
}

bool genome_uses(const genome *of, size_t feature)
{
    for (size_t r = 0; r < of->count; r++)
        if (rule_uses(&of->rules[r], feature))
            return true;
    return false;
}
