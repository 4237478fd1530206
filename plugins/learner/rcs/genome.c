#include "genome.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

size_t genome_size(const encoding *code)
{
    size_t size =
        sizeof(genome) + code->max_rules * sizeof(pick) + code->float_count * sizeof(float);
    return (size + 7) / 8 * 8;
}

float *genome_floats(const encoding *code, const genome *of)
{
    return (float *)(of->picks + code->max_rules);
}

static size_t classes_covered(const encoding *code, const genome *of)
{
    bool seen[FOS_MAX_CLASSES] = {0};
    size_t covered = 0;
    for (size_t i = 0; i < of->count; i++) {
        size_t consequent = code->candidates[of->picks[i].candidate].consequent;
        covered += !seen[consequent];
        seen[consequent] = true;
    }
    return covered;
}

void encoding_finish(encoding *code, const fos_view *view, const fos_partition *partitions,
                     fos_arena *arena)
{
    bool seen[FOS_MAX_CLASSES] = {0};
    bool *used = FOS_TAKE(arena, bool, view->table->columns);
    code->knobs = FOS_TAKE(arena, knob, code->float_count);
    code->spare = fos_arena_take(arena, 1, genome_size(code));
    if (arena->failed)
        return;
    for (const fos_rule *rule = code->candidates; rule < code->candidates + code->candidate_count;
         rule++) {
        code->min_rules += !seen[rule->consequent];
        seen[rule->consequent] = true;
        for (size_t i = 0; i < rule->length; i++)
            used[rule->conditions[i].feature] = true;
    }
    for (size_t f = 0; f < view->table->columns; f++) {
        const float *cores = partitions[f].cores, *genes = partitions[f].genes;
        size_t terms = used[f] && !partitions[f].crisp ? partitions[f].terms : 0;
        for (size_t t = 1; t + 1 < terms; t++)
            code->knobs[code->knob_count++] =
                (knob){(size_t)(cores + t - code->first_floats), (cores[t - 1] + cores[t]) / 2,
                       (cores[t] + cores[t + 1]) / 2};
        for (size_t g = 0; g < terms * view->logic->layout.genes; g++)
            code->knobs[code->knob_count++] =
                (knob){(size_t)(genes + g - code->first_floats), 0, 1};
    }
}

static uint32_t all_conditions(const encoding *code, size_t candidate)
{
    return UINT32_MAX >> (32 - code->candidates[candidate].length);
}

/* False, and no change, if the candidate is already picked. There must be room. */
static bool insert(genome *into, pick added)
{
    size_t at = into->count;
    while (at > 0 && into->picks[at - 1].candidate > added.candidate)
        at--;
    if (at > 0 && into->picks[at - 1].candidate == added.candidate)
        return false;
    memmove(into->picks + at + 1, into->picks + at, (into->count++ - at) * sizeof(pick));
    into->picks[at] = added;
    return true;
}

static void erase(genome *from, size_t at)
{
    memmove(from->picks + at, from->picks + at + 1, (--from->count - at) * sizeof(pick));
}

static void copy_picks(genome *to, const genome *from)
{
    memcpy(to, from, sizeof *from + from->count * sizeof(pick));
}

static void insert_whole(const encoding *code, genome *into, size_t candidate)
{
    insert(into, (pick){(uint32_t)candidate, all_conditions(code, candidate), 1});
}

void genome_create(const encoding *code, fos_random *random, genome *made)
{
    memset(made, 0, genome_size(code));
    memcpy(genome_floats(code, made), code->first_floats, code->float_count * sizeof(float));
    for (size_t c = 0; c < code->classes; c++) {
        size_t chosen = 0, seen = 0;
        for (size_t i = 0; i < code->candidate_count; i++)
            if (code->candidates[i].consequent == c && fos_random_below(random, ++seen) == 0)
                chosen = i;
        if (seen)
            insert_whole(code, made, chosen);
    }
    size_t least = code->max_rules / 2 > code->min_rules ? code->max_rules / 2 : code->min_rules;
    size_t wanted = least + fos_random_below(random, code->max_rules - least + 1);
    while (made->count < wanted)
        insert_whole(code, made, fos_random_below(random, code->candidate_count));
}

