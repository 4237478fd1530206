/* A rule base in words. */
#include "rulebase.h"

#include <math.h>

static const char *level_name(size_t index, size_t terms)
{
    /* Each half of a partition, from its end to the middle. */
    static const char *const halves[FOS_MAX_TERMS / 2][FOS_MAX_TERMS / 2][2] = {
        {{"low", "high"}},
        {{"very low", "very high"}, {"low", "high"}},
        {{"very low", "very high"}, {"low", "high"}, {"fairly low", "fairly high"}},
        {{"extremely low", "extremely high"},
         {"very low", "very high"},
         {"low", "high"},
         {"fairly low", "fairly high"}},
    };
    if (2 * index + 1 == terms)
        return "medium";
    bool high = 2 * index >= terms;
    return halves[terms / 2 - 1][high ? terms - 1 - index : index][high];
}

const char *term_name(const fos_condition *condition, size_t terms, char text[TERM_NAME_SIZE])
{
    static const char *const relations[] = {"", "at least ", "at most "};
    snprintf(text, TERM_NAME_SIZE, "%s%s", relations[condition->relation],
             level_name(condition->term, terms));
    return text;
}

void rulebase_describe_conditions(const rulebase *base, size_t rule, FILE *out)
{
    fprintf(out, "R%-3zu", rule + 1);
    for (size_t i = 0; i < base->rules[rule].length; i++) {
        const fos_condition *condition = &base->rules[rule].conditions[i];
        fprintf(out, "%s %s is %s\n", i ? "     AND " : " IF  ", base->names[condition->feature],
                base->variables[condition->feature].term_names[condition->term]);
    }
}

static void describe_rule(const rulebase *base, size_t index, const char *const *class_names,
                          FILE *out)
{
    const fos_rule *rule = &base->rules[index];
    const fos_fired *weighed = &base->weighed[index];
    rulebase_describe_conditions(base, index, out);
    if (rule->length == 0) {
        /* Its confidence and support are only its class's share of the rows. */
        fprintf(out, " OTHERWISE %s  (weight %.2f)\n", class_names[rule->consequent],
                weighed->weight);
        return;
    }
    fprintf(out, "     THEN %s  (", class_names[rule->consequent]);
    if (base->logic.tunes_weights)
        fprintf(out, "weight %.2f, ", weighed->weight);
    fprintf(out, "confidence %.0f%%, support %.1f%%)\n",
            100 * weighed->confidence[rule->consequent], 100 * weighed->support);
}

static bool is_used(const rulebase *base, size_t feature, size_t term_index)
{
    for (size_t r = 0; r < base->model.size.rules; r++)
        for (size_t i = 0; i < base->rules[r].length; i++)
            if (base->rules[r].conditions[i].feature == feature &&
                base->rules[r].conditions[i].term == term_index)
                return true;
    return feature == base->model.size.features; /* the output */
}

static void describe_variable(const rulebase *base, size_t index, FILE *out)
{
    const fos_axis *axis = &base->axes[index];
    /* Enough digits to tell the points apart where the values lie far from 0. */
    int digits = 4 + (int)fmin(12, fmax(0, log10(fabs(axis->origin) / axis->unit)));
    fputs(base->names[index], out);
    if (base->input_widths[index] > 0)
        fprintf(out, "  (input width %.4g)", base->input_widths[index]);
    fputc('\n', out);
    for (size_t t = 0; t < base->variables[index].count; t++) {
        const term *shown = &base->variables[index].terms[t];
        if (!is_used(base, index, t))
            continue;
        fprintf(out, "     %-18s", base->variables[index].term_names[t]);
        for (size_t p = 0; p < base->logic.layout.points; p++)
            fprintf(out, "%s%.*g", p ? ", " : " ", digits, shown->points[p]);
        fputc('\n', out);
    }
}

void rulebase_describe_terms(const rulebase *base, size_t variables, FILE *out)
{
    for (size_t v = 0, shown = 0; v < variables; v++) {
        if (base->variables[v].crisp || base->variables[v].count == 0)
            continue;
        if (shown++ == 0)
            fprintf(out, "\nThe points of each term (set.%s):\n", base->logic.set.plugin->name);
        describe_variable(base, v, out);
    }
}

void rulebase_describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const rulebase *base = (const rulebase *)model;
    for (size_t r = 0; r < model->size.rules; r++)
        describe_rule(base, r, class_names, out);
    if (base->sharpness > 0)
        fprintf(out,
                "\nEach lead of %.2g in votes doubles the odds of one class against another.\n",
                M_LN2 / base->sharpness);
    rulebase_describe_terms(base, model->size.features, out);
}
