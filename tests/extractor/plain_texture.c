/* The five texture families. */
#include "plain.h"

#include <math.h>
#include <stdlib.h>

/* Directions, each followed by its opposite. */
typedef struct compass {
    int offset[124][3];
    int count;
} compass;

static bool is_direction(const plain_levels *grid, int reach, int x, int y, int z)
{
    const bool *flat = grid->settings.force_2d;
    return (abs(x) == reach || abs(y) == reach || z == reach) && !(x && flat[0]) &&
           !(y && flat[1]) && !(z && (flat[2] || grid->depth == 1));
}

static compass compass_at(const plain_levels *grid, int distance)
{
    int reach = distance ? distance : 1;
    assert_true(reach <= 2);
    compass c = {0};
    for (int z = 0; z <= reach; z++)
        for (int y = z ? -reach : 0; y <= reach; y++)
            for (int x = z || y ? -reach : 1; x <= reach; x++)
                for (int sign = 1; sign >= -1 && is_direction(grid, reach, x, y, z); sign -= 2) {
                    c.offset[c.count][0] = sign * x;
                    c.offset[c.count][1] = sign * y;
                    c.offset[c.count++][2] = sign * z;
                }
    return c;
}

static double length_of(const plain_levels *grid, const int offset[3])
{
    const double *spacing = grid->spacing;
    return hypot(hypot(offset[0] * spacing[0], offset[1] * spacing[1]), offset[2] * spacing[2]);
}

/* The cell some steps away, or -1 if that is not in the region. */
static int walk(const plain_levels *grid, int cell, const int offset[3], int steps)
{
    int x = cell % grid->width + steps * offset[0];
    int y = cell / grid->width % grid->height + steps * offset[1];
    int z = cell / grid->width / grid->height + steps * offset[2];
    int other = (z * grid->height + y) * grid->width + x;
    bool within =
        x >= 0 && y >= 0 && z >= 0 && x < grid->width && y < grid->height && z < grid->depth;
    return within && grid->level[other] ? other : -1;
}

static bool alike(const plain_levels *grid, int cell, const int offset[3], int steps)
{
    int other = walk(grid, cell, offset, steps);
    return other >= 0 && grid->level[other] == grid->level[cell];
}

static int next_pixel(const plain_levels *grid, int cell)
{
    while (++cell < grid->width * grid->height * grid->depth)
        if (grid->level[cell])
            return cell;
    return -1;
}

/* Divides the features from `first` on by the number of directions that added to them. */
static void average(plain_features *out, size_t first, int directions)
{
    for (size_t i = first; i < out->count; i++)
        out->items[i].value = directions ? out->items[i].value / directions : NAN;
}

static void rotate(double *a, double *b, double cosine, double sine)
{
    double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

void plain_diagonalise(double *s, int n)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (int p = 0; p < n; p++)
            for (int q = p + 1; q < n; q++) {
                if (fabs(s[p * n + q]) < 1e-13)
                    continue;
                double angle = atan(2 * s[p * n + q] / (s[q * n + q] - s[p * n + p])) / 2;
                double cosine = cos(angle), sine = sin(angle);
                for (int k = 0; k < n; k++)
                    rotate(&s[p * n + k], &s[q * n + k], cosine, sine);
                for (int k = 0; k < n; k++)
                    rotate(&s[k * n + p], &s[k * n + q], cosine, sine);
                changed = true;
            }
    }
}

static double maximal_correlation(const double *p, const double *px, int n)
{
    double *s = plain_zeros(n * n), first = 0, second = 0;
    for (int i = 0; i < n * n; i++)
        s[i] = p[i] > 0 ? p[i] / sqrt(px[i / n] * px[i % n]) : 0;
    plain_diagonalise(s, n);
    for (int i = 0; i < n; i++) {
        second = fmax(second, fmin(first, fabs(s[i * n + i])));
        first = fmax(first, fabs(s[i * n + i]));
    }
    return second;
}

