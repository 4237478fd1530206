/* ComBat (Johnson, Li and Rabinovic 2007), with parametric priors.
 *
 * A feature is standardised by its mean m and its pooled deviation s within sites. A site then has
 * a mean g and a variance d on that scale, and its values become
 *
 *     x' = s ((x - m) / s - g) / sqrt(d) + m.
 *
 * Empirical Bayes draws g and d towards the same site's other features. Their means give a normal
 * prior (G, T), and their variances an inverse gamma one (a, b), both by moments. With n values z,
 *
 *     g = (n T mean(z) + d G) / (n T + d),    d = (b + sum (z - g)^2 / 2) / (n / 2 + a - 1)
 *
 * are repeated until they settle. A site's estimates need only m, s and its own rows, so a new site
 * is adapted to by the same steps. Missing values are left out of every sum. The linear effect of
 * any covariates is taken out beforehand, and put back afterwards.
 *
 * A feature stays as it is if many rows of several sites have one value, as with counts, grades or
 * a floor at 0. Each site would move that value to one of its own, which would then name the site.
 */
#include "common/numbers.h"
#include "covariates.h"

#include <foschia/suggestion.h>
#include <foschia/transformer.h>

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { MOST_ROUNDS = 1000 };

/* A value is common if one row in 16 has it, and at least 10, in an even sample of the rows. */
enum { COMMON_SHARE = 16, COMMON_ROWS = 10, SAMPLE = 256, SLOT_BITS = 9 };

typedef struct settings {
    bool shrink, adapt;
    int least_patients;
    const char *reference, *covariates;
} settings;

typedef struct moments {
    double count, mean, squares;
} moments;

/* One call's work. */
typedef struct harmony {
    size_t features, sites;
    size_t *column;
    double *mean, *spread; /* m and s; s is 0 for a feature that is constant within each site */
    moments *of_site;      /* feature after feature */
    double *shift, *scale; /* m + s g, and sqrt(d), of the site in hand */
    size_t *listed;        /* that site's rows */
    covariates kept;
    double *slopes; /* feature after feature, on each term of `kept` */
    fos_arena arena;
} harmony;

static void include(moments *sum, double value)
{
    double step = value - sum->mean;
    sum->mean += step / ++sum->count;
    sum->squares += step * (value - sum->mean);
}

static double variance(moments sum)
{
    return sum.squares / (sum.count - 1);
}

static int allocate(harmony *self, const fos_table *table, size_t sites, const json_t *terms,
                    fos_error *error)
{
    if (sites == 0 && table->rows > 0)
        return fos_fail(error, "the rows have no sites. Add a column 'site'");
    if (covariates_open(&self->kept, terms, table, &self->arena, error))
        return -1;
    size_t features = table->columns;
    self->sites = sites;
    self->slopes = FOS_TAKE(&self->arena, double, features * self->kept.terms);
    self->column = FOS_TAKE(&self->arena, size_t, features);
    self->mean = FOS_TAKE(&self->arena, double, features);
    self->spread = FOS_TAKE(&self->arena, double, features);
    self->of_site = FOS_TAKE(&self->arena, moments, features * sites);
    self->listed = FOS_TAKE(&self->arena, size_t, table->rows);
    self->shift = FOS_TAKE(&self->arena, double, features);
    self->scale = FOS_TAKE(&self->arena, double, features);
    return self->arena.failed ? fos_fail_memory(error) : 0;
}

static double *slopes_of(const harmony *self, size_t feature)
{
    return self->slopes + feature * self->kept.terms;
}

static moments *measure(harmony *self, size_t feature, const double *values, const uint32_t *site)
{
    moments *of_site =
        memset(self->of_site + feature * self->sites, 0, self->sites * sizeof *of_site);
    for (size_t r = 0; r < self->kept.rows; r++)
        if (!isnan(values[r]))
            include(&of_site[site[r]], values[r]);
    return of_site;
}

/* A site's moments of a feature on the standard scale. The count is 0 if they say nothing. */
static moments standardised(const harmony *self, size_t feature, size_t site)
{
    moments own = self->of_site[feature * self->sites + site];
    double spread = self->spread[feature];
    if (spread == 0 || own.count == 0)
        return (moments){0};
    own.mean = (own.mean - self->mean[feature]) / spread;
    own.squares = own.squares / spread / spread;
    return isfinite(own.mean) && isfinite(own.squares) ? own : (moments){0};
}

/* Values that are all alike say nothing of a scale. */
static double own_variance(moments own)
{
    return own.squares > 0 ? variance(own) : 1;
}

