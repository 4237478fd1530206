plugin_LTLIBRARIES += plugins/candidates_fuzzy_tree.la
plugins_candidates_fuzzy_tree_la_SOURCES = plugins/candidates/fuzzy_tree.c
plugins_candidates_fuzzy_tree_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_candidates_fuzzy_tree_la_LIBADD = $(PLUGIN_LIBS)

