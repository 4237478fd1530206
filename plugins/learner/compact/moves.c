/* Each move makes one small change, so that the evaluator fires few rules again. A move that
 * changes nothing, breaks a limit or repeats a rule is undone, and another is drawn. */
#include "moves.h"

#include <string.h>

/* The chances that a new clause is the scout's best, not any, and that unlike parents cross. */
#define INFORMED 0.8
#define CROSSOVER 0.1
/* The chances that a move makes a default, and that this replaces all its class's rules. */
#define NEW_DEFAULT 0.01
#define WHOLE_CLASS 0.5
/* What every row adds to its hardness, as a share of the mean loss. */
#define EASY 0.05F
/* The longest step of a core, as a share of the marks, and of a weight or a shape. */
#define CORE_STEP 0.2
#define GENE_STEP 20
/* A lighter rule would take up room and decide next to nothing. */
#define LIGHTEST 20

typedef struct change {
    workspace *shop;
    const encoding *code;
    fos_random *random;
    const genome *parent; /* NULL for a new genome */
    genome *child;
    coded_rule *rule; /* drawn from the child */
    clause *clause;   /* drawn from that rule; NULL for the default */
} change;

int workspace_open(workspace *self, fos_evaluator *evaluator, limits most, fos_arena *arena,
                   fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    *self = (workspace){.evaluator = evaluator, .code = encoding_new(evaluator, most, arena)};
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
    if (arena->failed)
        return fos_fail_memory(error);
    return self->scout.count ? 0 : fos_fail(error, "rules need a feature that has a value");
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
    value += stride(random, GENE_STEP);
    value = value < least ? least : value;
    return value > most ? most : value;
}

/* How much each row needs help from a new condition: its loss under the parent, and a little more,
 * so that rows which are right stay so. */
static const float *hardness(const change *at)
{
    workspace *shop = at->shop;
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
    workspace *shop = at->shop;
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

static void open_rule(change *at, uint32_t consequent)
{
    size_t weight = LIGHTEST + fos_random_below(at->random, FULL_WEIGHT - LIGHTEST + 1);
    at->rule = &at->child->rules[at->child->count++];
    *at->rule = (coded_rule){.consequent = consequent, .weight = (uint16_t)weight};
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

static void drop_class(genome *from, uint32_t consequent)
{
    for (size_t r = from->count; r-- > 0;)
        if (from->rules[r].consequent == consequent)
            drop_rule(from, &from->rules[r]);
}

static void drop_default(genome *from)
{
    for (size_t r = from->count; r-- > 0;)
        if (from->rules[r].length == 0)
            drop_rule(from, &from->rules[r]);
}

/* The new default takes the place of a rule, or of all the rules of that rule's class. */
static bool make_default(change *at)
{
    coded_rule *old = &at->child->rules[fos_random_below(at->random, at->child->count)];
    uint32_t consequent = old->consequent;
    if (fos_random_chance(at->random, WHOLE_CLASS))
        drop_class(at->child, consequent);
    else
        drop_rule(at->child, old);
    drop_default(at->child);
    open_rule(at, consequent);
    return at->child->conditions > 0;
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

/* Adds a variant of a rule, and lightens both. */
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
    *shape = (uint8_t)nudged(at->random, old, 0, FULL_SHAPE);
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
        if (is_repeated(child, &child->rules[r]))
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
    if (rule.length == 0)
        drop_default(child);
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
    uint32_t taken = mate->rules[fos_random_below(at->random, mate->count)].consequent;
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
        bool needs_clause;
    } moves[] = {
        {tune_core, 22, true},      {tune_weight, 14, false}, {tune_shape, 9, true},
        {add_term, 4, true},        {remove_term, 4, true},   {change_term, 7, true},
        {replace_clause, 13, true}, {add_clause, 10, false},  {remove_clause, 5, true},
        {replace_rule, 2, false},   {split_rule, 2, true},    {add_rule, 6, false},
        {remove_rule, 2, false},
    };
    /* A default's weight is the bar that other rules must clear, so it has to be tuned. */
    if (at->code->view->logic->tunes_weights && fos_random_chance(at->random, NEW_DEFAULT))
        return make_default(at);
    size_t m = 0;
    for (size_t drawn = fos_random_below(at->random, 100); drawn >= moves[m].percent; m++)
        drawn -= moves[m].percent;
    at->rule = &at->child->rules[fos_random_below(at->random, at->child->count)];
    size_t length = at->rule->length;
    if (length == 0 && moves[m].needs_clause)
        return false;
    at->clause = length ? &at->rule->clauses[fos_random_below(at->random, length)] : NULL;
    return moves[m].make(at) && !is_repeated(at->child, at->rule);
}

void moves_create(workspace *self, fos_random *random, genome *made)
{
    memcpy(made, self->code.blank, self->code.size);
    change at = {.shop = self, .code = &self->code, .random = random, .child = made};
    for (size_t c = 0; c < self->class_count; c++) {
        open_rule(&at, self->classes[c]);
        grow_rule(&at, 1);
    }
}

void moves_vary(workspace *self, fos_random *random, const genome *parent, const genome *mate,
                genome *child)
{
    memcpy(child, parent, self->code.size);
    change at = {self, &self->code, random, parent, child, NULL, NULL};
    if (mate != parent && fos_random_chance(random, CROSSOVER)) {
        if (cross(&at, mate))
            return;
        memcpy(child, parent, self->code.size);
    }
    /* This ends, since a rule can always be replaced. */
    while (!make_any_move(&at))
        memcpy(child, parent, self->code.size);
}