static void shrink(moments own, moments means, moments variances, double *g, double *d)
{
    /* a = 2 + M^2 / V and b = M + M^3 / V, multiplied through by V, which may be 0. */
    double n = own.count, T = variance(means), M = variances.mean, V = variance(variances);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        double before = *d;
        *g = (n * T * own.mean + *d * means.mean) / (n * T + *d);
        double squares = own.squares + n * (own.mean - *g) * (own.mean - *g);
        *d = (V * (M + squares / 2) + M * M * M) / (V * (n / 2 + 1) + M * M);
        if (!(fabs(*d - before) > 1e-13 * before))
            break;
    }
}

/* Fills `shift` and `scale` for one site, from its moments. */
static void estimate(harmony *self, size_t site, bool shrinks)
{
    moments means = {0}, variances = {0};
    for (size_t f = 0; f < self->features; f++) {
        moments own = standardised(self, f, site);
        if (own.count > 0)
            include(&means, own.mean);
        if (own.count > 1)
            include(&variances, own_variance(own));
    }
    for (size_t f = 0; f < self->features; f++) {
        moments own = standardised(self, f, site), raw = self->of_site[f * self->sites + site];
        double g = own.mean, d = own_variance(own);
        if (shrinks && variances.count > 1 && self->spread[f] > 0)
            shrink(own, means, variances, &g, &d);
        if (!isfinite(g) || !isnormal(d)) { /* an absurd value overflowed the priors */
            g = own.mean;
            d = own_variance(own);
        }
        bool is_flat = self->spread[f] == 0 && raw.count > 0 && isfinite(raw.mean);
        self->shift[f] = is_flat ? raw.mean : self->mean[f] + self->spread[f] * g;
        self->scale[f] = sqrt(d);
    }
}

static size_t find_name(fos_names names, const char *wanted)
{
    size_t found = 0;
    while (found < names.count && strcasecmp(names.items[found], wanted) != 0)
        found++;
    return found;
}

/* Counts up to `enough`, and -1 when out of memory. */
static int count_patients(harmony *self, const fos_table *table, const uint32_t *of_row,
                          size_t site, int enough)
{
    uint32_t *known = FOS_TAKE(&self->arena, uint32_t, (size_t)enough);
    int count = 0;
    for (size_t r = 0; known && r < table->rows && count < enough; r++) {
        if (of_row[r] != site)
            continue;
        int at = 0;
        while (at < count && known[at] != table->group[r])
            at++;
        known[at] = table->group[r];
        count += at == count;
    }
    return known ? count : -1;
}

static bool sites_share_a_common_value(const double *values, const uint32_t *site, size_t rows)
{
    struct {
        size_t first_row;
        unsigned count;
        bool is_shared;
    } slots[1 << SLOT_BITS] = {{0}};
    size_t sample = rows < SAMPLE ? rows : SAMPLE;
    for (size_t i = 0; i < sample; i++) {
        size_t r = i * rows / sample;
        double value = values[r] + 0.0; /* -0 is 0 */
        if (isnan(value))
            continue;
        uint64_t bits;
        memcpy(&bits, &value, sizeof bits);
        size_t at = bits * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
        while (slots[at].count > 0 && values[slots[at].first_row] != value)
            at = (at + 1) % (1 << SLOT_BITS);
        if (slots[at].count++ == 0)
            slots[at].first_row = r;
        slots[at].is_shared |= site[r] != site[slots[at].first_row];
        if (slots[at].is_shared && slots[at].count >= COMMON_ROWS &&
            (size_t)slots[at].count * COMMON_SHARE >= sample)
            return true;
    }
    return false;
}

/* Chooses the features, with their means and spreads. `reference` is a site, or past the last. */
static int pool(harmony *self, const fos_table *training, const fos_origins *origins,
                size_t reference, fos_error *error)
{
    double *values = FOS_TAKE(&self->arena, double, training->rows);
    if (!values)
        return fos_fail_memory(error);
    for (size_t c = 0; c < training->columns; c++) {
        if (training->categories[c].items || self->kept.is_covariate[c] ||
            find_name(origins->clinical, training->names[c]) < origins->clinical.count)
            continue;
        size_t f = self->features;
        self->column[f] = c;
        memcpy(values, fos_table_column(training, c), training->rows * sizeof *values);
        if (covariates_regress(&self->kept, values, origins, slopes_of(self, f), &self->arena,
                               error))
            return -1;
        covariates_add(&self->kept, slopes_of(self, f), -1, values);
        const moments *of_site = measure(self, f, values, origins->site);
        moments all = {0};
        for (size_t s = 0; s < self->sites; s++) {
            if (of_site[s].count == 0 || (reference < self->sites && s != reference))
                continue;
            all.count += of_site[s].count;
            all.mean += (of_site[s].mean - all.mean) * (of_site[s].count / all.count);
            all.squares += of_site[s].squares;
        }
        self->mean[f] = all.mean;
        self->spread[f] = sqrt(all.squares / all.count);
        bool is_coarse =
            self->spread[f] > 0 && sites_share_a_common_value(fos_table_column(training, c),
                                                              origins->site, training->rows);
        self->features += !is_coarse && isfinite(self->mean[f]) && isfinite(self->spread[f]);
    }
    if (self->features == 0)
        return fos_fail(error, "every feature is categorical, clinical or too coarse to harmonise. "
                               "Remove the stage");
    return 0;
}

