C_TESTS += tests/moea/test_ga
C_TESTS += tests/moea/test_searches
C_TESTS += tests/moea/test_anneal
