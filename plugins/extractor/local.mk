plugin_LTLIBRARIES += plugins/extractor_radiomics.la
plugins_extractor_radiomics_la_SOURCES = \
	plugins/extractor/radiomics/aggregate.c \
	plugins/extractor/radiomics/autocorrelation.c \
	plugins/extractor/radiomics/captions.c \
	plugins/extractor/radiomics/captions.h \
	plugins/extractor/radiomics/cerebrum.c \
	plugins/extractor/radiomics/columns.c \
	plugins/extractor/radiomics/columns.h \
	plugins/extractor/radiomics/cubes.c \
	plugins/extractor/radiomics/diagnostics.c \
	plugins/extractor/radiomics/diagnostics.h \
	plugins/extractor/radiomics/firstorder.c \
	plugins/extractor/radiomics/glcm.c \
	plugins/extractor/radiomics/glcm.h \
	plugins/extractor/radiomics/gldm.c \
	plugins/extractor/radiomics/glrlm.c \
	plugins/extractor/radiomics/grid.c \
	plugins/extractor/radiomics/hull.c \
	plugins/extractor/radiomics/images.c \
	plugins/extractor/radiomics/images.h \
	plugins/extractor/radiomics/joining.h \
	plugins/extractor/radiomics/laplacian.c \
	plugins/extractor/radiomics/maps.c \
	plugins/extractor/radiomics/maps.h \
	plugins/extractor/radiomics/mcc.c \
	plugins/extractor/radiomics/mcc_small.c \
	plugins/extractor/radiomics/mesh.c \
	plugins/extractor/radiomics/mesh.h \
	plugins/extractor/radiomics/ngtdm.c \
	plugins/extractor/radiomics/normalise.c \
	plugins/extractor/radiomics/outline.c \
	plugins/extractor/radiomics/patterns.c \
	plugins/extractor/radiomics/peaks.c \
	plugins/extractor/radiomics/plugin.c \
	plugins/extractor/radiomics/radiomics.h \
	plugins/extractor/radiomics/resample.c \
	plugins/extractor/radiomics/resegment.c \
	plugins/extractor/radiomics/scratch.c \
	plugins/extractor/radiomics/scratch.h \
	plugins/extractor/radiomics/separable.c \
	plugins/extractor/radiomics/separable.h \
	plugins/extractor/radiomics/settings.c \
	plugins/extractor/radiomics/settings.h \
	plugins/extractor/radiomics/shape2d.c \
	plugins/extractor/radiomics/shape3d.c \
	plugins/extractor/radiomics/sizes.c \
	plugins/extractor/radiomics/sizes.h \
	plugins/extractor/radiomics/statistics.c \
	plugins/extractor/radiomics/statistics.h \
	plugins/extractor/radiomics/strip.c \
	plugins/extractor/radiomics/strip.h \
	plugins/extractor/radiomics/volume.c \
	plugins/extractor/radiomics/volume.h \
	plugins/extractor/radiomics/volume_histogram.c \
	plugins/extractor/radiomics/wavelet.c \
	plugins/extractor/radiomics/wavelet.h \
	plugins/extractor/radiomics/wavelet_filters.c \
	plugins/extractor/radiomics/windows.c \
	plugins/extractor/radiomics/zones.c
plugins_extractor_radiomics_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_radiomics_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/extractor_grading.la
plugins_extractor_grading_la_SOURCES = plugins/extractor/grading.c
plugins_extractor_grading_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_grading_la_LIBADD = plugins/common/libbrain.la $(PLUGIN_LIBS)

plugin_LTLIBRARIES += plugins/extractor_context.la
plugins_extractor_context_la_SOURCES = \
	plugins/extractor/context/anatomy.c \
	plugins/extractor/context/anatomy.h \
	plugins/extractor/context/captions.c \
	plugins/extractor/context/captions.h \
	plugins/extractor/context/context.c \
	plugins/extractor/context/estimate.c \
	plugins/extractor/context/estimate.h \
	plugins/extractor/context/geometry.c \
	plugins/extractor/context/hull.c \
	plugins/extractor/context/hull.h \
	plugins/extractor/context/margin.c \
	plugins/extractor/context/measures.h \
	plugins/extractor/context/on_head.c \
	plugins/extractor/context/outline.c \
	plugins/extractor/context/patch.c \
	plugins/extractor/context/patch.h \
	plugins/extractor/context/picture.c \
	plugins/extractor/context/pixels.c \
	plugins/extractor/context/pixels.h \
	plugins/extractor/context/plugins.c \
	plugins/extractor/context/plugins.h \
	plugins/extractor/context/view.c \
	plugins/extractor/context/view.h \
	plugins/extractor/context/zones.c
plugins_extractor_context_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_extractor_context_la_LIBADD = plugins/common/libhead.la $(PLUGIN_LIBS)
