#include "views.h"

#include <foschia/vector.h>

/* A close view is so many times as wide as its lesion, and at least this share of the plane. */
static const float SURROUNDINGS = 2.2F, CLOSEST = 1.0F / 3;

static int check_ending(outliner *self, fos_error *error)
{
    const fos_network *network = self->built.network;
    const fos_network_layer *last =
        fos_network_layer_at(network, fos_network_layer_count(network) - 1);
    if (last->target.kind != FOS_TARGET_PIXEL_CLASSES || last->target.classes != 2 ||
        last->output.width != last->output.height)
        return fos_fail(error, "the network must end with two channels, for the background and the "
                               "lesion, and a loss on pixels, as fos.network.unet does");
    self->cells = last->output.width;
    return 0;
}

int outliner_build(outliner *self, const settings *with, const fos_resources *resources,
                   size_t batch, fos_error *error)
{
    fos_network_size size = {fos_architecture_input(&with->network), batch, 2, FOS_ELEMENT_FLOAT32};
    size.input.channels = self->sequences * self->planes;
    self->side = FINENESS * size.input.width;
    if (assembly_build(&self->built, with, resources, size, error))
        return -1;
    self->built.owns_all = true;
    return check_ending(self, error);
}

void box_add_cell(box *to, size_t cell, size_t cells)
{
    const size_t at[] = {cell % cells, cell / cells};
    for (size_t a = 0; a < 2; a++) {
        to->low[a] = fos_min(to->low[a], (float)at[a] / (float)cells);
        to->high[a] = fos_max(to->high[a], (float)(at[a] + 1) / (float)cells);
    }
}

view view_around(box lesion)
{
    float longer = fos_max(lesion.high[0] - lesion.low[0], lesion.high[1] - lesion.low[1]);
    return (view){{(lesion.low[0] + lesion.high[0]) / 2, (lesion.low[1] + lesion.high[1]) / 2},
                  fos_min(fos_max(SURROUNDINGS * longer, CLOSEST), 1)};
}

void outliner_show(const outliner *self, const distortion *by, const uint8_t *const *planes,
                   float *input)
{
    fos_shape shape = self->built.size.input;
    for (size_t c = 0; c < shape.channels; c++)
        distort(by, planes[c], self->side, input + c, shape.width, shape.channels);
    assembly_normalise(&self->built, input);
}
