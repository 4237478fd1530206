/* The header is checked against the file's length on opening, so a later read can trust it. Values
 * are read a tensor at a time: mapping the file would count its pages as ours. */
#include <foschia/safetensors.h>

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are copied as they are stored");

#define METADATA "__metadata__"
#define MAX_HEADER_BYTES ((uint64_t)100 << 20)
#define CHUNK_BYTES ((size_t)1 << 20)

struct fos_safetensors {
    char *path;
    int descriptor;
    uint64_t length, start; /* of the file, and of the values in it */
    json_t *header;
};

static int read_at(const fos_safetensors *file, uint64_t offset, void *bytes, size_t size,
                   fos_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return fos_fail(error, "%s", got ? strerror(errno) : "it shrank while it was read");
        done += (size_t)got;
    }
    return 0;
}

static int read_header(fos_safetensors *file, fos_error *error)
{
    uint64_t size = 0;
    if (file->length >= sizeof size && read_at(file, 0, &size, sizeof size, error))
        return -1;
    if (size == 0 || size > MAX_HEADER_BYTES)
        return fos_fail(error, "this is not a safetensors file; PyTorch's .pth and .bin files must "
                               "be converted first");
    file->start = sizeof size + size;
    if (file->start > file->length)
        return fos_fail(error, "the file is cut short, within its list of tensors; get it again");
    char *text = malloc(size);
    if (!text)
        return fos_fail_memory(error);
    int status = read_at(file, sizeof size, text, size, error);
    errno = 0; /* Jansson reports a lack of memory as bad syntax */
    file->header = status ? NULL : json_loadb(text, size, JSON_REJECT_DUPLICATES, NULL);
    if (!file->header && errno == ENOMEM)
        status = fos_fail_memory(error);
    free(text);
    if (!status && !json_is_object(file->header))
        return fos_fail(error, "this is not a safetensors file: it starts with no list of tensors");
    return status;
}

static json_int_t offset_of(const json_t *tensor, size_t end)
{
    const json_t *offset = json_array_get(json_object_get(tensor, "data_offsets"), end);
    return json_is_integer(offset) ? json_integer_value(offset) : -1;
}

static int check_extents(const fos_safetensors *file, fos_error *error)
{
    const char *name, *first_cut = NULL;
    json_t *tensor;
    json_int_t earliest = 0;
    json_object_foreach(file->header, name, tensor)
    {
        json_int_t begin = offset_of(tensor, 0), end = offset_of(tensor, 1);
        if (strcmp(name, METADATA) == 0)
            continue;
        if (begin < 0 || end < begin || !json_is_array(json_object_get(tensor, "shape")) ||
            !json_is_string(json_object_get(tensor, "dtype")))
            return fos_fail(error, "the tensor '%s' lacks a valid dtype, shape or data_offsets",
                            name);
        if ((uint64_t)end > file->length - file->start && (!first_cut || begin < earliest)) {
            first_cut = name;
            earliest = begin;
        }
    }
    if (first_cut)
        return fos_fail(error, "the file is cut short, at the tensor '%s'; get it again",
                        first_cut);
    return 0;
}

static int open_file(fos_safetensors *file, const char *path, fos_error *error)
{
    struct stat about;
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 || fstat(file->descriptor, &about))
        return fos_fail(error, "%s", strerror(errno));
    if (!S_ISREG(about.st_mode))
        return fos_fail(error, "this is not a file; name a .safetensors file");
    file->length = (uint64_t)about.st_size;
    file->path = strdup(path);
    if (!file->path)
        return fos_fail_memory(error);
    return read_header(file, error) || check_extents(file, error) ? -1 : 0;
}

fos_safetensors *fos_safetensors_open(const char *path, fos_error *error)
{
    fos_safetensors *file = calloc(1, sizeof *file);
    if (file ? open_file(file, path, error) : fos_fail_memory(error)) {
        fos_error_locate(error, "%s", path);
        fos_safetensors_close(file);
        return NULL;
    }
    return file;
}

void fos_safetensors_close(fos_safetensors *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    json_decref(file->header);
    free(file->path);
    free(file);
}

static float from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31 ? INFINITY
                 : exponent     ? ldexpf((float)(1024 + fraction), exponent - 25)
                                : ldexpf((float)fraction, -24);
    return bits >> 15 ? -size : size;
}

static float from_brain_float(uint16_t bits)
{
    uint32_t wide = (uint32_t)bits << 16;
    float value;
    memcpy(&value, &wide, sizeof value);
    return value;
}

/* In place, and so from the end. */
static void widen(float *values, size_t count, float (*convert)(uint16_t))
{
    while (count--) {
        uint16_t bits;
        memcpy(&bits, (const char *)values + count * sizeof bits, sizeof bits);
        values[count] = convert(bits);
    }
}

static bool read_shape(const json_t *shape, double count, fos_array *array)
{
    double product = 1; /* which cannot overflow */
    array->rank = json_array_size(shape);
    for (size_t d = 0; d < array->rank && d < FOS_MAX_RANK; d++) {
        array->shape[d] = (size_t)json_integer_value(json_array_get(shape, d));
        product *= (double)array->shape[d];
    }
    return array->rank <= FOS_MAX_RANK && product == count;
}

