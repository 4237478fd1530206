C_TESTS += tests/rules/test_evaluator tests/rules/test_rulebase tests/rules/test_written
EXTRA_DIST += tests/rules/examples.h
