/* How much of a head an image shows, which decides what can be measured on it. */
#ifndef CONTEXT_VIEW_H
#define CONTEXT_VIEW_H

#include "common/head.h"

typedef enum ctx_view {
    CTX_WHOLE_HEAD,   /* it may end at the neck, or graze the frame */
    CTX_PART_OF_HEAD, /* the scale holds, but some of the outline is lost */
    CTX_FRAGMENT      /* too little to give a scale, or the brightness of the brain */
} ctx_view;

/* A head that is less tall than this share of its width has lost more than its neck. */
static const double CTX_SQUAT = 0.8;

/* About a third of a slice through the middle of the head. Less is no fair sample of the brain. */
static const double CTX_LEAST_PART_MM2 = 8000;

/* Around a stripped brain, as a share of the brain's signal. It allows for lossy compression. */
static const double CTX_BRIGHTEST_ERASED_AIR = 0.05;

bool ctx_air_is_erased(ctx_head *head);

ctx_view ctx_head_view(ctx_head *head, const fos_image *image, bool has_skull);

#endif
