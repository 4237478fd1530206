/* The end of a message about a name that is not known. */
#ifndef FOSCHIA_SUGGESTION_H
#define FOSCHIA_SUGGESTION_H

#include <foschia/base.h>

typedef struct fos_suggestion {
    char text[256];
    bool is_near; /* the text asks a question, and does not list the names */
} fos_suggestion;

/* "; did you mean 'NAME'?" if one of the names is near `wanted`. Otherwise it lists them if they
 * are very few, and is empty if they are not. `count` may be 0. */
FOS_API fos_suggestion fos_suggest(const char *wanted, const char *const *names, size_t count);

#endif
