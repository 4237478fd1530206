/* MetaImage, as ITK's MetaIO writes it: lines of "Key = value", the last of which says whether the
 * numbers follow (.mha) or lie in another file (.mhd). Lengths are in LPS, and each row of
 * TransformMatrix is the direction of one axis. Like ITK, this ignores AnatomicalOrientation. */
#include "array.h"
#include "decoder.h"
#include "lines.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_HEADER = 1 << 20, MOST_AXES = 4, LONGEST_NUMBER = 100 };

typedef enum field {
    OBJECT,
    AXES,
    SIZE,
    CHANNELS,
    TYPE,
    IS_BINARY,
    IS_BIG_ENDIAN,
    IS_COMPRESSED,
    SKIP,
    SPACING,
    VOXEL_SIZE,
    ORIGIN,
    DIRECTIONS,
    UNITS,
    DATA_FILE,
    FIELDS
} field;

static const char *const KEYS[FIELDS][3] = {
    [OBJECT] = {"ObjectType"},
    [AXES] = {"NDims"},
    [SIZE] = {"DimSize"},
    [CHANNELS] = {"ElementNumberOfChannels"},
    [TYPE] = {"ElementType"},
    [IS_BINARY] = {"BinaryData"},
    [IS_BIG_ENDIAN] = {"BinaryDataByteOrderMSB", "ElementByteOrderMSB"},
    [IS_COMPRESSED] = {"CompressedData"},
    [SKIP] = {"HeaderSize"},
    [SPACING] = {"ElementSpacing"},
    [VOXEL_SIZE] = {"ElementSize"},
    [ORIGIN] = {"Offset", "Origin", "Position"},
    [DIRECTIONS] = {"TransformMatrix", "Orientation", "Rotation"},
    [UNITS] = {"DistanceUnits"},
    [DATA_FILE] = {"ElementDataFile"},
};

typedef struct header {
    struct {
        const char *at; /* NULL if the field is absent */
        size_t length;
    } values[FIELDS];
    size_t size; /* in bytes */
    size_t axes;
} header;

/* Reads up to the last field, or to a line that is no field. */
static header scan(const fos_file *file)
{
    header found = {.size = 0};
    for (cursor text = start_of(file); text.at < text.end && !found.values[DATA_FILE].at;) {
        const char *key = text.at + strspn(text.at, " \t");
        pass_line(&text);
        size_t length = strcspn(key, " \t=\r\n");
        const char *value = key + strcspn(key, "=\r\n"), *end = text.at;
        if (*value != '=' && (length || !*value))
            break;
        value += *value == '=' ? 1 + strspn(value + 1, " \t") : 0;
        while (end > value && (unsigned char)end[-1] <= ' ')
            end--;
        for (field own = 0; own < FIELDS; own++)
            for (size_t k = 0; k < FOS_COUNT(KEYS[own]) && KEYS[own][k]; k++)
                if (strlen(KEYS[own][k]) == length && strncmp(key, KEYS[own][k], length) == 0) {
                    found.values[own].at = value;
                    found.values[own].length = (size_t)(end - value);
                }
        found.size = (size_t)(text.at - (const char *)file->bytes);
    }
    return found;
}

static bool says(const header *from, field own, const char *word)
{
    return from->values[own].at && from->values[own].length == strlen(word) &&
           strncasecmp(from->values[own].at, word, strlen(word)) == 0;
}

static bool is_set(const header *from, field own, bool otherwise)
{
    const char *value = from->values[own].at;
    return value ? *value == 'T' || *value == 't' || *value == '1' : otherwise;
}

static int refuse(const header *from, field own, fos_error *error)
{
    const char *value = from->values[own].at;
    if (!value)
        return fos_fail(error, "its header is truncated or lacks %s; copy or export it again",
                        KEYS[own][0]);
    size_t length = from->values[own].length;
    return fos_fail(error, "its header is damaged: %s is '%.*s'; export it again", KEYS[own][0],
                    length < 60 ? (int)length : 60, value);
}

/* Passes white space and the number after it. */
static bool take_number(const char **at, const char *end, double *value)
{
    char word[LONGEST_NUMBER + 1];
    size_t length = 0;
    while (*at < end && (unsigned char)**at <= ' ')
        ++*at;
    while (*at < end && (unsigned char)**at > ' ' && length < LONGEST_NUMBER)
        word[length++] = *(*at)++;
    word[length] = '\0';
    return length < LONGEST_NUMBER && fos_cell_number(word, value);
}

