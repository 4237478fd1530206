/* Finds the head on a thumbnail. Tissue is whatever is brighter than a fixed share of the typical
 * bright cell. Its connected pieces are kept if they span much of the largest one's box, which
 * keeps a scalp that the dark skull parts from the brain, and drops labels, ghosts and a shoulder.
 *
 * The outline is the tightest polygon with CTX_SIDES evenly turned sides around those pieces. Being
 * convex, it cannot leak into the sinuses or the ear canals, and a depth is a minimum of dot
 * products. */
#include "head.h"

#include "sample.h"

#include <foschia/vector.h>

/* Noise only adds to a magnitude image, so no signal is the darkest of the air, and not its mean.
 * This quantile of the thumbnail passes over a few stray cells. */
static const double DARKEST_AIR = 0.005;

static const float TISSUE_SHARE = 0.3F;
static const double LEAST_SHARE_OF_IMAGE = 0.02;
enum { LEAST_IMAGE_SIDE = 16, LEAST_SKIN_SIDES = CTX_SIDES / 8 };

/* Below the skin the signal falls at the skull, on most sides. It also falls at the sulci of a
 * stripped brain, on fewer sides, so more are asked for where the air has been erased. */
static const float SKULL_DIP = 0.4F;
static const double DIPS_IN_NOISY_AIR = 0.3, DIPS_IN_ERASED_AIR = 0.6;

float ctx_subtract_air(float *cells, int count, float *scratch)
{
    ctx_sample finite = {0};
    finite.values = scratch;
    for (int i = 0; i < count; i++)
        if (isfinite(cells[i]))
            ctx_sample_add(&finite, cells[i]);
    float black = (float)ctx_quantile(finite, DARKEST_AIR);
    for (int i = 0; i < count; i++) {
        float signal = ctx_above(black, cells[i]);
        cells[i] = isfinite(signal) ? fos_max(signal, 0) : 0;
    }
    return black;
}

bool ctx_draw_head(ctx_head *head, const fos_image *image)
{
    double width = (double)image->size[0] * image->spacing[0];
    double height = (double)image->size[1] * image->spacing[1];
    double step = fmax(width, height) / CTX_THUMBNAIL_SIDE;
    if (image->size[0] < LEAST_IMAGE_SIDE || image->size[1] < LEAST_IMAGE_SIDE ||
        !(width > 0 && height > 0 && isfinite(width * height) && isnormal(step * step)))
        return false;
    ctx_grid *grid = &head->grid;
    *grid = (ctx_grid){
        .step = step, .width = (int)lround(width / step), .height = (int)lround(height / step)};
    if (grid->width < LEAST_IMAGE_SIDE || grid->height < LEAST_IMAGE_SIDE)
        return false;
    grid->corner =
        (ctx_point){(width - grid->width * step) / 2, (height - grid->height * step) / 2};
    ctx_resample(image, grid, head->thumbnail, head->line);
    head->black = ctx_subtract_air(head->thumbnail, grid->width * grid->height, head->values);
    return true;
}

FOS_VECTORISED static float mean_above(const float *cells, int count, float floor)
{
    double sums[FOS_LANES] = {0}, sum = 0;
    int above = 0;
    for (int start = 0; start < count; start += FOS_LANES)
        for (int lane = 0; lane < FOS_LANES; lane++) {
            bool counts = (start + lane < count) & (cells[start + lane] > floor);
            sums[lane] += counts ? cells[start + lane] : 0;
            above += counts;
        }
    for (int lane = 0; lane < FOS_LANES; lane++)
        sum += sums[lane];
    return above ? (float)(sum / above) : floor;
}

float ctx_tissue_threshold(const float *cells, int count)
{
    return TISSUE_SHARE * mean_above(cells, count, mean_above(cells, count, -1));
}

enum { AIR = CTX_NOT_HEAD, UNVISITED = UINT16_MAX };

