/* Drives the radiomics plugin through its public interface, on cases held in memory. */
#ifndef TESTS_EXTRACTOR_CASES_H
#define TESTS_EXTRACTOR_CASES_H

#include "../support.h"

#include <foschia/extractor.h>

enum { FEATURES = 102, VOLUME_FEATURES = 107, MOST_FEATURES = 1500 };

typedef struct test_case {
    fos_image image, mask;
} test_case;

/* All zeros, with nothing marked. */
test_case case_new(fos_pixel type, size_t width, size_t height);
test_case case_new_volume(fos_pixel type, size_t width, size_t height, size_t depth);

/* From rows such as "12.|3.4": a digit is a marked pixel of that value, a dot an unmarked 0.
 * A slash starts the next slice of a volume. An unmarked column is added on the right, since a mask
 * may not cover its whole image. */
test_case case_drawn(const char *picture);

/* A seeded, awkward region in a volume of up to `most` + 3 voxels a side, with values from 3 to
 * 253.
 */
test_case case_random_volume(size_t seed, size_t most);

/* Rows are counted on through the slices of a volume. */
void case_set(test_case *sample, size_t x, size_t y, double value, bool marked);
double case_value(const test_case *sample, size_t x, size_t y);
bool case_marks(const test_case *sample, size_t x, size_t y);
void case_free(test_case *sample);

typedef struct extraction {
    fos_component *component;
    const fos_extractor *api;
    void *workspace;
    fos_names names;
    double values[MOST_FEATURES];
    fos_error error;
} extraction;

/* `params` is as for test_component. */
extraction extraction_open(const char *params);
extraction extraction_open_3d(const char *params);
int extraction_run(extraction *run, test_case *sample);
void extraction_close(extraction *run);

/* By a name, which may leave out "original_". */
double feature(const extraction *run, const char *name);

/* Fails unless the two agree as for assert_close, or are both NaN. */
void assert_agree(const char *name, double actual, double expected, double relative,
                  double absolute);

typedef struct answer {
    const char *name;
    double value;
} answer;

/* Both free the case. The answers end with a NULL name. */
void check_answers(const char *params, test_case sample, double tolerance, const answer *answers);
void assert_refused(const char *params, test_case sample, const char *message);

#define assert_near(params, sample, tolerance, ...)                                                \
    check_answers(params, sample, tolerance, (const answer[]){__VA_ARGS__, {NULL, 0}})
#define assert_answers(params, sample, ...) assert_near(params, sample, 1e-12, __VA_ARGS__)

#endif
