
C_TESTS += tests/learner/test_rcs
tests_learner_test_rcs_SOURCES = tests/learner/test_rcs.c plugins/learner/rcs/genome.c
tests_learner_test_rcs_CPPFLAGS = $(AM_CPPFLAGS)
tests_learner_test_rcs_LDADD = plugins/common/libfuzzy.la $(LDADD)
