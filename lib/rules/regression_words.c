/* A rule base for a number, in words. */
#include "regression.h"

#include <math.h>

/* Enough that rounding the numbers of a line moves its value by little on the output's axis. */
static int digits_of(const rulebase *base, const line *shown)
{
    double largest = fabs(shown->constant);
    for (size_t s = 0; s < shown->count; s++)
        largest = fmax(largest, fabs(shown->slopes[s] * base->axes[shown->variables[s]].origin));
    return 4 + (int)fmin(12, fmax(0, log10(largest / base->axes[output_of(base)].unit)));
}

static void describe_line(const rulebase *base, const line *shown, FILE *out)
{
    int digits = digits_of(base, shown);
    fprintf(out, "= %.*g", digits, shown->constant);
    for (size_t s = 0; s < shown->count; s++)
        fprintf(out, " %c %.*g * %s", shown->slopes[s] < 0 ? '-' : '+', digits,
                fabs(shown->slopes[s]), base->names[shown->variables[s]]);
}

static void describe_rule(const rulebase *base, size_t index, FILE *out)
{
    size_t output = output_of(base);
    rulebase_describe_conditions(base, index, out);
    fprintf(out, "%s %s ",
            base->rules[index].length    ? "     THEN"
            : base->model.size.rules > 1 ? " OTHERWISE"
                                         : " ALWAYS",
            base->names[output]);
    if (concludes_terms(base))
        fprintf(out, "is %s", base->variables[output].term_names[base->rules[index].consequent]);
    else
        describe_line(base, &base->regression->lines[index], out);
    fprintf(out, "  (weight %.2g, share %.1f%%)\n", base->weighed[index].weight,
            100 * base->weighed[index].support);
}

static void describe_hazard(const rulebase *base, size_t index, FILE *out)
{
    double ratio = exp(base->regression->lines[index].constant);
    rulebase_describe_conditions(base, index, out);
    if (base->rules[index].length)
        fprintf(out, "     THEN hazard ratio %.3g  (mean firing %.0f%%)\n", ratio,
                100 * base->weighed[index].support);
    else
        fprintf(out, " ALWAYS hazard ratio %.3g  (so that a typical training case has 1)\n", ratio);
}

void regression_describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    const rulebase *base = (const rulebase *)model;
    for (size_t r = 0; r < model->size.rules; r++)
        (base->regression->are_hazards ? describe_hazard : describe_rule)(base, r, out);
    rulebase_describe_terms(base, output_of(base) + 1, out);
}
