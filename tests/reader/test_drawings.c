/* DICOM segmentations and structure sets as masks. */
#include "dicom.h"

#include <ctype.h>
#include <math.h>

enum { WIDTH = 21, HEIGHT = 17, DEPTH = 12, AREA = WIDTH * HEIGHT, VOXELS = AREA * DEPTH };

static const fos_labels ANY = {0};
#define NAMED(...)                                                                                 \
    ((fos_labels){                                                                                 \
        .segments = {(const char *[]){__VA_ARGS__}, FOS_COUNT(((const char *[]){__VA_ARGS__}))}})
#define NUMBERED(number) ((fos_labels){.values = (double[]){number}, .count = 1})

/* Oblique, without pixels. */
static fos_image scan(void)
{
    fos_image image = {.size = {WIDTH, HEIGHT, DEPTH}};
    fos_error error;
    assert_succeeds(fos_image_place(&image, (double[]){-31.7, 12.3, 40},
                                    (double[]){0.48, 0.64, 0, 0, 0, -0.9, -2.4, 1.8, 0}, &error),
                    error);
    return image;
}

typedef struct outcome {
    int status; /* -1, FOS_ABSENT, 0 or FOS_REMARK */
    fos_error said;
    size_t count;
    uint8_t inside[4 * VOXELS];
} outcome;

static outcome laid(const draft *file, const fos_image *image, fos_labels labels)
{
    outcome got = {0};
    fos_image mask = {0};
    fos_region region = {0};
    fos_error error = {0};
    scratch saved = write_scratch(file->bytes, file->size);
    got.status = fos_read_mask_for(test_registry(), saved.path, &(fos_mask_use){image, labels},
                                   &mask, &got.said);
    unlink(saved.path);
    int cut = got.status < 0 ? 0 : fos_region_from_labels(&region, &mask, image, &labels, &error);
    if (cut)
        got = (outcome){.status = cut, .said = error};
    got.count = got.status < 0 ? 0 : region.count;
    const size_t *box = region.inside.size, *corner = region.corner, *size = image->size;
    for (size_t row = 0; got.count && row < box[1] * box[2]; row++)
        memcpy(got.inside + corner[0] +
                   ((corner[2] + row / box[1]) * size[1] + corner[1] + row % box[1]) * size[0],
               (uint8_t *)region.inside.pixels + row * box[0], box[0]);
    fos_image_free(&mask);
    fos_region_free(&region);
    return got;
}

static void assert_says(const draft *file, const fos_image *image, fos_labels labels, int status,
                        const char *words)
{
    outcome got = laid(file, image, labels);
    assert_contains(got.said.message, words);
    assert_int_equal(got.status, status);
}

static void assert_marks(const draft *file, const fos_image *image, fos_labels labels, int status,
                         const uint8_t *wanted)
{
    outcome got = laid(file, image, labels);
    if (got.status != status)
        fail_msg("status %d: %s", got.status, got.said.message);
    assert_memory_equal(got.inside, wanted, fos_image_pixels(image));
}

static void index_of(const fos_image *image, size_t voxel, double index[3])
{
    for (int axis = 0; axis < 3; voxel /= image->size[axis++])
        index[axis] = (double)(voxel % image->size[axis]);
}

static void add_numbers(draft *file, const double *values, size_t count, int decimals)
{
    for (size_t i = 0; i < count; i++) {
        char written[32];
        int size = snprintf(written, sizeof written, "%s%.*f", file->size ? "\\" : "", decimals,
                            values[i]);
        append(file, written, (size_t)size);
    }
}

static void numbers(draft *file, unsigned group, unsigned number, const double *values,
                    size_t count)
{
    draft written = {0};
    add_numbers(&written, values, count, 5);
    element(file, group, number, written.bytes, written.size);
}

static void begin(draft *file, const char *class)
{
    text(file, 0x08, 0x16, class);
    text(file, 0x08, 0x90, "Sansón^Carrasco");
    text(file, 0x10, 0x10, "Quixote^Li");
    text(file, 0x20, 0x52, "1.2.9");
}

