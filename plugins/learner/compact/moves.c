/* Each move makes one small change, so that the evaluator fires few rules again. A move that
 * changes nothing, breaks a limit or repeats a rule is undone, and another is drawn. */
#include "moves.h"

#include <math.h>
#include <string.h>

/* The chances that a new clause is the scout's best, not any, and that unlike parents cross. */
#define INFORMED 0.8
#define CROSSOVER 0.1
/* The chance that the default replaces all the rules of its new class. */
#define WHOLE_CLASS 0.5
/* What every row adds to its miss, so that rows which are right stay so. */
#define EASY 0.02F
/* The longest step of a core, as a share of the marks, and of a shape. */
#define CORE_STEP 0.2
#define GENE_STEP 20

typedef struct change {
    workspace *shop;
    const encoding *code;
    fos_random *random;
    const genome *parent; /* NULL for a new genome */
    genome *child;
    coded_rule *rule; /* drawn from the child */
    clause *clause;   /* drawn from that rule; NULL for the default */
    bool is_heard;    /* the judge's probabilities are the parent's */
} change;

/* From 1 to `most` either way, and more often small. */
static int stride(fos_random *random, double most)
{
    double unit = 2 * fos_random_unit(random) - 1;
    int size = 1 + (int)(unit * unit * most);
    return unit < 0 ? -size : size;
}

FOS_VECTORISED static void narrow(float *restrict misses, const float *say, const float *firing,
                                  size_t length)
{
    for (size_t i = 0; i < fos_whole_lanes(length); i++)
        misses[i] = (misses[i] + EASY * say[i]) * firing[i];
}

/* How much each row needs help from a new condition: how far the parent misses the rule's class
 * there, if the rule fires. For type-2 sets, the last plane is an upper bound. */
static const float *interest(change *at)
{
    workspace *shop = at->shop;
    const fos_view *view = shop->code.view;
    if (!at->parent)
        return shop->judge.say;
    if (!at->is_heard)
        workspace_hear(shop, at->parent);
    at->is_heard = true;
    judge_misses(&shop->judge, at->rule->consequent, shop->interest);
    const fos_rule *rule = genome_decode(&shop->code, at->child) + (at->rule - at->child->rules);
    const float *firing = fos_evaluator_firing(shop->evaluator, rule);
    narrow(shop->interest, shop->judge.say,
           firing + (view->logic->layout.planes - 1) * view->length, view->length);
    return shop->interest;
}

static tuning *tuning_of(const change *at, size_t feature)
{
    return genome_tuning(at->code, at->child, feature);
}

static term_range range_in(const change *at, const genome *in, const clause *of)
{
    return terms_for(&at->code->scales[of->feature],
                     genome_tuning(at->code, in, of->feature)->ruler.terms,
                     (fos_relation)of->relation);
}

/* Fits a clause that was written with the terms of `source` to the child. A feature that `keeper`
 * does not use gets those terms. For another, the clause moves to about the same place among the
 * child's terms, if there is one. */
static bool adopt(const change *at, const genome *source, const genome *keeper, clause *found)
{
    if (!genome_uses(keeper, found->feature))
        memcpy(tuning_of(at, found->feature), genome_tuning(at->code, source, found->feature),
               at->code->tuning_size);
    term_range from = range_in(at, source, found), to = range_in(at, at->child, found);
    if (to.count == 0)
        return false;
    size_t place = (found->term - from.first) * to.count + fos_random_below(at->random, to.count);
    found->term = (uint16_t)(to.first + place / from.count);
    return true;
}

static bool add_clause(change *at)
{
    const encoding *code = at->code;
    if (at->rule->length == code->most.length || at->child->conditions == code->most.conditions)
        return false;
    scout *finder = &at->shop->scout;
    const clause *found = fos_random_chance(at->random, INFORMED)
                              ? scout_best(finder, at->random, at->rule, interest(at))
                              : scout_any(finder, at->random, at->rule);
    if (!found)
        return false;
    clause added = *found;
    if (!adopt(at, code->blank, at->parent ? at->parent : at->child, &added))
        return false;
    clause *place = &at->rule->clauses[at->rule->length++];
    for (; place > at->rule->clauses && place[-1].feature > added.feature; place--)
        *place = place[-1];
    *place = added;
    at->child->conditions++;
    return true;
}

