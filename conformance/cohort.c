/* What cohort.h promises. */
#include "scenes.h"
#include "suite.h"

#include <foschia/cohort.h>

#include <string.h>

static size_t count_of(const subject *on)
{
    const fos_cohort *api = on->api;
    size_t count = CALL(api, count)(on->params);
    MUST(count >= 2, "it has %zu cases", count);
    return count;
}

static void describes_its_cases(subject *on)
{
    const fos_cohort *api = on->api;
    size_t count = count_of(on), others = 0;
    const char *first = CALL(api, describe)(on->params, 0).class_name;
    for (size_t i = 0; i < count; i++) {
        fos_cohort_case about = CALL(api, describe)(on->params, i);
        MUST(first && about.class_name && *about.class_name, "case %zu has no class", i);
        MUST(about.patient < count, "case %zu of %zu is of patient %zu", i, count, about.patient);
        others += strcmp(about.class_name, first) != 0;
    }
    MUST(others, "every case is of class %s", first);
}

/* Also checks that the kernel accepts the mask. */
static uint64_t drawn(subject *on, size_t index, scene into)
{
    const fos_cohort *api = on->api;
    MUST_SUCCEED(CALL(api, draw)(on->params, index, into.image, into.mask, &on->error), &on->error);
    uint64_t image = image_digest(into.image), mask = image_digest(into.mask);
    region_of(on, into);
    return hashed(image, &mask, sizeof mask);
}

static scene empty_scene(subject *on)
{
    return (scene){.image = empty_image(on), .mask = empty_image(on)};
}

static void draws_in_any_order(subject *on)
{
    scene reused = empty_scene(on);
    uint64_t first = drawn(on, 0, reused);
    MUST(drawn(on, count_of(on) - 1, reused) != first, "its first and last cases are the same");
    MUST(drawn(on, 0, reused) == first, "case 0 differs when it is drawn over another");
}

static uint64_t digest(subject *on)
{
    return drawn(on, fos_random_below(&on->random, count_of(on)), empty_scene(on));
}

static const promise promises[] = {
    PROMISE(describes_its_cases, "gives each case a patient and a class"),
    PROMISE(draws_in_any_order, "draws a case and a valid mask, the same in any order"),
};

SUITE(cohort, promises, digest);
