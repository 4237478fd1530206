/* Reads Linux's own account of the limits: proc(5), and the kernel's cgroup-v1 and cgroup-v2
 * guides. A file that is not there sets no limit. */
#include <foschia/machine.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 2 * PATH_MAX };

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_MAX ? fopen(path, "re") : NULL;
}

/* The number after `key`, on the first line that starts so. "max" and -1 give `otherwise`. */
static size_t number_in(const char *folder, const char *name, const char *key, size_t otherwise)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return otherwise;
    char line[128], *end, *start = line + strlen(key);
    size_t found = otherwise;
    while (fgets(line, sizeof line, file))
        if (strncmp(line, key, strlen(key)) == 0) {
            long long number = strtoll(start, &end, 10);
            found = end > start && number >= 0 ? (size_t)number : otherwise;
            break;
        }
    fclose(file);
    return found;
}

static void tighten(size_t *limit, size_t other)
{
    *limit = other < *limit ? other : *limit;
}

static void read_quota(const char *group, bool is_unified, fos_limits *limits)
{
    size_t quota = number_in(group, is_unified ? "cpu.max" : "cpu.cfs_quota_us", "", 0);
    if (quota == 0)
        return;
    char before_period[32];
    snprintf(before_period, sizeof before_period, "%zu ", quota);
    size_t period = is_unified ? number_in(group, "cpu.max", before_period, 0)
                               : number_in(group, "cpu.cfs_period_us", "", 0);
    if (period > 0)
        tighten(&limits->processors, (quota - 1) / period + 1);
}

static void read_memory(const char *group, bool is_unified, fos_limits *limits)
{
    size_t most =
        number_in(group, is_unified ? "memory.max" : "memory.limit_in_bytes", "", SIZE_MAX);
    if (is_unified) /* past this the group is throttled to a crawl */
        tighten(&most, number_in(group, "memory.high", "", SIZE_MAX));
    if (most >= SIZE_MAX / 4) /* version 1 writes no limit as nearly 2^63 */
        return;
    size_t used = number_in(group, is_unified ? "memory.current" : "memory.usage_in_bytes", "", 0);
    size_t cached =
        number_in(group, "memory.stat", is_unified ? "inactive_file " : "total_inactive_file ", 0) +
        number_in(group, "memory.stat", is_unified ? "active_file " : "total_active_file ", 0);
    used = used > cached ? used - cached : 0;
    tighten(&limits->memory, most > used ? most - used : 0);
}

static bool is_listed(const char *word, const char *list)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(word) && strncmp(list, word, length) == 0)
            return true;
    }
    return false;
}

/* A line is "ID:CONTROLLERS:PATH". That of version 2, which `controller` NULL asks for, has none.
 */
static const char *find_group(const char *root, const char *controller, char line[LONGEST_LINE])
{
    FILE *file = open_in(root, "proc/self/cgroup");
    const char *path = NULL;
    while (file && !path && fgets(line, LONGEST_LINE, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && (controller ? is_listed(controller, controllers) : !*controllers))
            path = strsep(&rest, "\n");
    }
    if (file)
        fclose(file);
    return path;
}

typedef struct mount {
    const char *top;   /* the group that is mounted; in a container, often its own */
    const char *point; /* where */
} mount;

/* Reads the process's group and each above it, as far as the mount shows them. */
static void climb(const char *root, mount at, const char *controller,
                  void (*read)(const char *, bool, fos_limits *), fos_limits *limits)
{
    char line[LONGEST_LINE], group[PATH_MAX];
    const char *path = find_group(root, controller, line);
    size_t hidden = strcmp(at.top, "/") == 0 ? 0 : strlen(at.top);
    if (!path || strncmp(path, at.top, hidden) != 0 || (path[hidden] && path[hidden] != '/') ||
        snprintf(group, sizeof group, "%s%s%s", root, at.point, path + hidden) >= PATH_MAX)
        return;
    for (char *below = group + strlen(root) + strlen(at.point), *slash;; *slash = '\0') {
        read(group, !controller, limits);
        if (!(slash = strrchr(below, '/')))
            return;
    }
}

/* "ID PARENT DEVICE TOP POINT OPTIONS [TAGS] - TYPE SOURCE CONTROLLERS" */
static void read_mount(const char *root, char *line, fos_limits *limits)
{
    char *kind = strstr(line, " - cgroup"), *fields[5];
    if (!kind)
        return;
    *kind = '\0';
    kind += strlen(" - ");
    for (size_t i = 0; i < FOS_COUNT(fields); i++)
        fields[i] = strsep(&line, " ");
    bool is_unified = strcmp(strsep(&kind, " "), "cgroup2") == 0;
    strsep(&kind, " ");
    if (!fields[4] || !kind)
        return;
    const char *controllers = strsep(&kind, "\n");
    mount at = {fields[3], fields[4]};
    if (is_unified || is_listed("cpu", controllers))
        climb(root, at, is_unified ? NULL : "cpu", read_quota, limits);
    if (is_unified || is_listed("memory", controllers))
        climb(root, at, is_unified ? NULL : "memory", read_memory, limits);
}

fos_limits fos_limits_under(const char *root)
{
    size_t kilobytes = number_in(root, "proc/meminfo", "MemAvailable:", SIZE_MAX);
    fos_limits limits = {SIZE_MAX, kilobytes < SIZE_MAX / 1024 ? kilobytes * 1024 : SIZE_MAX};
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return limits;
    for (char line[LONGEST_LINE]; fgets(line, sizeof line, mounts);)
        read_mount(root, line, &limits);
    fclose(mounts);
    return limits;
}
