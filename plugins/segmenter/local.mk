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
