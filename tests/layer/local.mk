C_TESTS += tests/layer/test_convolution
tests_layer_test_convolution_LDADD = plugins/layer/libforms.la $(LDADD)

check_LTLIBRARIES += tests/layer/libtwins.la
tests_layer_libtwins_la_SOURCES = \
	tests/layer/graphs.c tests/layer/graphs.h tests/layer/twins.c tests/layer/twins.h

C_TESTS += tests/layer/test_layers
tests_layer_test_layers_LDADD = tests/layer/libtwins.la plugins/layer/libforms.la $(LDADD)

C_TESTS += tests/layer/test_engine
tests_layer_test_engine_LDADD = tests/layer/libtwins.la $(LDADD)

C_TESTS += tests/layer/test_decoder
tests_layer_test_decoder_LDADD = tests/layer/libtwins.la $(LDADD)

C_TESTS += tests/layer/test_device
tests_layer_test_device_LDADD = tests/layer/libtwins.la $(LDADD)

check_LTLIBRARIES += tests/layer/extra_layers.la
tests_layer_extra_layers_la_SOURCES = tests/layer/extra_layers.c
tests_layer_extra_layers_la_LDFLAGS = $(STRANGER_LDFLAGS)
tests_layer_extra_layers_la_LIBADD = $(PLUGIN_LIBS)

C_TESTS += tests/layer/test_contract
tests_layer_test_contract_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"' \
	-DEXTRA_LAYERS='"$(abs_builddir)/tests/layer/.libs/extra_layers.so"'
tests_layer_test_contract_LDADD = tests/layer/libtwins.la $(LDADD)
EXTRA_tests_layer_test_contract_DEPENDENCIES = tests/layer/extra_layers.la
