/* Each point minimises  sum_i u_i^m d_i + g sum_i u_i (ln u_i - L_i)  with  sum_i u_i = 1
 * (Zarinbal et al. 2015). For g = 0 that is fuzzy c-means: u_i is proportional to d_i^(-1/p), with
 * p = m - 1. Otherwise, with a_i = m d_i / g and a multiplier t,
 *
 *     a_i u_i^p + ln u_i = t + L_i.
 *
 * So w_i = p a_i u_i^p solves w + ln w = ln(p a_i) + p (t + L_i), which is Wright's omega. The sum
 * of the u_i rises with t, and a bracketed Newton's method finds where it is 1.
 *
 * The paper's (27) and (28) hold for one peer only, its bounds (24) miss the root, and its Lambert
 * W overflows for small g. For d = (0.1, 0.4, 0.9), m = 2, g = 0.1 and a peer at (0.6, 0.3, 0.1),
 * u_1 is 0.685863949. */
#include "memberships.h"

#include "common/exponential.h"

#include <math.h>

enum { MOST_STEPS = 100 };
static const double TOLERANCE = 1e-10;

FOS_INLINE void normalise(strip *restrict memberships, size_t clusters)
{
    strip scale = memberships[0];
    for (size_t i = 1; i < clusters; i++)
        for (size_t k = 0; k < BLOCK; k++)
            scale.at[k] += memberships[i].at[k];
    for (size_t k = 0; k < BLOCK; k++)
        scale.at[k] = 1 / scale.at[k];
    for (size_t i = 0; i < clusters; i++)
        for (size_t k = 0; k < BLOCK; k++)
            memberships[i].at[k] *= scale.at[k];
}

FOS_VECTORISED static void inverse_powers(const strip *restrict distances, size_t clusters,
                                          double m, strip *restrict memberships)
{
    if (m == 2) {
        for (size_t i = 0; i < clusters; i++)
            for (size_t k = 0; k < BLOCK; k++)
                memberships[i].at[k] = 1 / distances[i].at[k];
    } else {
        strip nearest = distances[0];
        for (size_t i = 1; i < clusters; i++)
            for (size_t k = 0; k < BLOCK; k++)
                nearest.at[k] = fos_lesser(nearest.at[k], distances[i].at[k]);
        double power = 1 / (m - 1);
        for (size_t i = 0; i < clusters; i++)
            for (size_t k = 0; k < BLOCK; k++)
                memberships[i].at[k] = fos_exp(power * fos_log(nearest.at[k] / distances[i].at[k]));
    }
    normalise(memberships, clusters);
}

void solve_alone(const strip *distances, size_t clusters, double m, strip *memberships)
{
    inverse_powers(distances, clusters, m, memberships);
}

/* Halley's step towards the s with exp(s) + s = z, given w = exp(s). */
FOS_INLINE double halley_step(double s, double w, double z)
{
    double miss = w + s - z, slope = 1 + w;
    return -miss * slope / (slope * slope - 0.5 * miss * w);
}

/* One cluster's memberships at the multiplier t. Adds their derivatives to `slope`. The first guess
 * of ln w is within 0.2, so two cubic steps leave 1e-13. Short loops keep the processor's units
 * busy, where one long chain would not. */
