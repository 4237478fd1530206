/* The rules are fitted to the ensemble's risks, and not to the events (Paul et al. 2008). Those
 * have no noise, so a greedy choice among many ramps does not chase it, and the rules inherit the
 * ensemble's shrinkage. Rules are added while they are worth their price. Then each in turn is
 * taken out, and the best takes its place.
 *
 * A miss of variance v in the risks costs about events * v / 2 of log-likelihood. */
#include "summary.h"

#include "common/order.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

/* A condition must be worth so much of twice the log-likelihood. It must also give a share of the
 * risks' variance: that of a few patients, up to a limit. */
#define PRICE 0.2
#define FEW_PATIENTS 5
#define MOST_SHARE 0.01
/* In patients. Correlations in a small cohort are partly chance, and the rules must not lean on
 * them. */
#define RIDGE 10
/* Of rules that add the same, this prefers the one that says most by itself. */
#define ALONE 1e-3

enum { MOST_FEATURES = 48, ROUNDS = 3 };

typedef struct search {
    summary *of;
    limits most;
    double price;
    size_t ramp_count;
    ramp *ramps;    /* of the ensemble's most important features */
    float *columns; /* of those, prepared */
    /* The products of each of those: with itself, with the risks, and with each chosen rule */
    double *squares, *with_risks, *with_rules;
    float *scratch; /* the memberships of as many ramps as there may be conditions */
} search;

typedef struct offer {
    chosen_rule rule;
    double gain; /* beyond its price */
} offer;

static float *firing_of(const summary *self, size_t rule)
{
    return self->firings + rule * self->length;
}

FOS_VECTORISED static void weigh(const double *restrict weights, size_t rows,
                                 float *restrict column)
{
    for (size_t r = 0; r < rows; r++)
        column[r] *= sqrtf((float)weights[r]);
}

void summary_prepare(const summary *self, float *column)
{
    centre(self->on, self->rows, column);
    weigh(self->on->weights, self->rows, column);
}

static double ridge_of(const summary *self, double square)
{
    return RIDGE / self->patients * square + 1e-9;
}

void summary_fit(summary *self)
{
    const float *columns[MOST_CONDITIONS + 4];
    for (size_t r = 0; r < self->count; r++)
        columns[r] = firing_of(self, r);
    columns[self->count] = self->risks;
    squares_start(&self->fitted, columns, self->count, self->length);
    for (size_t r = 0; r < self->count; r++)
        self->fitted.ridge[r] = ridge_of(self, squares_product(&self->fitted, r, r));
    squares_fit(&self->fitted);
}

FOS_VECTORISED static void join(const summary *of, const chosen_rule *rule,
                                const float *const *memberships, float *restrict firing)
{
    for (size_t i = 0; i < rule->length; i++) {
        const float *own = memberships[i];
        bool is_falling = rule->clauses[i].is_falling;
        for (size_t r = 0; r < of->rows; r++)
            firing[r] = (i == 0 ? 1 : firing[r]) * (is_falling ? 1 - own[r] : own[r]);
    }
    summary_prepare(of, firing);
}

static float *fill(const search *self, ramp which, size_t slot)
{
    float *memberships = self->scratch + slot * self->of->length;
    ramp_fill(self->of->on, which, self->of->rows, memberships);
    return memberships;
}

static void fire(const search *self, const chosen_rule *rule, float *firing)
{
    const float *memberships[LONGEST_RULE];
    for (size_t i = 0; i < rule->length; i++)
        memberships[i] = fill(self, rule->clauses[i].on, i);
    join(self->of, rule, memberships, firing);
}

/* `products` are its firing's with the chosen rules', and then with the risks. */
static void weigh_up(const search *self, chosen_rule rule, const double *products, double square,
                     offer *best)
{
    const summary *of = self->of;
    double product = products[of->count];
    square += ridge_of(of, square);
    double gain = squares_gain(&of->fitted, products, square);
    gain +=
        ALONE * fmin(product * product / square, 100 * gain) - self->price * (double)rule.length;
    if (gain > best->gain)
        *best = (offer){rule, gain};
}

static void consider(const search *self, chosen_rule rule, const float *firing, offer *best)
{
    const summary *of = self->of;
    double products[MOST_CONDITIONS + 1];
    for (size_t r = 0; r < of->count; r++)
        products[r] = dot_product(firing, firing_of(of, r), of->length);
    products[of->count] = dot_product(firing, of->risks, of->length);
    weigh_up(self, rule, products, dot_product(firing, firing, of->length), best);
}

