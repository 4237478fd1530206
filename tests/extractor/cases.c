#include "cases.h"

#include <foschia/mask.h>
#include <foschia/random.h>

#include <math.h>
#include <string.h>

test_case case_new(fos_pixel type, size_t width, size_t height)
{
    return case_new_volume(type, width, height, 1);
}

test_case case_new_volume(fos_pixel type, size_t width, size_t height, size_t depth)
{
    test_case sample = {0};
    fos_error error;
    const size_t size[3] = {width, height, depth};
    assert_succeeds(fos_image_shape(&sample.image, type, size, 1, &error), error);
    assert_succeeds(fos_image_shape(&sample.mask, FOS_UINT8, size, 1, &error), error);
    memset(sample.image.pixels, 0, fos_image_bytes(&sample.image));
    memset(sample.mask.pixels, 0, fos_image_bytes(&sample.mask));
    return sample;
}

test_case case_drawn(const char *picture)
{
    size_t width = strcspn(picture, "|/"), rows = (strlen(picture) + 1) / (width + 1);
    size_t height = (strcspn(picture, "/") + 1) / (width + 1);
    test_case sample = case_new_volume(FOS_UINT8, width + 1, height, rows / height);
    for (size_t y = 0; y < rows; y++)
        for (size_t x = 0; x < width; x++) {
            char pixel = picture[y * (width + 1) + x];
            if (pixel != '.')
                case_set(&sample, x, y, pixel - '0', true);
        }
    return sample;
}

test_case case_random_volume(size_t seed, size_t most)
{
    fos_random random = fos_random_start(seed);
    size_t size[3];
    for (int axis = 0; axis < 3; axis++) /* some rows are longer than a vector */
        size[axis] = 4 + fos_random_below(&random, axis || seed % 7 ? most : 4 * most);
    test_case sample =
        case_new_volume((fos_pixel)fos_random_below(&random, 5), size[0], size[1], size[2]);
    for (size_t row = 0; row < size[1] * size[2]; row++)
        for (size_t i = 0; i < size[0]; i++) {
            size_t j = row % size[1], k = row / size[1];
            double x = (double)i, y = (double)j, z = (double)k, noise = fos_random_unit(&random);
            const double shades[] = {noise, 0.45 + 0.4 * sin(x / 4 + z) * cos(y / 3) + 0.1 * noise,
                                     fmod(floor(x / 5) + floor(z / 3), 3) / 2};
            const bool marks[] = {
                hypot(hypot(x - 4, y - 4), z - 3) < 4, sin(x / 2) * sin(y / 2 + z) > 0.1,
                fos_random_chance(&random, 0.1), fos_random_chance(&random, 0.85)};
            case_set(&sample, i, row, 3 + 250 * shades[seed % FOS_COUNT(shades)],
                     marks[seed % FOS_COUNT(marks)]);
        }
    /* Never a single line, a blank image, or a mask that looks inverted. */
    case_set(&sample, 1, 1, 100, true);
    case_set(&sample, 2, 2, 200, true);
    for (size_t row = 0; row < size[1] * size[2]; row++)
        case_set(&sample, 0, row, 3, false);
    for (int axis = 0; axis < 3; axis++)
        sample.image.spacing[axis] = 0.6 + 1.5 * fos_random_unit(&random);
    return sample;
}

void case_set(test_case *sample, size_t x, size_t y, double value, bool marked)
{
    size_t i = y * sample->image.size[0] + x;
    ((uint8_t *)sample->mask.pixels)[i] = marked;
    fos_image_put(&sample->image, i, 1, &value);
}

double case_value(const test_case *sample, size_t x, size_t y)
{
    double value;
    fos_image_doubles(&sample->image, y * sample->image.size[0] + x, 1, &value);
    return value;
}

bool case_marks(const test_case *sample, size_t x, size_t y)
{
    const size_t *size = sample->mask.size;
    return x < size[0] && y < size[1] * size[2] &&
           ((const uint8_t *)sample->mask.pixels)[y * size[0] + x];
}

void case_free(test_case *sample)
{
    fos_image_free(&sample->image);
    fos_image_free(&sample->mask);
}

static extraction open_for(const char *params, int dimensions)
{
    extraction run = {.component = test_component("extractor", "radiomics", "%s", params)};
    run.api = run.component->plugin->api;
    run.workspace = run.api->open(run.component->params, dimensions, &run.error);
    assert_succeeds(!run.workspace, run.error);
    run.names = run.api->features(run.workspace);
    assert_in_range(run.names.count, 1, MOST_FEATURES);
    return run;
}

extraction extraction_open(const char *params)
{
    return open_for(params, 2);
}

extraction extraction_open_3d(const char *params)
{
    return open_for(params, 3);
}

int extraction_run(extraction *run, test_case *sample)
{
    fos_region region = {0};
    assert_succeeds(fos_region_from_mask(&region, &sample->mask, &sample->image, &run->error),
                    run->error);
    int status =
        run->api->extract(run->workspace, &sample->image, &region, run->values, &run->error);
    fos_region_free(&region);
    return status == FOS_REMARK ? 0 : status;
}

void extraction_close(extraction *run)
{
    run->api->close(run->workspace);
    fos_component_free(run->component);
}

double feature(const extraction *run, const char *name)
{
    size_t skipped = strlen("original_");
    for (size_t i = 0; i < run->names.count; i++) {
        const char *own = run->names.items[i];
        if (strcmp(own, name) == 0 ||
            (strncmp(own, "original_", skipped) == 0 && strcmp(own + skipped, name) == 0))
            return run->values[i];
    }
    fail_msg("there is no feature %s", name);
    return NAN;
}

void assert_agree(const char *name, double actual, double expected, double relative,
                  double absolute)
{
    if (!isnan(actual) || !isnan(expected))
        test_close(actual, expected, relative, absolute, name, __FILE__, __LINE__);
}

void check_answers(const char *params, test_case sample, double tolerance, const answer *answers)
{
    extraction run = open_for(params, sample.image.size[2] > 1 ? 3 : 2);
    assert_succeeds(extraction_run(&run, &sample), run.error);
    for (; answers->name; answers++)
        assert_agree(answers->name, feature(&run, answers->name), answers->value, tolerance,
                     tolerance);
    extraction_close(&run);
    case_free(&sample);
}

void assert_refused(const char *params, test_case sample, const char *message)
{
    extraction run = open_for(params, sample.image.size[2] > 1 ? 3 : 2);
    assert_int_not_equal(extraction_run(&run, &sample), 0);
    assert_contains(run.error.message, message);
    case_free(&sample);
    extraction_close(&run);
}
