#include "twins.h"

#include <math.h>
#include <string.h>

typedef struct place {
    long image, row, column, channel;
} place;

static long whole(const twin_call *call, const char *name)
{
    assert_true(json_is_integer(json_object_get(call->params, name)));
    return (long)json_integer_value(json_object_get(call->params, name));
}

static size_t index_of(fos_shape shape, place at)
{
    long pixel = (at.image * (long)shape.height + at.row) * (long)shape.width + at.column;
    return (size_t)pixel * shape.channels + (size_t)at.channel;
}

static double input_or(const twin_call *call, place at, double outside)
{
    bool inside = at.row >= 0 && at.row < (long)call->in.height && at.column >= 0 &&
                  at.column < (long)call->in.width;
    return inside ? call->inputs[0][index_of(call->in, at)] : outside;
}

static double input(const twin_call *call, place at)
{
    return input_or(call, at, NAN);
}

static fos_shape windows(const twin_call *call, const char *side, size_t channels)
{
    long margin = 2 * whole(call, "padding") - whole(call, side), stride = whole(call, "stride");
    return (fos_shape){1, (size_t)(((long)call->in.height + margin) / stride + 1),
                       (size_t)(((long)call->in.width + margin) / stride + 1), channels};
}

static place window_corner(const twin_call *call, place at)
{
    long stride = whole(call, "stride"), padding = whole(call, "padding");
    return (place){at.image, at.row * stride - padding, at.column * stride - padding, at.channel};
}

static fos_shape same_shape(const twin_call *call)
{
    return call->in;
}

static double add(const twin_call *call, place at)
{
    return input(call, at) + call->inputs[1][index_of(call->in, at)];
}

static fos_shape average_pool_shape(const twin_call *call)
{
    return (fos_shape){1, (size_t)whole(call, "grid"), (size_t)whole(call, "grid"),
                       call->in.channels};
}

/* A pixel belongs to every cell that it overlaps. */
static double average_pool(const twin_call *call, place at)
{
    long grid = whole(call, "grid"), height = (long)call->in.height, width = (long)call->in.width;
    double sum = 0, count = 0;
    for (long r = 0; r < height; r++)
        for (long q = 0; q < width; q++)
            if ((r + 1) * grid > at.row * height && r * grid < (at.row + 1) * height &&
                (q + 1) * grid > at.column * width && q * grid < (at.column + 1) * width) {
                sum += input(call, (place){at.image, r, q, at.channel});
                count++;
            }
    return sum / count;
}

/* Of a whole array, since a value at a time would measure the batch again for each. */
static void batch_norm(const twin_call *call, double *output)
{
    size_t channels = call->in.channels, count = call->batch * fos_shape_count(call->in);
    double n = (double)count / (double)channels;
    double epsilon = json_number_value(json_object_get(call->params, "epsilon"));
    const double *x = call->inputs[0];
    for (size_t c = 0; c < channels; c++) {
        double mean = call->tensors[2][c], variance = call->tensors[3][c];
        if (call->training) {
            mean = variance = 0;
            for (size_t i = c; i < count; i += channels)
                mean += x[i] / n;
            for (size_t i = c; i < count; i += channels)
                variance += (x[i] - mean) * (x[i] - mean) / n;
        }
        for (size_t i = c; i < count; i += channels)
            output[i] = call->tensors[0][c] * (x[i] - mean) / sqrt(variance + epsilon) +
                        call->tensors[1][c];
    }
}

static fos_shape concatenate_shape(const twin_call *call)
{
    return (fos_shape){1, call->in.height, call->in.width,
                       call->in.channels + call->second.channels};
}

static double concatenate(const twin_call *call, place at)
{
    if (at.channel < (long)call->in.channels)
        return input(call, at);
    at.channel -= (long)call->in.channels;
    return call->inputs[1][index_of(call->second, at)];
}

static fos_shape convolution_shape(const twin_call *call)
{
    return windows(call, "kernel", (size_t)whole(call, "channels"));
}

static double convolution(const twin_call *call, place at)
{
    long side = whole(call, "kernel"), depth = (long)call->in.channels;
    place corner = window_corner(call, at);
    const double *weight = call->tensors[0] + at.channel * depth * side * side;
    double sum = call->tensors[1] ? call->tensors[1][at.channel] : 0;
    for (long c = 0; c < depth; c++)
        for (long u = 0; u < side; u++)
            for (long v = 0; v < side; v++)
                sum += *weight++ *
                       input_or(call, (place){at.image, corner.row + u, corner.column + v, c}, 0);
    return sum;
}

static fos_shape dense_shape(const twin_call *call)
{
    return (fos_shape){1, 1, 1, (size_t)whole(call, "units")};
}