/* Queues a cell of each run of new tissue from `first` to `last`. Returns how many then wait. */
static int queue_runs(ctx_head *head, int first, int last, uint16_t piece, int waiting)
{
    bool in_run = false;
    for (int cell = first; cell <= last; cell++) {
        bool is_new = head->pieces[cell] == UNVISITED;
        if (is_new && !in_run) {
            head->pieces[cell] = piece;
            head->queue[waiting++] = (uint16_t)cell;
        }
        in_run = is_new;
    }
    return waiting;
}

/* Gives the number `piece` to the tissue that is joined to `seed`, a run of a row at a time, and
 * returns its box's area. */
static uint16_t flood(ctx_head *head, int seed, uint16_t piece)
{
    uint16_t *pieces = head->pieces;
    int width = head->grid.width, height = head->grid.height;
    int left = width, right = 0, top = seed / width, bottom = 0, waiting = 0;
    head->queue[waiting++] = (uint16_t)seed;
    pieces[seed] = piece;
    while (waiting) {
        int cell = head->queue[--waiting], y = cell / width, first = cell % width, last = first;
        uint16_t *row = &pieces[cell - first];
        while (first > 0 && row[first - 1] == UNVISITED)
            row[--first] = piece;
        while (last + 1 < width && row[last + 1] == UNVISITED)
            row[++last] = piece;
        left = first < left ? first : left;
        right = last > right ? last : right;
        bottom = y > bottom ? y : bottom;
        for (int next = y > 0 ? y - 1 : 1; next <= y + 1 && next < height; next += 2)
            waiting = queue_runs(head, next * width + first, next * width + last, piece, waiting);
    }
    return (uint16_t)((right - left + 1) * (bottom - top + 1));
}

/* Leaves `pieces` at AIR everywhere but on the head. False if there is no tissue. */
static bool keep_large_pieces(ctx_head *head, float threshold)
{
    int count = head->grid.width * head->grid.height;
    for (int i = 0; i < count; i++)
        head->pieces[i] = head->thumbnail[i] > threshold ? UNVISITED : AIR;
    uint16_t piece = AIR, largest = 0;
    head->boxes[AIR] = 0;
    for (int i = 0; i < count; i++)
        if (head->pieces[i] == UNVISITED) {
            piece++;
            head->boxes[piece] = flood(head, i, piece);
            largest = head->boxes[piece] > largest ? head->boxes[piece] : largest;
        }
    for (int i = 0; i < count; i++)
        head->pieces[i] = 4 * head->boxes[head->pieces[i]] >= largest ? head->pieces[i] : AIR;
    return largest > 0;
}

FOS_INLINE double dot(ctx_point a, ctx_point b)
{
    return a.x * b.x + a.y * b.y;
}

/* Walks from the frame at (x, y) in steps of (dx, dy), and pushes the sides out to where it meets
 * the head, which it finds to a fraction of a cell. */
static void probe(ctx_head *head, float threshold, int x, int y, int dx, int dy)
{
    const ctx_grid *grid = &head->grid;
    int stride = dy * grid->width + dx, length = dx ? grid->width : grid->height;
    int cell = y * grid->width + x, steps = 0;
    for (; steps < length && head->pieces[cell] == AIR; steps++)
        cell += stride;
    if (steps == length)
        return;
    double along = -0.5;
    if (steps > 0) {
        float inner = head->thumbnail[cell], outer = head->thumbnail[cell - stride];
        along = steps - (double)((inner - threshold) / (inner - outer));
    }
    ctx_point point = ctx_grid_point(grid, x + dx * along, y + dy * along);
    for (ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++)
        if (dot(point, side->normal) > side->offset) {
            side->offset = dot(point, side->normal);
            side->contact = point;
        }
}

static bool on_frame(const ctx_grid *grid, ctx_point point)
{
    double x = (point.x - grid->corner.x) / grid->step, y = (point.y - grid->corner.y) / grid->step;
    return fmin(fmin(x, grid->width - x), fmin(y, grid->height - y)) < 0.75;
}

