#include "diagnostics.h"
#include "joining.h"

enum {
    IMAGE = 0, /* a mean, a minimum and a maximum */
    REGION = IMAGE + 3,
    SIZE = REGION + 3, /* along x, y and z */
    SPACING = SIZE + 3,
    CORNER = SPACING + 3,
    BOX = CORNER + 3,
    CENTRE = BOX + 3,
    PLACE = CENTRE + 3,
    VOXELS = PLACE + 3,
    PIECES
};
_Static_assert(PIECES + 1 == RAD_DIAGNOSTICS, "a name for each");

#define XYZ(name) name "_x", name "_y", name "_z"
#define RANGE(name) name "_mean", name "_minimum", name "_maximum"

const char *const rad_step_names[] = {"original", "resampled", "resegmented"};
const char *const rad_diagnostic_names[] = {
    RANGE("image"), RANGE("region"), XYZ("size"),  XYZ("spacing"), XYZ("corner"),
    XYZ("box"),     XYZ("centre"),   XYZ("place"), "voxels",       "pieces"};

static const rad_label label = {"a detail of how the region was prepared", NULL};
const rad_family rad_diagnostics = {.labels = &label, .needs = RAD_OUTLINE};

typedef struct summary {
    double sums[FOS_LANES], least[FOS_LANES], most[FOS_LANES];
} summary;

static summary empty_summary(void)
{
    summary made = {0};
    FOS_EACH_LANE (lane) {
        made.least[lane] = INFINITY;
        made.most[lane] = -INFINITY;
    }
    return made;
}

FOS_INLINE void add_to_lane(summary *to, size_t lane, double x)
{
    to->sums[lane] += x;
    to->least[lane] = x < to->least[lane] ? x : to->least[lane];
    to->most[lane] = x > to->most[lane] ? x : to->most[lane];
}

FOS_VECTORISED static void add_row(summary *restrict to, const double *restrict row, size_t count)
{
    size_t whole = count - count % FOS_LANES;
    for (size_t i = 0; i < whole; i += FOS_LANES)
        FOS_EACH_LANE (lane)
            add_to_lane(to, lane, row[i + lane]);
    for (size_t i = whole; i < count; i++)
        add_to_lane(to, i - whole, row[i]);
}

/* All three are NaN unless every intensity is finite. */
static void write_summary(const summary *of, size_t count, double values[3])
{
    double mean = rad_sum_lanes(of->sums) / (double)count, least = INFINITY, most = -INFINITY;
    FOS_EACH_LANE (lane) {
        least = fmin(least, of->least[lane]);
        most = fmax(most, of->most[lane]);
    }
    values[0] = isfinite(mean) ? mean : NAN;
    values[1] = isfinite(mean) ? least : NAN;
    values[2] = isfinite(mean) ? most : NAN;
}

int rad_diagnose_image(const rad_volume *volume, rad_scratch *scratch, double *values)
{
    double *row = RAD_TAKE(scratch, double, volume->size[0]);
    if (!row)
        return -1;
    summary all = empty_summary();
    for (size_t z = 0; z < volume->size[2]; z++)
        for (size_t y = 0; y < volume->size[1]; y++) {
            rad_read_row(volume, 0, y, z, volume->size[0], row);
            add_row(&all, row, volume->size[0]);
        }
    write_summary(&all, rad_product(volume->size), values + IMAGE);
    return 0;
}

/* Of a pixel, in reading order, where each coordinate may be one below 0 or one past the end. */
static int64_t rank_of(int x, int y, int z)
{
    const int64_t side = FOS_MAX_IMAGE_SIDE + 2;
    return (z * side + y) * side + x;
}

/* The parts of the region that do not touch, not even at a corner. */
static size_t count_pieces(const rad_outline *outline, uint32_t *parent)
{
    static const int rows_before[][2] = {{-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    const rad_span *spans = outline->spans;
    size_t pieces = 0;
    for (uint32_t s = 0; s < outline->span_count; s++)
        parent[s] = s;
    for (size_t r = 0; r < FOS_COUNT(rows_before); r++)
        for (uint32_t s = 0, first = 0; s < outline->span_count; s++) {
            int64_t start =
                rank_of(spans[s].x, spans[s].y + rows_before[r][0], spans[s].z + rows_before[r][1]);
            while (rank_of(spans[first].x + spans[first].length, spans[first].y, spans[first].z) <
                   start)
                first++;
            for (uint32_t t = first;
                 rank_of(spans[t].x, spans[t].y, spans[t].z) <= start + spans[s].length; t++)
                rad_unite(parent, s, t);
        }
    for (uint32_t s = 0; s < outline->span_count; s++)
        pieces += parent[s] == s;
    return pieces;
}

int rad_diagnose_region(const rad_case *roi, const fos_image *image, rad_scratch *scratch,
                        double *values)
{
    const rad_volume *volume = &roi->volume;
    const rad_outline *outline = &roi->outline;
    const size_t *corner = outline->corner;
    double *row = RAD_TAKE(scratch, double, outline->box[0]), sums[3] = {0}, in_image[3];
    uint32_t *parent = RAD_TAKE(scratch, uint32_t, outline->span_count);
    if (scratch->failed)
        return -1;
    summary all = empty_summary();
    RAD_EACH_SPAN (span, outline) {
        rad_read_row(volume, corner[0] + span->x, corner[1] + span->y, corner[2] + span->z,
                     span->length, row);
        add_row(&all, row, span->length);
        const double middle[3] = {span->x + (span->length - 1) / 2.0, span->y, span->z};
        for (int axis = 0; axis < 3; axis++)
            sums[axis] += span->length * ((double)corner[axis] + middle[axis]);
    }
    write_summary(&all, outline->pixels, values + REGION);
    for (int axis = 0; axis < 3; axis++) {
        values[SIZE + axis] = (double)volume->size[axis];
        values[SPACING + axis] = volume->spacing[axis];
        values[CORNER + axis] = (double)corner[axis];
        values[BOX + axis] = (double)outline->box[axis];
        values[CENTRE + axis] = sums[axis] / (double)outline->pixels;
        in_image[axis] = volume->start[axis] + values[CENTRE + axis] * volume->step[axis];
    }
    fos_image_locate(image, in_image, values + PLACE);
    values[VOXELS] = (double)outline->pixels;
    values[PIECES] = (double)count_pieces(outline, parent);
    return 0;
}
