noinst_LTLIBRARIES += plugins/common/liborder.la
plugins_common_liborder_la_SOURCES = plugins/common/order.c plugins/common/order.h

noinst_LTLIBRARIES += plugins/common/libpareto.la
plugins_common_libpareto_la_SOURCES = \
	plugins/common/archive.c plugins/common/archive.h \
	plugins/common/pareto.c plugins/common/pareto.h
plugins_common_libpareto_la_LIBADD = plugins/common/liborder.la

noinst_LTLIBRARIES += plugins/moea/libsearch.la
plugins_moea_libsearch_la_SOURCES = \
	plugins/moea/decomposition.c plugins/moea/decomposition.h \
	plugins/moea/nearest.c plugins/moea/nearest.h \
	plugins/moea/population.c plugins/moea/population.h \
	plugins/moea/strength.c plugins/moea/strength.h
plugins_moea_libsearch_la_LIBADD = plugins/common/libpareto.la

plugin_LTLIBRARIES += plugins/moea_spea2.la
plugins_moea_spea2_la_SOURCES = plugins/moea/spea2.c
plugins_moea_spea2_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_spea2_la_LIBADD = plugins/moea/libsearch.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/moea_moead.la
plugins_moea_moead_la_SOURCES = plugins/moea/moead.c
plugins_moea_moead_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_moead_la_LIBADD = plugins/moea/libsearch.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/moea_nsga2.la
plugins_moea_nsga2_la_SOURCES = plugins/moea/nsga2.c
plugins_moea_nsga2_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_nsga2_la_LIBADD = plugins/moea/libsearch.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/moea_paes.la
plugins_moea_paes_la_SOURCES = plugins/moea/paes.c
plugins_moea_paes_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_paes_la_LIBADD = plugins/common/libpareto.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/libvariation.la
plugins_common_libvariation_la_SOURCES = plugins/common/variation.c plugins/common/variation.h

plugin_LTLIBRARIES += plugins/moea_ga.la
plugins_moea_ga_la_SOURCES = plugins/moea/ga.c
plugins_moea_ga_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_ga_la_LIBADD = plugins/moea/libsearch.la plugins/common/libvariation.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/moea_anneal.la
plugins_moea_anneal_la_SOURCES = plugins/moea/anneal.c
plugins_moea_anneal_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_moea_anneal_la_LIBADD = plugins/common/libpareto.la $(PLUGIN_LIBS)
