/* Radiomic features of a region, under the names and conventions of PyRadiomics (van Griethuysen
 * et al. 2017) or of the IBSI (Zwanenburg et al. 2020). The steps are: normalise, resample,
 * resegment, and for each derived image filter, bin and measure.
 *
 * PyRadiomics adds 2^-52 inside logarithms and to some denominators, where this code treats the
 * zero itself. */
#include "captions.h"
#include "maps.h"
#include "mesh.h"
#include "statistics.h"

#include <foschia/extractor.h>

#include <pthread.h>

static const char *const axes[] = {"x", "y", "z", NULL};

typedef struct workspace {
    const rad_settings *settings;
    int dimensions;
    rad_columns columns;
    rad_case roi; /* the last that was measured; its outlines lie in `scratch` */
    rad_mapping mapping;
    rad_scratch scratch;
    fos_arena arena;
} workspace;

static void close_workspace(void *opened)
{
    workspace *work = opened;
    if (!work)
        return;
    rad_scratch_free(&work->scratch);
    fos_arena_free(&work->arena);
    free(work);
}

static double logs[RAD_TABULATED_LOGS];

static void tabulate_logs(void)
{
    for (int count = 1; count < RAD_TABULATED_LOGS; count++)
        logs[count] = log2(count);
}

static int set_up(workspace *work, fos_error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, tabulate_logs);
    return rad_choose_columns(&work->columns, work->settings, work->dimensions, &work->arena,
                              error);
}

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    workspace *work = calloc(1, sizeof *work);
    if (!work) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    work->settings = params;
    work->dimensions = dimensions;
    if (!set_up(work, error))
        return work;
    close_workspace(work);
    return NULL;
}

static fos_names list_features(const void *opened)
{
    const workspace *work = opened;
    return (fos_names){work->columns.names, work->columns.count};
}

static int check_geometry(const fos_image *image, const fos_region *region, int dimensions,
                          fos_error *error)
{
    if (image->channels != 1 || (dimensions == 2 && image->size[2] != 1))
        return fos_fail(error,
                        "radiomics expected one grey %s; the image has %zu slices of %zu channels",
                        dimensions == 2 ? "slice" : "volume", image->size[2], image->channels);
    for (int axis = 0; axis < 3; axis++)
        if (region->corner[axis] + region->inside.size[axis] > image->size[axis])
            return fos_fail(error, "the region reaches outside the image");
    for (int axis = 0; axis < dimensions; axis++)
        if (!(image->spacing[axis] >= 1e-9 && image->spacing[axis] <= 1e9))
            return fos_fail(error,
                            "the spacing along %c is %g, and must be from 1e-9 to 1e9 millimetres",
                            *axes[axis], image->spacing[axis]);
    return 0;
}

static int take_case(workspace *work, const fos_image *image, const fos_region *region,
                     rad_case *roi, fos_error *error)
{
    work->scratch.taken = 0;
    work->scratch.failed = false;
    if (check_geometry(image, region, work->dimensions, error))
        return -1;
    *roi = (rad_case){
        .settings = work->settings,
        .logs = logs,
        .cubes =
            work->dimensions == 3 ? rad_cubes_of(work->settings->convention == RAD_IBSI) : NULL,
        .flat_axis = rad_flat_axis(work->settings, work->dimensions),
        .barred = rad_barred_axes(work->settings, work->dimensions),
        .volume = rad_volume_of(image->type, image->pixels, image->size, image->spacing),
        .outline.inside = region->inside.pixels};
    roi->volume.integers = image->integers;
    if (work->dimensions == 2)
        roi->volume.spacing[2] = 1;
    for (int axis = 0; axis < 3; axis++) {
        roi->outline.corner[axis] = region->corner[axis];
        roi->outline.box[axis] = region->inside.size[axis];
    }
    return rad_trace(&roi->outline, &work->scratch) ? fos_fail_memory(error) : 0;
}

static int diagnose(workspace *work, rad_step step, const fos_image *image, fos_error *error)
{
    double *values = work->columns.diagnostics[step];
    if (!work->columns.diagnoses[step])
        return 0;
    bool failed =
        (step != RAD_AS_GIVEN && rad_diagnose_image(&work->roi.volume, &work->scratch, values)) ||
        rad_diagnose_region(&work->roi, image, &work->scratch, values);
    return failed ? fos_fail_memory(error) : 0;
}

