/* Times a fresh evaluation of one rule base, on one thread, for every set and inference method.
 *
 *     evaluation [ROWS [METHOD [ROUNDS]]]
 *
 * An evaluation computes every membership, fires and weighs every rule, and classifies every row.
 * The rule base has 21 rules of 2 to 4 conditions, over 15 features and 3 classes. Its cores move a
 * little each time, so that the evaluator's pools never help. Prints CSV: processor time, and its
 * ratio to that of the type-1 set. The sets take turns, and each keeps its best round. */
#include <foschia/random.h>
#include <foschia/registry.h>
#include <foschia/rules.h>

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { FEATURES = 15, CLASSES = 3, RULES = 21, LONGEST = 4, VARIANTS = 16 };
enum { MOST_SETS = 32 };

typedef struct contender {
    fos_component *set;
    fos_logic logic;
    fos_evaluator *evaluator;
    fos_condition conditions[VARIANTS][RULES][LONGEST];
    fos_rule rules[VARIANTS][RULES];
    double microseconds;
} contender;

typedef struct bench {
    fos_registry *registry;
    fos_table *table;
    contender contenders[MOST_SETS]; /* a type-1 set, then those over it */
    size_t count, rounds;
    fos_error error;
} bench;

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static fos_table *make_table(size_t rows, fos_error *error)
{
    static const char *const names[FEATURES] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                                "i", "j", "k", "l", "m", "n", "o"};
    static const char *const classes[CLASSES] = {"x", "y", "z"};
    fos_table *table = fos_table_new(rows, FEATURES, names, error);
    if (!table || fos_table_set_classes(table, (fos_names){classes, CLASSES}, error)) {
        fos_table_free(table);
        return NULL;
    }
    fos_random random = fos_random_start(1);
    for (size_t row = 0; row < rows; row++) {
        table->label[row] = (uint32_t)fos_random_below(&random, CLASSES);
        for (size_t f = 0; f < FEATURES; f++)
            fos_table_column(table, f)[row] =
                fos_random_normal(&random) + (double)((table->label[row] + f) % CLASSES);
    }
    return table;
}

static void write_rules(contender *to, size_t variant)
{
    const fos_set_layout *layout = &to->logic.layout;
    float cores[FOS_MAX_TERMS], genes[FOS_MAX_TERMS * FOS_MAX_GENES];
    for (size_t t = 0; t < layout->terms; t++) {
        cores[t] = 3 * (float)t / (float)(layout->terms - 1) - 1.5F + 1e-3F * (float)variant;
        memcpy(genes + t * layout->genes, layout->first_genes, layout->genes * sizeof *genes);
    }
    fos_partition partitions[FEATURES];
    for (size_t f = 0; f < FEATURES; f++)
        partitions[f] = (fos_partition){.terms = layout->terms, .cores = cores, .genes = genes};

    fos_random random = fos_random_start(2);
    for (size_t r = 0; r < RULES; r++) {
        fos_condition *conditions = to->conditions[variant][r];
        size_t length = 2 + fos_random_below(&random, LONGEST - 1);
        size_t first = fos_random_below(&random, FEATURES);
        for (size_t i = 0; i < length; i++)
            conditions[i] = fos_condition_of(&to->logic, partitions, (first + 4 * i) % FEATURES,
                                             fos_random_below(&random, layout->terms), FOS_IS);
        to->rules[variant][r] = (fos_rule){conditions, length, r % CLASSES, 1};
    }
}

/* Steals `spec`. */
static fos_component *configure(bench *b, const char *kind, json_t *spec)
{
    fos_component *component = fos_component_new(b->registry, kind, spec, &b->error);
    json_decref(spec);
    return component;
}

static int enter(bench *b, json_t *spec, const fos_component *method)
{
    contender *next = &b->contenders[b->count];
    *next = (contender){.set = configure(b, "set", spec), .microseconds = INFINITY};
    if (!next->set) /* not every set can lie over every other */
        return strcmp(b->error.parameter, "over") == 0 ? 0 : -1;
    b->count++;
    next->logic = fos_logic_of(*next->set, *method);
    for (size_t variant = 0; variant < VARIANTS; variant++)
        write_rules(next, variant);
    next->evaluator = fos_evaluator_new(&next->logic, b->table, NULL, RULES, &b->error);
    return next->evaluator ? 0 : -1;
}

