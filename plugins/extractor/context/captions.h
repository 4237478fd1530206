/* The context features in plain words, and their zones on the image. */
#ifndef CONTEXT_CAPTIONS_H
#define CONTEXT_CAPTIONS_H

#include "measures.h"

/* What measuring a case leaves behind. Start from {0}. Large; keep it off the stack. */
typedef struct ctx_case {
    ctx_head head;
    ctx_hull hull; /* its pages are touched only for a volume */
    ctx_patch patch;
    ctx_range counted[CTX_FEATURE_COUNT];
} ctx_case;

void ctx_caption(int feature, bool is_volume, fos_caption *caption);

/* As an extractor's `mark`. It overwrites the patch's `scratch`. */
void ctx_mark(ctx_case *measured, const fos_image *image, int feature, size_t slice,
              uint8_t *marks);

#endif
