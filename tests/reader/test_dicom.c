/* Files are written here byte by byte, in implicit little-endian, without a preamble. */
#include "dicom.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { COLUMNS = 4, ROWS = 3, PIXELS = COLUMNS * ROWS, SLICES = 4 };

typedef struct slice {
    double x, y;
    int first; /* value; the pixels count up from it */
    const char *series, *description, *slope, *orientation;
} slice;

static void sixteen_bits(draft *file)
{
    image_number(file, 0x100, 16);
    image_number(file, 0x101, 16);
    image_number(file, 0x102, 15);
    image_number(file, 0x103, 0);
}

/* Sagittal, so that the normal points to the patient's right. */
static draft made(slice as)
{
    draft file = {0};
    char position[64];
    snprintf(position, sizeof position, "%g\\%g\\30", as.x, as.y);
    text(&file, 0x08, 0x16, "1.2.840.10008.5.1.4.1.1.4");
    text(&file, 0x08, 0x103e, as.description ? as.description : "t1_mprage");
    text(&file, 0x10, 0x10, "Quixote^Alonso");
    text(&file, 0x10, 0x30, "15470929");
    text(&file, 0x18, 0x50, "4");
    text(&file, 0x20, 0x0e, as.series ? as.series : "1.2.3");
    text(&file, 0x20, 0x11, as.series ? "8" : "7");
    text(&file, 0x20, 0x32, position);
    text(&file, 0x20, 0x37, as.orientation ? as.orientation : "0\\1\\0\\0\\0\\-1");
    image_number(&file, 0x02, 1);
    text(&file, 0x28, 0x04, "MONOCHROME2 ");
    image_number(&file, 0x10, ROWS);
    image_number(&file, 0x11, COLUMNS);
    text(&file, 0x28, 0x30, "2\\0.5");
    sixteen_bits(&file);
    if (as.slope) {
        text(&file, 0x28, 0x1052, "-1000");
        text(&file, 0x28, 0x1053, as.slope);
    }
    uint8_t pixels[2 * PIXELS] = {0};
    for (size_t i = 0; i < PIXELS; i++)
        pixels[2 * i] = (uint8_t)((size_t)as.first + i);
    element(&file, 0x7fe0, 0x10, pixels, sizeof pixels);
    return file;
}

/* `lost` bytes are cut from the last file. */
static int read_series(const slice slices[SLICES], size_t lost, fos_image *image, fos_error *error)
{
    char folder[] = SCRATCH_TEMPLATE, paths[SLICES + 1][64];
    assert_non_null(mkdtemp(folder));
    snprintf(paths[SLICES], sizeof paths[0], "%s/notes.txt", folder);
    save(paths[SLICES], "notes", 5);
    assert_int_equal(fos_read_image(test_registry(), folder, image, error), -1);
    assert_contains(error->message, "holds no series");
    for (int i = 0; i < SLICES; i++) {
        draft file = made(slices[i]);
        snprintf(paths[i], sizeof paths[0], "%s/IM%d", folder, i == 3 ? 30 : i);
        save(paths[i], file.bytes, file.size - (i == SLICES - 1 ? lost : 0));
    }
    int status = fos_read_image(test_registry(), folder, image, error);
    for (int i = 0; i <= SLICES; i++)
        unlink(paths[i]);
    rmdir(folder);
    return status;
}

