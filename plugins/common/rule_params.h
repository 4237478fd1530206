/* The rows of layer.fuzzy_rules' schema that learner.anfis offers too. */
#ifndef COMMON_RULE_PARAMS_H
#define COMMON_RULE_PARAMS_H

#include <foschia/plugin.h>

#define RULE_PARAMS(owner)                                                                         \
    FOS_INTEGER(owner, rules, 5, 1, 1024, "how many rules there are"),                             \
        FOS_INTEGER(owner, length, 3, 0, 65536,                                                    \
                    "the conditions of each rule; 0 gives it one on every input"),                 \
        FOS_INTEGER(owner, order, 1, 0, 1,                                                         \
                    "0 for constant consequents, or 1 for ones that are linear in every input"),   \
        FOS_NUMBER(owner, footprint, 0, 0, 2,                                                      \
                   "0 for type-1; or else each width starts uncertain by a factor of exp of "      \
                   "this either way, and that is learnt too")

#endif
