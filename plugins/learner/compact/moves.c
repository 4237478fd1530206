/* Each move makes one small change, so that the evaluator fires few rules again. A move that the
 * limits forbid changes nothing and says so, and another is drawn. */
#include "moves.h"

#include <string.h>

#define INFORMED 0.7
#define CROSSOVER 0.1
#define LIGHTEST 10
#define EASY 0.05F
#define CORE_STEP 0.2
#define WEIGHT_STEP 20
#define P_WEIGHT 15
#define P_CORE 25
#define P_TERM 8
#define P_REPLACE 15
#define P_ADD 12
#define P_REMOVE 6
#define P_ADDRULE 8
#define P_REPRULE 3
#define P_REMRULE 2
#define P_SPLIT 3

typedef struct change {
    workshop *shop;
    const encoding *code;
    fos_random *random;
    const genome *parent; /* NULL for a new genome */
    genome *child;
    coded_rule *rule; /* drawn from the child */
    clause *clause;   /* drawn from that rule */
} change;

int workshop_open(workshop *self, fos_evaluator *evaluator, limits most, fos_arena *arena,
                  fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    *self = (workshop){.evaluator = evaluator, .code = encoding_new(evaluator, most, arena)};
    if (arena->failed)
        return fos_fail_memory(error);
    self->judge = judge_new(evaluator, arena);
    self->scout = scout_new(evaluator, &self->code, arena);
    self->interest = FOS_TAKE(arena, float, view->length);
    self->hardness = FOS_TAKE(arena, float, view->length);
    self->judged = fos_arena_take(arena, 1, self->code.size);
    for (uint32_t c = 0; c < view->table->classes; c++)
        if (view->count[c] > 0)
            self->classes[self->class_count++] = c;
    return arena->failed ? fos_fail_memory(error) : 0;
}

/* From 1 to `most` either way, and more often small. */
static int stride(fos_random *random, double most)
{
    double unit = 2 * fos_random_unit(random) - 1;
    int size = 1 + (int)(unit * unit * most);
    return unit < 0 ? -size : size;
}

static int nudged(fos_random *random, int value, int least, int most)
{
    value += stride(random, WEIGHT_STEP);
    value = value < least ? least : value;
    return value > most ? most : value;
}

/* How much each row needs help from a new condition: its loss under the parent, and a little more,
 * so that rows which are right stay so. */
static const float *hardness(const change *at)
{
    workshop *shop = at->shop;
    if (!at->parent)
        return shop->judge.say;
    if (memcmp(shop->judged, at->parent, shop->code.size) != 0) {
        memcpy(shop->judged, at->parent, shop->code.size);
        const fos_rule *rules = genome_decode(&shop->code, at->parent);
        size_t count = at->parent->count;
        float loss = (float)judge_loss(&shop->judge,
                                       fos_evaluator_fire(shop->evaluator, rules, count), count);
        float easy = EASY * loss + 1e-6F;
        for (size_t i = 0; i < shop->code.view->length; i++)
            shop->hardness[i] = shop->judge.losses[i] + easy * shop->judge.say[i];
    }
    return shop->hardness;
}

FOS_VECTORISED static void multiply(const float *first, const float *second, size_t length,
                                    float *restrict product)
{
    for (size_t i = 0; i < length; i++)
        product[i] = first[i] * second[i];
}

/* The hard rows on which the rule fires. For type-2 sets, the last plane is an upper bound. */
static const float *interest(const change *at)
{
    workshop *shop = at->shop;
    const fos_view *view = shop->code.view;
    const float *hard = hardness(at);
    if (at->rule->length == 0)
        return hard;
    const fos_rule *rule = genome_decode(&shop->code, at->child) + (at->rule - at->child->rules);
    const float *firing = fos_evaluator_fire(shop->evaluator, rule, 1)->firing;
    multiply(hard, firing + (view->logic->layout.planes - 1) * view->length, view->length,
             shop->interest);
    return shop->interest;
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
    /* A feature that is new to the genome starts with the terms that the scout saw. */
    if (!genome_uses(at->parent ? at->parent : at->child, found->feature))
        memcpy(genome_tuning(code, at->child, found->feature),
               genome_tuning(code, code->blank, found->feature), code->tuning_size);
    at->rule->clauses[at->rule->length++] = *found;
    at->child->conditions++;
    return true;
}

static void drop_clause(change *at)
{
    *at->clause = at->rule->clauses[--at->rule->length];
    at->child->conditions--;
}

static bool remove_clause(change *at)
{
    if (at->rule->length == 1)
        return false;
    drop_clause(at);
    return true;
}

static bool replace_clause(change *at)
{
    clause old = *at->clause;
    drop_clause(at);
    if (add_clause(at) && memcmp(&old, &at->rule->clauses[at->rule->length - 1], sizeof old) != 0)
        return true;
    memcpy(at->child, at->parent, at->code->size);
    return false;
}

static bool change_term(change *at)
{
    const scout *finder = &at->shop->scout;
    const clause *other = scout_sibling(finder, at->random, at->clause);
    if (memcmp(other, at->clause, sizeof *other) == 0)
        return false;
    *at->clause = *other;
    return true;
}

/* Gives at->rule, which is empty, up to `length` clauses and at least one. */
static void grow_rule(change *at, size_t length)
{
    while (!add_clause(at))
        continue;
    while (at->rule->length < length && add_clause(at))
        continue;
}

static void start_rule(change *at, uint32_t consequent, size_t length)
{
    size_t weight = LIGHTEST + fos_random_below(at->random, FULL_WEIGHT - LIGHTEST + 1);
    at->rule = &at->child->rules[at->child->count++];
    *at->rule = (coded_rule){.consequent = consequent, .weight = (uint16_t)weight};
    grow_rule(at, length);
}

