/* Grad-CAM. With A_k the kth channel of a layer's output and y the winning class's logit,
 *
 *   map = max(0, sum over k of w_k A_k),   w_k = the mean over all places of dy / dA_k.
 *
 * The map is enlarged bilinearly to the picture, and scaled so that its peak is 255. */
#include "gradcam.h"
#include "common/training/bilinear.h"

#include <foschia/metrics.h>
#include <foschia/vector.h>

#include <math.h>
#include <string.h>

static bool is_map(fos_shape shape)
{
    return fos_shape_pixels(shape) > 1;
}

/* The last layer with tensors whose output is a map, and then on through its activation. */
static int usual_layer(const fos_network *network, size_t *found, fos_error *error)
{
    const fos_shape *shape = NULL;
    for (size_t l = 0; l + 1 < fos_network_layer_count(network); l++) {
        const fos_network_layer *layer = fos_network_layer_at(network, l);
        bool follows = shape && *found + 1 == l && fos_shape_equal(*shape, layer->output);
        if (layer->tensor_count ? is_map(layer->output) : follows) {
            shape = &layer->output;
            *found = l;
        }
    }
    return shape ? 0 : fos_fail(error, "Grad-CAM needs a convolution with a map for its output");
}

int gradcam_open(gradcam *camera, feed *from, const char *layer_name, fos_error *error)
{
    const fos_network *network = from->built->network;
    fos_network_size size = from->built->size;
    if (layer_name ? fos_network_find_layer(network, layer_name, &camera->layer, error)
                   : usual_layer(network, &camera->layer, error))
        return -1;
    fos_shape shape = fos_network_layer_at(network, camera->layer)->output;
    if (!is_map(shape))
        return fos_fail(error, "the output of the layer '%s' is no map; name an earlier one",
                        layer_name);
    camera->from = from;
    camera->shape = shape;
    camera->logit_gradients = FOS_TAKE(&from->arena, float, size.batch *size.classes);
    camera->weights = FOS_TAKE(&from->arena, float, shape.channels);
    camera->cells = FOS_TAKE(&from->arena, float, shape.height *shape.width);
    camera->fine = FOS_TAKE(&from->arena, float, size.input.height *size.input.width);
    return from->arena.failed ? fos_fail_memory(error) : 0;
}

/* Sums stand for the means, since the map is scaled in the end. */
static void weigh_channels(gradcam *camera, const float *output, const float *gradient)
{
    size_t cells = camera->shape.height * camera->shape.width, channels = camera->shape.channels;
    memset(camera->weights, 0, channels * sizeof(float));
    for (size_t i = 0; i < cells; i++)
        for (size_t k = 0; k < channels; k++)
            camera->weights[k] += gradient[i * channels + k];
    for (size_t i = 0; i < cells; i++) {
        float sum = 0;
        for (size_t k = 0; k < channels; k++)
            sum += camera->weights[k] * output[i * channels + k];
        camera->cells[i] = sum > 0 ? sum : 0;
    }
}

static void enlarge(gradcam *camera, size_t side, uint8_t *map)
{
    size_t width = camera->shape.width, height = camera->shape.height;
    float peak = 0;
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++) {
            float value = bilinear_value(
                camera->cells, ((float)x + 0.5F) * (float)width / (float)side - 0.5F,
                ((float)y + 0.5F) * (float)height / (float)side - 0.5F, width, height);
            camera->fine[y * side + x] = value;
            peak = fos_max(peak, value);
        }
    for (size_t i = 0; i < side * side; i++)
        map[i] = peak > 0 ? (uint8_t)lrintf(UINT8_MAX * (camera->fine[i] / peak)) : 0;
}

int gradcam_draw(gradcam *camera, row_list rows, const double *scores, uint8_t *maps,
                 fos_error *error)
{
    const assembly *built = camera->from->built;
    size_t classes = built->size.classes, side = built->size.input.width;
    memset(camera->logit_gradients, 0, rows.count * classes * sizeof(float));
    for (size_t i = 0; i < rows.count; i++)
        camera->logit_gradients[i * classes + fos_winner(scores + i * classes, classes)] = 1;
    fos_network_pass to_logits = {.mode = FOS_EXPLAIN,
                                  .end = fos_network_layer_count(built->network) - 1,
                                  .watched = camera->layer};
    if (!feed_forward(camera->from, rows, to_logits, error) ||
        fos_network_backward(built->network, camera->logit_gradients, error))
        return -1;
    size_t count = fos_shape_count(camera->shape);
    const float *output = fos_network_output(built->network, camera->layer);
    const float *gradient = fos_network_watched_gradient(built->network);
    for (size_t i = 0; i < rows.count; i++) {
        weigh_channels(camera, output + i * count, gradient + i * count);
        enlarge(camera, side, maps + i * side * side);
    }
    return 0;
}
