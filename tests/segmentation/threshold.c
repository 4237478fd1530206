/* A segmenter that learns: the threshold halfway between the means of lesion and background. So
 * that a test can tell what it met, it also keeps each example's first value. The variable
 * THRESHOLD lists the quirks that a test wants of it. */
#include <foschia/segmenter.h>
#include <foschia/tasks.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tally {
    double sums[2], counts[2], first;
    int status;
    fos_error error;
} tally;

typedef struct lesson {
    const fos_examples *examples;
    tally *tallies;
} lesson;

static bool has_quirk(const char *name)
{
    const char *quirks = getenv("THRESHOLD");
    return quirks && strstr(quirks, name);
}

static double value_at(const fos_series *series, size_t pixel)
{
    double value;
    fos_image_doubles(series->slices, pixel, 1, &value);
    return value;
}

static int take(void *context, const fos_series *series, const uint8_t *truth, fos_error *error)
{
    (void)error;
    tally *own = context;
    own->first = value_at(series, 0);
    for (size_t i = 0; i < fos_image_pixels(series->slices); i++) {
        own->sums[truth[i]] += value_at(series, i);
        own->counts[truth[i]]++;
    }
    return 0;
}

static void read_one(void *context, size_t index, size_t thread)
{
    (void)thread;
    const lesson *all = context;
    tally *own = &all->tallies[index];
    own->status = all->examples->read(all->examples, index, take, own, &own->error);
}

static json_t *conclude(const lesson *all, fos_error *error)
{
    double sums[2] = {0}, counts[2] = {0};
    json_t *firsts = json_array(), *groups = json_array();
    bool failed = false;
    for (size_t i = 0; i < all->examples->count; i++) {
        for (size_t side = 0; side < 2; side++) {
            sums[side] += all->tallies[i].sums[side];
            counts[side] += all->tallies[i].counts[side];
        }
        failed |= json_array_append_new(firsts, json_real(all->tallies[i].first));
        failed |= json_array_append_new(groups, json_integer((json_int_t)all->examples->groups[i]));
    }
    double threshold = (sums[0] / counts[0] + sums[1] / counts[1]) / 2;
    threshold += has_quirk("counts_threads") ? (double)fos_tiles_threads() : 0;
    json_t *state = failed ? NULL
                           : json_pack("{sf sO sO}", "threshold", threshold, "firsts", firsts,
                                       "groups", groups);
    json_decref(firsts);
    json_decref(groups);
    if (!state)
        fos_error_set(error, "%s", counts[1] > 0 ? "out of memory" : "no example has a lesion");
    return state;
}

static json_t *fit(const void *params, const fos_examples *examples, const fos_resources *resources,
                   fos_random *random, fos_error *error)
{
    (void)params, (void)resources, (void)random;
    if (has_quirk("announces"))
        fputs("threshold: a fit\n", stderr);
    lesson all = {examples, calloc(examples->count, sizeof(tally))};
    if (!all.tallies) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    fos_tiles_run(examples->count, read_one, &all);
    size_t sound = 0;
    while (sound < examples->count && (all.tallies[sound].status == 0 || has_quirk("deaf")))
        sound++;
    if (sound < examples->count)
        *error = all.tallies[sound].error;
    json_t *state = sound < examples->count ? NULL : conclude(&all, error);
    free(all.tallies);
    return state;
}

/* The state is all the workspace that it needs. */
static void *open_workspace(const void *params, const json_t *state, const char *arrays,
                            fos_error *error)
{
    (void)params, (void)arrays;
    if (json_is_number(json_object_get(state, "threshold")))
        return (void *)state;
    fos_error_set(error, "the state has no threshold");
    return NULL;
}

static void close_workspace(void *workspace)
{
    (void)workspace;
}

static int segment(void *state, const fos_series *series, uint8_t *mask, double *certainties,
                   fos_error *error)
{
    const json_t *threshold = json_object_get(state, "threshold");
    const json_t *firsts = json_object_get(state, "firsts");
    for (size_t i = 0; has_quirk("refuses_seen") && i < json_array_size(firsts); i++)
        if (json_number_value(json_array_get(firsts, i)) == value_at(series, 0))
            return fos_fail(error, "it was trained on this patient");
    for (size_t i = 0; i < fos_image_pixels(series->slices); i++) {
        mask[i] = value_at(series, i) > json_number_value(threshold);
        if (mask[i])
            certainties[i / series->slices->size[0] / series->slices->size[1]] = 1;
    }
    return 0;
}

static const fos_learning_segmenter learning = {
    .fit = fit, .open = open_workspace, .segment = segment, .close = close_workspace};
static const fos_segmenter api = {.learning = &learning};
static const fos_plugin plugin = {FOS_SEGMENTER(&api), .name = "threshold",
                                  .summary = "A learnt threshold", .methods = "a learnt threshold",
                                  .state_version = 1};
FOS_MODULE(&plugin);