static int read_tensor(const fos_safetensors *file, fos_array *array, fos_error *error)
{
    const char *name = array->name;
    const json_t *tensor = strcmp(name, METADATA) != 0 ? json_object_get(file->header, name) : NULL;
    if (!tensor)
        return fos_fail(error, "there is no tensor '%s'; use weights made for this network", name);
    const char *type = json_string_value(json_object_get(tensor, "dtype"));
    float (*convert)(uint16_t) = strcmp(type, "F16") == 0    ? from_half
                                 : strcmp(type, "BF16") == 0 ? from_brain_float
                                                             : NULL;
    if (!convert && strcmp(type, "F32") != 0)
        return fos_fail(error, "the tensor '%s' is %.20s; save it as F32, F16 or BF16", name, type);
    size_t begin = (size_t)offset_of(tensor, 0), size = (size_t)offset_of(tensor, 1) - begin;
    if (!read_shape(json_object_get(tensor, "shape"), (double)size / (convert ? 2 : 4), array))
        return fos_fail(error,
                        "the tensor '%s' has %zu bytes, which are not an array of its shape in up "
                        "to %d dimensions; get the file again",
                        name, size, FOS_MAX_RANK);
    size_t count = fos_array_count(array);
    array->values = malloc((count + 1) * sizeof(float));
    if (!array->values)
        return fos_fail_memory(error);
    if (read_at(file, file->start + begin, array->values, size, error))
        return -1;
    if (convert)
        widen(array->values, count, convert);
    return 0;
}

int fos_safetensors_read(const fos_safetensors *file, const char *name, fos_array *array,
                         fos_error *error)
{
    *array = (fos_array){.name = name};
    if (!read_tensor(file, array, error))
        return 0;
    free(array->values);
    array->values = NULL;
    return fos_fail_at(error, "%s", file->path);
}

int fos_safetensors_hash(const fos_safetensors *file, uint64_t *hash, fos_error *error)
{
    XXH3_state_t *state = XXH3_createState();
    char *chunk = malloc(CHUNK_BYTES);
    int status = state && chunk && XXH3_64bits_reset(state) == XXH_OK ? 0 : fos_fail_memory(error);
    for (uint64_t at = 0; !status && at < file->length; at += CHUNK_BYTES) {
        size_t size = file->length - at < CHUNK_BYTES ? (size_t)(file->length - at) : CHUNK_BYTES;
        status = read_at(file, at, chunk, size, error);
        if (!status)
            XXH3_64bits_update(state, chunk, size);
    }
    *hash = status ? 0 : XXH3_64bits_digest(state);
    XXH3_freeState(state);
    free(chunk);
    return status ? fos_fail_at(error, "%s", file->path) : 0;
}

static json_t *shape_of(const fos_array *array)
{
    json_t *shape = json_array();
    for (size_t d = 0; d < array->rank; d++)
        if (json_array_append_new(shape, json_integer((json_int_t)array->shape[d]))) {
            json_decref(shape);
            return NULL;
        }
    return shape;
}

static char *header_of(const fos_array *arrays, size_t count)
{
    json_t *header = json_pack("{s{ss}}", METADATA, "format", "pt");
    json_int_t begin = 0;
    int status = 0;
    for (size_t i = 0; i < count; i++) {
        json_int_t end = begin + (json_int_t)(fos_array_count(&arrays[i]) * sizeof(float));
        status |= json_object_set_new(header, arrays[i].name,
                                      json_pack("{ss so s[II]}", "dtype", "F32", "shape",
                                                shape_of(&arrays[i]), "data_offsets", begin, end));
        begin = end;
    }
    /* json_dumps would drop part of a key if its buffer could not grow. */
    size_t length = status ? 0 : json_dumpb(header, NULL, 0, JSON_COMPACT);
    char *text = length ? calloc(length + 1, 1) : NULL;
    if (text && json_dumpb(header, text, length, JSON_COMPACT) != length) {
        free(text);
        text = NULL;
    }
    json_decref(header);
    return text;
}

static bool write_all(FILE *out, const char *header, const fos_array *arrays, size_t count)
{
    uint64_t padded = (strlen(header) + 7) / 8 * 8; /* with spaces, so the values are aligned */
    bool written = fwrite(&padded, sizeof padded, 1, out) == 1 &&
                   fprintf(out, "%-*s", (int)padded, header) > 0;
    for (size_t i = 0; written && i < count; i++) {
        size_t values = fos_array_count(&arrays[i]);
        written = fwrite(arrays[i].values, sizeof(float), values, out) == values;
    }
    written = written && fflush(out) == 0 && fsync(fileno(out)) == 0;
    return fclose(out) == 0 && written;
}

int fos_safetensors_write(const char *path, const fos_array *arrays, size_t count, fos_error *error)
{
    char *header = header_of(arrays, count), *draft;
    if (!header || asprintf(&draft, "%s.partial", path) < 0) {
        free(header);
        return fos_fail_memory(error);
    }
    FILE *out = fopen(draft, "wbe");
    int status = 0;
    if (!out || !write_all(out, header, arrays, count) || rename(draft, path)) {
        status = fos_fail(error, "%s: cannot write: %s", path, strerror(errno));
        unlink(draft);
    }
    free(draft);
    free(header);
    return status;
}
