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
