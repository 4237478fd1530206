/* MATLAB files, versions 5 and 7.3, in the layout of Cheng et al.'s release: a struct `cjdata` with
 * `image`, `tumorMask`, `label` and `PID`. As a sheet, a file is one row of the last two. Only the
 * fields that are wanted are decoded.
 *
 * MATLAB stores columns one after another, so pixels are transposed to show as imshow shows them.
 * The files give no spacing.
 *
 * matio crashes or stalls on some damaged files, and is not safe in threads, so it runs in
 * children, and never in the parent. */
#include "array.h"
#include "child.h"
#include "decoder.h"

#include <errno.h>
#include <limits.h>
#include <matio.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_BYTES = 128, LONGEST_TEXT = 200 };

/* matio reports some failures only to its one log. Only a child sets this. */
static bool complained;

typedef struct record {
    mat_t *file;
    matvar_t *fields;
} record;

/* A logger must have just the declared type, and newer releases of matio make its message const. */
typedef int (*older_log_init)(const char *, void (*)(int, char *));
/* clang-format off */
typedef __typeof__(_Generic(&Mat_LogInitFunc, older_log_init: (char *)0, default: (const char *)0))
    log_message;
/* clang-format on */

/* NOLINTNEXTLINE(readability-non-const-parameter): matio's signature */
static void note_complaint(int level, log_message message)
{
    (void)message;
    complained |= level <= MATIO_LOG_LEVEL_CRITICAL;
}

static int refuse_damage(fos_error *error)
{
    return fos_fail(error, "the MATLAB file is truncated or corrupt; copy or download it again");
}

/* Version 5 is a list of elements, each after its type and length. matio reads one that is cut
 * short without a word; HDF5 notices for version 7.3. */
static int check_length(const fos_file *file, fos_error *error)
{
    if (file->size < HEADER_BYTES)
        return refuse_damage(error);
    if (file->bytes[strlen("MATLAB ")] != '5')
        return 0;
    uint16_t order;
    memcpy(&order, file->bytes + HEADER_BYTES - sizeof order, sizeof order);
    size_t size, at = HEADER_BYTES;
    int descriptor = array_open(file->path, &size, error);
    if (descriptor < 0)
        return -1;
    uint32_t tag[2];
    while (at < size && array_read_bytes(descriptor, at, tag, sizeof tag, error) == 0)
        at += sizeof tag + (order == ('M' << 8 | 'I') ? tag[1] : __builtin_bswap32(tag[1]));
    close(descriptor);
    return at == size ? 0 : refuse_damage(error);
}

static int open_record(record *opened, const char *path, fos_error *error)
{
    complained = false;
    opened->file = Mat_Open(path, MAT_ACC_RDONLY);
    opened->fields = opened->file ? Mat_VarReadInfo(opened->file, "cjdata") : NULL;
    if (!opened->file || complained)
        return refuse_damage(error);
    if (!opened->fields || opened->fields->class_type != MAT_C_STRUCT || !opened->fields->data ||
        opened->fields->rank != 2 || opened->fields->dims[0] != 1 || opened->fields->dims[1] != 1)
        return fos_fail(error, "the MATLAB file has no struct 'cjdata' with the fields image, "
                               "tumorMask, label and PID; save other images as NIfTI or PNG");
    return 0;
}

static void close_record(record *opened)
{
    Mat_VarFree(opened->fields);
    if (opened->file)
        Mat_Close(opened->file);
}

static matvar_t *find_field(const record *in, const char *name, fos_error *error)
{
    matvar_t *field = Mat_VarGetStructFieldByName(in->fields, name, 0);
    if (field && field->rank == 2 && field->dims[0] && field->dims[1] && !field->isComplex &&
        (field->class_type == MAT_C_CHAR ||
         (field->class_type >= MAT_C_DOUBLE && field->class_type <= MAT_C_UINT64)))
        return field;
    fos_error_set(
        error, "cjdata.%s is missing or empty, or is not a matrix of real numbers or text", name);
    return NULL;
}

