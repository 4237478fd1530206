C_TESTS += tests/moea/test_searches
