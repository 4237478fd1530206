noinst_LTLIBRARIES += lib/libmetrics.la
lib_libmetrics_la_SOURCES = \
	lib/metrics/measure.c \
	lib/metrics/ratio.h \
	lib/metrics/tally.c