static void cross_rules(const encoding *code, fos_random *random, const genome *const parents[2],
                        genome *const children[2])
{
    size_t shorter = parents[0]->count < parents[1]->count ? parents[0]->count : parents[1]->count;
    if (shorter < 2)
        return;
    size_t cut = 1 + fos_random_below(random, shorter - 1);
    for (int side = 0; side < 2; side++) {
        genome *mixed = code->spare;
        copy_picks(mixed, parents[1 - side]);
        mixed->count = cut;
        for (size_t i = cut; i < parents[side]->count; i++)
            insert(mixed, parents[side]->picks[i]);
        if (classes_covered(code, mixed) == code->min_rules)
            copy_picks(children[side], mixed);
    }
}

/* BLX-0.5: uniform between the parents' values, and half that distance beyond each. */
static void cross_knobs(const encoding *code, fos_random *random, genome *const children[2])
{
    float *floats[2] = {genome_floats(code, children[0]), genome_floats(code, children[1])};
    for (const knob *at = code->knobs; at < code->knobs + code->knob_count; at++) {
        float a = floats[0][at->at], b = floats[1][at->at];
        for (int side = 0; side < 2 && a != b; side++) {
            float drawn = a + (b - a) * (float)(2 * fos_random_unit(random) - 0.5);
            floats[side][at->at] = fos_min(fos_max(drawn, at->least), at->most);
        }
    }
}

/* A random slot takes an unused candidate: it replaces a rule, or adds one if the slot is empty. */
static void add_rule(const encoding *code, fos_random *random, genome *changed)
{
    if (changed->count == code->candidate_count)
        return;
    size_t candidate = fos_random_below(random, code->candidate_count - changed->count);
    for (size_t i = 0; i < changed->count && changed->picks[i].candidate <= candidate; i++)
        candidate++;
    size_t slot = fos_random_below(random, code->max_rules);
    if (slot < changed->count)
        erase(changed, slot);
    size_t kept = 1 + fos_random_below(random, all_conditions(code, candidate));
    insert(changed, (pick){(uint32_t)candidate, (uint32_t)kept, 1});
}

static void remove_rule(const encoding *code, fos_random *random, genome *changed)
{
    (void)code;
    erase(changed, fos_random_below(random, changed->count));
}

/* Flipping each condition with a chance of a half draws any subset; the empty one is not valid. */
static void flip_conditions(const encoding *code, fos_random *random, genome *changed)
{
    pick *flipped = &changed->picks[fos_random_below(random, changed->count)];
    uint32_t kept = (uint32_t)fos_random_bits(random) & all_conditions(code, flipped->candidate);
    flipped->kept = kept ? kept : flipped->kept;
}

static void redraw_weight(const encoding *code, fos_random *random, genome *changed)
{
    (void)code;
    changed->picks[fos_random_below(random, changed->count)].gene = (float)fos_random_unit(random);
}

static void mutate_rules(const encoding *code, fos_random *random, genome *child)
{
    const struct {
        double chance;
        void (*apply)(const encoding *, fos_random *, genome *);
    } mutations[] = {{code->chance.add, add_rule},
                     {code->chance.remove, remove_rule},
                     {code->chance.flip, flip_conditions},
                     {code->tunes_weights ? code->chance.flip : 0, redraw_weight}};
    for (size_t m = 0; m < FOS_COUNT(mutations); m++) {
        if (mutations[m].chance == 0 || !fos_random_chance(random, mutations[m].chance))
            continue;
        copy_picks(code->spare, child);
        mutations[m].apply(code, random, child);
        if (classes_covered(code, child) < code->min_rules)
            copy_picks(child, code->spare);
    }
}

static void mutate_knob(const encoding *code, fos_random *random, genome *child)
{
    const knob *turned = &code->knobs[fos_random_below(random, code->knob_count)];
    float drawn = turned->least + (turned->most - turned->least) * (float)fos_random_unit(random);
    genome_floats(code, child)[turned->at] = fos_min(drawn, turned->most);
}

void genome_vary(const encoding *code, fos_random *random, const genome *const parents[2],
                 genome *const children[2])
{
    for (int side = 0; side < 2; side++)
        memcpy(children[side], parents[side], genome_size(code));
    bool crossed = fos_random_chance(random, code->chance.rule_crossover);
    if (crossed)
        cross_rules(code, random, parents, children);
    if (fos_random_chance(random, code->chance.core_crossover))
        cross_knobs(code, random, children);
    for (int side = 0; side < 2; side++) {
        if (!crossed || fos_random_chance(random, code->chance.rule_mutation))
            mutate_rules(code, random, children[side]);
        if (code->knob_count && fos_random_chance(random, code->chance.core_mutation))
            mutate_knob(code, random, children[side]);
    }
}
