/* Two passes. The first looks at each whole plane, and proposes generously where in the series the
 * lesion may be. The second looks closely at each plane's part of that, or at a hint, at two
 * magnifications, and decides. Every look is the mean of two, one of them mirrored.
 *
 * Thresholds are shares of the peak probability, so that a lesion of which the network is unsure
 * still has its extent. */
#include "common/training/bilinear.h"
#include "network.h"
#include "pieces.h"

#include <stdlib.h>
#include <string.h>

static const float PROPOSED_SHARE = 0.1F, OUTLINED_SHARE = 0.45F;
/* The second of the close views is so many times as wide. */
static const float WIDER = 1.35F;
/* How far a seed's lesion is sought from it, as a share of the plane. */
static const float SEED_REACH = 0.01F;

typedef struct finder {
    const outlining *params;
    outliner net;
    float *input, *close, *wider;
    fos_arena arena;
    camera lens;
} finder;

/* One series. */
typedef struct search {
    finder *with;
    const fos_series *series;
    uint8_t *planes;        /* of each slice, for each sequence */
    map first;              /* the first pass's probabilities */
    float peak;             /* the greatest of them */
    const fos_hint **hints; /* of each slice, or NULL */
    box *anchors;           /* of each slice: its hint on the plane */
    float *columns;         /* scratch, for each of a slice */
} search;

static int read_state(finder *self, const json_t *state, fos_error *error)
{
    json_int_t sequences = json_integer_value(json_object_get(state, "sequences"));
    json_int_t planes = json_integer_value(json_object_get(state, "planes"));
    if (sequences < 1 || sequences > MAX_SEQUENCES || (planes != 1 && planes != NEIGHBOURHOOD))
        return fos_fail(error, "its state needs a valid \"sequences\" and \"planes\"");
    self->net.sequences = (size_t)sequences;
    self->net.planes = (size_t)planes;
    return 0;
}

static int take_memory(finder *self, fos_error *error)
{
    self->input = FOS_TAKE(&self->arena, float, 2 * fos_shape_count(self->net.built.size.input));
    self->close = FOS_TAKE(&self->arena, float, self->net.cells * self->net.cells);
    self->wider = FOS_TAKE(&self->arena, float, self->net.cells * self->net.cells);
    return camera_open(&self->lens, self->net.side, &self->arena, error);
}

void *open_finder(const void *params, const json_t *state, const char *arrays, fos_error *error)
{
    finder *self = calloc(1, sizeof *self);
    if (!self) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    self->params = params;
    if (read_state(self, state, error) ||
        outliner_build(&self->net, &self->params->training, NULL, 2, error) ||
        assembly_read(&self->net.built, arrays, error) || take_memory(self, error)) {
        close_finder(self);
        return NULL;
    }
    return self;
}

void close_finder(void *workspace)
{
    finder *self = workspace;
    assembly_free(&self->net.built);
    fos_arena_free(&self->arena);
    free(self);
}

/* Writes the probability of the lesion in each cell of a view. */
static int look(const search *self, size_t z, view shown, float *cells, fos_error *error)
{
    const outliner *net = &self->with->net;
    size_t stride = self->with->lens.stride, side = net->cells;
    const size_t around[NEIGHBOURHOOD] = {z >= stride ? z - stride : z, z,
                                          z + stride < self->first.depth ? z + stride : z};
    const uint8_t *planes[MAX_CHANNELS];
    for (size_t c = 0; c < net->sequences * net->planes; c++) {
        size_t slice = net->planes > 1 ? around[c % NEIGHBOURHOOD] : z;
        planes[c] =
            self->planes + (slice * net->sequences + c / net->planes) * net->side * net->side;
    }
    fos_shape shape = net->built.size.input;
    for (size_t i = 0; i < 2; i++) {
        distortion by = distortion_within(distortion_plain(i == 1), shown.centre, shown.side);
        outliner_show(net, &by, planes, self->with->input + i * fos_shape_count(shape));
    }
    fos_network_pass pass = {.input = {self->with->input, 2, shape, FOS_ELEMENT_FLOAT32}};
    const float *plain = fos_network_forward(net->built.network, &pass, error);
    if (!plain)
        return -1;
    const float *mirrored = plain + 2 * side * side; /* each cell has the background's first */
    for (size_t i = 0; i < side * side; i++) {
        cells[i] = (plain[2 * i + 1] + mirrored[2 * (i - i % side + side - 1 - i % side) + 1]) / 2;
        if (isnan(cells[i]))
            return fos_fail(error, "the network's output is not finite; train it at a lower rate");
    }
    return 0;
}

