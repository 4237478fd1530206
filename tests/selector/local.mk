C_TESTS += tests/selector/test_cart tests/selector/test_selectors
tests_selector_test_cart_LDADD = plugins/common/libcart.la $(LDADD)
EXTRA_DIST += tests/selector/tables.h
C_TESTS += tests/learner/test_lasso
tests_learner_test_lasso_LDADD = plugins/common/libdesign.la $(LDADD)
