/* A type-1 set whose terms have three points and no genes, and whose one parameter is `terms`. */
#ifndef COMMON_THREE_POINTS_H
#define COMMON_THREE_POINTS_H

#include <foschia/set.h>

typedef struct three_point_settings {
    int terms;
} three_point_settings;

static const fos_param three_point_schema[] = {
    FOS_INTEGER(three_point_settings, terms, 5, 2, FOS_MAX_TERMS, "terms for each feature"),
};

static inline fos_set_layout three_point_layout(const void *params)
{
    size_t terms = (size_t)((const three_point_settings *)params)->terms;
    return (fos_set_layout){terms, .points = 3, .parameters = 3, .planes = 1, .plane_weight = {1}};
}

#endif
