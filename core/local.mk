# The kernel, which is compiled without sight of lib/. lib/local.mk links it into libfoschia.
noinst_LTLIBRARIES += core/libkernel.la
core_libkernel_la_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/core/include $(JANSSON_CFLAGS)
core_libkernel_la_SOURCES = \
	core/arena.c \
	core/activity.c \
	core/caller.c \
	core/component.c \
	core/error.c \
	core/geometry.c \
	core/image.c \
	core/limits.c \
	core/machine.c \
	core/names.c \
	core/pixels.c \
	core/random.c \
	core/registry.c \
	core/table.c \
	core/tasks.c \
	core/tiles.c

pkginclude_HEADERS = \
	core/include/foschia/activity.h \
	core/include/foschia/base.h \
	core/include/foschia/caller.h \
	core/include/foschia/clusterer.h \
	core/include/foschia/cohort.h \
	core/include/foschia/executor.h \
	core/include/foschia/extractor.h \
	core/include/foschia/filter.h \
	core/include/foschia/image.h \
	core/include/foschia/inference.h \
	core/include/foschia/layer.h \
	core/include/foschia/machine.h \
	core/include/foschia/moea.h \
	core/include/foschia/perturbation.h \
	core/include/foschia/pages.h \
	core/include/foschia/plugin.h \
	core/include/foschia/random.h \
	core/include/foschia/reducer.h \
	core/include/foschia/registry.h \
	core/include/foschia/selector.h \
	core/include/foschia/set.h \
	core/include/foschia/space.h \
	core/include/foschia/suggestion.h \
	core/include/foschia/table.h \
	core/include/foschia/tasks.h \
	core/include/foschia/transformer.h \
	core/include/foschia/vector.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = core/foschia.pc
