noinst_LTLIBRARIES += lib/liblearner.la
lib_liblearner_la_SOURCES = \
	lib/learner/class_weights.c \
	lib/learner/fit.c
