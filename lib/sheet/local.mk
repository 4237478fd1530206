noinst_LTLIBRARIES += lib/libsheet.la
lib_libsheet_la_SOURCES = \
	lib/sheet/decimal.c \
	lib/sheet/decimal.h \
	lib/sheet/layout.c \
	lib/sheet/private.h \
	lib/sheet/sheet.c \
	lib/sheet/words.h
