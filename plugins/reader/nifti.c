/* NIfTI-1 and NIfTI-2, in one file or as a .hdr and .img pair, with or without gzip. libnifti gives
 * the headers' layouts and the quaternion arithmetic. Its own loader is not used, because it goes
 * by a file's name, fills a short file with zeros, and turns NaN into 0.
 *
 * The sform places the image, or the qform where the sform is unset or unusable. A qform that
 * differs is kept as its rival, since ITK often prefers it. NIfTI's world is
 * RAS, so its first two coordinates change sign. */
#include "array.h"
#include "decoder.h"
#include "signatures.h"

#include <isa-l/igzip_lib.h>
#include <math.h>
#include <nifti2_io.h>
#include <unistd.h>

static const double TO_LPS[3] = {-1, -1, 1};

/* Four bytes after a header say whether extensions follow. */
enum { EXTENDER_BYTES = 4 };

static const struct {
    int code;
    number type;
    size_t colours;
} datatypes[] = {
    {DT_UINT8, NUMBER_UINT8, 1},     {DT_INT8, NUMBER_INT8, 1},     {DT_UINT16, NUMBER_UINT16, 1},
    {DT_INT16, NUMBER_INT16, 1},     {DT_UINT32, NUMBER_UINT32, 1}, {DT_INT32, NUMBER_INT32, 1},
    {DT_UINT64, NUMBER_UINT64, 1},   {DT_INT64, NUMBER_INT64, 1},   {DT_FLOAT32, NUMBER_FLOAT32, 1},
    {DT_FLOAT64, NUMBER_FLOAT64, 1}, {DT_RGB24, NUMBER_UINT8, 3},   {DT_RGBA32, NUMBER_UINT8, 4},
};

/* What is needed of either version's header. */
typedef struct header {
    size_t bytes;
    bool swapped, one_file;
    int64_t dim[8];
    int datatype, units, qform_code, sform_code;
    double pixdim[4], offset, slope, intercept, quaternion[3], shift[3], rows[3][4];
} header;

/* clang-format off */
#define EIGHT(a) {(a)[0], (a)[1], (a)[2], (a)[3], (a)[4], (a)[5], (a)[6], (a)[7]}
#define FOUR(a) {(a)[0], (a)[1], (a)[2], (a)[3]}
#define HEADER_FROM(h) (header){ \
    .bytes = sizeof(h), .one_file = NIFTI_ONEFILE(h), .dim = EIGHT((h).dim), \
    .datatype = (h).datatype, .units = XYZT_TO_SPACE((h).xyzt_units), \
    .qform_code = (h).qform_code, .sform_code = (h).sform_code, .pixdim = FOUR((h).pixdim), \
    .offset = (double)(h).vox_offset, .slope = (h).scl_slope, .intercept = (h).scl_inter, \
    .quaternion = {(h).quatern_b, (h).quatern_c, (h).quatern_d}, \
    .shift = {(h).qoffset_x, (h).qoffset_y, (h).qoffset_z}, \
    .rows = {FOUR((h).srow_x), FOUR((h).srow_y), FOUR((h).srow_z)}}
/* clang-format on */

static int read_header(const fos_file *file, header *found, fos_error *error)
{
    union {
        int32_t bytes;
        nifti_1_header one;
        nifti_2_header two;
    } raw = {0};
    size_t size = peek_content(file, &raw, sizeof raw);
    bool swapped = raw.bytes != sizeof raw.one && raw.bytes != sizeof raw.two;
    bool is_two =
        (swapped ? __builtin_bswap32((uint32_t)raw.bytes) : (uint32_t)raw.bytes) == sizeof raw.two;
    if (size < (is_two ? sizeof raw.two : sizeof raw.one))
        return fos_fail(
            error, "the file is truncated or corrupt within its header; copy or export it again");
    if (is_two ? NIFTI_VERSION(raw.two) != 2 : NIFTI_VERSION(raw.one) != 1)
        return fos_fail(error,
                        "this is an Analyze header, or a damaged NIfTI one, and does not tell "
                        "left from right; convert the image to NIfTI");
    if (swapped)
        swap_nifti_header(&raw, is_two ? 2 : 1);
    *found = is_two ? HEADER_FROM(raw.two) : HEADER_FROM(raw.one);
    found->swapped = swapped;
    return 0;
}

