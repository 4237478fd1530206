/* A stranger's module, built several times with one thing wrong. */
#include <foschia/selector.h>

#ifdef OLD_KIND
#undef FOS_SELECTOR_VERSION
#define FOS_SELECTOR_VERSION 0
#endif
#ifdef NEW_MODULE
#undef FOS_MODULE_VERSION
#define FOS_MODULE_VERSION 99
#endif
#ifdef TWIN
#define NAME "fixed"
#else
#define NAME "last"
#endif

static int select_last(const void *params, const fos_table *training, fos_random *random,
                       size_t *columns, size_t *count, fos_error *error)
{
    (void)params;
    (void)random;
    (void)error;
    columns[0] = training->columns - 1;
    *count = 1;
    return 0;
}

static const fos_selector api = {.select = select_last};

static const fos_plugin plugin = {FOS_SELECTOR(&api), .name = NAME, .summary = "The last column"};

FOS_MODULE(&plugin);
