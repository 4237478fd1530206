/* One network learns both passes: each step shows it some pages whole and others close up. */
#include "album.h"
#include "common/training/trainer.h"
#include "network.h"

#include <foschia/optimiser.h>
#include <foschia/tasks.h>

#include <stdlib.h>

static const double CLOSE_SHARE = 0.4;
/* Of close views: those that look anywhere, so that a false lead can be ruled out. */
static const double STRAY_SHARE = 0.15;
/* The first pass proposes more than the lesion, so close views are up to this much wider. */
static const float MOST_WIDENING = 0.5F;
/* Of the background's pixels and the lesion's, in the cross-entropy. A miss costs more than a
 * false lead, which the second pass can rule out. */
static const double PIXEL_WEIGHTS[] = {1, 5};
/* Of planes with neighbours: those shown without, so that a slice can later be given alone. */
static const double LONE_SHARE = 0.3;

/* By default training shows about this many pictures, within a range of epochs. */
enum { USUAL_PICTURES = 60000, MOST_EPOCHS = 40 };

typedef struct lesson {
    outliner net;
    album planes;
    row_list rows; /* of the present batch */
    fos_network_pass pass;
    uint8_t *pages; /* `planes` for each row */
    float *input, *cover;
    int *labels;
} lesson;

static view draw_view(const page *shown, fos_random *random)
{
    if (!fos_random_chance(random, CLOSE_SHARE))
        return WHOLE_VIEW;
    view close = view_around(shown->lesion);
    close.side = fminf(1, close.side * (1 + MOST_WIDENING * (float)fos_random_unit(random)));
    if (box_is_empty(shown->lesion) || fos_random_chance(random, STRAY_SHARE))
        for (size_t a = 0; a < 2; a++)
            close.centre[a] = 0.2F + 0.6F * (float)fos_random_unit(random);
    return close;
}

static void paint_row(void *context, size_t index, size_t thread)
{
    (void)thread;
    const lesson *self = context;
    const outliner *net = &self->net;
    size_t area = net->side * net->side, bytes = album_page_bytes(&self->planes);
    const uint8_t *own = self->pages + (index * net->planes + net->planes / 2) * bytes;
    fos_random random = fos_random_start(fos_seed_derive(self->pass.seed, "picture", index));
    view shown = draw_view(&self->planes.pages[self->rows.items[index]], &random);
    distortion by =
        distortion_within(distortion_draw(net->built.settings, &random), shown.centre, shown.side);
    /* A series may run either way. */
    ptrdiff_t onwards = fos_random_chance(&random, 0.5) ? (ptrdiff_t)bytes : -(ptrdiff_t)bytes;
    onwards = fos_random_chance(&random, LONE_SHARE) ? 0 : onwards;
    const uint8_t *planes[MAX_CHANNELS];
    for (size_t c = 0; c < net->sequences * net->planes; c++)
        planes[c] = own + ((ptrdiff_t)(c % net->planes) - (ptrdiff_t)(net->planes / 2)) * onwards +
                    c / net->planes * area;
    outliner_show(net, &by, planes, self->input + index * fos_shape_count(net->built.size.input));

    size_t cells = net->cells * net->cells;
    by.gain = by.power = 1;
    distort(&by, own + net->sequences * area, net->side, self->cover + index * cells, net->cells,
            1);
    for (size_t i = index * cells; i < (index + 1) * cells; i++)
        self->labels[i] = self->cover[i] > UINT8_MAX / 2.0F;
}

/* A page at the end of its series is its own neighbour there. */
static int fetch_pages(lesson *self, fos_error *error)
{
    const album *all = &self->planes;
    size_t bytes = album_page_bytes(all), planes = self->net.planes;
    for (size_t i = 0; i < self->rows.count; i++) {
        size_t row = self->rows.items[i];
        const size_t around[NEIGHBOURHOOD] = {
            row - all->pages[row].follows, row,
            row + (row + 1 < all->count && all->pages[row + 1].follows)};
        for (size_t p = 0; p < planes && p < NEIGHBOURHOOD; p++)
            if (fos_store_get(self->net.built.resources->store,
                              all->pages[planes > 1 ? around[p] : row].key,
                              self->pages + (i * planes + p) * bytes, bytes, error))
                return -1;
    }
    return 0;
}

