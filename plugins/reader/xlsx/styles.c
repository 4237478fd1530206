/* Number formats are in ECMA-376 part 1, 18.8.30 and 18.8.31, and dates in 18.17.4. */
#include "styles.h"

#include <foschia/sheet.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FORMATS = 1 << 16, MOST_PADDING = 20, DAY = 86400 };

/* Formats that a workbook need not spell out. Those past 26 are East Asian and Thai dates. */
static meaning built_in(size_t id)
{
    static const struct {
        size_t first, last;
        meaning meaning;
    } ranges[] = {{46, 46, DURATION},    {79, 79, DURATION},    {18, 21, TIME_OF_DAY},
                  {32, 33, TIME_OF_DAY}, {45, 47, TIME_OF_DAY}, {14, 22, DATE},
                  {27, 36, DATE},        {50, 58, DATE},        {71, 81, DATE}};
    for (size_t i = 0; i < FOS_COUNT(ranges); i++)
        if (id >= ranges[i].first && id <= ranges[i].last)
            return ranges[i].meaning;
    return PLAIN_NUMBER;
}

/* Letters count only outside quotes and brackets, and not after an escape. */
static style style_of(const char *code)
{
    size_t zeros = strspn(code, "0");
    if (!code[zeros] && zeros > 1 && zeros <= MOST_PADDING)
        return (style){.digits = (uint8_t)zeros};
    bool has_day = false, has_clock = false, has_month = false;
    for (const char *at = code; at && *at && *at != ';'; at += at != NULL) {
        if (*at == '[' && at[1] != ']' && at[1 + strspn(at + 1, "hHmMsS")] == ']')
            return (style){.meaning = DURATION};
        has_day |= strchr("dDyY", *at) != NULL;
        has_clock |= strchr("hHsS", *at) != NULL;
        has_month |= strchr("mM", *at) != NULL;
        if (*at == '"' || *at == '[')
            at = strchr(at + 1, *at == '"' ? '"' : ']');
        else if (strchr("\\_*", *at) && at[1])
            at++;
    }
    return (style){.meaning = has_day     ? DATE
                              : has_clock ? TIME_OF_DAY
                              : has_month ? DATE
                                          : PLAIN_NUMBER};
}

typedef struct style_sheet {
    visitor visitor;
    enum { ELSEWHERE, IN_FORMATS, IN_CELL_STYLES } place;
    struct {
        bool is_defined;
        style style;
    } * formats; /* by id */
    list *styles;
} style_sheet;

static int start_style(visitor *guest, const char *name, const char **attributes)
{
    style_sheet *self = (style_sheet *)guest;
    size_t id = strtoul(attribute(attributes, "numFmtId"), NULL, 10);
    if (is(name, "numFmts") || is(name, "cellXfs")) {
        self->place = is(name, "numFmts") ? IN_FORMATS : IN_CELL_STYLES;
    } else if (self->place == IN_FORMATS && is(name, "numFmt") && id < FORMATS) {
        self->formats[id].is_defined = true;
        self->formats[id].style = style_of(attribute(attributes, "formatCode"));
    } else if (self->place == IN_CELL_STYLES && is(name, "xf")) {
        style own = id < FORMATS && self->formats[id].is_defined ? self->formats[id].style
                                                                 : (style){.meaning = built_in(id)};
        return list_add(self->styles, &own, sizeof own, guest->error);
    }
    return 0;
}

static int end_style(visitor *guest, const char *name)
{
    if (is(name, "numFmts") || is(name, "cellXfs"))
        ((style_sheet *)guest)->place = ELSEWHERE;
    return 0;
}

int styles_read(package *from, const char *part, list *styles, fos_error *error)
{
    style_sheet self = {{start_style, end_style, .error = error},
                        .formats = calloc(FORMATS, sizeof *self.formats),
                        .styles = styles};
    int status = self.formats ? package_read(from, part, &self.visitor) : fos_fail_memory(error);
    free(self.formats);
    return status;
}

/* Day 1 is 1 January 1900, in a calendar that takes 1900 for a leap year. 45000 is 2023-03-15. */
static bool spell_time(meaning kind, bool counts_from_1904, double days, char *text)
{
    enum { LAST_DAY = 2958465, FALSE_LEAP_DAY = 60, UNIX_EPOCH = 25569, SHIFT_OF_1904 = 1462 };
    if (!(days >= 0 && days < LAST_DAY))
        return false;
    long long seconds = llround(days * DAY);
    if (kind == DURATION || (seconds < DAY && (kind == TIME_OF_DAY || !counts_from_1904)))
        return snprintf(text, STYLED_BYTES, "%02lld:%02lld:%02lld", seconds / 3600,
                        seconds / 60 % 60, seconds % 60) > 0;
    long long shift = counts_from_1904 ? SHIFT_OF_1904 : days < FALSE_LEAP_DAY;
    time_t moment = (time_t)(seconds + (shift - UNIX_EPOCH) * DAY);
    struct tm parts;
    return gmtime_r(&moment, &parts) &&
           strftime(text, STYLED_BYTES, seconds % DAY ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d", &parts);
}

/* Excel stores 17 digits, so 1.1 is 1.1000000000000001, which would name another class. */
static bool may_be_shorter(const char *stored, size_t length)
{
    enum { FULL = 17, RUN = 6 };
    return length >= FULL &&
           (memcmp(stored + length - 2 - RUN, "000000", RUN) == 0 ||
            memcmp(stored + length - 2 - RUN, "999999", RUN) == 0) &&
           !memchr(stored, 'E', length);
}

bool style_spell(style own, bool counts_from_1904, const char *stored, size_t length,
                 char text[STYLED_BYTES])
{
    double value, again;
    if (own.meaning != PLAIN_NUMBER)
        return fos_cell_number(stored, &value) &&
               spell_time(own.meaning, counts_from_1904, value, text);
    /* Google Sheets and Apache POI store the 7 that they show as 7.0. */
    bool ends_in_zero = length > 2 && memcmp(stored + length - 2, ".0", 2) == 0;
    size_t whole = ends_in_zero ? length - 2 : length;
    if ((ends_in_zero || whole < own.digits) && whole < STYLED_BYTES) {
        bool is_padded = whole < own.digits && strspn(stored, "0123456789") == whole;
        size_t zeros = is_padded ? own.digits - whole : 0;
        memset(text, '0', zeros);
        memcpy(text + zeros, stored, whole);
        text[zeros + whole] = '\0';
        if (ends_in_zero || is_padded)
            return true;
    }
    return may_be_shorter(stored, length) && fos_cell_number(stored, &value) &&
           snprintf(text, STYLED_BYTES, "%.15g", value) > 0 && !strpbrk(text, ",e") &&
           fos_cell_number(text, &again) && again == value;
}
