/* The pixels that stand for the brain in normalisation. common/brain.h works on one slice, and
 * below the brain it takes the face and the neck too, whose fat would double the deviation. Those
 * slices are rough: the mean difference between pixels 2 mm apart is 2 to 4 times the cerebrum's,
 * while a tumour adds a half at most. So only the slices about as smooth as the smoothest large one
 * count.
 *
 * Where the brain is nearly all that most of the large ones show, the scan is already stripped,
 * and the pixels that are not 0 are the exact answer. */
#include "volume.h"

#include "common/brain.h"

static const double THICK = 2, GRAIN_MM = 2, LARGE_SHARE = 0.75, ROUGHER = 1.6;
static const double SMOOTH_SHARE = 0.03; /* of the intensity; less is never rough */
static const double STRIPPED_SHARE = 0.95;

/* The slices of a volume: two axes within them, and then the one across. */
typedef struct stack {
    size_t size[3], stride[3];
    double spacing[3];
} stack;

typedef struct survey {
    size_t brain, shown; /* pixels that are not 0: in the brain, and anywhere */
    double roughness, intensity;
} survey;

/* Axial slices, however the volume is stored, unless its slices are thick or few. */
static int choose_crossing_axis(const fos_image *image)
{
    if (image->size[2] == 1)
        return 2;
    int upright = 2;
    for (int a = 0; a < 2; a++)
        upright = fabs(image->direction[a][2]) > fabs(image->direction[upright][2]) ? a : upright;
    const double *spacing = image->spacing;
    double height = (double)image->size[upright] * spacing[upright];
    for (int a = 2; a >= 0; a--)
        if (spacing[a] >= THICK * spacing[upright] ||
            2 * (double)image->size[a] * spacing[a] < height)
            return a;
    return upright;
}

static stack stack_of(const fos_image *image)
{
    int across = choose_crossing_axis(image);
    const int axes[3] = {across == 0, across == 2 ? 1 : 2, across};
    const size_t strides[3] = {1, image->size[0], image->size[0] * image->size[1]};
    stack slices;
    for (int i = 0; i < 3; i++) {
        slices.size[i] = image->size[axes[i]];
        slices.stride[i] = strides[axes[i]];
        slices.spacing[i] = image->spacing[axes[i]];
    }
    return slices;
}

static size_t place_in(const stack *slices, size_t x, size_t y, size_t z)
{
    return x * slices->stride[0] + y * slices->stride[1] + z * slices->stride[2];
}

static void cut_slice(const fos_image *image, const stack *slices, size_t z, float *values)
{
    size_t width = slices->size[0], run = slices->stride[0] == 1 ? width : 1;
    for (size_t y = 0; y < slices->size[1]; y++)
        for (size_t x = 0; x < width; x += run)
            fos_image_floats(image, place_in(slices, x, y, z), run, values + y * width + x);
}

static void paste_slice(const uint8_t *marks, const stack *slices, size_t z, uint8_t *mask)
{
    for (size_t y = 0; y < slices->size[1]; y++)
        for (size_t x = 0; x < slices->size[0]; x++)
            mask[place_in(slices, x, y, z)] = marks && marks[y * slices->size[0] + x];
}

static survey survey_slice(const stack *slices, const float *values, const uint8_t *marks)
{
    size_t width = slices->size[0], height = slices->size[1], lag[2], pairs = 0;
    for (int axis = 0; axis < 2; axis++)
        lag[axis] = (size_t)fmax(round(GRAIN_MM / slices->spacing[axis]), 1);
    survey found = {0};
    for (size_t y = 0, i = 0; y < height; y++)
        for (size_t x = 0; x < width; x++, i++) {
            if (values[i] == 0 || !isfinite(values[i]))
                continue;
            found.shown++;
            found.brain += marks[i];
            if (!marks[i] || x < lag[0] || y < lag[1])
                continue;
            const size_t others[2] = {i - lag[0], i - lag[1] * width};
            for (int axis = 0; axis < 2; axis++)
                if (marks[others[axis]] && isfinite(values[others[axis]])) {
                    found.roughness += fabs((double)values[i] - values[others[axis]]);
                    found.intensity += fabsf(values[i]);
                    pairs++;
                }
        }
    found.roughness /= (double)rad_most(pairs, 1);
    found.intensity /= (double)rad_most(pairs, 1);
    return found;
}

/* The fewest pixels of brain in a large slice. */
static double large_area(const survey *surveys, size_t count)
{
    size_t largest = 0;
    for (size_t z = 0; z < count; z++)
        largest = rad_most(largest, surveys[z].brain);
    return LARGE_SHARE * (double)largest;
}

static double roughness_limit(const survey *surveys, size_t count, double large)
{
    double limit = INFINITY;
    for (const survey *s = surveys; s < surveys + count; s++)
        if ((double)s->brain >= large)
            limit = fmin(limit, fmax(ROUGHER * s->roughness, SMOOTH_SHARE * s->intensity));
    return limit;
}

int rad_find_cerebrum(const fos_image *image, rad_scratch *scratch, uint8_t *mask,
                      bool *is_stripped, fos_error *error)
{
    stack slices = stack_of(image);
    size_t area = slices.size[0] * slices.size[1], count = slices.size[2];
    float *values = RAD_TAKE(scratch, float, area);
    uint8_t *marks = RAD_TAKE(scratch, uint8_t, area);
    survey *surveys = RAD_TAKE(scratch, survey, count);
    if (scratch->failed)
        return fos_fail_memory(error);
    const fos_image slice = {.type = FOS_FLOAT32,
                             .size = {slices.size[0], slices.size[1], 1},
                             .channels = 1,
                             .spacing = {slices.spacing[0], slices.spacing[1], 1},
                             .has_spacing = image->has_spacing,
                             .pixels = values};
    for (size_t z = 0; z < count; z++) {
        cut_slice(image, &slices, z, values);
        if (fos_find_brain(&slice, marks, error))
            return -1;
        surveys[z] = survey_slice(&slices, values, marks);
        paste_slice(marks, &slices, z, mask);
    }

    double large = large_area(surveys, count), limit = roughness_limit(surveys, count, large);
    size_t voters = 0, bare = 0;
    for (size_t z = 0; z < count; z++)
        if (surveys[z].roughness > limit) {
            paste_slice(NULL, &slices, z, mask);
        } else if ((double)surveys[z].brain >= large) {
            voters++;
            bare += (double)surveys[z].brain > STRIPPED_SHARE * (double)surveys[z].shown;
        }
    *is_stripped = 2 * bare > voters;
    return 0;
}
