#include "../support.h"

#include <foschia/cohort.h>
#include <foschia/mask.h>

#include <math.h>
#include <string.h>

typedef struct drawn {
    fos_image image, mask;
    fos_region region;
} drawn;

static const fos_cohort *api(const fos_component *cohort)
{
    return cohort->plugin->api;
}

/* Also checks that the mask is one that the kernel accepts. */
static void draw(const fos_component *cohort, size_t index, drawn *into)
{
    fos_error error;
    assert_succeeds(api(cohort)->draw(cohort->params, index, &into->image, &into->mask, &error),
                    error);
    assert_succeeds(fos_region_from_mask(&into->region, &into->mask, &into->image, &error), error);
}

static void release(drawn *slice)
{
    fos_image_free(&slice->image);
    fos_image_free(&slice->mask);
    fos_region_free(&slice->region);
}

static bool same(const drawn *a, const drawn *b)
{
    return memcmp(a->image.pixels, b->image.pixels, fos_image_bytes(&a->image)) == 0 &&
           memcmp(a->mask.pixels, b->mask.pixels, fos_image_bytes(&a->mask)) == 0;
}

static void the_seed_chooses_the_patients_and_their_number_does_not(void **state)
{
    (void)state;
    static const char *const params[] = {"{}", "{'patients': 3}", "{'seed': 2}"};
    drawn slices[3] = {0};
    for (size_t i = 0; i < FOS_COUNT(params); i++) {
        fos_component *phantom = test_component("cohort", "phantom", "%s", params[i]);
        draw(phantom, 7, &slices[i]);
        fos_component_free(phantom);
    }
    assert_true(same(&slices[0], &slices[1]));
    assert_false(same(&slices[0], &slices[2]));
    for (size_t i = 0; i < FOS_COUNT(slices); i++)
        release(&slices[i]);
}

/* The standard deviation of the lesion's pixels over their mean. */
static double variation(const drawn *slice)
{
    const uint8_t *pixels = slice->image.pixels, *inside = slice->mask.pixels;
    double sum = 0, squares = 0;
    for (size_t i = 0; i < fos_image_pixels(&slice->image); i++) {
        double value = inside[i] ? pixels[i] : 0;
        sum += value;
        squares += value * value;
    }
    return sqrt(squares * (double)slice->region.count / (sum * sum) - 1);
}

static void classes_differ_but_overlap_and_a_patients_slices_are_alike(void **state)
{
    (void)state;
    enum { PATIENTS = 90, CLASSES = 3 };
    static const char *const names[CLASSES] = {"solid", "ring", "mottled"};
    fos_component *phantom =
        test_component("cohort", "phantom", "{'patients': %d, 'slices': 2, 'size': 64}", PATIENTS);
    assert_int_equal(api(phantom)->count(phantom->params), 2 * PATIENTS);
    double seen[PATIENTS][2];
    drawn slice = {0};
    for (size_t i = 0; i < 2 * (size_t)PATIENTS; i++) {
        fos_cohort_case about = api(phantom)->describe(phantom->params, i);
        assert_int_equal(about.patient, i / 2);
        assert_string_equal(about.class_name, names[about.patient % CLASSES]);
        draw(phantom, i, &slice);
        assert_in_range(slice.region.count, 15, 200);
        seen[i / 2][i % 2] = variation(&slice);
    }
    release(&slice);
    fos_component_free(phantom);

    double within = 0, between = 0;
    for (size_t p = 0; p < PATIENTS; p++) {
        within += fabs(seen[p][0] - seen[p][1]);
        between += fabs(seen[p][0] - seen[(p + CLASSES) % PATIENTS][1]);
    }
    assert_true(within < 0.7 * between);

    size_t pairs = 0, ordered = 0;
    for (size_t solid = 0; solid < PATIENTS; solid += CLASSES)
        for (size_t mottled = 2; mottled < PATIENTS; mottled += CLASSES, pairs++)
            ordered += seen[solid][0] < seen[mottled][0];
    assert_in_range(ordered, pairs * 3 / 4, pairs - 1);
}

TEST_MAIN(cmocka_unit_test(the_seed_chooses_the_patients_and_their_number_does_not),
          cmocka_unit_test(classes_differ_but_overlap_and_a_patients_slices_are_alike))
