/* What reader.h promises, on the subject's samples and on a file that the reader encodes itself. */
#include "scenes.h"
#include "suite.h"

#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SAMPLES = 64 };

static void close_stream(void *stream)
{
    fclose(stream);
}

static void release_sheet(void *sheet)
{
    fos_sheet_free(sheet);
}

/* The bytes as a file that needs no removing. */
static fos_file file_of(subject *on, const void *bytes, size_t size)
{
    FILE *stream = tmpfile();
    MUST(stream && fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0,
         "a temporary file cannot be written");
    subject_keep(on, stream, close_stream);
    char *path = BUFFER(on, char, 32);
    snprintf(path, 32, "/dev/fd/%d", fileno(stream));
    unsigned char *copy = memcpy(BUFFER(on, unsigned char, size + 1), bytes, size);
    copy[size] = '\0';
    return (fos_file){.path = path, .bytes = copy, .size = size};
}

static fos_file start_of(subject *on, fos_file file)
{
    if (file.size <= FOS_FILE_START_BYTES)
        return file;
    unsigned char *start = subject_copy(on, file.bytes, FOS_FILE_START_BYTES + 1);
    start[FOS_FILE_START_BYTES] = '\0';
    return (fos_file){.path = file.path, .bytes = start, .size = FOS_FILE_START_BYTES};
}

static bool is_recognised(subject *on, fos_file file)
{
    const fos_reader *api = on->api;
    MUST(api->read_image || api->read_sheet, "it has neither `read_image` nor `read_sheet`");
    file = start_of(on, file);
    return CALL(api, recognises)(&file);
}

/* Hashes what it reads. */
static int attempt(subject *on, fos_file file, uint64_t *hash)
{
    const fos_reader *api = on->api;
    file = api->opens_file ? start_of(on, file) : file;
    fos_image *image = empty_image(on);
    if (api->read_image && CALL(api, read_image)(&file, image, &on->error) == 0) {
        *hash = image_digest(image);
        return 0;
    }
    fos_sheet *sheet = api->read_sheet ? CALL(api, read_sheet)(&file, &on->error) : NULL;
    if (!sheet)
        return -1;
    subject_keep(on, sheet, release_sheet);
    *hash = 0;
    for (size_t r = 0; r < fos_sheet_rows(sheet); r++)
        for (size_t c = 0; c < fos_sheet_columns(sheet); c++)
            *hash = hashed(*hash, fos_sheet_cell(sheet, r, c), strlen(fos_sheet_cell(sheet, r, c)));
    return 0;
}

static uint64_t read_whole(subject *on, fos_file file)
{
    uint64_t hash;
    MUST(is_recognised(on, file), "it does not recognise a sample");
    MUST_SUCCEED(attempt(on, file, &hash), &on->error);
    return hash;
}

static fos_file encoded(subject *on, const fos_image *image)
{
    const fos_reader *api = on->api;
    size_t size = 0;
    void *bytes = subject_keep(on, CALL(api, encode)(image, &size, &on->error), free);
    return file_of(on, bytes, size);
}

static fos_file loaded(subject *on, const char *path)
{
    struct stat status;
    FILE *stream = fopen(path, "rb");
    MUST(stream && fstat(fileno(stream), &status) == 0 && status.st_size > 0, "%s cannot be read",
         path);
    size_t size = (size_t)status.st_size;
    unsigned char *bytes = BUFFER(on, unsigned char, size + 1);
    MUST(fread(bytes, 1, size, stream) == size, "%s cannot be read", path);
    fclose(stream);
    bytes[size] = '\0';
    return (fos_file){.path = path, .bytes = bytes, .size = size};
}

static size_t gather_samples(subject *on, fos_file *samples)
{
    size_t count = 0;
    if (((const fos_reader *)on->api)->encode)
        samples[count++] = encoded(on, draw_scene(on, FOS_UINT8, 24, 31, 1).image);
    for (size_t i = 0; i < on->samples.count && count < MAX_SAMPLES; i++)
        samples[count++] = loaded(on, on->samples.items[i]);
    if (count == 0)
        excused("name a file of its format with --sample");
    return count;
}

static void leaves_other_files_alone(subject *on)
{
    for (size_t size = 4; size < 10000; size *= 3) {
        subject round = subject_round(on, size);
        unsigned char *noise = BUFFER(&round, unsigned char, size);
        for (size_t i = 0; i < size; i++)
            noise[i] = i % 3 ? (unsigned char)fos_random_bits(&round.random) : 0;
        MUST(!is_recognised(&round, file_of(&round, noise, size)), "it claims %zu random bytes",
             size);
        subject_close(&round);
    }
}

static void reads_back_what_it_writes(subject *on)
{
    if (!((const fos_reader *)on->api)->encode)
        excused("it has no `encode`");
    const fos_image *image = draw_scene(on, FOS_UINT8, 37, 22, 1).image;
    MUST(read_whole(on, encoded(on, image)) == image_digest(image),
         "the size or the values differ");
}

static void survives_damage(subject *on)
{
    fos_file samples[MAX_SAMPLES];
    for (size_t s = gather_samples(on, samples); s-- > 0;) {
        read_whole(on, samples[s]);
        for (size_t damage = 0; damage < 200; damage++) {
            subject round = subject_round(on, damage);
            size_t size = samples[s].size;
            unsigned char *bytes = subject_copy(&round, samples[s].bytes, size);
            size_t place = fos_random_below(&round.random, damage % 4 < 2 && size > 64 ? 64 : size);
            if (damage % 2)
                bytes[place] ^= (unsigned char)(1 << damage / 4 % 8);
            fos_file damaged = file_of(&round, bytes, damage % 2 ? size : place + 1);
            uint64_t hash;
            if (is_recognised(&round, damaged) && attempt(&round, damaged, &hash))
                subject_must_refuse(&round, true, "a damaged file");
            subject_close(&round);
        }
    }
}

static void refuses_half_an_image(subject *on)
{
    if (!((const fos_reader *)on->api)->encode)
        excused("it has no `encode`");
    fos_file whole = encoded(on, draw_scene(on, FOS_UINT8, 64, 64, 1).image);
    fos_file half = file_of(on, whole.bytes, whole.size / 2);
    uint64_t hash;
    if (is_recognised(on, half))
        subject_must_refuse(on, attempt(on, half, &hash), "a file that is cut off");
}

static uint64_t digest(subject *on)
{
    fos_file samples[MAX_SAMPLES];
    uint64_t hash = 0;
    for (size_t s = gather_samples(on, samples); s-- > 0;)
        hash = hashed(read_whole(on, samples[s]), &hash, sizeof hash);
    return hash;
}

static const promise promises[] = {
    PROMISE(leaves_other_files_alone, "does not claim files of other formats"),
    PROMISE(reads_back_what_it_writes, "reads back what it encodes"),
    PROMISE(refuses_half_an_image, "refuses an image that is cut off"),
    PROMISE(survives_damage, "reads its samples, and reads or refuses damaged copies"),
};

SUITE(reader, promises, digest);
