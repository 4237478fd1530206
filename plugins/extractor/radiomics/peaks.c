/* The IBSI's intensity peaks: the mean over a ball of 1 cm^3, centred on the brightest voxel of the
 * region (local), or on whichever gives most (global). The ball takes in voxels outside the region,
 * where the image has any. It is a bundle of rows, and each row is a difference of running sums. */
#include "radiomics.h"

enum { LOCAL, GLOBAL };

static const rad_feature tags[] = {{"peak_loc", LOCAL}, {"peak_glob", GLOBAL}};

static const rad_label labels[] = {
    [LOCAL] = {.text = "brightness of the 1 ml ball around the brightest pixel of {region}"},
    [GLOBAL] = {.text = "brightness of the brightest 1 ml ball that is centred in {region}"},
};

/* Along each row of the box and its surroundings, of the finite intensities before each voxel. */
typedef struct running_sums {
    size_t reach[3];
    size_t first[3], size[3]; /* of the rows, in the volume; unused along x */
    size_t row_length;        /* a row starts `reach` before the box, even beyond the volume */
    double *totals;
    uint16_t *counts;
} running_sums;

static void sum_row(const rad_case *roi, const running_sums *s, size_t y, size_t z, double *row)
{
    size_t corner = roi->outline.corner[0], missing = s->reach[0] - rad_least(s->reach[0], corner);
    size_t x = corner + missing - s->reach[0];
    size_t count = rad_least(s->row_length - 1 - missing, roi->volume.size[0] - x);
    for (size_t i = 0; i < s->row_length; i++)
        row[i] = NAN;
    rad_read_row(&roi->volume, x, s->first[1] + y, s->first[2] + z, count, row + missing);

    size_t at = (z * s->size[1] + y) * s->row_length;
    double total = 0;
    uint16_t finite = 0;
    for (size_t i = 0; i < s->row_length; i++) {
        s->totals[at + i] = total;
        s->counts[at + i] = finite;
        total += isfinite(row[i]) ? row[i] : 0;
        finite = (uint16_t)(finite + (isfinite(row[i]) != 0));
    }
}

static int sum_rows(const rad_case *roi, rad_scratch *scratch, running_sums *s)
{
    const rad_outline *outline = &roi->outline;
    for (int axis = 0; axis < 3; axis++) {
        size_t size = roi->volume.size[axis], corner = outline->corner[axis];
        size_t reach = (size_t)fmin(RAD_PEAK_RADIUS / roi->volume.spacing[axis], (double)size - 1);
        s->reach[axis] = reach;
        s->first[axis] = corner - rad_least(corner, reach);
        s->size[axis] = rad_least(corner + outline->box[axis] + reach, size) - s->first[axis];
    }
    s->row_length = outline->box[0] + 2 * s->reach[0] + FOS_LANES;
    s->totals = RAD_TAKE(scratch, double, s->row_length * s->size[1] * s->size[2]);
    s->counts = RAD_TAKE(scratch, uint16_t, s->row_length * s->size[1] * s->size[2]);
    double *row = RAD_TAKE(scratch, double, s->row_length);
    if (scratch->failed)
        return -1;
    for (size_t z = 0; z < s->size[2]; z++)
        for (size_t y = 0; y < s->size[1]; y++)
            sum_row(roi, s, y, z, row);
    return 0;
}

/* Where one row of the ball starts and ends in the running sums, for a span's first voxel. */
typedef struct chord {
    size_t start, end;
} chord;

static size_t list_chords(const rad_case *roi, const running_sums *s, const rad_span *span,
                          chord *chords)
{
    const double *spacing = roi->volume.spacing;
    size_t y = roi->outline.corner[1] + span->y - s->first[1], count = 0;
    size_t z = roi->outline.corner[2] + span->z - s->first[2];
    for (size_t k = z - rad_least(z, s->reach[2]); k <= z + s->reach[2] && k < s->size[2]; k++)
        for (size_t j = y - rad_least(y, s->reach[1]); j <= y + s->reach[1] && j < s->size[1];
             j++) {
            double v = ((double)j - (double)y) * spacing[1],
                   w = ((double)k - (double)z) * spacing[2];
            double left = RAD_PEAK_RADIUS * RAD_PEAK_RADIUS - v * v - w * w;
            if (left < 0)
                continue;
            double steps = sqrt(left) / spacing[0];
            size_t half = steps < (double)s->reach[0] ? (size_t)steps : s->reach[0];
            size_t centre = (k * s->size[1] + j) * s->row_length + s->reach[0] + span->x;
            chords[count++] = (chord){centre - half, centre + half + 1};
        }
    return count;
}

FOS_VECTORISED static void average_balls(const running_sums *s, const chord *chords, size_t count,
                                         size_t first, double *restrict means)
{
    double totals[FOS_LANES] = {0};
    int32_t counts[FOS_LANES] = {0};
    for (size_t c = 0; c < count; c++) {
        size_t start = chords[c].start + first, end = chords[c].end + first;
        FOS_EACH_LANE (lane) {
            totals[lane] += s->totals[end + lane] - s->totals[start + lane];
            counts[lane] += s->counts[end + lane] - s->counts[start + lane];
        }
    }
    FOS_EACH_LANE (lane)
        means[lane] = totals[lane] / counts[lane];
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    running_sums sums;
    if (sum_rows(roi, scratch, &sums))
        return -1;
    chord *chords = RAD_TAKE(scratch, chord, sums.size[1] * sums.size[2]);
    if (!chords)
        return -1;
    double local = -INFINITY, global = -INFINITY, means[FOS_LANES];
    const double *intensity = roi->intensities.of;
    RAD_EACH_SPAN (span, &roi->outline) {
        size_t count = list_chords(roi, &sums, span, chords);
        for (size_t i = 0; i < span->length; i++, intensity++) {
            if (i % FOS_LANES == 0)
                average_balls(&sums, chords, count, i, means);
            double mean = means[i % FOS_LANES];
            global = mean > global ? mean : global;
            local = *intensity == roi->intensities.most && mean > local ? mean : local;
        }
    }
    measures[LOCAL] = local;
    measures[GLOBAL] = global;
    return 0;
}

const rad_family rad_peaks = {.names[RAD_IBSI] = RAD_NAMING("loc", tags, 0),
                              .labels = labels,
                              .needs = RAD_INTENSITIES,
                              .measure = measure};
