/* What the feature families share. A case is prepared once for each derived image, in stages that
 * each add to the one before, and only as far as the chosen features need. */
#ifndef RADIOMICS_H
#define RADIOMICS_H

#include "volume.h"

enum {
    RAD_MAX_MEASURES = 36,
    RAD_TABULATED_LOGS = 4096,
    RAD_MAX_DIRECTIONS =
        (2 * RAD_MAX_DISTANCE + 1) * (2 * RAD_MAX_DISTANCE + 1) * (2 * RAD_MAX_DISTANCE + 1) / 2,
    RAD_BATCH = 4096, /* pixels that are listed at a time; a batch ends with a whole span */
};

/* Of a ball of 1 cm^3, in millimetres. */
#define RAD_PEAK_RADIUS 6.203504908994

typedef enum rad_stage {
    RAD_OUTLINE,
    RAD_INTENSITIES,
    RAD_LEVELS,
    RAD_TEXTURE, /* the intensities are gone */
} rad_stage;

typedef struct rad_intensities {
    const double *of; /* each pixel of the region */
    size_t count;
    double least, most;
    bool is_sorted;
} rad_intensities;

/* The box as grey levels, with a border. A neighbour is a fixed step away, so texture code knows
 * neither coordinates nor edges. A vector of lanes may be read from any neighbour on. */
typedef struct rad_grid {
    const uint16_t *level; /* of each cell: from 1 in the region, and 0 outside it */
    size_t cells;
    size_t origin, stride[3]; /* see rad_cell */
    size_t levels;            /* the highest level, plus 1: the length of an array by level */
    size_t low, end;          /* none is below the first, or from the second on */
    const double *histogram;
    bool is_flat; /* the whole region has one level */
} rad_grid;

/* The levels of FOS_LANES cells in a row, at any address. A comparison gives -1 or 0. Sums over
 * neighbours use this, since GCC would interleave two plain loops and then vectorise neither. */
typedef int16_t rad_levels
    __attribute__((vector_size(FOS_LANES * sizeof(int16_t)), aligned(2), may_alias));

typedef struct rad_direction {
    int offset[3];
    size_t step; /* in cells */
} rad_direction;

/* One of each pair of opposite neighbours, by ascending step. */
typedef struct rad_directions {
    const rad_direction *items;
    size_t count;
} rad_directions;

/* A family may be handed one slice of a case, or one window, as if it were the whole. */
typedef struct rad_case {
    const rad_settings *settings;
    const double *logs;            /* see rad_log2 */
    const struct rad_cubes *cubes; /* in 3D */
    int flat_axis;                 /* as from rad_flat_axis */
    unsigned barred;               /* as from rad_barred_axes */
    uint64_t wanted; /* a bit for each measure that is read; the rest may be skipped */

    rad_volume volume;
    rad_outline shape, outline; /* before and after resegmentation */
    rad_binning binning;
    rad_intensities intensities;      /* from RAD_INTENSITIES on */
    rad_grid grid;                    /* from RAD_LEVELS on */
    rad_directions adjacent, distant; /* from RAD_TEXTURE on: at 1, and at `distances` */
} rad_case;

int rad_bin(rad_case *roi, rad_scratch *scratch, fos_error *error);

/* The cells, origin and strides of a grid for the outline's box. */
rad_grid rad_lay_out(const rad_case *roi);

/* Lists `adjacent` and `distant` by the grid's strides. It may fail `scratch`. */
void rad_list_directions(rad_case *roi, rad_scratch *scratch);

/* Lists, from `*next` on, a batch of the region's cells whose neighbour has the same level, and
 * returns how many. Runs and zones are made of these links, and most pixels have none. */
size_t rad_list_links(const rad_case *roi, size_t step, const rad_span **next, uint32_t *from);

/* The room that a batch needs. */
FOS_INLINE size_t rad_batch_capacity(const rad_case *roi)
{
    return RAD_BATCH + roi->outline.box[0] + FOS_LANES;
}

FOS_INLINE size_t rad_cell(const rad_grid *grid, const rad_span *span)
{
    return grid->origin + span->x + span->y * grid->stride[1] + span->z * grid->stride[2];
}

/* The entries that are not 0, by row and then by column; a window's co-occurrences come in any
 * order. Weights make counts fractional. */
typedef struct rad_entry {
    uint32_t row, column;
    double count;
} rad_entry;

typedef struct rad_matrix {
    const rad_entry *entries;
    size_t count;
} rad_matrix;

typedef struct rad_feature {
    const char *name;
    int measure; /* its index in what the family measures */
} rad_feature;

/* A measure in plain words, as in a fos_caption. */
typedef struct rad_label {
    const char *text, *unit; /* the latter may be NULL */
} rad_label;