static int prepare(workspace *work, const fos_image *image, rad_case *roi, fos_error *error)
{
    const rad_settings *s = work->settings;
    rad_scratch *scratch = &work->scratch;
    rad_volume *volume = &roi->volume;
    rad_outline *outline = &roi->outline;
    bool resamples = json_array_size(s->resample);
    bool resegments = rad_resegments(s);
    bool diagnoses = work->columns.diagnoses[RAD_AS_GIVEN];
    bool reads = work->columns.agendas[0].count || resegments || diagnoses;

    if (!resamples && rad_check_extent(outline, s, "", error))
        return FOS_ABSENT;
    /* As in PyRadiomics, the image is described before normalisation, and the region after. */
    if (diagnoses && rad_diagnose_image(volume, scratch, work->columns.diagnostics[RAD_AS_GIVEN]))
        return fos_fail_memory(error);
    if (reads && (rad_check_finite(volume, outline, work->dimensions, scratch, error) ||
                  (s->normalize && rad_normalise(volume, image, s, scratch, error))))
        return -1;
    if (diagnose(work, RAD_AS_GIVEN, image, error))
        return -1;
    if (resamples) {
        if (rad_resample(volume, outline, image, s, reads, scratch, error))
            return -1;
        if (rad_check_extent(outline, s, "after resampling, ", error))
            return FOS_ABSENT;
    } else if (s->crop && s->convention == RAD_PYRADIOMICS) {
        rad_crop(volume, outline, (size_t)s->padding);
    }
    if (diagnose(work, RAD_RESAMPLED, image, error))
        return -1;
    roi->shape = *outline;
    if (resegments) {
        if (rad_resegment(volume, outline, s, scratch, error))
            return -1;
        if (rad_check_extent(outline, s, "after resegmentation, ", error))
            return FOS_ABSENT;
        if (s->resegment_shape)
            roi->shape = *outline;
    }
    return diagnose(work, RAD_RESEGMENTED, image, error);
}

static int run_stage(const rad_case *roi, rad_agenda *agenda, rad_stage stage, rad_scratch *scratch,
                     fos_error *error)
{
    for (rad_job *job = agenda->jobs; job < agenda->jobs + agenda->count; job++)
        if (job->family->needs == stage && rad_run_job(roi, job, scratch))
            return fos_fail_memory(error);
    return 0;
}

static int measure_shape(const rad_case *roi, rad_agenda *agenda, rad_scratch *scratch,
                         fos_error *error)
{
    for (size_t i = 0; i < agenda->count; i++)
        if (agenda->jobs[i].family == &rad_shape2d && roi->shape.box[roi->flat_axis] > 1)
            return fos_fail(error,
                            "shape2D needs a region in one slice, and this one spans %zu along %c; "
                            "choose the 3D shape in its place",
                            roi->shape.box[roi->flat_axis], *axes[roi->flat_axis]);
    return run_stage(roi, agenda, RAD_OUTLINE, scratch, error);
}

static bool needs(const rad_agenda *agenda, rad_stage stage)
{
    for (size_t i = 0; i < agenda->count; i++)
        if (agenda->jobs[i].family->needs >= stage)
            return true;
    return false;
}

static void leave_undefined(rad_agenda *agenda)
{
    for (rad_job *job = agenda->jobs; job < agenda->jobs + agenda->count; job++)
        for (size_t i = 0; i < RAD_MAX_MEASURES; i++)
            job->result.separate[i] = job->result.merged[i] = NAN;
}

/* Sets the case's intensities and binning. It may return RAD_TOO_SMALL. */
static int derive(rad_case *roi, const rad_image *image, rad_scratch *scratch, fos_error *error)
{
    double *values = RAD_TAKE(scratch, double, roi->outline.pixels);
    size_t taken = scratch->taken;
    int status = values ? image->derive(image, &roi->volume, &roi->outline, scratch, values) : -1;
    scratch->taken = taken;
    if (status)
        return status == RAD_TOO_SMALL ? status : fos_fail_memory(error);
    roi->binning = image->binning;
    return rad_survey_region(values, roi->outline.pixels, &roi->intensities, error);
}

