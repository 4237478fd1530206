/* NRRD, with its data attached or in one other file. Teem interprets the header, and decodes text,
 * hex and bzip2. Raw and gzip data, which is nearly all, goes through array.c, outside Teem's lock.
 *
 * Up to three axes are space. One more, before or after them, is colours, volumes, or the layers of
 * a 3D Slicer segmentation. */
#include "array.h"
#include "decoder.h"
#include "nrrd_header.h"

#include <ctype.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <teem/nrrd.h>
#include <unistd.h>

/* Teem keeps its error messages in one global list. */
static pthread_mutex_t teem_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct decoder {
    nrrd_header header;
    Nrrd *nrrd;
    NrrdIoState *io;
    FILE *file; /* of the header, and then of the data */
    size_t file_size;
    array numbers;
    const NrrdAxisInfo *axes[3]; /* of space; NULL past the last */
} decoder;

/* The last line of Teem's message is the cause, as "[nrrd] function: cause". */
static int refuse_as_teem(const char *part, fos_error *error)
{
    char *lines = biffGetDone(NRRD), *cause = lines, *rest = NULL;
    for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        cause = strstr(line, ": ") ? strstr(line, ": ") + 2 : cause;
    fos_error_set(error, "its %s is truncated or damaged (%.200s); copy or export it again", part,
                  cause);
    free(lines);
    return -1;
}

static int interpret(decoder *self, fos_error *error)
{
    FILE *fields = fmemopen(self->header.fields, strlen(self->header.fields), "r");
    if (!fields)
        return fos_fail_memory(error);
    self->io->skipData = AIR_TRUE;
    pthread_mutex_lock(&teem_lock);
    int status = nrrdRead(self->nrrd, fields, self->io) ? refuse_as_teem("header", error) : 0;
    pthread_mutex_unlock(&teem_lock);
    fclose(fields);
    return status;
}

static bool is_spatial(const Nrrd *nrrd, const NrrdAxisInfo *axis)
{
    if (nrrd->spaceDim)
        for (unsigned other = 0; other < nrrd->dim; other++)
            if (!isnan(nrrd->axis[other].spaceDirection[0]))
                return !isnan(axis->spaceDirection[0]);
    return axis->kind == nrrdKindUnknown || axis->kind == nrrdKindDomain ||
           axis->kind == nrrdKindSpace;
}

static int shape(decoder *self, fos_image *image, fos_error *error)
{
    static const number types[] = {
        [nrrdTypeChar] = NUMBER_INT8,     [nrrdTypeUChar] = NUMBER_UINT8,
        [nrrdTypeShort] = NUMBER_INT16,   [nrrdTypeUShort] = NUMBER_UINT16,
        [nrrdTypeInt] = NUMBER_INT32,     [nrrdTypeUInt] = NUMBER_UINT32,
        [nrrdTypeLLong] = NUMBER_INT64,   [nrrdTypeULLong] = NUMBER_UINT64,
        [nrrdTypeFloat] = NUMBER_FLOAT32, [nrrdTypeDouble] = NUMBER_FLOAT64};
    const Nrrd *nrrd = self->nrrd;
    const NrrdAxisInfo *list = NULL;
    size_t size[3] = {1, 1, 1}, spatial = 0;
    for (const NrrdAxisInfo *axis = nrrd->axis; axis < nrrd->axis + nrrd->dim; axis++) {
        bool in_space = spatial < 3 && is_spatial(nrrd, axis);
        if (!in_space && axis->size == 1)
            continue;
        if ((list && !in_space) || (in_space && self->numbers.planar))
            return fos_fail(error, "its axes are not those of an image, a volume or a list of "
                                   "them; save one volume by itself");
        if (in_space) {
            self->axes[spatial] = axis;
            size[spatial++] = axis->size;
        } else {
            list = axis;
            self->numbers.planar = spatial > 0;
        }
    }
    voxels *stored = &self->numbers.stored;
    stored->type = types[nrrd->type]; /* Teem refuses blocks, whose size it was not shown */
    stored->swapped = self->io->encoding->endianMatters && self->io->endian != airEndianUnknown &&
                      self->io->endian != airMyEndian();
    if (voxels_start(stored, image, size, list ? list->size : 1, error))
        return -1;
    image->has_depth = spatial == 3;
    image->stacked = list && list->kind != nrrdKindRGBColor && list->kind != nrrdKindRGBAColor &&
                     list->kind != nrrdKind3Color && list->kind != nrrdKind4Color;
    return 0;
}

