noinst_LTLIBRARIES += lua/libbinding.la
lua_libbinding_la_LIBADD = core/libfoschia.la $(LUA_LIBS) $(JANSSON_LIBS) $(XXHASH_LIBS)
lua_libbinding_la_SOURCES = \
	lua/binding/binding.c \
	lua/binding/binding.h \
	lua/binding/components.c \
	lua/binding/extraction.c \
	lua/binding/json.c \
	lua/binding/models.c \
	lua/binding/system.c \
	lua/binding/tables.c \
	lua/binding/workers.c

# The command is built twice. This one is a real program, not a libtool wrapper, and runs from any
# folder on the source tree's Lua and the build tree's plugins.
noinst_PROGRAMS += foschia
foschia_SOURCES = lua/main.c
foschia_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_FOLDER='"$(BUILT_PLUGINS)"' \
	-DLUA_FOLDER='"$(abs_srcdir)/lua"' -DRECIPE_FOLDER='"$(abs_srcdir)/recipes"'
foschia_LDFLAGS = -no-install
foschia_LDADD = lua/libbinding.la

bin_PROGRAMS = installed/foschia
installed_foschia_SOURCES = lua/main.c
installed_foschia_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_FOLDER='"$(plugindir)"' \
	-DLUA_FOLDER='"$(pkgdatadir)/lua"' -DRECIPE_FOLDER='"$(pkgdatadir)/recipes"'
installed_foschia_LDADD = lua/libbinding.la

nobase_dist_pkgdata_DATA = \
	lua/foschia.lua \
	lua/foschia/arguments.lua \
	lua/foschia/check.lua \
	lua/foschia/cli.lua \
	lua/foschia/columns.lua \
	lua/foschia/commands.lua \
	lua/foschia/csv.lua \
	lua/foschia/dataset.lua \
	lua/foschia/extraction.lua \
	lua/foschia/files.lua \
	lua/foschia/help.lua \
	lua/foschia/labels.lua \
	lua/foschia/layout.lua \
	lua/foschia/lists.lua \
	lua/foschia/model_file.lua \
	lua/foschia/pipeline.lua \
	lua/foschia/plain.lua \
	lua/foschia/plugins.lua \
	lua/foschia/predictions.lua \
	lua/foschia/preparation.lua \
	lua/foschia/progress.lua \
	lua/foschia/record.lua \
	lua/foschia/run_folder.lua \
	lua/foschia/settings.lua \
	lua/foschia/spelling.lua \
	lua/foschia/split.lua \
	lua/foschia/study.lua \
	lua/foschia/summary.lua \
	lua/foschia/task.lua \
	lua/foschia/verbs.lua \
	lua/types/native.lua \
	recipes/fit.lua \
	recipes/paes-rcs.lua
