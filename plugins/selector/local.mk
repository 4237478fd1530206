plugin_LTLIBRARIES += plugins/selector_fixed.la
plugins_selector_fixed_la_SOURCES = plugins/selector/fixed.c
plugins_selector_fixed_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_fixed_la_LIBADD = $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/libcart.la
plugins_common_libcart_la_SOURCES = \
	plugins/common/bins.c plugins/common/bins.h \
	plugins/common/cart.c plugins/common/cart.h plugins/common/ranking.c plugins/common/ranking.h
plugins_common_libcart_la_LIBADD = plugins/common/liborder.la

plugin_LTLIBRARIES += plugins/selector_tree.la
plugins_selector_tree_la_SOURCES = plugins/selector/tree.c
plugins_selector_tree_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_tree_la_LIBADD = plugins/common/libcart.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/common/libdesign.la
plugins_common_libdesign_la_SOURCES = \
	plugins/common/design.c plugins/common/design.h plugins/common/folds.c plugins/common/folds.h
plugins_common_libdesign_la_LIBADD = \
	plugins/common/libcox.la plugins/common/libinputs.la plugins/common/liborder.la

noinst_LTLIBRARIES += plugins/common/liblasso.la
plugins_common_liblasso_la_SOURCES = \
	plugins/common/lasso/block.c plugins/common/lasso/block.h \
	plugins/common/lasso/secants.c plugins/common/lasso/secants.h \
	plugins/common/lasso/descent.c plugins/common/lasso/descent.h \
	plugins/common/lasso/lasso.c plugins/common/lasso/lasso.h \
	plugins/common/lasso/loss.c plugins/common/lasso/loss.h \
	plugins/common/lasso/quadratic.c plugins/common/lasso/quadratic.h \
	plugins/common/lasso/sample.c plugins/common/lasso/sample.h
plugins_common_liblasso_la_LIBADD = plugins/common/libdesign.la

plugin_LTLIBRARIES += plugins/selector_lasso.la
plugins_selector_lasso_la_SOURCES = plugins/selector/lasso.c
plugins_selector_lasso_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_lasso_la_LIBADD = plugins/common/liblasso.la $(PLUGIN_LIBS)

noinst_LTLIBRARIES += plugins/selector/libassociation.la
plugins_selector_libassociation_la_SOURCES = \
	plugins/selector/association.c plugins/selector/association.h
plugins_selector_libassociation_la_LIBADD = plugins/common/libdesign.la

plugin_LTLIBRARIES += plugins/selector_correlation.la
plugins_selector_correlation_la_SOURCES = plugins/selector/correlation.c
plugins_selector_correlation_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_correlation_la_LIBADD = plugins/selector/libassociation.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/selector_mrmr.la
plugins_selector_mrmr_la_SOURCES = plugins/selector/mrmr.c
plugins_selector_mrmr_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_mrmr_la_LIBADD = plugins/selector/libassociation.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/selector_icc.la
plugins_selector_icc_la_SOURCES = plugins/selector/icc.c
plugins_selector_icc_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_selector_icc_la_LIBADD = \
	plugins/common/libinputs.la plugins/common/liborder.la $(PLUGIN_LIBS)