/* A family's features under one convention. The last `optional` come only when asked by name. */
typedef struct rad_naming {
    const char *prefix;
    const rad_feature *features;
    size_t count, optional;
} rad_naming;

#define RAD_NAMING(prefix, rows, optional)                                                         \
    {                                                                                              \
        prefix, rows, FOS_COUNT(rows), optional                                                    \
    }

struct rad_strip;

/* A family either measures a case, or counts a matrix for each direction and describes those. Each
 * function fails only for lack of memory, and adds to `sums`, which has RAD_MAX_MEASURES numbers.
 */
typedef struct rad_family {
    rad_naming names[RAD_CONVENTIONS];
    const rad_label *labels; /* by measure */
    rad_stage needs;
    const struct rad_family *part_of; /* if set, that family measures these features too */
    /* `sums` starts as zeros. */
    int (*measure)(const rad_case *roi, rad_scratch *scratch, double *sums);

    bool distant; /* its directions follow `distances` */
    int (*count)(const rad_case *roi, const rad_direction *direction, rad_scratch *scratch,
                 rad_matrix *matrix);
    /* The matrix is not empty. */
    int (*describe)(const rad_case *roi, rad_matrix matrix, rad_scratch *scratch, double *sums);
    /* Of a matrix in a weighted merge, from the length of its direction in millimetres. */
    double (*weight)(double length);

    bool is_local; /* it means something in a window, and so has maps */
    /* Optional. Measures each window of a strip under PyRadiomics' convention; see strip.h. */
    int (*slide)(rad_case *window, const struct rad_strip *strip, rad_scratch *scratch);
} rad_family;

extern const rad_family rad_shape2d, rad_shape3d, rad_morphology, rad_autocorrelation, rad_peaks,
    rad_firstorder, rad_statistics, rad_histogram, rad_volume_histogram, rad_glcm, rad_gldm,
    rad_glrlm, rad_glszm, rad_gldzm, rad_ngtdm;

/* IBSI's 2D, 2.5D and 3D: in each slice alone, within slices but counted together, or across. */
typedef enum rad_aggregation {
    RAD_BY_SLICE,
    RAD_POOLED,
    RAD_ACROSS,
    RAD_AGGREGATIONS
} rad_aggregation;

/* Means over the slices and directions that have a matrix; NaN where none has. */
typedef struct rad_result {
    double separate[RAD_MAX_MEASURES]; /* of a matrix for each direction, or of the only one */
    double merged[RAD_MAX_MEASURES];   /* of the directions' sum */
} rad_result;

/* One family, measured once for all its columns. */
typedef struct rad_job {
    const rad_family *family;
    rad_aggregation aggregation;
    uint64_t separate, merged; /* a bit for each measure that some column reads */
    rad_result result;
} rad_job;

/* Fails only for lack of memory. */
int rad_run_job(const rad_case *roi, rad_job *job, rad_scratch *scratch);

FOS_INLINE bool rad_wants(const rad_case *roi, int measure)
{
    return roi->wanted >> measure & 1;
}

FOS_INLINE bool rad_is_ibsi(const rad_case *roi)
{
    return roi->settings->convention == RAD_IBSI;
}

/* With log 0 = 0, as entropies need. */
FOS_INLINE double rad_log2(const rad_case *roi, double count)
{
    return count < RAD_TABULATED_LOGS && count == (int)count ? roi->logs[(int)count] : log2(count);
}

/* Whether counts with this total are all in `logs`, so that a loop need not test each. */
FOS_INLINE bool rad_has_logs(const rad_case *roi, double total)
{
    return total < RAD_TABULATED_LOGS && roi->settings->weighting == RAD_UNMERGED;
}

FOS_INLINE double rad_known_log2(const rad_case *roi, double count, bool has_logs)
{
    return has_logs ? roi->logs[(int)count] : rad_log2(roi, count);
}

/* -sum p log2 p, from the total of some counts c and the sum of c log2 c. */
FOS_INLINE double rad_entropy(const rad_case *roi, double total, double weighted_logs)
{
    return (total * rad_log2(roi, total) - weighted_logs) / total;
}

FOS_INLINE double rad_sum_lanes(const double lanes[FOS_LANES])
{
    double half[FOS_LANES / 2], quarter[FOS_LANES / 4];
    for (size_t i = 0; i < FOS_COUNT(half); i++)
        half[i] = lanes[i] + lanes[i + FOS_COUNT(half)];
    for (size_t i = 0; i < FOS_COUNT(quarter); i++)
        quarter[i] = half[i] + half[i + FOS_COUNT(quarter)];
    double sum = 0;
    for (size_t i = 0; i < FOS_COUNT(quarter); i++)
        sum += quarter[i];
    return sum;
}

#endif