/* Bit n - 1 of a voxel says that it is in segment n; or it is a value, for the other types. */
typedef struct segmentation {
    const uint8_t *voxels;
    const char *type;
    double step, thickness; /* 0 leaves one out */
    bool pads_frames;
} segmentation;

static void add_frame(draft *groups, const fos_image *grid, size_t z, uint8_t segment)
{
    draft item = {0}, part = {0};
    double position[3];
    fos_image_locate(grid, (double[]){0, 0, (double)z}, position);
    numbers(&part, 0x20, 0x32, position, 3);
    nest(&item, 0x20, 0x9113, &part);
    part.size = 0;
    element(&part, 0x62, 0x0b, (uint8_t[]){segment, 0}, 2);
    nest(&item, 0x62, 0x0a, &part);
    add_item(groups, &item);
}

static void add_pixels(draft *pixels, size_t *bit, const uint8_t frame[AREA], segmentation as)
{
    if (as.type) {
        append(pixels, frame, AREA);
        return;
    }
    for (size_t i = 0; i < AREA; i++, ++*bit)
        pixels->bytes[*bit / 8] |= (uint8_t)(frame[i] << *bit % 8);
    pixels->size = (*bit + 7) / 8;
    *bit = as.pads_frames ? 8 * pixels->size : *bit;
}

/* From the last slice to the first, and without the empty frames. */
static size_t add_frames(draft *groups, draft *pixels, const fos_image *grid, segmentation as)
{
    size_t count = 0, bit = 0;
    const uint8_t segments = as.type ? 1 : 3, kept = as.type ? 255 : 1;
    for (uint8_t segment = 1; segment <= segments; segment++)
        for (size_t z = DEPTH; z-- > 0;) {
            uint8_t frame[AREA], any = 0;
            for (size_t i = 0; i < AREA; i++)
                any |= frame[i] = as.voxels[z * AREA + i] >> (segment - 1) & kept;
            if (!any)
                continue;
            add_frame(groups, grid, z, segment);
            add_pixels(pixels, &bit, frame, as);
            count++;
        }
    return count;
}

static draft segmented(const fos_image *grid, segmentation as)
{
    static const char *const names[] = {"Core", "\326dem", "Cyst"};
    draft file = {0}, groups = {0}, pixels = {0}, items = {0}, item = {0}, part = {0};
    double count = (double)add_frames(&groups, &pixels, grid, as);
    bool is_map = as.type && as.type[0] == 'L';
    begin(&file, is_map ? "1.2.840.10008.5.1.4.1.1.66.7" : "1.2.840.10008.5.1.4.1.1.66.4");
    numbers(&file, 0x28, 0x08, &count, 1);
    image_number(&file, 0x10, HEIGHT);
    image_number(&file, 0x11, WIDTH);
    image_number(&file, 0x100, as.type ? 8 : 1);
    text(&file, 0x62, 0x01, as.type ? as.type : "BINARY");
    for (size_t s = 0; s < FOS_COUNT(names); s++, item.size = 0) {
        element(&item, 0x62, 0x04, (uint8_t[]){(uint8_t)(s + 1), 0}, 2);
        text(&item, 0x62, 0x05, names[s]);
        add_item(&items, &item);
    }
    element(&file, 0x62, 0x02, items.bytes, items.size);
    element(&file, 0x62, 0x0e, (uint8_t[]){200, 0}, 2);
    double orientation[6];
    memcpy(orientation, grid->direction, sizeof orientation);
    numbers(&part, 0x20, 0x37, orientation, 6);
    nest(&item, 0x20, 0x9116, &part);
    part.size = 0;
    numbers(&part, 0x18, 0x50, &as.thickness, as.thickness > 0);
    numbers(&part, 0x18, 0x88, &as.step, as.step > 0);
    numbers(&part, 0x28, 0x30, (double[]){grid->spacing[1], grid->spacing[0]}, 2);
    nest(&item, 0x28, 0x9110, &part);
    nest(&file, 0x5200, 0x9229, &item);
    element(&file, 0x5200, 0x9230, groups.bytes, groups.size);
    element(&file, 0x7fe0, 0x10, pixels.bytes, pixels.size);
    return file;
}

