noinst_LTLIBRARIES += lib/libtable.la
lib_libtable_la_SOURCES = \
	lib/table/noise.c \
	lib/table/noise.h
