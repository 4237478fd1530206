/* Candidate rules from a multi-way fuzzy decision tree, the method of Segatori et al. 2018 as the
 * skmoefs package sets it up.
 *
 * Each row starts with its class's weight. A split on a feature makes a child for each term, where
 * a row's weight is multiplied by its membership. With S_c the weight of class c in a node and S
 * their sum, the node's entropy is H = -sum (S_c / S) log2 (S_c / S), and a split gains
 *
 *     H(node) - sum over children of (S_child / S_children) H(child).
 *
 * A leaf's path and heaviest class make a rule. Two departures keep every class within a learner's
 * reach: the root always splits, and a class that is heaviest in no leaf gets the leaf where it is
 * most over-represented. */
#include <foschia/candidates.h>
#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 10 };

typedef struct settings {
    int depth;
    double min_gain, min_weight;
} settings;

typedef struct member {
    uint32_t row, label;
    float weight;
} member;

typedef struct proposal {
    fos_rule rule;
    double merit;
    struct proposal *older;
} proposal;

typedef struct tree {
    const settings *with;
    const fos_view *view;
    const fos_partition *partitions;
    size_t classes, features, width;
    size_t *first_term; /* of each feature, among the `width` terms of all */
    float *memberships; /* row after row, `width` each */
    float *mass;        /* of the node in hand: class after class, `width` each */
    member *members;    /* room for every row, at each depth */
    fos_condition path[MAX_DEPTH];
    proposal *newest, *fallbacks;
    size_t count;
    fos_arena *arena;
} tree;

static void tabulate_memberships(tree *self, fos_evaluator *evaluator)
{
    const fos_logic *logic = self->view->logic;
    size_t length = self->view->length;
    for (size_t f = 0; f < self->features; f++) {
        for (size_t t = 0; t < self->partitions[f].terms; t++) {
            fos_condition condition = fos_condition_of(logic, self->partitions, f, t, FOS_IS);
            const float *planes = fos_evaluator_membership(evaluator, &condition);
            float *cells = self->memberships + self->first_term[f] + t;
            for (size_t row = 0; row < length; row++)
                cells[row * self->width] = fos_mean_of_planes(
                    planes, row, length, logic->layout.planes, logic->layout.plane_weight);
        }
    }
}

/* Every split of a node in one pass, with the terms along the vector lanes. */
FOS_VECTORISED static void weigh_children(const tree *self, const member *members, size_t count)
{
    size_t width = fos_whole_lanes(self->width);
    memset(self->mass, 0, self->classes * width * sizeof *self->mass);
    for (const member *at = members; at < members + count; at++) {
        float *restrict mass = self->mass + at->label * width;
        const float *restrict memberships = self->memberships + at->row * width;
        float weight = at->weight;
        for (size_t i = 0; i < width; i++)
            mass[i] += weight * memberships[i];
    }
}

static double x_log_x(double x)
{
    return x > 0 ? x * log2(x) : 0;
}

static double split_entropy(const tree *self, size_t feature)
{
    double entropy = 0, total = 0;
    for (size_t t = 0; t < self->partitions[feature].terms; t++) {
        double child = 0;
        for (size_t c = 0; c < self->classes; c++) {
            double mass = self->mass[c * self->width + self->first_term[feature] + t];
            entropy -= x_log_x(mass);
            child += mass;
        }
        entropy += x_log_x(child);
        total += child;
    }
    return total > 0 ? entropy / total : INFINITY;
}

/* The unused feature whose split leaves the least entropy, below `limit`; else `features`. */
static size_t best_split(const tree *self, size_t depth, double limit)
{
    size_t best = self->features;
    for (size_t f = 0; f < self->features; f++) {
        bool used = false;
        for (size_t d = 0; d < depth; d++)
            used |= self->path[d].feature == f;
        double entropy = used ? INFINITY : split_entropy(self, f);
        if (entropy < limit) {
            limit = entropy;
            best = f;
        }
    }
    return best;
}

static void add_leaf(tree *self, size_t depth, const double *mass, double total)
{
    fos_condition *conditions = NULL;
    size_t heaviest = 0;
    for (size_t c = 1; c < self->classes; c++)
        heaviest = mass[c] > mass[heaviest] ? c : heaviest;
    for (size_t c = 0; c < self->classes; c++) {
        /* Confidence times recall, but for a constant: a leaf of one stray row does not win. */
        double merit = mass[c] * mass[c] / total;
        bool proposed = c == heaviest;
        if (!proposed && merit <= self->fallbacks[c].merit)
            continue;
        conditions = conditions ? conditions : FOS_TAKE(self->arena, fos_condition, depth);
        proposal *added = proposed ? FOS_TAKE(self->arena, proposal, 1) : NULL;
        if (self->arena->failed)
            return;
        fos_rule rule = {memcpy(conditions, self->path, depth * sizeof *conditions), depth, c, 1};
        self->fallbacks[c] = (proposal){rule, added ? INFINITY : merit, NULL};
        if (added) {
            *added = (proposal){rule, merit, self->newest};
            self->newest = added;
            self->count++;
        }
    }
}

