/* Goes through the features from the most relevant to the least, and keeps each unless it is more
 * correlated than the threshold with one that is kept already. Constants are left out.
 *
 * Features are tested in batches, against a stretch of the kept ones that fits in the cache. */
#include "association.h"

#include "common/order.h"

#include <foschia/selector.h>

typedef struct settings {
    int method;
    double threshold;
} settings;

enum { BATCH = 16, STRETCH = 32 };

typedef struct filter {
    association of;
    double limit;    /* on the size of a product */
    size_t *kept;    /* the inputs of the features that are kept */
    size_t count;    /* of those */
    double *vectors; /* one for each input of a batch */
} filter;

/* Whether a vector is too like one of the kept inputs from `first` on, up to a stretch of them. */
static bool is_alike(const filter *self, const double *vector, size_t first)
{
    size_t count = self->count - first < STRETCH ? self->count - first : STRETCH;
    double products[STRETCH];
    fos_design_products(&self->of.design, self->kept + first, count, vector, products);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= fabs(products[i]) > self->limit;
    return found;
}

/* Marks the features of the listed inputs that are too like the kept inputs from `since` on. */
static void test_inputs(const filter *self, const size_t *inputs, size_t count, size_t since,
                        bool *is_dropped)
{
    size_t stride = self->of.design.stride;
    for (size_t i = 0; i < count && since < self->count; i++)
        fos_design_read(&self->of.design, inputs[i], self->vectors + i * stride);
    for (size_t first = since; first < self->count; first += STRETCH)
        for (size_t i = 0; i < count; i++) {
            bool *own = &is_dropped[self->of.inputs.feature_of[inputs[i]]];
            *own = *own || is_alike(self, self->vectors + i * stride, first);
        }
}

static void test_features(const filter *self, const size_t *features, size_t count, size_t since,
                          bool *is_dropped)
{
    const size_t *first = self->of.inputs.first;
    size_t inputs[BATCH], waiting = 0;
    for (const size_t *f = features; f < features + count; f++)
        for (size_t i = first[*f]; i < first[*f + 1] && !is_dropped[*f]; i++) {
            inputs[waiting++] = i;
            if (waiting == BATCH) {
                test_inputs(self, inputs, waiting, since, is_dropped);
                waiting = 0;
            }
        }
    test_inputs(self, inputs, waiting, since, is_dropped);
}

/* Leaves the kept features at the start of `order`, and returns how many they are. */
static size_t sift(filter *self, size_t *order, size_t count, bool *is_dropped)
{
    const size_t *first = self->of.inputs.first;
    size_t kept = 0;
    for (size_t at = 0, since = 0; at < count; at++) {
        if (at % BATCH == 0) {
            test_features(self, order + at, count - at < BATCH ? count - at : BATCH, 0, is_dropped);
            since = self->count;
        }
        size_t f = order[at];
        test_features(self, &f, 1, since, is_dropped);
        if (is_dropped[f])
            continue;
        order[kept++] = f;
        for (size_t i = first[f]; i < first[f + 1]; i++)
            self->kept[self->count++] = i;
    }
    return kept;
}

static int filter_in(const settings *with, const fos_table *training, size_t *columns,
                     size_t *count, fos_arena *arena, fos_error *error)
{
    filter self = {.limit = (with->threshold + CORRELATION_NOISE) * (double)training->rows};
    if (association_of(training, with->method, &self.of, arena, error))
        return -1;
    self.kept = FOS_TAKE(arena, size_t, self.of.inputs.count);
    self.vectors = fos_arena_take(arena, BATCH, self.of.design.stride * sizeof(double));
    double *keys = FOS_TAKE(arena, double, training->columns);
    bool *is_dropped = FOS_TAKE(arena, bool, training->columns);
    if (arena->failed)
        return fos_fail_memory(error);
    size_t varying = 0;
    columns[0] = 0; /* the next stage needs one, even if all are constant */
    for (size_t f = 0; f < training->columns; f++) {
        keys[f] = -self.of.relevance[f];
        if (self.of.relevance[f] >= 0)
            columns[varying++] = f;
    }
    fos_order_by_keys((fos_keys){keys, 1, 1}, columns, varying, self.kept);
    *count = varying ? sift(&self, columns, varying, is_dropped) : 1;
    return 0;
}

static int select_unlike(const void *params, const fos_table *training, fos_random *random,
                         size_t *columns, size_t *count, fos_error *error)
{
    (void)random;
    fos_arena arena = {0};
    int status = filter_in(params, training, columns, count, &arena, error);
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    FOS_CHOICE(settings, method, "spearman", correlation_methods,
               "the correlation of the values, or of their ranks"),
    FOS_NUMBER(settings, threshold, 0.9, 0, 1,
               "no two features that are kept have a larger absolute correlation"),
};

static const fos_selector api = {
    .learns = true, .takes_any_outcome = true, .select = select_unlike};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "correlation",
    .summary = "Of features that are highly correlated, the one that goes best with the outcome",
    .methods = "features were taken in order of their association with the outcome, and one was "
               "dropped if its absolute {method=pearson?Pearson correlation|Spearman correlation "
               "{@Spearman C. The proof and measurement of association between two things. "
               "American Journal of Psychology 1904;15(1):72–101.}}{-method} with one already "
               "kept exceeded {threshold}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
