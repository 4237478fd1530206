noinst_LTLIBRARIES += lib/libimage.la
lib_libimage_la_SOURCES = \
	lib/image/colour.c \
	lib/image/colour.h \
	lib/image/marks.c \
	lib/image/marks.h \
	lib/image/overlay.c \
	lib/image/overlay.h \
	lib/image/paint.c \
	lib/image/paint.h \
	lib/image/region.c
