/* What inference.h promises. */
#include "firings.h"
#include "suite.h"

#include <foschia/rules.h>

#include <math.h>
#include <string.h>

enum { ATTEMPTS = 60, LENGTH = 208 };

/* Element 0 is 0 in every condition. Each odd element is at least the one before, as an upper
 * bound is at least its lower. */
static const float **draw_conditions(subject *on, size_t count)
{
    const float **conditions = BUFFER(on, const float *, count);
    for (size_t m = 0; m < count; m++) {
        float *values = BUFFER(on, float, LENGTH);
        for (size_t i = 0; i < LENGTH; i++) {
            float drawn = i ? 1 - draw_unit(&on->random) * draw_unit(&on->random) : 0;
            values[i] = i % 2 ? fmaxf(drawn, values[i - 1]) : drawn;
        }
        conditions[m] = values;
    }
    return conditions;
}

static const float *fired(subject *on, const float *const *conditions, size_t count, size_t length)
{
    const fos_inference *api = on->api;
    float *firing = BUFFER(on, float, length);
    CALL(api, fire)(on->params, conditions, count, length, firing);
    return firing;
}

static void fires_within_0_and_1(subject *on)
{
    for (size_t count = 1; count <= FOS_MAX_CONDITIONS; count++) {
        const float *firing = fired(on, draw_conditions(on, count), count, LENGTH);
        MUST(firing[0] == 0, "%zu memberships of 0 fire %g", count, firing[0]);
        for (size_t i = 0; i < LENGTH; i++) {
            MUST(firing[i] >= 0 && firing[i] <= 1 + 1e-6F, "%zu conditions fire %g", count,
                 firing[i]);
            MUST(i % 2 == 0 || firing[i - 1] <= firing[i] + 1e-6F,
                 "higher memberships fire %g, and lower ones %g", firing[i], firing[i - 1]);
        }
    }
}

static void reads_every_condition(subject *on)
{
    static const float full[FOS_LANES] = {1}, low[FOS_LANES] = {0.25F};
    for (size_t weak = 0; weak < 3; weak++) {
        const float *conditions[] = {full, full, full};
        float strong = fired(on, conditions, 3, FOS_LANES)[0];
        MUST(strong > 0, "three conditions that hold in full fire %g", strong);
        conditions[weak] = low;
        MUST(fired(on, conditions, 3, FOS_LANES)[0] < strong,
             "a rule fires no less when condition %zu of 3 falls from 1 to 0.25", weak + 1);
    }
}

static firings draw_round(subject *on, size_t attempt)
{
    return draw_firings(on, &firings_layouts[attempt % 3], attempt / 3,
                        firings_lengths[attempt % 5]);
}

static void weighs_at_least_0(subject *on)
{
    firings drawn = draw_firings(on, firings_layouts, 200, FOS_LANES);
    for (const fos_fired *rule = drawn.rules; rule < drawn.rules + drawn.count; rule++)
        MUST(isfinite(rule->weight) && rule->weight >= 0,
             "a rule of confidence %g and support %g weighs %g", rule->confidence[rule->consequent],
             rule->support, rule->weight);
}

/* Right on every row that it fires on. */
static firings lone_rule(subject *on, const fos_set_layout *layout, size_t consequent, float gene)
{
    const fos_inference *api = on->api;
    firings made = draw_firings(on, layout, 1, FOS_LANES);
    float *firing = BUFFER(on, float, layout->planes *FOS_LANES);
    float *confidence = BUFFER(on, float, FIRED_CLASSES);
    for (size_t i = 0; i < layout->planes * FOS_LANES; i++)
        firing[i] = 0.75F;
    for (size_t c = 0; c < FIRED_CLASSES; c++)
        confidence[c] = c == consequent ? 1 : 0;
    *made.rules = (fos_fired){firing, consequent, confidence, .support = 0.25F, .gene = gene};
    made.rules->weight = CALL(api, weigh)(on->params, made.rules);
    return made;
}