static void place_hints(search *self)
{
    const fos_series *series = self->series;
    for (size_t z = 0; z < self->first.depth; z++)
        self->anchors[z] = NO_BOX;
    for (const fos_hint *hint = series->hints; hint < series->hints + series->hint_count; hint++) {
        box placed;
        for (size_t a = 0; a < 2; a++) {
            float one = camera_place(&self->with->lens, a, (double)hint->low[a]);
            float other = camera_place(&self->with->lens, a, (double)hint->high[a] + 1);
            placed.low[a] = fos_min(one, other) - (hint->is_box ? 0 : SEED_REACH);
            placed.high[a] = fos_max(one, other) + (hint->is_box ? 0 : SEED_REACH);
        }
        for (size_t z = hint->low[2]; z <= hint->high[2]; z++) {
            self->hints[z] = hint;
            self->anchors[z] = placed;
        }
    }
}

static float *layer_of(const search *self, size_t z)
{
    return self->first.cells + z * self->first.side * self->first.side;
}

/* Leaves in `first` only what may be the lesion. */
static int propose(search *self, bool *has_signal, fos_error *error)
{
    const fos_series *series = self->series;
    finder *with = self->with;
    size_t area = with->net.side * with->net.side, side = self->first.side;
    for (size_t i = 0; i < self->first.depth * with->net.sequences; i++)
        has_signal[i / with->net.sequences] |= camera_draw(
            &with->lens, i % with->net.sequences, i / with->net.sequences, self->planes + i * area);
    if (series->slices->has_depth && series->hint_count && series->hints->is_box)
        return 0; /* a volume's lesion never leaves its box */
    window whole = {.high = {side - 1, side - 1}};
    for (size_t z = 0; z < self->first.depth; z++) {
        if (has_signal[z] && look(self, z, WHOLE_VIEW, layer_of(self, z), error))
            return -1;
        self->peak = fos_max(self->peak, window_peak(whole, layer_of(self, z), side));
    }
    self->first.threshold = PROPOSED_SHARE * self->peak;
    return keep_strongest(&self->first, series->hint_count ? self->anchors : NULL, error);
}

/* Where the second pass is to look for a slice's lesion. */
static box target_of(const search *self, size_t z)
{
    if (self->hints[z] && self->hints[z]->is_box)
        return self->anchors[z];
    box found = NO_BOX;
    const float *layer = layer_of(self, z);
    for (size_t cell = 0; cell < self->first.side * self->first.side; cell++)
        if (layer[cell] > self->first.threshold)
            box_add_cell(&found, cell, self->first.side);
    return box_is_empty(found) ? self->anchors[z] : found;
}

/* From a place on the plane to the same as a share of a view. */
static float within_view(view shown, size_t axis, float place)
{
    return (place - shown.centre[axis]) / shown.side + 0.5F;
}

static int look_closely(const search *self, size_t z, view shown, fos_error *error)
{
    finder *with = self->with;
    view wider = {{shown.centre[0], shown.centre[1]}, WIDER * shown.side};
    if (look(self, z, shown, with->close, error) || look(self, z, wider, with->wider, error))
        return -1;
    size_t side = with->net.cells;
    float middle = (float)(side - 1) / 2, *cell = with->close;
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < side; x++, cell++)
            *cell = (*cell + bilinear_value(with->wider, middle + ((float)x - middle) / WIDER,
                                            middle + ((float)y - middle) / WIDER, side, side)) /
                    2;
    return 0;
}

