/* DICOM: one file, or the series in a folder. Every header is read and checked before any pixel.
 * Files that are not DICOM, and DICOM that holds no image, are passed over in a folder. */
#include "cells.h"
#include "mask.h"
#include "stack.h"
#include "worker.h"

#include "reader/array.h"
#include "reader/decoder.h"
#include "reader/signatures.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct series {
    const char **paths, **strays; /* the second are names */
    size_t files, stray_count, slice_count;
    bool in_folder;
    const fos_mask_use *use;   /* if a mask is wanted */
    dicom_header *headers;     /* of each file */
    const dicom_header *first; /* that holds an image */
    dicom_slice *slices;       /* in the order of files and frames */
    child worker;
    fos_arena arena;
} series;

static const char *name_of(const series *all, size_t file)
{
    const char *slash = strrchr(all->paths[file], '/');
    return slash ? slash + 1 : all->paths[file];
}

static int refuse_file(const series *all, size_t file, dicom_content content, fos_error *error)
{
    static const char *const causes[] = {
        [DICOM_DAMAGED] = "the DICOM file is truncated or damaged; copy or export it again",
        [DICOM_IMAGE] =
            "its pixels are not floats, or 8, 16 or 32 bits; convert the series to NIfTI",
        [DICOM_NO_IMAGE] = "it holds no image or mask; name the slices' own folder, or a mask",
        [DICOM_SEGMENTATION] = "this is a segmentation, not an image; name it as the mask",
        [DICOM_STRUCTURES] = "this is a structure set, not an image; name it as the mask",
        [DICOM_MOSAIC] = "this is a mosaic of slices; convert the series to NIfTI",
        [DICOM_ODD_COLOURS] = "the DICOM image is neither grey nor RGB; export it in grey",
        [DICOM_DEEP_RLE] = "RLE cannot be read in colour of over 8 bits; export it uncompressed"};
    fos_error_set(error, "%s", causes[content]);
    return all->in_folder ? fos_fail_at(error, "%s", name_of(all, file)) : -1;
}

static int read_frames(series *all, size_t file, fos_error *error)
{
    size_t count = all->slice_count + all->headers[file].frames;
    if (count > FOS_MAX_IMAGE_SIDE)
        return fos_fail(error, "it has more slices than the limit of %d", FOS_MAX_IMAGE_SIDE);
    dicom_slice *slices = realloc(all->slices, count * sizeof *slices);
    if (!slices)
        return fos_fail_memory(error);
    for (all->slices = slices; all->slice_count < count; all->slice_count++) {
        dicom_slice *slice = &slices[all->slice_count];
        *slice = (dicom_slice){.name = name_of(all, file)};
        if (!child_await(&all->worker, &slice->frame, sizeof slice->frame))
            return refuse_file(all, file, DICOM_DAMAGED, error);
        if (!isnormal(slice->frame.slope))
            slice->frame.slope = 1;
        if (!isfinite(slice->frame.intercept))
            slice->frame.intercept = 0;
    }
    return 0;
}

static bool is_drawing(const dicom_header *header)
{
    return header->content == DICOM_SEGMENTATION || header->content == DICOM_STRUCTURES;
}

static bool is_image(const dicom_header *header)
{
    return header->content != DICOM_NO_IMAGE && !is_drawing(header);
}

static int read_headers(series *all, fos_error *error)
{
    for (size_t file = 0; file < all->files; file++) {
        dicom_header *header = &all->headers[file];
        if (!dicom_worker_describe(&all->worker, all->paths[file], header))
            return refuse_file(all, file, DICOM_DAMAGED, error);
        if (header->content == DICOM_IMAGE && read_frames(all, file, error))
            return -1;
        if (!all->first && is_image(header))
            all->first = header;
    }
    return 0;
}

static size_t count_files(const series *all, uint64_t uid, size_t before)
{
    size_t count = 0;
    for (size_t file = 0; file < before; file++)
        count += is_image(&all->headers[file]) && all->headers[file].series == uid;
    return count;
}