/* Values below `bound` in the slices 2, 4, 8 and 10. */
static void scatter(uint8_t voxels[VOXELS], size_t bound)
{
    fos_random random = fos_random_start(bound);
    for (size_t i = 0; i < VOXELS; i++) {
        bool is_drawn = i / AREA % 2 == 0 && i / AREA % 6 && i % WIDTH > 2;
        voxels[i] = (uint8_t)(is_drawn ? fos_random_below(&random, bound) : 0);
    }
}

static void overlapping_segments_are_chosen_by_name_or_number(void **state)
{
    (void)state;
    const fos_image image = scan();
    uint8_t voxels[VOXELS], wanted[3][VOXELS];
    scatter(voxels, 4);
    for (size_t i = 0; i < sizeof wanted; i++)
        wanted[i / VOXELS][i % VOXELS] = (voxels[i % VOXELS] & (i / VOXELS + 1)) != 0;
    /* Whatever is said of the step, it is the image's. */
    const segmentation ways[] = {{voxels, .step = 3, .thickness = 3},
                                 {voxels, .pads_frames = true},
                                 {voxels, .step = 1, .thickness = 1},
                                 {voxels, .step = 6, .thickness = 3}};
    for (size_t w = 0; w < FOS_COUNT(ways); w++) {
        draft file = segmented(&image, ways[w]);
        assert_marks(&file, &image, NAMED("core"), 0, wanted[0]);
        assert_marks(&file, &image, NUMBERED(2), 0, wanted[1]);
        assert_marks(&file, &image, NAMED("Core", "Ödem"), 0, wanted[2]);
    }
    draft file = segmented(&image, ways[0]);
    assert_says(&file, &image, ANY, -1, "several segments, 'Core' (1), 'Ödem' (2), so");
    assert_says(&file, &image, NAMED("cyst"), FOS_ABSENT, "'Ödem' (2), 'Cyst' (3)");
    assert_refused_for(&file, "name it as the mask");
}

static void fractions_are_cut_at_one_half_and_label_maps_are_read(void **state)
{
    (void)state;
    const fos_image image = scan();
    uint8_t voxels[VOXELS], wanted[VOXELS];
    scatter(voxels, 201);
    for (size_t i = 0; i < VOXELS; i++)
        wanted[i] = voxels[i] >= 100;
    draft file = segmented(&image, (segmentation){voxels, .type = "FRACTIONAL"});
    assert_marks(&file, &image, ANY, FOS_REMARK, wanted);

    scatter(voxels, 4);
    for (size_t i = 0; i < VOXELS; i++)
        wanted[i] = voxels[i] == 3;
    file = segmented(&image, (segmentation){voxels, .type = "LABELMAP"});
    assert_marks(&file, &image, NAMED("Cyst"), 0, wanted);
    file = segmented(&image, (segmentation){voxels, .type = "FRACTIONAL"});
    assert_says(&file, &image, ANY, -1, "reaches one half");
}

static void a_segmentation_of_a_coarser_series_fills_the_slices_between(void **state)
{
    (void)state;
    fos_image grid = scan(), fine = grid;
    fine.size[2] *= 3;
    fine.spacing[2] /= 3;
    uint8_t voxels[VOXELS], wanted[3 * VOXELS] = {0};
    scatter(voxels, 2);
    for (size_t i = 0; i + AREA < sizeof wanted; i++)
        wanted[i] = voxels[(i / AREA + 1) / 3 * AREA + i % AREA];
    draft file = segmented(&grid, (segmentation){voxels, .step = 3, .thickness = 2.5});
    assert_marks(&file, &fine, ANY, FOS_REMARK, wanted);
}

/* In the indices of a grid. */
typedef struct contour {
    const char *shape;
    size_t count;
    double z, corners[12][2];
} contour;