static void slices_are_ordered_by_position_and_rescaled(void **state)
{
    (void)state;
    static const char *const slopes[] = {NULL, "2", "0.25", "1000"};
    static const fos_pixel types[] = {FOS_UINT16, FOS_INT16, FOS_FLOAT32, FOS_FLOAT32};
    fos_image image = {0};
    fos_error error;
    for (size_t s = 0; s < FOS_COUNT(slopes); s++) {
        const slice slices[] = {{.x = 0, .first = 24},
                                {.x = 10, .first = 0},
                                {.x = -5, .first = 36, .slope = slopes[s]},
                                {.x = 5.04, .first = 12, .slope = slopes[s]}};
        assert_succeeds(read_series(slices, 0, &image, &error), error);
        assert_int_equal(image.type, types[s]);
        assert_placed(&image, (double[]){10, 0, 30}, (double[]){0, 0.5, 0, 0, 0, -2, -5, 0, 0});
        for (size_t i = 0; i < (size_t)SLICES * PIXELS; i++) {
            bool rescaled = slopes[s] && i / PIXELS % 2;
            assert_close(value_in(&image, i),
                         rescaled ? strtod(slopes[s], NULL) * (double)i - 1000 : (double)i, 0, 0);
        }
    }
    fos_image_free(&image);
    draft one = made((slice){.x = 7});
    image = accepted(&one);
    assert_placed(&image, (double[]){7, 0, 30}, (double[]){0, 0.5, 0, 0, 0, -2, -4, 0, 0});
    fos_image_free(&image);
}

static void an_enhanced_file_places_each_frame(void **state)
{
    (void)state;
    draft file = {0}, item = {0}, shared = {0}, frames = {0};
    text(&file, 0x08, 0x16, "1.2.840.10008.5.1.4.1.1.4.1");
    image_number(&file, 0x02, 1);
    text(&file, 0x28, 0x04, "MONOCHROME2 ");
    text(&file, 0x28, 0x08, "3 ");
    image_number(&file, 0x10, 1);
    image_number(&file, 0x11, 2);
    sixteen_bits(&file);
    group_of(&item, 0x20, 0x9116, 0x37, "1\\0\\0\\0\\1\\0");
    group_of(&item, 0x28, 0x9110, 0x30, "2\\0.5");
    element(&shared, 0xfffe, 0xe000, item.bytes, item.size);
    element(&file, 0x5200, 0x9229, shared.bytes, shared.size);
    static const char *const positions[] = {"1\\2\\9", "1\\2\\3", "1\\2\\6"};
    for (size_t i = 0; i < FOS_COUNT(positions); i++) {
        item.size = 0;
        group_of(&item, 0x20, 0x9113, 0x32, positions[i]);
        element(&frames, 0xfffe, 0xe000, item.bytes, item.size);
    }
    element(&file, 0x5200, 0x9230, frames.bytes, frames.size);
    element(&file, 0x7fe0, 0x10, (uint8_t[]){4, 0, 5, 0, 0, 0, 1, 0, 2, 0, 3, 0}, 12);
    fos_image image = accepted(&file);
    assert_memory_equal(image.pixels, ((uint16_t[]){0, 1, 2, 3, 4, 5}), 12);
    assert_placed(&image, (double[]){1, 2, 3}, (double[]){0.5, 0, 0, 0, 2, 0, 0, 0, 3});
    fos_image_free(&image);
}

static void what_is_not_one_even_stack_is_refused_without_the_patient(void **state)
{
    (void)state;
    static const struct {
        slice last;
        const char *cause;
    } faults[] = {{{.x = 20}, "a slice is missing: IM30 and IM2 are 10 mm apart"},
                  {{.x = 16}, "unevenly spaced"},
                  {{.x = 5}, "IM1 and IM30, lie at the same position"},
                  {{.x = 15, .y = 3}, "shifted sideways"},
                  {{.x = 15, .orientation = "1\\0\\0\\0\\1\\0"}, "not parallel"},
                  {{.x = 15, .orientation = ""}, "IM30 lacks a position"},
                  {{.series = "1.2.4", .description = "flair"},
                   "series 7 't1_mprage' (3 files, such as IM0), series 8 'flair'"},
                  {{.series = "1.2.4", .description = "flair QUIXOTE"}, "series 8 (1 file"},
                  {{.series = "1.2.4", .description = "born 15470929"}, "series 8 (1 file"}};
    fos_image image = {0};
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        assert_int_equal(read_series((slice[]){{.x = 0}, {.x = 5}, {.x = 10}, faults[i].last}, 0,
                                     &image, &error),
                         -1);
        assert_contains(error.message, faults[i].cause);
        assert_null(strcasestr(error.message, "quixote"));
    }
    fos_image_free(&image);
}

