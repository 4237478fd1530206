/* What candidates.h promises. */
#include "models.h"
#include "suite.h"

#include <foschia/candidates.h>

#include <math.h>

static void release_evaluator(void *evaluator)
{
    fos_evaluator_free(evaluator);
}

/* The first set or inference method that needs no parameter. The suites name no member. */
static fos_component any_member(subject *on, const char *kind)
{
    for (size_t i = 0; i < fos_registry_count(on->registry); i++) {
        json_t *name =
            subject_keep_json(on, json_string(fos_registry_plugin(on->registry, i)->name));
        fos_error ignored;
        fos_component *member = fos_component_new(on->registry, kind, name, &ignored);
        if (member)
            return *subject_keep_component(on, member);
    }
    broken("there is no %s plugin to try it with", kind);
}

static const fos_partition *even_partitions(subject *on, const fos_logic *logic,
                                            const fos_table *table)
{
    const fos_set_layout *layout = &logic->layout;
    float *cores = BUFFER(on, float, layout->terms);
    float *genes = BUFFER(on, float, layout->terms * layout->genes);
    for (size_t t = 0; t < layout->terms; t++) {
        cores[t] = 2 * (float)t / (float)(layout->terms - 1) - 1;
        for (size_t g = 0; g < layout->genes; g++)
            genes[t * layout->genes + g] = layout->first_genes[g];
    }
    fos_partition *partitions = BUFFER(on, fos_partition, table->columns);
    for (size_t f = 0; f < table->columns; f++)
        partitions[f] = table->categories[f].items
                            ? (fos_partition){table->categories[f].count, .crisp = true}
                            : (fos_partition){layout->terms, false, cores, genes};
    return partitions;
}

static uint64_t check_rule(const fos_rule *rule, const fos_logic *logic,
                           const fos_partition *partitions, const fos_table *table)
{
    MUST(rule->consequent < table->classes, "a rule is of class %zu of %zu", rule->consequent,
         table->classes);
    MUST(rule->length >= 1 && rule->length <= FOS_MAX_CONDITIONS, "a rule has %zu conditions",
         rule->length);
    for (const fos_condition *given = rule->conditions; given < rule->conditions + rule->length;
         given++) {
        MUST(given->feature < table->columns && given->term < partitions[given->feature].terms,
             "a condition names term %d of feature %u, which does not exist", given->term,
             given->feature);
        fos_condition proper =
            fos_condition_of(logic, partitions, given->feature, given->term, given->relation);
        MUST(same_bits(given, &proper, sizeof proper),
             "a condition is not as fos_condition_of makes it");
    }
    return hashed(rule->consequent, rule->conditions, rule->length * sizeof *rule->conditions);
}

/* Checks the rules, and returns their hash. `accuracy` is that of them all on the table. */
static uint64_t proposed(subject *on, fos_table *table, double *accuracy)
{
    const fos_candidates *api = on->api;
    subject_keep(on, table, release_table);
    fos_logic *logic = BUFFER(on, fos_logic, 1);
    *logic = fos_logic_of(any_member(on, "set"), any_member(on, "inference"));
    const fos_partition *partitions = even_partitions(on, logic, table);
    fos_evaluator *evaluator =
        subject_keep(on, fos_evaluator_new(logic, table, NULL, 2, &on->error), release_evaluator);
    const fos_rule *rules = NULL;
    size_t count = 0;
    MUST_SUCCEED(CALL(api, propose)(on->params, evaluator, partitions, &on->random, &on->arena,
                                    &rules, &count, &on->error),
                 &on->error);
    MUST(count >= 1 && rules, "it proposed no rule");
    uint64_t hash = 0;
    for (size_t r = 0; r < count; r++)
        hash = hashed(check_rule(&rules[r], logic, partitions, table), &hash, sizeof hash);
    evaluator = subject_keep(on, fos_evaluator_new(logic, table, NULL, count, &on->error),
                             release_evaluator);
    *accuracy =
        1 - fos_evaluator_decide(evaluator, fos_evaluator_fire(evaluator, rules, count), count);
    return hash;
}

static uint64_t digest(subject *on)
{
    double accuracy;
    return proposed(on, gappy_table(fos_random_bits(&on->random)), &accuracy);
}

static void proposes_valid_rules(subject *on)
{
    double accuracy;
    digest(on);
    proposed(on, blobs(2, 1, 2, 3, 1), &accuracy);
    fos_table *barren = blobs(30, 2, 2, 0, 1);
    for (size_t i = 0; i < 2 * barren->rows; i++)
        barren->values[i] = i < barren->rows ? 1 : NAN;
    proposed(on, barren, &accuracy);
}

static void proposes_good_rules(subject *on)
{
    double accuracy;
    proposed(on, gappy_table(1), &accuracy);
    MUST(accuracy > 0.6, "together they get %.0f%% of an easy table right", 100 * accuracy);
}

static const promise promises[] = {
    PROMISE(proposes_valid_rules, "proposes at least one rule, over terms and classes that exist"),
    AIM(proposes_good_rules, "proposes rules that fit an easy table"),
};

SUITE(candidates, promises, digest);