typedef struct roi {
    const char *name;
    const contour *contours;
    size_t count;
} roi;

#define SQUARE(low, high)                                                                          \
    {                                                                                              \
        {low, low}, {high, low}, {high, high},                                                     \
        {                                                                                          \
            low, high                                                                              \
        }                                                                                          \
    }
#define ROI(name, contours)                                                                        \
    {                                                                                              \
        name, contours, FOS_COUNT(contours)                                                        \
    }

/* They are numbered 10, 20 and so on. */
static draft structured(const fos_image *grid, const roi *rois, size_t count, int decimals)
{
    draft file = {0}, names = {0}, sets = {0};
    begin(&file, "1.2.840.10008.5.1.4.1.1.481.3");
    for (size_t r = 0; r < count; r++) {
        draft item = {0}, contours = {0};
        double number = 10.0 * (double)(r + 1), point[3];
        numbers(&item, 0x3006, 0x22, &number, 1);
        text(&item, 0x3006, 0x26, rois[r].name);
        add_item(&names, &item);
        for (const contour *c = rois[r].contours; c < rois[r].contours + rois[r].count; c++) {
            draft points = {0};
            for (size_t p = 0; p < c->count; p++) {
                fos_image_locate(grid, (double[]){c->corners[p][0], c->corners[p][1], c->z}, point);
                add_numbers(&points, point, 3, decimals);
            }
            item.size = 0;
            text(&item, 0x3006, 0x42, c->shape ? c->shape : "CLOSED_PLANAR");
            element(&item, 0x3006, 0x50, points.bytes, points.size);
            add_item(&contours, &item);
        }
        item.size = 0;
        element(&item, 0x3006, 0x40, contours.bytes, contours.size);
        numbers(&item, 0x3006, 0x84, &number, 1);
        add_item(&sets, &item);
    }
    element(&file, 0x3006, 0x20, names.bytes, names.size);
    element(&file, 0x3006, 0x39, sets.bytes, sets.size);
    return file;
}

static void holes_islands_and_overlaps_have_their_areas(void **state)
{
    (void)state;
    static const char XOR[] = "CLOSEDPLANAR_XOR";
    static const struct {
        contour contours[3];
        size_t count, area;
    } planes[] = {{{{NULL, 4, 5, SQUARE(1.5, 11.5)}}, 1, 100},
                  {{{NULL, 4, 5, SQUARE(4.5, 8.5)}, {NULL, 4, 5, SQUARE(1.5, 11.5)}}, 2, 84},
                  {{{NULL, 4, 5, SQUARE(5.5, 7.5)},
                    {NULL, 4, 5, SQUARE(1.5, 11.5)},
                    {NULL, 4, 5, SQUARE(4.5, 8.5)}},
                   3,
                   88},
                  {{{NULL, 4, 5, SQUARE(1.5, 11.5)}, {NULL, 4, 5, SQUARE(9.5, 13.5)}}, 2, 112},
                  {{{XOR, 4, 5, SQUARE(1.5, 11.5)}, {XOR, 4, 5, SQUARE(9.5, 13.5)}}, 2, 108},
                  {{{NULL, 4, 5, SQUARE(1.5, 11.5)}, {NULL, 4, 5, SQUARE(1.5, 11.5)}}, 2, 100},
                  /* Through the voxels' centres, the path counts. */
                  {{{NULL, 4, 5, SQUARE(2, 11)}, {NULL, 4, 5, SQUARE(4, 9)}}, 2, 84},
                  {{{NULL, 3, 5, {{2, 2}, {8, 2}, {2, 8}}}, {NULL, 1, 5, {{15, 15}}}}, 2, 29},
                  {{{NULL,
                     10,
                     5,
                     {{1.5, 1.5},
                      {11.5, 1.5},
                      {11.5, 11.5},
                      {1.5, 11.5},
                      {1.5, 1.5},
                      {4.5, 4.5},
                      {4.5, 8.5},
                      {8.5, 8.5},
                      {8.5, 4.5},
                      {4.5, 4.5}}}},
                   1,
                   84}};
    const fos_image image = scan();
    for (size_t p = 0; p < FOS_COUNT(planes); p++) {
        draft file = structured(&image, &(roi){"GTV", planes[p].contours, planes[p].count}, 1, 2);
        outcome got = laid(&file, &image, ANY);
        assert_int_equal(got.status, 0);
        assert_int_equal(got.count, planes[p].area);
    }
}

