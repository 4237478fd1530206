/* Intensities, binning, shape and first-order statistics. */
#include "plain.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fos_arena memory;

double *plain_zeros(int count)
{
    double *zeros = FOS_TAKE(&memory, double, (size_t)count);
    assert_non_null(zeros);
    return zeros;
}

double plain_bits(double p)
{
    return p > 0 ? -p * log2(p) : 0;
}

void plain_add(plain_features *features, const char *family, const char *name, double value)
{
    char full[sizeof features->items[0].name];
    snprintf(full, sizeof full, "%s_%s", family, name);
    size_t i = 0;
    while (i < features->count && strcmp(features->items[i].name, full) != 0)
        i++;
    if (i == features->count) {
        assert_true(features->count++ < VOLUME_FEATURES);
        memcpy(features->items[i].name, full, sizeof full);
    }
    features->items[i].value += value;
}

static bool inside(const test_case *sample, int x, int y)
{
    return x >= 0 && y >= 0 && case_marks(sample, (size_t)x, (size_t)y);
}

typedef struct mesh {
    double *x, *y; /* edge k runs from vertex 2k to vertex 2k + 1 */
    int vertices;
} mesh;

/* Going round a square, each stretch of inside corners is closed by one edge. */
static void march_square(const test_case *sample, int x, int y, mesh *outline)
{
    static const int dx[] = {0, 1, 1, 0}, dy[] = {0, 0, 1, 1};
    bool in[4];
    for (int k = 0; k < 4; k++)
        in[k] = inside(sample, x + dx[k], y + dy[k]);
    for (int first = 0; first < 4; first++) {
        if (!in[first] || in[(first + 3) % 4])
            continue;
        int last = first;
        while (in[(last + 1) % 4])
            last = (last + 1) % 4;
        const int sides[] = {last, (first + 3) % 4};
        for (int end = 0; end < 2; end++) {
            int a = sides[end], b = (a + 1) % 4, v = outline->vertices++;
            outline->x[v] = (x + (dx[a] + dx[b]) / 2.0) * sample->image.spacing[0];
            outline->y[v] = (y + (dy[a] + dy[b]) / 2.0) * sample->image.spacing[1];
        }
    }
}

static void add_mesh(const test_case *sample, const plain_levels *grid, plain_features *out)
{
    int most = 4 * (grid->width + 1) * (grid->height + 1);
    mesh m = {plain_zeros(most), plain_zeros(most), 0};
    for (int y = -1; y < grid->height; y++)
        for (int x = -1; x < grid->width; x++)
            march_square(sample, x, y, &m);
    double area = 0, perimeter = 0, diameter = 0;
    for (int v = 0; v < m.vertices; v += 2) {
        area += (m.x[v] * m.y[v + 1] - m.x[v + 1] * m.y[v]) / 2;
        perimeter += hypot(m.x[v + 1] - m.x[v], m.y[v + 1] - m.y[v]);
        for (int w = 0; w < v; w += 2)
            diameter = fmax(diameter, hypot(m.x[w] - m.x[v], m.y[w] - m.y[v]));
    }
    plain_add(out, "shape2D", "MeshSurface", area);
    plain_add(out, "shape2D", "Perimeter", perimeter);
    plain_add(out, "shape2D", "PerimeterSurfaceRatio", perimeter / area);
    plain_add(out, "shape2D", "Sphericity", 2 * sqrt(M_PI * area) / perimeter);
    plain_add(out, "shape2D", "MaximumDiameter", diameter);
}

static void add_axes(const double *spacing, const plain_levels *grid, plain_features *out)
{
    double n = grid->pixels, sx = 0, sy = 0, sxx = 0, syy = 0, sxy = 0;
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++)
            if (grid->level[y * grid->width + x]) {
                sx += x;
                sy += y;
                sxx += x * x;
                syy += y * y;
                sxy += x * y;
            }
    double a = (n * sxx - sx * sx) / (n * n) * spacing[0] * spacing[0];
    double b = (n * sxy - sx * sy) / (n * n) * spacing[0] * spacing[1];
    double c = (n * syy - sy * sy) / (n * n) * spacing[1] * spacing[1];
    double radius = hypot((a - c) / 2, b), major = (a + c) / 2 + radius;
    double minor = major - 2 * radius < 1e-13 * major ? 0 : major - 2 * radius;
    plain_add(out, "shape2D", "MajorAxisLength", 4 * sqrt(major));
    plain_add(out, "shape2D", "MinorAxisLength", 4 * sqrt(minor));
    plain_add(out, "shape2D", "Elongation", sqrt(minor / major));
    plain_add(out, "shape2D", "PixelSurface", n * spacing[0] * spacing[1]);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double percentile(const double *sorted, int n, double fraction)
{
    double rank = fraction * (n - 1);
    int below = (int)rank;
    return sorted[below] + (rank - below) * (sorted[below + 1] - sorted[below]);
}

static double mean_of(const double *x, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] - x[0];
    return x[0] + sum / n;
}

static double moment(const double *x, int n, double centre, int power)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += power == 1 ? fabs(x[i] - centre) : pow(x[i] - centre, power);
    return sum / n;
}

