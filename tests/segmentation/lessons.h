/* A small network that learns to outline a bright square. */
#ifndef TESTS_LESSONS_H
#define TESTS_LESSONS_H

#include "../support.h"
#include "conformance/models.h"

#include <foschia/segmenter.h>

#include <stdlib.h>
#include <unistd.h>

enum { LESSON_SIDE = 32, LESSON_AREA = LESSON_SIDE * LESSON_SIDE };

typedef struct lesson {
    fos_component *segmenter;
    const fos_learning_segmenter *api;
    fos_image image;
    uint8_t truth[LESSON_AREA];
    char arrays[64];
} lesson;

static inline void open_lesson(lesson *self)
{
    *self = (lesson){.arrays = P_tmpdir "/foschia-lesson-XXXXXX"};
    assert_int_equal(close(mkstemp(self->arrays)), 0);
    self->segmenter = test_component(
        "segmenter", "network",
        "{'epochs': 1, 'least_probability': 0, 'network': {'kind': 'network', 'version': 1,"
        " 'name': 'small', 'size': 16, 'mean': [0.5, 0.5, 0.5], 'deviation': [1, 1, 1], 'layers': ["
        "  {'name': 'scores', 'layer': {'plugin': 'convolution', 'params': {'channels': 2}}},"
        "  {'name': 'loss', 'layer': {'plugin': 'cross_entropy_dice'}}]}}");
    self->api = fos_segmenter_learning(self->segmenter);
    fos_error error;
    const size_t size[] = {LESSON_SIDE, LESSON_SIDE, 1};
    assert_succeeds(fos_image_shape(&self->image, FOS_UINT8, size, 1, &error), error);
    for (size_t i = 0; i < LESSON_AREA; i++) {
        self->truth[i] = i % LESSON_SIDE / 8 == 1 && i / LESSON_SIDE / 8 == 2;
        ((uint8_t *)self->image.pixels)[i] = self->truth[i] ? 200 : 80;
    }
}

static inline void close_lesson(lesson *self)
{
    unlink(self->arrays);
    fos_image_free(&self->image);
    fos_component_free(self->segmenter);
}

static inline int read_lesson(const fos_examples *examples, size_t index, fos_take_example *take,
                              void *context, fos_error *error)
{
    (void)index;
    const lesson *self = examples->owner;
    return take(context, &(fos_series){.slices = &self->image}, self->truth, error);
}

/* Returns the state. */
static inline json_t *learn_lesson(lesson *self, fos_error *error)
{
    const fos_resources resources = {
        .arrays = self->arrays, .store = fos_store_new(P_tmpdir, error), .report = ignore_progress};
    const fos_examples examples = {2, (const size_t[]){1, 2}, read_lesson, self};
    fos_random random = fos_random_start(1);
    json_t *state = resources.store ? self->api->fit(self->segmenter->params, &examples, &resources,
                                                     &random, error)
                                    : NULL;
    fos_store_free(resources.store);
    return state;
}

/* Of at most two slices. */
static inline int outline_as_taught(const lesson *self, const json_t *state,
                                    const fos_series *series, uint8_t *mask, fos_error *error)
{
    void *workspace = self->api->open(self->segmenter->params, state, self->arrays, error);
    if (!workspace)
        return -1;
    int status = self->api->segment(workspace, series, mask, (double[2]){0}, error);
    self->api->close(workspace);
    return status;
}

#endif