static int check_one_series(const series *all, fos_error *error)
{
    enum { LISTED = 5 };
    char list[700] = "";
    size_t found = 0;
    for (size_t file = 0; file < all->files && found <= LISTED; file++) {
        const dicom_header *header = &all->headers[file];
        if (!is_image(header) || (found && header->series == all->first->series) ||
            count_files(all, header->series, file))
            continue;
        size_t used = strlen(list), files = count_files(all, header->series, all->files);
        if (found++ < LISTED)
            snprintf(list + used, sizeof list - used, "%s%s (%zu file%s, such as %.40s)",
                     used ? ", " : "", header->title, files, files == 1 ? "" : "s",
                     name_of(all, file));
    }
    return found == 1 ? 0
                      : fos_fail(error,
                                 "the folder holds several DICOM series; put each in a folder "
                                 "of its own. They are %s%s",
                                 list, found > LISTED ? " and more" : "");
}

static int check_headers(const series *all, fos_error *error)
{
    const dicom_header *first = all->first;
    for (size_t file = 0; file < all->files; file++) {
        const dicom_header *other = &all->headers[file];
        if (!is_image(other))
            continue;
        number type;
        if (other->content != DICOM_IMAGE || !dicom_number_type(other, &type))
            return refuse_file(all, file, other->content, error);
        if (other->rows != first->rows || other->columns != first->columns ||
            other->samples != first->samples || other->bits != first->bits ||
            other->is_signed != first->is_signed || other->is_float != first->is_float)
            return fos_fail(
                error, "%s and %s differ in size or pixel type; keep one acquisition in a folder",
                name_of(all, (size_t)(first - all->headers)), name_of(all, file));
    }
    return 0;
}

/* A rescaling by whole numbers, as in CT, starts as integers, which is how ITK reads it. */
static int shape(const series *all, voxels *stored, fos_image *image, fos_error *error)
{
    const dicom_header *first = all->first;
    dicom_number_type(first, &stored->type);
    bool whole = !first->is_float;
    for (size_t i = 0; i < all->slice_count; i++) {
        const dicom_frame *frame = &all->slices[i].frame;
        stored->rescaled |= frame->slope != 1 || frame->intercept != 0;
        whole &= frame->slope == rint(frame->slope) && frame->intercept == rint(frame->intercept);
    }
    size_t size[3] = {first->columns, first->rows, all->slice_count};
    return stored->rescaled && whole
               ? fos_image_shape(image, FOS_INT16, size, first->samples, error)
               : voxels_start(stored, image, size, first->samples, error);
}

/* The child has the room that this process has, and needs a few copies of the pixels. */
static int refuse_pixels(const series *all, size_t file, size_t bytes, fos_error *error)
{
    void *volatile room = calloc(3, bytes);
    bool has_room = room;
    free(room);
    return has_room ? refuse_file(all, file, DICOM_DAMAGED, error) : fos_fail_memory(error);
}

/* A file whose frames are in order, and need no converting, is read where they belong. */
static int read_cells(series *all, size_t file, const dicom_slice *slices, voxels stored,
                      fos_image *image, fos_error *error)
{
    const dicom_header *header = &all->headers[file];
    size_t count = image->size[0] * image->size[1] * image->channels;
    size_t bytes = count * number_bytes(stored.type), size = header->frames * bytes;
    bool in_place = voxels_are_plain(&stored, image);
    for (size_t frame = 0; frame < header->frames; frame++)
        in_place &= slices[frame].z == slices->z + frame;
    char *cells = in_place ? (char *)image->pixels + slices->z * bytes : malloc(size);
    if (!cells)
        return fos_fail_memory(error);
    int status = 0;
    if (dicom_worker_decode(&all->worker, all->paths[file], header, cells, size))
        dicom_unpack_cells(header, cells, size);
    else
        status = refuse_pixels(all, file, size, error);
    for (size_t frame = 0; status == 0 && !in_place && frame < header->frames; frame++) {
        stored.slope = slices[frame].frame.slope;
        stored.intercept = slices[frame].frame.intercept;
        status = voxels_put(&stored, cells + frame * bytes, count, image, slices[frame].z * count,
                            1, error);
    }
    if (!in_place)
        free(cells);
    return status;
}