/* Marks the pixels that are above the threshold, and returns their mean probability. */
static double paint(const search *self, size_t z, view shown, const map *close, uint8_t *mask)
{
    const size_t *size = self->series->slices->size;
    const fos_hint whole = {.high = {size[0] - 1, size[1] - 1}};
    const fos_hint *within = self->hints[z] && self->hints[z]->is_box ? self->hints[z] : &whole;
    const camera *lens = &self->with->lens;
    float side = (float)close->side, *across = self->columns;
    size_t first = within->high[0] + 1, last = 0; /* the columns that the view shows */
    for (size_t x = within->low[0]; x <= within->high[0]; x++) {
        across[x] = within_view(shown, 0, camera_place(lens, 0, (double)x + 0.5));
        first = across[x] >= 0 && x < first ? x : first;
        last = across[x] <= 1 ? x : last;
    }
    double sum = 0, marked = 0;
    for (size_t y = within->low[1]; y <= within->high[1]; y++) {
        float down = within_view(shown, 1, camera_place(lens, 1, (double)y + 0.5));
        for (size_t x = first; x <= last && down >= 0 && down <= 1; x++) {
            float probability = bilinear_value(close->cells, across[x] * side - 0.5F,
                                               down * side - 0.5F, close->side, close->side);
            if (probability > close->threshold) {
                mask[(z * size[1] + y) * size[0] + x] = 1;
                sum += probability;
                marked++;
            }
        }
    }
    return marked ? fmin(sum / marked, 1) : 0;
}

static int outline(const search *self, size_t z, uint8_t *mask, double *certainty, fos_error *error)
{
    box target = target_of(self, z);
    if (box_is_empty(target))
        return 0;
    view shown = view_around(target);
    map close = {self->with->close, self->first.side, 1, 0};
    if (look_closely(self, z, shown, error))
        return -1;
    for (size_t a = 0; a < 2; a++) {
        target.low[a] = within_view(shown, a, target.low[a]);
        target.high[a] = within_view(shown, a, target.high[a]);
    }
    float peak = window_peak(window_of(target, close.side), close.cells, close.side);
    if (!self->hints[z] && peak < self->with->params->least_probability)
        return 0;
    /* A slice past the end of a lesion that is plain in others is not outlined for a faint trace.
     */
    bool has_company = !self->hints[z] && self->first.depth > 1;
    close.threshold = OUTLINED_SHARE * (has_company ? fos_max(peak, self->peak) : peak);
    if (keep_strongest(&close, &target, error))
        return -1;
    *certainty = paint(self, z, shown, &close, mask);
    return 0;
}

int find_lesion(void *workspace, const fos_series *series, uint8_t *mask, double *certainties,
                fos_error *error)
{
    finder *with = workspace;
    const outliner *net = &with->net;
    if (1 + series->further_sequences != net->sequences)
        return fos_fail(error,
                        "the segmenter learnt from %zu sequence%s, and is given %zu; name the same "
                        "ones with sequences=",
                        net->sequences, net->sequences > 1 ? "s" : "",
                        1 + series->further_sequences);
    size_t depth = series->slices->size[2];
    fos_arena arena = {0};
    search self = {
        .with = with,
        .series = series,
        .planes = FOS_TAKE(&arena, uint8_t, depth * net->sequences * net->side * net->side),
        .first = {FOS_TAKE(&arena, float, depth * net->cells * net->cells), net->cells, depth, 1},
        .hints = FOS_TAKE(&arena, const fos_hint *, depth),
        .anchors = FOS_TAKE(&arena, box, depth),
        .columns = FOS_TAKE(&arena, float, series->slices->size[0])};
    bool *has_signal = FOS_TAKE(&arena, bool, depth);
    int status = arena.failed ? fos_fail_memory(error) : 0;
    if (status == 0) {
        camera_aim(&with->lens, series);
        place_hints(&self);
        status = propose(&self, has_signal, error);
    }
    for (size_t z = 0; status == 0 && z < depth; z++)
        status = has_signal[z] ? outline(&self, z, mask, &certainties[z], error) : 0;
    fos_arena_free(&arena);
    return status;
}