/* By the winding of the corners about the point. */
static bool encloses(const contour *ring, const double at[2])
{
    double turn = 0;
    for (size_t p = 0; p < ring->count; p++) {
        const double *a = ring->corners[p], *b = ring->corners[(p + 1) % ring->count];
        turn += remainder(atan2(b[1] - at[1], b[0] - at[0]) - atan2(a[1] - at[1], a[0] - at[0]),
                          2 * M_PI);
    }
    return fabs(turn) > M_PI;
}

/* Stars on the slices 4 to 7 of one grid, seen from others: turned, and at any angle. */
static void each_voxel_takes_the_nearest_planes_contour(void **state)
{
    (void)state;
    fos_random random = fos_random_start(7);
    const fos_image grid = scan();
    for (int attempt = 0; attempt < 24; attempt++) {
        contour stars[4] = {0};
        for (size_t s = 0; s < FOS_COUNT(stars); s++)
            for (stars[s].z = 4 + (double)s; stars[s].count < 12; stars[s].count++) {
                double angle = (double)stars[s].count * M_PI / 6,
                       radius = 2 + 5 * fos_random_unit(&random);
                stars[s].corners[stars[s].count][0] = 10 + radius * cos(angle);
                stars[s].corners[stars[s].count][1] = 9 + radius * sin(angle);
            }
        fos_image image = {.size = {22, 23, 24}};
        double steps[9], origin[3], tilt = attempt < 3 ? 0 : 6 * fos_random_unit(&random);
        double twist = attempt < 12 ? 0 : 6 * fos_random_unit(&random);
        const double turn[3][3] = {{cos(twist), sin(twist), 0},
                                   {-cos(tilt) * sin(twist), cos(tilt) * cos(twist), sin(tilt)},
                                   {sin(tilt) * sin(twist), -sin(tilt) * cos(twist), cos(tilt)}};
        fos_image_locate(&grid, (double[]){10, 9, 5.5}, origin);
        for (int i = 0; i < 9; i++) {
            steps[i] = 0;
            for (int k = 0; k < 3; k++)
                steps[i] += turn[(i / 3 + attempt) % 3][k] * grid.direction[k][i % 3];
            origin[i % 3] -= 10.8 * steps[i];
        }
        fos_error error;
        assert_succeeds(fos_image_place(&image, origin, steps, &error), error);
        uint8_t wanted[4 * VOXELS];
        for (size_t i = 0; i < fos_image_pixels(&image); i++) {
            double index[3], point[3], at[3] = {0};
            index_of(&image, i, index);
            fos_image_locate(&image, index, point);
            for (int k = 0; k < 9; k++)
                at[k / 3] += (point[k % 3] - grid.origin[k % 3]) * grid.direction[k / 3][k % 3] /
                             grid.spacing[k / 3];
            long z = lround(at[2]);
            wanted[i] = z >= 4 && z < 8 && encloses(&stars[z - 4], at);
        }
        draft file = structured(&grid, &(roi)ROI("GTV", stars), 1, 9);
        assert_marks(&file, &image, ANY, FOS_REMARK, wanted);
    }
}

static void slices_between_two_lesions_stay_empty(void **state)
{
    (void)state;
    const contour two[] = {{NULL, 4, 2, SQUARE(1.5, 4.5)}, {NULL, 4, 5, SQUARE(1.5, 4.5)}};
    const fos_image image = scan();
    draft file = structured(&image, &(roi)ROI("GTV", two), 1, 1);
    outcome got = laid(&file, &image, ANY);
    assert_int_equal(got.status, 0);
    assert_int_equal(got.count, 18);
    assert_true(got.inside[5 * AREA + 2 * WIDTH + 2]);
}

