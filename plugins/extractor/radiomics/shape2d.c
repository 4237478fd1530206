/* Shape in 2D. The outline is the marching-squares mesh: its vertices lie midway between the
 * centres of pixels inside and outside, and pixels that touch only at a corner stay apart. With A
 * its area and P its length, Sphericity is 2 sqrt(pi A) / P. An axis is 4 sqrt(eigenvalue) long,
 * from the covariance of the pixels' positions.
 *
 * A block of 2 by 2 pixels has A = 3.5, P = 4 + 2 sqrt(2) and a diameter of sqrt(5). */
#include "radiomics.h"

#include <string.h>

enum {
    ELONGATION,
    MAJOR_AXIS,
    DIAMETER,
    MESH_AREA,
    MINOR_AXIS,
    PERIMETER,
    PERIMETER_RATIO,
    PIXEL_AREA,
    SPHERICITY,
    DISPROPORTION
};

static const rad_feature features[] = {
    {"Elongation", ELONGATION},
    {"MajorAxisLength", MAJOR_AXIS},
    {"MaximumDiameter", DIAMETER},
    {"MeshSurface", MESH_AREA},
    {"MinorAxisLength", MINOR_AXIS},
    {"Perimeter", PERIMETER},
    {"PerimeterSurfaceRatio", PERIMETER_RATIO},
    {"PixelSurface", PIXEL_AREA},
    {"Sphericity", SPHERICITY},
    {"SphericalDisproportion", DISPROPORTION},
};

static const rad_label labels[] = {
    [ELONGATION] = {.text = "width of {region} over its length"},
    [MAJOR_AXIS] = {.text = "length of {region} along its long axis", .unit = "{mm}"},
    [DIAMETER] = {.text = "greatest diameter of {region}", .unit = "{mm}"},
    [MESH_AREA] = {.text = "area within the outline of {region}", .unit = "{mm}²"},
    [MINOR_AXIS] = {.text = "width of {region} along its short axis", .unit = "{mm}"},
    [PERIMETER] = {.text = "length of the outline of {region}", .unit = "{mm}"},
    [PERIMETER_RATIO] = {.text = "length of the outline of {region} over its area",
                         .unit = "per {mm}"},
    [PIXEL_AREA] = {.text = "area of the pixels of {region}", .unit = "{mm}²"},
    [SPHERICITY] = {.text = "roundness of {region}"},
    [DISPROPORTION] = {.text = "length of the outline of {region} over that of an equal disc"},
};

/* The mesh's edges, by the kind of 2 by 2 window that they cross. */
typedef struct mesh {
    uint32_t along_x, along_y;
    uint32_t convex, concave; /* cut off one pixel that is inside, or one that is outside */
} mesh;

FOS_VECTORISED static mesh march(const uint8_t *inside, size_t row, size_t windows)
{
    uint32_t along_x = 0, along_y = 0, convex = 0, concave = 0;
    for (size_t i = 0; i < windows; i++) {
        uint8_t a = inside[i], b = inside[i + 1], c = inside[i + row], d = inside[i + row + 1];
        uint8_t filled = (uint8_t)(a + b + c + d), two = filled == 2;
        along_x += (uint8_t)(two & (a == b));
        along_y += (uint8_t)(two & (a == c));
        convex += (uint8_t)((filled == 1) + 2 * (two & (a == d)));
        concave += filled == 3;
    }
    return (mesh){along_x, along_y, convex, concave};
}

static int measure_mesh(const rad_outline *outline, double dx, double dy, rad_scratch *scratch,
                        double *measures)
{
    size_t width = outline->box[0], height = outline->box[1], row = width + 2;
    uint8_t *bordered = RAD_ZEROS(scratch, uint8_t, row * (height + 2));
    if (!bordered)
        return -1;
    for (size_t y = 0; y < height; y++)
        memcpy(bordered + (y + 1) * row + 1, outline->inside + y * width, width);
    mesh edges = march(bordered, row, row * (height + 1) - 1);

    /* Each corner that is cut takes an eighth of a pixel away, or adds one. */
    double area = ((double)outline->pixels + ((double)edges.concave - edges.convex) / 8) * dx * dy;
    double perimeter = edges.along_x * dx + edges.along_y * dy +
                       (edges.convex + edges.concave) * sqrt(dx * dx + dy * dy) / 2;
    measures[PIXEL_AREA] = (double)outline->pixels * dx * dy;
    measures[MESH_AREA] = area;
    measures[PERIMETER] = perimeter;
    measures[PERIMETER_RATIO] = perimeter / area;
    measures[SPHERICITY] = 2 * sqrt(M_PI * area) / perimeter;
    measures[DISPROPORTION] = 1 / measures[SPHERICITY];
    return 0;
}

