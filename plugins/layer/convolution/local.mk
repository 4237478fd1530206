# The forms are compiled once for each instruction set; kernels.h says why. Unlike the rest of
# Foschia they fuse multiplications with additions, which doubles their speed.
CONVOLUTION_FORMS = \
	plugins/layer/convolution/blocks.h plugins/layer/convolution/dots.c \
	plugins/layer/convolution/few.h plugins/layer/convolution/lanes.h \
	plugins/layer/convolution/patches.c plugins/layer/convolution/points.h \
	plugins/layer/convolution/product.c plugins/layer/convolution/product.h \
	plugins/layer/convolution/ranges.h plugins/layer/convolution/strided.c \
	plugins/layer/convolution/strided_back.c plugins/layer/convolution/tiles.h \
	plugins/layer/convolution/transpose.c plugins/layer/convolution/weights.h \
	plugins/layer/convolution/winograd.c plugins/layer/convolution/winograd_4.c \
	plugins/layer/convolution/winograd_large.c
CONVOLUTION_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast

noinst_LTLIBRARIES += plugins/layer/libforms.la
plugins_layer_libforms_la_SOURCES = $(CONVOLUTION_FORMS) \
	plugins/layer/convolution/gemm.c plugins/layer/convolution/gemm.h \
	plugins/layer/convolution/kernels.c plugins/layer/convolution/kernels.h
plugins_layer_libforms_la_CFLAGS = $(CONVOLUTION_CFLAGS)

if X86_64
plugins_layer_libforms_la_CFLAGS += -DHAVE_X86_KERNELS
plugins_layer_libforms_la_LIBADD = \
	plugins/layer/libavx2.la plugins/layer/libavx512.la plugins/layer/libnarrow.la
noinst_LTLIBRARIES += plugins/layer/libavx2.la plugins/layer/libavx512.la plugins/layer/libnarrow.la
plugins_layer_libavx2_la_SOURCES = $(CONVOLUTION_FORMS)
plugins_layer_libavx2_la_CFLAGS = $(CONVOLUTION_CFLAGS) -mavx2 -mfma -DINSTRUCTIONS=avx2
plugins_layer_libavx512_la_SOURCES = $(CONVOLUTION_FORMS)
plugins_layer_libavx512_la_CFLAGS = $(CONVOLUTION_CFLAGS) -mavx512f -mfma -DINSTRUCTIONS=avx512
plugins_layer_libnarrow_la_SOURCES = plugins/layer/convolution/narrow.c
plugins_layer_libnarrow_la_CFLAGS = $(CONVOLUTION_CFLAGS) -mavx512f -mavx512bw -mavx512bf16
endif

plugin_LTLIBRARIES += plugins/layer_convolution.la
plugins_layer_convolution_la_SOURCES = \
	plugins/layer/convolution/convolution.c plugins/layer/convolution/correlate.c \
	plugins/layer/convolution/correlation.h plugins/layer/convolution/fold.c \
	plugins/layer/convolution/learn.c
plugins_layer_convolution_la_LDFLAGS = $(PLUGIN_LDFLAGS)
plugins_layer_convolution_la_LIBADD = plugins/layer/libforms.la $(PLUGIN_LIBS)
