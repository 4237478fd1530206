/* The promises that every plugin makes, whatever its kind. */
#include "suite.h"

#include <float.h>
#include <pthread.h>
#include <string.h>

static const suite *const suites[] = {
    &candidates_suite,  &clusterer_suite, &cohort_suite,       &executor_suite, &extractor_suite,
    &filter_suite,      &fitness_suite,   &inference_suite,    &layer_suite,    &learner_suite,
    &moea_suite,        &reader_suite,    &segmenter_suite,    &selector_suite, &set_suite,
    &transformer_suite, &reducer_suite,   &perturbation_suite,
};

static const suite *suite_of(const char *kind)
{
    for (size_t i = 0; i < FOS_COUNT(suites); i++)
        if (strcmp(suites[i]->kind, kind) == 0)
            return suites[i];
    return NULL;
}

static bool is_identifier(const char *name)
{
    return name && *name && !(*name >= '0' && *name <= '9') &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

static bool is_a_line(const char *text)
{
    return text && *text && !strchr(text, '\n');
}

static void describes_itself(subject *on)
{
    const fos_plugin *plugin = on->component->plugin;
    MUST(is_identifier(plugin->name), "its name is not a Lua identifier");
    MUST(is_a_line(plugin->summary), "its summary is not one line");
    for (size_t p = 0; p < plugin->param_count; p++) {
        const fos_param *param = &plugin->params[p];
        MUST(is_identifier(param->name), "parameter '%s' is not a Lua identifier", param->name);
        MUST(is_a_line(param->summary), "the summary of %s is not one line", param->name);
        for (const fos_param *other = plugin->params; other < param; other++)
            MUST(other->offset != param->offset, "%s and %s share a field", other->name,
                 param->name);
    }
}

static void leaves_arithmetic_alone(subject *on)
{
    (void)on;
    volatile float least = FLT_MIN, half = least / 2;
    MUST(half > 0, "loading it turned on flush-to-zero for the whole process; link it without "
                   "-ffast-math and -Ofast");
}

static uint64_t digest(const subject *on, uint64_t seed)
{
    const suite *kind = suite_of(on->component->plugin->kind);
    subject round = subject_round(on, seed);
    uint64_t hash = kind->digest(&round);
    subject_close(&round);
    return hash;
}

static void repeats_itself(subject *on)
{
    uint64_t first = digest(on, 1);
    digest(on, 2);
    MUST(digest(on, 1) == first, "the results differ the second time; look for a static variable, "
                                 "uninitialised memory, or randomness that was not passed in");
}

enum { THREADS = 3, ROUNDS = 3 };

typedef struct racer {
    const subject *on;
    pthread_barrier_t *start;
    uint64_t seed, alone;
} racer;

static void *race(void *argument)
{
    const racer *self = argument;
    pthread_barrier_wait(self->start);
    for (int round = 0; round < ROUNDS; round++)
        MUST(digest(self->on, self->seed) == self->alone,
             "the results differ from those of one thread; look for a static variable");
    return NULL;
}

static void is_shared_by_threads(subject *on)
{
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    racer racers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t t = 0; t < THREADS; t++)
        racers[t] = (racer){on, &start, t, digest(on, t)};
    for (size_t t = 0; t < THREADS; t++)
        MUST(pthread_create(&threads[t], NULL, race, &racers[t]) == 0, "a thread cannot start");
    for (size_t t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    pthread_barrier_destroy(&start);
}

static const promise before[] = {
    PROMISE(describes_itself, "names and describes itself and its parameters"),
    PROMISE(leaves_arithmetic_alone, "leaves the process's arithmetic alone"),
};

static const promise after[] = {
    PROMISE(repeats_itself, "gives the same bits for the same inputs, whatever came before"),
    PROMISE(is_shared_by_threads, "gives the same bits when threads call it at once"),
};

const promise *promise_of(const char *kind, size_t index)
{
    if (index < FOS_COUNT(before))
        return &before[index];
    index -= FOS_COUNT(before);
    const suite *own = suite_of(kind);
    if (!own || index < own->count)
        return own ? &own->promises[index] : NULL;
    index -= own->count;
    return own->digest && index < FOS_COUNT(after) ? &after[index] : NULL;
}
