/* The lines of a text file, for the readers of tables. */
#ifndef PLUGINS_READER_LINES_H
#define PLUGINS_READER_LINES_H

#include <foschia/reader.h>

#include <string.h>
#include <strings.h>

typedef struct cursor {
    const char *at, *end;
    size_t line; /* how many have been passed */
} cursor;

/* After any byte-order mark. */
static inline cursor start_of(const fos_file *file)
{
    static const char mark[] = "\xef\xbb\xbf";
    cursor text = {.at = (const char *)file->bytes, .end = (const char *)file->bytes + file->size};
    if (strncmp(text.at, mark, strlen(mark)) == 0)
        text.at += strlen(mark);
    return text;
}

/* Passes a line and its LF, CRLF or CR. It also stops after a NUL. Returns the length. */
static inline size_t pass_line(cursor *text)
{
    const char *start = text->at;
    text->at += strcspn(start, "\r\n");
    if (text->at < text->end)
        text->at += text->at[0] == '\r' && text->at[1] == '\n' ? 2 : 1;
    text->line++;
    return (size_t)(text->at - start);
}

/* Whether the first thing after any comments is "@relation", as in KEEL and ARFF. */
static inline bool starts_a_relation(const fos_file *file)
{
    static const char word[] = "@relation";
    cursor text = start_of(file);
    for (text.at += strspn(text.at, " \t\r\n"); *text.at == '%';
         text.at += strspn(text.at, " \t\r\n"))
        pass_line(&text);
    return strncasecmp(text.at, word, strlen(word)) == 0;
}

#endif