static void drop_clause(change *at)
{
    const clause *last = &at->rule->clauses[--at->rule->length];
    memmove(at->clause, at->clause + 1, (size_t)(last - at->clause) * sizeof *last);
    at->child->conditions--;
}

static bool remove_clause(change *at)
{
    if (at->rule->length == 1)
        return false;
    drop_clause(at);
    return true;
}

static bool are_alike(const coded_rule *first, const coded_rule *second)
{
    return first->consequent == second->consequent && first->length == second->length &&
           memcmp(first->clauses, second->clauses, first->length * sizeof(clause)) == 0;
}

static bool replace_clause(change *at)
{
    coded_rule old = *at->rule;
    drop_clause(at);
    return add_clause(at) && !are_alike(at->rule, &old);
}

static bool change_term(change *at)
{
    clause old = *at->clause;
    at->clause->relation = (uint16_t)fos_random_below(at->random, FOS_AT_MOST + 1);
    term_range range = range_in(at, at->child, at->clause);
    if (range.count == 0)
        return false;
    at->clause->term = (uint16_t)(range.first + fos_random_below(at->random, range.count));
    return at->clause->term != old.term || at->clause->relation != old.relation;
}

/* Gives at->rule, which is empty, up to `length` clauses and at least one. */
static void grow_rule(change *at, size_t length)
{
    while (!add_clause(at))
        continue;
    while (at->rule->length < length && add_clause(at))
        continue;
}

static void open_rule(change *at, size_t consequent)
{
    at->rule = &at->child->rules[at->child->count++];
    float weight =
        at->shop->judge.is_additive ? 0.5F : 0.5F + 4 * (float)fos_random_unit(at->random);
    *at->rule = (coded_rule){.consequent = (uint16_t)consequent, .weight = weight};
}

static bool has_default(const change *at)
{
    return at->code->view->logic->tunes_weights;
}

static bool add_rule(change *at)
{
    if (at->child->count == at->code->most.rules ||
        at->child->conditions == at->code->most.conditions)
        return false;
    open_rule(at, at->shop->classes[fos_random_below(at->random, at->shop->class_count)]);
    grow_rule(at, 1 + fos_random_below(at->random, at->code->most.length));
    return true;
}

static void drop_rule(genome *from, coded_rule *rule)
{
    from->conditions -= rule->length;
    *rule = from->rules[--from->count];
}

/* Leaves the default. */
static void drop_class(genome *from, size_t consequent)
{
    for (size_t r = from->count; r-- > 0;)
        if (from->rules[r].consequent == consequent && from->rules[r].length > 0)
            drop_rule(from, &from->rules[r]);
}

/* The default takes the place of a rule, or of all the rules of that rule's class. */
static bool replace_by_default(change *at)
{
    if (!has_default(at))
        return false;
    coded_rule *otherwise = at->child->rules;
    otherwise->consequent = at->rule->consequent;
    otherwise->weight = bounded_weight(at->rule->weight * (float)fos_random_unit(at->random));
    if (fos_random_chance(at->random, WHOLE_CLASS))
        drop_class(at->child, otherwise->consequent);
    else
        drop_rule(at->child, at->rule);
    at->rule = otherwise;
    return at->child->conditions > 0;
}

static bool remove_rule(change *at)
{
    if (at->child->count <= 2)
        return false;
    drop_rule(at->child, at->rule);
    at->rule =
        &at->child
             ->rules[at->shop->class_count == 2 ? 0
                                                : fos_random_below(at->random, at->child->count)];
    return true;
}

static bool replace_rule(change *at)
{
    drop_rule(at->child, at->rule);
    return add_rule(at);
}

/* Adds a variant of a rule, and lightens both. */
static bool split_rule(change *at)
{
    genome *child = at->child;
    if (child->count == at->code->most.rules ||
        child->conditions + at->rule->length > at->code->most.conditions)
        return false;
    at->rule->weight = bounded_weight(at->rule->weight * 2 / 3);
    child->rules[child->count++] = *at->rule;
    child->conditions += at->rule->length;
    return replace_clause(at);
}

