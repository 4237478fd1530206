/* Runs a family over directions and slices. Features are either averaged over the directions'
 * matrices, or taken once from their sum; and either averaged over slices, or taken from all the
 * slices together. These are the aggregations of the IBSI (Zwanenburg et al. 2020). PyRadiomics
 * averages over directions, or merges them under `weighting`; its force2D is the IBSI's 2.5D. */
#include "radiomics.h"

#include <stdlib.h>

typedef struct tally {
    rad_result *sums;
    size_t separate, merged; /* how many matrices each sum holds */
} tally;

static bool is_listed(const json_t *distances, int distance)
{
    for (size_t i = 0; i < json_array_size(distances); i++)
        if (rad_number(distances, i) == distance)
            return true;
    return false;
}

/* Those whose longest component is in `distances`, or is 1 if that is NULL. */
static rad_directions list_directions(const rad_case *roi, const json_t *distances,
                                      rad_scratch *scratch)
{
    rad_direction *items = RAD_TAKE(scratch, rad_direction, RAD_MAX_DIRECTIONS);
    int reach = distances ? (int)rad_reach(roi->settings) : 1;
    int side = 2 * reach + 1, cube = side * side * side;
    size_t count = 0;
    for (int i = cube / 2 + 1; items && i < cube; i++) {
        rad_direction d = {{i % side - reach, i / side % side - reach, i / (side * side) - reach},
                           0};
        size_t longest = 0;
        bool is_barred = false;
        for (int axis = 0; axis < 3; axis++) {
            longest = rad_most(longest, (size_t)abs(d.offset[axis]));
            d.step += (size_t)d.offset[axis] * roi->grid.stride[axis];
            is_barred |= d.offset[axis] && rad_is_barred(roi->barred, axis);
        }
        if (!is_barred && (!distances || is_listed(distances, (int)longest)))
            items[count++] = d;
    }
    return (rad_directions){items, count};
}

void rad_list_directions(rad_case *roi, rad_scratch *scratch)
{
    roi->adjacent = list_directions(roi, NULL, scratch);
    roi->distant = list_directions(roi, roi->settings->distances, scratch);
}

static double weight_of(const rad_case *roi, const rad_family *family, const rad_direction *d)
{
    int norm = roi->settings->weighting;
    if (norm == RAD_UNMERGED || norm == RAD_EQUAL)
        return 1;
    double sum = 0, squares = 0, longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        double length = abs(d->offset[axis]) * roi->volume.spacing[axis];
        sum += length;
        squares += length * length;
        longest = fmax(longest, length);
    }
    return family->weight(norm == RAD_MANHATTAN   ? sum
                          : norm == RAD_EUCLIDEAN ? sqrt(squares)
                                                  : longest);
}

static uint64_t key_at(rad_matrix matrix, size_t i)
{
    return i < matrix.count ? (uint64_t)matrix.entries[i].row << 32 | matrix.entries[i].column
                            : UINT64_MAX;
}

/* sum + weight * more, where `merged` holds as many entries as the two. */
static rad_matrix merge(rad_matrix sum, rad_matrix more, double weight, rad_entry *merged)
{
    size_t count = 0;
    for (size_t i = 0, j = 0; i < sum.count || j < more.count; count++) {
        uint64_t mine = key_at(sum, i), theirs = key_at(more, j);
        uint64_t key = mine < theirs ? mine : theirs;
        merged[count] = (rad_entry){(uint32_t)(key >> 32), (uint32_t)key, 0};
        if (i < sum.count && mine == key)
            merged[count].count = sum.entries[i++].count;
        if (j < more.count && theirs == key)
            merged[count].count += weight * more.entries[j++].count;
    }
    return (rad_matrix){merged, count};
}

