C_TESTS += tests/moea/test_ga
C_TESTS += tests/moea/test_searches
C_TESTS += tests/moea/test_anneal
C_TESTS += tests/moea/test_moead
tests_moea_test_moead_LDADD = plugins/moea/libsearch.la $(LDADD)
C_TESTS += tests/moea/test_spea2
tests_moea_test_spea2_LDADD = plugins/moea/libsearch.la $(LDADD)
