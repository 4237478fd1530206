/* Suggestions for misspelt names, by optimal string alignment: an insertion, a deletion, a
 * substitution and a swap of neighbours each cost 1. "tirals" is 1 from "trials". */
#include <foschia/base.h>

#include <ctype.h>
#include <string.h>

enum { LONGEST = 96 };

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

size_t fos_nearest_name(const char *wanted, const char *const *names, size_t count)
{
    size_t nearest = 0, shortest = SIZE_MAX;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(wanted, names[i]);
        /* An abbreviation, such as "evals", is far in edits but plain in intent. */
        if (distance > 2 && (strncmp(wanted, names[i], 4) == 0 || strstr(names[i], wanted)))
            distance = 2 * (size_t)LONGEST + distance;
        else if (distance > 2)
            distance = 4 * (size_t)LONGEST + distance;
        if (distance < shortest) {
            shortest = distance;
            nearest = i;
        }
    }
    return nearest;
}
