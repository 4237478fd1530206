/* A rule base as JSON, by names and in each feature's own unit. docs/reference/models.md has the
 * layout. */
#include "rulebase.h"

#include <float.h>
#include <math.h>
#include <string.h>

static json_t *save_points(const rulebase *base, const term *saved)
{
    json_t *points = json_array();
    for (size_t p = 0; p < base->logic.layout.points; p++) {
        double point = saved->points[p];
        points = fos_appended(points, isinf(point) ? json_string(point < 0 ? "-inf" : "inf")
                                                   : json_real(point));
    }
    return points;
}

json_t *rulebase_save_variable(const rulebase *base, size_t index)
{
    const variable *saved = &base->variables[index];
    json_t *terms = json_array();
    for (size_t t = 0; t < saved->count; t++) {
        if (saved->crisp) {
            terms = fos_appended(terms, json_string(saved->term_names[t]));
            continue;
        }
        json_t *points = save_points(base, &saved->terms[t]);
        terms = fos_appended(terms,
                             json_pack("{ss so}", "name", saved->term_names[t], "points", points));
    }
    if (saved->crisp)
        return json_pack("{ss so}", "name", base->names[index], "categories", terms);
    json_t *untuned = json_array();
    for (size_t t = 0; t < saved->untuned_count; t++)
        untuned = fos_appended(untuned, save_points(base, &saved->untuned[t]));
    json_t *whole = json_pack("{ss sf sf sf si so so}", "name", base->names[index], "origin",
                              base->axes[index].origin, "unit", base->axes[index].unit,
                              "input_width", base->input_widths[index], "parameters",
                              (int)saved->parameters, "terms", terms, "untuned", untuned);
    if (base->input_widths[index] == 0)
        json_object_del(whole, "input_width");
    if (saved->untuned_count == 0)
        json_object_del(whole, "untuned");
    if (isfinite(saved->low) &&
        json_object_set_new(whole, "range", json_pack("[ff]", saved->low, saved->high))) {
        json_decref(whole);
        return NULL;
    }
    return whole;
}

json_t *rulebase_save_conditions(const rulebase *base, size_t rule)
{
    const fos_rule *own = &base->rules[rule];
    json_t *conditions = json_array();
    for (const fos_condition *at = own->conditions; at < own->conditions + own->length; at++)
        conditions =
            fos_appended(conditions, json_pack("[ss]", base->names[at->feature],
                                               base->variables[at->feature].term_names[at->term]));
    return conditions;
}

static json_t *save_rule(const rulebase *base, size_t index, const char *const *class_names)
{
    const fos_rule *rule = &base->rules[index];
    const fos_fired *weighed = &base->weighed[index];
    json_t *conditions = rulebase_save_conditions(base, index), *confidence = json_array();
    for (size_t c = 0; c < base->model.classes; c++)
        confidence = fos_appended(confidence, json_real(weighed->confidence[c]));
    json_t *saved =
        json_pack("{so ss sf sf so}", "if", conditions, rule->length ? "then" : "otherwise",
                  class_names[rule->consequent], "weight", (double)weighed->weight, "support",
                  (double)weighed->support, "confidence", confidence);
    if (rule->length == 0)
        json_object_del(saved, "if");
    return saved;
}

json_t *rulebase_save(const fos_model *model, const char *const *class_names)
{
    const rulebase *base = (const rulebase *)model;
    json_t *variables = json_array(), *rules = json_array();
    for (size_t v = 0; v < model->size.features; v++)
        variables = fos_appended(variables, rulebase_save_variable(base, v));
    for (size_t r = 0; r < model->size.rules; r++)
        rules = fos_appended(rules, save_rule(base, r, class_names));
    json_t *state = json_pack("{so so sf}", "variables", variables, "rules", rules, "sharpness",
                              (double)base->sharpness);
    if (base->sharpness == 0)
        json_object_del(state, "sharpness");
    return state;
}

double fos_point_value(const json_t *point)
{
    const char *text = json_string_value(point);
    if (text)
        return strcmp(text, "inf") == 0 ? INFINITY : strcmp(text, "-inf") == 0 ? -INFINITY : NAN;
    return json_is_number(point) ? json_number_value(point) : NAN;
}

