/* Each edge of the frame is judged by its contact: the tissue on it, as a share of the head's
 * extent along it. A disc with a contact of 0.6 has lost a tenth of its width, and a tight frame
 * grazes less than that. A neck can have any contact, so the lower edge is judged by proportions
 * alone: a head that ends at its neck is about as tall as it is wide, and half a head is squat. */
#include "view.h"

#include "common/sample.h"

static const double RESTS_ON_EDGE = 0.3, CUT_BY_EDGE = 0.6;

typedef struct edge {
    bool rests, squat, cuts;
} edge;

/* The edge is `cells` long from `first`. The head measures `along` it and `across` it. */
static edge judge_edge(const ctx_head *head, int first, int stride, int cells, double along,
                       double across)
{
    int tissue = 0;
    for (int i = 0; i < cells; i++)
        tissue += head->pieces[first + i * stride] != CTX_NOT_HEAD;
    double contact = tissue * head->grid.step / along;
    bool rests = contact > RESTS_ON_EDGE, squat = rests && across < CTX_SQUAT * along;
    return (edge){.rests = rests, .squat = squat, .cuts = squat || contact > CUT_BY_EDGE};
}

static double median_signal(ctx_head *head, bool of_head)
{
    ctx_sample sample = {head->values, 0};
    for (int i = 0; i < head->grid.width * head->grid.height; i++)
        if ((head->pieces[i] != CTX_NOT_HEAD) == of_head)
            ctx_sample_add(&sample, head->thumbnail[i]);
    return ctx_quantile(sample, 0.5);
}

bool ctx_air_is_erased(ctx_head *head)
{
    return !(median_signal(head, false) > CTX_BRIGHTEST_ERASED_AIR * median_signal(head, true));
}

ctx_view ctx_head_view(ctx_head *head, const fos_image *image, bool has_skull)
{
    /* With no skull and no void around it, this is only the brightest part of a crop. */
    if (!has_skull && !ctx_air_is_erased(head))
        return CTX_FRAGMENT;

    int columns = head->grid.width, rows = head->grid.height;
    double width = head->right - head->left, height = head->bottom - head->top;
    edge left = judge_edge(head, 0, columns, rows, height, width);
    edge right = judge_edge(head, columns - 1, columns, rows, height, width);
    edge top = judge_edge(head, 0, 1, columns, width, height);
    edge bottom = judge_edge(head, (rows - 1) * columns, 1, columns, width, height);
    int cuts = left.cuts + right.cuts + top.cuts + bottom.squat;
    if (cuts == 0)
        return CTX_WHOLE_HEAD;
    bool shows_width = !(left.rests || right.rests || top.squat || bottom.squat);
    bool enough = ctx_has_spacing(image) ? head->area >= CTX_LEAST_PART_MM2 : shows_width;
    return cuts == 1 && enough ? CTX_PART_OF_HEAD : CTX_FRAGMENT;
}
