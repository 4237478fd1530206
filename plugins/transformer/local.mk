plugin_LTLIBRARIES += plugins/transformer_combat.la
plugins_transformer_combat_la_SOURCES = plugins/transformer/combat.c
plugins_transformer_combat_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_transformer_combat_la_LIBADD = plugins/common/libinputs.la $(PLUGIN_LIBS)
