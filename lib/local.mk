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

include lib/network/local.mk
