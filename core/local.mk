lib_LTLIBRARIES = core/libfoschia.la
core_libfoschia_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(FOS_DEFS_LDFLAGS)
core_libfoschia_la_LIBADD = $(JANSSON_LIBS) $(XXHASH_LIBS)
core_libfoschia_la_SOURCES = \
	core/arena.c \
	core/component.c \
	core/error.c \
	core/image.c \
	core/names.c \
	core/random.c \
	core/registry.c \
	core/table.c \
	core/tasks.c

pkginclude_HEADERS = \
	core/include/foschia/base.h \
	core/include/foschia/cohort.h \
	core/include/foschia/extractor.h \
	core/include/foschia/image.h \
	core/include/foschia/moea.h \
	core/include/foschia/plugin.h \
	core/include/foschia/random.h \
	core/include/foschia/reader.h \
	core/include/foschia/registry.h \
	core/include/foschia/selector.h \
	core/include/foschia/sheet.h \
	core/include/foschia/table.h \
	core/include/foschia/tasks.h \
	core/include/foschia/vector.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = core/foschia.pc