static bool add_rule(change *at)
{
    if (at->child->count == at->code->most.rules ||
        at->child->conditions == at->code->most.conditions)
        return false;
    start_rule(at, at->shop->classes[fos_random_below(at->random, at->shop->class_count)],
               1 + fos_random_below(at->random, at->code->most.length));
    return true;
}

static void drop_rule(genome *from, coded_rule *rule)
{
    from->conditions -= rule->length;
    *rule = from->rules[--from->count];
}

static bool remove_rule(change *at)
{
    if (at->child->count <= 2)
        return false;
    drop_rule(at->child, at->rule);
    return true;
}

static bool replace_rule(change *at)
{
    drop_rule(at->child, at->rule);
    return add_rule(at);
}

/* Adds a variant of a rule, and shares the weight between the two. */
static bool split_rule(change *at)
{
    genome *child = at->child;
    if (child->count == at->code->most.rules ||
        child->conditions + at->rule->length > at->code->most.conditions)
        return false;
    if (at->rule->weight >= 2 * LIGHTEST)
        at->rule->weight = at->rule->weight * 2 / 3;
    child->rules[child->count++] = *at->rule;
    child->conditions += at->rule->length;
    return replace_clause(at);
}

static bool tune_weight(change *at)
{
    uint16_t old = at->rule->weight;
    if (at->code->view->logic->tunes_weights)
        at->rule->weight = (uint16_t)nudged(at->random, old, LIGHTEST, FULL_WEIGHT);
    return at->rule->weight != old;
}

/* Moves one of the cores that shape the clause. */
static bool tune_core(change *at)
{
    const scale *on = &at->code->scales[at->clause->feature];
    if (on->crisp)
        return false;
    size_t term = at->clause->term;
    size_t first = term - (term > 0 && at->clause->relation != FOS_AT_MOST);
    size_t last = term + (term + 1 < on->terms && at->clause->relation != FOS_AT_LEAST);
    term = first + fos_random_below(at->random, last - first + 1);
    uint8_t *cores = genome_tuning(at->code, at->child, at->clause->feature), old = cores[term];
    scale_push(on, cores, term, stride(at->random, CORE_STEP * on->count));
    return cores[term] != old;
}

static bool tune_shape(change *at)
{
    const fos_set_layout *layout = &at->code->view->logic->layout;
    if (layout->genes == 0 || at->code->scales[at->clause->feature].crisp)
        return false;
    uint8_t *gene = genome_tuning(at->code, at->child, at->clause->feature) + layout->terms +
                    at->clause->term * layout->genes + fos_random_below(at->random, layout->genes);
    uint8_t old = *gene;
    *gene = (uint8_t)nudged(at->random, old, 0, FULL_SHAPE);
    return *gene != old;
}

/* Takes the mate's rules for one class, and its terms for the features that are new. */
static void cross(const change *at, const genome *mate)
{
    const encoding *code = at->code;
    genome *child = at->child;
    uint32_t taken = mate->rules[fos_random_below(at->random, mate->count)].consequent;
    for (size_t r = child->count; r-- > 0;)
        if (child->rules[r].consequent == taken)
            drop_rule(child, &child->rules[r]);
    for (const coded_rule *rule = mate->rules; rule < mate->rules + mate->count; rule++) {
        if (rule->consequent != taken || child->count == code->most.rules ||
            child->conditions + rule->length > code->most.conditions)
            continue;
        for (const clause *each = rule->clauses; each < rule->clauses + rule->length; each++)
            if (!genome_uses(child, each->feature))
                memcpy(genome_tuning(code, child, each->feature),
                       genome_tuning(code, mate, each->feature), code->tuning_size);
        child->rules[child->count++] = *rule;
        child->conditions += rule->length;
    }
}

void moves_create(workshop *self, fos_random *random, genome *made)
{
    memcpy(made, self->code.blank, self->code.size);
    change at = {.shop = self, .code = &self->code, .random = random, .child = made};
    for (size_t c = 0; c < self->class_count; c++)
        start_rule(&at, self->classes[c], 1);
}

void moves_vary(workshop *self, fos_random *random, const genome *parent, const genome *mate,
                genome *child)
{
    const struct {
        bool (*make)(change *at);
        size_t odds;
    } moves[] = {{tune_core, P_CORE},       {tune_weight, P_WEIGHT},     {tune_shape, 10},
                 {change_term, P_TERM},     {replace_clause, P_REPLACE}, {add_clause, P_ADD},
                 {remove_clause, P_REMOVE}, {replace_rule, P_REPRULE},   {add_rule, P_ADDRULE},
                 {remove_rule, P_REMRULE},  {split_rule, P_SPLIT}};
    size_t total = 0;
    for (size_t m = 0; m < FOS_COUNT(moves); m++)
        total += moves[m].odds;

    memcpy(child, parent, self->code.size);
    change at = {self, &self->code, random, parent, child, NULL, NULL};
    if (mate != parent && fos_random_chance(random, CROSSOVER)) {
        cross(&at, mate);
        return;
    }
    /* This ends, since a rule can always be replaced. */
    for (bool changed = false; !changed;) {
        at.rule = &child->rules[fos_random_below(random, child->count)];
        at.clause = &at.rule->clauses[fos_random_below(random, at.rule->length)];
        size_t m = 0;
        for (size_t drawn = fos_random_below(random, total); drawn >= moves[m].odds; m++)
            drawn -= moves[m].odds;
        changed = moves[m].make(&at);
    }
}
