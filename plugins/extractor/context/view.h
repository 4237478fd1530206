/* How much of a head an image shows, which decides what can be measured on it. */
#ifndef CONTEXT_VIEW_H
#define CONTEXT_VIEW_H

#include "common/head.h"

typedef enum ctx_view {
    CTX_WHOLE_HEAD,   /* it may end at the neck, or graze the frame */
    CTX_PART_OF_HEAD, /* the scale holds, but some of the outline is lost */
    CTX_FRAGMENT      /* too little to give a scale, or the brightness of the brain */
} ctx_view;

ctx_view ctx_head_view(ctx_head *head, const fos_image *image, bool has_skull);

#endif