static int find_millimetres(const char *unit, double *length, fos_error *error)
{
    static const struct {
        double length;
        const char *names[8];
    } units[] = {
        {1, {"", "mm", "millimetre", "millimetres", "millimeter", "millimeters"}},
        {10, {"cm", "centimetre", "centimetres", "centimeter", "centimeters"}},
        {1000, {"m", "metre", "metres", "meter", "meters"}},
        {1e-3,
         {"um", "\u00b5m", "micron", "microns", "micrometre", "micrometres", "micrometer",
          "micrometers"}},
    };
    for (size_t i = 0; i < FOS_COUNT(units); i++)
        for (size_t k = 0; k < FOS_COUNT(units[i].names) && units[i].names[k]; k++)
            if (strcasecmp(unit ? unit : "", units[i].names[k]) == 0) {
                *length = units[i].length;
                return 0;
            }
    return fos_fail(error, "its lengths are in '%.40s'; save it in millimetres", unit);
}

static int read_spacings(const decoder *self, fos_image *image, fos_error *error)
{
    double spacing[3] = {1, 1, 1};
    for (int axis = 0; axis < 3 && self->axes[axis]; axis++) {
        if (!isnormal(self->axes[axis]->spacing))
            return 0;
        if (find_millimetres(self->axes[axis]->units, &spacing[axis], error))
            return -1;
        spacing[axis] *= fabs(self->axes[axis]->spacing);
    }
    memcpy(image->spacing, spacing, sizeof spacing);
    image->has_spacing = true;
    return 0;
}

/* A space without anatomical names is taken for LPS, as ITK takes it. */
static int place(const decoder *self, fos_image *image, fos_error *error)
{
    const Nrrd *nrrd = self->nrrd;
    if (!nrrd->spaceDim || !self->axes[0] || isnan(self->axes[0]->spaceDirection[0]))
        return self->axes[0] ? read_spacings(self, image, error) : 0;
    bool from_right = nrrd->space == nrrdSpaceRightAnteriorSuperior ||
                      nrrd->space == nrrdSpaceRightAnteriorSuperiorTime;
    bool from_front = from_right || nrrd->space == nrrdSpaceLeftAnteriorSuperior ||
                      nrrd->space == nrrdSpaceLeftAnteriorSuperiorTime;
    double origin[3] = {0}, steps[9] = {0};
    for (size_t k = 0; k < 3 && k < nrrd->spaceDim; k++) {
        double scale;
        if (find_millimetres(nrrd->spaceUnits[k], &scale, error))
            return -1;
        scale *= (k == 0 && from_right) || (k == 1 && from_front) ? -1 : 1;
        origin[k] = isnan(nrrd->spaceOrigin[k]) ? 0 : scale * nrrd->spaceOrigin[k];
        for (size_t axis = 0; axis < 3 && self->axes[axis]; axis++)
            steps[3 * axis + k] = scale * self->axes[axis]->spaceDirection[k];
    }
    return fos_image_place(image, origin, steps, error);
}

static int take_segments(nrrd_header *header, fos_image *image, fos_error *error)
{
    for (size_t i = 0; i < header->segment_count; i++)
        if (header->segments[i].channel >= image->channels)
            return fos_fail(error,
                            "its segment '%s' is in a layer that the file lacks; export it again",
                            header->segments[i].name);
    image->segments = header->segments;
    image->segment_count = header->segment_count;
    header->segments = NULL;
    return 0;
}

