/* A child has one change to its parent's conditions, terms or weights. It keeps the slopes that
 * were worth their price, and proposes a few more, which the solver keeps or drops. So a new rule
 * arrives with slopes that suit it, and is judged at its best. */
#include "moves.h"

#include <math.h>
#include <string.h>

/* The least distance between cores is that which holds so many patients, within these shares of
 * the marks. A sharper term would fit a few odd rows. */
#define PATIENTS_IN_A_GAP 60
#define NARROWEST_GAP 0.02F
#define WIDEST_GAP 0.3F
#define HEAVIEST 5.0F /* a rule's log_weight, either way */

enum { MOST_TRIES = 20, MOST_SCOUTED = 32, USUAL_PROPOSALS = 2 };

typedef struct editor {
    solver *on;
    fos_random *random;
    const solution *parent;
    const genome *other;
    genome *child;
    float gap;
    size_t lengthened; /* the rule that has a new condition, or 0 */
} editor;

static size_t below(editor *with, size_t bound)
{
    return fos_random_below(with->random, bound);
}

static float unit(editor *with)
{
    return (float)fos_random_unit(with->random);
}

/* Normal, with a deviation from `most` down to a sixteenth of it. */
static float step(editor *with, float most)
{
    float deviation = most * exp2f(-4 * unit(with));
    return deviation * (float)fos_random_normal(with->random);
}

static float within(float value, float low, float high)
{
    return fos_min(fos_max(value, low), high);
}

static size_t room_for_slopes(const editor *with)
{
    return with->on->most.slopes ? with->on->most.slopes + SPARE_SLOPES : 0;
}

/* Of some numeric features, the one that best follows what the parent misses where `firing` is. */
static uint32_t best_follower(editor *with, const float *firing, size_t tries)
{
    const solver *on = with->on;
    size_t length = on->view->length, count = on->known->sloped_count, next = below(with, count);
    const float *missed = multiplied(firing, with->parent->residual, length, on->design);
    uint32_t best = on->known->sloped[next];
    for (double most = 0; tries > 0; tries--, next = (next + 1) % count) {
        uint32_t rival = on->known->sloped[next];
        double gain = fabs(dot_product(missed, on->inputs + rival * length, length));
        best = gain > most ? rival : best;
        most = fmax(most, gain);
    }
    return best;
}

/* For one of the parent's rules. A feature that is like another has little to show, and may still
 * help, so the rivals are often few. */
static uint32_t scout(editor *with, size_t rule)
{
    size_t tries = (size_t)exp2f(unit(with) * log2f(MOST_SCOUTED));
    size_t half = with->on->known->sloped_count / 2;
    tries = tries < half ? tries : half;
    return best_follower(with, with->parent->shares + rule * with->on->view->length,
                         tries > 1 ? tries : 0);
}

/* A new condition may matter only through a slope on another feature, which chance seldom finds. */
static void scout_new_condition(editor *with, size_t rule)
{
    solver *on = with->on;
    size_t count = on->known->sloped_count;
    if (!room_for_slopes(with) || count == 0)
        return;
    genome_decode(with->child, on->known, on->view, &on->last);
    const float *firing = fos_evaluator_firing(on->evaluator, &on->last.rules[rule]);
    genome_add_slope(with->child, rule,
                     best_follower(with, firing, count < MOST_SCOUTED ? count : MOST_SCOUTED),
                     room_for_slopes(with));
}

/* Often one that the rules use already, since among many features few matter. */
static uint32_t pick_feature(editor *with, bool is_for_slope, size_t rule)
{
    const genome *child = with->child;
    const survey *known = with->on->known;
    size_t used = child->slope_count + child->tuning_count;
    if (used && below(with, 5) < 2) {
        size_t at = below(with, used);
        return at < child->slope_count ? child->slopes[at].feature
                                       : child->tunings[at - child->slope_count].feature;
    }
    if (known->sloped_count && (is_for_slope || below(with, 3) == 0))
        return scout(with, rule < with->parent->of.rule_count ? rule : 0);
    return known->tested[below(with, known->tested_count)];
}

static void propose_slopes(editor *with, size_t rule, size_t count)
{
    for (size_t i = 0; i < count && room_for_slopes(with) && with->on->known->sloped_count; i++)
        genome_add_slope(with->child, rule, pick_feature(with, true, rule), room_for_slopes(with));
}

