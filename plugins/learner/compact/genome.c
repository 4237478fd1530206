#include "genome.h"

#include <math.h>
#include <string.h>

static void start_feature(encoding *code, size_t feature, const float *floats)
{
    const fos_set_layout *layout = &code->view->logic->layout;
    const scale *on = &code->scales[feature];
    code->partitions[feature] =
        (fos_partition){on->most_terms, on->crisp, floats, floats + layout->terms};
    tuning *blank = genome_tuning(code, code->blank, feature);
    blank->ruler = scale_start(on);
    for (size_t i = 0; i < layout->terms * layout->genes; i++)
        blank->shapes[i] = (uint8_t)lroundf(FULL_SHAPE * layout->first_genes[i % layout->genes]);
}

encoding encoding_new(const fos_evaluator *evaluator, limits most, fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    size_t features = view->table->columns, shapes = layout->terms * layout->genes;
    size_t tuning_size = sizeof(tuning) + shapes;
    size_t size =
        (sizeof(genome) + most.rules * sizeof(coded_rule) + features * tuning_size + 7) / 8 * 8;
    encoding code = {.view = view,
                     .most = most,
                     .size = size,
                     .tuning_size = tuning_size,
                     .scales = scales_new(evaluator, arena),
                     .blank = fos_arena_take(arena, 1, size),
                     .partitions = FOS_TAKE(arena, fos_partition, features),
                     .rules = FOS_TAKE(arena, fos_rule, most.rules),
                     .conditions = FOS_TAKE(arena, fos_condition, most.rules * most.length),
                     .decoded = FOS_TAKE(arena, clause, most.rules * most.length),
                     .tunings = fos_arena_take(arena, most.rules * most.length, tuning_size)};
    float *floats = FOS_TAKE(arena, float, features *(layout->terms + shapes));
    for (size_t f = 0; f < features && !arena->failed; f++)
        start_feature(&code, f, floats + f * (layout->terms + shapes));
    return code;
}

term_range terms_for(const scale *on, size_t terms, fos_relation relation)
{
    if (on->crisp || terms < 2)
        return (term_range){0, relation == FOS_IS ? terms : 0};
    return (term_range){relation != FOS_AT_MOST, terms - 1 - (relation == FOS_IS)};
}

void genome_decode_partition(encoding *code, const genome *of, size_t feature)
{
    const scale *on = &code->scales[feature];
    if (on->crisp)
        return;
    const tuning *tuned = genome_tuning(code, of, feature);
    fos_partition *partition = &code->partitions[feature];
    float *cores = (float *)partition->cores, *genes = (float *)partition->genes;
    partition->terms = tuned->ruler.terms;
    for (size_t t = 0; t < partition->terms; t++)
        cores[t] = on->marks[tuned->ruler.cores[t]];
    for (size_t i = 0; i < partition->terms * code->view->logic->layout.genes; i++)
        genes[i] = (float)tuned->shapes[i] / FULL_SHAPE;
}

/* Most sets have no shapes, and a constant size needs no call. */
static bool are_alike(const encoding *code, const void *first, const void *second)
{
    return code->tuning_size == sizeof(tuning) ? memcmp(first, second, sizeof(tuning)) == 0
                                               : memcmp(first, second, code->tuning_size) == 0;
}

/* A move leaves most places as they were. No tuning is all zeros, so none is taken for a new place.
 */
static void decode_clause(encoding *code, const genome *of, const clause *wanted, size_t place)
{
    const tuning *tuned = genome_tuning(code, of, wanted->feature);
    char *known = code->tunings + place * code->tuning_size;
    if (memcmp(wanted, &code->decoded[place], sizeof *wanted) == 0 && are_alike(code, tuned, known))
        return;
    code->decoded[place] = *wanted;
    memcpy(known, tuned, code->tuning_size);
    genome_decode_partition(code, of, wanted->feature);
    code->conditions[place] = fos_condition_of(code->view->logic, code->partitions, wanted->feature,
                                               wanted->term, (fos_relation)wanted->relation);
}

const fos_rule *genome_decode(encoding *code, const genome *of)
{
    for (size_t r = 0; r < of->count; r++) {
        const coded_rule *rule = &of->rules[r];
        size_t first = r * code->most.length;
        code->rules[r] = (fos_rule){code->conditions + first, rule->length, rule->consequent,
                                    rule->weight / HEAVIEST};
        for (size_t i = 0; i < rule->length; i++)
            decode_clause(code, of, &rule->clauses[i], first + i);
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
