noinst_LTLIBRARIES += lua/libbinding.la
lua_libbinding_la_LIBADD = core/libfoschia.la $(LUA_LIBS) $(JANSSON_LIBS) $(XXHASH_LIBS) \
	$(UTF8PROC_LIBS) $(PNG_LIBS)
lua_libbinding_la_SOURCES = \
	lua/binding/binding.c \
	lua/binding/binding.h \
	lua/binding/components.c \
	lua/binding/extraction.c \
	lua/binding/hosts.c \
	lua/binding/json.c \
	lua/binding/models.c \
	lua/binding/overlays.c \
	lua/binding/system.c \
	lua/binding/tables.c \
	lua/binding/timing.c \
	lua/binding/workers.c

# Not a plugin, so it lies apart from those.
moduledir = $(pkglibdir)/lua
if HAVE_CURL
module_LTLIBRARIES = lua/foschia_download.la
lua_foschia_download_la_SOURCES = lua/download.c
lua_foschia_download_la_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS)
lua_foschia_download_la_LDFLAGS = $(PLUGIN_LDFLAGS)
lua_foschia_download_la_LIBADD = $(LUA_LIBS) $(CURL_LIBS)
endif

# The command is built twice. This one is a real program, not a libtool wrapper, and runs from any
# folder on the source tree's Lua and the build tree's plugins.
noinst_PROGRAMS += foschia
foschia_SOURCES = lua/main.c
foschia_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_FOLDER='"$(BUILT_PLUGINS)"' \
	-DLUA_FOLDER='"$(abs_srcdir)/lua"' -DRECIPE_FOLDER='"$(abs_srcdir)/recipes"' \
	-DMODULE_FOLDER='"$(abs_builddir)/lua/.libs"'
foschia_LDFLAGS = -no-install
foschia_LDADD = lua/libbinding.la

bin_PROGRAMS = installed/foschia
installed_foschia_SOURCES = lua/main.c
installed_foschia_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_FOLDER='"$(plugindir)"' \
	-DLUA_FOLDER='"$(pkgdatadir)/lua"' -DRECIPE_FOLDER='"$(pkgdatadir)/recipes"' \
	-DMODULE_FOLDER='"$(moduledir)"'
installed_foschia_LDADD = lua/libbinding.la

nobase_dist_pkgdata_DATA = \
	lua/foschia.lua \
	lua/foschia/arguments.lua \
	lua/foschia/audit.lua \
	lua/foschia/audit/shortcuts.lua \
	lua/foschia/check.lua \
	lua/foschia/cli.lua \
	lua/foschia/csv.lua \
	lua/foschia/data/class_names.lua \
	lua/foschia/data/columns.lua \
	lua/foschia/data/dataset.lua \
	lua/foschia/data/extraction.lua \
	lua/foschia/data/folders.lua \
	lua/foschia/data/fusion.lua \
	lua/foschia/data/identifiers.lua \
	lua/foschia/data/labels.lua \
	lua/foschia/data/places.lua \
	lua/foschia/data/published.lua \
	lua/foschia/data/spelling.lua \
	lua/foschia/data/split.lua \
	lua/foschia/data/survey.lua \
	lua/foschia/explain.lua \
	lua/foschia/files.lua \
	lua/foschia/help.lua \
	lua/foschia/hosts.lua \
	lua/foschia/hub.lua \
	lua/foschia/layout.lua \
	lua/foschia/lists.lua \
	lua/foschia/model_file.lua \
	lua/foschia/network.lua \
	lua/foschia/networks/resnet18.lua \
	lua/foschia/networks/vgg16.lua \
	lua/foschia/pipeline.lua \
	lua/foschia/plain.lua \
	lua/foschia/plugins.lua \
	lua/foschia/predictions.lua \
	lua/foschia/progress.lua \
	lua/foschia/settings.lua \
	lua/foschia/statistics/distributions.lua \
	lua/foschia/statistics/estimates.lua \
	lua/foschia/statistics/hypervolume.lua \
	lua/foschia/statistics/ranks.lua \
	lua/foschia/statistics/sample.lua \
	lua/foschia/study.lua \
	lua/foschia/study/analysis.lua \
	lua/foschia/study/metrics.lua \
	lua/foschia/study/plan.lua \
	lua/foschia/study/preparation.lua \
	lua/foschia/study/provenance.lua \
	lua/foschia/study/record.lua \
	lua/foschia/study/run_folder.lua \
	lua/foschia/study/schedule.lua \
	lua/foschia/study/spreads.lua \
	lua/foschia/study/summary.lua \
	lua/foschia/study/task.lua \
	lua/foschia/study/verdicts.lua \
	lua/foschia/verbs.lua \
	lua/types/native.lua \
	recipes/compact-rules.lua \
	recipes/dominance-ga.lua \
	recipes/fit.lua \
	recipes/paes-rcs.lua \
	recipes/quick.lua \
	recipes/rules-vs-vgg16.lua \
	recipes/type2-vs-type1.lua \
	recipes/vgg16-freeze5.lua