static int measure_image(workspace *work, size_t index, fos_error *error)
{
    rad_case *roi = &work->roi;
    rad_scratch *scratch = &work->scratch;
    rad_agenda *agenda = &work->columns.agendas[index];
    int status = derive(roi, &work->columns.images[index], scratch, error);
    if (status == RAD_TOO_SMALL) {
        leave_undefined(agenda);
        return 0;
    }
    if (status || run_stage(roi, agenda, RAD_INTENSITIES, scratch, error))
        return -1;
    if (!needs(agenda, RAD_LEVELS))
        return 0;
    if (rad_bin(roi, scratch, error) || run_stage(roi, agenda, RAD_LEVELS, scratch, error))
        return -1;
    rad_scratch_retire(scratch, roi->intensities.of);
    if (run_stage(roi, agenda, RAD_TEXTURE, scratch, error))
        return -1;
    return roi->grid.is_flat && needs(agenda, RAD_TEXTURE) ? FOS_REMARK : 0;
}

static int map_image(workspace *work, size_t index, fos_error *error)
{
    rad_case *roi = &work->roi;
    int status = derive(roi, &work->columns.images[index], &work->scratch, error);
    bool is_derived = status == 0;
    if (status < 0 || (is_derived && rad_bin(roi, &work->scratch, error)))
        return work->settings->masked
                   ? -1
                   : fos_fail_at(error, "with its surroundings, which masked = false adds to the "
                                        "region");
    if (rad_map_image(&work->mapping, is_derived ? roi : NULL, index, &work->scratch, error))
        return -1;
    return is_derived && roi->grid.is_flat && needs(&work->columns.agendas[index], RAD_TEXTURE)
               ? FOS_REMARK
               : 0;
}

static int remark_on_one_level(const rad_case *roi, const rad_image *image, fos_error *error)
{
    const char *where = image->derive == rad_derive_original ? "" : " in a derived image";
    if (roi->intensities.least == roi->intensities.most)
        return fos_remark(error, "the region has one intensity%s, so its texture says nothing",
                          where);
    return fos_remark(error,
                      "the bin width leaves the region one grey level%s, so its texture says "
                      "nothing (lower bin_width, or give a bin_count)",
                      where);
}

/* `visit` returns FOS_REMARK where the region has one grey level. */
static int visit_images(workspace *work, int (*visit)(workspace *, size_t, fos_error *),
                        fos_error *error)
{
    const rad_columns *columns = &work->columns;
    size_t taken = work->scratch.taken;
    int status = 0;
    for (size_t i = 0; i < columns->image_count; i++, work->scratch.taken = taken) {
        const rad_image *derived = &columns->images[i];
        int visited = columns->agendas[i].count ? visit(work, i, error) : 0;
        if (visited == FOS_REMARK && !status)
            status = remark_on_one_level(&work->roi, derived, error);
        if (visited < 0)
            return derived->derive == rad_derive_original
                       ? -1
                       : fos_fail_at(error, "in the image %s", derived->name);
    }
    return status;
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *work = opened;
    rad_columns *columns = &work->columns;
    rad_scratch *scratch = &work->scratch;
    rad_case *roi = &work->roi;
    if (take_case(work, image, region, roi, error))
        return -1;
    int status = prepare(work, image, roi, error);
    if (status)
        return status;
    if (measure_shape(roi, &columns->shape, scratch, error))
        return -1;
    status = visit_images(work, measure_image, error);
    for (size_t i = 0; status >= 0 && i < columns->count; i++)
        values[i] = *columns->sources[i];
    return status;
}

static bool has_map(const void *opened, size_t feature)
{
    const workspace *work = opened;
    return work->columns.meanings[feature].family->is_local;
}

static int map(void *opened, const fos_image *image, const fos_region *region,
               const fos_map_sink *sink, fos_error *error)
{
    workspace *work = opened;
    if (take_case(work, image, region, &work->roi, error))
        return -1;
    int status = prepare(work, image, &work->roi, error);
    if (status)
        return status;
    work->mapping = (rad_mapping){.columns = &work->columns, .sink = sink};
    status = rad_start_mapping(&work->mapping, &work->roi, image, &work->scratch, error)
                 ? -1
                 : visit_images(work, map_image, error);
    rad_end_mapping(&work->mapping);
    return status;
}

