#include "genome.h"

#include <math.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `at` is declared */
#define EACH_CLAUSE(at, of)                                                                        \
    for (coded_rule *rule = (of)->rules; rule < (of)->rules + (of)->rule_count; rule++)            \
        for (clause *at = rule->clauses; at < rule->clauses + rule->length; at++)
/* NOLINTEND(bugprone-macro-parentheses) */

size_t genome_conditions(const genome *of)
{
    size_t count = 0;
    for (size_t r = 0; r < of->rule_count; r++)
        count += of->rules[r].length;
    return count;
}

size_t genome_cores(const genome *of)
{
    size_t count = 0;
    for (size_t t = 0; t < of->tuning_count; t++)
        count += of->tunings[t].terms;
    return count;
}

tuning *genome_tuning(genome *of, size_t feature_index)
{
    for (size_t t = 0; t < of->tuning_count; t++)
        if (of->tunings[t].feature == feature_index)
            return &of->tunings[t];
    return NULL;
}

void genome_add_slope(genome *of, size_t rule, size_t feature_index, size_t most)
{
    for (size_t s = 0; s < of->slope_count; s++)
        if (of->slopes[s].rule == rule && of->slopes[s].feature == feature_index)
            return;
    if (of->slope_count < most)
        of->slopes[of->slope_count++] = (coded_slope){(uint32_t)rule, (uint32_t)feature_index};
}

void genome_drop_rule(genome *of, size_t rule)
{
    uint32_t kept = 0, last = --of->rule_count;
    of->rules[rule] = of->rules[last];
    for (size_t s = 0; s < of->slope_count; s++) {
        coded_slope slope = of->slopes[s];
        if (slope.rule != rule)
            of->slopes[kept++] =
                (coded_slope){slope.rule == last ? (uint32_t)rule : slope.rule, slope.feature};
    }
    of->slope_count = kept;
}

void genome_insert_core(genome *of, tuning *in, size_t core)
{
    size_t after = in->terms++ - core;
    memmove(in->places + core + 1, in->places + core, after * sizeof *in->places);
    memmove(in->genes + core + 1, in->genes + core, after * sizeof *in->genes);
    EACH_CLAUSE(at, of)
    if (at->feature == in->feature && at->term >= core)
        at->term++;
}

static void drop_idle_cores(genome *of, tuning *in)
{
    bool is_needed[FOS_MAX_TERMS] = {0};
    EACH_CLAUSE(at, of)
    if (at->feature == in->feature)
        for (int t = at->term - (at->relation != FOS_AT_MOST);
             t <= at->term + (at->relation != FOS_AT_LEAST); t++)
            is_needed[t] = true;
    uint16_t kept = 0, number[FOS_MAX_TERMS] = {0};
    for (size_t t = 0; t < in->terms; t++) {
        number[t] = kept;
        in->places[kept] = in->places[t];
        memmove(in->genes[kept], in->genes[t], sizeof in->genes[t]);
        kept += is_needed[t];
    }
    in->terms = kept;
    EACH_CLAUSE(at, of)
    if (at->feature == in->feature)
        at->term = number[at->term];
}

void genome_tidy(genome *of)
{
    for (size_t t = of->tuning_count; t-- > 0;) {
        drop_idle_cores(of, &of->tunings[t]);
        if (of->tunings[t].terms == 0)
            of->tunings[t] = of->tunings[--of->tuning_count];
    }
}

static void decode_partitions(const genome *of, const survey *known, const fos_view *view,
                              decoded *to)
{
    size_t genes = view->logic->layout.genes;
    for (size_t f = 0; f < view->table->columns; f++)
        to->partitions[f] = (fos_partition){.terms = known->features[f].categories,
                                            .crisp = known->features[f].categories > 0};
    for (size_t p = 0; p < of->tuning_count; p++) {
        const tuning *own = &of->tunings[p];
        fos_axis axis = view->axes[own->feature];
        for (size_t t = 0; t < own->terms; t++) {
            double core = feature_value(&known->features[own->feature], own->places[t]);
            to->cores[p][t] = (float)fmin(fmax((core - axis.origin) / axis.unit, -1e12), 1e12);
            memcpy(to->genes[p] + t * genes, own->genes[t], genes * sizeof(float));
        }
        to->partitions[own->feature] =
            (fos_partition){.terms = own->terms, .cores = to->cores[p], .genes = to->genes[p]};
    }
}

void genome_decode(const genome *of, const survey *known, const fos_view *view, decoded *to)
{
    decode_partitions(of, known, view, to);
    float heaviest = -INFINITY;
    for (size_t r = 0; r < of->rule_count; r++)
        heaviest = fos_max(heaviest, of->rules[r].log_weight);
    fos_condition *next = to->conditions;
    for (size_t r = 0; r < of->rule_count; r++) {
        const coded_rule *own = &of->rules[r];
        to->rules[r] = (fos_rule){next, own->length, own->term, exp2f(own->log_weight - heaviest)};
        for (const clause *at = own->clauses; at < own->clauses + own->length; at++)
            *next++ = fos_condition_of(view->logic, to->partitions, at->feature, at->term,
                                       (fos_relation)at->relation);
    }
}
