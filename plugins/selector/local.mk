plugin_LTLIBRARIES += plugins/selector_fixed.la
plugins_selector_fixed_la_SOURCES = plugins/selector/fixed.c
plugins_selector_fixed_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_fixed_la_LIBADD = $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/libcart.la
plugins_common_libcart_la_SOURCES = \
	plugins/common/cart.c plugins/common/cart.h plugins/common/ranking.c plugins/common/ranking.h
plugins_common_libcart_la_LIBADD = plugins/common/liborder.la

plugin_LTLIBRARIES += plugins/selector_tree.la
plugins_selector_tree_la_SOURCES = plugins/selector/tree.c
plugins_selector_tree_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_tree_la_LIBADD = plugins/common/libcart.la $(PLUGIN_LIBS)
