/* Measures one case. Its sequences are read one at a time, and its regions are cut again only when
 * a sequence lies on another grid than the one before. */
#include "private.h"

#include <foschia/cohort.h>
#include <foschia/filter.h>
#include <foschia/reader.h>

#include <math.h>
#include <string.h>
#include <xxhash.h>

/* How far two grids that are stacked may differ: in millimetres, and in their cosines. */
static const double SAME_PLACE = 1e-2, SAME_DIRECTION = 1e-4;

typedef struct visit {
    size_t index;
    const char *image, *mask; /* for messages: the file that was read last, and the mask */
    fos_mask_choice choice;
    fos_case_outcome *outcome;
    uint8_t *picture;
} visit;

static int check_dimensions(const worker *self, const visit *at, fos_error *error)
{
    const size_t *size = self->stored.size;
    const char *why = self->extraction->why_dimensions;
    if (fos_image_dimensions(&self->stored) == self->extraction->dimensions)
        return 0;
    if (size[2] == 1)
        return fos_fail(error, "%s: this is a 2D image (%zux%zu), but %s; keep the two kinds apart",
                        at->image, size[0], size[1], why);
    return fos_fail(error, "%s: this is a volume (%zux%zux%zu), but %s; keep the two kinds apart",
                    at->image, size[0], size[1], size[2], why);
}

static int load_image(worker *self, visit *at, size_t file, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    if (!from->images) {
        const fos_cohort *cohort = from->cohort->plugin->api;
        return cohort->draw(from->cohort->params, from->cohort_start + at->index, &self->stored,
                            &self->mask, error);
    }
    at->image = from->images[at->index * from->files_per_case + file];
    if (from->read_ahead && from->read_ahead_case == at->index && file == 0) {
        fos_image_free(&self->stored);
        self->stored = *from->read_ahead;
        *from->read_ahead = (fos_image){0};
    } else if (fos_read_image(from->registry, at->image, &self->stored, error))
        return -1;
    return check_dimensions(self, at, error);
}

static int load_mask(worker *self, visit *at, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    if (!self->needs_region || (!from->images && !from->masks))
        return 0;
    if (!from->masks || !*from->masks[at->index])
        return fos_fail(error, "%s has no mask", at->image);
    at->mask = from->masks[at->index];
    if (fos_read_mask(from->registry, at->mask, &self->mask, error))
        return -1;
    if (at->choice.layer > self->mask.channels)
        return fos_fail(error, "%s: there is no layer %zu: the mask has %zu, counted from 0",
                        at->mask, at->choice.layer - 1, self->mask.channels);
    if (at->choice.layer && self->mask.channels > 1 &&
        fos_image_take_channel(&self->mask, &self->mask, at->choice.layer, error))
        return -1;
    bool is_numbered = false;
    for (size_t r = 0; r < from->region_count; r++)
        is_numbered |= from->regions[r].labels.count > 0 && !at->choice.label;
    return is_numbered ? fos_mask_nesting(&self->mask, &at->outcome->nesting, error) : 0;
}

static int copy_image(fos_image *to, const fos_image *from, fos_error *error)
{
    if (fos_image_shape(to, from->type, from->size, from->channels, error))
        return -1;
    memcpy(to->pixels, from->pixels, fos_image_bytes(from));
    fos_image_copy_geometry(to, from);
    to->lossy = from->lossy;
    to->stacked = from->stacked;
    return 0;
}