static double dense(const twin_call *call, place at)
{
    const double *weight = call->tensors[0] + (size_t)at.channel * fos_shape_count(call->in);
    double sum = call->tensors[1] ? call->tensors[1][at.channel] : 0;
    for (long c = 0; c < (long)call->in.channels; c++)
        for (long r = 0; r < (long)call->in.height; r++)
            for (long q = 0; q < (long)call->in.width; q++)
                sum += *weight++ * input(call, (place){at.image, r, q, c});
    return sum;
}

static double dropout(const twin_call *call, place at)
{
    double rate = json_number_value(json_object_get(call->params, "rate"));
    if (!call->training || rate == 0)
        return input(call, at);
    return call->gains[index_of(call->in, at)] == 0 ? 0 : input(call, at) / (1 - rate);
}

static void group_norm(const twin_call *call, double *output)
{
    size_t channels = call->in.channels, count = fos_shape_count(call->in);
    size_t groups = whole(call, "groups") ? (size_t)whole(call, "groups") : channels;
    size_t width = channels / groups;
    double n = (double)count / (double)groups;
    double epsilon = json_number_value(json_object_get(call->params, "epsilon"));
    for (size_t image = 0; image < call->batch; image++, output += count) {
        const double *x = call->inputs[0] + image * count;
        for (size_t first = 0; first < channels; first += width) {
            double mean = 0, variance = 0;
            for (size_t c = first; c < first + width; c++)
                for (size_t i = c; i < count; i += channels)
                    mean += x[i] / n;
            for (size_t c = first; c < first + width; c++)
                for (size_t i = c; i < count; i += channels)
                    variance += (x[i] - mean) * (x[i] - mean) / n;
            for (size_t c = first; c < first + width; c++)
                for (size_t i = c; i < count; i += channels)
                    output[i] = call->tensors[0][c] * (x[i] - mean) / sqrt(variance + epsilon) +
                                call->tensors[1][c];
        }
    }
}

static double leaky_relu(const twin_call *call, place at)
{
    double slope = json_number_value(json_object_get(call->params, "slope"));
    return fmax(input(call, at), 0) + slope * fmin(input(call, at), 0);
}

static fos_shape max_pool_shape(const twin_call *call)
{
    return windows(call, "size", call->in.channels);
}

static double max_pool(const twin_call *call, place at)
{
    long side = whole(call, "size");
    place corner = window_corner(call, at);
    double best = -INFINITY;
    for (long r = corner.row; r < corner.row + side; r++)
        for (long q = corner.column; q < corner.column + side; q++)
            best = fmax(best, input_or(call, (place){at.image, r, q, at.channel}, -INFINITY));
    return best;
}

static double relu(const twin_call *call, place at)
{
    return fmax(input(call, at), 0);
}

static double softmax(const twin_call *call, place at)
{
    double sum = 0;
    for (long c = 0; c < (long)call->in.channels; c++)
        sum += exp(input(call, (place){at.image, at.row, at.column, c}) - input(call, at));
    return 1 / sum;
}

static fos_shape upsample_shape(const twin_call *call)
{
    size_t factor = (size_t)whole(call, "factor");
    return (fos_shape){1, factor * call->in.height, factor * call->in.width, call->in.channels};
}

static double upsample(const twin_call *call, place at)
{
    long factor = whole(call, "factor");
    return input(call, (place){at.image, at.row / factor, at.column / factor, at.channel});
}

static fos_shape fuzzy_rules_shape(const twin_call *call)
{
    return (fos_shape){1, 1, 1, (size_t)whole(call, "units")};
}

/* Nie and Tan's mean, of firings that are products of memberships. */
static double fuzzy_rules(const twin_call *call, place at)
{
    size_t inputs = call->in.channels, length = (size_t)whole(call, "length");
    length = length && length < inputs ? length : inputs;
    const double *x = call->inputs[0] + (size_t)at.image * inputs, *const *next = call->tensors + 3;
    const double *slope = whole(call, "order") ? *next++ : NULL;
    double first_footprint = json_number_value(json_object_get(call->params, "footprint"));
    const double *footprint = first_footprint > 0 ? *next++ : NULL, *tested = *next;
    double sum = 0, weights = 0;
    for (size_t r = 0; r < (size_t)whole(call, "rules"); r++) {
        double lower = 1, upper = 1;
        for (size_t i = r * length; i < (r + 1) * length; i++) {
            double gap = x[tested ? (size_t)tested[i] : i % length] - call->tensors[0][i];
            double width = exp(call->tensors[1][i]),
                   blur = footprint ? exp(first_footprint * exp(footprint[i])) : 1;
            lower *= exp(-pow(gap / (width / blur), 2) / 2);
            upper *= exp(-pow(gap / (width * blur), 2) / 2);
        }
        size_t unit = r * call->out.channels + (size_t)at.channel;
        double said = call->tensors[2][unit];
        for (size_t i = 0; slope && i < inputs; i++)
            said += slope[unit * inputs + i] * x[i];
        sum += (lower + upper) * said;
        weights += lower + upper;
    }
    return sum / weights;
}

