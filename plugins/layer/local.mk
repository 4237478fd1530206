# Layers that multiply matrices link plugins/common/libgemm.la.
