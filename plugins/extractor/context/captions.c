/* Zones are read from what the measurement left: the patch's distances, the brightness that each
 * share counted, and the cells that gave the brain's brightness. A pixel has the marks of the cell
 * that holds its centre. */
#include "captions.h"
#include "pixels.h"

#include <stdio.h>
#include <string.h>

typedef struct zone {
    enum { IS_NOWHERE, IS_BAND, IS_PART, IS_WALKS, IS_LINE, IS_MIDLINE, IS_BRAIN, IS_HEAD } kind;
    const ctx_range *band; /* of a band, or of the part of one that a share counted */
    const char *words;
} zone;

static const zone nowhere = {IS_NOWHERE, NULL, ""}, lesion = {IS_BAND, &CTX_LESION, "{region}"},
                  core = {IS_BAND, &CTX_CORE, "the core, more than 2 mm inside the margin"},
                  rim = {IS_BAND, &CTX_RIM, "the rim, up to 2 mm inside the margin"},
                  adjacent = {IS_BAND, &CTX_ADJACENT, "the band up to 3 mm outside the margin"},
                  nearby = {IS_BAND, &CTX_NEARBY, "the band 3 to 8 mm outside the margin"},
                  distant = {IS_BAND, &CTX_DISTANT, "the band 8 to 16 mm outside the margin"},
                  around = {IS_BAND, &CTX_AROUND, "the band up to 8 mm outside the margin"},
                  beyond = {IS_BAND, &CTX_BEYOND, "the band 1 to 8 mm outside the margin"},
                  reach = {IS_BAND, &CTX_REACH, "the band up to 16 mm outside the margin"},
                  cleft = {IS_WALKS, NULL, "the darkest points up to 8 mm outside the margin"},
                  walks = {IS_WALKS, NULL, "the band up to 8 mm outside the margin"},
                  brain = {IS_BRAIN, NULL, "the rest of the brain, from 18 mm below the skin"},
                  midline = {IS_MIDLINE, NULL, "the line through the centre of the head"},
                  head = {IS_HEAD, NULL, "the head"};

#define PART(band, words) (&(const zone){IS_PART, &(band), words})
#define WALKS(words) (&(const zone){IS_WALKS, NULL, words})
#define LINE(words) (&(const zone){IS_LINE, NULL, words})