/* From 1 / `most` to `most`, and more often near 1. */
static float factor(fos_random *random, float most)
{
    float unit = 2 * (float)fos_random_unit(random) - 1, size = 1 + unit * unit * (most - 1);
    return unit < 0 ? 1 / size : size;
}

/* Where votes add up, the weight is fitted after the move. */
static bool tune_weight(change *at)
{
    if (!at->shop->judge.is_additive)
        at->rule->weight = bounded_weight(at->rule->weight * factor(at->random, 2));
    return has_default(at);
}

static bool tune_sharpness(change *at)
{
    genome *child = at->child;
    float by = factor(at->random, 1.5F);
    if (!has_default(at))
        child->sharpness = fos_min(fos_max(child->sharpness * by, 0.1F), 1e4F);
    for (size_t r = 0; r < child->count && has_default(at); r++)
        child->rules[r].weight = bounded_weight(child->rules[r].weight * by);
    return true;
}

static bool has_cores(const scale *on)
{
    return !on->crisp && on->most_terms > 1;
}

/* Moves one of the cores that shape the clause. */
static bool tune_core(change *at)
{
    const scale *on = &at->code->scales[at->clause->feature];
    if (!has_cores(on))
        return false;
    size_t first = at->clause->term - (at->clause->relation != FOS_AT_MOST);
    size_t term = first + fos_random_below(at->random, 2 + (at->clause->relation == FOS_IS));
    ruler *tuned = &tuning_of(at, at->clause->feature)->ruler;
    uint8_t old = tuned->cores[term];
    scale_push(on, tuned, term, stride(at->random, CORE_STEP * on->count));
    return tuned->cores[term] != old;
}

static bool tune_shape(change *at)
{
    size_t genes = at->code->view->logic->layout.genes;
    if (genes == 0 || !has_cores(&at->code->scales[at->clause->feature]))
        return false;
    uint8_t *shape = tuning_of(at, at->clause->feature)->shapes + at->clause->term * genes +
                     fos_random_below(at->random, genes);
    uint8_t old = *shape;
    int moved = old + stride(at->random, GENE_STEP);
    *shape = (uint8_t)(moved < 0 ? 0 : moved > FULL_SHAPE ? FULL_SHAPE : moved);
    return *shape != old;
}

static bool is_repeated(const genome *in, const coded_rule *rule)
{
    for (const coded_rule *other = in->rules; other < in->rules + in->count; other++)
        if (other != rule && are_alike(other, rule))
            return true;
    return false;
}

/* After the clause's feature has gained or lost a term, those from `first` on have moved `by`. */
static bool renumber(const change *at, size_t first, int by)
{
    genome *child = at->child;
    for (coded_rule *rule = child->rules; rule < child->rules + child->count; rule++)
        for (clause *each = rule->clauses; each < rule->clauses + rule->length; each++) {
            if (each->feature != at->clause->feature)
                continue;
            each->term = (uint16_t)(each->term + by * (each->term >= first));
            term_range range = range_in(at, child, each);
            if (each->term < range.first || each->term >= range.first + range.count)
                return false;
        }
    for (size_t r = 0; r < child->count; r++)
        if (rule_uses(&child->rules[r], at->clause->feature) &&
            is_repeated(child, &child->rules[r]))
            return false;
    return true;
}

static bool add_term(change *at)
{
    const scale *on = &at->code->scales[at->clause->feature];
    ruler *tuned = &tuning_of(at, at->clause->feature)->ruler;
    if (tuned->terms == on->most_terms)
        return false;
    size_t term = fos_random_below(at->random, tuned->terms + 1);
    scale_insert(on, tuned, term);
    return renumber(at, term, 1);
}

static bool remove_term(change *at)
{
    const scale *on = &at->code->scales[at->clause->feature];
    ruler *tuned = &tuning_of(at, at->clause->feature)->ruler;
    if (on->crisp || tuned->terms <= 2)
        return false;
    size_t term = fos_random_below(at->random, tuned->terms);
    scale_remove(on, tuned, term);
    return renumber(at, term + 1, -1);
}