static int read_pixels(series *all, voxels stored, fos_image *image, fos_error *error)
{
    const dicom_slice *slices = all->slices;
    for (size_t file = 0; file < all->files; file++) {
        const dicom_header *header = &all->headers[file];
        if (!is_image(header))
            continue;
        image->lossy |= header->lossy;
        if (read_cells(all, file, slices, stored, image, error))
            return -1;
        slices += header->frames;
    }
    return 0;
}

static int read_volume(series *all, fos_image *image, fos_error *error)
{
    if (!all->first)
        return refuse_file(all, 0, all->headers->content, error);
    voxels stored = {0};
    if (check_one_series(all, error) || check_headers(all, error) ||
        shape(all, &stored, image, error) || dicom_stack(all->slices, image, error) ||
        read_pixels(all, stored, image, error))
        return -1;
    /* Slices that stand for a mask are laid by their place alone, as any other file is. */
    image->frame = all->use ? 0 : (uint32_t)all->first->frame;
    return 0;
}

static int read_drawing(series *all, size_t file, fos_image *mask, fos_error *error)
{
    for (size_t other = file + 1; other < all->files; other++)
        if (is_drawing(&all->headers[other]))
            return fos_fail(error, "the folder holds several masks, such as %s and %s; name one",
                            name_of(all, file), name_of(all, other));
    dicom_drawing drawing;
    if (!dicom_worker_draw(&all->worker, all->paths[file], &all->headers[file], &drawing,
                           &all->arena))
        return all->arena.failed ? fos_fail_memory(error)
                                 : refuse_file(all, file, DICOM_DAMAGED, error);
    return dicom_make_mask(&all->headers[file], &drawing, all->use, mask, error);
}

/* Where a mask is wanted, a segmentation or a structure set comes before any slices beside it. */
static int read_content(series *all, fos_image *image, fos_error *error)
{
    for (size_t file = 0; all->use && file < all->files; file++)
        if (is_drawing(&all->headers[file]))
            return read_drawing(all, file, image, error);
    return read_volume(all, image, error);
}

static int assemble(series *all, fos_image *image, fos_error *error)
{
    all->headers = FOS_TAKE(&all->arena, dicom_header, all->files);
    if (!all->headers)
        return fos_fail_memory(error);
    fos_image_free(image); /* pages that a new worker shared would be copied as they were filled */
    for (child_take_idle(&all->worker);;) {
        if (!all->worker.process && dicom_worker_start(&all->worker, error))
            return -1;
        int status = read_headers(all, error) ? -1 : read_content(all, image, error);
        free(all->slices);
        if (status >= 0) {
            dicom_worker_rest(&all->worker);
            return status;
        }
        child_stop(&all->worker);
        if (all->arena.failed || !child_deserves_retry(&all->worker))
            return -1;
        all->first = NULL;
        all->slices = NULL;
        all->slice_count = 0;
    }
}

static int read_file(const char *path, const fos_mask_use *use, fos_image *image, fos_error *error)
{
    series one = {.paths = &path, .files = 1, .use = use};
    int status = assemble(&one, image, error);
    fos_arena_free(&one.arena);
    return status;
}

