/* Drives the radiomics plugin through its public interface, on cases held in memory. */
#ifndef TESTS_EXTRACTOR_CASES_H
#define TESTS_EXTRACTOR_CASES_H

#include "../support.h"

#include <foschia/extractor.h>

enum { FEATURES = 102 };

typedef struct test_case {
    fos_image image, mask;
} test_case;

/* All zeros, with nothing marked. */
test_case case_new(fos_pixel type, size_t width, size_t height);

/* From rows such as "12.|3.4": a digit is a marked pixel of that value, a dot an unmarked 0.
 * An unmarked column is added on the right, since a mask may not cover its whole image. */
test_case case_drawn(const char *picture);

void case_set(test_case *sample, size_t x, size_t y, double value, bool marked);
double case_value(const test_case *sample, size_t x, size_t y);
bool case_marks(const test_case *sample, size_t x, size_t y);
void case_free(test_case *sample);

typedef struct extraction {
    fos_component *component;
    const fos_extractor *api;
    void *workspace;
    fos_names names;
    double values[FEATURES];
    fos_error error;
} extraction;

/* `params` is as for test_component. */
extraction extraction_open(const char *params);
int extraction_run(extraction *run, test_case *sample);
void extraction_close(extraction *run);

/* By a name without its "original_". */
double feature(const extraction *run, const char *name);

/* Fails unless the two agree as for assert_close, or are both NaN. */
void assert_agree(const char *name, double actual, double expected, double relative,
                  double absolute);

#endif
