plugin_LTLIBRARIES += plugins/layer_add.la
plugins_layer_add_la_SOURCES = plugins/layer/add.c plugins/layer/spans.h
plugins_layer_add_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_add_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_average_pool.la
plugins_layer_average_pool_la_SOURCES = plugins/layer/average_pool.c plugins/layer/spans.h
plugins_layer_average_pool_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_average_pool_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_batch_norm.la
plugins_layer_batch_norm_la_SOURCES = plugins/layer/batch_norm.c plugins/layer/spans.h
plugins_layer_batch_norm_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_batch_norm_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_concatenate.la
plugins_layer_concatenate_la_SOURCES = plugins/layer/concatenate.c plugins/layer/spans.h
plugins_layer_concatenate_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_concatenate_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_cross_entropy_dice.la
plugins_layer_cross_entropy_dice_la_SOURCES = \
	plugins/common/exponential.h plugins/layer/cross_entropy_dice.c plugins/layer/spans.h
plugins_layer_cross_entropy_dice_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_cross_entropy_dice_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_dense.la
plugins_layer_dense_la_SOURCES = plugins/layer/dense.c plugins/layer/spans.h
plugins_layer_dense_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_dense_la_LIBADD = plugins/layer/libforms.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_dropout.la
plugins_layer_dropout_la_SOURCES = plugins/layer/dropout.c plugins/layer/spans.h
plugins_layer_dropout_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_dropout_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_fuzzy_rules.la
plugins_layer_fuzzy_rules_la_SOURCES = \
	plugins/common/rule_params.h \
	plugins/layer/fuzzy_rules/fuzzy_rules.c plugins/layer/fuzzy_rules/rules.h \
	plugins/layer/fuzzy_rules/start.c plugins/layer/fuzzy_rules/words.c
plugins_layer_fuzzy_rules_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_fuzzy_rules_la_LIBADD = plugins/layer/libforms.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_group_norm.la
plugins_layer_group_norm_la_SOURCES = plugins/layer/group_norm.c plugins/layer/spans.h
plugins_layer_group_norm_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_group_norm_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_leaky_relu.la
plugins_layer_leaky_relu_la_SOURCES = plugins/layer/leaky_relu.c plugins/layer/spans.h
plugins_layer_leaky_relu_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_leaky_relu_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_max_pool.la
plugins_layer_max_pool_la_SOURCES = \
	plugins/layer/fetch.h plugins/layer/max_pool.c plugins/layer/spans.h
plugins_layer_max_pool_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_max_pool_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_relu.la
plugins_layer_relu_la_SOURCES = plugins/layer/relu.c plugins/layer/spans.h
plugins_layer_relu_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_relu_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_softmax_cross_entropy.la
plugins_layer_softmax_cross_entropy_la_SOURCES = plugins/layer/softmax_cross_entropy.c
plugins_layer_softmax_cross_entropy_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_softmax_cross_entropy_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_squared_error.la
plugins_layer_squared_error_la_SOURCES = plugins/layer/squared_error.c
plugins_layer_squared_error_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_squared_error_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/layer_upsample.la
plugins_layer_upsample_la_SOURCES = plugins/layer/upsample.c plugins/layer/spans.h
plugins_layer_upsample_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_upsample_la_LIBADD = $(PLUGIN_LIBS)

include plugins/layer/convolution/local.mk