/* Lists a DICOM file among the paths, and any other file among the strays. */
static int consider(series *all, const char *folder, const char *name, fos_error *error)
{
    size_t length = strlen(folder) + strlen(name) + 2, size;
    char *path = FOS_TAKE(&all->arena, char, length);
    if (!path)
        return fos_fail_memory(error);
    snprintf(path, length, "%s/%s", folder, name);
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return 0;
    unsigned char start[256] = {0};
    if (array_read_start(path, start, sizeof start - 1, &size, error))
        return -1;
    fos_file file = {.bytes = start, .size = size < sizeof start ? size : sizeof start - 1};
    if (size > FOS_MAX_FILE_BYTES && starts_as_dicom(&file))
        return fos_fail(error, "the file has %zu bytes and the limit is %zu", size,
                        FOS_MAX_FILE_BYTES);
    if (starts_as_dicom(&file))
        all->paths[all->files++] = path;
    else
        all->strays[all->stray_count++] = path + strlen(folder) + 1;
    return 0;
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    while (*a && *b)
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
            a += strspn(a, digits);
            b += strspn(b, digits);
        } else if (*a++ != *b++)
            return false;
    return *a == *b;
}

/* For a file that does not start as DICOM. A slice that was cut so early must not pass for some
 * other file, or the volume would lose an end. */
static int check_stray(const series *all, const char *name, fos_error *error)
{
    const char *suffix = strrchr(name, '.');
    bool is_slice = suffix && (strcasecmp(suffix, ".dcm") == 0 || strcasecmp(suffix, ".ima") == 0);
    for (size_t file = 0; !is_slice && file < all->files; file++)
        is_slice = differ_only_in_numbers(name, name_of(all, file));
    return is_slice ? fos_fail(error,
                               "%s: the file is named like a slice, and is truncated or is not "
                               "DICOM; copy it again, or remove it",
                               name)
                    : 0;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int read_folder(const char *folder, const fos_mask_use *use, fos_image *image,
                       fos_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0)
        return fos_fail(error, "cannot be listed: %s", strerror(errno));
    series all = {.in_folder = true, .use = use};
    all.paths = FOS_TAKE(&all.arena, const char *, (size_t)count);
    all.strays = FOS_TAKE(&all.arena, const char *, (size_t)count);
    int status = all.paths && all.strays ? 0 : fos_fail_memory(error);
    for (int i = 0; i < count; i++) {
        if (status == 0 && consider(&all, folder, entries[i]->d_name, error))
            status = fos_fail_at(error, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    for (size_t i = 0; status == 0 && i < all.stray_count; i++)
        status = check_stray(&all, all.strays[i], error);
    if (status == 0)
        status =
            all.files ? assemble(&all, image, error) : fos_fail(error, "it holds no DICOM file");
    fos_arena_free(&all.arena);
    return status;
}

static int read_image(const fos_file *file, fos_image *image, fos_error *error)
{
    return read_file(file->path, NULL, image, error);
}

static int read_series(const char *folder, fos_image *image, fos_error *error)
{
    return read_folder(folder, NULL, image, error);
}

static int read_mask(const char *path, const fos_mask_use *use, fos_image *mask, fos_error *error)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return (is_folder ? read_folder : read_file)(path, use, mask, error);
}

/* A damaged file ends the worker. It has no links, and is refused when it is read. */
static int read_links(fos_names paths, fos_series_links *links, fos_error *error)
{
    child worker = {0};
    for (size_t file = 0; file < paths.count;) {
        if (!worker.process && dicom_worker_start(&worker, error))
            return -1;
        dicom_header header;
        bool is_read = dicom_worker_describe(&worker, paths.items[file], &header);
        for (size_t f = 0; is_read && header.content == DICOM_IMAGE && f < header.frames; f++)
            is_read = child_await(&worker, &(dicom_frame){0}, sizeof(dicom_frame));
        links[file] = is_read ? (fos_series_links){header.series, header.drawn_on, header.frame}
                              : (fos_series_links){0};
        if (!is_read)
            child_stop(&worker);
        file += !child_deserves_retry(&worker);
    }
    child_stop(&worker);
    return 0;
}

const fos_reader foschia_decoder = {.read_image = read_image,
                                    .read_series = read_series,
                                    .read_mask = read_mask,
                                    .read_links = read_links};
