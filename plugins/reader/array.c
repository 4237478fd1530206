/* libdeflate inflates fastest, but only a whole stream at once. So it writes into the end of the
 * image's own memory, and the numbers are converted from there towards the start. Where the image
 * is narrower than its numbers, as a mask is, a small array gets a buffer of its own and a large
 * one is streamed through ISA-L. That also takes whatever libdeflate declines: it reads gzip of
 * several members, and tells a truncated file from a corrupt one. */
#include "array.h"

#include "decoder.h"

#include <foschia/pages.h>

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 18, LARGEST_BUFFER = 64 << 20, ALIGNMENT = 8, DECLINED = 1 };
enum { GZIP_FIRST = 0x1f };

/* As "LIST 2D" and "slice%03d.raw 1 40 1" do, but not "LISTED.raw" or "50% dose.raw". */
bool array_is_spread(const char *name)
{
    const char *list = strncmp(name, "SKIP", 4) == 0 ? name + 4 : name, *last = strrchr(name, ' ');
    return (strncmp(list, "LIST", 4) == 0 && (unsigned char)list[4] <= ' ') ||
           (strchr(name, '%') && last && !last[strspn(last, " -0123456789")]);
}

void array_locate(const char *header, const char *name, char path[ARRAY_LONGEST_PATH])
{
    const char *slash = *name == '/' ? NULL : strrchr(header, '/');
    snprintf(path, ARRAY_LONGEST_PATH, "%.*s%s", slash ? (int)(slash + 1 - header) : 0, header,
             name);
}

int array_open(const char *path, size_t *size, fos_error *error)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fos_fail(error, "cannot be opened: %s", strerror(errno));
    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode)) {
        close(descriptor);
        return fos_fail(error, "this is not a regular file");
    }
    *size = (size_t)status.st_size;
    return descriptor;
}

int array_read_bytes(int descriptor, size_t offset, void *bytes, size_t size, fos_error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0)
            return fos_fail(error, DECODER_TRUNCATED);
        else if (errno != EINTR)
            return fos_fail(error, "cannot be read: %s", strerror(errno));
    }
    return 0;
}

static size_t count_numbers(const fos_image *image)
{
    return fos_image_pixels(image) * image->channels;
}

size_t array_bytes(const array *from, const fos_image *image)
{
    return count_numbers(image) * number_bytes(from->stored.type);
}

static bool is_in_order(const array *from, const fos_image *image)
{
    return !from->planar || image->channels == 1;
}

/* Stores `count` numbers, from the array's number `first` on. */
static int put(const array *from, char *numbers, size_t first, size_t count, fos_image *image,
               fos_error *error)
{
    if (is_in_order(from, image))
        return voxels_put(&from->stored, numbers, count, image, first, 1, error);
    for (size_t pixels = fos_image_pixels(image), end = first + count; first < end;) {
        size_t pixel = first % pixels;
        size_t length = end - first < pixels - pixel ? end - first : pixels - pixel;
        if (voxels_put(&from->stored, numbers, length, image,
                       pixel * image->channels + first / pixels, image->channels, error))
            return -1;
        numbers += length * number_bytes(from->stored.type);
        first += length;
    }
    return 0;
}

int array_put(const array *from, void *numbers, fos_image *image, fos_error *error)
{
    return put(from, numbers, 0, count_numbers(image), image, error);
}

/* The packed bytes are all in memory, since ISA-L 2.30 loses its place in a header that is split.
 */
typedef struct stream {
    struct inflate_state state;
    size_t size;
    unsigned char packed[];
} stream;

static void start_member(struct inflate_state *state, unsigned char *packed, size_t size)
{
    isal_inflate_init(state);
    state->crc_flag = *packed == GZIP_FIRST ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = packed;
    state->avail_in = (uint32_t)size;
}

/* ISA-L checks a CRC several times as fast as libdeflate 1.14, which matters in a mask. */
static bool inflate_gzip(struct libdeflate_decompressor *inflater, stream *from, void *content,
                         size_t size)
{
    struct inflate_state *state = &from->state;
    struct isal_gzip_header header;
    isal_gzip_header_init(&header);
    start_member(state, from->packed, from->size);
    size_t used;
    uint32_t trailer[2];
    if (isal_read_gzip_header(state, &header) != ISAL_DECOMP_OK ||
        libdeflate_deflate_decompress_ex(inflater, state->next_in, state->avail_in, content, size,
                                         &used, NULL) ||
        state->avail_in - used < sizeof trailer)
        return false;
    memcpy(trailer, state->next_in + used, sizeof trailer);
    return le32toh(trailer[0]) == crc32_gzip_refl(0, content, size) &&
           le32toh(trailer[1]) == (uint32_t)size;
}

static bool inflate_whole(stream *from, void *content, size_t size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = inflater && (*from->packed == GZIP_FIRST
                                 ? inflate_gzip(inflater, from, content, size)
                                 : !libdeflate_zlib_decompress(inflater, from->packed, from->size,
                                                               content, size, NULL));
    libdeflate_free_decompressor(inflater);
    return done;
}