/* Keeps the cores in order and apart, by pushing the others away from one that has moved. */
static void settle(const editor *with, tuning *in, size_t moved)
{
    size_t last = in->terms - 1;
    float gap = fos_min(with->gap, 1 / (float)last), *places = in->places;
    places[moved] = within(places[moved], gap * (float)moved, 1 - gap * (float)(last - moved));
    for (size_t t = moved + 1; t <= last; t++)
        places[t] = within(places[t], places[t - 1] + gap, 1);
    for (size_t t = moved; t-- > 0;)
        places[t] = fos_max(fos_min(places[t], places[t + 1] - gap), 0);
}

static size_t add_core(editor *with, tuning *in, float place)
{
    size_t core = 0;
    while (core < in->terms && in->places[core] < place)
        core++;
    genome_insert_core(with->child, in, core);
    in->places[core] = place;
    memcpy(in->genes[core], with->on->view->logic->layout.first_genes, sizeof in->genes[core]);
    return core;
}

/* A ramp between two neighbouring cores, by the number of the second. It may be new. */
static size_t pick_ramp(editor *with, uint32_t index)
{
    genome *child = with->child;
    tuning *in = genome_tuning(child, index);
    size_t most = with->on->view->logic->layout.terms;
    if (!in) {
        in = &child->tunings[child->tuning_count++];
        *in = (tuning){.feature = index};
        float middle = unit(with), reach = 0.6F * unit(with);
        add_core(with, in, fos_max(middle - reach, 0));
        add_core(with, in, fos_min(middle + reach, 1));
        settle(with, in, 0);
    } else if (in->terms < most && in->terms < with->on->known->features[index].mark_count &&
               below(with, 3) == 0) {
        size_t core = add_core(with, in, unit(with));
        settle(with, in, core);
        return core == 0 ? 1 : core + 1 == in->terms ? core : core + below(with, 2);
    }
    return 1 + below(with, in->terms - 1);
}

static clause pick_clause(editor *with, uint32_t index)
{
    size_t categories = with->on->known->features[index].categories;
    if (categories)
        return (clause){index, (uint16_t)below(with, categories), FOS_IS};
    uint16_t ramp = (uint16_t)pick_ramp(with, index);
    if (ramp + 1U < genome_tuning(with->child, index)->terms && below(with, 3) == 0)
        return (clause){index, ramp, FOS_IS};
    return below(with, 2) ? (clause){index, ramp, FOS_AT_LEAST}
                          : (clause){index, (uint16_t)(ramp - 1), FOS_AT_MOST};
}

/* The other side of a ramp, or another category. */
static clause opposite(editor *with, clause of)
{
    size_t categories = with->on->known->features[of.feature].categories;
    if (categories)
        of.term = (uint16_t)((of.term + 1 + below(with, categories - 1)) % categories);
    else if (of.relation == FOS_AT_MOST)
        of = (clause){of.feature, (uint16_t)(of.term + 1), FOS_AT_LEAST};
    else
        of = (clause){of.feature, (uint16_t)(of.term - 1), FOS_AT_MOST};
    return of;
}

static bool tests(const coded_rule *rule, size_t index)
{
    for (size_t i = 0; i < rule->length; i++)
        if (rule->clauses[i].feature == index)
            return true;
    return false;
}

static bool lengthen(editor *with, size_t rule)
{
    coded_rule *own = &with->child->rules[rule];
    uint32_t index = pick_feature(with, false, rule);
    if (own->length == with->on->most.length || tests(own, index))
        return false;
    clause added = pick_clause(with, index);
    own->clauses[own->length++] = added;
    with->lengthened = rule;
    return true;
}

/* Any but the default; 0 if there is no other. */
static size_t pick_rule(editor *with)
{
    return with->child->rule_count > 1 ? 1 + below(with, with->child->rule_count - 1) : 0;
}

static bool drop_rule(editor *with)
{
    size_t rule = pick_rule(with);
    if (rule)
        genome_drop_rule(with->child, rule);
    return rule;
}

/* A copy of a rule, with its slopes. The caller tests the limits afterwards. */
static size_t copy_rule(editor *with, size_t source)
{
    genome *child = with->child;
    size_t rule = child->rule_count++, terms = with->on->most.output_terms;
    child->rules[rule] = child->rules[source];
    child->rules[rule].term = (uint16_t)(terms ? below(with, terms) : 0);
    for (size_t s = 0, count = child->slope_count; s < count; s++)
        if (child->slopes[s].rule == source)
            genome_add_slope(child, rule, child->slopes[s].feature, room_for_slopes(with));
    return rule;
}