static void a_cut_slice_is_never_passed_over(void **state)
{
    (void)state;
    const slice slices[] = {{.x = 0}, {.x = 5}, {.x = 10}, {.x = 15}};
    draft file = made(slices[3]);
    fos_image image = {0};
    fos_error error;
    for (size_t lost = 2; lost <= file.size; lost += 2) {
        assert_int_equal(read_series(slices, lost, &image, &error), -1);
        assert_contains(error.message, "IM30: ");
        assert_contains(error.message, "truncated");
    }
    fos_image_free(&image);
    assert_damage_is_survived(&file, SIZE_MAX, 40);
}

/* With explicit, if unknown, types, in one stored block. */
static draft deflated(const draft *plain)
{
    static const char meta[] = "DICM\2\0\0\0UL\4\0\36\0\0\0\2\0\20\0UI\26\0"
                               "1.2.840.10008.1.2.1.99";
    draft body = {0}, file = {.size = 128};
    for (const uint8_t *at = plain->bytes; at < plain->bytes + plain->size; at += 8 + at[4]) {
        append(&body, at, 4);
        append(&body, at[1] ? "OW\0" : "UN\0", 4);
        append(&body, at + 4, 4 + (size_t)at[4]);
    }
    append(&file, meta, sizeof meta - 1);
    uint8_t low = body.size & 255, high = (uint8_t)(body.size >> 8);
    append(&file, (uint8_t[]){1, low, high, (uint8_t)~low, (uint8_t)~high}, 5);
    append(&file, body.bytes, body.size);
    return file;
}

static void a_file_may_be_deflated_whole(void **state)
{
    (void)state;
    draft plain = made((slice){.x = 7, .first = 5}), file = deflated(&plain);
    fos_image wanted = accepted(&plain), image = accepted(&file);
    assert_same_image(&image, &wanted);
    assert_close(image.origin[0], 7, 0, 0);
    fos_image_free(&wanted);
    fos_image_free(&image);
    file.size -= 2;
    assert_refused_for(&file, "truncated");
}

/* A mask of the voxels that hold one value. */
static void mark(fos_image *mask, const fos_image *scan, double value)
{
    fos_error error;
    assert_succeeds(fos_image_shape(mask, FOS_UINT8, scan->size, 1, &error), error);
    fos_image_copy_geometry(mask, scan);
    for (size_t i = 0; i < fos_image_pixels(scan); i++) {
        double own;
        fos_image_doubles(scan, i, 1, &own);
        ((uint8_t *)mask->pixels)[i] = own == value;
    }
}

static void a_scanners_series_equals_its_conversion(void **state)
{
    (void)state;
    fos_image series = {0}, converted = {0};
    fos_error error;
    const char *folder = test_data("data/dicom/series");
    if (!HAVE_NIFTI)
        skip();
    assert_succeeds(fos_read_image(test_registry(), folder, &series, &error) ||
                        fos_read_image(test_registry(), test_data("data/dicom/converted.nii"),
                                       &converted, &error),
                    error);
    /* A value marks the same voxels in both, though dcm2niix stores rows upwards. */
    fos_region own = {0}, other = {0};
    fos_image mask = {0};
    for (int value = 1; value < 500; value += 7) {
        mark(&mask, &series, value);
        int status = fos_region_from_labels(&own, &mask, &series, NULL, &error);
        mark(&mask, &converted, value);
        assert_int_equal(fos_region_from_labels(&other, &mask, &series, NULL, &error), status);
        assert_in_range(status, 0, value < 100 ? 0 : FOS_ABSENT);
        assert_memory_equal(own.corner, other.corner, sizeof own.corner);
        assert_same_image(&own.inside, &other.inside);
    }
    fos_region_free(&own);
    fos_region_free(&other);
    fos_image_free(&mask);
    fos_image_free(&series);
    fos_image_free(&converted);
}

