noinst_LTLIBRARIES += lua/libbinding.la
lua_libbinding_la_LIBADD = conformance/libconformance.la lua/libscript.la lib/libprofile.la \
	core/libfoschia.la $(LUA_LIBS) $(JANSSON_LIBS) $(XXHASH_LIBS) \
	$(UTF8PROC_LIBS) $(DEFLATE_LIBS)
lua_libbinding_la_SOURCES = \
	lua/binding/arrays.c \
	lua/binding/arrays.h \
	lua/binding/binding.c \
	lua/binding/binding.h \
	lua/binding/callers.c \
	lua/binding/callers.h \
	lua/binding/cases/clusters.c \
	lua/binding/cases/contours.c \
	lua/binding/cases/contours.h \
	lua/binding/cases/extraction.c \
	lua/binding/cases/images.c \
	lua/binding/cases/images.h \
	lua/binding/cases/inspection.c \
	lua/binding/cases/lookalikes.c \
	lua/binding/cases/maps.c \
	lua/binding/cases/outlines.c \
	lua/binding/cases/outlines.h \
	lua/binding/cases/overlays.c \
	lua/binding/cases/png_writer.c \
	lua/binding/cases/png_writer.h \
	lua/binding/cases/requests.c \
	lua/binding/cases/requests.h \
	lua/binding/cases/segmentation.c \
	lua/binding/cases/source.c \
	lua/binding/cases/views.c \
	lua/binding/cases/views.h \
	lua/binding/components.c \
	lua/binding/conformance.c \
	lua/binding/csv.c \
	lua/binding/estimates.c \
	lua/binding/executors.c \
	lua/binding/fingerprints.c \
	lua/binding/influence.c \
	lua/binding/json.c \
	lua/binding/models.c \
	lua/binding/matching.c \
	lua/binding/packed.c \
	lua/binding/packed.h \
	lua/binding/parcels.c \
	lua/binding/perturbations.c \
	lua/binding/plain.c \
	lua/binding/profiles.c \
	lua/binding/reasons.c \
	lua/binding/resources.c \
	lua/binding/scores.c \
	lua/binding/scripts.c \
	lua/binding/sheets.c \
	lua/binding/system.c \
	lua/binding/tables.c \
	lua/binding/tallies.c \
	lua/binding/terms.c \
	lua/binding/transfer.h \
	lua/binding/transformers.c \
	lua/binding/workers.c

# The plugins that run a Lua file. Their sources are here, since no ordinary plugin sees Lua.
noinst_LTLIBRARIES += lua/libscript.la
lua_libscript_la_SOURCES = lua/script.c lua/script.h

plugin_LTLIBRARIES += plugins/extractor_lua.la
plugins_extractor_lua_la_SOURCES = lua/extractor.c
plugins_extractor_lua_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_lua_la_LIBADD = lua/libscript.la $(PLUGIN_LIBS) $(LUA_LIBS)

plugin_LTLIBRARIES += plugins/fitness_lua.la
plugins_fitness_lua_la_SOURCES = lua/fitness.c
plugins_fitness_lua_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_fitness_lua_la_LIBADD = lua/libscript.la $(PLUGIN_LIBS) $(LUA_LIBS)

plugin_LTLIBRARIES += plugins/set_lua.la
plugins_set_lua_la_SOURCES = lua/set.c
plugins_set_lua_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_lua_la_LIBADD = $(PLUGIN_LIBS)

# Not plugins, so they lie apart from those.
moduledir = $(pkglibdir)/lua
module_LTLIBRARIES =
if HAVE_CURL
module_LTLIBRARIES += lua/foschia_download.la
lua_foschia_download_la_SOURCES = lua/download.c
lua_foschia_download_la_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
lua_foschia_download_la_LDFLAGS = $(PLUGIN_LDFLAGS)
lua_foschia_download_la_LIBADD = $(LUA_LIBS) $(CURL_LIBS)
endif

if HAVE_ARCHIVE
module_LTLIBRARIES += lua/foschia_archive.la
lua_foschia_archive_la_SOURCES = lua/archive.c
lua_foschia_archive_la_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
lua_foschia_archive_la_LDFLAGS = $(PLUGIN_LDFLAGS)
lua_foschia_archive_la_LIBADD = $(LUA_LIBS) $(ARCHIVE_LIBS)
endif

# The command is built twice. This one is a real program, not a libtool wrapper, and runs from any
# folder on the source tree's Lua and the build tree's plugins.
noinst_PROGRAMS += foschia
foschia_SOURCES = lua/crash.c lua/crash.h lua/main.c lua/places.c lua/places.h
foschia_CPPFLAGS = $(AM_CPPFLAGS) -DCOMMAND_FOLDER='"$(abs_builddir)"' \
	-DPLUGIN_FOLDER='"$(BUILT_PLUGINS)"' -DLUA_FOLDER='"$(abs_srcdir)/lua"' \
	-DMODULE_FOLDER='"$(abs_builddir)/lua/.libs"' -DDATA_FOLDER='"$(abs_srcdir)"' \
	-DPKGCONFIG_FOLDER='"$(abs_builddir)/core"'
foschia_LDFLAGS = -no-install
foschia_LDADD = lua/libbinding.la

