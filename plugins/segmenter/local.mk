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

plugin_LTLIBRARIES += plugins/segmenter_network.la
plugins_segmenter_network_la_SOURCES = \
	plugins/segmenter/network/album.c plugins/segmenter/network/album.h \
	plugins/segmenter/network/finding.c \
	plugins/segmenter/network/learning.c \
	plugins/segmenter/network/network.c plugins/segmenter/network/network.h \
	plugins/segmenter/network/pieces.c plugins/segmenter/network/pieces.h \
	plugins/segmenter/network/planes.c plugins/segmenter/network/planes.h \
	plugins/segmenter/network/views.c plugins/segmenter/network/views.h
plugins_segmenter_network_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_segmenter_network_la_LIBADD = \
	plugins/common/libhead.la plugins/common/libtraining.la $(PLUGIN_LIBS)