static int load_term(rulebase *base, size_t index, json_t *saved, fos_error *error)
{
    const char *name;
    json_t *points = NULL;
    json_error_t cause;
    bool crisp = base->variables[index].crisp;
    if (crisp ? json_unpack_ex(saved, &cause, 0, "s", &name)
              : json_unpack_ex(saved, &cause, 0, "{ss so}", "name", &name, "points", &points))
        return fos_fail(error, "%s", cause.text);
    size_t count = crisp ? 0 : base->logic.layout.points;
    if (json_array_size(points) != count)
        return fos_fail(error, "the term '%s' needs %zu points", name, count);
    term *loaded = rulebase_add_term(base, index, name);
    if (!loaded)
        return fos_fail_memory(error);
    const fos_axis *axis = &base->axes[index];
    for (size_t p = 0; p < count; p++) {
        double point = loaded->points[p] = fos_point_value(json_array_get(points, p));
        if (!isinf(point) && !(fabs(point - axis->origin) / axis->unit <= FLT_MAX / 4))
            return fos_fail(error, "point %zu of the term '%s' is not a number on its axis", p + 1,
                            name);
    }
    return 0;
}

static int load_untuned(variable *of, size_t points, const json_t *saved, fos_error *error)
{
    if (json_array_size(saved) > FOS_MAX_TERMS)
        return fos_fail(error, "more than %d untuned terms", FOS_MAX_TERMS);
    of->untuned_count = json_array_size(saved);
    for (size_t t = 0; t < of->untuned_count; t++)
        for (size_t p = 0; p < points; p++) {
            of->untuned[t].points[p] = fos_point_value(json_array_get(json_array_get(saved, t), p));
            if (isnan(of->untuned[t].points[p]))
                return fos_fail(error, "untuned term %zu needs %zu points", t + 1, points);
        }
    return 0;
}

static int load_input_width(rulebase *base, size_t index, const json_t *saved, fos_error *error)
{
    double width = base->input_widths[index] = json_number_value(saved);
    if (saved && (!json_is_number(saved) || width < 0))
        return fos_fail(error, "the input_width must be a number of at least 0");
    const fos_set *set = base->logic.set.plugin->api;
    if (width > 0 && !set->input_width)
        return fos_fail(error, "set.%s takes no input_width", base->logic.set.plugin->name);
    return 0;
}

static int load_range(variable *of, json_t *saved, fos_error *error)
{
    if (saved && (json_unpack(saved, "[FF!]", &of->low, &of->high) || of->low > of->high))
        return fos_fail(error, "the range must be a lower and a higher number");
    return 0;
}

int rulebase_load_variable(rulebase *base, size_t index, json_t *saved, fos_error *error)
{
    const char *name;
    fos_axis axis = {0, 1};
    int parameters = 0;
    json_t *terms = json_object_get(saved, "categories");
    bool crisp = terms;
    json_error_t cause;
    if (crisp ? json_unpack_ex(saved, &cause, 0, "{ss}", "name", &name)
              : json_unpack_ex(saved, &cause, 0, "{ss sF sF si so}", "name", &name, "origin",
                               &axis.origin, "unit", &axis.unit, "parameters", &parameters, "terms",
                               &terms))
        return fos_fail(error, "%s", cause.text);
    if (axis.unit <= 0 || parameters < 0)
        return fos_fail(error, "the unit must be above 0, and the parameters not below");
    if (json_array_size(terms) > FOS_MAX_CATEGORIES)
        return fos_fail(error, "more than %d terms", FOS_MAX_CATEGORIES);
    variable about = {.crisp = crisp, .parameters = (size_t)parameters};
    if (load_input_width(base, index, json_object_get(saved, "input_width"), error) ||
        load_untuned(&about, base->logic.layout.points, json_object_get(saved, "untuned"), error) ||
        rulebase_set_variable(base, index, name, axis, about, json_array_size(terms), error) ||
        load_range(&base->variables[index], json_object_get(saved, "range"), error))
        return -1;
    for (size_t t = 0; t < json_array_size(terms); t++)
        if (load_term(base, index, json_array_get(terms, t), error))
            return -1;
    return 0;
}

static int load_condition(const rulebase *base, json_t *saved, fos_condition *loaded,
                          fos_error *error)
{
    const char *feature, *name;
    if (json_unpack(saved, "[ss!]", &feature, &name))
        return fos_fail(error, "a condition is a list of a variable and a term");
    for (uint32_t v = 0; v < base->model.size.features; v++) {
        size_t found = rulebase_find_term(&base->variables[v], name);
        if (strcmp(base->names[v], feature) == 0 && found < base->variables[v].count) {
            *loaded = (fos_condition){.feature = v, .term = (uint16_t)found};
            return 0;
        }
    }
    return fos_fail(error, "no variable '%s' has a term '%s'", feature, name);
}

/* Far above any weight or support, yet sums of such numbers cannot overflow. */
#define HEAVIEST 1e20