static void consider_ramp(const search *self, chosen_rule rule, size_t index, offer *best)
{
    double products[MOST_CONDITIONS + 1];
    for (size_t r = 0; r < self->of->count; r++)
        products[r] = self->with_rules[r * self->ramp_count + index];
    products[self->of->count] = self->with_risks[index];
    weigh_up(self, rule, products, self->squares[index], best);
}

static void multiply_ramps(const search *self, const float *by, double *products)
{
    size_t length = self->of->length;
    for (size_t i = 0; i < self->ramp_count; i++)
        products[i] = dot_product(self->columns + i * length, by, length);
}

/* Writes the different ramps that the rules use, and returns how many. */
static size_t ramps_in_use(const summary *of, ramp *used)
{
    size_t count = 0;
    for (const chosen_rule *rule = of->rules; rule < of->rules + of->count; rule++)
        for (const clause *at = rule->clauses; at < rule->clauses + rule->length; at++) {
            size_t same = 0;
            while (same < count && memcmp(&used[same], &at->on, sizeof *used) != 0)
                same++;
            used[same] = at->on;
            count += same == count;
        }
    return count;
}

/* Whether a feature's terms can hold one more ramp. */
static bool is_allowed(const search *self, const ramp *used, size_t count, ramp wanted)
{
    size_t others = 0;
    bool adjoins = true;
    for (const ramp *at = used; wanted.from != wanted.to && at < used + count; at++) {
        if (at->feature != wanted.feature)
            continue;
        if (at->from == wanted.from && at->to == wanted.to)
            return true;
        others++;
        adjoins = at->to == wanted.from || at->from == wanted.to;
    }
    return adjoins && others < self->most.ramps;
}

static bool is_chosen(const summary *of, const chosen_rule *wanted)
{
    for (const chosen_rule *rule = of->rules; rule < of->rules + of->count; rule++) {
        if (rule->length != wanted->length)
            continue;
        size_t shared = 0;
        for (size_t i = 0; i < rule->length; i++)
            for (size_t j = 0; j < rule->length; j++)
                shared += memcmp(&rule->clauses[i].on, &wanted->clauses[j].on, sizeof(ramp)) == 0;
        if (shared == rule->length)
            return true;
    }
    return false;
}

/* Only a rule of two categories can say that a row lacks one. */
static bool can_fall(const summary *of, ramp which)
{
    return of->on->table->categories[which.feature].count <= 2;
}

static void consider_pairs(const search *self, const ramp *used, size_t count, offer *best)
{
    const summary *of = self->of;
    float *firing = firing_of(of, of->count);
    const float *memberships[MOST_CONDITIONS];
    for (size_t i = 0; i < count; i++)
        memberships[i] = fill(self, used[i], i);
    for (const ramp *a = used; a < used + count; a++)
        for (const ramp *b = used; b < a; b++)
            for (int turn = 0; turn < 4 && a->feature != b->feature; turn++) {
                chosen_rule rule = {2, {{*b, turn & 1}, {*a, turn & 2}}};
                if ((turn & 1 && !can_fall(of, *b)) || (turn & 2 && !can_fall(of, *a)) ||
                    is_chosen(of, &rule))
                    continue;
                join(of, &rule, (const float *[]){memberships[b - used], memberships[a - used]},
                     firing);
                consider(self, rule, firing, best);
            }
}

static void add(const search *self, chosen_rule rule)
{
    summary *of = self->of;
    of->rules[of->count] = rule;
    fire(self, &rule, firing_of(of, of->count));
    multiply_ramps(self, firing_of(of, of->count), self->with_rules + of->count * self->ramp_count);
    of->count++;
    summary_fit(of);
}

/* False if no rule is worth its price. `rival` is one that was just taken out, or NULL. */
static bool add_best(const search *self, const chosen_rule *rival)
{
    summary *of = self->of;
    size_t conditions = 0;
    for (size_t r = 0; r < of->count; r++)
        conditions += of->rules[r].length;
    if (of->count == self->most.rules || conditions == self->most.conditions)
        return false;
    ramp used[MOST_CONDITIONS];
    size_t count = ramps_in_use(of, used);
    offer best = {0};
    if (rival) {
        fire(self, rival, firing_of(of, of->count));
        consider(self, *rival, firing_of(of, of->count), &best);
    }
    for (size_t i = 0; i < self->ramp_count; i++) {
        chosen_rule rule = {1, {{.on = self->ramps[i]}}};
        if (is_allowed(self, used, count, self->ramps[i]) && !is_chosen(of, &rule))
            consider_ramp(self, rule, i, &best);
    }
    if (self->most.length > 1 && conditions + 2 <= self->most.conditions)
        consider_pairs(self, used, count, &best);
    if (best.gain > 0)
        add(self, best.rule);
    return best.gain > 0;
}