static int score_batch(void *context, row_list rows, fos_network_pass pass, batch_score *found,
                       fos_error *error)
{
    lesson *self = context;
    const assembly *built = &self->net.built;
    self->rows = rows;
    self->pass = pass;
    if (fetch_pages(self, error))
        return -1;
    fos_tiles_run(rows.count, paint_row, self);
    pass.input = (fos_batch){self->input, rows.count, built->size.input, FOS_ELEMENT_FLOAT32};
    if (!fos_network_forward(built->network, &pass, error))
        return -1;
    fos_targets targets = {FOS_TARGET_PIXEL_CLASSES,
                           {1, self->net.cells, self->net.cells, 1},
                           .labels = self->labels,
                           .class_weights = PIXEL_WEIGHTS};
    found->weight = (double)rows.count;
    return fos_network_loss(built->network, &targets, 1, &found->loss, error);
}

static int gather(lesson *self, const settings *with, const fos_examples *examples,
                  const fos_resources *resources, fos_error *error)
{
    album *all = &self->planes;
    if (album_fill(all, examples, FINENESS * fos_architecture_input(&with->network).width,
                   resources->store, error))
        return -1;
    self->net.sequences = all->sequences;
    self->net.planes = all->has_neighbours ? NEIGHBOURHOOD : 1;
    for (size_t row = 0; row < all->count; row++)
        if (!box_is_empty(all->pages[row].lesion))
            return 0;
    return fos_fail(error, "no training mask marks a lesion that is large enough to learn from. "
                           "Check the masks, and the label that is meant");
}

static size_t epochs_for(const settings *with, size_t pages)
{
    size_t usual = (USUAL_PICTURES + pages - 1) / pages;
    return with->epochs ? (size_t)with->epochs : usual < MOST_EPOCHS ? usual : MOST_EPOCHS;
}

static int teach(lesson *self, fos_random *random, trained *result, fos_error *error)
{
    assembly *built = &self->net.built;
    fos_arena *arena = &result->arena;
    size_t batch = built->size.batch, cells = self->net.cells * self->net.cells;
    self->pages =
        FOS_TAKE(arena, uint8_t, batch * self->net.planes * album_page_bytes(&self->planes));
    self->input = FOS_TAKE(arena, float, batch *fos_shape_count(built->size.input));
    self->cover = FOS_TAKE(arena, float, batch *cells);
    self->labels = FOS_TAKE(arena, int, batch *cells);
    course taught = {.learning = all_rows(self->planes.count, arena),
                     .epochs = epochs_for(built->settings, self->planes.count),
                     .score = score_batch,
                     .context = self};
    if (arena->failed)
        return fos_fail_memory(error);
    return assembly_start(built, fos_random_bits(random), error) ||
                   trained_lay_out(result, built, error) ||
                   train(built, &taught, random, result, error)
               ? -1
               : 0;
}

json_t *learn_outlines(const void *params, const fos_examples *examples,
                       const fos_resources *resources, fos_random *random, fos_error *error)
{
    settings with = ((const outlining *)params)->training;
    with.optimiser = FOS_ADAMW;
    with.schedule = ONE_CYCLE;
    with.momentum = 0.9;
    lesson self = {0};
    trained result = {0};
    bool failed = gather(&self, &with, examples, resources, error) ||
                  outliner_build(&self.net, &with, resources, (size_t)with.batch, error) ||
                  teach(&self, random, &result, error) ||
                  fos_safetensors_write(resources->arrays, result.owned, result.owned_count, error);
    json_t *state =
        failed ? NULL
               : json_pack("{sI sI sO}", "sequences", (json_int_t)self.net.sequences, "planes",
                           (json_int_t)self.net.planes, "history", result.history);
    if (!failed && !state)
        (void)fos_fail_memory(error);
    trained_free(&result);
    assembly_free(&self.net.built);
    free(self.planes.pages);
    return state;
}
