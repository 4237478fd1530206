/* Teem copies the lines of a header into fixed buffers, and uses a data file's name as a printf
 * format. So it is shown only short fields that it knows, and the rest are read here. */
#include "nrrd_header.h"

#include "array.h"
#include "decoder.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_FIELD = 500,
    LONGEST_LINE = PATH_MAX,
    LARGEST_HEADER = 1 << 24,
    MOST_SEGMENTS = 4096
};

static const char *const teems_fields[] = {
    "dimension",       "type",         "sizes",           "encoding", "endian",
    "kinds",           "spacings",     "units",           "space",    "space units",
    "space dimension", "space origin", "space directions"};

static bool read_integer(const char *text, long *value)
{
    char *end;
    *value = strtol(text, &end, 10);
    return end != text && *end == '\0';
}

/* Slicer once gave each segment a layer of its own and the label 1, and did not say so. */
static fos_segment *find_segment(nrrd_header *header, size_t index)
{
    if (!header->segments)
        header->segments = calloc(MOST_SEGMENTS, sizeof(fos_segment));
    for (size_t *count = &header->segment_count; header->segments && *count <= index; ++*count)
        header->segments[*count] = (fos_segment){.channel = *count, .label = 1};
    return header->segments ? &header->segments[index] : NULL;
}

/* As in "Segment2_Name:=oedema". */
static int read_pair(nrrd_header *header, const char *key, const char *value, fos_error *error)
{
    static const char prefix[] = "Segment";
    if (strncmp(key, prefix, strlen(prefix)) != 0 || !isdigit((unsigned char)key[strlen(prefix)]))
        return 0;
    char *property;
    unsigned long index = strtoul(key + strlen(prefix), &property, 10);
    if (index >= MOST_SEGMENTS)
        return fos_fail(error, "it has more segments than the limit of %d", MOST_SEGMENTS);
    fos_segment *segment = find_segment(header, index);
    if (!segment)
        return fos_fail_memory(error);
    bool is_layer = strcmp(property, "_Layer") == 0;
    if (strcmp(property, "_Name") == 0)
        snprintf(segment->name, sizeof segment->name, "%s", value);
    if (!is_layer && strcmp(property, "_LabelValue") != 0)
        return 0;
    long given;
    if (!read_integer(value, &given) || given < (is_layer ? 0 : 1))
        return fos_fail(error, "its header is damaged: %.40s is '%.40s'; export it again", key,
                        value);
    if (is_layer)
        segment->channel = (size_t)given;
    else
        segment->label = (double)given;
    return 0;
}

/* The spaces in a field's name are optional. */
static bool is_field(const char *name, const char *wanted)
{
    for (;; name++, wanted++) {
        wanted += *wanted == ' ' && *name != ' ';
        if (tolower((unsigned char)*name) != *wanted)
            return false;
        if (!*name)
            return true;
    }
}

static int read_field(nrrd_header *header, const char *name, const char *value, fos_error *error)
{
    bool sound = true;
    if (is_field(name, "data file")) {
        if (array_is_spread(value))
            return fos_fail(error, "its data is spread over several files; save it as one .nrrd");
        snprintf(header->data_file, sizeof header->data_file, "%s", value);
    } else if (is_field(name, "line skip")) {
        sound = read_integer(value, &header->line_skip) && header->line_skip >= 0;
    } else if (is_field(name, "byte skip")) {
        sound = read_integer(value, &header->byte_skip) && header->byte_skip >= -1 &&
                header->byte_skip <= (long)FOS_MAX_FILE_BYTES;
    }
    for (size_t i = 0; i < FOS_COUNT(teems_fields); i++)
        if (is_field(name, teems_fields[i])) {
            size_t used = strlen(header->fields);
            sound = strlen(value) < LONGEST_FIELD &&
                    used + 2 * (size_t)LONGEST_FIELD < sizeof header->fields;
            if (sound)
                snprintf(header->fields + used, sizeof header->fields - used, "%s: %s\n",
                         teems_fields[i], value);
        }
    return sound ? 0
                 : fos_fail(error, "its header is damaged: %.40s is '%.40s'; export it again", name,
                            value);
}

static int read_entry(nrrd_header *header, char *line, fos_error *error)
{
    if (line[0] == '#')
        return 0;
    char *colon = strchr(line, ':'), *pair = strstr(line, ":=");
    if (!colon)
        return fos_fail(
            error,
            "its header is truncated or damaged: a line is no field; copy or export it again");
    if (pair && colon[1] != ' ') {
        *pair = '\0';
        return read_pair(header, line, pair + 2, error);
    }
    *colon = '\0';
    return read_field(header, line, colon + 1 + strspn(colon + 1, " \t"), error);
}

/* Drops the end of a long line, and spaces after any. False at the end of the file. */
static bool read_line(FILE *file, char line[LONGEST_LINE], size_t *budget)
{
    size_t length = 0;
    int c = EOF;
    for (; *budget && (c = getc(file)) != EOF; --*budget) {
        if (c == '\n')
            break;
        if (length < LONGEST_LINE - 1)
            line[length++] = (char)c;
    }
    while (length && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    return *budget && (c != EOF || length);
}

int nrrd_header_read(FILE *file, nrrd_header *header, fos_error *error)
{
    char line[LONGEST_LINE] = "";
    size_t budget = LARGEST_HEADER;
    strcpy(header->fields, "NRRD0005\n");
    bool more = read_line(file, line, &budget);
    while (more && (more = read_line(file, line, &budget)) && line[0])
        if (read_entry(header, line, error))
            return -1;
    if (!budget)
        return fos_fail(error, "its header is longer than the limit of %d bytes", LARGEST_HEADER);
    if (!more && !header->data_file[0])
        return fos_fail(error, DECODER_TRUNCATED);
    header->fields[strlen(header->fields)] = '\n';
    return 0;
}
