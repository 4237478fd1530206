#include "captions.h"

#include <stdio.h>

/* As against the pixels that resegmentation keeps. */
static bool measures_the_shape(const rad_meaning *column)
{
    return column->family->needs == RAD_OUTLINE || column->family == &rad_morphology;
}

void rad_caption(const rad_meaning *column, const rad_settings *settings, fos_caption *caption)
{
    const rad_label *label = &column->family->labels[column->measure];
    char image[96] = "";
    if (column->image)
        rad_describe_image(column->image, image, sizeof image);
    snprintf(caption->label, sizeof caption->label, "%s%s%s", label->text,
             column->family == &rad_histogram ? ", in grey levels" : "", image);
    snprintf(caption->unit, sizeof caption->unit, "%s", label->unit ? label->unit : "");
    bool is_part =
        rad_resegments(settings) && (settings->resegment_shape || !measures_the_shape(column));
    snprintf(caption->zone, sizeof caption->zone, "%s",
             is_part ? "the part of {region} within the chosen range of brightness" : "{region}");
}

/* Finds the place in the outline's box that is nearest to a pixel of the image. */
static bool is_in_box(const rad_volume *volume, const rad_outline *outline, int axis, size_t pixel,
                      size_t *place)
{
    double nearest = floor(((double)pixel - volume->start[axis]) / volume->step[axis] + 0.5) -
                     (double)outline->corner[axis];
    bool is_within = nearest >= 0 && nearest < (double)outline->box[axis];
    *place = is_within ? (size_t)nearest : 0;
    return is_within;
}

void rad_mark(const rad_meaning *column, const rad_case *roi, const fos_image *image, size_t slice,
              uint8_t *marks)
{
    const rad_outline *outline = measures_the_shape(column) ? &roi->shape : &roi->outline;
    size_t at[3];
    if (!is_in_box(&roi->volume, outline, 2, slice, &at[2]))
        return;
    for (size_t y = 0; y < image->size[1]; y++, marks += image->size[0]) {
        if (!is_in_box(&roi->volume, outline, 1, y, &at[1]))
            continue;
        const uint8_t *row = outline->inside + (at[2] * outline->box[1] + at[1]) * outline->box[0];
        for (size_t x = 0; x < image->size[0]; x++)
            if (is_in_box(&roi->volume, outline, 0, x, &at[0]) && row[at[0]])
                marks[x] = FOS_IN_ZONE;
    }
}