static void add_marginal_features(const double *p, int n, plain_features *out)
{
    double *sum = plain_zeros(2 * n), *difference = plain_zeros(2 * n);
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            sum[i + j] += p[i * n + j];
            difference[abs(i - j)] += p[i * n + j];
        }
    double mean_difference = 0, highest = n - 1;
    for (int k = 0; k < n; k++)
        mean_difference += k * difference[k];
    plain_add(out, "glcm", "DifferenceAverage", mean_difference);
    for (int k = 0; k < 2 * n; k++) {
        double d = difference[k];
        plain_add(out, "glcm", "SumAverage", k * sum[k]);
        plain_add(out, "glcm", "SumEntropy", plain_bits(sum[k]));
        plain_add(out, "glcm", "DifferenceEntropy", plain_bits(d));
        plain_add(out, "glcm", "DifferenceVariance", pow(k - mean_difference, 2) * d);
        plain_add(out, "glcm", "Id", d / (1 + k));
        plain_add(out, "glcm", "Idm", d / (1 + k * k));
        plain_add(out, "glcm", "Idn", d / (1 + k / highest));
        plain_add(out, "glcm", "Idmn", d / (1 + pow(k / highest, 2)));
        plain_add(out, "glcm", "InverseVariance", k ? d / (k * k) : 0);
    }
}

static void add_joint_features(const double *p, int n, bool flat, plain_features *out)
{
    double *px = plain_zeros(n), mean = 0, variance = 0, hx = 0;
    for (int i = 0; i < n * n; i++)
        px[i / n] += p[i];
    for (int i = 0; i < n; i++)
        mean += i * px[i];
    for (int i = 0; i < n; i++) {
        variance += pow(i - mean, 2) * px[i];
        hx += plain_bits(px[i]);
    }
    double product = 0, contrast = 0, covariance = 0, cluster[3] = {0}, energy = 0, largest = 0;
    double hxy = 0, hxy1 = 0, hxy2 = 0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double pij = p[i * n + j];
            hxy2 += plain_bits(px[i] * px[j]);
            if (pij == 0)
                continue;
            product += pij * i * j;
            contrast += pij * (i - j) * (i - j);
            covariance += pij * (i - mean) * (j - mean);
            for (int power = 2; power <= 4; power++)
                cluster[power - 2] += pij * pow(i + j - 2 * mean, power);
            energy += pij * pij;
            largest = fmax(largest, pij);
            hxy += plain_bits(pij);
            hxy1 -= pij * log2(px[i] * px[j]);
        }
    plain_add(out, "glcm", "Autocorrelation", product);
    plain_add(out, "glcm", "Contrast", contrast);
    plain_add(out, "glcm", "Correlation", variance > 0 ? covariance / variance : 1);
    plain_add(out, "glcm", "ClusterTendency", cluster[0]);
    plain_add(out, "glcm", "ClusterShade", cluster[1]);
    plain_add(out, "glcm", "ClusterProminence", cluster[2]);
    plain_add(out, "glcm", "JointAverage", mean);
    plain_add(out, "glcm", "SumSquares", variance);
    plain_add(out, "glcm", "JointEnergy", energy);
    plain_add(out, "glcm", "JointEntropy", hxy);
    plain_add(out, "glcm", "MaximumProbability", largest);
    plain_add(out, "glcm", "Imc1", hx > 0 ? (hxy - hxy1) / hx : 0);
    plain_add(out, "glcm", "Imc2", hxy2 - hxy > 1e-14 ? sqrt(1 - exp(-2 * (hxy2 - hxy))) : 0);
    plain_add(out, "glcm", "MCC", flat ? 1 : maximal_correlation(p, px, n));
}

static void add_glcm(const plain_levels *grid, plain_features *out)
{
    bool flat = grid->is_flat;
    size_t first = out->count;
    int n = grid->highest + 1, directions = 0;
    compass c = compass_at(grid, grid->settings.distance);
    bool merged = grid->settings.merged;
    for (int start = 0, ways = merged ? c.count : 2; start < c.count; start += ways) {
        double *p = plain_zeros(n * n), total = 0;
        for (int d = start; d < start + ways; d++) {
            double weight = merged ? exp(-pow(length_of(grid, c.offset[d]), 2)) : 1;
            for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell))
                if (walk(grid, cell, c.offset[d], 1) >= 0) {
                    p[grid->level[cell] * n + grid->level[walk(grid, cell, c.offset[d], 1)]] +=
                        weight;
                    total += weight;
                }
        }
        if (total == 0)
            continue;
        for (int i = 0; i < n * n; i++)
            p[i] /= total;
        add_marginal_features(p, n, out);
        add_joint_features(p, n, flat, out);
        directions++;
    }
    if (!directions) { /* name the features, so that they become NaN */
        add_marginal_features(plain_zeros(n * n), n, out);
        add_joint_features(plain_zeros(n * n), n, flat, out);
    }
    average(out, first, directions);
}

/* Each kind of group once, with its weight. */
typedef struct groups {
    double *level, *size, *weight;
    int count;
    double pixels; /* that they cover, by weight */
} groups;

