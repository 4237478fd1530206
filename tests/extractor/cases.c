#include "cases.h"

#include <math.h>
#include <string.h>

test_case case_new(fos_pixel type, size_t width, size_t height)
{
    test_case sample = {0};
    fos_error error;
    const size_t size[3] = {width, height, 1};
    assert_succeeds(fos_image_shape(&sample.image, type, size, 1, &error), error);
    assert_succeeds(fos_image_shape(&sample.mask, FOS_UINT8, size, 1, &error), error);
    memset(sample.image.pixels, 0, fos_image_bytes(&sample.image));
    memset(sample.mask.pixels, 0, fos_image_bytes(&sample.mask));
    return sample;
}

test_case case_drawn(const char *picture)
{
    size_t width = strcspn(picture, "|"), height = (strlen(picture) + 1) / (width + 1);
    test_case sample = case_new(FOS_UINT8, width + 1, height);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            char pixel = picture[y * (width + 1) + x];
            if (pixel != '.')
                case_set(&sample, x, y, pixel - '0', true);
        }
    return sample;
}

void case_set(test_case *sample, size_t x, size_t y, double value, bool marked)
{
    size_t i = y * sample->image.size[0] + x;
    ((uint8_t *)sample->mask.pixels)[i] = marked;
    if (sample->image.type == FOS_UINT8)
        ((uint8_t *)sample->image.pixels)[i] = (uint8_t)value;
    else if (sample->image.type == FOS_UINT16)
        ((uint16_t *)sample->image.pixels)[i] = (uint16_t)value;
    else
        ((float *)sample->image.pixels)[i] = (float)value;
}

double case_value(const test_case *sample, size_t x, size_t y)
{
    size_t i = y * sample->image.size[0] + x;
    if (sample->image.type == FOS_UINT8)
        return ((const uint8_t *)sample->image.pixels)[i];
    if (sample->image.type == FOS_UINT16)
        return ((const uint16_t *)sample->image.pixels)[i];
    return ((const float *)sample->image.pixels)[i];
}

bool case_marks(const test_case *sample, size_t x, size_t y)
{
    const size_t *size = sample->mask.size;
    return x < size[0] && y < size[1] && ((const uint8_t *)sample->mask.pixels)[y * size[0] + x];
}

void case_free(test_case *sample)
{
    fos_image_free(&sample->image);
    fos_image_free(&sample->mask);
}

extraction extraction_open(const char *params)
{
    extraction run = {.component = test_component("extractor", "radiomics", "%s", params)};
    run.api = run.component->plugin->api;
    run.workspace = run.api->open(run.component->params, 2, &run.error);
    assert_succeeds(!run.workspace, run.error);
    run.names = run.api->features(run.workspace);
    assert_in_range(run.names.count, 1, FEATURES);
    return run;
}

int extraction_run(extraction *run, test_case *sample)
{
    fos_region region = {0};
    assert_succeeds(fos_region_from_mask(&region, &sample->mask, &sample->image, &run->error),
                    run->error);
    int status =
        run->api->extract(run->workspace, &sample->image, &region, run->values, &run->error);
    fos_region_free(&region);
    return status;
}

void extraction_close(extraction *run)
{
    run->api->close(run->workspace);
    fos_component_free(run->component);
}

double feature(const extraction *run, const char *name)
{
    for (size_t i = 0; i < run->names.count; i++)
        if (strcmp(run->names.items[i] + strlen("original_"), name) == 0)
            return run->values[i];
    fail_msg("there is no feature %s", name);
    return NAN;
}

void assert_agree(const char *name, double actual, double expected, double relative,
                  double absolute)
{
    if (!isnan(actual) || !isnan(expected))
        test_close(actual, expected, relative, absolute, name, __FILE__, __LINE__);
}