static void grow(tree *self, size_t depth, size_t count)
{
    member *members = self->members + depth * self->view->table->rows;
    double mass[FOS_MAX_CLASSES] = {0}, total = 0, entropy = 0;
    for (size_t i = 0; i < count;) { /* they are in order of class */
        uint32_t label = members[i].label;
        double sum = 0;
        for (; i < count && members[i].label == label; i++)
            sum += members[i].weight;
        mass[label] = sum;
    }
    for (size_t c = 0; c < self->classes; c++) {
        entropy -= x_log_x(mass[c]);
        total += mass[c];
    }
    entropy = (entropy + x_log_x(total)) / total;

    size_t feature = self->features;
    double limit = depth == 0 ? INFINITY : entropy - self->with->min_gain;
    if (depth == 0 ||
        (depth < (size_t)self->with->depth && total >= self->with->min_weight && limit > 0)) {
        weigh_children(self, members, count);
        feature = best_split(self, depth, limit);
    }
    if (feature == self->features) {
        add_leaf(self, depth, mass, total);
        return;
    }
    member *children = members + self->view->table->rows;
    for (size_t t = 0; t < self->partitions[feature].terms; t++) {
        const float *cells = self->memberships + self->first_term[feature] + t;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            member own = members[i];
            own.weight *= cells[own.row * self->width];
            children[kept] = own;
            kept += own.weight > 0;
        }
        self->path[depth] =
            fos_condition_of(self->view->logic, self->partitions, feature, t, FOS_IS);
        if (kept)
            grow(self, depth + 1, kept);
    }
}

static int list_rules(const tree *self, const fos_rule **rules, size_t *count, fos_error *error)
{
    fos_rule *listed = FOS_TAKE(self->arena, fos_rule, self->count + self->classes);
    if (self->arena->failed)
        return fos_fail_memory(error);
    *count = self->count;
    for (const proposal *at = self->newest; at; at = at->older)
        listed[--*count] = at->rule;
    *count = self->count;
    for (const proposal *at = self->fallbacks; at < self->fallbacks + self->classes; at++)
        if (at->merit > 0 && isfinite(at->merit))
            listed[(*count)++] = at->rule;
    *rules = listed;
    return 0;
}

static int propose(const void *params, fos_evaluator *evaluator, const fos_partition *partitions,
                   fos_random *random, fos_arena *arena, const fos_rule **rules, size_t *count,
                   fos_error *error)
{
    (void)random;
    const fos_view *view = fos_evaluator_view(evaluator);
    tree self = {.with = params,
                 .view = view,
                 .partitions = partitions,
                 .classes = view->table->classes,
                 .features = view->table->columns,
                 .arena = arena};
    fos_arena scratch = {0};
    self.first_term = FOS_TAKE(&scratch, size_t, self.features);
    for (size_t f = 0; self.first_term && f < self.features; f++) {
        self.first_term[f] = self.width;
        self.width += partitions[f].terms;
    }
    self.width = fos_whole_lanes(self.width);
    self.memberships = fos_arena_take(&scratch, view->length, self.width * sizeof(float));
    self.mass = fos_arena_take(&scratch, self.classes, self.width * sizeof(float));
    self.members = FOS_TAKE(&scratch, member, (size_t)(self.with->depth + 1) * view->table->rows);
    self.fallbacks = FOS_TAKE(&scratch, proposal, self.classes);
    int status = scratch.failed ? fos_fail_memory(error) : 0;
    if (status == 0) {
        tabulate_memberships(&self, evaluator);
        size_t rows = 0;
        for (uint32_t c = 0; c < self.classes; c++)
            for (size_t i = 0; i < view->count[c]; i++)
                self.members[rows++] = (member){(uint32_t)(view->start[c] + i), c, view->weight[c]};
        grow(&self, 0, rows);
        status = list_rules(&self, rules, count, error);
    }
    fos_arena_free(&scratch);
    return status;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, depth, 5, 1, MAX_DEPTH, "the most conditions in a rule"),
    FOS_NUMBER(settings, min_gain, 0.01, 0, 1, "the entropy, in bits, that a split must remove"),
    FOS_NUMBER(settings, min_weight, 2, 0, 1e9, "the weight, in rows, that a node needs to split"),
};

static const fos_candidates api = {.propose = propose};

static const fos_plugin plugin = {
    FOS_CANDIDATES(&api),
    .name = "fuzzy_tree",
    .summary = "A rule for each leaf of a multi-way fuzzy decision tree",
    .methods = "the leaves of a fuzzy decision tree {@Segatori A, Marcelloni F, Pedrycz W. On "
               "distributed fuzzy decision trees for big data. IEEE Transactions on Fuzzy Systems "
               "2018;26(1):174–192.}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