/* A sequence's one channel: in place, unless the stored image is needed again. */
static fos_image *choose_channel(worker *self, const visit *at, size_t sequence, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    const fos_sequence *own = &from->sequences[sequence];
    bool is_needed = (self->needs_channels && !own->name) ||
                     (sequence + 1 < from->sequence_count && own[1].file == own->file);
    fos_image *to = is_needed ? &self->chosen : &self->stored;
    bool only_hashed = !self->needs_grey && !own->name;
    size_t channel = own->channel ? own->channel : only_hashed && self->stored.stacked;
    if (channel)
        return fos_image_take_channel(to, &self->stored, channel, error) ? NULL : to;
    if (is_needed && copy_image(to, &self->stored, error))
        return NULL;
    if (from->any_colour || only_hashed)
        fos_image_to_luma(to);
    return fos_remarks_take(&at->outcome->remarks, fos_image_to_grey(to, error), error) ? NULL : to;
}

static uint64_t hash_image(const fos_image *image, uint64_t seed)
{
    return XXH3_64bits_withSeed(image->pixels, fos_image_bytes(image), seed ^ image->size[0]);
}

static bool is_on_grid(const fos_image *image, const fos_image *grid, double slack)
{
    bool same = memcmp(image->size, grid->size, sizeof grid->size) == 0 &&
                image->has_place == grid->has_place && image->has_spacing == grid->has_spacing;
    for (int a = 0; a < 3; a++) {
        double stretch = fabs(image->spacing[a] - grid->spacing[a]) * (double)grid->size[a];
        same &= fabs(image->origin[a] - grid->origin[a]) + stretch <= slack * SAME_PLACE;
        for (int b = 0; b < 3; b++)
            same &= fabs(image->direction[a][b] - grid->direction[a][b]) <= slack * SAME_DIRECTION;
    }
    return same;
}

static int cut_regions(worker *self, const visit *at, const fos_image *image, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    const fos_labels own = {.values = &(double){(double)at->choice.label}, .count = 1};
    for (size_t r = 0; r < from->region_count; r++) {
        fos_region *region = &self->regions[r];
        const fos_labels *labels = at->choice.label ? &own : &from->regions[r].labels;
        int status = fos_region_from_labels(region, &self->mask, image, labels, error);
        if (status == FOS_ABSENT && from->may_be_absent)
            continue;
        if (status)
            return fos_fail_at(error, "%s (the mask of %s)", at->mask, at->image);
        uint64_t *hash = &at->outcome->region_hash;
        *hash = hash_image(&region->inside,
                           XXH3_64bits_withSeed(region->corner, sizeof region->corner, *hash));
    }
    memcpy(self->grid.size, image->size, sizeof image->size);
    fos_image_copy_geometry(&self->grid, image);
    return 0;
}

static int add_to_stack(worker *self, size_t sequence, const fos_image *image, fos_error *error)
{
    enum { RUN = 1024 };
    fos_image *stack = &self->stack;
    if (sequence == 0) {
        if (fos_image_shape(stack, FOS_FLOAT32, image->size, self->extraction->sequence_count,
                            error))
            return -1;
        fos_image_copy_geometry(stack, image);
        stack->stacked = true;
    } else if (!is_on_grid(image, stack, 1))
        return fos_fail(error,
                        "it lies on another grid than the sequence %s, and an extractor needs "
                        "them all at once; register and resample the sequences first",
                        self->extraction->sequences[0].name);
    float run[RUN], *to = (float *)stack->pixels + sequence;
    for (size_t first = 0, pixels = fos_image_pixels(image); first < pixels; first += RUN) {
        size_t count = pixels - first < RUN ? pixels - first : RUN;
        fos_image_floats(image, first, count, run);
        for (size_t i = 0; i < count; i++)
            to[(first + i) * stack->channels] = run[i];
    }
    return 0;
}

