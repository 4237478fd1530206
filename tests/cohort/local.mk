C_TESTS += tests/cohort/test_cohorts
