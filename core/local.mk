lib_LTLIBRARIES = core/libfoschia.la
core_libfoschia_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(FOS_DEFS_LDFLAGS)
core_libfoschia_la_LIBADD = lib/libcases.la lib/libmetrics.la lib/libnetwork.la lib/librules.la \
	lib/libsheet.la lib/libstore.la $(JANSSON_LIBS) $(XXHASH_LIBS)
core_libfoschia_la_SOURCES = \
	core/arena.c \
	core/class_weights.c \
	core/component.c \
	core/error.c \
	core/fit.c \
	core/image/colour.c \
	core/image/colour.h \
	core/image/geometry.c \
	core/image/geometry.h \
	core/image/image.c \
	core/image/marks.c \
	core/image/marks.h \
	core/image/paint.c \
	core/image/paint.h \
	core/image/region.c \
	core/image/values.c \
	core/names.c \
	core/noise.c \
	core/pages.h \
	core/random.c \
	core/read.c \
	core/registry.c \
	core/table.c \
	core/tasks.c \
	core/tiles.c

pkginclude_HEADERS = \
	core/include/foschia/base.h \
	core/include/foschia/candidates.h \
	core/include/foschia/clusterer.h \
	core/include/foschia/cohort.h \
	core/include/foschia/device.h \
	core/include/foschia/executor.h \
	core/include/foschia/extractor.h \
	core/include/foschia/filter.h \
	core/include/foschia/fitness.h \
	core/include/foschia/image.h \
	core/include/foschia/inference.h \
	core/include/foschia/layer.h \
	core/include/foschia/learner.h \
	core/include/foschia/moea.h \
	core/include/foschia/plugin.h \
	core/include/foschia/random.h \
	core/include/foschia/reader.h \
	core/include/foschia/registry.h \
	core/include/foschia/safetensors.h \
	core/include/foschia/segmenter.h \
	core/include/foschia/selector.h \
	core/include/foschia/set.h \
	core/include/foschia/store.h \
	core/include/foschia/table.h \
	core/include/foschia/tasks.h \
	core/include/foschia/transformer.h \
	core/include/foschia/vector.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = core/foschia.pc
