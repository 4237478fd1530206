plugin_LTLIBRARIES += plugins/learner_forest.la
plugins_learner_forest_la_SOURCES = \
	plugins/learner/forest/forest.c \
	plugins/learner/forest/risk.c plugins/learner/forest/risk.h \
	plugins/learner/forest/tree.c plugins/learner/forest/tree.h
plugins_learner_forest_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_forest_la_LIBADD = \
	plugins/common/libcart.la plugins/common/libcox.la plugins/common/libinputs.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/liblinear.la
plugins_common_liblinear_la_SOURCES = \
	plugins/common/class_list.h plugins/common/linear.c plugins/common/linear.h

plugin_LTLIBRARIES += plugins/learner_lasso.la
plugins_learner_lasso_la_SOURCES = plugins/learner/lasso.c
plugins_learner_lasso_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_lasso_la_LIBADD = \
	plugins/common/liblinear.la plugins/common/liblasso.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_logistic.la
plugins_learner_logistic_la_SOURCES = \
	plugins/learner/logistic/lbfgs.c plugins/learner/logistic/lbfgs.h \
	plugins/learner/logistic/logistic.c \
	plugins/learner/logistic/loss.c plugins/learner/logistic/loss.h
plugins_learner_logistic_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_logistic_la_LIBADD = \
	plugins/common/liblinear.la plugins/common/libinputs.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_tree.la
plugins_learner_tree_la_SOURCES = \
	plugins/learner/tree/model.c plugins/learner/tree/model.h plugins/learner/tree/tree.c
plugins_learner_tree_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_tree_la_LIBADD = \
	plugins/common/libcart.la plugins/common/libinputs.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_majority.la
plugins_learner_majority_la_SOURCES = plugins/learner/majority.c
plugins_learner_majority_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_majority_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_mean.la
plugins_learner_mean_la_SOURCES = plugins/learner/mean.c
plugins_learner_mean_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_mean_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_rcs.la
plugins_learner_rcs_la_SOURCES = \
	plugins/learner/rcs/genome.c plugins/learner/rcs/genome.h \
	plugins/learner/rcs/race.c plugins/learner/rcs/race.h plugins/learner/rcs/rcs.c
plugins_learner_rcs_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_rcs_la_LIBADD = plugins/common/libfuzzy.la plugins/common/libthinning.la \
	$(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_exfuzzy.la
plugins_learner_exfuzzy_la_SOURCES = \
	plugins/learner/exfuzzy/encoding.c plugins/learner/exfuzzy/encoding.h \
	plugins/learner/exfuzzy/exfuzzy.c \
	plugins/learner/exfuzzy/founders.c plugins/learner/exfuzzy/founders.h
plugins_learner_exfuzzy_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_exfuzzy_la_LIBADD = plugins/common/libfuzzy.la plugins/common/libvariation.la \
	$(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_compact.la
plugins_learner_compact_la_SOURCES = \
	plugins/learner/compact/compact.c \
	plugins/learner/compact/front.c plugins/learner/compact/front.h \
	plugins/learner/compact/genome.c plugins/learner/compact/genome.h \
	plugins/learner/compact/loss.c plugins/learner/compact/loss.h \
	plugins/learner/compact/moves.c plugins/learner/compact/moves.h \
	plugins/learner/compact/price.c plugins/learner/compact/price.h \
	plugins/learner/compact/scale.c plugins/learner/compact/scale.h \
	plugins/learner/compact/scout.c plugins/learner/compact/scout.h \
	plugins/learner/compact/signature.c plugins/learner/compact/signature.h \
	plugins/learner/compact/workspace.c plugins/learner/compact/workspace.h
plugins_learner_compact_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_compact_la_LIBADD = plugins/common/liborder.la plugins/common/libthinning.la \
	$(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_tsk.la
plugins_learner_tsk_la_SOURCES = \
	plugins/learner/tsk/features.c plugins/learner/tsk/features.h \
	plugins/learner/tsk/genome.c plugins/learner/tsk/genome.h \
	plugins/learner/tsk/model.c plugins/learner/tsk/model.h \
	plugins/learner/tsk/moves.c plugins/learner/tsk/moves.h \
	plugins/learner/tsk/solver.c plugins/learner/tsk/solver.h \
	plugins/learner/tsk/tsk.c
plugins_learner_tsk_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_tsk_la_LIBADD = plugins/common/libsquares.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/libsquares.la
plugins_common_libsquares_la_SOURCES = plugins/common/least_squares.c plugins/common/least_squares.h

plugin_LTLIBRARIES += plugins/learner_hazards.la
plugins_learner_hazards_la_SOURCES = \
	plugins/learner/hazards/cohort.c plugins/learner/hazards/cohort.h \
	plugins/learner/hazards/ensemble.c plugins/learner/hazards/ensemble.h \
	plugins/learner/hazards/hazards.c \
	plugins/learner/hazards/summary.c plugins/learner/hazards/summary.h
plugins_learner_hazards_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_hazards_la_LIBADD = \
	plugins/common/libcox.la plugins/common/liborder.la plugins/common/libsquares.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_written.la
plugins_learner_written_la_SOURCES = \
	plugins/learner/written/keys.c plugins/learner/written/keys.h \
	plugins/learner/written/numbers.c \
	plugins/learner/written/parts.h plugins/learner/written/rules.c \
	plugins/learner/written/variables.c plugins/learner/written/written.c
plugins_learner_written_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_written_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/learner_network.la
plugins_learner_network_la_SOURCES = \
	plugins/common/rule_params.h plugins/learner/network/anfis.c \
	plugins/learner/network/columns.c plugins/learner/network/columns.h \
	plugins/learner/network/feed.c plugins/learner/network/feed.h \
	plugins/learner/network/fence.c plugins/learner/network/fence.h \
	plugins/learner/network/gradcam.c plugins/learner/network/gradcam.h \
	plugins/learner/network/holdout.c plugins/learner/network/holdout.h \
	plugins/learner/network/model.c plugins/learner/network/model.h \
	plugins/learner/network/network.c plugins/learner/network/network.h \
	plugins/learner/network/shrinkage.c plugins/learner/network/shrinkage.h \
	plugins/learner/network/start.c plugins/learner/network/start.h \
	plugins/learner/network/state.c plugins/learner/network/state.h \
	plugins/learner/network/target.c plugins/learner/network/target.h \
	plugins/learner/network/training.c plugins/learner/network/training.h \
	plugins/learner/network/words.c plugins/learner/network/words.h
plugins_learner_network_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_learner_network_la_LIBADD = \
	plugins/common/libtraining.la plugins/common/libinputs.la plugins/common/liborder.la \
	$(PLUGIN_LIBS)
