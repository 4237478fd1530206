plugin_LTLIBRARIES += plugins/extractor_radiomics.la
plugins_extractor_radiomics_la_SOURCES = \
	plugins/extractor/radiomics/firstorder.c \
	plugins/extractor/radiomics/glcm.c \
	plugins/extractor/radiomics/glcm.h \
	plugins/extractor/radiomics/gldm.c \
	plugins/extractor/radiomics/glrlm.c \
	plugins/extractor/radiomics/glszm.c \
	plugins/extractor/radiomics/grid.c \
	plugins/extractor/radiomics/intensities.c \
	plugins/extractor/radiomics/mcc.c \
	plugins/extractor/radiomics/ngtdm.c \
	plugins/extractor/radiomics/outline.c \
	plugins/extractor/radiomics/plugin.c \
	plugins/extractor/radiomics/radiomics.h \
	plugins/extractor/radiomics/scratch.c \
	plugins/extractor/radiomics/scratch.h \
	plugins/extractor/radiomics/shape.c \
	plugins/extractor/radiomics/sizes.c \
	plugins/extractor/radiomics/sizes.h \
	plugins/extractor/radiomics/statistics.c \
	plugins/extractor/radiomics/statistics.h
plugins_extractor_radiomics_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_radiomics_la_LIBADD = $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/extractor_context.la
plugins_extractor_context_la_SOURCES = \
	plugins/extractor/context/context.c \
	plugins/extractor/context/distance.c \
	plugins/extractor/context/distance.h \
	plugins/extractor/context/geometry.c \
	plugins/extractor/context/head.c \
	plugins/extractor/context/head.h \
	plugins/extractor/context/margin.c \
	plugins/extractor/context/measures.h \
	plugins/extractor/context/on_head.c \
	plugins/extractor/context/outline.c \
	plugins/extractor/context/patch.c \
	plugins/extractor/context/patch.h \
	plugins/extractor/context/picture.c \
	plugins/extractor/context/plugins.c \
	plugins/extractor/context/plugins.h \
	plugins/extractor/context/resample.c \
	plugins/extractor/context/resample.h \
	plugins/extractor/context/sample.c \
	plugins/extractor/context/sample.h \
	plugins/extractor/context/view.c \
	plugins/extractor/context/view.h \
	plugins/extractor/context/zones.c
plugins_extractor_context_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_context_la_LIBADD = $(PLUGIN_LIBS)