static int shape(const header *from, array *numbers, fos_image *image, fos_error *error)
{
    size_t kind = 0, size[3] = {1, 1, 1}, volumes = 1;
    while (kind < FOS_COUNT(datatypes) && datatypes[kind].code != from->datatype)
        kind++;
    if (kind == FOS_COUNT(datatypes))
        return fos_fail(error,
                        "its voxels are of type %d (%s); save them as integers or real floats",
                        from->datatype, nifti_datatype_string(from->datatype));
    if (from->dim[0] < 1 || from->dim[0] > 7)
        return fos_fail(error, "its header is damaged: it gives %lld dimensions; export it again",
                        (long long)from->dim[0]);
    for (int axis = 0; axis < from->dim[0]; axis++) {
        int64_t length = from->dim[axis + 1];
        if (length < 1 || length > FOS_MAX_IMAGE_SIDE)
            return fos_fail(error, "axis %d has a length of %lld; the limits are 1 and %d",
                            axis + 1, (long long)length, FOS_MAX_IMAGE_SIDE);
        *(axis < 3 ? &size[axis] : &volumes) *= (size_t)length;
    }
    size_t colours = datatypes[kind].colours;
    if (colours > 1 && volumes > 1)
        return fos_fail(error, "it holds several volumes in colour; save one, in grey");
    numbers->stored.type = datatypes[kind].type;
    numbers->stored.swapped = from->swapped;
    numbers->planar = volumes > 1;
    if (colours == 1 && isfinite(from->slope) && from->slope != 0) {
        numbers->stored.slope = from->slope;
        numbers->stored.intercept = isfinite(from->intercept) ? from->intercept : 0;
        numbers->stored.rescaled = from->slope != 1 || numbers->stored.intercept != 0;
    }
    if (voxels_start(&numbers->stored, image, size, colours * volumes, error))
        return -1;
    image->has_depth = from->dim[0] >= 3;
    image->stacked = volumes > 1;
    return 0;
}

