/* What fitness.h promises. */
#include "models.h"
#include "suite.h"

#include <foschia/fitness.h>

#include <math.h>

static void *opened(subject *on, size_t classes)
{
    const fos_fitness *api = on->api;
    if (!api->open)
        return NULL;
    calling("close", api->close);
    return subject_keep(
        on, CALL(api, open)(on->params, (fos_names){class_names, classes}, 1, &on->error),
        api->close);
}

/* Rows of the first `present` classes. Each is right, wrong or uncovered, with these chances. */
typedef struct showing {
    size_t classes, present;
    double right, uncovered;
} showing;

static double fitness_of(subject *on, void *state, showing how, fos_rule_counts counts)
{
    const fos_fitness *api = on->api;
    fos_tally tally;
    fos_tally_clear(&tally, how.classes);
    for (size_t row = 0; row < 60; row++) {
        size_t actual = row % how.present;
        double chance = fos_random_unit(&on->random);
        fos_tally_add(&tally, actual,
                      chance < how.right                   ? actual
                      : chance < how.right + how.uncovered ? how.classes
                                                           : (actual + 1) % how.classes,
                      1);
    }
    double fitness = NAN;
    MUST_SUCCEED(CALL(api, score)(on->params, state, &tally, &counts, &fitness, &on->error),
                 &on->error);
    MUST(isfinite(fitness),
         "it scores %g where %.0f%% are right, %.0f%% uncovered, and %zu of %zu "
         "classes have rows",
         fitness, 100 * how.right, 100 * how.uncovered, how.present, how.classes);
    return fitness;
}

static uint64_t digest(subject *on)
{
    uint64_t hash = 0;
    for (size_t classes = 2; classes <= FOS_COUNT(class_names); classes++) {
        void *state = opened(on, classes);
        for (size_t round = 0; round < 100; round++) {
            showing how = {classes, round % 10 ? classes : 1, .right = draw_unit(&on->random)};
            how.uncovered = (1 - how.right) * draw_unit(&on->random);
            size_t rules = 1 + round % 7, length = 1 + round % 3;
            double fitness =
                fitness_of(on, state, how, (fos_rule_counts){rules, rules * length, 7, 3});
            hash = hashed(hash, &fitness, sizeof fitness);
        }
    }
    return hash;
}

static void is_finite(subject *on)
{
    digest(on);
}

static void prefers_right_answers(subject *on)
{
    void *state = opened(on, 3);
    fos_rule_counts counts = {3, 6, 10, 3};
    double right = fitness_of(on, state, (showing){3, 3, .right = 1}, counts);
    double wrong = fitness_of(on, state, (showing){3, 3, .right = 0}, counts);
    MUST(right > wrong, "every row right scores %g, and every row wrong %g", right, wrong);
}

static const promise promises[] = {
    PROMISE(is_finite, "gives a finite score, also with uncovered rows and classes without rows"),
    PROMISE(prefers_right_answers, "scores right answers above wrong ones"),
};

SUITE(fitness, promises, digest);
