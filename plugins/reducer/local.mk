plugin_LTLIBRARIES += plugins/reducer_karnik_mendel.la
plugins_reducer_karnik_mendel_la_SOURCES = plugins/reducer/karnik_mendel.c
plugins_reducer_karnik_mendel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reducer_karnik_mendel_la_LIBADD = plugins/common/libswitch.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/reducer_nie_tan.la
plugins_reducer_nie_tan_la_SOURCES = plugins/reducer/nie_tan.c
plugins_reducer_nie_tan_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reducer_nie_tan_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/reducer_begian_melek_mendel.la
plugins_reducer_begian_melek_mendel_la_SOURCES = plugins/reducer/begian_melek_mendel.c
plugins_reducer_begian_melek_mendel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reducer_begian_melek_mendel_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/reducer_wu_mendel.la
plugins_reducer_wu_mendel_la_SOURCES = plugins/reducer/wu_mendel.c
plugins_reducer_wu_mendel_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_reducer_wu_mendel_la_LIBADD = $(PLUGIN_LIBS)
