plugin_LTLIBRARIES += plugins/inference_max_matching.la
plugins_inference_max_matching_la_SOURCES = plugins/inference/max_matching.c
plugins_inference_max_matching_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_inference_max_matching_la_LIBADD = $(PLUGIN_LIBS)

