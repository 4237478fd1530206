#include "../support.h"

#include <foschia/safetensors.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char path[64];

static int set_up(void **state)
{
    (void)state;
    snprintf(path, sizeof path, "/tmp/foschia-tensors-XXXXXX");
    return close(mkstemp(path));
}

static int tear_down(void **state)
{
    (void)state;
    return unlink(path);
}

/* In `header`, ' stands for ". */
static void write_by_hand(const char *header, const void *values, size_t size)
{
    FILE *out = fopen(path, "wb");
    assert_non_null(out);
    assert_int_equal(fwrite(&(uint64_t){strlen(header)}, 8, 1, out), 1);
    for (const char *at = header; *at; at++)
        fputc(*at == '\'' ? '"' : *at, out);
    assert_int_equal(fwrite(values, 1, size, out), size);
    fclose(out);
}

static int try_reading(const char *name, fos_array *array, fos_error *error)
{
    fos_safetensors *file = fos_safetensors_open(path, error);
    int status = file ? fos_safetensors_read(file, name, array, error) : -1;
    fos_safetensors_close(file);
    return status;
}

static void assert_holds(const char *name, const float *values, size_t count)
{
    fos_error error;
    fos_array array = {0};
    assert_succeeds(try_reading(name, &array, &error), error);
    assert_int_equal(fos_array_count(&array), count);
    assert_memory_equal(array.values, values, count * sizeof *values);
    free(array.values);
}

static void assert_refused(const char *name, const char *part)
{
    fos_error error;
    fos_array array;
    assert_int_equal(try_reading(name, &array, &error), -1);
    assert_contains(error.message, path);
    assert_contains(error.message, part);
}

static void it_reads_half_precision(void **state)
{
    (void)state;
    const uint16_t bits[] = {0x3c00, 0xc100, 0x7bff, 0x0001, 0x3f80, 0xc049};
    write_by_hand("{'h':{'dtype':'F16','shape':[2,2],'data_offsets':[0,8]},"
                  "'b':{'dtype':'BF16','shape':[2],'data_offsets':[8,12]}}",
                  bits, sizeof bits);
    assert_holds("h", (float[]){1, -2.5F, 65504, 0x1p-24F}, 4);
    assert_holds("b", (float[]){1, -3.140625F}, 2);
}

static void what_it_writes_comes_back_and_no_part_of_it_does(void **state)
{
    (void)state;
    float weight[] = {1, 2, 3, 4, 5, 6}, bias[] = {-1, 0.1F};
    const fos_array arrays[] = {{"weight", 2, {2, 3}, weight}, {"bias", 1, {2}, bias}};
    fos_error error;
    assert_succeeds(fos_safetensors_write(path, arrays, 2, &error), error);
    assert_holds("weight", weight, 6);
    assert_holds("bias", bias, 2);
    assert_refused("other", "no tensor 'other'");
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    for (off_t lost = 1; lost <= about.st_size; lost++) {
        assert_int_equal(truncate(path, about.st_size - lost), 0);
        assert_refused("weight", lost <= 8                  ? "cut short, at the tensor 'bias'"
                                 : lost <= 32               ? "cut short, at the tensor 'weight'"
                                 : about.st_size - lost < 8 ? "not a safetensors file"
                                                            : "within its list");
    }
}

static void a_damaged_entry_is_named(void **state)
{
    (void)state;
    static const char *const entries[] = {
        "{'t':{'dtype':'I64','shape':[1],'data_offsets':[0,8]}}",
        "{'t':{'dtype':'F32','shape':[3],'data_offsets':[0,8]}}",
        "{'t':{'dtype':'F32','shape':[-1,-2],'data_offsets':[0,8]}}",
        "{'t':{'dtype':'F32','shape':[4294967296,4294967296],'data_offsets':[0,0]}}",
        "{'t':{'dtype':'F32','shape':[1,1,1,1,1,2],'data_offsets':[0,8]}}",
        "{'t':{'dtype':'F32','shape':[2],'data_offsets':[8,0]}}",
        "{'t':{'shape':[2],'data_offsets':[0,8]}}",
        "{'t':7}"};
    for (size_t i = 0; i < FOS_COUNT(entries); i++) {
        write_by_hand(entries[i], (float[]){1, 2}, 8);
        assert_refused("t", "the tensor 't'");
    }
}

#define WITH_FILE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

TEST_MAIN(WITH_FILE(it_reads_half_precision),
          WITH_FILE(what_it_writes_comes_back_and_no_part_of_it_does),
          WITH_FILE(a_damaged_entry_is_named))