static void skipped_slices_are_filled_only_within_a_lesion(void **state)
{
    (void)state;
    static const struct {
        double z[6];
        size_t count, slices;
        bool are_apart;
    } structures[] = {{{2, 5, 8}, 3, 9, false},
                      {{2, 5, 8}, 3, 3, true},
                      {{1, 3, 5, 9, 11}, 5, 10, false},
                      {{1, 3, 5, 8, 10}, 5, 10, false},
                      {{1, 2, 3, 5, 7, 9}, 6, 6, false}};
    const fos_image image = scan();
    for (size_t s = 0; s < FOS_COUNT(structures); s++) {
        contour rings[6];
        for (size_t c = 0; c < structures[s].count; c++) {
            double low = 1.5 + (structures[s].are_apart ? 4.0 * (double)c : 0);
            rings[c] = (contour){NULL, 4, structures[s].z[c], SQUARE(low, low + 3)};
        }
        draft file = structured(&image, &(roi){"GTV", rings, structures[s].count}, 1, 3);
        assert_int_equal(laid(&file, &image, ANY).count, 9 * structures[s].slices);
    }
}

static void a_small_lesion_is_as_thick_as_the_slices_that_it_was_drawn_on(void **state)
{
    (void)state;
    fos_image grid = scan(), fine = grid;
    fine.size[2] *= 3;
    fine.spacing[2] /= 3;
    contour brain[8];
    for (size_t z = 0; z < FOS_COUNT(brain); z++)
        brain[z] = (contour){NULL, 4, (double)z + 1, SQUARE(0.5, 14.5)};
    const contour rings[] = {{NULL, 4, 4, SQUARE(1.5, 4.5)}, {NULL, 4, 5, SQUARE(1.5, 4.5)}};
    for (size_t count = 1; count <= 2; count++) {
        draft file = structured(&grid, (roi[]){ROI("Brain", brain), {"GTV", rings, count}}, 2, 3);
        assert_int_equal(laid(&file, &grid, NAMED("GTV")).count, 9 * count);
        outcome got = laid(&file, &fine, NAMED("GTV"));
        assert_int_equal(got.status, FOS_REMARK);
        assert_int_equal(got.count, 27 * count);
    }
}

static const contour CLOSED[] = {{NULL, 4, 3, SQUARE(1.5, 4.5)}},
                     OPEN[] = {{"OPEN_PLANAR", 4, 3, SQUARE(1.5, 4.5)}},
                     POINT[] = {{"POINT", 1, 3, {{2, 2}}}},
                     ABOVE[] = {{NULL, 4, DEPTH, SQUARE(1.5, 4.5)}};

static void only_the_chosen_structure_has_to_be_sound(void **state)
{
    (void)state;
    const roi rois[] = {ROI("Iso", POINT), ROI("GTV", CLOSED), ROI("Wire", OPEN),
                        ROI("Couch", ABOVE)};
    fos_image image = scan();
    draft file = structured(&image, rois, 2, 3);
    assert_int_equal(laid(&file, &image, ANY).count, 9);
    file = structured(&image, rois, FOS_COUNT(rois), 3);
    assert_int_equal(laid(&file, &image, NUMBERED(20)).count, 9);
    assert_says(&file, &image, ANY, -1, "'GTV' (20), 'Wire' (30), 'Couch' (40), so");
    assert_says(&file, &image, NAMED("wire"), -1, "'Wire': it has an open contour");
    assert_says(&file, &image, NAMED("iso"), -1, "a point");
    assert_says(&file, &image, NAMED("couch"), -1, "outside the image");
    assert_says(&file, &image, NUMBERED(1), FOS_ABSENT, "'Iso' (10), 'GTV' (20)");
    image.has_place = false;
    assert_says(&file, &image, NUMBERED(20), -1, "does not say where it lies");
}

