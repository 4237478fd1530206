/* How badly a rule base does on the training rows. */
#ifndef COMPACT_LOSS_H
#define COMPACT_LOSS_H

#include <foschia/rules.h>

/* A parent's and two children's, and one for a child before its weights were fitted. */
enum { KEPT_ODDS = 4 };

/* With more classes than this, their odds are added up in groups, and those in groups again. A move
 * leaves most of the sums as they were. */
enum { FEW_CLASSES = 16 };

/* A class's exp(sharpness x votes) on each row, under the rules that `key` stands for. */
typedef struct odds {
    uint64_t key;
    float *of_row;
} odds;

/* The arrays have a number for each row of the evaluator's view. */
typedef struct judge {
    fos_evaluator *evaluator;
    const fos_view *view;
    bool is_additive;  /* a class's votes are the sum of its own rules' firings times their genes */
    bool is_mean;      /* they are a mean of confidences, and so are probabilities already */
    double evidence;   /* how many independent rows of equal weight the rows are worth */
    double patients;   /* the same, if a patient's rows were copies of one */
    double blind_loss; /* of scores that are the classes' shares */
    float *say;        /* how much the row counts; they sum to 1 */
    uint32_t *patient; /* those of each class are numbered from 0 */
    odds (*kept)[KEPT_ODDS]; /* of each class, each group, and 1 over all; from the latest */
    const float *per_total;  /* 1 over the sum of the latest odds */
} judge;

/* The caller tests `arena->failed`. */
judge judge_new(fos_evaluator *evaluator, fos_arena *arena);

/* Finds each row's probabilities under the rules, for the functions below. The result is valid
 * until the evaluator's next call. */
const fos_fired *judge_hear(judge *self, const fos_rule *rules, size_t count, float sharpness);

/* The weighted mean over the rows. */
double judge_loss(const judge *self);

/* Writes how far each row's probability of the class is from the truth, times the row's say. */
void judge_misses(const judge *self, size_t class_index, float *misses);

/* How the loss falls as a class's log odds rise: by a rule's firing, and by 1 on every row. */
typedef struct slopes {
    float rule, everywhere;
    float rule_bend, joint_bend, everywhere_bend; /* the second derivatives */
} slopes;

slopes judge_slopes(const judge *self, const fos_fired *rule);

#endif
