/* Runs a fixed interval type-2 system through the set and reducer plugins, for type2.py.
 *
 * It reads one job as JSON, and writes JSON. A job has a `set`, a `reducer`, an input `width`, the
 * `values` of each feature, `terms` as [FEATURE, POINTS], and `rules` as [TERMS, LEFT, RIGHT]. A
 * consequent's end is a list: one number for all rows, or one for each. RIGHT may be null, for the
 * same as LEFT. Rules fire with the product. Times are the best of `rounds`, in seconds. */
#include <foschia/inference.h>
#include <foschia/reducer.h>
#include <foschia/registry.h>
#include <foschia/rules.h>

#include <stdio.h>
#include <time.h>

typedef struct rule {
    const float *memberships[FOS_MAX_CONDITIONS], *firing, *left, *right;
    size_t length;
} rule;

typedef struct term {
    const float *values, *points;
    float *planes;
} term;

typedef struct fixed_system {
    fos_component *set, *inference, *reducer;
    fos_input input;
    size_t term_count;
    term *terms;
    rule *rules;
    fos_reduction reduction;
    fos_reduced reduced;
    fos_arena arena;
} fixed_system;

static void *take(fixed_system *self, size_t count, size_t size)
{
    void *memory = fos_arena_take(&self->arena, count, size);
    if (!memory)
        abort();
    return memory;
}

static float *floats_of(fixed_system *self, const json_t *list)
{
    float *floats = take(self, fos_whole_lanes(json_array_size(list)), sizeof *floats);
    for (size_t i = 0; i < json_array_size(list); i++)
        floats[i] = (float)json_number_value(json_array_get(list, i));
    return floats;
}

static json_t *list_of(const float *floats, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_real(floats[i]));
    return list;
}

static void read_terms(fixed_system *self, const json_t *terms, const json_t *values, size_t rows)
{
    self->term_count = json_array_size(terms);
    self->terms = take(self, self->term_count, sizeof *self->terms);
    for (size_t t = 0; t < self->term_count; t++) {
        const json_t *given = json_array_get(terms, t);
        size_t feature = (size_t)json_integer_value(json_array_get(given, 0));
        self->terms[t] =
            (term){floats_of(self, json_array_get(values, feature)),
                   floats_of(self, json_array_get(given, 1)), take(self, 2 * rows, sizeof(float))};
    }
}

static void read_rules(fixed_system *self, const json_t *rules, size_t rows)
{
    rule *own = self->rules = take(self, json_array_size(rules), sizeof *own);
    for (size_t r = 0; r < json_array_size(rules); r++) {
        const json_t *given = json_array_get(rules, r), *terms = json_array_get(given, 0);
        own[r].length = json_array_size(terms);
        for (size_t i = 0; i < own[r].length; i++)
            own[r].memberships[i] =
                self->terms[json_integer_value(json_array_get(terms, i))].planes;
        own[r].firing = take(self, 2 * rows, sizeof(float));
        own[r].left = floats_of(self, json_array_get(given, 1));
        own[r].right = floats_of(self, json_array_get(given, 2));
    }
    const json_t *first = json_array_get(rules, 0);
    bool has_points = json_is_null(json_array_get(first, 2));
    self->reduction = (fos_reduction){json_array_size(rules),
                                      rows,
                                      {&own->firing, sizeof *own, 0},
                                      {&own->firing, sizeof *own, rows},
                                      {&own->left, sizeof *own, 0},
                                      {has_points ? &own->left : &own->right, sizeof *own, 0},
                                      json_array_size(json_array_get(first, 1)) > 1};
    float *columns = take(self, 3 * rows, sizeof *columns);
    self->reduced = (fos_reduced){columns, columns + rows, columns + 2 * rows};
}

static void fire(const fixed_system *self)
{
    size_t rows = self->reduction.rows;
    for (const term *at = self->terms; at < self->terms + self->term_count; at++)
        fos_set_measure(*self->set, at->points, self->input, at->values, rows, at->planes);
    const fos_inference *api = self->inference->plugin->api;
    for (const rule *at = self->rules; at < self->rules + self->reduction.rules; at++)
        api->fire(self->inference->params, at->memberships, at->length, 2 * rows,
                  (float *)at->firing);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static json_t *run(fixed_system *self, const json_t *job)
{
    const json_t *values = json_object_get(job, "values");
    size_t rows = fos_whole_lanes(json_array_size(json_array_get(values, 0)));
    self->input = fos_input_of((float)json_number_value(json_object_get(job, "width")));
    read_terms(self, json_object_get(job, "terms"), values, rows);
    read_rules(self, json_object_get(job, "rules"), rows);

    const fos_reducer *reducer = self->reducer->plugin->api;
    double whole = INFINITY, reduction = INFINITY;
    for (json_int_t left = json_integer_value(json_object_get(job, "rounds")); left > 0; left--) {
        double start = seconds();
        fire(self);
        double fired = seconds();
        reducer->reduce(self->reducer->params, &self->reduction, self->reduced);
        double end = seconds();
        whole = fmin(whole, end - start);
        reduction = fmin(reduction, end - fired);
    }
    json_t *memberships = json_array();
    for (size_t t = 0; t < self->term_count; t++)
        json_array_append_new(memberships, list_of(self->terms[t].planes, 2 * rows));
    size_t ends = reducer->has_interval ? rows : 0;
    return json_pack("{so so so so sf sf}", "memberships", memberships, "output",
                     list_of(self->reduced.output, rows), "left", list_of(self->reduced.left, ends),
                     "right", list_of(self->reduced.right, ends), "whole", whole, "reduction",
                     reduction);
}

int main(void)
{
    fos_error error = {.message = "the job is not JSON"};
    json_t *job = json_loadf(stdin, 0, NULL), *method = json_string("type_reduction");
    fos_registry *registry = job ? fos_registry_open(BUILT_PLUGINS, &error) : NULL;
    fixed_system self = {0};
    if (registry)
        self.set = fos_component_new(registry, "set", json_object_get(job, "set"), &error);
    if (self.set)
        self.inference = fos_component_new(registry, "inference", method, &error);
    if (self.inference)
        self.reducer =
            fos_component_new(registry, "reducer", json_object_get(job, "reducer"), &error);
    json_t *result = self.reducer ? run(&self, job) : NULL;
    int status = result ? json_dumpf(result, stdout, JSON_REAL_PRECISION(9)) : -1;
    if (!self.reducer)
        fprintf(stderr, "%s\n", error.message);
    json_decref(result);
    json_decref(method);
    json_decref(job);
    fos_arena_free(&self.arena);
    fos_component_free(self.reducer);
    fos_component_free(self.inference);
    fos_component_free(self.set);
    fos_registry_close(registry);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
