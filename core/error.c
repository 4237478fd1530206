#include <foschia/base.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void fos_error_set(fos_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->parameter[0] = '\0';
}

void fos_error_locate(fos_error *error, const char *format, ...)
{
    /* A very long place is cut, so that the cause survives. */
    char place[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);

    fos_error cause = *error;
    int capacity = (int)(sizeof cause.message - strlen(place) - sizeof ": ");
    fos_error_set(error, "%s: %.*s", place, capacity, cause.message);
    memcpy(error->parameter, cause.parameter, sizeof cause.parameter);
}

void fos_error_blame(fos_error *error, const char *parameter)
{
    snprintf(error->parameter, sizeof error->parameter, "%s", parameter);
}

int fos_remarks_take(fos_remarks *remarks, int status, const fos_error *error)
{
    if (status != FOS_REMARK)
        return status;
    size_t used = strlen(remarks->text), length = strlen(error->message);
    if (!strstr(remarks->text, error->message) && used + length + 1 < sizeof remarks->text) {
        memcpy(remarks->text + used, error->message, length);
        remarks->text[used + length] = '\n';
    }
    return 0;
}