static void choose(const search *self)
{
    summary *of = self->of;
    multiply_ramps(self, of->risks, self->with_risks);
    summary_fit(of);
    for (size_t round = 0; round < ROUNDS; round++) {
        while (add_best(self, NULL))
            continue;
        double before = squares_loss(&of->fitted);
        for (size_t left = of->count; left > 0; left--) {
            chosen_rule oldest = of->rules[0];
            of->count--;
            memmove(of->rules, of->rules + 1, of->count * sizeof *of->rules);
            memmove(of->firings, firing_of(of, 1), of->count * of->length * sizeof *of->firings);
            memmove(self->with_rules, self->with_rules + self->ramp_count,
                    of->count * self->ramp_count * sizeof *self->with_rules);
            summary_fit(of);
            add_best(self, &oldest);
        }
        if (fabs(squares_loss(&of->fitted) - before) <= self->price / 10)
            return;
    }
}

static void list_ramps(search *self, const ensemble *of, fos_arena *arena)
{
    const cohort *on = self->of->on;
    size_t features = on->table->columns;
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * features);
    self->ramps = FOS_TAKE(arena, ramp, (size_t)MOST_FEATURES * FOS_MAX_CATEGORIES);
    if (arena->failed)
        return;
    fos_order_column(of->importance, order, features, order + features);
    for (size_t place = 0; place < features && place < MOST_FEATURES; place++) {
        uint32_t f = order[features - 1 - place];
        uint16_t categories = (uint16_t)on->table->categories[f].count;
        for (uint16_t c = categories == 2; c < categories; c++)
            self->ramps[self->ramp_count++] = (ramp){f, c, c};
        uint16_t gap = on->marks[f].count > 4 ? 2 : 1; /* a steeper ramp would be a cut-off */
        for (uint16_t from = 0; from < on->marks[f].count; from++)
            for (uint16_t to = from + gap; to < on->marks[f].count; to++)
                self->ramps[self->ramp_count++] = (ramp){f, from, to};
    }
    self->columns = fos_arena_take(arena, self->ramp_count, self->of->length * sizeof(float));
    self->squares = FOS_TAKE(arena, double, self->ramp_count);
    self->with_risks = FOS_TAKE(arena, double, self->ramp_count);
    self->with_rules = FOS_TAKE(arena, double, self->most.conditions * self->ramp_count);
    for (size_t i = 0; i < self->ramp_count && !arena->failed; i++) {
        float *column = self->columns + i * self->of->length;
        fire(self, &(chosen_rule){1, {{.on = self->ramps[i]}}}, column);
        self->squares[i] = dot_product(column, column, self->of->length);
    }
}

/* In squared error on the summary's rows. */
static double price_of(const summary *self)
{
    const cohort *on = self->on;
    double events = 0, share = fmin(FEW_PATIENTS / self->patients, MOST_SHARE);
    for (size_t r = 0; r < on->table->rows; r++)
        events += on->table->event[r] * on->weights[r];
    return fmax(PRICE * self->patients / fmax(events, 1),
                share * dot_product(self->risks, self->risks, self->length));
}

summary *summary_of(const cohort *on, const ensemble *of, limits most, fos_arena *arena)
{
    size_t rows = on->table->rows < AMPLE_ROWS ? on->table->rows : AMPLE_ROWS;
    size_t length = fos_whole_lanes(rows);
    summary *self = FOS_TAKE(arena, summary, 1);
    if (!self)
        return NULL;
    *self = (summary){.on = on,
                      .rows = rows,
                      .length = length,
                      .firings = FOS_TAKE(arena, float, (most.conditions + 1) * length),
                      .risks = FOS_TAKE(arena, float, length),
                      .fitted = squares_new(most.conditions, arena)};
    search searching = {
        .of = self, .most = most, .scratch = FOS_TAKE(arena, float, most.conditions *length)};
    list_ramps(&searching, of, arena);
    if (arena->failed)
        return NULL;
    for (size_t r = 0; r < rows; r++) {
        self->risks[r] = (float)of->risks[r];
        self->patients += on->weights[r];
    }
    summary_prepare(self, self->risks);
    searching.price = most.parsimony * price_of(self);
    choose(&searching);
    return self;
}
