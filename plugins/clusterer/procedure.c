/* Each point set first runs fuzzy c-means alone. Its clusters are then matched with its
 * neighbour's, and the weight of its peers is fixed at g = strength J / N, where J is the objective
 * that it reached on its N points. All point sets then sweep together, each hearing what the others
 * had after the sweep before. Those sweeps minimise no single objective, so they are capped.
 *
 * Distances and movements are relative to a point set's own spread, so no result depends on its
 * unit. */
#include "procedure.h"

#include "matching.h"

#include <math.h>

enum { SWEEPS_ALONE = 200 };
static const double TOLERANCE_ALONE = 1e-4, LEAST_OBJECTIVE = 1e-12;

/* Beyond these, squared distances could leave the range of a double. */
static const double LEAST_VARIANCE = 1e-120, MOST_VARIANCE = 1e120;

typedef struct team {
    const settings *with;
    sharing shared;
    member *members;
    size_t count, clusters;
    double *scratch;
    fos_arena arena;
} team;

static sweep sweep_of(const team *all, const member *self, double spread)
{
    return (sweep){.points = &self->points,
                   .clusters = all->clusters,
                   .variance = self->variance,
                   .fuzzifiers = {all->with->fuzzifier - spread, all->with->fuzzifier + spread},
                   .centres = self->point_set->centres,
                   .scratch = all->scratch,
                   .context = self};
}

static int settle_alone(team *all, member *self, fos_error *error)
{
    fos_point_set *point_set = self->point_set;
    if (distinct_sample(point_set, all->clusters, &all->arena, &self->points, error))
        return -1;
    self->variance = total_variance(&self->points);
    self->variance = self->variance == 0 ? 1 : self->variance;
    if (!(self->variance > LEAST_VARIANCE && self->variance < MOST_VARIANCE))
        return fos_fail(error, "the values are spread too widely or too finely to be clustered; "
                               "rescale them");
    if (place_centres(point_set, all->clusters, error))
        return -1;
    bool is_all = all->shared == SHARE_NOTHING;
    size_t most = is_all ? (size_t)all->with->sweeps : SWEEPS_ALONE;
    double tolerance = is_all ? all->with->tolerance : TOLERANCE_ALONE;
    sweep job = sweep_of(all, self, 0);
    sweep_result result = {.movement = INFINITY};
    for (point_set->sweeps = 0; point_set->sweeps < most && result.movement >= tolerance;
         point_set->sweeps++)
        result = run_sweep(&job);
    self->weight =
        all->with->strength * fmax(result.objective / (double)point_set->points, LEAST_OBJECTIVE);
    return 0;
}

static void renumber(member *self, const member *model)
{
    size_t order[FOS_MAX_CLUSTERS];
    if (model)
        order_like(self->point_set, model->point_set, self->clusters, order);
    else
        order_by_first_feature(self->point_set, self->clusters, order);
    const sample *points = &self->points;
    reorder_rows(self->point_set->centres, points->features * sizeof(double), self->clusters,
                 order);
    reorder_rows(points->lower, points->points * sizeof(float), self->clusters, order);
    reorder_rows(points->upper, points->points * sizeof(float), self->clusters, order);
}

static bool collaborates(const team *all)
{
    return all->count > 1 && (all->shared == SHARE_MEMBERSHIPS || all->shared == SHARE_CENTRES);
}

static int introduce(team *all, size_t index, fos_error *error)
{
    member *self = &all->members[index];
    fos_point_set *point_set = self->point_set;
    if (all->shared == SHARE_MEMBERSHIPS) { /* equal points now hear different things */
        spread_memberships(&self->points, all->clusters, point_set);
        self->points = whole_sample(point_set);
    }
    if (index > 0 && !point_set->other_features && point_set->features != point_set[-1].features)
        return fos_fail(error, "point sets with the same features have %zu and %zu of them",
                        point_set[-1].features, point_set->features);
    if (index > 0 && point_set->other_features && all->shared == SHARE_CENTRES)
        return fos_fail(error,
                        "vertical collaboration shares centres, so every point set needs the "
                        "same features. For other features of the same points, use "
                        "clusterer.horizontal");
    renumber(self, index ? self - 1 : NULL);
    size_t reach = (size_t)all->with->reach;
    self->from = &all->members[index > reach ? index - reach : 0];
    self->to = &all->members[index + reach < all->count ? index + reach : all->count - 1];
    return 0;
}

static double sweep_together(team *all)
{
    static void (*const advisers[])(const void *, size_t,
                                    advice *) = {[SHARE_SIZES] = advise_by_sizes,
                                                 [SHARE_MEMBERSHIPS] = advise_by_memberships,
                                                 [SHARE_CENTRES] = advise_by_centres};
    bool is_advised = collaborates(all) || all->shared == SHARE_SIZES;
    double movement = 0;
    for (size_t s = 0; is_advised && s < all->count; s++)
        publish(&all->members[s], all->shared);
    for (member *self = all->members; self < all->members + all->count; self++) {
        sweep job = sweep_of(all, self, all->with->type == 2 ? all->with->spread : 0);
        job.advise = is_advised ? advisers[all->shared] : NULL;
        movement = fmax(movement, run_sweep(&job).movement);
        self->point_set->sweeps++;
    }
    return movement;
}

static int run_team(team *all, fos_point_set *point_sets, fos_error *error)
{
    size_t features = 0;
    for (size_t s = 0; s < all->count; s++)
        features = point_sets[s].features > features ? point_sets[s].features : features;
    all->members = FOS_TAKE(&all->arena, member, all->count);
    all->scratch = FOS_TAKE(&all->arena, double, sweep_scratch(all->clusters, features));
    for (size_t s = 0; s < all->count && !all->arena.failed; s++) {
        member *self = &all->members[s];
        *self = (member){.point_set = &point_sets[s], .clusters = all->clusters};
        if (settle_alone(all, self, error) || (collaborates(all) && introduce(all, s, error)))
            return -1;
        if (collaborates(all) || all->shared == SHARE_SIZES)
            self->told = FOS_TAKE(&all->arena, double, told_count(self, all->shared));
    }
    if (all->arena.failed)
        return fos_fail_memory(error);
    if (all->with->type == 2 || all->members->told)
        for (int round = 0; round < all->with->sweeps; round++)
            if (sweep_together(all) < all->with->tolerance)
                break;
    for (size_t s = 0; s < all->count; s++) {
        if (!collaborates(all))
            renumber(&all->members[s], NULL);
        spread_memberships(&all->members[s].points, all->clusters, &point_sets[s]);
    }
    return 0;
}

int cluster_point_sets(const settings *with, sharing shared, fos_point_set *point_sets,
                       size_t count, size_t clusters, fos_error *error)
{
    if (clusters < 2 || clusters > FOS_MAX_CLUSTERS)
        return fos_fail(error, "clusters must be from 2 to %d, not %zu", FOS_MAX_CLUSTERS,
                        clusters);
    /* A team is a run of point sets with points, or one point set where none collaborate. */
    bool is_social = shared == SHARE_MEMBERSHIPS || shared == SHARE_CENTRES;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        if (!point_sets[first].points)
            continue;
        while (is_social && end < count && point_sets[end].points)
            end++;
        team all = {.with = with, .shared = shared, .count = end - first, .clusters = clusters};
        int status = run_team(&all, point_sets + first, error);
        fos_arena_free(&all.arena);
        if (status)
            return -1;
    }
    return 0;
}