static groups no_groups(const plain_levels *grid)
{
    int most = 13 * grid->pixels;
    return (groups){plain_zeros(most), plain_zeros(most), plain_zeros(most), 0, grid->pixels};
}

static void add_group(groups *to, int level, int size, double weight)
{
    int kind = 0;
    while (kind < to->count && (to->level[kind] != level || to->size[kind] != size))
        kind++;
    to->count += kind == to->count;
    to->level[kind] = level;
    to->size[kind] = size;
    to->weight[kind] += weight;
}

enum { SIZE_FEATURES = 16 };

/* Each is a mean over the groups. `names` follows `terms`, with NULL for one that is left out. */
static void add_size_features(groups g, const char *family, const char *const names[SIZE_FEATURES],
                              plain_features *out)
{
    double n = 0, mean_i = 0, mean_j = 0, sums[SIZE_FEATURES] = {0};
    for (int a = 0; a < g.count; a++)
        n += g.weight[a];
    for (int a = 0; a < g.count; a++) {
        mean_i += g.weight[a] * g.level[a] / n;
        mean_j += g.weight[a] * g.size[a] / n;
    }
    for (int a = 0; a < g.count; a++) {
        double i = g.level[a], j = g.size[a], same_i = 0, same_j = 0, same = g.weight[a];
        for (int b = 0; b < g.count; b++) {
            same_i += g.level[b] == i ? g.weight[b] : 0;
            same_j += g.size[b] == j ? g.weight[b] : 0;
        }
        double ii = i * i, jj = j * j, di = i - mean_i, dj = j - mean_j;
        const double terms[SIZE_FEATURES] = {
            1 / jj,     jj,      1 / ii,          ii,          1 / (ii * jj), ii / jj,
            jj / ii,    ii * jj, same_i,          same_i / n,  di * di,       same_j,
            same_j / n, dj * dj, -log2(same / n), n / g.pixels};
        for (int k = 0; k < SIZE_FEATURES; k++)
            sums[k] += same * terms[k];
    }
    for (int k = 0; k < SIZE_FEATURES; k++)
        if (names[k])
            plain_add(out, family, names[k], sums[k] / n);
}

#define EMPHASES(small, large, unit)                                                               \
    small "Emphasis", large "Emphasis", "LowGrayLevel" unit "Emphasis",                            \
        "HighGrayLevel" unit "Emphasis", small "LowGrayLevelEmphasis",                             \
        small "HighGrayLevelEmphasis", large "LowGrayLevelEmphasis", large "HighGrayLevelEmphasis"

static void add_gldm(const plain_levels *grid, plain_features *out)
{
    static const char *const names[SIZE_FEATURES] = {
        EMPHASES("SmallDependence", "LargeDependence", ""),
        "GrayLevelNonUniformity",
        NULL,
        "GrayLevelVariance",
        "DependenceNonUniformity",
        "DependenceNonUniformityNormalized",
        "DependenceVariance",
        "DependenceEntropy",
        NULL};
    groups g = no_groups(grid);
    compass c = compass_at(grid, grid->settings.distance);
    for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell)) {
        int size = 1;
        for (int d = 0; d < c.count; d++) {
            int other = walk(grid, cell, c.offset[d], 1);
            size +=
                other >= 0 && abs(grid->level[other] - grid->level[cell]) <= grid->settings.alpha;
        }
        add_group(&g, grid->level[cell], size, 1);
    }
    add_size_features(g, "gldm", names, out);
}

static bool some_line_holds_two(const plain_levels *grid, const int offset[3])
{
    for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell))
        for (int steps = 1; steps < grid->width + grid->height + grid->depth; steps++)
            if (walk(grid, cell, offset, steps) >= 0)
                return true;
    return false;
}

static void add_runs(const plain_levels *grid, const int offset[3], groups *runs)
{
    double weight = grid->settings.merged ? length_of(grid, offset) : 1;
    runs->pixels += weight * grid->pixels;
    for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell)) {
        int length = 1;
        while (alike(grid, cell, offset, length))
            length++;
        if (!alike(grid, cell, offset, -1))
            add_group(runs, grid->level[cell], length, weight);
    }
}

