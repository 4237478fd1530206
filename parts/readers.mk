core_libfoschia_la_SOURCES += core/read.c
core_libfoschia_la_SOURCES += core/image/colour.c
core_libfoschia_la_SOURCES += core/image/colour.h
core_libfoschia_la_SOURCES += core/image/image.c
core_libfoschia_la_SOURCES += core/image/paint.c
core_libfoschia_la_SOURCES += core/image/paint.h
core_libfoschia_la_SOURCES += core/image/region.c

noinst_LTLIBRARIES += plugins/common/libhead.la
plugins_common_libhead_la_SOURCES = \
	plugins/common/distance.c plugins/common/distance.h \
	plugins/common/head.c plugins/common/head.h \
	plugins/common/resample.c plugins/common/resample.h \
	plugins/common/sample.c plugins/common/sample.h

plugin_LTLIBRARIES += plugins/extractor_context.la
plugins_extractor_context_la_SOURCES = \
	plugins/extractor/context/anatomy.c \
	plugins/extractor/context/anatomy.h \
	plugins/extractor/context/context.c \
	plugins/extractor/context/geometry.c \
	plugins/extractor/context/hull.c \
	plugins/extractor/context/hull.h \
	plugins/extractor/context/margin.c \
	plugins/extractor/context/measures.h \
	plugins/extractor/context/on_head.c \
	plugins/extractor/context/outline.c \
	plugins/extractor/context/patch.c \
	plugins/extractor/context/patch.h \
	plugins/extractor/context/picture.c \
	plugins/extractor/context/plugins.c \
	plugins/extractor/context/plugins.h \
	plugins/extractor/context/view.c \
	plugins/extractor/context/view.h \
	plugins/extractor/context/zones.c
plugins_extractor_context_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_context_la_LIBADD = plugins/common/libhead.la $(PLUGIN_LIBS)

C_TESTS += tests/extractor/test_context
tests_extractor_test_context_SOURCES = tests/extractor/test_context.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_context_LDADD = $(EXTRACTOR_TEST_LIBS)

C_TESTS += tests/extractor/test_context_numbers
tests_extractor_test_context_numbers_LDADD = plugins/common/libhead.la $(LDADD)

C_TESTS += tests/extractor/test_head
tests_extractor_test_head_SOURCES = tests/extractor/test_head.c \
	tests/extractor/heads.c tests/extractor/heads.h
tests_extractor_test_head_LDADD = $(EXTRACTOR_TEST_LIBS)
core_libfoschia_la_SOURCES += \
	core/image/geometry.c \
	core/image/geometry.h \
	core/image/marks.c \
	core/image/marks.h \
	core/image/values.c

C_TESTS += tests/extractor/test_context_volume
tests_extractor_test_context_volume_LDADD = $(EXTRACTOR_TEST_LIBS)

noinst_PROGRAMS += bench/reading
bench_reading_CPPFLAGS = $(AM_CPPFLAGS) -DBUILT_PLUGINS='"$(BUILT_PLUGINS)"'
bench_reading_LDADD = core/libfoschia.la $(JANSSON_LIBS)
EXTRA_DIST += bench/reading.py
LUA_TESTS += tests/lua/spacing_spec.lua
