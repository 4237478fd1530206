C_TESTS += tests/selector/test_cart tests/selector/test_selectors
tests_selector_test_cart_LDADD = plugins/common/libcart.la $(LDADD)
EXTRA_DIST += tests/selector/tables.h
