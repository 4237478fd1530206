plugin_LTLIBRARIES += plugins/clusterer_cmeans.la
plugins_clusterer_cmeans_la_SOURCES = \
	plugins/clusterer/matching.c \
	plugins/clusterer/matching.h \
	plugins/clusterer/memberships.c \
	plugins/clusterer/memberships.h \
	plugins/clusterer/peers.c \
	plugins/clusterer/peers.h \
	plugins/clusterer/plugins.c \
	plugins/clusterer/procedure.c \
	plugins/clusterer/procedure.h \
	plugins/clusterer/sample.c \
	plugins/clusterer/sample.h \
	plugins/clusterer/sweep.c \
	plugins/clusterer/sweep.h \
	plugins/common/exponential.h
plugins_clusterer_cmeans_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_clusterer_cmeans_la_LIBADD = $(PLUGIN_LIBS)
