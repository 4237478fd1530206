plugin_LTLIBRARIES += plugins/inference_max_matching.la
plugins_inference_max_matching_la_SOURCES = plugins/inference/max_matching.c
plugins_inference_max_matching_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_max_matching_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_dominance.la
plugins_inference_dominance_la_SOURCES = plugins/inference/dominance.c
plugins_inference_dominance_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_dominance_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_weighted_vote.la
plugins_inference_weighted_vote_la_SOURCES = plugins/inference/weighted_vote.c
plugins_inference_weighted_vote_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_weighted_vote_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_karnik_mendel.la
plugins_inference_karnik_mendel_la_SOURCES = plugins/inference/karnik_mendel.c
plugins_inference_karnik_mendel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_karnik_mendel_la_LIBADD = plugins/common/libfuzzy.la \
	plugins/common/libswitch.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_type_reduction.la
plugins_inference_type_reduction_la_SOURCES = plugins/inference/type_reduction.c
plugins_inference_type_reduction_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_type_reduction_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_max_min.la
plugins_inference_max_min_la_SOURCES = plugins/inference/max_min.c
plugins_inference_max_min_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_max_min_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/inference_mamdani.la
plugins_inference_mamdani_la_SOURCES = plugins/inference/mamdani.c
plugins_inference_mamdani_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_mamdani_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)