static int add_directions(rad_case *roi, const rad_job *job, rad_scratch *scratch, tally *to)
{
    const rad_family *family = job->family;
    rad_directions directions = family->distant ? roi->distant : roi->adjacent;
    /* The sum so far moves back and forth between two blocks. */
    size_t blocks = scratch->taken, merges = 0;
    RAD_TAKE(scratch, rad_entry, 0);
    RAD_TAKE(scratch, rad_entry, 0);
    if (scratch->failed)
        return -1;

    rad_matrix sum = {0};
    roi->wanted = job->separate;
    for (size_t d = 0, taken = scratch->taken; d < directions.count; d++, scratch->taken = taken) {
        rad_matrix matrix;
        if (family->count(roi, &directions.items[d], scratch, &matrix))
            return -1;
        if (matrix.count && job->separate) {
            if (family->describe(roi, matrix, scratch, to->sums->separate))
                return -1;
            to->separate++;
        }
        double weight = job->merged ? weight_of(roi, family, &directions.items[d]) : 0;
        if (matrix.count && weight > 0) {
            rad_entry *merged = rad_scratch_retake(scratch, blocks + merges++ % 2,
                                                   sum.count + matrix.count, sizeof *merged);
            if (!merged)
                return -1;
            sum = merge(sum, matrix, weight, merged);
        }
    }
    if (!sum.count)
        return 0;
    roi->wanted = job->merged;
    to->merged++;
    return family->describe(roi, sum, scratch, to->sums->merged);
}

static int add_case(rad_case *roi, const rad_job *job, rad_scratch *scratch, tally *to)
{
    if (!job->family->measure)
        return add_directions(roi, job, scratch, to);
    double measures[RAD_MAX_MEASURES] = {0};
    roi->wanted = job->separate;
    if (job->family->measure(roi, scratch, measures))
        return -1;
    /* A slice without a matrix says so with NaN, and is left out like an empty direction. */
    if (job->aggregation == RAD_BY_SLICE && isnan(measures[0]))
        return 0;
    for (size_t i = 0; i < RAD_MAX_MEASURES; i++)
        to->sums->separate[i] += measures[i];
    to->separate++;
    return 0;
}

/* The slice that starts with the span `first`, with the levels of the whole case. */
static int cut_slice(const rad_case *roi, const rad_span *first, rad_scratch *scratch,
                     rad_case *slice)
{
    double *histogram = RAD_ZEROS(scratch, double, roi->grid.levels);
    if (!histogram)
        return -1;
    *slice = *roi;
    rad_outline *outline = &slice->outline;
    outline->spans = first;
    outline->span_count = outline->pixels = 0;
    for (const rad_span *span = first, *end = roi->outline.spans + roi->outline.span_count;
         span < end && span->z == first->z; span++) {
        const uint16_t *level = roi->grid.level + rad_cell(&roi->grid, span);
        for (size_t i = 0; i < span->length; i++)
            histogram[level[i]]++;
        outline->span_count++;
        outline->pixels += span->length;
    }
    rad_grid *grid = &slice->grid;
    size_t before = (grid->origin / grid->stride[2] + first->z) * grid->stride[2];
    grid->level += before;
    grid->origin -= before; /* may wrap around, and rad_cell wraps it back */
    grid->cells = grid->stride[2];
    grid->histogram = histogram;
    return 0;
}

static int add_slices(const rad_case *roi, const rad_job *job, rad_scratch *scratch, tally *to)
{
    const rad_span *end = roi->outline.spans + roi->outline.span_count;
    size_t taken = scratch->taken;
    for (const rad_span *first = roi->outline.spans; first < end; scratch->taken = taken) {
        rad_case slice;
        if (cut_slice(roi, first, scratch, &slice) || add_case(&slice, job, scratch, to))
            return -1;
        first += slice.outline.span_count;
    }
    return 0;
}

static void average(double *sums, size_t matrices)
{
    for (size_t i = 0; i < RAD_MAX_MEASURES; i++)
        sums[i] = matrices ? sums[i] / (double)matrices : NAN;
}

int rad_run_job(const rad_case *roi, rad_job *job, rad_scratch *scratch)
{
    size_t taken = scratch->taken;
    rad_case view = *roi;
    if (job->aggregation != RAD_ACROSS) {
        view.flat_axis = 2;
        view.barred = 1U << 2;
    }
    if (job->family->needs == RAD_TEXTURE)
        rad_list_directions(&view, scratch);
    job->result = (rad_result){0};
    tally to = {.sums = &job->result};
    if (scratch->failed || (job->aggregation == RAD_BY_SLICE ? add_slices(&view, job, scratch, &to)
                                                             : add_case(&view, job, scratch, &to)))
        return -1;
    average(job->result.separate, to.separate);
    average(job->result.merged, to.merged);
    scratch->taken = taken;
    return 0;
}