static double millimetres(const header *from)
{
    return from->units == NIFTI_UNITS_METER ? 1e3 : from->units == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

typedef struct placing {
    double origin[3], steps[9];
} placing;

static placing from_rows(const header *from, const double *rows)
{
    placing made;
    for (size_t k = 0; k < 3; k++) {
        made.origin[k] = TO_LPS[k] * millimetres(from) * rows[4 * k + 3];
        for (size_t axis = 0; axis < 3; axis++)
            made.steps[3 * axis + k] = TO_LPS[k] * millimetres(from) * rows[4 * k + axis];
    }
    return made;
}

/* By more than their rounding. */
static bool disagree(const placing *a, const placing *b)
{
    bool differs = false;
    for (int k = 0; k < 9; k++)
        differs |= fabs(a->steps[k] - b->steps[k]) > 1e-4 ||
                   fabs(a->origin[k / 3] - b->origin[k / 3]) > 1e-2;
    return differs;
}

static int place(const header *from, fos_image *image, fos_error *error)
{
    double spacing[3];
    bool has_spacing = true;
    for (int axis = 0; axis < 3; axis++) {
        spacing[axis] = fabs(from->pixdim[axis + 1]);
        bool usable = isnormal(spacing[axis]);
        has_spacing &= usable || image->size[axis] == 1;
        spacing[axis] = usable ? spacing[axis] : 1;
    }
    const double *q = from->quaternion, *shift = from->shift;
    nifti_dmat44 rows =
        nifti_quatern_to_dmat44(q[0], q[1], q[2], shift[0], shift[1], shift[2], spacing[0],
                                spacing[1], spacing[2], from->pixdim[0]);
    placing sform = from_rows(from, (const double *)from->rows);
    placing qform = from_rows(from, (const double *)rows.m);
    bool placed = from->sform_code > 0 && !fos_image_place(image, sform.origin, sform.steps, error);
    if (!placed && from->qform_code > 0) {
        if (!has_spacing)
            return fos_fail(
                error, "its geometry is damaged: a voxel's size is %g x %g x %g; export it again",
                from->pixdim[1], from->pixdim[2], from->pixdim[3]);
        placed = !fos_image_place(image, qform.origin, qform.steps, error);
    } else if (placed && from->qform_code > 0 && has_spacing && disagree(&sform, &qform)) {
        image->rival.given = true;
        memcpy(image->rival.origin, qform.origin, sizeof qform.origin);
        memcpy(image->rival.steps, qform.steps, sizeof qform.steps);
    }
    if (!placed && (from->sform_code > 0 || from->qform_code > 0))
        return -1;
    /* An oblique sform's lengths carry rounding, which the stated spacing does not. */
    for (int axis = 0; has_spacing && axis < 3; axis++)
        if (!placed || fabs(spacing[axis] * millimetres(from) / image->spacing[axis] - 1) < 1e-5)
            image->spacing[axis] = spacing[axis] * millimetres(from);
    image->has_spacing = placed || has_spacing;
    return 0;
}

static int open_pair(const char *path, array *numbers, fos_error *error)
{
    partner data;
    if (!find_partner(path, ".hdr", ".img", &data))
        return fos_fail(error,
                        "this is a header without voxels; name it NAME.hdr, beside NAME.img");
    numbers->gzipped = data.gzipped;
    size_t size;
    int descriptor = array_open(data.path, &size, error);
    return descriptor < 0 ? fos_fail_at(error, "its voxels' file %s", data.path) : descriptor;
}

static int read_from_header(const fos_file *file, fos_image *image, fos_error *error)
{
    header found;
    array numbers = {.stored.as_mask = file->as_mask, .gzipped = starts_as_gzip(file)};
    if (read_header(file, &found, error) || shape(&found, &numbers, image, error) ||
        place(&found, image, error))
        return -1;
    if (!(found.offset >= 0 && found.offset <= (double)FOS_MAX_FILE_BYTES))
        return fos_fail(error,
                        "its header is damaged: the voxels start at byte %g; export it again",
                        found.offset);
    size_t start = (size_t)found.offset, size;
    if (found.one_file && start < found.bytes) /* some writers leave it at 0 */
        start = found.bytes + EXTENDER_BYTES;
    numbers.descriptor = found.one_file ? array_open(file->path, &size, error)
                                        : open_pair(file->path, &numbers, error);
    if (numbers.descriptor < 0)
        return -1;
    *(numbers.gzipped ? &numbers.skip : &numbers.offset) = start;
    int status = array_read(&numbers, image, error);
    close(numbers.descriptor);
    return status;
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    partner beside;
    if (!is_voxels_of_pair(file, &beside))
        return read_from_header(file, image, error);
    unsigned char start[FOS_FILE_START_BYTES + 1] = {0};
    fos_file other = {.path = beside.path, .bytes = start, .as_mask = file->as_mask};
    size_t size;
    int status = array_read_start(beside.path, start, FOS_FILE_START_BYTES, &size, error);
    if (status == 0) {
        other.size = size < FOS_FILE_START_BYTES ? size : FOS_FILE_START_BYTES;
        status = read_from_header(&other, image, error);
    }
    return status ? fos_fail_at(error, "its header %s", beside.path) : 0;
}

static void write_place(const fos_image *image, nifti_1_header *to)
{
    nifti_dmat44 world = {.m[3][3] = 1};
    float *rows[] = {to->srow_x, to->srow_y, to->srow_z};
    for (int k = 0; k < 3; k++)
        for (int column = 0; column < 4; column++) {
            world.m[k][column] =
                TO_LPS[k] * (column < 3 ? image->spacing[column] * image->direction[column][k]
                                        : image->origin[k]);
            rows[k][column] = (float)world.m[k][column];
        }
    double b, c, d, handedness;
    nifti_dmat44_to_quatern(world, &b, &c, &d, NULL, NULL, NULL, NULL, NULL, NULL, &handedness);
    to->quatern_b = (float)b;
    to->quatern_c = (float)c;
    to->quatern_d = (float)d;
    to->qoffset_x = to->srow_x[3];
    to->qoffset_y = to->srow_y[3];
    to->qoffset_z = to->srow_z[3];
    to->pixdim[0] = (float)handedness;
    to->qform_code = to->sform_code = NIFTI_XFORM_SCANNER_ANAT;
}

static nifti_1_header describe(const fos_image *image)
{
    static const short codes[] = {[FOS_UINT8] = DT_UINT8,
                                  [FOS_UINT16] = DT_UINT16,
                                  [FOS_INT16] = DT_INT16,
                                  [FOS_FLOAT32] = DT_FLOAT32,
                                  [FOS_FLOAT64] = DT_FLOAT64};
    nifti_1_header made = {
        .sizeof_hdr = sizeof made,
        .dim = {image->has_depth || image->size[2] > 1 ? 3 : 2, 1, 1, 1, 1, 1, 1, 1},
        .datatype = codes[image->type],
        .bitpix = (short)(8 * fos_pixel_bytes(image->type)),
        .pixdim = {1},
        .vox_offset = sizeof made + EXTENDER_BYTES,
        .scl_slope = 1,
        .xyzt_units = NIFTI_UNITS_MM,
        .magic = "n+1"};
    for (int axis = 0; axis < 3; axis++) {
        made.dim[axis + 1] = (short)image->size[axis];
        made.pixdim[axis + 1] = (float)image->spacing[axis];
    }
    if (image->has_place)
        write_place(image, &made);
    return made;
}

typedef struct packer {
    struct isal_zstream stream;
    _Alignas(max_align_t) uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
} packer;

static bool pack(struct isal_zstream *stream, void *bytes, size_t size, bool is_last)
{
    stream->next_in = bytes;
    stream->avail_in = (uint32_t)size;
    stream->end_of_stream = is_last;
    return isal_deflate(stream) == COMP_OK && stream->avail_out > 0;
}

/* As .nii.gz. */
static void *encode(const fos_image *image, size_t *size, fos_error *error)
{
    enum { START = sizeof(nifti_1_header) + EXTENDER_BYTES };
    if (image->size[0] > INT16_MAX || image->size[1] > INT16_MAX || image->size[2] > INT16_MAX) {
        fos_error_set(error, "NIfTI-1 holds at most %d pixels a side", INT16_MAX);
        return NULL;
    }
    /* Measured values have few repeats, so ISA-L's quick search packs them as well as any. */
    size_t bytes = fos_image_bytes(image), room = bytes + bytes / 4 + ISAL_DEF_LVL1_DEFAULT;
    packer *own = malloc(sizeof *own);
    uint8_t *packed = malloc(room);
    bool is_packed = own && packed;
    if (is_packed) {
        struct isal_zstream *stream = &own->stream;
        nifti_1_header made = describe(image);
        uint8_t start[START] = {0};
        isal_deflate_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->level = 1;
        stream->level_buf = own->tables;
        stream->level_buf_size = sizeof own->tables;
        stream->next_out = packed;
        stream->avail_out = (uint32_t)room;
        is_packed = pack(stream, memcpy(start, &made, sizeof made), START, false) &&
                    pack(stream, image->pixels, bytes, true);
        *size = room - stream->avail_out;
    }
    free(own);
    if (is_packed)
        return packed;
    (void)fos_fail_memory(error);
    free(packed);
    return NULL;
}

const fos_reader foschia_decoder = {.read_image = read_image, .encode = encode};
