/* Suggestions for misspelt names, by optimal string alignment: an insertion, a deletion, a
 * substitution and a swap of neighbours each cost 1. "tirals" is 1 from "trials". */
#include <foschia/suggestion.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { LONGEST = 96, MOST_LISTED = 6, SHORTEST_STEM = 4, LETTERS_AN_EDIT = 4, MOST_EDITS = 3 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST), b_length = strnlen(b, LONGEST);
    size_t rows[3][LONGEST + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static bool holds(const char *whole, const char *part)
{
    size_t length = strlen(part);
    for (; length >= SHORTEST_STEM - 1 && *whole; whole++)
        if (strncasecmp(whole, part, length) == 0)
            return true;
    return false;
}

/* Far in edits, but plain in intent: "evals" for "evaluations", or "patient" for "PatientID". */
static bool is_abbreviation(const char *part, const char *whole)
{
    size_t length = strlen(part);
    return (length > SHORTEST_STEM && strncasecmp(part, whole, length - 1) == 0) ||
           (holds(whole, part) && (length >= SHORTEST_STEM || !strncasecmp(part, whole, length)));
}

enum { ABBREVIATION = 2 * LONGEST, FAR = 4 * LONGEST };

static size_t remoteness(const char *wanted, const char *name)
{
    size_t edits = edit_distance(wanted, name), length = strlen(wanted);
    if (edits < length && edits <= least(1 + (length - 1) / LETTERS_AN_EDIT, MOST_EDITS))
        return edits;
    bool is_akin = is_abbreviation(wanted, name) ||
                   (2 * strlen(name) >= length && is_abbreviation(name, wanted));
    return edits + (is_akin ? ABBREVIATION : FAR);
}

size_t fos_nearest_name(const char *wanted, const char *const *names, size_t count)
{
    size_t nearest = 0, shortest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = remoteness(wanted, names[i]);
        if (distance < shortest) {
            shortest = distance;
            nearest = i;
        }
    }
    return nearest;
}

fos_suggestion fos_suggest(const char *wanted, const char *const *names, size_t count)
{
    fos_suggestion made = {0};
    const char *nearest = count ? names[fos_nearest_name(wanted, names, count)] : NULL;
    size_t used = 0, room = sizeof made.text;
    made.is_near = nearest && remoteness(wanted, nearest) < FAR;
    if (made.is_near)
        used = (size_t)snprintf(made.text, room, "; did you mean '%s'?", nearest);
    else
        for (size_t i = 0; count <= MOST_LISTED && i < count && used < room; i++)
            used += (size_t)snprintf(made.text + used, room - used, "%s'%s'",
                                     i           ? ", "
                                     : count > 1 ? "; there are "
                                                 : "; there is only ",
                                     names[i]);
    return used < room ? made : (fos_suggestion){0}; /* half a name would mislead */
}
