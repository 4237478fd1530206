/* Measures one case. Its sequences are read one at a time, and its regions are cut again only when
 * a sequence lies on another grid than the one before. */
#include "private.h"

#include <foschia/filter.h>

#include <math.h>
#include <string.h>
#include <xxhash.h>

typedef struct visit {
    size_t index;
    fos_case_result *result;
    uint8_t *picture;
} visit;

static int check_dimensions(const worker *self, fos_error *error)
{
    const size_t *size = self->loaded.image.size;
    if (fos_image_dimensions(&self->loaded.image) == self->extraction->dimensions)
        return 0;
    if (size[2] == 1)
        return fos_fail(error,
                        "%s: this is a 2D image (%zux%zu), but the data's first is a volume; keep "
                        "the two kinds apart",
                        self->loaded.image_name, size[0], size[1]);
    return fos_fail(error,
                    "%s: this is a volume (%zux%zux%zu), but the data's first image is 2D; keep "
                    "the two kinds apart",
                    self->loaded.image_name, size[0], size[1], size[2]);
}

static int load_image(worker *self, const visit *at, size_t file, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_loaded *ahead = from->read_ahead;
    if (ahead && ahead->given == &from->source.cases[at->index] && file == 0 &&
        ahead->image.pixels) {
        fos_unload(&self->loaded);
        self->loaded = *ahead;
        fos_note_case(&self->loaded);
        ahead->image = ahead->mask = (fos_image){0};
    } else if (fos_load_file(&self->loaded, &from->source, at->index, file, error))
        return -1;
    return check_dimensions(self, error);
}

static int load_mask(worker *self, const visit *at, fos_error *error)
{
    const fos_source *source = &self->extraction->source;
    if (fos_load_mask(&self->loaded, error))
        return -1;
    bool is_numbered = false;
    for (size_t r = 0; r < source->region_count; r++)
        is_numbered |= source->regions[r].labels.count > 0 && !self->loaded.given->label;
    return is_numbered && !self->is_anonymous
               ? fos_mask_nesting(&self->loaded.mask, &at->result->nesting, error)
               : 0;
}

/* A sequence's one channel: in place, unless the stored image is needed again. */
static fos_image *choose_channel(worker *self, size_t sequence, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    const fos_sequence *own = &from->source.sequences[sequence];
    bool is_needed = (self->needs_channels && !own->name) ||
                     (sequence + 1 < from->source.sequence_count && own[1].file == own->file);
    fos_image *to = is_needed ? &self->chosen : &self->loaded.image;
    bool only_hashed = !self->needs_grey && !own->name;
    size_t channel = own->channel ? own->channel : only_hashed && self->loaded.image.stacked;
    int status = fos_keep_one_channel(to, &self->loaded.image, channel,
                                      from->source.any_colour || only_hashed, error);
    return fos_remarks_take(&self->loaded.remarks, status, error) ? NULL : to;
}

static uint64_t hash_image(const fos_image *image, uint64_t seed)
{
    return XXH3_64bits_withSeed(image->pixels, fos_image_bytes(image), seed ^ image->size[0]);
}

static int cut_regions(worker *self, const visit *at, const fos_image *image, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    for (size_t r = 0; r < from->source.region_count; r++) {
        fos_region *region = &self->regions[r];
        int status = fos_cut_region(&self->loaded, r, image, region, error);
        if (status == FOS_ABSENT && from->may_be_absent)
            continue;
        if (status ||
            fos_perturb_region(&from->source, at->result->image_hash, image, region, error))
            return -1;
        uint64_t *hash = &at->result->region_hash;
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
        if (fos_image_shape(stack, FOS_FLOAT32, image->size,
                            self->extraction->source.sequence_count, error))
            return -1;
        fos_image_copy_geometry(stack, image);
        stack->stacked = true;
    } else if (!fos_is_on_grid(image, stack, 1))
        return fos_fail(error,
                        "it lies on another grid than the sequence %s, and an extractor needs "
                        "them all at once; register and resample the sequences first",
                        self->extraction->source.sequences[0].name);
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
    const watcher *watching = self->watcher;
    int status = is_absent || !api->extract ? 0
                 : watching && watching->measure
                     ? watching->measure(watching->context, call, image, region, error)
                     : api->extract(call->workspace, image, region, values, error);
    status = fos_remarks_take(&self->loaded.remarks, status, error);
    if (is_absent || (status == FOS_ABSENT && self->extraction->may_be_absent)) {
        for (size_t i = 0; i < call->count; i++)
            values[i] = NAN;
        return 0;
    }
    if (status || (call->draws && api->draw(call->workspace, image, region, at->picture, error))) {
        const char *name = region ? self->extraction->source.regions[call->region].name : NULL;
        if (name)
            fos_error_locate(error, "the region %s", name);
        return region ? fos_fail_at(error, "%s with %s", self->loaded.image_name,
                                    self->loaded.mask_name)
                      : fos_fail_at(error, "%s", self->loaded.image_name);
    }
    for (size_t i = 0; i < call->count; i++)
        if (isinf(values[i]))
            return fos_fail(error, "%s: the feature %s is infinite", self->loaded.image_name,
                            self->names[call->first + i]);
    return watching && watching->step ? watching->step(watching->context, call, image, error) : 0;
}