static const struct {
    const char *label, *unit;
    const zone *zone, *reference;
} features[CTX_FEATURE_COUNT] = {
    [F_depth_below_scalp] = {"depth of the centre of {region} below the skin", "mm",
                             LINE("the line from the centre of {region} to the nearest skin"),
                             &nowhere},
    [F_least_depth_below_scalp] = {"least depth of {region} below the skin", "mm",
                                   LINE("the shortest line from {region} to the skin"), &nowhere},
    [F_relative_depth] = {"depth of {region} below the skin, for the size of the head", "",
                          LINE("the shortest line from {region} to the skin"), &head},
    [F_distance_from_head_centre] =
        {"distance of {region} from the centre of the head, for the size of the head", "",
         LINE("the line from the centre of {region} to that of the head"), &head},
    [F_distance_from_midline] = {"distance of {region} from the midline", "mm",
                                 LINE("the line from the centre of {region} to the midline"),
                                 &midline},
    [F_height_in_head] =
        {"height of {region} in the head, as the image shows it", "",
         LINE("the line from the centre of {region} down to the level at which the head ends"),
         &head},
    [F_share_of_head] = {"share of the head that {region} takes up", "", &lesion, &head},
    [F_diameter] = {"diameter of {region}", "mm", &lesion, &nowhere},
    [F_compactness] = {"roundness of {region}, as against a lobed or thin shape", "", &lesion,
                       &nowhere},
    [F_elongation] = {"length of {region} over its width", "", &lesion, &nowhere},
    [F_lesion_brightness] = {"brightness of {region} against the brain", "", &lesion, &brain},
    [F_enhancement] = {"enhancement throughout {region}, against the brain", "", &lesion, &brain},
    [F_solid_enhancement] = {"bright and even enhancement of {region}", "", &lesion, &brain},
    [F_enhancing_share] = {"share of {region} that enhances", "",
                           PART(CTX_LESION,
                                "the part that is at least 1.25 times as bright as the brain"),
                           &lesion},
    [F_necrotic_share] = {"share of {region} that is as dark as necrosis", "",
                          PART(CTX_LESION, "the part that is much darker than the bright parts"),
                          &lesion},
    [F_lesion_variation] = {"unevenness of the brightness in {region}", "", &lesion, &nowhere},
    [F_lesion_roughness] = {"roughness of the core of {region}", "", &core, &nowhere},
    [F_rim_brightness] = {"brightness of the rim of {region} against the brain", "", &rim, &brain},
    [F_rim_variation] = {"unevenness of the brightness in the rim of {region}", "", &rim, &nowhere},
    [F_core_to_rim_brightness] = {"brightness of the core of {region} against its rim", "", &core,
                                  &rim},
    [F_cleft_brightness] = {"brightness of the cleft around {region} against the brain", "", &cleft,
                            &brain},
    [F_lesion_to_cleft_brightness] = {"brightness of {region} against the cleft around it", "",
                                      &cleft, &lesion},
    [F_rim_to_cleft_brightness] = {"brightness of the rim of {region} against the cleft around it",
                                   "", &cleft, WALKS("the rim, just inside the margin")},
    [F_margin_sharpness] = {"sharpness of the fall in brightness at the margin of {region}", "",
                            WALKS("the rim, just inside the margin"),
                            WALKS("the tissue just outside it")},
    [F_sharp_margin_share] = {"share of the margin of {region} that is sharp", "",
                              WALKS("the stretches where brightness falls sharply"),
                              WALKS("the whole margin")},
    [F_brain_contact] = {"share of the margin of {region} that meets only brain", "",
                         WALKS("the stretches with nothing very dark or very bright"), &walks},
    [F_bone_or_fluid_contact] = {"share of the margin of {region} that meets bone, air or fluid",
                                 "", WALKS("the stretches with something as dark as bone or fluid"),
                                 &walks},
    [F_vessel_or_fat_contact] = {"share of the margin of {region} that meets vessels, dura or fat",
                                 "",
                                 WALKS("the stretches with something as bright as a vessel or fat"),
                                 &walks},
    [F_adjacent_brightness] = {"brightness of the tissue next to {region} against the brain", "",
                               &adjacent, &brain},
    [F_adjacent_variation] = {"unevenness of the tissue next to {region}", "", &adjacent, &nowhere},
    [F_adjacent_roughness] = {"roughness of the tissue next to {region}", "", &adjacent, &nowhere},
    [F_nearby_brightness] = {"brightness of the tissue near {region} against the brain", "",
                             &nearby, &brain},
    [F_nearby_variation] = {"unevenness of the tissue near {region}", "", &nearby, &nowhere},
    [F_nearby_roughness] = {"roughness of the tissue near {region}", "", &nearby, &nowhere},
    [F_distant_brightness] = {"brightness of the tissue further from {region} against the brain",
                              "", &distant, &brain},
    [F_distant_variation] = {"unevenness of the tissue further from {region}", "", &distant,
                             &nowhere},
    [F_distant_roughness] = {"roughness of the tissue further from {region}", "", &distant,
                             &nowhere},
    [F_rim_to_surroundings_brightness] =
        {"brightness of the rim of {region} against the tissue next to it", "", &rim, &adjacent},
    [F_share_brighter_than_surroundings] =
        {"share of {region} that is plainly brighter than the tissue around it", "",
         PART(CTX_LESION, "the part of {region} that is at least 1.2 times as bright"), &around},
    [F_oedema_share] = {"share of the tissue next to {region} that is as dark as oedema", "",
                        PART(CTX_ADJACENT, "the part that is a little darker than the brain"),
                        &adjacent},
    [F_enhancement_beyond_margin] =
        {"enhancement beyond the margin of {region}, as in a dural tail", "",
         PART(CTX_BEYOND, "the part that enhances about as much as {region}"), &beyond},
    [F_bone_or_air_nearby] = {"share of the tissue around {region} that is as dark as bone or air",
                              "",
                              PART(CTX_REACH, "the part that is under half as bright as the brain"),
                              &reach},
};

void ctx_caption(int feature, bool is_volume, fos_caption *caption)
{
    const zone *own = features[feature].zone;
    snprintf(caption->label, sizeof caption->label, "%s", features[feature].label);
    snprintf(caption->unit, sizeof caption->unit, "%s", features[feature].unit);
    snprintf(caption->zone, sizeof caption->zone, "%s%s", own->words,
             is_volume && own->kind == IS_LINE ? ", projected onto the slice" : "");
    snprintf(caption->reference, sizeof caption->reference, "%s",
             features[feature].reference->words);
}

/* A slice of the image, and the marks of its pixels. */
typedef struct sheet {
    const fos_image *image;
    size_t slice;
    uint8_t *marks;
} sheet;

static double centre_of(const sheet *on, int axis, size_t pixel)
{
    return ((double)pixel + 0.5) * on->image->spacing[axis];
}

/* For each cell along an axis, and for the end, the first pixel whose centre is not before it. */
static void find_edges(const sheet *on, const ctx_lattice *lattice, int axis, size_t *edges)
{
    for (int cell = 0; cell <= lattice->size[axis]; cell++) {
        double edge = (lattice->corner[axis] + cell * lattice->step) / on->image->spacing[axis];
        edges[cell] = (size_t)fmin(fmax(ceil(edge - 0.5), 0), (double)on->image->size[axis]);
    }
}

