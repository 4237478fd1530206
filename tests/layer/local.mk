C_TESTS += tests/layer/test_convolution
tests_layer_test_convolution_LDADD = plugins/layer/libforms.la $(LDADD)

check_LTLIBRARIES += tests/layer/libtwins.la
tests_layer_libtwins_la_SOURCES = tests/layer/twins.c tests/layer/twins.h

C_TESTS += tests/layer/test_layers
tests_layer_test_layers_LDADD = tests/layer/libtwins.la plugins/layer/libforms.la $(LDADD)

C_TESTS += tests/layer/test_executor
tests_layer_test_executor_SOURCES = \
	tests/layer/graphs.c \
	tests/layer/graphs.h \
	tests/layer/test_executor.c
tests_layer_test_executor_LDADD = tests/layer/libtwins.la $(LDADD)