/* A full rule base gives up a rule first, as any may. */
static bool make_room(editor *with)
{
    if (with->child->rule_count == with->on->most.rules || below(with, 4) == 0) {
        drop_rule(with);
        genome_tidy(with->child);
    }
    return with->child->rule_count < with->on->most.rules;
}

static void slope_on_last_clause(editor *with, size_t rule)
{
    const coded_rule *own = &with->child->rules[rule];
    uint32_t index = own->clauses[own->length - 1].feature;
    if (with->on->known->features[index].scale.spread > 0)
        genome_add_slope(with->child, rule, index, room_for_slopes(with));
}

/* An exception to a rule, or with the default as that rule, a new one. */
static bool add_rule(editor *with)
{
    if (!make_room(with))
        return false;
    size_t source = below(with, 2) ? 0 : pick_rule(with), rule = copy_rule(with, source);
    float *weight = &with->child->rules[rule].log_weight;
    *weight = source ? *weight : with->child->rules[pick_rule(with)].log_weight;
    *weight = within(*weight - 1 + 4 * unit(with), -HEAVIEST, HEAVIEST);
    if (!lengthen(with, rule) || (source == 0 && below(with, 3) == 0 && !lengthen(with, rule)))
        return false;
    slope_on_last_clause(with, rule);
    propose_slopes(with, rule, USUAL_PROPOSALS);
    return true;
}

/* Two rules share what one covered. */
static bool split_rule(editor *with)
{
    if (!make_room(with))
        return false;
    size_t source = pick_rule(with);
    if (source == 0 || !lengthen(with, source))
        return false;
    size_t rule = copy_rule(with, source);
    clause *last = &with->child->rules[rule].clauses[with->child->rules[rule].length - 1];
    *last = opposite(with, *last);
    slope_on_last_clause(with, below(with, 2) ? rule : source);
    return true;
}

/* The same conditions but one, which is turned round. */
static bool mirror_rule(editor *with)
{
    size_t source = make_room(with) ? pick_rule(with) : 0;
    if (source == 0)
        return false;
    size_t rule = copy_rule(with, source);
    clause *turned =
        &with->child->rules[rule].clauses[below(with, with->child->rules[rule].length)];
    *turned = opposite(with, *turned);
    return true;
}

static bool add_condition(editor *with)
{
    size_t rule = pick_rule(with);
    return rule && lengthen(with, rule);
}

/* Returns the rule, or 0 if there is none. The clause that it lost follows its others. */
static size_t shorten(editor *with)
{
    size_t rule = pick_rule(with);
    coded_rule *own = &with->child->rules[rule];
    if (rule) {
        size_t at = below(with, own->length);
        clause lost = own->clauses[at];
        own->clauses[at] = own->clauses[--own->length];
        own->clauses[own->length] = lost;
    }
    return rule;
}

static bool drop_condition(editor *with)
{
    size_t rule = shorten(with);
    return rule && with->child->rules[rule].length > 0;
}

static bool replace_condition(editor *with)
{
    size_t rule = shorten(with);
    genome_tidy(with->child);
    return rule && lengthen(with, rule);
}

static bool change_term(editor *with)
{
    size_t rule = shorten(with);
    coded_rule *own = &with->child->rules[rule];
    if (rule) {
        clause changed = pick_clause(with, own->clauses[own->length].feature);
        own->clauses[own->length++] = changed;
    }
    return rule;
}

static tuning *pick_tuning(editor *with)
{
    genome *child = with->child;
    return child->tuning_count ? &child->tunings[below(with, child->tuning_count)] : NULL;
}

static bool move_core(editor *with)
{
    tuning *in = pick_tuning(with);
    if (!in)
        return false;
    size_t core = below(with, in->terms);
    float by = step(with, 0.3F), before = in->places[core];
    in->places[core] += by;
    if (core > 0 && below(with, 3) == 0) /* the whole ramp */
        in->places[core - 1] += by;
    settle(with, in, core);
    return in->places[core] != before;
}

static bool reshape_term(editor *with)
{
    size_t genes = with->on->view->logic->layout.genes;
    tuning *in = genes ? pick_tuning(with) : NULL;
    if (!in)
        return false;
    size_t term = below(with, in->terms);
    float *gene = &in->genes[term][below(with, genes)], before = *gene;
    *gene = within(*gene + step(with, 0.6F), 0, 1);
    return *gene != before;
}

