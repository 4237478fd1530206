/* A convex outline is its support function: the offset h of the side that faces along (cos t, sin
 * t). For an upright oval, h = x cos t + y sin t + r + e cos 2t, where (x, y) is the centre and
 * r + e and r - e are half the width and half the height. That is linear in all four, so least
 * squares on the sides that are skin gives the sides that are cut. */
#include "estimate.h"

#include "common/sample.h"

enum { X, Y, RADIUS, OVAL, TERMS };

/* An oval is fitted to so much skin at least, and must show so much of its area. */
enum { LEAST_SKIN_SIDES = CTX_SIDES / 4 };
static const double LEAST_SEEN = 0.4;

/* In sides. Where the skin does not decide, e tends to that of a usual head: a little taller than
 * wide. */
static const double PRIOR_WEIGHT = 0.2, USUAL_OVAL = -0.07;

/* Without a head or a spacing, the lesion is the only ruler. This is about the median in Cheng's.
 */
static const double USUAL_DIAMETER_MM = 28;
static const double LEAST_DIAMETER = 8; /* pixels */

/* A border is at most so many cells thick, and covers so much of its edge. */
enum { BORDER_CELLS = 2 };
static const double BORDER_SHARE = 0.9;

static int count_tissue(const float *cells, int stride, int length, float threshold)
{
    int count = 0;
    for (int i = 0; i < length; i++)
        count += cells[(ptrdiff_t)i * stride] > threshold;
    return count;
}

void ctx_erase_border(ctx_head *head)
{
    int width = head->grid.width, height = head->grid.height;
    float threshold = ctx_tissue_threshold(head->thumbnail, width * height);
    const struct {
        int first, along, inwards, length;
    } edges[] = {{0, 1, width, width},
                 {(height - 1) * width, 1, -width, width},
                 {0, width, 1, height},
                 {width - 1, width, -1, height}};
    for (size_t e = 0; e < FOS_COUNT(edges); e++) {
        ptrdiff_t along = edges[e].along, inwards = edges[e].inwards;
        float *line = head->thumbnail + edges[e].first, *inner = line + BORDER_CELLS * inwards;
        int length = edges[e].length, most = 0;
        for (int depth = 0; depth < BORDER_CELLS; depth++)
            most = (int)fmax(most,
                             count_tissue(line + depth * inwards, (int)along, length, threshold));
        if (most < BORDER_SHARE * length ||
            2 * count_tissue(inner, (int)along, length, threshold) > most)
            continue;
        for (int depth = 0; depth < BORDER_CELLS; depth++)
            for (int i = 0; i < length; i++)
                line[depth * inwards + i * along] = inner[i * along];
    }
}

static void terms_of(ctx_point normal, double terms[TERMS])
{
    terms[X] = normal.x;
    terms[Y] = normal.y;
    terms[RADIUS] = 1;
    terms[OVAL] = normal.x * normal.x - normal.y * normal.y;
}

/* Adds an equation to the normal equations, whose last column is their right side. */
static void add_equation(double sums[TERMS][TERMS + 1], const double terms[TERMS], double value,
                         double weight)
{
    for (int i = 0; i < TERMS; i++)
        for (int j = 0; j <= TERMS; j++)
            sums[i][j] += weight * terms[i] * (j < TERMS ? terms[j] : value);
}

/* Returns how many sides are skin. */
static int fit_oval(const ctx_head *head, double oval[TERMS])
{
    double sums[TERMS][TERMS + 1] = {{0}}, terms[TERMS];
    int skin = 0;
    for (const ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++) {
        terms_of(side->normal, terms);
        add_equation(sums, terms, side->offset, !side->cut);
        skin += !side->cut;
    }
    add_equation(sums, (double[TERMS]){[RADIUS] = -USUAL_OVAL, [OVAL] = 1}, 0, PRIOR_WEIGHT);
    for (int pivot = 0; pivot < TERMS; pivot++)
        for (int i = 0; i < TERMS; i++)
            for (int j = TERMS; i != pivot && j >= pivot; j--)
                sums[i][j] -= sums[i][pivot] / sums[pivot][pivot] * sums[pivot][j];
    for (int i = 0; i < TERMS; i++)
        oval[i] = sums[i][TERMS] / sums[i][i];
    return skin;
}

bool ctx_complete_head(ctx_head *head, const fos_image *image)
{
    double oval[TERMS], terms[TERMS], seen = head->area;
    if (fit_oval(head, oval) < LEAST_SKIN_SIDES || !(3 * fabs(oval[OVAL]) < oval[RADIUS]))
        return false;
    for (ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++) {
        terms_of(side->normal, terms);
        double offset = 0;
        for (int i = 0; i < TERMS; i++)
            offset += oval[i] * terms[i];
        side->offset = side->cut ? fmax(side->offset, offset) : side->offset;
        side->cut = false;
    }
    ctx_measure_head(head);
    if (!ctx_has_spacing(image))
        head->millimetre = (head->right - head->left) / CTX_HEAD_WIDTH_MM;
    return seen >= LEAST_SEEN * head->area;
}

void ctx_add_scalp(ctx_head *head, const fos_image *image)
{
    if (!ctx_has_spacing(image))
        head->millimetre = (head->right - head->left) / (CTX_HEAD_WIDTH_MM - 2 * CTX_SCALP_MM);
    for (int k = 0; k < CTX_SIDES; k++)
        head->sides[k].offset += CTX_SCALP_MM * head->millimetre;
    ctx_measure_head(head);
}

/* A crop need show no air, so its darkest part is no black unless it is below 0. What is too dark
 * for brain is taken off the thumbnail, from which the brain's brightness is read. */
static void keep_tissue(float *thumbnail, int count, float *black)
{
    float given_back = fos_max(*black, 0);
    *black -= given_back;
    for (int i = 0; i < count; i++)
        thumbnail[i] += given_back;
    float threshold = ctx_tissue_threshold(thumbnail, count);
    for (int i = 0; i < count; i++)
        thumbnail[i] = thumbnail[i] > threshold ? thumbnail[i] : 0;
}

bool ctx_assume_inside(ctx_head *head, const fos_image *image, const fos_region *region)
{
    keep_tissue(head->thumbnail, head->grid.width * head->grid.height, &head->black);
    for (int k = 0; k < CTX_SIDES; k++)
        head->sides[k] = (ctx_side){.normal.x = k % 2 ? 1 : -1, .offset = INFINITY, .cut = true};
    double diameter = 2 * sqrt((double)region->count / M_PI);
    head->millimetre = ctx_has_spacing(image) ? 1 : diameter / USUAL_DIAMETER_MM;
    return ctx_has_spacing(image) || diameter >= LEAST_DIAMETER;
}

void ctx_assume_inside_hull(ctx_hull *hull)
{
    keep_tissue(hull->thumbnail, ctx_lattice_cells(&hull->lattice), &hull->black);
    for (int k = 0; k < CTX_FACETS; k++)
        hull->facets[k] = (ctx_facet){.offset = INFINITY, .cut = -1};
    hull->has_skull = false;
    hull->view = CTX_FRAGMENT;
}
