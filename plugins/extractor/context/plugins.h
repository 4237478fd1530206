/* The module's extractors, and what they share beyond the head. */
#ifndef CONTEXT_PLUGINS_H
#define CONTEXT_PLUGINS_H

#include <foschia/extractor.h>

extern const fos_plugin ctx_context_plugin, ctx_head_plugin, ctx_outline_plugin, ctx_picture_plugin;

/* A zeroed workspace, from calloc. */
void *ctx_open(size_t bytes, fos_error *error);

/* For lists of features, which give both an enumeration and the names. */
#define CTX_ENUMERATOR(name) F_##name,
#define CTX_NAME(name) #name,

#endif