/* Vertices lie on lines half a pixel apart. These are the outermost two of each line that has
 * any, in millimetres. */
typedef struct extremes {
    double *y, *left, *right;
    size_t count;
} extremes;

static void add_vertices(extremes *lines, double y, double left, double right)
{
    size_t line = lines->count;
    if (line && lines->y[line - 1] == y) {
        lines->left[line - 1] = fmin(lines->left[line - 1], left);
        lines->right[line - 1] = fmax(lines->right[line - 1], right);
        return;
    }
    lines->y[line] = y;
    lines->left[line] = left;
    lines->right[line] = right;
    lines->count++;
}

/* Sliding the ends of a chord outwards along their lines lengthens it, so the longest runs from
 * some leftmost vertex to some rightmost one. `reach` starts as zeros. */
FOS_VECTORISED static double longest_chord(extremes lines, double *restrict reach)
{
    for (size_t from = 0; from < lines.count; from++)
        for (size_t to = 0; to < lines.count; to++) {
            double x = lines.right[to] - lines.left[from], y = lines.y[to] - lines.y[from];
            double square = x * x + y * y;
            reach[to] = reach[to] > square ? reach[to] : square;
        }
    double longest = 0;
    for (size_t to = 0; to < lines.count; to++)
        longest = longest > reach[to] ? longest : reach[to];
    return sqrt(longest);
}

static int measure_diameter(const rad_outline *outline, double dx, double dy, rad_scratch *scratch,
                            double *measures)
{
    size_t most = 2 * outline->box[1] + 1;
    extremes lines = {.y = RAD_TAKE(scratch, double, most),
                      .left = RAD_TAKE(scratch, double, most),
                      .right = RAD_TAKE(scratch, double, most)};
    double *reach = RAD_ZEROS(scratch, double, most);
    if (scratch->failed)
        return -1;

    const rad_span *end = outline->spans + outline->span_count;
    for (const rad_span *first = outline->spans, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && last[1].y == first->y;)
            last++;
        double y = first->y, left = first->x, right = last->x + last->length - 1;
        add_vertices(&lines, (y - 0.5) * dy, left * dx, right * dx);
        add_vertices(&lines, y * dy, (left - 0.5) * dx, (right + 0.5) * dx);
        add_vertices(&lines, (y + 0.5) * dy, left * dx, right * dx);
    }
    measures[DIAMETER] = longest_chord(lines, reach);
    return 0;
}

static double middle(const rad_span *span)
{
    return span->x + (span->length - 1) / 2.0;
}

static void measure_axes(const rad_outline *outline, double dx, double dy, double *measures)
{
    const rad_span *spans = outline->spans, *end = spans + outline->span_count;
    double n = (double)outline->pixels, sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
    for (const rad_span *span = spans; span < end; span++) {
        sum_x += span->length * middle(span);
        sum_y += span->length * (double)span->y;
    }
    for (const rad_span *span = spans; span < end; span++) {
        double length = span->length, x = middle(span) - sum_x / n, y = span->y - sum_y / n;
        xx += length * (x * x + (length * length - 1) / 12);
        yy += length * y * y;
        xy += length * x * y;
    }
    double a = xx * dx * dx / n, b = xy * dx * dy / n, c = yy * dy * dy / n;
    double major = (a + c + sqrt((a - c) * (a - c) + 4 * b * b)) / 2;
    /* From the determinant before scaling, which is exactly 0 for a diagonal line. */
    double minor = fmax(xx * yy - xy * xy, 0) * (dx * dy / n) * (dx * dy / n) / major;
    measures[MAJOR_AXIS] = 4 * sqrt(major);
    measures[MINOR_AXIS] = 4 * sqrt(minor);
    measures[ELONGATION] = sqrt(minor / major);
}

/* A region in one slice of a volume is measured in the two axes that remain. Its box holds the
 * same bytes either way. */
static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    int across = roi->flat_axis == 0, down = roi->flat_axis == 2 ? 1 : 2;
    double dx = roi->volume.spacing[across], dy = roi->volume.spacing[down];
    rad_outline outline = roi->shape;
    outline.box[0] = roi->shape.box[across];
    outline.box[1] = roi->shape.box[down];
    outline.box[2] = 1;
    if (roi->flat_axis != 2 && rad_trace(&outline, scratch))
        return -1;
    measure_axes(&outline, dx, dy, measures);
    if (measure_mesh(&outline, dx, dy, scratch, measures))
        return -1;
    return measure_diameter(&outline, dx, dy, scratch, measures);
}

const rad_family rad_shape2d = {.names[RAD_PYRADIOMICS] = RAD_NAMING("shape2D", features, 1),
                                .labels = labels,
                                .needs = RAD_OUTLINE,
                                .measure = measure};
