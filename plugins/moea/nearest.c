/* Walks away from the point both ways along the list. A way ends where the first coordinate alone
 * is too far. On a front of two objectives, that is after about as many steps as are wanted. */
#include "nearest.h"

typedef struct query {
    fos_keys points;
    const double *centre;
    size_t found, wanted;
    fos_neighbour *nearest;
} query;

/* Returns whether a point further along this way could still be among the nearest. */
static inline bool visit(query *self, size_t index)
{
    const double *point = self->points.values + index * self->points.stride;
    double squared = (point[0] - self->centre[0]) * (point[0] - self->centre[0]);
    bool is_full = self->found == self->wanted;
    if (is_full && squared >= self->nearest[self->found - 1].squared)
        return false;
    for (size_t k = 1; k < self->points.width; k++)
        squared += (point[k] - self->centre[k]) * (point[k] - self->centre[k]);
    if (is_full && squared >= self->nearest[self->found - 1].squared)
        return true;
    size_t at = is_full ? self->found - 1 : self->found++;
    for (; squared < self->nearest[at - 1].squared; at--)
        self->nearest[at] = self->nearest[at - 1];
    self->nearest[at] = (fos_neighbour){index, squared};
    return true;
}

void fos_nearest(fos_keys points, const size_t *order, size_t count, size_t place, size_t wanted,
                 fos_neighbour *nearest)
{
    query self = {points, points.values + order[place] * points.stride, 1, wanted, nearest};
    nearest[0] = (fos_neighbour){order[place], 0};
    bool down = true, up = true;
    for (size_t step = 1; down || up; step++) {
        down = down && step <= place && visit(&self, order[place - step]);
        up = up && place + step < count && visit(&self, order[place + step]);
    }
}