/* False if too little of the outline is skin, as when tissue or noise fills the frame. */
static bool wrap(ctx_head *head, float threshold)
{
    const ctx_grid *grid = &head->grid;
    for (int k = 0; k < CTX_SIDES; k++) {
        double angle = 2 * M_PI * k / CTX_SIDES;
        head->sides[k] = (ctx_side){.normal = {cos(angle), sin(angle)}, .offset = -INFINITY};
    }
    for (int y = 0; y < grid->height; y++) {
        probe(head, threshold, 0, y, 1, 0);
        probe(head, threshold, grid->width - 1, y, -1, 0);
    }
    for (int x = 0; x < grid->width; x++) {
        probe(head, threshold, x, 0, 0, 1);
        probe(head, threshold, x, grid->height - 1, 0, -1);
    }
    int skin = 0;
    for (int k = 0; k < CTX_SIDES; k++) {
        head->sides[k].cut = on_frame(grid, head->sides[k].contact);
        skin += !head->sides[k].cut;
    }
    return skin >= LEAST_SKIN_SIDES;
}

static ctx_point corner_after(const ctx_head *head, int k)
{
    const ctx_side *a = &head->sides[k % CTX_SIDES], *b = &head->sides[(k + 1) % CTX_SIDES];
    double sine = a->normal.x * b->normal.y - a->normal.y * b->normal.x;
    return (ctx_point){(a->offset * b->normal.y - b->offset * a->normal.y) / sine,
                       (b->offset * a->normal.x - a->offset * b->normal.x) / sine};
}

/* The moments come from Green's theorem. */
void ctx_measure_head(ctx_head *head)
{
    head->right = head->sides[0].offset;
    head->bottom = head->sides[CTX_SIDES / 4].offset;
    head->left = -head->sides[CTX_SIDES / 2].offset;
    head->top = -head->sides[CTX_SIDES * 3 / 4].offset;
    double area = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int k = 0; k < CTX_SIDES; k++) {
        ctx_point a = corner_after(head, k), b = corner_after(head, k + 1);
        double cross = a.x * b.y - b.x * a.y;
        area += cross / 2;
        x += cross * (a.x + b.x) / 6;
        y += cross * (a.y + b.y) / 6;
        xx += cross * (a.x * a.x + a.x * b.x + b.x * b.x) / 12;
        yy += cross * (a.y * a.y + a.y * b.y + b.y * b.y) / 12;
        xy += cross * (2 * a.x * a.y + a.x * b.y + b.x * a.y + 2 * b.x * b.y) / 24;
    }
    head->area = area;
    head->centre = (ctx_point){x / area, y / area};
    xx -= x * head->centre.x;
    yy -= y * head->centre.y;
    xy -= x * head->centre.y;
    double gap = hypot(xx - yy, 2 * xy);
    head->eccentricity = sqrt(2 * gap / (xx + yy + gap));
}

bool ctx_outline_head(ctx_head *head, const fos_image *image)
{
    float threshold = ctx_tissue_threshold(head->thumbnail, head->grid.width * head->grid.height);
    if (!keep_large_pieces(head, threshold) || !wrap(head, threshold))
        return false;
    ctx_measure_head(head);
    head->millimetre = ctx_has_spacing(image) ? 1 : (head->right - head->left) / CTX_HEAD_WIDTH_MM;
    const ctx_grid *grid = &head->grid;
    return head->area >=
           LEAST_SHARE_OF_IMAGE * grid->width * grid->height * grid->step * grid->step;
}

bool ctx_find_head(ctx_head *head, const fos_image *image)
{
    return ctx_draw_head(head, image) && ctx_outline_head(head, image);
}

double ctx_head_depth(const ctx_head *head, ctx_point point)
{
    double least = INFINITY;
    for (const ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++) {
        double depth = side->offset - dot(point, side->normal);
        least = !side->cut && depth < least ? depth : least;
    }
    return least;
}