static void assert_starts_with(const char *path, int first)
{
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_read_image(test_registry(), path, &image, &error), error);
    assert_int_equal(*(uint16_t *)image.pixels, first);
    fos_image_free(&image);
}

static int signals_sent;

/* Stands in for the C library's, in the readers too. */
__attribute__((visibility("default"))) int kill(pid_t pid, int sig)
{
    signals_sent++;
    return (int)syscall(SYS_kill, pid, sig);
}

static void a_kept_worker_follows_the_folder_and_is_replaced_when_it_ends(void **state)
{
    (void)state;
    draft outer = made((slice){.first = 5}), inner = made((slice){.first = 9});
    scratch file = write_scratch(outer.bytes, outer.size);
    char folder[] = SCRATCH_TEMPLATE;
    assert_non_null(mkdtemp(folder));
    assert_starts_with(file.path, 5);
    assert_int_equal(chdir(folder), 0);
    text(&inner, 0xfffc, 0xfffc, "padding "); /* so that the worker must read the pixels too */
    save(file.path, inner.bytes, inner.size);
    assert_starts_with(file.path, 9);
    unlink(file.path);
    assert_int_equal(chdir(".."), 0);

    siginfo_t ended;
    assert_int_equal(waitid(P_ALL, 0, &ended, WEXITED), 0);
    assert_int_equal(ended.si_status, SIGALRM);
    signals_sent = 0;
    assert_starts_with(file.path, 5);
    assert_int_equal(signals_sent, 0); /* for the old worker's number is now free for anyone */
    unlink(file.path);
    rmdir(folder);
}

static int count_sockets(void)
{
    int count = 0;
    struct stat status;
    for (int descriptor = STDERR_FILENO + 1; descriptor < 256; descriptor++)
        count += fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
    return count;
}

static void a_fork_does_not_share_the_kept_worker(void **state)
{
    (void)state;
    draft content = made((slice){.first = 5});
    scratch file = write_scratch(content.bytes, content.size);
    assert_starts_with(file.path, 5);
    int sockets = count_sockets(), status;
    pid_t copy = fork();
    if (copy == 0) {
        fos_image image = {0};
        fos_error error;
        _exit(count_sockets() != sockets - 1 ||
              fos_read_image(test_registry(), file.path, &image, &error));
    }
    assert_int_equal(waitpid(copy, &status, 0), copy);
    assert_int_equal(status, 0);
    assert_starts_with(file.path, 5);
    unlink(file.path);
}

static void a_file_needs_no_absolute_path(void **state)
{
    (void)state;
    enum { DEPTH = PATH_MAX / NAME_MAX + 1 };
    char name[NAME_MAX + 1] = "";
    memset(name, 'a', NAME_MAX);
    test_registry();
    for (int i = 0; i < DEPTH; i++)
        assert_false((mkdir(name, S_IRWXU) && errno != EEXIST) || chdir(name));
    draft content = made((slice){.first = 7});
    scratch file = write_scratch(content.bytes, content.size);
    for (int round = 0; round < 2; round++)
        assert_starts_with(file.path, 7);
    unlink(file.path);
    for (int i = 0; i < DEPTH; i++)
        assert_false(chdir("..") || rmdir(name));
}

TEST_MAIN(cmocka_unit_test(a_kept_worker_follows_the_folder_and_is_replaced_when_it_ends),
          cmocka_unit_test(a_fork_does_not_share_the_kept_worker),
          cmocka_unit_test(a_file_needs_no_absolute_path),
          cmocka_unit_test(slices_are_ordered_by_position_and_rescaled),
          cmocka_unit_test(an_enhanced_file_places_each_frame),
          cmocka_unit_test(what_is_not_one_even_stack_is_refused_without_the_patient),
          cmocka_unit_test(a_cut_slice_is_never_passed_over),
          cmocka_unit_test(a_file_may_be_deflated_whole),
          cmocka_unit_test(a_scanners_series_equals_its_conversion))
