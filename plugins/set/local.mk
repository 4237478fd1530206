plugin_LTLIBRARIES += plugins/set_triangle.la
plugins_set_triangle_la_SOURCES = plugins/set/triangle.c
plugins_set_triangle_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_triangle_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_interval.la
plugins_set_interval_la_SOURCES = plugins/set/interval.c
plugins_set_interval_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_interval_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_trapezoid.la
plugins_set_trapezoid_la_SOURCES = plugins/set/trapezoid.c
plugins_set_trapezoid_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_trapezoid_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_gaussian.la
plugins_set_gaussian_la_SOURCES = plugins/set/gaussian.c plugins/common/three_points.h
plugins_set_gaussian_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_gaussian_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_general.la
plugins_set_general_la_SOURCES = plugins/set/general.c
plugins_set_general_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_general_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_nonsingleton.la
plugins_set_nonsingleton_la_SOURCES = plugins/set/nonsingleton.c
plugins_set_nonsingleton_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_nonsingleton_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_blurred.la
plugins_set_blurred_la_SOURCES = plugins/set/blurred.c
plugins_set_blurred_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_blurred_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/set_mixed.la
plugins_set_mixed_la_SOURCES = plugins/set/mixed.c
plugins_set_mixed_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_set_mixed_la_LIBADD = plugins/common/libfuzzy.la $(PLUGIN_LIBS)
