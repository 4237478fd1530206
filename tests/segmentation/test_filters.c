/* The filters, and the morphology under them, against their definitions written plainly. */
#include "scans.h"

#include "common/brain.h"
#include "common/enhancement.h"

#include <foschia/filter.h>

#include <stdlib.h>
#include <string.h>

enum { MOST_SIDE = 23, MOST_CELLS = MOST_SIDE * MOST_SIDE };

static bool is_near(const fos_canvas *canvas, const uint8_t *mask, int cell, int kind,
                    double radius)
{
    for (int other = 0; other < (int)canvas->cells; other++) {
        int x = other % canvas->width - cell % canvas->width;
        int y = other / canvas->width - cell / canvas->width;
        if (mask[other] == kind && x * x + y * y <= radius * radius)
            return true;
    }
    return false;
}

/* Gives each cell the least index that it is joined to by cells of its own kind. */
static void plain_pieces(const fos_canvas *canvas, const uint8_t *mask, int *roots)
{
    int width = canvas->width, cells = (int)canvas->cells;
    for (int i = 0; i < cells; i++)
        roots[i] = i;
    for (bool changed = true; changed;) {
        changed = false;
        for (int pair = 0; pair < 2 * cells; pair++) {
            int i = pair / 2, j = pair % 2 ? i + width : i + ((i + 1) % width != 0);
            if (j < cells && mask[i] == mask[j] && roots[i] != roots[j]) {
                roots[i] = roots[j] = roots[i] < roots[j] ? roots[i] : roots[j];
                changed = true;
            }
        }
    }
}

static void check_pieces(const fos_canvas *canvas, const uint8_t *mask)
{
    int roots[MOST_CELLS], width = canvas->width, cells = (int)canvas->cells;
    bool is_open[MOST_CELLS] = {false};
    plain_pieces(canvas, mask, roots);
    size_t pieces = fos_label(canvas, mask), expected = 0;
    for (int i = 0; i < cells; i++) {
        expected += mask[i] && roots[i] == i;
        assert_int_equal(canvas->labels[i], !mask[i]        ? 0
                                            : roots[i] == i ? expected
                                                            : canvas->labels[roots[i]]);
        is_open[roots[i]] |= i < width || i >= cells - width || (i + 1) % width <= 1;
    }
    assert_int_equal(pieces, expected);
    uint8_t filled[MOST_CELLS];
    fos_fill_holes(canvas, memcpy(filled, mask, canvas->cells));
    for (int i = 0; i < cells; i++)
        assert_int_equal(filled[i], mask[i] || !is_open[roots[i]]);
}

static void morphology_matches_its_definition(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    for (int attempt = 0; attempt < 80; attempt++) {
        fos_arena arena = {0};
        fos_canvas canvas;
        fos_canvas_open(&canvas, 1 + (int)fos_random_below(&random, MOST_SIDE),
                        1 + (int)fos_random_below(&random, MOST_SIDE), &arena);
        uint8_t mask[MOST_CELLS] = {0}, grown[MOST_CELLS], shrunk[MOST_CELLS];
        double density = (double[]){0.02, 0.5, 0.65, 0.98}[attempt % 4];
        double radius = 6 * fos_random_unit(&random);
        for (size_t i = 0; i < canvas.cells; i++)
            mask[i] = fos_random_chance(&random, density);
        fos_dilate(&canvas, mask, radius, grown);
        fos_erode(&canvas, mask, radius, shrunk);
        for (int i = 0; i < (int)canvas.cells; i++) {
            assert_int_equal(grown[i], is_near(&canvas, mask, i, 1, radius));
            assert_int_equal(shrunk[i], !is_near(&canvas, mask, i, 0, radius));
        }
        check_pieces(&canvas, mask);
        fos_arena_free(&arena);
    }
}