static void another_frame_of_reference_is_refused(void **state)
{
    (void)state;
    fos_image image = scan();
    uint8_t voxels[VOXELS];
    scatter(voxels, 2);
    const draft files[] = {structured(&image, &(roi)ROI("GTV", CLOSED), 1, 3),
                           segmented(&image, (segmentation){.voxels = voxels})};
    image.frame = 77;
    for (size_t f = 0; f < FOS_COUNT(files); f++)
        assert_says(&files[f], &image, ANY, -1, "another frame of reference");
}

static void no_name_or_date_is_shown(void **state)
{
    (void)state;
    const roi rois[] = {ROI("GTVquixote", CLOSED),    ROI("Liver LI", CLOSED),
                        ROI("CTV 3.11.2019", CLOSED), ROI("191103_Nov2019", CLOSED),
                        ROI("by Sansón", CLOSED),     ROI("PTV_5400 2", CLOSED)};
    const fos_image image = scan();
    draft file = structured(&image, rois, FOS_COUNT(rois), 3);
    assert_says(&file, &image, ANY, -1,
                "'GTV*******' (10), 'Liver **' (20), 'CTV *********' (30), '******_Nov****' (40), "
                "'by *******' (50), 'PTV_5400 2' (60)");
    assert_int_equal(laid(&file, &image, NAMED("GTVquixote")).count, 9);
}

static void damage_is_survived_and_a_cut_is_noticed(void **state)
{
    (void)state;
    const fos_image image = scan();
    const contour rings[] = {
        {NULL, 4, 3, SQUARE(1.5, 9)}, {NULL, 4, 3, SQUARE(4, 6)}, {NULL, 4, 4, SQUARE(2, 7)}};
    uint8_t voxels[VOXELS];
    scatter(voxels, 4);
    const draft files[] = {
        structured(&image, (roi[]){ROI("Core", rings), ROI("Cyst", CLOSED)}, 2, 1),
        segmented(&image, (segmentation){voxels, .step = 3})};
    fos_random random = fos_random_start(1);
    for (size_t left = fuzz_attempts(80); left > 0; left--) {
        draft file = files[left % 2];
        size_t at = fos_random_below(&random, file.size);
        if (left % 8 < 2) {
            file.size = at;
            assert_int_equal(laid(&file, &image, NAMED("Core")).status, -1);
            continue;
        }
        /* Mostly in digits, so that the file is read, and its geometry is what is wild. */
        for (size_t changes = 1 + left % 5; changes > 0; changes--) {
            for (at = fos_random_below(&random, file.size);
                 left % 8 > 3 && !isdigit(file.bytes[at]);)
                at = (at + 1) % file.size;
            file.bytes[at] = (uint8_t) "0123456789e-.\\\xff"[fos_random_below(&random, 16)];
        }
        outcome got = laid(&file, &image, NAMED("Core", "Cyst", "Ödem"));
        assert_true(got.count > 0 || *got.said.message);
    }
}

/* The Dice of a drawing's segment with a label of a volume. */
static double agreement(const char *scan_path, const char *drawing, const char *volume,
                        double label)
{
    fos_image image = {0}, mask = {0};
    fos_region regions[2] = {0};
    fos_error error;
    const fos_mask_use use = {&image, NUMBERED(label)};
    assert_succeeds(
        fos_read_image(test_registry(), test_data("data/contours/%s", scan_path), &image, &error),
        error);
    uint8_t *votes = test_calloc(fos_image_pixels(&image), 1);
    size_t both = 0;
    for (int m = 0; m < 2; m++) {
        const char *path = test_data("data/contours/%s", m ? volume : drawing);
        assert_succeeds(fos_read_mask_for(test_registry(), path, &use, &mask, &error) ||
                            fos_region_from_labels(&regions[m], &mask, &image, &use.labels, &error),
                        error);
        const size_t *box = regions[m].inside.size, *corner = regions[m].corner;
        for (size_t i = 0; i < fos_image_pixels(&regions[m].inside); i++) {
            size_t y = corner[1] + i / box[0] % box[1], z = corner[2] + i / box[0] / box[1];
            uint8_t *vote =
                &votes[(z * image.size[1] + y) * image.size[0] + corner[0] + i % box[0]];
            both += (*vote += ((uint8_t *)regions[m].inside.pixels)[i]) == 2;
        }
    }
    double dice = 2.0 * (double)both / (double)(regions[0].count + regions[1].count);
    fos_region_free(&regions[0]);
    fos_region_free(&regions[1]);
    fos_image_free(&mask);
    fos_image_free(&image);
    test_free(votes);
    return dice;
}

