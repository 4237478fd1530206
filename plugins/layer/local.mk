# Layers that multiply matrices link plugins/common/libgemm.la.
include plugins/layer/convolution/local.mk
