noinst_LTLIBRARIES += lib/libstore.la
lib_libstore_la_SOURCES = \
	lib/store/store.c
