#include "heads.h"

#include <math.h>
#include <string.h>

const scene typical = {.width = 512,
                       .height = 512,
                       .type = FOS_UINT8,
                       .gain = 100,
                       .half_width = 80,
                       .half_height = 80,
                       .x = 24,
                       .y = -18,
                       .radius = 15,
                       .stretch = 1,
                       .brightness = 2};

static double from_lesion(const scene *plan, double x, double y)
{
    return hypot((x - plan->x) / plan->stretch, y - plan->y);
}

static double tissue(const scene *plan, double x, double y)
{
    double depth = plan->half_width * (1 - hypot((x - plan->head_x) / plan->half_width,
                                                 (y - plan->head_y) / plan->half_height));
    double radius = from_lesion(plan, x, y);
    if (depth < (plan->stripped ? 11 : 0))
        return 0;
    if (depth < 11)
        return depth < 5 ? SCALP : SKULL;
    double ripple = 1 + plan->texture * cos(x / 2.3) * sin(y / 3.1);
    if (radius < plan->radius)
        return ripple * (radius < plan->core_radius ? CORE : plan->brightness);
    return radius < plan->radius + plan->cleft_mm ? CLEFT : ripple;
}

test_case draw(scene plan)
{
    test_case sample = case_new(plan.type, plan.width, plan.height);
    double step[2] = {FIELD / (double)plan.width, FIELD / (double)plan.height};
    if (plan.has_spacing)
        memcpy(sample.image.spacing, step, sizeof step);
    for (size_t row = 0; row < plan.height; row++)
        for (size_t column = 0; column < plan.width; column++) {
            double x = ((double)column + 0.5) * step[0] - FIELD / 2;
            double y = ((double)row + 0.5) * step[1] - FIELD / 2;
            double value = plan.offset + plan.gain * tissue(&plan, x, y);
            case_set(&sample, column, row, plan.type == FOS_FLOAT32 ? value : round(value),
                     from_lesion(&plan, x, y) < plan.radius);
        }
    return sample;
}
