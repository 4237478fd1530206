plugin_LTLIBRARIES += plugins/selector_fixed.la
plugins_selector_fixed_la_SOURCES = plugins/selector/fixed.c
plugins_selector_fixed_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_fixed_la_LIBADD = $(PLUGIN_LIBS)
