/* The control: the head's outline and how the image frames it, and nothing of the lesion. What a
 * model learns from these is the scanning protocol, so its accuracy measures a shortcut. Lengths
 * are shares of the image's width or height. A volume is described by its middle axial slice. */
#include "anatomy.h"
#include "common/head.h"
#include "plugins.h"

#include <math.h>
#include <stdlib.h>

/* clang-format off */
#define FEATURES(X) \
    X(image_width) X(image_height) X(head_area) X(head_width) X(head_height) \
    X(head_height_to_width) X(head_eccentricity) X(head_box_fill) \
    X(head_centre_x) X(head_centre_y) \
    X(margin_left) X(margin_right) X(margin_top) X(margin_bottom) X(outline_cut_by_frame)
/* clang-format on */

enum { FEATURES(CTX_ENUMERATOR) FEATURE_COUNT };
static const char *const names[] = {FEATURES(CTX_NAME)};

typedef struct workspace {
    ctx_head head;
    ctx_slice slice;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)params, (void)dimensions;
    return ctx_open(sizeof(workspace), error);
}

static void close_workspace(void *opened)
{
    ctx_slice_free(&((workspace *)opened)->slice);
    free(opened);
}

static fos_names list_features(const void *opened)
{
    (void)opened;
    return (fos_names){names, FEATURE_COUNT};
}

static void describe(const ctx_head *head, const fos_image *image, double *values)
{
    double image_width = (double)image->size[0] * image->spacing[0];
    double image_height = (double)image->size[1] * image->spacing[1];
    double width = head->right - head->left, height = head->bottom - head->top;
    values[F_head_area] = head->area / (image_width * image_height);
    values[F_head_width] = width / image_width;
    values[F_head_height] = height / image_height;
    values[F_head_height_to_width] = height / width;
    values[F_head_eccentricity] = head->eccentricity;
    values[F_head_box_fill] = head->area / (width * height);
    values[F_head_centre_x] = head->centre.x / image_width;
    values[F_head_centre_y] = head->centre.y / image_height;
    values[F_margin_left] = head->left / image_width;
    values[F_margin_right] = 1 - head->right / image_width;
    values[F_margin_top] = head->top / image_height;
    values[F_margin_bottom] = 1 - head->bottom / image_height;
    int cut = 0;
    for (int k = 0; k < CTX_SIDES; k++)
        cut += head->sides[k].cut;
    values[F_outline_cut_by_frame] = (double)cut / CTX_SIDES;
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    (void)region;
    workspace *work = opened;
    if (image->size[2] > 1) {
        if (ctx_cut_slice(&work->slice, image, NULL, error))
            return -1;
        image = &work->slice.image;
    }
    for (int i = 0; i < FEATURE_COUNT; i++)
        values[i] = NAN;
    values[F_image_width] = (double)image->size[0];
    values[F_image_height] = (double)image->size[1];
    if (ctx_find_head(&work->head, image))
        describe(&work->head, image, values);
    return 0;
}

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .needs_region = fos_needs_no_region};

const fos_plugin ctx_outline_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "outline",
    .summary = "The head's outline and framing alone: a control that measures shortcuts",
    .methods = "features of the head's outline and framing alone, as a control for shortcuts",
    .state_version = 1,
};