static int take_steps(worker *self, const visit *at, size_t sequence, const fos_image *image,
                      fos_error *error)
{
    bool is_plain = image->type != FOS_INT16 && image->type != FOS_FLOAT64, is_widened = false;
    for (const step *call = self->steps; call < self->steps + self->step_count; call++) {
        if (call->sequence != sequence || call->is_skipped)
            continue;
        bool widens = !is_plain && !fos_extractor_takes_any_pixel(call->extractor);
        if (widens && !is_widened &&
            (fos_copy_image(&self->widened, image, error) ||
             fos_image_convert(&self->widened, FOS_FLOAT32, error)))
            return fos_fail_at(error, "%s", self->loaded.image_name);
        is_widened |= widens;
        if (take_step(self, at, call, widens ? &self->widened : image, error))
            return -1;
    }
    return 0;
}

static void identify(const worker *self, const visit *at, size_t sequence, const fos_image *image)
{
    const fos_extraction *from = self->extraction;
    uint64_t *hash = sequence == 0 ? &at->result->image_hash : &at->result->region_hash;
    *hash = hash_image(image, *hash);
    if (sequence == 0)
        at->result->has_spacing = image->has_spacing;
    if (self->needs_channels && !from->source.sequences[0].name)
        at->result->region_hash = hash_image(&self->loaded.image, 0);
    /* These are of the image as it is stored, so a pass under a perturbation would repeat them. */
    if (sequence == 0 && (from->thumbnails || !from->source.perturbation)) {
        fos_thumbnail own, *thumbnail = from->thumbnails ? &from->thumbnails[at->index] : &own;
        at->result->tones = fos_tones_of(image, thumbnail);
        fos_perceptual_hash_of(thumbnail, &at->result->perceptual_hash);
    }
}

static int measure_sequence(worker *self, const visit *at, size_t sequence, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_image *image = choose_channel(self, sequence, error);
    if (!image)
        return fos_fail_at(error, "%s", self->loaded.image_name);
    if (!self->is_anonymous)
        identify(self, at, sequence, image);
    bool cuts = self->needs_region && (sequence == 0 || !fos_is_on_grid(image, &self->grid, 0));
    if (cuts && cut_regions(self, at, image, error))
        return -1;
    if (self->watcher && self->watcher->sequence(self->watcher->context, sequence, image, error))
        return -1;
    if (fos_perturb_image(&from->source, image, error) ||
        fos_perturb_grid(&from->source, at->result->image_hash, image, self->regions,
                         cuts ? from->source.region_count : 0, error))
        return fos_fail_at(error, "%s", self->loaded.image_name);
    for (size_t f = 0; f < from->filter_count; f++)
        if (fos_filter_apply(&from->filters[f], image, error))
            return fos_fail_at(error, "%s", self->loaded.image_name);
    if (self->needs_channels && from->source.sequences[0].name &&
        add_to_stack(self, sequence, image, error))
        return fos_fail_at(error, "%s", self->loaded.image_name);
    return take_steps(self, at, sequence, image, error);
}

int fos_worker_measure(worker *self, size_t index, fos_case_result *result, uint8_t *picture,
                       fos_error *error)
{
    const fos_extraction *from = self->extraction;
    visit at = {.index = index, .result = result};
    at.picture = picture;
    self->loaded.remarks = (fos_remarks){0};
    for (size_t s = 0; s < from->source.sequence_count; s++) {
        size_t file = from->source.sequences[s].file;
        if ((s == 0 || file != from->source.sequences[s - 1].file) &&
            load_image(self, &at, file, error))
            return -1;
        if (s == 0 && self->needs_region && load_mask(self, &at, error))
            return -1;
        if (measure_sequence(self, &at, s, error))
            return -1;
    }
    const fos_image *all = from->source.sequences[0].name ? &self->stack : &self->loaded.image;
    int status = take_steps(self, &at, ALL_SEQUENCES, all, error);
    result->remarks = self->loaded.remarks;
    return status;
}