static void evaluate_variants(contender *timed)
{
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        const fos_fired *fired = fos_evaluator_fire(timed->evaluator, timed->rules[variant], RULES);
        fos_evaluator_decide(timed->evaluator, fired, RULES);
    }
}

static void race(bench *b)
{
    contender *first = b->contenders, *end = first + b->count;
    for (size_t round = 0; round < b->rounds; round++) {
        for (contender *timed = first; timed < end; timed++) {
            evaluate_variants(timed); /* takes the processor's caches back from the others */
            double start = microseconds();
            evaluate_variants(timed);
            timed->microseconds = fmin(timed->microseconds, (microseconds() - start) / VARIANTS);
        }
    }
    for (const contender *timed = first; timed < end; timed++)
        printf("%s,%s,%s,%.1f,%.2f\n", timed->logic.inference.plugin->name,
               first->set->plugin->name, timed == first ? "type1" : timed->set->plugin->name,
               timed->microseconds, timed->microseconds / first->microseconds);
}

static bool is_of_kind(const fos_plugin *plugin, const char *kind)
{
    return strcmp(plugin->kind, kind) == 0;
}

static bool is_over_another(const fos_plugin *set)
{
    for (size_t i = 0; i < set->param_count; i++)
        if (strcmp(set->params[i].name, "over") == 0)
            return true;
    return false;
}

static int time_family(bench *b, const fos_plugin *base, const fos_plugin *inference)
{
    fos_component *method = configure(b, "inference", json_string(inference->name));
    int status = method ? enter(b, json_string(base->name), method) : -1;
    for (size_t i = 0; i < fos_registry_count(b->registry) && status == 0; i++) {
        const fos_plugin *set = fos_registry_plugin(b->registry, i);
        if (is_of_kind(set, "set") && is_over_another(set) && b->count < MOST_SETS)
            status =
                enter(b, json_pack("{ss s{ss}}", "plugin", set->name, "params", "over", base->name),
                      method);
    }
    if (status == 0)
        race(b);
    for (; b->count > 0; b->count--) {
        fos_evaluator_free(b->contenders[b->count - 1].evaluator);
        fos_component_free(b->contenders[b->count - 1].set);
    }
    fos_component_free(method);
    return status;
}

static int run(bench *b, size_t rows, const char *only)
{
    b->registry = fos_registry_open(BUILT_PLUGINS, &b->error);
    b->table = b->registry ? make_table(rows, &b->error) : NULL;
    if (!b->table || (only && !fos_registry_find(b->registry, "inference", only, &b->error)))
        return -1;
    puts("inference,shape,type,microseconds,ratio");
    for (size_t m = 0; m < fos_registry_count(b->registry); m++) {
        const fos_plugin *method = fos_registry_plugin(b->registry, m);
        if (!is_of_kind(method, "inference") || (only && strcmp(method->name, only) != 0))
            continue;
        for (size_t s = 0; s < fos_registry_count(b->registry); s++) {
            const fos_plugin *set = fos_registry_plugin(b->registry, s);
            if (is_of_kind(set, "set") && fos_has_defaults(set) && !is_over_another(set) &&
                time_family(b, set, method))
                return -1;
        }
    }
    return 0;
}

int main(int argc, char **argv)
{
    long rows = argc > 1 ? strtol(argv[1], NULL, 10) : 2450;
    long rounds = argc > 3 ? strtol(argv[3], NULL, 10) : 40;
    if (argc > 4 || rows < 1 || rounds < 1) {
        fprintf(stderr, "usage: %s [ROWS [METHOD [ROUNDS]]]\n", argv[0]);
        return 2;
    }
    static bench b; /* too large for the stack */
    b.rounds = (size_t)rounds;
    int status = run(&b, (size_t)rows, argc > 2 ? argv[2] : NULL);
    if (status)
        fprintf(stderr, "%s\n", b.error.message);
    fos_table_free(b.table);
    fos_registry_close(b.registry);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