static void add_first_order(const double *x, int n, double shift, double pixel_area,
                            plain_features *out)
{
    const char *family = "firstorder";
    double mean = mean_of(x, n), variance = moment(x, n, mean, 2);
    double low = percentile(x, n, 0.1), high = percentile(x, n, 0.9);
    plain_add(out, family, "10Percentile", low);
    plain_add(out, family, "90Percentile", high);
    plain_add(out, family, "Median", percentile(x, n, 0.5));
    plain_add(out, family, "InterquartileRange", percentile(x, n, 0.75) - percentile(x, n, 0.25));
    plain_add(out, family, "Minimum", x[0]);
    plain_add(out, family, "Maximum", x[n - 1]);
    plain_add(out, family, "Range", x[n - 1] - x[0]);
    plain_add(out, family, "Mean", mean);
    plain_add(out, family, "Variance", variance);
    plain_add(out, family, "MeanAbsoluteDeviation", moment(x, n, mean, 1));
    plain_add(out, family, "Skewness",
              variance > 0 ? moment(x, n, mean, 3) / pow(variance, 1.5) : 0);
    plain_add(out, family, "Kurtosis", variance > 0 ? moment(x, n, mean, 4) / pow(variance, 2) : 0);
    plain_add(out, family, "Energy", n * moment(x, n, -shift, 2));
    plain_add(out, family, "TotalEnergy", pixel_area * n * moment(x, n, -shift, 2));
    plain_add(out, family, "RootMeanSquared", sqrt(moment(x, n, -shift, 2)));
    for (; x[0] < low; n--)
        x++;
    while (n && x[n - 1] > high)
        n--;
    plain_add(out, family, "RobustMeanAbsoluteDeviation", moment(x, n, mean_of(x, n), 1));
}

static double *intensities(const test_case *sample, plain_settings settings)
{
    size_t width = sample->image.size[0];
    int n = (int)fos_image_pixels(&sample->image);
    double *x = plain_zeros(n), sum = 0;
    for (size_t i = 0; i < (size_t)n; i++) {
        x[i] = case_value(sample, i % width, i / width);
        sum += x[i];
    }
    double mean = sum / n, deviation = sqrt(moment(x, n, mean, 2) * n / (n - 1));
    for (int i = 0; settings.normalize && i < n; i++)
        x[i] = (x[i] - mean) / deviation * settings.scale;
    return x;
}

/* Counts the edges at or below x, spaced as NumPy spaces them. */
static int level_of(double x, double least, double width)
{
    double remainder = fmod(least, width);
    double first = least - (remainder < 0 ? remainder + width : remainder);
    int level = 0;
    while (first + level * (first + width - first) <= x)
        level++;
    return level;
}

static bool is_in_window(const plain_levels *grid, int cell, const int *centre, int radius)
{
    const int at[] = {cell % grid->width, cell / grid->width % grid->height,
                      cell / grid->width / grid->height};
    for (int axis = 0; centre && axis < 3; axis++)
        if (abs(at[axis] - centre[axis]) > (grid->settings.force_2d[axis] ? 0 : radius))
            return false;
    return true;
}

/* `centre` is NULL for the whole region. */
static plain_levels add_intensities(const test_case *sample, plain_settings settings,
                                    const int *centre, int radius, plain_features *features)
{
    *features = (plain_features){0};
    const double *spacing = sample->image.spacing;
    plain_levels grid = {.width = (int)sample->image.size[0],
                         .height = (int)sample->image.size[1],
                         .depth = (int)sample->image.size[2],
                         .settings = settings,
                         .spacing = spacing};
    int cells = grid.width * grid.height * grid.depth;
    grid.level = FOS_TAKE(&memory, int, (size_t)cells);
    assert_non_null(grid.level);

    double *x = intensities(sample, settings), *sorted = plain_zeros(cells);
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < cells; i++)
        if (inside(sample, i % grid.width, i / grid.width)) {
            least = fmin(least, x[i]);
            most = fmax(most, x[i]);
        }
    grid.highest = level_of(most, least, settings.bin_width);
    grid.is_flat = level_of(least, least, settings.bin_width) == grid.highest;
    double *count = plain_zeros(grid.highest + 1);
    for (int i = 0; i < cells; i++)
        if (inside(sample, i % grid.width, i / grid.width) &&
            is_in_window(&grid, i, centre, radius)) {
            sorted[grid.pixels++] = x[i];
            grid.level[i] = level_of(x[i], least, settings.bin_width);
            count[grid.level[i]]++;
        }
    for (int level = 1; level <= grid.highest; level++) {
        plain_add(features, "firstorder", "Entropy", plain_bits(count[level] / grid.pixels));
        plain_add(features, "firstorder", "Uniformity", pow(count[level] / grid.pixels, 2));
    }
    qsort(sorted, (size_t)grid.pixels, sizeof *sorted, ascending);
    add_first_order(sorted, grid.pixels, settings.shift, spacing[0] * spacing[1] * spacing[2],
                    features);
    return grid;
}

void plain_extract(const test_case *sample, plain_settings settings, plain_features *features)
{
    plain_levels grid = add_intensities(sample, settings, NULL, 0, features);
    if (grid.depth > 1) {
        plain_solid(&grid, features);
    } else {
        add_mesh(sample, &grid, features);
        add_axes(grid.spacing, &grid, features);
    }
    plain_texture(&grid, features);
    fos_arena_free(&memory);
}

void plain_window(const test_case *sample, plain_settings settings, const int centre[3], int radius,
                  plain_features *features)
{
    plain_levels grid = add_intensities(sample, settings, centre, radius, features);
    plain_texture(&grid, features);
    fos_arena_free(&memory);
}