static const struct {
    const char *plugin;
    fos_shape (*shape)(const twin_call *call);
    double (*value)(const twin_call *call, place at);
    void (*array)(const twin_call *call, double *output);
} twins[] = {
    {"add", same_shape, add, NULL},
    {"average_pool", average_pool_shape, average_pool, NULL},
    {"batch_norm", same_shape, NULL, batch_norm},
    {"concatenate", concatenate_shape, concatenate, NULL},
    {"convolution", convolution_shape, convolution, NULL},
    {"cross_entropy_dice", same_shape, softmax, NULL},
    {"dense", dense_shape, dense, NULL},
    {"dropout", same_shape, dropout, NULL},
    {"fuzzy_rules", fuzzy_rules_shape, fuzzy_rules, NULL},
    {"group_norm", same_shape, NULL, group_norm},
    {"leaky_relu", same_shape, leaky_relu, NULL},
    {"max_pool", max_pool_shape, max_pool, NULL},
    {"relu", same_shape, relu, NULL},
    {"softmax_cross_entropy", same_shape, softmax, NULL},
    {"squared_error", same_shape, input, NULL},
    {"upsample", upsample_shape, upsample, NULL},
};

static void each_value(const twin_call *call, double (*value)(const twin_call *call, place at),
                       double *output)
{
    place at;
    for (at.image = 0; at.image < (long)call->batch; at.image++)
        for (at.row = 0; at.row < (long)call->out.height; at.row++)
            for (at.column = 0; at.column < (long)call->out.width; at.column++)
                for (at.channel = 0; at.channel < (long)call->out.channels; at.channel++)
                    *output++ = value(call, at);
}

void twin_forward(const char *plugin, const twin_call *call, double *output)
{
    for (size_t i = 0; i < FOS_COUNT(twins); i++) {
        if (strcmp(twins[i].plugin, plugin) != 0)
            continue;
        fos_shape shape = twins[i].shape(call);
        assert_memory_equal(&shape, &call->out, sizeof shape);
        if (twins[i].array)
            twins[i].array(call, output);
        else
            each_value(call, twins[i].value, output);
        return;
    }
    fail_msg("layer.%s has no twin; write one in %s", plugin, __FILE__);
}

double twin_cross_entropy_dice(const twin_call *call, const fos_targets *targets, const double *p)
{
    size_t classes = call->in.channels, pixels = call->batch * fos_shape_pixels(call->in);
    double smoothing = json_number_value(json_object_get(call->params, "smoothing"));
    double entropy = 0, weights = 0, mean_dice = 0;
    for (size_t i = 0; i < pixels; i++) {
        int label = targets->labels[i];
        if (label == FOS_UNLABELLED)
            continue;
        entropy -= targets->class_weights[label] * log(p[i * classes + (size_t)label]);
        weights += targets->class_weights[label];
    }
    for (size_t c = 1; c < classes; c++) {
        double shared = 0, sizes = 0;
        for (size_t i = 0; i < pixels; i++) {
            double truth = targets->labels[i] == (int)c;
            shared += p[i * classes + c] * truth;
            sizes += targets->labels[i] == FOS_UNLABELLED ? 0 : p[i * classes + c] + truth;
        }
        mean_dice += (2 * shared + smoothing) / (sizes + smoothing) / (double)(classes - 1);
    }
    return json_number_value(json_object_get(call->params, "cross_entropy")) * entropy / weights +
           json_number_value(json_object_get(call->params, "dice")) * (1 - mean_dice);
}

double twin_slope(double (*function)(void *context), void *context, double *at)
{
    const double step = 1e-7, centre = *at;
    *at = centre + step;
    double above = function(context);
    *at = centre - step;
    double below = function(context);
    *at = centre;
    return (above - below) / (2 * step);
}

void draw_tensor(fos_random *random, const char *name, size_t count, float *values)
{
    double centre = strstr(name, "running_var") ? 1 : 0;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(centre + fos_random_unit(random) - 0.5);
}

double tolerance_for(const float *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        assert_true(isfinite(values[i]));
        largest = fmax(largest, fabsf(values[i]));
    }
    return 1e-4 * largest + 1e-6;
}