static void declares_its_genes(subject *on)
{
    const fos_inference *api = on->api;
    bool reads = lone_rule(on, firings_layouts, 0, 0.25F).rules->weight !=
                 lone_rule(on, firings_layouts, 0, 1).rules->weight;
    bool says = api->uses_genes && CALL(api, uses_genes)(on->params);
    MUST(reads == says, "`weigh` %s the gene, and `uses_genes` says otherwise",
         reads ? "reads" : "ignores");
}

static void scores_at_least_0(subject *on)
{
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        firings drawn = draw_round(on, attempt);
        const float *scores = firings_scores(&drawn, attempt % FIRED_CLASSES);
        for (size_t i = 0; i < drawn.rows; i++)
            MUST(isfinite(scores[i]) && scores[i] >= 0,
                 "row %zu of %zu scores %g, from %zu rules of %zu planes", i, drawn.rows, scores[i],
                 drawn.count, drawn.layout->planes);
        MUST(scores[0] == 0, "a row that fires no rule scores %g", scores[0]);
    }
}

static void follows_a_lone_rule(subject *on)
{
    for (size_t attempt = 0; attempt < 9; attempt++) {
        size_t own = attempt / 3;
        firings lone = lone_rule(on, &firings_layouts[attempt % 3], own, 0.5F);
        float winner = firings_scores(&lone, own)[0];
        for (size_t c = 0; c < FIRED_CLASSES; c++) {
            float score = firings_scores(&lone, c)[0];
            MUST(c == own || score < winner, "the rule's class scores %g, and another %g", winner,
                 score);
        }
    }
}

/* The last lane of each plane. */
static const float *last_lanes(subject *on, const float *planes, size_t count, size_t rows)
{
    float *kept = BUFFER(on, float, count *FOS_LANES);
    for (size_t p = 0; p < count; p++)
        memcpy(kept + p * FOS_LANES, planes + (p + 1) * rows - FOS_LANES, sizeof(float[FOS_LANES]));
    return kept;
}

static bool same_lanes(const float *alone, const float *among, size_t rows)
{
    return same_bits(alone, among + rows - FOS_LANES, sizeof(float[FOS_LANES]));
}

static void takes_any_length(subject *on)
{
    for (size_t attempt = 3; attempt < ATTEMPTS; attempt++) {
        firings drawn = draw_round(on, attempt);
        size_t rows = drawn.rows;
        const float **conditions = draw_conditions(on, drawn.count);
        const float *firing = fired(on, conditions, drawn.count, rows);
        const float *scores = firings_scores(&drawn, 0);
        for (size_t r = 0; r < drawn.count; r++) {
            conditions[r] = last_lanes(on, conditions[r], 1, rows);
            drawn.rules[r].firing =
                last_lanes(on, drawn.rules[r].firing, drawn.layout->planes, rows);
        }
        drawn.rows = FOS_LANES;
        MUST(same_lanes(fired(on, conditions, drawn.count, FOS_LANES), firing, rows),
             "some rows fire otherwise on their own than among %zu", rows);
        MUST(same_lanes(firings_scores(&drawn, 0), scores, rows),
             "some rows score otherwise on their own than among %zu", rows);
    }
}

static uint64_t digest(subject *on)
{
    uint64_t hash = hashed(0, fired(on, draw_conditions(on, 3), 3, LENGTH), LENGTH * sizeof(float));
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        firings drawn = draw_round(on, attempt);
        hash = hashed(hash, firings_scores(&drawn, 0), drawn.rows * sizeof(float));
    }
    return hash;
}

static const promise promises[] = {
    PROMISE(fires_within_0_and_1, "fires within [0, 1], rising with the memberships from 0"),
    PROMISE(reads_every_condition, "fires less when any one condition holds less"),
    PROMISE(weighs_at_least_0, "gives a rule a finite weight of at least 0"),
    PROMISE(declares_its_genes, "says whether it reads a rule's gene"),
    PROMISE(scores_at_least_0, "scores at least 0, and 0 where nothing fires"),
    PROMISE(follows_a_lone_rule, "prefers the class of a lone rule that is always right"),
    PROMISE(takes_any_length, "fires and scores each row on its own, at any length"),
};

SUITE(inference, promises, digest);