static json_t *save(harmony *self, const settings *params, const fos_table *training,
                    const fos_origins *origins, size_t reference, json_t *terms)
{
    json_t *features = json_array(), *sites = json_array();
    int status = 0;
    for (size_t f = 0; f < self->features; f++)
        status |= json_array_append_new(features, json_string(training->names[self->column[f]]));
    for (size_t s = 0; s < self->sites; s++) {
        json_t *site = json_pack("{ss}", "name", origins->sites.items[s]);
        int patients = count_patients(self, training, origins->site, s, 2);
        status |= patients < 0;
        /* One patient's own traits would pass for their site's, so it stays as it is too. */
        if (s != reference && patients > 1) {
            estimate(self, s, params->shrink);
            status |=
                json_object_set_new(site, "shift", fos_numbers_save(self->shift, self->features));
            status |=
                json_object_set_new(site, "scale", fos_numbers_save(self->scale, self->features));
        }
        status |= json_array_append_new(sites, site);
    }
    json_t *state = json_pack("{so so so so}", "features", features, "sites", sites, "mean",
                              fos_numbers_save(self->mean, self->features), "spread",
                              fos_numbers_save(self->spread, self->features));
    if (self->kept.terms > 0) {
        status |= json_object_set(state, "covariates", terms);
        status |= json_object_set_new(
            state, "slopes", fos_numbers_save(self->slopes, self->features * self->kept.terms));
    }
    if (status) {
        json_decref(state);
        return NULL;
    }
    return state;
}

static int learn(harmony *self, const settings *params, const fos_table *training,
                 const fos_origins *origins, json_t *terms, json_t **state, fos_error *error)
{
    fos_names sites = origins->sites;
    if (allocate(self, training, sites.count, terms, error))
        return -1;
    size_t reference = *params->reference ? find_name(sites, params->reference) : sites.count;
    if (*params->reference && reference == sites.count)
        return fos_fail(error, "no training row is of the reference site '%s'%s", params->reference,
                        fos_suggest(params->reference, sites.items, sites.count).text);
    if (*params->reference && count_patients(self, training, origins->site, reference, 1) == 0)
        return fos_fail(error, "this fold tests all of the reference site '%s'. Name a larger one",
                        params->reference);
    if (pool(self, training, origins, reference, error))
        return -1;
    *state = save(self, params, training, origins, reference, terms);
    return *state ? 0 : fos_fail_memory(error);
}

static json_t *fit(const void *params, const fos_table *training, const fos_origins *origins,
                   fos_random *random, fos_error *error)
{
    (void)random;
    harmony self = {0};
    json_t *state = NULL;
    json_t *terms = covariates_list(((const settings *)params)->covariates, training, error);
    if (terms)
        (void)learn(&self, params, training, origins, terms, &state, error);
    json_decref(terms);
    fos_arena_free(&self.arena);
    return state;
}

static int load(harmony *self, const json_t *state, const fos_table *table, size_t sites,
                fos_error *error)
{
    const json_t *features = json_object_get(state, "features");
    self->features = json_array_size(features);
    if (self->features == 0 || self->features > table->columns)
        return fos_fail(error, "\"features\" must list some of the table's");
    const char **names = FOS_TAKE(&self->arena, const char *, self->features);
    if (allocate(self, table, sites, json_object_get(state, "covariates"), error))
        return -1;
    for (size_t f = 0; f < self->features; f++) {
        names[f] = json_string_value(json_array_get(features, f));
        if (!names[f])
            return fos_fail(error, "\"features\" must be a list of names");
    }
    if (fos_table_find(table, names, self->features, self->column, error))
        return -1;
    for (size_t f = 0; f < self->features; f++)
        if (table->categories[self->column[f]].items)
            return fos_fail(error, "'%s' must hold numbers", names[f]);
    size_t count = self->features, slopes = count * self->kept.terms;
    if (fos_numbers_load(state, "mean", -DBL_MAX, DBL_MAX, self->mean, count, error) ||
        fos_numbers_load(state, "spread", 0, DBL_MAX, self->spread, count, error))
        return -1;
    return fos_numbers_load(state, "slopes", -DBL_MAX, DBL_MAX, self->slopes, slopes, error);
}

