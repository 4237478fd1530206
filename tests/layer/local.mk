C_TESTS += tests/layer/test_convolution
tests_layer_test_convolution_LDADD = plugins/layer/libforms.la $(LDADD)
