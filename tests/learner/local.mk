
C_TESTS += tests/learner/test_rcs
tests_learner_test_rcs_SOURCES = tests/learner/test_rcs.c plugins/learner/rcs/genome.c \
	plugins/learner/rcs/race.c
tests_learner_test_rcs_CPPFLAGS = $(AM_CPPFLAGS)
tests_learner_test_rcs_LDADD = plugins/common/libfuzzy.la plugins/common/libthinning.la $(LDADD)
C_TESTS += tests/learner/test_forest tests/learner/test_logistic
EXTRA_DIST += tests/learner/models.h
C_TESTS += tests/learner/test_exfuzzy
C_TESTS += tests/learner/test_network_parts
tests_learner_test_network_parts_SOURCES = tests/learner/test_network_parts.c \
	plugins/common/training/augment.c plugins/learner/network/holdout.c
tests_learner_test_network_parts_CPPFLAGS = $(AM_CPPFLAGS)
C_TESTS += tests/learner/test_compact
C_TESTS += tests/learner/test_judge
tests_learner_test_judge_SOURCES = tests/learner/test_judge.c plugins/learner/compact/loss.c
tests_learner_test_judge_CPPFLAGS = $(AM_CPPFLAGS)
tests_learner_test_judge_LDADD = plugins/common/liborder.la $(LDADD)
C_TESTS += tests/learner/test_cox
tests_learner_test_cox_LDADD = plugins/common/libcox.la plugins/common/liborder.la $(LDADD)
C_TESTS += tests/learner/test_lasso
tests_learner_test_lasso_LDADD = plugins/common/libdesign.la $(LDADD)
