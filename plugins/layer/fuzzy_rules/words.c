/* The rules in words, in the units of the inputs as they were measured. */
#include "rules.h"

#include <foschia/table.h>

#include <math.h>
#include <stdlib.h>

enum { SLOPES_SHOWN = 3 };

typedef struct telling {
    const layout *shape;
    parts tensors;
    const fos_layer_terms *terms;
    FILE *out;
} telling;

static const char *level_of(double standard_score)
{
    static const char *const levels[][2] = {{"low", "high"}, {"very low", "very high"}};
    double distance = fabs(standard_score);
    return distance < 0.5 ? "medium" : levels[distance >= 1.5][standard_score > 0];
}

const char *term_of(const fos_layer_input *input, double score)
{
    if (!input->category)
        return input->is_measured ? level_of(score) : "near";
    double centre = input->mean + input->deviation * score;
    return centre < 1.0 / 3 ? "not " : centre < 2.0 / 3 ? "perhaps " : "";
}

/* To so many significant digits, in such a way that "%.15g" writes 31100 and not 3.11e+04. */
static double rounded(double value, int digits)
{
    char text[40];
    snprintf(text, sizeof text, "%.*e", digits - 1, value);
    return strtod(text, NULL);
}

/* With enough digits to show differences of a hundredth of `scale`, however far from 0 it lies. */
static double placed(double value, double scale)
{
    return rounded(value, 3 + (int)fmin(12, fmax(0, ceil(log10(fabs(value) / scale)))));
}

static void tell_condition(const telling *self, size_t condition)
{
    const fos_layer_input *input =
        &self->terms->inputs[input_of(self->shape, &self->tensors, condition)];
    double score = self->tensors.of[CENTRE][condition];
    double centre = input->mean + input->deviation * score;
    double width = input->deviation * exp((double)self->tensors.of[LOG_WIDTH][condition]);
    fprintf(self->out, "%s is %s%s", input->name, term_of(input, score),
            input->category ? input->category : "");
    fprintf(self->out, input->is_measured ? "  (%.15g, width " : " %.15g  (width ",
            placed(centre, width));
    double blur = exp((double)footprint_of(self->shape, &self->tensors, condition));
    if (self->shape->has[FOOTPRINT])
        fprintf(self->out, "%.15g to ", rounded(width / blur, 3));
    fprintf(self->out, "%.15g)\n", rounded(width * blur, 3));
}

/* What a rule says where its conditions are met in full, and the other inputs are at 0. */
static double said_at_centre(const telling *self, size_t rule, size_t output)
{
    const layout *shape = self->shape;
    size_t unit = rule * shape->outputs + output;
    double said = self->tensors.of[BIAS][unit];
    for (size_t i = rule * shape->length; shape->has[SLOPE] && i < (rule + 1) * shape->length; i++)
        said += (double)self->tensors.of[CENTRE][i] *
                self->tensors.of[SLOPE][unit * shape->inputs + input_of(shape, &self->tensors, i)];
    return said;
}

/* Only differences between classes matter, so a class's slope is taken against the others' mean. */
static double slope_of(const telling *self, size_t rule, size_t output, size_t input)
{
    const layout *shape = self->shape;
    const float *slopes = self->tensors.of[SLOPE] + rule * shape->outputs * shape->inputs + input;
    double others = 0;
    for (size_t c = 0; self->terms->classes && c < shape->outputs; c++)
        others += c == output ? 0 : slopes[c * shape->inputs] / (double)(shape->outputs - 1);
    return slopes[output * shape->inputs] - others;
}

/* The steepest slopes, each of which is times `scale`. */
static void tell_slopes(const telling *self, size_t rule, size_t output, double scale)
{
    size_t shown[SLOPES_SHOWN], count = 0, inputs = self->shape->inputs;
    for (; self->shape->has[SLOPE] && count < SLOPES_SHOWN && count < inputs; count++) {
        double steepest = -1;
        for (size_t i = 0; i < inputs; i++) {
            bool is_shown = false;
            for (size_t s = 0; s < count; s++)
                is_shown |= shown[s] == i;
            if (!is_shown && fabs(slope_of(self, rule, output, i)) > steepest) {
                steepest = fabs(slope_of(self, rule, output, i));
                shown[count] = i;
            }
        }
        const fos_layer_input *input = &self->terms->inputs[shown[count]];
        fprintf(self->out, "%s%+.15g %s%s%s", count ? ", " : "          slopes: ",
                rounded(scale * slope_of(self, rule, output, shown[count]), 3), input->name,
                input->category ? " = " : "", input->category ? input->category : "");
    }
    if (count && count < inputs)
        fprintf(self->out, ", and %zu smaller", inputs - count);
    fputs(count ? "\n" : "", self->out);
}

static void tell_class(const telling *self, size_t rule)
{
    double scores[FOS_MAX_CLASSES] = {0}, total = 0;
    size_t best = 0;
    for (size_t c = 0; c < self->shape->outputs; c++) {
        scores[c] = said_at_centre(self, rule, c);
        best = scores[c] > scores[best] ? c : best;
    }
    for (size_t c = 0; c < self->shape->outputs; c++)
        total += exp(scores[c] - scores[best]);
    fprintf(self->out, "     THEN %s  (%.0f%%)\n", self->terms->classes[best], 100 / total);
    tell_slopes(self, rule, best, 1);
}

static void tell_numbers(const telling *self, size_t rule)
{
    for (size_t c = 0; c < self->shape->outputs; c++) {
        const fos_layer_input *output = &self->terms->outputs[c];
        fprintf(self->out, "     %s %s is %.15g\n", c ? "AND " : "THEN", output->name,
                placed(output->mean + output->deviation * said_at_centre(self, rule, c),
                       output->deviation));
        tell_slopes(self, rule, c, output->deviation);
    }
}

fos_layer_size rules_describe(const void *params, const fos_layer_plan *plan, float *const *tensors,
                              const fos_layer_terms *terms, FILE *out)
{
    (void)params;
    const layout *shape = plan->state;
    telling self = {shape, parts_of(shape, tensors), terms, out};
    for (size_t r = 0; r < shape->rules; r++) {
        fprintf(out, "R%-3zu", r + 1);
        for (size_t k = 0; k < shape->length; k++) {
            fputs(k ? "     AND " : " IF  ", out);
            tell_condition(&self, r * shape->length + k);
        }
        (terms->classes ? tell_class : tell_numbers)(&self, r);
    }
    fputs("\nEach condition is a Gaussian, with its centre and width.\n", out);
    if (shape->has[SLOPE])
        fprintf(out, "THEN holds at a rule's centre, with other inputs at %s.\n",
                terms->inputs->is_measured ? "their means. Slopes are per standard deviation"
                                           : "0");
    return (fos_layer_size){shape->rules, shape->rules * shape->length,
                            shape->has[SLOPE] * shape->rules * shape->outputs * shape->inputs};
}
