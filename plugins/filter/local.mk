plugin_LTLIBRARIES += plugins/filter_enhance.la
plugins_filter_enhance_la_SOURCES = plugins/filter/enhance.c
plugins_filter_enhance_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_filter_enhance_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/filter_strip.la
plugins_filter_strip_la_SOURCES = plugins/filter/strip.c
plugins_filter_strip_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_filter_strip_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)
