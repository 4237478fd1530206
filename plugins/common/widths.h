/* The parameters of a set that goes over another, and gives each feature a width. */
#ifndef COMMON_WIDTHS_H
#define COMMON_WIDTHS_H

#include <foschia/set.h>

#include <jansson.h>

extern const char *const unlisted_names[];

typedef struct widths_settings {
    fos_component over;
    double width;
    const json_t *widths;
    double scale;
    int unlisted;
} widths_settings;

/* The rows after `over`. `meaning` says what a width is. */
#define WIDTHS_PARAMS(meaning)                                                                     \
    FOS_NUMBER(widths_settings, width, 0.25, 0, 10,                                                \
               meaning ", in standard deviations of its feature on the training rows"),            \
        FOS_DATA(widths_settings, widths,                                                          \
                 "instead, { FEATURE = WIDTH, ... } in each feature's own unit", .preset = "{}",   \
                 .role = FOS_ROLE_SPREADS),                                                        \
        FOS_NUMBER(widths_settings, scale, 1, 0, 100, "multiplies each of `widths`"),              \
        FOS_CHOICE(widths_settings, unlisted, "refuse", unlisted_names,                            \
                   "what becomes of a feature that widths lacks, if that lists any")

int widths_check(const widths_settings *with, fos_error *error);

/* A set's `input_width`. */
int widths_of_feature(const void *params, const char *feature, double deviation, double *width,
                      fos_error *error);

#endif
