# What lies above the kernel, and is linked statically into whatever uses it.
noinst_LTLIBRARIES += lib/libprofile.la
lib_libprofile_la_SOURCES = \
	lib/elementary.h \
	lib/profile/distance.c \
	lib/profile/pictures.c \
	lib/profile/private.h \
	lib/profile/profile.c \
	lib/profile/profile.h \
	lib/profile/ranges.c

include lib/cases/local.mk
include lib/metrics/local.mk
include lib/network/local.mk
include lib/rules/local.mk
include lib/sheet/local.mk
include lib/store/local.mk
