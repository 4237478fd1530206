noinst_LTLIBRARIES += lib/libreader.la
lib_libreader_la_SOURCES = \
	lib/reader/read.c
