plugin_LTLIBRARIES += plugins/cohort_phantom.la
plugins_cohort_phantom_la_SOURCES = plugins/cohort/phantom.c
plugins_cohort_phantom_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_cohort_phantom_la_LIBADD = $(PLUGIN_LIBS)