/* Leaves the numbers as they are if the field is absent. Like MetaIO, it ignores further ones. */
static int read_numbers(const header *from, field own, size_t count, double *numbers,
                        fos_error *error)
{
    const char *at = from->values[own].at, *end = at ? at + from->values[own].length : NULL;
    for (size_t i = 0; at && i < count; i++)
        if (!take_number(&at, end, &numbers[i]))
            return refuse(from, own, error);
    return 0;
}

static int read_counts(const header *from, field own, size_t count, size_t most, size_t *counts,
                       fos_error *error)
{
    double numbers[MOST_AXES] = {0};
    if (read_numbers(from, own, count, numbers, error))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (!(numbers[i] >= 1 && numbers[i] <= (double)most && numbers[i] == rint(numbers[i])))
            return refuse(from, own, error);
        counts[i] = (size_t)numbers[i];
    }
    return 0;
}

/* MET_LONG has four bytes on every system. */
static int read_type(const header *from, number *type, fos_error *error)
{
    static const struct {
        const char *name;
        number type;
    } types[] = {
        {"CHAR", NUMBER_INT8},         {"UCHAR", NUMBER_UINT8},   {"SHORT", NUMBER_INT16},
        {"USHORT", NUMBER_UINT16},     {"INT", NUMBER_INT32},     {"UINT", NUMBER_UINT32},
        {"LONG", NUMBER_INT32},        {"ULONG", NUMBER_UINT32},  {"LONG_LONG", NUMBER_INT64},
        {"ULONG_LONG", NUMBER_UINT64}, {"FLOAT", NUMBER_FLOAT32}, {"DOUBLE", NUMBER_FLOAT64}};
    for (size_t i = 0; i < 2 * FOS_COUNT(types); i++) {
        char name[32];
        snprintf(name, sizeof name, "MET_%s%s", types[i / 2].name, i % 2 ? "_ARRAY" : "");
        *type = types[i / 2].type;
        if (says(from, TYPE, name))
            return 0;
    }
    return refuse(from, TYPE, error);
}

/* A fourth axis lists volumes. */
static int shape(header *from, array *numbers, fos_image *image, fos_error *error)
{
    size_t size[MOST_AXES] = {1, 1, 1, 1}, channels = 1;
    if (from->values[OBJECT].at && !says(from, OBJECT, "Image"))
        return fos_fail(error, "it holds a MetaIO object that is no image; export an image");
    if (!from->values[DATA_FILE].length)
        return refuse(from, DATA_FILE, error);
    if (read_counts(from, AXES, 1, MOST_AXES, &from->axes, error) ||
        read_counts(from, SIZE, from->axes, INT_MAX, size, error) ||
        (from->values[CHANNELS].at && read_counts(from, CHANNELS, 1, INT_MAX, &channels, error)) ||
        read_type(from, &numbers->stored.type, error))
        return -1;
    if (size[3] > 1 && channels > 1)
        return fos_fail(error, "it is a list of volumes with channels; save one volume by itself");
    numbers->planar = size[3] > 1;
    numbers->stored.swapped =
        is_set(from, IS_BIG_ENDIAN, false) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (voxels_start(&numbers->stored, image, size, size[3] * channels, error))
        return -1;
    image->has_depth = from->axes >= 3;
    /* Nothing says that channels are colours, but that is what three or four bytes usually are. */
    bool are_colours = numbers->stored.type == NUMBER_UINT8 && (channels == 3 || channels == 4);
    image->stacked = image->channels > 1 && !are_colours;
    return 0;
}

static int place(const header *from, fos_image *image, fos_error *error)
{
    field lengths = from->values[SPACING].at ? SPACING : VOXEL_SIZE;
    size_t axes = from->axes;
    if (axes < 2 ||
        !(from->values[lengths].at || from->values[ORIGIN].at || from->values[DIRECTIONS].at))
        return 0;
    double spacing[MOST_AXES] = {1, 1, 1, 1}, origin[MOST_AXES] = {0};
    double directions[MOST_AXES * MOST_AXES] = {0}, steps[9] = {0};
    for (size_t axis = 0; axis < axes; axis++)
        directions[axis * axes + axis] = 1;
    if (read_numbers(from, lengths, axes, spacing, error) ||
        read_numbers(from, ORIGIN, axes, origin, error) ||
        read_numbers(from, DIRECTIONS, axes * axes, directions, error))
        return -1;
    double scale = says(from, UNITS, "um") ? 1e-3 : says(from, UNITS, "cm") ? 10 : 1;
    for (size_t axis = 0; axis < axes && axis < 3; axis++) {
        origin[axis] *= scale;
        for (size_t k = 0; k < axes && k < 3; k++)
            steps[3 * axis + k] = scale * spacing[axis] * directions[axis * axes + k];
    }
    return fos_image_place(image, origin, steps, error);
}