/* Gives each pixel its cell's byte, times `factor`. */
static void transfer(const sheet *on, const ctx_lattice *lattice, const uint8_t *cells,
                     uint8_t factor)
{
    const int *size = lattice->size;
    if (on->image->size[2] > 1) {
        double z = (centre_of(on, 2, on->slice) - lattice->corner[2]) / lattice->step;
        if (!(z >= 0 && z < size[2]))
            return;
        cells += (ptrdiff_t)z * size[0] * size[1];
    }
    size_t columns[CTX_MAX_LATTICE_SIDE + 1] = {0}, rows[CTX_MAX_LATTICE_SIDE + 1] = {0};
    find_edges(on, lattice, 0, columns);
    find_edges(on, lattice, 1, rows);
    for (int row = 0; row < size[1]; row++)
        for (int column = 0; column < size[0]; column++, cells++)
            for (size_t y = rows[row]; *cells && y < rows[row + 1]; y++)
                for (size_t x = columns[column]; x < columns[column + 1]; x++)
                    on->marks[y * on->image->size[0] + x] |= (uint8_t)(*cells * factor);
}

static void mark_band(const ctx_patch *patch, ctx_range band, ctx_range brightness, uint8_t mark,
                      uint8_t *cells)
{
    for (int i = 0; i < patch->cells; i++)
        if (ctx_within(band, patch->distance[i]) && ctx_within(brightness, patch->brightness[i]))
            cells[i] |= mark;
}

/* With round ends, and wide enough to have no gaps. */
static void mark_line(const sheet *on, double ends[2][3], double millimetre, uint8_t mark)
{
    const fos_image *image = on->image;
    double dx = ends[1][0] - ends[0][0], dy = ends[1][1] - ends[0][1];
    double radius = 0.75 * fmax(millimetre, fmax(image->spacing[0], image->spacing[1]));
    double left = fmin(dx, 0) - radius, right = fmax(dx, 0) + radius;
    for (size_t y = 0; y < image->size[1]; y++) {
        double v = centre_of(on, 1, y) - ends[0][1];
        if (v < fmin(dy, 0) - radius || v > fmax(dy, 0) + radius)
            continue;
        for (size_t x = 0; x < image->size[0]; x++) {
            double u = centre_of(on, 0, x) - ends[0][0];
            if (u < left || u > right)
                continue;
            double along = (u * dx + v * dy) / (dx * dx + dy * dy);
            along = along > 1 ? 1 : along > 0 ? along : 0;
            double off[] = {u - along * dx, v - along * dy};
            if (off[0] * off[0] + off[1] * off[1] <= radius * radius)
                on->marks[y * image->size[0] + x] |= mark;
        }
    }
}

/* A sagittal slice of a volume does not cross it. */
static void mark_midline(const ctx_head *flat, const ctx_hull *hull, const sheet *on,
                         double millimetre, uint8_t mark)
{
    int across = hull ? hull->across : 0;
    if (across == 2)
        return;
    double ends[2][3] = {{0}};
    ends[0][across] = ends[1][across] = hull ? hull->centre[across] : flat->centre.x;
    ends[0][1 - across] = hull ? hull->low[1 - across] : flat->top;
    ends[1][1 - across] = hull ? hull->high[1 - across] : flat->bottom;
    mark_line(on, ends, millimetre, mark);
}

static void mark_zone(ctx_case *measured, const sheet *on, int feature, const zone *which,
                      uint8_t mark)
{
    const ctx_patch *patch = &measured->patch;
    const ctx_hull *hull = ctx_is_volume(patch) ? &measured->hull : NULL;
    const ctx_head *flat = hull ? NULL : &measured->head;
    if (which->band) {
        const ctx_range any = {-INFINITY, INFINITY};
        mark_band(patch, *which->band, which->kind == IS_PART ? measured->counted[feature] : any,
                  mark, (uint8_t *)patch->scratch);
    } else if (which->kind == IS_LINE) {
        double ends[2][3];
        ctx_find_line(flat, hull, patch, feature, ends);
        mark_line(on, ends, patch->lattice.step, mark);
    } else if (which->kind == IS_MIDLINE) {
        mark_midline(flat, hull, on, patch->lattice.step, mark);
    } else if (which->kind == IS_BRAIN) {
        const ctx_grid *grid = &measured->head.grid;
        const ctx_lattice thumbnail = {
            {grid->corner.x, grid->corner.y}, grid->step, {grid->width, grid->height, 1}};
        transfer(on, hull ? &hull->lattice : &thumbnail, patch->in_brain, mark);
    } else if (which->kind == IS_HEAD) {
        ctx_mark_head(flat, hull, on->image, on->slice, mark, on->marks);
    }
}

void ctx_mark(ctx_case *measured, const fos_image *image, int feature, size_t slice, uint8_t *marks)
{
    ctx_patch *patch = &measured->patch;
    sheet on = {.image = image, .slice = slice};
    on.marks = marks;
    uint8_t *cells = memset(patch->scratch, 0, (size_t)patch->cells);
    if (features[feature].zone->kind == IS_WALKS)
        ctx_mark_walks(patch, feature, cells);
    mark_zone(measured, &on, feature, features[feature].zone, FOS_IN_ZONE);
    mark_zone(measured, &on, feature, features[feature].reference, FOS_IN_REFERENCE);
    transfer(&on, &patch->lattice, cells, 1);
}
