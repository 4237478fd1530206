/* The vector holds each rule in turn, and then each tuned partition:
 *
 *     rule:       class, (feature, term) for each antecedent, and a weight if those are tuned
 *     partition:  a core for each term, and then each term's shape genes
 *
 * A gene chooses among n things by n equal bins. Class and term genes have one more bin, the first,
 * for "off". A core gene is a quantile of the feature's distinct training values, so outliers and
 * ties take no more than their share of its range; sorting the cores makes any genes valid. */
#include "encoding.h"

#include "common/partitions.h"

#include <string.h>

/* A scale holds this many quantiles, with straight lines between them. */
enum { KNOTS = 129 };

enum { CLASS_GENE, FIRST_SLOT, SLOT_LENGTH = 2 };

static size_t bin_of(float gene, size_t bins)
{
    size_t bin = (size_t)(gene * (float)bins);
    return bin < bins ? bin : bins - 1;
}

static float middle_of(size_t bin, size_t bins)
{
    return ((float)bin + 0.5F) / (float)bins;
}

static float quantile(const float *sorted, size_t count, float share)
{
    size_t below = bin_of(share, count - 1);
    double step = (double)share * (double)(count - 1) - (double)below;
    return (float)(sorted[below] + step * ((double)sorted[below + 1] - sorted[below]));
}

/* NULL if there is a term for each value, which leaves the cores nowhere better to go. */
static float *measure_scale(const fos_evaluator *evaluator, size_t feature, size_t terms,
                            float *sorted, fos_arena *arena)
{
    size_t distinct = remove_repeats(sorted, fos_evaluator_sorted(evaluator, feature, sorted));
    float *scale = distinct > terms ? FOS_TAKE(arena, float, KNOTS) : NULL;
    for (size_t k = 0; scale && k < KNOTS; k++)
        scale[k] = quantile(sorted, distinct, (float)k / (KNOTS - 1));
    return scale;
}

static void add_partition_genes(encoding *code, const fos_evaluator *evaluator, float *sorted,
                                fos_arena *arena)
{
    for (variable *at = code->variables; at < code->variables + code->variable_count; at++) {
        const fos_partition *partition = &code->partitions[at->feature];
        if (partition->crisp)
            continue;
        at->first_gene = code->length;
        at->scale = measure_scale(evaluator, at->feature, partition->terms, sorted, arena);
        code->length += partition->terms * ((at->scale != NULL) + code->view->logic->layout.genes);
    }
}

/* A feature with one term holds for every row. It serves only when there is no other. */
static void list_variables(encoding *code)
{
    for (size_t least = 2; least > 0 && code->variable_count == 0; least--)
        for (size_t f = 0; f < code->view->table->columns; f++)
            if (code->partitions[f].terms >= least)
                code->variables[code->variable_count++].feature = f;
}

int encoding_start(encoding *code, const fos_evaluator *evaluator, size_t max_rules,
                   size_t antecedents, partitioning how, fos_arena *arena, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    size_t rule_length = FIRST_SLOT + SLOT_LENGTH * antecedents + view->logic->tunes_weights;
    *code = (encoding){.view = view,
                       .max_rules = max_rules,
                       .antecedents = antecedents,
                       .rule_length = rule_length,
                       .length = max_rules * rule_length,
                       .variables = FOS_TAKE(arena, variable, view->table->columns),
                       .classes = FOS_TAKE(arena, size_t, view->table->classes),
                       .cores = FOS_TAKE(arena, float, partition_floats(view)),
                       .rules = FOS_TAKE(arena, fos_rule, max_rules),
                       .conditions = FOS_TAKE(arena, fos_condition, max_rules * antecedents)};
    float *sorted = FOS_TAKE(arena, float, view->table->rows);
    if (arena->failed)
        return fos_fail_memory(error);
    spacing start = how == FIXED_UNIFORM ? SPACING_UNIFORM : SPACING_QUANTILES;
    code->partitions = partitions_start(evaluator, start, code->cores, arena);
    if (!code->partitions)
        return fos_fail_memory(error);

    for (size_t c = 0; c < view->table->classes; c++)
        if (view->count[c] > 0)
            code->classes[code->class_count++] = c;
    list_variables(code);
    if (code->variable_count == 0)
        return fos_fail(error, "rules need at least one feature");
    if (how == TUNED)
        add_partition_genes(code, evaluator, sorted, arena);
    return arena->failed ? fos_fail_memory(error) : 0;
}

static size_t terms_of(const encoding *code, size_t index)
{
    return code->partitions[code->variables[index].feature].terms;
}