static int open_file(decoder *self, const char *path, fos_error *error)
{
    if (self->file)
        fclose(self->file);
    self->numbers.descriptor = array_open(path, &self->file_size, error);
    self->file = self->numbers.descriptor < 0 ? NULL : fdopen(self->numbers.descriptor, "rb");
    if (self->file || self->numbers.descriptor < 0)
        return self->file ? 0 : -1;
    close(self->numbers.descriptor);
    return fos_fail_memory(error);
}

/* Teem reads each word of text into a fixed buffer. */
static bool has_long_word(FILE *file)
{
    enum { LONGEST = 100 };
    long start = ftell(file);
    int length = 0;
    for (int c; length <= LONGEST && (c = getc(file)) != EOF;)
        length = isspace(c) ? 0 : length + 1;
    return fseek(file, start, SEEK_SET) || length > LONGEST;
}

static int decode_with_teem(decoder *self, fos_image *image, fos_error *error)
{
    const NrrdEncoding *encoding = self->io->encoding;
    if (encoding != nrrdEncodingAscii && encoding != nrrdEncodingHex &&
        encoding != nrrdEncodingBzip2)
        return fos_fail(error, "its data is encoded as %s; save it raw or with gzip",
                        encoding->name);
    if (self->header.byte_skip || (encoding == nrrdEncodingAscii && has_long_word(self->file)))
        return fos_fail(error, "its data is not plain %s; save it raw or with gzip",
                        encoding->name);
    void *numbers = calloc(array_bytes(&self->numbers, image), 1);
    if (!numbers)
        return fos_fail_memory(error);
    pthread_mutex_lock(&teem_lock);
    int status =
        encoding->read(self->file, numbers, nrrdElementNumber(self->nrrd), self->nrrd, self->io)
            ? refuse_as_teem("data", error)
            : 0;
    pthread_mutex_unlock(&teem_lock);
    if (status == 0)
        status = array_put(&self->numbers, numbers, image, error);
    free(numbers);
    return status;
}

static int read_data(decoder *self, fos_image *image, fos_error *error)
{
    for (long lines = self->header.line_skip; lines > 0;) {
        int c = getc(self->file);
        if (c == EOF)
            return fos_fail(error, DECODER_TRUNCATED);
        lines -= c == '\n';
    }
    array *numbers = &self->numbers;
    numbers->gzipped = self->io->encoding == nrrdEncodingGzip;
    if (!numbers->gzipped && self->io->encoding != nrrdEncodingRaw)
        return decode_with_teem(self, image, error);

    numbers->offset = (size_t)ftell(self->file);
    size_t bytes = array_bytes(numbers, image);
    if (self->header.byte_skip >= 0)
        *(numbers->gzipped ? &numbers->skip : &numbers->offset) += (size_t)self->header.byte_skip;
    else if (numbers->gzipped)
        return fos_fail(error, "a byte skip of -1 needs raw data; save it as one .nrrd");
    else if (self->file_size > numbers->offset + bytes) /* -1: the data ends with the file */
        numbers->offset = self->file_size - bytes;
    return array_read(numbers, image, error);
}

static int decode(decoder *self, const char *path, fos_image *image, fos_error *error)
{
    if (open_file(self, path, error) || nrrd_header_read(self->file, &self->header, error) ||
        interpret(self, error) || shape(self, image, error) || place(self, image, error) ||
        take_segments(&self->header, image, error))
        return -1;
    if (!self->header.data_file[0])
        return read_data(self, image, error);
    char beside[ARRAY_LONGEST_PATH];
    array_locate(path, self->header.data_file, beside);
    return open_file(self, beside, error) || read_data(self, image, error)
               ? fos_fail_at(error, "its data file %s", beside)
               : 0;
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    decoder self = {
        .nrrd = nrrdNew(), .io = nrrdIoStateNew(), .numbers.stored.as_mask = file->as_mask};
    int status =
        self.nrrd && self.io ? decode(&self, file->path, image, error) : fos_fail_memory(error);
    if (self.file)
        fclose(self.file);
    free(self.header.segments);
    if (self.io)
        nrrdIoStateNix(self.io);
    nrrdNuke(self.nrrd);
    return status;
}

const fos_reader foschia_decoder = {.read_image = read_image};