static void inherit(const change *at, const genome *mate, coded_rule rule)
{
    genome *child = at->child;
    if (rule.length == 0) {
        child->rules[0] = rule;
        return;
    }
    if (child->count == at->code->most.rules ||
        child->conditions + rule.length > at->code->most.conditions)
        return;
    for (size_t i = 0; i < rule.length; i++)
        if (!adopt(at, mate, child, &rule.clauses[i]))
            return;
    if (is_repeated(child, &rule))
        return;
    child->rules[child->count++] = rule;
    child->conditions += rule.length;
}

/* Takes the mate's rules for one class, as far as they fit. False if no clause is left. */
static bool cross(const change *at, const genome *mate)
{
    genome *child = at->child;
    size_t taken = mate->rules[fos_random_below(at->random, mate->count)].consequent;
    drop_class(child, taken);
    for (size_t r = 0; r < mate->count; r++)
        if (mate->rules[r].consequent == taken)
            inherit(at, mate, mate->rules[r]);
    return child->conditions > 0;
}

static bool make_any_move(change *at)
{
    static const struct {
        bool (*make)(change *at);
        size_t percent;
        double refits; /* the chance that the rule's weight is then fitted */
        bool needs_clause;
        bool is_shared; /* it changes the rules of many classes */
    } moves[] = {
        {tune_core, 19, 0.7, true, true},
        {tune_weight, 7, 1, false, false},
        {tune_sharpness, 2, 0, false, true},
        {tune_shape, 9, 0, true, true},
        {add_term, 4, 1, true, true},
        {remove_term, 4, 1, true, true},
        {change_term, 7, 1, true, false},
        {replace_clause, 16, 1, true, false},
        {add_clause, 11, 1, true, false},
        {remove_clause, 5, 1, true, false},
        {replace_rule, 3, 1, true, false},
        {split_rule, 2, 1, true, false},
        {add_rule, 7, 1, false, false},
        {remove_rule, 3, 1, true, false},
        {replace_by_default, 1, 1, true, false},
    };
    size_t m = 0;
    for (size_t drawn = fos_random_below(at->random, 100); drawn >= moves[m].percent; m++)
        drawn -= moves[m].percent;
    /* A search grows with the classes, but the terms that they share do not. */
    double kept = (double)FEW_CLASSES / (double)at->shop->class_count;
    if (moves[m].is_shared && kept < 1 && !fos_random_chance(at->random, kept))
        return false;
    at->rule = &at->child->rules[fos_random_below(at->random, at->child->count)];
    size_t length = at->rule->length;
    if (length == 0 && moves[m].needs_clause)
        return false;
    at->clause = length ? &at->rule->clauses[fos_random_below(at->random, length)] : NULL;
    if (!moves[m].make(at) || is_repeated(at->child, at->rule))
        return false;
    if (at->shop->judge.is_additive && fos_random_chance(at->random, moves[m].refits))
        workspace_fit_weight(at->shop, at->child, at->rule);
    return true;
}

void moves_create(workspace *self, fos_random *random, genome *made)
{
    memcpy(made, self->code.blank, self->code.size);
    change at = {.shop = self, .code = &self->code, .random = random, .child = made};
    made->sharpness = has_default(&at) ? HEAVIEST : 4;
    size_t first = fos_random_below(random, self->class_count);
    if (has_default(&at))
        open_rule(&at, self->classes[first]);
    for (size_t c = made->count; c < self->class_count || made->conditions == 0; c++) {
        open_rule(&at, self->classes[(first + c) % self->class_count]);
        grow_rule(&at, 1);
    }
}

void moves_vary(workspace *self, fos_random *random, const genome *parent, const genome *mate,
                genome *child)
{
    memcpy(child, parent, self->code.size);
    change at = {self, &self->code, random, parent, child, NULL, NULL, false};
    if (mate != parent && fos_random_chance(random, CROSSOVER)) {
        if (cross(&at, mate))
            return;
        memcpy(child, parent, self->code.size);
    }
    /* This ends, since a rule can always be replaced. */
    while (!make_any_move(&at))
        memcpy(child, parent, self->code.size);
}
