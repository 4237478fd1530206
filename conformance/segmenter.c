/* What segmenter.h promises. */
#include "models.h"
#include "scenes.h"
#include "states.h"
#include "suite.h"

#include <foschia/segmenter.h>
#include <foschia/tasks.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum help { NO_HINT, SEED, BOX } help;

enum { EXAMPLES = 6, NEVER = EXAMPLES };

typedef struct lesson {
    scene scenes[EXAMPLES];
    size_t unreadable;
} lesson;

/* What a segmenter has learnt. It has no state if it does not learn, or after a refusal. */
typedef struct knowledge {
    const json_t *state;
    const char *arrays;
} knowledge;

static const fos_learning_segmenter *learning_of(const subject *on)
{
    return ((const fos_segmenter *)on->api)->learning;
}

static int read_example(const fos_examples *examples, size_t index, fos_take_example *take,
                        void *context, fos_error *error)
{
    const lesson *from = examples->owner;
    MUST(index < EXAMPLES, "it read example %zu of %d", index, EXAMPLES);
    if (index == from->unreadable)
        return fos_fail(error, "this example is damaged");
    const scene *own = &from->scenes[index];
    return take(context, &(fos_series){.slices = own->image}, own->mask->pixels, error);
}

static void remove_file(void *path)
{
    unlink(path);
    free(path);
}

static void release_store(void *store)
{
    fos_store_free(store);
}

/* They last as long as the subject. The file of arrays is empty until the fit replaces it. */
static fos_resources lend_resources(subject *on)
{
    const char *named = getenv("TMPDIR"), *folder = named && *named ? named : P_tmpdir;
    char *path;
    MUST(asprintf(&path, "%s/foschia-check-XXXXXX", folder) > 0, "out of memory");
    int file = mkstemp(path);
    MUST(file >= 0 && close(file) == 0, "cannot make a file in %s", folder);
    return (fos_resources){.arrays = subject_keep(on, path, remove_file),
                           .store =
                               subject_keep(on, fos_store_new(folder, &on->error), release_store),
                           .report = ignore_progress};
}

/* Examples of every type, and some of several slices. The last is blank. */
static knowledge attempt_fit(subject *on, size_t unreadable)
{
    static const size_t groups[EXAMPLES] = {1, 1, 2, 3, 4, 5};
    const fos_resources resources = lend_resources(on);
    lesson from = {.unreadable = unreadable};
    uint64_t before[EXAMPLES];
    for (size_t i = 0; i < EXAMPLES; i++) {
        from.scenes[i] = i < FOS_COUNT(pixel_types)
                             ? draw_scene(on, pixel_types[i], 64, 71, i % 2 ? 3 : 1)
                             : (scene){.image = blank_image(on, FOS_UINT8, 64, 64, 1),
                                       .mask = blank_image(on, FOS_UINT8, 64, 64, 1)};
        before[i] = image_digest(from.scenes[i].image) ^ image_digest(from.scenes[i].mask);
    }
    json_t *state = CALL(learning_of(on),
                         fit)(on->params, &(fos_examples){EXAMPLES, groups, read_example, &from},
                              &resources, &on->random, &on->error);
    for (size_t i = 0; i < EXAMPLES; i++)
        MUST((image_digest(from.scenes[i].image) ^ image_digest(from.scenes[i].mask)) == before[i],
             "it changed an example");
    struct stat about;
    bool is_written = stat(resources.arrays, &about) == 0 && about.st_size > 0;
    return (knowledge){state, is_written ? resources.arrays : NULL};
}

/* With the state as it comes back from a file. */
static knowledge learnt(subject *on)
{
    if (!learning_of(on))
        return (knowledge){0};
    knowledge found = attempt_fit(on, NEVER);
    found.state = keep_fitted_state(on, (json_t *)found.state);
    return found;
}

static int segment_as_learnt(subject *on, knowledge known, const fos_series *series, uint8_t *mask)
{
    const fos_learning_segmenter *api = learning_of(on);
    void *workspace = CALL(api, open)(on->params, known.state, known.arrays, &on->error);
    if (!workspace)
        return -1;
    size_t depth = series->slices->size[2], count = fos_image_pixels(series->slices);
    double *certainties = memset(BUFFER(on, double, depth), 0, depth * sizeof(double));
    int status = CALL(api, segment)(workspace, series, mask, certainties, &on->error);
    for (size_t z = 0; z < depth; z++)
        MUST(certainties[z] >= 0 && certainties[z] <= 1, "its certainty is %g", certainties[z]);
    uint8_t *again = memset(BUFFER(on, uint8_t, count), 0, count);
    memset(certainties, 0, depth * sizeof(double));
    MUST(status || (CALL(api, segment)(workspace, series, again, certainties, &on->error) == 0 &&
                    same_bits(mask, again, count)),
         "a workspace outlines a series differently the second time");
    CALL(api, close)(workspace);
    return status;
}

