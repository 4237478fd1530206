#include "plugins.h"

#include <stdlib.h>

void *ctx_open(size_t bytes, fos_error *error)
{
    void *workspace = calloc(1, bytes);
    if (!workspace)
        fos_error_set(error, "out of memory");
    return workspace;
}

FOS_MODULE(&ctx_context_plugin, &ctx_head_plugin, &ctx_outline_plugin, &ctx_picture_plugin);
