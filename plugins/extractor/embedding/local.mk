plugin_LTLIBRARIES += plugins/extractor_embedding.la
plugins_extractor_embedding_la_SOURCES = \
	plugins/extractor/embedding/body.c plugins/extractor/embedding/body.h \
	plugins/extractor/embedding/embedding.c
plugins_extractor_embedding_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_embedding_la_LIBADD = plugins/common/libtraining.la $(PLUGIN_LIBS)