static int read_text(const array *numbers, size_t size, fos_image *image, fos_error *error)
{
    size_t count = fos_image_pixels(image) * image->channels;
    if (size < count)
        return fos_fail(error, DECODER_TRUNCATED);
    char *text = malloc(size);
    double *values = calloc(count, sizeof *values);
    int status = text && values
                     ? array_read_bytes(numbers->descriptor, numbers->offset, text, size, error)
                     : fos_fail_memory(error);
    const char *at = text;
    for (size_t i = 0; status == 0 && i < count; i++)
        if (!take_number(&at, text + size, &values[i]))
            status = fos_fail(error, "its data is truncated, or is not the text that "
                                     "BinaryData = False promises; export it again");
    array parsed = {.stored.type = NUMBER_FLOAT64, .planar = numbers->planar};
    if (status == 0)
        status = array_put(&parsed, values, image, error);
    free(text);
    free(values);
    return status;
}

static int read_data(const header *from, array *numbers, const char *path, fos_image *image,
                     fos_error *error)
{
    double skip = 0;
    if (read_numbers(from, SKIP, 1, &skip, error))
        return -1;
    numbers->gzipped = is_set(from, IS_COMPRESSED, false);
    if (!(skip >= (numbers->gzipped ? 0 : -1) && skip <= (double)FOS_MAX_FILE_BYTES))
        return refuse(from, SKIP, error);
    size_t size, bytes = array_bytes(numbers, image);
    numbers->descriptor = array_open(path, &size, error);
    if (numbers->descriptor < 0)
        return -1;
    if (skip > 0)
        numbers->offset = (size_t)skip;
    else if (skip < 0 && size > numbers->offset + bytes) /* the data ends with the file */
        numbers->offset = size - bytes;
    int status = size <= numbers->offset ? fos_fail(error, DECODER_TRUNCATED)
                 : is_set(from, IS_BINARY, true)
                     ? array_read(numbers, image, error)
                     : read_text(numbers, size - numbers->offset, image, error);
    close(numbers->descriptor);
    return status;
}

static int decode(const fos_file *file, fos_image *image, fos_error *error)
{
    header from = scan(file);
    array numbers = {.stored.as_mask = file->as_mask};
    if (shape(&from, &numbers, image, error) || place(&from, image, error))
        return -1;
    if (says(&from, DATA_FILE, "LOCAL")) {
        numbers.offset = from.size;
        return read_data(&from, &numbers, file->path, image, error);
    }
    char name[PATH_MAX], beside[ARRAY_LONGEST_PATH];
    size_t length = from.values[DATA_FILE].length;
    if (length >= sizeof name)
        return refuse(&from, DATA_FILE, error);
    snprintf(name, sizeof name, "%.*s", (int)length, from.values[DATA_FILE].at);
    if (array_is_spread(name))
        return fos_fail(error, "its data is spread over several files; save it as one .mha");
    array_locate(file->path, name, beside);
    return read_data(&from, &numbers, beside, image, error)
               ? fos_fail_at(error, "its data file %s", beside)
               : 0;
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    header start = scan(file);
    if (start.values[DATA_FILE].at && start.size < file->size)
        return decode(file, image, error);
    /* A header may be long, as ITK adds what it knew of the source, such as DICOM's tags. */
    unsigned char *bytes = calloc(LARGEST_HEADER + 1, 1);
    fos_file longer = *file;
    int status = bytes ? array_read_start(file->path, bytes, LARGEST_HEADER, &longer.size, error)
                       : fos_fail_memory(error);
    longer.bytes = bytes;
    longer.size = longer.size < LARGEST_HEADER ? longer.size : LARGEST_HEADER;
    if (status == 0)
        status = decode(&longer, image, error);
    free(bytes);
    return status;
}

static bool recognises(const fos_file *file)
{
    return scan(file).values[AXES].at;
}

static bool may_be_header(const fos_file *file)
{
    header from = scan(file);
    return !says(&from, DATA_FILE, "LOCAL") || from.size == file->size;
}

static const fos_reader api = {.recognises = recognises,
                               .read_image = read_image,
                               .opens_file = true,
                               .may_be_header = may_be_header};

static const fos_plugin plugin = {
    FOS_READER(&api),
    .name = "metaimage",
    .summary = "MetaImage volumes, as .mha or as .mhd with its data file",
    .state_version = 1,
};

FOS_MODULE(&plugin);
