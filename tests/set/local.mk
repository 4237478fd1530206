C_TESTS += tests/set/test_sets
EXTRA_DIST += tests/set/sets.h