# Where a stock Lua looks, if the prefix is one of its own.
luadir = $(datadir)/lua/5.4
luaexecdir = $(libdir)/lua/5.4/foschia
# The same folders from libdir; see m4/fos_places.m4.
INSTALLED_PLACES = $(AM_CPPFLAGS) -DCOMMAND_FOLDER='"$(LIB_TO_BIN)"' \
	-DPLUGIN_FOLDER='"$(PACKAGE)"' -DLUA_FOLDER='"$(LIB_TO_DATA)/lua/5.4"' \
	-DMODULE_FOLDER='"$(PACKAGE)/lua"' -DDATA_FOLDER='"$(LIB_TO_DATA)/$(PACKAGE)"' \
	-DPKGCONFIG_FOLDER='"pkgconfig"'
FROM_ORIGIN = -Wl,-rpath,'$$ORIGIN'

bin_PROGRAMS = installed/foschia
installed_foschia_SOURCES = lua/crash.c lua/main.c lua/places.c
installed_foschia_CPPFLAGS = $(INSTALLED_PLACES)
installed_foschia_LDFLAGS = $(FROM_ORIGIN)/$(BIN_TO_LIB)
installed_foschia_LDADD = lua/libbinding.la

luaexec_LTLIBRARIES = installed/native.la
installed_native_la_SOURCES = lua/module.c lua/places.c
installed_native_la_CPPFLAGS = $(INSTALLED_PLACES)
installed_native_la_LDFLAGS = $(PLUGIN_LDFLAGS) $(FROM_ORIGIN)/../../..
installed_native_la_LIBADD = lua/libbinding.la

# The command writes these, from its parser and the schemas of the plugins that were built.
HELP = FOSCHIA_PLUGIN_PATH= FOSCHIA_EXECUTOR=none ./foschia help --format
HELP_INPUTS = foschia$(EXEEXT) $(plugin_LTLIBRARIES) $(srcdir)/lua/foschia/cli/*.lua \
	$(srcdir)/lua/foschia/cli/commands/*.lua $(srcdir)/lua/foschia/cli/reference/*.lua
annotationsdir = $(pkgdatadir)/types
if NATIVE
nodist_annotations_DATA = installed/plugins.lua
nodist_man1_MANS = installed/foschia.1
endif
CLEANFILES += installed/plugins.lua installed/foschia.1

installed/plugins.lua: $(HELP_INPUTS)
	$(AM_V_GEN)$(MKDIR_P) installed && $(HELP) annotations >$@.new && mv $@.new $@

installed/foschia.1: $(HELP_INPUTS)
	$(AM_V_GEN)$(MKDIR_P) installed && $(HELP) man >$@.new && mv $@.new $@

.PHONY: reference
reference: $(HELP_INPUTS)
	$(AM_V_GEN)$(HELP) markdown >reference.new && mv reference.new $(srcdir)/docs/reference.md

# A cross build cannot run the command, and the library works without bytecode.
if NATIVE
COMPILE_LUA = FOSCHIA_PLUGIN_PATH= FOSCHIA_EXECUTOR=none ./foschia run $(srcdir)/lua/compile.lua \
	from='$(srcdir)/lua'
else
COMPILE_LUA = :
endif
EXTRA_DIST += lua/compile.lua

all-local: foschia$(EXEEXT) $(plugin_LTLIBRARIES)
	$(AM_V_at)$(COMPILE_LUA) into=lua/.libs/compiled

# Whole folders are distributed and installed, so a new file in one needs no entry. Each row is a
# folder of the source, where its files go, and what to take from it.
EXTRA_DIST += lua/foschia.lua lua/foschia lua/types recipes templates
# Of plugins/, only the companions and the templates.
PLUGIN_FILES = plugins '(' -name '*.lua' -o -name '*.in' ')'
FOR_EACH_TREE = \
	each lua '$(DESTDIR)$(luadir)' foschia.lua foschia && \
	each lua '$(DESTDIR)$(pkgdatadir)' types && \
	each . '$(DESTDIR)$(pkgdatadir)' recipes templates && \
	each . '$(DESTDIR)$(pkgdatadir)' $(PLUGIN_FILES) && \
	each . '$(DESTDIR)$(docdir)' README.md CHANGELOG.md LICENSE docs
LIST_TREE = from='$(srcdir)'/$$1 to=$$2; shift 2; \
	(cd "$$from" && find "$$@" -type f ! -name '.*' ! -name '*~')
COPY_TREE = $(LIST_TREE) | while read -r file; do $(MKDIR_P) "$$(dirname "$$to/$$file")" && \
	$(INSTALL_DATA) "$$from/$$file" "$$to/$$file" || exit; done

dist-hook:
	$(AM_V_at)each() { $(COPY_TREE); }; each . '$(distdir)' $(PLUGIN_FILES)

install-data-local:
	$(AM_V_at)each() { $(COPY_TREE); }; $(FOR_EACH_TREE)
	$(AM_V_at)umask 022 && $(COMPILE_LUA) into='$(DESTDIR)$(moduledir)/compiled'

uninstall-local: $(PYTHON_REMOVAL)
	$(AM_V_at)each() { $(LIST_TREE) | while read -r file; do rm -f "$$to/$$file" || exit; done; }; \
		$(FOR_EACH_TREE)
	$(AM_V_at)rm -rf '$(DESTDIR)$(moduledir)/compiled'

# Only folders that are Foschia's own, and only if the user has left nothing in them.
uninstall-hook:
	$(AM_V_at)for folder in '$(luadir)/foschia' '$(luaexecdir)' '$(pkgdatadir)' '$(pkglibdir)' \
		'$(pkgincludedir)' '$(docdir)'; do test ! -d "$(DESTDIR)$$folder" || \
		find "$(DESTDIR)$$folder" -type d -empty -delete || exit; done