FOS_INLINE void find_spans(const ctx_head *head, const ctx_grid *grid, int row,
                           const double *depths, size_t count, ctx_span *spans)
{
    ctx_point start = ctx_grid_point(grid, 0, row);
    double low[FOS_LANES], high[FOS_LANES];
    for (size_t d = 0; d < count; d++) {
        low[d] = 0;
        high[d] = grid->width - 1;
    }
    for (const ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++) {
        /* A level side's normal.x is not quite 0, so its limit is far off, on the proper hand. */
        double passed = dot(start, side->normal), pace = side->normal.x * grid->step;
        double limits[FOS_LANES];
        for (size_t d = 0; d < count; d++)
            limits[d] = (side->offset - depths[d] - passed) / pace;
        if (side->normal.x > 0)
            for (size_t d = 0; d < count; d++)
                high[d] = limits[d] < high[d] ? limits[d] : high[d];
        else
            for (size_t d = 0; d < count; d++)
                low[d] = limits[d] > low[d] ? limits[d] : low[d];
    }
    for (size_t d = 0; d < count; d++)
        spans[d] =
            low[d] <= high[d] ? (ctx_span){(int)ceil(low[d]), (int)high[d] + 1} : (ctx_span){0, 0};
}

ctx_span ctx_head_span(const ctx_head *head, const ctx_grid *grid, int row, double depth)
{
    ctx_span span;
    find_spans(head, grid, row, &depth, 1, &span);
    return span;
}

FOS_VECTORISED static void find_lanes_of_spans(const ctx_head *head, const ctx_grid *grid, int row,
                                               const double *depths, ctx_span *spans)
{
    find_spans(head, grid, row, depths, FOS_LANES, spans);
}

void ctx_head_spans(const ctx_head *head, const ctx_grid *grid, int row, const double *depths,
                    ctx_span *spans)
{
    find_lanes_of_spans(head, grid, row, depths, spans);
}

static float signal_below(const ctx_head *head, const ctx_side *side, int depth_mm)
{
    const ctx_grid *grid = &head->grid;
    double depth = depth_mm * head->millimetre;
    double x = (side->contact.x - depth * side->normal.x - grid->corner.x) / grid->step;
    double y = (side->contact.y - depth * side->normal.y - grid->corner.y) / grid->step;
    return ctx_interpolate(grid, head->thumbnail, (float)(x - 0.5), (float)(y - 0.5));
}

void ctx_skull_count(ctx_skull_vote *vote, float above, const float below[CTX_SKULL_REACH_MM + 1])
{
    bool dips = false;
    float peak = 0;
    for (int depth_mm = 0; depth_mm <= CTX_SKULL_REACH_MM; depth_mm++) {
        dips |= below[depth_mm] < (1 - SKULL_DIP) * peak;
        peak = below[depth_mm] > peak ? below[depth_mm] : peak;
    }
    vote->skin++;
    vote->dips += dips;
    vote->erased += above == 0;
}

bool ctx_skull_found(ctx_skull_vote vote)
{
    return vote.dips >=
           (2 * vote.erased > vote.skin ? DIPS_IN_ERASED_AIR : DIPS_IN_NOISY_AIR) * vote.skin;
}

bool ctx_head_has_skull(const ctx_head *head)
{
    ctx_skull_vote vote = {0};
    for (const ctx_side *side = head->sides; side < head->sides + CTX_SIDES; side++) {
        if (side->cut)
            continue;
        float below[CTX_SKULL_REACH_MM + 1];
        for (int depth_mm = 0; depth_mm <= CTX_SKULL_REACH_MM; depth_mm++)
            below[depth_mm] = signal_below(head, side, depth_mm);
        ctx_skull_count(&vote, signal_below(head, side, -CTX_AIR_MM), below);
    }
    return ctx_skull_found(vote);
}