static void add_glrlm(const plain_levels *grid, plain_features *out)
{
    static const char *const names[SIZE_FEATURES] = {EMPHASES("ShortRun", "LongRun", "Run"),
                                                     "GrayLevelNonUniformity",
                                                     "GrayLevelNonUniformityNormalized",
                                                     "GrayLevelVariance",
                                                     "RunLengthNonUniformity",
                                                     "RunLengthNonUniformityNormalized",
                                                     "RunVariance",
                                                     "RunEntropy",
                                                     "RunPercentage"};
    size_t first = out->count;
    int directions = 0;
    compass c = compass_at(grid, 1);
    for (int start = 0, ways = grid->settings.merged ? c.count : 2; start < c.count;
         start += ways) {
        groups g = no_groups(grid);
        g.pixels = 0;
        for (int d = start; d < start + ways; d += 2)
            if (some_line_holds_two(grid, c.offset[d]))
                add_runs(grid, c.offset[d], &g);
        if (g.count)
            add_size_features(g, "glrlm", names, out);
        directions += g.count > 0;
    }
    if (!directions) /* name the features, so that they become NaN */
        add_size_features(no_groups(grid), "glrlm", names, out);
    average(out, first, directions);
}

static int flood(const plain_levels *grid, const compass *c, int cell, double *seen)
{
    int size = 1;
    seen[cell] = 1;
    for (int d = 0; d < c->count; d++)
        if (alike(grid, cell, c->offset[d], 1) && seen[walk(grid, cell, c->offset[d], 1)] == 0)
            size += flood(grid, c, walk(grid, cell, c->offset[d], 1), seen);
    return size;
}

static void add_glszm(const plain_levels *grid, plain_features *out)
{
    static const char *const names[SIZE_FEATURES] = {EMPHASES("SmallArea", "LargeArea", "Zone"),
                                                     "GrayLevelNonUniformity",
                                                     "GrayLevelNonUniformityNormalized",
                                                     "GrayLevelVariance",
                                                     "SizeZoneNonUniformity",
                                                     "SizeZoneNonUniformityNormalized",
                                                     "ZoneVariance",
                                                     "ZoneEntropy",
                                                     "ZonePercentage"};
    groups g = no_groups(grid);
    compass c = compass_at(grid, 1);
    double *seen = plain_zeros(grid->width * grid->height * grid->depth);
    for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell))
        if (seen[cell] == 0)
            add_group(&g, grid->level[cell], flood(grid, &c, cell, seen), 1);
    add_size_features(g, "glszm", names, out);
}

static double tone_difference(const plain_levels *grid, const compass *c, int cell)
{
    double sum = 0, neighbours = 0;
    for (int d = 0; d < c->count; d++)
        if (walk(grid, cell, c->offset[d], 1) >= 0) {
            sum += grid->level[walk(grid, cell, c->offset[d], 1)];
            neighbours++;
        }
    return neighbours > 0 ? fabs(grid->level[cell] - sum / neighbours) : 0;
}

static void add_ngtdm(const plain_levels *grid, plain_features *out)
{
    compass c = compass_at(grid, grid->settings.distance);
    double *count = plain_zeros(grid->highest + 1), *s = plain_zeros(grid->highest + 1);
    for (int cell = next_pixel(grid, -1); cell >= 0; cell = next_pixel(grid, cell)) {
        count[grid->level[cell]]++;
        s[grid->level[cell]] += tone_difference(grid, &c, cell);
    }
    double n = grid->pixels, present = 0, sum_s = 0, sum_ps = 0;
    double contrast = 0, busyness = 0, complexity = 0, strength = 0;
    for (int i = 1; i <= grid->highest; i++) {
        present += count[i] > 0;
        sum_s += s[i];
        sum_ps += count[i] / n * s[i];
        for (int j = 1; j <= grid->highest; j++) {
            double pi = count[i] / n, pj = count[j] / n;
            if (pi == 0 || pj == 0)
                continue;
            contrast += pi * pj * (i - j) * (i - j);
            busyness += fabs(i * count[i] - j * count[j]) / n;
            complexity += abs(i - j) * (pi * s[i] + pj * s[j]) / (pi + pj);
            strength += (pi + pj) * (i - j) * (i - j);
        }
    }
    plain_add(out, "ngtdm", "Coarseness", sum_ps > 0 ? 1 / sum_ps : 1e6);
    plain_add(out, "ngtdm", "Contrast",
              present > 1 ? contrast / (present * (present - 1)) * sum_s / n : 0);
    plain_add(out, "ngtdm", "Busyness", busyness > 0 ? sum_ps / busyness : 0);
    plain_add(out, "ngtdm", "Complexity", complexity / n);
    plain_add(out, "ngtdm", "Strength", sum_s > 0 ? strength / sum_s : 0);
}

void plain_texture(const plain_levels *grid, plain_features *features)
{
    add_glcm(grid, features);
    add_gldm(grid, features);
    add_glrlm(grid, features);
    add_glszm(grid, features);
    add_ngtdm(grid, features);
}