/* The mask; NULL after a refusal. */
static const uint8_t *attempt(subject *on, knowledge known, scene from, help given)
{
    const fos_segmenter *api = on->api;
    size_t count = fos_image_pixels(from.image);
    fos_hint hint = {.is_box = given == BOX};
    for (size_t a = 0; a < 3; a++) {
        size_t reach = given == BOX && a < 2 ? from.radius + 1 : 0;
        hint.low[a] = from.centre[a] - reach;
        hint.high[a] = from.centre[a] + reach;
    }
    uint8_t *mask = memset(BUFFER(on, uint8_t, count), 0, count);
    uint64_t before = image_digest(from.image);
    const fos_series series = {
        .slices = from.image, .hints = &hint, .hint_count = given != NO_HINT};
    if (api->learning ? segment_as_learnt(on, known, &series, mask)
                      : CALL(api, segment)(on->params, &series, mask, &on->error))
        return NULL;
    MUST(image_digest(from.image) == before, "it changed the image");
    for (size_t i = 0; i < count; i++)
        MUST(mask[i] <= 1, "it wrote %d in the mask", mask[i]);
    return mask;
}

/* With a box, or else with whichever hint it takes. */
static const uint8_t *segmented(subject *on, knowledge known, scene from)
{
    const uint8_t *mask = attempt(on, known, from, BOX);
    mask = mask ? mask : attempt(on, known, from, SEED);
    mask = mask ? mask : attempt(on, known, from, NO_HINT);
    MUST_SUCCEED(!mask, &on->error);
    return mask;
}

static void writes_a_mask(subject *on)
{
    knowledge known = learnt(on);
    for (size_t t = 0; t < FOS_COUNT(pixel_types); t++) {
        scene drawn = draw_scene(on, pixel_types[t], 48, 55, t % 2 ? 3 : 1);
        segmented(on, known, drawn);
        for (help given = NO_HINT; given < BOX; given++)
            if (!attempt(on, known, drawn, given))
                subject_must_refuse(on, true, "a hint");
    }
}

static void finds_nothing_on_a_blank_slice(subject *on)
{
    knowledge known = learnt(on);
    for (size_t side = 1; side < 64; side *= 6) {
        const uint8_t *mask = attempt(
            on, known, (scene){.image = blank_image(on, FOS_UINT8, side, side, 1)}, NO_HINT);
        if (mask)
            MUST(!memchr(mask, 1, side * side), "it finds a lesion on a blank slice");
        else
            subject_must_refuse(on, true, "a blank slice");
    }
}

static void finds_a_plain_lesion(subject *on)
{
    scene drawn = draw_scene(on, FOS_UINT8, 96, 96, 1);
    const uint8_t *found = segmented(on, learnt(on), drawn), *truth = drawn.mask->pixels;
    double shared = 0, total = 0;
    for (size_t i = 0; i < fos_image_pixels(drawn.image); i++) {
        shared += found[i] & truth[i];
        total += found[i] + truth[i];
    }
    MUST(2 * shared / total > 0.7, "its Dice score is %.2f", 2 * shared / total);
}

static uint64_t digest(subject *on)
{
    scene drawn = draw_scene(on, FOS_UINT16, 64, 64, 1);
    return hashed(0, segmented(on, learnt(on), drawn), fos_image_pixels(drawn.image));
}

static void require_fit(const subject *on)
{
    if (!learning_of(on))
        excused("it does not learn");
}

static uint64_t hash_of(const char *path)
{
    fos_key key = {0};
    MUST(!path || fos_key_extend_file(&key, path), "its file of arrays cannot be read");
    return key.low;
}

static void ignores_the_thread_count(subject *on)
{
    require_fit(on);
    const fos_random start = on->random;
    knowledge alone = learnt(on);
    on->random = start;
    MUST_SUCCEED(fos_tiles_grant(3, &on->error), &on->error);
    knowledge together = learnt(on);
    MUST(json_equal(alone.state, together.state) &&
             hash_of(alone.arrays) == hash_of(together.arrays),
         "its state differs between one thread and three");
    MUST_SUCCEED(fos_tiles_grant(1, &on->error), &on->error);
}

static void reports_a_bad_example(subject *on)
{
    require_fit(on);
    MUST(!attempt_fit(on, 2).state, "it learnt though an example could not be read");
    MUST(strstr(on->error.message, "this example is damaged"), "it lost the cause of the failure");
}

static void checks_its_state(subject *on)
{
    require_fit(on);
    knowledge known = learnt(on);
    scene drawn = draw_scene(on, FOS_UINT8, 64, 64, 1);
    for (size_t round = 0; round < 50; round++) {
        json_t *copy = round ? damaged_copy(known.state, &on->random) : json_object();
        if (!attempt(on, (knowledge){subject_keep_json(on, copy), known.arrays}, drawn, BOX))
            subject_must_refuse(on, true, "a damaged state");
    }
}

static const promise promises[] = {
    PROMISE(writes_a_mask, "writes 0 or 1 for slices and volumes of every type"),
    PROMISE(finds_nothing_on_a_blank_slice, "finds nothing on a blank slice"),
    PROMISE(ignores_the_thread_count, "learns the same plain state on any number of threads"),
    PROMISE(reports_a_bad_example, "fails to learn when an example cannot be read"),
    PROMISE(checks_its_state, "refuses a damaged state, or still writes 0 or 1"),
    AIM(finds_a_plain_lesion, "outlines a bright, round lesion"),
};

SUITE(segmenter, promises, digest);
