#include "problems.h"

#include <math.h>
#include <string.h>

static size_t size_of(const quest *run)
{
    return run->is_vector ? offsetof(genome, generation) : sizeof(genome);
}

static void create(void *context, fos_random *random, void *made)
{
    genome *founder = memset(made, 0, size_of(context));
    for (size_t g = 0; g < GENES; g++)
        founder->genes[g] = (float)fos_random_unit(random);
}

static void mutate(const quest *run, genome *child, fos_random *random)
{
    float *gene = &child->genes[fos_random_below(random, GENES)];
    *gene = (float)fmin(1, fmax(0, *gene + 0.2 * fos_random_normal(random)));
    if (!run->is_vector)
        child->generation++;
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    MUST(first_child != first_parent && first_child != second_parent &&
             second_child != first_parent && second_child != second_parent &&
             first_child != second_child,
         "it gave `vary` a child that overlaps a parent or the other child");
    genome *first = memcpy(first_child, first_parent, size_of(context));
    genome *second = memcpy(second_child, second_parent, size_of(context));
    for (size_t g = fos_random_below(random, GENES); g < GENES; g++) {
        first->genes[g] = ((const genome *)second_parent)->genes[g];
        second->genes[g] = ((const genome *)first_parent)->genes[g];
    }
    mutate(context, first, random);
    mutate(context, second, random);
}

static void evaluate(void *context, const void *solution, double *point)
{
    quest *run = context;
    MUST((uintptr_t)solution % 8 == 0, "it evaluated a genome that is not aligned to 8 bytes");
    for (size_t g = 0; g < GENES; g++) {
        float gene = ((const genome *)solution)->genes[g];
        MUST(gene >= 0 && gene <= 1, "it evaluated a genome with a gene of %g", gene);
    }
    run->trail = hashed(run->trail, solution, size_of(run));
    run->score(((const genome *)solution)->genes, run->objectives, point);
    for (size_t k = 0; k < run->objectives; k++)
        run->best[k] = run->evaluations ? fmin(run->best[k], point[k]) : point[k];
    size_t first = 0;
    while (first + 1 < run->objectives && point[first] == run->leader[first])
        first++;
    if (run->evaluations++ == 0 || point[first] < run->leader[first])
        memcpy(run->leader, point, run->objectives * sizeof *point);
}

double zdt_distance(const float *genes)
{
    double sum = 0;
    for (size_t g = 1; g < GENES; g++)
        sum += genes[g];
    return 1 + 9 * sum / (GENES - 1);
}

void score_zdt1(const float *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0];
    point[1] = zdt_distance(genes) * (1 - sqrt(genes[0] / zdt_distance(genes)));
}

void score_zdt2(const float *genes, size_t objectives, double *point)
{
    (void)objectives;
    point[0] = genes[0];
    point[1] = zdt_distance(genes) * (1 - pow(genes[0] / zdt_distance(genes), 2));
}

void score_lotz(const float *genes, size_t objectives, double *point)
{
    (void)objectives;
    size_t ones = 0, zeros = 0;
    while (ones < GENES && genes[ones] >= 0.5)
        ones++;
    while (zeros < GENES && genes[GENES - 1 - zeros] < 0.5)
        zeros++;
    point[0] = -(double)ones;
    point[1] = -(double)zeros;
}

void score_targets(const float *genes, size_t objectives, double *point)
{
    for (size_t k = 0; k < objectives; k++) {
        double sum = 0;
        for (size_t g = 0; g < GENES; g++)
            sum += pow(genes[g] - (double)((k + 1) >> g % 5 & 1), 2);
        point[k] = round(20 * sum);
    }
}

const genome *quest_solution(const quest *run, size_t index)
{
    return (const genome *)(run->front.genomes + index * size_of(run));
}

/* An earlier point must win at the first difference, and lose at another. */
static void check_pair(const double *earlier, const double *later, size_t objectives)
{
    size_t k = 0;
    while (k < objectives && earlier[k] == later[k])
        k++;
    MUST(k < objectives, "two solutions of the front have the same objectives");
    MUST(earlier[k] < later[k], "the front is not ordered by its objectives, first one first");
    while (k < objectives && earlier[k] <= later[k])
        k++;
    MUST(k < objectives, "a solution of the front dominates another");
}

static void check_front(const quest *run, bool finds_one)
{
    const fos_front *front = &run->front;
    size_t objectives = run->objectives, bytes = objectives * sizeof(double);
    MUST(front->count >= 1 && front->genomes && front->objectives, "the front is empty");
    for (size_t i = 0; i < front->count; i++) {
        const double *point = front->objectives + i * objectives;
        double rescored[MAX_OBJECTIVES];
        run->score(quest_solution(run, i)->genes, objectives, rescored);
        MUST(same_bits(point, rescored, bytes),
             "solution %zu of the front does not have the objectives listed for it", i);
        for (size_t earlier = 0; earlier < i; earlier++)
            check_pair(front->objectives + earlier * objectives, point, objectives);
    }
    MUST(!finds_one || (front->count == 1 && same_bits(front->objectives, run->leader, bytes)),
         "it says `finds_one`, and does not return just the best solution that it evaluated");
}

static size_t set_within_range(subject *on, const char *name, size_t wanted)
{
    const fos_plugin *plugin = on->component->plugin;
    for (size_t p = 0; p < plugin->param_count; p++) {
        const fos_param *param = &plugin->params[p];
        if (strcmp(param->name, name) == 0 && param->type == FOS_TYPE_INTEGER) {
            double allowed = fmin(fmax((double)wanted, param->least), param->most);
            subject_change(on, json_pack("{sf}", name, allowed));
            return (size_t)allowed;
        }
    }
    return 0;
}

size_t population_of(const subject *on)
{
    return (size_t)json_integer_value(subject_setting(on, "population"));
}

/* A search that counts generations evaluates its founders too. */
static size_t set_budget(subject *on, size_t wanted)
{
    size_t population = population_of(on);
    if (subject_setting(on, "evaluations") || !subject_setting(on, "generations") || !population)
        return set_within_range(on, "evaluations", wanted);
    return population * (1 + set_within_range(on, "generations", wanted / population));
}

int quest_try(subject *on, quest *run, size_t budget)
{
    const fos_moea *api = on->api;
    run->budget = set_budget(on, budget);
    fos_problem problem = {size_of(run),
                           run->objectives,
                           run,
                           create,
                           vary,
                           evaluate,
                           .vector_length = run->is_vector ? GENES : 0};
    if (CALL(api, search)(on->params, &problem, &on->random, &on->arena, &run->front, &on->error))
        return -1;
    check_front(run, api->finds_one);
    return 0;
}

void quest_solve(subject *on, quest *run, size_t budget)
{
    MUST_SUCCEED(quest_try(on, run, budget), &on->error);
}

bool quest_kept_the_ends(const quest *run)
{
    for (size_t k = 0; k < run->objectives; k++) {
        double best = INFINITY;
        for (size_t i = 0; i < run->front.count; i++)
            best = fmin(best, run->front.objectives[i * run->objectives + k]);
        if (best != run->best[k])
            return false;
    }
    return true;
}
