/* The extractors work on grids of bounded size, so a workspace is one allocation. */
#include "plugins.h"

#include <stdlib.h>

void *ctx_open(const char *name, size_t bytes, int dimensions, fos_error *error)
{
    if (dimensions != 2) {
        fos_error_set(error,
                      "%s measures 2D images, and this one has %d dimensions; give it one slice at "
                      "a time",
                      name, dimensions);
        return NULL;
    }
    void *workspace = calloc(1, bytes);
    if (!workspace)
        fos_error_set(error, "out of memory");
    return workspace;
}

FOS_MODULE(&ctx_context_plugin, &ctx_head_plugin, &ctx_outline_plugin, &ctx_picture_plugin);