static int load_field(const record *in, matvar_t *field, fos_error *error)
{
    if (Mat_VarReadDataAll(in->file, field) || complained || !field->data ||
        field->nbytes < field->dims[0] * field->dims[1] * Mat_SizeOf(field->data_type))
        return refuse_damage(error);
    return 0;
}

static number number_of(const matvar_t *field)
{
    static const number types[] = {[MAT_C_DOUBLE] = NUMBER_FLOAT64, [MAT_C_SINGLE] = NUMBER_FLOAT32,
                                   [MAT_C_INT8] = NUMBER_INT8,      [MAT_C_UINT8] = NUMBER_UINT8,
                                   [MAT_C_INT16] = NUMBER_INT16,    [MAT_C_UINT16] = NUMBER_UINT16,
                                   [MAT_C_INT32] = NUMBER_INT32,    [MAT_C_UINT32] = NUMBER_UINT32,
                                   [MAT_C_INT64] = NUMBER_INT64,    [MAT_C_UINT64] = NUMBER_UINT64};
    return types[field->class_type];
}

/* A row of the image is a stride through the columns. */
static inline void gather_row(char *row, const char *columns, const fos_image *image, size_t size)
{
    for (size_t x = 0; x < image->size[0]; x++)
        memcpy(row + x * size, columns + x * image->size[1] * size, size);
}

static int transpose(const voxels *stored, const char *columns, fos_image *image, fos_error *error)
{
    size_t size = number_bytes(stored->type), width = image->size[0];
    char *row = malloc(width * size);
    int status = row ? 0 : fos_fail_memory(error);
    for (size_t y = 0; status == 0 && y < image->size[1]; y++) {
        if (size == 1) /* a constant size turns each copy into one instruction */
            gather_row(row, columns + y, image, 1);
        else if (size == 2)
            gather_row(row, columns + 2 * y, image, 2);
        else
            gather_row(row, columns + size * y, image, size);
        status = voxels_put(stored, row, width, image, y * width, 1, error);
    }
    free(row);
    return status;
}

static int read_matrix(const record *in, const char *name, bool as_mask, fos_image *image,
                       fos_error *error)
{
    matvar_t *field = find_field(in, name, error);
    if (!field)
        return -1;
    voxels stored = {.type = number_of(field), .as_mask = as_mask};
    if (voxels_start(&stored, image, (size_t[]){field->dims[1], field->dims[0], 1}, 1, error) ||
        load_field(in, field, error))
        return -1;
    if (field->nbytes != fos_image_pixels(image) * number_bytes(stored.type))
        return refuse_damage(error);
    return transpose(&stored, field->data, image, error);
}

static int spell_text(const matvar_t *field, char *text, fos_error *error)
{
    bool wide = field->data_type == MAT_T_UINT16 || field->data_type == MAT_T_UTF16;
    size_t length = field->dims[0] * field->dims[1];
    if (field->nbytes < length * (wide ? 2 : 1))
        return refuse_damage(error);
    for (size_t i = 0; i < length; i++) {
        unsigned c = wide ? ((const uint16_t *)field->data)[i] : ((const uint8_t *)field->data)[i];
        if (c < ' ' || c > '~')
            return fos_fail(error, "cjdata.%s is not plain ASCII text", field->name);
        text[i] = (char)c;
    }
    text[length] = '\0';
    return 0;
}

static int spell(const record *in, const char *name, char text[LONGEST_TEXT + 1], fos_error *error)
{
    matvar_t *field = find_field(in, name, error);
    if (!field)
        return -1;
    size_t most = field->class_type == MAT_C_CHAR ? LONGEST_TEXT : 1;
    if ((field->dims[0] > 1 && field->dims[1] > 1) || field->dims[0] > most ||
        field->dims[1] > most)
        return fos_fail(error, "cjdata.%s is neither one number nor a short text", name);
    if (load_field(in, field, error))
        return -1;
    if (field->class_type == MAT_C_CHAR)
        return spell_text(field, text, error);
    double value = 0;
    fos_image one = {.type = FOS_FLOAT64, .pixels = &value};
    voxels stored = {.type = number_of(field)};
    if (field->nbytes != number_bytes(stored.type) ||
        voxels_put(&stored, field->data, 1, &one, 0, 1, error))
        return refuse_damage(error);
    snprintf(text, LONGEST_TEXT, "%.17g", value);
    return 0;
}

