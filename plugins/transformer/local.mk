plugin_LTLIBRARIES += plugins/transformer_combat.la
plugins_transformer_combat_la_SOURCES = plugins/transformer/combat/combat.c \
	plugins/transformer/combat/covariates.c plugins/transformer/combat/covariates.h
plugins_transformer_combat_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_transformer_combat_la_LIBADD = plugins/common/libinputs.la $(PLUGIN_LIBS)
