/* Tables and models for the tests of learners. */
#ifndef TESTS_LEARNER_MODELS_H
#define TESTS_LEARNER_MODELS_H

#include "../support.h"

#include "conformance/models.h"

#include <foschia/metrics.h>

#include <stdlib.h>
#include <string.h>

static inline const fos_learner *api_of(const fos_component *learner)
{
    return learner->plugin->api;
}

#endif
