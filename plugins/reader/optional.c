/* The readers whose libraries are optional. This module needs none of them: it knows each format's
 * signature, and loads the decoder at the first such file. So the command starts without loading
 * GDCM or HDF5, and a format that was not built is still recognised, and names its package. */
#include "decoder.h"
#include "signatures.h"

typedef struct format {
    const fos_plugin *plugin;
    const char *title, *package;
    bool built;
    const fos_reader *_Atomic decoder; /* once it is loaded; it then stays so */
} format;

static const fos_reader *load_decoder(format *wanted, fos_error *error)
{
    const fos_reader *decoder = wanted->decoder;
    if (wanted->built && !decoder)
        wanted->decoder = decoder = fos_deferred(wanted->plugin, "foschia_decoder", error);
    if (wanted->built)
        return decoder;
    fos_error_set(error, "this build has no %s support; install %s and build Foschia again",
                  wanted->title, wanted->package);
    return NULL;
}

#define UNLESS_BUILT_1(package) ""
#define UNLESS_BUILT_0(package) " (not built: needs " package ")"
#define UNLESS_BUILT(built, package) UNLESS_BUILT_##built(package)

/* Defines the plugin ID_plugin. The last arguments are members of its function table. */
#define OPTIONAL_FORMAT(id, title, package, built, about, ...)                                     \
    static const fos_plugin id##_plugin;                                                           \
    static format id = {&id##_plugin, title, package, built, NULL};                                \
    static const fos_reader id##_api = {.opens_file = true, __VA_ARGS__};                          \
    static const fos_plugin id##_plugin = {FOS_READER(&id##_api), .name = #id,                     \
                                           .summary = about UNLESS_BUILT(built, package),          \
                                           .state_version = 1}

/* The same, for a format of images. */
#define OPTIONAL_READER(id, ...)                                                                   \
    static format id;                                                                              \
    static int read_##id(const fos_file *file, fos_image *image, fos_error *error)                 \
    {                                                                                              \
        const fos_reader *decoder = load_decoder(&(id), error);                                    \
        return decoder ? decoder->read_image(file, image, error) : -1;                             \
    }                                                                                              \
    OPTIONAL_FORMAT(id, __VA_ARGS__, .read_image = read_##id)

static int read_dicom_series(const char *folder, fos_image *image, fos_error *error);
static int read_dicom_mask(const char *path, const fos_mask_use *use, fos_image *mask,
                           fos_error *error);
static int read_dicom_links(fos_names paths, fos_series_links *links, fos_error *error);
static fos_sheet *read_mat_sheet(const fos_file *file, fos_error *error);
static fos_sheet *read_xlsx_sheet(const fos_file *file, fos_error *error);
static void *encode_nifti(const fos_image *image, size_t *size, fos_error *error);

OPTIONAL_READER(dicom, "DICOM", "libgdcm-dev", HAVE_GDCM,
                "DICOM series, segmentations and structure sets", .recognises = starts_as_dicom,
                .read_series = read_dicom_series, .read_mask = read_dicom_mask,
                .part_of = part_in_dicom, .read_links = read_dicom_links);
OPTIONAL_READER(mat, "MATLAB", "libmatio-dev", HAVE_MATIO,
                "MATLAB files in the layout of Cheng's release", .recognises = starts_as_mat,
                .read_sheet = read_mat_sheet);
OPTIONAL_READER(nifti, "NIfTI", "libnifti2-dev", HAVE_NIFTI,
                "NIfTI-1 and NIfTI-2 volumes, with or without gzip", .recognises = starts_as_nifti,
                .may_be_header = may_be_nifti_header, .encode = encode_nifti);
OPTIONAL_READER(nrrd, "NRRD", "libteem-dev", HAVE_TEEM,
                "NRRD volumes, and 3D Slicer's segmentations", .recognises = starts_as_nrrd,
                .may_be_header = may_be_nrrd_header);
OPTIONAL_READER(tiff, "TIFF", "libtiff-dev", HAVE_TIFF, "TIFF images and stacks of pages",
                .recognises = starts_as_tiff);
OPTIONAL_FORMAT(xlsx, "Excel", "libarchive-dev and libexpat1-dev", HAVE_XLSX,
                "Excel's .xlsx workbooks", .recognises = starts_as_workbook,
                .read_sheet = read_xlsx_sheet);

static int read_dicom_series(const char *folder, fos_image *image, fos_error *error)
{
    const fos_reader *decoder = load_decoder(&dicom, error);
    return decoder ? decoder->read_series(folder, image, error) : -1;
}

static int read_dicom_mask(const char *path, const fos_mask_use *use, fos_image *mask,
                           fos_error *error)
{
    const fos_reader *decoder = load_decoder(&dicom, error);
    return decoder ? decoder->read_mask(path, use, mask, error) : -1;
}

static int read_dicom_links(fos_names paths, fos_series_links *links, fos_error *error)
{
    const fos_reader *decoder = load_decoder(&dicom, error);
    return decoder ? decoder->read_links(paths, links, error) : -1;
}

static fos_sheet *read_mat_sheet(const fos_file *file, fos_error *error)
{
    const fos_reader *decoder = load_decoder(&mat, error);
    return decoder ? decoder->read_sheet(file, error) : NULL;
}

static fos_sheet *read_xlsx_sheet(const fos_file *file, fos_error *error)
{
    const fos_reader *decoder = load_decoder(&xlsx, error);
    return decoder ? decoder->read_sheet(file, error) : NULL;
}

static void *encode_nifti(const fos_image *image, size_t *size, fos_error *error)
{
    const fos_reader *decoder = load_decoder(&nifti, error);
    return decoder ? decoder->encode(image, size, error) : NULL;
}

/* libjpeg loads in no time, so where it was found its reader is an ordinary module. */
#if HAVE_JPEG
#define MISSING_JPEG NULL
#else
OPTIONAL_READER(jpeg, "JPEG", "libjpeg-dev", 0, "JPEG images", .recognises = starts_as_jpeg);
#define MISSING_JPEG (&jpeg_plugin)
#endif

FOS_MODULE(&dicom_plugin, &mat_plugin, &nifti_plugin, &nrrd_plugin, &tiff_plugin, &xlsx_plugin,
           MISSING_JPEG);