/* What a child sends. An image's pixels follow. */
typedef struct answer {
    bool failed;
    fos_error error;
    fos_pixel type;
    size_t size[3];
    char label[LONGEST_TEXT + 1], patient[LONGEST_TEXT + 1];
} answer;

typedef struct question {
    enum { IMAGE, MASK, LABEL_AND_PATIENT } wanted;
    char path[PATH_MAX]; /* absolute, since the parent may have changed its folder */
} question;

static int look_up(const question *asked, answer *made, fos_image *image)
{
    record opened;
    fos_error *error = &made->error;
    bool as_mask = asked->wanted == MASK;
    int status = open_record(&opened, asked->path, error);
    if (status == 0 && asked->wanted == LABEL_AND_PATIENT)
        status = spell(&opened, "label", made->label, error) ||
                 spell(&opened, "PID", made->patient, error);
    else if (status == 0)
        status = read_matrix(&opened, as_mask ? "tumorMask" : "image", as_mask, image, error);
    close_record(&opened);
    return status;
}

static void serve(int socket, const void *unused)
{
    (void)unused;
    Mat_LogInitFunc("foschia", note_complaint);
    fos_image image = {0};
    for (question asked; child_receive(socket, &asked, sizeof asked);) {
        child_limit(asked.path, 0);
        answer made = {0};
        made.failed = look_up(&asked, &made, &image);
        made.type = image.type;
        memcpy(made.size, image.size, sizeof made.size);
        child_send(socket, &made, sizeof made);
        if (!made.failed && asked.wanted != LABEL_AND_PATIENT)
            child_send(socket, image.pixels, fos_image_bytes(&image));
        child_rest();
    }
}

static int exchange(child *reader, const question *asked, answer *given, fos_image *image,
                    fos_error *error)
{
    if (!child_send(reader->socket, asked, sizeof *asked) ||
        !child_await(reader, given, sizeof *given))
        return refuse_damage(error);
    if (given->failed)
        return fos_fail(error, "%.1000s", given->error.message);
    if (!image)
        return 0;
    if (fos_image_shape(image, given->type, given->size, 1, error))
        return -1;
    return child_await(reader, image->pixels, fos_image_bytes(image)) ? 0 : refuse_damage(error);
}

static int ask(const fos_file *file, answer *given, fos_image *image, fos_error *error)
{
    question asked = {.wanted = !image ? LABEL_AND_PATIENT : file->as_mask ? MASK : IMAGE};
    if (check_length(file, error))
        return -1;
    if (!realpath(file->path, asked.path))
        return fos_fail(error, "cannot be opened: %s", strerror(errno));
    child reader = {0};
    for (child_take_idle(&reader);;) {
        if (!reader.process && child_start(&reader, serve, NULL, error))
            return -1;
        if (exchange(&reader, &asked, given, image, error) == 0) {
            child_keep_idle(reader);
            return 0;
        }
        child_stop(&reader);
        if (!child_deserves_retry(&reader))
            return -1;
    }
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    answer given;
    return ask(file, &given, image, error);
}

static int add_row(fos_sheet *sheet, size_t line, const char *label, const char *patient,
                   fos_error *error)
{
    fos_sheet_add_cell(sheet, label, strlen(label));
    fos_sheet_add_cell(sheet, patient, strlen(patient));
    return fos_sheet_end_row(sheet, line, error);
}

static fos_sheet *read_sheet(const fos_file *file, fos_error *error)
{
    answer given;
    fos_sheet *sheet = ask(file, &given, NULL, error) ? NULL : fos_sheet_new(false, error);
    if (sheet &&
        (add_row(sheet, 1, "label", "PID", error) ||
         add_row(sheet, 2, given.label, given.patient, error) || fos_sheet_finish(sheet, error))) {
        fos_sheet_free(sheet);
        return NULL;
    }
    return sheet;
}

const fos_reader foschia_decoder = {.read_image = read_image, .read_sheet = read_sheet};
