core_libfoschia_la_SOURCES += core/sheet/decimal.c
core_libfoschia_la_SOURCES += core/sheet/decimal.h
core_libfoschia_la_SOURCES += core/sheet/layout.c
core_libfoschia_la_SOURCES += core/sheet/private.h
core_libfoschia_la_SOURCES += core/sheet/sheet.c
core_libfoschia_la_SOURCES += core/extraction/case.c
core_libfoschia_la_SOURCES += core/extraction/extraction.c
core_libfoschia_la_SOURCES += core/extraction/plan.c
core_libfoschia_la_SOURCES += core/extraction/private.h
lua_libbinding_la_SOURCES += lua/binding/sheets.c lua/binding/sheets.h

plugin_LTLIBRARIES += plugins/reader_keel.la
plugins_reader_keel_la_SOURCES = plugins/reader/keel.c plugins/reader/lines.h
plugins_reader_keel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reader_keel_la_LIBADD = $(PLUGIN_LIBS)

archivedir = $(moduledir)
if HAVE_ARCHIVE
archive_LTLIBRARIES = lua/foschia_archive.la
lua_foschia_archive_la_SOURCES = lua/archive.c
lua_foschia_archive_la_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
lua_foschia_archive_la_LDFLAGS = $(PLUGIN_LDFLAGS)
lua_foschia_archive_la_LIBADD = $(LUA_LIBS) $(ARCHIVE_LIBS)
endif

C_TESTS += tests/core/test_extraction tests/reader/test_keel tests/reader/test_table_fuzz

check_PROGRAMS += tests/data/serve
tests_data_serve_LDADD =
EXTRA_DIST += tests/lua/scans.lua
LUA_TESTS += tests/lua/clinical_spec.lua tests/lua/releases_spec.lua
LUA_TESTS += tests/lua/cohorts_spec.lua tests/lua/tables_spec.lua
core_libfoschia_la_SOURCES += core/sheet/words.h
EXTRA_DIST += bench/tables.lua bench/tables.py
