#include "terms.h"

#include "subject.h"

#include <math.h>
#include <string.h>

static float draw_neighbour(fos_random *random, float core, float direction)
{
    switch (fos_random_below(random, 8)) {
    case 0:
        return core;
    case 1:
        return nextafterf(core, direction * INFINITY);
    case 2:
        return direction * INFINITY;
    case 3:
        return core + direction * powf(10, (float)(12 * fos_random_unit(random) - 6));
    default:
        return core + direction * (float)fos_random_unit(random);
    }
}

term_sample draw_term(fos_random *random)
{
    float core = fos_random_chance(random, 0.2) ? 0 : (float)fos_random_normal(random);
    term_sample drawn = {
        .span = {draw_neighbour(random, core, -1), core, draw_neighbour(random, core, 1)}};
    for (size_t g = 0; g < FOS_MAX_GENES; g++)
        drawn.genes[g] = draw_unit(random) * (fos_random_chance(random, 0.1) ? 1e-6F : 1);
    const float marks[] = {core, fmaxf(drawn.span.left, -1e6F), fminf(drawn.span.right, 1e6F)};
    for (size_t i = 0; i < TERM_ROWS; i++) {
        float mark = marks[i % 3];
        drawn.values[i] = i < 3   ? mark
                          : i < 9 ? nextafterf(mark, i < 6 ? -INFINITY : INFINITY)
                                  : core + (mark - core) * (float)(3 * fos_random_unit(random)) +
                                        (i % 3 ? 0 : (float)fos_random_normal(random));
    }
    return drawn;
}

void measure_term(const fos_component *set, term_sample *at, size_t rows)
{
    const fos_set *api = set->plugin->api;
    memset(at->points, 0xff, sizeof at->points); /* NaN until written */
    memset(at->planes, 0xff, sizeof at->planes);
    CALL(api, define)(set->params, at->span, at->genes, at->points);
    CALL(api, membership)(set->params, at->points, at->values, rows, at->planes);
}
