plugin_LTLIBRARIES += plugins/learner_majority.la
plugins_learner_majority_la_SOURCES = plugins/learner/majority.c
plugins_learner_majority_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_majority_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_rcs.la
plugins_learner_rcs_la_SOURCES = \
	plugins/learner/rcs/genome.c plugins/learner/rcs/genome.h plugins/learner/rcs/rcs.c
plugins_learner_rcs_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_rcs_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