FOS_INLINE void respond(const strip *restrict log_pa, const strip *restrict logs,
                        const strip *restrict t, double p, strip *restrict u, strip *restrict slope)
{
    strip z, s, w;
    for (size_t k = 0; k < BLOCK; k++) {
        double target = z.at[k] = log_pa->at[k] + p * (t->at[k] + logs->at[k]);
        double large = fos_greater(target, 1);
        s.at[k] = fos_log(large) * large / (large + 1) +
                  fos_lesser(target, 0.6 * fos_lesser(target - 1, 0));
    }
    for (size_t k = 0; k < BLOCK; k++)
        s.at[k] += halley_step(s.at[k], fos_exp(s.at[k]), z.at[k]);
    for (size_t k = 0; k < BLOCK; k++) {
        double before = fos_exp(s.at[k]), step = halley_step(s.at[k], before, z.at[k]);
        s.at[k] += step;
        w.at[k] = before * (1 + step * (1 + 0.5 * step));
    }
    double inverse = 1 / p;
    for (size_t k = 0; k < BLOCK; k++) {
        /* Two forms of ln u, each free of cancellation where it is used. */
        double by_distance = (s.at[k] - log_pa->at[k]) * inverse;
        double by_peers = t->at[k] + logs->at[k] - w.at[k] * inverse;
        s.at[k] = w.at[k] > 1 ? by_distance : by_peers;
    }
    for (size_t k = 0; k < BLOCK; k++) {
        u->at[k] = fos_exp(s.at[k]);
        slope->at[k] += u->at[k] / (1 + w.at[k]);
    }
}

typedef struct search {
    strip t, low, high;
} search;

/* At the root some u_i is at least 1/c, some is at most 1/c, and none is above 1. */
FOS_INLINE void bracket(const strip *restrict distances, const advice *restrict peers,
                        size_t clusters, double m, strip *restrict log_pa, search *restrict root)
{
    double log_c = fos_log((double)clusters), even = fos_exp((1 - m) * log_c);
    strip ceiling;
    for (size_t k = 0; k < BLOCK; k++) {
        root->low.at[k] = ceiling.at[k] = INFINITY;
        root->high.at[k] = -INFINITY;
    }
    for (size_t i = 0; i < clusters; i++)
        for (size_t k = 0; k < BLOCK; k++) {
            double a = m * distances[i].at[k] / peers->weight.at[k], logs = peers->logs[i].at[k];
            double at_even = a * even - log_c - logs;
            log_pa[i].at[k] = fos_log((m - 1) * a);
            root->low.at[k] = fos_lesser(root->low.at[k], at_even);
            root->high.at[k] = fos_greater(root->high.at[k], at_even);
            ceiling.at[k] = fos_lesser(ceiling.at[k], a - logs);
        }
    for (size_t k = 0; k < BLOCK; k++)
        root->t.at[k] = root->high.at[k] = fos_lesser(root->high.at[k], ceiling.at[k]);
}

/* False once every point has its root. A point that has one stays, so that its answer does not
 * depend on the others in its block. */
FOS_INLINE bool advance(search *restrict root, const strip *restrict sum,
                        const strip *restrict slope)
{
    int64_t moving = 0;
    for (size_t k = 0; k < BLOCK; k++) {
        double t = root->t.at[k], excess = sum->at[k] - 1;
        double low = root->low.at[k] = excess < 0 ? t : root->low.at[k];
        double high = root->high.at[k] = excess < 0 ? root->high.at[k] : t;
        double next = t - excess / slope->at[k];
        next = ((next >= low) & (next <= high)) ? next : 0.5 * (low + high);
        root->t.at[k] = fabs(excess) < TOLERANCE ? t : next;
        moving += fabs(excess) >= TOLERANCE;
    }
    return moving != 0;
}

FOS_VECTORISED static void find_roots(const strip *restrict distances, const advice *restrict peers,
                                      size_t clusters, double m, strip *restrict memberships)
{
    strip log_pa[FOS_MAX_CLUSTERS];
    search root;
    bracket(distances, peers, clusters, m, log_pa, &root);
    for (int step = 0; step < MOST_STEPS; step++) {
        strip sum = {{0}}, slope = {{0}};
        for (size_t i = 0; i < clusters; i++) {
            respond(&log_pa[i], &peers->logs[i], &root.t, m - 1, &memberships[i], &slope);
            for (size_t k = 0; k < BLOCK; k++)
                sum.at[k] += memberships[i].at[k];
        }
        if (!advance(&root, &sum, &slope))
            break;
    }
    normalise(memberships, clusters);
}

void solve_advised(const strip *distances, const advice *peers, size_t clusters, double m,
                   strip *memberships)
{
    find_roots(distances, peers, clusters, m, memberships);
}
