/* What a finished rule base needs of the evaluator, beyond what learners do. */
#ifndef CORE_RULES_EVALUATOR_H
#define CORE_RULES_EVALUATOR_H

#include <foschia/rules.h>

/* An evaluator for prediction: an unlabelled table, in its own order, on axes from training. */
fos_evaluator *evaluator_on_axes(const fos_logic *logic, const fos_table *table,
                                 const fos_axis *axes, size_t max_rules, fos_error *error);

/* A rule's planes. Those of the last `max_rules` rules stay valid. */
const float *evaluator_firing(fos_evaluator *evaluator, const fos_rule *rule);

/* A class's score for each row, valid until the next call. */
const float *evaluator_scores(fos_evaluator *evaluator, const fos_fired *rules, size_t count,
                              size_t class_index);

#endif