static void write_caption(const void *opened, size_t feature, fos_caption *caption)
{
    const workspace *work = opened;
    rad_caption(&work->columns.meanings[feature], work->settings, caption);
}

static int mark_zone(void *opened, const fos_image *image, const fos_region *region, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    (void)region, (void)error;
    const workspace *work = opened;
    rad_mark(&work->columns.meanings[feature], &work->roi, image, slice, marks);
    return 0;
}

static const char *const conventions[] = {"pyradiomics", "ibsi", NULL};
static const char *const extents[] = {"image", "brain", "nonzero", NULL};
static const char *const modes[] = {"absolute", "relative", "sigma", NULL};
static const char *const norms[] = {"none", "equal", "manhattan", "euclidean", "infinity", NULL};

#define LIST(field, type, value, about)                                                            \
    FOS_PARAM(rad_settings, field, type, about, .preset = (value))

static const fos_param schema[] = {
    FOS_CHOICES(rad_settings, families, rad_family_choices, "the families of features to compute"),
    LIST(features, FOS_TYPE_NAMES, "[\"all\"]",
         "single features or whole families among those, as in glcm_Contrast or shape2D; "
         "diagnostics adds columns on the grid and the region"),
    FOS_CHOICE(rad_settings, convention, "pyradiomics", conventions,
               "whose features, names and rules to follow; under \"ibsi\", normalize is false and "
               "bin_count is 32 unless they or a bin_width are given"),
    FOS_CHOICES(rad_settings, aggregations, rad_aggregation_choices,
                "under the IBSI: texture by slice, with the slices pooled, or across them"),

    FOS_BOOLEAN(rad_settings, normalize, true, "z-score the intensities"),
    FOS_CHOICE(rad_settings, normalize_over, "image", extents,
               "the pixels whose mean and deviation do so; \"image\" includes the background"),
    FOS_NUMBER(rad_settings, normalize_scale, 100, 1e-6, 1e6,
               "their standard deviation after normalisation"),
    FOS_NUMBER(rad_settings, normalize_clip, 0, 0, 1e6,
               "clamp z-scores to this many deviations; 0 for no limit"),

    LIST(resample, FOS_TYPE_DATA, "[]",
         "a new spacing in millimetres along x, y and z, or one for all; 0 keeps an axis"),
    FOS_CHOICE(rad_settings, interpolator, "bspline", rad_interpolators,
               "how intensities are resampled"),
    FOS_BOOLEAN(rad_settings, crop, false,
                "show filters only the region's box and its padding, as resampling does"),
    FOS_INTEGER(rad_settings, padding, 5, 0, 1000,
                "the pixels kept around the region's box after resampling or cropping"),

    LIST(resegment, FOS_TYPE_DATA, "[]",
         "keep the region's pixels from this value up, or between two, after any normalisation"),
    FOS_CHOICE(rad_settings, resegment_mode, "absolute", modes,
               "those are intensities, shares of the maximum, or deviations from the mean"),
    FOS_NUMBER(rad_settings, resegment_outliers, 0, 0, 1e6,
               "then drop what lies this many deviations from the mean; 0 for nothing"),
    FOS_BOOLEAN(rad_settings, resegment_shape, false, "measure the shape after resegmentation"),

    LIST(images, FOS_TYPE_NAMES, "[\"original\"]",
         "out of original, log, wavelet, square, squareroot, logarithm, exponential, gradient, "
         "lbp2d and lbp3d"),
    LIST(sigma, FOS_TYPE_DATA, "[]", "the widths of the Laplacians of Gaussian, in millimetres"),
    FOS_CHOICE(rad_settings, wavelet, "coif1", rad_wavelet_names, "by its name in PyWavelets"),
    FOS_INTEGER(rad_settings, wavelet_levels, 1, 1, RAD_MAX_SPLITS,
                "how often the smooth band is split"),
    FOS_INTEGER(rad_settings, wavelet_start, 0, 0, RAD_MAX_SPLITS,
                "splits before those, whose bands are dropped"),
    FOS_BOOLEAN(rad_settings, gradient_spacing, true,
                "the gradient is per millimetre, and not per pixel"),
    FOS_NUMBER(rad_settings, lbp2d_radius, 1, 1e-3, 100,
               "of the circle that a local binary pattern samples within a slice, in pixels"),
    FOS_INTEGER(rad_settings, lbp2d_samples, 8, 1, RAD_MAX_PLANE_SAMPLES, "on that circle"),
    FOS_CHOICE(rad_settings, lbp2d_method, "uniform", rad_pattern_methods,
               "how they become a number, by its name in scikit-image"),
    FOS_NUMBER(rad_settings, lbp3d_radius, 1, 1e-3, 100,
               "of the sphere that a local binary pattern samples in a volume, in voxels"),
    FOS_INTEGER(rad_settings, lbp3d_subdivisions, 1, 0, 4,
                "of the icosahedron whose vertices are those samples"),
    FOS_INTEGER(rad_settings, lbp3d_levels, 2, 1, RAD_MAX_DEGREES,
                "the degrees of spherical harmonics, each of which gives an image"),

    FOS_NUMBER(rad_settings, bin_width, 5, 1e-9, 1e9,
               "the width of a grey level, in intensity after any normalisation"),
    FOS_INTEGER(rad_settings, bin_count, 0, 0, RAD_MAX_LEVELS,
                "a fixed number of grey levels in place of a width; 0 for none"),
    FOS_NUMBER(rad_settings, shift, 300, -1e9, 1e9,
               "added to intensities in PyRadiomics' Energy, TotalEnergy and RootMeanSquared; "
               "0 when normalize is false, unless it is given"),
    LIST(per_image, FOS_TYPE_DATA, "[]",
         "those three for some of the images, as in { log = { bin_width = 2 } }"),
    FOS_NUMBER(rad_settings, ivh_bin_width, 0, 0, 1e9,
               "bins of the IBSI's intensity-volume histogram, by width"),
    FOS_INTEGER(rad_settings, ivh_bin_count, 0, 0, 1000000,
                "or by number; with neither, whole intensities stay and others get 1000"),

    FOS_BOOLEAN(rad_settings, force_2d, false,
                "keep texture and wavelets within a volume's slices"),
    FOS_CHOICE(rad_settings, force_2d_axis, "z", axes, "the axis that crosses those slices"),
    FOS_BOOLEAN(rad_settings, force_1d, false,
                "force_2d keeps those of a 2D image within its rows, as in PyRadiomics"),
    LIST(distances, FOS_TYPE_DATA, "[1]", "in pixels, to the neighbours in glcm, gldm and ngtdm"),
    FOS_CHOICE(rad_settings, weighting, "none", norms,
               "merge the directions of glcm and glrlm, weighted by this norm of their length"),
    FOS_INTEGER(rad_settings, gldm_alpha, 0, 0, RAD_MAX_LEVELS,
                "how many grey levels a dependent neighbour may differ by"),

    FOS_INTEGER(rad_settings, radius, 1, 1, RAD_MAX_RADIUS,
                "in maps: the pixels that a window reaches on each side of its centre"),
    FOS_BOOLEAN(rad_settings, masked, true, "in maps: a window holds only the region's pixels"),
    FOS_TEXT(rad_settings, outside, "0", "in maps: the value outside the region, a number or nan"),

    FOS_INTEGER(rad_settings, label, 0, 0, 2147483647,
                "the mask's label, unless the data set chooses one; 0 for no preference",
                .role = FOS_ROLE_LABEL),
    FOS_BOOLEAN(rad_settings, correct_mask, true,
                "resample a mask that is on another grid; otherwise it is refused",
                .role = FOS_ROLE_REGRID),
    FOS_BOOLEAN(rad_settings, one_slice_3d, false,
                "measure a volume of one slice in 3D, as PyRadiomics does, and not as a 2D image",
                .role = FOS_ROLE_VOLUME),
    FOS_INTEGER(rad_settings, min_dimensions, 2, 1, 3,
                "the axes along which a region must span at least 2 pixels"),
    FOS_INTEGER(rad_settings, min_size, 2, 2, 2147483647, "the fewest pixels in a region"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .caption = write_caption,
                                  .mark = mark_zone,
                                  .has_map = has_map,
                                  .map = map};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),
    .name = "radiomics",
    .summary = "PyRadiomics' or the IBSI's features of shape, intensity and texture, in 2D and 3D",
    .companion = "extractor/radiomics/companion",
    FOS_SCHEMA(rad_settings, schema),
    .check = rad_check_settings,
    .state_version = 1,
};

FOS_MODULE(&plugin);
