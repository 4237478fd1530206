/* Files that the reader tests make for themselves. */
#ifndef TESTS_READER_FILES_H
#define TESTS_READER_FILES_H

#include "../support.h"

#include <foschia/random.h>
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRATCH_TEMPLATE "scratch-XXXXXX"

typedef struct scratch {
    char path[sizeof SCRATCH_TEMPLATE];
} scratch;

/* In the working folder. The caller unlinks it. */
static inline scratch write_scratch(const void *bytes, size_t size)
{
    scratch file = {SCRATCH_TEMPLATE};
    int descriptor = mkstemp(file.path);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return file;
}

static inline int image_from(const void *bytes, size_t size, fos_image *image, fos_error *error)
{
    scratch file = write_scratch(bytes, size);
    int status = fos_read_image(test_registry(), file.path, image, error);
    unlink(file.path);
    return status;
}

static inline fos_sheet *sheet_from(const void *bytes, size_t size, fos_error *error)
{
    scratch file = write_scratch(bytes, size);
    fos_sheet *sheet = fos_read_sheet(test_registry(), file.path, error);
    unlink(file.path);
    return sheet;
}

static inline void assert_same_image(const fos_image *a, const fos_image *b)
{
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->channels, b->channels);
    assert_memory_equal(a->size, b->size, sizeof a->size);
    assert_memory_equal(a->pixels, b->pixels, fos_image_bytes(a));
}

/* A file that is being put together. */
typedef struct draft {
    uint8_t bytes[1 << 16];
    size_t size;
} draft;

static inline void append(draft *file, const void *bytes, size_t size)
{
    assert_true(size <= sizeof file->bytes - file->size);
    memcpy(file->bytes + file->size, bytes, size);
    file->size += size;
}

static inline void save(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

/* Moves a file that a library wrote into memory. */
static inline void take(const char *path, draft *file)
{
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    file->size = fread(file->bytes, 1, sizeof file->bytes, stream);
    assert_true(feof(stream));
    fclose(stream);
    unlink(path);
}

static inline int mask_from(const draft *file, fos_image *mask, fos_error *error)
{
    scratch saved = write_scratch(file->bytes, file->size);
    int status = fos_read_mask(test_registry(), saved.path, mask, error);
    unlink(saved.path);
    return status;
}

/* As for a label that is chosen by its number. */
static inline size_t channels_by_label(const void *bytes, size_t size)
{
    fos_image mask = {0};
    fos_error error;
    const fos_mask_use use = {.labels = {.values = &(double){1}, .count = 1}};
    scratch saved = write_scratch(bytes, size);
    assert_succeeds(fos_read_mask_for(test_registry(), saved.path, &use, &mask, &error), error);
    unlink(saved.path);
    size_t channels = mask.channels;
    fos_image_free(&mask);
    return channels;
}

static inline fos_image accepted(const draft *file)
{
    fos_image image = {0};
    fos_error error;
    assert_succeeds(image_from(file->bytes, file->size, &image, &error), error);
    return image;
}

static inline void assert_refused_for(const draft *file, const char *cause)
{
    fos_image image = {0};
    fos_error error;
    assert_int_equal(image_from(file->bytes, file->size, &image, &error), -1);
    assert_contains(error.message, cause);
    fos_image_free(&image);
}

static inline double value_in(const fos_image *image, size_t index)
{
    double value;
    fos_image_doubles(image, index, 1, &value);
    return value;
}

static inline void assert_placed(const fos_image *image, const double origin[3],
                                 const double steps[9])
{
    assert_true(image->has_place && image->has_spacing);
    for (int k = 0; k < 3; k++) {
        assert_close(image->origin[k], origin[k], 0, 1e-4);
        for (int axis = 0; axis < 3; axis++)
            assert_close(image->spacing[axis] * image->direction[axis][k], steps[3 * axis + k], 0,
                         1e-5);
    }
}

/* A cut is refused, unless it took nothing that the image is made from. */
static inline void assert_cuts_are_noticed(const draft *file, size_t step)
{
    fos_image whole = accepted(file), cut = {0};
    fos_error error;
    for (size_t lost = 1; lost < file->size; lost += step)
        if (image_from(file->bytes, file->size - lost, &cut, &error) == 0)
            assert_same_image(&cut, &whole);
    fos_image_free(&whole);
    fos_image_free(&cut);
}

/* FOSCHIA_FUZZ multiplies them. */
static inline size_t fuzz_attempts(size_t usual)
{
    const char *factor = getenv("FOSCHIA_FUZZ");
    return usual * (factor ? strtoul(factor, NULL, 10) : 1);
}

/* Changes a few of the first `reach` bytes. Whatever is then accepted must be usable as an image
 * and as a mask. */
static inline void assert_damage_is_survived(const draft *file, size_t reach, size_t attempts)
{
    static const uint8_t awkward[] = {0, 1, 0x7f, 0x80, 0xff, '\n', ' ', '%', '-', '0', '9', ':'};
    fos_random random = fos_random_start(file->size);
    fos_image image = {0};
    fos_region region = {0};
    size_t refused = 0;
    for (size_t left = fuzz_attempts(attempts); left > 0; left--) {
        draft damaged = *file;
        for (size_t changes = 1 + fos_random_below(&random, 3); changes > 0; changes--) {
            size_t at = fos_random_below(&random, reach < file->size ? reach : file->size);
            size_t choice = fos_random_below(&random, 2 * sizeof awkward);
            damaged.bytes[at] =
                choice < sizeof awkward ? awkward[choice] : (uint8_t)fos_random_bits(&random);
        }
        fos_error error = {0};
        if (left % 2 ? mask_from(&damaged, &image, &error)
                     : image_from(damaged.bytes, damaged.size, &image, &error)) {
            assert_contains(error.message, "scratch-");
            refused++;
        } else if (fos_region_from_mask(&region, &image, &image, &error) == 0) {
            assert_in_range(region.count, 1, fos_image_pixels(&image));
        }
    }
    assert_true(refused > 0);
    fos_image_free(&image);
    fos_region_free(&region);
}

static inline fos_sheet *parse(const char *text)
{
    fos_error error;
    fos_sheet *sheet = sheet_from(text, strlen(text), &error);
    if (!sheet)
        fail_msg("%s, in:\n%s", error.message, text);
    return sheet;
}

#endif
