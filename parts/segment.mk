noinst_LTLIBRARIES += plugins/common/libbrain.la
plugins_common_libbrain_la_SOURCES = \
	plugins/common/brain.c plugins/common/brain.h \
	plugins/common/canvas.c plugins/common/canvas.h \
	plugins/common/enhancement.c plugins/common/enhancement.h
plugins_common_libbrain_la_LIBADD = plugins/common/libhead.la

plugin_LTLIBRARIES += plugins/filter_enhance.la
plugins_filter_enhance_la_SOURCES = plugins/filter/enhance.c
plugins_filter_enhance_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_filter_enhance_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/filter_strip.la
plugins_filter_strip_la_SOURCES = plugins/filter/strip.c
plugins_filter_strip_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_filter_strip_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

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

plugin_LTLIBRARIES += plugins/segmenter_fuzzy.la
plugins_segmenter_fuzzy_la_SOURCES = \
	plugins/segmenter/blobs.c \
	plugins/segmenter/choice.c \
	plugins/segmenter/fuzzy.c \
	plugins/segmenter/guide.c \
	plugins/segmenter/midline.c \
	plugins/segmenter/midline.h \
	plugins/segmenter/outline.c \
	plugins/segmenter/series.h \
	plugins/segmenter/shading.c \
	plugins/segmenter/shading.h
plugins_segmenter_fuzzy_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_segmenter_fuzzy_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

pkginclude_HEADERS += core/include/foschia/segmentation.h
core_libfoschia_la_SOURCES += core/segmentation/planes.c core/segmentation/planes.h \
	core/segmentation/segmentation.c
lua_libbinding_la_SOURCES += lua/binding/clusters.c lua/binding/outlines.c lua/binding/outlines.h \
	lua/binding/requests.c lua/binding/requests.h \
	lua/binding/segmentation.c lua/binding/segmentation.h

noinst_PROGRAMS += bench/clustering
bench_clustering_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_clustering_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/clustering.py bench/segmentation.py

C_TESTS += tests/segmentation/test_clusterers
C_TESTS += tests/segmentation/test_memberships
tests_segmentation_test_memberships_SOURCES = tests/segmentation/test_memberships.c \
	plugins/clusterer/memberships.c
tests_segmentation_test_memberships_CPPFLAGS = $(AM_CPPFLAGS)
C_TESTS += tests/segmentation/test_filters
tests_segmentation_test_filters_LDADD = plugins/common/libbrain.la $(LDADD)
C_TESTS += tests/segmentation/test_segmenters
EXTRA_DIST += tests/segmentation/scans.h tests/lua/lesions.lua
LUA_TESTS += tests/lua/segmentation_spec.lua tests/lua/clustering_spec.lua