static int take_step(worker *self, const visit *at, const step *call, const fos_image *image,
                     fos_error *error)
{
    const fos_extractor *api = call->extractor->plugin->api;
    const fos_region *region = call->region == NO_REGION ? NULL : &self->regions[call->region];
    double *values = self->values + call->first;
    bool is_absent = region && region->count == 0;
    int status = is_absent || !api->extract
                     ? 0
                     : api->extract(call->workspace, image, region, values, error);
    status = fos_remarks_take(&at->outcome->remarks, status, error);
    if (is_absent || (status == FOS_ABSENT && self->extraction->may_be_absent)) {
        for (size_t i = 0; i < call->count; i++)
            values[i] = NAN;
        return 0;
    }
    if (status || (call->draws && api->draw(call->workspace, image, region, at->picture, error))) {
        const char *name = region ? self->extraction->regions[call->region].name : NULL;
        if (name)
            fos_error_locate(error, "the region %s", name);
        return region ? fos_fail_at(error, "%s with %s", at->image, at->mask)
                      : fos_fail_at(error, "%s", at->image);
    }
    for (size_t i = 0; i < call->count; i++)
        if (isinf(values[i]))
            return fos_fail(error, "%s: the feature %s is infinite", at->image,
                            self->names[call->first + i]);
    return 0;
}

static int take_steps(worker *self, const visit *at, size_t sequence, const fos_image *image,
                      fos_error *error)
{
    bool is_plain = image->type != FOS_INT16 && image->type != FOS_FLOAT64, is_widened = false;
    for (const step *call = self->steps; call < self->steps + self->step_count; call++) {
        if (call->sequence != sequence)
            continue;
        bool widens = !is_plain && !fos_extractor_takes_any_pixel(call->extractor);
        if (widens && !is_widened &&
            (copy_image(&self->widened, image, error) ||
             fos_image_convert(&self->widened, FOS_FLOAT32, error)))
            return fos_fail_at(error, "%s", at->image);
        is_widened |= widens;
        if (take_step(self, at, call, widens ? &self->widened : image, error))
            return -1;
    }
    return 0;
}

static int measure_sequence(worker *self, const visit *at, size_t sequence, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_image *image = choose_channel(self, at, sequence, error);
    if (!image)
        return fos_fail_at(error, "%s", at->image);
    uint64_t *hash = sequence == 0 ? &at->outcome->image_hash : &at->outcome->region_hash;
    *hash = hash_image(image, *hash);
    if (sequence == 0)
        at->outcome->has_spacing = image->has_spacing;
    if (self->needs_channels && !from->sequences[0].name)
        at->outcome->region_hash = hash_image(&self->stored, 0);
    if (sequence == 0) {
        fos_thumbnail own, *thumbnail = from->thumbnails ? &from->thumbnails[at->index] : &own;
        fos_thumbnail_of(image, thumbnail);
        fos_perceptual_hash_of(thumbnail, &at->outcome->perceptual_hash);
    }
    if (self->needs_region && (sequence == 0 || !is_on_grid(image, &self->grid, 0)) &&
        cut_regions(self, at, image, error))
        return -1;
    for (size_t f = 0; f < from->filter_count; f++)
        if (fos_filter_apply(&from->filters[f], image, error))
            return fos_fail_at(error, "%s", at->image);
    if (self->needs_channels && from->sequences[0].name &&
        add_to_stack(self, sequence, image, error))
        return fos_fail_at(error, "%s", at->image);
    return take_steps(self, at, sequence, image, error);
}

int fos_worker_measure(worker *self, size_t index, fos_case_outcome *outcome, uint8_t *picture,
                       fos_error *error)
{
    const fos_extraction *from = self->extraction;
    visit at = {.index = index, .image = "image", .mask = "mask", .outcome = outcome};
    at.picture = picture;
    if (from->choices)
        at.choice = from->choices[index];
    for (size_t s = 0; s < from->sequence_count; s++) {
        size_t file = from->sequences[s].file;
        if ((s == 0 || file != from->sequences[s - 1].file) && load_image(self, &at, file, error))
            return -1;
        if ((s == 0 && load_mask(self, &at, error)) || measure_sequence(self, &at, s, error))
            return -1;
    }
    return take_steps(self, &at, ALL_SEQUENCES,
                      from->sequences[0].name ? &self->stack : &self->stored, error);
}
