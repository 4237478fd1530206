/* Each condition has a price, which falls with the square root of the number of patients as the
 * chance gain of the best of many conditions does. Slices of one patient are no new evidence. */
#include "price.h"

#include <foschia/learner.h>

#include <math.h>

/* Of a condition, if there were one patient. */
#define PRICE 0.045

/* PRICE suits tables of up to USUAL_FEATURES. Among more, the best chance condition fits a few more
 * rows, so a condition must also save the loss of WIDE rows for each factor of e in features. */
#define USUAL_FEATURES 150
#define WIDE 2.5

/* A rare class's few rows weigh so much that a chance condition gains by fitting one of them. So a
 * condition must also save the loss of HEAVY / classes rows of the usual weight: for two balanced
 * classes, about one row of the rare one. */
#define HEAVY 4.0

/* In conditions: for each term of a condition's feature beyond the usual number, for a term that is
 * bounded on both sides, for a default, and for a class that has no rule. */
#define FINE 0.5
#define BAND 0.3
#define DEFAULT 0.5
#define SILENT 1.0

/* A rule for a class on which it seldom fires can hedge the loss, but misleads a reader. It pays
 * DOUBT for each unit of confidence that it lacks of TOLERANCE times its highest confidence. */
#define TOLERANCE 0.5
#define DOUBT 2.0

static double for_rare_class(const fos_table *training, const double *class_weights)
{
    double rows[FOS_MAX_CLASSES] = {0}, total = (double)training->rows, present = 0, excess = 0;
    for (size_t r = 0; r < training->rows; r++)
        present += rows[training->label[r]]++ == 0;
    if (!fos_has_rare_class(rows, training->classes))
        return 0;
    /* The mean weight of a row, when rows count by their weights, less the 1 of equal weights. */
    for (size_t c = 0; c < training->classes; c++)
        excess += rows[c] / total * class_weights[c] * (class_weights[c] - 1);
    return HEAVY / present * excess / total;
}

double price_of_condition(size_t patients, const fos_table *training, const double *class_weights)
{
    double excess = fmax(0, log((double)training->columns / USUAL_FEATURES));
    return PRICE / sqrt((double)patients) + WIDE * excess / (double)training->rows +
           for_rare_class(training, class_weights);
}

static double in_conditions(const encoding *code, const genome *of, const clause *priced)
{
    if (code->scales[priced->feature].crisp)
        return 1;
    int extra_terms = genome_tuning(code, of, priced->feature)->ruler.terms - USUAL_TERMS;
    return 1 + BAND * (priced->relation == FOS_IS) + FINE * (extra_terms > 0 ? extra_terms : 0);
}

static size_t silent_classes(const fos_view *view, const genome *of)
{
    bool spoken_for[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < of->count; r++)
        spoken_for[of->rules[r].consequent] = true;
    size_t silent = 0;
    for (size_t c = 0; c < view->table->classes; c++)
        silent += view->count[c] > 0 && !spoken_for[c];
    return silent;
}

static double doubt(const fos_fired *rule, size_t classes)
{
    float most = 0;
    for (size_t c = 0; c < classes; c++)
        most = fos_max(most, rule->confidence[c]);
    return DOUBT * fmax(0, TOLERANCE * most - rule->confidence[rule->consequent]);
}

double price_of(const encoding *code, const genome *of, const fos_fired *fired, double condition)
{
    double conditions = SILENT * (double)silent_classes(code->view, of), doubts = 0;
    for (size_t r = 0; r < of->count; r++) {
        for (size_t i = 0; i < of->rules[r].length; i++)
            conditions += in_conditions(code, of, &of->rules[r].clauses[i]);
        if (of->rules[r].length == 0)
            conditions += DEFAULT;
        doubts += doubt(&fired[r], code->view->table->classes);
    }
    return condition * conditions + doubts;
}
