# What plugins and the binding share. Plugins link one library, so it holds the kernel too.
lib_LTLIBRARIES = core/libfoschia.la
core_libfoschia_la_SOURCES =
core_libfoschia_la_LDFLAGS = -version-info 0:0:0 -no-undefined $(FOS_DEFS_LDFLAGS)
core_libfoschia_la_LIBADD = \
	core/libkernel.la \
	lib/libcases.la \
	lib/libimage.la \
	lib/liblearner.la \
	lib/libmetrics.la \
	lib/libnetwork.la \
	lib/libreader.la \
	lib/librules.la \
	lib/libsheet.la \
	lib/libstore.la \
	lib/libtable.la \
	$(JANSSON_LIBS) $(UTF8PROC_LIBS) $(XXHASH_LIBS)

# For plugin authors. A header that only the binding needs lies beside its source, and is not
# installed.
pkginclude_HEADERS += \
	lib/include/foschia/candidates.h \
	lib/include/foschia/device.h \
	lib/include/foschia/elementary.h \
	lib/include/foschia/fitness.h \
	lib/include/foschia/grey.h \
	lib/include/foschia/learner.h \
	lib/include/foschia/mask.h \
	lib/include/foschia/metrics.h \
	lib/include/foschia/network.h \
	lib/include/foschia/optimiser.h \
	lib/include/foschia/reader.h \
	lib/include/foschia/rulebase.h \
	lib/include/foschia/rules.h \
	lib/include/foschia/safetensors.h \
	lib/include/foschia/sheet.h \
	lib/include/foschia/store.h

# Linked into the binding alone.
noinst_LTLIBRARIES += lib/libprofile.la
lib_libprofile_la_SOURCES = \
	lib/profile/distance.c \
	lib/profile/pictures.c \
	lib/profile/private.h \
	lib/profile/profile.c \
	lib/profile/profile.h \
	lib/profile/ranges.c

include lib/cases/local.mk
include lib/image/local.mk
include lib/learner/local.mk
include lib/metrics/local.mk
include lib/network/local.mk
include lib/reader/local.mk
include lib/rules/local.mk
include lib/sheet/local.mk
include lib/store/local.mk
include lib/table/local.mk