void encode_partitions(const encoding *code, float *genes)
{
    const fos_set_layout *layout = &code->view->logic->layout;
    for (size_t v = 0; v < code->variable_count; v++) {
        if (code->variables[v].first_gene == 0)
            continue;
        float *next = genes + code->variables[v].first_gene;
        size_t terms = terms_of(code, v);
        for (size_t t = 0; code->variables[v].scale && t < terms; t++)
            *next++ = middle_of(t, terms);
        for (size_t g = 0; g < terms * layout->genes; g++)
            *next++ = layout->first_genes[g % layout->genes];
    }
}

void encode_rule(const encoding *code, size_t index, const draft *rule, float *genes)
{
    genes += index * code->rule_length;
    genes[CLASS_GENE] = middle_of(rule->class_index + 1, code->class_count + 1);
    float *next = genes + FIRST_SLOT;
    for (size_t s = 0; s < code->antecedents; s++) {
        struct slot slot = rule->slots[s];
        *next++ = middle_of(slot.variable, code->variable_count);
        *next++ =
            middle_of(s < rule->length ? slot.term + 1 : 0, terms_of(code, slot.variable) + 1);
    }
    if (code->view->logic->tunes_weights)
        *next = 0.5F;
}

void decode_partition(encoding *code, const variable *of, const float *genes)
{
    if (of->first_gene == 0)
        return;
    genes += of->first_gene;
    fos_partition *partition = &code->partitions[of->feature];
    float *cores = code->cores + of->feature * code->view->logic->layout.terms;
    for (size_t t = 0; of->scale && t < partition->terms; t++) {
        float core = quantile(of->scale, KNOTS, *genes++);
        size_t at = t;
        for (; at > 0 && cores[at - 1] > core; at--)
            cores[at] = cores[at - 1];
        cores[at] = core;
    }
    partition->genes = genes;
}

/* Keeps the slots in order of feature, so that equal rules have equal bytes. A repeated feature
 * keeps its last term. */
static void add_slot(draft *rule, struct slot added)
{
    size_t at = 0;
    while (at < rule->length && rule->slots[at].variable < added.variable)
        at++;
    if (at == rule->length || rule->slots[at].variable != added.variable)
        memmove(&rule->slots[at + 1], &rule->slots[at], (rule->length++ - at) * sizeof added);
    rule->slots[at] = added;
}

/* With `can_be_off` false, an "off" bin reads as the one after it. */
static void read_draft(const encoding *code, const float *genes, bool can_be_off, draft *rule)
{
    size_t class_bin = bin_of(genes[CLASS_GENE], code->class_count + 1);
    rule->class_index = class_bin ? class_bin - 1 : 0;
    rule->length = 0;
    if (class_bin == 0 && can_be_off)
        return;
    for (size_t s = 0; s < code->antecedents; s++) {
        const float *pair = genes + FIRST_SLOT + s * SLOT_LENGTH;
        size_t index = bin_of(pair[0], code->variable_count);
        size_t term_bin = bin_of(pair[1], terms_of(code, index) + 1);
        if (term_bin || !can_be_off)
            add_slot(rule, (struct slot){index, term_bin ? term_bin - 1 : 0});
    }
}

static bool are_alike(const fos_rule *a, const fos_rule *b)
{
    return a->consequent == b->consequent && a->length == b->length &&
           memcmp((const void *)a->conditions, (const void *)b->conditions,
                  a->length * sizeof *a->conditions) == 0;
}

/* Adds rule `index` to the `count` that are decoded, unless it is empty or repeats one. */
static size_t add_rule(encoding *code, const float *genes, size_t index, bool can_be_off,
                       size_t count)
{
    const float *own = genes + index * code->rule_length;
    draft read;
    read_draft(code, own, can_be_off, &read);
    if (read.length == 0)
        return count;
    const fos_logic *logic = code->view->logic;
    fos_condition *conditions = code->conditions + index * code->antecedents;
    for (size_t s = 0; s < read.length; s++) {
        const variable *of = &code->variables[read.slots[s].variable];
        decode_partition(code, of, genes);
        conditions[s] =
            fos_condition_of(logic, code->partitions, of->feature, read.slots[s].term, FOS_IS);
    }
    fos_rule rule = {conditions, read.length, code->classes[read.class_index],
                     logic->tunes_weights ? own[code->rule_length - 1] : 1};
    size_t at = 0;
    for (; at < count && code->rules[at].consequent <= rule.consequent; at++)
        if (are_alike(&code->rules[at], &rule))
            return count;
    memmove(&code->rules[at + 1], &code->rules[at], (count - at) * sizeof rule);
    code->rules[at] = rule;
    return count + 1;
}

size_t decode_rules(encoding *code, const float *genes)
{
    size_t count = 0;
    for (size_t r = 0; r < code->max_rules; r++)
        count = add_rule(code, genes, r, true, count);
    return count ? count : add_rule(code, genes, 0, false, 0);
}