static int read_at_once(const array *from, stream *packed, fos_image *image, fos_error *error)
{
    size_t bytes = array_bytes(from, image);
    bool in_place = is_in_order(from, image) && fos_image_bytes(image) >= bytes &&
                    !voxels_may_widen(&from->stored, image);
    if (from->skip > LARGEST_BUFFER || (!in_place && bytes > LARGEST_BUFFER))
        return DECLINED;
    size_t lead = (from->skip + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    size_t capacity = lead + (in_place ? fos_image_bytes(image) : bytes);
    bool has_room = in_place && capacity <= image->capacity;
    char *buffer = has_room ? image->pixels : fos_with_huge_pages(malloc(capacity), capacity);
    if (!buffer)
        return fos_fail_memory(error);
    if (in_place && !has_room) { /* realloc would copy pixels that are not there yet */
        free(image->pixels);
        image->pixels = buffer;
        image->capacity = capacity;
    }
    char *numbers = buffer + capacity - bytes;
    int status = inflate_whole(packed, numbers - from->skip, from->skip + bytes)
                     ? array_put(from, numbers, image, error)
                     : DECLINED;
    if (!in_place)
        free(buffer);
    return status;
}

/* Inflates `size` bytes, or fewer if `may_end` and a member does, with the right checksum. */
static int take(stream *from, void *bytes, size_t size, bool may_end, fos_error *error)
{
    struct inflate_state *state = &from->state;
    for (size_t left = size; left > 0; left = state->avail_out) {
        if (state->block_state == ISAL_BLOCK_FINISH) {
            if (may_end || state->avail_in == 0)
                return may_end ? 0 : fos_fail(error, DECODER_TRUNCATED);
            start_member(state, state->next_in, state->avail_in);
        }
        state->next_out = (uint8_t *)bytes + size - left;
        state->avail_out = (uint32_t)left;
        if (isal_inflate(state) != ISAL_DECOMP_OK)
            return fos_fail(error, "its compressed data is corrupt; copy or export it again");
        if (state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH)
            return fos_fail(error, DECODER_TRUNCATED);
    }
    return 0;
}

/* From `packed`, or from the file itself if that is NULL. */
static int read_in_chunks(const array *from, stream *packed, fos_image *image, fos_error *error)
{
    size_t size = number_bytes(from->stored.type), bytes = array_bytes(from, image);
    char *chunk = malloc(CHUNK_BYTES);
    int status = chunk ? 0 : fos_fail_memory(error);
    for (size_t done = 0; status == 0 && packed && done < from->skip; done += CHUNK_BYTES)
        status =
            take(packed, chunk, from->skip - done < CHUNK_BYTES ? from->skip - done : CHUNK_BYTES,
                 false, error);
    for (size_t done = 0; status == 0 && done < bytes; done += CHUNK_BYTES) {
        size_t length = bytes - done < CHUNK_BYTES ? bytes - done : CHUNK_BYTES;
        status =
            packed ? take(packed, chunk, length, false, error)
                   : array_read_bytes(from->descriptor, from->offset + done, chunk, length, error);
        if (status == 0)
            status = put(from, chunk, done / size, length / size, image, error);
    }
    if (status == 0 && packed) /* on to the checksum */
        status = take(packed, chunk, CHUNK_BYTES, true, error);
    free(chunk);
    return status;
}

static int read_packed(const array *from, fos_image *image, fos_error *error)
{
    /* What lies further on is no compressor's output, and is never read. */
    size_t most = 2 * (from->skip + array_bytes(from, image)) + CHUNK_BYTES;
    off_t rest = lseek(from->descriptor, 0, SEEK_END) - (off_t)from->offset;
    if (rest <= 0)
        return fos_fail(error, DECODER_TRUNCATED);
    most = most < UINT32_MAX ? most : UINT32_MAX;
    size_t size = (size_t)rest < most ? (size_t)rest : most;
    stream *packed = fos_with_huge_pages(malloc(sizeof *packed + size), size);
    if (!packed)
        return fos_fail_memory(error);
    packed->size = size;
    int status = array_read_bytes(from->descriptor, from->offset, packed->packed, size, error);
    if (status == 0)
        status = read_at_once(from, packed, image, error);
    if (status == DECLINED) {
        start_member(&packed->state, packed->packed, size);
        status = read_in_chunks(from, packed, image, error);
    }
    free(packed);
    return status;
}

int array_read(const array *from, fos_image *image, fos_error *error)
{
    if (from->gzipped)
        return read_packed(from, image, error);
    if (!is_in_order(from, image) || !voxels_are_plain(&from->stored, image))
        return read_in_chunks(from, NULL, image, error);
    if (array_read_bytes(from->descriptor, from->offset, image->pixels, fos_image_bytes(image),
                         error))
        return -1;
    voxels_swap(&from->stored, image->pixels, count_numbers(image));
    return 0;
}

int array_read_start(const char *path, void *bytes, size_t most, size_t *size, fos_error *error)
{
    int descriptor = array_open(path, size, error);
    if (descriptor < 0)
        return -1;
    int status = array_read_bytes(descriptor, 0, bytes, *size < most ? *size : most, error);
    close(descriptor);
    return status;
}
