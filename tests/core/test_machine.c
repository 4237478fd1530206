#include "../support.h"

#include <foschia/machine.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MB ((size_t)1 << 20)
#define UNIFIED "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

typedef struct file {
    const char *path, *text;
} file;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

/* The list ends with an empty file. */
static fos_limits limits_with(const file *files)
{
    char root[] = "machine-XXXXXX", path[256];
    assert_non_null(mkdtemp(root));
    for (; files->path; files++) {
        snprintf(path, sizeof path, "%s/%s", root, files->path);
        for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *out = fopen(path, "w");
        assert_non_null(out);
        fputs(files->text, out);
        fclose(out);
    }
    fos_limits limits = fos_limits_under(root);
    nftw(root, remove_entry, 8, FTW_DEPTH);
    return limits;
}

static void the_tightest_of_nested_groups_counts(void **state)
{
    (void)state;
    fos_limits limits = limits_with((file[]){
        {"proc/meminfo", "MemTotal: 99999999 kB\nMemFree: 5 kB\nMemAvailable:   8388608 kB\n"},
        {"proc/self/cgroup", "0::/pods/job/step\n"},
        {"proc/self/mountinfo", "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" UNIFIED},
        {"sys/fs/cgroup/pods/cpu.max", "250000 100000\n"},
        {"sys/fs/cgroup/pods/job/cpu.max", "400000 50000\n"},
        {"sys/fs/cgroup/pods/job/memory.max", "1073741824\n"},
        {"sys/fs/cgroup/pods/job/memory.current", "536870912\n"},
        {"sys/fs/cgroup/pods/job/memory.stat", "inactive_file 3145728\nactive_file 1048576\n"},
        {"sys/fs/cgroup/pods/job/step/cpu.max", "max 100000\n"},
        {"sys/fs/cgroup/pods/job/step/memory.max", "max\n"},
        {"sys/fs/cgroup/pods/job/step/memory.high", "2147483648\n"},
        {"sys/fs/cgroup/pods/other/cpu.max", "1000 100000\n"},
        {0}});
    assert_int_equal(limits.processors, 3);
    assert_int_equal(limits.memory, 516 * MB);
}

static void version_1_is_read_where_a_container_mounts_its_own_group(void **state)
{
    (void)state;
    fos_limits limits = limits_with((file[]){
        {"proc/self/cgroup",
         "5:cpuset:/elsewhere\n4:memory:/docker/ab/in\n3:cpu,cpuacct:/docker/ab\n0::/\n"},
        {"proc/self/mountinfo",
         "31 30 0:27 /elsewhere /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
         "32 30 0:28 /docker/ab /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
         "33 30 0:29 /docker/ab /sys/fs/cgroup/memory ro master:9 - cgroup cgroup rw,memory\n"},
        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
        {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"},
        {"sys/fs/cgroup/memory/in/memory.limit_in_bytes", "314572800\n"},
        {"sys/fs/cgroup/memory/in/memory.usage_in_bytes", "209715200\n"},
        {"sys/fs/cgroup/memory/in/memory.stat", "inactive_file 1\ntotal_inactive_file 1048576\n"},
        {0}});
    assert_int_equal(limits.processors, 1);
    assert_int_equal(limits.memory, 101 * MB);
}

static void without_limits_the_machine_s_memory_counts(void **state)
{
    (void)state;
    fos_limits limits = limits_with((file[]){
        {"proc/meminfo", "MemAvailable:    2048 kB\n"},
        {"proc/self/cgroup", "1:cpu:/\n0::/\n"},
        {"proc/self/mountinfo", UNIFIED "33 32 0:30 / /cpu rw - cgroup cgroup rw,cpu\n - cgroup\n"},
        {"cpu/cpu.cfs_quota_us", "-1\n"},
        {"cpu/cpu.cfs_period_us", "100000\n"},
        {0}});
    assert_int_equal(limits.processors, SIZE_MAX);
    assert_int_equal(limits.memory, 2 * MB);
    assert_int_equal(limits_with((file[]){{0}}).memory, SIZE_MAX);
}

static void tasks_are_admitted_while_they_fit_in_half_the_memory(void **state)
{
    (void)state;
    fos_admission admission = fos_admission_start(8, 300 * MB, 100 * MB);
    admission.free = 1300 * MB;
    assert_true(fos_admission_enter(&admission) && fos_admission_enter(&admission));
    assert_false(fos_admission_enter(&admission));
    fos_admission_leave(&admission); /* which measures that a task takes less than the least */
    while (fos_admission_enter(&admission))
        continue;
    assert_int_equal(admission.running, 6);

    admission = fos_admission_start(8, MB, 0);
    admission.free = 60 * MB;
    assert_true(fos_admission_enter(&admission));
    fos_arena task = {0};
    assert_non_null(fos_arena_take(&task, 32, MB));
    fos_admission_leave(&admission);
    fos_arena_free(&task);
    assert_true(fos_admission_enter(&admission));
    assert_false(fos_admission_enter(&admission));
}

static void a_file_s_name_is_not_taken_for_a_want_of_memory(void **state)
{
    (void)state;
    assert_true(fos_ran_out_of_memory(&(fos_error){.message = "a.nii: out of memory"}));
    assert_true(fos_ran_out_of_memory(&(fos_error){.message = "fold 1: not enough memory"}));
    assert_false(fos_ran_out_of_memory(&(fos_error){.message = "out of memory.png: cut short"}));
    assert_false(fos_ran_out_of_memory(&(fos_error){.message = "a/out of memory"}));
}

TEST_MAIN(cmocka_unit_test(the_tightest_of_nested_groups_counts),
          cmocka_unit_test(version_1_is_read_where_a_container_mounts_its_own_group),
          cmocka_unit_test(without_limits_the_machine_s_memory_counts),
          cmocka_unit_test(tasks_are_admitted_while_they_fit_in_half_the_memory),
          cmocka_unit_test(a_file_s_name_is_not_taken_for_a_want_of_memory))