static int compare(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

static double neighbour(const double *slice, int cell, int dx, int dy)
{
    int x = cell % MOST_SIDE + dx, y = cell / MOST_SIDE + dy;
    return slice[(int)(fmin(fmax(y, 0), MOST_SIDE - 1) * MOST_SIDE +
                       fmin(fmax(x, 0), MOST_SIDE - 1))];
}

static void enhancement_follows_its_two_rules(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    float values[MOST_CELLS];
    double x[MOST_CELLS], z[MOST_CELLS], gaps[MOST_CELLS], nine[9];
    for (int i = 0; i < MOST_CELLS; i++)
        x[i] = values[i] = (float)((i % MOST_SIDE > 10 ? 160 : 100) +
                                   5 * fos_random_normal(&random) + (i % 17 ? 0 : i / 4.0));
    for (int i = 0; i < MOST_CELLS; i++) {
        for (int n = 0; n < 9; n++)
            nine[n] = neighbour(x, i, n % 3 - 1, n / 3 - 1);
        z[i] = median_of(nine, 9);
        gaps[i] = fabs(x[i] - z[i]);
    }
    double s = 1.4826 * median_of(gaps, MOST_CELLS);
    for (int i = 0; i < MOST_CELLS; i++) {
        double r = fabs(x[i] - z[i]) / s;
        x[i] += (fmin(fmax((r - 3) / 2, 0), 1) + fmin(fmax((r - 4) / 2, 0), 1)) / 2 * (z[i] - x[i]);
    }
    fos_arena arena = {0};
    fos_enhancer room;
    fos_enhancer_open(&room, MOST_SIDE, MOST_SIDE, &arena);
    fos_enhance(&room, values, (uint8_t[MOST_CELLS]){0});
    fos_arena_free(&arena);
    for (int i = 0; i < MOST_CELLS; i++) {
        double sum = 0, total = 0;
        for (int n = 0; n < 25; n++) {
            double value = neighbour(x, i, n % 5 - 2, n / 5 - 2), odd = pow((value - z[i]) / s, 2);
            double weight = exp(-odd / (2 * 1.5 * 1.5)) + exp(-odd / (2 * 3 * 3)) + 1e-12;
            sum += weight * value;
            total += weight;
        }
        assert_close(values[i], sum / total, 1e-5, 0);
    }
}

static void apply(const char *name, fos_image *image)
{
    fos_component *filter = test_component("filter", name, "{}");
    fos_error error;
    assert_succeeds(fos_filter_apply(filter, image, &error), error);
    fos_component_free(filter);
}

static void the_head_and_the_brain_are_found_at_any_size(void **state)
{
    (void)state;
    for (int attempt = 0; attempt < 6; attempt++) {
        scan plan = usual;
        plan.side = attempt < 2 ? 96 : attempt < 4 ? 400 : 160;
        plan.slices = plan.side == 96 ? 2 : 1;
        plan.stripped = attempt >= 4;
        fos_image image = draw_scan(&plan);
        apply(attempt % 2 ? "brain" : "head", &image);
        uint8_t *kept = calloc(fos_image_pixels(&image), 1);
        for (size_t i = 0; i < fos_image_pixels(&image); i++)
            kept[i] = ((float *)image.pixels)[i] != 0;
        assert_true(dice_with(&plan, kept, attempt % 2 ? BRAIN : SCALP) > 0.975);
        free(kept);
        fos_image_free(&image);
    }
}

static void every_filter_keeps_the_geometry_of_any_image(void **state)
{
    (void)state;
    const size_t sizes[][3] = {{1, 1, 1}, {700, 1, 1}, {2, 40, 3}, {40, 40, 1}};
    size_t found = 0;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        for (size_t n = 0; strcmp(plugin->kind, "filter") == 0 && n < 20; n++, found++) {
            fos_image image = {0};
            fos_error error;
            assert_succeeds(fos_image_shape(&image, (fos_pixel)(n / 4), sizes[n % 4], 1, &error),
                            error);
            memset(image.pixels, 0, fos_image_bytes(&image));
            image.spacing[1] = image.origin[0] = 2;
            apply(plugin->name, &image);
            double last = NAN;
            fos_image_doubles(&image, fos_image_pixels(&image) - 1, 1, &last);
            assert_true(last == 0 && image.spacing[1] == 2 && image.origin[0] == 2);
            assert_memory_equal(image.size, sizes[n % 4], sizeof image.size);
            fos_image_free(&image);
        }
    }
    assert_true(found >= 60);
}

static void a_missing_value_does_not_spread(void **state)
{
    (void)state;
    fos_image image = draw_scan(&usual);
    float *middle = (float *)image.pixels + usual.side * (usual.side + 1) / 2;
    *middle = NAN;
    apply("enhance", &image);
    assert_true(isnan(*middle));
    assert_close(middle[1], 100, 0, 5);
    fos_image_free(&image);
}

static void enlarging_a_mask_is_bilinear(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    for (int attempt = 0; attempt < 12; attempt++) {
        size_t width = 1 + fos_random_below(&random, 700),
               height = 1 + fos_random_below(&random, 60);
        fos_image image = {.size = {width, height, 1},
                           .spacing = {0.3 + fos_random_unit(&random), 1, 1}};
        fos_arena arena = {0};
        fos_sketch sketch;
        fos_sketch_open(&sketch, &image, &arena);
        uint8_t *pixels = FOS_TAKE(&arena, uint8_t, width * height), mark = 0;
        assert_false(arena.failed);
        for (size_t i = 0; i < sketch.canvas.cells; i++)
            sketch.brain[i] = mark ^= fos_random_chance(&random, attempt % 2 ? 0.3 : 0.01);
        fos_sketch_enlarge(&sketch, sketch.brain, memset(pixels, 7, width * height));
        int columns = sketch.grid.width, rows = sketch.grid.height;
        for (size_t y = 0; y < height; y++)
            for (size_t x = 0; x < width; x++) {
                double u = fmin(fmax(fos_sketch_cell(&sketch, 0, (double)x), 0), columns - 1);
                double v = fmin(fmax(fos_sketch_cell(&sketch, 1, (double)y), 0), rows - 1), sum = 0;
                for (int row = (int)v; row <= (int)ceil(v); row++)
                    for (int column = (int)u; column <= (int)ceil(u); column++)
                        sum += (1 - fabs(u - column)) * (1 - fabs(v - row)) *
                               sketch.brain[row * columns + column];
                if (fabs(sum - 0.5) > 1e-9)
                    assert_int_equal(pixels[y * width + x], sum > 0.5);
            }
        fos_arena_free(&arena);
    }
}

TEST_MAIN(cmocka_unit_test(enlarging_a_mask_is_bilinear),
          cmocka_unit_test(morphology_matches_its_definition),
          cmocka_unit_test(enhancement_follows_its_two_rules),
          cmocka_unit_test(the_head_and_the_brain_are_found_at_any_size),
          cmocka_unit_test(every_filter_keeps_the_geometry_of_any_image),
          cmocka_unit_test(a_missing_value_does_not_spread))