static bool reweigh_rule(editor *with)
{
    float *weight = &with->child->rules[below(with, with->child->rule_count)].log_weight;
    *weight = within(*weight + step(with, 4), -HEAVIEST, HEAVIEST);
    return with->child->rule_count > 1;
}

static bool change_conclusion(editor *with)
{
    size_t terms = with->on->most.output_terms, rule = below(with, with->child->rule_count);
    if (terms)
        with->child->rules[rule].term = (uint16_t)below(with, terms);
    propose_slopes(with, rule, SPARE_SLOPES / 2);
    return terms || room_for_slopes(with);
}

/* The other parent's clause, on the child's partition of that feature if it has one. */
static clause adopt_clause(editor *with, clause of)
{
    const tuning *mine = genome_tuning(with->child, of.feature);
    const tuning *theirs = genome_tuning((genome *)with->other, of.feature);
    if (theirs && !mine)
        with->child->tunings[with->child->tuning_count++] = *theirs;
    return mine && theirs && mine->terms != theirs->terms ? pick_clause(with, of.feature) : of;
}

static bool adopt_rule(editor *with)
{
    const genome *other = with->other;
    if (!other || other->rule_count == 1 || !make_room(with))
        return false;
    size_t source = 1 + below(with, other->rule_count - 1), rule = with->child->rule_count++;
    coded_rule *own = &with->child->rules[rule];
    *own = other->rules[source];
    for (own->length = 0; own->length < other->rules[source].length; own->length++)
        own->clauses[own->length] = adopt_clause(with, other->rules[source].clauses[own->length]);
    for (size_t s = 0; s < other->slope_count; s++)
        if (other->slopes[s].rule == source)
            genome_add_slope(with->child, rule, other->slopes[s].feature, room_for_slopes(with));
    return true;
}

/* Each returns false if it could not change the child, which is then spoilt. */
static const struct move {
    bool (*make)(editor *with);
    size_t odds;
} moves[] = {
    {move_core, 24},    {reweigh_rule, 9},   {reshape_term, 8}, {change_conclusion, 6},
    {add_rule, 14},     {split_rule, 6},     {mirror_rule, 4},  {drop_rule, 4},
    {add_condition, 8}, {drop_condition, 5}, {change_term, 6},  {replace_condition, 8},
    {adopt_rule, 10},
};

static const struct move *pick_move(editor *with)
{
    size_t total = 0;
    for (size_t m = 0; m < FOS_COUNT(moves); m++)
        total += moves[m].odds;
    const struct move *move = moves;
    for (size_t drawn = below(with, total); drawn >= move->odds; move++)
        drawn -= move->odds;
    return move;
}

static void inherit(const solution *parent, genome *child)
{
    *child = parent->of;
    child->noise = (float)parent->squared_error;
    child->slope_count = (uint32_t)parent->slope_count;
    memcpy(child->slopes, parent->kept, parent->slope_count * sizeof *parent->kept);
}

void moves_vary(solver *on, fos_random *random, const genome *parent, const genome *other,
                genome *child)
{
    editor with = {
        .on = on,
        .random = random,
        .parent = solver_solve(on, parent),
        .other = other == parent ? NULL : other,
        .child = child,
        .gap = within((float)(PATIENTS_IN_A_GAP / on->patients), NARROWEST_GAP, WIDEST_GAP)};
    for (size_t tries = 0; tries < MOST_TRIES && on->known->tested_count; tries++) {
        inherit(with.parent, child);
        with.lengthened = 0;
        if (pick_move(&with)->make(&with) && genome_conditions(child) <= on->most.conditions) {
            genome_tidy(child);
            if (with.lengthened)
                scout_new_condition(&with, with.lengthened);
            for (size_t more = USUAL_PROPOSALS; more > 0; more--)
                propose_slopes(&with, below(&with, child->rule_count), 1);
            return;
        }
    }
    inherit(with.parent, child);
}

void moves_create(solver *on, fos_random *random, genome *made)
{
    enum { FOUNDING_MOVES = 3 };
    genome parent;
    memset(made, 0, sizeof *made);
    made->rule_count = 1;
    made->noise = 1;
    for (size_t move = 0; move < FOUNDING_MOVES; move++) {
        parent = *made;
        moves_vary(on, random, &parent, &parent, made);
    }
}
