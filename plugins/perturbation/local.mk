noinst_LTLIBRARIES += plugins/perturbation/libchanges.la
plugins_perturbation_libchanges_la_SOURCES = \
	plugins/perturbation/ball.c plugins/perturbation/ball.h \
	plugins/perturbation/coarse.c plugins/perturbation/coarse.h \
	plugins/perturbation/levels.c plugins/perturbation/levels.h

plugin_LTLIBRARIES += plugins/perturbation_bias_field.la
plugins_perturbation_bias_field_la_SOURCES = plugins/perturbation/bias_field.c
plugins_perturbation_bias_field_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_bias_field_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_contrast.la
plugins_perturbation_contrast_la_SOURCES = plugins/perturbation/contrast.c
plugins_perturbation_contrast_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_contrast_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_margin.la
plugins_perturbation_margin_la_SOURCES = plugins/perturbation/margin.c
plugins_perturbation_margin_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_margin_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_noise.la
plugins_perturbation_noise_la_SOURCES = plugins/perturbation/noise.c
plugins_perturbation_noise_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_noise_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_rescan.la
plugins_perturbation_rescan_la_SOURCES = plugins/perturbation/rescan.c
plugins_perturbation_rescan_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_rescan_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_resolution.la
plugins_perturbation_resolution_la_SOURCES = plugins/perturbation/resolution.c
plugins_perturbation_resolution_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_resolution_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_rician.la
plugins_perturbation_rician_la_SOURCES = plugins/perturbation/rician.c
plugins_perturbation_rician_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_rician_la_LIBADD = plugins/perturbation/libchanges.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/perturbation_warp.la
plugins_perturbation_warp_la_SOURCES = plugins/perturbation/warp.c
plugins_perturbation_warp_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_perturbation_warp_la_LIBADD = $(PLUGIN_LIBS)