static const json_t *find_site(const json_t *state, const char *wanted)
{
    const json_t *sites = json_object_get(state, "sites");
    for (size_t s = 0; s < json_array_size(sites); s++) {
        const char *name = json_string_value(json_object_get(json_array_get(sites, s), "name"));
        if (name && strcasecmp(name, wanted) == 0)
            return json_array_get(sites, s);
    }
    return NULL;
}

static int adapt(harmony *self, const settings *params, const fos_table *table,
                 const fos_origins *origins, size_t site, fos_error *error)
{
    const char *name = origins->sites.items[site];
    if (!params->adapt)
        return fos_fail(error,
                        "no training row was of the site '%s', so its effect is unknown. Say "
                        "adapt=true to estimate it from the new rows, without their classes",
                        name);
    int patients = count_patients(self, table, origins->site, site, params->least_patients);
    if (patients < 0)
        return fos_fail_memory(error);
    if (patients < params->least_patients)
        return fos_fail(error,
                        "adapting to the site '%s' needs %d of its patients at once, and there "
                        "%s %d. With so few, it would remove what tells them apart. Give more, or "
                        "merge it with a similar site",
                        name, params->least_patients, patients == 1 ? "is" : "are", patients);
    estimate(self, site, params->shrink);
    return 0;
}

static int load_site(harmony *self, const json_t *site, fos_error *error)
{
    if (fos_numbers_load(site, "shift", -DBL_MAX, DBL_MAX, self->shift, self->features, error))
        return -1;
    return fos_numbers_load(site, "scale", DBL_MIN, DBL_MAX, self->scale, self->features, error);
}

static void move_site(const harmony *self, fos_table *table, const uint32_t *of_row, size_t site)
{
    size_t count = 0;
    for (size_t r = 0; r < table->rows; r++) {
        self->listed[count] = r;
        count += of_row[r] == site;
    }
    for (size_t f = 0; f < self->features; f++) {
        double *values = fos_table_column(table, self->column[f]);
        double shift = self->shift[f], scale = self->scale[f], mean = self->mean[f];
        for (const size_t *r = self->listed; r < self->listed + count; r++)
            values[*r] = within_doubles((values[*r] - shift) / scale + mean);
    }
}

static int harmonise(harmony *self, const settings *params, const json_t *state, fos_table *table,
                     const fos_origins *origins, fos_error *error)
{
    if (load(self, state, table, origins->sites.count, error))
        return -1;
    for (size_t f = 0; f < self->features; f++) {
        double *values = fos_table_column(table, self->column[f]);
        covariates_add(&self->kept, slopes_of(self, f), -1, values);
        if (params->adapt)
            measure(self, f, values, origins->site);
    }
    for (size_t s = 0; s < self->sites; s++) {
        const json_t *known = find_site(state, origins->sites.items[s]);
        if (known && !json_object_get(known, "shift") && !json_object_get(known, "scale"))
            continue;
        if (known ? load_site(self, known, error) : adapt(self, params, table, origins, s, error))
            return -1;
        move_site(self, table, origins->site, s);
    }
    for (size_t f = 0; f < self->features; f++)
        covariates_add(&self->kept, slopes_of(self, f), 1,
                       fos_table_column(table, self->column[f]));
    return 0;
}

static int apply(const void *params, const json_t *state, fos_table *table,
                 const fos_origins *origins, fos_error *error)
{
    harmony self = {0};
    int status = harmonise(&self, params, state, table, origins, error);
    fos_arena_free(&self.arena);
    return status;
}

static const fos_param schema[] = {
    FOS_BOOLEAN(settings, shrink, true,
                "draws each site's effects towards those on its other features (empirical Bayes)"),
    FOS_TEXT(settings, reference, "",
             "the site that is left as it is, and that the others are moved to; by default, none"),
    FOS_TEXT(
        settings, covariates, "",
        "features such as \"age,sex\" that are left as they are, with their effect on the others"),
    FOS_BOOLEAN(settings, adapt, false,
                "estimates an unseen site's effect from its own rows, without their classes",
                .role = FOS_ROLE_ADAPT),
    FOS_INTEGER(settings, least_patients, 5, 2, 1000, "the fewest of an unseen site to adapt to"),
};

static const fos_transformer api = {.needs_sites = true, .fit = fit, .apply = apply};

static const fos_plugin plugin = {
    FOS_TRANSFORMER(&api),
    .name = "combat",
    .summary = "ComBat: removes each site's shift and scale from the features",
    .methods = "features were harmonised across sites by ComBat {@Johnson WE, Li C, Rabinovic A. "
               "Adjusting batch effects in microarray expression data using empirical Bayes "
               "methods. Biostatistics 2007;8(1):118–127.}, {covariates=?with no "
               "covariates|keeping the effect of {covariates}}; categorical, clinical and coarse "
               "features stayed as they were{adapt=true?{-adapt}. An unseen site was adjusted from "
               "its own test rows, without their classes}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
