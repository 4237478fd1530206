ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir) -I$(srcdir)/core/include -I$(srcdir)/lib/include \
	-I$(srcdir)/plugins $(JANSSON_CFLAGS) $(XXHASH_CFLAGS) $(LUA_CFLAGS) $(PNG_CFLAGS) $(JPEG_CFLAGS) \
	$(CMOCKA_CFLAGS) $(UTF8PROC_CFLAGS)
AM_CFLAGS = $(FOS_CFLAGS)

# Every module is named plugins/KIND_NAME.la, so that all of them land in one folder.
plugindir = $(pkglibdir)
BUILT_PLUGINS = $(abs_builddir)/plugins/.libs
PLUGIN_LDFLAGS = -module -avoid-version -no-undefined $(FOS_DEFS_LDFLAGS)
PLUGIN_LIBS = core/libfoschia.la $(JANSSON_LIBS)

plugin_LTLIBRARIES =
noinst_LTLIBRARIES =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
TESTS =
EXTRA_DIST = CHANGELOG.md LICENSE README.md bootstrap docs
CLEANFILES =
# configure tidies up only if `rm -f core` succeeds, and here that is a folder.
DISTCLEANFILES = confdefs.h

include core/local.mk
include lib/local.mk
include plugins/candidates/local.mk
include plugins/clusterer/local.mk
include plugins/cohort/local.mk
include plugins/common/local.mk
include plugins/executor/local.mk
include plugins/extractor/local.mk
include plugins/extractor/embedding/local.mk
include plugins/filter/local.mk
include plugins/fitness/local.mk
include plugins/inference/local.mk
include plugins/layer/local.mk
include plugins/learner/local.mk
include plugins/moea/local.mk
include plugins/perturbation/local.mk
include plugins/reader/local.mk
include plugins/reducer/local.mk
include plugins/segmenter/local.mk
include plugins/selector/local.mk
include plugins/set/local.mk
include plugins/transformer/local.mk
include conformance/local.mk
include lua/local.mk
include python/local.mk
include tests/local.mk
include bench/local.mk