int rulebase_load_measure(const json_t *saved, const char *what, double most, float *loaded,
                          fos_error *error)
{
    double value = json_number_value(saved);
    if (!json_is_number(saved) || value < 0 || value > most)
        return fos_fail(error, "%s must be a number from 0 to %g", what, most);
    *loaded = (float)value;
    return 0;
}

int rulebase_load_conditions(const rulebase *base, size_t rule, const json_t *saved,
                             fos_condition *conditions, size_t *length, fos_error *error)
{
    const json_t *antecedent = json_object_get(saved, "if");
    *length = json_array_size(antecedent);
    bool is_default = !antecedent && json_object_get(saved, "otherwise");
    if (is_default && ((rule == 0 && !base->regression) || rule + 1 < base->model.size.rules))
        return fos_fail(error, "only the last of several rules may be \"otherwise\"");
    if (!is_default && (*length < 1 || *length > FOS_MAX_CONDITIONS))
        return fos_fail(error, "\"if\" needs from 1 to %d conditions", FOS_MAX_CONDITIONS);
    for (size_t i = 0; i < *length; i++)
        if (load_condition(base, json_array_get(antecedent, i), &conditions[i], error))
            return -1;
    return 0;
}

static int load_rule(rulebase *base, size_t index, const json_t *saved, fos_names classes,
                     fos_error *error)
{
    fos_condition conditions[FOS_MAX_CONDITIONS];
    size_t length;
    if (rulebase_load_conditions(base, index, saved, conditions, &length, error))
        return -1;

    const json_t *shares = json_object_get(saved, "confidence");
    if (json_array_size(shares) != classes.count)
        return fos_fail(error, "\"confidence\" needs a number for each of the %zu classes",
                        classes.count);
    float confidence[FOS_MAX_CLASSES];
    fos_fired weighed = {.consequent = classes.count, .confidence = confidence};
    const char *key = length ? "then" : "otherwise";
    const char *consequent = json_string_value(json_object_get(saved, key));
    for (size_t c = 0; c < classes.count; c++) {
        if (consequent && strcmp(classes.items[c], consequent) == 0)
            weighed.consequent = c;
        if (rulebase_load_measure(json_array_get(shares, c), "each class's confidence", 1,
                                  &confidence[c], error))
            return -1;
    }
    if (weighed.consequent == classes.count)
        return fos_fail(error, "\"%s\" must name one of the model's classes", key);
    if (rulebase_load_measure(json_object_get(saved, "weight"), "the weight", HEAVIEST,
                              &weighed.weight, error) ||
        rulebase_load_measure(json_object_get(saved, "support"), "the support", HEAVIEST,
                              &weighed.support, error))
        return -1;
    weighed.gene = weighed.weight;
    return rulebase_set_rule(base, index, conditions, length, &weighed, error);
}

static int load_parts(rulebase *base, const json_t *variables, const json_t *rules,
                      fos_names classes, fos_error *error)
{
    if (classes.count > FOS_MAX_CLASSES)
        return fos_fail(error, "%zu classes; the limit is %d", classes.count, FOS_MAX_CLASSES);
    if (json_array_size(variables) == 0 || json_array_size(rules) == 0)
        return fos_fail(error, "a rule base needs lists of \"variables\" and \"rules\"");
    for (size_t v = 0; v < json_array_size(variables); v++)
        if (rulebase_load_variable(base, v, json_array_get(variables, v), error))
            return fos_fail_at(error, "variable %zu", v + 1);
    for (size_t r = 0; r < json_array_size(rules); r++)
        if (load_rule(base, r, json_array_get(rules, r), classes, error))
            return fos_fail_at(error, "rule %zu", r + 1);
    return 0;
}

/* Below this, votes that differ would round to equal scores. */
#define BLUNTEST 1e-3

static int load_sharpness(rulebase *base, const json_t *saved, fos_error *error)
{
    if (!saved)
        return 0;
    double value = json_number_value(saved);
    if (value < BLUNTEST || value > HEAVIEST)
        return fos_fail(error, "the sharpness must be a number from %g to %g", BLUNTEST, HEAVIEST);
    fos_rulebase_sharpen(&base->model, (float)value);
    return 0;
}

fos_model *fos_rulebase_load(const fos_logic *logic, const json_t *state, fos_names classes,
                             fos_error *error)
{
    const json_t *variables = json_object_get(state, "variables");
    const json_t *rules = json_object_get(state, "rules");
    rulebase *base = rulebase_allocate(logic, classes.count, json_array_size(variables),
                                       json_array_size(rules), error);
    if (base && (load_parts(base, variables, rules, classes, error) ||
                 load_sharpness(base, json_object_get(state, "sharpness"), error))) {
        base->model.methods->free(&base->model);
        return NULL;
    }
    return (fos_model *)base;
}
