#include "firings.h"

#include <math.h>

const fos_set_layout firings_layouts[] = {
    {.planes = 1, .plane_weight = {1}},
    {.planes = 2, .plane_weight = {0.5F, 0.5F}},
    {.planes = 4, .plane_weight = {1 / 6.0F, 1 / 6.0F, 1 / 3.0F, 1 / 3.0F}},
};

const size_t firings_lengths[] = {16, 48, 64, 80, 208};

static float *draw_firing(const firings *in)
{
    fos_random *random = &in->on->random;
    size_t rows = in->rows;
    float *firing = BUFFER(in->on, float, in->layout->planes *rows);
    for (size_t p = 0; p < in->layout->planes; p++) {
        float *plane = firing + p * rows;
        plane[0] = plane[1] = 0;
        for (size_t i = p % 2 ? 1 : 2; i < rows; i++)
            plane[i] = p % 2 ? fmaxf((plane - rows)[i], draw_unit(random))
                             : draw_unit(random) * draw_unit(random);
    }
    return firing;
}

firings draw_firings(subject *on, const fos_set_layout *layout, size_t count, size_t rows)
{
    const fos_inference *api = on->api;
    firings made = {on, layout, count, rows, BUFFER(on, fos_fired, count)};
    for (fos_fired *rule = made.rules; rule < made.rules + count; rule++) {
        float *confidence = BUFFER(on, float, FIRED_CLASSES);
        confidence[0] = draw_unit(&on->random);
        confidence[1] = (1 - confidence[0]) * draw_unit(&on->random);
        confidence[2] = 1 - confidence[0] - confidence[1];
        rule->firing = draw_firing(&made);
        rule->consequent = fos_random_below(&on->random, FIRED_CLASSES);
        rule->confidence = confidence;
        rule->support = draw_unit(&on->random);
        rule->gene = draw_unit(&on->random);
        rule->weight = CALL(api, weigh)(on->params, rule); /* from a weight of NaN */
    }
    return made;
}

const float *firings_scores(const firings *in, size_t class_index)
{
    const fos_inference *api = in->on->api;
    float *scores = BUFFER(in->on, float, in->rows);
    CALL(api, combine)
    (in->on->params, in->layout, in->rules, in->count, class_index, in->rows, scores);
    return scores;
}
