plugin_LTLIBRARIES += plugins/fitness_mcc.la
plugins_fitness_mcc_la_SOURCES = plugins/fitness/mcc.c
plugins_fitness_mcc_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_fitness_mcc_la_LIBADD = $(PLUGIN_LIBS)
