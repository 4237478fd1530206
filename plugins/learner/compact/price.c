/* A condition must save more loss than the best of many chance conditions would. That is a few
 * rows' worth, and grows with the logarithm of the number of features. Slices of one patient, and
 * the heavy rows of a rare class, are less evidence than their number says (loss.c). On a large
 * table nearly any condition passes that test, so each also costs a little for the reading. */
#include "price.h"

#include <math.h>

/* A condition costs the loss of CHANCE + WIDE ln(features) rows, and READING more. */
#define CHANCE 0.7
#define WIDE 0.3
#define READING 0.0012

/* A squared weight costs the loss of so many rows, which keeps scores from 0 and 1. */
#define RIDGE 0.015

/* On pure noise, each condition that was searched for and tuned flatters the training loss by up to
 * that of LUCK + WIDE_LUCK ln(features) rows. On most tables it is a share of that. */
#define LUCK 1.5
#define WIDE_LUCK 1.2
#define USUAL_LUCK 0.5
#define LEAST_SHRINKAGE 0.2

/* In conditions: for a rule, for each term of a condition's feature beyond the usual number, for a
 * term that is bounded on both sides, and for a class that has no rule. */
#define RULE 0.5
#define FINE 0.5
#define BAND 0.3
#define SILENT 1.0

/* A rule for a class on which it seldom fires can hedge the loss, but misleads a reader. It pays
 * DOUBT for each unit of confidence that it lacks of TOLERANCE times its highest confidence. */
#define TOLERANCE 0.5
#define DOUBT 2.0

prices prices_for(const judge *by, double parsimony)
{
    double chance = (CHANCE + WIDE * log((double)by->view->table->columns)) / by->evidence;
    return (prices){parsimony * (chance + READING), parsimony * READING, RIDGE / by->evidence};
}

/* In rows. */
static double luck_of(const judge *by, const genome *of)
{
    return of->conditions * (LUCK + WIDE_LUCK * log((double)by->view->table->columns));
}

/* Luck needs noise to fit, so there is less of it where the classes can be told apart. */
double loss_to_expect(const judge *by, const genome *of, double attainable)
{
    return judge_loss(by) + sqrt(attainable / by->blind_loss) * luck_of(by, of) / by->patients;
}

/* The share of the gain that is not luck, as in van Houwelingen and le Cessie's heuristic. The more
 * noise, the more luck: its share s is the root of the loss to expect over the blind loss, as
 * above, and that loss is the training loss plus s times the most luck. */
double shrinkage_of(const judge *by, const genome *of)
{
    double blind = fmax(by->blind_loss, 1e-9), loss = fmax(judge_loss(by), 0);
    double luck = luck_of(by, of) / by->evidence, gain = fmax(blind - loss, 1e-9);
    double share = (luck + sqrt(luck * luck + 4 * blind * loss)) / (2 * blind);
    return fmax(1 - fmin(fmax(share, USUAL_LUCK), 1) * luck / gain, LEAST_SHRINKAGE);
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

double doubt_of(const fos_fired *rule, size_t classes)
{
    double lack =
        TOLERANCE * fos_highest_confidence(rule, classes) - rule->confidence[rule->consequent];
    return lack > 0 ? DOUBT * lack : 0;
}

double price_of(const encoding *code, const genome *of, const fos_fired *fired, prices at)
{
    double conditions = SILENT * (double)silent_classes(code->view, of), doubts = 0, squares = 0;
    for (size_t r = 0; r < of->count; r++) {
        for (size_t i = 0; i < of->rules[r].length; i++)
            conditions += in_conditions(code, of, &of->rules[r].clauses[i]);
        if (of->rules[r].length == 0)
            continue;
        double weight = of->sharpness * fired[r].weight;
        conditions += RULE;
        squares += weight * weight;
        doubts += doubt_of(&fired[r], code->view->table->classes);
    }
    return at.condition * conditions + at.ridge * squares + doubts;
}