static void public_drawings_equal_their_conversions(void **state)
{
    (void)state;
    static const struct {
        const char *scan, *drawing, *volume;
        double label;
    } pairs[] = {
        {"dcmqi/ct-3slice", "dcmqi/liver.dcm", "dcmqi/liver_seg.nrrd", 1},
        {"dcmqi/ct-3slice", "dcmqi/partial_overlaps.dcm", "dcmqi/partial_overlaps-1.nrrd", 1},
        {"dcmqi/ct-3slice", "dcmqi/partial_overlaps.dcm", "dcmqi/partial_overlaps-2.nrrd", 2},
        {"dcmqi/ct-3slice", "dcmqi/partial_overlaps.dcm", "dcmqi/partial_overlaps-3.nrrd", 3},
        {"dcmqi/ct-3slice", "dcmqi/partial_overlaps.dcm", "dcmqi/partial_overlaps-1.nrrd", 4},
        {"dcmqi/ct-3slice", "dcmqi/partial_overlaps.dcm", "dcmqi/partial_overlaps-1.nrrd", 5},
        {"dcmqi/23x38x3/image", "dcmqi/23x38x3/seg", "dcmqi/23x38x3/nrrd/label.nrrd", 1},
        {"dcmqi/24x38x3/multiframe", "dcmqi/24x38x3/seg", "dcmqi/24x38x3/nrrd/label.nrrd", 1},
        {"dcmqi/24x38x3/image", "dcmqi/sparse-labelmap-noppv.dcm",
         "dcmqi/sparse_labelmap_noppv_seg.nrrd", 1},
        {"dcmqi/24x38x3/image", "dcmqi/sparse-labelmap-ppv5.dcm",
         "dcmqi/sparse_labelmap_ppv5_seg.nrrd", 1}};
    if (HAVE_NIFTI + HAVE_TEEM < 2)
        skip();
    for (size_t p = 0; p < FOS_COUNT(pairs); p++)
        assert_close(agreement(pairs[p].scan, pairs[p].drawing, pairs[p].volume, pairs[p].label), 1,
                     0, 0);
    assert_close(agreement("sarcoma/image", "sarcoma/mask", "sarcoma/MR_T1_mask.nii.gz", 1), 1, 0,
                 0);
}

TEST_MAIN(cmocka_unit_test(overlapping_segments_are_chosen_by_name_or_number),
          cmocka_unit_test(fractions_are_cut_at_one_half_and_label_maps_are_read),
          cmocka_unit_test(a_segmentation_of_a_coarser_series_fills_the_slices_between),
          cmocka_unit_test(holes_islands_and_overlaps_have_their_areas),
          cmocka_unit_test(each_voxel_takes_the_nearest_planes_contour),
          cmocka_unit_test(slices_between_two_lesions_stay_empty),
          cmocka_unit_test(skipped_slices_are_filled_only_within_a_lesion),
          cmocka_unit_test(a_small_lesion_is_as_thick_as_the_slices_that_it_was_drawn_on),
          cmocka_unit_test(only_the_chosen_structure_has_to_be_sound),
          cmocka_unit_test(another_frame_of_reference_is_refused),
          cmocka_unit_test(no_name_or_date_is_shown),
          cmocka_unit_test(damage_is_survived_and_a_cut_is_noticed),
          cmocka_unit_test(public_drawings_equal_their_conversions))
