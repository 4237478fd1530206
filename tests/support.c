#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const fos_registry *test_registry(void)
{
    static fos_registry *registry;
    fos_error error;
    if (!registry)
        registry = fos_registry_open(BUILT_PLUGINS, &error);
    if (!registry)
        fail_msg("%s", error.message);
    return registry;
}

fos_component *test_component(const char *kind, const char *name, const char *params, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, params);
    vsnprintf(text, sizeof text, params, arguments);
    va_end(arguments);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';

    json_t *spec = json_pack("{ss so}", "plugin", name, "params", json_loads(text, 0, NULL));
    assert_non_null(spec);
    fos_error error;
    fos_component *component = fos_component_new(test_registry(), kind, spec, &error);
    json_decref(spec);
    if (!component)
        fail_msg("%s", error.message);
    return component;
}

const char *test_data(const char *relative, ...)
{
    static char path[4096];
    const char *root = getenv("FOSCHIA_TEST_DATA");
    if (!root || !*root)
        skip();
    size_t used = (size_t)snprintf(path, sizeof path, "%s/", root);
    assert_true(used < sizeof path);
    va_list arguments;
    va_start(arguments, relative);
    vsnprintf(path + used, sizeof path - used, relative, arguments);
    va_end(arguments);
    return path;
}

void test_close(double actual, double expected, double relative, double absolute, const char *what,
                const char *file, int line)
{
    if (fabs(actual - expected) <= absolute + relative * fabs(expected))
        return;
    print_error("%s is %.17g, not %.17g\n", what, actual, expected);
    _fail(file, line);
}

void test_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text, part);
    _fail(file, line);
}
