/* The control: the head's outline and how the image frames it, and nothing of the lesion. What a
 * model learns from these is the scanning protocol, so its accuracy measures a shortcut. Lengths
 * are shares of the image's width or height. A volume is described by its middle axial slice. */
#include "anatomy.h"
#include "pixels.h"
#include "plugins.h"
#include "view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define FEATURES(X) \
    X(image_width) X(image_height) X(head_area) X(head_width) X(head_height) \
    X(head_height_to_width) X(head_eccentricity) X(head_box_fill) \
    X(head_centre_x) X(head_centre_y) \
    X(margin_left) X(margin_right) X(margin_top) X(margin_bottom) X(outline_cut_by_frame) \
    X(skull_stripped)
/* clang-format on */

enum { FEATURES(CTX_ENUMERATOR) FEATURE_COUNT };
static const char *const names[] = {FEATURES(CTX_NAME)};

typedef enum zone { IMAGE, HEAD, HEAD_IN_BOX, BOX, LEFT, RIGHT, TOP, BOTTOM } zone;

static const char *const zones[] = {[IMAGE] = "the whole image",
                                    [HEAD] = "the head",
                                    [HEAD_IN_BOX] = "the head",
                                    [BOX] = "the box around the head",
                                    [LEFT] = "the strip to the left of the head",
                                    [RIGHT] = "the strip to the right of the head",
                                    [TOP] = "the strip above the head",
                                    [BOTTOM] = "the strip below the head"};

static const struct {
    const char *label, *unit;
    zone zone;
} features[FEATURE_COUNT] = {
    [F_image_width] = {"width of the image", "pixels", IMAGE},
    [F_image_height] = {"height of the image", "pixels", IMAGE},
    [F_head_area] = {"share of the image that the head fills", "", HEAD},
    [F_head_width] = {"width of the head, as a share of the image's", "", BOX},
    [F_head_height] = {"height of the head, as a share of the image's", "", BOX},
    [F_head_height_to_width] = {"height of the head over its width", "", BOX},
    [F_head_eccentricity] = {"oval shape of the head, as against a round one", "", HEAD},
    [F_head_box_fill] = {"share of the box around the head that the head fills", "", HEAD_IN_BOX},
    [F_head_centre_x] = {"distance of the head's centre from the image's left edge", "", HEAD},
    [F_head_centre_y] = {"distance of the head's centre from the image's upper edge", "", HEAD},
    [F_margin_left] = {"empty space to the left of the head in the image", "", LEFT},
    [F_margin_right] = {"empty space to the right of the head in the image", "", RIGHT},
    [F_margin_top] = {"empty space above the head in the image", "", TOP},
    [F_margin_bottom] = {"empty space below the head in the image", "", BOTTOM},
    [F_outline_cut_by_frame] = {"share of the head's outline that the image's edge cuts off", "",
                                HEAD},
    [F_skull_stripped] = {"whether the skull was stripped from the image", "", HEAD},
};

typedef struct workspace {
    bool is_volume;
    ctx_head head;
    ctx_slice slice;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)params;
    workspace *work = ctx_open(sizeof *work, error);
    if (work)
        work->is_volume = dimensions == 3;
    return work;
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

static void describe(ctx_head *head, const fos_image *image, double *values)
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
    values[F_skull_stripped] = !ctx_head_has_skull(head) && ctx_air_is_erased(head);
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

static void write_caption(const void *opened, size_t feature, fos_caption *caption)
{
    zone own = features[feature].zone;
    snprintf(caption->label, sizeof caption->label, "%s", features[feature].label);
    snprintf(caption->unit, sizeof caption->unit, "%s", features[feature].unit);
    snprintf(caption->zone, sizeof caption->zone, "%s%s", zones[own],
             ((const workspace *)opened)->is_volume ? ", on the middle axial slice" : "");
    snprintf(caption->reference, sizeof caption->reference, "%s",
             own == HEAD_IN_BOX ? zones[BOX] : "");
}

static void mark_slice(const ctx_head *head, const fos_image *slice, zone own, uint8_t *marks)
{
    if (own == HEAD || own == HEAD_IN_BOX)
        ctx_mark_head(head, NULL, slice, 0, FOS_IN_ZONE, marks);
    for (size_t row = 0; own != HEAD && row < slice->size[1]; row++)
        for (size_t column = 0; column < slice->size[0]; column++, marks++) {
            double x = ((double)column + 0.5) * slice->spacing[0];
            double y = ((double)row + 0.5) * slice->spacing[1];
            bool holds[] = {[IMAGE] = true,
                            [LEFT] = x<head->left, [RIGHT] = x> head->right,
                            [TOP] = y<head->top, [BOTTOM] = y> head->bottom};
            holds[BOX] = holds[HEAD_IN_BOX] =
                !(holds[LEFT] || holds[RIGHT] || holds[TOP] || holds[BOTTOM]);
            if (holds[own])
                *marks |= own == HEAD_IN_BOX ? FOS_IN_REFERENCE : FOS_IN_ZONE;
        }
}

static int mark_zone(void *opened, const fos_image *image, const fos_region *region, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    (void)region;
    workspace *work = opened;
    if (image->size[2] == 1) {
        mark_slice(&work->head, image, features[feature].zone, marks);
        return 0;
    }
    fos_image *own = &work->slice.mask;
    if (fos_image_shape(own, FOS_UINT8, work->slice.image.size, 1, error))
        return -1;
    memset(own->pixels, 0, fos_image_bytes(own));
    mark_slice(&work->head, &work->slice.image, features[feature].zone, own->pixels);
    ctx_return_marks(image, own->pixels, slice, marks);
    return 0;
}

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .needs_region = fos_needs_no_region,
                                  .caption = write_caption,
                                  .mark = mark_zone};

const fos_plugin ctx_outline_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "outline",
    .summary = "The head's outline and framing alone: a control that measures shortcuts",
    .methods = "features of the head's outline and framing alone, as a control for shortcuts",
    .state_version = 1,
    .companion = "extractor/context/companion/outline.lua",
};
