/* Masks that are out of place. Each pixel takes the mark of the one nearest to it after a
 * displacement, which is the same everywhere for a shift.
 *
 * To roughen, the displacement along each axis is uniform within the distance at the nodes of a
 * lattice, and a smooth step in between. The lattice lies on the image and not on the region, so
 * regions that touch still do. */
#include <foschia/perturbation.h>

#include <string.h>

typedef struct settings {
    double distance, grain;
} settings;

static double reach(const void *params)
{
    return ((const settings *)params)->distance;
}

/* Beyond the box nothing is marked. `by` is in the unit of the spacing. */
static uint8_t mark_from(const fos_image *box, const size_t at[3], const double by[3])
{
    size_t index = 0;
    for (int a = 2; a >= 0; a--) {
        double source = (double)at[a] + (box->size[a] > 1 ? rint(by[a] / box->spacing[a]) : 0);
        if (source < 0 || source >= (double)box->size[a])
            return 0;
        index = index * box->size[a] + (size_t)source;
    }
    return ((const uint8_t *)box->pixels)[index];
}

static int shift(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                 fos_error *error)
{
    (void)error;
    const fos_image *box = &from->inside;
    double by[3], length = 0;
    for (int a = 0; a < 3; a++) {
        by[a] = box->size[a] > 1 ? fos_random_normal(random) : 0;
        length = hypot(length, by[a]);
    }
    /* Along each axis, so many pixels go from one index on to another. */
    size_t count[3], source[3], target[3];
    for (int a = 0; a < 3; a++) {
        double moved = length > 0 ? rint(by[a] * (reach(params) / length) / box->spacing[a]) : 0;
        size_t pixels = (size_t)fmin(fabs(moved), (double)box->size[a]);
        count[a] = box->size[a] - pixels;
        source[a] = moved > 0 ? pixels : 0;
        target[a] = pixels - source[a];
    }
    size_t width = box->size[0], height = box->size[1];
    const uint8_t *marks = box->pixels;
    memset(to, 0, fos_image_pixels(box));
    for (size_t z = 0; z < count[2]; z++)
        for (size_t y = 0; y < count[1]; y++)
            memcpy(to + ((target[2] + z) * height + target[1] + y) * width + target[0],
                   marks + ((source[2] + z) * height + source[1] + y) * width + source[0],
                   count[0]);
    return 0;
}

/* A place along one axis of the lattice: its node, and the weight of the next one. */
typedef struct place {
    uint64_t node;
    double next;
} place;

static place place_of(const fos_region *region, size_t index, int axis, double grain)
{
    double step = fmin(region->inside.spacing[axis] / grain, 1);
    double at = (double)(region->corner[axis] + index) * step, part = at - floor(at);
    return (place){(uint64_t)at, part * part * (3 - 2 * part)};
}

/* The displacement, from -1 to 1, where a row of pixels passes its node `x`. */
static void at_node(uint64_t seed, uint64_t x, place y, place z, double by[3])
{
    by[0] = by[1] = by[2] = 0;
    for (uint64_t corner = 0; corner < 4; corner++) {
        double weight = (corner % 2 ? y.next : 1 - y.next) * (corner / 2 ? z.next : 1 - z.next);
        uint64_t node = x | (y.node + corner % 2) << 20 | (z.node + corner / 2) << 40;
        fos_random random = fos_random_start(fos_seed_derive(seed, "node", node));
        for (int a = 0; a < 3; a++)
            by[a] += weight * (2 * fos_random_unit(&random) - 1);
    }
}

static void roughen_row(const settings *with, const fos_region *from, uint64_t seed, size_t at[3],
                        uint8_t *to)
{
    place y = place_of(from, at[1], 1, with->grain), z = place_of(from, at[2], 2, with->grain);
    double left[3] = {0}, right[3] = {0}, by[3];
    uint64_t node = UINT64_MAX;
    for (at[0] = 0; at[0] < from->inside.size[0]; at[0]++) {
        place x = place_of(from, at[0], 0, with->grain);
        if (x.node != node) {
            node = x.node;
            at_node(seed, node, y, z, left);
            at_node(seed, node + 1, y, z, right);
        }
        for (int a = 0; a < 3; a++)
            by[a] = with->distance * (left[a] + x.next * (right[a] - left[a]));
        to[at[0]] = mark_from(&from->inside, at, by);
    }
}

static int roughen(const void *params, const fos_region *from, uint8_t *to, fos_random *random,
                   fos_error *error)
{
    (void)error;
    const size_t *size = from->inside.size;
    uint64_t seed = fos_random_bits(random);
    for (size_t z = 0; z < size[2]; z++)
        for (size_t y = 0; y < size[1]; y++, to += size[0])
            roughen_row(params, from, seed, (size_t[]){0, y, z}, to);
    return 0;
}

static const fos_param shift_schema[] = {
    FOS_NUMBER(settings, distance, 3, 0, 50, "in millimetres, or in pixels without a spacing"),
};

static const fos_param roughen_schema[] = {
    FOS_NUMBER(settings, distance, 3, 0, 50,
               "the most along each axis, in millimetres, or in pixels without a spacing"),
    FOS_NUMBER(settings, grain, 8, 0.01, 1000,
               "places that are so far apart move independently, in the same unit"),
};

static const fos_perturbation shift_api = {.mask = shift, .reach = reach};
static const fos_perturbation roughen_api = {.mask = roughen, .reach = reach};

static const fos_plugin shift_plugin = {
    FOS_PERTURBATION(&shift_api),
    .name = "shift",
    .summary = "Moves a whole mask in a random direction",
    .methods = "masks shifted by {distance} {spacing=true?mm|{spacing=false?pixels|mm (pixels, "
               "where there was no spacing)}} in a random "
               "direction",
    FOS_SCHEMA(settings, shift_schema),
    .state_version = 1,
};

static const fos_plugin roughen_plugin = {
    FOS_PERTURBATION(&roughen_api),
    .name = "roughen",
    .summary = "Moves the parts of a mask's outline at random",
    .methods = "masks warped by a smooth random field of up to {distance} "
               "{spacing=true?mm|{spacing=false?pixels|mm (pixels, where there was no spacing)}} "
               "along each axis, with nodes {grain} apart",
    FOS_SCHEMA(settings, roughen_schema),
    .state_version = 1,
};

FOS_MODULE(&shift_plugin, &roughen_plugin);
